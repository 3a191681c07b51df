//! The next try at an item: whether a failure gets one, when, and what it inherits.

use crate::model::backlog::Movement;
use crate::model::item::{Internal, Revision};
use crate::store::prelude::*;
use crate::store::tables::processes;

/// The try that follows one which met a technical fault, unless no retry is left.
pub(super) async fn automatic(tx: &mut Tx, item: &Item, least_delay: u32) -> Result<Option<Item>> {
    let settings = queues::with_id(tx, item.internal.queue_id).await?.settings;
    let max_retries = match item.internal.process_id {
        Some(id) => processes::with_id(tx, id).await?.definition.max_attempts - 1,
        None => settings.max_retries,
    };
    if item.retry_number >= max_retries || item.stopped.is_some() || settings.stops(item, tx.now) {
        return Ok(None);
    }
    // Its first holder may have done part of the work, and the next would not be told.
    if events::was_handed_over(tx, item).await? {
        return Ok(None);
    }
    let mut retry = next_try(tx, item);
    retry.retry_number = item.retry_number + 1;
    let delay = settings.retry_delay(item.retry_number).max(least_delay);
    if delay > 0 {
        retry.postpone = Some(tx.now.plus_seconds(delay.min(limits::RETRY_DELAY_SECONDS)));
    }
    if settings.retry_keeps_place {
        retry.internal.arrival = item.internal.arrival;
    }
    Ok(Some(retry))
}

/// Closes a try of the broken queue, for which a person has asked that another follow.
pub(super) fn supersede(tx: &mut Tx, item: &Item, action: Action) -> Result<()> {
    let mut retried = Item { status: Status::Retried, revision: Revision::Retried, ..item.clone() };
    retried.internal.latest = false;
    item_writes::save(tx, item, retried, action, None).map(drop)
}

pub(super) fn next_try(tx: &mut Tx, item: &Item) -> Item {
    let id = tx.take_number();
    let took = item.started.map(|started| item.ended.unwrap_or(tx.now).0 - started.0);
    let (entered, entered_as) = match item.is_in_backlog() {
        true => (item.internal.entered, item.internal.entered_as),
        false => (tx.now, Movement::Reopened),
    };
    Item {
        id,
        key: item.key.clone(),
        stopped: item.stopped,
        withheld: item.withheld,
        case: item.case,
        queue: item.queue.clone(),
        reference: item.reference.clone(),
        priority: item.priority,
        deadline: item.deadline,
        postpone: item.postpone.filter(|until| *until > tx.now),
        created: tx.now,
        previous_id: Some(item.id),
        data: item.data.clone(),
        progress: item.progress.clone(),
        owner: item.owner.clone(),
        source: item.source.clone(),
        upload_id: item.upload_id,
        lock_key: item.lock_key.clone(),
        process: item.process.clone(),
        run_as: item.run_as.clone(),
        version: 1,
        internal: Internal {
            queue_id: item.internal.queue_id,
            item_id: item.internal.item_id,
            parent: item.internal.parent,
            upload_line: item.internal.upload_line,
            adjusted: item.internal.adjusted,
            queue_deleted: item.internal.queue_deleted,
            entered,
            entered_as,
            case_upload_id: item.internal.case_upload_id,
            latest: true,
            arrival: id,
            owner_id: item.internal.owner_id,
            lock_is_own: item.internal.lock_is_own,
            round: item.internal.round,
            waived_deadline: item.internal.waived_deadline,
            earlier_seconds: item.internal.earlier_seconds + took.unwrap_or(0) / 1_000,
            process_id: item.internal.process_id,
            run_as_id: item.internal.run_as_id,
            source_queue_id: item.internal.source_queue_id,
            ..Internal::default()
        },
        ..Item::default()
    }
}

/// Deletes the retry of `item` if nobody has touched it, and says whether it did. `item` then takes
/// its place in the backlog.
pub(super) async fn withdraw(tx: &mut Tx, item: &mut Item) -> Result<bool> {
    let untouched = items::tries(tx, item).await?.into_iter().find(|retry| {
        retry.previous_id == Some(item.id)
            && matches!(retry.status, Status::New | Status::Failed)
            && retry.revision == Revision::None
            && !retry.internal.touched
    });
    let Some(mut retry) = untouched else { return Ok(false) };
    // A deadline or a lock timeout has failed it, which took the case out of the backlog.
    if retry.status == Status::Failed {
        let waiting = Item { status: Status::New, exception: None, ended: None, ..retry.clone() };
        retry = item_writes::save(tx, &retry, waiting, Action::Resumed, None)?;
    }
    (item.internal.entered, item.internal.entered_as) =
        (retry.internal.entered, retry.internal.entered_as);
    let mut deleted = Item { status: Status::Deleted, ..retry.clone() };
    deleted.internal.latest = false;
    let reason = "The try before it turned out to have succeeded.";
    item_writes::save(tx, &retry, deleted, Action::Removed, Some(reason))?;
    Ok(true)
}
