//! When time next brings a change.

use sqlx::SqliteConnection;

use crate::base::prelude::*;
use crate::model::clock_record::{ClockRecord, NUDGE_SECONDS};

/// The queues that stop at the deadline, spelled as in their index. After a restore, what waits may be done.
pub(crate) const STOPPING_QUEUES: &str = "FROM queues INDEXED BY queues_stopping
         WHERE settings ->> 'stop_at_deadline' AND deleted IS NULL AND NOT (SELECT is_on_hold FROM store)";

/// The rows of the queue `q` that their deadline will stop, spelled as in their index.
pub(crate) const STOPPABLE_ITEMS: &str =
    "FROM tries INDEXED BY tries_stoppable WHERE queue_id = q.id
           AND status = 'new' AND deadline IS NOT NULL AND deadline IS NOT waived_deadline AND ready_state <> 'withheld'";

/// For a row of `trials`.
pub(crate) const TRIAL_IS_RUNNING: &str =
    "EXISTS (SELECT 1 FROM tries WHERE id = trials.try_id AND +status = 'in_progress')";

/// When a row of `trials` opens by itself, or null.
pub(crate) const TRIAL_DUE: &str = concatcp!(
            "iif(is_open OR ",
            TRIAL_IS_RUNNING,
            ", NULL, since + 60000 * (
                 SELECT settings ->> 'trial_every_minutes' FROM queues WHERE id = trials.queue_id AND deleted IS NULL))"
        );

/// What every commit begins by reading, with the columns of [`Due`].
pub(crate) const STORE_STATE: &str = concatcp!("
    SELECT next_number, queues_revision, calendar_version, is_on_hold, restored NOT NULL AS has_undone,
        latest_time, believed_time, doubted_time, doubted_millis,
        EXISTS (SELECT 1 FROM owners_to_check) AS has_owners_to_check,
        (SELECT min(lease_expires) FROM tries WHERE status = 'in_progress') AS lease_ends,
        (SELECT max(changed) FROM tries INDEXED BY tries_leased WHERE status = 'in_progress') AS last_renewal,
        (SELECT min(postpone) FROM tries INDEXED BY tries_by_postponement WHERE status = 'new' AND ready_state = 'postponed')
            AS postponement_ends,
        (SELECT min(q.lock_timeout_minutes * 60000 + max(h.started, q.waits_from, (
             SELECT max(changed, coalesce(postpone, 0)) FROM tries w INDEXED BY tries_wanting_locks
             WHERE w.status = 'new' AND w.lock_folded = h.lock_folded AND w.queue_id = q.id AND w.ready_state <> 'withheld'
             ORDER BY max(changed, coalesce(postpone, 0)) LIMIT 1)))
         FROM queues q CROSS JOIN tries h INDEXED BY tries_holding_locks
         WHERE q.lock_timeout_minutes > 0 AND NOT q.paused AND NOT is_on_hold AND q.deleted IS NULL
           AND h.status = 'in_progress' AND h.lock_folded IS NOT NULL) AS lock_times_out,
        (SELECT min((SELECT deadline + 1 ", STOPPABLE_ITEMS, " ORDER BY deadline LIMIT 1))
         FROM (SELECT id ", STOPPING_QUEUES, ") q) AS deadline_passes,
        (SELECT min(", TRIAL_DUE, ") FROM trials) AS trial_opens
    FROM store;");

/// When the next change of each kind falls due.
#[derive(sqlx::FromRow)]
pub(crate) struct Due {
    #[sqlx(flatten)]
    pub clock: ClockRecord,
    has_owners_to_check: bool,
    lease_ends: Option<Timestamp>,
    last_renewal: Option<Timestamp>,
    postponement_ends: Option<Timestamp>,
    lock_times_out: Option<Timestamp>,
    deadline_passes: Option<Timestamp>,
    trial_opens: Option<Timestamp>,
}

impl Due {
    pub async fn read(db: &mut SqliteConnection) -> Result<Self> {
        Ok(sqlx::query_as(STORE_STATE).fetch_one(db).await?)
    }

    /// There are only as many of these as agents, so they are always applied at once. So is a
    /// clock that was set back.
    pub fn of_leases(&self, now: Timestamp) -> bool {
        self.lease_ends.is_some_and(|due| due <= now)
            || self.last_renewal > Some(now.plus_seconds(NUDGE_SECONDS))
            || self.clock.is_set_back(now)
    }

    /// These may come by the million, and then go in steps.
    pub fn of_waiting_items(&self, now: Timestamp) -> bool {
        [self.postponement_ends, self.lock_times_out, self.deadline_passes, self.trial_opens]
            .into_iter()
            .flatten()
            .any(|due| due <= now)
            || self.has_owners_to_check
    }
}
