//! What a person has typed for an item that they hold.

use crate::base::error::Result;
use crate::model::item::Item;
use crate::store::tx::Tx;

/// A draft that was on its way while the result was reported is not kept.
pub(crate) async fn save(tx: &mut Tx, item_id: i64, lease: &str, text: String) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO drafts
               SELECT try_id, lease, ?3 FROM leases WHERE try_id = ?1 AND lease = ?2 AND digest IS NULL";
    tx.execute(sql, (item_id, lease, text)).await
}

pub(crate) async fn discard(tx: &mut Tx, item_id: i64, lease: &str) -> Result<()> {
    let sql = "DELETE FROM drafts WHERE try_id = ? AND lease = ?";
    tx.execute(sql, (item_id, lease)).await
}

/// From the lease that the item has to the one that follows it.
pub(crate) async fn pass_on(tx: &mut Tx, item: &Item, lease: &str) -> Result<()> {
    let sql = "UPDATE drafts SET lease = ? WHERE try_id = ? AND lease = ?";
    tx.execute(sql, (lease, item.id, &item.internal.lease)).await
}
