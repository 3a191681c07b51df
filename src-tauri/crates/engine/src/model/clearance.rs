//! How a case stands to a control: whether it owes a decision there, and how far it may go.
//!
//! Nothing of this is stored. It follows from the queues that the case has entered and the values
//! that it has held, so it also holds for cases that are older than the control.

use bigdecimal::BigDecimal;
use indexmap::IndexMap;

use crate::base::json::Json;
use crate::model::case::{Entry, Step};
use crate::model::control::{Control, ControlList};
use crate::model::figures;
use crate::model::guarded::{FieldChange, Guarded, is_blank, is_same_field};
use crate::model::queue::QueueRow;
use crate::model::value::Number;

/// A case's values now, and the changes that led to them, oldest first.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    pub now: &'a IndexMap<String, Json>,
    pub changes: &'a [FieldChange],
}

/// Where a success in a queue is about to go.
#[derive(Clone, Copy)]
pub(crate) struct Exit<'a> {
    pub from: &'a QueueRow,
    /// None ends the case.
    pub to: Option<i64>,
    /// The place of the decision that names `to`. None if routes or the Next queue chose it.
    pub decision: Option<usize>,
}

impl Exit<'_> {
    pub fn needs_reason(&self) -> bool {
        self.decision.is_some_and(|it| self.from.settings.decisions[it].needs_reason)
    }
}

pub(crate) struct Clearance<'a> {
    pub control: &'a Control,
    /// The feeders that the case has been in, and so the routes that it answers to.
    feeders: Vec<i64>,
    /// The queues that it was let into past the control. It may go wherever they lead.
    cleared: Vec<i64>,
    /// It has been moved, or has been at the control or past it.
    has_left_first_way: bool,
}

impl<'a> Clearance<'a> {
    pub fn of(control: &'a Control, all: &ControlList, path: &[Step]) -> Self {
        let (feeders, cleared) = Default::default();
        let mut case = Self { control, feeders, cleared, has_left_first_way: false };
        for place in 0..path.len() {
            case.enter(all, &path[..place], path[place]);
        }
        case
    }

    fn enter(&mut self, all: &ControlList, before: &[Step], Step { queue_id, entry }: Step) {
        let control = self.control;
        let (is_control, from) =
            (all.includes(queue_id), before.last().filter(|_| entry == Entry::Passed));
        let is_sent_on = !control.is_fed_automatically_by(queue_id)
            && from.is_some_and(|from| {
                self.admits(from.queue_id) || from.queue_id == control.id && is_control
            });
        // A copy has not been approved, and a case that is moved to a control starts again.
        let starts_again = entry == Entry::New || entry == Entry::Moved && is_control;
        if starts_again || control.is_fed_by(queue_id) && !is_sent_on {
            self.cleared.clear();
        }
        // One that came by a way round has met no routes, and meets them when it is changed.
        let is_routed = |step: &Step| all.0.iter().any(|it| it.is_fed_by(step.queue_id));
        if control.has_behind(queue_id) && !self.is_past() && !before.iter().any(is_routed) {
            self.feeders.extend(control.gates());
        }
        let is_let_in = match control.is_fed_by(queue_id) {
            // A queue for repairs keeps the approval that a case brings, and adds none.
            true => is_sent_on && is_control,
            false => {
                is_sent_on
                    || control.has_behind(queue_id)
                    || control.is_passed_at(queue_id) && self.applies()
            }
        };
        if is_let_in {
            self.cleared.push(queue_id);
        } else if control.is_fed_by(queue_id) && !is_sent_on {
            self.feeders.push(queue_id);
        }
        self.has_left_first_way |=
            entry == Entry::Moved || queue_id == control.id || self.is_past();
    }

    pub fn has_been_there(&self) -> bool {
        self.feeders.contains(&self.control.id)
    }

    /// Whether the control has anything to do with the case.
    pub fn applies(&self) -> bool {
        self.is_past() || !self.feeders.is_empty()
    }

    pub fn went_round(&self) -> bool {
        self.is_past() && !self.has_been_there()
    }

    /// Through the control, or round it.
    pub fn is_past(&self) -> bool {
        !self.cleared.is_empty()
    }

    pub fn admits(&self, queue_id: i64) -> bool {
        self.cleared.iter().any(|start| self.control.leads_on(*start, queue_id))
    }

    pub fn guarded(&self) -> Guarded {
        let mut guarded = self.control.guarded.clone();
        // An amount that is filled in by the decider, or later, has been seen by no second person.
        if self.has_been_there() {
            guarded.even_blank = self.control.amounts.clone();
            guarded.edits_of_blanks = true;
        }
        guarded
    }

    /// None if the routes cannot tell.
    fn is_sent_by(&self, values: &IndexMap<String, Json>) -> Option<bool> {
        let verdicts =
            Vec::from_iter(self.feeders.iter().map(|id| self.control.would_get(*id, values)));
        let is_sent = verdicts.contains(&Some(true));
        (is_sent || !verdicts.contains(&None)).then_some(is_sent)
    }

    /// Whether it has been at the control, or any values that it has held would have sent it there.
    pub fn needs_decision(&self, Values { now, changes }: Values) -> bool {
        if self.has_been_there() || self.is_sent_by(now) != Some(false) {
            return true;
        }
        // A value that no route can read is kept beside the readable one that followed it.
        let (mut held, mut unread) = (now.clone(), Vec::<(&str, &Json)>::new());
        let mut undone = Vec::<&FieldChange>::new();
        for change in changes.iter().rev() {
            // The fields of one edit were never held apart.
            let is_together = |later: &&FieldChange| {
                (later.at, &later.actor) == (change.at, &change.actor)
                    && later.field != change.field
            };
            if !undone.iter().all(is_together) {
                if self.was_sent_by(&held, &unread) {
                    return true;
                }
                undone.clear();
            }
            undone.push(change);
            // A blank stands for the value that followed it.
            let Some(before) = change.before.as_ref().filter(|it| !is_blank(Some(it))) else {
                continue;
            };
            unread.retain(|(name, _)| !is_same_field(name, &change.field));
            if self.control.can_read(&change.field, before) {
                held.retain(|name, _| !is_same_field(name, &change.field));
                held.insert(change.field.clone(), before.clone());
            } else {
                unread.push((&change.field, before));
            }
        }
        !undone.is_empty() && self.was_sent_by(&held, &unread)
    }

    fn was_sent_by(&self, held: &IndexMap<String, Json>, unread: &[(&str, &Json)]) -> bool {
        let hides = |(field, value): &(&str, &Json)| {
            held.keys().any(|name| is_same_field(name, field) && self.may_hide(value, name, held))
        };
        self.is_sent_by(held) == Some(true) || unread.iter().any(hides)
    }

    /// Whether figures that no route can read, such as "60,000", gave way to a number that they do not
    /// stand for, or may stand for one that would have sent the case here.
    fn may_hide(&self, unread: &Json, field: &str, later: &IndexMap<String, Json>) -> bool {
        let Some(number) = Number::of(later[field].text()) else { return false };
        let is_sent = |amount: &BigDecimal| {
            // A fourth decimal leaves the text one reading.
            let mut values = later.clone();
            values[field] = Json::of(&format!("{amount:.4}"));
            self.is_sent_by(&values) == Some(true)
        };
        let amounts = figures::amounts(unread);
        let is_replaced = !amounts.contains(&number.exact());
        is_replaced && unread.plain().contains(|c: char| c.is_ascii_digit())
            || amounts.iter().any(is_sent)
    }

    /// Whether a case that was routed round the control would not have been, had it had these values.
    pub fn is_lost_by(
        &self,
        before: &IndexMap<String, Json>,
        after: &IndexMap<String, Json>,
    ) -> bool {
        self.went_round() && {
            let sent = self.is_sent_by(after);
            sent != Some(false) && sent != self.is_sent_by(before)
        }
    }

    /// Whether it must not be moved to that queue before it has had its decision.
    pub fn bars(&self, queue_id: i64, values: Values) -> bool {
        self.control.is_passed_at(queue_id) && !self.admits(queue_id) && self.needs_decision(values)
    }

    /// Whether it must go to the control instead.
    pub fn diverts(&self, Exit { from, to, decision }: Exit, values: Values) -> bool {
        let (control, is_feeder) =
            (self.control, self.control.is_fed_by(from.id) && !from.settings.different_person);
        match to {
            _ if from.id == control.id => false,
            None => {
                control.is_fed_automatically_by(from.id)
                    && decision.is_none()
                    && self.needs_decision(values)
            }
            // A manager has given the feeder this way round.
            Some(_) if is_feeder && decision.is_some() && !self.has_left_first_way => false,
            Some(to) => {
                let is_rejection = decision.is_some()
                    && decision != from.usual_decision()
                    && !control.is_approved_at(to);
                !is_rejection && self.bars(to, values)
            }
        }
    }
}

/// A case that was taken back to a control skips the queues that have worked it, as far as where it was.
pub(crate) fn resumed(all: &ControlList, path: &[Step], exit: Exit) -> Option<i64> {
    let to = exit.to?;
    let path = &path[path.iter().rposition(|step| step.entry == Entry::New)?..];
    let moved =
        path.iter().rposition(|it| it.entry == Entry::Moved && all.includes(it.queue_id))?;
    let control = all.0.iter().find(|it| it.id == path[moved].queue_id)?;
    // A decision that needs a reason asks for that queue's work, and so did one that sent the case back earlier.
    if exit.needs_reason() && !control.has_on_approved_way(to) {
        return None;
    }
    let is_return = |it: &Step| {
        it.entry == Entry::Passed && control.is_fed_by(it.queue_id) && !all.includes(it.queue_id)
    };
    let before = &path[path[..moved].iter().rposition(is_return).unwrap_or(0)..moved];
    let was_worked =
        before.windows(2).any(|it| it[0].queue_id == to && it[1].entry == Entry::Passed);
    let left = before.iter().rfind(|step| control.leads_on(to, step.queue_id))?.queue_id;
    let is_back = path[moved..].iter().any(|step| step.queue_id == left);
    (was_worked && !is_back && !control.is_fed_by(to)).then_some(left)
}
