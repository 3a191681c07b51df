//! Applying a change of lock settings to a queue's rows, in steps.

use crate::items::lock;
use crate::store::prelude::*;
use crate::store::steps::{CHUNK_ROWS, chunk_of};
use crate::store::tables::locks;

impl Engine {
    /// Brings every change of lock settings to an end, whichever process began it.
    pub async fn finish_relocking(&self) -> Result<()> {
        let sql = "SELECT id FROM queues WHERE relocked_through IS NOT NULL";
        for id in self.ids(sql).await? {
            finish(self, id).await?;
        }
        Ok(())
    }
}

/// Starts applying a change of the queue's lock settings. What is in progress gets it at once.
pub(super) async fn begin(tx: &mut Tx, queue: &QueueRow) -> Result<()> {
    let sql = "SELECT id FROM tries WHERE queue_id = ? AND status = 'in_progress'";
    let ids: Vec<i64> = tx.values(sql, [queue.id]).await?;
    for few in ids.chunks(16) {
        for item in items::in_order(tx, few.to_vec()).await? {
            lock::refresh_key(tx, queue, &item);
        }
    }
    let sql =
        "UPDATE queues SET relocked_at = ?1, waits_from = ?1, relocked_through = 0 WHERE id = ?2";

    queues::change(tx, sql, (tx.now, queue.id)).await?;
    relock_chunk(tx, queue.id).await.map(drop)
}

/// Applies the lock settings to the next few rows that may still be worked. False once all have them.
async fn relock_chunk(tx: &mut Tx, queue_id: i64) -> Result<bool> {
    let queue = queues::with_id(tx, queue_id).await?;
    let Some(through) = queue.relocked_through else { return Ok(false) };
    let sql = "SELECT json_group_array(json_array(arrival, bytes)) FROM (
               SELECT arrival, octet_length(data) AS bytes FROM tries INDEXED BY tries_by_arrival
               WHERE queue_id = ? AND arrival > ? ORDER BY arrival LIMIT ?)";
    let next: Json = tx.value(sql, (queue_id, through, 2 * CHUNK_ROWS)).await?;
    let last = chunk_of(next.decode()?).pop();
    let sql =
        "SELECT id, iif(lock_is_own, lock_key, (SELECT reference FROM items WHERE id = item_id)),
                iif(lock_is_own, NULL, data), lock_folded FROM tries INDEXED BY tries_by_arrival
         WHERE queue_id = ? AND arrival > ? AND arrival <= ? AND status <> 'successful'";
    type Keyed = (i64, Option<String>, Option<Json>, Option<String>);
    let rows: Vec<Keyed> = tx.rows(sql, (queue_id, through, last)).await?;
    let keys = rows.iter().map(|(id, text, data, _)| {
        let key = data
            .as_ref()
            .map_or(text.clone(), |data| queue.settings.lock_key(text.as_deref(), data));
        (id, key.as_deref().map(fold), key)
    });
    // Parked rows are judged anew, since their key or their timeout is another.
    let sql = "UPDATE tries SET lock_folded = keys.value ->> 1, lock_key = keys.value ->> 2, 
                   ready_state = iif(ready_state = 'parked', 'ready', ready_state)
               FROM jsonb_each(?) keys
               WHERE tries.id = keys.value ->> 0 AND (ready_state = 'parked' OR lock_key IS NOT keys.value ->> 2)";
    tx.execute(sql, [Json::of(&keys.collect::<Vec<_>>())]).await?;
    rows.into_iter().filter_map(|(.., old_key)| old_key).for_each(|key| locks::unpark(tx, key));
    let sql = "UPDATE queues SET relocked_through = ? WHERE id = ?";
    queues::change(tx, sql, (last, queue_id)).await?;
    Ok(last.is_some())
}

pub(super) async fn finish(engine: &Engine, id: i64) -> Result<()> {
    let actor = Actor::worktray_doing("changing lock keys");
    while engine.step_through(&actor, async move |tx| relock_chunk(tx, id).await).await? {}
    Ok(())
}
