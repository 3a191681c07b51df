//! How a case's protected and guarded fields have been changed on its way.

use crate::model::event::Event;
use crate::model::guarded::{FieldChange, Guarded, is_blank};
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::notes;

const CONVERTED: &str = "It was converted to its field's type.";

/// Oldest first. History also has those from before a field was guarded, and the item's notes those
/// whose history has been removed.
pub(super) async fn of(
    view: &mut View,
    item: &Item,
    guarded: &Guarded,
) -> Result<Vec<FieldChange>> {
    if guarded.is_empty() {
        return Ok(Vec::new());
    }
    let mut changes = match item.internal.parent {
        Some(_) => notes::of(view, item).await?.changes,
        None => Vec::new(),
    };
    let noted = changes.len();
    for event in lineage::changes_before(view, item).await? {
        for change in made_by(event, guarded) {
            let is_noted = changes[..noted].iter().any(|it| {
                (&it.field, &it.before, &it.after) == (&change.field, &change.before, &change.after)
                    && (&it.actor, it.at) == (&change.actor, change.at)
            });
            changes.extend((!is_noted).then_some(change));
        }
    }
    changes.sort_by_key(|change| change.at);
    Ok(changes)
}

/// Those that the caller is making now.
pub(super) fn now(
    view: &View,
    action: Action,
    data: [&Json; 2],
    guarded: &Guarded,
) -> Vec<FieldChange> {
    let [before, after] = data.map(|it| Some(it.clone()));
    let (actor, at) = (view.actor.name.clone(), view.now);
    made_by(Event { action, before, after, actor, at, ..Event::default() }, guarded)
}

fn made_by(event: Event, guarded: &Guarded) -> Vec<FieldChange> {
    let Event { action, before, after, actor, at, reason, .. } = event;
    let (by_output, is_converted) =
        (action == Action::ChangedByOutput, action == Action::Converted);
    let reason = if is_converted { Some(CONVERTED.to_owned()) } else { reason };
    let changed = guarded.changed(&before.unwrap_or_default(), &after.unwrap_or_default());
    let changes = changed.into_iter().filter_map(|(field, [before, after])| {
        // A robot that fills in a blank has replaced nothing.
        let fills_in = by_output && is_blank(before.as_ref());
        let plain = |value: &Option<Json>| value.as_ref().map(Json::plain).unwrap_or_default();
        let reads_the_same = is_converted && plain(&before) == plain(&after);
        let (actor, reason) = (actor.clone(), reason.clone());
        let change = FieldChange { field, before, after, actor, at, reason, by_output };
        (!fills_in && !reads_the_same).then_some(change)
    });
    changes.collect()
}
