//! Reading the list of what a restore undid.

use std::collections::HashMap;

use crate::base::text::ignoring_case;
use crate::model::differences::{self, Difference};
use crate::model::event::Event;
use crate::model::undone::{LastState, Resolution, UndoneKind, UndoneRow};
use crate::queries::{filter, pages};
use crate::store::prelude::*;
use crate::store::tables::undone;

/// All conditions must hold.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct UndoneQuery {
    /// Part of a reference, a queue, a name, a value or a reason.
    pub search: Option<String>,
    /// True for the rows that nobody has dealt with, and false for the others.
    pub open: Option<bool>,
    pub kind: Option<UndoneKind>,
    /// The status that the item last had.
    pub status: Option<Status>,
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

/// All that happened to one item since the backup, or one change to anything else.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct UndoneChange {
    /// For `restore_resolve`.
    pub id: i64,
    pub kind: UndoneKind,
    /// As the replaced store numbered the case and the item.
    pub case: Option<i64>,
    pub former_id: Option<i64>,
    /// The item in this store.
    pub item_id: Option<i64>,
    pub queue: Option<String>,
    pub last: LastState,
    /// Its last data and output in words.
    pub values: Vec<Difference>,
    /// The queues of the items that it passed on or added.
    pub went_to: Vec<String>,
    /// Oldest first.
    pub events: Vec<Event>,
    /// What can be done with it now.
    pub choices: Vec<Resolution>,
    /// It comes back when the earlier item of its case is finished.
    pub awaits_earlier: bool,
    /// Null while it is open.
    pub resolution: Option<Resolution>,
    pub resolved_by: Option<String>,
    pub resolved_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct UndoneChanges {
    /// First what is about no item, and then case by case.
    pub changes: Vec<UndoneChange>,
    pub next_cursor: Option<String>,
    /// The open rows of the whole list, whatever the filter.
    pub open: u32,
}

/// A row's place in the list: its case and its id.
pub(super) type Place = (i64, i64);

#[derive(sqlx::FromRow)]
struct EventOfRow {
    key: String,
    #[sqlx(flatten)]
    event: Event,
}

impl View {
    pub async fn restore_changes(&mut self, query: UndoneQuery) -> Result<UndoneChanges> {
        let limit = pages::page_size(query.limit)?;
        let after = query.cursor.as_deref().map(place_of).transpose()?;
        let mut places = matching(self, &query, after, limit + 1).await?;
        let found = places.len();
        places.truncate(limit as usize);
        places.truncate(fitting(self, &places).await?);
        let last = places.last().filter(|_| found > places.len());
        Ok(UndoneChanges {
            changes: described(self, &ids_of(&places)).await?,
            next_cursor: last.map(|(case, id)| format!("{case}.{id}")),
            open: self.value("SELECT count(*) FROM undone WHERE resolution IS NULL", ()).await?,
        })
    }
}

fn place_of(cursor: &str) -> Result<Place> {
    let place =
        cursor.split_once('.').and_then(|(case, id)| case.parse().ok().zip(id.parse().ok()));
    place.ok_or_else(|| Error::invalid("cursor", "Give the `next_cursor` of the page before."))
}

fn ids_of(places: &[Place]) -> Vec<i64> {
    places.iter().map(|(_, id)| *id).collect()
}

pub(super) async fn matching(
    view: &mut View,
    query: &UndoneQuery,
    after: Option<Place>,
    limit: u32,
) -> Result<Vec<Place>> {
    let (case, id) = after.unwrap_or((-1, 0));
    let mut sql = Sql::new("SELECT former_case, id FROM undone u WHERE (former_case, id) > (");
    sql.push_bind(case).push(", ").push_bind(id).push(")");
    query.open.map(|open| {
        sql.push(if open { " AND resolution IS NULL" } else { " AND resolution NOT NULL" })
    });
    query.kind.map(|kind| sql.push(" AND kind = ").push_bind(kind));
    query.status.map(|status| sql.push(" AND status = ").push_bind(status));
    if let Some(part) = filter::typed(&query.search) {
        text::at_most("search", part, limits::SEARCH_CHARS)?;
        sql.push(concatcp!(
            " AND concat_ws(' ', reference, decision, decision_reason, trouble, data, output, ",
            undone::QUEUE_NAME,
            ", (SELECT group_concat(concat_ws(' ', actor, queue, subject, reason, before, after), ' ')
                FROM undone_events WHERE key = u.key)) REGEXP "
        ));
        sql.push_bind(format!("{}|{}", ignoring_case(part), filter::as_in_json(part)));
    }
    sql.push(" ORDER BY former_case, id LIMIT ").push_bind(limit);
    Ok(sql.build_query_as().fetch_all(view.db().await?).await?)
}

/// How many of the first rows a page's bytes allow, and at least one.
async fn fitting(view: &mut View, places: &[Place]) -> Result<usize> {
    let sql = "SELECT count(*) FROM (
         SELECT total(coalesce(octet_length(data), 0) + coalesce(octet_length(output), 0) + (
                    SELECT total(octet_length(before)) + total(octet_length(after)) FROM undone_events WHERE key = u.key))
                OVER (ORDER BY wanted.key ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
         FROM json_each(?) wanted CROSS JOIN undone u ON u.id = wanted.value) WHERE bytes_before < ?";
    let count: u32 = view.value(sql, (Json::of(&ids_of(places)), limits::PAGE_BYTES)).await?;
    Ok(count as usize)
}

async fn described(view: &mut View, ids: &[i64]) -> Result<Vec<UndoneChange>> {
    let rows = undone::rows(view, ids).await?;
    let keys = Json::of(&Vec::from_iter(rows.iter().map(|row| &row.key)));
    let sql = "SELECT e.* FROM json_each(?) wanted CROSS JOIN undone_events e ON e.key = wanted.value ORDER BY at, e.id";
    let mut events = HashMap::<_, Vec<_>>::new();
    for EventOfRow { key, mut event } in view.rows(sql, [&keys]).await? {
        event.put_in_words();
        events.entry(key).or_default().push(event);
    }
    let sql = "SELECT DISTINCT parent_key, first_in ->> 2 FROM json_each(?) wanted
               CROSS JOIN undone ON parent_key = wanted.value ORDER BY undone.id";
    let mut went_to = HashMap::<String, Vec<String>>::new();
    for (key, queue) in view.rows(sql, [&keys]).await? {
        went_to.entry(key).or_default().push(queue);
    }
    let describe = |row: UndoneRow| UndoneChange {
        choices: row.choices(),
        values: differences::of_result(row.last.data.as_ref(), row.last.output.as_ref()),
        went_to: went_to.remove(&row.key).unwrap_or_default(),
        events: events.remove(&row.key).unwrap_or_default(),
        awaits_earlier: row.awaits_parent && row.kind == UndoneKind::Missing,
        id: row.id,
        kind: row.kind,
        case: (row.former_case > 0).then_some(row.former_case),
        former_id: row.former_id,
        item_id: row.try_id,
        queue: row.queue,
        last: row.last,
        resolution: row.resolution,
        resolved_by: row.resolved_by,
        resolved_at: row.resolved_at,
    };
    Ok(rows.into_iter().map(describe).collect())
}
