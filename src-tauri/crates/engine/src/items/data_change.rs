//! The one way by which a try's data changes.

use crate::base::schema;
use crate::items::guard::{Effect, Guard};
use crate::items::{admit, amounts, one_off, stop};
use crate::store::prelude::*;

/// Gives `item` data that its queue accepts, for [`save`].
pub(super) async fn replace(tx: &mut Tx, item: &mut Item, data: Json) -> Result<()> {
    let settings = queues::with_id(tx, item.internal.queue_id).await?.settings;
    data.check_as_data("data")?;
    schema::check_change(&settings.specific_schema, &item.data, &data)?;
    one_off::check_process_data(tx, item, &data).await?;
    item.data = data;
    item.relock(&settings);
    unassign_maker(tx, &settings, item);
    Ok(())
}

/// An owner who changes its data in a control may no longer take it, and nobody else could.
pub(super) fn unassign_maker(tx: &Tx, settings: &QueueSettings, item: &mut Item) {
    if settings.different_person && item.owner.as_deref().map(fold) == Some(fold(&tx.actor.name)) {
        (item.owner, item.internal.owner_id) = (None, None);
    }
}

/// Saves an edit or a conversion. An item that is routed afresh by it moves at once.
pub(super) async fn save(
    tx: &mut Tx,
    before: &Item,
    mut after: Item,
    action: Action,
    reason: Option<&str>,
) -> Result<Item> {
    let is_edit = action == Action::Edited;
    after.internal.touched |= is_edit;
    after.internal.adjusted |= is_edit;
    if after.data == before.data {
        return item_writes::save(tx, before, after, action, reason);
    }
    let Effect { needs_reason, goes_to } = effect(tx, before, action, &after.data).await?;
    if let Some((_, kept)) = needs_reason.first().filter(|_| reason.is_none()) {
        let message = format!("{kept}, so changing it needs an edit with a reason.");
        return Err(Error::invalid("reason", message));
    }
    // The books keep what it was worth until now. A conversion restates that instead.
    if is_edit {
        if before.is_in_backlog() {
            item_writes::split_span(tx, before, &mut after);
        }
        amounts::keep(tx, &[before.id]).await?;
    }
    let saved = item_writes::save(tx, before, after, action, reason)?;
    match goes_to {
        None => Ok(saved),
        Some(id) if saved.status == Status::New => {
            let queue = queues::with_id(tx, id).await?;
            let why = match queue.settings.different_person {
                true => "With its new values, it needs approval.",
                false => "With its new values, the routes send it here.",
            };
            let mut moved = admit::relocate(tx, &saved, &queue, Some(why)).await?;
            moved.queue = queue.name_for(&tx.actor);
            Ok(moved)
        }
        Some(_) => Err(Error::conflict("With this value it needs approval. Change it with Edit.")),
    }
}

/// Refuses to send a case for approval, and so to be worked again, if its work may have been done.
pub(super) async fn effect(
    view: &mut View,
    item: &Item,
    action: Action,
    data: &Json,
) -> Result<Effect> {
    // What has ended for good goes nowhere, whatever it holds.
    let status = item.internal.status_before_removal.unwrap_or(item.status);
    if status == Status::Successful || !item.internal.latest {
        return Ok(Effect::default());
    }
    let effect = Guard::of(view, item).await?.effect(view, action, data);
    if effect.goes_to.is_some() {
        stop::must_go_on(item)?;
        if item.may_have_done_the_work() {
            return Err(Error::conflict(format!(
                "This change would have item {} routed afresh, and so worked again. Its work may \
                 have been done. If it was not, resubmit it first.",
                item.id
            )));
        }
    }
    Ok(effect)
}
