//! Putting a batch's items into their queue, at once or after they were staged.

use crate::items::admit::{self, NewItem};
use crate::model::item::{Source, SourceKind};
use crate::store::prelude::*;
use crate::store::tables::references;
use crate::uploads::check::{Corrected, Past};
use crate::uploads::record::{self, Upload, UploadState};

/// A row that becomes an item. Those of a batch have ids that follow one another.
#[derive(Serialize, Deserialize)]
pub(super) struct UploadedItem {
    pub line: u32,
    pub item: NewItem,
    /// If it was worked in another system.
    pub past: Option<Box<Past>>,
    pub corrected: Option<Box<Corrected>>,
}

/// So many items, and their writes, stay in the processor's cache.
const ITEMS_AT_ONCE: usize = 500;

pub(super) async fn release(
    tx: &mut Tx,
    upload: &Upload,
    first_id: i64,
    rows: Vec<UploadedItem>,
) -> Result<()> {
    let (added, mut rows) = (rows.len() as i64, (first_id..).zip(rows).peekable());
    while rows.peek().is_some() {
        release_some(tx, upload, rows.by_ref().take(ITEMS_AT_ONCE)).await?;
        tx.send_meanwhile().await?;
    }
    tx.execute("UPDATE uploads SET added = added + ? WHERE id = ?", (added, upload.id)).await
}

async fn release_some(
    tx: &mut Tx,
    upload: &Upload,
    rows: impl Iterator<Item = (i64, UploadedItem)>,
) -> Result<()> {
    let (mut items, mut corrections) = (Vec::with_capacity(ITEMS_AT_ONCE), Vec::new());
    for (id, UploadedItem { line, item, past, corrected }) in rows {
        let description = format!("{}, line {line}", upload.file_name);
        let mut item = item.with_id(id, Source { kind: SourceKind::Upload, description });
        (item.upload_id, item.internal.case_upload_id) = (Some(upload.id), Some(upload.id));
        item.internal.upload_line = Some(line);
        corrections.extend(corrected.map(|corrected| (items.len(), corrected)));
        items.push(match past {
            Some(past) => as_history(tx, item, *past),
            None => item,
        });
    }
    let queue = queues::with_id(tx, upload.queue_id).await?;
    let items = admit::enter(tx, &queue, items, None).await?;
    for (place, corrected) in corrections {
        let reason = format!("Corrected in the preview of {}.", items[place].source.description);
        let change = Change::of("data", Json::of(&corrected.before), Json::of(&corrected.after));
        events::record(tx, Action::Edited, items[place].as_subject(), change, Some(&reason));
    }
    Ok(())
}

/// It was never in this queue's backlog, so the ledger and its closed periods stay as they are.
fn as_history(tx: &Tx, mut item: Item, past: Past) -> Item {
    let ended = past.ended.max(past.started).or(past.created).unwrap_or(tx.now);
    (item.status, item.revision, item.agent) = (past.status, past.revision, past.agent);
    (item.started, item.ended) = (past.started, Some(ended));
    item.created = past.created.or(past.started).unwrap_or(ended);
    (item.exception, item.abandoned_reason) = (past.exception, past.abandoned_reason);
    (item.retry_number, item.output) = (past.retry_number, past.output);
    item.internal.from_history = true;
    item
}

/// They hold their references while they wait.
pub(super) async fn stage(
    tx: &mut Tx,
    upload: &Upload,
    first_id: i64,
    rows: Vec<UploadedItem>,
) -> Result<()> {
    if queues::with_id(tx, upload.queue_id).await?.settings.unique_reference {
        let wanted = rows.iter().map(|row| row.item.reference.as_deref()).zip(first_id..);
        references::reserve(tx, upload.queue_id, wanted).await?;
    }
    let sql = "INSERT INTO staged_batches (upload_id, first_id, items) VALUES (?, ?, ?)";
    tx.execute(sql, (upload.id, first_id, text_of(&rows))).await
}

/// Releases or drops one staged batch of an upload that has been decided. False if none is left.
pub(super) async fn unstage_batch(tx: &mut Tx, id: i64) -> Result<bool> {
    let sql = "DELETE FROM staged_batches WHERE id = (SELECT min(id) FROM staged_batches WHERE upload_id = ?)
               RETURNING first_id, items";
    let batch: Option<(i64, Json)> = tx.optional_row(sql, [id]).await?;
    let Some((first_id, rows)) = batch else { return Ok(false) };
    let rows: Vec<UploadedItem> = rows.decode()?;
    let upload = record::upload_in_any_queue(tx, id).await?;
    if upload.state == UploadState::Complete {
        return release(tx, &upload, first_id, rows).await.map(|()| true);
    }
    let lines = Json::of(&Vec::from_iter(rows.iter().map(|row| row.line)));
    let dropped = (first_id..).zip(rows).map(|(id, row)| row.item.with_id(id, Source::default()));
    references::free(tx, &Vec::from_iter(dropped)).await?;
    let sql = "UPDATE upload_rows SET item_id = NULL WHERE upload_id = ? AND line IN (SELECT value FROM json_each(?))";
    tx.execute(sql, (id, lines)).await?;
    Ok(true)
}
