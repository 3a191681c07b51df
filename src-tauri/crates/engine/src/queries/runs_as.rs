//! Who a process acts as.

use crate::model::process::ProcessRow;
use crate::store::prelude::*;
use crate::store::tables::accounts;

/// Who a process acts as on a queue. The inner error says why it cannot run.
pub(crate) async fn actor_for(
    view: &mut View,
    process: &ProcessRow,
    queue_id: i64,
) -> Result<Result<Actor, String>> {
    if let Some(what) = process.definition.target.lacks() {
        return Ok(Err(format!(
            "It was restored without its secrets. Edit the process, and type again {what}."
        )));
    }
    let Some(agent) = process.agent_id else {
        return Ok(Ok(Actor {
            role: Role::Worker,
            queues: Some([queue_id].into()),
            ..Actor::named(&process.definition.name)
        }));
    };
    let actor = able_agent(view, agent, queue_id).await?;
    Ok(actor.map_err(|why| format!("{why} Edit the process, and choose what it runs as.")))
}

/// The inner error says why the agent cannot work the queue.
pub(crate) async fn able_agent(
    view: &mut View,
    id: i64,
    queue_id: i64,
) -> Result<Result<Actor, String>> {
    let why = match accounts::actor_of(view, id).await? {
        Some(agent) if agent.role >= Role::Worker && agent.may_see(queue_id) => {
            return Ok(Ok(agent));
        }
        Some(_) => "may not work this queue",
        None => "has been revoked",
    };
    Ok(Err(format!("It runs as the agent \"{}\", which {why}.", account_name(view, id).await?)))
}

pub(crate) async fn account_name(view: &mut View, id: i64) -> Result<String> {
    Ok(view
        .optional_value("SELECT name FROM accounts WHERE id = ?", [id])
        .await?
        .unwrap_or_default())
}
