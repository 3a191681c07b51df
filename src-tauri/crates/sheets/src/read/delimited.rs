//! CSV and its relatives.
//!
//! The csv crate never fails: it drops stray quotes, and an unclosed one swallows the rest of the
//! file. So each record's own text is kept, to check its quoting and to count its lines.
//! Nor does it know padding around quotes, so a record that has any is parsed again without it.

use std::io::{self, Read};

use super::budget::{MAX_ROW_BYTES, too_long, too_many_columns};
use super::decode::LineCounter;
use super::record::{Parser, Quoting, is_line_end, reader, row_of, unwrap_error};
use super::{Separator, Visit};
use crate::{Error, Result, Row};

/// With which programs of the DOS era end a file.
const END_OF_FILE_MARK: &[u8] = b"\x1A";
/// It starts a later line where two files were joined.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Far more than the empty ones with which a spreadsheet may pad a line.
const MAX_FIELDS: usize = 100_000;
const STRAY_QUOTE: &str = "A value has text after its closing quote, or lacks that quote. Put the \
                           whole value in quotes, and double the quotes inside it.";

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

pub(super) fn read(text: impl Read, separator: Separator, visit: Visit) -> Result<()> {
    let separator = separator.byte();
    let tee = Tee { text, kept: Vec::new(), taken: 0, separator, overflow: None };
    let (mut reader, mut parser) = (reader(tee, separator), Parser::new(separator));
    let (mut record, mut lines) = (csv::StringRecord::new(), LineCounter::default());
    let (mut position, mut fields_above, mut left_open) = (0, 0, None);
    let (mut most_separators, mut header_is_spaced, mut pads_quotes) = (0, false, false);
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
        let has_mark = raw.starts_with(BYTE_ORDER_MARK);
        let raw = raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw);
        let has_quote = raw.contains(&b'"');
        if raw.is_empty() {
            continue;
        } else if let Some(line) = left_open.filter(|_| has_quote) {
            return Err(unclosed(line, true));
        }
        let mut quoting = Quoting::default();
        if has_quote || header_is_spaced && pads_quotes || record.len() > most_separators + 1 {
            quoting = Quoting::of(raw, separator, false);
            // `Row::is_spaced` cannot see the space before a quote, so `a, "b", c` loses its spaces
            // here. The first of the widest records is taken for the header.
            if quoting.separators > most_separators {
                (most_separators, header_is_spaced) = (quoting.separators, !quoting.tight);
            }
            pads_quotes |= !quoting.tight && !quoting.padding.is_empty();
            if header_is_spaced && pads_quotes && !quoting.tight {
                quoting = Quoting::of(raw, separator, true);
            }
        }
        let is_padded = has_mark || !quoting.padding.is_empty();
        // The crate ends a record inside a padded quote, so the next ones may be its value's rest.
        let is_open = |part: &[u8]| {
            part.trim_ascii().starts_with(b"\"")
                && part.split(|byte| *byte == b'"').count() % 2 == 0
        };
        if is_padded
            && (quoting.unclosed
                || quoting.stray && raw.split(|byte| *byte == separator).any(is_open))
        {
            left_open = Some(line);
        }
        let is_flawed = quoting.stray || is_padded && quoting.unclosed;
        if is_flawed && raw.iter().any(is_line_end)
            || quoting.unclosed && may_hold_rows(raw, separator, fields_above)
        {
            return Err(unclosed(line, is_padded));
        } else if let Some(refusal) = tee.overflow {
            return Err(refusal(line));
        }

        let mut row = if is_flawed {
            let raw = String::from_utf8_lossy(raw);
            Row { flaw: Some(STRAY_QUOTE), ..row_of(line, raw.split(char::from(separator)))? }
        } else if is_padded {
            parser.row(line, raw, &quoting.padding)?
        } else {
            Row { cut_short: quoting.unclosed, ..row_of(line, record.iter())? }
        };
        // Saving lines of CSV from column A, Excel quotes only those that have quotes in them.
        if let ([cell], false, 2..) = (&row.cells[..], row.cut_short, fields_above)
            && cell.text().split(char::from(separator)).any(|part| part.starts_with('"'))
            && let Some(cells) = parser.fields_in(&row).filter(|cells| cells.len() == fields_above)
        {
            row.cells = cells;
        }
        // Many whole files lack the last line end, so that alone says nothing.
        row.cut_short |= !is_ended && line == next_line && row.cells.len() < fields_above;
        fields_above = if is_flawed { record.len().min(row.cells.len()) } else { row.cells.len() };
        if !visit(row)? {
            return Ok(());
        }
    }
    if reader.get_ref().overflow.is_some() {
        return Err(Error::TooLarge("it has more than 16 MB of empty lines in a row".into()));
    }
    Ok(())
}

/// Whether the later lines of a record could be rows that its open quote has swallowed.
fn may_hold_rows(record: &[u8], separator: u8, fields_above: usize) -> bool {
    let later_lines = record.iter().position(is_line_end).map(|end| &record[end..]);
    later_lines.is_some_and(|lines| fields_above <= 1 || lines.contains(&separator))
}

fn unclosed(line: u32, is_padded: bool) -> Error {
    let advice = if is_padded { ", or has blanks beside it that must be removed" } else { "" };
    Error::Unusable(format!(
        "a quote that opens on line {line} is not closed where its value ends{advice}"
    ))
}
