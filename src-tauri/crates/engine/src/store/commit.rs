//! One transaction, for all the jobs that were waiting.

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::{FutureExt, TryStreamExt};
use sqlx::sqlite::SqliteRow;
use sqlx::{Either, Executor, FromRow, SqliteConnection, SqlitePool};
use tokio::sync::oneshot;

use crate::base::error::primary_code;
use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::model::clock_record::ClockRecord;
use crate::store::batching::needs::{Need, Wanted};
use crate::store::batching::write::Write;
use crate::store::connection::Sql;
use crate::store::folder::{FileId, STORE_FILE};
use crate::store::holder::WriterNameFile;
use crate::store::hooks::Hooks;
use crate::store::job::Job;
use crate::store::retirement;
use crate::store::shared::{Batching, Shared};
use crate::store::steps::Budget;
use crate::store::tables::calendar;
use crate::store::tables::due::{Due, STORE_STATE};
use crate::store::tx::{Tx, View};

/// How long a change waits for another process before it is refused. No commit takes nearly as long.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// A commit, or a wait for one, that lasts longer is logged.
const SLOW: Duration = Duration::from_millis(250);
/// One that lasts this long may have kept a heartbeat out.
const STALL_SECONDS: i64 = 1;

pub(super) struct Committer {
    pool: SqlitePool,
    shared: Arc<Shared>,
    hooks: Hooks,
    /// Kept from one commit to the next, with the queues that it knows.
    view: Option<View>,
    known_queues_revision: i64,
    name_file: Option<WriterNameFile>,
    /// Heartbeats may not have got through, and no commit has made up for that yet.
    was_stalled: bool,
    /// For another process, before the last commit began.
    waited: Duration,
}

#[derive(FromRow)]
struct State {
    next_number: i64,
    queues_revision: i64,
    calendar_version: i64,
    is_on_hold: bool,
    has_undone: bool,
    #[sqlx(flatten)]
    due: Due,
}

/// SQLite would go on writing to a file that has lost its name, and all of that would be lost.
pub(super) fn must_be_in_service(shared: &Shared) -> Result<()> {
    retirement::must_not_be_retired(&shared.folder)?;
    let file = shared.folder.join(STORE_FILE);
    let how = match FileId::of(&file) {
        Ok(id) if id == shared.file_id => return Ok(()),
        Ok(_) => "has been replaced".into(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            "has been deleted or moved".into()
        }
        Err(error) => format!("is out of reach ({error})"),
    };
    Err(Error::storage(format_args!(
        "{} {how} while Worktray was running. Put it back, or quit Worktray and restore it.",
        file.display()
    )))
}

impl Committer {
    pub fn new(pool: SqlitePool, shared: Arc<Shared>, hooks: Hooks) -> Self {
        let name_file = WriterNameFile::open(&shared.folder).ok();
        Self {
            pool,
            shared,
            hooks,
            view: None,
            known_queues_revision: 0,
            name_file,
            was_stalled: false,
            waited: Duration::ZERO,
        }
    }

    /// `on_its_way` is told when the jobs have run, and only SQLite has work left.
    pub async fn commit(
        &mut self,
        jobs: &mut [Box<dyn Job>],
        needs: Vec<Need>,
        on_its_way: oneshot::Sender<()>,
    ) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        must_be_in_service(&self.shared)?;
        let view = match self.view.take() {
            Some(view) => view,
            None => View::on(self.pool.acquire().await?, self.shared.clone(), Actor::worktray()),
        };
        let mut tx = Tx {
            view,
            next_number: 0,
            is_behind: false,
            believed_now: Timestamp(0),
            has_undone: false,
            changed_files: Default::default(),
        };
        tx.pending.merges = self.shared.batching == Batching::On;
        let (asked_at, started) = (self.shared.clock.now(), std::time::Instant::now());
        let work = async {
            self.run(&mut tx, jobs, needs).await?;
            let _ = on_its_way.send(());
            tx.pending.commit();
            tx.db().await?;
            // It may have gone meanwhile.
            must_be_in_service(&self.shared)
        };
        let outcome = AssertUnwindSafe(work).catch_unwind().await;
        let outcome =
            outcome.unwrap_or_else(|_| Err(Error::storage("a change failed unexpectedly")));
        match outcome {
            Ok(()) => self.view = Some(tx.view),
            Err(_) => tx.view.close().await,
        }
        if let Some(name_file) = &self.name_file {
            name_file.release();
        }
        self.was_stalled = outcome.is_err() || self.has_stalled(asked_at);
        let worked = started.elapsed().saturating_sub(self.waited);
        if outcome.is_ok() && worked > SLOW {
            let purposes: BTreeSet<_> = jobs.iter().map(|job| job.actor().purpose.name).collect();
            let (millis, count) = (worked.as_millis(), jobs.len());
            tracing::warn!("A commit of {count} changes took {millis} ms, for {purposes:?}.");
        }
        outcome
    }

    fn has_stalled(&self, since: Timestamp) -> bool {
        self.shared.clock.now() > since.plus_seconds(STALL_SECONDS)
    }

    async fn run(
        &mut self,
        tx: &mut Tx,
        jobs: &mut [Box<dyn Job>],
        needs: Vec<Need>,
    ) -> Result<()> {
        let asked_at = self.shared.clock.now();
        let token_hashes = jobs.iter().filter_map(|job| job.actor().token_hash.clone()).collect();
        let wanted = match self.shared.batching {
            Batching::On => Wanted::of(needs, token_hashes, &tx.known_queues.rows),
            Batching::Off => {
                tx.known_queues.clear();
                Wanted::default()
            }
        };
        let (state, found) = self.begin(tx.db().await?, &wanted).await?;
        (tx.now, tx.next_number) = (tx.shared.clock.now(), state.next_number);
        (tx.is_on_hold, tx.has_undone) = (state.is_on_hold, state.has_undone);
        calendar::hand_to(tx, &self.shared, state.calendar_version).await?;
        if std::mem::replace(&mut self.known_queues_revision, state.queues_revision)
            == state.queues_revision
        {
            tx.read_ahead = wanted.into_read_ahead(found)?;
        } else {
            tx.known_queues.clear();
        }
        self.follow_clock(tx, &state.due.clock).await?;
        let has_stalled = self.was_stalled || self.has_stalled(asked_at);
        if state.due.of_leases(tx.now) || has_stalled {
            (self.hooks.end_leases)(tx, has_stalled).await?;
        }
        tx.is_behind = state.due.of_waiting_items(tx.now)
            && (self.shared.is_behind.load(Relaxed)
                || (self.hooks.end_waits)(tx, Budget::brief()).await?);
        self.shared.is_behind.store(tx.is_behind, Relaxed);
        for job in jobs {
            job.run(tx, self.hooks).await?;
        }
        if tx.next_number != state.next_number {
            let row =
                Write::to("store", None).find("only_row", 1_i64).set("next_number", tx.next_number);
            tx.pending.push(row);
        }
        Ok(())
    }

    async fn follow_clock(&self, tx: &mut Tx, saved: &ClockRecord) -> Result<()> {
        let steady = self.shared.clock.steady_millis();
        let ran = steady - self.shared.clock_saved.load(Relaxed);
        let record = saved.at(tx.now, ran);
        tx.believed_now = record.believed_time;
        if saved.needs_saving(tx.now, ran) {
            self.shared.clock_saved.store(steady, Relaxed);
            let row = Write::to("store", None)
                .find("only_row", 1_i64)
                .set("latest_time", record.latest_time)
                .set("believed_time", record.believed_time)
                .set("doubted_time", record.doubted_time)
                .set("doubted_millis", record.doubted_millis);
            tx.pending.push(row);
        }
        if saved.is_set_back(tx.now) {
            (self.hooks.follow_clock_back)(tx).await?;
        }
        Ok(())
    }

    pub async fn close(self) {
        drop(self.view);
        self.pool.close().await;
    }

    /// Takes the write lock up front: a transaction that upgrades later fails instead of waiting.
    /// The same trip brings the rows of each statement that is wanted.
    async fn begin(
        &mut self,
        connection: &mut SqliteConnection,
        wanted: &Wanted,
    ) -> Result<(State, Vec<Vec<SqliteRow>>)> {
        const SQLITE_BUSY: i32 = 5;
        let (started, mut has_logged) = (std::time::Instant::now(), false);
        self.waited = Duration::ZERO;
        loop {
            let mut script = Sql::new("BEGIN IMMEDIATE;");
            script.push(STORE_STATE);
            wanted.push_statements(&mut script);
            let error = match rows_by_statement(connection, script).await {
                Ok(mut found) => {
                    self.name_file.as_mut().map(WriterNameFile::announce);
                    let wanted_rows = found.split_off(2);
                    let state = found[1].first().ok_or(sqlx::Error::RowNotFound)?;
                    return Ok((State::from_row(state)?, wanted_rows));
                }
                Err(error) => error,
            };
            if error.as_database_error().map(primary_code) != Some(SQLITE_BUSY) {
                return Err(error.into());
            }
            self.waited = started.elapsed();
            let mut holder =
                || self.name_file.as_mut().map_or("another program".into(), WriterNameFile::holder);
            if started.elapsed() > LONGEST_WAIT {
                return Err(Error::storage(format!(
                    "it is held by {}, which may be suspended. Nothing was changed; let that go on \
                     or end it, and try again.",
                    holder()
                )));
            }
            if started.elapsed() > SLOW && !std::mem::replace(&mut has_logged, true) {
                tracing::warn!("Changes are waiting: the store is held by {}.", holder());
            }
        }
    }
}

async fn rows_by_statement(
    connection: &mut SqliteConnection,
    mut script: Sql,
) -> sqlx::Result<Vec<Vec<SqliteRow>>> {
    let (mut found, mut rows) = (Vec::new(), Vec::new());
    let mut results = connection.fetch_many(script.build());
    while let Some(result) = results.try_next().await? {
        match result {
            Either::Right(row) => rows.push(row),
            Either::Left(_statement_ended) => found.push(std::mem::take(&mut rows)),
        }
    }
    Ok(found)
}
