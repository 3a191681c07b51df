//! Notices changes to the store, whoever made them.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::{Surroundings, writer::Writer};
use crate::{Result, due};

/// SQLite has no signal between processes, so their writes are found by asking.
const POLL: Duration = Duration::from_millis(100);

pub(super) struct Watcher {
    options: SqliteConnectOptions,
    changes: watch::Sender<()>,
    task: OnceLock<AbortHandle>,
}

impl Watcher {
    pub fn new(options: SqliteConnectOptions) -> Self {
        Self { options, changes: watch::Sender::new(()), task: OnceLock::new() }
    }

    pub fn subscribe(&self, writer: &Writer, around: &Arc<Surroundings>) -> watch::Receiver<()> {
        let receiver = self.changes.subscribe();
        self.task.get_or_init(|| {
            let (options, changes) = (self.options.clone(), self.changes.clone());
            let (writer, around) = (writer.clone(), around.clone());
            let task = tokio::spawn(async move {
                // Subscribers meet the failure themselves when the next signal makes them read.
                while watch(&options, &writer, &around, &changes).await.is_err() {
                    tokio::time::sleep(POLL * 10).await;
                }
            });
            task.abort_handle()
        });
        receiver
    }

    pub fn stop(&self) {
        self.task.get().inspect(|task| task.abort());
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.stop();
    }
}

async fn watch(
    options: &SqliteConnectOptions,
    writer: &Writer,
    around: &Surroundings,
    changes: &watch::Sender<()>,
) -> Result<()> {
    let mut connection = SqliteConnection::connect_with(options).await?;
    let mut seen = None;
    let mut next_due = None;
    loop {
        let version: i64 =
            sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut connection).await?;
        if seen.replace(version) != Some(version) {
            changes.send_replace(());
            next_due = due::next_due(&mut connection).await?;
        }
        if next_due.is_some_and(|due| due <= around.clock.now()) {
            writer.apply_due().await?;
        }
        let _ = tokio::time::timeout(POLL, around.committed.notified()).await;
    }
}
