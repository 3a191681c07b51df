//! An agent or a person, and the rights that it has.

use crate::base::prelude::*;
use crate::model::actor::{Actor, Role, token_hash};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum AccountKind {
    Agent,
    Person,
}

#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Account {
    pub id: i64,
    pub name: String,
    pub kind: AccountKind,
    pub role: Role,
    /// The only queues that it may reach, or null for all.
    #[sqlx(json(nullable))]
    pub queues: Option<Vec<String>>,
    pub created: Timestamp,
    pub revoked: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
    /// A person who was given a password, and has yet to replace it.
    #[serde(default)]
    pub must_change_password: bool,
    /// The items that it has in progress.
    #[sqlx(json)]
    pub holding: Vec<Holding>,
    /// The processes that run as it. Revoking it stops them until they are given another.
    #[sqlx(json)]
    pub processes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Holding {
    pub id: i64,
    pub reference: Option<String>,
}

/// What it takes to act as an account.
#[derive(Clone, sqlx::FromRow)]
pub(crate) struct Rights {
    pub id: i64,
    pub secret: String,
    pub name: String,
    pub role: Role,
    #[sqlx(json(nullable))]
    pub queue_ids: Option<Vec<i64>>,
    pub last_seen: Option<Timestamp>,
    /// Look-ups of agents leave it out.
    #[sqlx(default)]
    pub must_change_password: bool,
}

impl From<Rights> for Actor {
    fn from(rights: Rights) -> Self {
        Self {
            role: rights.role,
            queues: rights.queue_ids.map(Into::into),
            account: Some(rights.id),
            must_change_password: rights.must_change_password,
            ..Self::named(rights.name)
        }
    }
}

/// A token and its hash.
pub(crate) fn new_token() -> (String, String) {
    let token = format!("wt_{:032x}{:032x}", rand::random::<u128>(), rand::random::<u128>());
    let hash = token_hash(&token);
    (token, hash)
}

impl Account {
    pub(crate) fn rights(&self) -> serde_json::Value {
        serde_json::json!({ "kind": self.kind, "role": self.role, "queues": self.queues })
    }
}
