//! Which queues lead to which.

use std::collections::VecDeque;

use crate::model::queue::QueueRow;

pub(crate) fn leads(from: &QueueRow, to: &QueueRow) -> bool {
    from.links.destinations().any(|id| id == to.id)
}

/// By its routes, its Next queue or its usual decision.
pub(crate) fn usually_leads(from: &QueueRow, to: &QueueRow) -> bool {
    from.usual_destinations().any(|id| id == to.id)
}

/// `start`, and then the queues that steps lead to, nearest first.
pub(crate) fn reach<'a>(
    all: &[&'a QueueRow],
    start: &'a QueueRow,
    is_step: impl Fn(&QueueRow, &QueueRow) -> bool,
) -> Vec<&'a QueueRow> {
    let (mut reached, mut ahead) = (Vec::<&QueueRow>::new(), VecDeque::from([start]));
    while let Some(queue) = ahead.pop_front() {
        if reached.iter().all(|known| known.id != queue.id) {
            reached.push(queue);
            ahead.extend(all.iter().filter(|other| is_step(queue, other)));
        }
    }
    reached
}

/// Whether a case can get from one queue to another with nobody deciding.
pub(crate) fn flows(all: &[&QueueRow], from: i64, to: i64) -> bool {
    let is_step = |from: &QueueRow, to: &QueueRow| from.links.automatic().any(|id| id == to.id);
    let start = all.iter().find(|queue| queue.id == from);
    start.is_some_and(|start| reach(all, start, is_step).iter().any(|queue| queue.id == to))
}
