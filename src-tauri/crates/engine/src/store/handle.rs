//! The two ways into the store: reading a snapshot, and handing the writer a job.

use sqlx::{ConnectOptions, Connection};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::SqlitePool;
use sqlx::sqlite::SqliteConnectOptions;

use crate::base::error::{Error, Result};
use crate::base::time::{Chance, Clock};
use crate::model::actor::Actor;
use crate::store::batching::needs::Need;
use crate::store::commit;
use crate::store::connection::{self, PATIENCE};
use crate::store::folder::{self, FileId, STORE_FILE};
use crate::store::functions;
use crate::store::hooks::Hooks;
use crate::store::opening::OnUpgrade;

use crate::store::opening::{self, MIGRATIONS};
use crate::store::shared::{Batching, Shared};
use crate::store::steps::Budget;
use crate::store::tables::calendar;
use crate::store::tables::due::Due;
use crate::store::tx::{Tx, View};
use crate::store::waiters::{WaitKey, Waiting};
use crate::store::watch::Watcher;
use crate::store::writer::Writer;

/// How long a read waits for what is due to be written, before it shows the store as it is.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(2);

/// Writers wait while a checkpoint waits for readers.
const LONGEST_LOG_WAIT: Duration = Duration::from_millis(300);

/// The store, shared by every task of a process. Other processes may have it open too.
#[derive(Clone)]
pub struct Engine {
    readers: SqlitePool,
    /// For look-ups of a single row, which must not wait behind searches.
    quick_readers: SqlitePool,
    writer: Writer,
    watcher: Arc<Watcher>,
    pub(crate) shared: Arc<Shared>,
}

impl Engine {
    pub(crate) async fn start(
        folder: &Path,
        clock: Arc<dyn Clock>,
        chance: Arc<dyn Chance>,
        hooks: Hooks,
        batching: Batching,
        on_upgrade: OnUpgrade,
    ) -> Result<Self> {
        let in_use = folder::share(folder).await?;
        opening::prepare(folder, &MIGRATIONS, on_upgrade).await?;
        let options = connection::options(&folder.join(STORE_FILE));
        let shared = Arc::new(Shared {
            folder: folder.to_owned(),
            file_id: FileId::of(options.get_filename()).map_err(Error::storage)?,
            clock_saved: AtomicI64::new(clock.steady_millis()),
            clock,
            chance,
            batching,
            calendar: Default::default(),
            committed: tokio::sync::Notify::new(),
            in_use,
            is_behind: AtomicBool::new(false),
            waiters: Arc::default(),
            match_cache: Default::default(),
            slow_lane: Arc::default(),
            write_turn: Arc::default(),
        });
        // A long read holds its connection while it rests, and every desk may be adding up a list.
        let readers = reader_pool(&options, 24);
        let quick_readers = reader_pool(&options, 2);
        let writer = Writer::start(options.clone(), shared.clone(), hooks)?;
        let watcher = Arc::new(Watcher::new(options));
        Ok(Self { readers, quick_readers, writer, watcher, shared })
    }

    pub fn folder(&self) -> &Path {
        &self.shared.folder
    }

    /// Says why no change would be confirmed, if the store is no longer this process's to write.
    pub fn must_be_in_service(&self) -> Result<()> {
        commit::must_be_in_service(&self.shared)
    }

    /// A snapshot in which the changes that time has brought are already applied.
    pub async fn read(&self, actor: &Actor) -> Result<View> {
        self.read_from(&self.readers, actor).await
    }

    /// The same for reading a row or two.
    pub async fn read_briefly(&self, actor: &Actor) -> Result<View> {
        self.read_from(&self.quick_readers, actor).await
    }

    async fn read_from(&self, pool: &SqlitePool, actor: &Actor) -> Result<View> {
        let mut view = self.snapshot_from(pool, actor).await?;
        let due = Due::read(view.db().await?).await?;
        let is_behind = || self.shared.is_behind.load(Relaxed);
        // The watcher works off a backlog, and reads of other queues must not wait for that.
        let is_watched = self.watcher.is_started();
        if !(due.of_leases(view.now)
            || due.of_waiting_items(view.now) && !(is_watched && is_behind()))
        {
            return Ok(view);
        }
        drop(view);
        // A full disk, or a process that holds the store, must not stop people from looking.
        if let Ok(Ok(())) = tokio::time::timeout(LONGEST_CATCH_UP, self.writer.apply_due()).await {
            while !is_watched && is_behind() && self.writer.catch_up().await.is_ok() {}
        }
        self.snapshot_from(pool, actor).await
    }

    pub(crate) async fn snapshot(&self, actor: &Actor) -> Result<View> {
        self.snapshot_from(&self.readers, actor).await
    }

    /// A snapshot for reading a row or two.
    pub(crate) async fn quick_snapshot(&self, actor: &Actor) -> Result<View> {
        self.snapshot_from(&self.quick_readers, actor).await
    }

    /// The ids that a query selects, such as those of work that is left to finish.
    pub(crate) async fn ids(&self, sql: &'static str) -> Result<Vec<i64>> {
        self.quick_snapshot(&Actor::worktray()).await?.values(sql, ()).await
    }

    async fn snapshot_from(&self, pool: &SqlitePool, actor: &Actor) -> Result<View> {
        let mut connection = pool.acquire().await?;
        if std::ptr::eq(pool, &self.readers) {
            self.shared.slow_lane.clone().admit(&mut connection).await?;
        }
        let mut view = View::on(connection, self.shared.clone(), actor.clone());
        let begin = sqlx::query_as("BEGIN; SELECT calendar_version, is_on_hold FROM store");
        let (calendar_version, is_on_hold) = begin.fetch_one(view.db().await?).await?;
        view.is_on_hold = is_on_hold;
        calendar::hand_to(&mut view, &self.shared, calendar_version).await?;
        Ok(view)
    }

    /// Runs a job whole or not at all, and answers once it is on disk. The job is queued at once,
    /// and dropping the returned future does not stop it.
    pub fn write<T: Send + 'static>(
        &self,
        actor: &Actor,
        job: impl AsyncFnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> BoxFuture<'static, Result<T>> {
        self.writer.submit(None, actor.clone(), job)
    }

    /// The same for a job that takes the next item of a queue. It may run before jobs that were
    /// queued earlier and have not been answered.
    pub fn write_to_claim<T: Send + 'static>(
        &self,
        actor: &Actor,
        queue: &str,
        job: impl AsyncFnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> BoxFuture<'static, Result<T>> {
        self.writer.submit(Some(Need::NextOf(queue.to_owned())), actor.clone(), job)
    }

    /// The same for a job that reports on the try of a lease.
    pub fn write_to_report<T: Send + 'static>(
        &self,
        actor: &Actor,
        lease: String,
        job: impl AsyncFnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> BoxFuture<'static, Result<T>> {
        self.writer.submit(Some(Need::Lease(lease)), actor.clone(), job)
    }

    /// Moves what has been committed from the WAL into the store's file, so that the writer need not.
    pub(crate) fn checkpoint_meanwhile(&self) {
        let readers = self.readers.clone();
        // The pool ends a transaction on each connection that comes back.
        let checkpoint = sqlx::query("PRAGMA wal_checkpoint(PASSIVE); BEGIN");
        // If it fails, the writer's own checkpoint does the work.
        tokio::spawn(async move { checkpoint.execute(&readers).await });
    }

    /// Leaves no older version of any page in the WAL, unless a reader still needs it. The next
    /// checkpoints then overwrite what is left.
    pub(crate) async fn empty_log(&self) -> Result<()> {
        let options = connection::options(&self.folder().join(STORE_FILE));
        let mut connection = options.busy_timeout(LONGEST_LOG_WAIT).connect().await?;
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut connection).await?;
        Ok(connection.close().await?)
    }

    pub(crate) fn join_waiters(&self, key: WaitKey) -> Waiting {
        drop(self.changes());
        self.shared.waiters.join(key)
    }

    /// Signals after every change to the store, by any process or by time passing.
    pub fn changes(&self) -> tokio::sync::watch::Receiver<()> {
        self.watcher.subscribe(&self.writer, &self.shared)
    }

    /// Finishes the writes that are queued and lets go of the file.
    pub async fn close(&self) {
        self.watcher.stop().await;
        self.readers.close().await;
        self.quick_readers.close().await;
        self.writer.close().await;
        let _ = self.shared.in_use.unlock();
    }

    /// One step of long work. It waits its turn among the steps of all other long work.
    pub(crate) async fn step<T: Send + 'static>(
        &self,
        actor: &Actor,
        work: impl AsyncFnOnce(&mut Tx, Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.writer.step(actor, work).await
    }

    /// A step that repeats a small piece of work, which says whether any is left. So does this.
    pub(crate) async fn step_through(
        &self,
        actor: &Actor,
        piece: impl AsyncFn(&mut Tx) -> Result<bool> + Send + 'static,
    ) -> Result<bool> {
        self.step(actor, async move |tx, budget| {
            while piece(tx).await? {
                if budget.is_spent() {
                    return Ok(true);
                }
            }
            Ok(false)
        })
        .await
    }
}

fn reader_pool(options: &SqliteConnectOptions, connections: u32) -> SqlitePool {
    functions::pool(connections)
        .acquire_timeout(PATIENCE)
        .after_release(|connection, _| {
            Box::pin(async { Ok(sqlx::query("ROLLBACK").execute(connection).await.is_ok()) })
        })
        .connect_lazy_with(options.clone().pragma("query_only", "ON"))
}
