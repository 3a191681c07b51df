//! Locks: two items with the same lock key are never in progress together, in any queue.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::queue::QueueRow;
use crate::{
    Action, Exception, ExceptionKind, Item, Json, QueueSettings, Result, Status, Tx, View, fold,
    limits, text,
};

/// Whether the row `items` has a lock that another row holds.
macro_rules! is_blocked {
    () => {
        "(items.lock_folded IS NOT NULL AND EXISTS (SELECT 1 FROM items holder
          WHERE holder.status = 'in_progress' AND holder.lock_folded = items.lock_folded))"
    };
}
pub(crate) use is_blocked;

/// Each waiting row that has a lock timeout, with the time when that runs out.
macro_rules! lock_timeouts {
    () => {
        "SELECT w.id, max(h.started, w.created, coalesce(w.postpone, 0))
                          + q.lock_timeout_minutes * 60000 AS due
         FROM queues q
         CROSS JOIN items h INDEXED BY items_holding_locks
         CROSS JOIN items w INDEXED BY items_wanting_locks
         WHERE q.lock_timeout_minutes > 0 AND NOT q.paused AND q.deleted IS NULL
           AND h.status = 'in_progress' AND h.lock_folded IS NOT NULL
           AND w.status = 'new' AND w.lock_folded = h.lock_folded AND w.queue_id = q.id"
    };
}
pub(crate) use lock_timeouts;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LockBy {
    Reference,
    /// A field of the specific data.
    Field(String),
}

pub(crate) fn checked_key(key: Option<&str>) -> Result<Option<String>> {
    let key = key.map(str::trim).filter(|key| !key.is_empty());
    text::at_most("lock_key", key.unwrap_or_default(), limits::REFERENCE_CHARS)?;
    Ok(key.map(str::to_owned))
}

impl QueueSettings {
    /// The key that "Lock by" gives an item. A blank value locks nothing.
    pub(crate) fn lock_key(&self, reference: Option<&str>, data: &Json) -> Option<String> {
        let key = match self.lock_by.as_ref()? {
            LockBy::Reference => reference?.to_owned(),
            LockBy::Field(name) => data.entries().get(name)?.plain(),
        };
        Some(text::shortened(key.trim(), limits::REFERENCE_CHARS)).filter(|key| !key.is_empty())
    }
}

impl Item {
    /// To call whenever its data or queue changes. Its own key beats the queue's.
    pub(crate) fn relock(&mut self, queue: &QueueSettings) {
        if !self.books.lock_is_own {
            self.lock_key = queue.lock_key(self.reference.as_deref(), &self.data);
        }
    }
}

impl View {
    pub(crate) async fn lock_is_held(&mut self, item: &Item) -> Result<bool> {
        let Some(key) = &item.lock_key else { return Ok(false) };
        let sql = "SELECT 1 FROM items WHERE status = 'in_progress' AND lock_folded = ?";
        Ok(sqlx::query(sql).bind(fold(key)).fetch_optional(self.db().await?).await?.is_some())
    }
}

impl Tx {
    /// Ends a waiting row that has been blocked for too long. It never pauses a queue.
    pub(crate) async fn time_out_lock(&mut self, id: i64) -> Result<()> {
        let Some(item) = self.item_in_any_queue(id).await? else { return Ok(()) };
        let key = item.lock_key.as_deref().unwrap_or_default();
        let reason =
            format!("Another item held the lock \"{key}\" past this queue's lock timeout.");
        let exception = Some(Exception { kind: ExceptionKind::Application, reason, details: None });
        let ended = Item { status: Status::Failed, exception, ..item.clone() };
        self.end_try(&item, ended, Action::Failed, Some(0)).await.map(drop)
    }

    /// Applies a change of "Lock by" to every row that may still be worked.
    pub(crate) async fn relock_queue(&mut self, queue: &QueueRow) -> Result<()> {
        let unfinished = sqlx::query_scalar(
            "SELECT id FROM items INDEXED BY items_by_status
             WHERE queue_id = ? AND status <> 'successful' AND NOT lock_is_own",
        );
        let ids: Vec<i64> = unfinished.bind(queue.id).fetch_all(self.db().await?).await?;
        for ids in ids.chunks(1_000) {
            let items = self.items_in_order(ids.to_vec()).await?;
            let keys = items.iter().map(|item| {
                let key = queue.settings.lock_key(item.reference.as_deref(), &item.data);
                (item.id, key.as_deref().map(fold), key)
            });
            sqlx::query(
                "UPDATE items SET lock_folded = keys.value ->> 1, lock_key = keys.value ->> 2
                 FROM json_each(?) keys WHERE items.id = keys.value ->> 0",
            )
            .bind(Json::of(&keys.collect::<Vec<_>>()))
            .execute(self.db().await?)
            .await?;
        }
        Ok(())
    }
}
