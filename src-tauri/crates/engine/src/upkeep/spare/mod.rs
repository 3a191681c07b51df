//! The spare: all that a new computer needs, in a folder elsewhere. The crate `spare` does the copying.

mod carried;
pub(crate) mod choosing;
pub(crate) mod keeping;
pub(crate) mod recover;
pub(crate) mod setup;
pub(crate) mod status;
