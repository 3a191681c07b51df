//! Writing a batch of a file's rows, with a statement for the whole batch.

use crate::items::resubmit;
use crate::store::prelude::*;
use crate::uploads::check::FileRow;
use crate::uploads::check::{CheckedRow, Problem, UNCHANGED, Verdict};
use crate::uploads::clash::{self, OnClash};
use crate::uploads::record::{Strategy, Upload};
use crate::uploads::release::{self, UploadedItem};

/// Rows as JSON for `jsonb_each`. It is made away from the writer, so that robots are not held up.
pub(super) struct Batch {
    rows: Vec<CheckedRow>,

    /// For each row: line, place among the items, cells, the column and cause of its problem, and its digest.
    originals: String,
}

impl Batch {
    pub fn of(rows: Vec<CheckedRow>) -> Self {
        let mut places = 0..;
        let originals = rows.iter().map(|row| {
            let place = row.verdict.item().and_then(|_| places.next());
            let problem = row.verdict.problem();
            (
                row.line,
                place,
                &row.cells,
                problem.map(|it| &it.column),
                problem.map(|it| &it.cause),
                row.1,
            )
        });
        let originals = text_of(&originals.collect::<Vec<_>>());
        Self { rows, originals }
    }
}

pub(super) async fn write_batch(
    tx: &mut Tx,
    upload: &Upload,
    mut batch: Batch,
    on_clash: OnClash,
) -> Result<()> {
    let queue = queues::with_id(tx, upload.queue_id).await?;
    if queue.is_deleted() {
        return Err(Error::conflict("The queue was deleted during the upload."));
    }

    let clashed = clash::mark_clashes(tx, &queue, &mut batch.rows, on_clash).await?;
    if clashed {
        resubmit_failed(tx, &mut batch.rows).await?;
        batch = Batch::of(batch.rows);
    }
    let Batch { rows, originals } = batch;
    keep_rows(tx, upload, &rows, originals).await?;

    let items =
        rows.into_iter().filter_map(|CheckedRow(FileRow { line, verdict, corrected, .. }, _)| {
            match verdict {
                Verdict::New(item) => Some(UploadedItem { line, item, past: None, corrected }),
                Verdict::Finished(item, past) => {
                    Some(UploadedItem { line, item, past: Some(past), corrected })
                }
                _ => None,
            }
        });
    let (first_id, items) = (tx.next_number, Vec::from_iter(items));
    tx.next_number += items.len() as i64;
    match upload.strategy {
        _ if items.is_empty() => Ok(()),
        Strategy::Independent => release::release(tx, upload, first_id, items).await,
        Strategy::AllOrNothing => release::stage(tx, upload, first_id, items).await,
    }
}

async fn resubmit_failed(tx: &mut Tx, rows: &mut [CheckedRow]) -> Result<()> {
    for CheckedRow(row, _) in rows {
        let Verdict::Resubmits { item, failed } = &row.verdict else { continue };
        let resubmit = async |tx: &mut Tx| {
            let failed = items::get(tx, failed.id).await?;
            resubmit::again(tx, failed, Some(item.data.clone())).await
        };
        if let Err(refusal) = tx.attempt(resubmit).await? {
            let problem = Problem { line: row.line, column: None, cause: refusal.message };
            row.verdict = Verdict::AlreadyHere { problem, failed: false };
        }
    }
    Ok(())
}

/// The batch's items take the next numbers.
async fn keep_rows(
    tx: &mut Tx,
    upload: &Upload,
    rows: &[CheckedRow],
    originals: String,
) -> Result<()> {
    let count = |is: fn(&Verdict) -> bool| rows.iter().filter(|r| is(&r.verdict)).count() as i64;
    // Few rows have these, and each value that SQLite reads from JSON costs time. An upsert
    // finds each row by its key, where an update from JSON may walk the whole upload.
    let notes = rows.iter().filter_map(|row| {
        let (left_out, resubmitted) = match &row.verdict {
            Verdict::LeftOut(reason) => (Some(*reason), None),
            Verdict::Unchanged { .. } => (Some(UNCHANGED), None),
            Verdict::Resubmits { failed, .. } => (None, Some(failed.item_id)),
            _ => (None, None),
        };
        let (fixes_upload, fixes_line) = row.fixes.unzip();
        (left_out.is_some() || resubmitted.is_some() || row.fixes.is_some()).then_some((
            row.line,
            left_out,
            resubmitted,
            fixes_upload,
            fixes_line,
        ))
    });
    let sql = "INSERT INTO upload_rows (upload_id, line, item_id, cells, problem_column, problem, digest)
               SELECT ?1, value ->> 0, ?2 + (value ->> 1), value ->> 2,
                      iif(?3, value ->> 3, NULL), iif(?3, value ->> 4, NULL), iif(?10, value ->> 5, NULL)
               FROM jsonb_each(?4);
               UPDATE uploads SET last_line = max(last_line, ?5), rejected = rejected + ?3,
                   duplicates = duplicates + ?6, left_out = left_out + ?7, resubmitted = resubmitted + ?8,
                   unchanged = unchanged + ?9
               WHERE id = ?1";
    let with = (
        upload.id,
        tx.next_number,
        count(|verdict| verdict.problem().is_some()),
        originals,
        rows.last().map_or(0, |row| row.line),
        count(|verdict| matches!(verdict, Verdict::AlreadyHere { .. })),
        count(|verdict| matches!(verdict, Verdict::LeftOut(_))),
        count(|verdict| matches!(verdict, Verdict::Resubmits { .. })),
        count(|verdict| matches!(verdict, Verdict::Unchanged { .. })),
        rows.iter().any(|row| row.1.is_some()),
    );
    tx.execute(sql, with).await?;
    let sql = "INSERT INTO upload_rows (upload_id, line, cells, left_out, resubmitted_id, fixes_upload, fixes_line,
                                  original_upload, original_line)
         SELECT ?1, value ->> 0, '', value ->> 1, value ->> 2, value ->> 3, value ->> 4,
                coalesce(fixed.original_upload, value ->> 3), coalesce(fixed.original_line, value ->> 4)
         FROM jsonb_each(?2) LEFT JOIN upload_rows fixed ON (fixed.upload_id, fixed.line) = (value ->> 3, value ->> 4)
         WHERE 1 ON CONFLICT DO UPDATE
         SET (left_out, resubmitted_id, fixes_upload, fixes_line, original_upload, original_line) =
             (excluded.left_out, excluded.resubmitted_id, excluded.fixes_upload, excluded.fixes_line,
              excluded.original_upload, excluded.original_line)";
    tx.execute(sql, (upload.id, text_of(&notes.collect::<Vec<_>>()))).await
}
