//! A report that comes after its lease has ended: whether it still counts, and what if it does not.

use crate::items::outcome::Report;
use crate::items::{retry, tries};
use crate::model::item::{self, ExceptionKind, Revision};
use crate::store::prelude::*;
use crate::store::tables::references;
use crate::store::tables::{leases, locks};

/// Whether a report on an abandoned try still counts. A success withdraws the waiting retry.
pub(super) async fn is_accepted(
    tx: &mut Tx,
    item: &mut Item,
    lease: &str,
    report: &Report,
    is_taken_back: bool,
) -> Result<bool> {
    let internal = &item.internal;
    if internal.lease.as_deref() != Some(lease) || internal.data_edited || internal.queue_deleted {
        return Ok(false);
    }
    let is_verified = item.revision == Revision::Verified;
    match (item.status, report) {
        (Status::Abandoned, Report::Unknown { .. }) => Ok(true),
        (Status::Abandoned, _) if report.says_work_was_done() => Ok(true),
        // A person has the case now, so nothing may hand it out again or undo their verdict.
        (Status::Abandoned, _) if is_verified => Ok(false),
        (Status::Abandoned, Report::Failure { exception, .. }) if is_taken_back => {
            Ok(exception.kind == ExceptionKind::Business)
        }
        (Status::Abandoned, _) if is_taken_back => Ok(false),
        (Status::Abandoned, Report::Heartbeat { .. }) => {
            let mut relocked = item.clone();
            relocked.relock(&queues::with_id(tx, internal.queue_id).await?.settings);
            Ok(!locks::is_held(tx, &relocked).await?)
        }
        (Status::Abandoned, _) => Ok(true),
        (Status::Retried, _) if report.says_work_was_done() => retry::withdraw(tx, item).await,
        _ => Ok(false),
    }
}

pub(super) async fn refuse(
    tx: &mut Tx,
    item: &Item,
    lease: &str,
    report: &Report,
    digest: &str,
    is_repeated: bool,
) -> Result<()> {
    // Work that was not finished is doubled only once the item has gone to somebody else, or is done.
    let is_doubled = match report {
        Report::HandBack { .. } => false,
        _ if report.says_work_was_done() => true,
        _ => items::tries(tx, item).await?.iter().any(|later| {
            later.id >= item.id && matches!(later.status, Status::InProgress | Status::Successful)
        }),
    };
    // Said once, unless the heartbeats have gone on until that happened.
    if is_repeated
        && !(is_doubled && matches!(report, Report::Heartbeat { .. }) && !item.double_work)
    {
        return Ok(());
    }
    leases::note_refusal(tx, item.id, lease, digest);
    if is_doubled {
        let sql = "UPDATE tries SET double_work = 1, version = version + 1 WHERE id = ? AND NOT double_work";
        tx.execute(sql, [item.id]).await?;
    }
    // Deleting it freed its reference, under which the work would come in again.
    if item.status == Status::Deleted
        && report.says_work_was_done()
        && queues::with_id(tx, item.queue_id()).await?.settings.unique_reference
    {
        references::reserve(tx, item.queue_id(), [references::of_item(item)]).await?;
    }
    let reason = match is_doubled {
        true => "The try had been given up and changed since. The work may be done twice.",
        false => "The try had been given up and changed since.",
    };
    let (subject, change) = (item.as_subject(), Change::to(report));
    events::record(tx, Action::LateReportRefused, subject, change, Some(reason));
    Ok(())
}

/// After a recovery, a claim of the last moments is lost and its item waits again. A report on it
/// proves nothing, but keeps the item from being handed out. Gives the refusal, if it is such a one.
pub(super) async fn of_lost_claim(
    tx: &mut Tx,
    lease: &str,
    report: &Report,
) -> Result<Option<Error>> {
    let sql = "SELECT recovered -> 'complete_until' FROM store WHERE recovered NOT NULL";
    let Some(until) = tx.optional_value::<Json>(sql, ()).await? else { return Ok(None) };
    let until: Timestamp = until.decode()?;
    // The id of an item that was lost too may be another's by now.
    let is_lost = |it: &Item| it.status == Status::New && it.created <= until;
    let found = items::leased(tx, item::leased_id(lease)).await?;
    let Some(item) = found.filter(|it| is_lost(it) && tx.actor.may_see(it.queue_id())) else {
        return Ok(None);
    };
    let queue = queues::with_id(tx, item.queue_id()).await?;
    let started = tries::start_even_on_hold(tx, &queue, &item).await?.item.unwrap_or(item);
    let why = "It was taken just before the old workstation was lost. What its holder reported is in its history.";
    let ended = tries::end_unknown(tx, &started, why, false).await?;
    events::record(
        tx,
        Action::LateReportRefused,
        ended.as_subject(),
        Change::to(report),
        Some(why),
    );
    let message = format!(
        "The claim of item {} was lost with the old workstation. Your report is on record, and the item waits in Review.",
        ended.id
    );
    Ok(Some(Error::new(Code::LeaseLost, message)))
}

pub(super) async fn resume(tx: &mut Tx, item: &Item) -> Result<Item> {
    let mut resumed = item.clone();
    resumed.status = Status::InProgress;
    resumed.ended = None;
    resumed.abandoned_reason = None;
    resumed.revision = Revision::None;
    resumed.reviewer = None;
    resumed.lease_expires = Some(tx.now);
    resumed.internal.latest = true;
    // Nobody else has worked on it, whatever a refused heartbeat suggested.
    resumed.double_work = false;
    resumed.relock(&queues::with_id(tx, item.internal.queue_id).await?.settings);
    item_writes::save(tx, item, resumed, Action::Resumed, None)
}
