//! A rejects file, uploaded again. It is read as its upload was, and a cell that nobody has touched
//! is the very cell that it was then, whatever a CSV file made of its type.

use std::collections::BTreeMap;

use worktray_engine::{Code, Result, RowResult, Upload, UploadId};
use worktray_sheets::numbers::DecimalMark;
use worktray_sheets::{Cell, Row};

use crate::Job;
use crate::job::wait;
use crate::upload::columns::{Column, own_heading};
use crate::upload::layout::{Answers, Layout};
use crate::upload::options::same_name;

/// Worktray's own first columns in a rejects file.
pub(crate) const REJECTS_COLUMNS: [&str; 2] = ["Line", "Problem"];
/// Why a row is rejected whose cells look sound in a rejects file.
pub(crate) const SPLIT: &str =
    "It is a part of a row that a line break has split. Such a value needs quotes.";
pub(crate) const SWALLOWED: &str =
    "One of its values holds whole rows, which a stray quote has swallowed.";
const UPLOAD: &str = "Upload ";
const ROWS_PER_PAGE: u32 = 500;

/// The last heading of a rejects file, above an empty column. Its second part tells the upload from
/// one with the same number in another store.
pub(crate) fn heading_for(upload: &Upload) -> String {
    own_heading(&format!("{UPLOAD}{}-{:x}", upload.id, upload.created.0))
}

/// A cell as a CSV rejects file has it: a number takes the mark that its column is read with.
pub(crate) fn as_in_csv(cell: &Cell, column: &Column) -> Cell {
    match (cell, column.decimal_mark) {
        (Cell::Number(number), Some(DecimalMark::Comma)) => number.replace('.', ",").into(),
        _ => cell.clone(),
    }
}

#[derive(Default, Clone)]
pub(crate) struct Origin {
    /// The places of the file's own Line and Problem columns.
    own: [Option<usize>; 2],
    /// That of the Outcome column, in a result sheet.
    outcome: Option<usize>,
    heading: Option<String>,
    upload: Option<(Upload, Layout)>,
}

fn own_cell(row: &Row, place: Option<usize>) -> Option<&str> {
    Some(row.cells.get(place?)?.text().trim()).filter(|text| !text.is_empty())
}

impl Origin {
    /// Takes the upload's heading off the end, so that a value below it counts as one too many.
    pub fn find_columns(&mut self, headings: &mut Vec<String>) {
        let place = |name| headings.iter().position(|it| same_name(it, &own_heading(name)));
        self.own = REJECTS_COLUMNS.map(place);
        self.outcome = place("Outcome");
        let names_upload = |heading: &String| heading.starts_with(&own_heading(UPLOAD));
        self.heading = headings.iter().find(|heading| names_upload(heading)).cloned();
        headings.pop_if(|last| names_upload(last));
    }

    pub(super) fn original_rows<'a>(&'a self, job: &'a Job<'a>) -> OriginalRows<'a> {
        OriginalRows { origin: self, job, page: BTreeMap::new(), furthest: 0 }
    }

    /// A rejects file from another store, or from a queue that is gone, is read as any file is.
    pub(super) fn find_upload(
        &mut self,
        job: &Job,
        own: &mut Layout,
        answers: &mut Answers,
    ) -> Result<()> {
        let Some(heading) = &self.heading else { return Ok(()) };
        let id = heading[own_heading(UPLOAD).len()..].split('-').next();
        let id = id.and_then(|id| id.parse().ok()).unwrap_or(0);
        let upload = match wait(job.view()?.upload_get(UploadId { id })) {
            Ok(upload) if heading_for(&upload) == heading.trim() => upload,
            Err(error) if error.code != Code::NotFound => return Err(error),
            _ => return Ok(()),
        };
        let layout: Layout = upload.reading.decode()?;
        if own.saved_as.is_none() {
            *answers = layout.answers(&[]);
        }
        for column in &mut own.columns {
            let first = place_in(&layout, column).map(|place| &layout.columns[place]);
            column.currency = first.and_then(|first| first.currency.clone());
        }
        own.rejects_of = Some(upload.id);
        self.upload = Some((upload, layout));
        Ok(())
    }

    /// In a file that Worktray wrote, values beyond the header are those that a row had too many.
    pub fn is_ours(&self) -> bool {
        self.own[0].or(self.outcome).is_some()
    }

    /// For a row of a result sheet, false if it is a case that never became an item.
    pub fn has_outcome(&self, row: &Row) -> Option<bool> {
        let outcome = own_cell(row, self.outcome)?;
        Some(!["Rejected", "Not added", "Not reached"].contains(&outcome))
    }

    /// It has been found to be a case once already.
    pub fn is_rejected_row(&self, row: &Row) -> bool {
        own_cell(row, self.own[0]).is_some_and(|line| line.parse::<u32>().is_ok())
    }
}

/// Where the first upload had this column.
pub(crate) fn place_in(first: &Layout, column: &Column) -> Option<usize> {
    let by_heading = || first.columns.iter().position(|it| it.heading == column.heading);
    first.columns.iter().position(|it| it.label() == column.label()).or_else(by_heading)
}

/// The rejected rows of the first upload, a page at a time.
pub(super) struct OriginalRows<'a> {
    origin: &'a Origin,
    job: &'a Job<'a>,
    page: BTreeMap<u32, RowResult>,
    furthest: u32,
}

impl OriginalRows<'_> {
    fn rejected(&mut self, upload: &Upload, line: u32) -> Result<Option<&RowResult>> {
        if !self.page.contains_key(&line) {
            // A file that was sorted would read a whole page for each row.
            let rows = if line > self.furthest { ROWS_PER_PAGE } else { 1 };
            let page =
                wait(self.job.view()?.upload_rows(upload, line.saturating_sub(1), true, rows))?;
            self.furthest = self.furthest.max(page.last().map_or(u32::MAX, |last| last.line));
            self.page = page.into_iter().map(|first| (first.line, first)).collect();
        }
        Ok(self.page.get(&line))
    }

    /// Gives the upload and line that the row came from.
    pub fn restore(&mut self, row: &mut Row, columns: &[Column]) -> Result<Option<(i64, u32)>> {
        let Origin { own: [line, problem], upload: Some((upload, layout)), .. } = self.origin
        else {
            return Ok(None);
        };
        let Some(line) = own_cell(row, *line).and_then(|line| line.parse().ok()) else {
            return Ok(None);
        };
        let Some(first) = self.rejected(upload, line)? else { return Ok(None) };
        let cells: Vec<Cell> = first.cells.decode()?;
        let pairs = columns.iter().filter_map(|column| {
            let place = place_in(layout, column)?;
            Some((column, cells.get(place)?, &layout.columns[place]))
        });
        let (untouched, touched): (Vec<_>, Vec<_>) = pairs.partition(|(column, before, then)| {
            let now = column.cell_in(row);
            now == *before || now.text() == as_in_csv(before, then).text()
        });
        // A row that was pasted in from another rejects file has only its line in common.
        let cause = first.problem.as_deref().unwrap_or_default();
        let has_its_cause = own_cell(row, *problem).is_some_and(|text| text.ends_with(cause));
        if !has_its_cause && untouched.len() < touched.len() {
            return Ok(None);
        }
        let surplus = cells.get(layout.columns.len()..).unwrap_or_default();
        if touched.is_empty() && !surplus.is_empty() && surplus.iter().all(Cell::is_blank) {
            row.flaw = Some("The row had more fields than the header names, and is unchanged.");
        }
        row.flaw = row
            .flaw
            .or([SPLIT, SWALLOWED].into_iter().find(|it| touched.is_empty() && *it == cause));
        for (column, before, _) in untouched {
            row.cells.get_mut(column.index).into_iter().for_each(|cell| *cell = before.clone());
        }
        for (column, before, then) in touched {
            if first.problem_column.as_ref() != Some(&then.name)
                && let Some(damaged) = without_its_zeros(before.text(), column.cell_in(row).text())
            {
                row.cells[column.index] = damaged;
            }
        }
        Ok(Some((upload.id, line)))
    }
}

/// A spreadsheet opens `00417` in a CSV file as 417, and saves that.
fn without_its_zeros(before: &str, now: &str) -> Option<Cell> {
    let is_digits = !now.is_empty() && now.bytes().all(|byte| byte.is_ascii_digit());
    (is_digits && before.trim_start_matches('0') == now).then(|| Cell::Broken {
        shown: now.to_owned(),
        cause: format!(
            "was \"{before}\": a spreadsheet has dropped its zeros. Save the rejects as xlsx"
        ),
    })
}
