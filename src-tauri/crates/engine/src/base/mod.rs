//! What any part needs: errors, time, exact JSON, text, limits and JSON Schema.

pub(crate) mod error;
pub(crate) mod fields;
pub(crate) mod json;
pub mod limits;
mod misread;
pub(crate) mod prelude;
pub(crate) mod schema;
pub(crate) mod text;
pub(crate) mod time;

pub(crate) mod workstation;
