//! Reading, in one go, the rows that the claims and reports of one commit will ask for.
//!
//! It only saves reads: whatever is not here, or may have changed since, is read from the store.

use std::collections::{HashMap, VecDeque};

use crate::claim::{Narrowing, Order};
use crate::report::leased_id;
use crate::{Item, Mode, Result, Status, Tx, fold};

/// What a write is going to read.
pub enum Need {
    /// The next item of the queue of this name.
    NextOf(String),
    /// The try that this lease was given for.
    Lease(String),
}

/// The first ready items of a queue, in one order.
struct Line {
    queue_id: i64,
    order: Order,
    items: VecDeque<Item>,
    /// No other item is ready.
    is_whole: bool,
}

#[derive(Default)]
pub(crate) struct Ahead {
    lines: Vec<Line>,
    in_progress: HashMap<i64, Item>,
}

impl Ahead {
    /// The inner `None` means that no item is ready, the outer that this does not know.
    pub fn next_of(&self, queue_id: i64, order: &Order) -> Option<Option<Item>> {
        let line = self.lines.iter().find(|it| it.queue_id == queue_id && it.order == *order)?;
        (line.is_whole || !line.items.is_empty()).then(|| line.items.front().cloned())
    }

    pub fn take_in_progress(&mut self, id: i64) -> Option<Item> {
        self.in_progress.remove(&id)
    }

    /// Drops what is out of date now that this row has been written.
    pub fn written(&mut self, item: &Item) {
        self.in_progress.remove(&item.id);
        if item.status != Status::InProgress {
            return self.forget_lines();
        }
        let lock = item.lock_key.as_deref().map(fold);
        let is_blocked =
            |other: &Item| lock.is_some() && other.lock_key.as_deref().map(fold) == lock;
        for line in &mut self.lines {
            line.items.retain(|other| other.id != item.id && !is_blocked(other));
        }
    }

    pub fn forget_lines(&mut self) {
        self.lines.clear();
    }
}

impl Tx {
    pub(crate) async fn read_ahead(&mut self, needs: Vec<Need>) -> Result<()> {
        let (mut claims, mut leased) = (HashMap::<String, usize>::new(), Vec::new());
        for need in needs {
            match need {
                Need::NextOf(queue) => *claims.entry(fold(queue.trim())).or_default() += 1,
                Need::Lease(lease) => leased.push(leased_id(&lease)),
            }
        }
        let mut ahead = Ahead::default();
        for (name, count) in claims {
            // With a lock timeout of 0, a claim must meet each blocked item itself.
            let queue = self.find_queue(&name).await?;
            let Some(queue) = queue.filter(|it| it.settings.lock_timeout_minutes != Some(0)) else {
                continue;
            };
            let sides = if queue.settings.mode == Mode::Random { 2 } else { 1 };
            for heads in [false, true].into_iter().take(sides) {
                let order = Order::of(&queue.settings, heads);
                let items =
                    self.first_ready(&queue, &Narrowing::default(), &order, 0, count).await?;
                let is_whole = items.len() < count;
                ahead.lines.push(Line { queue_id: queue.id, order, items: items.into(), is_whole });
            }
        }
        if !leased.is_empty() {
            let found = self.items_with_ids(&leased).await?.into_iter();
            let in_progress = found.filter(|item| item.status == Status::InProgress);
            ahead.in_progress = in_progress.map(|item| (item.id, item)).collect();
        }
        self.ahead = ahead;
        Ok(())
    }
}
