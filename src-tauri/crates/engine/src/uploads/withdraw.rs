//! Taking an upload back. From its first commit on, its cases are stopped, in whatever queue they are.

use crate::items::withdrawal;
use crate::store::folder::try_lock;
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::upload_rows;
use crate::uploads::record::{Upload, UploadId, UploadState};
use crate::uploads::watched_files;

/// Held while a withdrawal is being carried out, so that other processes leave it to that one.
const LOCK_FILE: &str = "withdrawing.lock";

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Withdrawn {
    pub removed: usize,
    /// Cases that are under way, have failed or are done, and own items that somebody has edited or moved.
    pub kept: usize,
    /// The first of those, each where it is now: a thousand, unless they are large.
    pub kept_items: Vec<Item>,
}

impl Engine {
    /// Stops the upload's cases, and those that were fixed from its rejects. It deletes what waits, and lists the rest.
    /// `progress` is told how many have gone, and how many were waiting.
    pub async fn withdraw_upload(
        &self,
        actor: &Actor,
        request: UploadId,
        progress: impl Fn(u32, u32),
    ) -> Result<Withdrawn> {
        let _in_hand = try_lock(&self.folder().join(LOCK_FILE))?;
        let upload = self.write(actor, async |tx| begin(tx, request).await).await?;
        let id = upload.id;
        let waiting = upload.places.iter().filter(|place| place.status == Some(Status::New));
        let waiting: i64 = waiting.map(|place| place.cases).sum();
        let unfinished = |error: Error| Error {
            message: format!(
                "The upload's waiting items are no longer handed out, but not all are removed yet. \
                 Worktray finishes that once it can. {}",
                error.message.replace("Nothing was changed; free", "Free")
            ),
            ..error
        };
        while withdrawal_step(self, id).await.map_err(unfinished)? {
            let removed = removed_so_far(&mut self.snapshot(actor).await?, id).await?;
            progress(removed, removed.max(waiting as u32));
        }
        outcome(&mut self.read(actor).await?, id).await
    }

    /// Finishes the withdrawals whose process has died.
    pub async fn finish_withdrawals(&self) -> Result<()> {
        let sql = "SELECT id FROM uploads WHERE state = 'withdrawing'";
        for id in self.ids(sql).await? {
            if let Some(_in_hand) = try_lock(&self.folder().join(LOCK_FILE))? {
                while withdrawal_step(self, id).await? {}
            }
        }
        Ok(())
    }
}

async fn withdrawal_step(engine: &Engine, id: i64) -> Result<bool> {
    let actor = Actor::worktray_doing("withdrawing an upload");
    let step = async move |tx: &mut Tx| {
        let goes_on = withdrawal::stop_some(tx, id).await?;
        if !goes_on {
            watched_files::upload_withdrawn(tx, id).await?;
        }
        Ok(goes_on)
    };
    engine.step_through(&actor, step).await
}

async fn begin(tx: &mut Tx, request: UploadId) -> Result<Upload> {
    let upload = tx.upload_get(request).await?;
    let sql = "SELECT 1 FROM staged_batches WHERE upload_id = ?";
    if upload.state == UploadState::Running || tx.exists(sql, [upload.id]).await? {
        return Err(Error::conflict(
            "This upload is still running. Withdraw it once it has ended.",
        ));
    }
    let sql = "SELECT 1 FROM upload_rows WHERE fixes_upload = ?";
    if upload.added + upload.resubmitted == 0 && !tx.exists(sql, [upload.id]).await? {
        return Err(Error::conflict(
            "This upload added no items, so there is nothing to withdraw.",
        ));
    }
    if upload.state != UploadState::Withdrawing {
        let sql = "UPDATE uploads SET (state, withdrawn_by, withdrawn_line, withdrawn_items) = ('withdrawing', ?, 0, 0) WHERE id = ?";
        tx.execute(sql, (tx.actor.name.clone(), upload.id)).await?;
        let change = Change::of("state", upload.state, UploadState::Withdrawn);
        events::record(tx, Action::UploadWithdrawn, upload.as_subject(), change, None);
    }
    Ok(upload)
}

async fn removed_so_far(view: &mut View, id: i64) -> Result<u32> {
    let sql = "SELECT withdrawn_items FROM uploads WHERE id = ?";
    view.value(sql, [id]).await
}

/// The items that it resubmitted are another upload's, and are kept.
async fn outcome(view: &mut View, id: i64) -> Result<Withdrawn> {
    let (mut line, mut kept, mut listed) = (0, 0, Vec::new());
    while let Some(page) = upload_rows::cases_after(view, id, line, limits::PAGE_ITEMS).await? {
        line = page.last_line;
        let mut ends = lineage::ends(view, &[page.cases, page.resubmitted].concat(), None).await?;
        ends.retain(|end| !end.removed && end.status != Status::Deleted);
        kept += ends.len();
        let visible =
            ends.iter().filter(|end| !end.queue_deleted && view.actor.may_see(end.queue_id));
        listed
            .extend(visible.map(|end| end.try_id).take(limits::PAGE_ITEMS as usize - listed.len()));
    }
    let removed = removed_so_far(view, id).await? as usize;
    Ok(Withdrawn { removed, kept, kept_items: items::page(view, listed).await? })
}
