//! Looking processes up.

use crate::base::prelude::*;
use crate::model::process::ProcessRow;
use crate::store::tx::View;

pub(crate) async fn named(view: &mut View, name: &str) -> Result<ProcessRow> {
    let sql = "SELECT * FROM processes WHERE name_folded = ? AND deleted IS NULL";
    let missing =
        || Error::not_found(format!("There is no process named \"{name}\".")).at("process");
    view.optional_row(sql, [fold(name.trim())]).await?.ok_or_else(missing)
}

/// Also finds a deleted process.
pub(crate) async fn with_id(view: &mut View, id: i64) -> Result<ProcessRow> {
    view.row("SELECT * FROM processes WHERE id = ?", [id]).await
}

pub(crate) async fn any_has_stopped(view: &mut View) -> Result<bool> {
    let sql = "SELECT 1 FROM processes WHERE stopped_reason IS NOT NULL";
    view.exists(sql, ()).await
}
