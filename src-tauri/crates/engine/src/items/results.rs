//! What the holder of a lease reports: a heartbeat, or how its try ended.

use crate::items::add::Add;
use crate::items::outcome::{self, Report};
use crate::items::stop;
use crate::items::{late, lease};
use crate::model::flow::Choice;
use crate::model::item::{Exception, ExceptionKind};
use crate::store::prelude::*;
use crate::store::tables::leases::{self, Reported};
use crate::store::tables::{drafts, requests};

/// A report's answer. The inner error is a refusal that must still be committed, because it is
/// kept in the history.
type Answer = Result<Result<Item>>;

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Heartbeat {
    pub lease: String,
    pub progress: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Complete {
    pub lease: String,
    pub output: Option<Json>,
    pub analytics: Option<Json>,
    /// Items for other queues, written in the same commit as the result, or not at all.
    pub items: Option<Vec<Add>>,
    /// The name of one of the queue's decisions. A queue that has any needs one.
    pub decision: Option<String>,
    /// Why, for the history and for whoever works the case next. A decision can require it.
    pub reason: Option<String>,
    /// For a program that can only give output: its fields Decision and Reason stand for those
    /// two, in a queue that has decisions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision_in_output: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Fail {
    pub lease: String,
    pub exception: ExceptionKind,
    pub reason: String,
    pub details: Option<String>,
    /// The work itself was done, so it must not be retried without a person's say.
    pub work_done: Option<bool>,
    /// What the try produced before it failed. Schemas do not apply to these.
    pub output: Option<Json>,
    pub analytics: Option<Json>,
    /// The least time before a retry, such as a server has asked for.
    pub retry_after_seconds: Option<u32>,
}

impl Fail {
    pub fn new(lease: String, exception: ExceptionKind, reason: String) -> Self {
        let (details, work_done, output, analytics, retry_after_seconds) = Default::default();
        Self {
            lease,
            exception,
            reason,
            details,
            work_done,
            output,
            analytics,
            retry_after_seconds,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Postpone {
    pub lease: String,
    pub until: Timestamp,
    pub deadline: Option<Timestamp>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct HandBack {
    pub lease: String,
    pub reason: Option<String>,
}

/// The holder cannot tell whether the work was done.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Abandon {
    pub lease: String,
    pub reason: String,
}

impl Tx {
    pub async fn heartbeat(&mut self, Heartbeat { lease, progress }: Heartbeat) -> Answer {
        // Here and below, a long text is cut, not refused: losing the lease or the result would be worse.
        let progress = progress.map(|text| text::shortened(&text, limits::PROGRESS_CHARS));
        receive(self, &lease, Report::Heartbeat { progress }).await
    }

    pub async fn complete(
        &mut self,
        Complete { lease, output, analytics, items, decision, reason, decision_in_output }: Complete,
    ) -> Answer {
        let items = items.unwrap_or_default();
        limits::check_bulk("items", items.len())?;
        check_results(&output, &analytics)?;
        let [decision, reason] =
            [decision, reason].map(|text| text::filled(text.as_deref(), limits::REASON_CHARS));
        let choice = Choice { decision, reason, in_output: decision_in_output.unwrap_or(false) };
        receive(self, &lease, Report::Success { output, analytics, items, choice }).await
    }

    pub async fn fail(&mut self, request: Fail) -> Answer {
        let reason = text::shortened(request.reason.trim(), limits::REASON_CHARS);
        let exception = Exception {
            kind: request.exception,
            reason: text::required("reason", &reason, usize::MAX)?,
            details: request.details.map(|text| text::shortened(&text, limits::DETAILS_CHARS)),
        };
        let work_done = request.work_done.unwrap_or(false);
        let retry_after_seconds = request.retry_after_seconds.unwrap_or(0);
        let Fail { lease, output, analytics, .. } = request;
        check_results(&output, &analytics)?;
        let report =
            Report::Failure { exception, work_done, retry_after_seconds, output, analytics };
        receive(self, &lease, report).await
    }

    pub async fn postpone(&mut self, Postpone { lease, until, deadline }: Postpone) -> Answer {
        // A robot's clock may differ from ours, but a person has made a slip.
        if self.actor.is_interactive && until <= self.now {
            return Err(Error::invalid("until", "This time has passed. Choose a later one."));
        }
        receive(self, &lease, Report::Postponement { until, deadline }).await
    }

    pub async fn hand_back(&mut self, HandBack { lease, reason }: HandBack) -> Answer {
        let reason = reason.map(|text| text::shortened(&text, limits::REASON_CHARS));
        receive(self, &lease, Report::HandBack { reason }).await
    }

    pub async fn abandon(&mut self, Abandon { lease, reason }: Abandon) -> Answer {
        let reason =
            text::required("reason", &text::shortened(&reason, limits::REASON_CHARS), usize::MAX)?;
        receive(self, &lease, Report::Unknown { reason }).await
    }
}

/// A report counts once. Sent again it gets the same answer, and after its lease it is late.
async fn receive(tx: &mut Tx, lease: &str, report: Report) -> Answer {
    let found = match report {
        Report::Heartbeat { .. } => lease::look_up(tx, lease).await,
        _ => lease::look_up_for_result(tx, lease).await,
    };
    let (mut item, Reported { digest: first_digest, refused_digest, taken_back_by }) = match found {
        Err(unknown) if unknown.code == Code::LeaseLost && tx.is_on_hold => {
            return late::of_lost_claim(tx, lease, &report).await?.map(Err).ok_or(unknown);
        }
        found => found?,
    };
    let digest = match &report {
        Report::Heartbeat { .. } => "heartbeat".to_owned(),
        result => requests::digest("report", result),
    };
    let lost = |item: &Item| {
        let (id, status) = (item.id, item.status.label());
        let message = match &taken_back_by {
            Some(name) if item.internal.lease.as_deref() != Some(lease) => {
                format!("{name} handed item {id} to somebody else, so stop working on it.")
            }
            Some(name) => {
                format!("{name} took item {id} back, so stop working on it. It is now {status}.")
            }
            None => format!("The lease on item {id} has ended; it is now {status}."),
        };
        Error::new(Code::LeaseLost, message)
    };
    match first_digest {
        Some(first) if first == digest => return Ok(Ok(item)),
        Some(_) => return Err(lost(&item)),
        None => {}
    }
    if !item.is_held_by(lease) {
        let is_heartbeat = matches!(report, Report::Heartbeat { .. });
        if is_heartbeat && taken_back_by.is_some() {
            return Ok(Err(lost(&item)));
        }
        if !late::is_accepted(tx, &mut item, lease, &report, taken_back_by.is_some()).await? {
            let is_repeated = refused_digest.as_ref() == Some(&digest);
            late::refuse(tx, &item, lease, &report, &digest, is_repeated).await?;
            let mut refusal = lost(&item);
            if report.says_work_was_done() {
                refusal.message += " Your result is on record, as possible double work.";
            }
            return Ok(Err(refusal));
        }
        if matches!(report, Report::Unknown { .. }) {
            // It changes nothing, but shows that its holder has stopped.
            leases::note_refusal(tx, item.id, lease, &digest);
            return Ok(Ok(item));
        }
        item = late::resume(tx, &item).await?;
    }
    if !matches!(report, Report::Heartbeat { .. }) {
        if tx.actor.is_interactive {
            drafts::discard(tx, item.id, lease).await?;
        }
        leases::note_result(tx, item.id, lease, digest);
    }
    let item = outcome::apply(tx, item, report).await?;
    stop::enforce(tx, item).await.map(Ok)
}

fn check_results(output: &Option<Json>, analytics: &Option<Json>) -> Result<()> {
    output.as_ref().map_or(Ok(()), |output| output.check_as_data("output"))?;
    analytics.as_ref().map_or(Ok(()), |analytics| analytics.check_as_data("analytics"))
}
