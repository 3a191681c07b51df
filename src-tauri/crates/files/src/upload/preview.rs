//! Saying what an upload would do.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{CheckedRow, Earlier, NewItem, OnClash, Problem, Result, Status, Verdict};
use worktray_sheets::{FileKind, Row};

use super::check::Prepared;
use super::layout::{Layout, text_of_line};
use super::options::{Question, UploadOptions};
use super::plan::Plan;
use super::sort::{LINES_LISTED, LeftOut};
use super::sums::{ColumnSum, Sums};
use crate::job::wait;
use crate::{Job, Stage};

const ITEMS_PREVIEWED: usize = 10;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PreviewRequest {
    pub queue: String,
    pub file: PathBuf,
    pub options: Option<UploadOptions>,
    /// Previews the whole file, even if an interrupted upload of it could be resumed.
    pub again: Option<bool>,
    pub resubmit_failed: Option<bool>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Preview {
    pub file_name: String,
    /// Of the file as it was read. An upload that is given it refuses any other content.
    pub digest: String,
    pub kind: FileKind,
    pub sheets: Vec<String>,
    pub layout: Layout,
    /// The queue's saved layouts whose columns are nearest to the file's. None is used unasked.
    pub layouts_offered: Vec<String>,
    /// The schema's fields, which a column can be stored as.
    pub fields: Vec<String>,
    /// What the file leaves open. The rows are not judged until these are answered.
    pub questions: Vec<Question>,
    pub earlier: Option<Earlier>,
    /// Such as "612 rows: 598 new, 9 already here, 5 wrong".
    pub summary: String,
    /// The file's rows that are cases.
    pub rows: u32,
    pub new: u32,
    /// Finished in Orchestrator, and brought in as history.
    pub finished: u32,
    /// With `resubmit_failed`, the rows that would correct a failed item.
    pub resubmitted: u32,
    pub already_here: u32,
    /// Those of them that the queue has just as they are. They are not rejected.
    pub unchanged: u32,
    /// Those of them whose item failed, which `resubmit_failed` would correct.
    pub already_failed: u32,
    pub wrong: u32,
    /// Lines that are no cases.
    pub left_out: u32,
    pub first_items: Vec<PreviewedItem>,
    /// The first of the rows that would be rejected.
    pub problems: Vec<Problem>,
    /// The first of the lines that would be left out. While it is asked, those that are in doubt.
    pub left_out_lines: Vec<LeftOut>,
    /// The cells of the first items, of the problems and of the corrected rows, to correct them.
    /// While a question is open, those of the first rows.
    pub cells: Vec<PreviewedCells>,
    pub sums: Vec<ColumnSum>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct PreviewedItem {
    pub line: u32,
    pub item: NewItem,
    pub status: Status,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct PreviewedCells {
    pub line: u32,
    /// One for each column, with the corrections made.
    pub cells: Vec<String>,
}

pub fn preview(job: &Job, request: PreviewRequest) -> Result<Preview> {
    let PreviewRequest { queue, file, options, again, resubmit_failed } = request;
    let on_clash =
        OnClash { again: again == Some(true), resubmit_failed: resubmit_failed == Some(true) };
    let prepared = Prepared::new(job, queue, &file, options.unwrap_or_default(), on_clash)?;
    let Plan { table, sorted, content, .. } = &prepared.plan;
    let earlier = wait(job.view()?.earlier_upload(&prepared.queue.name, content))?;
    let mut preview = Preview {
        file_name: table.input.name.clone(),
        digest: table.input.source.digest().to_owned(),
        kind: table.input.source.kind(),
        sheets: table.input.sheets.clone(),
        layout: table.layout.clone(),
        layouts_offered: prepared.layouts_offered(),
        fields: prepared.types.fields.iter().map(|field| field.name.clone()).collect(),
        questions: table.questions.clone(),
        earlier,
        rows: sorted.cases,
        left_out_lines: sorted.lines_in_doubt(job, table)?,
        ..Preview::default()
    };
    if !table.questions.is_empty() {
        let rows = table.sample.iter().filter(|row| sorted.skip_reason(row.line).is_none());
        rows.take(ITEMS_PREVIEWED).for_each(|row| preview.list_cells(row));
        return Ok(preview);
    }
    let mut sums = Sums::new(&prepared.plan, &prepared.all_fields);
    prepared.each_batch(job, Stage::Checking, |mut checked, rows| {
        wait(job.view()?.find_clashes(&prepared.queue.name, &mut checked, on_clash))?;
        for (checked, row) in checked.iter().zip(&rows) {
            preview.count(checked, row);
            match &checked.verdict {
                Verdict::LeftOut(_) => {}
                Verdict::Resubmits { .. } => sums.add(row, true),
                verdict => sums.add(row, verdict.item().is_some()),
            }
        }
        Ok(())
    })?;
    // The rows that a stopped upload has dealt with would be missing from them.
    let sums = if prepared.resume_after == 0 { sums.finish() } else { Vec::new() };
    Ok(Preview { sums, summary: preview.summarise(), ..preview })
}

impl Preview {
    fn count(&mut self, checked: &CheckedRow, row: &Row) {
        let (line, verdict) = (checked.line, &checked.verdict);
        let count = match verdict {
            Verdict::New(_) => &mut self.new,
            Verdict::Finished(..) => &mut self.finished,
            Verdict::Resubmits { .. } => &mut self.resubmitted,
            Verdict::Wrong(_) => &mut self.wrong,
            Verdict::AlreadyHere { .. } | Verdict::Unchanged { .. } => &mut self.already_here,
            Verdict::LeftOut(_) => &mut self.left_out,
        };
        *count += 1;
        let count = *count;
        // Each kind has its share, so that many duplicates do not hide a few wrong rows.
        let unlisted =
            if matches!(verdict, Verdict::AlreadyHere { .. }) { self.unchanged } else { 0 };
        let mut is_listed = (count - unlisted) as usize <= LINES_LISTED;
        self.already_failed += u32::from(matches!(
            verdict,
            Verdict::AlreadyHere { failed: true, .. } | Verdict::Unchanged { failed: true }
        ));
        match verdict {
            Verdict::Unchanged { .. } => (self.unchanged, is_listed) = (self.unchanged + 1, false),
            Verdict::LeftOut(reason) => {
                let listed =
                    || LeftOut { line, reason: reason.to_string(), text: text_of_line(&row.cells) };
                return self.left_out_lines.extend(is_listed.then(listed));
            }
            Verdict::Wrong(problem) | Verdict::AlreadyHere { problem, .. } => {
                self.problems.extend(is_listed.then(|| problem.clone()));
            }
            Verdict::New(item) | Verdict::Finished(item, _) | Verdict::Resubmits { item, .. } => {
                let status = if let Verdict::Finished(_, past) = verdict {
                    past.status
                } else {
                    Status::New
                };
                is_listed = self.first_items.len() < ITEMS_PREVIEWED;
                self.first_items.extend(is_listed.then(|| PreviewedItem {
                    line,
                    item: item.clone(),
                    status,
                }));
            }
        }
        if is_listed || checked.corrected.is_some() {
            self.list_cells(row);
        }
    }

    fn list_cells(&mut self, row: &Row) {
        let cells = self.layout.columns.iter().map(|column| column.cell_in(row).text().into());
        self.cells.push(PreviewedCells { line: row.line, cells: cells.collect() });
    }

    fn summarise(&self) -> String {
        let Self { rows, new, finished, resubmitted, already_here, wrong, left_out, .. } = *self;
        let noun = if rows == 1 { "row" } else { "rows" };
        let unchanged = match self.unchanged {
            0 => String::new(),
            all if all == already_here => " and unchanged".into(),
            some => format!(" ({some} of them unchanged)"),
        };
        let mut summary = format!(
            "{rows} {noun}: {new} new, {already_here} already here{unchanged}, {wrong} wrong"
        );
        let done = rows - new - finished - resubmitted - already_here - wrong;
        let others = [
            (finished, "finished, as history"),
            (resubmitted, "to resubmit"),
            (done, "dealt with before the interruption"),
        ];
        for (count, what) in others.into_iter().filter(|(count, _)| *count > 0) {
            summary += &format!(", {count} {what}");
        }
        match left_out {
            0 => summary,
            1 => format!("{summary}; 1 other line left out"),
            _ => format!("{summary}; {left_out} other lines left out"),
        }
    }
}
