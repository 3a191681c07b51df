//! A queue, as the rules need it.

use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::model::queue_settings::QueueSettings;
use crate::model::routing::Facts;

pub(crate) const STANDARD_QUEUE: &str = "Standard";

#[derive(Debug, Default, Clone, sqlx::FromRow)]
pub(crate) struct Links {
    pub next_queue_id: Option<i64>,
    pub sla_process_id: Option<i64>,
    /// One for each route and decision of the settings. None ends the case.
    #[sqlx(json)]
    pub route_ids: Vec<Option<i64>>,
    #[sqlx(json)]
    pub decision_ids: Vec<Option<i64>>,
}

impl Links {
    /// The queues that a success goes to with nobody deciding.
    pub fn automatic(&self) -> impl Iterator<Item = i64> {
        self.next_queue_id.into_iter().chain(self.route_ids.iter().flatten().copied())
    }

    pub fn destinations(&self) -> impl Iterator<Item = i64> {
        self.automatic().chain(self.decision_ids.iter().flatten().copied())
    }

    /// In the order of [`QueueSettings::destinations`].
    pub fn of_routes_and_decisions(&self) -> impl Iterator<Item = Option<i64>> {
        self.route_ids.iter().chain(&self.decision_ids).copied()
    }
}

/// What a route or decision shows in place of a queue that the caller may not see. Null would say
/// that the case ends.
pub(crate) fn unseen_name(id: i64) -> String {
    format!("(another queue, no. {id})")
}

/// A queue without its figures: what the rules need.
#[derive(Debug, Clone, sqlx::FromRow)]
pub(crate) struct QueueRow {
    pub id: i64,
    /// Without the names of its links.
    #[sqlx(json)]
    pub settings: QueueSettings,
    #[sqlx(flatten)]
    pub links: Links,
    pub relocked_through: Option<i64>,
    pub paused: bool,
    pub paused_reason: Option<String>,
    pub standard: bool,
    /// Whether any queue of the store protects a field.
    pub protection_in_use: bool,
    pub has_owners: bool,
    pub failures_in_a_row: u32,
    pub erased: Option<String>,
    pub name_folded: String,
    pub created: Timestamp,
    pub deleted: Option<Timestamp>,
    pub version: i64,
}

impl QueueRow {
    /// Refuses what only makes sense for a queue that agents work.
    pub fn must_be_ordinary(&self) -> Result<()> {
        if self.standard {
            let message = "The Standard queue holds one-off runs. Name a process to add to it; Worktray works it.";
            return Err(Error::invalid("queue", message));
        }
        Ok(())
    }

    /// The place of the decision by which cases go on when all is well: the first that needs no reason.
    pub fn usual_decision(&self) -> Option<usize> {
        let decisions = &self.settings.decisions;
        (0..decisions.len()).min_by_key(|place| decisions[*place].needs_reason)
    }

    /// Those of its routes and Next queue, if they are used.
    pub fn routed_destinations(&self) -> impl Iterator<Item = i64> {
        self.links.automatic().filter(|_| self.settings.goes_by_routes())
    }

    pub fn usual_destinations(&self) -> impl Iterator<Item = i64> {
        let decided =
            self.usual_decision().and_then(|place| *self.links.decision_ids.get(place)?);
        self.routed_destinations().chain(decided)
    }

    /// Where its routes and Next queue send a case. None ends it.
    pub fn route(&self, facts: &Facts) -> Result<Option<i64>> {
        let met = facts.first_met(&self.settings.routes)?;
        Ok(met.map_or(self.links.next_queue_id, |place| self.links.route_ids[place]))
    }

    pub fn name_for(&self, reader: &Actor) -> String {
        if reader.may_see(self.id) { self.settings.name.clone() } else { unseen_name(self.id) }
    }

    /// A deleted queue has given up its name.
    pub fn is_named(&self, folded: &str) -> bool {
        self.name_folded == folded && !self.is_deleted()
    }

    pub fn is_deleted(&self) -> bool {
        self.deleted.is_some()
    }
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueueName {
    pub queue: String,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueueId {
    pub id: i64,
}
