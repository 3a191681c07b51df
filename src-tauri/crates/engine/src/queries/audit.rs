//! The audit log: all history, whatever it is about.

use futures_util::TryStreamExt;
use sqlx::{QueryBuilder, Sqlite};

use crate::base::text::ignoring_case;
use crate::model::event::Event;
use crate::queries::filter::{self, push_any, typed};
use crate::queries::pages;
use crate::store::prelude::*;

/// Newest first. All conditions must hold.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct AuditQuery {
    /// Part of the name of who acted.
    pub actor: Option<String>,
    pub action: Option<Vec<Action>>,
    /// Also finds deleted queues of this name.
    pub queue: Option<String>,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    /// Part of a reference, a field's name, a value or a reason.
    pub search: Option<String>,
    pub limit: Option<u32>,
    /// Continues below this event's id.
    pub before_id: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Audit {
    pub events: Vec<Event>,
    pub more: bool,
}

impl View {
    pub async fn audit_list(&mut self, query: AuditQuery) -> Result<Audit> {
        let limit = pages::page_size(query.limit)?;
        let mut sql = select_events(self);
        push_any(&mut sql, "action", &query.action);
        for (field, part) in [("actor", &query.actor), ("search", &query.search)] {
            text::at_most(field, typed(part).unwrap_or_default(), limits::SEARCH_CHARS)?;
        }
        if let Some(part) = typed(&query.actor) {
            sql.push(" AND actor REGEXP ").push_bind(ignoring_case(part));
        }
        if let Some(name) = typed(&query.queue) {
            sql.push(" AND q.name_folded = ").push_bind(fold(name));
        }
        for (condition, bound) in [
            (" AND at >= ", query.from.map(|at| at.0)),
            (" AND at < ", query.to.map(|at| at.0)),
            (" AND e.id < ", query.before_id),
        ] {
            bound.map(|bound| sql.push(condition).push_bind(bound));
        }
        if let Some(part) = typed(&query.search) {
            let values = if self.actor.queues.is_some() {
                "iif(try_id AND action <> 'moved', concat(e.before, e.after), '')"
            } else {
                "e.before, e.after"
            };
            sql.push(format_args!(" AND concat_ws(' ', subject, (SELECT reference FROM items WHERE id = e.item_id), reason, {values}) REGEXP "));
            sql.push_bind(format!("{}|{}", ignoring_case(part), filter::as_in_json(part)));
        }
        sql.push(" ORDER BY e.id DESC LIMIT ").push_bind(limit + 1);
        let mut page = page_of_events(self, sql, limit).await?;
        page.events.iter_mut().for_each(Event::put_in_words);
        Ok(page)
    }
}

/// Starts a query for the events that the caller may see, as `e`.
pub(crate) fn select_events(view: &View) -> QueryBuilder<Sqlite> {
    let mut sql = QueryBuilder::default();
    push_events(view, &mut sql);
    sql
}

pub(super) fn push_events(view: &View, sql: &mut QueryBuilder<Sqlite>) {
    // A move or a setting may name another queue than the event's own.
    let values = match view.actor.queues {
        // An administrator in a browser is shown no place on the workstation.
        None if view.actor.session.is_some() => {
            "iif(e.queue_id, before, json_remove(before, '$.target', '$.backup_folder', '$.certificate_file', '$.key_file')) AS before,
             iif(e.queue_id, after, json_remove(after, '$.target', '$.backup_folder', '$.certificate_file', '$.key_file')) AS after"
        }
        None => "before, after",
        Some(_) => {
            "json_remove(before, '$.queue', '$.next_queue', '$.routes', '$.decisions') AS before,
             json_remove(after, '$.next_queue', '$.routes', '$.decisions') AS after"
        }
    };
    let is_in_browser = view.actor.session.is_some();
    let subject =
        if is_in_browser { "iif(action = 'store_restored', NULL, subject)" } else { "subject" };
    sql.push(format_args!(
        "SELECT e.id, at, actor, action, try_id, reason, q.name AS queue,
                coalesce({subject}, (SELECT reference FROM items WHERE id = e.item_id)) AS subject, {values}
         FROM events e LEFT JOIN queues q ON q.id = e.queue_id WHERE 1"
    ));
    if let Some(permitted) = view.actor.queue_list() {
        sql.push(" AND e.queue_id IN (SELECT value FROM json_each(")
            .push_bind(permitted)
            .push("))");
    } else if view.actor.role < Role::Admin {
        sql.push(" AND e.queue_id IS NOT NULL");
    }
}

/// The first events of a query, as many as the limit and a page's bytes allow.
pub(super) async fn page_of_events(
    view: &mut View,
    mut sql: QueryBuilder<Sqlite>,
    limit: u32,
) -> Result<Audit> {
    let mut found = sql.build_query_as::<Event>().fetch(view.db().await?);
    let (mut events, mut room) = (Vec::new(), limits::PAGE_BYTES);
    while let Some(event) = found.try_next().await? {
        if events.len() == limit as usize || room <= 0 {
            return Ok(Audit { events, more: true });
        }
        room -= event
            .before
            .iter()
            .chain(&event.after)
            .map(|json| json.text().len() as i64)
            .sum::<i64>();
        events.push(event);
    }
    Ok(Audit { events, more: false })
}
