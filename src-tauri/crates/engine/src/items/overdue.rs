//! Stopping at the deadline: an overdue item goes to review instead of being handed out.
//!
//! `model/sla.rs` says which items those are. A claim stops the ones that it meets (`next.rs`), and
//! `due.rs` all the others.

use crate::items::{tries, withdrawal};
use crate::model::item::{Exception, ExceptionKind};
use crate::store::prelude::*;
use crate::store::steps::{CHUNK_ROWS, chunk_of};
use crate::store::tables::due::{STOPPABLE_ITEMS, STOPPING_QUEUES};

const WHY: &str = "Its deadline passed while it waited. Resubmit it to have it worked anyway.";
/// Each queue gets a turn, so that a flood in one does not keep the others' items from review.
const TURN_ROWS: u32 = 25;

/// No agent has failed, so it is not retried and never pauses a queue.
pub(super) async fn stop(tx: &mut Tx, item: &Item) -> Result<()> {
    let exception = Exception { kind: ExceptionKind::Business, reason: WHY.into(), details: None };
    let mut ended = Item { status: Status::Failed, exception: Some(exception), ..item.clone() };
    ended.internal.has_standard_reason = true;
    let end = async |tx: &mut Tx| tries::end(tx, item, ended, Action::Failed, None).await;
    tx.acting_as(Actor::worktray(), end).await.map(drop)
}

/// Stops a few overdue items of each queue. False if there were none.
pub(super) async fn stop_some(tx: &mut Tx) -> Result<bool> {
    let sql = concatcp!(
        "SELECT overdue.id, octet_length(overdue.data) FROM (SELECT id ",
        STOPPING_QUEUES,
        ") q CROSS JOIN tries overdue WHERE overdue.id IN (SELECT id ",
        STOPPABLE_ITEMS,
        " AND deadline < ? ORDER BY deadline LIMIT ?) LIMIT ?"
    );
    let with = (tx.now, TURN_ROWS, CHUNK_ROWS);
    let ids = chunk_of(tx.rows(sql, with).await?);
    if ids.is_empty() {
        return Ok(false);
    }
    for item in items::in_order(tx, ids).await? {
        // Its withdrawal would leave a Failed item behind. The other rows may be stale after this.
        if let Some(upload_id) = item.internal.withdrawing {
            withdrawal::stop_some(tx, upload_id).await?;
            break;
        }
        stop(tx, &item).await?;
    }
    Ok(true)
}

/// For a try that a person has asked for: a deadline that has already passed does not stop it.
pub(super) async fn waive(tx: &mut Tx, item: &mut Item) -> Result<()> {
    if queues::with_id(tx, item.internal.queue_id).await?.settings.stops(item, tx.now) {
        item.internal.waived_deadline = item.deadline;
    }
    Ok(())
}
