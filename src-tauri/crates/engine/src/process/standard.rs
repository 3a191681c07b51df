//! The Standard queue, which holds one-off runs of processes. It appears with the first of them.

use super::ProcessRow;
use crate::queue::QueueRow;
use crate::{AccountKind, Code, Error, Item, Json, QueueSettings, Result, Role, Tx, View, schema};

pub(crate) const STANDARD_QUEUE: &str = "Standard";

impl QueueRow {
    /// Refuses what only makes sense for a queue that agents work.
    pub fn must_be_ordinary(&self) -> Result<()> {
        if self.standard {
            let message = "The Standard queue holds one-off runs. Name a process to add to it; Worktray works it.";
            return Err(Error::invalid("queue", message));
        }
        Ok(())
    }
}

impl View {
    /// Whether the caller may run the process on this data.
    pub(crate) fn check_call(&self, process: &ProcessRow, data: &Json) -> Result<()> {
        let definition = &process.definition;
        if !self.may_call(definition) {
            let message = format!(
                "{} is not among those who may run \"{}\".",
                self.actor.name, definition.name
            );
            return Err(Error::new(Code::Forbidden, message).at("process"));
        }
        schema::check(&definition.parameters, "data", data)
    }

    /// Choosing the data that a process gets takes the rights of calling it, or of naming its agent.
    pub(crate) async fn check_process_data(&mut self, item: &Item, data: &Json) -> Result<()> {
        if item.run_as.is_some() && *data != item.data {
            self.must_be_admin("change the data of an item that runs as another agent")?;
        }
        let Some(id) = item.books.process_id else { return Ok(()) };
        let process = self.process_with_id(id).await?;
        self.check_call(&process, data)
    }

    pub(crate) async fn checked_run_as(&mut self, agent: &str) -> Result<String> {
        self.must_be_admin("choose the agent that an item runs as")?;
        Ok(self
            .account_named(agent, AccountKind::Agent)
            .await
            .map_err(|error| error.at("run_as"))?
            .name)
    }

    fn must_be_admin(&self, to: &str) -> Result<()> {
        if self.actor.role == Role::Admin {
            return Ok(());
        }
        Err(Error::new(Code::Forbidden, format!("Only an administrator may {to}.")))
    }
}

impl Tx {
    pub(crate) async fn standard_queue(&mut self) -> Result<QueueRow> {
        if let Some(queue) = self.find_queue(STANDARD_QUEUE).await? {
            return Ok(queue);
        }
        let settings = QueueSettings {
            name: STANDARD_QUEUE.into(),
            description: "One-off runs of processes. Each has its process's max attempts.".into(),
            retry_delay_seconds: 5,
            retry_delay_doubles: true,
            ..QueueSettings::default()
        };
        self.insert_queue(&settings, true).await
    }
}
