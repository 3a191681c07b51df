//! Which of an item's fields are protected, and how they have been changed.

use crate::model::event::Event;
use crate::model::protected::{FieldChange, Protected};
use crate::model::value;
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::notes;

const BY_OUTPUT: &str = "Output replaced it, before it was protected.";

const CONVERTED: &str = "It was converted to its field's type.";

pub(super) async fn of(view: &mut View, item: &Item) -> Result<Protected> {
    match queues::with_id(view, item.internal.queue_id).await?.protection_in_use {
        true => lineage::protected(view, item).await,
        false => Ok(Protected::default()),
    }
}

/// Oldest first. History also has those from before the field was protected, and the item's notes
/// those whose history has been removed. The item's own output counts if it `goes_on`.
pub(super) async fn changes(
    view: &mut View,
    item: &Item,
    protected: &Protected,
    goes_on: bool,
) -> Result<Vec<FieldChange>> {
    if protected.0.is_empty() {
        return Ok(Vec::new());
    }
    let mut changes = notes::of(view, item).await?.changes;
    let noted = changes.len();
    for event in lineage::changes_before(view, item, goes_on).await? {
        let Event { action, before, after, actor, at, reason, .. } = event;
        let by_output = action == Action::ChangedByOutput;
        let reason = match action {
            Action::ChangedByOutput => Some(BY_OUTPUT.to_owned()),
            Action::Converted => Some(CONVERTED.to_owned()),
            _ => reason,
        };
        for (field, [before, after]) in
            protected.changed(&before.unwrap_or_default(), &after.unwrap_or_default())
        {
            // A robot that fills in a blank has replaced nothing.
            let fills_in = by_output && before.iter().all(|it| value::plain(it.text()).is_none());
            let plain = |value: &Option<Json>| value.as_ref().map(Json::plain).unwrap_or_default();
            let reads_the_same = action == Action::Converted && plain(&before) == plain(&after);
            let (actor, reason) = (actor.clone(), reason.clone());
            let change = FieldChange { field, before, after, actor, at, reason };
            if !fills_in && !reads_the_same && !changes[..noted].contains(&change) {
                changes.push(change);
            }
        }
    }
    changes.sort_by_key(|change| change.at);
    Ok(changes)
}
