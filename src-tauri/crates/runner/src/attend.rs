//! Seeing one claimed item through: keeping its lease alive, and reporting how it ended.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tokio_util::sync::CancellationToken;
use worktray_api::{Door, op};
use worktray_engine::{
    Abandon, Code, Complete, Error, ExceptionKind, Fail, HandBack, Heartbeat, Item, Json, Result,
    SetLog,
};

const MAX_HEARTBEAT_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Success(Option<Json>),
    Failure {
        kind: ExceptionKind,
        reason: String,
        retry_after_seconds: Option<u32>,
    },
    /// The work was done, but its result cannot be used.
    Unusable(String),
    /// The work may or may not have been done.
    Unknown(String),
    /// Nothing was done, and the next item would fare no better.
    CannotStart(String),
}

impl Outcome {
    pub fn failure(kind: ExceptionKind, reason: String) -> Self {
        Self::Failure { kind, reason, retry_after_seconds: None }
    }
}

#[derive(Debug)]
pub struct Ran {
    pub outcome: Outcome,
    pub log: String,
}

/// What became of a result whose case was stopped. Its status alone would blame the program.
pub fn stopped_ending(item: &Item) -> Option<String> {
    let why = item.stopped?.sentence();
    let status = match item.trouble() {
        Some(reason) if !item.work_done => format!("{} ({reason})", item.status.label()),
        _ => item.status.label().into(),
    };
    Some(match item.work_done {
        true => format!("Sent to Review: the work was done, but its case was stopped. {why}"),
        false => format!("{status}: its case was stopped, and goes no further. {why}"),
    })
}

/// Says something to whoever watches the work.
pub(crate) type Notify<'a> = &'a (dyn Fn(&str) + Send + Sync);

/// Repeats what is safe to repeat while the store or its server is out of reach, until `give_up`.
pub(crate) async fn retry_transient<T, Answer: Future<Output = Result<T>>>(
    give_up: &CancellationToken,
    on_first_failure: impl FnOnce(&Error),
    ask: impl FnMut() -> Answer,
) -> Result<T> {
    let mut on_first_failure = Some(on_first_failure);
    ask.retry(backoff().without_max_times())
        .when(|error| is_transient(error) && !give_up.is_cancelled())
        .notify(|error, _| on_first_failure.take().map_or((), |notify| notify(error)))
        .await
}

pub(crate) fn backoff() -> ExponentialBuilder {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_delay(Duration::from_secs(2))
}

pub(crate) fn is_transient(error: &Error) -> bool {
    matches!(error.code, Code::Storage | Code::Cancelled)
}

pub(crate) struct Held<'a> {
    pub door: &'a dyn Door,
    pub item: &'a Item,
    pub lease: &'a str,
    pub notify: Notify<'a>,
}

impl Held<'_> {
    /// Runs `work` while renewing the lease. If that is lost the work goes on, since stopping it
    /// halfway would be worse, and its result may still count.
    pub async fn while_renewing(&self, work: impl Future<Output = Ran>) -> Ran {
        tokio::pin!(work);
        let lost = tokio::select! {
            ran = &mut work => return ran,
            lost = self.renew_until_lost() => lost,
        };
        let notice =
            format!("Item {} is no longer held, but its work goes on. {lost}", self.item.id);
        (self.notify)(&notice);
        let mut ran = work.await;
        ran.log += &format!("\n[{notice}]\n");
        ran
    }

    async fn renew_until_lost(&self) -> Error {
        // From the item's own times, since the store's clock may be another computer's.
        let times = self.item.lease_expires.zip(self.item.started);
        let millis = times.map_or(0, |(end, start)| end.0 - start.0);
        let pause = Duration::from_millis(millis.max(300) as u64 / 3).min(MAX_HEARTBEAT_INTERVAL);
        loop {
            tokio::time::sleep(pause).await;
            let heartbeat = Heartbeat { lease: self.lease.into(), progress: None };
            match self.door.ask::<op::heartbeat>(heartbeat).await {
                Err(refused) if refused.code == Code::LeaseLost => return refused,
                _ => {}
            }
        }
    }

    /// Keeps the result, and sends it until it is recorded or refused.
    pub async fn report(&self, ran: &Ran, give_up: &CancellationToken) -> Result<Item> {
        let send_log = || {
            self.door.ask::<op::set_log>(SetLog { lease: self.lease.into(), text: ran.log.clone() })
        };
        // The log goes first, to be there when the result shows. It never holds the result up.
        let logged = ran.log.is_empty() || send_log().await.is_ok();
        let id = self.item.id;
        let waits = |error: &Error| {
            (self.notify)(&format!(
                "Keeping the result of item {id} until it can be recorded. {error}"
            ))
        };
        let send = || report_once(self.door, self.lease.into(), ran);
        let reported = retry_transient(give_up, waits, send).await;
        if !logged {
            let _ = send_log.retry(backoff()).when(is_transient).await;
        }
        reported
    }
}

async fn report_once(door: &dyn Door, lease: String, ran: &Ran) -> Result<Item> {
    let unusable = |lease, reason| {
        door.ask::<op::fail>(Fail {
            work_done: Some(true),
            ..Fail::new(lease, ExceptionKind::Business, reason)
        })
    };
    match ran.outcome.clone() {
        Outcome::Success(output) => {
            let complete = Complete {
                lease: lease.clone(),
                output,
                decision_in_output: Some(true),
                ..Complete::default()
            };
            match door.ask::<op::complete>(complete).await {
                Err(refused) if matches!(refused.code, Code::Invalid | Code::TooLarge) => {
                    unusable(lease, refused.message).await
                }
                answer => answer,
            }
        }
        Outcome::Failure { kind, reason, retry_after_seconds } => {
            door.ask::<op::fail>(Fail { retry_after_seconds, ..Fail::new(lease, kind, reason) })
                .await
        }
        Outcome::Unusable(reason) => unusable(lease, reason).await,
        Outcome::Unknown(reason) => door.ask::<op::abandon>(Abandon { lease, reason }).await,
        Outcome::CannotStart(reason) => {
            door.ask::<op::hand_back>(HandBack { lease, reason: Some(reason) }).await
        }
    }
}
