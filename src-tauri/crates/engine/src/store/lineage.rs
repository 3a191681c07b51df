//! Every walk along a case: back to the items that one was made from, and on to those made from it.

use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::model::case::{Entry, Step, Stop};
use crate::model::event::{Action, Event};
use crate::model::item::{ExceptionKind, Item, Place, Status};

use crate::model::reference;
use crate::store::tx::View;

/// A case can branch into thousands of items, or go round for ever. What only shows it stops here.
pub(crate) const MOST_STAGES: usize = 200;

/// The step from the items `way` to those that continue their case, as `next`.
pub(crate) const TO_NEXT: &str =
    " FROM way CROSS JOIN items next ON next.parent_id = way.id AND next.link <> 'cloned' ";

/// Whether the item `start.value` and those after it, in the order of their distance, include `id`.
const IS_ONWARD: &str = concatcp!(
    " IN (WITH RECURSIVE way (id) AS (SELECT start.value UNION ALL SELECT next.id",
    TO_NEXT,
    "LIMIT ?2) SELECT id FROM way)"
);

/// Begins a query with `line`: the item of the row `tries`, and all that it was made from.
pub(super) const WITH_LINE: &str = "WITH RECURSIVE line (id) AS (
    SELECT tries.item_id UNION ALL SELECT parent_id FROM line CROSS JOIN items USING (id) WHERE parent_id NOT NULL) ";

/// Begins a query with `near`: the items of `line`, and the nearest of those that continue its case.
pub(crate) const WITH_NEAR: &str = concatcp!(
    WITH_LINE,
    ", way (id) AS (SELECT tries.item_id UNION ALL SELECT next.id",
    TO_NEXT,
    "LIMIT ",
    MOST_STAGES,
    "), near AS (SELECT id FROM line UNION ALL SELECT id FROM way) "
);

/// The events (as `e`) of the items (as `it`) of `line`, and of their uploads.
pub(super) const EVENTS_OF_LINE: &str = " FROM line CROSS JOIN items it USING (id) CROSS JOIN events e ON (e.item_id = it.id OR e.upload_id = it.upload_id)";

/// An item as it stands, whether or not its tries are still there.
#[derive(Debug, Clone, sqlx::FromRow)]
pub(crate) struct Stage {
    /// The item that the walk began at.
    pub start: i64,
    pub id: i64,
    pub case_id: i64,
    pub parent_id: Option<i64>,
    pub try_id: i64,
    pub queue_id: i64,
    pub queue: String,
    pub queue_deleted: bool,
    pub reference: Option<String>,
    pub status: Status,
    pub decision: Option<String>,
    pub ended: Option<Timestamp>,
    pub exception_kind: Option<ExceptionKind>,
    pub work_done: bool,
    pub stopped: Option<Stop>,
    pub adjusted: bool,
    pub is_unfinished: bool,
    pub passed_on: bool,
    pub removed: bool,
    pub keeps_notes: bool,
    pub erased: bool,
}

const SELECT_STAGES: &str = "SELECT start.value AS start, s.*, q.name AS queue, q.deleted IS NOT NULL AS queue_deleted
    FROM json_each(?1) start CROSS JOIN stages s CROSS JOIN queues q ON q.id = s.queue_id WHERE s.id";

pub(crate) async fn stages(view: &mut View, item_ids: &[i64]) -> Result<Vec<Stage>> {
    view.rows(concatcp!(SELECT_STAGES, " = start.value"), [Json::of(item_ids)]).await
}

/// The item of a try, even of one that has been removed.
pub(crate) async fn stage_of_try(view: &mut View, try_id: i64) -> Result<Option<Stage>> {
    let sql = "SELECT item_id FROM tries WHERE id = ?1 UNION ALL SELECT id FROM items WHERE id = ?1
               UNION ALL SELECT item_id FROM events WHERE try_id = ?1 AND action = 'retry_added'";
    let id: Option<i64> = view.optional_value(sql, [try_id]).await?;
    Ok(stages(view, id.as_slice()).await?.pop())
}

/// Each of these items and all that follow from it, or just the `most` nearest to it.
pub(crate) async fn onward(
    view: &mut View,
    starts: &[i64],
    most: Option<usize>,
) -> Result<Vec<Stage>> {
    walk(view, concatcp!(SELECT_STAGES, IS_ONWARD), starts, most).await
}

/// Those of them at which the case is now, or has ended.
pub(crate) async fn ends(
    view: &mut View,
    starts: &[i64],
    most: Option<usize>,
) -> Result<Vec<Stage>> {
    walk(view, concatcp!(SELECT_STAGES, IS_ONWARD, " AND NOT passed_on"), starts, most).await
}

async fn walk(
    view: &mut View,
    sql: &'static str,
    starts: &[i64],
    most: Option<usize>,
) -> Result<Vec<Stage>> {
    view.rows(sql, (Json::of(starts), most.map_or(-1, |it| it as i64))).await
}

/// The items of its case that led to an item, the nearest first.
pub(crate) async fn earlier(view: &mut View, item_id: i64) -> Result<Vec<i64>> {
    let sql = "WITH RECURSIVE line (id) AS (
                   SELECT ?1 UNION ALL SELECT parent_id FROM line CROSS JOIN items USING (id) WHERE id <> case_id)
               SELECT id FROM line WHERE id <> ?1";
    view.values(sql, [item_id]).await
}

/// The cases that were cloned from any of these items.
pub(crate) async fn clones(view: &mut View, item_ids: &[i64]) -> Result<Vec<Stage>> {
    let sql = concatcp!(
        SELECT_STAGES,
        " IN (SELECT id FROM items WHERE parent_id = start.value AND link = 'cloned')"
    );
    view.rows(sql, [Json::of(item_ids)]).await
}

impl Stage {
    /// With its queue's id, for [`places`].
    pub fn place(&self) -> (i64, Place) {
        let queue = format!("{}{}", self.queue, if self.queue_deleted { " (deleted)" } else { "" });
        let status = Some(self.status);
        let decision = self.decision.clone().filter(|_| self.status == Status::Successful);
        (
            self.queue_id,
            Place { queue: Some(queue), status, decision, stopped: self.stopped, cases: 1 },
        )
    }
}

/// Hides what is in queues that the reader may not see, and joins those that are then alike.
pub(crate) fn places(reader: &Actor, all: impl IntoIterator<Item = (i64, Place)>) -> Vec<Place> {
    let mut places: Vec<Place> = Vec::new();
    for (queue_id, place) in all {
        let cases = place.cases;
        let place =
            if reader.may_see(queue_id) { place } else { Place { cases, ..Place::default() } };
        match places.iter_mut().find(|other| Place { cases, ..(*other).clone() } == place) {
            Some(other) => other.cases += cases,
            None => places.push(place),
        }
    }
    places
}

/// Fills in `now_at` for those that have been passed on.
pub(crate) async fn locate(view: &mut View, items: &mut [Item]) -> Result<()> {
    let passed_on = items.iter().filter(|item| item.passed_on);
    let starts: Vec<i64> = passed_on.map(|item| item.internal.item_id).collect();
    if starts.is_empty() {
        return Ok(());
    }
    for ends in ends(view, &starts, Some(MOST_STAGES)).await?.chunk_by(|a, b| a.start == b.start) {
        let is_start = |item: &&mut Item| item.passed_on && item.internal.item_id == ends[0].start;
        if let Some(item) = items.iter_mut().find(is_start) {
            item.now_at = places(&view.actor, ends.iter().map(Stage::place));
        }
    }
    Ok(())
}

/// A sentence on where an item's case is now.
pub(crate) async fn whereabouts(view: &mut View, item_id: i64) -> Result<String> {
    if stages(view, &[item_id]).await?.is_empty() {
        return Ok(NOT_RELEASED.into());
    }
    let ends = ends(view, &[item_id], Some(MOST_STAGES)).await?;
    Ok(in_words(&view.actor, &ends))
}

pub(crate) const NOT_RELEASED: &str = "Another upload is adding that item.";

/// The same from the case's [`ends`].
pub(crate) fn in_words(reader: &Actor, ends: &[Stage]) -> String {
    let places = places(reader, ends.iter().map(Stage::place));
    match ends {
        [] => "Its case has branched, and gone on.".into(),
        [first, ..] if first.erased => "Its case has been erased.".into(),
        _ => format!("Its case is now {}.", Place::in_words(&places)),
    }
}

/// Each queue that the item, and those that it was made from, have entered, oldest first.
pub(crate) async fn path(view: &mut View, item: &Item) -> Result<Vec<Step>> {
    if item.internal.parent.is_none() && !item.internal.adjusted {
        return Ok(vec![Step { queue_id: item.queue_id(), entry: Entry::New }]);
    }
    let sql = concatcp!(
        "WITH RECURSIVE line (id) AS (
             SELECT ? UNION ALL SELECT parent_id FROM line CROSS JOIN items USING (id) WHERE parent_id NOT NULL)
         SELECT it.id, e.queue_id, iif(action = 'moved', 'moved', iif(link = 'passed', 'passed', 'new'))",
        EVENTS_OF_LINE,
        " WHERE action = 'moved' OR action = 'added' OR action = 'uploaded' ORDER BY e.id"
    );
    let entries: Vec<(i64, i64, Entry)> = view.rows(sql, [item.internal.item_id]).await?;
    let (mut path, mut newest) = (Vec::new(), 0);
    for (id, queue_id, entry) in entries {
        // An original may be moved after it was cloned, and an upload that is resumed begins twice.
        if id > newest || id == newest && entry == Entry::Moved {
            path.push(Step { queue_id, entry });
            newest = id;
        }
    }
    Ok(path)
}

/// The event by which a case was added, cloned or uploaded.
pub(crate) async fn beginning(view: &mut View, case: i64) -> Result<Option<Beginning>> {
    let sql = "SELECT actor, at, action FROM items it
               CROSS JOIN events e ON (e.item_id = it.id OR e.upload_id = it.upload_id)
               WHERE it.id = ? AND (action = 'added' OR action = 'uploaded') ORDER BY e.id LIMIT 1";
    view.optional_row(sql, [case]).await
}

/// Who entered a case.
#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Beginning {
    pub actor: String,
    pub at: Timestamp,
    /// `added` or `uploaded`.
    pub action: Action,
}

/// Of an event, with just the data before and after.
const DATA_CHANGE: &str =
    "e.id, at, actor, action, e.try_id, reason, NULL AS queue, NULL AS subject,
    before -> 'data' AS before, after -> 'data' AS after";

/// What changed the data on its way to this item, oldest first, without the item's own output.
/// A clone owes nothing to later edits of its original.
pub(crate) async fn changes_before(view: &mut View, item: &Item) -> Result<Vec<Event>> {
    let sql = concatcp!(
        "WITH RECURSIVE line (id, goes_on, cloned_id) AS (
             SELECT ?1, 0, NULL UNION ALL
             SELECT parent_id, link = 'passed',
                    iif(link = 'passed', NULL, (SELECT min(id) FROM events WHERE item_id = it.id))
             FROM line CROSS JOIN items it USING (id) WHERE link <> 'added')
         SELECT ",
        DATA_CHANGE,
        " FROM line CROSS JOIN events e ON e.item_id = line.id
         WHERE (action = 'edited' OR action = 'converted' OR action = 'changed_by_output' AND goes_on)
           AND after -> 'data' IS NOT NULL AND (cloned_id IS NULL OR e.id < cloned_id)
           AND (line.id <> ?1 OR +e.try_id <= ?2) ORDER BY e.id"
    );
    view.rows(sql, (item.internal.item_id, item.id)).await
}

#[derive(sqlx::FromRow)]
pub(crate) struct LaterChange {
    pub start: i64,
    pub queue_id: i64,
    #[sqlx(flatten)]
    pub event: Event,
}

/// What has changed the data of each of these items or of those after it, oldest first.
pub(crate) async fn changes_from(view: &mut View, starts: &[i64]) -> Result<Vec<LaterChange>> {
    let sql = concatcp!(
        "SELECT start.value AS start, queue_id, ",
        DATA_CHANGE,
        " FROM json_each(?1) start CROSS JOIN events e WHERE e.item_id",
        IS_ONWARD,
        " AND action IN ('edited', 'changed_by_output') AND after -> 'data' IS NOT NULL ORDER BY e.id"
    );
    view.rows(sql, (Json::of(starts), MOST_STAGES as i64)).await
}

/// The queues that any try of the item has been in.
pub(crate) async fn own_queues(view: &mut View, item: &Item) -> Result<Vec<i64>> {
    let sql = "SELECT DISTINCT queue_id FROM events WHERE (item_id = ? OR upload_id = ?) AND queue_id IS NOT NULL";
    view.values(sql, (item.internal.item_id, item.upload_id)).await
}

/// The data and output with which its case left this queue before, oldest first.
pub(crate) async fn earlier_visits(
    view: &mut View,
    item: &Item,
) -> Result<Vec<(Json, Option<Json>)>> {
    if item.case == item.internal.item_id {
        return Ok(Vec::new());
    }
    let sql = "SELECT data, output FROM json_each(?) CROSS JOIN items it ON it.id = value
               CROSS JOIN tries t ON t.id = it.try_id WHERE it.queue_id = ? ORDER BY it.id";
    let earlier = earlier(view, item.internal.item_id).await?;
    view.rows(sql, (Json::of(&earlier), item.queue_id())).await
}

/// Whether an item that was passed on from `parent_id` is the case of `holder`, sent back to a queue
/// that it has been in, and there only once.
pub(super) async fn has_come_back(
    view: &mut View,
    item: &Item,
    parent_id: i64,
    holder: i64,
) -> Result<bool> {
    let mut line = earlier(view, parent_id).await?;
    line.extend([parent_id, item.internal.item_id]);
    let is_twin = |other: &Stage| {
        (other.queue_id, other.reference.as_deref().map(reference::key))
            == (item.queue_id(), item.reference.as_deref().map(reference::key))
            && other.status != Status::Deleted
            && !line.contains(&other.id)
    };
    Ok(line.contains(&holder) && !onward(view, &[holder], None).await?.iter().any(is_twin))
}
