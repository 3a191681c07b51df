//! The record of each file that came to a watched folder, by which it is added and moved once.

use crate::model::alert::AlertKind;
use crate::store::prelude::*;
use crate::uploads::fixes;
use crate::uploads::record::{self, Upload, UploadState};
use crate::uploads::watches::WatchRow;

/// For so long after it came, a file in `done` is checked for a writer that had only stalled.
const AFTERCARE_SECONDS: i64 = 3_600;
const AFTERCARE_FILES: u32 = 100;
/// Bad files that come within this time of an alert belong to it.
const ONE_EPISODE_SECONDS: i64 = 3_600;
const FOLLOWED: &str =
    " A later file of this name has been added. If that was its correction, dismiss this one.";

#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum WatchedFileState {
    Adding,
    Added,
    Refused,
}

#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Tray {
    Done,
    Problem,
}

impl Tray {
    pub fn folder_name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Problem => "problem",
        }
    }
}

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct WatchedFile {
    pub id: i64,
    pub queue_id: i64,
    pub folder: String,
    pub name: String,
    /// Of its bytes.
    pub digest: String,
    pub bytes: i64,
    pub state: WatchedFileState,
    pub upload_id: Option<i64>,
    pub problem: Option<String>,
    pub tray: Option<Tray>,
    pub filed_as: Option<String>,
    /// It has left the watched folder: for its tray, or with none for somewhere else.
    pub filed: bool,
    /// The name of its result sheet, once the draft of that is whole.
    pub sheet: Option<String>,
}

pub struct NewWatchedFile {
    pub name: String,
    pub digest: String,
    pub bytes: i64,
}

pub enum WatchedFileStep {
    Refused(String),
    Filing(Tray, String),
    Filed(Tray, String),
    /// Somebody else has taken the file away, or put another in its place.
    Gone,
    /// A problem file was edited, and has this digest now.
    Edited(String),
    /// A file in `done` has changed, which is a problem of its own.
    ChangedAfterwards {
        digest: String,
        why: String,
    },
    Answering(String),
    Answered,
}

impl View {
    pub async fn watched_file_get(&mut self, id: i64) -> Result<Option<WatchedFile>> {
        self.optional_row("SELECT * FROM watched_files WHERE id = ?", [id]).await
    }

    pub async fn watched_file_upload(&mut self, watched: &WatchedFile) -> Result<Option<Upload>> {
        let Some(id) = watched.upload_id else { return Ok(None) };
        record::upload_in_any_queue(self, id).await.map(Some)
    }

    /// Of any queue, so that a file which one queue has had is not added to the folder's next.
    pub async fn watched_files_unfiled(&mut self, folder: &str) -> Result<Vec<WatchedFile>> {
        let sql = "SELECT * FROM watched_files INDEXED BY watched_files_unfiled
                   WHERE folder = ? AND NOT filed ORDER BY id";
        self.rows(sql, [folder]).await
    }

    /// The files in the trays that still matter: problems, those that a person has added since,
    /// and those that have only just been added.
    pub async fn watched_files_to_tend(&mut self, watch: &WatchRow) -> Result<Vec<WatchedFile>> {
        let sql = "SELECT * FROM watched_files WHERE folder = ?1 AND tray = 'problem' AND filed AND state = 'added'
                   UNION SELECT * FROM watched_files INDEXED BY watched_files_unresolved
                       WHERE queue_id = ?2 AND (problem IS NOT NULL OR has_rejects)
                         AND problem IS NOT NULL AND folder = ?1 AND filed AND tray IS NOT NULL
                   UNION SELECT * FROM (
                       SELECT * FROM watched_files WHERE queue_id = ?2 AND arrived > ?3
                         AND folder = ?1 AND filed AND tray = 'done' AND state = 'added'
                       ORDER BY arrived DESC LIMIT ?4)";
        self.rows(
            sql,
            (
                &watch.folder,
                watch.queue_id,
                self.now.plus_seconds(-AFTERCARE_SECONDS),
                AFTERCARE_FILES,
            ),
        )
        .await
    }

    /// Those whose result sheet is due. Copies of one file share an upload, which gets one sheet.
    pub async fn watched_files_to_answer(
        &mut self,
        watch: &WatchRow,
    ) -> Result<Vec<(WatchedFile, Upload)>> {
        let sql = "SELECT * FROM watched_files a INDEXED BY watched_files_unanswered
                   WHERE folder = ? AND state = 'added' AND NOT answered AND queue_id = ?
                     AND id = (SELECT min(id) FROM watched_files WHERE upload_id = a.upload_id AND state = 'added')
                   ORDER BY id";
        let mut due = Vec::new();
        for watched in self.rows::<WatchedFile>(sql, (&watch.folder, watch.queue_id)).await? {
            let Some(id) = watched.upload_id else { continue };
            if watched.sheet.is_some() || record::has_ended(self, id).await? {
                due.push((watched, record::upload_in_any_queue(self, id).await?));
            }
        }
        Ok(due)
    }
}

impl Tx {
    /// None if the queue no longer watches the folder.
    pub async fn watched_file_add(
        &mut self,
        watch: WatchRow,
        new: NewWatchedFile,
    ) -> Result<Option<WatchedFile>> {
        let sql = "INSERT INTO watched_files (queue_id, folder, name, digest, bytes, arrived, state)
                   SELECT queue_id, folder, ?, ?, ?, ?, 'adding' FROM watches WHERE queue_id = ? AND folder = ?
                   RETURNING *";
        let with = (new.name, new.digest, new.bytes, self.now, watch.queue_id, watch.folder);
        self.optional_row(sql, with).await
    }

    pub async fn watched_file_step(&mut self, id: i64, step: WatchedFileStep) -> Result<()> {
        let is_problem =
            matches!(step, WatchedFileStep::Refused(_) | WatchedFileStep::ChangedAfterwards { .. });
        let of = |sql: &'static str| sqlx::query(sql).bind(id);
        let statement = match step {
            WatchedFileStep::Refused(why) => {
                of("UPDATE watched_files SET state = 'refused', problem = ?2 WHERE id = ?1 AND state = 'adding'")
                    .bind(why)
            }
            WatchedFileStep::Filing(tray, name) => {
                of("UPDATE watched_files SET tray = ?2, filed_as = ?3 WHERE id = ?1").bind(tray).bind(name)
            }
            WatchedFileStep::Filed(tray, name) => {
                of("UPDATE watched_files SET tray = ?2, filed_as = ?3, filed = 1 WHERE id = ?1")
                    .bind(tray)
                    .bind(name)
            }
            // Half an upload is a problem wherever its file is.
            WatchedFileStep::Gone => of(
                "UPDATE watched_files SET tray = NULL, filed = 1, problem = iif(upload_id IS NULL, NULL, problem)
                 WHERE id = ?1",
            ),
            WatchedFileStep::Edited(digest) => {
                of("UPDATE watched_files SET digest = ?2 WHERE id = ?1").bind(digest)
            }
            WatchedFileStep::ChangedAfterwards { digest, why } => of(
                "INSERT INTO watched_files
                     (queue_id, folder, name, digest, bytes, arrived, state, problem, tray, filed_as, filed)
                 SELECT queue_id, folder, name, ?2, 0, arrived, 'refused', ?3, tray, filed_as, 1
                 FROM watched_files WHERE id = ?1;
                 UPDATE watched_files SET tray = NULL WHERE id = ?1",
            )
            .bind(digest)
            .bind(why),
            WatchedFileStep::Answering(name) => {
                of("UPDATE watched_files SET sheet = ?2 WHERE id = ?1").bind(name)
            }
            WatchedFileStep::Answered => of("UPDATE watched_files SET answered = 1 WHERE id = ?1"),
        };
        statement.execute(self.db().await?).await?;
        if is_problem && let Some(watched) = self.watched_file_get(id).await? {
            announce_anew(self, watched.queue_id, AlertKind::FileProblem).await?;
        }
        Ok(())
    }
}

/// An old problem that nobody has dealt with must not hide a new one.
async fn announce_anew(tx: &mut Tx, queue_id: i64, kind: AlertKind) -> Result<()> {
    let sql = "UPDATE alerts SET cleared = ? WHERE queue_id = ? AND kind = ? AND cleared IS NULL AND raised < ?";
    if tx
        .execute_counting(sql, (tx.now, queue_id, kind, tx.now.plus_seconds(-ONE_EPISODE_SECONDS)))
        .await?
        > 0
    {
        // Notifiers then tell of the next episode's start, and of no end between the two.
        let sql = "DELETE FROM outbox WHERE queue_id = ? AND kind = ?";
        tx.execute(sql, (queue_id, kind)).await?;
    }
    Ok(())
}

fn digest_in(upload: &Upload) -> &str {
    upload.fingerprint.split(':').next().unwrap_or_default()
}

/// An upload of these bytes is that of the watched file which waits for one, from its first commit on.
pub(super) async fn upload_begins(tx: &mut Tx, upload: &Upload) -> Result<()> {
    let sql = "UPDATE watched_files INDEXED BY watched_files_unfiled SET upload_id = ?
               WHERE NOT filed AND state = 'adding' AND queue_id = ? AND digest = ?";
    tx.execute(sql, (upload.id, upload.queue_id, digest_in(upload))).await
}

/// A watched file's upload that was stopped before its first item, and was read just as this one is.
pub(super) async fn stopped_early(
    tx: &mut Tx,
    queue: &str,
    fingerprint: &str,
    reading: &Json,
) -> Result<Option<Upload>> {
    let queue_id = queues::named(tx, queue).await?.id;
    let sql = "SELECT upload_id FROM watched_files INDEXED BY watched_files_unfiled
               WHERE NOT filed AND state = 'adding' AND queue_id = ? AND upload_id IS NOT NULL";
    let ids: Vec<i64> = tx.values(sql, [queue_id]).await?;
    for id in ids {
        let upload = record::upload_in_any_queue(tx, id).await?;
        if upload.state == UploadState::Interrupted
            && upload.added == 0
            && (upload.fingerprint.as_str(), &upload.reading) == (fingerprint, reading)
        {
            return Ok(Some(upload));
        }
    }
    Ok(None)
}

/// Accepts its watched file, and resolves the problem files and the rejected rows that it deals with.
pub(super) async fn upload_completes(tx: &mut Tx, upload: &Upload) -> Result<()> {
    let sql = "UPDATE watched_files SET state = 'added', has_rejects = ? WHERE upload_id = ? AND state = 'adding'";
    let accepted = tx.execute_counting(sql, (upload.rejected > 0, upload.id)).await?;
    let sql = "UPDATE watched_files INDEXED BY watched_files_unresolved SET state = 'added', upload_id = ?1, fixed_by = ?1, problem = NULL
               WHERE queue_id = ?2 AND (problem IS NOT NULL OR has_rejects) AND problem IS NOT NULL AND digest = ?3";
    tx.execute(sql, (upload.id, upload.queue_id, digest_in(upload))).await?;
    resolve_rejects(tx, upload).await?;
    // Not resolved, as a sender may give every day's file the same name.
    let sql = "UPDATE watched_files INDEXED BY watched_files_unresolved SET problem = problem || ?1
               WHERE queue_id = ?2 AND (problem IS NOT NULL OR has_rejects) AND name = ?3
                 AND NOT instr(problem, ?1) AND ?4";
    tx.execute(sql, (FOLLOWED, upload.queue_id, &upload.file_name, upload.added > 0)).await?;
    let sql = "SELECT has_rejects FROM watched_files WHERE upload_id = ?";
    if accepted > 0 && tx.value(sql, [upload.id]).await? {
        announce_anew(tx, upload.queue_id, AlertKind::RowsRejected).await?;
    }
    Ok(())
}

async fn resolve_rejects(tx: &mut Tx, upload: &Upload) -> Result<()> {
    let sql = "SELECT upload_id FROM watched_files INDEXED BY watched_files_unresolved
               WHERE queue_id = ?1 AND (problem IS NOT NULL OR has_rejects) AND has_rejects AND EXISTS (
                   SELECT 1 FROM upload_rows INDEXED BY upload_rows_fixing WHERE fixes_upload < ?2 AND +upload_id = ?2)";
    let open: Vec<i64> = tx.values(sql, (upload.queue_id, upload.id)).await?;
    for upload_id in open {
        if are_rejects_fixed(tx, upload_id).await? {
            let sql = "UPDATE watched_files SET has_rejects = 0, fixed_by = ? WHERE upload_id = ? AND has_rejects";
            tx.execute(sql, (upload.id, upload_id)).await?;
        }
    }
    Ok(())
}

async fn are_rejects_fixed(view: &mut View, upload_id: i64) -> Result<bool> {
    let rejected: i64 =
        view.value("SELECT rejected FROM uploads WHERE id = ?", [upload_id]).await?;
    Ok(fixes::count(view, upload_id).await? as i64 >= rejected)
}

/// Brings back the alerts that the upload had ended, alone or with later ones.
pub(super) async fn upload_withdrawn(tx: &mut Tx, id: i64) -> Result<()> {
    let sql = "SELECT id, upload_id, fixed_by FROM watched_files WHERE fixed_by >= ?1
               AND queue_id = (SELECT queue_id FROM uploads WHERE id = ?1 AND state = 'withdrawn')";
    for (file, upload_id, fixed_by) in tx.rows::<(i64, i64, i64)>(sql, [id]).await? {
        // A problem file is fixed by its own upload, and rejected rows by a later one.
        let sql = match upload_id == fixed_by {
            true if fixed_by == id => {
                "UPDATE watched_files SET state = 'refused', fixed_by = NULL,
                     problem = 'It was added as upload ' || upload_id || ', which has been withdrawn.'
                 WHERE id = ?"
            }
            false if !are_rejects_fixed(tx, upload_id).await? => {
                "UPDATE watched_files SET has_rejects = 1, fixed_by = NULL WHERE id = ?"
            }
            _ => continue,
        };
        tx.execute(sql, [file]).await?;
    }
    Ok(())
}
