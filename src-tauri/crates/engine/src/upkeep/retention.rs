//! Automatic removal of finished items, and erasing a deleted queue. Both go in small steps.

use std::collections::HashSet;

use crate::items::purge::{self, ITEMS_PER_STEP, Notes};
use crate::model::queue::QueueId;
use crate::queries::queue_list::{self, Queue};
use crate::store::prelude::*;
use crate::store::tables::undone;
use crate::store::tables::upload_rows;
use crate::store::unused_files;

/// "At once" still leaves an agent the time to repeat a report whose answer was lost.
const GRACE_SECONDS: i64 = 60;

impl Engine {
    /// Takes one step of removing or erasing in each queue that needs it. False if none did.
    pub async fn purge_step(&self) -> Result<bool> {
        let actor = Actor::worktray_doing("removing finished items");
        let sql = "SELECT id FROM queues
                   WHERE erased = 'under way' OR ? AND deleted IS NULL AND settings ->> 'remove_after_days' IS NOT NULL";
        let mut view = self.read(&actor).await?;
        let queues: Vec<i64> = view.values(sql, [view.may_act_unattended()]).await?;
        drop(view);
        let mut more = false;
        for queue in queues {
            more |= self.step(&actor, async move |tx, _| step_in_queue(tx, queue).await).await?;
        }
        self.finish_erasures().await?;
        more |= remove_unused_notes(self, &actor).await?;
        if !more {
            unused_files::sweep(self).await?;
        }
        Ok(more)
    }

    /// Erases a deleted queue for good. If this is cut short, the host's timer finishes it.
    pub async fn erase_queue(&self, actor: &Actor, QueueId { id }: QueueId) -> Result<Queue> {
        let queue = self.write(actor, async move |tx| begin_erasing(tx, id).await).await?;
        self.sweep_upload_copies().await?;
        while self.step_through(actor, async move |tx| step_in_queue(tx, id).await).await? {}
        unused_files::sweep(self).await.map(|()| queue)
    }
}

/// One step of it. False if there were none. A reader looks for them, since many cases may be open.
async fn remove_unused_notes(engine: &Engine, actor: &Actor) -> Result<bool> {
    let mut view = engine.snapshot(actor).await?;
    let mut kept: Vec<i64> = view.values("SELECT id FROM items WHERE keeps_notes = 1", ()).await?;
    let in_use = HashSet::<i64>::from_iter(purge::with_notes_in_use(&mut view, &kept).await?);
    drop(view);
    kept.retain(|id| !in_use.contains(id));
    if kept.is_empty() {
        return Ok(false);
    }
    engine.step(actor, async move |tx, _| purge::kept_notes_of(tx, &kept).await).await
}

async fn begin_erasing(tx: &mut Tx, id: i64) -> Result<Queue> {
    let queue = queues::with_id(tx, id).await?;
    if !queue.is_deleted() || queue.erased.is_some() {
        return Err(Error::conflict("Only a deleted queue can be erased, and only once."));
    }
    queues::change(tx, "UPDATE queues SET erased = 'under way' WHERE id = ?", [id]).await?;
    undone::erase_queue(tx, id).await?;
    events::record(tx, Action::QueueErased, Subject::queue(id), Change::default(), None);
    queue_list::with_figures(tx, queue).await
}

async fn step_in_queue(tx: &mut Tx, queue_id: i64) -> Result<bool> {
    let queue = queues::with_id(tx, queue_id).await?;
    match (queue.erased.is_some(), queue.settings.remove_after_days) {
        (true, _) => erase_step(tx, queue_id).await,
        (false, None) => Ok(false),
        (false, Some(0)) => {
            remove_finished(tx, queue_id, tx.believed_now.plus_seconds(-GRACE_SECONDS), false).await
        }
        (false, Some(days)) => {
            remove_finished(
                tx,
                queue_id,
                tx.believed_now.plus_seconds(-86_400 * i64::from(days)),
                true,
            )
            .await
        }
    }
}

/// Successes, and with `all_finished` also what was verified, deleted or rejected. An item that
/// may have been worked twice stays until somebody has looked at it.
async fn remove_finished(
    tx: &mut Tx,
    queue_id: i64,
    before: Timestamp,
    all_finished: bool,
) -> Result<bool> {
    let sql = "WITH finished AS (
                   SELECT item_id FROM (
                       SELECT item_id FROM tries INDEXED BY tries_by_end
                       WHERE queue_id = ?1 AND ended < ?2 AND changed < ?2 AND status <> 'deleted'
                         AND (status = 'successful' OR ?3 AND revision = 'verified')
                       UNION ALL
                       SELECT item_id FROM tries WHERE ?3 AND queue_id = ?1 AND status = 'deleted' AND changed < ?2
                         AND status_before_removal <> 'retried')
                   WHERE item_id NOT IN (SELECT item_id FROM tries WHERE double_work = 1)
                   LIMIT ?4)
               SELECT item_id FROM finished UNION SELECT id FROM tries WHERE item_id IN finished AND item_id <> id";
    let ids: Vec<i64> = tx.values(sql, (queue_id, before, all_finished, ITEMS_PER_STEP)).await?;
    if purge::some_of(tx, &ids, Notes::KeepForLaterItems).await? {
        return Ok(true);
    }
    // A robot's log and the rows that never became items hold such data too.
    let sql =
        "UPDATE runs SET id = id, log = NULL WHERE queue_id = ? AND ended < ? AND log IS NOT NULL";
    tx.execute(sql, (queue_id, before)).await?;
    let sql = "SELECT upload_id, line FROM upload_rows INDEXED BY upload_rows_not_added
               WHERE item_id IS NULL AND cells <> '[]'
                 AND upload_id IN (SELECT id FROM uploads WHERE ? AND queue_id = ? AND created < ?) LIMIT ?";
    let rejected = tx.rows(sql, (all_finished, queue_id, before, ITEMS_PER_STEP)).await?;
    upload_rows::blank(tx, &rejected).await.map(|()| !rejected.is_empty())
}

async fn erase_step(tx: &mut Tx, queue_id: i64) -> Result<bool> {
    let sql = "SELECT id FROM tries WHERE queue_id = ? LIMIT ?";
    let ids: Vec<i64> = tx.values(sql, (queue_id, ITEMS_PER_STEP)).await?;
    // It waits for no case.
    let sql = "SELECT id FROM items WHERE keeps_notes = 1 AND queue_id = ? LIMIT ?";
    let kept: Vec<i64> = tx.values(sql, (queue_id, ITEMS_PER_STEP)).await?;
    if purge::some_of(tx, &ids, Notes::Remove).await? || purge::kept_notes_of(tx, &kept).await? {
        return Ok(true);
    }
    let sql = "DELETE FROM upload_rows WHERE (upload_id, line) IN (
             SELECT upload_id, line FROM upload_rows WHERE upload_id IN (SELECT id FROM uploads WHERE queue_id = ?1) LIMIT ?2);
         DELETE FROM taken_references WHERE queue_id = ?1 AND reference_folded IN (
             SELECT reference_folded FROM taken_references WHERE queue_id = ?1 LIMIT ?2)";
    if tx.execute_counting(sql, (queue_id, 10 * ITEMS_PER_STEP)).await? > 0 {
        return Ok(true);
    }
    // The queue's own row and its counts stay, for the audit log and the reports of its time.
    let sql = "DELETE FROM alerts WHERE queue_id = ?1; DELETE FROM triggers WHERE queue_id = ?1;
               DELETE FROM runs WHERE queue_id = ?1;
               DELETE FROM layouts WHERE queue_id = ?1; DELETE FROM views WHERE queue_id = ?1;
               DELETE FROM watches WHERE queue_id = ?1; DELETE FROM watched_files WHERE queue_id = ?1;
               DELETE FROM row_digests WHERE queue_id = ?1; DELETE FROM paces WHERE queue_id = ?1;
               UPDATE queues SET erased = 'done' WHERE id = ?1";
    queues::change(tx, sql, [queue_id]).await.map(|()| false)
}
