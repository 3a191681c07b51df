//! Runs of processes. The store decides what starts, and knows what is running through a crash.

use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

use super::{Definition, ProcessRow, TriggerKind};
use crate::account::new_token;
use crate::claim::Narrowing;
use crate::lock::is_blocked;
use crate::queue::QueueRow;
use crate::select::select_items;
use crate::{AccountKind, Actor, Claimed, Code, Instant, Item, Result, Role, Tx, View};

const STANDARD_RUNS_AT_ONCE: u32 = 4;
const RUNS_KEPT: i64 = 2_000;
const RUNS_LISTED: u32 = 200;
/// Robots race for the last items, so one that finds nothing is no fault yet.
const IDLE_EXITS_REPORTED: u32 = 3;

#[derive(Debug, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Run {
    pub id: i64,
    pub process: String,
    pub queue: String,
    /// The try that it was run for. A robot has none.
    pub item_id: Option<i64>,
    pub started: Instant,
    pub ended: Option<Instant>,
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

pub enum Job {
    Item { item: Box<Item>, lease: String },
    Robot { token: String },
}

impl View {
    /// The latest runs, newest first.
    pub async fn runs(&mut self) -> Result<Runs> {
        let query = sqlx::query_as(
            "SELECT r.*, p.name AS process, q.name AS queue
             FROM runs r JOIN processes p ON p.id = process_id JOIN queues q ON q.id = queue_id
             WHERE q.deleted IS NULL AND (?1 IS NULL OR q.id IN (SELECT value FROM json_each(?1)))
             ORDER BY r.id DESC LIMIT ?2",
        );
        Ok(Runs {
            runs: query
                .bind(self.actor.queue_list())
                .bind(RUNS_LISTED)
                .fetch_all(self.db().await?)
                .await?,
        })
    }

    /// The queues whose waiting items a process would work.
    pub async fn queues_with_work_to_run(&mut self) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM queues q
                   WHERE deleted IS NULL AND NOT paused
                     AND (standard OR id IN (SELECT queue_id FROM triggers WHERE enabled))
                     AND EXISTS (SELECT 1 FROM items WHERE queue_id = q.id AND status = 'new' AND held = 0)";
        Ok(sqlx::query_scalar(sql).fetch_all(self.db().await?).await?)
    }

    /// The robot that a run's token stands for, while that run lasts.
    pub(crate) async fn robot_with_token(&mut self, hash: &str) -> Result<Option<Actor>> {
        let sql =
            "SELECT id, process_id, queue_id FROM runs WHERE token_hash = ? AND ended IS NULL";
        let run = sqlx::query_as(sql).bind(hash).fetch_optional(self.db().await?).await?;
        let Some((id, process_id, queue_id)) = run else { return Ok(None) };
        let process = self.process_with_id(process_id).await?.definition;
        let actor = self.actor_for(&process, None, queue_id).await?;
        // A token in a program's environment is never worth more than a worker's.
        Ok(actor.ok().map(|actor| Actor { run: Some(id), role: Role::Worker, ..actor }))
    }

    /// Who a process acts as on a queue. The inner error says why it cannot.
    async fn actor_for(
        &mut self,
        process: &Definition,
        run_as: Option<&str>,
        queue_id: i64,
    ) -> Result<Result<Actor, String>> {
        let Some(name) = run_as.or(process.agent.as_deref()) else {
            return Ok(Ok(Actor {
                role: Role::Worker,
                queues: Some([queue_id].into()),
                ..Actor::named(&process.name)
            }));
        };
        let actor = match self.account_named(name, AccountKind::Agent).await {
            Ok(account) => self.actor_of(account.id).await?,
            Err(error) if error.code == Code::NotFound => None,
            Err(error) => return Err(error),
        };
        let able = actor.filter(|actor| actor.role >= Role::Worker && actor.may_see(queue_id));
        Ok(able.ok_or_else(|| {
            format!("The agent \"{name}\" has been revoked, or may not work this queue.")
        }))
    }

    /// Whether the caller is a robot that has been told to take no more.
    pub(crate) async fn is_winding_down(&mut self) -> Result<bool> {
        let Some(run) = self.actor.run else { return Ok(false) };
        let query =
            sqlx::query("SELECT 1 FROM runs WHERE id = ? AND ended IS NULL AND NOT winding_down");
        Ok(query.bind(run).fetch_optional(self.db_sparing_items().await?).await?.is_none())
    }
}

impl Tx {
    /// Starts all that a queue's trigger, or the Standard queue, has room for.
    /// Robots need the HTTP API, so none starts unless `serving`.
    pub async fn start_runs(&mut self, queue_id: i64, serving: bool) -> Result<Vec<Started>> {
        let mut started = Vec::new();
        while let Some(run) = self.start_run(queue_id, serving).await? {
            started.push(run);
        }
        Ok(started)
    }

    async fn start_run(&mut self, queue_id: i64, serving: bool) -> Result<Option<Started>> {
        let queue = self.queue_with_id(queue_id).await?;
        if queue.paused || queue.is_deleted() {
            return Ok(None);
        }
        if queue.standard {
            let query = sqlx::query_scalar(
                "SELECT count(*) FROM runs WHERE ended IS NULL AND queue_id = ?",
            );
            let running: u32 = query.bind(queue.id).fetch_one(self.db().await?).await?;
            return if running < STANDARD_RUNS_AT_ONCE {
                self.start_for_item(&queue, None).await
            } else {
                Ok(None)
            };
        }
        let Some(trigger) = self.trigger(queue.id).await?.filter(|trigger| trigger.enabled) else {
            return Ok(None);
        };
        match trigger.how {
            TriggerKind::PerItem { at_once } if trigger.running < at_once => {
                self.start_for_item(&queue, Some(trigger.process_id)).await
            }
            TriggerKind::StartRobots { minimum, items_per_robot, maximum }
                if serving && trigger.running < maximum && trigger.not_before <= Some(self.now) =>
            {
                let needed = minimum + trigger.running * items_per_robot;
                let sql = concat!(
                    "SELECT count(*) FROM (SELECT 1 FROM items INDEXED BY items_ready
                     WHERE queue_id = ? AND status = 'new' AND held = 0 AND NOT ",
                    is_blocked!(),
                    " LIMIT ?)"
                );
                let ready: u32 = sqlx::query_scalar(sql)
                    .bind(queue.id)
                    .bind(needed)
                    .fetch_one(self.db().await?)
                    .await?;
                if ready < needed {
                    return Ok(None);
                }
                let process = self.process_with_id(trigger.process_id).await?;
                let Some(actor) = self.begin_run(&queue, &process, None).await? else {
                    return Ok(None);
                };
                let (token, hash) = new_token();
                let update = sqlx::query("UPDATE runs SET token_hash = ? WHERE id = ?");
                update.bind(hash).bind(actor.run).execute(self.db().await?).await?;
                Ok(Some(Started::new(process, &queue, actor, Job::Robot { token })))
            }
            _ => Ok(None),
        }
    }

    async fn start_for_item(
        &mut self,
        queue: &QueueRow,
        process_id: Option<i64>,
    ) -> Result<Option<Started>> {
        let Some(item) = self.next_ready(queue, &Narrowing::default()).await? else {
            return Ok(None);
        };
        let process =
            self.process_with_id(process_id.or(item.books.process_id).unwrap_or(0)).await?;
        let Some(actor) = self.begin_run(queue, &process, Some(&item)).await? else {
            return Ok(None);
        };
        let scheduler = std::mem::replace(&mut self.actor, actor.clone());
        let claimed = self.start(queue, &item).await;
        self.actor = scheduler;
        let Claimed { item, lease } = claimed?;
        let job = item.zip(lease).map(|(item, lease)| Job::Item { item: Box::new(item), lease });
        Ok(job.map(|job| Started::new(process, queue, actor, job)))
    }

    /// Records a run and gives its actor, or stops the process if its agent cannot work.
    async fn begin_run(
        &mut self,
        queue: &QueueRow,
        process: &ProcessRow,
        item: Option<&Item>,
    ) -> Result<Option<Actor>> {
        let run_as = item.and_then(|item| item.run_as.as_deref());
        let actor = match self.actor_for(&process.definition, run_as, queue.id).await? {
            Ok(actor) => actor,
            Err(why) => return self.stop_running(queue.id, process.id, &why).await.map(|()| None),
        };
        let sql = "INSERT INTO runs (process_id, queue_id, item_id, started) VALUES (?, ?, ?, ?) RETURNING id";
        let insert =
            sqlx::query_scalar(sql).bind(process.id).bind(queue.id).bind(item.map(|item| item.id));
        let run = insert.bind(self.now).fetch_one(self.db().await?).await?;
        Ok(Some(Actor { run: Some(run), ..actor }))
    }

    /// Ends a run. Whatever it still has in progress is Abandoned. `stop` is why no other may start.
    pub async fn end_run(
        &mut self,
        id: i64,
        outcome: &str,
        log: Option<String>,
        stop: Option<&str>,
    ) -> Result<()> {
        let ended: Option<(i64, i64, bool)> = sqlx::query_as(
            "UPDATE runs SET (ended, outcome, log) = (?, ?, ?) WHERE id = ? AND ended IS NULL
             RETURNING queue_id, process_id, token_hash IS NOT NULL AND NOT winding_down",
        )
        .bind(self.now)
        .bind(outcome)
        .bind(log)
        .bind(id)
        .fetch_optional(self.db().await?)
        .await?;
        let Some((queue_id, process_id, is_robot)) = ended else { return Ok(()) };
        let left: Vec<Item> = sqlx::query_as(select_items!(
            "WHERE status = 'in_progress' AND lease_expires IS NOT NULL
               AND (SELECT run_id FROM reports WHERE item_id = i.id AND lease = i.lease) = ?"
        ))
        .bind(id)
        .fetch_all(self.db().await?)
        .await?;
        for item in left {
            self.abandon_try(&item, &format!("Its process ended without a result. {outcome}"))
                .await?;
        }
        if let Some(why) = stop {
            self.stop_running(queue_id, process_id, why).await?;
        } else if is_robot {
            self.pace_robots(id, queue_id, outcome).await?;
        }
        let prune = sqlx::query("DELETE FROM runs WHERE id <= ? AND ended IS NOT NULL");
        prune.bind(id - RUNS_KEPT).execute(self.db().await?).await?;
        Ok(())
    }

    /// Robots that exit without taking anything are started more and more slowly.
    async fn pace_robots(&mut self, run: i64, queue_id: i64, outcome: &str) -> Result<()> {
        let sql = "SELECT iif(r.claims > 0, 0, t.idle_exits + 1) FROM runs r JOIN triggers t USING (queue_id) WHERE r.id = ?";
        let idle: u32 =
            sqlx::query_scalar(sql).bind(run).fetch_optional(self.db().await?).await?.unwrap_or(0);
        let not_before =
            (idle > 0).then(|| self.now.plus_seconds(2_u32.saturating_pow(idle - 1).min(600)));
        let trouble = format!(
            "Its robots have exited {idle} times in a row without taking an item. {outcome}"
        );
        sqlx::query("UPDATE triggers SET (idle_exits, not_before, trouble) = (?, ?, ?) WHERE queue_id = ? AND enabled")
            .bind(idle)
            .bind(not_before)
            .bind((idle >= IDLE_EXITS_REPORTED).then_some(trouble))
            .bind(queue_id)
            .execute(self.db().await?)
            .await?;
        Ok(())
    }

    /// For a runner that has just taken over: the runs that the last one left. Returns how many.
    pub async fn end_orphaned_runs(&mut self) -> Result<usize> {
        self.wind_down().await?;
        let open: Vec<i64> = sqlx::query_scalar("SELECT id FROM runs WHERE ended IS NULL")
            .fetch_all(self.db().await?)
            .await?;
        for id in &open {
            self.end_run(*id, "Worktray stopped unexpectedly while it was running.", None, None)
                .await?;
        }
        Ok(open.len())
    }

    /// From now on, the claims of running robots come back empty.
    pub async fn wind_down(&mut self) -> Result<()> {
        sqlx::query("UPDATE runs SET winding_down = 1 WHERE ended IS NULL")
            .execute(self.db().await?)
            .await?;
        Ok(())
    }
}

impl Started {
    fn new(process: ProcessRow, queue: &QueueRow, actor: Actor, job: Job) -> Self {
        let queue = queue.settings.name.clone();
        Self { id: actor.run.unwrap_or(0), process: process.definition, queue, actor, job }
    }
}
