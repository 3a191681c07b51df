//! Seeing one claimed item through: keeping its lease alive, and reporting how it ended.

use std::time::Duration;

use worktray_api::{Door, op};
use worktray_engine::{
    Abandon, Code, Complete, ExceptionKind, Fail, HandBack, Heartbeat, Item, Json, Result, SetLog,
};

const LONGEST_SILENCE: Duration = Duration::from_secs(30);
const REPORT_TRIES: u32 = 6;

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

/// Runs `work` while renewing the lease.
pub(crate) async fn while_renewing<T>(
    door: &dyn Door,
    item: &Item,
    lease: &str,
    work: impl Future<Output = T>,
) -> T {
    // From the item's own times, since the store's clock may be another computer's.
    let millis = item.lease_expires.zip(item.started).map_or(0, |(end, start)| end.0 - start.0);
    let pause = Duration::from_millis(millis.max(300) as u64 / 3).min(LONGEST_SILENCE);
    let renew = async {
        loop {
            tokio::time::sleep(pause).await;
            // If the lease is lost, the report says so. Stopping the work halfway would be worse.
            let _ =
                door.ask::<op::heartbeat>(Heartbeat { lease: lease.into(), progress: None }).await;
        }
    };
    tokio::select! {
        done = work => done,
        never = renew => never,
    }
}

/// Reports are safe to repeat, so one that cannot be delivered is sent again for a while.
pub(crate) async fn report(door: &dyn Door, lease: &str, ran: &Ran) -> Result<Item> {
    let mut tries = 0;
    loop {
        tries += 1;
        match report_once(door, lease.to_owned(), ran).await {
            Err(error) if error.code == Code::Storage && tries < REPORT_TRIES => {
                tokio::time::sleep(Duration::from_millis(250 << tries)).await;
            }
            answer => return answer,
        }
    }
}

async fn report_once(door: &dyn Door, lease: String, ran: &Ran) -> Result<Item> {
    if !ran.log.is_empty() {
        door.ask::<op::set_log>(SetLog { lease: lease.clone(), text: ran.log.clone() }).await?;
    }
    let unusable = |lease, reason| {
        door.ask::<op::fail>(Fail {
            work_done: Some(true),
            ..Fail::new(lease, ExceptionKind::Business, reason)
        })
    };
    match ran.outcome.clone() {
        Outcome::Success(output) => {
            let complete = Complete { lease: lease.clone(), output, ..Complete::default() };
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
