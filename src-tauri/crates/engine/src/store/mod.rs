//! The SQLite file: opening it, reading it, and the one writer.

pub(crate) mod attachment_files;
pub(crate) mod backup_contents;
mod batching;
mod carried_files;
mod commit;
pub(crate) mod connection;
pub(crate) mod copies;
pub(crate) mod functions;

pub(crate) mod folder;
pub(crate) mod handle;
mod holder;
pub(crate) mod hooks;
mod job;
mod lane;
pub(crate) mod lineage;
pub(crate) mod match_cache;
pub(crate) mod opening;
pub(crate) mod prelude;
pub(crate) mod retirement;
pub(crate) mod sealing;
pub(crate) mod shared;
pub(crate) mod statements;
pub(crate) mod steps;
pub(crate) mod swap;
pub(crate) mod tables;
pub(crate) mod test_copy;
pub(crate) mod tx;
pub(crate) mod unused_files;
pub(crate) mod waiters;
mod watch;
mod writer;
