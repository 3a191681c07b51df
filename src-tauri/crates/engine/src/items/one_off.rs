//! One-off runs of processes: who may ask for one, and the Standard queue that holds them.

use crate::base::schema;
use crate::model::account::AccountKind;
use crate::model::process::ProcessRow;
use crate::model::queue::STANDARD_QUEUE;
use crate::store::prelude::*;
use crate::store::tables::{accounts, processes};

/// Whether the caller may run the process on this data.
pub(super) fn check_call(view: &View, process: &ProcessRow, data: &Json) -> Result<()> {
    let definition = &process.definition;
    if !process.may_be_called_by(&view.actor) {
        let message =
            format!("{} is not among those who may run \"{}\".", view.actor.name, definition.name);
        return Err(Error::new(Code::Forbidden, message).at("process"));
    }
    schema::check(&definition.parameters, "data", data)
}

/// Choosing the data that a process gets takes the rights of calling it, or of naming its agent.
pub(super) async fn check_process_data(view: &mut View, item: &Item, data: &Json) -> Result<()> {
    if item.run_as.is_some() && *data != item.data {
        must_be_admin(view, "change the data of an item that runs as another agent")?;
    }
    let Some(id) = item.internal.process_id else { return Ok(()) };
    let process = processes::with_id(view, id).await?;
    check_call(view, &process, data)
}

pub(super) async fn checked_run_as(view: &mut View, agent: &str) -> Result<(i64, String)> {
    must_be_admin(view, "choose the agent that an item runs as")?;
    let agent = accounts::named(view, agent, AccountKind::Agent).await;
    agent.map(|agent| (agent.id, agent.name)).map_err(|error| error.at("run_as"))
}

fn must_be_admin(view: &View, to: &str) -> Result<()> {
    if view.actor.role == Role::Admin {
        return Ok(());
    }
    Err(Error::new(Code::Forbidden, format!("Only an administrator may {to}.")))
}

pub(super) async fn standard_queue(tx: &mut Tx) -> Result<QueueRow> {
    if let Some(queue) = queues::find(tx, STANDARD_QUEUE).await? {
        return Ok(queue);
    }
    let settings = QueueSettings {
        name: STANDARD_QUEUE.into(),
        description: "One-off runs of processes. Each has its process's max attempts.".into(),
        retry_delay_seconds: 5,
        retry_delay_doubles: true,
        // One process that fails must not stop the others.
        pause_after_failures: None,
        trial_every_minutes: None,
        ..QueueSettings::default()
    };
    queues::insert(tx, &settings, true).await
}
