//! Files whose rows all end with a separator that their header lacks, as banks' often do.
//!
//! An empty field too many is also what an unquoted separator in a value pushes out. So it is
//! dropped only where every one of the first rows has it, and not all of them look split.

use super::{Separator, Visit, sample};
use crate::{Cell, Result, Row};

pub(super) fn without_trailing_separators(
    separator: Separator,
    read: impl FnOnce(Visit) -> Result<()>,
    visit: Visit,
) -> Result<()> {
    let drop_spare = |row: &mut Row, width: &mut usize| {
        if has_spare_field(row, *width) {
            row.cells.pop();
        }
    };
    sample::amended(read, |rows| header_width(rows, separator), drop_spare, visit)
}

fn has_spare_field(row: &Row, width: usize) -> bool {
    row.cells.len() == width + 1 && row.cells[width].is_blank()
}

/// Of the row below which the others have a spare field.
fn header_width(rows: &[Row], separator: Separator) -> Option<usize> {
    let header = rows.windows(2).position(|pair| {
        let width = pair[0].cells.len();
        pair[0].filled().count() == width && has_spare_field(&pair[1], width)
    })?;
    let (width, below) = (rows[header].cells.len(), &rows[header + 1..]);
    let is_case =
        |row: &&Row| row.cells.len() >= width && !row.cut_short && row.cells != rows[header].cells;
    let cases = || below.iter().filter(is_case);
    let all_longer = cases().all(|row| row.cells.len() > width);
    let all_split = separator == Separator::Comma && cases().all(looks_split);
    let is_widest = rows[..header].iter().all(|row| row.extent() <= width);
    (is_widest && all_longer && !all_split).then_some(width)
}

/// As `1,250`, `12,50` and `Smith, John` leave a row. A first field of digits is likelier an id.
fn looks_split(row: &Row) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    let is_split_number = |pair: &[Cell]| {
        let after = pair[1].text().split('.').next().unwrap_or_default();
        is_digits(pair[0].text().trim_start_matches(['-', '$', '€', '£']))
            && is_digits(after)
            && after.len() <= 3
    };
    let later = &row.cells[1..];
    later.windows(2).any(is_split_number)
        || later.iter().any(|cell| cell.text().starts_with(' ') && !cell.is_blank())
}
