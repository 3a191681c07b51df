//! The list of what a restore undid, and the items that are withheld until it has been dealt with.

use crate::base::prelude::*;
use crate::model::case::Link;
use crate::model::item::Item;
use crate::model::reference;
use crate::model::undone::{Resolution, UndoneRow};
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

const SELECT_ROWS: &str = concatcp!(
    "SELECT u.*, ", QUEUE_NAME, " AS queue, ", queue_id!("u.last_in"), " AS queue_id, ",
    queue_name!("u.first_in"), " AS first_queue, ", queue_id!("u.first_in"), " AS first_queue_id,
         it.try_id, coalesce(t.status_before_removal, t.status, 'successful') = 'successful' AS is_done_here,
         p.resolution AS parent_resolution,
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

/// A case that came since the backup may have been worked, so no new case may have its unique reference.
pub(crate) async fn must_not_repeat(view: &mut View, queue_id: i64, item: &Item) -> Result<()> {
    let sql = concatcp!(
        "SELECT 1 FROM undone u INDEXED BY undone_by_reference WHERE reference_folded = ?1 AND key <> ?2
         AND kind = 'missing' AND resolution IS NULL AND ?3 IN (",
        queue_id!("u.first_in"), ", ", queue_id!("u.last_in"), ")"
    );
    let Some(reference) = item.reference.as_deref().filter(|_| item.case == item.internal.item_id)
    else {
        return Ok(());
    };
    if !view.exists(sql, (reference::key(reference), &item.key, queue_id)).await? {
        return Ok(());
    }
    let message = format!(
        "A case with the reference \"{reference}\" came in after the backup that was restored, and may have \
         been worked. An administrator must deal with it in \"Since the backup\" first."
    );
    Err(Error::new(Code::DuplicateReference, message).at("reference"))
}

/// The items that its result had added, unless they are back or their data is gone.
pub(crate) async fn added_by(view: &mut View, row: &UndoneRow) -> Result<Vec<UndoneRow>> {
    let sql = "SELECT id FROM undone WHERE parent_key = ? AND link = 'added' AND kind = 'missing'
               AND resolution IS NULL AND first_data NOT NULL ORDER BY id";
    let ids: Vec<i64> = view.values(sql, [&row.key]).await?;
    rows(view, &ids).await
}

/// The open row that a new item of a case stands for: the one with `key`, or else one that had
/// entered the same queue. So a payment that was made is not made again, whichever way its case comes.
pub(crate) async fn awaiting(
    view: &mut View,
    item: &Item,
    queue_id: i64,
    key: Option<&str>,
) -> Result<Option<(UndoneRow, bool)>> {
    let sql = concatcp!(
        "SELECT id, coalesce(status = 'new' AND NOT EXISTS (
             SELECT 1 FROM undone_events WHERE key = u.key AND action <> 'added'), 0)
         FROM undone u WHERE case_id = ?1 AND kind = 'missing' AND resolution IS NULL
           AND iif(?2 NOT NULL, key = ?2, parent_key NOT NULL AND (",
        queue_id!("u.first_in"),
        " = ?3
               OR ?4 = 'passed' AND link = 'passed' AND parent_key IN (
                   SELECT key FROM undone WHERE item_id = ?5 AND resolution IS NOT 'work_again')))
         ORDER BY reference IS ?6 DESC, first_data IS ?7 DESC, id LIMIT 1"
    );
    let (parent_id, link) = item.internal.parent.unzip();
    let link = link.map(|link| if link == Link::Passed { "passed" } else { "added" });
    let with = (item.case, key, queue_id, link, parent_id, &item.reference, &item.data);
    let Some((id, is_untouched)) = view.optional_row(sql, with).await? else { return Ok(None) };
    Ok(Some((row(view, id).await?, is_untouched)))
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

/// Takes the values out of the rows that are marked as erased, and of their events.
pub(crate) const BLANK_ERASED: &str = "
    UPDATE undone_events SET reason = iif(action = 'case_erased', reason, NULL), before = NULL, after = NULL
    WHERE key IN (SELECT key FROM undone WHERE stopped = 'erased');
    UPDATE undone SET reference = NULL, reference_folded = NULL, data = NULL, first_data = NULL, output = NULL, decision_reason = NULL,
        trouble = NULL, lock_key = NULL
    WHERE stopped = 'erased';";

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
