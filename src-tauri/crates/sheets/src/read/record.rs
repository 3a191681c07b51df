//! Where the fields of one record of delimited text are.
//!
//! The csv crate is not used: it drops stray quotes without a word, and knows no padding around them.

use std::ops::Range;

use super::budget::too_many_columns;
use crate::{Cell, MAX_COLUMNS, Result, Row};

/// Far more than the empty ones with which a spreadsheet may pad a line.
const MAX_FIELDS: usize = 100_000;
const STRAY_QUOTE: &str = "A value has text after its closing quote. Put the whole \
                                      value in quotes, and double the quotes inside it.";

#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quoting {
    #[default]
    Sound,
    Unclosed,
    Stray,
}

struct Field {
    /// Where it starts, with any padding.
    start: usize,
    value: Range<usize>,
}

impl Field {
    fn is_quoted(&self) -> bool {
        self.value.start > self.start
    }
}

#[derive(Default)]
pub(super) struct Record {
    fields: Vec<Field>,
    /// Without its line end.
    pub length: usize,
    pub quoting: Quoting,
    /// Text after the end of what it was found in could change it.
    pub may_go_on: bool,
}

pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

impl Record {
    /// Becomes the record with which `text` starts.
    pub fn find(&mut self, text: &[u8], separator: u8, line: u32) -> Result<()> {
        self.fields.clear();
        (self.quoting, self.may_go_on) = (Quoting::Sound, false);
        let ends_field = |byte: &u8| *byte == separator || is_line_end(byte);
        let is_text = |byte: &u8| *byte == separator || !matches!(byte, b' ' | b'\t');
        let mut start = 0;
        loop {
            let (opening, mut value) = (seek(text, start, is_text), None);
            let mut end = start;
            if text.get(opening) == Some(&b'"') {
                let closing = closing_quote(text, opening);
                let after = seek(text, closing + 1, is_text);
                self.may_go_on |= after == text.len();
                let quoting = match text.get(after) {
                    _ if closing == text.len() => Quoting::Unclosed,
                    Some(byte) if !ends_field(byte) => Quoting::Stray,
                    _ => Quoting::Sound,
                };
                // After a blank, a quote that encloses no whole value is part of the text.
                if opening == start || quoting == Quoting::Sound {
                    (value, end) = (Some(opening + 1..closing), after);
                    self.quoting = self.quoting.max(quoting);
                }
            }
            end = seek(text, end, ends_field);
            self.fields.push(Field { start, value: value.unwrap_or(start..end) });
            if self.fields.len() > MAX_FIELDS {
                return Err(too_many_columns(line));
            }
            if text.get(end) != Some(&separator) {
                self.length = end;
                self.may_go_on |= end == text.len();
                return Ok(());
            }
            start = end + 1;
        }
    }

    pub fn width(&self) -> usize {
        self.fields.len()
    }

    /// Whether a space follows every separator, as in `a, b, c`.
    pub fn is_spaced(&self, text: &str) -> bool {
        self.fields[1..].iter().all(|field| text[field.start..].starts_with(' '))
    }

    pub fn has_padded_quote(&self) -> bool {
        self.fields[1..].iter().any(|field| field.value.start > field.start + 1)
    }

    /// `spaced` drops the space after each separator.
    pub fn row(&self, text: &str, separator: u8, line: u32, spaced: bool) -> Result<Row> {
        if self.quoting == Quoting::Stray {
            let cells = text.trim_ascii_end().split(char::from(separator)).map(Cell::of_field);
            return Ok(Row { flaw: Some(STRAY_QUOTE), ..row_of(line, cells)? });
        }
        let cells = self.fields.iter().map(|field| match &text[field.value.clone()] {
            value if !field.is_quoted() => {
                Cell::of_field(&value[usize::from(spaced && field.start > 0)..])
            }
            value if value.contains('"') => Cell::of_field(&value.replace("\"\"", "\"")),
            value => Cell::of_field(value),
        });
        Ok(Row { cut_short: self.quoting == Quoting::Unclosed, ..row_of(line, cells)? })
    }
}

/// The first such byte from a position on, or the end.
fn seek(text: &[u8], from: usize, test: impl Fn(&u8) -> bool) -> usize {
    let rest = text.get(from..).unwrap_or_default();
    rest.iter().position(test).map_or(text.len(), |offset| from + offset)
}

fn closing_quote(text: &[u8], opening: usize) -> usize {
    let mut quote = seek(text, opening + 1, |byte| *byte == b'"');
    while text.get(quote + 1) == Some(&b'"') {
        quote = seek(text, quote + 2, |byte| *byte == b'"');
    }
    quote
}

fn row_of(line: u32, mut fields: impl Iterator<Item = Cell>) -> Result<Row> {
    let mut cells = Vec::with_capacity(fields.size_hint().0.min(MAX_COLUMNS));
    cells.extend(fields.by_ref().take(MAX_COLUMNS));
    if fields.any(|cell| !cell.is_blank()) {
        return Err(too_many_columns(line));
    }
    Ok(Row::new(line, cells))
}
