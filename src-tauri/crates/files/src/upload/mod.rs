//! From a file to items, in stages that run one way. Each module uses only those listed before it.
//!
//! The preview and the upload go through the same stages. A stage that cannot tell something from
//! the file asks a question, and no row is judged until all are answered.

// What the stages speak of.
pub(crate) mod options;

pub(crate) mod amounts;

pub(crate) mod columns;

pub(crate) mod layout;

/// Opens the file and chooses its sheet.
pub(crate) mod read;

/// Finds the header and the columns, and hands out the lines.
pub(crate) mod table;

/// Tells the cases from the other lines.
pub(crate) mod sort;

/// Finds how dates and numbers are written, and makes items of rows.
pub(crate) mod convert;

mod digest;

/// Runs the stages so far, in one pass over the file.
pub(crate) mod plan;

/// Holds the items against the queue's rules and what it has had.
mod check;

mod sums;

mod preview;

mod add;

pub use add::{UploadRequest, Uploaded, get, lacking_in_words, upload, upload_unseen};
pub(crate) use check::each_unreached;
pub use columns::Column;
pub(crate) use columns::own_heading;
pub use convert::time_cell;
pub(crate) use convert::{joined_reference, typed_cell};
pub use layout::{Layout, Suggestion};
pub use options::{
    ColumnRole, Correction, DateCells, DoubtfulRows, EVERY_COLUMN, Question, Topic, UploadOptions,
};
pub use preview::{Preview, PreviewRequest, preview};
pub use read::name_of;
pub use sort::LeftOut;
pub use sums::{ColumnSum, StatedSum};
pub(crate) use table::{REJECTS_COLUMNS, as_in_csv, heading_for, place_in};
