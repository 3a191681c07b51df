//! Trials: a queue that paused itself lets one item through, and resumes if that succeeds.
//!
//! Only a success shows that the fault is gone. A business exception may have been raised before the
//! broken system was reached, so after that too, as after any other ending, the queue stays paused.

use crate::store::prelude::*;
use crate::store::tables::due::TRIAL_DUE;

/// For a queue that has just paused itself because of technical faults.
pub(super) async fn allow(tx: &mut Tx, queue_id: i64) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO trials (queue_id, since) VALUES (?, ?)";
    tx.execute(sql, (queue_id, tx.now)).await
}

/// For whatever ends that pause, or gives it another reason.
pub(crate) async fn end(tx: &mut Tx, queue_id: i64) -> Result<()> {
    tx.execute("DELETE FROM trials WHERE queue_id = ?", [queue_id]).await
}

/// Opens those whose interval is over. As a change to the store, that wakes waiting claims and triggers.
pub(super) async fn open_due(tx: &mut Tx) -> Result<()> {
    let sql = concatcp!("UPDATE trials SET is_open = 1 WHERE ", TRIAL_DUE, " <= ?");
    tx.execute(sql, [tx.now]).await
}

/// For an item that starts in a paused queue. It uses the trial up, in the commit of its claim.
pub(super) async fn begin(tx: &mut Tx, item: &Item) -> Result<()> {
    let sql =
        "UPDATE trials SET (is_open, try_id, since) = (0, ?, ?) WHERE queue_id = ? AND is_open";
    tx.execute(sql, (item.id, tx.now, item.internal.queue_id)).await
}

/// For any try that was in progress and has ended.
pub(super) async fn judge(tx: &mut Tx, ended: &Item) -> Result<()> {
    let queue_id = ended.internal.queue_id;
    if queues::with_id(tx, queue_id).await?.paused_reason.is_none() {
        return Ok(());
    }
    let sql = "UPDATE trials SET since = ? WHERE queue_id = ? AND try_id = ?";
    let noted = tx.execute_counting(sql, (tx.now, queue_id, ended.id)).await?;
    if noted == 0 || ended.status != Status::Successful {
        return Ok(());
    }
    let sql = "UPDATE queues SET (failures_in_a_row, waits_from) = (0, ?) WHERE id = ?";
    queues::change(tx, sql, (tx.now, queue_id)).await?;
    let why = format!("Item {} was let through as a trial, and succeeded.", ended.id);
    set_paused(tx, queue_id, false, &why).await
}

/// For a queue that Worktray itself pauses or resumes.
pub(crate) async fn set_paused(tx: &mut Tx, queue_id: i64, paused: bool, why: &str) -> Result<()> {
    let sql = "UPDATE queues SET paused = ?, paused_reason = ? WHERE id = ?";
    queues::change(tx, sql, (paused, paused.then_some(why), queue_id)).await?;
    let action = if paused { Action::QueuePaused } else { Action::QueueResumed };
    let (subject, change) = (Subject::queue(queue_id), Change::of("paused", !paused, paused));
    let record = async |tx: &mut Tx| events::record(tx, action, subject, change, Some(why));
    tx.acting_as(Actor::worktray(), record).await;
    end(tx, queue_id).await
}
