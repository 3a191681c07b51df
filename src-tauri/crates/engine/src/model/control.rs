//! A control is a queue with "A different person". This says where the other queues lie, seen from
//! each control, and which values it guards. It all follows from the queues' settings.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::base::fields::{FieldKind, same_name};
use crate::base::json::Json;
use crate::model::actor::Actor;
use crate::model::approved_way::ApprovedWay;
use crate::model::condition::{Condition, Verdict};
use crate::model::field_types::{FieldTypes, USUAL_CURRENCY};
use crate::model::flow::Route;
use crate::model::guarded::{Guarded, Names};
use crate::model::queue::QueueRow;
use crate::model::queue_graph::{leads, reach};
use crate::model::routing::Facts;

/// Those of a store. One that is behind another comes after it.
#[derive(Default)]
pub(crate) struct ControlList(pub Vec<Control>);

pub(crate) struct Control {
    pub id: i64,
    /// Itself, and the queues that lead to it, other than from the approved way.
    feeders: HashMap<i64, Feeder>,
    /// The other queues that it leads to.
    behind: Vec<i64>,
    /// Its approved way, and those of other controls that could take its place.
    approved: Vec<i64>,
    /// The first of its own.
    approves_to: Vec<i64>,
    /// Those that cases come to when a feeder's routes send them round it.
    beside: Vec<i64>,
    /// For each queue, all that it leads to without passing a feeder.
    onward: HashMap<i64, Vec<i64>>,
    pub guarded: Guarded,
    /// Those that are named so, or that a route to it compares with a threshold.
    pub amounts: Names,
    pub currencies: Names,
}

struct Feeder {
    queue: QueueRow,
    types: FieldTypes,
    /// Its routes or Next queue lead to the control, with nobody deciding.
    is_automatic: bool,
}

impl ControlList {
    pub fn of(all: &[&QueueRow]) -> Self {
        let controls = all.iter().filter(|queue| queue.settings.different_person);
        let mut controls = Vec::from_iter(controls.map(|queue| Control::of(all, queue)));
        controls.sort_by_key(|control| control.feeders.len());
        Self(controls)
    }

    pub fn includes(&self, queue_id: i64) -> bool {
        self.0.iter().any(|control| control.id == queue_id)
    }

    /// Those that a queue is behind.
    pub fn before(&self, queue_id: i64) -> impl Iterator<Item = &Control> {
        self.0.iter().filter(move |control| control.has_behind(queue_id))
    }

    /// The first control that keeps new cases out of a queue.
    pub fn closing(&self, queue: &QueueRow) -> Option<&Control> {
        self.before(queue.id).next().filter(|_| !queue.settings.direct_adds)
    }

    /// Whether `from` can send `to` a case that has met neither a control nor the routes to one.
    pub fn is_way_round(&self, from: &QueueRow, to: &QueueRow) -> bool {
        let is_decided = from.links.decision_ids.contains(&Some(to.id));
        let is_open = !self.includes(from.id) && self.before(from.id).next().is_none();
        let is_unchecked = || is_decided || self.before(to.id).all(|it| !it.is_fed_by(from.id));
        leads(from, to) && is_open && self.before(to.id).next().is_some() && is_unchecked()
    }
}

fn ids(queues: &[&QueueRow]) -> Vec<i64> {
    queues.iter().map(|queue| queue.id).collect()
}

impl Control {
    fn of(all: &[&QueueRow], control: &QueueRow) -> Self {
        let all = &reach(all, control, |one, other| leads(one, other) || leads(other, one));
        let own_way = ApprovedWay { all, control };
        let ways = all
            .iter()
            .filter(|it| it.settings.different_person)
            .map(|control| ApprovedWay { all, control }.queues());
        let mut approved =
            Vec::from_iter(ways.filter(|way| !ids(way).contains(&control.id)).flatten());
        approved.retain(|queue| !own_way.is_before(queue.id));
        let own = ids(&own_way.queues());
        // Another control is never past this one for being on a third's way.
        approved.retain(|queue| !queue.settings.different_person || own.contains(&queue.id));
        let feeders = reach(all, control, |later, earlier| {
            let sends_back = || {
                let onward = || ApprovedWay { all, control: earlier }.next(earlier);
                earlier.settings.different_person
                    && later.id != control.id
                    && !onward().contains(&later.id)
            };
            leads(earlier, later) && !ids(&approved).contains(&earlier.id) && !sends_back()
        });
        let feeder_ids = ids(&feeders);
        let goes_on =
            |from: &QueueRow, to: &QueueRow| leads(from, to) && !feeder_ids.contains(&to.id);

        let onward = all.iter().map(|queue| (queue.id, ids(&reach(all, queue, goes_on)))).collect();

        let behind = reach(all, control, goes_on).split_off(1);
        // Another control asks for a decision of its own, so nothing gets round this one that way.
        let goes_round = |from: &QueueRow, to: &QueueRow| {
            let is_routed = || from.routed_destinations().any(|id| id == to.id);
            let is_link = !feeder_ids.contains(&from.id) || is_routed();
            is_link && goes_on(from, to) && !to.settings.different_person
        };
        let gates = feeders[1..]
            .iter()
            .filter(|it| it.routed_destinations().any(|id| feeder_ids.contains(&id)));
        let mut beside =
            Vec::from_iter(gates.flat_map(|it| reach(all, it, goes_round).split_off(1)));
        beside.extend(approved.iter().filter(|queue| !queue.settings.different_person));

        let (mut guarded, mut amounts) = (Guarded::default(), Names::default());
        let mut currencies = Names(vec![USUAL_CURRENCY.into()]);
        for QueueRow { settings, .. } in feeders.iter().chain(&behind).chain(&beside) {
            amounts.add(&settings.amount_field);
            currencies.add(&settings.currency_field);
            guarded.named.add(&settings.protected_fields);
        }
        let routes = feeders[1..].iter().flat_map(|it| routes_towards(it, &feeder_ids));
        let tested = Vec::from_iter(routes.flat_map(|route| &route.when));
        guarded.named.add(tested.iter().map(|it| &it.field));
        guarded.named.add(amounts.0.iter().chain(&currencies.0));
        guarded.numbers = amounts.0.is_empty();
        let is_amount = |it: &&&Condition| {
            it.test(None).is_ok_and(|it| it.threshold_kind() == Some(FieldKind::Number))
        };
        amounts.add(tested.iter().filter(is_amount).map(|it| &it.field));

        let feeders = feeders.into_iter().map(|queue| {
            let types = FieldTypes::among(all, queue, &Actor::worktray());
            (
                queue.id,
                Feeder { queue: queue.clone(), types, is_automatic: own_way.is_before(queue.id) },
            )
        });
        let (feeders, behind, beside) = (feeders.collect(), ids(&behind), ids(&beside));
        let (approved, approves_to) = (ids(&approved), own_way.next(control));
        Self {
            id: control.id,
            feeders,
            behind,
            approved,
            approves_to,
            beside,
            onward,
            guarded,
            amounts,
            currencies,
        }
    }

    pub fn queue(&self) -> &QueueRow {
        &self.feeders[&self.id].queue
    }

    pub fn is_fed_by(&self, queue_id: i64) -> bool {
        self.feeders.contains_key(&queue_id)
    }

    pub fn has_behind(&self, queue_id: i64) -> bool {
        self.behind.contains(&queue_id)
    }

    pub fn is_fed_automatically_by(&self, queue_id: i64) -> bool {
        self.feeders.get(&queue_id).is_some_and(|feeder| feeder.is_automatic)
    }

    pub fn has_on_approved_way(&self, queue_id: i64) -> bool {
        self.approved.contains(&queue_id)
    }

    /// Whether sending a case there is as good as approving it.
    pub fn is_approved_at(&self, queue_id: i64) -> bool {
        self.has_on_approved_way(queue_id)
            || self.approves_to.iter().any(|id| self.leads_on(queue_id, *id))
    }

    /// Where a feeder's routes send a case. None if they cannot tell, or if it has none in use.
    pub fn route(&self, from: i64, values: &IndexMap<String, Json>) -> Option<Option<i64>> {
        let Feeder { queue, types, .. } = self.feeders.get(&from)?;
        let facts = Facts { values, stale: &[], kind_of: &|name| types.kind_of(name) };
        queue.route(&facts).ok().filter(|_| queue.settings.goes_by_routes())
    }

    /// The feeders whose routes choose which cases come here, or all of them if none has routes.
    pub fn gates(&self) -> Vec<i64> {
        let others = || self.feeders.values().map(|it| &it.queue).filter(|it| it.id != self.id);
        let chooses =
            |queue: &QueueRow| queue.settings.goes_by_routes() && !queue.settings.routes.is_empty();
        let any_chooses = others().any(chooses);
        others().filter(|queue| chooses(queue) == any_chooses).map(|queue| queue.id).collect()
    }

    /// Whether a case that is there has got past the control, through it or round it.
    pub fn is_passed_at(&self, queue_id: i64) -> bool {
        self.has_behind(queue_id) || self.beside.contains(&queue_id)
    }

    pub fn leads_on(&self, from: i64, to: i64) -> bool {
        from == to || self.onward.get(&from).is_some_and(|onward| onward.contains(&to))
    }

    /// Whether a case with these values would come here from a feeder. None if the routes cannot tell.
    pub fn would_get(&self, from: i64, values: &IndexMap<String, Json>) -> Option<bool> {
        let mut at = Some(from);
        // Any longer, and it goes round in a circle until somebody corrects it.
        for _ in 0..=self.feeders.len() {
            let Some(Feeder { queue, .. }) = at.and_then(|id| self.feeders.get(&id)) else {
                return Some(false);
            };
            if queue.id == self.id {
                return Some(true);
            }
            let decided = queue.usual_decision().and_then(|it| queue.links.decision_ids[it]);
            at = match queue.settings.goes_by_routes() {
                true => self.route(queue.id, values)?,
                false => decided,
            };
        }
        None
    }

    /// False for a value such as "12.000,00", at which a route would have to guess.
    pub fn can_read(&self, field: &str, value: &Json) -> bool {
        self.feeders.values().all(|Feeder { queue, types, .. }| {
            let conditions = queue.settings.routes.iter().flat_map(|route| &route.when);
            conditions.filter(|it| same_name(&it.field, field)).all(|condition| {
                let test = condition.lenient_test(types.kind_of(field));
                test.is_ok_and(|test| test.verdict(value.text()) != Verdict::Unread)
            })
        })
    }
}

/// The routes that decide whether a case goes on to a feeder: those that lead there, and all above them.
fn routes_towards<'a>(queue: &'a QueueRow, feeders: &[i64]) -> &'a [Route] {
    let (routes, links) = (&queue.settings.routes, &queue.links);
    let mut ways = Vec::from_iter(links.route_ids.iter().chain([&links.next_queue_id])).into_iter();
    match ways.rposition(|id| id.is_some_and(|id| feeders.contains(&id))) {
        Some(last) if queue.settings.goes_by_routes() => &routes[..routes.len().min(last + 1)],
        _ => &[],
    }
}
