//! Writing a try and its item. Each write here keeps the history and the counters too.

use crate::base::prelude::*;
use crate::model::backlog::Movement;
use crate::model::event::Action;
use crate::model::item::{Item, ReadyState, Status};
use crate::model::lifecycle;
use crate::model::reference;
use crate::store::batching::write::{Cell, Write};
use crate::store::tables::{counters, events, locks, owners};
use crate::store::tx::Tx;

/// The columns of `tries` that change during a try's life.
fn changing_columns(item: &Item) -> [(&'static str, Cell<'_>); 40] {
    let (internal, exception) = (&item.internal, item.exception.as_ref());
    [
        ("queue_id", internal.queue_id.into()),
        ("status", item.status.into()),
        ("status_before_removal", internal.status_before_removal.into()),
        ("version", item.version.into()),
        ("arrival", internal.arrival.into()),
        ("priority", item.priority.into()),
        ("deadline", item.deadline.into()),
        ("waived_deadline", internal.waived_deadline.into()),
        ("postpone", item.postpone.into()),
        ("ready_state", internal.ready_state.into()),
        ("retry_number", item.retry_number.into()),
        ("created", item.created.into()),
        ("entered", internal.entered.into()),
        ("entered_as", internal.entered_as.into()),
        ("started", item.started.into()),
        ("ended", item.ended.into()),
        ("agent", (&item.agent).into()),
        ("by_person", internal.by_person.into()),
        ("lease", (&internal.lease).into()),
        ("lease_expires", item.lease_expires.into()),
        ("exception_kind", exception.map(|it| it.kind).into()),
        ("exception_reason", exception.map(|it| &it.reason).into()),
        ("exception_details", exception.and_then(|it| it.details.as_ref()).into()),
        ("abandoned_reason", (&item.abandoned_reason).into()),
        ("revision", item.revision.into()),
        ("reviewer", (&item.reviewer).into()),
        ("reviewer_id", item.reviewer_id().into()),
        ("owner_id", item.owner_id().into()),
        ("work_done", item.work_done.into()),
        ("manual", item.manual.into()),
        ("double_work", item.double_work.into()),
        ("touched", internal.touched.into()),
        ("data_edited", internal.data_edited.into()),
        ("lock_key", (&item.lock_key).into()),
        ("lock_folded", item.lock_key.as_deref().map(fold).into()),
        ("round", internal.round.into()),
        ("progress", (&item.progress).into()),
        ("data", (&item.data).into()),
        ("output", (&item.output).into()),
        ("analytics", (&item.analytics).into()),
    ]
}

/// Those of `items` that follow its current try.
fn changing_item_columns(item: &Item) -> [(&'static str, Cell<'_>); 6] {
    [
        ("try_id", item.internal.latest.then_some(item.id).into()),
        ("queue_id", item.internal.queue_id.into()),
        ("adjusted", item.internal.adjusted.into()),
        ("decision", (&item.decision).into()),
        ("decision_reason", (&item.decision_reason).into()),
        ("ended", item.decision.as_ref().and(item.ended).into()),
    ]
}

/// SQLite rewrites every index on a column that is set, even to the value that it had.
fn set_changed<'a>(
    row: Write,
    before: impl IntoIterator<Item = (&'static str, Cell<'a>)>,
    after: impl IntoIterator<Item = (&'static str, Cell<'a>)>,
) -> Write {
    let changed = before.into_iter().zip(after).filter(|((_, old), (_, new))| old != new);
    changed.fold(row, |row, (_, (column, new))| row.set(column, new))
}

/// What follows from the change itself, whichever rule made it.
fn derive(tx: &Tx, before: Option<&Item>, after: &mut Item) {
    after.internal.ready_state = match after.postpone > Some(tx.now) {
        _ if after.withheld => ReadyState::Withheld,
        true => ReadyState::Postponed,
        false => ReadyState::Ready,
    };
    if after.status != Status::InProgress {
        after.lease_expires = None;
    }
    if let Some(entry) = lifecycle::entry(before, after) {
        (after.internal.entered, after.internal.entered_as) = (tx.now, entry);
    }
}

/// Adds a try, and with a first try its item.
pub(crate) fn insert(tx: &mut Tx, mut item: Item, action: Action) -> Result<Item> {
    lifecycle::check(action, None, &item)?;
    derive(tx, None, &mut item);
    let internal = &item.internal;
    let row = Write::to("tries", Some(item.id))
        .set("id", item.id)
        .set("item_id", internal.item_id)
        .set("changed", tx.now)
        .set_unless_blank("lock_is_own", internal.lock_is_own)
        .set_unless_blank("from_history", internal.from_history)
        .set("earlier_seconds", internal.earlier_seconds)
        .set_unless_blank("previous_id", item.previous_id)
        .set_unless_blank("reference_folded", item.reference.as_deref().map(reference::key))
        .set_unless_blank("process_id", internal.process_id)
        .set_unless_blank("run_as_id", internal.run_as_id)
        .set_unless_blank("run_as", &item.run_as)
        .set_unless_blank("cause", item.cause());
    let columns = changing_columns(&item).into_iter();
    write(tx, &item, columns.fold(row, |row, (column, value)| row.set_unless_blank(column, value)));
    tx.pending.push(match item.is_first_try() {
        true => new_item_row(&item),
        false => update_item(internal.item_id).set("try_id", item.id),
    });
    owners::check_later(tx, &item);
    counters::count(tx, None, Some(&item));
    // The upload's own event stands for all its rows.
    if !(item.is_first_try() && item.upload_id.is_some()) {
        events::record_item(tx, action, None, &item, None);
    }
    Ok(item.seen_by(&tx.actor, tx.now, &tx.calendar))
}

fn new_item_row(item: &Item) -> Write {
    let (parent_id, link) = item.internal.parent.unzip();
    Write::to("items", Some(item.id))
        .set("id", item.id)
        .set("case_id", item.case)
        .set("try_id", item.id)
        .set("queue_id", item.internal.queue_id)
        .set("key", &item.key)
        .set("source_kind", item.source.kind)
        .set("source_description", &item.source.description)
        .set_unless_blank("reference", &item.reference)
        .set_unless_blank("parent_id", parent_id)
        .set_unless_blank("link", link)
        .set_unless_blank("upload_id", item.upload_id)
        .set_unless_blank("upload_line", item.internal.upload_line)
}

/// Replaces `before`, which this transaction read, with `after`, if the lifecycle has that way.
pub(crate) fn save(
    tx: &mut Tx,
    before: &Item,
    mut after: Item,
    action: Action,
    reason: Option<&str>,
) -> Result<Item> {
    lifecycle::check(action, Some(before), &after)?;
    // A holder's late result, a stop and a leaver's work cannot wait. The try stays withheld after them.
    let cannot_wait = before.status == Status::InProgress
        || matches!(
            action,
            Action::Resumed
                | Action::Failed
                | Action::Removed
                | Action::Restored
                | Action::Assigned
        );
    if !cannot_wait {
        before.must_not_be_withheld()?;
    }
    after.version = before.version + 1;
    derive(tx, Some(before), &mut after);
    let row = update(tx, after.id);
    let mut row = set_changed(row, changing_columns(before), changing_columns(&after));
    // The reason quotes the data as it was, so a later correction leaves the cause alone.
    if before.exception != after.exception || before.abandoned_reason != after.abandoned_reason {
        row = row.set("cause", after.cause());
    }
    write(tx, &after, row);
    let [old, new] = [before, &after].map(changing_item_columns);
    let row = set_changed(update_item(after.internal.item_id), old, new);
    if after.internal.latest && !row.is_empty() {
        tx.pending.push(row);
    }
    if after.status != Status::InProgress {
        locks::released_by(tx, before);
    }
    if before.status != after.status {
        owners::check_later(tx, &after);
    }
    counters::count(tx, Some(before), Some(&after));
    events::record_item(tx, action, Some(before), &after, reason);
    Ok(after.seen_by(&tx.actor, tx.now, &tx.calendar))
}

/// For a waiting item whose data is about to change: what it was worth until now stays on record.
pub(crate) fn split_span(tx: &mut Tx, before: &Item, after: &mut Item) {
    counters::close_span(tx, before, before, Movement::Corrected);
    (after.internal.entered, after.internal.entered_as) = (tx.now, Movement::Corrected);
}

/// Does the bookkeeping for a try whose row is about to be deleted. Its item keeps how it stood.
pub(crate) fn note_removal(tx: &mut Tx, item: &Item) {
    counters::count(tx, Some(item), None);
    locks::released_by(tx, item);
    if item.internal.latest {
        let row = update_item(item.internal.item_id).set("last_status", item.status);
        tx.pending.push(row.set("ended", item.ended));
    }
}

/// Writes the new end of its lease, and its progress. History does not record these.
pub(crate) fn renew_lease(tx: &mut Tx, item: &Item) {
    let row = update(tx, item.id).set("lease_expires", item.lease_expires);
    write(tx, item, row.set("progress", &item.progress));
}

/// For a change that `save` does not write, so that an action on the try as it was is skipped.
pub(crate) fn next_version(tx: &mut Tx, item: &Item) {
    tx.read_ahead = Default::default();
    let row = Write::to("tries", Some(item.id)).find("id", item.id);
    tx.pending.push(row.set("version", item.version + 1));
}

/// Writes its lock key. A parked row becomes ready, since it waited for another key.
pub(crate) fn set_lock_key(tx: &mut Tx, before: &Item, item: &Item) {
    let row = Write::to("tries", Some(item.id)).find("id", item.id).set("lock_key", &item.lock_key);
    let mut row = row.set("lock_folded", item.lock_key.as_deref().map(fold));
    if item.internal.ready_state == ReadyState::Parked {
        row = row.set("ready_state", ReadyState::Ready);
    }
    write(tx, item, row);
    locks::released_by(tx, before);
}

/// Writes one value of an item that its tries do not have.
pub(crate) fn set_on_item<'a>(
    tx: &mut Tx,
    item: &Item,
    column: &'static str,
    value: impl Into<Cell<'a>>,
) {
    tx.read_ahead = Default::default();
    tx.pending.push(update_item(item.internal.item_id).set(column, value));
}

fn update(tx: &Tx, id: i64) -> Write {
    Write::to("tries", Some(id)).find("id", id).set("changed", tx.now)
}

fn update_item(id: i64) -> Write {
    Write::to("items", Some(id)).find("id", id)
}

/// `item` is the row as `write` leaves it.
fn write(tx: &mut Tx, item: &Item, write: Write) {
    tx.read_ahead.written(item);
    tx.pending.push(write);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::tables::items;
    use crate::{Actor, Add, Code, Engine, QueueSettings};

    #[tokio::test]
    async fn a_change_that_the_lifecycle_lacks_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let engine = Engine::open(folder.path()).await.unwrap();
        let tried = engine.write(&Actor::worktray(), async |tx| {
            tx.queue_create(QueueSettings { name: "Q".into(), ..QueueSettings::default() }).await?;
            let new = tx.add(Add { queue: Some("Q".into()), ..Add::default() }).await?;
            let with = |status| Item { status, ..new.clone() };
            let refused = [
                save(tx, &new, with(Status::Successful), Action::Completed, None),
                save(tx, &new, with(Status::Successful), Action::Claimed, None),
                save(tx, &new, with(Status::Failed), Action::Edited, None),
                save(tx, &new, with(Status::New), Action::Resubmitted, None),
                insert(tx, with(Status::Failed), Action::Added),
            ];
            Ok((
                refused.map(|it| it.err().map(|error| error.code)),
                items::get(tx, new.id).await? == new,
            ))
        });
        assert_eq!(tried.await.unwrap(), ([Some(Code::Conflict); 5], true));
    }
}
