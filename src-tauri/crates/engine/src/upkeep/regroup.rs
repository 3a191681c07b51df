//! Giving the failures of an upgraded store their causes anew.

use crate::store::prelude::*;
use crate::store::steps::CHUNK_ROWS;

pub(crate) async fn old_failures(engine: &Engine) -> Result<()> {
    let actor = Actor::worktray();
    if ungrouped(&mut engine.snapshot(&actor).await?).await?.is_empty() {
        return Ok(());
    }
    while engine.step_through(&actor, async |tx| regroup_some(tx).await).await? {}
    Ok(())
}

async fn ungrouped(view: &mut View) -> Result<Vec<i64>> {
    view.values("SELECT try_id FROM ungrouped LIMIT ?", [CHUNK_ROWS]).await
}

/// Says whether there were any.
async fn regroup_some(tx: &mut Tx) -> Result<bool> {
    let mut ids = ungrouped(tx).await?;
    let found = items::page(tx, ids.clone()).await?;
    // A page may end early. An id that is passed over is of an item that has been removed.
    if let Some(last) = found.last() {
        ids.retain(|id| *id <= last.id);
    }
    let causes: Vec<_> = found.iter().map(|item| (item.id, item.cause())).collect();
    let sql =
        "UPDATE tries SET cause = value ->> 1 FROM json_each(?1) WHERE tries.id = value ->> 0;
         DELETE FROM ungrouped WHERE try_id IN (SELECT value FROM json_each(?2))";
    tx.execute(sql, (Json::of(&causes), Json::of(&ids))).await?;
    Ok(!ids.is_empty())
}
