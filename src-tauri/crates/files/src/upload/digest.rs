//! Knowing a row again, in a queue without unique references. It errs towards taking two rows for
//! one, which only makes Worktray ask. Saving a file again may change its spaces,
//! its zeros, the spelling of its dates, and the order and the names of its columns.

use worktray_engine::{RowDigest, RowDigests, fold};
use worktray_sheets::Cell;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::amounts::{Amount, Readings, currency_of, date_parts};
use super::columns::Column;
use super::options::ColumnRole;

pub(crate) struct Digester {
    /// For each column, a hash of its name. None if it is left out.
    names: Vec<Option<u64>>,
    rows: Vec<(RowDigest, u32)>,
}

fn name_of(column: &Column) -> Option<u64> {
    (column.role != ColumnRole::LeaveOut).then(|| xxh3_64(fold(&column.name).as_bytes()))
}

impl Digester {
    pub fn new(columns: &[Column]) -> Self {
        Self { names: columns.iter().map(name_of).collect(), rows: Vec::new() }
    }

    /// Takes a cell for each column. Their hashes are added up, so that their order does not count.
    pub fn add<'a>(&mut self, line: u32, cells: impl Iterator<Item = (&'a Cell, Readings)>) {
        let (mut values, mut by_name) = (0_u64, 0_u64);
        for ((cell, amount), name) in cells.zip(&self.names) {
            let Some(name) = name.filter(|_| !cell.is_blank()) else { continue };
            let value = hash_of(cell, amount);
            values = values.wrapping_add(value);
            by_name = by_name.wrapping_add(xxh3_64_with_seed(&value.to_le_bytes(), name));
        }
        self.rows.push((RowDigest::new(values, by_name), line));
    }

    /// `columns` may lack the empty ones.
    pub fn finish(mut self, columns: &[Column], is_case: impl Fn(u32) -> bool) -> RowDigests {
        self.rows.retain(|(_, line)| is_case(*line));
        RowDigests::new(columns.iter().filter_map(name_of).fold(0, u64::wrapping_add), self.rows)
    }
}

/// Stored digests depend on this, so a change makes earlier rows unknown.
fn hash_of(cell: &Cell, amount: Readings) -> u64 {
    let text = cell.text().trim();
    // A number cell must come to what its text in a CSV file does.
    let [point, comma] = if matches!(cell, Cell::Text(_)) { amount } else { Amount::of_text(text) };
    if let Some(amount) = point.into_iter().chain(comma).reduce(Amount::larger) {
        let currency = currency_of(cell).map_or(0, |currency| xxh3_64(currency.as_bytes()));
        xxh3_64_with_seed(&amount.to_bytes(), currency)
    } else if let Some((mut parts, time)) = date_parts(text) {
        parts.sort_unstable();
        xxh3_64_with_seed(
            time.trim_end_matches(":00").trim_start_matches('0').as_bytes(),
            xxh3_64(&parts),
        )
    } else {
        xxh3_64(text.as_bytes())
    }
}
