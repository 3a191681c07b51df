//! Tables with each line of CSV in one field: wholly quoted, or in column A of a workbook.
//!
//! They are split only if a header and each of the first rows give the same number of fields.

use super::record::Parser;
use super::{Separator, Visit, sample};
use crate::{Cell, Result, Row};

const NO_LINE: &str = "The other rows have a whole line of CSV in their first cell, and this one \
                       cannot be split like them. Check its quotes, and its other cells.";

/// Of several `separators` that fit, the last counts.
pub(super) fn split(
    separators: &[Separator],
    read: impl FnOnce(Visit) -> Result<()>,
    visit: Visit,
) -> Result<()> {
    let decide = |rows: &[Row]| separators.iter().rev().find_map(|separator| fit(rows, *separator));
    sample::amended(read, decide, split_row, visit)
}

/// With the number of fields.
fn fit(rows: &[Row], separator: Separator) -> Option<(Parser, usize)> {
    let [header, _, ..] = rows else { return None };
    let mut parser = Parser::new(separator.byte());
    let names = Row::new(header.line, parser.fields_in(header)?);
    let width = names.cells.len();
    // `Smith, John` is one value, and so is `Name, first name`.
    let is_phrase = separator == Separator::Comma && width == 2 && names.is_spaced();
    let is_header = names.filled().count() > 1 && !names.filled().any(Cell::is_figure);
    let is_even = |row| parser.fields_in(row).is_some_and(|fields| fields.len() == width);
    (is_header && !is_phrase && rows.iter().all(is_even)).then_some((parser, width))
}

fn split_row(row: &mut Row, (parser, width): &mut (Parser, usize)) {
    let separator = char::from(parser.separator);
    // A field too many may have shifted the others.
    if let Some(cells) = parser.fields_in(row).filter(|cells| cells.len() <= *width) {
        row.cells = cells;
    } else if row.cells.first().is_some_and(|cell| cell.text().contains(separator)) {
        row.flaw = row.flaw.or(Some(NO_LINE));
    }
}
