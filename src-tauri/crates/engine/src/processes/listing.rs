//! Processes as callers see them.

use crate::accounts::grants::Named;
use crate::model::process::{Definition, ProcessRow};
use crate::model::queue::STANDARD_QUEUE;
use crate::processes::callers;
use crate::processes::schedule::{self, Schedule};
use crate::queries::runs_as;
use crate::store::prelude::*;
use crate::store::tables::processes;

/// What anyone may know of a process.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Process {
    pub id: i64,
    pub name: String,
    pub description: String,
    /// Its program or URL. Only administrators are told more than which of the two, and not in a browser.
    pub runs: String,
    pub parameters: Option<Json>,
    pub max_attempts: u32,
    pub agent: Option<String>,
    /// Whether the caller may run it once.
    pub callable: bool,
    /// Why its one-off runs have stopped.
    pub stopped_reason: Option<String>,
    /// Why a one-off run would not start now: that, or a pause of the Standard queue.
    pub wait_reason: Option<String>,
    pub schedule: Option<Schedule>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Processes {
    pub processes: Vec<Process>,
}

impl View {
    pub async fn processes(&mut self) -> Result<Processes> {
        let sql = "SELECT * FROM processes WHERE deleted IS NULL ORDER BY name_folded";
        let rows: Vec<ProcessRow> = self.rows(sql, ()).await?;
        let mut processes = Vec::new();
        for row in rows {
            processes.push(described(self, row).await?);
        }
        Ok(Processes { processes })
    }

    /// Without its header secrets, which are never shown again.
    pub async fn process_get(&mut self, Named { name }: Named) -> Result<Definition> {
        let process = processes::named(self, &name).await?;
        Ok(callers::with_names(self, &process).await?.without_headers())
    }
}

pub(super) async fn described(view: &mut View, row: ProcessRow) -> Result<Process> {
    let Definition { name, description, target, parameters, max_attempts, agent, .. } =
        callers::with_names(view, &row).await?;
    let (stopped_reason, wait_reason) = why_calls_wait(view, &row).await?;
    Ok(Process {
        id: row.id,
        name,
        description,
        runs: if view.actor.role == Role::Admin && view.actor.session.is_none() {
            target.summary()
        } else {
            target.kind()
        },
        parameters,
        max_attempts,
        agent,
        callable: row.may_be_called_by(&view.actor),
        stopped_reason,
        wait_reason,
        schedule: schedule::of_process(view, row.id).await?,
    })
}

/// Why the process's one-off runs have stopped, and why a new one would wait.
async fn why_calls_wait(
    view: &mut View,
    process: &ProcessRow,
) -> Result<(Option<String>, Option<String>)> {
    let standard = queues::find(view, STANDARD_QUEUE).await?;
    let id = standard.as_ref().map_or(0, |queue| queue.id);
    // The reason may quote a reply about one of that queue's items.
    let stopped = process.stopped_reason.clone().map(|why| match view.actor.may_see(id) {
        true => why,
        false => "It has stopped. An administrator can see why.".into(),
    });
    let unable = runs_as::actor_for(view, process, id).await?.err();
    let paused = standard.filter(|queue| queue.paused);
    let paused = paused.map(|_| "The Standard queue is paused.".into());
    Ok((stopped.clone(), stopped.or(unable).or(paused)))
}
