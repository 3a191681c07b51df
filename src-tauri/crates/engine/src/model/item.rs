//! An item's try, as callers see it.

use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::model::backlog::Movement;
use crate::model::calendar::{Calendar, SlaDuration};
use crate::model::case::{Link, Stop};

#[derive(
    Debug,
    Default,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    sqlx::Type,
    TS,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Status {
    #[default]
    New,
    InProgress,
    Successful,
    Failed,
    Abandoned,
    Retried,
    Deleted,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::New => "New",
            Self::InProgress => "In Progress",
            Self::Successful => "Successful",
            Self::Failed => "Failed",
            Self::Abandoned => "Abandoned",
            Self::Retried => "Retried",
            Self::Deleted => "Deleted",
        }
    }
}

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[repr(i32)]
pub enum Priority {
    High = 0,
    #[default]
    #[serde(alias = "")]
    Normal = 1,
    Low = 2,
}

impl Priority {
    pub fn label(self) -> &'static str {
        match self {
            Self::High => "High",
            Self::Normal => "Normal",
            Self::Low => "Low",
        }
    }
}

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Revision {
    #[default]
    None,
    InReview,
    Verified,
    Retried,
}

impl Revision {
    pub fn label(self) -> &'static str {
        match self {
            Self::None => "None",
            Self::InReview => "In Review",
            Self::Verified => "Verified",
            Self::Retried => "Retried",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum ExceptionKind {
    /// Something technical went wrong, and another try may work.
    Application,
    /// The case itself is wrong, and needs a person.
    Business,
}

impl ExceptionKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Application => "Application exception",
            Self::Business => "Business exception",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Exception {
    pub kind: ExceptionKind,
    pub reason: String,
    pub details: Option<String>,
}

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum SourceKind {
    #[default]
    Agent,
    Upload,
    Item,
}

/// Where an item came from.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Source {
    pub kind: SourceKind,
    pub description: String,
}

/// Cases that are at one point of their way, or ended there. One that has branched counts once for
/// each branch.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Place {
    /// Null, and so are the status and the decision, for queues that the caller may not see.
    pub queue: Option<String>,
    pub status: Option<Status>,
    pub decision: Option<String>,
    /// Given in `now_at`. An upload's figures go by status alone.
    #[serde(default)]
    pub stopped: Option<Stop>,
    pub cases: i64,
}

impl Place {
    /// Such as "New in Payment", or "2 Successful in Payment and 1 Decided (Reject) in Approval".
    pub fn in_words(places: &[Self]) -> String {
        let is_single = matches!(places, [Self { cases: 1, .. }]);
        let worded = places.iter().map(|Self { queue, status, decision, stopped, cases }| {
            let count = if is_single { String::new() } else { format!("{cases} ") };
            match (queue, status, decision) {
                (Some(queue), ..) if stopped.is_some() => format!("{count}Stopped in {queue}"),
                (Some(queue), Some(Status::Successful), Some(decision)) => {
                    format!("{count}Decided ({decision}) in {queue}")
                }
                (Some(queue), Some(status), _) => format!("{count}{} in {queue}", status.label()),
                _ => format!("{count}in another queue"),
            }
        });
        worded.collect::<Vec<_>>().join(" and ")
    }
}

/// One try at an item. The window calls it a transaction.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Item {
    pub id: i64,
    /// Shared by all tries at the item.
    pub key: String,
    /// Shared by all the items that one case becomes, in whatever queue.
    pub case: i64,
    pub queue: String,
    pub status: Status,
    pub reference: Option<String>,
    pub priority: Priority,
    pub deadline: Option<Timestamp>,
    pub postpone: Option<Timestamp>,
    pub created: Timestamp,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub retry_number: u32,
    /// The try before this one.
    pub previous_id: Option<i64>,
    pub data: Json,
    pub output: Option<Json>,
    pub analytics: Option<Json>,
    /// The named ending that it succeeded with, in a queue that has decisions.
    pub decision: Option<String>,
    /// Why `agent` gave that decision.
    #[serde(default)]
    pub decision_reason: Option<String>,
    /// It succeeded, and its case has gone on to a later item.
    #[serde(default)]
    pub passed_on: bool,
    /// Where that case is now. Lists, `item_get` and `item_history` give it.
    #[serde(default)]
    pub now_at: Vec<Place>,
    /// Why its case goes no further. A result is still recorded, but work that was done goes to review.
    #[serde(default)]
    pub stopped: Option<Stop>,
    pub progress: Option<String>,
    pub agent: Option<String>,
    /// The only person or agent who may claim it.
    pub owner: Option<String>,
    pub lease_expires: Option<Timestamp>,
    pub exception: Option<Exception>,
    /// Why the outcome of this try is unknown.
    pub abandoned_reason: Option<String>,
    pub revision: Revision,
    pub reviewer: Option<String>,
    /// It failed after the work itself was done, so another try would repeat that work.
    pub work_done: bool,
    /// Marked Successful by a person, outside any claim.
    pub manual: bool,
    /// An agent reported on this try too late to count, so the work may have been done twice.
    pub double_work: bool,
    /// Unfinished and past its deadline, or finished after it. The broken queue is unfinished.
    pub late: bool,
    /// Unfinished, with less than the queue's Risk SLA left.
    pub at_risk: bool,
    pub source: Source,
    pub upload_id: Option<i64>,
    pub lock_key: Option<String>,
    /// Waiting, while another item holds its lock.
    pub blocked: bool,
    /// That other item, if the caller may see it.
    pub blocked_by: Option<i64>,
    /// It had changed since the backup that was restored. It is not handed out, and cannot be changed,
    /// until an administrator has dealt with it.
    #[serde(default)]
    pub withheld: bool,
    /// The process of a one-off run.
    pub process: Option<String>,
    pub run_as: Option<String>,
    /// The same through automatic retries, and another after a resubmit.
    pub idempotency_key: String,
    /// Grows with every change but a heartbeat or progress. An action can name the version that was seen.
    pub version: i64,
    #[serde(skip)]
    pub(crate) internal: Internal,
}

impl Item {
    /// Fills in what depends on the time of asking, and hides what the asker may not see.
    pub(crate) fn seen_by(mut self, actor: &Actor, now: Timestamp, calendar: &Calendar) -> Self {
        let hidden = |queue: Option<i64>| queue.is_some_and(|id| !actor.may_see(id));
        self.idempotency_key = format!("{}-{}", self.key, self.internal.round);
        self.blocked = self.status == Status::New && self.internal.holder_queue_id.is_some();
        self.blocked_by =
            self.blocked_by.filter(|_| self.blocked && !hidden(self.internal.holder_queue_id));
        if hidden(self.internal.source_queue_id) {
            self.source.description = "Passed on from another queue".into();
        }
        let unfinished = self.is_in_backlog() || self.needs_attention();
        let moment = if unfinished { Some(now) } else { self.ended };
        self.late = self.deadline.zip(moment).is_some_and(|(deadline, at)| deadline < at);
        let risk = self.internal.risk.zip(self.deadline);
        self.internal.risk_at = risk.map(|(risk, deadline)| risk.before(deadline, calendar));
        self.at_risk = unfinished && !self.late && self.risk_at().is_some_and(|from| from < now);
        self
    }

    /// Whether it is in the broken queue.
    pub fn needs_attention(&self) -> bool {
        matches!(self.status, Status::Failed | Status::Abandoned)
            && self.revision != Revision::Verified
    }

    /// It did the work and then failed, or nobody knows how it ended.
    pub(crate) fn may_have_done_the_work(&self) -> bool {
        self.work_done || self.double_work || self.abandoned_reason.is_some()
    }

    pub fn queue_id(&self) -> i64 {
        self.internal.queue_id
    }

    /// The name decides whether there is one, so that clearing it is enough.
    pub(crate) fn owner_id(&self) -> Option<i64> {
        self.owner.as_ref().and(self.internal.owner_id)
    }

    pub(crate) fn reviewer_id(&self) -> Option<i64> {
        self.reviewer.as_ref().and(self.internal.reviewer_id)
    }

    /// Waiting or in progress.
    pub(crate) fn is_in_backlog(&self) -> bool {
        matches!(self.status, Status::New | Status::InProgress)
    }

    pub(crate) fn is_first_try(&self) -> bool {
        self.id == self.internal.item_id
    }

    /// The time that the tries before it took.
    pub fn earlier_seconds(&self) -> i64 {
        self.internal.earlier_seconds
    }

    /// From when it is at risk, while unfinished.
    pub fn risk_at(&self) -> Option<Timestamp> {
        self.internal.risk_at
    }

    /// That its case is stopped and why, or else where the case has gone from here.
    pub fn whereabouts(&self) -> Option<String> {
        match self.stopped {
            Some(stop) => Some(format!("Stopped. {}", stop.sentence())),
            None if self.now_at.is_empty() => self.passed_on.then(|| "Passed on".into()),
            None => Some(Place::in_words(&self.now_at)),
        }
    }

    /// Why the try failed or was abandoned.
    pub fn trouble(&self) -> Option<&str> {
        self.exception.as_ref().map(|e| e.reason.as_str()).or(self.abandoned_reason.as_deref())
    }

    pub(crate) fn must_not_be_withheld(&self) -> Result<()> {
        if !self.withheld {
            return Ok(());
        }
        Err(Error::conflict(format!(
            "Item {} had changed since the backup that was restored. An administrator must first deal \
             with it, in the list \"Since the backup\".",
            self.id
        )))
    }

    pub(crate) fn is_held_by(&self, lease: &str) -> bool {
        self.status == Status::InProgress && self.internal.lease.as_deref() == Some(lease)
    }
}

/// Whether a waiting row is in the indexes that claims walk.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ReadyState {
    #[default]
    Ready,
    Postponed,
    /// Behind a lock.
    Parked,
    /// Until its row of what a restore undid has been dealt with.
    Withheld,
}

/// What the engine tracks about a try and callers never see. The schema explains each column.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Internal {
    pub queue_id: i64,
    pub item_id: i64,
    /// The item that this one was made from.
    pub parent: Option<(i64, Link)>,
    pub upload_line: Option<u32>,
    /// The upload that its case came from.
    pub case_upload_id: Option<i64>,
    /// It is its item's current try.
    pub latest: bool,
    pub ready_state: ReadyState,
    pub entered: Timestamp,
    pub entered_as: Movement,
    pub by_person: bool,
    pub from_history: bool,
    pub adjusted: bool,
    pub arrival: i64,
    pub status_before_removal: Option<Status>,
    pub lease: Option<String>,
    pub owner_id: Option<i64>,
    pub reviewer_id: Option<i64>,
    pub touched: bool,
    pub data_edited: bool,
    pub lock_is_own: bool,
    pub round: u32,
    pub earlier_seconds: i64,
    pub process_id: Option<i64>,
    pub run_as_id: Option<i64>,
    pub source_queue_id: Option<i64>,
    pub holder_queue_id: Option<i64>,
    pub queue_deleted: bool,
    /// The upload whose withdrawal has stopped it, and has yet to come to it.
    pub withdrawing: Option<i64>,
    pub risk: Option<SlaDuration>,
    pub risk_at: Option<Timestamp>,
    pub waived_deadline: Option<Timestamp>,
    /// Known only as it fails, which is when its cause is worked out.
    pub has_standard_reason: bool,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ItemId {
    pub id: i64,
}

/// The id of the row that a lease names. The rest of it is the secret.
pub(crate) fn leased_id(lease: &str) -> i64 {
    lease.split_once('-').and_then(|(id, _)| id.parse().ok()).unwrap_or(0)
}
