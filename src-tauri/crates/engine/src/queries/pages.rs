//! Sorting and paging items.

use std::ops::Range;

use serde_json::Value;

use crate::model::claim_filter::ClaimFilter;
use crate::model::item::ItemId;
use crate::model::order::Order;
use crate::queries::columns::SystemColumn;
use crate::queries::filter::{self, ItemQuery};
use crate::queries::sorting;
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::counters::BLOCK_ARRIVALS;
use crate::store::tables::locks::IS_BLOCKED;
use crate::store::tables::owners;
use crate::store::tables::ready::{self, ReadyQuery};

const DEFAULT_PAGE_ITEMS: u32 = 100;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct ItemPage {
    pub items: Vec<Item>,
    /// How many match, on all pages.
    pub total: i64,
    /// How many more might, but have a value that `where` could not read. `unread` lists them.
    pub unread: i64,
    /// Null on the last page. A page of large items holds fewer than its limit.
    pub next_cursor: Option<String>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Selection {
    pub ids: Vec<i64>,
    /// One for each id.
    pub versions: Vec<i64>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct NextUp {
    pub queue: String,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
    /// The `next_cursor` of the page before, in place of `offset`.
    pub cursor: Option<String>,
}

impl View {
    pub async fn item_list(&mut self, query: ItemQuery) -> Result<ItemPage> {
        let limit = page_size(query.limit)?;
        if query.sort_field.is_some()
            || query.conditions.as_ref().is_some_and(|all| !all.is_empty())
        {
            let cursor = query.cursor.as_deref().map(serde_json::from_str).transpose();
            let cursor = cursor.map_err(|_| unknown_cursor())?;
            let (found, total, unread) =
                sorting::page(self, &query, cursor, limit as usize + 1).await?;
            let (items, next_cursor) = read_page(self, found, limit).await?;
            return Ok(ItemPage { items, total, unread, next_cursor });
        }
        let found = indexed_page(self, &query, limit).await?;
        let (items, next_cursor) = read_page(self, found, limit).await?;
        // A first page that is also the last has counted everything, which saves a search its second scan.
        let is_all =
            next_cursor.is_none() && query.cursor.is_none() && query.offset.unwrap_or(0) == 0;
        let total = if is_all { items.len() as i64 } else { self.count(&query).await? };
        Ok(ItemPage { items, total, unread: 0, next_cursor })
    }

    pub async fn count(&mut self, query: &ItemQuery) -> Result<i64> {
        let mut sql = Sql::new("SELECT coalesce(sum(rows - gone), 0) FROM tallies");
        if !filter::push_where(self, &mut sql, query).await? {
            sql = Sql::new("SELECT count(*) FROM tries i");
            filter::push_where(self, &mut sql, query).await?;
        }
        Ok(sql.build_query_scalar().fetch_one(self.db().await?).await?)
    }

    /// The ids of all that match, in the list's order.
    pub async fn ordered_ids(&mut self, query: &ItemQuery) -> Result<Vec<i64>> {
        if query.sort_field.is_some() {
            return sorting::all_ids(self, query).await;
        }
        let key = query.sort.unwrap_or_default().spec().sort;
        let direction = if query.descending == Some(true) { "DESC" } else { "" };
        let mut sql = Sql::new(format!(
            "SELECT json_group_array(i.id ORDER BY {key} {direction}, i.id {direction}) FROM tries i"
        ));
        filter::push_where(self, &mut sql, query).await?;
        sql.build_query_scalar::<Json>().fetch_one(self.db().await?).await?.decode()
    }

    /// The first of the items that [`Self::ordered_ids`] gave, as many as suit a page.
    pub async fn first_of(&mut self, ids: &[i64]) -> Result<Vec<Item>> {
        items::page(self, ids.iter().copied().take(limits::PAGE_ITEMS as usize / 2).collect()).await
    }

    /// The ids of all that match, so that an action can touch exactly the rows that were counted.
    pub async fn item_select(&mut self, query: ItemQuery) -> Result<Selection> {
        let mut sql = Sql::new("SELECT id, version FROM tries i");
        filter::push_where(self, &mut sql, &query).await?;
        sql.push(" ORDER BY +arrival LIMIT ").push_bind(limits::SELECTED_ITEMS + 1);
        let rows: Vec<(i64, i64)> = sql.build_query_as().fetch_all(self.db().await?).await?;
        let (ids, versions): (Vec<_>, _) = rows.into_iter().unzip();
        if ids.len() > limits::SELECTED_ITEMS as usize {
            return Err(Error::new(
                Code::TooLarge,
                "More than 200,000 transactions match. Narrow the filter.",
            ));
        }
        Ok(Selection { ids, versions })
    }

    /// Waiting items in the order that claims will take them, and then those that are held back.
    /// Those that have an owner come first, and go only to that owner.
    /// In Random mode, a claim may as well take the last of each priority.
    pub async fn next_up(
        &mut self,
        NextUp { queue: name, limit, offset, cursor }: NextUp,
    ) -> Result<ItemPage> {
        let queue = queues::named(self, &name).await?;
        let offset = cursor
            .map_or(Ok(offset.unwrap_or(0)), |cursor| cursor.parse())
            .map_err(|_| unknown_cursor())?;
        let ids = waiting(self, &queue, offset, page_size(limit)?).await?;
        let items = items::page(self, ids).await?;
        let waiting = ItemQuery {
            queue: Some(name),
            status: Some(vec![Status::New]),
            ..ItemQuery::default()
        };
        let (total, end) = (self.count(&waiting).await?, i64::from(offset) + items.len() as i64);
        Ok(ItemPage {
            items,
            total,
            unread: 0,
            next_cursor: (end < total).then(|| end.to_string()),
        })
    }

    pub async fn item_get(&mut self, request: ItemId) -> Result<Item> {
        let mut item = items::get(self, request.id).await?;
        lineage::locate(self, std::slice::from_mut(&mut item)).await.map(|()| item)
    }
}

/// The ids of a page and of one row more, each with the cursor to what follows it.
async fn indexed_page(
    view: &mut View,
    query: &ItemQuery,
    limit: u32,
) -> Result<Vec<(i64, String)>> {
    let key = match query.sort.unwrap_or_default() {
        // With no null among them, the index on it can be used.
        SystemColumn::Ended if query.ended_from.is_some() => "ended",
        sort => sort.spec().sort,
    };
    let (direction, past) = if query.descending == Some(true) { ("DESC", "<") } else { ("", ">") };

    // Only ids are sorted and skipped; the wide rows are read for one page.
    let mut sql = Sql::new(format!(
        "SELECT id, json_array(key, id) FROM (SELECT i.id, {key} AS key FROM tries i"
    ));
    filter::push_where(view, &mut sql, query).await?;
    let mut offset = i64::from(query.offset.unwrap_or(0));
    if let Some((blocks, rows_before)) = blocks_of_page(view, query, offset, limit + 1).await? {
        // Naming the queues lets a list of them all use the index too.
        sql.push(if query.queue.is_none() {
            " AND queue_id IN (SELECT id FROM queues)"
        } else {
            ""
        });
        sql.push(" AND arrival >= ").push_bind(blocks.start * BLOCK_ARRIVALS);
        sql.push(" AND arrival < ").push_bind(blocks.end * BLOCK_ARRIVALS);
        offset -= rows_before;
    }
    if let Some(cursor) = &query.cursor {
        sql.push(format_args!(" AND ({key}, i.id) {past} ("));
        push_cursor(&mut sql, cursor)?;
    }
    sql.push(format_args!(" ORDER BY {key} {direction}, i.id {direction} LIMIT "));
    sql.push_bind(limit + 1).push(" OFFSET ").push_bind(offset).push(")");
    Ok(sql.build_query_as().fetch_all(view.db().await?).await?)
}

/// The items of a page, and the cursor to the next.
async fn read_page(
    view: &mut View,
    mut found: Vec<(i64, String)>,
    limit: u32,
) -> Result<(Vec<Item>, Option<String>)> {
    let ids = found.iter().take(limit as usize).map(|(id, _)| *id).collect();
    let items = items::page(view, ids).await?;
    let more = found.len() > items.len();
    found.truncate(items.len());
    Ok((items, found.pop().filter(|_| more).map(|(_, cursor)| cursor)))
}

pub(crate) fn page_size(limit: Option<u32>) -> Result<u32> {
    let limit = Some(limit.unwrap_or(DEFAULT_PAGE_ITEMS))
        .filter(|limit| (1..=limits::PAGE_ITEMS).contains(limit));
    limit.ok_or_else(|| Error::invalid("limit", "The limit must be from 1 to 1,000."))
}

/// The blocks that hold a page, and how many matches come before them, if the tallies can tell.
async fn blocks_of_page(
    view: &mut View,
    query: &ItemQuery,
    offset: i64,
    rows: u32,
) -> Result<Option<(Range<i64>, i64)>> {
    let by_arrival = matches!(query.sort, None | Some(SystemColumn::Arrival));
    let mut sql = Sql::new(
        "SELECT min(block), max(block) + 1, min(through - n) FROM (
         SELECT block, n, sum(n) OVER (ORDER BY block",
    );
    sql.push(if query.descending == Some(true) { " DESC" } else { "" });
    sql.push(") AS through FROM (SELECT block, sum(rows - gone) AS n FROM tallies");
    if !by_arrival || query.cursor.is_some() || !filter::push_where(view, &mut sql, query).await? {
        return Ok(None);
    }
    sql.push(" GROUP BY block)) WHERE n > 0 AND through > ").push_bind(offset);
    sql.push(" AND through - n < ").push_bind(offset + i64::from(rows));
    let found: (Option<i64>, Option<i64>, Option<i64>) =
        sql.build_query_as().fetch_one(view.db().await?).await?;
    Ok(Some(match found {
        (Some(first), Some(end), Some(rows_before)) => (first..end, rows_before),
        _ => (0..0, offset),
    }))
}

async fn waiting(view: &mut View, queue: &QueueRow, offset: u32, limit: u32) -> Result<Vec<i64>> {
    let (order, end) = (Order::of(&queue.settings, false), offset.saturating_add(limit));
    // The first pages of ready items come from the claims' indexes, without sorting the queue.
    let mut first = Vec::new();
    if end <= limits::PAGE_ITEMS && !queue.standard {
        let anything = ClaimFilter::default();
        let ready_query = ReadyQuery::new(queue, &order, &anything);
        for (owner, _) in owners::ready(view, queue).await? {
            let own = ReadyQuery { owner: Some(owner), ..ready_query };
            first.extend(own.first_ids(view, end as usize).await?);
        }
        first.extend(ready_query.first_ids(view, end as usize).await?);
    }
    let mut sql = Sql::new("SELECT id FROM tries WHERE ");
    if first.len() >= end as usize {
        sql.push("id IN (SELECT value FROM json_each(").push_bind(Json::of(&first)).push("))");
    } else {
        sql.push("status = 'new' AND queue_id = ").push_bind(queue.id);
    }
    sql.push(concatcp!(
        " ORDER BY ready_state = 'withheld', iif(ready_state = 'postponed', postpone, ",
        IS_BLOCKED,
        "), owner_id IS NULL, "
    ));
    sql.push(ready::order_by(&order))
        .push(" LIMIT ")
        .push_bind(limit)
        .push(" OFFSET ")
        .push_bind(offset);
    Ok(sql.build_query_scalar().fetch_all(view.db().await?).await?)
}

fn unknown_cursor() -> Error {
    Error::invalid("cursor", "The cursor is not one that a list gave.")
}

fn push_cursor(sql: &mut Sql, cursor: &str) -> Result<()> {
    let (key, id): (Value, i64) = serde_json::from_str(cursor).map_err(|_| unknown_cursor())?;
    match key {
        Value::String(text) => sql.push_bind(text),
        number => sql.push_bind(number.as_i64().ok_or_else(unknown_cursor)?),
    };
    sql.push(", ").push_bind(id).push(")");
    Ok(())
}
