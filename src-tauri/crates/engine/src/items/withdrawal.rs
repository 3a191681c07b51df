//! Stopping the cases of an upload that is withdrawn. A claim that meets one helps with that.

use crate::items::stop;
use crate::model::case::Stop;
use crate::store::lineage::{self, Stage};
use crate::store::prelude::*;
use crate::store::steps::CHUNK_ROWS;
use crate::store::tables::upload_rows;

/// Somebody who has edited or moved a waiting item has made it their own. `WITHDRAWING` in
/// `item_columns.rs` asks the same of a row that a claim meets.
fn is_withdrawn(stage: &Stage) -> bool {
    stop::applies_to(stage)
        && !(stage.status == Status::New && stage.adjusted && stage.id == stage.case_id)
}

/// Stops the cases of the upload's next few lines. False once none is left.
pub(crate) async fn stop_some(tx: &mut Tx, id: i64) -> Result<bool> {
    let sql = "SELECT withdrawn_by, withdrawn_line, file_name FROM uploads WHERE id = ? AND state = 'withdrawing'";
    let found: Option<(String, u32, String)> = tx.optional_row(sql, [id]).await?;
    let Some((name, line, file_name)) = found else { return Ok(false) };
    let Some(page) = upload_rows::cases_after(tx, id, line, CHUNK_ROWS).await? else {
        tx.execute("UPDATE uploads SET state = 'withdrawn' WHERE id = ?", [id]).await?;
        return Ok(false);
    };
    let ends = lineage::ends(tx, &page.cases, None).await?;
    let left: Vec<i64> = ends.iter().filter(|it| is_withdrawn(it)).map(|it| it.try_id).collect();
    let some = items::page(tx, left.iter().copied().take(CHUNK_ROWS as usize).collect()).await?;

    let reason = format!("The upload of {file_name} was withdrawn.");
    let stop_them = async |tx: &mut Tx| stop::all(tx, &some, Stop::Withdrawn, &reason).await;
    let deleted = tx.acting_as(Actor::named(name), stop_them).await?;

    let sql =
        "UPDATE uploads SET withdrawn_line = ?, withdrawn_items = withdrawn_items + ? WHERE id = ?";
    let line = if some.len() == left.len() { page.last_line } else { line };
    tx.execute(sql, (line, deleted as i64, id)).await.map(|()| true)
}
