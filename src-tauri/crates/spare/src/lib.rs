//! A spare.
