//! Deleting a queue, and bringing it back.

use crate::items::trial;
use crate::model::backlog::Movement;
use crate::queries::figures::{self, Figures};
use crate::queries::queue_list::Queue;
use crate::queues::{edit, links};
use crate::store::prelude::*;
use crate::store::tables::counters;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct QueueRestore {
    pub id: i64,
    /// Another name, for when the old one has been taken.
    pub name: Option<String>,
}

impl Tx {
    pub async fn queue_delete(&mut self, request: QueueName) -> Result<Queue> {
        let row = queues::named(self, &request.queue).await?;
        if row.standard {
            return Err(Error::conflict("The Standard queue is built in, and cannot be deleted."));
        }
        links::must_be_unlinked(self, &row).await?;
        let Figures { in_progress, remaining, .. } = figures::of_queue(self, row.id).await?;
        if in_progress > 0 {
            return Err(Error::conflict(format!(
                "\"{}\" still has work in progress ({in_progress}). Pause it, and delete it once \
                 that has ended.",
                row.settings.name
            )));
        }
        // So that the reports of later periods balance without it.
        counters::count_whole_backlog(self, row.id, Movement::Removed, remaining);
        let deleted = Some(self.now);
        let change = Change::of("deleted", None, deleted);
        edit::save(self, QueueRow { deleted, ..row }, Action::QueueDeleted, change).await
    }

    pub async fn queue_restore(&mut self, request: QueueRestore) -> Result<Queue> {
        let row = queues::with_id(self, request.id).await?;
        if !self.actor.may_see(row.id) || row.erased.is_some() {
            return Err(Error::not_found(format!("There is no queue with the id {}.", row.id)));
        }
        if !row.is_deleted() {
            return Err(Error::conflict(format!("\"{}\" is not deleted.", row.settings.name)));
        }
        let name = request.name.unwrap_or_else(|| row.settings.name.clone());
        let settings = edit::checked_settings(
            self,
            QueueSettings { name, ..row.settings.clone() },
            Some(&row),
        )
        .await?;
        let change = Change::between(&row.settings, &settings);
        let mut row = QueueRow { settings, deleted: None, ..row };
        if let Some(why) = links::drop_broken(self, &mut row.links).await? {
            (row.paused, row.paused_reason) = (true, Some(why));
            trial::end(self, row.id).await?;
        }
        let remaining = figures::of_queue(self, row.id).await?.remaining;
        counters::count_whole_backlog(self, row.id, Movement::Reopened, remaining);
        edit::restart_lock_waits(self, row.id).await?;
        edit::save(self, row, Action::QueueRestored, change).await
    }
}
