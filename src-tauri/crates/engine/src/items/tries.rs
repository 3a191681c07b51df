//! Starting and ending a try. Every rule that does either comes by here.

use crate::items::{retry, self_pause, trial};
use crate::model::item::{Exception, ExceptionKind};
use crate::store::prelude::*;
use crate::store::tables::accounts;
use crate::store::tables::leases;

pub(super) const ON_HOLD: &str = "Worktray is on hold until an administrator releases it.";

/// Both are null when nothing is ready.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Claimed {
    pub item: Option<Item>,
    pub lease: Option<String>,
    /// With no item: that the store is on hold, or that what waits needs a different person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub why: Option<String>,
    /// The caller will get no more items, so there is nothing to wait for.
    #[serde(skip)]
    pub is_last: bool,
}

pub(super) fn lease_end(tx: &Tx, queue: &QueueRow) -> Timestamp {
    tx.now.plus_seconds(queue.settings.lease_seconds.max(tx.actor.least_lease_seconds))
}

/// The id lets a report find its row; the rest is the secret.
pub(super) fn new_lease(item: &Item) -> String {
    format!("{}-{:032x}", item.id, rand::random::<u128>())
}

pub(crate) async fn start(tx: &mut Tx, queue: &QueueRow, item: &Item) -> Result<Claimed> {
    if tx.is_on_hold {
        return Err(Error::conflict(ON_HOLD));
    }
    start_even_on_hold(tx, queue, item).await
}

pub(super) async fn start_even_on_hold(
    tx: &mut Tx,
    queue: &QueueRow,
    item: &Item,
) -> Result<Claimed> {
    if item.status == Status::New && queue.settings.stops(item, tx.now) {
        let message = format!("\"{}\" stops at the deadline, and this one has passed.", item.queue);
        return Err(Error::conflict(message).at("deadline"));
    }
    if item.status == Status::New && queue.paused {
        trial::begin(tx, item).await?;
    }
    let lease = new_lease(item);
    let mut started = item.clone();
    started.status = Status::InProgress;
    started.agent = Some(tx.actor.name.clone());
    started.started = Some(tx.now);
    started.lease_expires = Some(lease_end(tx, queue));
    started.internal.lease = Some(lease.clone());
    started.internal.by_person = accounts::is_person_acting(tx).await?;
    started.internal.touched = true;
    started.internal.data_edited = false;
    leases::insert(tx, item, &lease);

    let item = item_writes::save(tx, item, started, Action::Claimed, None)?;
    Ok(Claimed { item: Some(item), lease: Some(lease), ..Claimed::default() })
}

/// Repeats a claim's answer, unless its holder must no longer start the work.
pub(super) async fn still_held(tx: &mut Tx, claimed: Claimed) -> Result<Claimed> {
    let id = claimed.item.as_ref().map_or(0, |item| item.id);
    match items::in_any_queue(tx, id).await? {
        Some(item) if item.status == Status::InProgress && item.internal.lease == claimed.lease => {
            Ok(claimed)
        }
        _ => {
            let message = format!("This request claimed item {id}, and that lease has ended.");
            Err(Error::new(Code::LeaseLost, message))
        }
    }
}

/// Its agent has failed to say how the try ended, which counts towards the queue pausing itself.
pub(crate) async fn abandon(tx: &mut Tx, item: &Item, reason: &str) -> Result<Item> {
    let queue = queues::with_id(tx, item.internal.queue_id).await?;
    self_pause::count_result(tx, &queue, true).await?;
    end_unknown(tx, item, reason, queue.settings.retry_abandoned).await
}

pub(crate) async fn end_unknown(
    tx: &mut Tx,
    item: &Item,
    reason: &str,
    retriable: bool,
) -> Result<Item> {
    let abandoned_reason = Some(reason.to_owned());
    let ended = Item { status: Status::Abandoned, abandoned_reason, ..item.clone() };
    end(tx, item, ended, Action::Abandoned, retriable.then_some(0)).await
}

/// Ends a try, and adds the next one if there is a `least_delay` and retries are left.
pub(crate) async fn end(
    tx: &mut Tx,
    before: &Item,
    ended: Item,
    action: Action,
    least_delay: Option<u32>,
) -> Result<Item> {
    let reason = ended.abandoned_reason.clone();
    end_because(tx, before, ended, action, least_delay, reason).await
}

/// The same, with a reason for the history.
pub(super) async fn end_because(
    tx: &mut Tx,
    before: &Item,
    mut ended: Item,
    action: Action,
    least_delay: Option<u32>,
    reason: Option<String>,
) -> Result<Item> {
    // A clock that was set back must not give a negative duration.
    ended.ended = Some(tx.now).max(before.started);
    let retry = match least_delay {
        Some(least_delay) => retry::automatic(tx, before, least_delay).await?,
        None => None,
    };
    if retry.is_some() {
        ended.status = Status::Retried;
        ended.internal.latest = false;
    }
    let ended = item_writes::save(tx, before, ended, action, reason.as_deref())?;
    if before.status == Status::InProgress {
        trial::judge(tx, &ended).await?;
    }
    if let Some(retry) = retry {
        item_writes::insert(tx, retry, Action::RetryAdded)?;
    }
    Ok(ended)
}

/// Fails a try that nobody has taken.
pub(crate) async fn fail_waiting(
    tx: &mut Tx,
    item: &Item,
    kind: ExceptionKind,
    reason: &str,
    least_delay: Option<u32>,
) -> Result<()> {
    let exception = Some(Exception { kind, reason: reason.into(), details: None });
    let failed = Item { status: Status::Failed, exception, ..item.clone() };
    end(tx, item, failed, Action::Failed, least_delay).await.map(drop)
}
