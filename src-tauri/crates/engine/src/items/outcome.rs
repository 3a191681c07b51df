//! What each kind of report does to the try that it is about.

use crate::base::schema;
use crate::items::add::{self, Add};
use crate::items::admit::Origin;
use crate::items::second_person;
use crate::items::stop;
use crate::items::{lease, pass_on, self_pause, tries};
use crate::model::case::Link;
use crate::model::echo;
use crate::model::flow::Choice;
use crate::model::item::{Exception, ExceptionKind};
use crate::store::prelude::*;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Report {
    Heartbeat {
        progress: Option<String>,
    },
    Success {
        output: Option<Json>,
        analytics: Option<Json>,
        items: Vec<Add>,
        #[serde(skip_serializing_if = "Choice::is_empty")]
        choice: Choice,
    },
    Failure {
        exception: Exception,
        work_done: bool,
        retry_after_seconds: u32,
        output: Option<Json>,
        analytics: Option<Json>,
    },
    Postponement {
        until: Timestamp,
        deadline: Option<Timestamp>,
    },
    HandBack {
        reason: Option<String>,
    },
    Unknown {
        reason: String,
    },
}

impl Report {
    pub fn says_work_was_done(&self) -> bool {
        matches!(self, Self::Success { .. } | Self::Failure { work_done: true, .. })
    }
}

/// Whoever was handed a try cannot vouch for what was done before, so only a review makes it wait again.
pub(super) async fn apply(tx: &mut Tx, item: Item, report: Report) -> Result<Item> {
    match report {
        Report::Heartbeat { progress } => lease::renew(tx, item, progress).await,
        Report::Success { output, analytics, items, choice } => {
            let ended = Item { status: Status::Successful, output, analytics, ..item.clone() };
            succeed(tx, &item, ended, items, choice).await
        }
        Report::Failure { exception, work_done, retry_after_seconds, output, analytics } => {
            let queue = queues::with_id(tx, item.internal.queue_id).await?;
            self_pause::count_result(tx, &queue, exception.kind == ExceptionKind::Application)
                .await?;
            let retriable = exception.kind == ExceptionKind::Application && !work_done;
            let is_standard = queue.settings.standard_reasons.contains(&exception.reason);
            let mut ended = Item {
                status: Status::Failed,
                exception: Some(exception),
                work_done,
                output,
                analytics,
                ..item.clone()
            };
            ended.internal.has_standard_reason = is_standard;
            tries::end(tx, &item, ended, Action::Failed, retriable.then_some(retry_after_seconds))
                .await
        }
        Report::Postponement { .. } if events::was_handed_over(tx, &item).await? => {
            let message = "It was handed over and may be partly done, so it cannot be postponed. \
                           Finish it, or hand it back for review.";
            Err(Error::conflict(message))
        }
        Report::Postponement { until, deadline } => {
            let deadline = deadline.or(item.deadline);
            let waiting = Item { postpone: Some(until), deadline, ..released(&item) };
            item_writes::save(tx, &item, waiting, Action::Postponed, None)
        }
        Report::HandBack { .. } if events::was_handed_over(tx, &item).await? => {
            let why = "It was handed back after a hand-over, so some of the work may be done.";
            tries::end_unknown(tx, &item, why, false).await
        }
        Report::HandBack { reason } => {
            item_writes::save(tx, &item, released(&item), Action::HandedBack, reason.as_deref())
        }
        // A person who gives up has asked for a review.
        Report::Unknown { reason } if tx.actor.is_interactive => {
            tries::end_unknown(tx, &item, &reason, false).await
        }
        Report::Unknown { reason } => tries::abandon(tx, &item, &reason).await,
    }
}

/// Work that was done is never refused outright: with a result that cannot be used, it goes to review.
async fn succeed(
    tx: &mut Tx,
    item: &Item,
    mut ended: Item,
    further: Vec<Add>,
    choice: Choice,
) -> Result<Item> {
    let queue = queues::with_id(tx, item.internal.queue_id).await?;
    self_pause::count_result(tx, &queue, false).await?;
    let check = |schema, part, value: &Option<Json>| {
        schema::check(schema, part, &value.clone().unwrap_or_default())
    };
    let success = match pass_on::check(tx, &queue, item, ended.output.as_ref(), &choice).await {
        // A person still has the form open, and can put it right.
        Err(error) if tx.actor.is_interactive && item.stopped.is_none() => return Err(error),
        success => success,
    };
    let accepted = async {
        stop::must_not_have_been_worked(item)?;
        second_person::must_still_decide(tx, &queue)?;
        let success = success?;
        check(&queue.settings.output_schema, "output", &ended.output)?;
        check(&queue.settings.analytics_schema, "analytics", &ended.analytics)?;
        pass_on::to_next_queue(tx, &queue, &mut ended, &success).await.map(|()| success.decided)
    }
    .await;
    match accepted {
        Ok(decided) => {
            ended.passed_on |= !further.is_empty();
            for (index, mut request) in further.into_iter().enumerate() {
                request.data = request.data.map(|data| echo::restored(&item.data, &data));
                let added =
                    add::as_requested(tx, request, Origin::made_from(item, Link::Added)).await;
                added.map_err(|error| error.at(&format!("items[{index}]")))?;
            }

            let reason = decided.and_then(|it| it.reason).or(choice.reason);
            tries::end_because(tx, item, ended, Action::Completed, None, reason).await
        }
        Err(error) if error.code == Code::Storage => Err(error),
        Err(Error { message: reason, .. }) => {
            ended.status = Status::Failed;
            ended.work_done = true;
            let details = choice.decision.map(|decision| {
                let why = choice.reason.map(|why| format!(": {why}")).unwrap_or_default();
                format!("The decision that was given is {decision}{why}")
            });
            ended.exception = Some(Exception { kind: ExceptionKind::Business, reason, details });
            tries::end(tx, item, ended, Action::Failed, None).await
        }
    }
}

/// The row waiting again, with no retry spent.
fn released(item: &Item) -> Item {
    let mut waiting = Item { status: Status::New, agent: None, started: None, ..item.clone() };
    (waiting.internal.lease, waiting.internal.by_person) = (None, false);
    // The lock that it held is free again.
    waiting.internal.holder_queue_id = None;
    waiting
}
