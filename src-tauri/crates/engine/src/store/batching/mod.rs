//! Merged writes and read-ahead, which save trips to SQLite and change no result.

pub(crate) mod increment;
pub(crate) mod needs;
pub(crate) mod pending;
pub(crate) mod read_ahead;
pub(crate) mod write;
