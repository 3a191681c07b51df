//! Writing an upload in small batches, so that robots keep working meanwhile.
//!
//! An independent batch becomes items at once. All or Nothing batches wait in `staged_batches`,
//! holding their references, until one small commit decides whether all are released or dropped.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::store::folder::try_lock;
use crate::store::prelude::*;
use crate::uploads::batch::{self, Batch};
use crate::uploads::check::CheckedRow;
use crate::uploads::clash::OnClash;
use crate::uploads::record::{self, Strategy, Upload, UploadState};
use crate::uploads::repeats::{self, Earlier, FileContent};
use crate::uploads::{layouts, release, watched_files};

/// SQLite's lock has no queue, so other processes get in only while we stand back.
const PAUSE_BETWEEN_BATCHES: Duration = Duration::from_millis(3);

pub struct NewUpload {
    pub queue: String,
    pub file_name: String,
    pub content: FileContent,
    pub strategy: Strategy,
    pub rows: u32,
    /// Kept with the upload.
    pub reading: Json,
    /// A name and the answers to keep under it.
    pub save_layout: Option<(String, Json)>,
    /// With `again`, the whole file is uploaded even if it has been before.
    pub on_clash: OnClash,
}

/// An upload that this process is writing. Once this is dropped, any process may clean it up.
pub struct RunningUpload {
    engine: Engine,
    actor: Actor,
    upload: Upload,
    on_clash: OnClash,
    writing: Option<futures_util::future::BoxFuture<'static, Result<()>>>,
    _alive: File,
}

impl RunningUpload {
    /// As it stood when this run began.
    pub fn upload(&self) -> &Upload {
        &self.upload
    }

    /// Starts writing the next rows of the file, once the rows before are on disk. The caller reads
    /// on meanwhile.
    pub async fn push(&mut self, rows: Vec<CheckedRow>) -> Result<()> {
        let batch = Batch::of(rows);
        self.flush().await?;
        self.engine.checkpoint_meanwhile();
        let (upload, on_clash) = (self.upload.clone(), self.on_clash);
        self.writing = Some(self.engine.write(&self.actor, async move |tx| {
            batch::write_batch(tx, &upload, batch, on_clash).await
        }));
        Ok(())
    }

    /// Waits until all that was pushed is on disk.
    pub async fn flush(&mut self) -> Result<()> {
        if let Some(writing) = self.writing.take() {
            writing.await?;
            tokio::time::sleep(PAUSE_BETWEEN_BATCHES).await;
        }
        Ok(())
    }

    /// `read_to_end` is false when the upload was cancelled or the file could not be read on.
    pub async fn end(self, read_to_end: bool) -> Result<Upload> {
        end_upload(&self.engine, &self.actor, self.upload.id, read_to_end).await
    }
}

impl Engine {
    /// Starts an upload, or resumes an interrupted one of the same file.
    pub async fn begin_upload(&self, actor: &Actor, new: NewUpload) -> Result<RunningUpload> {
        let on_clash = new.on_clash;
        if on_clash.resubmit_failed && new.strategy == Strategy::AllOrNothing {
            let message = "An All or Nothing upload cannot resubmit items: that cannot be undone.";
            return Err(Error::invalid("resubmit_failed", message));
        }
        // The whole history is compared away from the writer, which then looks only at what came since.
        let mut view = self.read(actor).await?;
        let compared = view.value("SELECT coalesce(max(id), 0) FROM uploads", ()).await?;
        if !on_clash.again
            && let Some(Earlier::NeedsConfirmation(upload)) =
                view.earlier_upload(&new.queue, &new.content).await?
        {
            return Err(repeat_of(&upload));
        }
        drop(view);
        let begin = async move |tx: &mut Tx| begin_or_resume(tx, new, compared).await;
        let (upload, alive) = self.write(actor, begin).await?;
        Ok(RunningUpload {
            engine: self.clone(),
            actor: actor.clone(),
            upload,
            on_clash,
            writing: None,
            _alive: alive,
        })
    }

    /// Ends the uploads whose process has died, and deals with the batches that they left.
    pub async fn recover_uploads(&self) -> Result<()> {
        let actor = Actor::worktray();
        let sql = "SELECT id FROM uploads WHERE state = 'running'
                   UNION SELECT upload_id FROM staged_batches";
        for id in self.ids(sql).await? {
            if let Some(_alive) = try_lock(&lock_path(self.folder(), id))? {
                match end_upload(self, &actor, id, false).await {
                    // A full disk must not keep the store from being read. The next call tries again.
                    Err(error) if error.code != Code::Storage => return Err(error),
                    _ => {}
                }
            }
        }
        self.sweep_upload_copies().await
    }
}

async fn end_upload(engine: &Engine, actor: &Actor, id: i64, read_to_end: bool) -> Result<Upload> {
    engine.write(actor, async move |tx| decide_upload(tx, id, read_to_end).await).await?;
    while engine.write(actor, async move |tx| release::unstage_batch(tx, id).await).await? {
        tokio::time::sleep(PAUSE_BETWEEN_BATCHES).await;
    }
    let upload = record::upload_in_any_queue(&mut engine.read(actor).await?, id).await?;
    // An interrupted upload keeps its file: whoever resumes it must lock that same one.
    if upload.state != UploadState::Interrupted {
        let _ = std::fs::remove_file(lock_path(engine.folder(), id));
    }
    engine.sweep_upload_copies().await?;
    Ok(upload)
}

/// The lock that shows an upload's process to be alive.
fn lock_path(folder: &Path, id: i64) -> PathBuf {
    folder.join(format!("upload-{id}.lock"))
}

fn repeat_of(upload: &Upload) -> Error {
    let when = upload.created.utc().with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M");
    let how_far = match upload.state {
        UploadState::Running => "still running".into(),
        _ => format!("{} added", upload.added),
    };
    let message = format!(
        "{} uploaded some or all of these rows to this queue on {when} (upload {}, {how_far}), and \
         the cases could be worked twice.",
        upload.actor, upload.id
    );
    Error::conflict(message).at("again")
}

async fn begin_or_resume(tx: &mut Tx, mut new: NewUpload, compared: i64) -> Result<(Upload, File)> {
    let busy = || Error::conflict("This file is being uploaded to this queue right now.");
    let queue = queues::named(tx, &new.queue).await?;
    new.on_clash.refusal_of_new_rows(tx, &queue).await?;
    let layout = new.save_layout.take();
    let upload = match repeats::earlier_since(tx, &new.queue, &new.content, compared).await? {
        Some(Earlier::Running(_)) => return Err(busy()),
        Some(Earlier::Resumable(upload))
            if !new.on_clash.again && new.strategy == upload.strategy =>
        {
            record::set_upload_state(tx, upload.id, UploadState::Running).await?;
            if upload.actor != tx.actor.name {
                let (subject, why) = (upload.as_subject(), "Resumed after an interruption.");
                events::record(tx, Action::Uploaded, subject, Change::default(), Some(why));
            }
            upload
        }
        Some(Earlier::Resumable(upload) | Earlier::NeedsConfirmation(upload))
            if !new.on_clash.again =>
        {
            return Err(repeat_of(&upload));
        }
        _ => match watched_files::stopped_early(
            tx,
            &new.queue,
            &new.content.fingerprint,
            &new.reading,
        )
        .await?
        {
            Some(upload) if new.strategy == upload.strategy => {
                record::set_upload_state(tx, upload.id, UploadState::Running).await?;
                upload
            }
            _ => insert_upload(tx, new).await?,
        },
    };
    watched_files::upload_begins(tx, &upload).await?;
    if let Some((name, answers)) = layout {
        layouts::save_layout(tx, upload.queue_id, &name, answers).await?;
    }
    let alive = try_lock(&lock_path(&tx.shared.folder, upload.id))?.ok_or_else(busy)?;
    Ok((upload, alive))
}

async fn insert_upload(tx: &mut Tx, new: NewUpload) -> Result<Upload> {
    let queue = queues::named(tx, &new.queue).await?;
    queue.must_be_ordinary()?;
    let sql = "INSERT INTO uploads
                   (queue_id, file_name, fingerprint, actor, created, strategy, state, rows, reading, names,
                    sheet_digest, references_digest)
               VALUES (?, ?, ?, ?, ?, ?, 'running', ?, ?, ?, ?, ?) RETURNING id";
    let with = (
        queue.id,
        &new.file_name,
        new.content.fingerprint,
        tx.actor.name.clone(),
        tx.now,
        new.strategy,
        new.rows,
        new.reading,
        new.content.digests.names,
        new.content.digests.sheet,
        new.content.digests.references,
    );
    let id = tx.value(sql, with).await?;
    if !queue.settings.unique_reference {
        tx.keep_digests(id, new.content.digests).await?;
    }
    let upload = record::upload_in_any_queue(tx, id).await?;
    let change = Change::to(&json!({ "file": new.file_name, "rows": new.rows }));
    events::record(tx, Action::Uploaded, upload.as_subject(), change, None);
    Ok(upload)
}

async fn decide_upload(tx: &mut Tx, id: i64, read_to_end: bool) -> Result<()> {
    let upload = record::upload_in_any_queue(tx, id).await?;
    if upload.state != UploadState::Running {
        return Ok(());
    }
    let state = match (upload.strategy, read_to_end) {
        (Strategy::Independent, false) => UploadState::Interrupted,
        (Strategy::AllOrNothing, false) => UploadState::Cancelled,
        (Strategy::AllOrNothing, true) if upload.rejected > 0 => UploadState::Refused,
        (_, true) => UploadState::Complete,
    };
    record::set_upload_state(tx, id, state).await?;
    if state == UploadState::Complete {
        watched_files::upload_completes(tx, &upload).await?;
    }
    let change = Change::of("state", upload.state, state);
    events::record(tx, Action::UploadEnded, upload.as_subject(), change, None);
    Ok(())
}
