//! One transaction, for all the jobs that were waiting.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::{FutureExt, TryStreamExt};
use sqlx::sqlite::SqliteRow;
use sqlx::{Either, Executor, FromRow, SqliteConnection, SqlitePool};
use tokio::sync::oneshot;

use super::writer::Job;
use super::{PATIENCE, Surroundings, Tx, View, Write};
use crate::ahead::Wanted;
use crate::filter::Sql;
use crate::{Actor, Error, Instant, Need, Result};

pub(super) struct Committer {
    pool: SqlitePool,
    surroundings: Arc<Surroundings>,
    /// Kept from one commit to the next, with the queues that it knows.
    view: Option<View>,
    known_queues_revision: i64,
}

#[derive(FromRow)]
struct State {
    next_number: i64,
    queues_revision: i64,
    accounts_revision: i64,
    next_due: Option<Instant>,
}

impl Committer {
    pub fn new(pool: SqlitePool, surroundings: Arc<Surroundings>) -> Self {
        Self { pool, surroundings, view: None, known_queues_revision: 0 }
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
        let view = match self.view.take() {
            Some(view) => view,
            None => View::on(self.pool.acquire().await?, Actor::worktray(), Instant(0)),
        };
        let surroundings = self.surroundings.clone();
        let mut tx = Tx { view, next_number: 0, accounts_revision: 0, surroundings };
        let work = async {
            self.run(&mut tx, jobs, needs).await?;
            let _ = on_its_way.send(());
            tx.pending.commit();
            tx.db().await.map(drop)
        };
        let outcome = AssertUnwindSafe(work).catch_unwind().await;
        let outcome =
            outcome.unwrap_or_else(|_| Err(Error::storage("a change failed unexpectedly")));
        match outcome {
            Ok(()) => self.view = Some(tx.view),
            // Closing rolls back whatever state the failure left.
            Err(_) => drop(tx.view.connection.close().await),
        }
        outcome
    }

    async fn run(
        &mut self,
        tx: &mut Tx,
        jobs: &mut [Box<dyn Job>],
        needs: Vec<Need>,
    ) -> Result<()> {
        let wanted = Wanted::of(needs, &tx.known_queues);
        let (state, found) = begin(tx.db().await?, &wanted).await?;
        tx.now = tx.surroundings.clock.now();
        (tx.next_number, tx.accounts_revision) = (state.next_number, state.accounts_revision);
        if std::mem::replace(&mut self.known_queues_revision, state.queues_revision)
            == state.queues_revision
        {
            tx.ahead = wanted.into_ahead(found)?;
        } else {
            tx.known_queues.clear();
        }
        if state.next_due.is_some_and(|due| due <= tx.now) {
            tx.apply_due().await?;
        }
        for job in jobs {
            job.run(tx).await?;
        }
        if tx.next_number != state.next_number {
            let row =
                Write::to("store", None).find("only_row", 1_i64).set("next_number", tx.next_number);
            tx.pending.push(row);
        }
        Ok(())
    }

    pub async fn close(self) {
        drop(self.view);
        self.pool.close().await;
    }
}

/// Takes the write lock up front: a transaction that upgrades later fails instead of waiting. The
/// same trip brings the rows of each statement that is wanted.
async fn begin(
    connection: &mut SqliteConnection,
    wanted: &Wanted,
) -> Result<(State, Vec<Vec<SqliteRow>>)> {
    const SQLITE_BUSY: i32 = 5;
    let started = std::time::Instant::now();
    loop {
        let mut script = Sql::new(concat!(
            "BEGIN IMMEDIATE; SELECT next_number, queues_revision, accounts_revision, ",
            crate::due::next_due_sql!(),
            " AS next_due FROM store;"
        ));
        wanted.push_statements(&mut script);
        let error = match rows_by_statement(connection, script).await {
            Ok(mut found) => {
                let wanted_rows = found.split_off(2);
                let state = found[1].first().ok_or(sqlx::Error::RowNotFound)?;
                return Ok((State::from_row(state)?, wanted_rows));
            }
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
