//! Notices changes to the store, whoever made them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Once};
use std::time::Duration;

use futures_util::FutureExt;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};
use tokio::sync::watch;

use crate::base::error::Result;
use crate::store::shared::Shared;
use crate::store::tables::due::Due;
use crate::store::tables::ready;
use crate::store::waiters::Waiters;
use crate::store::writer::Writer;

/// SQLite has no signal between processes, so their writes are found by asking.
const POLL: Duration = Duration::from_millis(100);
const SHORTEST_POLL: Duration = Duration::from_millis(10);
/// While commits come flat out, looking more often would slow the writer.
const BUSY_POLL: Duration = Duration::from_millis(50);

pub(super) struct Watcher {
    options: SqliteConnectOptions,
    changes: watch::Sender<()>,
    /// Dropping it stops the task too.
    stop: watch::Sender<bool>,
    started: Once,
}

impl Watcher {
    pub fn new(options: SqliteConnectOptions) -> Self {
        Self {
            options,
            changes: watch::Sender::new(()),
            stop: watch::Sender::new(false),
            started: Once::new(),
        }
    }

    pub fn subscribe(&self, writer: &Writer, shared: &Arc<Shared>) -> watch::Receiver<()> {
        let receiver = self.changes.subscribe();
        self.started.call_once(|| {
            let (options, changes) = (self.options.clone(), self.changes.clone());
            let (writer, shared, mut stop) =
                (writer.clone(), shared.clone(), self.stop.subscribe());
            tokio::spawn(async move {
                let goes_on =
                    |stop: &watch::Receiver<bool>| !*stop.borrow() && stop.has_changed().is_ok();
                while goes_on(&stop) {
                    if let Ok(mut connection) = SqliteConnection::connect_with(&options).await {
                        tokio::select! {
                            // Subscribers meet a failure themselves when they next read.
                            _ = watch(&mut connection, &writer, &shared, &changes) => {}
                            _ = catch_up(&writer, &shared) => {}
 _ = stop.changed() => {}
                        }
                        let _ = connection.close().await;
                    }
                    tokio::time::sleep(if goes_on(&stop) { POLL * 10 } else { Duration::ZERO })
                        .await;
                }
            });
        });
        receiver
    }

    pub fn is_started(&self) -> bool {
        self.started.is_completed()
    }

    /// Returns once its connection is closed.
    pub async fn stop(&self) {
        self.stop.send_replace(true);
        self.stop.closed().await;
    }
}

async fn watch(
    connection: &mut SqliteConnection,
    writer: &Writer,
    shared: &Shared,
    changes: &watch::Sender<()>,
) -> Result<()> {
    let (mut seen, mut due, mut rights) = (None, None, None);
    let mut pause = SHORTEST_POLL;

    loop {
        let version: i64 =
            sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut *connection).await?;
        if seen.replace(version) != Some(version) {
            changes.send_replace(());
            due = Some(Due::read(connection).await?);
            wake_served(&shared.waiters, connection).await?;
            let revision = sqlx::query_scalar("SELECT accounts_revision FROM store");
            let revision: i64 = revision.fetch_one(&mut *connection).await?;
            if rights.replace(revision).is_some_and(|before| before != revision) {
                shared.waiters.wake_all();
            }
        }
        let (now, is_behind) = (shared.clock.now(), shared.is_behind.load(Relaxed));
        if due
            .as_ref()
            .is_some_and(|due| due.of_leases(now) || due.of_waiting_items(now) && !is_behind)
        {
            writer.apply_due().await?;
        }
        tokio::time::sleep(pause).await;
        let is_busy = shared.committed.notified().now_or_never().is_some();
        pause = if is_busy { BUSY_POLL.min(pause + SHORTEST_POLL) } else { SHORTEST_POLL };
        if !is_busy {
            let _ = tokio::time::timeout(POLL, shared.committed.notified()).await;
        }
    }
}

/// Wakes one claim of each line that may get an item now.
async fn wake_served(waiters: &Waiters, db: &mut SqliteConnection) -> Result<()> {
    let keys = waiters.keys();
    if keys.is_empty() {
        return Ok(());
    }
    for index in ready::answerable(db, &keys).await? {
        waiters.wake_one(&keys[index as usize]);
    }
    Ok(())
}

/// Works off what fell due in numbers too large for one commit.
async fn catch_up(writer: &Writer, shared: &Shared) -> Result<()> {
    loop {
        while shared.is_behind.load(Relaxed) {
            writer.catch_up().await?;
        }
        tokio::time::sleep(POLL * 2).await;
    }
}
