//! The claims that wait, so that a change wakes only one that it can serve.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tokio::sync::Notify;

use crate::model::claim_filter::{ClaimFilter, Taker};

/// Claims with equal keys can take the same items, so they wait in one line.
#[derive(Clone, PartialEq, Eq, Hash, serde::Serialize)]
pub(crate) struct WaitKey {
    pub folded_queue: String,
    pub filter: ClaimFilter,
    /// As JSON. Only a claim can tell whether they are met, so any ready item wakes their line.
    #[serde(skip)]
    pub conditions: String,
    /// None for the items that anybody may take.
    pub taker: Option<Taker>,
}

#[derive(Default)]
pub(crate) struct Waiters(Mutex<HashMap<WaitKey, Arc<Notify>>>);

/// A place in a line. Whoever leaves wakes the next, for whom there may be an item too.
struct Place {
    waiters: Arc<Waiters>,
    key: WaitKey,
    line: Arc<Notify>,
}

/// A claim's place in the line for anybody's items, and in that for its caller's own.
pub struct Waiting {
    shared: Place,
    own: OnceLock<Place>,
}

impl Waiters {
    fn lines(&self) -> MutexGuard<'_, HashMap<WaitKey, Arc<Notify>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn join(self: &Arc<Self>, key: WaitKey) -> Waiting {
        Waiting { shared: self.place(key), own: OnceLock::new() }
    }

    fn place(self: &Arc<Self>, key: WaitKey) -> Place {
        let line = self.lines().entry(key.clone()).or_default().clone();
        Place { waiters: self.clone(), key, line }
    }

    pub(super) fn keys(&self) -> Vec<WaitKey> {
        self.lines().keys().cloned().collect()
    }

    pub(super) fn wake_one(&self, key: &WaitKey) {
        self.lines().get(key).inspect(|line| line.notify_one());
    }

    /// For a change of rights, which may end any of the waits.
    pub(super) fn wake_all(&self) {
        self.lines().values().for_each(|line| line.notify_waiters());
    }
}

impl Waiting {
    /// A token's account is known only inside a commit. Joining there, no assignment can slip by.
    pub(crate) fn join_own_line(&self, taker: Taker) {
        let Place { waiters, key, .. } = &self.shared;
        self.own.get_or_init(|| waiters.place(WaitKey { taker: Some(taker), ..key.clone() }));
    }

    /// Returns when it is worth claiming again.
    pub async fn turn(&self) {
        let Some(own) = self.own.get() else { return self.shared.line.notified().await };
        tokio::select! {
            () = self.shared.line.notified() => {}
            () = own.line.notified() => {}
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut lines = self.waiters.lines();
        // Let go while the lines are locked, so that the last to leave can tell.
        drop(std::mem::take(&mut self.line));
        match lines.get(&self.key) {
            Some(line) if Arc::strong_count(line) > 1 => line.notify_one(),
            _ => drop(lines.remove(&self.key)),
        }
    }
}
