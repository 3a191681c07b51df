//! Tables with each line of CSV in one field: wholly quoted, or in column A of a workbook.
//!
//! They are split only if a header and each of the first rows give the same number of fields.

use super::record::{Quoting, Record};
use super::{Separator, Visit};
use crate::{Cell, Result, Row};

const ROWS_SAMPLED: usize = 60;
const NO_LINE: &str = "The other rows have a whole line of CSV in their first cell, and this one \
                       cannot be split like them. Check its quotes, and its other cells.";

/// Of several `separators` that fit, the last counts.
pub(super) fn split(
    separators: &[Separator],
    read: impl FnOnce(Visit) -> Result<()>,
    visit: Visit,
) -> Result<()> {
    // The separators that fit the rows so far, each with its number of fields.
    let mut fitting: Vec<(Separator, usize)> = Vec::new();
    let (mut held, mut is_decided) = (Vec::new(), false);
    let mut pass = |row: Row, fitting: &[(Separator, usize)]| match fitting.last() {
        Some((separator, _)) => visit(split_row(row, *separator)),
        None => visit(row),
    };
    let read = read(&mut |row| {
        if is_decided {
            return pass(row, &fitting);
        }
        if !row.counts() {
            return Ok(true);
        }
        if held.is_empty() {
            let names = |separator: &Separator| Some((*separator, names_in(&row, *separator)?));
            fitting = separators.iter().filter_map(names).collect();
        }
        fitting.retain(|(separator, width)| {
            fields_in(&row, *separator).is_some_and(|fields| fields.len() == *width)
        });
        held.push(row);
        is_decided = fitting.is_empty() || held.len() == ROWS_SAMPLED;
        if is_decided {
            for row in std::mem::take(&mut held) {
                if !pass(row, &fitting)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    });
    if held.len() == 1 {
        fitting.clear();
    }
    for row in held {
        if !pass(row, &fitting)? {
            return Ok(());
        }
    }
    read
}

/// How many names the row's one field holds, if it could be the header of several columns.
fn names_in(row: &Row, separator: Separator) -> Option<usize> {
    let names = Row::new(row.line, fields_in(row, separator)?);
    // `Smith, John` is one value, and so is `Name, first name`.
    let is_phrase = separator == Separator::Comma && names.cells.len() == 2 && names.is_spaced();
    let is_header = names.filled().count() > 1 && !names.filled().any(Cell::is_figure);
    (is_header && !is_phrase).then_some(names.cells.len())
}

/// Of a row that has one text, which is one sound record.
pub(super) fn fields_in(row: &Row, separator: Separator) -> Option<Vec<Cell>> {
    let ([Cell::Text(text)], None) = (&row.cells[..row.extent()], row.flaw) else { return None };
    let (text, mut record) = (text.trim_matches(['\u{feff}', '\r', '\n']), Record::default());
    record.find(text.as_bytes(), separator.byte(), row.line).ok()?;
    let is_sound = record.quoting == Quoting::Sound && record.length == text.len();
    let spaced = record.has_padded_quote() && record.is_spaced(text);
    is_sound
        .then(|| record.row(text, separator.byte(), row.line, spaced))?
        .ok()
        .map(|row| row.cells)
}

fn split_row(mut row: Row, separator: Separator) -> Row {
    let is_line = |cell: &Cell| cell.text().contains(char::from(separator.byte()));
    match fields_in(&row, separator) {
        Some(cells) => row.cells = cells,
        None if row.cells.first().is_some_and(is_line) => row.flaw = row.flaw.or(Some(NO_LINE)),
        None => {}
    }
    row
}
