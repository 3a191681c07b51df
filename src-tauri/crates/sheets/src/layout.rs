//! Finding the table in a file: its separator and its header.

use std::collections::HashMap;

use crate::{Cell, Reading, Result, Row, Separator, Source};

/// Titles are short and the table is long, so its shape shows within this many rows.
const ROWS_SAMPLED: usize = 60;

/// Tells the column names that the caller expects.
type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    pub row: Row,
    /// If the file does not decide it, the lines that could be the header.
    pub in_doubt: Vec<u32>,
}

impl Source {
    pub fn first_rows(&self, reading: &Reading) -> Result<Vec<Row>> {
        self.rows_from(reading, 0)
    }

    /// The first rows from this line on.
    pub fn rows_from(&self, reading: &Reading, line: u32) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.read(reading, &mut |row| {
            rows.extend(Some(row).filter(|row| row.line >= line));
            Ok(rows.len() < ROWS_SAMPLED)
        })?;
        Ok(rows)
    }
}

/// The separator under which the first rows look most like one table.
pub fn find_separator(source: &Source, reading: &Reading, is_known: IsKnown) -> Separator {
    if let Some(declared) = source.declared_separator(reading) {
        return declared;
    }
    let fit = |separator| {
        // The rows above a fault count, or a wrong separator would win by not meeting it.
        let mut rows = Vec::new();
        let _ = source.read(&Reading { separator, ..reading.clone() }, &mut |row| {
            rows.push(row);
            Ok(rows.len() < ROWS_SAMPLED)
        });
        let header = find_header(&rows, is_known)?.row;
        let width = header.cells.len();
        let alike = rows.iter().filter(|row| row.cells.len() == width && row.flaw.is_none());
        // Padding, or a mark that ends each line, cuts beside the real separator or cuts off nothing.
        let is_whole =
            |name: &Cell| name.text().trim().trim_matches([',', ';', '|']) == name.text().trim();
        let cuts_names = header.filled().count() > 1 && header.filled().all(is_whole);
        let score = (known_names(&header, is_known), alike.count(), cuts_names, width);
        (width > 1).then_some((separator, header.line, score))
    };
    // From the likeliest to be part of the values to the least likely. So where a later one splits
    // the same header and as many rows evenly, that is no chance, however few fields it makes.
    [Separator::Comma, Separator::Bar, Separator::Semicolon, Separator::Tab]
        .into_iter()
        .filter_map(fit)
        .reduce(|best, later| {
            let (_, best_line, best_score @ (best_known, best_alike, ..)) = best;
            let (_, line, score @ (known, alike, cuts_names, _)) = later;
            let is_as_even = cuts_names && line <= best_line && alike >= best_alike;
            // One known name may be a piece of another, as in `Name, first name`.
            if is_as_even && known + 1 >= best_known || score >= best_score { later } else { best }
        })
        .map_or(Separator::Comma, |(separator, ..)| separator)
}

/// None only if there are no rows.
pub fn find_header(rows: &[Row], is_known: IsKnown) -> Option<Header> {
    rows.first()?;
    let (index, in_doubt) = match by_names(rows, is_known) {
        Some(index) => (index, Vec::new()),
        None => by_shape(rows),
    };
    // Under a row of groups, the names alone may not tell the columns apart.
    let grouped = index > 0 && !has_own_names(&rows[index]) && spans_two_rows(&rows[index - 1..]);
    Some(Header { row: rows[index - usize::from(grouped)].clone(), in_doubt })
}

/// Of the rows above the first case, the one that names most of the expected columns.
fn by_names(rows: &[Row], is_known: IsKnown) -> Option<usize> {
    let width = usual_width(rows);
    let named = (0..rows.len()).filter_map(|index| {
        let (row, known) = (&rows[index], known_names(&rows[index], is_known));
        // "Reference: 2027-04" is a title, and a case may hold the word "Priority".
        let alone = values(row) * 2 > width || index == 0 && by_shape(rows).0 == 0;
        let cases_above = rows[..index].windows(2).any(|pair| are_two_cases(pair, width));
        let figures = row.filled().filter(|cell| cell.is_figure()).count();
        let is_header =
            known > 1 || known == 1 && alone && !cases_above && (index == 0 || figures == 0);
        is_header.then_some((known, figures == 0, std::cmp::Reverse(index)))
    });
    named.max().map(|(_, _, index)| index.0)
}

fn are_two_cases(pair: &[Row], width: usize) -> bool {
    pair.iter().all(|row| values(row) * 2 > width && looks_like_data(row, &[]))
        && pair[0].cells.iter().map(has_digit).eq(pair[1].cells.iter().map(has_digit))
}

/// The likeliest row, and the lines to choose from unless it is the only one.
fn by_shape(rows: &[Row]) -> (usize, Vec<u32>) {
    let (width, extent) = (usual_width(rows), usual(rows.iter().map(Row::extent)));
    let below = |index: usize| &rows[index + 1..];
    let is_case = |index: usize| looks_like_data(&rows[index], below(index));
    let follows_gap =
        |index: usize| below(index).first().is_some_and(|next| next.line > rows[index].line + 1);
    let is_title = |index: usize| {
        let (row, filled) = (&rows[index], values(&rows[index]));
        let lone = filled == 1 && rows.iter().filter(|row| values(row) > 1).count() > 1;
        let narrow = filled < width && row.extent() < extent && (filled <= 2 || follows_gap(index));
        let above_names = (index + 1..rows.len())
            .find(|later| values(&rows[*later]) * 2 > width)
            .is_some_and(|later| !is_case(later) && labels_figures(&rows[later], below(later)));
        (lone || narrow || filled * 2 <= width && above_names) && !spans_two_rows(&rows[index..])
    };
    let untitled = (0..rows.len()).find(|index| !is_title(*index));
    let after_titles = untitled.filter(|index| {
        // "Name" above "Smith, John" has the shape of a title too, so a later header needs proof.
        extent > 2
            || rows[*index].line as usize > rows[0].line as usize + index
            || rows[0].cells.len() >= extent
            || below(*index).iter().flat_map(Row::filled).any(Cell::is_figure)
    });
    if let (Some(later @ 1..), None) = (untitled, after_titles)
        && rows[later..].iter().filter(|row| row.cells.len() > 1).count() * 2 > rows.len()
    {
        return (later, vec![rows[0].line, rows[later].line]);
    }
    let first = after_titles.unwrap_or(0);
    let second = first + 1 + usize::from(spans_two_rows(&rows[first..]));
    let gaps = (first..rows.len()).filter(|index| follows_gap(*index)).count();
    let rivals = (second..rows.len())
        .take_while(|later| *later < first + 2 || !are_two_cases(&rows[later - 2..*later], width))
        .filter(|later| {
            let after_only_gap =
                gaps == 1 && follows_gap(later - 1) && later - first < below(*later).len() + 1;
            values(&rows[*later]) * 2 > width
                && !is_case(*later)
                && (after_only_gap && !below(*later).is_empty()
                    || labels_figures(&rows[*later], below(*later)))
                // With most of the first one's names, it is a second header.
                && rows[*later].filled().filter(|cell| rows[first].cells.contains(cell)).count() * 2 <= values(&rows[*later])
        });
    let candidates: Vec<_> = std::iter::once(first).chain(rivals).collect();
    match candidates[..] {
        [only] if !is_case(only) => (only, Vec::new()),
        // Below titles, a first row that looks like a case leaves the line above it in the running.
        [only] => (only, rows[only.saturating_sub(1)..=only].iter().map(|row| row.line).collect()),
        _ => (first, candidates.iter().map(|index| rows[*index].line).collect()),
    }
}

/// Whether the first row names groups of columns, and the second the columns in each.
pub fn spans_two_rows(rows: &[Row]) -> bool {
    let [top, sub, below @ ..] = rows else { return false };
    let columns = 0..top.extent().max(sub.extent());
    let is_shared = |column: &usize| text_at(top, *column) == text_at(sub, *column);
    let in_a_group = |column: &usize| {
        let (name, left) = (text_at(top, *column), column.checked_sub(1));
        !text_at(sub, *column).is_empty()
            && left.is_some_and(|left| name.is_empty() || name == text_at(top, left))
    };
    let merged_down =
        columns.clone().any(|column| is_shared(&column) && !text_at(top, column).is_empty());
    let left_to_top =
        columns.clone().any(|c| text_at(sub, c).is_empty() && !text_at(top, c).is_empty());
    sub.line == top.line + 1
        && values(top) > 1
        && !looks_like_data(top, &rows[1..])
        && !looks_like_data(sub, below)
        && columns.clone().any(|column| in_a_group(&column) && !is_shared(&column))
        && (merged_down || labels_figures(sub, below) && (left_to_top || !has_own_names(sub)))
}

/// The names under a header of two rows: "Amount" above "Net" is "Amount Net".
pub fn joined_names(top: &Row, sub: &Row, is_known: IsKnown) -> Vec<String> {
    let mut group = "";
    let name = |column| {
        let (above, own) = (text_at(top, column), text_at(sub, column));
        group = if above.is_empty() { group } else { above };
        let repeated = sub.filled().filter(|cell| cell.text().trim() == own).count() > 1;
        match own {
            "" => above.to_owned(),
            _ if own == group || is_known(own) && !repeated => own.to_owned(),
            _ => format!("{group} {own}").trim().to_owned(),
        }
    };
    (0..top.extent().max(sub.extent())).map(name).collect()
}

fn text_at(row: &Row, column: usize) -> &str {
    row.cells.get(column).map_or("", |cell| cell.text().trim())
}

fn values(row: &Row) -> usize {
    row.filled().count()
}

fn has_own_names(row: &Row) -> bool {
    let names: std::collections::HashSet<_> = row.filled().map(Cell::text).collect();
    names.len() == row.extent()
}

fn known_names(row: &Row, is_known: IsKnown) -> usize {
    let names = row.filled().map(Cell::text).filter(|name| is_known(name));
    names.collect::<std::collections::HashSet<_>>().len()
}

/// How many cells the table's rows fill.
fn usual_width(rows: &[Row]) -> usize {
    usual(rows.iter().map(values))
}

fn usual(widths: impl Iterator<Item = usize>) -> usize {
    let mut counts = HashMap::new();
    for width in widths {
        *counts.entry(width).or_insert(0) += 1;
    }
    // Weighted by width, so that a few title lines do not outvote a short table.
    counts
        .into_iter()
        .max_by_key(|(width, count)| (count * width, *width))
        .map_or(0, |(width, _)| width)
}

pub fn has_digit(cell: &Cell) -> bool {
    cell.text().bytes().any(|byte| byte.is_ascii_digit())
}

/// Has words above the columns of figures and codes, and no such value itself.
fn labels_figures(row: &Row, below: &[Row]) -> bool {
    let of_figures = |column: &usize| {
        let cells = below.iter().filter_map(|row| row.cells.get(*column));
        let is_code = |cell: &Cell| has_digit(cell) && !cell.text().trim().contains(' ');
        cells.filter(|cell| is_code(cell) || cell.is_figure()).count() * 2 > below.len()
    };
    let labels = || (0..row.extent()).filter(of_figures).map(|column| &row.cells[column]);
    // "n/a", "-" and "#N/A" stand in for a figure, and name none.
    let is_name = |cell: &Cell| {
        let mut words = cell.text().split(|c: char| !c.is_alphabetic());
        matches!(cell, Cell::Text(_)) && words.any(|word| word.len() > 1)
    };
    labels().any(is_name) && !labels().any(has_digit)
}

/// Holds a figure other than a year, or a code shaped like the one below it (`INV-1`, `INV-2`).
pub fn looks_like_data(row: &Row, below: &[Row]) -> bool {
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
