//! Going through a file's lines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Corrected, Error, Json, Result};
use worktray_sheets::{self as sheets, Cell, FileKind, Row};

use super::columns::position_of;
use super::evidence::swapped;
use super::options::DateCells;
use super::plan::Plan;
use crate::{Job, Stage};

const ROWS_PER_PROGRESS: u32 = 1_000;
/// Of each sort, in a preview or a reply.
pub(super) const LINES_LISTED: usize = 100;
const CHARS_QUOTED: usize = 100;
pub(super) const ABOVE_THE_HEADER: &str = "It is above the header.";

/// A line that is no case.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct LeftOut {
    pub line: u32,
    pub reason: String,
    /// The start of what it holds.
    pub text: String,
}

pub(super) fn text_of_line(cells: &[Cell]) -> String {
    let mut text = String::new();
    for cell in cells.iter().filter(|cell| !cell.is_blank()) {
        text.extend([if text.is_empty() { "" } else { " | " }]);
        text.extend(cell.text().trim().chars().take(CHARS_QUOTED));
        if let Some((end, _)) = text.char_indices().nth(CHARS_QUOTED) {
            return format!("{}…", &text[..end]);
        }
    }
    text
}

/// The upload and line of the rejected row that a row corrects.
type Fixes = Option<(i64, u32)>;

impl Plan {
    /// Goes through the rows below the header.
    pub(super) fn each_row(
        &self,
        job: &Job,
        stage: Stage,
        mut visit: impl FnMut(Row, Fixes) -> Result<()>,
    ) -> Result<()> {
        let header = self.layout.header_row;
        self.each_line(
            job,
            stage,
            |row, fixes| if row.line > header { visit(row, fixes) } else { Ok(()) },
        )
    }

    /// Goes through all lines but the header.
    pub(super) fn each_line(
        &self,
        job: &Job,
        stage: Stage,
        mut visit: impl FnMut(Row, Fixes) -> Result<()>,
    ) -> Result<()> {
        let lines =
            self.survey.rows + (self.survey.left_out.len() + self.layout.title_lines.len()) as u32;
        let total = (stage != Stage::Reading).then_some(lines);
        let header = self.layout.header_row..=self.layout.header_end();
        let mut original_rows = self.origin.original_rows(job);
        let mut step = |mut row: Row, done: u32| {
            if done.is_multiple_of(ROWS_PER_PROGRESS) {
                job.progress(stage, done, total)?;
            }
            self.tidy(&mut row);
            let fixes = original_rows.restore(&mut row, &self.layout.columns)?;
            visit(row, fixes)
        };
        let (mut done, mut outcome) = (0, Ok(()));
        let read = self.source.read(&self.reading, &mut |row| {
            if header.contains(&row.line) {
                return Ok(true);
            }
            if done == sheets::MAX_ROWS + self.layout.title_lines.len() as u32 {
                return Err(sheets::Error::TooLarge("it has more than 2 million rows".into()));
            }
            outcome = step(row, done);
            done += 1;
            Ok(outcome.is_ok())
        });
        read.map_err(|error| self.unreadable(error)).and(outcome)
    }

    pub(super) fn tidy(&self, row: &mut Row) {
        if self.spaced && row.is_spaced() {
            row.drop_spacing();
        }
        for cell in
            row.cells.iter_mut().filter(|cell| self.guarded && matches!(cell, Cell::Text(_)))
        {
            *cell = sheets::unguard(cell.text()).into();
        }
    }

    /// How many fields a row has. An empty last one counts, if an unquoted separator pushed it out.
    pub(super) fn fields_in(&self, row: &Row) -> usize {
        let overlong = self.layout.separator.is_some() && row.cells.len() > self.most_fields;
        if overlong { row.cells.len() } else { row.extent() }
    }

    /// Why a row's cells may not line up with the columns.
    pub(super) fn shape_problem(&self, row: &Row) -> Option<String> {
        if let Some(flaw) = row.flaw {
            return Some(flaw.to_owned());
        }
        let (fields, width) = (self.fields_in(row), self.layout.width);
        (fields > width).then(|| {
            let hint = match self.layout.kind() {
                FileKind::Delimited => " A value with the separator in it must be in quotes.",
                _ => "",
            };
            format!("The row has {fields} fields, and the header names {width}.{hint}")
        })
    }

    pub(super) fn repeats_header(&self, row: &Row) -> bool {
        let is_same = |header: &Row| {
            header.cells.first() == row.cells.first() && header.filled().eq(row.filled())
        };
        self.layout.columns.len() > 1
            && self.layout.header_row > 0
            && self.header.as_ref().is_some_and(is_same)
    }

    pub(super) fn place_corrections(&mut self) -> Result<()> {
        for (number, correction) in self.chosen.corrections.iter().enumerate() {
            let place = position_of(&self.layout.columns, &correction.column, "corrections")?;
            self.corrections.entry(correction.line).or_default().push((place, number));
        }
        Ok(())
    }

    /// Types over the row's cells that have a correction.
    pub(super) fn correct(&self, row: &mut Row) -> Result<Option<Box<Corrected>>> {
        if self.corrections.is_empty() {
            return Ok(None);
        }
        let mut corrected = Corrected::default();
        for &(place, number) in self.corrections.get(&row.line).into_iter().flatten() {
            let (column, correction) =
                (&self.layout.columns[place], &self.chosen.corrections[number]);
            let cell = column.cell_in(row).clone();
            if correction.was.as_ref().is_some_and(|was| was != cell.text()) {
                let message = format!(
                    "\"{}\" on line {} no longer holds what was corrected: the file has changed.",
                    column.label(),
                    row.line
                );
                return Err(Error::conflict(message).at("corrections"));
            }
            let value = correction.value.clone();
            corrected.before.entry(column.name.clone()).or_insert(cell.text().to_owned());
            corrected.after.insert(column.name.clone(), value.clone());
            // A value of a JSON file keeps its type.
            let is_json = matches!(cell, Cell::Json(_)) && Json::parse(&value).is_ok();
            row.cells.resize(row.cells.len().max(column.index + 1), Cell::BLANK);
            row.cells[column.index] = if is_json { Cell::Json(value) } else { Cell::Text(value) };
        }
        Ok((corrected.before != corrected.after).then(|| Box::new(corrected)))
    }

    pub(super) fn swap_dates_back(&self, row: &mut Row) {
        for column in
            self.layout.columns.iter().filter(|it| it.date_cells == Some(DateCells::Swapped))
        {
            if let Some(date) = swapped(column.cell_in(row)) {
                row.cells[column.index] = date;
            }
        }
    }
}
