//! The one thread that writes. It commits all waiting jobs together, so they share a disk sync.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, LocalBoxFuture};
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use tokio::sync::{mpsc, oneshot};

use super::{Actor, PATIENCE, Surroundings, Tx, View};
use crate::{Error, Result, due};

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
                self.outcome = tx.attempt(work).await?;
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
    Job(Box<dyn Job>),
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
        actor: Actor,
        work: impl AsyncFnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> BoxFuture<'static, Result<T>> {
        let closed = || Error::storage("it has been closed");
        let (reply, answer) = oneshot::channel();
        let job = Queued { actor, work: Some(work), outcome: Err(closed()), reply };
        // If the writer is gone, the job is dropped and `answer` says so.
        let _ = self.0.send(Message::Job(Box::new(job)));
        Box::pin(async move { answer.await.map_err(|_| closed())? })
    }

    /// Every commit starts by applying what is due, so an empty job does just that.
    pub fn apply_due(&self) -> BoxFuture<'static, Result<()>> {
        self.submit(Actor::worktray(), async |_| Ok(()))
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
    let options = options.busy_timeout(LOCK_POLL).pragma("cache_size", "-16000");
    let pool = SqlitePoolOptions::new()
        .max_connections(1)
        .test_before_acquire(false)
        .connect_lazy_with(options.pragma("journal_size_limit", "67108864"));
    let mut waiting = Vec::new();
    let mut closers = Vec::new();
    while closers.is_empty() && messages.recv_many(&mut waiting, JOBS_PER_COMMIT).await > 0 {
        let mut jobs = Vec::new();
        for message in waiting.drain(..) {
            match message {
                Message::Job(job) => jobs.push(job),
                Message::Close(done) => closers.push(done),
            }
        }
        if !jobs.is_empty() {
            let committed = commit(&pool, &surroundings, &mut jobs).await;
            jobs.into_iter().for_each(|job| job.answer(&committed));
            surroundings.committed.notify_one();
        }
    }
    pool.close().await;
}

async fn commit(
    pool: &SqlitePool,
    surroundings: &Arc<Surroundings>,
    jobs: &mut [Box<dyn Job>],
) -> Result<()> {
    let connection = pool.acquire().await?;
    let view = View { connection, actor: Actor::worktray(), now: surroundings.clock.now() };
    let mut tx = Tx { view, next_number: 0, surroundings: surroundings.clone() };
    let outcome = AssertUnwindSafe(run_jobs(&mut tx, jobs)).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err(Error::storage("a change failed unexpectedly")));
    if outcome.is_err() {
        // Closing rolls back whatever state the failure left.
        let _ = tx.view.connection.close().await;
    }
    outcome
}

async fn run_jobs(tx: &mut Tx, jobs: &mut [Box<dyn Job>]) -> Result<()> {
    begin(tx).await?;
    tx.now = tx.surroundings.clock.now();
    let first_number =
        sqlx::query_scalar("SELECT next_number FROM store").fetch_one(tx.db()).await?;
    tx.next_number = first_number;
    if due::anything_due(tx.now, tx.db()).await? {
        tx.apply_due().await?;
    }
    for job in jobs {
        job.run(tx).await?;
    }
    if tx.next_number != first_number {
        let update = sqlx::query("UPDATE store SET next_number = ?").bind(tx.next_number);
        update.execute(tx.db()).await?;
    }
    Ok(tx.execute("COMMIT").await?)
}

/// Takes the write lock up front: a transaction that upgrades later fails instead of waiting.
async fn begin(tx: &mut Tx) -> Result<()> {
    const SQLITE_BUSY: i32 = 5;
    let started = std::time::Instant::now();
    loop {
        let Err(error) = tx.execute("BEGIN IMMEDIATE").await else { return Ok(()) };
        let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
        if code.is_none_or(|code| code & 0xFF != SQLITE_BUSY) {
            return Err(error.into());
        }
        if started.elapsed() > PATIENCE {
            return Err(Error::storage("another program has been writing to it for a minute"));
        }
    }
}
