//! The table `sessions`: a row for each browser in which a person has signed in.

use crate::base::prelude::*;
use crate::model::account::Rights;
use crate::model::actor::Actor;
use crate::store::tx::{Tx, View};

/// Outlasts a lunch break or a meeting, but not a night.
const IDLE_SECONDS: i64 = 4 * 3_600;

#[derive(sqlx::FromRow)]
pub(crate) struct Live {
    pub session: i64,
    pub last_used: Timestamp,
    #[sqlx(flatten)]
    pub rights: Rights,
}

impl From<Live> for Actor {
    fn from(live: Live) -> Self {
        Self {
            remote: true,
            is_interactive: true,
            session: Some(live.session),
            ..live.rights.into()
        }
    }
}

/// A session that has not been used since then has expired.
pub(crate) fn idle_since(now: Timestamp) -> Timestamp {
    now.plus_seconds(-IDLE_SECONDS)
}

/// The session with this id or this token's hash, and its person's rights as they are now.
pub(crate) async fn live(view: &mut View, id: Option<i64>, hash: Option<&str>) -> Result<Live> {
    let sql = "SELECT s.id AS session, last_used, a.*
               FROM sessions s CROSS JOIN accounts a ON a.id = account_id
               WHERE (s.id = ? OR token_hash = ?) AND last_used > ? AND revoked IS NULL";
    let found = view.optional_row(sql, (id, hash, idle_since(view.now))).await?;
    found.ok_or_else(|| Error::new(Code::Unauthorized, "Sign in first."))
}

pub(crate) async fn note_use(tx: &mut Tx, id: i64) -> Result<()> {
    let sql = "UPDATE sessions SET last_used = ? WHERE id = ?";
    tx.execute(sql, (tx.now, id)).await
}

pub(crate) async fn end(tx: &mut Tx, id: i64) -> Result<()> {
    tx.execute("DELETE FROM sessions WHERE id = ?", [id]).await
}

/// All of a person's, but for the one that is acting.
pub(crate) async fn end_others(tx: &mut Tx, account: i64) -> Result<()> {
    let sql = "DELETE FROM sessions WHERE account_id = ? AND id IS NOT ?";
    tx.execute(sql, (account, tx.actor.session)).await
}

pub(crate) async fn end_all(tx: &mut Tx) -> Result<()> {
    tx.execute("DELETE FROM sessions", ()).await
}
