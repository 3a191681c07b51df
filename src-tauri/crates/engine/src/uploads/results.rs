//! What became of each row of an upload.

use std::collections::HashMap;

use crate::model::differences::{self, Difference};
use crate::store::lineage::{self, LaterChange, Stage};
use crate::store::prelude::*;
use crate::store::tables::references;
use crate::uploads::check::{Problem, UNCHANGED};
use crate::uploads::endings::{self, CaseEnding};
use crate::uploads::fixes;
use crate::uploads::record::Upload;

const CHANGE_REMOVED: &str = "changed in an item that has been removed";

#[derive(Debug, sqlx::FromRow)]
pub struct RowResult {
    pub line: u32,
    pub cells: Json,
    pub problem_column: Option<String>,
    pub problem: Option<String>,
    pub left_out: Option<String>,
    /// The rejected row that this one is a second go at.
    pub fixes_upload: Option<i64>,
    pub fixes_line: Option<u32>,
    item_id: Option<i64>,
    pub resubmitted_id: Option<i64>,
    /// If it was rejected: the upload that added it after all, and its cells there.
    #[sqlx(skip)]
    pub fixed_in: Option<(i64, Json)>,
    /// The latest try at the row's item, if the row was added.
    #[sqlx(skip)]
    pub item: Option<Item>,
    /// How many tries were started.
    #[sqlx(skip)]
    pub tries: u32,
    /// If its item was removed automatically or erased.
    #[sqlx(skip)]
    pub purged: Option<Purged>,
    /// What has been changed in its case's data since, oldest first, each with who did so.
    #[sqlx(skip)]
    pub changes: Vec<(Difference, String)>,
    /// Why its item was deleted or done by hand.
    #[sqlx(skip)]
    pub note: Option<String>,
    /// If its case has left the upload's queue, or ended there with a decision.
    #[sqlx(skip)]
    pub case: Option<CaseEnding>,
}

#[derive(Debug)]
pub struct Purged {
    pub status: Status,
    pub reference: Option<String>,
    pub is_erased: bool,
}

impl RowResult {
    /// True also of an item that is still staged, or in a queue that the caller may not see.
    pub fn is_added(&self) -> bool {
        self.item_id.is_some()
    }
}

impl View {
    /// The first rejected rows.
    pub async fn upload_problems(&mut self, upload: &Upload, limit: u32) -> Result<Vec<Problem>> {
        let sql = "SELECT line, problem_column, problem FROM upload_rows
                   WHERE upload_id = ? AND problem IS NOT NULL ORDER BY line LIMIT ?";
        let limit = upload.rejected.min(limit.into());
        self.rows(sql, (upload.id, limit)).await
    }

    /// The first lines that were left out.
    pub async fn upload_left_out(&mut self, upload: &Upload, limit: u32) -> Result<Vec<RowResult>> {
        let sql = "SELECT * FROM upload_rows INDEXED BY upload_rows_left_out
                   WHERE upload_id = ? AND left_out IS NOT NULL AND left_out <> ? ORDER BY line LIMIT ?";
        self.rows(sql, (upload.id, UNCHANGED, upload.left_out.min(limit.into()))).await
    }

    /// The next rows after a line, in the file's order, without their items. Large ones come fewer
    /// at a time. Empty at the end.
    pub async fn upload_rows(
        &mut self,
        upload: &Upload,
        after_line: u32,
        only_rejected: bool,
        limit: u32,
    ) -> Result<Vec<RowResult>> {
        let sql = "SELECT count(*) FROM (
                 SELECT total(bytes) OVER (ORDER BY line ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
                 FROM (SELECT line, octet_length(cells)
                                    + coalesce(octet_length(data), 0) + coalesce(octet_length(output), 0) AS bytes
                       FROM upload_rows r LEFT JOIN tries i ON i.id = r.item_id
                       WHERE r.upload_id = ? AND line > ? AND (problem IS NOT NULL OR NOT ?) ORDER BY line LIMIT ?))
             WHERE before < ?";
        let limit: u32 = self
            .value(sql, (upload.id, after_line, only_rejected, limit, limits::PAGE_BYTES))
            .await?;
        let sql = "SELECT * FROM upload_rows
                   WHERE upload_id = ? AND line > ? AND (problem IS NOT NULL OR NOT ?)
                   ORDER BY line LIMIT ?";
        self.rows(sql, (upload.id, after_line, only_rejected, limit)).await
    }

    /// Fills in what became of each row. `reference_in` reads the reference from a row's cells.
    pub async fn find_outcomes(
        &mut self,
        upload: &Upload,
        rows: &mut [RowResult],
        reference_in: impl Fn(&Json) -> Option<String>,
    ) -> Result<()> {
        follow_fixes(self, upload, rows, reference_in).await?;
        let position: HashMap<i64, usize> = rows
            .iter()
            .enumerate()
            .filter_map(|(index, row)| Some((row.item_id.or(row.resubmitted_id)?, index)))
            .collect();
        let item_ids = Vec::from_iter(position.keys().copied());
        for item in items::tries_of(self, &item_ids).await? {
            let row = &mut rows[position[&item.internal.item_id]];
            row.tries += u32::from(item.started.is_some());
            if item.internal.latest && self.actor.may_see(item.internal.queue_id) {
                row.item = Some(item);
            }
        }

        for (item_id, ending) in endings::of_items(self, upload.queue_id, &item_ids).await? {
            rows[position[&item_id]].case = Some(ending);
        }
        let sql = "SELECT it.id, reason FROM json_each(?) CROSS JOIN items it ON it.id = value
             CROSS JOIN tries t ON t.id = it.try_id AND (manual OR status = 'deleted')
             CROSS JOIN events e ON e.item_id = it.id AND +e.try_id = t.id
             WHERE action = iif(status = 'deleted', 'removed', 'done_by_hand') AND reason IS NOT NULL ORDER BY e.id";
        for (item_id, note) in self.rows::<(i64, String)>(sql, [Json::of(&item_ids)]).await? {
            rows[position[&item_id]].note = Some(note);
        }
        for LaterChange { start, queue_id, event } in lineage::changes_from(self, &item_ids).await?
        {
            if self.actor.may_see(queue_id) {
                let changes = match &event.before {
                    Some(before) => differences::of_data(Some(before), event.after.as_ref()),
                    None => vec![Difference { name: "Data".into(), text: CHANGE_REMOVED.into() }],
                };
                rows[position[&start]]
                    .changes
                    .extend(changes.into_iter().map(|it| (it, event.actor.clone())));
            }
        }
        let missing =
            Vec::from_iter(item_ids.into_iter().filter(|id| rows[position[id]].item.is_none()));
        for stage in lineage::stages(self, &missing).await?.into_iter().filter(|it| it.removed) {
            let Stage { id, status, reference, erased: is_erased, .. } = stage;
            rows[position[&id]].purged = Some(Purged { status, reference, is_erased });
        }
        Ok(())
    }
}

/// Finds the items that rejected rows became later: through a rejects file, or under their
/// unique reference in a later upload.
async fn follow_fixes(
    view: &mut View,
    upload: &Upload,
    rows: &mut [RowResult],
    reference_in: impl Fn(&Json) -> Option<String>,
) -> Result<()> {
    let mut rejected = Vec::from_iter(rows.iter_mut().filter(|row| row.problem.is_some()));
    let named = Vec::from_iter(rejected.iter().map(|row| reference_in(&row.cells)));
    let wanted = named.iter().map(|reference| (reference.as_deref().map(str::trim), 0)).collect();
    let holders = references::holders(view, upload.queue_id, wanted).await?;
    let sql = "SELECT value ->> 0, it.upload_id, coalesce(cells, '[]'), it.id
               FROM json_each(?) CROSS JOIN items it ON it.id = value ->> 1 AND it.upload_id > ?
               LEFT JOIN upload_rows r ON (r.upload_id, r.line) = (it.upload_id, it.upload_line)";
    let mut found =
        view.rows::<(u32, i64, Json, i64)>(sql, (Json::of(&holders), upload.id)).await?;
    let lines = Vec::from_iter(rejected.iter().map(|row| row.line));
    for fix in fixes::of_lines(view, upload.id, &Json::of(&lines)).await? {
        let place = lines.partition_point(|line| *line < fix.place);
        found.push((place as u32, fix.upload_id, fix.cells, fix.item_id));
    }
    found.sort_by_key(|(_, upload_id, ..)| *upload_id);
    for (place, upload_id, cells, item_id) in found {
        let row = &mut rejected[place as usize];
        (row.fixed_in, row.item_id) = (Some((upload_id, cells)), Some(item_id));
    }
    Ok(())
}
