//! The rules that the writer applies by itself. They lie above the store, so it is handed them.

use futures_util::future::LocalBoxFuture;

use crate::base::error::Result;
use crate::store::steps::Budget;
use crate::store::tx::Tx;

type Applied<'a, T> = LocalBoxFuture<'a, Result<T>>;

#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    /// First of all, if the clock has been set back.
    pub follow_clock_back: fn(&mut Tx) -> Applied<'_, ()>,
    /// Before the jobs of a commit, if a lease has run out or nothing could be written of late.
    pub end_leases: fn(&mut Tx, bool) -> Applied<'_, ()>,
    /// After that, if a postponement or a wait for a lock is over. True if more may be due.
    pub end_waits: fn(&mut Tx, Budget) -> Applied<'_, bool>,
    /// Before each job. An error refuses the job.
    pub identify: fn(&mut Tx) -> Applied<'_, ()>,
}
