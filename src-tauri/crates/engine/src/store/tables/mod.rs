//! Rows in and out. Only these functions know that writes wait and that rows are read ahead.

pub(crate) mod accounts;
pub(crate) mod calendar;
pub(crate) mod counters;
pub(crate) mod drafts;
pub(crate) mod due;
pub(crate) mod events;
pub(crate) mod installation;
pub(crate) mod item_columns;
pub(crate) mod item_writes;
pub(crate) mod items;
pub(crate) mod leases;
pub(crate) mod locks;
pub(crate) mod makers;

pub(crate) mod notes;
pub(crate) mod owners;
pub(crate) mod processes;
pub(crate) mod queues;
pub(crate) mod ready;
pub(crate) mod references;
pub(crate) mod requests;
pub(crate) mod runs;
pub(crate) mod sessions;
pub(crate) mod undone;
pub(crate) mod unfinished;
pub(crate) mod upload_rows;
