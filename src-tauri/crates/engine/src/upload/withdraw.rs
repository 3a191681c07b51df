//! Taking an upload back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::run::PAUSE_BETWEEN_BATCHES;
use super::{Upload, UploadId, UploadState};
use crate::history::Change;
use crate::{Action, Actor, Engine, Error, Item, Result, Status, Tx, limits};

const ROWS_PER_STEP: u32 = 200;

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Withdrawn {
    pub removed: usize,
    /// Items left alone because somebody has claimed, edited, moved or finished them.
    pub kept: usize,
    /// The first thousand of those.
    pub kept_items: Vec<Item>,
}

impl Engine {
    /// Removes the upload's untouched items, in small steps, and lists the rest.
    pub async fn withdraw_upload(&self, actor: &Actor, request: UploadId) -> Result<Withdrawn> {
        let upload = self.write(actor, async |tx| tx.mark_withdrawn(request).await).await?;
        let mut outcome = Withdrawn::default();
        let mut next = Some(0);
        while let Some(after_line) = next {
            let upload = upload.clone();
            let step = async move |tx: &mut Tx| {
                let next = tx.withdraw_rows(&upload, after_line, &mut outcome).await?;
                Ok((next, outcome))
            };
            (next, outcome) = self.write(actor, step).await?;
            tokio::time::sleep(PAUSE_BETWEEN_BATCHES).await;
        }
        Ok(outcome)
    }
}

impl Tx {
    async fn mark_withdrawn(&mut self, request: UploadId) -> Result<Upload> {
        let upload = self.upload_get(request).await?;
        let staged =
            sqlx::query("SELECT 1 FROM staged_batches WHERE upload_id = ?").bind(upload.id);
        if upload.state == UploadState::Running
            || staged.fetch_optional(self.db().await?).await?.is_some()
        {
            return Err(Error::conflict(
                "This upload is still running. Withdraw it once it has ended.",
            ));
        }
        if upload.added == 0 {
            return Err(Error::conflict(
                "This upload added no items, so there is nothing to withdraw.",
            ));
        }
        self.set_upload_state(upload.id, UploadState::Withdrawn).await?;
        let change = Change::of("state", upload.state, UploadState::Withdrawn);
        self.record(Action::UploadWithdrawn, upload.as_subject(), change, None);
        Ok(upload)
    }

    /// Returns the last line that it looked at, or none at the end.
    async fn withdraw_rows(
        &mut self,
        upload: &Upload,
        after_line: u32,
        outcome: &mut Withdrawn,
    ) -> Result<Option<u32>> {
        let rows: Vec<(u32, i64)> = sqlx::query_as(
            "SELECT line, first_id FROM upload_rows
             WHERE upload_id = ? AND line > ? AND first_id IS NOT NULL ORDER BY line LIMIT ?",
        )
        .bind(upload.id)
        .bind(after_line)
        .bind(ROWS_PER_STEP)
        .fetch_all(self.db().await?)
        .await?;
        let reason = format!("The upload of {} was withdrawn.", upload.file_name);
        for (_, first_id) in &rows {
            let Some(first) = self.item_in_any_queue(*first_id).await? else { continue };
            if first.status == Status::New && !first.books.touched {
                self.remove(&first, &reason).await?;
                outcome.removed += 1;
            } else if first.status != Status::Deleted {
                outcome.kept += 1;
                if outcome.kept <= limits::PAGE_ITEMS as usize {
                    let tries = self.tries(&first).await?;
                    outcome.kept_items.extend(
                        tries.into_iter().find(|item| {
                            item.books.latest && self.actor.may_see(item.books.queue_id)
                        }),
                    );
                }
            }
        }
        Ok(rows.last().map(|(line, _)| *line))
    }
}
