//! Finding the try that a lease was given for, and renewing the lease.

use crate::items::tries;
use crate::model::item::{self, ItemId};
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::leases::{self, Reported};

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Lease {
    pub lease: String,
}

impl View {
    /// The lease of the caller's own latest claim of an item, whether or not it has ended.
    pub async fn lease_get(&mut self, ItemId { id }: ItemId) -> Result<Lease> {
        items::get(self, id).await?;
        let sql = "SELECT lease FROM leases WHERE try_id = ? AND agent = ? AND run_id IS ?
                   AND (run_id IS NOT NULL OR account_id IS ?) ORDER BY try_version DESC";
        let lease = self
            .optional_value(sql, (id, self.actor.name.clone(), self.actor.run, self.actor.account))
            .await?;
        let not_taken =
            || Error::new(Code::LeaseLost, format!("{} has not taken item {id}.", self.actor.name));
        Ok(Lease { lease: lease.ok_or_else(not_taken)? })
    }
}

/// The try that a lease was given for, whether or not the lease has ended.
pub(super) async fn item_of(tx: &mut Tx, lease: &str) -> Result<Item> {
    Ok(look_up(tx, lease).await?.0)
}

pub(super) async fn look_up(tx: &mut Tx, lease: &str) -> Result<(Item, Reported)> {
    find(tx, lease, false).await
}

/// Whoever has lost the queue since their claim can still say how it ended, or the work would be done again.
pub(super) async fn look_up_for_result(tx: &mut Tx, lease: &str) -> Result<(Item, Reported)> {
    find(tx, lease, true).await
}

async fn find(tx: &mut Tx, lease: &str, is_result: bool) -> Result<(Item, Reported)> {
    let unknown =
        || Error::new(Code::LeaseLost, "This lease was not given by any claim.").at("lease");
    let id = item::leased_id(lease);
    let item = items::leased(tx, id).await?;
    if item.is_none()
        && lineage::stage_of_try(tx, id)
            .await?
            .is_some_and(|it| it.erased && tx.actor.may_see(it.queue_id))
    {
        let message = format!("The case of item {id} has been erased, so stop working on it.");
        return Err(Error::new(Code::LeaseLost, message).at("lease"));
    }
    let item = item.ok_or_else(unknown)?;
    if !tx.actor.may_see(item.queue_id()) {
        if !leases::is_callers(tx, id, lease).await? {
            return Err(unknown());
        } else if !is_result {
            let message = format!(
                "{} may no longer work the queue of item {id}, so stop working on it. A result is still recorded.",
                tx.actor.name
            );
            return Err(Error::new(Code::LeaseLost, message).at("lease"));
        }
    }
    if item.is_held_by(lease) {
        // Any report but a heartbeat would have ended the lease.
        return Ok((item, Reported::default()));
    }
    let reported = leases::reported(tx, id, lease).await?;
    Ok((item, reported.ok_or_else(unknown)?))
}

pub(super) async fn renew(tx: &mut Tx, mut item: Item, progress: Option<String>) -> Result<Item> {
    let queue = queues::with_id(tx, item.internal.queue_id).await?;
    // A page beats even if its person has not yet seen what was handed to them, with a longer lease.
    let longer = item.lease_expires.filter(|_| tx.actor.is_interactive);
    item.lease_expires = Some(tries::lease_end(tx, &queue)).max(longer);
    item.progress = progress.or(item.progress);
    item_writes::renew_lease(tx, &item);
    Ok(item)
}
