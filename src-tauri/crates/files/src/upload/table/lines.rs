//! Going through a table's lines.

use worktray_engine::{Corrected, Error, Json, Result};
use worktray_sheets::{self as sheets, Cell, FileKind, Row};

use super::header::Table;
use crate::upload::columns::swapped;
use crate::upload::options::DateCells;
use crate::{Job, Stage};

const ROWS_PER_PROGRESS: u32 = 1_000;

/// A row with its cells under their columns, and its corrections made.
pub(crate) struct Line {
    pub row: Row,
    pub header: Option<HeaderLine>,
    pub corrected: Option<Box<Corrected>>,
    /// The upload and line of the rejected row that it fixes.
    pub fixes: Option<(i64, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HeaderLine {
    Repeated,
    /// It has the header's names in another order, or only some of them.
    Changed,
}

/// For each cell of the rows below a changed header, its place under the first.
type Places = Vec<Option<usize>>;

impl Table {
    /// Goes through the lines below the header, until `visit` returns false.
    pub fn each_row(
        &self,
        job: &Job,
        stage: Stage,
        mut visit: impl FnMut(Line) -> Result<bool>,
    ) -> Result<()> {
        let header = self.layout.header_row;
        self.each_line(
            job,
            stage,
            |line| if line.row.line > header { visit(line) } else { Ok(true) },
        )
    }

    /// The same for all lines but the header.
    pub fn each_line(
        &self,
        job: &Job,
        stage: Stage,
        mut visit: impl FnMut(Line) -> Result<bool>,
    ) -> Result<()> {
        let (mut original_rows, mut places) = (self.origin.original_rows(job), None);
        let mut step = |mut row: Row, done: u32| {
            if done == sheets::MAX_ROWS + self.layout.title_lines.len() as u32 {
                let limit = sheets::Error::TooLarge("it has more than 2 million rows".into());
                return Err(self.input.unreadable(limit));
            } else if done.is_multiple_of(ROWS_PER_PROGRESS) {
                job.progress(stage, done, self.lines)?;
            }
            self.tidy(&mut row);
            let header = self.as_header(&row).map(|found| {
                places = found;
                if places.is_some() { HeaderLine::Changed } else { HeaderLine::Repeated }
            });
            if let (None, Some(places)) = (header, &places) {
                self.rearrange(&mut row, places);
            }
            let fixes = original_rows.restore(&mut row, &self.layout.columns)?;
            let corrected = self.correct(&mut row)?;
            visit(Line { row, header, corrected, fixes })
        };
        let header = self.layout.header_row..=self.layout.header_end();
        let (mut done, mut outcome) = (0, Ok(true));
        let read = self.input.source.read(&self.reading, &mut |row| {
            if !header.contains(&row.line) {
                outcome = step(row, done);
                done += 1;
            }
            Ok(outcome == Ok(true))
        });
        read.map_err(|error| self.input.unreadable(error)).and(outcome).map(drop)
    }

    /// Some if the row has mostly the header's names. It holds None if the row is just the header again.
    fn as_header(&self, row: &Row) -> Option<Option<Places>> {
        let is_same =
            |one: &Cell, other: &Cell| one.text().trim().eq_ignore_ascii_case(other.text().trim());
        let header = self.header.first().filter(|it| (1..row.line).contains(&it.line))?;
        let is_name = |cell: &Cell| {
            self.header.iter().flat_map(|it| &it.cells).any(|name| is_same(name, cell))
        };
        let first_name =
            row.filled().take(2).position(is_name).filter(|_| self.layout.columns.len() > 1)?;
        let is_repeat = |it: &Row| {
            it.extent() == row.extent()
                && it.cells.iter().zip(&row.cells).all(|(a, b)| is_same(a, b))
        };
        if self.header.iter().any(is_repeat) {
            return Some(None);
        }
        let mut places = Places::new();
        for cell in &row.cells {
            let is_free = |place: &usize| !places.contains(&Some(*place));
            places.push(
                (0..header.cells.len())
                    .filter(is_free)
                    .find(|place| is_same(&header.cells[*place], cell)),
            );
        }
        let known = places
            .iter()
            .zip(&row.cells)
            .filter(|(place, cell)| place.is_some() && !cell.is_blank())
            .count();
        // A form's export may put each column's name in the rows that have ticked it.
        let has_moved = places
            .iter()
            .enumerate()
            .any(|(from, to)| to.is_some_and(|to| to != from) && !row.cells[from].is_blank());
        (known > 1 && known * 2 > row.filled().count() && (first_name == 0 || has_moved))
            .then_some(Some(places))
    }

    fn rearrange(&self, row: &mut Row, places: &Places) {
        let cells = std::mem::replace(&mut row.cells, vec![Cell::BLANK; self.layout.width]);
        for (from, cell) in cells.into_iter().enumerate().filter(|(_, cell)| !cell.is_blank()) {
            match places.get(from).copied().flatten().filter(|to| *to < self.layout.width) {
                Some(to) => row.cells[to] = cell,
                None => {
                    row.flaw = Some("It has a value under a heading that the first header lacks.");
                    row.cells.push(cell);
                }
            }
        }
    }

    /// How many fields a row has. An empty last one counts, if an unquoted separator pushed it out.
    pub fn fields_in(&self, row: &Row) -> usize {
        let most = self.header.first().map(|header| header.cells.len().max(self.layout.width));
        let overlong =
            self.layout.separator.is_some() && most.is_some_and(|most| row.cells.len() > most);
        if overlong { row.cells.len() } else { row.extent() }
    }

    /// Why a row's cells may not line up with the columns.
    pub fn misalignment(&self, row: &Row) -> Option<String> {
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

    /// Swaps dates back where that was chosen, and types over the cells that have a correction.
    fn correct(&self, row: &mut Row) -> Result<Option<Box<Corrected>>> {
        for column in
            self.layout.columns.iter().filter(|it| it.date_cells == Some(DateCells::Swapped))
        {
            if let Some(date) = swapped(column.cell_in(row)) {
                row.cells[column.index] = date;
            }
        }
        let Some(corrections) = self.corrections.get(&row.line) else { return Ok(None) };
        let mut corrected = Corrected::default();
        for (column, correction) in corrections {
            let cell = column.cell_in(row).clone();
            // The first pass sees a date before it is swapped back.
            let is_shown = |was: &String| {
                was == cell.text() || swapped(&cell).is_some_and(|it| was == it.text())
            };
            if !correction.was.iter().all(is_shown) {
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
}
