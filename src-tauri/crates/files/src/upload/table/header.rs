//! Finding a file's header, and with it the columns.

use std::collections::HashMap;
use std::rc::Rc;

use worktray_engine::{Error, Field, Result};
use worktray_sheets::layout::{
    Header, find_header, find_separator, joined_names, looks_like_data, spans_two_rows,
};
use worktray_sheets::{Cell, FileKind, MAX_COLUMNS, Reading, Row, unguard};

use super::origin::Origin;
use crate::upload::columns::{self, Column};
use crate::upload::layout::{Answers, Layout, text_of_line};
use crate::upload::options::{Correction, Question, Topic, UploadOptions};
use crate::upload::read::Input;

/// Answers that nobody gave for this file, and the name of the layout that holds them.
pub(crate) type Saved = (Option<String>, Answers);

#[derive(Clone)]
pub(crate) struct Table {
    pub input: Rc<Input>,
    pub reading: Reading,
    pub layout: Layout,
    pub questions: Vec<Question>,
    /// What was decided for this file.
    pub chosen: UploadOptions,
    /// What a saved layout, or the upload behind a rejects file, decides besides.
    pub answers: Answers,
    /// Its one or two rows, and the first rows below it.
    pub(super) header: Vec<Row>,
    pub sample: Vec<Row>,
    /// How many lines it has apart from the header, once they have been counted.
    pub lines: Option<u32>,
    /// How many fields the header has, up to its last name.
    pub header_fields: usize,
    /// A CSV file that Worktray wrote, in which formulas were guarded.
    guarded: bool,
    /// The header has a space after every separator.
    pub spaced: bool,
    pub origin: Origin,
    pub corrections: HashMap<u32, Vec<(Column, Correction)>>,
}

impl Table {
    pub fn unread(input: Rc<Input>, chosen: UploadOptions, saved: Option<Saved>) -> Self {
        let (saved_as, answers) = saved.unwrap_or_default();
        // An answer may name a column without a heading whose first value is far down.
        let labels = [&chosen, &answers.options]
            .into_iter()
            .flat_map(|it| it.roles.keys().chain(it.renames.keys()));
        let labels = labels.chain(chosen.corrections.iter().map(|it| &it.column));
        let numbers = labels.filter_map(|label| columns::number_if_nameless(label));
        let layout = Layout {
            saved_as,
            keep_totals: chosen.keep_totals == Some(true),
            doubtful_rows: chosen.doubtful_rows,
            add_lines: chosen.add_lines.clone(),
            shapes: answers.shapes.clone(),
            corrected_lines: chosen.corrections.iter().map(|it| it.line).collect(),
            width: numbers.filter(|number| *number <= MAX_COLUMNS).max().unwrap_or(0),
            ..Layout::default()
        };
        let (reading, questions, header, sample, origin, corrections) = Default::default();
        let (lines, header_fields, guarded, spaced) = Default::default();
        Self {
            input,
            reading,
            layout,
            questions,
            chosen,
            answers,
            header,
            sample,
            lines,
            header_fields,
            guarded,
            spaced,
            origin,
            corrections,
        }
    }

    /// A workbook's table is at least as wide as the layout says.
    pub fn find(&mut self, fields: &[Field]) -> Result<()> {
        let question =
            self.input.choose_sheet(&mut self.layout, self.chosen.sheet.as_ref(), &self.answers);
        if let Some(question) = question {
            self.questions.push(question);
            return Ok(());
        }
        let empty = Error::invalid("file", format!("{} is empty.", self.input.name));
        let kind = self.input.source.kind();
        if kind == FileKind::Workbook && self.layout.sheet.is_none() {
            return Err(empty);
        }
        let saved = self.answers.clone();
        let is_field = |heading: &str| columns::is_known(heading, fields);
        let is_known = |heading: &str| is_field(heading) || saved.names(heading);
        self.reading.sheet = self.layout.sheet.clone();
        self.reading.encoding = self.chosen.encoding.clone().or(saved.options.encoding.clone());
        let encoding =
            self.input.source.encoding(&self.reading).map_err(|e| self.input.unreadable(e))?;
        self.layout.encoding = encoding.map(str::to_owned);
        if encoding.is_some() && self.reading.encoding != self.chosen.encoding {
            self.layout.took_over(Topic::Encoding, None);
        }
        if kind == FileKind::Delimited {
            // A saved header shows the separator by itself.
            let headless = saved.options.separator.filter(|_| saved.options.header_row == Some(0));
            let find = || find_separator(&self.input.source, &self.reading, &is_known);
            self.reading.separator = self.chosen.separator.or(headless).unwrap_or_else(find);
            self.layout.separator = Some(self.reading.separator);
        }

        let mut rows = self.input.rows_from(&self.reading, 0)?;
        let alone = find_header(&rows, &is_field).ok_or(empty)?;
        let line = match self.chosen.header_row {
            _ if kind == FileKind::Json => Some(0),
            Some(line) => Some(line).filter(|line| *line > 0),
            None if saved.options.header_row == Some(0) => {
                self.no_header_as_saved(&alone, &rows, &is_field)
            }
            None => {
                let found = find_header(&rows, &is_known).unwrap_or(alone.clone());
                let as_saved =
                    saved.options.header_row.filter(|line| found.in_doubt.contains(line));
                if as_saved.is_none() && !found.in_doubt.is_empty() {
                    self.ask_for_header(&found, &rows);
                } else if found != alone || as_saved.is_some() {
                    self.layout.took_over(Topic::HeaderRow, None);
                }
                as_saved.or(Some(found.row.line))
            }
        };
        let mut headings = match line {
            None => vec![String::new(); rows.iter().map(Row::extent).max().unwrap_or(0)],
            Some(line) => self.take_header(line, &mut rows, &is_field)?,
        };
        self.origin.find_columns(&mut headings);
        // Columns without a heading count too. The empty ones are dropped once all rows have been seen.
        let width = match kind {
            _ if self.origin.is_ours() => 0,
            FileKind::Workbook => rows.iter().map(Row::extent).fold(self.layout.width, usize::max),
            _ => self.header.first().map_or(0, |header| header.cells.len()),
        };
        headings.resize(headings.len().max(width), String::new());
        self.layout.width = headings.len();
        self.layout.columns = columns::name_columns(&headings, fields);
        rows.iter_mut().for_each(|row| self.tidy(row));
        self.sample = rows;
        self.questions.extend(self.question_about_lines_in_one_column());
        let named = self.header.iter().map(Row::extent).max();
        self.header_fields = named.unwrap_or(MAX_COLUMNS).min(self.layout.width);
        Ok(())
    }

    /// The reader splits such lines only where all have the same fields.
    fn question_about_lines_in_one_column(&self) -> Option<Question> {
        let has_fields = |row: &&Row| {
            [',', ';', '\t'].iter().any(|separator| {
                row.cells
                    .first()
                    .map_or("", Cell::text)
                    .split(*separator)
                    .skip(1)
                    .filter(|it| !it.starts_with(' '))
                    .count()
                    > 1
            })
        };
        let is_open = self.layout.width == 1
            && self.chosen.header_row.or(self.answers.options.header_row).is_none();
        let message = format!(
            "{} has one column, with several values in each cell. Split it with Excel's Text to Columns. If it is \
             meant so, say which line is the header.",
            self.input.name
        );
        let lines =
            self.header.first().filter(|header| header.line > 0).map(|header| vec![header.line])?;
        (is_open && self.sample.iter().filter(has_fields).count() * 2 > self.sample.len())
            .then(|| Question { lines, ..Question::new(Topic::HeaderRow, message) })
    }

    fn ask_for_header(&mut self, Header { in_doubt, .. }: &Header, rows: &[Row]) {
        let file = &self.input.name;
        let quoted = rows.iter().filter(|row| in_doubt.contains(&row.line));
        let quoted: Vec<_> =
            quoted.map(|row| format!("line {} ({})", row.line, text_of_line(&row.cells))).collect();
        let message = match &quoted[..] {
            [only] => {
                format!("In {file}, {only} looks like a case rather than the columns' names.")
            }
            _ => format!("The header of {file} could be {}.", quoted.join(" or ")),
        };
        let message = format!("{message} Say which line is the header, or that there is none.");
        self.questions
            .push(Question { lines: in_doubt.clone(), ..Question::new(Topic::HeaderRow, message) });
    }

    fn no_header_as_saved(
        &mut self,
        found: &Header,
        rows: &[Row],
        is_field: &dyn Fn(&str) -> bool,
    ) -> Option<u32> {
        let names_fields = found.row.filled().any(|cell| is_field(cell.text()));
        let is_above_cases = rows.iter().any(|row| looks_like_data(row, &[]));
        if !found.in_doubt.is_empty() || !names_fields && !is_above_cases {
            self.layout.took_over(Topic::HeaderRow, None);
            return None;
        }
        let (source, line) = (self.layout.source_of_answers(), found.row.line);
        let message = format!(
            "Line {line} of {} looks like a header, but {source} is for files without one.",
            self.input.name
        );
        self.questions
            .push(Question { lines: vec![line], ..Question::new(Topic::HeaderRow, message) });
        Some(line)
    }

    /// Gives the columns' names, and leaves the first rows below them in `rows`.
    fn take_header(
        &mut self,
        line: u32,
        rows: &mut Vec<Row>,
        is_field: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        self.layout.title_lines = rows.iter().map(|row| row.line).filter(|it| *it < line).collect();
        if !self.layout.title_lines.is_empty() {
            *rows = self.input.rows_from(&self.reading, line)?;
        }
        let Some(header) = rows.first().filter(|row| row.line == line).cloned() else {
            let file = &self.input.name;
            let message = format!("Line {line} of {file} is empty, so it cannot be the header.");
            return Err(Error::invalid("header_row", message));
        };
        let delimited = self.input.source.kind() == FileKind::Delimited;
        let texts = header.cells[..header.extent()].iter().map(Cell::text);
        let is_ours = texts.clone().any(columns::is_own);
        self.layout.header_row = line;
        self.layout.two_row_header = line > 0 && !is_ours && spans_two_rows(rows);
        self.spaced = delimited && header.is_spaced();
        self.guarded = delimited && is_ours;
        let headings = match self.layout.two_row_header {
            true => joined_names(&header, &rows[1], is_field),
            false => texts
                .map(|text| if self.guarded { unguard(text) } else { text }.to_owned())
                .collect(),
        };
        self.header = rows.drain(..=usize::from(self.layout.two_row_header)).collect();
        Ok(headings)
    }

    pub(super) fn tidy(&self, row: &mut Row) {
        if self.spaced && row.is_spaced() {
            row.drop_spacing();
        }
        for cell in
            row.cells.iter_mut().filter(|cell| self.guarded && matches!(cell, Cell::Text(_)))
        {
            *cell = unguard(cell.text()).into();
        }
    }
}
