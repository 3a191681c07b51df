//! Changes that time brings. Every operation applies them first, so they need no running app.

use sqlx::SqliteConnection;

use crate::lock::lock_timeouts;
use crate::{Actor, Instant, Result, Tx};

/// An expression for the time of the next such change, or null.
macro_rules! next_due_sql {
    () => {
        concat!(
            "(SELECT min(due) FROM (
                 SELECT min(lease_expires) AS due FROM items WHERE status = 'in_progress'
                 UNION ALL SELECT min(postpone) FROM items WHERE status = 'new' AND held = 1
                 UNION ALL SELECT min(due) FROM (",
            crate::lock::lock_timeouts!(),
            ")))"
        )
    };
}

pub(crate) use next_due_sql;

pub(crate) async fn next_due(db: &mut SqliteConnection) -> Result<Option<Instant>> {
    Ok(sqlx::query_scalar(concat!("SELECT ", next_due_sql!())).fetch_one(db).await?)
}

pub(crate) async fn anything_due(now: Instant, db: &mut SqliteConnection) -> Result<bool> {
    Ok(next_due(db).await?.is_some_and(|due| due <= now))
}

impl Tx {
    pub(crate) async fn apply_due(&mut self) -> Result<()> {
        let now = self.now;
        let actor = std::mem::replace(&mut self.actor, Actor::worktray());
        // In the order of their times, since a lease that runs out frees its lock.
        let earliest = concat!(
            "SELECT * FROM (
                 SELECT id, lease_expires AS due, 1 AS is_lease FROM items WHERE status = 'in_progress'
                 UNION ALL SELECT id, due, 0 FROM (",
            lock_timeouts!(),
            ")) WHERE due <= ? ORDER BY due, is_lease DESC, id LIMIT 1"
        );
        while let Some((id, due, is_lease)) = sqlx::query_as::<_, (i64, Instant, bool)>(earliest)
            .bind(now)
            .fetch_optional(self.db().await?)
            .await?
        {
            self.now = due;
            match self.item_in_any_queue(id).await?.filter(|_| is_lease) {
                Some(item) => drop(
                    self.abandon_try(&item, "The agent stayed silent until its lease ran out.")
                        .await?,
                ),
                None => self.time_out_lock(id).await?,
            }
        }
        self.now = now;
        self.actor = actor;

        sqlx::query(
            "UPDATE items SET held = 0 WHERE status = 'new' AND held = 1 AND postpone <= ?",
        )
        .bind(now)
        .execute(self.db().await?)
        .await?;
        Ok(())
    }
}
