//! Fields from a sheet, and stored or typed values, each read as an upload would read it.

mod census;
mod draft;
mod retype;
mod typed;

pub use draft::{Draft, DraftField, DraftRequest, draft};
pub use retype::{ConvertedValue, FieldConverted, FieldsConvert, Unconverted, fields_convert};
pub use typed::{NumberReadings, NumberTexts, number_readings};
