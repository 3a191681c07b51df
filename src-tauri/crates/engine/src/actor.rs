//! Who is acting, and what they may do.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Each role may do all that the ones before it may.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, sqlx::Type, TS,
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
}

impl Actor {
    /// An administrator at the workstation.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), role: Role::Admin, remote: false }
    }

    /// For changes that time or a recovery brings.
    pub fn worktray() -> Self {
        Self::named("Worktray")
    }
}
