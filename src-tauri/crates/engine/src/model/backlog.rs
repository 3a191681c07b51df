//! The ways into and out of a queue's backlog, which the period report counts.

use crate::base::prelude::*;

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Movement {
    #[default]
    Received,
    Reopened,
    Successful,
    Failed,
    Removed,
    /// Out with its old data and in with the new. It moves money, but no count.
    Corrected,
}
