//! What a forecast starts from: a queue's backlog and its latest tries.

use crate::model::calendar::Calendar;
use crate::model::item::Priority;
use crate::model::order::Order;
use crate::model::process::TriggerKind;
use crate::queries::monitor::ENDED_TRIES;
use crate::queries::triggers;
use crate::store::prelude::*;

const RECENT_TRIES: u32 = 500;
/// Whoever made most of this many latest tries is taken to work the queue.
const TELLING_TRIES: u32 = 25;

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct BacklogItem {
    pub priority: Priority,
    pub arrival: i64,
    pub deadline: Option<Timestamp>,
    /// A person has let it be worked although its deadline has passed.
    pub is_waived: bool,
    pub postpone: Option<Timestamp>,
    pub retry_number: u32,
    /// Both are set while it is in progress.
    pub started: Option<Timestamp>,
    pub agent: Option<String>,
}

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct RecentTry {
    pub agent: String,
    /// When its agent last called the API, if it does.
    pub agent_seen: Option<Timestamp>,
    pub ready: Timestamp,
    pub started: Timestamp,
    pub ended: Timestamp,
    pub application_exception: bool,
}

#[derive(Debug)]
pub struct ForecastInput {
    pub now: Timestamp,
    pub settings: QueueSettings,
    pub paused: bool,
    /// How many runs its trigger starts at once, if that is per item and on.
    pub runs_at_once: u32,
    /// When it is worked, unless that is at any time: its trigger's hours, or for people the site's.
    pub hours: Option<Calendar>,
    pub backlog: Vec<BacklogItem>,
    /// Oldest first.
    pub recent: Vec<RecentTry>,
}

impl ForecastInput {
    /// Sorts in the order of claims. `from_newest` is the coin of Random mode.
    pub fn rank(&self, item: &BacklogItem, from_newest: bool) -> impl Ord + Copy + use<> {
        Order::of(&self.settings, from_newest).key(item.priority, item.deadline, item.arrival)
    }
}

impl View {
    pub async fn forecast_input(&mut self, queue: &str) -> Result<ForecastInput> {
        let queue = queues::named(self, queue).await?;
        let sql = "SELECT priority, arrival, deadline, postpone, retry_number, started, agent,
                          coalesce(deadline = waived_deadline, 0) AS is_waived
                   FROM tries WHERE queue_id = ? AND status IN ('new', 'in_progress')";
        let backlog = self.rows(sql, [queue.id]).await?;
        let sql = concatcp!(
            "SELECT agent, started, ended, max(created, coalesce(postpone, 0)) AS ready,
             exception_kind IS 'application' AS application_exception,
             (SELECT max(last_seen) FROM accounts WHERE name = agent AND kind = 'agent') AS agent_seen",
            ENDED_TRIES,
            "AND queue_id = ?4 ORDER BY ended DESC LIMIT ?3"
        );
        let mut recent: Vec<RecentTry> =
            self.rows(sql, (Json::of(&[queue.id]), 0, RECENT_TRIES, queue.id)).await?;
        recent.reverse();
        let trigger = triggers::of_queue(self, queue.id).await?.filter(|trigger| trigger.enabled);
        let runs_at_once = match trigger.as_ref().map(|trigger| trigger.how) {
            Some(TriggerKind::PerItem { at_once }) => at_once,
            _ => 0,
        };
        let hours = match trigger {
            Some(trigger) => trigger.hours.map(|hours| hours.calendar(&self.calendar)),
            None if is_worked_by_people(self, queue.id).await? => Some((*self.calendar).clone()),
            None => None,
        };
        Ok(ForecastInput {
            hours,
            now: self.now,
            paused: queue.paused,
            settings: queue.settings,
            runs_at_once,
            backlog,
            recent,
        })
    }
}

async fn is_worked_by_people(view: &mut View, queue_id: i64) -> Result<bool> {
    let sql = concatcp!(
        "SELECT coalesce(avg(by_person) > 0.5, 0) FROM (SELECT by_person",
        ENDED_TRIES,
        "AND queue_id = ?4 ORDER BY ended DESC LIMIT ?3)"
    );
    view.value(sql, (Json::of(&[queue_id]), 0, TELLING_TRIES, queue_id)).await
}
