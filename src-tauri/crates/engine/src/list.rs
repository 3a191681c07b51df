//! Filtering, sorting and paging items.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{Encode, FromRow, QueryBuilder, Row, Sqlite, Type};
use ts_rs::TS;

use crate::figures::needs_attention;
use crate::rows::select_items;
use crate::{
    Error, ExceptionKind, Item, Json, Priority, Result, Revision, Status, View, fold, limits, text,
};

const DEFAULT_PAGE_ITEMS: u32 = 100;

/// All conditions must hold. A list is met by any of its values, and an empty one by every item.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ItemQuery {
    pub queue: Option<String>,
    pub status: Option<Vec<Status>>,
    pub priority: Option<Vec<Priority>>,
    pub exception: Option<Vec<ExceptionKind>>,
    pub revision: Option<Vec<Revision>>,
    /// Only the broken queue: Failed or Abandoned, and not Verified.
    pub needs_attention: Option<bool>,
    /// Part of the reference, ignoring case.
    pub reference: Option<String>,
    /// Part of the reference, a data or output value, or the exception reason, ignoring case.
    pub search: Option<String>,
    pub upload: Option<i64>,
    /// Only the queues that a process works: those with a trigger, and the Standard queue.
    pub run_by_process: Option<bool>,
    pub sort: Option<SortBy>,
    pub descending: Option<bool>,
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before. Unlike `offset`, it misses nothing as items change.
    pub cursor: Option<String>,
    pub offset: Option<u32>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SortBy {
    #[default]
    Arrival,
    Id,
    Status,
    Reference,
    Revision,
    Priority,
    Deadline,
    Postpone,
    Progress,
    Created,
    Started,
    Ended,
    Agent,
    Exception,
}

impl SortBy {
    /// Never null, which a cursor could not compare. Missing times sort last.
    fn expression(self) -> &'static str {
        match self {
            Self::Arrival => "arrival",
            Self::Id => "i.id",
            Self::Status => "status",
            Self::Reference => "coalesce(reference_folded, '')",
            Self::Revision => "revision",
            Self::Priority => "priority",
            Self::Deadline => "coalesce(deadline, 1 << 62)",
            Self::Postpone => "coalesce(postpone, 1 << 62)",
            Self::Progress => "coalesce(progress, '')",
            Self::Created => "i.created",
            Self::Started => "coalesce(started, 1 << 62)",
            Self::Ended => "coalesce(ended, 1 << 62)",
            Self::Agent => "coalesce(agent, '')",
            Self::Exception => "coalesce(exception_kind || substr(exception_reason, 1, 100), '')",
        }
    }
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct ItemPage {
    pub items: Vec<Item>,
    /// How many match, on all pages.
    pub total: i64,
    pub next_cursor: Option<String>,
}

type Sql = QueryBuilder<Sqlite>;

impl View {
    pub async fn item_list(&mut self, query: ItemQuery) -> Result<ItemPage> {
        let (items, next_cursor) = self.item_page(&query).await?;
        let mut count = Sql::new(if query.is_tallied() {
            "SELECT coalesce(sum(rows), 0) FROM tallies"
        } else {
            "SELECT count(*) FROM items i"
        });
        self.push_filter(&mut count, &query).await?;
        let total = count.build_query_scalar().fetch_one(self.db()).await?;
        Ok(ItemPage { items, total, next_cursor })
    }

    /// One page and the cursor to the next, without the cost of counting.
    pub async fn item_page(&mut self, query: &ItemQuery) -> Result<(Vec<Item>, Option<String>)> {
        let limit = query.limit.unwrap_or(DEFAULT_PAGE_ITEMS);
        if !(1..=limits::PAGE_ITEMS).contains(&limit) {
            return Err(Error::invalid("limit", "The limit must be from 1 to 1,000."));
        }
        let key = query.sort.unwrap_or_default().expression();
        let (direction, past) =
            if query.descending == Some(true) { ("DESC", "<") } else { ("", ">") };

        // Only ids are sorted and skipped; the wide rows are read for one page.
        let mut sql = Sql::new(format!("SELECT i.id, json_array({key}, i.id) FROM items i"));
        self.push_filter(&mut sql, query).await?;
        if let Some(cursor) = &query.cursor {
            sql.push(format_args!(" AND ({key}, i.id) {past} ("));
            push_cursor(&mut sql, cursor)?;
        }
        sql.push(format_args!(" ORDER BY {key} {direction}, i.id {direction} LIMIT "));
        sql.push_bind(limit + 1).push(" OFFSET ").push_bind(query.offset.unwrap_or(0));
        let mut found = sql.build().fetch_all(self.db()).await?;

        let more = found.len() > limit as usize;
        found.truncate(limit as usize);
        let next_cursor = found.last().filter(|_| more).map(|row| row.try_get(1)).transpose()?;
        let ids = found.iter().map(|row| row.try_get(0)).collect::<Result<Vec<i64>, _>>()?;
        let rows = sqlx::query(select_items!("WHERE i.id IN (SELECT value FROM json_each(?))"))
            .bind(Json::of(&ids))
            .fetch_all(self.db())
            .await?;
        let mut items = rows.iter().map(Item::from_row).collect::<Result<Vec<_>, _>>()?;
        items.sort_by_cached_key(|item| ids.iter().position(|id| *id == item.id));
        Ok((items.into_iter().map(|item| item.seen_in(self)).collect(), next_cursor))
    }

    async fn push_filter(&mut self, sql: &mut Sql, query: &ItemQuery) -> Result<()> {
        match &query.queue {
            // Sorting by id walks the table itself, which an index on the queue would prevent.
            Some(name) if query.sort == Some(SortBy::Id) => {
                sql.push(" WHERE +queue_id = ").push_bind(self.queue_named(name).await?.id)
            }
            Some(name) => {
                sql.push(" WHERE queue_id = ").push_bind(self.queue_named(name).await?.id)
            }
            None => sql.push(" WHERE +queue_id IN (SELECT id FROM queues WHERE deleted IS NULL)"),
        };
        if let Some(permitted) = self.actor.queue_list() {
            sql.push(" AND +queue_id IN (SELECT value FROM json_each(")
                .push_bind(permitted)
                .push("))");
        }
        if query.run_by_process == Some(true) {
            sql.push(" AND queue_id IN (SELECT queue_id FROM triggers UNION SELECT id FROM queues WHERE standard)");
        }
        push_any(sql, "status", &query.status);
        push_any(sql, "priority", &query.priority);
        push_any(sql, "exception_kind", &query.exception);
        push_any(sql, "revision", &query.revision);
        if query.needs_attention == Some(true) {
            sql.push(concat!(" AND ", needs_attention!()));
        }
        if let Some(upload) = query.upload {
            sql.push(" AND upload_id = ").push_bind(upload);
        }
        if let Some(part) = typed(&query.reference) {
            sql.push(" AND instr(reference_folded, ").push_bind(fold(part)).push(")");
        }
        if let Some(part) = typed(&query.search) {
            text::at_most("search", part, limits::SEARCH_CHARS)?;
            push_search(sql, part);
        }
        Ok(())
    }
}

impl ItemQuery {
    /// Whether `tallies` has every column that the filter needs.
    fn is_tallied(&self) -> bool {
        self.priority.as_ref().is_none_or(Vec::is_empty)
            && self.upload.is_none()
            && typed(&self.reference).or(typed(&self.search)).is_none()
    }
}

fn typed(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn push_any<T>(sql: &mut Sql, column: &str, values: &Option<Vec<T>>)
where
    T: Copy + for<'a> Encode<'a, Sqlite> + Type<Sqlite>,
{
    let Some(values) = values.as_ref().filter(|values| !values.is_empty()) else { return };
    sql.push(format_args!(" AND {column} IN ("));
    let mut list = sql.separated(", ");
    for value in values {
        list.push_bind(*value);
    }
    sql.push(")");
}

/// REGEXP, because LIKE ignores case only in ASCII.
fn push_search(sql: &mut Sql, part: &str) {
    let pattern = |text: &str| format!("(?i){}", regex::escape(text));
    let quoted = Json::of(part);
    let as_in_json = &quoted.text()[1..quoted.text().len() - 1];
    sql.push(" AND (instr(reference_folded, ").push_bind(fold(part));
    sql.push(") OR coalesce(exception_reason, '') REGEXP ").push_bind(pattern(part));
    for column in ["data", "output"] {
        // The quick test of the whole text comes first; the second rules out field names.
        sql.push(format_args!(" OR (coalesce({column}, '') REGEXP "))
            .push_bind(pattern(as_in_json));
        sql.push(format_args!(
            " AND EXISTS (SELECT 1 FROM json_tree({column}) WHERE atom IS NOT NULL
                 AND iif(type = 'text', atom, coalesce({column} -> fullkey, '')) REGEXP "
        ));
        sql.push_bind(pattern(part)).push("))");
    }
    sql.push(")");
}

fn push_cursor(sql: &mut Sql, cursor: &str) -> Result<()> {
    let invalid = || Error::invalid("cursor", "The cursor is not one that a list gave.");
    let (key, id): (Value, i64) = serde_json::from_str(cursor).map_err(|_| invalid())?;
    match key {
        Value::String(text) => sql.push_bind(text),
        number => sql.push_bind(number.as_i64().ok_or_else(invalid)?),
    };
    sql.push(", ").push_bind(id).push(")");
    Ok(())
}
