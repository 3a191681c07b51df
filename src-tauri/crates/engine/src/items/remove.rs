//! Removing items with all their tries, and restoring them.

use std::collections::HashSet;

use crate::items::bulk::{self, Changed, Chosen};
use crate::items::seen;
use crate::items::stop;
use crate::model::case::Stop;
use crate::model::item::Internal;
use crate::model::lifecycle::ItemCommand;
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::steps::CHUNK_ROWS;
use crate::store::tables::references;

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Remove {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    pub reason: String,
    /// If false, an item that has a successful try is skipped.
    pub successful: Option<bool>,
    /// Stops its case where that is unfinished further on. Without this, such an item is skipped.
    pub stop: Option<bool>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct RestoreItems {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
}

impl Engine {
    pub async fn item_remove(&self, actor: &Actor, request: Remove) -> Result<Changed> {
        let reason = text::required("reason", &request.reason, limits::REASON_CHARS)?;
        let even_successful = request.successful.unwrap_or(true);
        let stops = request.stop.unwrap_or(false);
        let is_seen = request.versions.is_some();
        let remove = async move |tx: &mut Tx, item: &Item| {
            if is_seen {
                must_stand_for_its_item(tx, item).await?;
            }
            remove(tx, item, &reason, even_successful, stops).await
        };
        // The later items of a case go first, so that they do not hold back the earlier ones.
        let mut chosen = Chosen::of(request.ids, request.versions)?;
        chosen.0.sort_unstable_by(|one, _, other, _| other.cmp(one));
        let mut outcome = each_chain(self, actor, chosen, remove).await?;
        outcome.skipped.reverse();
        Ok(outcome)
    }

    pub async fn item_restore(&self, actor: &Actor, request: RestoreItems) -> Result<Changed> {
        let chosen = Chosen::of(request.ids, request.versions)?;
        each_chain(self, actor, chosen, async |tx, item| restore(tx, item).await).await
    }
}

/// For actions on all tries at once: naming two tries of one item is no reason to skip one.
async fn each_chain(
    engine: &Engine,
    actor: &Actor,
    Chosen(versions): Chosen,
    action: impl AsyncFn(&mut Tx, &Item) -> Result<()> + Send + 'static,
) -> Result<Changed> {
    let mut done = HashSet::new();
    // Acting on one try changes the versions of the others, so they are compared here.
    let ids = Chosen::of(versions.keys().copied().collect(), None)?;
    bulk::each_item(engine, actor, ids, async move |tx, item| {
        if !done.contains(&item.internal.item_id) {
            if versions[&item.id].is_some() {
                for attempt in items::tries(tx, &item).await? {
                    if let Some(Some(seen)) = versions.get(&attempt.id) {
                        seen::must_be_unchanged(tx, &attempt, *seen).await?;
                    }
                }
            }
            action(tx, &item).await?;
            done.insert(item.internal.item_id);
        }
        Ok(())
    })
    .await
}

/// An earlier try says nothing of what has happened to its item since.
async fn must_stand_for_its_item(tx: &mut Tx, item: &Item) -> Result<()> {
    let current = current_try(tx, item).await?;
    if current.id == item.id || current.previous_id == Some(item.id) && current.version == 1 {
        return Ok(());
    }
    let (id, later, status) = (item.id, current.id, current.status.label());
    let message =
        format!("Item {id} has a later try, {later}, which is {status}. Choose that one.");
    Err(Error::conflict(message).at("versions"))
}

/// A success keeps its reference for good.
pub(crate) fn frees_reference(current: &Item) -> bool {
    matches!(current.status, Status::New | Status::Failed | Status::Abandoned)
}

async fn current_try(tx: &mut Tx, item: &Item) -> Result<Item> {
    if item.internal.latest {
        return Ok(item.clone());
    }
    let current = items::tries(tx, item).await?.into_iter().find(|it| it.internal.latest);
    current
        .filter(|it| tx.actor.may_see(it.queue_id()))
        .ok_or_else(|| Error::conflict(format!("Item {} has moved on to another queue.", item.id)))
}

async fn remove(
    tx: &mut Tx,
    item: &Item,
    reason: &str,
    even_successful: bool,
    stops: bool,
) -> Result<()> {
    let refuse = |why: &str| Err(Error::conflict(format!("Item {} {why}.", item.id)));
    if item.status == Status::Deleted {
        return refuse("is already deleted");
    }
    let current = current_try(tx, item).await?;
    current.must_not_be_withheld()?;
    match current.status {
        Status::InProgress => return refuse("is being worked on, so it cannot be deleted"),
        Status::Successful if !even_successful => {
            return refuse("has succeeded, so it was not deleted");
        }
        _ if current.passed_on => stop_further_on(tx, &current, stops).await?,
        _ if frees_reference(&current) => references::free(tx, [&current]).await?,
        _ => {}
    }
    stop::delete(tx, &current, reason).await
}

/// Only what follows from this item is stopped, and not the other branches of its case.
async fn stop_further_on(tx: &mut Tx, item: &Item, is_wanted: bool) -> Result<()> {
    let mut later = lineage::ends(tx, &[item.internal.item_id], None).await?;
    later.retain(stop::applies_to);
    if is_wanted {
        for few in later.chunks(CHUNK_ROWS as usize) {
            let tries = items::in_order(tx, few.iter().map(|it| it.try_id).collect()).await?;
            stop::all(tx, &tries, Stop::Deleted, Stop::Deleted.sentence()).await?;
        }
        return Ok(());
    }
    later.retain(|stage| stage.is_unfinished);
    if later.is_empty() {
        return Ok(());
    }
    let (id, whereabouts) = (item.id, lineage::in_words(&tx.actor, &later));
    let message = format!(
        "Item {id} was passed on. {whereabouts} To delete the item, stop the case there too."
    );
    Err(Error::conflict(message).at("stop"))
}

/// Also lets a stopped case go on, whether or not its item was deleted.
pub(super) async fn restore(tx: &mut Tx, item: &Item) -> Result<()> {
    if item.stopped == Some(Stop::Erased) {
        return Err(Error::conflict(format!("Item {} is being erased.", item.id)));
    }
    // A stopped case whose work is done has ended there, and nothing is left to go on.
    let is_done =
        |it: &Item| it.internal.status_before_removal.unwrap_or(it.status) == Status::Successful;
    let tries = items::tries(tx, item).await?;
    if item.stopped.is_some() && !tries.iter().any(is_done) {
        stop::lift(tx, item);
        if item.status != Status::Deleted {
            item_writes::next_version(tx, item);
            events::record(tx, Action::Continued, item.as_subject(), Change::default(), None);
            return Ok(());
        }
    }
    ItemCommand::Restore.must_apply_to(item)?;
    let mut restored_any = false;
    for attempt in tries {
        let Some(status) = attempt.internal.status_before_removal else { continue };
        if attempt.internal.latest {
            for queue_id in lineage::own_queues(tx, &attempt).await? {
                let queue = queues::with_id(tx, queue_id).await?;
                let there = Item {
                    internal: Internal { queue_id, ..attempt.internal.clone() },
                    ..attempt.clone()
                };
                references::take(tx, &queue, &[there]).await?;
            }
        }
        let mut restored = Item { status, ..attempt.clone() };
        restored.internal.status_before_removal = None;
        item_writes::save(tx, &attempt, restored, Action::Restored, None)?;
        restored_any = true;
    }
    if restored_any {
        return Ok(());
    }
    Err(Error::conflict(format!(
        "Item {} is a retry of work that turned out to be done, so it cannot be restored.",
        item.id
    )))
}
