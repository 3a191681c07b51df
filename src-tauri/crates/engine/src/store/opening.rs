//! Deciding whether a file is a store that this version can use, and bringing it up to date.

use std::path::Path;
use std::sync::Arc;

use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::SqliteJournalMode;
use sqlx::{Connection, SqliteConnection};

use crate::base::error::{explained, primary_code};
use crate::base::prelude::*;
use crate::model::settings::Settings;
use crate::store::folder::{self, HOST_LOCK, MIGRATE_LOCK, STORE_FILE, try_lock};
use crate::store::functions;
use crate::store::{carried_files, connection, copies, swap};

pub(crate) static MIGRATIONS: Migrator = sqlx::migrate!();

/// The format that a store has once this build has opened it: the number of the newest migration.
pub fn store_format() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or(0)
}

/// Up to this size a store is read through each time that it is opened. A larger one would slow
/// every command, and is read through by the daily backup.
const CHECKED_BYTES: u64 = 4 << 20;

/// How far the upgrade of a store has come. A kill at any point leaves the store as it was.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Upgrade {
    BackingUp,
    Converting { percent: u8 },
}

pub type OnUpgrade = Arc<dyn Fn(Upgrade) + Send + Sync>;

pub(super) async fn prepare(
    folder: &Path,
    migrations: &Migrator,
    on_upgrade: OnUpgrade,
) -> Result<()> {
    let file = folder.join(STORE_FILE);
    let refused = |cause: String| {
        Error::new(Code::Storage, format!("Cannot open {}: {cause}", file.display()))
    };
    // sqlx's own migration lock does nothing on SQLite.
    let turn =
        folder::prepare_and_lock(folder).await.map_err(|error| refused(error.to_string()))?;
    swap::finish_interrupted(folder).map_err(|error| refused(swap::unfinished(&error)))?;
    copies::clear_unfinished(folder);

    let applied = examine(folder, migrations).await.map_err(|why| match why {
        Unusable::File(cause) => refused(format!(
            "{cause}. Nothing has been changed. If you keep a spare, recover that. Backups are in {}, unless Settings named another \
             folder. `worktray restore FILE` brings one back, and `worktray start-fresh` begins \
             with no data.",
            Settings::default().backups_in(folder).display()
        )),
        // A restore would not help, and would lose the work since the backup.
        Unusable::ForNow(cause) => refused(cause),
    })?;
    let is_upgrade = (1..migrations.iter().count()).contains(&applied);
    if is_upgrade && try_lock(&folder.join(HOST_LOCK))?.is_none() {
        return Err(refused(
            "an older version of Worktray is running on it. Quit that one, then try again.".into(),
        ));
    }
    // A restored copy has all its migrations, but needs this connection to turn WAL on.
    let options =
        connection::options(&file).create_if_missing(true).journal_mode(SqliteJournalMode::Wal);
    let mut connection = SqliteConnection::connect_with(&options)
        .await
        .map_err(|error| refused(explained(&error)))?;
    let mut outcome = Ok(());
    if is_upgrade {
        on_upgrade(Upgrade::BackingUp);
        outcome = copies::before_upgrade(&mut connection, folder).await;
        connection.lock_handle().await?.set_update_hook(move |change| {
            if change.table == "progress" {
                on_upgrade(Upgrade::Converting { percent: change.rowid as u8 });
            }
        });
    }
    if outcome.is_ok() && applied < migrations.iter().count() {
        outcome = migrate(&mut connection, migrations).await.map_err(refused);
    }
    if outcome.is_ok() {
        outcome = carried_files::unpack(&mut connection, folder).await;
    }
    outcome.and(connection.close().await.map_err(Error::from))?;
    if turn.metadata().is_ok_and(|mark| mark.len() == 0) {
        turn.set_len(1).map_err(Error::storage)?;
    }
    Ok(())
}

pub(crate) async fn migrate(
    connection: &mut SqliteConnection,
    migrations: &Migrator,
) -> Result<(), String> {
    functions::register(connection).await.map_err(|error| explained(&error))?;
    // Whole tables are sorted and indexed.
    let roomy = sqlx::query("PRAGMA cache_size = -128000").execute(&mut *connection).await;
    roomy.map_err(|error| explained(&error))?;
    migrations.run_direct(None, connection, false).await.map_err(|error| match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => {
            explained(&error)
        }
        error => error.to_string(),
    })
}

/// How many migrations the folder's store has had: none in a folder that never had one.
pub(crate) async fn examine(folder: &Path, migrations: &Migrator) -> Result<usize, Unusable> {
    let size = |name: &str| folder.join(name).metadata().map(|found| found.len());
    let was_used = || {
        let backups = folder::names_in(&Settings::default().backups_in(folder));
        size(MIGRATE_LOCK).is_ok_and(|mark| mark > 0)
            || backups.iter().any(|name| copies::is_backup_name(name))
    };
    let lost =
        |how: &str| Err(Unusable::File(format!("it is {how}, and this folder has had data")));
    if size(&format!("{STORE_FILE}-journal")).is_ok() && size(STORE_FILE).is_ok_and(|it| it > 0) {
        roll_back(&folder.join(STORE_FILE)).await?;
    }
    match size(STORE_FILE) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Unusable::ForNow(error.to_string()))
        }
        Err(_) if was_used() || size(&format!("{STORE_FILE}-wal")).is_ok() => lost("missing"),
        Ok(0) if was_used() => lost("empty"),
        Err(_) | Ok(0) => Ok(0),
        Ok(bytes) => {
            match inspect(&folder.join(STORE_FILE), bytes <= CHECKED_BYTES, migrations).await {
                Ok(0) if was_used() => lost("empty"),
                outcome => outcome,
            }
        }
    }
}

/// Undoes a change that was killed while WAL was off, as turning it on is. Reading does that, but only
/// on a connection that may write.
async fn roll_back(file: &Path) -> sqlx::Result<()> {
    let mut connection = SqliteConnection::connect_with(&connection::options(file)).await?;
    let read = sqlx::query("SELECT 1 FROM sqlite_schema").execute(&mut connection).await;
    read.and(connection.close().await)
}

#[derive(Debug, PartialEq)]
pub(crate) enum Unusable {
    /// The file is damaged, or is not a store of this version.
    File(String),
    /// Something around it is in the way, such as a full disk or missing rights.
    ForNow(String),
}

impl From<sqlx::Error> for Unusable {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error().map(|error| (primary_code(error), error.message())) {
            // Not permitted, busy, read-only, an I/O error, full, cannot be opened.
            Some((3 | 5 | 8 | 10 | 13 | 14, _)) => Self::ForNow(explained(&error)),
            Some((_, cause)) => Self::File(format!("it is damaged ({cause})")),
            None => Self::File(error.to_string()),
        }
    }
}

/// How many migrations the file has had, or why it cannot be used. It only reads.
pub(crate) async fn inspect(
    file: &Path,
    read_through: bool,
    migrations: &Migrator,
) -> Result<usize, Unusable> {
    let mut connection =
        SqliteConnection::connect_with(&connection::options(file).read_only(true)).await?;
    let examine = async {
        let tables: Vec<String> =
            sqlx::query_scalar("SELECT name FROM sqlite_schema").fetch_all(&mut connection).await?;
        if !tables.iter().any(|name| name == "_sqlx_migrations") {
            return if tables.is_empty() {
                Ok(0)
            } else {
                Err(Unusable::File("it is not a Worktray store".into()))
            };
        }
        let sql = "SELECT version, checksum FROM _sqlx_migrations WHERE success";
        let applied: Vec<(i64, Vec<u8>)> = sqlx::query_as(sql).fetch_all(&mut connection).await?;
        let is_known = |(version, checksum): &(i64, Vec<u8>)| {
            migrations.iter().any(|ours| ours.version == *version && *ours.checksum == **checksum)
        };
        if !applied.iter().all(is_known) {
            let cause = "it was written by a newer or different version of Worktray, which can still open it";
            return Err(Unusable::File(cause.into()));
        }
        if read_through {
            let verdict: String =
                sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&mut connection).await?;
            if verdict != "ok" {
                let verdict = verdict.replace('\n', " ");
                return Err(Unusable::File(format!("it is damaged ({verdict})")));
            }
        }
        Ok(applied.len())
    };
    let outcome = examine.await;
    let _ = connection.close().await;
    outcome
}

#[cfg(test)]
mod tests {
    use sqlx::SqlSafeStr;
    use sqlx::migrate::{Migration, MigrationType};

    use super::*;

    #[tokio::test]
    async fn a_store_is_backed_up_before_a_migration_and_then_refused_by_the_older_version() {
        let folder = tempfile::tempdir().unwrap();
        prepare(folder.path(), &MIGRATIONS, Arc::new(drop)).await.unwrap();
        let next = Migration::new(
            9_999,
            "next".into(),
            MigrationType::Simple,
            "CREATE TABLE later (x)".into_sql_str(),
            false,
        );
        let newer = Migrator::with_migrations(MIGRATIONS.iter().cloned().chain([next]).collect());
        prepare(folder.path(), &newer, Arc::new(drop)).await.unwrap();

        let backups: Vec<_> = folder
            .path()
            .join("backups")
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().path())
            .collect();
        let [backup] = &backups[..] else { panic!("{backups:?}") };
        assert_eq!(inspect(backup, true, &MIGRATIONS).await, Ok(MIGRATIONS.iter().count()));
        let before = std::fs::read(folder.path().join(STORE_FILE)).unwrap();
        assert!(
            prepare(folder.path(), &MIGRATIONS, Arc::new(drop))
                .await
                .unwrap_err()
                .message
                .contains("newer")
        );
        assert_eq!(std::fs::read(folder.path().join(STORE_FILE)).unwrap(), before);
    }
}
