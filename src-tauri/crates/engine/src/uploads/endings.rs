//! Where the case of each uploaded row is now, once it is more than the row's own item.

use std::collections::HashMap;

use crate::model::item::ExceptionKind;
use crate::model::item::Place;
use crate::store::lineage::{self, Stage};
use crate::store::prelude::*;

#[derive(Debug)]
pub struct CaseEnding {
    /// Several, if the case has branched.
    pub places: Vec<Place>,
    /// Unless it has branched, or is out of the caller's sight.
    pub last: Option<LastStage>,
}

#[derive(Debug, sqlx::FromRow)]
pub struct LastStage {
    start: i64,
    pub removed: bool,
    pub erased: bool,
    pub manual: bool,
    pub exception_kind: Option<ExceptionKind>,
    /// Of its exception or decision, or why it was deleted or done by hand.
    pub reason: Option<String>,
    pub agent: Option<String>,
    pub ended: Option<Timestamp>,
    pub output: Option<Json>,
}

/// By the row's item. Left out are those still in the upload's queue, undecided.
pub(super) async fn of_items(
    view: &mut View,
    queue_id: i64,
    item_ids: &[i64],
) -> Result<HashMap<i64, CaseEnding>> {
    let mut ends = lineage::ends(view, item_ids, None).await?;
    ends.retain(|end| end.id != end.start || end.queue_id != queue_id || end.decision.is_some());
    ends.sort_by_key(|end| (end.start, end.queue_id));
    let (mut endings, mut single) = (HashMap::new(), Vec::new());
    for ends in ends.chunk_by(|one, other| one.start == other.start) {
        let places = lineage::places(&view.actor, ends.iter().map(Stage::place));
        endings.insert(ends[0].start, CaseEnding { places, last: None });
        if let [end] = ends
            && view.actor.may_see(end.queue_id)
        {
            single.push((end.start, end.id));
        }
    }
    let sql = "SELECT value ->> 0 AS start, t.id IS NULL AS removed, erased NOT NULL AS erased, coalesce(manual, 0) AS manual,
                   exception_kind, agent, coalesce(t.ended, it.ended) AS ended, output,
                   CASE WHEN status IN ('successful', 'deleted') THEN (
                       SELECT reason FROM events WHERE item_id = it.id AND try_id = t.id
                         AND iif(status = 'deleted', action = 'removed', action IN ('completed', 'done_by_hand'))
                       ORDER BY id DESC)
                   ELSE coalesce(exception_reason, abandoned_reason) END AS reason
               FROM json_each(?) CROSS JOIN items it ON it.id = value ->> 1 LEFT JOIN tries t ON t.id = it.try_id";
    for last in view.rows::<LastStage>(sql, [Json::of(&single)]).await? {
        endings.entry(last.start).and_modify(|ending| ending.last = Some(last));
    }
    Ok(endings)
}
