//! Runs programs for items.

mod attend;
mod program;
mod work;

pub use attend::{Outcome, Ran};
pub use program::Program;
pub use work::{Stop, Work, Worked};
