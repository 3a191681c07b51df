//! Output that takes the place of a value of the data is a change to that field.

use indexmap::IndexMap;

use crate::store::prelude::*;

/// `passed` is the data with which the case goes on from `done`.
pub(super) fn record(tx: &mut Tx, done: &Item, passed: &IndexMap<String, Json>) {
    if done.output.is_none() {
        return;
    }
    let mut before = done.data.entries();
    before.retain(|name, old| passed.get(name).is_some_and(|new| *new != *old));
    let after: IndexMap<_, _> = before.keys().map(|name| (name, &passed[name])).collect();
    if !after.is_empty() {
        let change = Change::of("data", Json::of(&before), Json::of(&after));
        events::record(tx, Action::ChangedByOutput, done.as_subject(), change, None);
    }
}
