//! An action lands only on the version of an item that its person saw.

use crate::model::event::Event;
use crate::queries::audit;
use crate::store::prelude::*;

const EVENTS_TOLD: i64 = 3;
/// The events that give a try its next version.
const CHANGES: &str =
    "action NOT IN ('commented', 'attached', 'detached', 'changed_by_output', 'retry_added',
                    'undone_entry', 'undone_work', 'undone_resolved')";
const CHANGES_TOLD: usize = 4;
const CHANGE_CHARS: usize = 120;
/// The action's own name says as much.
const UNTOLD: [&str; 7] =
    ["Manual", "Status", "Agent", "Started", "Ended", "Retry number", "Progress"];

pub(super) async fn must_be_unchanged(view: &mut View, item: &Item, seen: i64) -> Result<()> {
    if item.version == seen {
        return Ok(());
    }
    // Each version has one event. What later tries went through is part of the story.
    let count = item.version.saturating_sub(seen).clamp(0, EVENTS_TOLD);
    let mut sql = audit::select_events(view);
    sql.push(concatcp!(
        " AND e.id IN (WITH own AS (SELECT id, try_id FROM events WHERE ",
        CHANGES,
        " AND item_id = "
    ));
    sql.push_bind(item.internal.item_id).push(") SELECT id FROM own WHERE id >= (");
    sql.push("SELECT min(id) FROM (SELECT id FROM own WHERE +try_id = ").push_bind(item.id);
    sql.push(" ORDER BY id DESC LIMIT ")
        .push_bind(count)
        .push("))) ORDER BY e.id LIMIT ")
        .push_bind(EVENTS_TOLD);
    let events = sql.build_query_as().fetch_all(view.db().await?).await?;
    Err(refusal(&format!("Item {}", item.id), events))
}

/// The id of the last event of any of its items.
pub(crate) async fn version_of_case(view: &mut View, item_ids: &[i64]) -> Result<i64> {
    let sql =
        "SELECT coalesce(max(e.id), 0) FROM json_each(?) CROSS JOIN events e ON e.item_id = value";
    view.value(sql, [Json::of(item_ids)]).await
}

pub(crate) async fn case_must_be_unchanged(
    view: &mut View,
    item_ids: &[i64],
    seen: i64,
) -> Result<()> {
    if version_of_case(view, item_ids).await? == seen {
        return Ok(());
    }
    let mut sql = audit::select_events(view);
    sql.push(" AND e.item_id IN (SELECT value FROM json_each(").push_bind(Json::of(item_ids));
    sql.push(")) AND +e.id > ")
        .push_bind(seen)
        .push(" ORDER BY +e.id LIMIT ")
        .push_bind(EVENTS_TOLD);
    let events = sql.build_query_as().fetch_all(view.db().await?).await?;
    Err(refusal("The case", events))
}

fn refusal(what: &str, events: Vec<Event>) -> Error {
    let how = String::from_iter(events.into_iter().map(in_words));
    Error::conflict(format!("{what} has changed since you saw it.{how}")).at("versions")
}

/// Such as " Edited by Ada (Amount: 9900 → 99000)."
fn in_words(mut event: Event) -> String {
    event.put_in_words();
    let told = event.changes.iter().filter(|it| !UNTOLD.contains(&it.name.as_str()));
    let told = told.filter(|it| it.name != "Revision" || event.action == Action::Reviewed);
    let told = told.map(|it| text::shortened(&format!("{}: {}", it.name, it.text), CHANGE_CHARS));
    let changes = Vec::from_iter(told.take(CHANGES_TOLD)).join("; ");
    let changes = if changes.is_empty() { changes } else { format!(" ({changes})") };
    format!(" {} by {}{changes}.", event.action.label(), event.actor)
}
