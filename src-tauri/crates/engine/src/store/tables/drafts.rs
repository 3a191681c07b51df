//! What a person has typed for an item that they hold.

use crate::base::error::Result;
use crate::model::item::Item;
use crate::store::tx::Tx;

/// A draft that was on its way while the result was reported is not kept.
pub(crate) async fn save(tx: &mut Tx, item_id: i64, lease: &str, text: String) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO drafts
               SELECT try_id, lease, ?3 FROM leases WHERE try_id = ?1 AND lease = ?2 AND digest IS NULL";
    let insert = sqlx::query(sql).bind(item_id).bind(lease).bind(text);
    insert.execute(tx.db_keeping_read_ahead().await?).await?;
    Ok(())
}

pub(crate) async fn discard(tx: &mut Tx, item_id: i64, lease: &str) -> Result<()> {
    let delete = sqlx::query("DELETE FROM drafts WHERE try_id = ? AND lease = ?");
    delete.bind(item_id).bind(lease).execute(tx.db_keeping_read_ahead().await?).await?;
    Ok(())
}

/// From the lease that the item has to the one that follows it.
pub(crate) async fn pass_on(tx: &mut Tx, item: &Item, lease: &str) -> Result<()> {
    let update = sqlx::query("UPDATE drafts SET lease = ? WHERE try_id = ? AND lease = ?");
    let update = update.bind(lease).bind(item.id).bind(&item.internal.lease);
    update.execute(tx.db_keeping_read_ahead().await?).await?;
    Ok(())
}
