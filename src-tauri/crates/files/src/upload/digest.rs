//! Knowing a row again. It errs towards taking two rows for
//! one, which only makes Worktray ask. Saving a file again may change its spaces,
//! its zeros, the spelling of its dates, and the order and the names of its columns.

use std::num::Wrapping;

use worktray_engine::{Corrected, RowDigest, RowDigests, fold};
use worktray_sheets::Cell;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::amounts::{Amount, Readings, currency_of, date_parts};
use super::columns::Column;
use super::options::ColumnRole;

pub(crate) struct Digester<'a> {
    /// Each with a hash of its name and of its heading.
    columns: Vec<(&'a Column, u64, u64)>,
    rows: Vec<(RowDigest, u32)>,
    /// Of all cells as they came, whatever was left out or corrected, and of the references as they are stored.
    sheet: u64,
    references: u64,
}

fn hash_of_name(name: &str) -> u64 {
    xxh3_64(fold(name.trim()).as_bytes())
}

fn mixed(hash: u64, seed: u64) -> u64 {
    xxh3_64_with_seed(&hash.to_le_bytes(), seed)
}

impl<'a> Digester<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        let columns =
            columns.iter().map(|it| (it, hash_of_name(&it.name), hash_of_name(&it.heading)));
        Self { columns: columns.collect(), rows: Vec::new(), sheet: 0, references: 0 }
    }

    /// Takes a cell for each column. Their hashes are added up, so that their order does not count.
    pub fn add<'b>(
        &mut self,
        line: u32,
        cells: impl Iterator<Item = (&'b Cell, Readings)>,
        corrected: Option<&Corrected>,
    ) {
        let [mut values, mut by_name, mut as_sent, mut reference] = [Wrapping(0_u64); 4];
        for ((cell, amount), (column, name, heading)) in cells.zip(&self.columns) {
            let value = hash_of(cell, amount);
            let before = corrected.and_then(|it| it.before.get(&column.name));
            let sent =
                before.map_or(value, |was| hash_of(&was.as_str().into(), Amount::of_text(was)));
            as_sent += sent.map_or(0, |sent| mixed(sent, *heading));
            let Some(value) = value.filter(|_| column.role != ColumnRole::LeaveOut) else {
                continue;
            };
            values += value;
            by_name += mixed(value, *name);
            if column.role == ColumnRole::Reference {
                reference += xxh3_64(cell.text().trim().as_bytes());
            }
        }
        self.sheet = self.sheet.wrapping_add(mixed(as_sent.0, 0));
        self.references = self.references.wrapping_add(reference.0);
        self.rows.push((RowDigest::new(values.0, by_name.0), line));
    }

    pub fn finish(mut self, is_case: impl Fn(u32) -> bool) -> RowDigests {
        self.rows.retain(|(_, line)| is_case(*line));
        let named = self
            .columns
            .iter()
            .filter(|(it, ..)| it.role != ColumnRole::LeaveOut && !it.heading.trim().is_empty());
        let names = named.map(|(_, name, _)| *name).fold(0, u64::wrapping_add);
        RowDigests::new([names, self.sheet, self.references], self.rows)
    }
}

/// Stored digests depend on this, so a change makes earlier rows unknown.
fn hash_of(cell: &Cell, amount: Readings) -> Option<u64> {
    let text = Some(cell.text().trim()).filter(|text| !text.is_empty())?;
    // A number cell must come to what its text in a CSV file does.
    let [point, comma] = if matches!(cell, Cell::Text(_)) { amount } else { Amount::of_text(text) };
    Some(if let Some(amount) = point.into_iter().chain(comma).reduce(Amount::larger) {
        let currency = currency_of(cell).map_or(0, |currency| xxh3_64(currency.as_bytes()));
        xxh3_64_with_seed(&amount.to_bytes(), currency)
    } else if let Some((mut parts, time)) = date_parts(text) {
        parts.sort_unstable();
        let time = time.trim_end_matches(":00").trim_start_matches('0');
        xxh3_64_with_seed(time.as_bytes(), xxh3_64(&parts))
    } else {
        xxh3_64(text.as_bytes())
    })
}
