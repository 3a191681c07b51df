//! Where the trials of a queue that paused itself stand.

use crate::store::prelude::*;
use crate::store::tables::due::{TRIAL_DUE, TRIAL_IS_RUNNING};

#[derive(Debug, Clone, PartialEq, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Trial {
    /// The next claim gets an item.
    pub is_open: bool,
    /// The item of the latest trial is in progress.
    pub is_running: bool,
    #[sqlx(rename = "try_id")]
    pub item_id: Option<i64>,
    /// When the next one opens by itself.
    pub next: Option<Timestamp>,
}

/// None unless the queue is paused because of technical faults.
pub(crate) async fn of_queue(view: &mut View, queue: &QueueRow) -> Result<Option<Trial>> {
    if queue.paused_reason.is_none() {
        return Ok(None);
    }
    let sql = concatcp!(
        "SELECT is_open, try_id, ",
        TRIAL_IS_RUNNING,
        " AS is_running, ",
        TRIAL_DUE,
        " AS next FROM trials WHERE queue_id = ?"
    );
    view.optional_row(sql, [queue.id]).await
}

/// Whether the queue hands out nothing: the store is on hold, or it is paused and no trial is open.
pub(crate) async fn is_shut(view: &mut View, queue: &QueueRow) -> Result<bool> {
    Ok(view.is_on_hold
        || queue.paused && !of_queue(view, queue).await?.is_some_and(|trial| trial.is_open))
}
