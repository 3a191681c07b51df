//! Removing tries for good, with every copy of their data. Automatic removal, erasing a queue and
//! erasing a case all come by here. The items stay, with how they ended.
//!
//! An update that blanks a row also sets its key to itself. SQLite then deletes and inserts the row,
//! and merges pages that are left almost empty. Shrunk in place, a row would keep its space for good.

use crate::items::{amounts, remove};
use crate::model::case::Stop;
use crate::store::prelude::*;
use crate::store::tables::{references, upload_rows};
use crate::store::{attachment_files, lineage};

pub(crate) const ITEMS_PER_STEP: u32 = 200;
/// Erased bytes are overwritten on disk, so a step's time grows with them.
const BYTES_PER_STEP: i64 = 2 << 20;

/// `?1` has the tries, `?2` their items, and `?3` those items whose comments and attachments stay.
/// History keeps who did what and when, and whether that changed the data. A conversion's reason is
/// Worktray's own words, and marks a maker.
const PURGE: &str = "
    UPDATE items SET id = id, notes = NULL, decision_reason = NULL,
        keeps_notes = id IN (SELECT value FROM json_each(?3))
    WHERE id IN (SELECT value FROM json_each(?2)) AND try_id IN (SELECT value FROM json_each(?1));
    UPDATE events SET id = id, before = NULL,
        after = CASE WHEN action = 'handed_over' THEN json_object('agent', after ->> 'agent')
                     WHEN before -> 'data' NOT NULL THEN json_object('data', NULL) END,
        reason = iif(action = 'converted' OR action = 'commented' AND item_id IN (SELECT value FROM json_each(?3)), reason, NULL)
    WHERE item_id IN (SELECT value FROM json_each(?2)) AND +try_id IN (SELECT value FROM json_each(?1))
      AND action <> 'case_erased';
    UPDATE requests SET reply = json_replace(reply, '$.data', json('{}'), '$.progress', NULL, '$.lock_key', NULL, '$.reference', NULL,
        '$.item.data', json('{}'), '$.item.progress', NULL, '$.item.lock_key', NULL, '$.item.reference', NULL)
    WHERE try_id IN (SELECT value FROM json_each(?1));
    DELETE FROM runs WHERE ended IS NOT NULL AND try_id IN (SELECT value FROM json_each(?1));
    DELETE FROM leases WHERE try_id IN (SELECT value FROM json_each(?1));
    DELETE FROM drafts WHERE try_id IN (SELECT value FROM json_each(?1));
    DELETE FROM logs WHERE try_id IN (SELECT value FROM json_each(?1));
    DELETE FROM tries WHERE id IN (SELECT value FROM json_each(?1))";

/// With the same parameters.
const PURGE_ATTACHMENTS: &str = "
    DELETE FROM attachments WHERE item_id IN (SELECT value FROM json_each(?2))
      AND +try_id IN (SELECT value FROM json_each(?1)) AND item_id NOT IN (SELECT value FROM json_each(?3))
    RETURNING digest";

/// Whether the comments and attachments of an item stay while its case is unfinished further on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Notes {
    KeepForLaterItems,
    Remove,
}

/// Removes as many of these tries as suit one step. Those of one item go together. False if there are none.
pub(crate) async fn some_of(tx: &mut Tx, ids: &[i64], notes: Notes) -> Result<bool> {
    if ids.is_empty() {
        return Ok(false);
    }
    let sql = "SELECT json_group_array(id) FROM (
             SELECT id, total(
                 octet_length(data) + coalesce(octet_length(output), 0)
                 + (SELECT total(octet_length(text)) FROM logs WHERE try_id = i.id)
             ) OVER (ORDER BY item_id GROUPS UNBOUNDED PRECEDING EXCLUDE GROUP) AS bytes_before
             FROM tries i WHERE id IN (SELECT value FROM json_each(?)))
         WHERE bytes_before < ?";
    let ids: Vec<i64> = tx.value::<Json>(sql, (Json::of(ids), BYTES_PER_STEP)).await?.decode()?;
    let mut tries = items::in_order(tx, ids.clone()).await?;
    // History ends with the try that stands for the item.
    tries.sort_by_key(|item| item.internal.latest);
    let current = || tries.iter().filter(|item| item.internal.latest);
    let item_id = |item: &Item| item.internal.item_id;

    tries.iter().for_each(|item| item_writes::note_removal(tx, item));
    amounts::keep(tx, &ids).await?;
    references::free(tx, current().filter(|item| remove::frees_reference(item))).await?;
    let rows = upload_rows::of_items(tx, &Vec::from_iter(current().map(item_id))).await?;
    upload_rows::blank(tx, &rows).await?;
    let passed_on = current().filter(|item| item.passed_on && notes == Notes::KeepForLaterItems);
    let kept = with_notes_in_use(tx, &Vec::from_iter(passed_on.map(item_id))).await?;
    let item_ids = Vec::from_iter(tries.iter().map(item_id));
    let with = (Json::of(&ids), Json::of(&item_ids), Json::of(&kept));
    tx.execute(PURGE, with.clone()).await?;
    let digests = tx.values(PURGE_ATTACHMENTS, with).await?;
    attachment_files::discard(tx, digests).await?;

    let record = async |tx: &mut Tx| {
        // An erasure has a record of its own.
        for item in tries.iter().filter(|item| item.stopped != Some(Stop::Erased)) {
            let change = Change::to(&serde_json::json!({ "status": item.status }));
            events::record(tx, Action::Purged, item.as_subject(), change, None);
        }
    };
    tx.acting_as(Actor::worktray(), record).await;
    Ok(true)
}

/// Those of these items that have comments or attachments, and a later item that is unfinished.
pub(crate) async fn with_notes_in_use(view: &mut View, item_ids: &[i64]) -> Result<Vec<i64>> {
    let sql = "SELECT value FROM json_each(?) WHERE EXISTS (
               SELECT 1 FROM events WHERE item_id = value AND action IN ('attached', 'commented'))";
    let with_notes: Vec<i64> = view.values(sql, [Json::of(item_ids)]).await?;
    let ends = lineage::ends(view, &with_notes, None).await?;
    let mut in_use = Vec::from_iter(ends.iter().filter(|it| it.is_unfinished).map(|it| it.start));
    in_use.dedup();
    Ok(in_use)
}

/// Removes the comments and attachments that have outlived the tries of as many of these items as
/// suit one step. False if there are none.
pub(crate) async fn kept_notes_of(tx: &mut Tx, item_ids: &[i64]) -> Result<bool> {
    let ids = &item_ids[..item_ids.len().min(ITEMS_PER_STEP as usize)];
    let sql = "DELETE FROM attachments WHERE item_id IN (SELECT value FROM json_each(?)) RETURNING digest";
    let digests = tx.values(sql, [Json::of(&ids)]).await?;
    attachment_files::discard(tx, digests).await?;
    let sql = "UPDATE events SET id = id, reason = NULL
               WHERE item_id IN (SELECT value FROM json_each(?1)) AND action = 'commented';
               UPDATE items SET keeps_notes = 0 WHERE id IN (SELECT value FROM json_each(?1))";
    tx.execute(sql, [Json::of(&ids)]).await?;
    Ok(!ids.is_empty())
}
