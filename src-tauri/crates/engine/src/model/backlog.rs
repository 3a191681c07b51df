//! The ways into and out of a queue's backlog, which the period report counts.

use serde::Deserialize;
use strum::IntoStaticStr;

#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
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
