//! Who has had a hand in a case. History says so, whenever "A different person" was turned on.

use crate::base::prelude::*;
use crate::base::text::ignoring_case;
use crate::model::actor::Somebody;
use crate::model::event::Action;
use crate::store::connection::Sql;
use crate::store::lineage::{EVENTS_OF_LINE, WITH_LINE};
use crate::store::tx::View;

/// Of an event `e` of an item `it`. Passing an item on is no adding, and a conversion has a reason only
/// if it chose between two readings.
pub(crate) const MAKES_ANYWHERE: &str = "CASE e.action
    WHEN 'uploaded' THEN 1
    WHEN 'added' THEN it.link IS NOT 'passed'
    WHEN 'converted' THEN e.reason IS NOT NULL
    WHEN 'edited' THEN e.after IS NULL OR e.after -> 'data' IS NOT NULL
    ELSE e.action = 'undone_entry' END";
/// These count only in other queues than their own.
pub(crate) const MAKES_ELSEWHERE: &str =
    "(e.action = 'claimed' OR e.action = 'handed_over' OR e.action = 'completed'
    OR e.action = 'done_by_hand' OR e.action = 'edited' OR e.action = 'undone_work')";
const IS_MAKING: &str = concatcp!(
    " WHERE (",
    MAKES_ANYWHERE,
    " OR e.queue_id <> tries.queue_id AND ",
    MAKES_ELSEWHERE,
    ")"
);
/// A hand-over is the lead's act, but it is the new holder who gets at the case.
pub(crate) const MAKER: &str =
    "iif(e.action = 'handed_over', coalesce(e.after ->> 'agent', ''), e.actor)";

/// Something that somebody did to a case.
pub(crate) struct Involvement {
    pub action: Action,
    pub in_this_queue: bool,
}

/// History holds names. One means the same account back to when the last that had it was removed,
/// which also covers what that person did at the workstation before anybody signed in.
fn push_is_making_by(sql: &mut Sql, Somebody { account, name }: &Somebody) {
    sql.push(IS_MAKING).push(" AND ").push(MAKER).push(" REGEXP ");
    sql.push_bind(format!("^{}$", ignoring_case(name)));
    sql.push(
        " AND e.at >= (SELECT coalesce(max(revoked), 0) FROM accounts a WHERE a.name_folded = ",
    );
    sql.push_bind(fold(name)).push(" AND a.id < ").push_bind(*account).push(")");
}

fn push_is_maker(sql: &mut Sql, somebody: &Somebody) {
    sql.push(concatcp!("EXISTS (", WITH_LINE, "SELECT 1", EVENTS_OF_LINE));
    push_is_making_by(sql, somebody);
    sql.push(")");
}

/// Continues a condition on `tries`, to leave out the cases that somebody has had a hand in.
pub(crate) fn push_unless_maker(sql: &mut Sql, somebody: &Somebody) {
    push_is_maker(sql.push(" AND NOT "), somebody);
}

/// Those of these tries whose case somebody has had a hand in.
pub(crate) async fn made_by(view: &mut View, ids: &[i64], somebody: &Somebody) -> Result<Vec<i64>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut sql = Sql::new("SELECT tries.id FROM json_each(");
    sql.push_bind(Json::of(ids))
        .push(") wanted CROSS JOIN tries ON tries.id = wanted.value WHERE ");
    push_is_maker(&mut sql, somebody);
    Ok(sql.build_query_scalar().fetch_all(view.db_keeping_read_ahead().await?).await?)
}

/// The first thing that somebody did in another queue, or else in the try's own.
pub(crate) async fn involvement(
    view: &mut View,
    id: i64,
    somebody: &Somebody,
) -> Result<Option<Involvement>> {
    let mut sql = Sql::new(concatcp!(
        "SELECT done.action, done.queue_id = tries.queue_id FROM tries CROSS JOIN events done ON done.id IN (",
        WITH_LINE,
        "SELECT e.id",
        EVENTS_OF_LINE
    ));
    push_is_making_by(&mut sql, somebody);
    sql.push(") WHERE tries.id = ").push_bind(id).push(" ORDER BY 2, done.id LIMIT 1");
    let found: Option<(Action, bool)> =
        sql.build_query_as().fetch_optional(view.db_keeping_read_ahead().await?).await?;
    Ok(found.map(|(action, in_this_queue)| Involvement { action, in_this_queue }))
}

/// Those of these tries that are assigned, each with its owner's account.
pub(crate) async fn owners_of(view: &mut View, ids: &[i64]) -> Result<Vec<(i64, i64)>> {
    let sql = "SELECT tries.id, owner_id FROM json_each(?) wanted
               CROSS JOIN tries ON tries.id = wanted.value WHERE owner_id IS NOT NULL";
    view.rows(sql, [Json::of(ids)]).await
}

/// The items that have waited longest in a queue.
pub(crate) async fn oldest_waiting(view: &mut View, queue_id: i64, count: u32) -> Result<Vec<i64>> {
    let sql = "SELECT id FROM tries INDEXED BY tries_by_status
               WHERE queue_id = ? AND status = 'new' ORDER BY arrival LIMIT ?";
    view.values(sql, (queue_id, count)).await
}
