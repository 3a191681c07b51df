//! What earlier uploads mean for a file: it goes on with one, repeats one, or is new.

use crate::store::prelude::*;
use crate::uploads::digests::{self, RowDigests};
use crate::uploads::record::{self, Upload, UploadState};

/// A file, as it is compared with earlier ones.
#[derive(Debug, Default, Clone)]
pub struct FileContent {
    /// Of its bytes and its sheet, by which a stopped upload of it is found.
    pub fingerprint: String,
    pub digests: RowDigests,
    /// Each of its rows names the row that it fixes.
    pub is_rejects: bool,
}

/// An earlier upload of the same rows to the same queue, and what it means for this one.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(tag = "kind", content = "upload", rename_all = "snake_case")]
pub enum Earlier {
    Running(Upload),
    Resumable(Upload),
    NeedsConfirmation(Upload),
}

impl View {
    /// An upload of this very file, however it was saved or read.
    pub async fn same_file(&mut self, queue: &str, file: &FileContent) -> Result<Option<Earlier>> {
        let queue = queues::named(self, queue).await?;
        let uploads =
            record::of_same_file(self, queue.id, &file.fingerprint, file.digests.sheet).await?;
        // Its rows are then told one by one, by their references.
        let is_harmless = |upload: &Upload| {
            let has_its_references =
                upload.references_digest.is_none_or(|it| it == file.digests.references);
            queue.settings.unique_reference && !upload.releasing && has_its_references
        };
        Ok(uploads.into_iter().find_map(|upload| match upload.state {
            UploadState::Running => Some(Earlier::Running(upload)),
            _ if upload.added + upload.resubmitted == 0 && !upload.releasing => None,
            UploadState::Interrupted if upload.fingerprint == file.fingerprint => {
                Some(Earlier::Resumable(upload))
            }
            UploadState::Withdrawn if upload.outcomes.deleted == upload.added => None,
            _ if is_harmless(&upload) => None,
            // Whatever its rows come to under other answers.
            _ => Some(Earlier::NeedsConfirmation(upload)),
        }))
    }

    pub async fn earlier_upload(
        &mut self,
        queue: &str,
        file: &FileContent,
    ) -> Result<Option<Earlier>> {
        earlier_since(self, queue, file, 0).await
    }

    /// The lines of this very file that were rejected before, in order, each with the first upload
    /// that did so. Such a line is a fix, as it would be in a rejects file.
    pub async fn lines_rejected_before(
        &mut self,
        queue: &str,
        fingerprint: &str,
    ) -> Result<Vec<(u32, i64)>> {
        let queue = queues::named(self, queue).await?;
        if queue.settings.unique_reference {
            return Ok(Vec::new());
        }
        let sql =
            "SELECT line, min(u.id) FROM uploads u CROSS JOIN upload_rows r ON r.upload_id = u.id
             WHERE u.queue_id = ? AND fingerprint = ? AND rejected > 0 AND problem IS NOT NULL
             GROUP BY line ORDER BY line";
        self.rows(sql, (queue.id, fingerprint)).await
    }
}

/// Compares rows only with the uploads after this one.
pub(super) async fn earlier_since(
    view: &mut View,
    queue: &str,
    file: &FileContent,
    after_upload: i64,
) -> Result<Option<Earlier>> {
    let same = view.same_file(queue, file).await?;
    let queue = queues::named(view, queue).await?;
    let (after_upload, after_line) = match &same {
        _ if queue.settings.unique_reference => return Ok(same),
        // Whoever began it has answered for the uploads before it.
        Some(Earlier::Resumable(upload)) => (after_upload.max(upload.id), upload.last_line as u32),
        Some(_) => return Ok(same),
        None => (after_upload, 0),
    };
    let fixes = view.lines_rejected_before(&queue.settings.name, &file.fingerprint).await?;
    let counts =
        |line| line > after_line && fixes.binary_search_by_key(&line, |(line, _)| *line).is_err();
    let repeated = digests::repeated_upload(
        view,
        queue.id,
        &file.digests,
        after_upload,
        file.is_rejects,
        counts,
    );
    let Some(id) = repeated.await? else { return Ok(same) };
    Ok(Some(Earlier::NeedsConfirmation(record::upload_in_any_queue(view, id).await?)))
}
