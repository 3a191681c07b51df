//! Which queues lead to which.

use std::collections::VecDeque;

use crate::store::prelude::*;

pub(crate) fn leads(from: &QueueRow, to: &QueueRow) -> bool {
    from.links.destinations().any(|id| id == to.id)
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

/// The queues with "A different person" that a case skips if it is moved from any of `from` to `to`.
pub(crate) async fn checks_skipped(view: &mut View, from: &[i64], to: i64) -> Result<Vec<i64>> {
    let mut all = queues::all(view).await?;
    all.sort_by_key(|queue| &queue.name_folded);
    let is_skipped = |check: &QueueRow| {
        let leads_there = |id: &i64| flows(&all, *id, check.id);
        let is_onward =
            |from: &QueueRow, next: &QueueRow| leads(from, next) && !leads_there(&next.id);
        to != check.id
            && from.iter().any(leads_there)
            && reach(&all, check, is_onward).iter().any(|queue| queue.id == to)
    };
    let checks = all.iter().filter(|queue| queue.settings.different_person && is_skipped(queue));
    Ok(checks.map(|queue| queue.id).collect())
}
