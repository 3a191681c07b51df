//! Reading tries, each with what it takes from its item.

use crate::base::prelude::*;
use crate::model::item::Item;
use crate::store::connection::Sql;
use crate::store::lineage;
use crate::store::tables::item_columns::{SELECT_ITEMS, push_select_by_ids};
use crate::store::tx::View;

/// For `json_each`.
pub(crate) fn ids_of(items: &[Item]) -> Json {
    Json::of(&items.iter().map(|item| item.id).collect::<Vec<_>>())
}

pub(crate) async fn get(view: &mut View, id: i64) -> Result<Item> {
    let item = in_any_queue(view, id)
        .await?
        .filter(|item| !item.internal.queue_deleted && view.actor.may_see(item.internal.queue_id));
    item.ok_or_else(|| Error::not_found(format!("There is no item {id}.")))
}

/// Also finds the items of a deleted queue.
pub(crate) async fn in_any_queue(view: &mut View, id: i64) -> Result<Option<Item>> {
    let found: Option<Item> =
        view.optional_row(concatcp!(SELECT_ITEMS, "WHERE i.id = ?"), [id]).await?;
    Ok(found.map(|item| item.seen_by(&view.actor, view.now, &view.calendar)))
}

/// The same for the row that a lease names, which is usually in progress.
pub(crate) async fn leased(view: &mut View, id: i64) -> Result<Option<Item>> {
    match view.read_ahead.take_in_progress(id) {
        Some(item) => Ok(Some(item.seen_by(&view.actor, view.now, &view.calendar))),
        None => in_any_queue(view, id).await,
    }
}

/// Every try at the item, oldest first.
pub(crate) async fn tries(view: &mut View, item: &Item) -> Result<Vec<Item>> {
    tries_of(view, &[item.internal.item_id]).await
}

/// Every try that is left of these items, oldest first.
pub(crate) async fn tries_of(view: &mut View, item_ids: &[i64]) -> Result<Vec<Item>> {
    let sql = concatcp!(
        SELECT_ITEMS,
        "WHERE i.id IN (SELECT value FROM json_each(?1) UNION ALL SELECT t.id FROM json_each(?1)
                        CROSS JOIN tries t ON t.item_id = value AND t.item_id <> t.id) ORDER BY i.id"
    );
    let tries = view.rows::<Item>(sql, [Json::of(item_ids)]).await?;
    Ok(tries.into_iter().map(|item| item.seen_by(&view.actor, view.now, &view.calendar)).collect())
}

/// As many of the first of these items as a page's bytes allow, and at least one.
pub(crate) async fn page(view: &mut View, mut ids: Vec<i64>) -> Result<Vec<Item>> {
    let sql = "SELECT count(*) FROM (
                   SELECT total(octet_length(data) + coalesce(octet_length(output), 0)
                                + coalesce(octet_length(analytics), 0) + coalesce(octet_length(exception_details), 0))
                          OVER (ORDER BY wanted.key ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
                   FROM json_each(?) wanted CROSS JOIN tries i ON i.id = wanted.value)
               WHERE bytes_before < ?";
    let fitting: u32 = view.value(sql, (Json::of(&ids), limits::PAGE_BYTES)).await?;
    ids.truncate(fitting as usize);
    let mut items = in_order(view, ids).await?;
    lineage::locate(view, &mut items).await.map(|()| items)
}

pub(crate) async fn in_order(view: &mut View, ids: Vec<i64>) -> Result<Vec<Item>> {
    let mut sql = Sql::default();
    push_select_by_ids(&mut sql, &ids);
    let items: Vec<Item> = sql.build_query_as().fetch_all(view.db().await?).await?;
    Ok(items.into_iter().map(|item| item.seen_by(&view.actor, view.now, &view.calendar)).collect())
}
