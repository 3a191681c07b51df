mod origin;

mod saved;

mod header;

mod columns;

mod lines;

pub(crate) use columns::TIMES;
pub(crate) use header::{Saved, Table};
pub(crate) use lines::{HeaderLine, Line};
pub(crate) use origin::{REJECTS_COLUMNS, as_in_csv, heading_for, place_in};
pub(crate) use origin::{SPLIT, SWALLOWED};
