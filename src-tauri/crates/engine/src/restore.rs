//! Bringing a backup back, also when the store itself no longer opens.

use std::path::{Path, PathBuf};

use sqlx::{Connection, SqliteConnection};

use crate::backup::{copy_verified, stamp};
use crate::history::{Change, Subject};
use crate::store::opening::{MIGRATIONS, inspect, options};
use crate::store::{IN_USE_LOCK, try_lock};
use crate::{
    Action, Actor, Clock, Engine, Error, Hosting, QueueQuery, Result, STORE_FILE, SystemClock, Tx,
};

const WHY_PAUSED: &str = "It was restored from a backup. Work that was finished since the backup looks unworked: \
                          check the waiting items, then resume.";

/// Replaces the store, which no program may have open. Returns the folder that keeps the old one.
pub async fn restore(folder: &Path, backup: &Path, actor: &Actor) -> Result<PathBuf> {
    let unusable = |cause: String| {
        Error::invalid(
            "file",
            format!("Cannot restore {}: {cause}. Nothing was changed.", backup.display()),
        )
    };
    if inspect(backup, true, &MIGRATIONS).await.map_err(unusable)? == 0 {
        return Err(unusable("it is empty".into()));
    }
    crate::create_folder(folder).map_err(Error::storage)?;
    let in_use = || {
        Error::conflict(
            "The store is in use. Quit the window, `worktray serve` and any `worktray work` first.",
        )
    };
    let _alone = try_lock(&folder.join(IN_USE_LOCK))?.ok_or_else(in_use)?;

    // Made ready beside the store, so that nothing is replaced until it has opened and is paused.
    let stage =
        tempfile::Builder::new().prefix("restoring-").tempdir_in(folder).map_err(Error::storage)?;
    let mut source = SqliteConnection::connect_with(&options(backup).read_only(true)).await?;
    copy_verified(&mut source, &stage.path().join(STORE_FILE)).await?;
    source.close().await?;
    let (engine, name) = (Engine::open(stage.path()).await?, backup.display().to_string());
    let paused = engine.write(actor, async move |tx| tx.come_up_paused(&name).await).await;
    engine.close().await;
    paused?;
    // A copy of its own has nothing left in a WAL, whatever closing did.
    let ready = stage.path().join("ready.db");
    let mut staged =
        SqliteConnection::connect_with(&options(&stage.path().join(STORE_FILE))).await?;
    copy_verified(&mut staged, &ready).await?;
    staged.close().await?;

    let aside = folder.join(format!("replaced-{}", stamp(SystemClock.now())));
    swap(folder, &ready, &aside).map_err(Error::storage)?;
    Ok(aside)
}

/// At no moment is there no store, which the next start would take for a new installation.
fn swap(folder: &Path, ready: &Path, aside: &Path) -> std::io::Result<()> {
    crate::create_folder(aside)?;
    let store = folder.join(STORE_FILE);
    if store.exists() {
        std::fs::copy(&store, aside.join(STORE_FILE))?;
        std::fs::File::options().write(true).open(aside.join(STORE_FILE))?.sync_all()?;
    }
    for companion in ["wal", "shm"].map(|ending| format!("{STORE_FILE}-{ending}")) {
        if folder.join(&companion).exists() {
            std::fs::rename(folder.join(&companion), aside.join(&companion))?;
        }
    }
    std::fs::rename(ready, store)
}

impl Tx {
    async fn come_up_paused(&mut self, backup: &str) -> Result<()> {
        self.end_orphaned_runs().await?;
        let held: Vec<i64> =
            sqlx::query_scalar("SELECT id FROM items WHERE status = 'in_progress'")
                .fetch_all(self.db().await?)
                .await?;
        for item in self.items_in_order(held).await? {
            self.abandon_try(&item, "It was in progress when the backup was taken.").await?;
        }
        for deleted in [false, true] {
            for queue in
                self.queue_list(QueueQuery { search: None, deleted: Some(deleted) }).await?.queues
            {
                self.pause_because(queue.id, WHY_PAUSED).await?;
            }
        }
        self.set_hosting(Hosting::default()).await?;
        self.record(Action::StoreRestored, Subject::named(backup), Change::default(), None).await
    }
}
