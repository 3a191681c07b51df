//! A file, opened.

use std::path::Path;

use worktray_engine::{Code, Error, Result};
use worktray_sheets::{self as sheets, Reading, Row, Source};

use super::layout::{Answers, Layout};
use super::options::{Question, Topic, same_name};

pub(crate) struct Input {
    pub source: Source,
    pub name: String,
    pub sheets: Vec<String>,
}

impl Input {
    pub fn open(file: &Path) -> Result<Self> {
        let name = name_of(file);
        let source = Source::open(file).map_err(|error| unreadable(&name, error))?;
        let sheets = source.sheets().map_err(|error| unreadable(&name, error))?;
        Ok(Self { source, name, sheets })
    }

    pub fn unreadable(&self, error: sheets::Error) -> Error {
        unreadable(&self.name, error)
    }

    /// The first rows from this line on.
    pub fn rows_from(&self, reading: &Reading, line: u32) -> Result<Vec<Row>> {
        self.source.rows_from(reading, line).map_err(|error| self.unreadable(error))
    }

    /// Sets the layout's sheet, or gives the question that must be asked.
    pub fn choose_sheet(
        &self,
        layout: &mut Layout,
        chosen: Option<&String>,
        saved: &Answers,
    ) -> Option<Question> {
        let sheets = &self.sheets;
        let first = sheets.first()?;
        let listed = |name: &String| sheets.iter().find(|sheet| same_name(sheet, name));
        let chosen = chosen.map(|name| listed(name).unwrap_or(name));
        layout.sheet = chosen.or((sheets.len() == 1).then_some(first)).cloned();
        if layout.sheet.is_some() {
            return None;
        }
        let before = &saved.sheets;
        let is_new =
            |sheet: &&String| !before.is_empty() && !before.iter().any(|it| same_name(it, sheet));
        let source = layout.source_of_answers();
        let why = match (
            saved.options.sheet.as_ref().map(|it| (it, listed(it))),
            sheets.iter().find(is_new),
        ) {
            (None, _) => String::new(),
            (Some((name, None)), _) => format!(" None is \"{name}\", which {source} reads."),
            (Some((name, _)), Some(new)) => {
                format!(" \"{new}\" is new since {source} was saved for \"{name}\".")
            }
            (Some((_, sheet)), None) => {
                layout.sheet = sheet.cloned();
                layout.took_over(Topic::Sheet, None);
                return None;
            }
        };
        let (file, names) = (&self.name, sheets.join("\", \""));
        let message = format!("{file} has several sheets: \"{names}\".{why} Choose one.");
        Some(Question { sheets: sheets.clone(), ..Question::new(Topic::Sheet, message) })
    }

    /// Letters beyond ASCII are hardly ever valid UTF-8 by chance.
    pub fn first_line_of_utf8(&self, reading: &Reading) -> Option<u32> {
        let reading = Reading { encoding: None, ..reading.clone() };
        self.source.encoding(&reading).ok()?.filter(|name| *name == "UTF-8")?;
        let mut found = None;
        let read = self.source.read(&reading, &mut |row| {
            found = row.cells.iter().any(|cell| !cell.text().is_ascii()).then_some(row.line);
            Ok(found.is_none())
        });
        read.ok().and(found)
    }
}

pub fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into_owned()
}

fn unreadable(file_name: &str, error: sheets::Error) -> Error {
    let message = format!("Cannot read {file_name}: {error}.");
    match error {
        sheets::Error::Encoding { .. } => Error::invalid("encoding", message),
        sheets::Error::TooLarge(_) => Error::new(Code::TooLarge, message).at("file"),
        sheets::Error::Unusable(_) => Error::invalid("file", message),
    }
}
