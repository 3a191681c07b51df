//! Which of a queue's items a claim will take.

use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::model::actor::Somebody;

/// Tries that have ended, but are still being worked.
#[derive(Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct StillWorked(pub Vec<i64>);

/// What a claim asks for beyond its queue.
#[derive(Default, Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct ClaimFilter {
    pub ids: Option<Vec<i64>>,
    /// The least and the greatest folded reference.
    pub references: Option<(String, String)>,
    #[serde(skip)]
    pub beside: StillWorked,
    /// In a queue that needs a different person.
    #[serde(skip)]
    pub not_made_by: Option<Somebody>,
}

impl ClaimFilter {
    pub fn is_none(&self) -> bool {
        self.ids.is_none() && self.references.is_none()
    }
}

/// Whose assigned items a claim may take.
#[derive(Default, Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Taker {
    account: Option<i64>,
    /// The command line has no account, and stands for the one whose name it acts under. Folded.
    name: Option<String>,
}

impl Taker {
    pub fn account(account: Option<i64>) -> Self {
        Self { account, name: None }
    }

    pub fn of(actor: &Actor) -> Self {
        let is_command_line = actor.account.is_none() && actor.run.is_none() && !actor.remote;
        Self { account: actor.account, name: is_command_line.then(|| fold(actor.name.trim())) }
    }

    pub fn is(&self, account: i64, folded_name: &str) -> bool {
        self.account == Some(account) || self.name.as_deref() == Some(folded_name)
    }
}
