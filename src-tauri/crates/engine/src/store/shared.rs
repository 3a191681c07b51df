//! What the writer, the watcher and the readers of one process share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Arc, Mutex};

use crate::base::time::{Chance, Clock};
use crate::model::calendar::Calendar;
use crate::store::folder::FileId;
use crate::store::lane::SlowLane;
use crate::store::match_cache::MatchCache;
use crate::store::waiters::Waiters;

/// Whether jobs share commits, statements and reads. It must make no difference but in speed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Batching {
    On,
    Off,
}

pub(crate) struct Shared {
    pub folder: PathBuf,
    /// The store's file as it was opened.
    pub(super) file_id: FileId,
    pub clock: Arc<dyn Clock>,
    /// The steady time at which this process opened the store, or last saved the clock's record.
    pub(super) clock_saved: AtomicI64,
    pub chance: Arc<dyn Chance>,
    pub(super) batching: Batching,
    /// The one that was read last, and its version.
    pub(super) calendar: Mutex<(i64, Arc<Calendar>)>,
    pub(super) committed: tokio::sync::Notify,
    pub(super) in_use: std::fs::File,
    /// So much has fallen due that it is being applied in steps.
    pub(super) is_behind: AtomicBool,
    pub(super) waiters: Arc<Waiters>,
    pub match_cache: MatchCache,
    pub(super) slow_lane: Arc<SlowLane>,
    /// Held for each commit, and by the spare while it starts the log afresh.
    pub write_turn: Arc<tokio::sync::Mutex<()>>,
}
