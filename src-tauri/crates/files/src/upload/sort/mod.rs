mod reason;

mod subtotals;

mod shape;

mod rules;

mod sorter;

mod sorted;

pub(crate) use reason::SkipReason;
pub use sorted::LeftOut;
pub(crate) use sorted::{LINES_LISTED, Sorted};
