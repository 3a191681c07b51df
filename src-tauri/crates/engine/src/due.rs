//! Changes that time brings. Every operation applies them first, so they need no running app.

use sqlx::SqliteConnection;

use crate::rows::select_items;
use crate::{Actor, Instant, Item, Result, Tx};

pub(crate) async fn next_due(db: &mut SqliteConnection) -> Result<Option<Instant>> {
    let sql = "SELECT min(due) FROM (
                   SELECT min(lease_expires) AS due FROM items WHERE status = 'in_progress'
                   UNION ALL
                   SELECT min(postpone) FROM items WHERE status = 'new' AND held = 1)";
    Ok(sqlx::query_scalar(sql).fetch_one(db).await?)
}

pub(crate) async fn anything_due(now: Instant, db: &mut SqliteConnection) -> Result<bool> {
    Ok(next_due(db).await?.is_some_and(|due| due <= now))
}

impl Tx {
    pub(crate) async fn apply_due(&mut self) -> Result<()> {
        let now = self.now;
        let actor = std::mem::replace(&mut self.actor, Actor::worktray());
        let expired: Vec<Item> = sqlx::query_as(select_items!(
            "WHERE status = 'in_progress' AND lease_expires <= ? ORDER BY lease_expires, i.id"
        ))
        .bind(now)
        .fetch_all(self.db())
        .await?;
        for item in expired {
            self.now = item.lease_expires.unwrap_or(now);
            self.abandon_try(&item, "The agent stayed silent until its lease ran out.").await?;
        }
        self.now = now;
        self.actor = actor;

        sqlx::query(
            "UPDATE items SET held = 0 WHERE status = 'new' AND held = 1 AND postpone <= ?",
        )
        .bind(now)
        .execute(self.db())
        .await?;
        Ok(())
    }
}
