//! How a case's protected and guarded fields have been changed on its way.

use crate::model::event::Event;
use crate::model::figures::has_two_readings;
use crate::model::guarded::{FieldChange, Guarded, is_blank};
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::notes::{self, Notes};

const CONVERTED: &str = "It was converted to its field's type.";

/// Events also tell of changes from before a field was guarded, and notes of those whose events
/// have been removed.
#[derive(Default)]
pub(super) struct Past {
    pub notes: Notes,
    events: Vec<Event>,
}

impl Past {
    pub async fn of(view: &mut View, item: &Item) -> Result<Self> {
        let notes = match item.internal.parent.is_some() || item.internal.adjusted {
            true => notes::of(view, item).await?,
            false => Notes::default(),
        };
        Ok(Self { notes, events: lineage::changes_before(view, item).await? })
    }

    /// Oldest first.
    pub fn changes(&self, guarded: &Guarded) -> Vec<FieldChange> {
        let noted = &self.notes.changes;
        let is_noted = |change: &FieldChange| {
            noted.iter().any(|it| {
                (&it.field, &it.before, &it.after) == (&change.field, &change.before, &change.after)
                    && (&it.actor, it.at) == (&change.actor, change.at)
            })
        };
        let found = self.events.iter().flat_map(|event| made_by(event.clone(), guarded));
        let mut changes =
            Vec::from_iter(noted.iter().cloned().chain(found.filter(|it| !is_noted(it))));
        changes.sort_by_key(|change| change.at);
        changes
    }
}

/// Those that the caller is making now.
pub(super) fn now(
    view: &View,
    action: Action,
    data: [&Json; 2],
    guarded: &Guarded,
) -> Vec<FieldChange> {
    if guarded.is_empty() || data[0] == data[1] {
        return Vec::new();
    }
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
        let reads_the_same = is_converted
            && plain(&before) == plain(&after)
            && !before.as_ref().is_some_and(has_two_readings);
        let (actor, reason) = (actor.clone(), reason.clone());
        let change = FieldChange { field, before, after, actor, at, reason, by_output };
        (!fills_in && !reads_the_same).then_some(change)
    });
    changes.collect()
}
