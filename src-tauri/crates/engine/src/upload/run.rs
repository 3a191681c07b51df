//! Writing an upload in small batches, so that robots keep working meanwhile.
//!
//! An independent batch becomes items at once. All or Nothing batches wait in `staged_batches`,
//! holding their references, until one small commit decides whether all are released or dropped.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::{CheckedRow, Earlier, Strategy, Upload, UploadState};
use crate::add::new_key;
use crate::history::Change;
use crate::store::try_lock;
use crate::{Action, Actor, Engine, Error, Json, Result, Tx, fold};

/// SQLite's lock has no queue, so other processes get in only while we stand back.
pub(super) const PAUSE_BETWEEN_BATCHES: Duration = Duration::from_millis(6);

pub struct NewUpload {
    pub queue: String,
    pub file_name: String,
    /// Equal for two uploads of the same file.
    pub fingerprint: String,
    pub strategy: Strategy,
    pub rows: u32,
    /// Kept with the upload.
    pub reading: Json,
    /// Kept with the queue, for its next upload.
    pub choices: Json,
    /// Uploads the whole file even if it has been uploaded before.
    pub again: bool,
}

/// An upload that this process is writing. Once this is dropped, any process may clean it up.
pub struct RunningUpload {
    engine: Engine,
    actor: Actor,
    upload: Upload,
    writing: Option<futures_util::future::BoxFuture<'static, Result<()>>>,
    _alive: File,
}

impl Engine {
    /// Starts an upload, or resumes an interrupted one of the same file.
    pub async fn begin_upload(&self, actor: &Actor, new: NewUpload) -> Result<RunningUpload> {
        let (upload, alive) = self.write(actor, async |tx| tx.begin_upload(new).await).await?;
        Ok(RunningUpload {
            engine: self.clone(),
            actor: actor.clone(),
            upload,
            writing: None,
            _alive: alive,
        })
    }

    /// Ends the uploads whose process has died, and deals with the batches that they left.
    pub async fn recover_uploads(&self) -> Result<()> {
        let actor = Actor::worktray();
        let sql = "SELECT id FROM uploads WHERE state = 'running'
                   UNION SELECT upload_id FROM staged_batches";
        let mut view = self.read(&actor).await?;
        let unfinished: Vec<i64> = sqlx::query_scalar(sql).fetch_all(view.db().await?).await?;
        drop(view);
        for id in unfinished {
            if let Some(_alive) = try_lock(&lock_path(self.folder(), id))? {
                self.end_upload(&actor, id, false).await?;
            }
        }
        Ok(())
    }

    async fn end_upload(&self, actor: &Actor, id: i64, read_to_end: bool) -> Result<Upload> {
        self.write(actor, async move |tx| tx.decide_upload(id, read_to_end).await).await?;
        while self.write(actor, async move |tx| tx.unstage_batch(id).await).await? {
            tokio::time::sleep(PAUSE_BETWEEN_BATCHES).await;
        }
        let upload = self.read(actor).await?.upload_in_any_queue(id).await?;
        // An interrupted upload keeps its file: whoever resumes it must lock that same one.
        if upload.state != UploadState::Interrupted {
            let _ = std::fs::remove_file(lock_path(self.folder(), id));
        }
        Ok(upload)
    }
}

impl RunningUpload {
    /// As it stood when this run began.
    pub fn upload(&self) -> &Upload {
        &self.upload
    }

    /// Starts writing the next rows of the file, once the rows before are on disk. The caller reads
    /// on meanwhile.
    pub async fn push(&mut self, rows: Vec<CheckedRow>) -> Result<()> {
        self.flush().await?;
        let upload = self.upload.clone();
        self.writing = Some(
            self.engine.write(&self.actor, async move |tx| tx.write_batch(&upload, rows).await),
        );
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
        self.engine.end_upload(&self.actor, self.upload.id, read_to_end).await
    }
}

/// The lock that shows an upload's process to be alive.
fn lock_path(folder: &Path, id: i64) -> PathBuf {
    folder.join(format!("upload-{id}.lock"))
}

impl Tx {
    async fn begin_upload(&mut self, new: NewUpload) -> Result<(Upload, File)> {
        let busy = || Error::conflict("This file is being uploaded to this queue right now.");
        let upload = match self.earlier_upload(&new.queue, &new.fingerprint).await? {
            Some(Earlier::Running(_)) => return Err(busy()),
            Some(Earlier::Resumable(upload)) if !new.again && new.strategy == upload.strategy => {
                self.set_upload_state(upload.id, UploadState::Running).await?;
                upload
            }
            Some(Earlier::Resumable(upload) | Earlier::NeedsConfirmation(upload)) if !new.again => {
                let when =
                    upload.created.utc().with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M");
                let message = format!(
                    "{} uploaded this file to this queue on {when} (upload {}, {} added), and its \
                     cases could be worked twice.",
                    upload.actor, upload.id, upload.added
                );
                return Err(Error::conflict(message).at("again"));
            }
            _ => self.insert_upload(new).await?,
        };
        let alive = try_lock(&lock_path(&self.surroundings.folder, upload.id))?.ok_or_else(busy)?;
        Ok((upload, alive))
    }

    async fn insert_upload(&mut self, new: NewUpload) -> Result<Upload> {
        let queue = self.queue_named(&new.queue).await?;
        queue.must_be_ordinary()?;
        let id = sqlx::query_scalar(
            "INSERT INTO uploads
                 (queue_id, file_name, fingerprint, actor, created, strategy, state, rows, reading)
             VALUES (?, ?, ?, ?, ?, ?, 'running', ?, ?) RETURNING id",
        )
        .bind(queue.id)
        .bind(&new.file_name)
        .bind(new.fingerprint)
        .bind(self.actor.name.clone())
        .bind(self.now)
        .bind(new.strategy)
        .bind(new.rows)
        .bind(new.reading)
        .fetch_one(self.db().await?)
        .await?;
        let remember = sqlx::query("UPDATE queues SET upload_choices = ? WHERE id = ?");
        remember.bind(new.choices).bind(queue.id).execute(self.db().await?).await?;
        let upload = self.upload_in_any_queue(id).await?;
        let change = Change::to(&json!({ "file": new.file_name, "rows": new.rows }));
        self.record(Action::Uploaded, upload.as_subject(), change, None).await?;
        Ok(upload)
    }

    async fn write_batch(&mut self, upload: &Upload, mut rows: Vec<CheckedRow>) -> Result<()> {
        let queue = self.queue_with_id(upload.queue_id).await?;
        if queue.is_deleted() {
            return Err(Error::conflict("The queue was deleted during the upload."));
        }
        self.reject_taken(&queue, &mut rows).await?;
        // Lists rather than objects: SQLite reads these with json_each, a statement per batch.
        let (mut items, mut originals) = (Vec::new(), Vec::new());
        for row in &rows {
            match &row.verdict {
                Err(problem) => {
                    originals.push((
                        row.line,
                        None,
                        problem.column.as_ref(),
                        Some(&problem.cause),
                        row.cells.text(),
                    ));
                }
                Ok(item) => {
                    let id = self.take_number();
                    originals.push((row.line, Some(id), None, None, row.cells.text()));
                    let lock_key = queue.settings.lock_key(item.reference.as_deref(), &item.data);
                    items.push((
                        id,
                        new_key(),
                        &item.reference,
                        item.reference.as_deref().map(fold),
                        item.priority as i32,
                        queue.settings.deadline(item.deadline, self.now).map(|at| at.0),
                        item.postpone.map(|at| at.0),
                        row.line,
                        item.data.text(),
                        lock_key.as_deref().map(fold),
                        lock_key,
                    ));
                }
            }
        }
        sqlx::query(
            "INSERT INTO upload_rows
             SELECT ?, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4
             FROM jsonb_each(?)",
        )
        .bind(upload.id)
        .bind(Json::of(&originals))
        .execute(self.db().await?)
        .await?;
        sqlx::query(
            "UPDATE uploads SET last_line = max(last_line, ?), rejected = rejected + ?,
                                duplicates = duplicates + ?
             WHERE id = ?",
        )
        .bind(rows.last().map_or(0, |row| row.line))
        .bind((rows.len() - items.len()) as i64)
        .bind(rows.iter().filter(|row| row.duplicate).count() as i64)
        .bind(upload.id)
        .execute(self.db().await?)
        .await?;

        let items = Json::of(&items);
        if queue.settings.unique_reference {
            let sql = "INSERT INTO taken_references SELECT ?, value ->> 3, value ->> 0 FROM jsonb_each(?)";
            sqlx::query(sql).bind(queue.id).bind(&items).execute(self.db().await?).await?;
        }
        if upload.strategy == Strategy::Independent {
            return self.release(upload, items).await;
        }
        let stage = sqlx::query("INSERT INTO staged_batches (upload_id, items) VALUES (?, ?)");
        stage.bind(upload.id).bind(items).execute(self.db().await?).await?;
        Ok(())
    }

    async fn release(&mut self, upload: &Upload, items: Json) -> Result<()> {
        let added = sqlx::query(
            "INSERT INTO items
                 (id, first_id, arrival, key, reference, reference_folded, priority, deadline,
                  postpone, held, data, source_description, source_kind, status, queue_id,
                  upload_id, created, changed, lock_folded, lock_key, upload_line)
             SELECT value ->> 0, value ->> 0, value ->> 0, value ->> 1, value ->> 2, value ->> 3,
                    value ->> 4, value ->> 5, value ->> 6, coalesce(value ->> 6 > ?1, 0),
                    value ->> 8, ?2 || ', line ' || (value ->> 7), 'upload', 'new', ?3, ?4, ?1, ?1,
                    value ->> 9, value ->> 10, value ->> 7
             FROM jsonb_each(?5)",
        )
        .bind(self.now)
        .bind(&upload.file_name)
        .bind(upload.queue_id)
        .bind(upload.id)
        .bind(items)
        .execute(self.db().await?)
        .await?;
        let books = sqlx::query(
            "UPDATE uploads SET added = added + ?1 WHERE id = ?2;
             INSERT INTO upload_tallies (upload_id, status, items) VALUES (?2, 'new', ?1)
             ON CONFLICT DO UPDATE SET items = items + ?1;
             INSERT INTO tallies (queue_id, status, exception_kind, revision, manual, rows, millis)
             VALUES (?3, 'new', '', 'none', 0, ?1, 0) ON CONFLICT DO UPDATE SET rows = rows + ?1;
             INSERT INTO ledger (queue_id, minute, received) VALUES (?3, ?4 / 60000, ?1)
             ON CONFLICT DO UPDATE SET received = received + ?1",
        );
        books
            .bind(added.rows_affected() as i64)
            .bind(upload.id)
            .bind(upload.queue_id)
            .bind(self.now)
            .execute(self.db().await?)
            .await?;
        Ok(())
    }

    async fn decide_upload(&mut self, id: i64, read_to_end: bool) -> Result<()> {
        let upload = self.upload_in_any_queue(id).await?;
        if upload.state != UploadState::Running {
            return Ok(());
        }
        let state = match (upload.strategy, read_to_end) {
            (Strategy::Independent, false) => UploadState::Interrupted,
            (Strategy::AllOrNothing, false) => UploadState::Cancelled,
            (Strategy::AllOrNothing, true) if upload.rejected > 0 => UploadState::Refused,
            (_, true) => UploadState::Complete,
        };
        self.set_upload_state(id, state).await?;
        let change = Change::of("state", upload.state, state);
        self.record(Action::UploadEnded, upload.as_subject(), change, None).await
    }

    /// Releases or drops one staged batch of an upload that has been decided. False if none is left.
    async fn unstage_batch(&mut self, id: i64) -> Result<bool> {
        let sql = "DELETE FROM staged_batches
                   WHERE id = (SELECT min(id) FROM staged_batches WHERE upload_id = ?)
                   RETURNING items";
        let batch =
            sqlx::query_scalar::<_, Json>(sql).bind(id).fetch_optional(self.db().await?).await?;
        let Some(items) = batch else { return Ok(false) };
        let upload = self.upload_in_any_queue(id).await?;
        if upload.state == UploadState::Complete {
            self.release(&upload, items).await?;
            return Ok(true);
        }
        sqlx::query(
            "DELETE FROM taken_references
             WHERE queue_id = ? AND reference_folded IN (SELECT value ->> 3 FROM jsonb_each(?))",
        )
        .bind(upload.queue_id)
        .bind(&items)
        .execute(self.db().await?)
        .await?;
        sqlx::query(
            "UPDATE upload_rows SET first_id = NULL
             WHERE upload_id = ? AND line IN (SELECT value ->> 7 FROM jsonb_each(?))",
        )
        .bind(id)
        .bind(items)
        .execute(self.db().await?)
        .await?;
        Ok(true)
    }
}
