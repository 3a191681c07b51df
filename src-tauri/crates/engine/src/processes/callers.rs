//! The accounts that a process refers to: the agent that it runs as, and who may call it.
//!
//! The store keeps their ids, so a new account that takes an old name inherits nothing.

use crate::model::account::AccountKind;
use crate::model::process::{Definition, ProcessRow};
use crate::queries::runs_as;
use crate::store::prelude::*;
use crate::store::tables::accounts;

pub(super) struct AccountIds {
    pub agent: Option<i64>,
    pub callers: Vec<i64>,
}

pub(super) async fn account_ids(view: &mut View, definition: &Definition) -> Result<AccountIds> {
    let mut ids = AccountIds { agent: None, callers: Vec::new() };
    if let Some(name) = &definition.agent {
        let agent = accounts::named(view, name, AccountKind::Agent).await;
        ids.agent = Some(agent.map_err(|error| error.at("agent"))?.id);
    }
    for name in &definition.callers {
        let sql = "SELECT id FROM accounts WHERE name_folded = ? AND revoked IS NULL";
        let missing = || {
            Error::not_found(format!("There is no agent or person named \"{name}\".")).at("callers")
        };
        ids.callers.push(view.optional_value(sql, [fold(name.trim())]).await?.ok_or_else(missing)?);
    }
    Ok(ids)
}

/// The definition as the API gives it. Saving it again gives no right to a reused name.
pub(super) async fn with_names(view: &mut View, process: &ProcessRow) -> Result<Definition> {
    let agent = match process.agent_id {
        Some(id) => Some(match accounts::actor_of(view, id).await? {
            Some(agent) => agent.name,
            None => format!("{} (revoked)", runs_as::account_name(view, id).await?),
        }),
        None => None,
    };
    let sql = "SELECT name FROM json_each(?) caller CROSS JOIN accounts a ON a.id = caller.value
               WHERE revoked IS NULL";
    let callers = view.values(sql, [Json::of(&process.caller_ids)]).await?;
    Ok(Definition { agent, callers, ..process.definition.clone() })
}
