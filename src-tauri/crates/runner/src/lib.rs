//! Runs programs and URLs for items.

mod attend;
mod launch;
mod program;
mod proxy;
mod robot;
mod secrets;
mod triggers;
mod url;
mod work;

pub use attend::{Outcome, Ran, stopped_ending};
pub use program::Program;
pub use triggers::run_triggers;
pub use url::{cause, http_client};
pub use work::{Stop, Work, Worked};
