//! CSV and its relatives.
//!
//! The csv crate never fails: it drops stray quotes, and an unclosed one swallows the rest of the
//! file. So each record's own text is kept, to check its quoting and to count its lines.

use std::io::{self, Read};

use super::budget::{MAX_ROW_BYTES, too_long, too_many_columns};
use super::decode::LineCounter;
use super::{Separator, Visit};
use crate::{Cell, Error, MAX_COLUMNS, Result, Row};

/// With which programs of the DOS era end a file.
const END_OF_FILE_MARK: &[u8] = b"\x1A";
/// Far more than the empty ones with which a spreadsheet may pad a line.
const MAX_FIELDS: usize = 100_000;
const STRAY_QUOTE: &str = "A value has text after its closing quote. Put the whole value in \
                           quotes, and double the quotes inside it.";

/// Remembers what has been read until it is taken.
struct Tee<R> {
    text: R,
    kept: Vec<u8>,
    taken: usize,
    separator: u8,
    /// The refusal of a record for which it has ended the input early, so that it comes out.
    overflow: Option<fn(u32) -> Error>,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.drain(..std::mem::take(&mut self.taken));
        let before = self.kept.len();
        if before > MAX_ROW_BYTES {
            self.overflow = Some(too_long);
        }
        let count = if self.overflow.is_some() { 0 } else { self.text.read(buffer)? };
        self.kept.extend_from_slice(&buffer[..count]);
        // Each field takes eight bytes more, so they are counted whenever a long record doubles.
        if before > MAX_FIELDS && self.kept.len().ilog2() > before.ilog2() {
            let unquoted = self.kept.split(|byte| *byte == b'"').step_by(2).flatten();
            if unquoted.filter(|byte| **byte == self.separator).count() > MAX_FIELDS {
                self.overflow = Some(too_many_columns);
            }
        }
        Ok(count)
    }
}

pub(super) fn declared(start: &[u8]) -> Option<Separator> {
    let line = start.split(is_line_end).next()?.to_ascii_lowercase();
    let named = line.strip_prefix(b"\"").unwrap_or(&line).strip_prefix(b"sep=")?;
    Separator::ALL.into_iter().find(|separator| named.first() == Some(&separator.byte()))
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

pub(super) fn read(text: impl Read, separator: Separator, visit: Visit) -> Result<()> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator.byte()).flexible(true).from_reader(Tee {
            text,
            kept: Vec::new(),
            taken: 0,
            separator: separator.byte(),
            overflow: None,
        });
    // Otherwise it keeps copies of the first record, however large.
    reader.set_headers(csv::StringRecord::new());
    let mut record = csv::StringRecord::new();
    let mut lines = LineCounter::default();
    let (mut position, mut fields_above) = (0, 0);
    while reader.read_record(&mut record).map_err(unwrap_error)? {
        let end = reader.position().byte();
        let tee = reader.get_mut();
        let start = tee.taken;
        tee.taken += (end - std::mem::replace(&mut position, end)) as usize;
        let raw = &tee.kept[start..tee.taken];
        let (gap, raw) = raw.split_at(raw.iter().take_while(|byte| is_line_end(byte)).count());
        let next_line = lines.line();
        lines.pass(gap);
        let line = lines.line();
        lines.pass(raw);
        if line == 1 && declared(raw).is_some() || raw == END_OF_FILE_MARK {
            continue;
        }

        let is_ended = raw.last().is_some_and(is_line_end);
        let raw = &raw[..raw.len() - raw.iter().rev().take_while(|byte| is_line_end(byte)).count()];
        let mut row = match quoting(raw, separator.byte()) {
            Quoting::Unclosed if may_hold_rows(raw, separator, fields_above) => {
                return Err(unclosed(line));
            }
            Quoting::Stray if raw.iter().any(is_line_end) => return Err(unclosed(line)),
            _ if let Some(refusal) = tee.overflow => return Err(refusal(line)),
            Quoting::Sound => row_of(line, record.iter())?,
            Quoting::Unclosed => Row { cut_short: true, ..row_of(line, record.iter())? },
            Quoting::Stray => {
                let raw = String::from_utf8_lossy(raw);
                let row = row_of(line, raw.split(char::from(separator.byte())))?;
                Row { flaw: Some(STRAY_QUOTE), ..row }
            }
        };
        // Many whole files lack the last line end, so that alone says nothing.
        row.cut_short |= !is_ended && line == next_line && record.len() < fields_above;
        fields_above = record.len();
        if !visit(row)? {
            return Ok(());
        }
    }
    if reader.get_ref().overflow.is_some() {
        return Err(Error::TooLarge("it has more than 16 MB of empty lines in a row".into()));
    }
    Ok(())
}

fn row_of<'a>(line: u32, mut fields: impl Iterator<Item = &'a str>) -> Result<Row> {
    let mut cells = Vec::with_capacity(fields.size_hint().0.min(MAX_COLUMNS));
    cells.extend(fields.by_ref().take(MAX_COLUMNS).map(Cell::of_field));
    if fields.any(|field| !field.trim().is_empty()) {
        return Err(too_many_columns(line));
    }
    Ok(Row::new(line, cells))
}

/// Whether the later lines of a record could be rows that its open quote has swallowed.
fn may_hold_rows(record: &[u8], separator: Separator, fields_above: usize) -> bool {
    let later_lines = record.iter().position(is_line_end).map(|end| &record[end..]);
    later_lines.is_some_and(|lines| fields_above <= 1 || lines.contains(&separator.byte()))
}

fn unclosed(line: u32) -> Error {
    Error::Unusable(format!("a quote that opens on line {line} is not closed where its value ends"))
}

fn unwrap_error(error: csv::Error) -> Error {
    let text = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        _ => Error::Unusable(text),
    }
}

enum Quoting {
    Sound,
    Stray,
    Unclosed,
}

fn quoting(record: &[u8], separator: u8) -> Quoting {
    enum At {
        FieldStart,
        Plain,
        Quoted,
        AfterQuote,
    }
    if !record.contains(&b'"') {
        return Quoting::Sound;
    }
    let mut at = At::FieldStart;
    for &byte in record {
        at = match (at, byte) {
            (At::Quoted, b'"') => At::AfterQuote,
            (At::Quoted, _) | (At::FieldStart | At::AfterQuote, b'"') => At::Quoted,
            _ if byte == separator => At::FieldStart,
            (At::AfterQuote, _) => return Quoting::Stray,
            _ => At::Plain,
        };
    }
    if matches!(at, At::Quoted) { Quoting::Unclosed } else { Quoting::Sound }
}
