//! An upload's own rows, handed back: the rejected ones to fix, or all of them with their results.

use super::values::{FieldColumns, ValueCells};
use std::collections::HashMap;
use std::path::PathBuf;
use worktray_engine::{Code, Difference, Purged, ReferenceReader, UNCHANGED};
use worktray_engine::{FieldKind, FieldTypes, ItemQuery};

use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;
use worktray_engine::{Json, Result, RowResult, Status, Upload, UploadId, UploadState, View};
use worktray_sheets::{Cell, Format, Writer};

use super::case_columns::CaseColumns;
use super::{
    Unwritten, Written, format_by_name, number_cell, own_heading, text_cell, time_cell, write_whole,
};
use crate::job::wait;
use crate::upload::place_in;
use crate::upload::{Column, ColumnRole, typed_cell};
use crate::upload::{
    Layout, REJECTS_COLUMNS, as_in_csv, each_unreached, heading_for, joined_reference,
};
use crate::write::case_columns::why_gone;
use crate::{Job, Stage};

const ROWS_PER_PAGE: u32 = 1_000;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UploadFile {
    /// The upload.
    pub id: i64,
    /// Written as xlsx if its name ends so, and otherwise as CSV.
    pub file: PathBuf,
}

struct Rows<'a> {
    job: &'a Job<'a>,
    view: View,
    upload: Upload,
    layout: Layout,
    headings: Vec<String>,
    format: Format,
    /// The layout and the sender of each upload that fixed some rows, unless it is out of sight.
    fixing: HashMap<i64, Option<(Layout, String)>>,
}

impl<'a> Rows<'a> {
    fn open(job: &'a Job<'a>, request: &UploadFile) -> Result<Self> {
        let mut view = job.view()?;
        let upload = wait(view.upload_get(UploadId { id: request.id }))?;
        let layout: Layout = upload.reading.decode()?;
        let format = format_by_name(&request.file, layout.separator.unwrap_or_default());
        let headings = layout.columns.iter().map(|column| {
            if column.heading.trim().is_empty() { column.label() } else { &column.heading }
                .to_owned()
        });
        Ok(Self {
            job,
            view,
            upload,
            headings: headings.collect(),
            layout,
            format,
            fixing: HashMap::new(),
        })
    }

    fn each(
        &mut self,
        only_rejected: bool,
        mut take: impl FnMut(&RowResult) -> Result<(), Unwritten>,
    ) -> Result<u32, Unwritten> {
        let total = if only_rejected { self.upload.rejected } else { self.upload.rows };
        let reference_in = reference_in(&self.upload.reading);
        let (mut done, mut line) = (0, self.layout.header_end());
        loop {
            self.job.progress(Stage::Writing, done, Some(done.max(total as u32)))?;
            let page = self.view.upload_rows(&self.upload, line, only_rejected, ROWS_PER_PAGE);
            let mut rows = wait(page)?;
            let Some(last) = rows.last() else { return Ok(done) };
            (done, line) = (done + rows.len() as u32, last.line);
            if !only_rejected {
                wait(self.view.find_outcomes(&self.upload, &mut rows, &reference_in))?;
                rows.iter_mut().try_for_each(|row| self.note_what_was_fixed(row))?;
            }
            rows.iter().try_for_each(&mut take)?;
        }
    }

    /// For a workbook: the columns, with the types that their fields may have been given since.
    fn typed_columns(&mut self) -> Result<Vec<Column>> {
        if self.format != Format::Xlsx {
            return Ok(Vec::new());
        }
        let queue = ItemQuery { queue: Some(self.upload.queue.clone()), ..ItemQuery::default() };
        let types = wait(self.view.field_types(&queue))?;
        let typed = self.layout.columns.iter().cloned().map(|mut column| {
            let now = types.cell_kind(&column.name);
            column.kind = column.kind.filter(|kind| *kind != FieldKind::Text).or(now);
            column
        });
        Ok(typed.collect())
    }

    /// The row's own cells are as first sent, and its item has those of the fix.
    fn note_what_was_fixed(&mut self, row: &mut RowResult) -> Result<()> {
        let Some((id, cells)) = &row.fixed_in else { return Ok(()) };
        if !self.fixing.contains_key(id) {
            let upload = match wait(self.view.upload_get(UploadId { id: *id })) {
                Err(error) if error.code == Code::NotFound => None,
                upload => upload.and_then(|it| Ok(Some((it.reading.decode()?, it.actor))))?,
            };
            self.fixing.insert(*id, upload);
        }
        let Some((layout, actor)) = &self.fixing[id] else { return Ok(()) };
        let (before, after): (Vec<Cell>, Vec<Cell>) = (row.cells.decode()?, cells.decode()?);
        let shown =
            |cell: &Cell| if cell.is_blank() { "(empty)".into() } else { cell.text().to_owned() };
        let fixed = layout.columns.iter().zip(&after).filter_map(|(column, after)| {
            let [before, after] = [before.get(place_in(&self.layout, column)?)?, after].map(shown);
            let text = (before != after).then(|| format!("{before} → {after}"))?;
            Some((Difference { name: column.label().into(), text }, actor.clone()))
        });
        // A correction in the preview is in the item's history too.
        let fixed = Vec::from_iter(fixed.filter(|change| !row.changes.contains(change)));
        row.changes.splice(..0, fixed);
        Ok(())
    }

    /// The rows after the last that a stopped upload dealt with. Returns how many it wrote.
    fn write_unreached(
        &self,
        mut write: impl FnMut(Vec<Cell>, [Cell; 2]) -> Result<(), Unwritten>,
    ) -> Result<u32, Unwritten> {
        const WHY: &str = "The upload had not come this far.";
        let Upload { rows, added, rejected, resubmitted, unchanged, .. } = self.upload;
        if matches!(self.upload.state, UploadState::Complete | UploadState::Refused)
            || added + rejected + resubmitted + unchanged == rows
        {
            return Ok(0);
        }
        let (mut written, mut unwritten) = (0, Ok(()));
        let has_copy = each_unreached(self.job, &self.upload, |cells, left_out| {
            let outcome = left_out.map_or(["Not reached", WHY], |reason| ["Left out", reason]);
            if unwritten.is_ok() {
                (written, unwritten) = (written + 1, write(cells, outcome.map(Cell::from)));
            }
            Ok(())
        })?;
        if has_copy {
            return unwritten.map(|()| written);
        }
        let reason = format!(
            "The upload stopped after line {}. For any rows after that, see {}.",
            self.upload.last_line, self.upload.file_name
        );
        write(Vec::new(), ["Not reached".into(), reason.into()]).map(|()| 1)
    }
}

/// A correction is text, even among the number or date cells of a column that has no type.
fn take_types_from(columns: &mut [Column], cells: &[Cell]) {
    for (column, cell) in
        columns.iter_mut().zip(cells).filter(|(it, _)| it.role == ColumnRole::Data)
    {
        column.kind = column.kind.or(match cell {
            Cell::Number(_) => Some(FieldKind::Number),
            Cell::Date(_) => Some(FieldKind::Date),
            _ => None,
        });
    }
}

/// Finds the reference in the cells of a row, given how its upload was read.
pub fn reference_in(reading: &Json) -> ReferenceReader {
    let layout: Layout = reading.decode().unwrap_or_default();
    let places = Vec::from_iter(layout.reference_parts().into_iter().map(|(place, _)| place));
    Box::new(move |cells| {
        let cells: Vec<Cell> = cells.decode().ok()?;
        Some(joined_reference(places.iter().filter_map(|place| cells.get(*place))))
    })
}

/// Such as "Amount: 200.25 → 250.25 (Ada)".
fn changes(row: &RowResult) -> Cell {
    let each =
        row.changes.iter().map(|(Difference { name, text }, by)| format!("{name}: {text} ({by})"));
    Vec::from_iter(each).join("; ").into()
}

fn problem(row: &RowResult) -> Option<String> {
    let cause = row.problem.as_ref()?;
    Some(row.problem_column.as_ref().map_or(cause.clone(), |column| format!("{column}: {cause}")))
}

pub fn rejects(job: &Job, request: UploadFile) -> Result<Written> {
    let mut rows = Rows::open(job, &request)?;
    let in_csv = if rows.format == Format::Xlsx { Vec::new() } else { rows.layout.columns.clone() };
    write_whole(&request.file, |out| {
        // Worktray's columns come first, so that a row's surplus fields stay next to the rest.
        let header = REJECTS_COLUMNS.map(own_heading).into_iter().chain(rows.headings.clone());
        let header: Vec<_> = header.chain([heading_for(&rows.upload)]).collect();
        let mut writer = Writer::new(out, rows.format, header)?;
        let written = rows.each(true, |row| {
            let mut cells: Vec<Cell> = row.cells.decode()?;
            cells
                .iter_mut()
                .zip(&in_csv)
                .for_each(|(cell, column)| *cell = as_in_csv(cell, column));
            let own = [number_cell(row.line), text_cell(problem(row).as_deref())];
            Ok(writer.row(&[&own[..], &cells].concat())?)
        })?;
        writer.finish()?;
        Ok(written)
    })
}

pub fn results(job: &Job, request: UploadFile) -> Result<Written> {
    let mut rows = Rows::open(job, &request)?;
    write_whole(&request.file, |out| {
        let (mut output, mut case) = (FieldColumns::default(), CaseColumns::default());
        let (mut has_changes, mut columns) = (false, rows.typed_columns()?);
        let values = ValueCells::new(FieldTypes::default(), rows.format, None);
        let is_workbook = rows.layout.sheet.is_some();
        rows.each(false, |row| {
            if is_workbook && !columns.is_empty() {
                take_types_from(&mut columns, &row.cells.decode::<Vec<Cell>>()?);
            }
            has_changes |= !row.changes.is_empty();
            case.see(row);
            output.see(row.item.as_ref().and_then(|item| item.output.as_ref()));
            Ok(())
        })?;
        let own = ["Outcome", "Reason", "Tries", "Agent", "Finished"].into_iter();
        let own = own.chain(has_changes.then_some("Changed")).map(own_heading);
        let header = rows.headings.iter().cloned().chain(own).chain(output.own_headings("Output"));
        let header: Vec<_> = header.chain(case.headings()).collect();
        let queue = rows.upload.queue.clone();
        let (width, full_width) = (rows.headings.len(), header.len());
        let mut writer = Writer::new(out, rows.format, header)?;
        let mut write = |mut cells: Vec<Cell>, result: Vec<Cell>| {
            for (cell, column) in cells.iter_mut().zip(&columns) {
                if let Some(typed) = typed_cell(column, cell) {
                    *cell = typed;
                }
            }
            cells.resize(width.max(cells.len()), Cell::BLANK);
            let surplus = cells.split_off(width);
            cells.extend(result);
            cells.resize(full_width, Cell::BLANK);
            cells.extend(surplus);
            Ok(writer.row(&cells)?)
        };
        let reached = rows.each(false, |row| {
            let item = row.item.as_ref();
            let (outcome, reason) = outcome(row);
            let of_case = case.cells(row, &values, &queue, (outcome, reason.as_deref()));
            let reason: Vec<_> = origin_note(row).into_iter().chain(reason).collect();
            let mut result = vec![
                outcome.into(),
                reason.join(" ").into(),
                if row.purged.is_some() { Cell::BLANK } else { number_cell(row.tries) },
                text_cell(item.and_then(|item| item.agent.as_deref())),
                time_cell(item.and_then(|item| item.ended)),
            ];
            result.extend(has_changes.then(|| changes(row)));
            result.extend(output.cells(&values, item.and_then(|item| item.output.as_ref())));
            result.extend(of_case);
            write(row.cells.decode()?, result)
        })?;
        let unreached = rows.write_unreached(|cells, result| write(cells, result.into()))?;
        writer.finish()?;
        Ok(reached + unreached)
    })
}

/// Says so if the row's outcome is not that of an item which this upload added.
fn origin_note(row: &RowResult) -> Option<String> {
    match (&row.fixed_in, row.resubmitted_id) {
        (Some((upload, _)), _) => {
            // The row's own cells are as first sent, and the reference may be what was fixed.
            let reference = row.item.as_ref().and_then(|item| item.reference.as_ref());
            let name = reference.map(|it| format!(" as {it}")).unwrap_or_default();
            Some(format!("Rejected at first, and fixed{name} in upload {upload}."))
        }
        (_, item) => item.map(|id| format!("It corrected and resubmitted item {id}.")),
    }
}

fn outcome(row: &RowResult) -> (&'static str, Option<String>) {
    if let Some(reason) = &row.left_out {
        return (
            if reason == UNCHANGED { "Already here" } else { "Left out" },
            Some(reason.clone()),
        );
    }
    if let Some(Purged { status, reference, is_erased }) = &row.purged {
        let reference = reference
            .as_ref()
            .map(|text| format!(" Its reference was {text}."))
            .unwrap_or_default();
        return (status.label(), Some(format!("{}{reference}", why_gone(*is_erased))));
    }
    let Some(item) = &row.item else {
        return match row.problem {
            _ if row.is_added() => ("Added", None),
            Some(_) => ("Rejected", problem(row)),
            None => ("Not added", None),
        };
    };
    let stop = item.stopped.map(|stop| stop.sentence());
    let trouble = match (item.trouble(), stop) {
        (Some(trouble), Some(stop)) if !trouble.ends_with(stop) => {
            Some(format!("Stopped. {stop} {trouble}"))
        }
        (trouble, _) => {
            trouble.map(str::to_owned).or(item.whereabouts().filter(|_| stop.is_some()))
        }
    };
    match (item.status, &item.exception) {
        (Status::Successful, _) if item.manual => ("Done by hand", row.note.clone()),
        (Status::Deleted, _) => ("Deleted", row.note.clone()),
        (Status::Failed, Some(exception)) => (exception.kind.label(), trouble),
        (status, _) => (status.label(), trouble),
    }
}
