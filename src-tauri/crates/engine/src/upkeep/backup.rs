//! Backups: copies taken while work goes on, verified before they count.

use std::io;
use std::path::{Path, PathBuf};

use sqlx::{Connection, SqliteConnection};

use crate::model::alert::{AlertKind, Trouble};
use crate::model::notifier::Setup;
use crate::model::process::Definition;
use crate::store::backup_contents;
use crate::store::connection::options;
use crate::store::copies::{self, Series, Turn, UNFINISHED};
use crate::store::folder::{self, STORE_FILE, create_subfolder, off_thread};
use crate::store::prelude::*;
use crate::upkeep::backup_folder;
use crate::upkeep::own_files::check_destination;
use crate::upkeep::restore::notice::Restored;

const DAY_SECONDS: i64 = 86_400;
const RETRY_SECONDS: i64 = 3_600;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct BackupRequest {
    /// Left out, it goes into the backup folder.
    pub file: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Backup {
    pub at: Timestamp,
    pub file: String,
    /// How many attachments' files it lacks, because the data folder has lost them.
    #[serde(default)]
    pub missing_files: u32,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct Backups {
    pub last_good: Option<Backup>,
    pub last_daily: Option<Backup>,
    /// When and why the last daily one failed, unless the folder has worked or changed since.
    pub failure: Option<(Timestamp, String)>,
    /// The last restore, until the store is released and all that it undid has been dealt with.
    pub restored: Option<Restored>,
}

impl View {
    pub async fn backups(&mut self) -> Result<Backups> {
        let (backups, restored) =
            self.row::<(Json, Option<Json>)>("SELECT backups, restored FROM store", ()).await?;
        Ok(Backups { restored: restored.map(|it| it.decode()).transpose()?, ..backups.decode()? })
    }
}

impl View {
    /// A line for each process and notifier that waits for secrets, after a restore without their key.
    pub async fn secrets_to_type_again(&mut self) -> Result<Vec<String>> {
        let sql = "SELECT definition FROM processes WHERE deleted IS NULL ORDER BY name_folded";
        let mut lines = Vec::new();
        for process in self.values::<Json>(sql, ()).await? {
            let Definition { name, target, .. } = process.decode()?;
            lines.extend(target.lacks().map(|what| format!("The process \"{name}\": {what}.")));
        }
        for notifier in self.values::<Json>("SELECT setup FROM notifiers ORDER BY id", ()).await? {
            let Setup { name, target, .. } = notifier.decode()?;
            lines.extend(target.lacks().map(|what| format!("The notifier \"{name}\": {what}.")));
        }
        Ok(lines)
    }
}

impl Engine {
    pub async fn backup(
        &self,
        actor: &Actor,
        BackupRequest { file }: BackupRequest,
    ) -> Result<Backup> {
        let Some(file) = file else { return add_to_series(self, Series::Manual).await };
        let mut turn = Turn::wait(self.folder()).await?;
        check_destination(&file)?;
        if file.metadata().is_ok_and(|found| !found.is_file()) {
            let message = format!("Cannot write {}: a backup needs a file's name.", file.display());
            return Err(Error::invalid("file", message));
        }
        let (at, target) =
            (self.read(actor).await?.now, std::path::absolute(file).map_err(copies::failed)?);
        let backup = copy_to(self, &mut turn, at, &target, None).await?;
        let last_good = Some(backup.clone());
        note_and_commit(self, |backups| backups.last_good = last_good).await.map(|()| backup)
    }

    /// Takes the daily backup if it is due. One that failed is tried again after an hour.
    pub async fn backup_if_due(&self) -> Result<()> {
        let mut view = self.read(&Actor::worktray()).await?;
        let (backups, now) = (view.backups().await?, view.now);
        let folder = view.settings().await?.backups_in(self.folder());
        let is_unused = !view.exists("SELECT 1 FROM queues", ()).await?;
        drop(view);
        let within = |at: Timestamp, seconds| (at..at.plus_seconds(seconds)).contains(&now);
        let is_fresh = backups.last_daily.is_some_and(|last| {
            within(last.at, DAY_SECONDS) && Path::new(&last.file).parent() == Some(&folder)
        });
        if is_unused || is_fresh || backups.failure.is_some_and(|(at, _)| within(at, RETRY_SECONDS))
        {
            return Ok(());
        }
        let Err(error) = add_to_series(self, Series::Daily).await else { return Ok(()) };
        let failure = Some((now, error.message.clone()));
        note_and_commit(self, |backups| backups.failure = failure).await.and(Err(error))
    }
}

pub(super) async fn troubles(view: &mut View) -> Result<Vec<Trouble>> {
    Ok(Trouble::of_installation(AlertKind::BackupFailed, view.backups().await?.failure.is_some()))
}

pub(super) async fn note(tx: &mut Tx, change: impl FnOnce(&mut Backups)) -> Result<()> {
    let mut backups = tx.backups().await?;
    change(&mut backups);
    let restored = backups.restored.take().as_ref().map(Json::of);
    tx.execute("UPDATE store SET backups = ?, restored = ?", (Json::of(&backups), restored)).await
}

async fn add_to_series(engine: &Engine, series: Series) -> Result<Backup> {
    let mut turn = Turn::wait(engine.folder()).await?;
    let mut view = engine.read(&Actor::worktray()).await?;
    let (settings, at) = (view.settings().await?, view.now);
    drop(view);
    let (folder, name) = (settings.backups_in(engine.folder()), series.name(at));
    let in_folder = |error| copies::failed(format_args!("{}: {error}.", folder.display()));
    let (place, is_chosen) = (folder.clone(), settings.backup_folder.is_some());
    let prepare = if is_chosen { backup_folder::must_be_there } else { create_subfolder };
    off_thread(move || prepare(&place)).await.map_err(in_folder)?;
    let backup = copy_to(engine, &mut turn, at, &folder.join(&name), Some(series)).await?;
    let (place, kept) = (folder.clone(), settings.backups_kept as usize);
    let rotated = off_thread(move || {
        rotate(&place, series, &name, kept).and(backup_contents::delete_unused(&place))
    });
    if let Err(error) = rotated.await {
        // The new backup is good, and the next one tries again.
        tracing::warn!("Could not delete old backups in {}: {error}", folder.display());
    }
    let taken = Some(backup.clone());
    let noted = note_and_commit(engine, move |backups| {
        if series == Series::Daily {
            backups.last_daily = taken.clone();
        }
        (backups.last_good, backups.failure) = (taken, None);
    });
    noted.await.map(|()| backup)
}

async fn copy_to(
    engine: &Engine,
    turn: &mut Turn,
    at: Timestamp,
    target: &Path,
    series: Option<Series>,
) -> Result<Backup> {
    // Copies of whatever took its place would push the good ones out.
    engine.must_be_in_service()?;
    let mut store =
        SqliteConnection::connect_with(&options(&engine.folder().join(STORE_FILE))).await?;
    let copied = turn.copy(&mut store, target, series).await;
    store.close().await?;
    Ok(Backup { at, file: target.display().to_string(), missing_files: copied? })
}

async fn note_and_commit(
    engine: &Engine,
    change: impl FnOnce(&mut Backups) + Send + 'static,
) -> Result<()> {
    engine.write(&Actor::worktray(), async move |tx| note(tx, change).await).await
}

/// Counts back from the one just taken. Names that sort after it come from a clock that was wrong,
/// then or now, and stay until their time has come.
fn rotate(folder: &Path, series: Series, newest: &str, kept: usize) -> io::Result<()> {
    let mut names = folder::names_in(folder);
    names.sort();
    let older = names.iter().rev().filter(|name| series.includes(name) && name.as_str() <= newest);
    // Another installation may share the folder, and be writing one now.
    let is_old = |name: &&String| {
        let written = folder.join(name).metadata().and_then(|file| file.modified());
        written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() > 3_600))
    };
    let leftovers = names.iter().filter(|name| name.starts_with(UNFINISHED)).filter(is_old);
    older.skip(kept).chain(leftovers).try_for_each(|name| std::fs::remove_file(folder.join(name)))
}
