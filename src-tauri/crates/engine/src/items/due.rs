//! Changes that time brings. Every operation applies them first, so they need no running app.

use crate::items::{lapsed, lock, overdue, trial, tries};
use crate::store::prelude::*;
use crate::store::steps::{Budget, CHUNK_ROWS};
use crate::store::tables::ready;

/// After the store could not be written, the time that a holder gets to try its heartbeat again.
const STALL_GRACE_SECONDS: i64 = 30;

/// Mends what was stamped or let go under a clock that was ahead. This is rare, so it may walk the
/// waiting rows.
pub(crate) async fn follow_clock_back(tx: &mut Tx) -> Result<()> {
    // A retry's delay starts afresh. A date that somebody chose has an event of its own, and stays.
    let sql = "UPDATE tries INDEXED BY tries_by_status
               SET postpone = ?1 + postpone - created, created = ?1, changed = ?1
               WHERE queue_id IN (SELECT id FROM queues) AND status = 'new' AND retry_number > 0
                 AND created > ?1 AND postpone - created BETWEEN 0 AND ?2 * 1000
                 AND NOT EXISTS (SELECT 1 FROM events WHERE item_id = tries.item_id AND +try_id = tries.id
                     AND (+action = 'postponed' OR +action <> 'retry_added' AND after -> 'postpone' NOT NULL))";
    tx.execute(sql, (tx.now, limits::RETRY_DELAY_SECONDS)).await?;
    // What the wrong date made ready waits again. Others may have been parked behind it.
    let sql = "UPDATE tries INDEXED BY tries_by_status
               SET ready_state = iif(postpone > ?1, 'postponed', 'ready')
               WHERE queue_id IN (SELECT id FROM queues) AND status = 'new'
                 AND (ready_state = 'parked' OR ready_state = 'ready' AND postpone > ?1);
               UPDATE trials SET since = ?1 WHERE since > ?1;
               UPDATE triggers SET not_before = ?1 WHERE not_before > ?1;
               UPDATE sessions SET last_used = ?1 WHERE last_used > ?1;
               UPDATE sign_in_guesses SET at = ?1 WHERE at > ?1;
               UPDATE queues SET waits_from = ?1 WHERE waits_from > ?1";
    queues::change(tx, sql, [tx.now]).await
}

/// Abandons the tries whose lease has run out. `has_stalled` says that nothing could be written of late.
pub(crate) async fn end_leases(tx: &mut Tx, has_stalled: bool) -> Result<()> {
    let now = tx.now;
    // A lease starts afresh if it was given under a clock that was ahead, or could not be renewed.
    // Any that ran out before a stall was ended by the last commit, whichever process made it.
    let sql = "UPDATE tries INDEXED BY tries_leased
               SET lease_expires = ?1 + lease_expires - changed, changed = ?1, started = min(started, ?1)
               WHERE status = 'in_progress' AND (changed > ?1 OR ?2 AND lease_expires <= ?3)";
    tx.execute(sql, (now, has_stalled, now.plus_seconds(STALL_GRACE_SECONDS))).await?;
    let sql = "SELECT id, lease_expires FROM tries INDEXED BY tries_leased
               WHERE status = 'in_progress' AND lease_expires <= ? ORDER BY lease_expires, id";
    let ended: Vec<(i64, Timestamp)> = tx.rows(sql, [now]).await?;
    tx.actor = Actor::worktray();
    for (id, expired) in ended {
        tx.now = expired;
        let Some(item) = items::in_any_queue(tx, id).await? else { continue };
        tries::abandon(tx, &item, "The agent stayed silent until its lease ran out.").await?;
    }
    tx.now = now;
    Ok(())
}

/// Ends the waits of trials and items for as long as the budget lasts. True if more may be due.
pub(crate) async fn end_waits(tx: &mut Tx, budget: Budget) -> Result<bool> {
    tx.actor = Actor::worktray();
    trial::open_due(tx).await?;
    if lapsed::free_work(tx, budget).await? {
        return Ok(true);
    }
    while ready::end_postponements(tx, None).await? {
        if budget.is_spent() {
            return Ok(true);
        }
    }
    if !tx.is_on_hold && end_lock_waits(tx, budget).await? {
        return Ok(true);
    }
    // Last, since no claim waits for these.
    while overdue::stop_some(tx).await? {
        if budget.is_spent() {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn end_lock_waits(tx: &mut Tx, budget: Budget) -> Result<bool> {
    // They end now, not when they fell due: a retry stamped in the past would time out at once.
    let sql = "SELECT w.id FROM queues q
               CROSS JOIN tries h INDEXED BY tries_holding_locks CROSS JOIN tries w INDEXED BY tries_wanting_locks
               WHERE q.lock_timeout_minutes > 0 AND NOT q.paused AND q.deleted IS NULL
                 AND h.status = 'in_progress' AND h.lock_folded IS NOT NULL
                 AND max(h.started, q.waits_from) <= ?1 - q.lock_timeout_minutes * 60000
                 AND w.status = 'new' AND w.lock_folded = h.lock_folded AND w.queue_id = q.id AND w.ready_state <> 'withheld'
                 AND max(w.changed, coalesce(w.postpone, 0)) <= ?1 - q.lock_timeout_minutes * 60000 LIMIT ?2";
    let with = (tx.now, CHUNK_ROWS);
    let ids: Vec<i64> = tx.values(sql, with).await?;
    for (place, id) in ids.iter().enumerate() {
        if place > 0 && budget.is_spent() {
            return Ok(true);
        }
        let Some(item) = items::in_any_queue(tx, *id).await? else { continue };
        // After a change of "Lock by" a key may have two holders, and a row is then listed twice.
        if item.status == Status::New {
            lock::time_out(tx, &item).await?;
        }
    }
    Ok(ids.len() == CHUNK_ROWS as usize)
}
