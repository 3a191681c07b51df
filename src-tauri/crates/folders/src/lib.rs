//! Watched folders: files that upload themselves, and their result sheets.
//!
//! Shares send no notice of changes, so folders are polled. A call on a share can hang for good, so
//! each is made on a thread that nothing waits for.

mod adding;
mod context;
mod disk;
mod filing;
mod inbox;
mod names;
mod results;
mod setting;
mod supervisor;
mod watcher;

pub use setting::{problem_file, set};
pub use supervisor::run;
pub use watcher::{Timings, Watcher};
