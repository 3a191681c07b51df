//! Spreadsheets in and out: bytes to rows, and rows to bytes. It knows nothing of the store.

mod cell;
pub mod dates;
mod error;
mod formula_guard;
pub mod layout;
pub mod numbers;
mod read;
mod write;

pub use cell::{Cell, Row};
pub use error::{Error, Result};
pub use formula_guard::unguard;
pub use read::{FileKind, Reading, Separator, Source, is_workbook};
pub use write::{Format, Writer};

pub const MAX_ROWS: u32 = 2_000_000;
pub const MAX_BYTES: u64 = 1 << 30;
pub const MAX_COLUMNS: usize = 1_000;
