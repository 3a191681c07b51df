//! The one thread that writes. It commits all waiting jobs together, so they share a disk sync.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, LocalBoxFuture};
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use tokio::sync::{mpsc, oneshot};

use super::{Actor, PATIENCE, Surroundings, Tx, View, Write};
use crate::{Error, Instant, Need, Result};

const JOBS_PER_COMMIT: usize = 256;
/// SQLite's own wait grows to 100 ms between tries, which lets a busy neighbour starve us.
const LOCK_POLL: Duration = Duration::from_millis(8);

trait Job: Send {
    fn run<'a>(&'a mut self, tx: &'a mut Tx) -> LocalBoxFuture<'a, Result<()>>;
    fn answer(self: Box<Self>, committed: &Result<()>);
}

struct Queued<F, T> {
    actor: Actor,
    work: Option<F>,
    outcome: Result<T>,
    reply: oneshot::Sender<Result<T>>,
}

impl<F: AsyncFnOnce(&mut Tx) -> Result<T> + Send, T: Send> Job for Queued<F, T> {
    fn run<'a>(&'a mut self, tx: &'a mut Tx) -> LocalBoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if let Some(work) = self.work.take() {
                tx.actor = self.actor.clone();
                self.outcome = match self.actor.accounts_revision {
                    Some(revision) if revision != tx.accounts_revision => {
                        Err(crate::account::unauthorized())
                    }
                    _ => tx.attempt(work).await?,
                };
            }
            Ok(())
        })
    }

    fn answer(self: Box<Self>, committed: &Result<()>) {
        // A caller that has hung up needs no answer.
        let _ = self.reply.send(committed.clone().and(self.outcome));
    }
}

enum Message {
    Job(Box<dyn Job>, Option<Need>),
    Close(oneshot::Sender<()>),
}

#[derive(Clone)]
pub(super) struct Writer(mpsc::UnboundedSender<Message>);

impl Writer {
    pub fn start(options: SqliteConnectOptions, surroundings: Arc<Surroundings>) -> Result<Self> {
        let (sender, messages) = mpsc::unbounded_channel();
        // Its own runtime, so that jobs need not be Send and no caller can cancel one.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.map_err(Error::storage)?;
        std::thread::Builder::new()
            .name("store-writer".into())
            .stack_size(16 << 20)
            .spawn(move || runtime.block_on(serve(options, surroundings, messages)))
            .map_err(Error::storage)?;
        Ok(Self(sender))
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
        // If the writer is gone, the job is dropped and `answer` says so.
        let _ = self.0.send(Message::Job(Box::new(job), need));
        Box::pin(async move { answer.await.map_err(|_| closed())? })
    }

    /// Every commit starts by applying what is due, so an empty job does just that.
    pub fn apply_due(&self) -> BoxFuture<'static, Result<()>> {
        self.submit(None, Actor::worktray(), async |_| Ok(()))
    }

    pub async fn close(&self) {
        let (done, closed) = oneshot::channel();
        if self.0.send(Message::Close(done)).is_ok() {
            let _ = closed.await;
        }
    }
}

async fn serve(
    options: SqliteConnectOptions,
    surroundings: Arc<Surroundings>,
    mut messages: mpsc::UnboundedReceiver<Message>,
) {
    let options = options
        .busy_timeout(LOCK_POLL)
        .pragma("cache_size", "-32000")
        .pragma("temp_store", "MEMORY")
        .pragma("wal_autocheckpoint", "4000")
        .statement_cache_capacity(400);
    let pool = SqlitePoolOptions::new()
        .max_connections(1)
        .test_before_acquire(false)
        .connect_lazy_with(options.pragma("journal_size_limit", "67108864"));
    let mut kept = Kept::default();
    let mut waiting = Vec::new();
    let mut closers = Vec::new();
    while closers.is_empty() && messages.recv_many(&mut waiting, JOBS_PER_COMMIT).await > 0 {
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
        if !jobs.is_empty() {
            let committed = commit(&pool, &mut kept, &surroundings, &mut jobs, needs).await;
            jobs.into_iter().for_each(|job| job.answer(&committed));
            surroundings.committed.notify_one();
        }
    }
    drop(kept);
    pool.close().await;
}

/// What lasts from one commit to the next.
#[derive(Default)]
struct Kept {
    view: Option<View>,
    /// That of the queues which the view knows.
    queues_revision: i64,
}

async fn commit(
    pool: &SqlitePool,
    kept: &mut Kept,
    surroundings: &Arc<Surroundings>,
    jobs: &mut [Box<dyn Job>],
    needs: Vec<Need>,
) -> Result<()> {
    let view = match kept.view.take() {
        Some(view) => view,
        None => View::on(pool.acquire().await?, Actor::worktray(), Instant(0)),
    };
    let mut tx =
        Tx { view, next_number: 0, accounts_revision: 0, surroundings: surroundings.clone() };
    let work = run_jobs(&mut tx, &mut kept.queues_revision, jobs, needs);
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err(Error::storage("a change failed unexpectedly")));
    match outcome {
        Ok(()) => kept.view = Some(tx.view),
        // Closing rolls back whatever state the failure left.
        Err(_) => drop(tx.view.connection.close().await),
    }
    outcome
}

async fn run_jobs(
    tx: &mut Tx,
    known_revision: &mut i64,
    jobs: &mut [Box<dyn Job>],
    needs: Vec<Need>,
) -> Result<()> {
    let (first_number, queues_revision, accounts_revision, next_due) = begin(tx).await?;
    (tx.now, tx.next_number, tx.accounts_revision) =
        (tx.surroundings.clock.now(), first_number, accounts_revision);
    if std::mem::replace(known_revision, queues_revision) != queues_revision {
        tx.known_queues.clear();
    }
    if next_due.is_some_and(|due| due <= tx.now) {
        tx.apply_due().await?;
    }
    tx.read_ahead(needs).await?;
    for job in jobs {
        job.run(tx).await?;
    }
    if tx.next_number != first_number {
        let sequence =
            Write::to("store", None).find("only_row", 1_i64).set("next_number", tx.next_number);
        tx.pending.push(sequence);
    }
    tx.pending.commit();
    tx.db().await.map(drop)
}

/// Takes the write lock up front: a transaction that upgrades later fails instead of waiting.
async fn begin(tx: &mut Tx) -> Result<(i64, i64, i64, Option<Instant>)> {
    const SQLITE_BUSY: i32 = 5;
    let sql = concat!(
        "BEGIN IMMEDIATE; SELECT next_number, queues_revision, accounts_revision, ",
        crate::due::next_due_sql!(),
        " FROM store"
    );
    let started = std::time::Instant::now();
    loop {
        let error = match sqlx::query_as(sql).fetch_one(tx.db().await?).await {
            Ok(state) => return Ok(state),
            Err(error) => error,
        };
        if error.as_database_error().map(crate::error::primary_code) != Some(SQLITE_BUSY) {
            return Err(error.into());
        }
        if started.elapsed() > PATIENCE {
            return Err(Error::storage("another program has been writing to it for a minute"));
        }
    }
}
