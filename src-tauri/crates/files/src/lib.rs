//! Reading a file into items, and writing items and results to files.
//!
//! Everything here blocks, so it runs on a thread of its own, inside a Tokio runtime.

pub mod fields;
mod job;
pub mod upload;
pub mod write;

pub use job::{Job, Stage};
