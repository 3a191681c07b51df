//! A spare: an encrypted copy of a live SQLite database and its files, in another folder.
//!
//! The copy is a row of numbered segments, each with pages of the database. A segment is complete
//! if, with those before it, it gives the database as it was at one moment. The first copy, catching
//! up and renewing old pages all go in segments of bounded size, between those of ordinary changes.

mod contents;
mod error;
mod folder;
mod key;
mod log;
mod mirror;
mod proof;
mod rebuild;
mod segment;
mod shipper;
mod source;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use error::{Error, Result};
pub use folder::{FOLDER_NAME, Folder, Owner};
pub use key::Key;
pub use mirror::{Mirror, Status};
pub use rebuild::{Rebuilt, rebuild};
pub use source::{Extras, Position, Source};

/// Milliseconds since 1970.
pub type Millis = i64;

fn now() -> Millis {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as Millis)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
