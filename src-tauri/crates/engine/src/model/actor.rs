//! Who is acting, and what they may do.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::base::prelude::*;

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
    /// Calling over HTTP, with a token or from a browser, rather than at the workstation.
    pub remote: bool,
    /// The ids of the only queues that it may reach.
    pub queues: Option<Arc<[i64]>>,
    pub account: Option<i64>,
    /// The run of a process that it acts for.
    pub run: Option<i64>,
    /// For clients that send no heartbeat: their leases last at least this long.
    pub least_lease_seconds: u32,
    /// A person at Worktray's pages, in its own window or a browser's. Work shows what they hold.
    pub is_interactive: bool,
    /// The browser session that it came with. Each of its writes looks its rights up anew.
    pub session: Option<i64>,
    pub must_change_password: bool,
    pub purpose: Purpose,
    /// The hash of the token that it came with. Each of its writes looks its rights up anew.
    pub token_hash: Option<Arc<str>>,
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
            is_interactive: false,
            session: None,
            must_change_password: false,
            purpose: Purpose { name: "upkeep", right: Role::Viewer },
            token_hash: None,
        }
    }

    /// A caller over HTTP, who has no name and no rights until its token has been looked up.
    pub fn bearing(token: &str) -> Self {
        Self {
            role: Role::Viewer,
            remote: true,
            queues: Some([].into()),
            token_hash: Some(token_hash(token).into()),
            ..Self::named("")
        }
    }

    pub fn is_known(&self) -> bool {
        !self.name.is_empty()
    }

    /// Takes on the name and rights that its token stands for.
    pub(crate) fn become_known(&mut self, Self { name, role, queues, account, run, .. }: Self) {
        (self.name, self.role, self.queues, self.account, self.run) =
            (name, role, queues, account, run);
    }

    pub fn must_have_right(&self) -> Result<()> {
        let Purpose { name: operation, right } = self.purpose;
        if self.must_change_password && !["whoami", "password_change"].contains(&operation) {
            return Err(Error::new(Code::Forbidden, "Choose a password of your own first."));
        }
        if self.role >= right {
            return Ok(());
        }
        let (name, needed, held) = (&self.name, right.name(), self.role.name());
        let message =
            format!("{operation} needs the {needed} role, and {name} has the {held} role.");
        Err(Error::new(Code::Forbidden, message))
    }

    pub(crate) fn may_see(&self, queue_id: i64) -> bool {
        self.queues.as_ref().is_none_or(|queues| queues.contains(&queue_id))
    }

    pub(crate) fn may_work(&self, queue_id: i64) -> bool {
        self.role >= Role::Worker && self.may_see(queue_id)
    }

    /// For `json_each`. None means every queue.
    pub(crate) fn queue_list(&self) -> Option<Json> {
        self.queues.as_deref().map(Json::of)
    }

    /// For changes that time or a recovery brings.
    pub fn worktray() -> Self {
        Self::named("Worktray")
    }

    pub(crate) fn worktray_doing(name: &'static str) -> Self {
        Self { purpose: Purpose { name, right: Role::Viewer }, ..Self::worktray() }
    }

    pub fn whoami(&self) -> Whoami {
        Whoami {
            name: self.name.clone(),
            role: self.role,
            limited: self.queues.is_some(),
            account: self.account,
            must_change_password: self.must_change_password,
            zone: zone_name(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }
}

/// What an actor is doing, for the log, and the role that this takes.
#[derive(Debug, Clone, Copy)]
pub struct Purpose {
    pub name: &'static str,
    pub right: Role,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Whoami {
    pub name: String,
    pub role: Role,
    /// Whether it reaches only certain queues.
    pub limited: bool,
    /// Its id, unless it is the workstation's own user.
    pub account: Option<i64>,
    /// Until it has, only `whoami` and `password_change` work.
    pub must_change_password: bool,
    /// The workstation's time zone, such as Europe/London, in which charts and reports cut days.
    pub zone: String,
    /// Worktray's.
    pub version: String,
}

/// On Unix, local time follows `TZ` before the system's own zone.
fn zone_name() -> String {
    let chosen = std::env::var("TZ").ok().filter(|_| cfg!(unix));
    let zone = chosen.or_else(|| iana_time_zone::get_timezone().ok()).unwrap_or_default();
    let name = zone.rsplit("zoneinfo/").next().unwrap_or_default().trim_start_matches(':');
    if name.is_empty() { "UTC" } else { name }.to_owned()
}

/// A token has 256 random bits. With nothing to guess, a fast hash will do.
pub(crate) fn token_hash(token: &str) -> String {
    format!("{:x}", Sha256::digest(token))
}

/// Whom "A different person" is about. The workstation's own user and a process have no account.
#[derive(Clone, PartialEq, Eq, Hash, sqlx::FromRow)]
pub(crate) struct Somebody {
    pub account: Option<i64>,
    pub name: String,
}

impl From<&Actor> for Somebody {
    fn from(actor: &Actor) -> Self {
        Self { account: actor.account, name: actor.name.clone() }
    }
}
