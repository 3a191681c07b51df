//! Finding the table in a file: its separator and its header row.

use std::collections::HashMap;

use crate::{Cell, Reading, Result, Row, Separator, Source};

/// Titles are short and the table is long, so its shape shows within this many rows.
const ROWS_SAMPLED: usize = 60;

#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    pub row: Row,
    /// False when the row looks like a case, which would be lost if it were taken for names.
    pub certain: bool,
}

impl Source {
    pub fn first_rows(&self, reading: &Reading) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.read(reading, &mut |row| {
            rows.push(row);
            Ok(rows.len() < ROWS_SAMPLED)
        })?;
        Ok(rows)
    }
}

/// The separator under which the first rows look most like one table.
/// `is_known` tells the column names that the caller expects.
pub fn find_separator(
    source: &Source,
    reading: &Reading,
    is_known: &dyn Fn(&str) -> bool,
) -> Separator {
    if let Some(declared) = source.declared_separator(reading) {
        return declared;
    }
    let score = |separator| {
        let rows = source.first_rows(&Reading { separator, ..reading.clone() }).ok()?;
        let header = find_header(&rows, is_known)?.row;
        let width = header.cells.len();
        let alike = rows.iter().filter(|row| row.cells.len() == width && row.flaw.is_none());
        (width > 1).then(|| (known_names(&header, is_known), alike.count(), width))
    };
    // A tie goes to the later one, as commas are the likeliest to be part of the values.
    [Separator::Comma, Separator::Bar, Separator::Semicolon, Separator::Tab]
        .into_iter()
        .filter_map(|separator| Some((score(separator)?, separator)))
        .max_by_key(|(score, _)| *score)
        .map_or(Separator::Comma, |(_, separator)| separator)
}

/// The first row that is not a title. None only if there are no rows.
pub fn find_header(rows: &[Row], is_known: &dyn Fn(&str) -> bool) -> Option<Header> {
    let first = rows.first()?;
    let width = usual_extent(rows);
    let is_title = |index: usize| {
        let row = &rows[index];
        let set_apart = rows.get(index + 1).is_some_and(|next| next.line > row.line + 1);
        let (filled, narrow) = (row.filled().count(), row.extent() < width);
        let names_columns = known_names(row, is_known) > usize::from(set_apart);
        let lone = filled == 1 && rows.iter().filter(|row| row.filled().count() > 1).count() > 1;
        !names_columns && (lone || narrow && (filled <= 2 || set_apart))
    };
    let after_titles = (0..rows.len()).find(|index| !is_title(*index)).filter(|index| {
        // "Name" above "Smith, John" has the shape of a title too, so a later header needs proof.
        let (row, below) = (&rows[*index], &rows[index + 1..]);
        let proof = width > 2
            || row.line as usize > first.line as usize + index
            || first.cells.len() >= width
            || below.iter().flat_map(Row::filled).any(Cell::is_figure);
        known_names(row, is_known) > 0 || proof && !looks_like_data(row, below)
    });
    let index = after_titles.unwrap_or(0);
    let (row, below) = (&rows[index], &rows[index + 1..]);
    let certain = known_names(row, is_known) > 0 || !looks_like_data(row, below);
    Some(Header { row: row.clone(), certain })
}

fn known_names(row: &Row, is_known: &dyn Fn(&str) -> bool) -> usize {
    row.filled().filter(|cell| is_known(cell.text())).count()
}

fn usual_extent(rows: &[Row]) -> usize {
    let mut counts = HashMap::new();
    for row in rows {
        *counts.entry(row.extent()).or_insert(0) += 1;
    }
    // Weighted by width, so that a few title lines do not outvote a short table.
    counts.into_iter().max_by_key(|(extent, count)| (count * extent, *extent)).map_or(0, |(e, _)| e)
}

/// Holds a figure other than a year, or a code shaped like the one below it (`INV-1`, `INV-2`).
fn looks_like_data(row: &Row, below: &[Row]) -> bool {
    let shape = |cell: &Cell| cell.text().replace(|c: char| c.is_ascii_digit(), "");
    row.cells.iter().enumerate().any(|(column, cell)| {
        let is_year =
            cell.text().trim().parse().is_ok_and(|year: u32| (1990..2100).contains(&year));
        let under = below.first().and_then(|next| next.cells.get(column));
        let is_code = !cell.is_figure()
            && shape(cell) != cell.text()
            && under.is_some_and(|under| under != cell && shape(under) == shape(cell));
        is_code || cell.is_figure() && !is_year
    })
}
