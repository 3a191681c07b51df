//! An action lands only on the version of an item that its person saw.

use crate::model::event::Event;
use crate::queries::audit;
use crate::queries::pages::Selection;
use crate::store::prelude::*;

const EVENTS_TOLD: i64 = 3;
/// The events that give a try its next version.
const CHANGES: &str =
    "action NOT IN ('commented', 'attached', 'detached', 'changed_by_output', 'retry_added')";
const CHANGES_TOLD: usize = 4;
const CHANGE_CHARS: usize = 120;
/// The action's own name says as much.
const UNTOLD: [&str; 7] =
    ["Manual", "Status", "Agent", "Started", "Ended", "Retry number", "Progress"];

/// These tries, in the versions that they have now. One that has been removed is left out.
pub(crate) async fn now(view: &mut View, ids: impl IntoIterator<Item = i64>) -> Result<Selection> {
    let sql = "SELECT t.id, version FROM json_each(?) CROSS JOIN tries t ON t.id = value";
    let rows: Vec<(i64, i64)> = view.rows(sql, [Json::of(&Vec::from_iter(ids))]).await?;
    let (ids, versions) = rows.into_iter().unzip();
    Ok(Selection { ids, versions })
}

pub(crate) async fn must_be_unchanged(view: &mut View, item: &Item, seen: i64) -> Result<()> {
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
    let events: Vec<Event> = sql.build_query_as().fetch_all(view.db().await?).await?;
    let how = String::from_iter(events.into_iter().map(in_words));
    let message = format!("Item {} has changed since you saw it.{how}", item.id);
    Err(Error::conflict(message).at("versions"))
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
