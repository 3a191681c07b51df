//! What became of each row of an upload.

use std::collections::HashMap;

use super::{Problem, Upload};
use crate::select::select_items;
use crate::{Item, Json, Result, View};

const ROWS_PER_PAGE: u32 = 1_000;

#[derive(Debug, sqlx::FromRow)]
pub struct RowResult {
    pub line: u32,
    pub cells: Json,
    pub problem_column: Option<String>,
    pub problem: Option<String>,
    first_id: Option<i64>,
    /// The latest try at the row's item, if the row was added.
    #[sqlx(skip)]
    pub item: Option<Item>,
    /// How many tries were started.
    #[sqlx(skip)]
    pub tries: u32,
    /// If its item was removed automatically or erased: its last status and its reference.
    #[sqlx(skip)]
    pub purged: Option<(crate::Status, Option<String>)>,
    /// Why its item was deleted or done by hand.
    #[sqlx(skip)]
    pub note: Option<String>,
}

impl View {
    /// The first rejected rows.
    pub async fn upload_problems(&mut self, upload: &Upload, limit: u32) -> Result<Vec<Problem>> {
        let query = sqlx::query_as(
            "SELECT line, problem_column, problem FROM upload_rows
             WHERE upload_id = ? AND problem IS NOT NULL ORDER BY line LIMIT ?",
        );
        let limit = upload.rejected.min(limit.into());
        Ok(query.bind(upload.id).bind(limit).fetch_all(self.db().await?).await?)
    }

    /// The next rows after a line, in the file's order. Empty at the end.
    pub async fn upload_rows(
        &mut self,
        upload: &Upload,
        after_line: u32,
        only_rejected: bool,
    ) -> Result<Vec<RowResult>> {
        let mut rows: Vec<RowResult> = sqlx::query_as(
            "SELECT * FROM upload_rows
             WHERE upload_id = ? AND line > ? AND (problem IS NOT NULL OR NOT ?)
             ORDER BY line LIMIT ?",
        )
        .bind(upload.id)
        .bind(after_line)
        .bind(only_rejected)
        .bind(ROWS_PER_PAGE)
        .fetch_all(self.db().await?)
        .await?;
        let position: HashMap<i64, usize> = rows
            .iter()
            .enumerate()
            .filter_map(|(index, row)| Some((row.first_id?, index)))
            .collect();
        let first_ids = Json::of(&position.keys().collect::<Vec<_>>());

        let tries: Vec<Item> = sqlx::query_as(select_items!(
            "WHERE i.id IN (SELECT value FROM json_each(?1))
                OR (first_id IN (SELECT value FROM json_each(?1)) AND first_id <> i.id)"
        ))
        .bind(&first_ids)
        .fetch_all(self.db().await?)
        .await?;
        for item in tries {
            let row = &mut rows[position[&item.books.first_id]];
            row.tries += u32::from(item.started.is_some());
            if item.books.latest && self.actor.may_see(item.books.queue_id) {
                row.item = Some(item.seen_in(self));
            }
        }

        let notes: Vec<(i64, String)> = sqlx::query_as(
            "SELECT e.first_id, reason FROM events e JOIN items i ON i.id = e.item_id AND i.latest AND reason IS NOT NULL
             WHERE e.first_id IN (SELECT value FROM json_each(?))
               AND action = iif(i.status = 'deleted', 'removed', 'done_by_hand')
             ORDER BY e.id",
        )
        .bind(&first_ids)
        .fetch_all(self.db().await?)
        .await?;
        for (first_id, note) in notes {
            rows[position[&first_id]].note = Some(note);
        }
        let purged: Vec<(i64, crate::Status, Option<String>)> = sqlx::query_as(
            "SELECT first_id, after ->> 'status', subject FROM events
             WHERE first_id IN (SELECT value FROM json_each(?)) AND action = 'purged' ORDER BY id",
        )
        .bind(first_ids)
        .fetch_all(self.db().await?)
        .await?;
        for (first_id, status, reference) in purged {
            rows[position[&first_id]].purged = Some((status, reference));
        }
        Ok(rows)
    }
}
