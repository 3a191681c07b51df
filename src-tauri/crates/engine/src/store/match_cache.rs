//! What claims with conditions have learnt of a queue, so that the next need not read it all again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::model::condition::Test;

const MOST_KEPT: usize = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MatchKey {
    pub queue_id: i64,
    /// Other settings may refuse the conditions.
    pub queue_version: i64,
    pub owner: Option<i64>,
    /// As JSON, with the types of their fields, which may be those of another queue.
    pub conditions: String,
}

/// Every later change of a row has a later event, and every later row at least this arrival.
#[derive(Clone, Copy, sqlx::FromRow)]
pub(crate) struct Mark {
    pub event: i64,
    pub arrival: i64,
}

#[derive(Clone)]
pub(crate) enum Matches {
    /// All the New rows that met the conditions at the mark, ready or not.
    Few(Mark, Vec<i64>),
    /// So many that a walk in the queue's order soon finds some.
    Plenty,
}

#[derive(Clone)]
pub(crate) struct CachedMatches {
    pub tests: Arc<[Test]>,
    pub matches: Option<Matches>,
}

#[derive(Default)]
pub(crate) struct MatchCache(Mutex<HashMap<MatchKey, CachedMatches>>);

impl MatchCache {
    fn all(&self) -> MutexGuard<'_, HashMap<MatchKey, CachedMatches>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &MatchKey) -> Option<CachedMatches> {
        self.all().get(key).cloned()
    }

    pub fn keep(&self, key: MatchKey, matches: CachedMatches) {
        let mut all = self.all();
        if all.len() >= MOST_KEPT && !all.contains_key(&key) {
            all.clear();
        }
        all.insert(key, matches);
    }
}
