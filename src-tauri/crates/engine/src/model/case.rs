//! A case: how its items are linked, where it is, and why it was stopped.

use crate::base::prelude::*;

/// How an item was made from another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Link {
    /// By a queue's Next queue, routes or decisions.
    Passed,
    /// Through the `items` of a result.
    Added,
    /// The copy is a new case.
    Cloned,
}

/// Why a case goes no further.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Stop {
    /// Its upload was withdrawn.
    Withdrawn,
    /// An earlier item of it was deleted.
    Deleted,
    Erased,
}

impl Stop {
    /// It names no file or queue, which whoever reads it may not be allowed to see.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Withdrawn => "The upload that this case came from was withdrawn.",
            Self::Deleted => "An earlier item of this case was deleted.",
            Self::Erased => "This case was erased.",
        }
    }
}

/// One time that a case, or the case that it was cloned from, entered a queue.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Step {
    pub queue_id: i64,
    pub entry: Entry,
}

#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// Added, uploaded or cloned, or as one of the `items` of a result.
    New,
    Passed,
    Moved,
}
