//! An action lands only on the version of an item that its person saw.

use crate::model::event::Event;
use crate::queries::audit;
use crate::store::prelude::*;

const EVENTS_TOLD: i64 = 3;
const CHANGES_TOLD: usize = 4;
const CHANGE_CHARS: usize = 120;
/// The action's own name says as much.
const UNTOLD: [&str; 6] = ["Status", "Agent", "Started", "Ended", "Retry number", "Progress"];

pub(super) async fn must_be_unchanged(view: &mut View, item: &Item, seen: i64) -> Result<()> {
    if item.version == seen {
        return Ok(());
    }
    let mut sql = audit::select_events(view);
    sql.push(" AND e.id IN (SELECT id FROM events WHERE item_id = ")
        .push_bind(item.internal.item_id);
    sql.push(" AND +try_id = ").push_bind(item.id);
    // These leave the version as it is.
    sql.push(" AND action NOT IN ('commented', 'attached', 'detached', 'changed_by_output')");
    let count = item.version.saturating_sub(seen).clamp(0, EVENTS_TOLD);
    sql.push(" ORDER BY id DESC LIMIT ").push_bind(count).push(") ORDER BY e.id");
    let events: Vec<Event> = sql.build_query_as().fetch_all(view.db().await?).await?;
    let how = String::from_iter(events.into_iter().map(in_words));
    let message = format!("Item {} has changed since you saw it.{how}", item.id);
    Err(Error::conflict(message).at("versions"))
}

/// Such as " Edited by Ada (Amount: 9900 → 99000)."
fn in_words(mut event: Event) -> String {
    event.put_in_words();
    let told = event.changes.iter().filter(|it| !UNTOLD.contains(&it.name.as_str()));
    let told = told.map(|it| text::shortened(&format!("{}: {}", it.name, it.text), CHANGE_CHARS));
    let changes = Vec::from_iter(told.take(CHANGES_TOLD)).join("; ");
    let changes = if changes.is_empty() { changes } else { format!(" ({changes})") };
    format!(" {} by {}{changes}.", event.action.label(), event.actor)
}
