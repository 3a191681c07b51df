//! Turning a batch of a file's rows into items, with a statement for the whole batch.

use super::{CheckedRow, Strategy, Upload, UploadState};
use crate::add::new_key;
use crate::{Error, Priority, QueueSettings, Result, Tx, fold, text_of};

/// Rows as JSON for `jsonb_each`. It is made away from the writer, so that robots are not held up.
pub(super) struct Batch {
    rows: Vec<CheckedRow>,
    /// Those that it was made under.
    settings: QueueSettings,
    /// For each row: line, place among the items, cells, and the column and cause of its problem.
    originals: String,
    /// For each item: key, reference, its folded form, line, data, and the extras: priority,
    /// deadline, postpone, lock key and its folded form.
    items: String,
    item_count: i64,
    /// Most files have none, and each value that SQLite reads from JSON costs time.
    has_extras: bool,
}

impl Batch {
    pub fn of(rows: Vec<CheckedRow>, settings: QueueSettings) -> Self {
        let (mut originals, mut items, mut has_extras) = (Vec::new(), Vec::new(), false);
        for CheckedRow { line, cells, verdict, .. } in &rows {
            let problem = verdict.as_ref().err();
            let place = verdict.is_ok().then_some(items.len());
            let (column, cause) = (problem.map(|it| &it.column), problem.map(|it| &it.cause));
            originals.push((line, place, cells.text(), column, cause));
            let Ok(item) = verdict else { continue };
            let reference = item.reference.as_deref();
            let lock_key = settings.lock_key(reference, &item.data);
            let lock_folded = lock_key.as_deref().map(fold);
            let [deadline, postpone] =
                [item.deadline, item.postpone].map(|time| time.map(|at| at.0));
            has_extras |= item.priority != Priority::Normal
                || deadline.or(postpone).is_some()
                || lock_key.is_some();
            items.push((
                new_key(),
                reference,
                reference.map(fold),
                line,
                item.data.text(),
                item.priority as i32,
                deadline,
                postpone,
                lock_key,
                lock_folded,
            ));
        }
        let (originals, item_count, items) =
            (text_of(&originals), items.len() as i64, text_of(&items));
        Self { rows, settings, originals, items, item_count, has_extras }
    }
}

impl Tx {
    pub(super) async fn write_batch(&mut self, upload: &Upload, mut batch: Batch) -> Result<()> {
        let queue = self.queue_with_id(upload.queue_id).await?;
        if queue.is_deleted() {
            return Err(Error::conflict("The queue was deleted during the upload."));
        }
        self.reject_taken(&queue, &mut batch.rows).await?;
        let duplicates = batch.rows.iter().filter(|row| row.duplicate).count() as i64;
        if duplicates > 0 || batch.settings != queue.settings {
            batch = Batch::of(batch.rows, queue.settings.clone());
        }
        let Batch { rows, originals, items, item_count, has_extras, .. } = batch;
        let first_id = self.next_number;
        self.next_number += item_count;
        let keep_rows = sqlx::query(
            "INSERT INTO upload_rows (upload_id, line, first_id, cells, problem_column, problem)
             SELECT ?1, value ->> 0, ?2 + (value ->> 1), value ->> 2,
                    iif(?3, value ->> 3, NULL), iif(?3, value ->> 4, NULL)
             FROM jsonb_each(?4);
             UPDATE uploads SET last_line = max(last_line, ?5), rejected = rejected + ?3,
                                duplicates = duplicates + ?6
             WHERE id = ?1",
        );
        keep_rows
            .bind(upload.id)
            .bind(first_id)
            .bind(rows.len() as i64 - item_count)
            .bind(originals)
            .bind(rows.last().map_or(0, |row| row.line))
            .bind(duplicates)
            .execute(self.db().await?)
            .await?;
        if queue.settings.unique_reference {
            let sql =
                "INSERT INTO taken_references SELECT ?, value ->> 2, ? + key FROM jsonb_each(?)";
            sqlx::query(sql)
                .bind(queue.id)
                .bind(first_id)
                .bind(&items)
                .execute(self.db().await?)
                .await?;
        }
        if upload.strategy == Strategy::Independent {
            return self.release(upload, first_id, items, has_extras).await;
        }
        let stage =
            sqlx::query("INSERT INTO staged_batches (upload_id, first_id, items) VALUES (?, ?, ?)");
        stage.bind(upload.id).bind(first_id).bind(items).execute(self.db().await?).await?;
        Ok(())
    }

    async fn release(
        &mut self,
        upload: &Upload,
        first_id: i64,
        items: String,
        has_extras: bool,
    ) -> Result<()> {
        let sla_deadline =
            self.queue_with_id(upload.queue_id).await?.settings.deadline(None, self.now);
        let added = sqlx::query(
            "INSERT INTO items
                 (id, first_id, arrival, key, reference, reference_folded, upload_line,
                  source_description, data, priority, deadline, postpone, held, lock_key, lock_folded,
                  source_kind, status, queue_id, upload_id, created, changed)
             SELECT ?1 + key, ?1 + key, ?1 + key, value ->> 0, value ->> 1, value ->> 2, value ->> 3,
                    ?2 || ', line ' || (value ->> 3), value ->> 4, iif(?3, value ->> 5, 1),
                    coalesce(iif(?3, value ->> 6, NULL), ?4), iif(?3, value ->> 7, NULL),
                    iif(?3, coalesce(value ->> 7 > ?5, 0), 0),
                    iif(?3, value ->> 8, NULL), iif(?3, value ->> 9, NULL),
                    'upload', 'new', ?6, ?7, ?5, ?5
             FROM jsonb_each(?8)",
        )
        .bind(first_id)
        .bind(&upload.file_name)
        .bind(has_extras)
        .bind(sla_deadline)
        .bind(self.now)
        .bind(upload.queue_id)
        .bind(upload.id)
        .bind(items)
        .execute(self.db().await?)
        .await?;
        let books = sqlx::query(
            "UPDATE uploads SET added = added + ?1 WHERE id = ?2;
             INSERT INTO upload_tallies (upload_id, status, items) VALUES (?2, 'new', ?1)
             ON CONFLICT DO UPDATE SET items = items + ?1;
             WITH RECURSIVE blocks (block) AS (
                 SELECT ?5 / 16384 UNION ALL SELECT block + 1 FROM blocks WHERE (block + 1) * 16384 < ?5 + ?1)
             INSERT INTO tallies (queue_id, block, status, exception_kind, revision, manual, rows, millis)
             SELECT ?3, block, 'new', '', 'none', 0, min((block + 1) * 16384, ?5 + ?1) - max(block * 16384, ?5), 0
             FROM blocks WHERE 1 ON CONFLICT DO UPDATE SET rows = rows + excluded.rows;
             INSERT INTO ledger (queue_id, minute, received) VALUES (?3, ?4 / 60000, ?1)
             ON CONFLICT DO UPDATE SET received = received + ?1",
        );
        books
            .bind(added.rows_affected() as i64)
            .bind(upload.id)
            .bind(upload.queue_id)
            .bind(self.now)
            .bind(first_id)
            .execute(self.db().await?)
            .await?;
        Ok(())
    }

    /// Releases or drops one staged batch of an upload that has been decided. False if none is left.
    pub(super) async fn unstage_batch(&mut self, id: i64) -> Result<bool> {
        let sql = "DELETE FROM staged_batches
                   WHERE id = (SELECT min(id) FROM staged_batches WHERE upload_id = ?)
                   RETURNING first_id, items";
        let batch: Option<(i64, String)> =
            sqlx::query_as(sql).bind(id).fetch_optional(self.db().await?).await?;
        let Some((first_id, items)) = batch else { return Ok(false) };
        let upload = self.upload_in_any_queue(id).await?;
        if upload.state == UploadState::Complete {
            self.release(&upload, first_id, items, true).await?;
            return Ok(true);
        }
        let let_go = sqlx::query(
            "DELETE FROM taken_references
             WHERE queue_id = ?1 AND reference_folded IN (SELECT value ->> 2 FROM jsonb_each(?3));
             UPDATE upload_rows SET first_id = NULL
             WHERE upload_id = ?2 AND line IN (SELECT value ->> 3 FROM jsonb_each(?3))",
        );
        let_go.bind(upload.queue_id).bind(id).bind(items).execute(self.db().await?).await?;
        Ok(true)
    }
}
