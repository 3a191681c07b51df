//! The order in which a queue hands out its items.

use crate::base::time::Timestamp;
use crate::model::item::{Item, Priority};
use crate::model::queue_settings::{Mode, QueueSettings};

/// A queue's mode, with the coin already tossed.
#[derive(PartialEq)]
pub(crate) struct Order {
    pub deadlines_first: bool,
    pub by_priority: bool,
    pub newest_first: bool,
}

impl Order {
    pub fn of(queue: &QueueSettings, from_newest: bool) -> Self {
        Self {
            deadlines_first: queue.urgent_first && queue.mode == Mode::Fifo,
            by_priority: queue.urgent_first,
            newest_first: queue.mode == Mode::Lifo || queue.mode == Mode::Random && from_newest,
        }
    }

    pub fn key(
        &self,
        priority: Priority,
        deadline: Option<Timestamp>,
        arrival: i64,
    ) -> (bool, i32, Option<Timestamp>, i64) {
        let deadline = deadline.filter(|_| self.deadlines_first);
        let priority = if self.by_priority { priority as i32 } else { 0 };
        (deadline.is_none(), priority, deadline, if self.newest_first { -arrival } else { arrival })
    }

    pub fn sort(&self, items: &mut [Item]) {
        items.sort_by_cached_key(|item| {
            self.key(item.priority, item.deadline, item.internal.arrival)
        });
    }
}
