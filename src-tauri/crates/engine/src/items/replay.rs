//! Doing again to an item what a restore undid. Each step goes by the rule that it went by then.
//!
//! An edit or a result is recorded under the name of whoever gave it, with a note of who repeated it.
//! So "A different person" is asked about the one who decided, and the administrator decides nothing.

use crate::items::add::{self, Add};
use crate::items::admit::{self, NewItem, Origin};
use crate::items::edit::Edit;
use crate::items::guard::Guard;
use crate::items::{
    data_change, done_by_hand, moving, remove, resubmit, second_person, stop, tries,
};
use crate::model::case::Link;
use crate::model::clearance::Exit;
use crate::model::item::{Exception, ExceptionKind, Priority, Revision, Source};
use crate::model::undone::{LastState, Resolution, UndoneEdit, UndoneKind, UndoneRow};
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::notes::Notes;
use crate::store::tables::{references, undone};

const UNKNOWN: &str = "It was in progress when a backup was restored. The work may have been done.";

/// For a resolution that the row allows.
pub(crate) async fn resolve(tx: &mut Tx, row: &UndoneRow, resolution: Resolution) -> Result<()> {
    undone::stop_withholding(tx, row).await?;
    let item = match (row.kind, resolution) {
        (UndoneKind::Changed, _) => items::in_any_queue(tx, row.try_id.unwrap_or(0)).await?,
        (UndoneKind::Missing, Resolution::Close) => leave_out(tx, row).await.map(|()| None)?,
        (UndoneKind::Missing, _) => add_again(tx, row, resolution).await?,
        (UndoneKind::Setup | UndoneKind::Named, _) => None,
    };
    if item.is_none() && row.kind == UndoneKind::Changed && resolution != Resolution::Close {
        must_have_succeeded(tx, row).await?;
    }
    if let Some(item) = item {
        let how = Some(resolution.label());
        events::record(tx, Action::UndoneResolved, item.as_subject(), Change::default(), how);
        match resolution {
            Resolution::Close if row.is_done_here => {}
            Resolution::Close => {
                if row.last.may_have_been_worked() {
                    keep_reference(tx, row, &item).await?;
                }
                delete(tx, row, &item).await?;
            }
            Resolution::WorkAgain => {
                let waiting = make_wait(tx, item).await?;
                with_last_values(tx, row, waiting, false).await?;
            }
            _ => put_back(tx, row, item).await?,
        }
    }
    undone::mark_resolved(tx, row.id, resolution).await
}

/// For a row whose item has been removed here, as with a queue that was erased.
async fn must_have_succeeded(tx: &mut Tx, row: &UndoneRow) -> Result<()> {
    match lineage::stage_of_try(tx, row.try_id.unwrap_or(0)).await? {
        Some(stage) if stage.status != Status::Successful && row.last.data.is_some() => {
            Err(Error::conflict("Its item has been removed. Add it by hand, and close the row."))
        }
        _ => Ok(()),
    }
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

/// What an edit changed beside the data.
#[derive(Deserialize)]
struct Times {
    priority: Option<Priority>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    deadline: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    postpone: Option<Option<Timestamp>>,
}

/// Repeats each edit, since the controls go by every value that a case has held, and show who changed it.
async fn edit(tx: &mut Tx, row: &UndoneRow, mut item: Item) -> Result<Item> {
    let last = &row.last;
    let Some(last_data) = &last.data else { return Ok(item) };
    for edit in undone::edits(tx, row).await? {
        let data = with_change(&item.data, &edit.before, &edit.after);
        let (times, reason) = (edit.after.decode()?, reason_for(tx, &edit));
        let repeat = async |tx: &mut Tx| change(tx, item, edit.action, data, times, reason).await;
        item = tx.acting_as(Actor::named(&edit.actor), repeat).await?;
    }
    // The rest came by no edit. What an earlier item has passed on afresh is newer than the row.
    let (data, postpone) = match row.is_afresh {
        true => (item.data.clone(), last.postpone.max(item.postpone)),
        false => (last_data.clone(), last.postpone),
    };
    let times =
        Times { priority: last.priority, deadline: Some(last.deadline), postpone: Some(postpone) };
    let reason = Some(note(tx));
    let rest = async |tx: &mut Tx| change(tx, item, Action::Edited, data, times, reason).await;
    tx.acting_as(Actor::worktray(), rest).await
}

async fn change(
    tx: &mut Tx,
    item: Item,
    action: Action,
    data: Json,
    Times { priority, deadline, postpone }: Times,
    reason: Option<String>,
) -> Result<Item> {
    if action == Action::Edited && data != item.data {
        let (id, version, data) = (item.id, item.version, Some(data));
        return tx
            .item_edit(Edit { id, version, priority, deadline, postpone, data, reason })
            .await;
    }
    let mut changed = Item {
        priority: priority.unwrap_or(item.priority),
        deadline: deadline.unwrap_or(item.deadline),
        postpone: postpone.unwrap_or(item.postpone),
        ..item.clone()
    };
    if data != item.data {
        data_change::replace(tx, &mut changed, data).await?;
    }
    if changed == item {
        return Ok(item);
    }
    data_change::save(tx, &item, changed, action, reason.as_deref()).await
}

/// A conversion gets no note, since having a reason is what makes its author a maker.
fn reason_for(tx: &Tx, edit: &UndoneEdit) -> Option<String> {
    let note = note(tx);
    let room = limits::REASON_CHARS.saturating_sub(note.chars().count() + 2);
    match &edit.reason {
        why if edit.action == Action::Converted => why.clone(),
        Some(why) => Some(format!("{} {note}", text::shortened(why, room))),
        None => Some(note),
    }
}

/// `data` with those fields changed that differ between the two sides of an event.
fn with_change(data: &Json, from: &Json, to: &Json) -> Json {
    let [Some(from), Some(to)] = [from, to].map(|side| side.entries().swap_remove("data")) else {
        return data.clone();
    };
    if *data == from {
        return to;
    }
    let (mut fields, from, to) = (data.entries(), from.entries(), to.entries());
    fields.retain(|name, _| to.contains_key(name) || !from.contains_key(name));
    fields.extend(to.into_iter().filter(|(name, value)| from.get(name) != Some(value)));
    Json::of(&fields)
}

async fn succeed(tx: &mut Tx, row: &UndoneRow, item: Item) -> Result<()> {
    let last = &row.last;
    if last.data.as_ref().is_some_and(|data| *data != item.data) {
        return Err(Error::conflict(
            "It has other values now than those that it was finished with. Work it again, or close it.",
        ));
    }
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

/// Under the key that it had. None if nothing is left of it to add or to act on.
async fn add_again(tx: &mut Tx, row: &UndoneRow, resolution: Resolution) -> Result<Option<Item>> {
    if row.last.data.is_none() && row.last.outcome() != Status::Successful {
        return Ok(None);
    }
    if row.last.data.is_none() || row.from_history && resolution != Resolution::WorkAgain {
        let queue = queue_of(tx, row.queue_id, &row.queue).await?;
        return add_as_history(tx, row, &queue).await.map(|_| None);
    }
    let edits = undone::edits(tx, row).await?;
    if let Some(parent) = passed_from_history(tx, row).await? {
        return add_before(tx, row, &edits, true, Some(parent)).await.map(Some);
    }
    // Its earlier values may not suit the queue as it is now, or may suit only the one that it was moved to.
    let mut refusal = None;
    for (where_it_began, made) in
        [true, false].into_iter().flat_map(|it| (0..=edits.len()).map(move |made| (it, made)))
    {
        let (made, to_come) = edits.split_at(made);
        let add = async |tx: &mut Tx| add_before(tx, row, to_come, where_it_began, None).await;
        match tx.attempt(add).await? {
            Err(error) if error.field.as_ref().is_some_and(|it| it.starts_with("data")) => {
                refusal = Some(error);
            }
            added => {
                let item = added?;
                for edit in made {
                    record_as_made(tx, &item, edit).await;
                }
                return Ok(Some(item));
            }
        }
    }
    refusal.map_or(Ok(None), Err)
}

/// The controls read it in the item's history, as they would have if it had been repeated.
async fn record_as_made(tx: &mut Tx, item: &Item, edit: &UndoneEdit) {
    let (change, reason) = (Change::between(&edit.before, &edit.after), reason_for(tx, edit));
    let record = async |tx: &mut Tx| {
        events::record(tx, edit.action, item.as_subject(), change, reason.as_deref());
    };
    tx.acting_as(Actor::named(&edit.actor), record).await;
}

/// The item that had passed it on, if that has come back as history and so could not do it again.
async fn passed_from_history(tx: &mut Tx, row: &UndoneRow) -> Result<Option<Item>> {
    let Some(id) = row.passed_from else { return Ok(None) };
    let parent = items::in_any_queue(tx, id).await?;
    Ok(parent.filter(|it| it.internal.from_history && it.status == Status::Successful))
}

/// With the data that it had before these edits. Without a `parent`, it begins a case.
async fn add_before(
    tx: &mut Tx,
    row: &UndoneRow,
    edits: &[UndoneEdit],
    where_it_began: bool,
    parent: Option<Item>,
) -> Result<Item> {
    let undo = |data: Json, edit: &UndoneEdit| with_change(&data, &edit.after, &edit.before);
    let data = edits.iter().rev().fold(row.last.data.clone().unwrap_or_default(), undo);
    let notes = row.notes.as_ref().map_or(Ok(Notes::default()), Json::decode)?;
    // The dates name queues by the replaced store's ids.
    let notes = Notes { postponed: Vec::new(), ..notes };
    let has_past = !notes.changes.is_empty();
    let mut origin = Origin { source: source(tx), ..Origin::default() };
    if let Some(parent) = &parent {
        must_pass(tx, row, parent, &data).await?;
        origin = Origin::made_from(parent, Link::Passed);
    }
    let origin = Origin { key: Some(row.key.clone()), notes, ..origin };
    let request = Add { data: Some(data), ..request_for(tx, row, where_it_began).await? };
    let adder = adder(tx, row).await?;
    let add = async |tx: &mut Tx| add::as_requested(tx, request, origin).await;
    let (_, item) = tx.acting_as(adder, add).await?;
    undone::link(tx, row, &item).await?;
    // The controls read the notes of a case's first item only if it is marked so.
    if has_past && parent.is_none() {
        item_writes::set_on_item(tx, &item, "adjusted", true);
    }
    current(tx, &item).await
}

/// Asks the controls what they would have asked of the success of `parent`.
async fn must_pass(tx: &mut Tx, row: &UndoneRow, parent: &Item, data: &Json) -> Result<()> {
    if let Some(decider) = &parent.agent {
        second_person::must_allow(tx, parent, None, decider).await?;
    }
    let from = queues::with_id(tx, parent.queue_id()).await?;
    let to = queue_of(tx, row.first_queue_id, &row.first_queue).await?;
    let exit = Exit { from: &from, to: Some(to.id), decision: None };
    if Guard::of(tx, parent).await?.pass(tx, exit, data).await?.0 == exit.to {
        return Ok(());
    }
    Err(Error::conflict(format!(
        "With these values it needs approval before \"{}\". Add it to the control by hand, and close the row.",
        to.settings.name
    )))
}

fn source(tx: &Tx) -> Source {
    Source { description: note(tx), ..Source::default() }
}

async fn adder(tx: &mut Tx, row: &UndoneRow) -> Result<Actor> {
    let sql = "SELECT actor FROM undone_events WHERE key = ? AND action IN ('added', 'uploaded') ORDER BY at, id";
    let adder: Option<String> = tx.optional_value(sql, [&row.key]).await?;
    Ok(adder.map_or(Actor::worktray(), Actor::named))
}

/// It goes nowhere, and holds its reference.
async fn add_as_history(tx: &mut Tx, row: &UndoneRow, queue: &QueueRow) -> Result<Item> {
    let (last, source) = (&row.last, source(tx));
    let (reference, data) = (last.reference.clone(), last.data.clone().unwrap_or_default());
    let new = NewItem { reference, data, ..NewItem::default() }.with_id(tx.take_number(), source);
    let mut item = as_it_ended(last, new);
    if matches!(item.status, Status::New | Status::InProgress) {
        item.status = Status::Failed;
    }
    (item.key, item.agent) = (row.key.clone(), last.agent.clone());
    (item.created, item.ended) = (tx.now, Some(tx.now));
    (item.revision, item.internal.from_history) = (last.revision.unwrap_or_default(), true);
    let adder = adder(tx, row).await?;
    let enter = async |tx: &mut Tx| admit::enter(tx, queue, vec![item], None).await;
    let item = tx.acting_as(adder, enter).await?.remove(0);
    keep_reference(tx, row, &item).await?;
    undone::link(tx, row, &item).await?;
    Ok(item)
}

/// Closes a missing item. If it may have been worked, its unique reference must outlast the list.
async fn leave_out(tx: &mut Tx, row: &UndoneRow) -> Result<()> {
    if !row.last.may_have_been_worked() {
        return Ok(());
    }
    let Some(queue) = where_reference_is_free(tx, row).await?.pop() else { return Ok(()) };
    match tx.attempt(async |tx| add_as_history(tx, row, &queue).await).await? {
        Ok(item) if item.status != Status::Successful => delete(tx, row, &item).await,
        // If it is a duplicate, another case's open row keeps the reference.
        Err(error) if error.code != Code::DuplicateReference => Err(error),
        _ => Ok(()),
    }
}

/// An item keeps its reference in a queue that it was moved from, and holds it in the one that it came to.
async fn keep_reference(tx: &mut Tx, row: &UndoneRow, item: &Item) -> Result<()> {
    for queue in where_reference_is_free(tx, row).await? {
        references::reserve(tx, queue.id, [references::of_item(item)]).await?;
    }
    Ok(())
}

/// Of the queues that it began and ended in, the unique ones where no item holds its reference.
async fn where_reference_is_free(tx: &mut Tx, row: &UndoneRow) -> Result<Vec<QueueRow>> {
    let mut free = Vec::new();
    let Some(reference) = row.last.reference.as_deref() else { return Ok(free) };
    for id in [row.first_queue_id, row.queue_id].into_iter().flatten() {
        let queue = queues::with_id(tx, id).await?;
        if queue.settings.unique_reference
            && queue.erased.is_none()
            && references::holders(tx, id, vec![(Some(reference), 0)]).await?.is_empty()
        {
            free.push(queue);
        }
    }
    Ok(free)
}
