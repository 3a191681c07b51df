//! Who is acting, and what they may do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Each role may do all that the ones before it may.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    sqlx::Type,
    TS,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Worker,
    Editor,
    Manager,
    Admin,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Worker => "worker",
            Self::Editor => "editor",
            Self::Manager => "manager",
            Self::Admin => "admin",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Actor {
    /// As history records it.
    pub name: String,
    pub role: Role,
    /// Calling over HTTP rather than at the workstation.
    pub remote: bool,
    /// The ids of the only queues that it may reach.
    pub queues: Option<std::sync::Arc<[i64]>>,
    pub account: Option<i64>,
    /// The run of a process that it acts for.
    pub run: Option<i64>,
    /// For clients that send no heartbeat: their leases last at least this long.
    pub least_lease_seconds: u32,
    /// Set if its rights were remembered rather than read. Its writes are refused once any account changes.
    pub accounts_revision: Option<i64>,
}

impl Actor {
    /// An administrator at the workstation.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            role: Role::Admin,
            remote: false,
            queues: None,
            account: None,
            run: None,
            least_lease_seconds: 0,
            accounts_revision: None,
        }
    }

    pub(crate) fn may_see(&self, queue_id: i64) -> bool {
        self.queues.as_ref().is_none_or(|queues| queues.contains(&queue_id))
    }

    /// For `json_each`. None means every queue.
    pub(crate) fn queue_list(&self) -> Option<crate::Json> {
        self.queues.as_deref().map(crate::Json::of)
    }

    /// For changes that time or a recovery brings.
    pub fn worktray() -> Self {
        Self::named("Worktray")
    }
}
