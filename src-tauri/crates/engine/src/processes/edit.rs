//! Creating, changing and deleting processes.

use crate::accounts::grants::Named;
use crate::model::process::{Definition, ProcessRow, Target};
use crate::processes::listing::{self, Process};
use crate::processes::schedule::{self, SetSchedule};
use crate::processes::{callers, definition, trigger};
use crate::store::prelude::*;
use crate::store::tables::processes;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProcessUpdate {
    /// Its name until now.
    pub process: String,
    pub definition: Definition,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProcessName {
    pub process: String,
}

impl Tx {
    pub async fn process_create(&mut self, definition: Definition) -> Result<Process> {
        let row = save_process(self, definition, None).await?;
        let change = Change::to(&callers::with_names(self, &row).await?.for_history());
        events::record(
            self,
            Action::ProcessCreated,
            Subject::named(&row.definition.name),
            change,
            None,
        );
        listing::described(self, row).await
    }

    /// Saving also starts its one-off runs and its triggers again, if they had stopped themselves.
    pub async fn process_update(&mut self, request: ProcessUpdate) -> Result<Process> {
        let stored = processes::named(self, &request.process).await?;
        let before = callers::with_names(self, &stored).await?.for_history();
        let row = save_process(self, request.definition, Some(&stored)).await?;
        schedule::must_fit(self, row.id, &row.definition).await?;
        let after = callers::with_names(self, &row).await?.for_history_since(&stored.definition);
        let change = Change::between(&before, &after);
        events::record(
            self,
            Action::ProcessEdited,
            Subject::named(&row.definition.name),
            change,
            None,
        );
        trigger::restart_triggers(self, &row).await?;
        listing::described(self, row).await
    }

    pub async fn schedule_set(&mut self, request: SetSchedule) -> Result<Process> {
        let row = processes::named(self, &request.process).await?;
        schedule::set(self, &row, request).await?;
        listing::described(self, row).await
    }

    pub async fn schedule_remove(&mut self, request: ProcessName) -> Result<Process> {
        let row = processes::named(self, &request.process).await?;
        schedule::remove(self, &row).await?;
        listing::described(self, row).await
    }

    pub async fn process_delete(&mut self, Named { name }: Named) -> Result<Process> {
        let row = processes::named(self, &name).await?;
        let (name, uses) = (&row.definition.name, uses_of(self, row.id).await?);
        if !uses.is_empty() {
            let uses = uses.join(", and ");
            return Err(Error::conflict(format!("\"{name}\" cannot be deleted: it {uses}.")));
        }
        let sql = "SELECT name FROM queues WHERE sla_process_id = ? AND deleted IS NULL";
        let named_by: Option<String> = self.optional_value(sql, [row.id]).await?;
        if let Some(queue) = named_by {
            return Err(Error::conflict(format!(
                "\"{name}\" is the process in the SLA of \"{queue}\". Change that first."
            )));
        }
        // Its secrets go with it.
        let target = Target::Url { url: String::new(), headers: Vec::new() };
        let sql = "DELETE FROM triggers WHERE process_id = ?1;
                   DELETE FROM schedules WHERE process_id = ?1;
                   UPDATE processes SET (deleted, definition, stopped_reason) = (?2, ?3, NULL) WHERE id = ?1";
        self.execute(
            sql,
            (row.id, self.now, Json::of(&Definition { target, ..row.definition.clone() })),
        )
        .await?;
        events::record(self, Action::ProcessDeleted, Subject::named(name), Change::default(), None);
        listing::described(self, row).await
    }
}

/// What still needs the process, each in words that continue a sentence about it.
async fn uses_of(view: &mut View, process_id: i64) -> Result<Vec<String>> {
    let sql = "SELECT 'is the trigger of the queue \"' || q.name || '\"'
               FROM triggers t JOIN queues q ON q.id = t.queue_id
               WHERE process_id = ?1 AND q.deleted IS NULL
               UNION ALL
               SELECT 'still has work on the Activity page' WHERE EXISTS (
                   SELECT 1 FROM tries WHERE queue_id = (SELECT id FROM queues WHERE standard)
                     AND status IN ('new', 'in_progress', 'failed', 'abandoned')
                     AND revision IN ('none', 'in_review') AND process_id = ?1)";
    view.values(sql, [process_id]).await
}

async fn save_process(
    tx: &mut Tx,
    definition: Definition,
    stored: Option<&ProcessRow>,
) -> Result<ProcessRow> {
    let definition = definition::checked(tx, definition, stored).await?;
    let accounts = callers::account_ids(tx, &definition).await?;
    let definition = Definition { agent: None, callers: Vec::new(), ..definition };
    let sql = "INSERT INTO processes (id, name, name_folded, definition, agent_id, caller_ids)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT (id) DO UPDATE
               SET (name, name_folded, definition, agent_id, caller_ids, stopped_reason)
                 = (?2, ?3, ?4, ?5, ?6, NULL)
               RETURNING *";
    tx.row(
        sql,
        (
            stored.map(|row| row.id),
            &definition.name,
            fold(&definition.name),
            Json::of(&definition),
            accounts.agent,
            Json::of(&accounts.callers),
        ),
    )
    .await
}
