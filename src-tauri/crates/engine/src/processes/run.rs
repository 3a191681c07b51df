//! Runs of processes. The store decides what starts, and knows what is running through a crash.

use crate::items::next;
use crate::items::second_person;
use crate::items::tries::{self, Claimed};
use crate::model::account::new_token;
use crate::model::item::ExceptionKind;
use crate::model::process::{Conduct, Definition, Ending, ProcessRow, TriggerKind};
use crate::processes::{robots, trigger};
use crate::queries::{runs_as, trials, triggers};
use crate::store::prelude::*;
use crate::store::tables::item_columns::SELECT_ITEMS;
use crate::store::tables::owners::HAS_READY_ROW_OF;
use crate::store::tables::{processes, runs};

const STANDARD_RUNS_AT_ONCE: u32 = 4;
const RUNS_KEPT: i64 = 2_000;
const RUNS_LISTED: u32 = 200;

#[derive(Debug, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Run {
    pub id: i64,
    pub process: String,
    pub queue: String,
    /// The try that it was run for. A robot has none.
    #[sqlx(rename = "try_id")]
    pub item_id: Option<i64>,
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    /// While it runs, a notice such as that its item was taken back.
    pub outcome: Option<String>,
    /// A robot's log. A run for an item keeps its log with that try.
    pub log: Option<String>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Runs {
    pub runs: Vec<Run>,
}

/// A run that the store now counts as running, for the runner to carry out.
pub struct Started {
    pub id: i64,
    pub process: Definition,
    pub queue: String,
    /// Who its reports come from.
    pub actor: Actor,
    pub job: Job,
}

impl Started {
    fn new(process: ProcessRow, queue: &QueueRow, actor: Actor, job: Job) -> Self {
        let queue = queue.settings.name.clone();
        Self { id: actor.run.unwrap_or(0), process: process.definition, queue, actor, job }
    }
}

pub enum Job {
    Item { item: Box<Item>, lease: String },
    Robot { token: String },
}

impl View {
    /// The latest runs, newest first.
    pub async fn runs(&mut self) -> Result<Runs> {
        let sql = "SELECT r.*, p.name AS process, q.name AS queue
                   FROM runs r JOIN processes p ON p.id = process_id JOIN queues q ON q.id = queue_id
                   WHERE q.deleted IS NULL AND (?1 IS NULL OR q.id IN (SELECT value FROM json_each(?1)))
                   ORDER BY r.id DESC LIMIT ?2";
        Ok(Runs { runs: self.rows(sql, (self.actor.queue_list(), RUNS_LISTED)).await? })
    }

    /// The queues whose waiting items a process would work.
    pub async fn queues_with_work_to_run(&mut self) -> Result<Vec<i64>> {
        let sql = concatcp!(
            "SELECT q.id FROM queues q
             LEFT JOIN triggers t ON t.queue_id = q.id LEFT JOIN processes p ON p.id = t.process_id
             WHERE q.deleted IS NULL AND (NOT q.paused OR q.id IN (SELECT queue_id FROM trials WHERE is_open))
               AND (q.standard OR t.enabled) AND (",
            HAS_READY_ROW_OF, "NULL)",
            " OR ",
            HAS_READY_ROW_OF, "p.agent_id)",
            ")"
        );
        self.values(sql, ()).await
    }
}

impl Tx {
    /// Starts all that a queue's trigger, or the Standard queue, has room for.
    /// Robots need the HTTP API, so none starts unless `serving`.
    pub async fn start_runs(&mut self, queue_id: i64, serving: bool) -> Result<Vec<Started>> {
        let mut started = Vec::new();
        while let Some(run) = start_run(self, queue_id, serving).await? {
            started.push(run);
        }
        Ok(started)
    }

    /// Shows a notice in place of the outcome, until the run has one.
    pub async fn note_run(&mut self, id: i64, notice: String) -> Result<()> {
        let sql = "UPDATE runs SET outcome = ? WHERE id = ? AND ended IS NULL";
        self.execute(sql, (notice, id)).await
    }

    /// Ends a run. Whatever it still has in progress is Abandoned.
    pub async fn end_run(&mut self, id: i64, ending: Ending) -> Result<()> {
        let outcome = &ending.outcome;
        // Only erasing gives a run a log before its end.
        let sql = "UPDATE runs SET (ended, outcome, log) = (?, coalesce(log, ?), coalesce(log, ?))
                   WHERE id = ? AND ended IS NULL RETURNING queue_id, process_id, token_hash IS NOT NULL";
        let with = (self.now, outcome, &ending.log, id);
        let ended: Option<(i64, i64, bool)> = self.optional_row(sql, with).await?;
        let Some((queue_id, process_id, is_robot)) = ended else { return Ok(()) };
        let sql = concatcp!(
            SELECT_ITEMS,
            "WHERE status = 'in_progress' AND lease_expires IS NOT NULL
               AND (SELECT run_id FROM leases WHERE try_id = i.id AND lease = i.lease) = ?"
        );
        let left: Vec<Item> = self.rows(sql, [id]).await?;
        for item in &left {
            tries::abandon(self, item, &format!("Its process ended without a result. {outcome}"))
                .await?;
        }
        match ending.conduct {
            Conduct::Unable => trigger::stop_running(self, queue_id, process_id, outcome).await?,
            Conduct::Sound | Conduct::Faulty if is_robot => {
                robots::judge(self, id, &ending, !left.is_empty()).await?
            }
            _ => {}
        }
        let sql = "DELETE FROM runs WHERE id <= ? AND ended IS NOT NULL";
        self.execute(sql, [id - RUNS_KEPT]).await
    }

    /// For a runner that has just taken over: the runs that the last one left. Returns how many.
    pub async fn end_orphaned_runs(&mut self) -> Result<usize> {
        let open: Vec<i64> = self.values("SELECT id FROM runs WHERE ended IS NULL", ()).await?;
        for id in &open {
            let outcome = "Worktray stopped unexpectedly while it was running.".into();
            self.end_run(*id, Ending { outcome, log: None, conduct: Conduct::Interrupted }).await?;
        }
        Ok(open.len())
    }
}

async fn start_run(tx: &mut Tx, queue_id: i64, serving: bool) -> Result<Option<Started>> {
    let queue = queues::with_id(tx, queue_id).await?;
    if queue.is_deleted() || trials::is_shut(tx, &queue).await? {
        return Ok(None);
    }
    if queue.standard {
        let sql = "SELECT count(*) FROM runs WHERE ended IS NULL AND queue_id = ?";
        let running: u32 = tx.value(sql, [queue.id]).await?;
        return if running < STANDARD_RUNS_AT_ONCE {
            start_for_item(tx, &queue, None).await
        } else {
            Ok(None)
        };
    }
    let trigger = triggers::of_queue(tx, queue.id).await?;
    let Some(trigger) = trigger.filter(|trigger| trigger.enabled && trigger.opens.is_none()) else {
        return Ok(None);
    };
    match trigger.how {
        TriggerKind::PerItem { at_once } if trigger.running < at_once => {
            start_for_item(tx, &queue, Some(trigger.process_id)).await
        }
        TriggerKind::StartRobots { minimum, items_per_robot, maximum }
            if serving && trigger.running < maximum && trigger.not_before <= Some(tx.now) =>
        {
            let process = processes::with_id(tx, trigger.process_id).await?;
            // A trial is one item, for one robot.
            let needed = if queue.paused { 1 } else { minimum + trigger.running * items_per_robot };
            if queue.paused && trigger.running > 0
                || !robots::has_ready(tx, queue.id, process.agent_id, needed).await?
            {
                return Ok(None);
            }
            let Ok(actor) = runs_as::actor_for(tx, &process, queue.id).await? else {
                return Ok(None);
            };
            let actor = begin_run(tx, &queue, &process, None, actor).await?;
            let (token, hash) = new_token();
            let sql = "UPDATE runs SET token_hash = ? WHERE id = ?";
            tx.execute(sql, (hash, actor.run)).await?;
            Ok(Some(Started::new(process, &queue, actor, Job::Robot { token })))
        }
        _ => Ok(None),
    }
}

async fn start_for_item(
    tx: &mut Tx,
    queue: &QueueRow,
    process_id: Option<i64>,
) -> Result<Option<Started>> {
    let worked = runs::still_worked_by_runs(tx).await?;
    let agent = match process_id {
        Some(id) if queue.has_owners => processes::with_id(tx, id).await?.agent_id,
        _ => None,
    };
    let (item, process, actor) = loop {
        let Some(item) = next::next_ready(tx, queue, agent, worked.clone()).await? else {
            return Ok(None);
        };
        let process =
            processes::with_id(tx, process_id.or(item.internal.process_id).unwrap_or(0)).await?;
        if process.deleted.is_some() {
            fail_unrunnable(tx, &item, "Its process has been deleted.").await?;
        } else if item.run_as.is_some() && process.definition.target.lacks().is_none() {
            match runs_as::able_agent(tx, item.internal.run_as_id.unwrap_or(0), queue.id).await? {
                Ok(actor) => break (item, process, actor),
                Err(why) => {
                    let reason = format!("{why} A clone of it runs as its process does.");
                    fail_unrunnable(tx, &item, &reason).await?;
                }
            }
        } else {
            match runs_as::actor_for(tx, &process, queue.id).await? {
                Ok(actor) => {
                    match second_person::must_allow(tx, &item, actor.account, &actor.name).await {
                        Err(why) if why.code == Code::Forbidden => {
                            fail_unrunnable(tx, &item, &why.message).await?
                        }
                        allowed => break allowed.map(|()| (item, process, actor))?,
                    }
                }
                // Which takes its calls out of the way of other processes'.
                Err(why) if queue.standard => {
                    trigger::stop_running(tx, queue.id, process.id, &why).await?
                }
                // The trigger shows this as its trouble, for as long as it holds.
                Err(_) => return Ok(None),
            }
        }
    };
    let actor = begin_run(tx, queue, &process, Some(&item), actor).await?;
    let scheduler = std::mem::replace(&mut tx.actor, actor.clone());
    let claimed = tries::start(tx, queue, &item).await;
    tx.actor = scheduler;
    let Claimed { item, lease, .. } = claimed?;
    let job = item.zip(lease).map(|(item, lease)| Job::Item { item: Box::new(item), lease });
    Ok(job.map(|job| Started::new(process, queue, actor, job)))
}

/// The fault is this item's alone, so it waits for a person and the others go on.
async fn fail_unrunnable(tx: &mut Tx, item: &Item, reason: &str) -> Result<()> {
    tries::fail_waiting(tx, item, ExceptionKind::Business, reason, None).await
}

/// Records a run, and gives the actor that stands for it.
async fn begin_run(
    tx: &mut Tx,
    queue: &QueueRow,
    process: &ProcessRow,
    item: Option<&Item>,
    actor: Actor,
) -> Result<Actor> {
    let sql =
        "INSERT INTO runs (process_id, queue_id, try_id, started) VALUES (?, ?, ?, ?) RETURNING id";
    let with = (process.id, queue.id, item.map(|item| item.id), tx.now);
    let run = tx.value(sql, with).await?;
    Ok(Actor { run: Some(run), ..actor })
}
