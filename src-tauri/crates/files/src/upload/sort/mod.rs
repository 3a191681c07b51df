mod reason;

mod subtotals;

mod shape;

mod rules;

mod sorted;

pub(super) use reason::SkipReason;
pub use sorted::LeftOut;
pub(super) use sorted::{LINES_LISTED, Sorted};
