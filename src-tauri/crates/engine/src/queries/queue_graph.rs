//! Which queues lead to which.

use std::collections::HashSet;

use crate::model::queue::Links;
use crate::store::prelude::*;

#[derive(sqlx::FromRow)]
pub(crate) struct Linked {
    pub id: i64,
    pub name: String,
    different_person: bool,
    #[sqlx(flatten)]
    pub links: Links,
}

pub(crate) async fn of_every_queue(view: &mut View) -> Result<Vec<Linked>> {
    let sql = "SELECT id, name, next_queue_id, sla_process_id, route_ids, decision_ids,
                      settings ->> 'different_person' IS 1 AS different_person
               FROM queues WHERE deleted IS NULL ORDER BY name_folded";
    view.rows(sql, ()).await
}

/// A queue, and all that can be reached from it by the links that `followed` picks.
pub(crate) fn reach(
    all: &[Linked],
    start: i64,
    followed: impl Fn(&Links) -> Vec<i64>,
) -> HashSet<i64> {
    let (mut reached, mut ahead) = (HashSet::new(), vec![start]);
    while let Some(id) = ahead.pop() {
        if reached.insert(id) {
            ahead.extend(all.iter().filter(|it| it.id == id).flat_map(|it| followed(&it.links)));
        }
    }
    reached
}

/// The queues with "A different person" that a case skips if it is moved from any of `from` to `to`.
pub(crate) async fn checks_skipped(view: &mut View, from: &[i64], to: i64) -> Result<Vec<i64>> {
    let all = of_every_queue(view).await?;
    let checks = all.iter().filter(|queue| queue.different_person).map(|queue| queue.id);
    let is_skipped = |check: &i64| {
        let leads_there =
            |id: &i64| reach(&all, *id, |links| links.automatic().collect()).contains(check);
        let onward = |links: &Links| links.destinations().filter(|id| !leads_there(id)).collect();
        to != *check && from.iter().any(leads_there) && reach(&all, *check, onward).contains(&to)
    };
    Ok(checks.filter(is_skipped).collect())
}
