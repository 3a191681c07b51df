//! Who holds each reference in a unique queue. An item keeps it there when it is moved out.

use crate::base::prelude::*;
use crate::model::case::Link;
use crate::model::item::Item;
use crate::model::queue::QueueRow;
use crate::model::reference;
use crate::store::lineage;
use crate::store::tx::{Tx, View};

/// Finds the rows that hold the references of the items in `?1`, in any queue.
const HELD_BY: &str = " WHERE (queue_id, reference_folded, item_id) IN (
    SELECT q.id, value ->> 0, value ->> 2 FROM json_each(?1) CROSS JOIN queues q WHERE q.settings ->> 'unique_reference')";

/// For `json_each`: each reference as it is stored, and as an erased one is, with its item.
fn keys<'a>(wanted: impl IntoIterator<Item = (Option<&'a str>, i64)>) -> String {
    let keys = wanted.into_iter().map(|(reference, item_id)| {
        reference.map(reference::key).map(|key| (key.clone(), reference::hashed(&key), item_id))
    });
    text_of(&Vec::from_iter(keys))
}

pub(crate) fn of_item(item: &Item) -> (Option<&str>, i64) {
    (item.reference.as_deref(), item.internal.item_id)
}

/// Of each of these references that another item holds: its place among them, and that item.
pub(crate) async fn holders(
    view: &mut View,
    queue_id: i64,
    wanted: Vec<(Option<&str>, i64)>,
) -> Result<Vec<(u32, i64)>> {
    let sql = "SELECT wanted.key, min(item_id) FROM jsonb_each(?) wanted CROSS JOIN taken_references
               WHERE queue_id = ? AND reference_folded IN (value ->> 0, value ->> 1) AND item_id <> value ->> 2
               GROUP BY wanted.key";
    view.rows(sql, (keys(wanted), queue_id)).await
}

/// Gives each of these references to its item.
pub(crate) async fn reserve<'a>(
    tx: &mut Tx,
    queue_id: i64,
    wanted: impl IntoIterator<Item = (Option<&'a str>, i64)>,
) -> Result<()> {
    let wanted =
        wanted.into_iter().filter_map(|(reference, id)| Some((reference::key(reference?), id)));
    let sql = "INSERT OR IGNORE INTO taken_references SELECT ?, value ->> 0, value ->> 1 FROM jsonb_each(?)";
    let insert = sqlx::query(sql).bind(queue_id).bind(Json::of(&Vec::from_iter(wanted)));
    insert.execute(tx.db_keeping_read_ahead().await?).await?;
    Ok(())
}

/// Makes the items the holders of their references if the queue is a unique one, or refuses them all.
pub(crate) async fn take(tx: &mut Tx, queue: &QueueRow, items: &[Item]) -> Result<()> {
    if !queue.settings.unique_reference {
        return Ok(());
    }
    for (place, holder) in holders(tx, queue.id, items.iter().map(of_item).collect()).await? {
        let item = &items[place as usize];
        // A case that is sent back shares the reference with its first visit, which keeps it for good.
        if let Some((parent_id, Link::Passed)) = item.internal.parent
            && lineage::has_come_back(tx, item, parent_id, holder).await?
        {
            continue;
        }
        let reference = item.reference.as_deref().unwrap_or_default();
        return Err(reference::taken(reference, holder, &lineage::whereabouts(tx, holder).await?));
    }
    reserve(tx, queue.id, items.iter().map(of_item)).await
}

/// An item keeps its reference if any of its tries did the work.
pub(crate) async fn free<'a>(tx: &mut Tx, items: impl IntoIterator<Item = &'a Item>) -> Result<()> {
    let held = items.into_iter().filter_map(|item| {
        Some((reference::key(item.reference.as_ref()?), (), item.internal.item_id))
    });
    let held = Vec::from_iter(held);
    if !held.is_empty() {
        let delete = sqlx::query(concatcp!(
            "DELETE FROM taken_references AS taken",
            HELD_BY,
            " AND NOT EXISTS (SELECT 1 FROM tries WHERE work_done AND (id = taken.item_id OR item_id = taken.item_id AND item_id <> id))"
        ));
        delete.bind(Json::of(&held)).execute(tx.db_keeping_read_ahead().await?).await?;
    }
    Ok(())
}

/// The references stay taken, but can no longer be read.
pub(crate) async fn hash<'a>(
    tx: &mut Tx,
    held: impl IntoIterator<Item = (Option<&'a str>, i64)>,
) -> Result<()> {
    let sql = concatcp!(
        "UPDATE taken_references SET reference_folded = (
         SELECT value ->> 1 FROM json_each(?1) WHERE value ->> 2 = item_id)",
        HELD_BY
    );
    tx.execute(sql, [keys(held)]).await
}
