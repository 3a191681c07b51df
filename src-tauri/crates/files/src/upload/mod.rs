//! From a file to items. The preview and the upload read the file by the same plan.
//!
//! `plan` and `table` find the columns. `survey` reads every row once, for `classify` to tell the
//! cases from the other lines and for `evidence` on dates and numbers, which `resolve` turns into
//! answers or questions. `prepared` reads the rows again, and `convert` makes items of them.

mod amounts;
mod census;
mod classify;
mod columns;
mod convert;
mod currency;
mod digest;
mod draft;
mod evidence;
mod layout;
mod lines;
mod options;
mod orchestrator;
mod plan;
mod prepared;
mod preview;
mod resolve;
mod resume;
mod retype;
mod reupload;
mod run;
mod subtotals;
mod survey;
mod table;
mod typed;

pub use amounts::{ColumnSum, StatedSum};
pub(crate) use columns::OWN_PREFIX;
pub use columns::{Column, ColumnRole, Suggestion};
pub(crate) use convert::{joined_reference, typed_cell};
pub use draft::{Draft, DraftField, DraftRequest, draft};
pub use layout::Layout;
pub use lines::LeftOut;
pub use options::{
    Correction, DateCells, DoubtfulRows, EVERY_COLUMN, Question, Topic, UploadOptions,
};
pub(crate) use prepared::each_unreached;
pub use preview::{Preview, PreviewRequest, preview};
pub use retype::{ConvertedValue, FieldConverted, FieldsConvert, Unconverted, fields_convert};
pub(crate) use reupload::{REJECTS_COLUMNS, as_in_csv, heading_for, place_in};
pub use run::{Screen, UploadRequest, Uploaded, get, upload, upload_screened};
pub use typed::{NumberReadings, NumberTexts, number_readings};
