mod origin;

mod saved;

mod header;

mod columns;

mod lines;

pub(super) use columns::TIMES;
pub(super) use header::{Saved, Table};
pub(super) use lines::{HeaderLine, Line};
pub(super) use origin::{SPLIT, SWALLOWED};
pub(crate) use origin::{REJECTS_COLUMNS, as_in_csv, heading_for, place_in};
