//! The outbox, which follows the alerts in the commit that changes them.

use std::collections::HashMap;

use crate::model::alert::{AlertKind, NO_QUEUE, Trouble};
use crate::model::outbox::{Entry, Told};
use crate::store::prelude::*;
use crate::upkeep::notifiers::rows;

/// Gives each notifier the open episodes that it wants, and notes which of its others have ended.
pub(crate) async fn follow_alerts(tx: &mut Tx) -> Result<()> {
    let sql = "SELECT queue_id, kind, count, raised FROM alerts WHERE cleared IS NULL";
    let open: Vec<(i64, AlertKind, u32, Timestamp)> = tx.rows(sql, ()).await?;
    for row in rows::all(tx).await? {
        let mut others = by_trouble(tx, row.id).await?;
        for (queue_id, kind, count, raised) in open.iter().copied() {
            if row.setup.wants(queue_id, kind) {
                let before = others.remove(&(queue_id, kind));
                let trouble = Trouble { queue_id, kind, count };
                let entry = Entry::holding(row.id, trouble, raised, before.as_ref(), tx.now);
                if before.as_ref() != Some(&entry) {
                    save(tx, &entry).await?;
                }
            }
        }
        for entry in others.into_values() {
            if !row.setup.wants(entry.queue_id, entry.kind) {
                let sql = "DELETE FROM outbox WHERE notifier_id = ? AND queue_id = ? AND kind = ?";
                tx.execute(sql, (row.id, entry.queue_id, entry.kind)).await?;
            } else if entry.cleared.is_none() {
                let ended = Entry { cleared: Some(tx.now), ..entry };
                save(tx, &ended).await?;
            }
        }
    }
    Ok(())
}

/// For what has happened to the installation in a moment. Its count is that of the untold times.
pub(crate) async fn note_happening(tx: &mut Tx, kind: AlertKind) -> Result<()> {
    let now = tx.now;
    for row in rows::all(tx).await?.into_iter().filter(|row| row.setup.wants(NO_QUEUE, kind)) {
        let before = by_trouble(tx, row.id).await?.remove(&(NO_QUEUE, kind));
        let untold = before.as_ref().filter(|it| it.told == Told::Nothing).map_or(0, |it| it.count);
        let trouble = Trouble { queue_id: NO_QUEUE, kind, count: untold + 1 };
        let entry = Entry::holding(row.id, trouble, now, before.as_ref(), now);
        save(tx, &Entry { cleared: Some(now), ..entry }).await?;
    }
    Ok(())
}

/// What a notifier owes now, in the order in which it came about.
pub(super) async fn due(view: &mut View, notifier_id: i64) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM outbox WHERE notifier_id = ? AND told <> 'end'
               ORDER BY coalesce(cleared, raised), queue_id, kind";
    let mut entries: Vec<Entry> = view.rows(sql, [notifier_id]).await?;
    entries.retain(|entry| entry.is_due(view.now));
    Ok(entries)
}

pub(super) async fn note_told(tx: &mut Tx, notifier_id: i64, sent: &[Entry]) -> Result<()> {
    let mut entries = by_trouble(tx, notifier_id).await?;
    for sent in sent {
        if let Some(mut entry) = entries.remove(&(sent.queue_id, sent.kind)) {
            entry.note_told(sent, tx.now);
            save(tx, &entry).await?;
        }
    }
    Ok(())
}

async fn by_trouble(view: &mut View, notifier_id: i64) -> Result<HashMap<(i64, AlertKind), Entry>> {
    let entries: Vec<Entry> =
        view.rows("SELECT * FROM outbox WHERE notifier_id = ?", [notifier_id]).await?;
    Ok(entries.into_iter().map(|entry| ((entry.queue_id, entry.kind), entry)).collect())
}

pub(super) async fn save(tx: &mut Tx, entry: &Entry) -> Result<()> {
    let sql =
        "REPLACE INTO outbox (notifier_id, queue_id, kind, count, raised, cleared, told, is_back)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    tx.execute(
        sql,
        (
            entry.notifier_id,
            entry.queue_id,
            entry.kind,
            entry.count,
            entry.raised,
            entry.cleared,
            entry.told,
            entry.is_back,
        ),
    )
    .await
}
