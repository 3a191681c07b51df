//! Doing again to an item what a restore undid. Each step goes by the rule that it went by then.
//!
//! An edit or a result is recorded under the name of whoever gave it, with a note of who repeated it.
//! So "A different person" is asked about the one who decided, and the administrator decides nothing.

use crate::items::add::{self, Add};
use crate::items::admit::{self, NewItem, Origin};
use crate::items::edit::Edit;
use crate::items::{data_change, done_by_hand, moving, remove, resubmit, stop, tries};
use crate::model::item::{Exception, ExceptionKind, Revision, Source};
use crate::model::undone::{LastState, Resolution, UndoneKind, UndoneRow};
use crate::store::prelude::*;
use crate::store::tables::{references, undone};

const UNKNOWN: &str = "It was in progress when a backup was restored. The work may have been done.";

/// For a resolution that the row allows.
pub(crate) async fn resolve(tx: &mut Tx, row: &UndoneRow, resolution: Resolution) -> Result<()> {
    undone::stop_withholding(tx, row).await?;
    let item = match (row.kind, resolution) {
        (UndoneKind::Changed, _) => items::in_any_queue(tx, row.try_id.unwrap_or(0)).await?,
        (UndoneKind::Missing, Resolution::Close) => None,
        (UndoneKind::Missing, _) => add_again(tx, row, resolution).await?,
        (UndoneKind::Setup | UndoneKind::Named, _) => None,
    };
    if let Some(item) = item {
        let how = Some(resolution.label());
        events::record(tx, Action::UndoneResolved, item.as_subject(), Change::default(), how);
        match resolution {
            Resolution::Close if row.is_done_here => {}
            Resolution::Close => delete(tx, row, &item).await?,
            Resolution::WorkAgain => {
                let waiting = make_wait(tx, item).await?;
                with_last_values(tx, row, waiting, false).await?;
            }
            _ => put_back(tx, row, item).await?,
        }
    }
    undone::mark_resolved(tx, row.id, resolution).await
}

fn note(tx: &Tx) -> String {
    format!("Repeated by {} after a restore.", tx.actor.name)
}

fn outcome(item: &Item) -> Status {
    item.internal.status_before_removal.unwrap_or(item.status)
}

async fn current(tx: &mut Tx, item: &Item) -> Result<Item> {
    let latest = items::tries(tx, item).await?.into_iter().find(|it| it.internal.latest);
    Ok(latest.unwrap_or_else(|| item.clone()))
}

async fn put_back(tx: &mut Tx, row: &UndoneRow, mut item: Item) -> Result<()> {
    let last = &row.last;
    let is_deleted = last.status == Some(Status::Deleted);
    // The backup may have this very failure, or have had the try in progress too.
    let has_ended_so = Some(item.id) == row.former_try_id
        && matches!(outcome(&item), Status::Failed | Status::Abandoned)
        && item.work_done == last.work_done
        && (last.outcome() == outcome(&item) || last.outcome() == Status::InProgress);
    let is_there = outcome(&item) == Status::Successful;
    if !is_deleted && item.status == Status::Deleted {
        item = undelete(tx, item).await?;
    }
    if is_there || is_deleted && item.status == Status::Deleted && !last.may_have_been_worked() {
        // Only its review or its deletion is left to repeat.
    } else if has_ended_so {
        item = with_last_values(tx, row, item, true).await?;
    } else {
        let waiting = make_wait(tx, item).await?;
        item = with_last_values(tx, row, waiting, true).await?;
        match last.outcome() {
            Status::Successful => succeed(tx, row, item.clone()).await?,
            Status::Failed | Status::Abandoned | Status::InProgress => {
                fail(tx, last, &item).await?
            }
            Status::New | Status::Retried | Status::Deleted => {}
        }
        item = current(tx, &item).await?;
    }
    if last.revision == Some(Revision::Verified) && item.needs_attention() {
        let verified = Item { revision: Revision::Verified, ..item.clone() };
        item = item_writes::save(tx, &item, verified, Action::Reviewed, Some(&note(tx)))?;
    }
    if is_deleted {
        delete(tx, row, &item).await?;
    }
    if let Some(stop) = last.stopped.filter(|_| is_deleted || item.status != Status::New) {
        item_writes::set_on_item(tx, &item, "stopped", stop);
    }
    Ok(())
}

/// Work that was done since the backup keeps its reference, though this store has no record of it.
async fn delete(tx: &mut Tx, row: &UndoneRow, item: &Item) -> Result<()> {
    if remove::frees_reference(item) && !row.last.may_have_been_worked() {
        references::free(tx, [item]).await?;
    }
    stop::delete(tx, item, "Closed from the list of what a restore undid.").await
}

async fn undelete(tx: &mut Tx, item: Item) -> Result<Item> {
    stop::must_go_on(&item)?;
    remove::restore(tx, &item).await?;
    current(tx, &item).await
}

async fn make_wait(tx: &mut Tx, mut item: Item) -> Result<Item> {
    if item.internal.queue_deleted {
        return Err(Error::conflict(format!("\"{}\" is deleted. Restore it first.", item.queue)));
    }
    if item.status == Status::Deleted {
        item = undelete(tx, item).await?;
    }
    if item.status == Status::New { Ok(item) } else { resubmit::again(tx, item, None).await }
}

async fn queue_of(tx: &mut Tx, id: Option<i64>, name: &Option<String>) -> Result<QueueRow> {
    let name = name.as_deref().unwrap_or_default();
    let missing = format!("There is no queue \"{name}\". Create it again first, under that name.");
    let queue = queues::with_id(tx, id.ok_or_else(|| Error::conflict(missing))?).await?;
    match queue.is_deleted() {
        true => Err(Error::conflict(format!("\"{name}\" is deleted. Restore it first."))),
        false => Ok(queue),
    }
}

/// Repeats its edits and moves. Either may have needed the other first. Unless it `must_arrive`, it
/// stays where the controls send it with these values.
async fn with_last_values(
    tx: &mut Tx,
    row: &UndoneRow,
    item: Item,
    must_arrive: bool,
) -> Result<Item> {
    let edit_first = async |tx: &mut Tx| {
        let edited = edit(tx, row, item.clone()).await?;
        let was_routed = edited.queue_id() != item.queue_id();
        if was_routed && !must_arrive { Ok(edited) } else { move_on(tx, row, edited).await }
    };
    let refusal = match tx.attempt(edit_first).await? {
        Ok(item) => return Ok(item),
        Err(refusal) => refusal,
    };
    let move_first = async |tx: &mut Tx| {
        let moved = move_on(tx, row, item).await?;
        edit(tx, row, moved).await
    };
    let arrived = tx.attempt(move_first).await?.ok();
    arrived.filter(|it| !must_arrive || Some(it.queue_id()) == row.queue_id).ok_or(refusal)
}

async fn move_on(tx: &mut Tx, row: &UndoneRow, item: Item) -> Result<Item> {
    if Some(item.queue_id()) == row.queue_id {
        return Ok(item);
    }
    let queue = queue_of(tx, row.queue_id, &row.queue).await?;
    moving::move_to(tx, &item, queue.id).await
}

async fn edit(tx: &mut Tx, row: &UndoneRow, mut item: Item) -> Result<Item> {
    let last = &row.last;
    let Some(data) = last.data.clone() else { return Ok(item) };
    let sql = "SELECT actor, action, reason FROM undone_events
               WHERE key = ? AND action IN ('edited', 'converted') AND before -> 'data' NOT NULL
               ORDER BY action = 'edited' DESC, at DESC, id DESC LIMIT 1";
    let change: Option<(String, Action, Option<String>)> = tx.optional_row(sql, [&row.key]).await?;
    // The stage before was worked afresh, so the values that it passed on are the newer ones.
    if change.is_none() && row.parent_resolution == Some(Resolution::WorkAgain) {
        return Ok(item);
    }
    let (editor, action, why) = change.unwrap_or((Actor::worktray().name, Action::Edited, None));
    let reason = why.iter().cloned().chain([note(tx)]).collect::<Vec<_>>().join(" ");
    let repeat = async |tx: &mut Tx| {
        if action == Action::Converted && data != item.data {
            let mut converted = item.clone();
            data_change::replace(tx, &mut converted, data.clone()).await?;
            item = data_change::save(tx, &item, converted, action, why.as_deref()).await?;
        }
        tx.item_edit(Edit {
            id: item.id,
            version: item.version,
            priority: last.priority,
            deadline: Some(last.deadline),
            postpone: Some(last.postpone),
            data: Some(data),
            reason: Some(text::shortened(&reason, limits::REASON_CHARS - 1)),
        })
        .await
    };
    tx.acting_as(Actor::named(editor), repeat).await
}

async fn succeed(tx: &mut Tx, row: &UndoneRow, item: Item) -> Result<()> {
    let last = &row.last;
    let mut further = Vec::new();
    for added in undone::added_by(tx, row).await? {
        let request = request_for(tx, &added, true).await?;
        further.push((Add { data: added.first_data.clone(), ..request }, added.key));
    }
    // Without its data, nobody can say that the decision was about these values.
    let decider = last.agent.as_ref().filter(|_| last.data.is_some());
    let decider = decider.map_or(tx.actor.clone(), Actor::named);
    let work = done_by_hand::Work {
        note: note(tx),
        output: last.output.clone(),
        decision: last.decision.clone(),
        decision_reason: last.decision_reason.clone(),
        further,
    };
    tx.acting_as(decider, async |tx| done_by_hand::record(tx, item, work).await).await
}

/// It goes to review, and is never retried by itself.
async fn fail(tx: &mut Tx, last: &LastState, item: &Item) -> Result<()> {
    let failed = Item { status: Status::Failed, ..as_it_ended(last, item.clone()) };
    tries::end(tx, item, failed, Action::Failed, None).await.map(drop)
}

fn as_it_ended(last: &LastState, item: Item) -> Item {
    let status = last.outcome();
    let reason = last.trouble.clone().unwrap_or_else(|| match status {
        Status::Failed => "It had failed before a backup was restored.".into(),
        _ => UNKNOWN.into(),
    });
    let is_unknown = matches!(status, Status::Abandoned | Status::InProgress);
    let kind = last.exception_kind.unwrap_or(ExceptionKind::Business);
    Item {
        status,
        abandoned_reason: is_unknown.then(|| reason.clone()),
        exception: (status != Status::Successful).then_some(Exception {
            kind,
            reason,
            details: None,
        }),
        work_done: last.work_done,
        output: last.output.clone(),
        ..item
    }
}

/// For the queue that it began in, or else the one that it was last in.
async fn request_for(tx: &mut Tx, row: &UndoneRow, where_it_began: bool) -> Result<Add> {
    let queue = match where_it_began {
        _ if row.process.is_some() => None,
        true => Some(queue_of(tx, row.first_queue_id, &row.first_queue).await?),
        false => Some(queue_of(tx, row.queue_id, &row.queue).await?),
    };
    Ok(Add {
        queue: queue.map(|queue| queue.settings.name),
        process: row.process.clone(),
        reference: row.last.reference.clone(),
        data: row.last.data.clone(),
        priority: row.last.priority,
        deadline: row.last.deadline,
        postpone: row.last.postpone,
        lock_key: row.lock_key.clone(),
        run_as: row.run_as.clone(),
        ..Add::default()
    })
}

/// As a case of its own, under the key that it had. None if nothing is left of it to add or to act on.
async fn add_again(tx: &mut Tx, row: &UndoneRow, resolution: Resolution) -> Result<Option<Item>> {
    let is_history =
        row.last.data.is_none() || row.from_history && resolution != Resolution::WorkAgain;
    if row.last.data.is_none() && row.last.outcome() != Status::Successful {
        return Ok(None);
    }
    let sql = "SELECT actor FROM undone_events WHERE key = ? AND action IN ('added', 'uploaded') ORDER BY at, id";
    let adder: Option<String> = tx.optional_value(sql, [&row.key]).await?;
    let source = Source { description: note(tx), ..Source::default() };
    let add = async |tx: &mut Tx| {
        if is_history {
            return add_as_history(tx, row, source).await;
        }
        let add = async |tx: &mut Tx, where_it_began| {
            let request = request_for(tx, row, where_it_began).await?;
            let origin =
                Origin { source: source.clone(), key: Some(row.key.clone()), ..Origin::default() };
            add::as_requested(tx, request, origin).await.map(|(_, item)| item)
        };
        match tx.attempt(async |tx| add(tx, true).await).await? {
            // Its last data may suit only the queue that it was moved to.
            Err(error) if error.field.as_ref().is_some_and(|it| it.starts_with("data")) => {
                add(tx, false).await
            }
            added => added,
        }
    };
    let item = tx.acting_as(adder.map_or(Actor::worktray(), Actor::named), add).await?;
    undone::link(tx, row, &item).await?;
    Ok((!is_history).then_some(item))
}

/// It was imported as finished, or removed automatically since. It goes nowhere, and holds its reference.
async fn add_as_history(tx: &mut Tx, row: &UndoneRow, source: Source) -> Result<Item> {
    let (last, queue) = (&row.last, queue_of(tx, row.queue_id, &row.queue).await?);
    let (reference, data) = (last.reference.clone(), last.data.clone().unwrap_or_default());
    let new = NewItem { reference, data, ..NewItem::default() }.with_id(tx.take_number(), source);
    let mut item = as_it_ended(last, new);
    (item.key, item.agent) = (row.key.clone(), last.agent.clone());
    (item.created, item.ended) = (tx.now, Some(tx.now));
    (item.revision, item.internal.from_history) = (last.revision.unwrap_or_default(), true);
    Ok(admit::enter(tx, &queue, vec![item], None).await?.remove(0))
}
