//! Locks: two items with the same lock key are never in progress together, in any queue.
//!
//! A claim passes a blocked row by (`next.rs`), and `due.rs` finds those that have waited too long.

use crate::items::tries;
use crate::model::item::ExceptionKind;
use crate::store::prelude::*;

/// Ends a waiting row that has been blocked for too long. It never pauses a queue.
pub(super) async fn time_out(tx: &mut Tx, item: &Item) -> Result<()> {
    let key = item.lock_key.as_deref().unwrap_or_default();
    let reason = format!("Another item held the lock \"{key}\" past this queue's lock timeout.");
    tries::fail_waiting(tx, item, ExceptionKind::Application, &reason, Some(0)).await
}

/// Gives a row the key that "Lock by" asks for now, and says whether it had another. Every start
/// comes by here, so that a change of "Lock by" holds before it has reached all rows.
pub(crate) fn refresh_key(tx: &mut Tx, queue: &QueueRow, item: &Item) -> bool {
    let mut relocked = item.clone();
    relocked.relock(&queue.settings);
    if relocked.lock_key == item.lock_key {
        return false;
    }
    item_writes::set_lock_key(tx, item, &relocked);
    true
}
