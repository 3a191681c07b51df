//! The list of what a restore undid, and the items that are withheld until it has been dealt with.

use crate::base::prelude::*;
use crate::model::case::Link;
use crate::model::item::Item;
use crate::model::reference;
use crate::model::undone::{Resolution, UndoneEdit, UndoneRow};
use crate::store::tx::{Tx, View};

/// This store's id of a queue that the list names: the same queue, or else one that has its name.
macro_rules! queue_id {
    ($column:literal) => {
        concat!(
            "coalesce((SELECT id FROM queues WHERE id = ",
            $column,
            " ->> 0 AND created = ",
            $column,
            " ->> 1), (SELECT id FROM queues WHERE name = ",
            $column,
            " ->> 2 AND deleted IS NULL))"
        )
    };
}

macro_rules! queue_name {
    ($column:literal) => {
        concat!(
            "coalesce((SELECT name FROM queues WHERE id = ",
            queue_id!($column),
            "), ",
            $column,
            " ->> 2)"
        )
    };
}

/// For a row `u`.
pub(crate) const QUEUE_NAME: &str = queue_name!("u.last_in");

/// All that the item of a row `u` had done was wait.
const IS_UNTOUCHED: &str = "coalesce(u.status = 'new' AND NOT EXISTS (
    SELECT 1 FROM undone_events WHERE key = u.key AND action <> 'added'), 0)";

/// The queues that the item of a row `u` began and ended in.
const QUEUE_IDS: &str = concatcp!("(", queue_id!("u.first_in"), ", ", queue_id!("u.last_in"), ")");

const SELECT_ROWS: &str = concatcp!(
    "SELECT u.*, ", QUEUE_NAME, " AS queue, ", queue_id!("u.last_in"), " AS queue_id, ",
    queue_name!("u.first_in"), " AS first_queue, ", queue_id!("u.first_in"), " AS first_queue_id,
         it.try_id, coalesce(t.status_before_removal, t.status, 'successful') = 'successful' AS is_done_here,
         p.resolution AS parent_resolution, iif(u.link = 'passed', p.item_id, NULL) AS passed_from,
         p.id NOT NULL AND coalesce(p.resolution IN ('work_again', 'close'), 1) AS is_afresh,
         ", IS_UNTOUCHED, " AS is_untouched,
         u.link IS 'passed' AND u.kind = 'missing' AND EXISTS (
             WITH RECURSIVE way (id) AS (SELECT p.item_id UNION ALL
                 SELECT next.id FROM way CROSS JOIN items next ON next.parent_id = way.id AND next.link = 'passed')
             SELECT 1 FROM way CROSS JOIN stages s ON s.id = way.id WHERE is_unfinished) AS is_on_its_way,
         p.id NOT NULL AND (p.resolution IS NULL OR EXISTS (
             SELECT 1 FROM stages WHERE id = p.item_id AND is_unfinished)) AS awaits_parent
     FROM json_each(?) wanted CROSS JOIN undone u ON u.id = wanted.value
     LEFT JOIN items it ON it.id = u.item_id LEFT JOIN tries t ON t.id = it.try_id
     LEFT JOIN undone p ON p.key = u.parent_key"
);

/// In the order of `ids`.
pub(crate) async fn rows(view: &mut View, ids: &[i64]) -> Result<Vec<UndoneRow>> {
    view.rows(SELECT_ROWS, [Json::of(ids)]).await
}

pub(crate) async fn row(view: &mut View, id: i64) -> Result<UndoneRow> {
    let row = rows(view, &[id]).await?.pop();
    row.ok_or_else(|| Error::not_found(format!("The list of the restore has no row {id}.")))
}

/// An open row keeps its reference in a unique queue that its item has yet to come back to. Gives the
/// places of those `wanted` that another case's row keeps. An upload's line has no item yet.
pub(crate) async fn keeping(
    view: &mut View,
    queue_id: i64,
    wanted: Vec<(Option<&str>, Option<&Item>)>,
) -> Result<Vec<u32>> {
    if !view.exists("SELECT 1 FROM undone WHERE resolution IS NULL", ()).await? {
        return Ok(Vec::new());
    }
    let sql = concatcp!(
        "SELECT DISTINCT wanted.key FROM json_each(?1) wanted
         CROSS JOIN undone u INDEXED BY undone_by_reference ON u.reference_folded = wanted.value ->> 0
         WHERE u.resolution IS NULL AND ?2 IN ", QUEUE_IDS, "
           AND ?2 IS NOT (SELECT queue_id FROM items WHERE id = u.item_id)
           AND coalesce(u.case_id <> wanted.value ->> 1, 1)
           AND u.case_key IS NOT (SELECT own.case_key FROM undone own WHERE own.key = wanted.value ->> 2)"
    );
    let wanted = wanted.into_iter().map(|(reference, item)| {
        (reference.map(reference::key), item.map(|it| it.case), item.map(|it| it.key.as_str()))
    });
    let wanted = Json::of(&Vec::from_iter(wanted));
    view.values(sql, (wanted, queue_id)).await
}

pub(crate) fn kept(reference: Option<&str>) -> Error {
    let message = format!(
        "A case with the reference \"{}\" came in after the backup that was restored, and may have \
         been worked. An administrator must deal with it in \"Since the backup\" first.",
        reference.unwrap_or_default()
    );
    Error::new(Code::DuplicateReference, message).at("reference")
}

/// For items that are about to enter a unique queue.
pub(crate) async fn must_not_repeat(view: &mut View, queue_id: i64, items: &[Item]) -> Result<()> {
    let wanted = items.iter().map(|item| (item.reference.as_deref(), Some(item))).collect();
    match keeping(view, queue_id, wanted).await?.first() {
        Some(place) => Err(kept(items[*place as usize].reference.as_deref())),
        None => Ok(()),
    }
}

/// Its edits and conversions, oldest first. After an earlier restore the list has some of them twice,
/// and this store may have repeated some already.
pub(crate) async fn edits(view: &mut View, row: &UndoneRow) -> Result<Vec<UndoneEdit>> {
    const IS_REPEAT: &str = "(again.actor, again.action, again.before, again.after) = (e.actor, e.action, e.before, e.after)
        AND (again.action = 'converted' OR again.reason LIKE '%Repeated by % after a restore.')";
    let sql = concatcp!(
        "WITH own AS (SELECT * FROM undone_events
             WHERE key = ?1 AND action IN ('edited', 'converted') AND before NOT NULL)
         SELECT actor, action, reason, before, after FROM own e
         WHERE NOT EXISTS (SELECT 1 FROM events again
                 WHERE again.item_id = (SELECT item_id FROM undone WHERE key = ?1) AND ", IS_REPEAT, ")
           AND (e.id, e.at) NOT IN (SELECT again.id, again.at FROM own again, own e WHERE again.at > e.at AND ", IS_REPEAT, ")
         ORDER BY at, id"
    );
    view.rows(sql, [&row.key]).await
}

/// The items that its result had added, unless they are back or their data is gone.
pub(crate) async fn added_by(view: &mut View, row: &UndoneRow) -> Result<Vec<UndoneRow>> {
    let sql = "SELECT id FROM undone WHERE parent_key = ? AND link = 'added' AND kind = 'missing'
               AND resolution IS NULL AND first_data NOT NULL ORDER BY id";
    let ids: Vec<i64> = view.values(sql, [&row.key]).await?;
    rows(view, &ids).await
}

/// The open row that a passed or added item stands for: the one with `key`, or else one of its own branch
/// of the case that had been in the same queue. So a payment that was made is not made again, whichever
/// way its case comes. An added item is known by its reference, and by its data if it has none or shares it.
pub(crate) async fn awaiting(
    view: &mut View,
    item: &Item,
    queue_id: i64,
    key: Option<&str>,
) -> Result<Option<UndoneRow>> {
    let sql = concatcp!(
        "WITH RECURSIVE line (id) AS (
             SELECT ?1 UNION ALL SELECT parent_id FROM line CROSS JOIN items USING (id) WHERE link = 'passed'),
         way (key) AS (
             SELECT key FROM undone WHERE item_id IN line
             UNION SELECT u.key FROM way CROSS JOIN undone u ON u.parent_key = way.key AND u.link = 'passed')
         SELECT u.id FROM way CROSS JOIN undone p ON p.key = way.key CROSS JOIN undone u ON u.parent_key = p.key
         WHERE u.kind = 'missing' AND u.resolution IS NULL AND u.link = ?2
           AND (?2 = 'passed' OR u.reference IS ?4 AND (u.first_data = ?5 OR ?4 NOT NULL AND NOT EXISTS (
               SELECT 1 FROM undone twin WHERE twin.parent_key = p.key AND twin.link = 'added' AND twin.reference = ?4
                 AND twin.id <> u.id)))
           AND (?3 IN ", QUEUE_IDS, " OR ?2 = 'passed' AND p.item_id = ?1 AND p.resolution IS NOT 'work_again')
         ORDER BY p.item_id IS ?1 DESC, u.first_data IS ?5 DESC, ", IS_UNTOUCHED, ", u.id LIMIT 1"
    );
    let id: Option<i64> = match (key, item.internal.parent) {
        (Some(key), _) => view.optional_value("SELECT id FROM undone WHERE key = ?", [key]).await?,
        (None, Some((parent_id, link))) => {
            let link = if link == Link::Passed { "passed" } else { "added" };
            let with = (parent_id, link, queue_id, &item.reference, &item.data);
            view.optional_value(sql, with).await?
        }
        (None, None) => None,
    };
    Ok(rows(view, id.as_slice()).await?.pop())
}

/// A row that a passed or added item might stand for, though nothing says so: one of its case in the same
/// queue, that had done more than wait and is not settled here.
pub(crate) async fn lookalike(view: &mut View, item: &Item, queue_id: i64) -> Result<Option<i64>> {
    let sql = concatcp!(
        "SELECT u.id FROM undone u WHERE u.case_id = ?1 AND u.parent_key NOT NULL AND u.item_id IS NOT coalesce(?2, 0)
           AND (u.resolution IS NULL OR u.kind = 'missing') AND NOT ",
        IS_UNTOUCHED,
        " AND ?3 IN ",
        QUEUE_IDS,
        " LIMIT 1"
    );
    view.optional_value(sql, (item.case, item.internal.parent.map(|(id, _)| id), queue_id)).await
}

/// Gives a withheld item a row of its own, in the case of the row `lookalike`.
pub(crate) async fn list_beside(tx: &mut Tx, lookalike: i64, item: &Item) -> Result<()> {
    let sql = "INSERT INTO undone (key, kind, former_case, case_key, parent_key, link, item_id, case_id, first_in, last_in,
             reference, status, priority, deadline, postpone, first_data, data)
         SELECT it.key, 'changed', u.former_case, u.case_key, (SELECT key FROM items WHERE id = it.parent_id), it.link,
             it.id, it.case_id, json_array(q.id, q.created, q.name), json_array(q.id, q.created, q.name),
             it.reference, t.status, t.priority, t.deadline, t.postpone, t.data, t.data
         FROM undone u, items it, tries t, queues q WHERE u.id = ?1 AND it.id = ?2 AND t.id = ?2 AND q.id = it.queue_id;
         INSERT INTO undone_events (key, id, at, actor, action, queue, reason)
         SELECT key, 0, ?3, ?4, 'added', last_in ->> 2, ?5 FROM undone WHERE item_id = ?2";
    let why = "It came after the restore. It may repeat another item of its case in this queue.";
    tx.execute(sql, (lookalike, item.id, tx.now, tx.actor.name.clone(), why)).await
}

/// Makes a new item the one that a row is about, with the makers that it had. One that begins a case
/// here also gets the makers of the items that it was made from.
pub(crate) async fn link(tx: &mut Tx, row: &UndoneRow, item: &Item) -> Result<()> {
    let sql = concatcp!(
        "UPDATE undone SET item_id = ?2, kind = 'changed', case_id = ?3 WHERE id = ?1;
         UPDATE undone SET case_id = ?3 WHERE ?2 = ?3 AND id IN (
             WITH RECURSIVE later (id, key) AS (
                 SELECT id, key FROM undone WHERE id = ?1
                 UNION SELECT u.id, u.key FROM later CROSS JOIN undone u ON u.parent_key = later.key AND u.kind = 'missing')
             SELECT id FROM later);",
        KEEP_MAKERS,
        " AND u.id = ?1 AND (m.is_own OR ?2 = ?3) ORDER BY m.at"
    );
    tx.execute(sql, (row.id, item.internal.item_id, item.case)).await
}

/// Writes into history who had a hand in the items of the rows `u`, where `makers.rs` looks for them.
pub(crate) const KEEP_MAKERS: &str = concatcp!(
    "INSERT INTO events (at, actor, action, queue_id, try_id, item_id)
     SELECT m.at, m.actor, m.action, coalesce(", queue_id!("m.queue"), ", 0), it.try_id, it.id
     FROM undone u CROSS JOIN items it ON it.id = u.item_id CROSS JOIN undone_makers m ON m.key = u.key
     WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.item_id = it.id AND (e.at, e.actor, e.action) = (m.at, m.actor, m.action))"
);

/// Lets the tries of a row's item be changed and handed out again.
pub(crate) async fn stop_withholding(tx: &mut Tx, row: &UndoneRow) -> Result<()> {
    let sql = "WITH own AS (SELECT item_id FROM undone WHERE id = ?1)
               UPDATE tries SET ready_state = iif(postpone > ?2, 'postponed', 'ready')
               WHERE ready_state = 'withheld' AND (id IN own OR item_id IN own AND item_id <> id)";
    tx.execute(sql, (row.id, tx.now)).await
}

/// The comments on its item come back too, since the list will not last.
pub(crate) async fn mark_resolved(tx: &mut Tx, id: i64, resolution: Resolution) -> Result<()> {
    let sql = "UPDATE undone SET resolution = ?2, resolved_by = ?3, resolved_at = ?4 WHERE id = ?1;
         INSERT INTO events (at, actor, action, queue_id, try_id, item_id, reason)
         SELECT c.at, c.actor, c.action, t.queue_id, t.id, it.id, c.reason
         FROM undone u CROSS JOIN items it ON it.id = u.item_id CROSS JOIN tries t ON t.id = it.try_id
         CROSS JOIN undone_events c ON c.key = u.key
         WHERE u.id = ?1 AND c.action = 'commented' AND c.reason NOT NULL AND NOT EXISTS (
             SELECT 1 FROM events e WHERE e.item_id = it.id AND (e.at, e.actor, e.action) = (c.at, c.actor, c.action))
         ORDER BY c.at";
    tx.execute(sql, (id, resolution, tx.actor.name.clone(), tx.now)).await?;
    clear_if_done(tx).await
}

/// The notice and its list go once the store is released and no row is open.
pub(crate) async fn clear_if_done(tx: &mut Tx) -> Result<()> {
    if tx.is_on_hold || tx.exists("SELECT 1 FROM undone WHERE resolution IS NULL", ()).await? {
        return Ok(());
    }
    let sql = "UPDATE store SET restored = NULL;
               DELETE FROM undone; DELETE FROM undone_events; DELETE FROM undone_makers";
    tx.execute(sql, ()).await
}

const NO_VALUES: &str =
    "reference = NULL, reference_folded = NULL, data = NULL, first_data = NULL, notes = NULL,
    output = NULL, decision_reason = NULL, trouble = NULL, lock_key = NULL";

/// Takes the values out of the rows that are marked as erased, and of their events.
pub(crate) const BLANK_ERASED: &str = concatcp!("
    UPDATE undone_events SET reason = iif(action = 'case_erased', reason, NULL), before = NULL, after = NULL
    WHERE key IN (SELECT key FROM undone WHERE stopped = 'erased');
    UPDATE undone SET ", NO_VALUES, " WHERE stopped = 'erased';");

/// For a queue that is being erased. The rows are not marked as erased, which would spread to their
/// cases' other queues. One whose item is in another queue here stays open, and so withheld.
pub(crate) async fn erase_queue(tx: &mut Tx, queue_id: i64) -> Result<()> {
    if !tx.has_undone {
        return Ok(());
    }
    const ITS_ROWS: &str = concatcp!(
        "key IN (SELECT u.key FROM undone u LEFT JOIN items it ON it.id = u.item_id WHERE u.kind <> 'setup'
             AND (", queue_id!("u.last_in"), " = ?1 OR it.queue_id = ?1 AND u.resolution NOT NULL))"
    );
    let sql = concatcp!(
        "UPDATE undone_events SET reason = NULL, before = NULL, after = NULL WHERE ", ITS_ROWS, ";
         UPDATE undone SET ", NO_VALUES, " WHERE ", ITS_ROWS, ";
         UPDATE undone SET resolution = 'close', resolved_by = ?2, resolved_at = ?3 WHERE resolution IS NULL AND ",
        ITS_ROWS, " AND coalesce((SELECT queue_id FROM items WHERE id = item_id), ?1) = ?1"
    );
    tx.execute(sql, (queue_id, tx.actor.name.clone(), tx.now)).await?;
    clear_if_done(tx).await
}

/// For a case of this store that is being erased. Nothing is left to decide about it.
pub(crate) async fn erase_case(tx: &mut Tx, case: i64) -> Result<()> {
    if !tx.has_undone {
        return Ok(());
    }
    let sql = concatcp!(
        "UPDATE undone SET stopped = 'erased', resolution = coalesce(resolution, 'close'),
             resolved_by = coalesce(resolved_by, ?2), resolved_at = coalesce(resolved_at, ?3)
         WHERE case_id = ?1 OR case_key IN (SELECT case_key FROM undone WHERE case_id = ?1)
            OR kind = 'named' AND reference = (SELECT reference FROM items WHERE id = ?1);",
        BLANK_ERASED
    );
    tx.execute(sql, (case, tx.actor.name.clone(), tx.now)).await?;
    clear_if_done(tx).await
}
