//! Uploads: many items from one file, with a record of what became of each row.

mod batch;
pub(crate) mod check;
pub(crate) mod clash;
mod copies;
pub(crate) mod digests;
pub(crate) mod endings;
pub(crate) mod watched_files;

mod fixes;
pub(crate) mod layouts;
pub(crate) mod places;
pub(crate) mod record;
mod release;
pub(crate) mod repeats;
pub(crate) mod results;
pub(crate) mod run;
pub(crate) mod watch_state;
pub(crate) mod watches;
pub(crate) mod withdraw;
