//! Finding and writing rows of `queues`, which a transaction remembers once it has read them.

use crate::base::prelude::*;
use crate::model::control::ControlList;
use crate::model::event::{Action, Change, Subject};
use crate::model::queue::QueueRow;
use crate::model::queue_settings::QueueSettings;
use crate::store::statements::Parameters;
use crate::store::tables::events;
use crate::store::tx::KnownQueues;
use crate::store::tx::{Tx, View};
use std::sync::Arc;

/// The id of one queue, or those of all that the caller may see, for `json_each`.
pub(crate) async fn visible_ids(view: &mut View, name: Option<&str>) -> Result<Json> {
    if let Some(name) = name {
        return Ok(Json::of(&[named(view, name).await?.id]));
    }
    let mut ids: Vec<i64> = view.values("SELECT id FROM queues WHERE deleted IS NULL", ()).await?;
    ids.retain(|id| view.actor.may_see(*id));
    Ok(Json::of(&ids))
}

pub(crate) async fn named(view: &mut View, name: &str) -> Result<QueueRow> {
    match find(view, name).await?.filter(|row| view.actor.may_see(row.id)) {
        Some(row) => Ok(row),
        // The same answer whether or not it exists.
        None if view.actor.queues.is_some() => Err(beyond_reach(view, name)),
        None => Err(Error::not_found(format!("There is no queue named \"{name}\".")).at("queue")),
    }
}

pub(crate) fn beyond_reach(view: &View, name: &str) -> Error {
    let message = format!(
        "{} is limited to certain queues, and \"{name}\" is not one of them.",
        view.actor.name
    );
    Error::new(Code::Forbidden, message).at("queue")
}

pub(crate) async fn find(view: &mut View, name: &str) -> Result<Option<QueueRow>> {
    let name = fold(name.trim());
    let sql = "SELECT * FROM queues WHERE name_folded = ? AND deleted IS NULL";
    known_or_read(view, |row| row.is_named(&name), sql, [&name]).await
}

/// Also finds a deleted queue.
pub(crate) async fn with_id(view: &mut View, id: i64) -> Result<QueueRow> {
    let row =
        known_or_read(view, |row| row.id == id, "SELECT * FROM queues WHERE id = ?", [id]).await?;
    row.ok_or_else(|| Error::not_found(format!("There is no queue with the id {id}.")))
}

/// Those that are not deleted, oldest first, whoever may see them.
pub(crate) async fn all(view: &mut View) -> Result<Vec<&QueueRow>> {
    if !view.known_queues.is_complete {
        let rows = view.rows("SELECT * FROM queues WHERE deleted IS NULL ORDER BY id", ()).await?;
        view.known_queues = KnownQueues { rows, is_complete: true, controls: None };
    }
    Ok(view.known_queues.rows.iter().filter(|row| !row.is_deleted()).collect())
}

/// Whether any queue protects a field, even a deleted one.
pub(crate) async fn any_protects(view: &mut View) -> Result<bool> {
    Ok(all(view).await?.first().is_some_and(|queue| queue.protection_in_use))
}

pub(crate) async fn controls(view: &mut View) -> Result<Arc<ControlList>> {
    if let Some(known) = &view.known_queues.controls {
        return Ok(known.clone());
    }
    let controls = Arc::new(ControlList::of(&all(view).await?));
    Ok(view.known_queues.controls.insert(controls).clone())
}

async fn known_or_read(
    view: &mut View,
    is_wanted: impl Fn(&QueueRow) -> bool,
    sql: &'static str,
    with: impl Parameters,
) -> Result<Option<QueueRow>> {
    if let Some(known) = view.known_queues.rows.iter().find(|row| is_wanted(row)) {
        return Ok(Some(known.clone()));
    }
    let row: Option<QueueRow> = view.optional_row(sql, with).await?;
    view.known_queues.rows.extend(row.clone());
    Ok(row)
}

pub(crate) async fn insert(
    tx: &mut Tx,
    settings: &QueueSettings,
    standard: bool,
) -> Result<QueueRow> {
    let sql =
        "INSERT INTO queues (name, name_folded, settings, created, standard) VALUES (?, ?, ?, ?, ?)
         RETURNING *";
    let with = (&settings.name, fold(&settings.name), as_stored(settings), tx.now, standard);
    tx.known_queues.clear();
    let row: QueueRow = tx.row(sql, with).await?;
    events::record(tx, Action::QueueCreated, Subject::queue(row.id), Change::to(settings), None);
    Ok(row)
}

pub(crate) fn as_stored(settings: &QueueSettings) -> Json {
    let mut stored = QueueSettings { next_queue: None, sla_process: None, ..settings.clone() };
    stored.destinations().for_each(|name| *name = None);
    Json::of(&stored)
}

/// The way for every statement that changes a row of `queues`.
pub(crate) async fn change(tx: &mut Tx, sql: &'static str, with: impl Parameters) -> Result<()> {
    tx.known_queues.clear();
    tx.execute(sql, with).await
}
