//! Freeing the work of an account that has been removed, or has lost a queue or its role.

use crate::items::assign;
use crate::queries::runs_as;
use crate::store::prelude::*;
use crate::store::steps::Budget;
use crate::store::tables::{accounts, owners};

const ITEMS_AT_ONCE: u32 = 50;

/// Works off `owners_to_check` for as long as the budget lasts. True if more is left.
pub(super) async fn free_work(tx: &mut Tx, budget: Budget) -> Result<bool> {
    let listed: Vec<i64> = tx.values("SELECT account_id FROM owners_to_check", ()).await?;
    for id in listed {
        let account = accounts::actor_of(tx, id).await?;
        let mut lost: Vec<i64> = tx.values("SELECT id FROM queues", ()).await?;
        lost.retain(|queue| !account.as_ref().is_some_and(|it| it.may_work(*queue)));
        while free_some(tx, id, &Json::of(&lost)).await? {
            if budget.is_spent() {
                return Ok(true);
            }
        }
        let sql = "DELETE FROM owners_to_check WHERE account_id = ?";
        tx.execute(sql, [id]).await?;
    }
    Ok(false)
}

/// True if more may be left.
async fn free_some(tx: &mut Tx, account: i64, queue_ids: &Json) -> Result<bool> {
    let ids = owners::waiting_for(tx, account, queue_ids, ITEMS_AT_ONCE).await?;
    if ids.is_empty() {
        return Ok(false);
    }
    let is_full = ids.len() == ITEMS_AT_ONCE as usize;
    let name = runs_as::account_name(tx, account).await?;
    let reason = format!("{name} may no longer work this queue.");
    for item in items::in_order(tx, ids).await? {
        assign::give(tx, &item, None, Some(&reason))?;
    }
    Ok(is_full)
}
