//! Bounds on what a file may grow to, since repeats and compression let a small one hold a lot.

use crate::{Cell, Error, MAX_BYTES, Result, Row};

/// A row as its file spells it, and the text of its cells.
pub(super) const MAX_ROW_BYTES: usize = 16 << 20;

const ALWAYS_ALLOWED_BYTES: u64 = 64 << 20;
/// Real workbooks unpack to between 5 and 50 times their size.
const GROWTH: u64 = 200;
/// For what stays in memory while the rows are read.
const GROWTH_IN_MEMORY: u64 = 40;
/// Blank cells count too, as it takes time to go through them.
pub(super) const CELL_BYTES: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct ByteBudget {
    bytes: u64,
    spent: u64,
}

impl ByteBudget {
    pub fn to_unpack(file_bytes: u64) -> Self {
        Self { bytes: (ALWAYS_ALLOWED_BYTES + GROWTH * file_bytes).min(MAX_BYTES), spent: 0 }
    }

    pub fn for_rows(file_bytes: u64) -> Self {
        Self { bytes: ALWAYS_ALLOWED_BYTES + GROWTH * file_bytes, spent: 0 }
    }

    pub fn to_hold(file_bytes: u64) -> Self {
        let bytes = (ALWAYS_ALLOWED_BYTES + GROWTH_IN_MEMORY * file_bytes).min(MAX_BYTES);
        Self { bytes, spent: 0 }
    }

    pub fn left(&self) -> u64 {
        self.bytes.saturating_sub(self.spent)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes as u64);
        if self.spent <= self.bytes {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "it expands to more than {} MB, the most for a file of its size. Remove what is not \
             needed, or save the table as CSV",
            self.bytes >> 20
        )))
    }

    pub fn spend_on(&mut self, row: &Row) -> Result<()> {
        let text: usize = row.cells.iter().map(Cell::text).map(str::len).sum();
        self.spend(text + CELL_BYTES * row.cells.len())
    }
}

pub(super) fn too_long(line: u32) -> Error {
    Error::TooLarge(format!("line {line} is longer than 16 MB"))
}

pub(super) fn value_too_long() -> Error {
    Error::TooLarge("it holds a value that is longer than 16 MB".into())
}

pub(super) fn too_many_columns(line: u32) -> Error {
    Error::TooLarge(format!("line {line} has more than 1,000 columns"))
}
