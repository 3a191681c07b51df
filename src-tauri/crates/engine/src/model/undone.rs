//! What a restore undid, and what a person may do about each part of it.

use crate::base::prelude::*;
use crate::model::case::Stop;
use crate::model::event::Action;
use crate::model::item::{ExceptionKind, Priority, Revision, Status};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum UndoneKind {
    /// An item that this store has, as it was before these changes.
    Changed,
    /// An item that came since, and that this store lacks.
    Missing,
    /// A change to a queue, a process, a trigger or the calendar, or an upload.
    Setup,
    /// An item of which an earlier version's notice kept only the name and status.
    Named,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Resolution {
    /// Brings the item to how it stood: finished, failed, deleted or waiting.
    PutBack,
    /// The same, only for an item that this store has and that had ended.
    Finish,
    /// The same, only for an item that this store lacks.
    AddAgain,
    /// Lets it wait with the values that it last had, however it had ended.
    WorkAgain,
    /// Deletes the item if it is unfinished. Any other row is only ticked off.
    Close,
}

impl Resolution {
    pub fn label(self) -> &'static str {
        match self {
            Self::PutBack => "Put back as it was",
            Self::Finish => "Finished as it was",
            Self::AddAgain => "Added again",
            Self::WorkAgain => "To be worked again",
            Self::Close => "Closed",
        }
    }
}

/// An item as the replaced store last had it. A row that is about no item has none of this.
#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct LastState {
    pub reference: Option<String>,
    pub status: Option<Status>,
    /// Of a deleted item, the status that it had before.
    pub status_before_removal: Option<Status>,
    pub stopped: Option<Stop>,
    /// Null if the case was erased or removed automatically.
    pub data: Option<Json>,
    pub output: Option<Json>,
    pub decision: Option<String>,
    pub decision_reason: Option<String>,
    pub agent: Option<String>,
    pub exception_kind: Option<ExceptionKind>,
    /// Why it failed or was abandoned.
    pub trouble: Option<String>,
    pub work_done: bool,
    pub revision: Option<Revision>,
    pub priority: Option<Priority>,
    pub deadline: Option<Timestamp>,
    pub postpone: Option<Timestamp>,
}

impl LastState {
    /// How its work stood, whether or not it was then deleted.
    pub(crate) fn outcome(&self) -> Status {
        self.status_before_removal.or(self.status).unwrap_or_default()
    }

    pub(crate) fn may_have_been_worked(&self) -> bool {
        self.work_done
            || matches!(self.outcome(), Status::Successful | Status::InProgress | Status::Abandoned)
    }
}

/// A row of the table `undone`, with what this store knows of it now. The schema explains the columns.
#[derive(Debug, sqlx::FromRow)]
pub(crate) struct UndoneRow {
    pub id: i64,
    pub key: String,
    pub kind: UndoneKind,
    pub former_case: i64,
    pub former_id: Option<i64>,
    /// None for an item that came after the restore, and is withheld because it may repeat another.
    pub former_try_id: Option<i64>,
    #[sqlx(flatten)]
    pub last: LastState,
    pub from_history: bool,
    pub lock_key: Option<String>,
    pub process: Option<String>,
    pub run_as: Option<String>,
    pub first_data: Option<Json>,
    pub notes: Option<Json>,
    /// The queue that it was last in, and the one that it began in. No id if this store lacks it.
    pub queue: Option<String>,
    pub queue_id: Option<i64>,
    pub first_queue: Option<String>,
    pub first_queue_id: Option<i64>,
    /// The current try of its item in this store.
    pub try_id: Option<i64>,
    /// That try has succeeded, or has been removed.
    pub is_done_here: bool,
    /// It comes back by itself when the item that it was made from is finished.
    pub awaits_parent: bool,
    /// Its case has gone on from that item by another way, and may still come to it.
    pub is_on_its_way: bool,
    /// That item was not put back, so what it has passed on here may be newer than this row.
    pub is_afresh: bool,
    /// All that it had done was wait.
    pub is_untouched: bool,
    /// This store's id of the item that had passed it on.
    pub passed_from: Option<i64>,
    pub parent_resolution: Option<Resolution>,
    pub resolution: Option<Resolution>,
    pub resolved_by: Option<String>,
    pub resolved_at: Option<Timestamp>,
}

/// An edit or a conversion of a row's item, with the parts of the item that it changed.
#[derive(Debug, sqlx::FromRow)]
pub(crate) struct UndoneEdit {
    pub actor: String,
    pub action: Action,
    pub reason: Option<String>,
    pub before: Json,
    pub after: Json,
}

impl UndoneRow {
    pub fn allows(&self, resolution: Resolution) -> bool {
        use Resolution::*;
        let is_erased = self.last.stopped == Some(Stop::Erased);
        match (self.kind, resolution) {
            _ if self.resolution.is_some() => false,
            // Only the open row has the item withheld when its case brings it again.
            (UndoneKind::Missing, Close) if !self.is_untouched && !is_erased => {
                !self.awaits_parent && !self.is_on_its_way
            }
            (_, Close) => true,
            _ if is_erased => false,
            (_, PutBack) if self.former_try_id.is_none() => false,
            (UndoneKind::Changed, PutBack) => true,
            (UndoneKind::Changed, Finish) => self.last.status != Some(Status::New),
            (UndoneKind::Changed, WorkAgain) => !self.is_done_here,
            (UndoneKind::Missing, _) if self.awaits_parent => false,
            // Its case has since been closed or has gone another way, so only a person can want it.
            (UndoneKind::Missing, PutBack) => {
                !matches!(self.parent_resolution, Some(Close | WorkAgain))
            }
            (UndoneKind::Missing, AddAgain) => true,
            (UndoneKind::Missing, WorkAgain) => self.last.data.is_some(),
            _ => false,
        }
    }

    pub fn choices(&self) -> Vec<Resolution> {
        use Resolution::*;
        [PutBack, Finish, AddAgain, WorkAgain, Close]
            .into_iter()
            .filter(|it| self.allows(*it))
            .collect()
    }
}
