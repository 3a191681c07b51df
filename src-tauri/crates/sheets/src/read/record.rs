//! What the csv crate does not tell of a record: whether its quotes are sound, and their padding.

use std::io::{Cursor, Read, SeekFrom};
use std::ops::Range;

use csv::StringRecord;

use super::budget::too_many_columns;
use crate::{Cell, Error, MAX_COLUMNS, Result, Row};

pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

#[derive(Default)]
pub(super) struct Quoting {
    /// Text follows a closing quote, or a line ends outside quotes.
    pub stray: bool,
    pub unclosed: bool,
    /// A separator has no space after it, unlike those of `a, b, c`.
    pub tight: bool,
    pub separators: usize,
    pub padding: Vec<Range<usize>>,
}

impl Quoting {
    /// If `spaced`, the space after each separator is padding too.
    pub fn of(record: &[u8], separator: u8, spaced: bool) -> Self {
        let (mut found, mut start) = (Self::default(), 0);
        let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != separator;
        let past_padding = |at: usize| at + record[at..].iter().take_while(is_padding).count();
        let find = |at: usize, byte| record[at..].iter().position(|b| *b == byte).map(|n| at + n);
        loop {
            let mut at = past_padding(start);
            let is_quoted = record.get(at) == Some(&b'"');
            if is_quoted {
                found.pad(start..at);
                // A doubled quote closes and opens again.
                while record.get(at) == Some(&b'"') {
                    let Some(closing) = find(at + 1, b'"') else {
                        return Self { unclosed: true, ..found };
                    };
                    at = closing + 1;
                }
                let closed = at;
                at = past_padding(closed);
                found.pad(closed..at);
            } else if spaced && start > 0 {
                found.pad(start..at.min(start + 1));
            }
            let end = find(at, separator).unwrap_or(record.len());
            found.stray |= record[at..end].iter().any(|byte| is_quoted || is_line_end(byte));
            let Some(next) = record.get(end + 1) else { return found };
            found.tight |= *next != b' ';
            found.separators += 1;
            start = end + 1;
        }
    }

    fn pad(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.padding.push(range);
        }
    }

    pub fn is_sound(&self) -> bool {
        !self.stray && !self.unclosed
    }
}

pub(super) fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .flexible(true)
        .buffer_capacity(1 << 16)
        .from_reader(text);
    // Otherwise it keeps copies of the first record, however large.
    reader.set_headers(StringRecord::new());
    reader
}

/// For single records. It is used again, as a reader takes long to build.
pub(super) struct Parser {
    pub separator: u8,
    reader: csv::Reader<Cursor<Vec<u8>>>,
    record: StringRecord,
}

impl Parser {
    pub fn new(separator: u8) -> Self {
        Self {
            separator,
            reader: reader(Cursor::default(), separator),
            record: StringRecord::new(),
        }
    }

    pub fn row(&mut self, line: u32, raw: &[u8], padding: &[Range<usize>]) -> Result<Row> {
        let (text, mut from) = (self.reader.get_mut().get_mut(), 0);
        text.clear();
        for range in padding {
            text.extend(&raw[from..range.start]);
            from = range.end;
        }
        text.extend(&raw[from..]);
        self.reader.seek_raw(SeekFrom::Start(0), csv::Position::new()).map_err(unwrap_error)?;
        self.reader.read_record(&mut self.record).map_err(unwrap_error)?;
        row_of(line, self.record.iter())
    }

    /// Of a row that has one text, which is one sound record.
    pub fn fields_in(&mut self, row: &Row) -> Option<Vec<Cell>> {
        let ([Cell::Text(text)], None) = (&row.cells[..row.extent()], row.flaw) else {
            return None;
        };
        let raw = text.trim_matches(['\u{feff}', '\r', '\n']).as_bytes();
        let mut quoting = Quoting::of(raw, self.separator, false);
        if !quoting.tight && !quoting.padding.is_empty() {
            quoting = Quoting::of(raw, self.separator, true);
        }
        let row = quoting.is_sound().then(|| self.row(row.line, raw, &quoting.padding))?;
        row.ok().map(|row| row.cells)
    }
}

pub(super) fn row_of<'a>(line: u32, mut fields: impl Iterator<Item = &'a str>) -> Result<Row> {
    let mut cells = Vec::with_capacity(fields.size_hint().0.min(MAX_COLUMNS));
    cells.extend(fields.by_ref().take(MAX_COLUMNS).map(Cell::of_field));
    if fields.any(|field| !field.trim().is_empty()) {
        return Err(too_many_columns(line));
    }
    Ok(Row::new(line, cells))
}

pub(super) fn unwrap_error(error: csv::Error) -> Error {
    let text = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        _ => Error::Unusable(text),
    }
}
