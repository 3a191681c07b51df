//! The one thread that writes. It commits all waiting jobs together, so they share a disk sync.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::sqlite::SqliteConnectOptions;
use tokio::runtime;
use tokio::sync::{mpsc, oneshot};

use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::store::batching::needs::Need;
use crate::store::commit::Committer;
use crate::store::functions;
use crate::store::hooks::Hooks;
use crate::store::job::{Job, Queued};
use crate::store::shared::{Batching, Shared};
use crate::store::steps::Budget;
use crate::store::tx::Tx;

const APPLYING_DUE: &str = "applying what is due";
const JOBS_PER_COMMIT: usize = 256;
/// How long the answers of one commit may wait for the jobs of the next to run.
const LONGEST_DELAY: Duration = Duration::from_millis(1);
/// SQLite's own wait grows to 100 ms between tries, which lets a busy neighbour starve us.
const LOCK_POLL: Duration = Duration::from_millis(3);
const AMONG_OTHERS: Duration = Duration::from_millis(10);
const ALONE: Duration = Duration::from_millis(60);
/// While others write, the rest after a step is this many times as long as the step.
const REST_FACTOR: u32 = 5;
const LONGEST_REST: Duration = Duration::from_secs(1);
/// SQLite's lock has no queue, so other processes get in only while we stand back.
const SHORTEST_REST: Duration = Duration::from_millis(4);

const AWAKE_FOR_ONE_JOB: Duration = Duration::from_micros(200);

enum Message {
    Job(Box<dyn Job>, Option<Need>),
    Close(oneshot::Sender<()>),
}

#[derive(Clone)]
pub(super) struct Writer {
    messages: mpsc::UnboundedSender<Message>,
    schedule: Arc<tokio::sync::Mutex<StepSchedule>>,
    submitted: Arc<AtomicU64>,
    hooks: Hooks,
}

impl Writer {
    pub fn start(options: SqliteConnectOptions, shared: Arc<Shared>, hooks: Hooks) -> Result<Self> {
        let (sender, messages) = mpsc::unbounded_channel();
        // Its own runtime, so that jobs need not be Send and no caller can cancel one.
        let runtime = runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.map_err(Error::storage)?;
        std::thread::Builder::new()
            .name("store-writer".into())
            .stack_size(16 << 20)
            .spawn(move || runtime.block_on(serve(options, shared, hooks, messages)))
            .map_err(Error::storage)?;
        Ok(Self { messages: sender, schedule: Arc::default(), submitted: Arc::default(), hooks })
    }

    fn jobs_submitted(&self) -> u64 {
        self.submitted.load(Relaxed)
    }

    pub fn submit<T: Send + 'static>(
        &self,
        need: Option<Need>,
        actor: Actor,
        work: impl AsyncFnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> BoxFuture<'static, Result<T>> {
        let closed = || Error::storage("it has been closed");
        let (reply, answer) = oneshot::channel();
        let job = Queued { actor, work: Some(work), outcome: Err(closed()), reply };
        self.submitted.fetch_add(1, Relaxed);
        // If the writer is gone, the job is dropped and `answer` says so.
        let _ = self.messages.send(Message::Job(Box::new(job), need));
        Box::pin(async move { answer.await.map_err(|_| closed())? })
    }

    /// Every commit starts by applying what is due, so an empty job does just that.
    pub fn apply_due(&self) -> BoxFuture<'static, Result<()>> {
        self.submit(None, Actor::worktray_doing(APPLYING_DUE), async |_| Ok(()))
    }

    /// One step through the postponements and lock timeouts that were too many for a commit.
    pub async fn catch_up(&self) -> Result<()> {
        let end_waits = self.hooks.end_waits;
        self.step(&Actor::worktray_doing(APPLYING_DUE), async move |tx, budget| {
            let is_behind = end_waits(tx, budget).await?;
            tx.shared.is_behind.store(is_behind, Relaxed);
            Ok(())
        })
        .await
    }

    pub async fn close(&self) {
        let (done, closed) = oneshot::channel();
        if self.messages.send(Message::Close(done)).is_ok() {
            let _ = closed.await;
        }
    }

    pub(super) async fn step<T: Send + 'static>(
        &self,
        actor: &Actor,
        work: impl AsyncFnOnce(&mut Tx, Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut schedule = self.schedule.lock().await;
        if let Some(until) = schedule.rest_until {
            tokio::time::sleep_until(until).await;
        }
        let (started, jobs, version_before) =
            (Instant::now(), self.jobs_submitted(), schedule.data_version);
        let alone_here = std::mem::replace(&mut schedule.jobs_submitted, jobs + 1) == jobs;
        let job = async move |tx: &mut Tx| {
            let version: i64 =
                sqlx::query_scalar("PRAGMA data_version").fetch_one(tx.db().await?).await?;
            let alone = alone_here && version == version_before;
            let budget = Budget::of(if alone { ALONE } else { AMONG_OTHERS });
            Ok((work(tx, budget).await?, version, alone))
        };
        let (done, version, alone) = self.submit(None, actor.clone(), job).await?;
        let rest = if alone { Duration::ZERO } else { started.elapsed() * REST_FACTOR };
        schedule.rest_until =
            Some(tokio::time::Instant::now() + rest.clamp(SHORTEST_REST, LONGEST_REST));
        schedule.data_version = version;
        Ok(done)
    }
}

/// What the last step of any long work in this process found.
#[derive(Default)]
struct StepSchedule {
    rest_until: Option<tokio::time::Instant>,
    jobs_submitted: u64,
    /// SQLite changes this whenever another process has written.
    data_version: i64,
}

async fn serve(
    options: SqliteConnectOptions,
    shared: Arc<Shared>,
    hooks: Hooks,
    mut messages: mpsc::UnboundedReceiver<Message>,
) {
    let options = options
        .busy_timeout(LOCK_POLL)
        .pragma("cache_size", "-32000")
        .pragma("temp_store", "MEMORY")
        .pragma("wal_autocheckpoint", "4000")
        .statement_cache_capacity(400);
    let pool =
        functions::pool(1).connect_lazy_with(options.pragma("journal_size_limit", "67108864"));
    let mut committer = Committer::new(pool, shared.clone(), hooks);
    let most_jobs = if shared.batching == Batching::On { JOBS_PER_COMMIT } else { 1 };
    let (mut waiting, mut closers) = (Vec::new(), Vec::new());
    let mut unanswered = None;
    while closers.is_empty() && messages.recv_many(&mut waiting, most_jobs).await > 0 {
        let (mut jobs, needs) = sorted_out(&mut waiting, &mut closers);
        let awake = if jobs.len() == 1 { AWAKE_FOR_ONE_JOB } else { Duration::ZERO };
        let (on_its_way, told) = oneshot::channel();
        let answer_earlier = async {
            if let Some(earlier) = unanswered.take() {
                let _ = tokio::time::timeout(LONGEST_DELAY, told).await;
                answer(earlier, &shared);
            }
        };
        let commit = async {
            let _turn = shared.write_turn.lock().await;
            committer.commit(&mut jobs, needs, on_its_way).await
        };
        let both = async { tokio::join!(commit, answer_earlier) };
        let (committed, ()) = awake_for(awake, both).await;
        // With more to write, answering is best done while SQLite is busy with that.
        if messages.is_empty() || !closers.is_empty() {
            answer((jobs, committed), &shared);
        } else {
            unanswered = Some((jobs, committed));
        }
    }
    committer.close().await;
}

/// Polls without sleeping at first. SQLite's thread would otherwise wake this one after each statement,
/// which costs more than the statements of a single job.
async fn awake_for<T>(time: Duration, work: impl Future<Output = T>) -> T {
    let (until, mut work) = (Instant::now() + time, std::pin::pin!(work));
    while Instant::now() < until {
        if let Some(done) = work.as_mut().now_or_never() {
            return done;
        }
        std::thread::yield_now();
    }
    work.await
}

fn sorted_out(
    waiting: &mut Vec<Message>,
    closers: &mut Vec<oneshot::Sender<()>>,
) -> (Vec<Box<dyn Job>>, Vec<Need>) {
    // Any other change may reorder a queue, so claims go while their read-ahead is fresh.
    waiting.sort_by_key(|message| !matches!(message, Message::Job(_, Some(Need::NextOf(_)))));
    let (mut jobs, mut needs) = (Vec::new(), Vec::new());
    for message in waiting.drain(..) {
        match message {
            Message::Job(job, need) => {
                jobs.push(job);
                needs.extend(need);
            }
            Message::Close(done) => closers.push(done),
        }
    }
    (jobs, needs)
}

fn answer((jobs, committed): (Vec<Box<dyn Job>>, Result<()>), shared: &Shared) {
    jobs.into_iter().for_each(|job| job.answer(&committed));
    shared.slow_lane.note_commit();
    shared.committed.notify_one();
}
