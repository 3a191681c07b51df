//! Notifiers do not go back with a restore: one that was removed stays so, and nothing is told twice.

use sqlx::SqliteConnection;

use crate::model::alert::NO_QUEUE;
use crate::model::outbox::Entry;
use crate::store::prelude::*;
use crate::upkeep::notifiers::outbox;
use crate::upkeep::notifiers::rows::{self, NotifierRow};

const QUEUES: &str = "SELECT id, created FROM queues";

pub(crate) struct KeptNotifiers {
    last_id: i64,
    notifiers: Vec<NotifierRow>,
    entries: Vec<Entry>,
    /// An id alone may stand for another queue in the backup, so each has its time of creation.
    queues: Vec<(i64, i64)>,
}

/// None if the store cannot give them, or has never had one, as on a new computer.
pub(crate) async fn read(present: &mut SqliteConnection) -> Option<KeptNotifiers> {
    let last_id = sqlx::query_scalar("SELECT seq FROM sqlite_sequence WHERE name = 'notifiers'");
    Some(KeptNotifiers {
        last_id: last_id.fetch_one(&mut *present).await.ok()?,
        notifiers: sqlx::query_as("SELECT * FROM notifiers").fetch_all(&mut *present).await.ok()?,
        entries: sqlx::query_as("SELECT * FROM outbox").fetch_all(&mut *present).await.ok()?,
        queues: sqlx::query_as(QUEUES).fetch_all(present).await.ok()?,
    })
}

/// With none to keep, the backup's own stay, and owe only what is going on now.
pub(crate) async fn put_into(tx: &mut Tx, kept: Option<KeptNotifiers>) -> Result<()> {
    tx.execute("DELETE FROM outbox", ()).await?;
    let Some(KeptNotifiers { last_id, notifiers, entries, queues }) = kept else { return Ok(()) };
    let sql = "DELETE FROM notifiers; DELETE FROM sqlite_sequence WHERE name = 'notifiers';
               INSERT INTO sqlite_sequence VALUES ('notifiers', ?)";
    tx.execute(sql, [last_id]).await?;
    let mut same: Vec<(i64, i64)> = tx.rows(QUEUES, ()).await?;
    same.retain(|queue| queues.contains(queue));
    let is_same = |id: &i64| *id == NO_QUEUE || same.iter().any(|(same, _)| same == id);
    for mut row in notifiers {
        if let Some(ids) = &mut row.setup.queue_ids {
            ids.retain(is_same);
        }
        rows::save(tx, &mut row).await?;
    }
    for entry in entries.iter().filter(|entry| is_same(&entry.queue_id)) {
        outbox::save(tx, entry).await?;
    }
    Ok(())
}
