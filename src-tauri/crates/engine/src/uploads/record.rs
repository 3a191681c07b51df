//! What is known of an upload.

use crate::model::item::Place;
use crate::store::lineage;
use crate::store::prelude::*;
use crate::uploads::places;

const UPLOADS_LISTED: u32 = 500;

const SELECT_UPLOADS: &str = "
    SELECT u.*, q.name AS queue, reading ->> 'sheet' IS NOT NULL AS from_workbook,
        state = 'complete' AND u.id IN (SELECT upload_id FROM staged_batches) AS releasing,
        (SELECT json_group_object(status, items) FROM (
             SELECT status, sum(items) AS items FROM case_tallies WHERE upload_id = u.id AND is_first GROUP BY 1)) AS outcomes
    FROM uploads u JOIN queues q ON q.id = u.queue_id ";

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Strategy {
    /// Good rows are added, whatever the others are like.
    #[default]
    Independent,
    AllOrNothing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum UploadState {
    Running,
    Complete,
    /// An independent upload that stopped part of the way. The same file resumes it.
    Interrupted,
    /// An All or Nothing upload with a rejected row.
    Refused,
    /// An All or Nothing upload that stopped before the end, leaving no item.
    Cancelled,
    /// Its cases are stopped, and what waits is being deleted.
    Withdrawing,
    Withdrawn,
}

#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Upload {
    pub id: i64,
    pub queue: String,
    pub file_name: String,
    pub actor: String,
    pub created: Timestamp,
    pub strategy: Strategy,
    pub state: UploadState,
    /// The file's rows that are cases.
    pub rows: i64,
    pub added: i64,
    pub rejected: i64,
    /// Those of the rejected rows whose reference was already in the queue.
    pub duplicates: i64,
    /// Rows that a unique queue has already, just as they are. They are not rejected.
    pub unchanged: i64,
    /// Rows whose data corrected and resubmitted a failed item.
    pub resubmitted: i64,
    /// Lines that are no cases, such as titles and sums. `rows` does not count them.
    pub left_out: i64,
    /// All its rows were accepted together, and some are still on their way into the queue.
    pub releasing: bool,
    /// Its rejects then belong in an xlsx file, as a spreadsheet strips the zeros from a CSV file.
    pub from_workbook: bool,
    #[sqlx(json)]
    pub outcomes: Outcomes,
    /// Where its cases are now, or how they ended, in this queue and in later ones.
    #[sqlx(skip)]
    pub places: Vec<Place>,
    #[serde(skip)]
    pub(super) queue_id: i64,
    #[serde(skip)]
    pub fingerprint: String,
    #[serde(skip)]
    pub(super) references_digest: Option<i64>,
    /// The last line that has been dealt with.
    #[serde(skip)]
    pub last_line: i64,
    /// What the caller stored about how the file was read.
    #[serde(skip)]
    pub reading: Json,
}

impl Upload {
    pub(super) fn as_subject(&self) -> Subject {
        Subject { upload_id: Some(self.id), ..Subject::queue(self.queue_id) }
    }
}

/// An upload's own items, each by the status of its latest try.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct Outcomes {
    pub new: i64,
    pub in_progress: i64,
    pub successful: i64,
    pub failed: i64,
    pub abandoned: i64,
    pub deleted: i64,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Uploads {
    pub uploads: Vec<Upload>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UploadId {
    pub id: i64,
}

impl View {
    pub async fn upload_get(&mut self, UploadId { id }: UploadId) -> Result<Upload> {
        let sql = concatcp!(SELECT_UPLOADS, "WHERE u.id = ? AND q.deleted IS NULL");
        let upload: Option<Upload> = self.optional_row(sql, [id]).await?;
        let upload = upload.filter(|upload| self.actor.may_see(upload.queue_id));
        let upload = upload.ok_or_else(|| Error::not_found(format!("There is no upload {id}.")))?;
        with_places(self, upload).await
    }

    /// The queue's latest uploads, newest first.
    pub async fn upload_list(&mut self, request: QueueName) -> Result<Uploads> {
        let queue = queues::named(self, &request.queue).await?;
        let sql = concatcp!(SELECT_UPLOADS, "WHERE queue_id = ? ORDER BY u.id DESC LIMIT ?");
        let found = self.rows(sql, (queue.id, UPLOADS_LISTED)).await?;
        Ok(Uploads { uploads: each_with_places(self, found).await? })
    }
}

/// Newest first.
pub(super) async fn of_same_file(
    view: &mut View,
    queue_id: i64,
    fingerprint: &str,
    sheet_digest: i64,
) -> Result<Vec<Upload>> {
    let sql = concatcp!(
        SELECT_UPLOADS,
        "WHERE queue_id = ? AND (fingerprint = ? OR sheet_digest = nullif(?, 0)) ORDER BY u.id DESC"
    );
    let uploads = view.rows(sql, (queue_id, fingerprint, sheet_digest)).await?;
    each_with_places(view, uploads).await
}

/// Also finds an upload to a deleted queue, which must still be brought to an end.
pub(super) async fn upload_in_any_queue(view: &mut View, id: i64) -> Result<Upload> {
    let upload = view.row(concatcp!(SELECT_UPLOADS, "WHERE u.id = ?"), [id]).await?;
    with_places(view, upload).await
}

async fn with_places(view: &mut View, upload: Upload) -> Result<Upload> {
    Ok(Upload { places: places::of_upload(view, upload.id).await?, ..upload })
}

async fn each_with_places(view: &mut View, uploads: Vec<Upload>) -> Result<Vec<Upload>> {
    let mut placed = Vec::new();
    for upload in uploads {
        placed.push(with_places(view, upload).await?);
    }
    Ok(placed)
}

/// True when none of its cases is still to come, waits or is in progress, in any queue that is
/// not deleted. That includes the cases that it resubmitted.
pub(crate) async fn has_ended(view: &mut View, upload_id: i64) -> Result<bool> {
    let upload = upload_in_any_queue(view, upload_id).await?;
    let sql = "SELECT 1 FROM case_tallies CROSS JOIN queues q ON q.id = queue_id
               WHERE upload_id = ? AND status IN ('new', 'in_progress') AND items > 0 AND q.deleted IS NULL";
    let has_open = view.exists(sql, [upload_id]).await?;
    if upload.state == UploadState::Running || upload.releasing || has_open {
        return Ok(false);
    }
    let sql = "SELECT resubmitted_id FROM upload_rows INDEXED BY upload_rows_resubmitting
               WHERE upload_id = ? AND resubmitted_id IS NOT NULL";
    let resubmitted: Vec<i64> = view.values(sql, [upload_id]).await?;
    let ends = lineage::ends(view, &resubmitted, None).await?;
    Ok(!ends
        .iter()
        .any(|it| matches!(it.status, Status::New | Status::InProgress) && !it.queue_deleted))
}

pub(super) async fn set_upload_state(tx: &mut Tx, id: i64, state: UploadState) -> Result<()> {
    tx.execute("UPDATE uploads SET state = ? WHERE id = ?", (state, id)).await
}
