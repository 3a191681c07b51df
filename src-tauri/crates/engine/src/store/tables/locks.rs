//! Whether a lock is held, and bringing back the rows that were parked behind it.

use crate::base::prelude::*;
use crate::model::item::{Item, ReadyState, Status};
use crate::store::tx::{Tx, View};

/// Whether the row `items` has a lock that another row holds.
pub(crate) const IS_BLOCKED: &str =
    "(tries.lock_folded IS NOT NULL AND EXISTS (SELECT 1 FROM tries holder
          WHERE holder.status = 'in_progress' AND holder.lock_folded = tries.lock_folded))";

pub(crate) async fn is_held(view: &mut View, item: &Item) -> Result<bool> {
    let Some(key) = &item.lock_key else { return Ok(false) };
    let sql = "SELECT 1 FROM tries WHERE status = 'in_progress' AND lock_folded = ?";
    view.exists(sql, [fold(key)]).await
}

/// While a lock is free, each parked row that could come first, for anybody and in any order, must
/// be among the ready ones. Each queue and owner has a line of its own.
const UNPARK: &str = "
    UPDATE tries SET ready_state = 'ready' WHERE id IN (
        SELECT CASE first.column2
            WHEN 'oldest' THEN (
                SELECT id FROM tries INDEXED BY tries_parked
                WHERE status = 'new' AND ready_state = 'parked' AND lock_folded = lock AND queue_id = queue
                  AND owner_id IS owner AND priority = first.column1 ORDER BY arrival LIMIT 1)
            WHEN 'newest' THEN (
                SELECT id FROM tries INDEXED BY tries_parked
                WHERE status = 'new' AND ready_state = 'parked' AND lock_folded = lock AND queue_id = queue
                  AND owner_id IS owner AND priority = first.column1 ORDER BY arrival DESC LIMIT 1)
            ELSE (
                SELECT id FROM tries INDEXED BY tries_parked_by_deadline
                WHERE status = 'new' AND ready_state = 'parked' AND deadline IS NOT NULL AND lock_folded = lock
                  AND queue_id = queue AND owner_id IS owner ORDER BY priority, deadline, arrival LIMIT 1)
            END
        FROM (SELECT value AS lock FROM asked
              WHERE EXISTS (SELECT 1 FROM tries INDEXED BY tries_parked
                            WHERE status = 'new' AND ready_state = 'parked' AND lock_folded = value)
                AND NOT EXISTS (SELECT 1 FROM tries WHERE status = 'in_progress' AND lock_folded = value))
        CROSS JOIN (SELECT id AS queue, NULL AS owner FROM queues
                    UNION ALL SELECT q.id, a.id FROM queues q CROSS JOIN accounts a WHERE q.has_owners)
        CROSS JOIN (VALUES (0, 'oldest'), (1, 'oldest'), (2, 'oldest'),
                           (0, 'newest'), (1, 'newest'), (2, 'newest'), (NULL, 'soonest')) first
        WHERE EXISTS (SELECT 1 FROM tries INDEXED BY tries_parked WHERE status = 'new' AND ready_state = 'parked'
                        AND lock_folded = lock AND queue_id = queue AND owner_id IS owner))";

/// For a row that is being changed. It may have held its lock, or been the first in line for it.
pub(super) fn released_by(tx: &mut Tx, before: &Item) {
    let was_ready =
        before.status == Status::New && before.internal.ready_state == ReadyState::Ready;
    if let Some(key) =
        before.lock_key.as_ref().filter(|_| was_ready || before.status == Status::InProgress)
    {
        unpark(tx, fold(key));
    }
}

/// Brings back the rows that could be next, if the lock is free.
pub(crate) fn unpark(tx: &mut Tx, folded_key: String) {
    tx.pending.follow_up(UNPARK, folded_key);
}
