//! Choosing the next item of a queue, and clearing away what stands before it.

use std::sync::Arc;

use crate::items::{lock, overdue, withdrawal};
use crate::model::claim_filter::{ClaimFilter, StillWorked, Taker};
use crate::model::condition::{Condition, Test};
use crate::model::order::Order;
use crate::model::queue_settings::Mode;
use crate::queries::matching;
use crate::store::match_cache::MatchCache;
use crate::store::prelude::*;
use crate::store::steps::Budget;
use crate::store::tables::owners;
use crate::store::tables::ready::{self, ReadyQuery};

/// Enough for robots that race for the same references to get one each.
const SHORTLIST: usize = 32;

pub(crate) enum Next {
    Item(Box<Item>),
    Nothing,
    /// More is in the way than the budget could clear. Ask again in a later commit.
    Obstructed,
}

/// One claim's search, which may last several commits.
#[derive(Default, Clone)]
pub(crate) struct Search {
    pub filter: ClaimFilter,
    pub taker: Taker,
    /// Some once a reader has shortlisted. An item may be edited before the writer comes to it.
    tests: Option<Arc<[Test]>>,
    from_newest: Option<bool>,
    /// The first id that was given out after the search began.
    began_at_id: Option<i64>,
}

impl Search {
    pub fn filtered(filter: ClaimFilter) -> Self {
        Self { filter, ..Self::default() }
    }

    /// Tosses the coin of Random mode, once for the whole search.
    pub fn toss(&mut self, tx: &Tx, queue: &QueueRow) -> bool {
        let toss = || queue.settings.mode == Mode::Random && tx.shared.chance.flip();
        *self.from_newest.get_or_insert_with(toss)
    }

    /// Whether finding the next item could hold the writer up, so that a reader must shortlist.
    pub async fn needs_shortlist(
        &self,
        tx: &mut Tx,
        queue: &QueueRow,
        conditions: &[Condition],
    ) -> Result<bool> {
        let passes_over = self.filter.not_made_by.is_some() && self.filter.ids.is_none();
        if self.tests.is_some() || !conditions.is_empty() || passes_over {
            return Ok(self.tests.is_none());
        }
        if let ClaimFilter { ids: None, references: Some(references), .. } = &self.filter {
            for owner in owners::in_turn(tx, queue, &self.taker).await? {
                if ready::is_crowded(tx, queue.id, owner, references).await? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Narrowed to the first few items that it matches. None if there are none.
    pub async fn shortlisted(
        mut self,
        view: &mut View,
        match_cache: &MatchCache,
        queue: &QueueRow,
        conditions: &[Condition],
    ) -> Result<Option<Self>> {
        let order = Order::of(&queue.settings, self.from_newest == Some(true));
        for owner in owners::in_turn(view, queue, &self.taker).await? {
            let ready_query = ReadyQuery { owner, ..ReadyQuery::new(queue, &order, &self.filter) };
            let (ids, tests) = match conditions {
                [] => (ready_query.first_ids(view, SHORTLIST).await?, Arc::default()),
                _ => {
                    matching::first_ids(view, match_cache, &ready_query, conditions, SHORTLIST)
                        .await?
                }
            };
            if !ids.is_empty() {
                (self.filter.ids, self.tests) = (Some(ids), Some(tests));
                return Ok(Some(self));
            }
        }
        Ok(None)
    }

    pub async fn next(&mut self, tx: &mut Tx, queue: &QueueRow, budget: Budget) -> Result<Next> {
        let order = Order::of(&queue.settings, self.toss(tx, queue));
        let never_waits = queue.settings.lock_timeout_minutes == Some(0);
        let blocked_below = match (never_waits, self.filter.is_none()) {
            // Being passed over fails a row, but not yet the retry that it gets.
            (true, _) => *self.began_at_id.get_or_insert(tx.next_number),
            // Parked calls could wait for ever behind one whose process has stopped.
            (false, true) if !queue.standard => i64::MAX,
            (false, _) => 0,
        };
        let tests = self.tests.as_deref().unwrap_or_default();
        let mut ready_query =
            ReadyQuery { tests, blocked_below, ..ReadyQuery::new(queue, &order, &self.filter) };
        loop {
            if !(tx.is_behind && ready::end_postponements(tx, Some(queue.id)).await?) {
                let mut found = None;
                for owner in owners::in_turn(tx, queue, &self.taker).await? {
                    if found.is_none() {
                        ready_query.owner = owner;
                        found = ready_query.first(tx).await?;
                    }
                }
                let Some(item) = found else { return Ok(Next::Nothing) };
                if let Some(upload_id) = item.internal.withdrawing {
                    withdrawal::stop_some(tx, upload_id).await?;
                } else if queue.settings.stops(&item, tx.now) {
                    overdue::stop(tx, &item).await?;
                } else if lock::refresh_key(tx, queue, &item) {
                    // Look at it again, under the key that it has now.
                } else if !item.blocked {
                    return Ok(Next::Item(Box::new(item)));
                } else if never_waits {
                    lock::time_out(tx, &item).await?;
                } else {
                    ready_query.park_blocked(tx).await?;
                }
            }
            if budget.is_spent() {
                return Ok(Next::Obstructed);
            }
        }
    }
}

/// For triggers. Clearing the way changes the store, so one that was obstructed looks again.
pub(crate) async fn next_ready(
    tx: &mut Tx,
    queue: &QueueRow,
    agent: Option<i64>,
    beside: StillWorked,
) -> Result<Option<Item>> {
    let filter = ClaimFilter { beside, ..ClaimFilter::default() };
    let mut search = Search { taker: Taker::account(agent), ..Search::filtered(filter) };
    Ok(match search.next(tx, queue, Budget::brief()).await? {
        Next::Item(item) => Some(*item),
        Next::Nothing | Next::Obstructed => None,
    })
}
