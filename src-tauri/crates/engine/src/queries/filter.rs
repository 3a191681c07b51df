//! The one item filter, which lists, bulk actions, exports and search all use.

use sqlx::{Encode, Sqlite, Type};

use crate::base::text::{ignoring_accents, ignoring_case};
use crate::model::condition::{self, Condition, Test, Verdict};
use crate::model::field_types::FieldTypes;
use crate::model::item::{ExceptionKind, Priority, Revision};
use crate::queries::case_search;
use crate::queries::columns::SystemColumn;
use crate::queries::fields::Finder;
use crate::queries::report_rows::{self, ReportFigure};
use crate::queries::risk;
use crate::store::functions::push_tests;
use crate::store::lineage::TO_NEXT;
use crate::store::prelude::*;
use crate::store::tables::unfinished::{IS_UNFINISHED, NEEDS_ATTENTION};

/// When the first try of the row `i` arrived.
pub(super) const RECEIVED: &str = "iif(i.item_id = i.id, i.created,
    coalesce((SELECT created FROM tries WHERE id = i.item_id), i.created))";

/// All conditions must hold. A list is met by any of its values, and an empty one by every item.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ItemQuery {
    pub queue: Option<String>,
    /// Only these tries, such as `item_select` gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ids: Option<Vec<i64>>,
    pub status: Option<Vec<Status>>,
    pub priority: Option<Vec<Priority>>,
    pub exception: Option<Vec<ExceptionKind>>,
    pub revision: Option<Vec<Revision>>,
    /// Only the broken queue: Failed or Abandoned, and not Verified.
    pub needs_attention: Option<bool>,
    /// Only those that were marked done by hand, or only the others.
    pub manual: Option<bool>,
    /// Only the history that was brought in from another system, or only the rest.
    pub imported: Option<bool>,
    /// Only the rows that may have been worked twice.
    pub double_work: Option<bool>,
    /// Only unfinished items that are at risk, or late.
    pub sla: Option<Vec<Urgency>>,
    /// As `cause_list` gives it.
    pub cause: Option<String>,
    /// Part of the reference, ignoring case.
    pub reference: Option<String>,
    /// Part of the reference, a data or output value, or the exception reason, ignoring case. With no
    /// other condition, it finds each case once, where it is now.
    pub search: Option<String>,
    pub field: Option<FieldFilter>,
    #[serde(rename = "where")]
    pub conditions: Option<Vec<Condition>>,
    /// In place of the items that meet `where`, those whose values it could not read.
    pub unread: Option<bool>,
    /// Only the rows that a figure of a period report counts. It needs no `queue`.
    pub figure: Option<ReportFigure>,
    pub agent: Option<String>,
    pub reviewer: Option<String>,
    /// The name of whoever the items are assigned to. A reused name means its latest account.
    pub owner: Option<String>,
    /// Only those that have an owner, or only the others.
    pub assigned: Option<bool>,
    /// The decision that they ended with.
    pub decision: Option<String>,
    /// Its own items. With a `queue`, also what its cases have become there.
    pub upload: Option<i64>,
    pub created_from: Option<Timestamp>,
    /// Each range includes its start and not its end.
    pub created_to: Option<Timestamp>,
    pub ended_from: Option<Timestamp>,
    pub ended_to: Option<Timestamp>,
    /// When the item's first try arrived.
    pub received_from: Option<Timestamp>,
    pub received_to: Option<Timestamp>,
    /// Only the queues that a process works: those with a trigger, and the Standard queue.
    pub run_by_process: Option<bool>,
    pub sort: Option<SystemColumn>,
    /// A field to sort by, in place of `sort`. Blanks come last in both directions.
    pub sort_field: Option<String>,
    pub descending: Option<bool>,
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before. Unlike `offset`, it misses nothing as items change.
    pub cursor: Option<String>,
    pub offset: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Urgency {
    AtRisk,
    Late,
}

/// A field of the specific data, and part of its value, ignoring case.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldFilter {
    pub name: String,
    pub value: String,
}

/// Adds the WHERE clause for `items i`. True if `tallies` has every column that it names.
pub(super) async fn push_where(view: &mut View, sql: &mut Sql, query: &ItemQuery) -> Result<bool> {
    let is_tallied = push_where_untested(view, sql, query).await?;
    let (tests, wanted) = tests(view, query).await?;
    push_tests(sql, &tests, wanted);
    Ok(is_tallied && tests.is_empty())
}

/// The conditions on fields, and the verdict of the rows that are asked for.
pub(super) async fn tests(view: &mut View, query: &ItemQuery) -> Result<(Vec<Test>, Verdict)> {
    let wanted = if query.unread == Some(true) { Verdict::Unread } else { Verdict::Met };
    match query.conditions.as_deref().unwrap_or_default() {
        [] if wanted == Verdict::Unread => {
            Err(Error::invalid("unread", "`unread` needs a condition on a field."))
        }
        [] => Ok((Vec::new(), wanted)),
        conditions => Ok((finder(view, query).await?.tests(view, conditions).await?, wanted)),
    }
}

/// The WHERE clause without those.
pub(super) async fn push_where_untested(
    view: &mut View,
    sql: &mut Sql,
    query: &ItemQuery,
) -> Result<bool> {
    if query.sort.is_some_and(|column| column.spec().sort.is_empty()) {
        return Err(Error::invalid("sort", "A list cannot be sorted by that column."));
    }
    match &query.queue {
        // Sorting by id walks the table itself, which an index on the queue would prevent.
        Some(name) if query.sort == Some(SystemColumn::Id) => {
            sql.push(" WHERE +queue_id = ").push_bind(queues::named(view, name).await?.id)
        }
        Some(name) => sql.push(" WHERE queue_id = ").push_bind(queues::named(view, name).await?.id),
        None => {
            let unindexed = query.status.is_none()
                && query.needs_attention.is_none()
                && query.ended_from.is_none()
                || query.figure.is_some();
            let plus = if unindexed { "+" } else { "" };
            sql.push(format_args!(
                " WHERE {plus}queue_id IN (SELECT id FROM queues WHERE deleted IS NULL)"
            ))
        }
    };
    if let Some(permitted) = view.actor.queue_list() {
        sql.push(" AND +queue_id IN (SELECT value FROM json_each(").push_bind(permitted).push("))");
    }
    if query.run_by_process == Some(true) {
        sql.push(" AND queue_id IN (SELECT queue_id FROM triggers UNION SELECT id FROM queues WHERE standard)");
    }
    push_any(sql, "status", &query.status);
    push_any(sql, "exception_kind", &query.exception);
    push_any(sql, "revision", &query.revision);
    query.manual.map(|manual| sql.push(" AND manual = ").push_bind(manual));
    if query.needs_attention == Some(true) {
        sql.push(concatcp!(" AND ", NEEDS_ATTENTION));
    }
    let tallied = sql.sql().as_str().len();
    push_row_conditions(view, sql, query).await?;
    if let Some(ids) = &query.ids {
        sql.push(" AND i.id IN (SELECT value FROM json_each(").push_bind(Json::of(ids)).push("))");
    }
    if let Some(figure) = query.figure {
        sql.push(format!(" AND i.id IN ({})", report_rows::ids(view, figure).await?));
    }
    Ok(sql.sql().as_str().len() == tallied)
}

/// Refuses what a list would refuse, without reading the list.
pub(crate) async fn check(view: &mut View, query: &ItemQuery) -> Result<()> {
    query
        .sort_field
        .as_ref()
        .map_or(Ok(()), |name| condition::check_field_name("sort_field", name))?;
    push_where(view, &mut Sql::default(), query).await.map(drop)
}

/// The queue that a filter is about, if it is about one.
pub(crate) async fn queue_of(view: &mut View, query: &ItemQuery) -> Result<Option<QueueRow>> {
    match (&query.queue, query.figure) {
        (Some(name), _) => queues::named(view, name).await.map(Some),
        (None, Some(figure)) => report_rows::reported_queue(view, figure.queue_id).await.map(Some),
        (None, None) => Ok(None),
    }
}

pub(super) async fn finder(view: &mut View, query: &ItemQuery) -> Result<Finder> {
    let queue = queue_of(view, query).await?;
    Finder::of(view, queue.as_ref()).await
}

async fn push_row_conditions(view: &mut View, sql: &mut Sql, query: &ItemQuery) -> Result<()> {
    push_any(sql, "priority", &query.priority);
    query.imported.map(|imported| sql.push(" AND from_history = ").push_bind(imported));
    if query.double_work == Some(true) {
        sql.push(" AND double_work = 1");
    }
    if let Some(urgencies) = query.sla.as_ref().filter(|urgencies| !urgencies.is_empty()) {
        sql.push(concatcp!(" AND deadline IS NOT NULL AND ", IS_UNFINISHED));
        if !urgencies.contains(&Urgency::Late) {
            sql.push(" AND deadline >= ").push_bind(view.now);
        }
        if urgencies.contains(&Urgency::AtRisk) {
            risk::push_late_or_at_risk(view, sql).await?;
        } else {
            sql.push(" AND deadline < ").push_bind(view.now);
        }
    }
    for (condition, text) in [
        (" AND cause = ", &query.cause),
        (
            " AND (SELECT decision FROM items WHERE id = i.item_id AND try_id = i.id) = ",
            &query.decision,
        ),
        (" AND agent COLLATE NOCASE = ", &query.agent),
        (" AND reviewer COLLATE NOCASE = ", &query.reviewer),
    ] {
        typed(text).map(|text| sql.push(condition).push_bind(text));
    }
    if let Some(name) = typed(&query.owner) {
        sql.push(" AND owner_id = (SELECT max(id) FROM accounts WHERE name_folded = ");
        sql.push_bind(fold(name)).push(")");
    }
    query.assigned.map(|assigned| {
        sql.push(if assigned { " AND owner_id IS NOT NULL" } else { " AND owner_id IS NULL" })
    });
    let times = [
        ("created", ">=", query.created_from),
        ("created", "<", query.created_to),
        ("ended", ">=", query.ended_from),
        ("ended", "<", query.ended_to),
        (RECEIVED, ">=", query.received_from),
        (RECEIVED, "<", query.received_to),
    ];
    for (column, test, time) in times {
        time.map(|time| sql.push(format_args!(" AND {column} {test} ")).push_bind(time));
    }
    if let Some(id) = query.upload {
        sql.push(" AND +item_id IN (WITH RECURSIVE way (id) AS (SELECT item_id FROM upload_rows WHERE upload_id = ");
        sql.push_bind(id).push(
            query.queue.as_ref().map_or("", |_| concatcp!(" UNION ALL SELECT next.id", TO_NEXT)),
        );
        sql.push(") SELECT id FROM way)");
    }
    typed(&query.reference).map(|part| {
        sql.push(" AND instr(reference_folded, ").push_bind(text::normalised(part)).push(")")
    });
    if let Some(FieldFilter { name, value }) = &query.field {
        text::at_most("field", value, limits::SEARCH_CHARS)?;
        sql.push(" AND EXISTS (SELECT 1 FROM json_each(data) f WHERE f.key = ").push_bind(name);
        sql.push(" AND iif(type = 'text', atom, coalesce(data -> fullkey, '')) REGEXP ");
        sql.push_bind(ignoring_case(value.trim())).push(")");
    }
    if let Some(part) = typed(&query.search) {
        text::at_most("search", part, limits::SEARCH_CHARS)?;
        match case_search::applies_to(query) {
            true => case_search::push(view, sql, |sql| push_search(sql, part)),
            false => push_search(sql, part),
        }
    }
    Ok(())
}

pub(crate) fn typed(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

pub(super) fn push_any<T>(sql: &mut Sql, column: &str, values: &Option<Vec<T>>)
where
    T: Copy + PartialEq + for<'a> Encode<'a, Sqlite> + Type<Sqlite>,
{
    let Some(values) = values.as_ref().filter(|values| !values.is_empty()) else { return };
    sql.push(format_args!(" AND {column} IN ("));
    let (mut list, mut listed) = (sql.separated(", "), Vec::new());
    for value in values {
        if !listed.contains(value) {
            listed.push(*value);
            list.push_bind(*value);
        }
    }
    sql.push(")");
}

/// The same for the text as it stands inside a stored JSON string.
pub(crate) fn as_in_json(text: &str) -> String {
    let quoted = Json::of(text);
    ignoring_accents(&quoted.text()[1..quoted.text().len() - 1])
}

fn push_search(sql: &mut Sql, part: &str) {
    sql.push(" AND (instr(reference_folded, ").push_bind(text::normalised(part));
    sql.push(") OR (exception_reason IS NOT NULL AND exception_reason REGEXP ")
        .push_bind(ignoring_accents(part))
        .push(")");
    for column in ["data", "output"] {
        // The quick test of the whole text comes first; the second rules out field names.
        sql.push(format_args!(" OR ({column} IS NOT NULL AND {column} REGEXP "))
            .push_bind(as_in_json(part));
        sql.push(format_args!(
            " AND EXISTS (SELECT 1 FROM json_tree({column}) WHERE atom IS NOT NULL
                 AND iif(type = 'text', atom, coalesce({column} -> fullkey, '')) REGEXP "
        ));
        sql.push_bind(ignoring_accents(part)).push("))");
    }
    sql.push(")");
}

impl View {
    /// Those of the queue that a filter is about. Over all queues, no field has a type.
    pub async fn field_types(&mut self, filter: &ItemQuery) -> Result<FieldTypes> {
        Ok(finder(self, filter).await?.fields)
    }
}
