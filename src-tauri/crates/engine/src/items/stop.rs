//! A stopped case goes no further, wherever its items are.
//!
//! What waits is deleted. What is held may be finished, and its result is recorded, but it is not
//! retried (`retry.rs`) or passed on (`pass_on.rs`), and work that was done goes to review.

use crate::model::case::Stop;
use crate::model::lifecycle::ItemCommand;
use crate::store::lineage::Stage;
use crate::store::prelude::*;
use crate::store::tables::{events, item_writes, items, references};

/// Whether it could still be worked. A failure can, even once it is verified.
pub(super) fn applies_to(stage: &Stage) -> bool {
    use Status::*;
    matches!(stage.status, New | InProgress | Failed | Abandoned)
        && !stage.removed
        && stage.stopped.is_none()
}

/// Stops these current tries. Gives how many were waiting, and are deleted now.
pub(super) async fn all(tx: &mut Tx, current: &[Item], stop: Stop, reason: &str) -> Result<usize> {
    for item in current {
        item_writes::set_on_item(tx, item, "stopped", stop);
        // Those who see only a later queue must not learn of an earlier one.
        let reason = if item.case == item.internal.item_id { reason } else { stop.sentence() };
        match item.status {
            Status::New => delete(tx, item, reason).await?,
            _ => events::record(
                tx,
                Action::Stopped,
                item.as_subject(),
                Change::default(),
                Some(reason),
            ),
        }
    }
    let waiting = || current.iter().filter(|item| item.status == Status::New);
    references::free(tx, waiting()).await?;
    Ok(waiting().count())
}

/// For a try that its holder has just reported on. It must not wait again.
pub(super) async fn enforce(tx: &mut Tx, item: Item) -> Result<Item> {
    let Some(stop) = item.stopped.filter(|_| item.status == Status::New) else { return Ok(item) };
    all(tx, std::slice::from_ref(&item), stop, stop.sentence()).await?;
    items::get(tx, item.id).await
}

/// Deletes every try of an item, given its current one. Its reference stays as it is.
pub(crate) async fn delete(tx: &mut Tx, current: &Item, reason: &str) -> Result<()> {
    let is_only_try = current.is_first_try() && current.status == Status::New;
    let tries = if is_only_try { vec![current.clone()] } else { items::tries(tx, current).await? };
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
