//! Processes: the programs and URLs that Worktray runs for items.

mod activity;
mod definition;
mod run;
mod standard;
mod trigger;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::history::{Change, Subject};
use crate::{Action, Error, Json, Named, Result, Role, Tx, View, fold};

pub use activity::{Activities, Activity, ActivityQuery, ResultStatus};
pub use definition::{Definition, Pair, Target};
pub use run::{Job, Run, Runs, Started};
pub(crate) use standard::STANDARD_QUEUE;
pub use trigger::{SetTrigger, Trigger, TriggerKind};

#[derive(Debug, Clone, sqlx::FromRow)]
pub(crate) struct ProcessRow {
    pub id: i64,
    #[sqlx(json)]
    pub definition: Definition,
    pub stopped_reason: Option<String>,
}

/// What anyone may know of a process.
#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Process {
    pub id: i64,
    pub name: String,
    pub description: String,
    /// Its program, or its URL without the parts that may be secret.
    pub runs: String,
    pub parameters: Option<Json>,
    pub max_attempts: u32,
    pub agent: Option<String>,
    /// Whether the caller may run it once.
    pub callable: bool,
    /// Why its one-off runs are on hold.
    pub stopped_reason: Option<String>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Processes {
    pub processes: Vec<Process>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProcessUpdate {
    /// Its name until now.
    pub process: String,
    pub definition: Definition,
}

impl View {
    pub async fn processes(&mut self) -> Result<Processes> {
        let sql = "SELECT * FROM processes WHERE deleted IS NULL ORDER BY name_folded";
        let rows: Vec<ProcessRow> = sqlx::query_as(sql).fetch_all(self.db().await?).await?;
        Ok(Processes { processes: rows.into_iter().map(|row| self.described(row)).collect() })
    }

    /// Without its header secrets, which are never shown again.
    pub async fn process_get(&mut self, Named { name }: Named) -> Result<Definition> {
        Ok(self.process_named(&name).await?.definition.without_headers())
    }

    pub(crate) async fn process_named(&mut self, name: &str) -> Result<ProcessRow> {
        let query =
            sqlx::query_as("SELECT * FROM processes WHERE name_folded = ? AND deleted IS NULL");
        let missing =
            || Error::not_found(format!("There is no process named \"{name}\".")).at("process");
        query.bind(fold(name.trim())).fetch_optional(self.db().await?).await?.ok_or_else(missing)
    }

    /// Also finds a deleted process.
    pub(crate) async fn process_with_id(&mut self, id: i64) -> Result<ProcessRow> {
        Ok(sqlx::query_as("SELECT * FROM processes WHERE id = ?")
            .bind(id)
            .fetch_one(self.db().await?)
            .await?)
    }

    pub(crate) fn may_call(&self, definition: &Definition) -> bool {
        let is_listed = definition.callers.iter().any(|name| fold(name) == fold(&self.actor.name));
        self.actor.role == Role::Admin || is_listed
    }

    fn described(&self, ProcessRow { id, definition, stopped_reason }: ProcessRow) -> Process {
        let (callable, runs) = (self.may_call(&definition), definition.target.summary());
        let Definition { name, description, parameters, max_attempts, agent, .. } = definition;
        Process {
            id,
            name,
            description,
            runs,
            parameters,
            max_attempts,
            agent,
            callable,
            stopped_reason,
        }
    }
}

impl Tx {
    pub async fn process_create(&mut self, definition: Definition) -> Result<Process> {
        let definition = self.checked_definition(definition, None).await?;
        let sql =
            "INSERT INTO processes (name, name_folded, definition) VALUES (?, ?, ?) RETURNING *";
        let insert = sqlx::query_as(sql).bind(&definition.name).bind(fold(&definition.name));
        let row = insert.bind(Json::of(&definition)).fetch_one(self.db().await?).await?;
        let change = Change::to(&definition.for_history());
        self.record(Action::ProcessCreated, Subject::named(&definition.name), change, None);
        Ok(self.described(row))
    }

    /// Saving also starts its one-off runs again, if they had stopped.
    pub async fn process_update(&mut self, request: ProcessUpdate) -> Result<Process> {
        let before = self.process_named(&request.process).await?;
        let definition = self.checked_definition(request.definition, Some(&before)).await?;
        let row = sqlx::query_as(
            "UPDATE processes SET (name, name_folded, definition, stopped_reason) = (?, ?, ?, NULL)
             WHERE id = ? RETURNING *",
        )
        .bind(&definition.name)
        .bind(fold(&definition.name))
        .bind(Json::of(&definition))
        .bind(before.id)
        .fetch_one(self.db().await?)
        .await?;
        let change = Change::between(&before.definition.for_history(), &definition.for_history());
        self.record(Action::ProcessEdited, Subject::named(&definition.name), change, None);
        Ok(self.described(row))
    }

    pub async fn process_delete(&mut self, Named { name }: Named) -> Result<Process> {
        let row = self.process_named(&name).await?;
        let in_use = sqlx::query(
            "SELECT 1 FROM triggers t JOIN queues q ON q.id = t.queue_id
             WHERE process_id = ?1 AND q.deleted IS NULL
             UNION ALL
             SELECT 1 FROM items WHERE queue_id = (SELECT id FROM queues WHERE standard)
               AND status IN ('new', 'in_progress', 'failed', 'abandoned') AND process_id = ?1",
        );
        if in_use.bind(row.id).fetch_optional(self.db().await?).await?.is_some() {
            return Err(Error::conflict(format!(
                "\"{name}\" has a trigger, or still owes work on the Activity page. Remove those first."
            )));
        }
        // Its secrets go with it.
        sqlx::query(
            "DELETE FROM triggers WHERE process_id = ?1;
             UPDATE processes SET deleted = ?2, definition = ?3 WHERE id = ?1",
        )
        .bind(row.id)
        .bind(self.now)
        .bind(Json::of(&row.definition.for_history()))
        .execute(self.db().await?)
        .await?;
        self.record(
            Action::ProcessDeleted,
            Subject::named(&row.definition.name),
            Change::default(),
            None,
        );
        Ok(self.described(row))
    }
}
