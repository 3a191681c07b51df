//! Reading and writing rows of `notifiers`.

use crate::model::alert::{AlertKind, Trouble};
use crate::model::notifier::{Sending, Setup};
use crate::store::prelude::*;

#[derive(sqlx::FromRow)]
pub(super) struct NotifierRow {
    pub id: i64,
    #[sqlx(json)]
    pub setup: Setup,
    #[sqlx(json)]
    pub state: Sending,
}

impl NotifierRow {
    pub fn is_named(&self, name: &str) -> bool {
        fold(&self.setup.name) == fold(name.trim())
    }
}

pub(super) async fn all(view: &mut View) -> Result<Vec<NotifierRow>> {
    view.rows("SELECT * FROM notifiers ORDER BY id", ()).await
}

pub(super) async fn with_id(view: &mut View, id: i64) -> Result<Option<NotifierRow>> {
    view.optional_row("SELECT * FROM notifiers WHERE id = ?", [id]).await
}

pub(super) async fn named(view: &mut View, name: &str) -> Result<NotifierRow> {
    let found = all(view).await?.into_iter().find(|row| row.is_named(name));
    found.ok_or_else(|| Error::not_found(format!("There is no notifier named \"{name}\".")))
}

/// A new row has the id 0, and is given its own.
pub(super) async fn save(tx: &mut Tx, row: &mut NotifierRow) -> Result<()> {
    let sql = "REPLACE INTO notifiers (id, setup, state) VALUES (nullif(?, 0), ?, ?)";
    tx.execute(sql, (row.id, Json::of(&row.setup), Json::of(&row.state))).await?;
    row.id = tx.value("SELECT last_insert_rowid()", ()).await?;
    Ok(())
}

pub(crate) async fn troubles(view: &mut View) -> Result<Vec<Trouble>> {
    let is_failing = all(view).await?.iter().any(|row| row.state.keeps_failing());
    Ok(Trouble::of_installation(AlertKind::NotifierFailing, is_failing))
}
