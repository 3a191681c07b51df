//! A stopped case goes no further, wherever its items are.
//!
//! What waits is deleted. What is held may be finished, but is not retried (`retry.rs`) or passed
//! on (`pass_on.rs`). Work that was or may have been done goes to review.

use crate::items::tries;
use crate::model::case::Stop;
use crate::model::item::ExceptionKind;
use crate::model::lifecycle::ItemCommand;
use crate::store::lineage::Stage;
use crate::store::prelude::*;
use crate::store::tables::references;

/// Whether it could still be worked. A failure can, even once it is verified.
pub(super) fn applies_to(stage: &Stage) -> bool {
    use Status::*;
    matches!(stage.status, New | InProgress | Failed | Abandoned)
        && !stage.removed
        && stage.stopped.is_none()
}

/// Stops these current tries, and gives how many it deleted.
pub(super) async fn all(tx: &mut Tx, current: &[Item], stop: Stop, reason: &str) -> Result<usize> {
    let mut deleted = Vec::new();
    for item in current {
        item_writes::set_on_item(tx, item, "stopped", stop);
        // Those who see only a later queue must not learn of an earlier one.
        let reason = if item.case == item.internal.item_id { reason } else { stop.sentence() };
        if item.status == Status::New && !may_have_been_worked(tx, item).await? {
            delete(tx, item, reason).await?;
            deleted.push(item);
            continue;
        }
        item_writes::next_version(tx, item);
        events::record(tx, Action::Stopped, item.as_subject(), Change::default(), Some(reason));
        if item.status == Status::New {
            let why = "The case was stopped, and an earlier try may have done the work.";
            tries::fail_waiting(tx, item, ExceptionKind::Business, why, None).await?;
        }
    }
    references::free(tx, deleted.iter().copied()).await?;
    Ok(deleted.len())
}

/// The tries that count, given the item's current one. A first try is the only one, and needs no read.
async fn tries_up_to(tx: &mut Tx, current: &Item) -> Result<Vec<Item>> {
    if current.is_first_try() { Ok(vec![current.clone()]) } else { items::tries(tx, current).await }
}

/// By any try of the item, given its current one.
pub(crate) async fn may_have_been_worked(tx: &mut Tx, current: &Item) -> Result<bool> {
    Ok(tries_up_to(tx, current).await?.iter().any(Item::may_have_done_the_work))
}

/// For a try that its holder has just reported on. It must not wait again.
pub(super) async fn enforce(tx: &mut Tx, item: Item) -> Result<Item> {
    let Some(stop) = item.stopped.filter(|_| item.status == Status::New) else { return Ok(item) };
    all(tx, std::slice::from_ref(&item), stop, stop.sentence()).await?;
    Ok(items::in_any_queue(tx, item.id).await?.unwrap_or(item))
}

/// Deletes every try of an item, given its current one. Its reference stays as it is.
pub(crate) async fn delete(tx: &mut Tx, current: &Item, reason: &str) -> Result<()> {
    let tries = tries_up_to(tx, current).await?;
    for attempt in tries.into_iter().filter(|attempt| attempt.status != Status::Deleted) {
        ItemCommand::Remove.must_apply_to(&attempt)?;
        let mut deleted = Item { status: Status::Deleted, ..attempt.clone() };
        deleted.internal.status_before_removal = Some(attempt.status);
        item_writes::save(tx, &attempt, deleted, Action::Removed, Some(reason))?;
    }
    Ok(())
}

/// Takes a stop back.
pub(super) fn lift(tx: &mut Tx, item: &Item) {
    item_writes::set_on_item(tx, item, "stopped", None::<Stop>);
}

/// Refuses what would have the item worked.
pub(super) fn must_go_on(item: &Item) -> Result<()> {
    let Some(stop) = item.stopped else { return Ok(()) };
    Err(Error::conflict(format!(
        "The case of item {} is stopped. {} A manager can let it go on.",
        item.id,
        stop.sentence()
    )))
}

/// For a success, which then goes to review with this reason.
pub(super) fn must_not_have_been_worked(item: &Item) -> Result<()> {
    let Some(stop) = item.stopped else { return Ok(()) };
    let why = stop.sentence();
    Err(Error::conflict(format!("The work was done after the case had been stopped. {why}")))
}
