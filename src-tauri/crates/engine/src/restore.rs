//! Bringing a backup back, also when the store itself no longer opens.

use std::path::{Path, PathBuf};

use sqlx::{Connection, SqliteConnection};

use crate::backup::{copy_verified, stamp};
use crate::history::{Change, Subject};
use crate::store::opening::{MIGRATIONS, Unusable, inspect, options};
use crate::store::{IN_USE_LOCK, try_lock};
use crate::{
    Action, Actor, Clock, Engine, Error, Hosting, QueueQuery, Result, STORE_FILE, SystemClock, Tx,
};

const WHY_PAUSED: &str = "It was restored from a backup. Work that was finished since the backup looks unworked: \
                          check the waiting items, then resume.";

/// Replaces the store, which no program may have open. Returns the folder that keeps the old one.
pub async fn restore(folder: &Path, backup: &Path, actor: &Actor) -> Result<PathBuf> {
    let refusal = match inspect(backup, true, &MIGRATIONS).await {
        Ok(0) => Some("it is empty. Nothing was changed.".to_owned()),
        Ok(_) => None,
        Err(Unusable::File(cause)) => Some(format!("{cause}. Nothing was changed.")),
        Err(Unusable::ForNow(cause)) => Some(cause),
    };
    if let Some(why) = refusal {
        return Err(Error::invalid("file", format!("Cannot restore {}: {why}", backup.display())));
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
    // A store that cannot be read leaves only the accounts of the backup.
    let accounts = present_accounts(&folder.join(STORE_FILE)).await.unwrap_or_default();
    let paused = engine.write(actor, async move |tx| {
        tx.keep_accounts(accounts).await?;
        tx.come_up_paused(&name).await
    });
    let paused = paused.await;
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

/// A row of `accounts`. An id alone may stand for something else in the backup, so each comes with
/// its time of creation.
#[derive(sqlx::FromRow)]
struct PresentAccount {
    id: i64,
    created: i64,
    name: String,
    kind: String,
    role: String,
    /// A JSON list of such pairs, or none for every queue.
    queues: Option<String>,
    secret: String,
    revoked: Option<i64>,
    last_seen: Option<i64>,
}

async fn present_accounts(store: &Path) -> Result<Vec<PresentAccount>> {
    let mut connection = SqliteConnection::connect_with(&options(store).read_only(true)).await?;
    let query = sqlx::query_as(
        "SELECT *, iif(queue_ids IS NULL, NULL, (
             SELECT json_group_array(json_array(q.id, q.created)) FROM queues q
             WHERE q.id IN (SELECT value FROM json_each(queue_ids)))) AS queues
         FROM accounts",
    );
    let accounts = query.fetch_all(&mut connection).await;
    connection.close().await?;
    Ok(accounts?)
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
    /// Going back must not let in again whoever has been shut out since. A backup with an account
    /// that the present store never had is from another installation, and keeps its own.
    async fn keep_accounts(&mut self, present: Vec<PresentAccount>) -> Result<()> {
        let own: Vec<(i64, i64)> =
            sqlx::query_as("SELECT id, created FROM accounts").fetch_all(self.db().await?).await?;
        if !own.iter().all(|own| present.iter().any(|it| (it.id, it.created) == *own)) {
            return Ok(());
        }
        sqlx::query("DELETE FROM accounts").execute(self.db().await?).await?;
        for account in present {
            let insert = sqlx::query(
                "INSERT INTO accounts
                     (id, created, name, name_folded, kind, role, secret, revoked, last_seen, queue_ids)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, iif(?10 IS NULL, NULL, (
                     SELECT json_group_array(id) FROM queues
                     WHERE (id, created) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?10)))))",
            );
            insert
                .bind(account.id)
                .bind(account.created)
                .bind(&account.name)
                .bind(crate::fold(&account.name))
                .bind(account.kind)
                .bind(account.role)
                .bind(account.secret)
                .bind(account.revoked)
                .bind(account.last_seen)
                .bind(account.queues)
                .execute(self.db().await?)
                .await?;
        }
        Ok(())
    }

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
        self.record(Action::StoreRestored, Subject::named(backup), Change::default(), None);
        Ok(())
    }
}
