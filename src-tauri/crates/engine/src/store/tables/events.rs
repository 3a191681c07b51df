//! History, written in the same commit as the change.

use crate::base::error::Result;
use crate::model::event::{Action, Change, Subject};
use crate::model::item::Item;
use crate::store::batching::write::Write;
use crate::store::tx::Tx;

pub(crate) fn record(
    tx: &mut Tx,
    action: Action,
    subject: Subject,
    change: Change,
    reason: Option<&str>,
) {
    let (before, after) = change.into_json();
    let event = Write::to("events", None)
        .set("at", tx.now)
        .set("actor", &tx.actor.name)
        .set("action", action)
        .set("queue_id", subject.queue_id)
        .set("try_id", subject.try_id)
        .set("item_id", subject.item_id)
        .set("upload_id", subject.upload_id)
        .set("subject", subject.name)
        .set("reason", reason)
        .set("before", before)
        .set("after", after);
    tx.pending.push(event);
}

pub(super) fn record_item(
    tx: &mut Tx,
    action: Action,
    before: Option<&Item>,
    after: &Item,
    reason: Option<&str>,
) {
    let change = Change::of_item(before, after);
    record(tx, action, after.as_subject(), change, reason);
}

pub(crate) async fn was_handed_over(tx: &mut Tx, item: &Item) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM events
               WHERE item_id = ? AND +try_id = ? AND +action = 'handed_over')";
    tx.value(sql, (item.internal.item_id, item.id)).await
}
