//! Backups: copies taken while work goes on, verified before they count.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::{Connection, SqliteConnection};
use ts_rs::TS;

use crate::store::opening::options;
use crate::{
    Actor, Clock, Code, Engine, Error, Instant, Json, Result, STORE_FILE, Settings, SystemClock,
    View,
};

const DAY_SECONDS: i64 = 86_400;
const RETRY_SECONDS: i64 = 3_600;
const DAILY: &str = "worktray-daily-";

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct BackupRequest {
    /// Left out, it joins the daily backups in their folder.
    pub file: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Backup {
    pub at: Instant,
    pub file: String,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct Backups {
    pub last_good: Option<Backup>,
    /// When and why the last automatic one failed, unless a later one has worked.
    pub failure: Option<(Instant, String)>,
}

impl Settings {
    pub fn backups_in(&self, data_folder: &Path) -> PathBuf {
        data_folder.join(self.backup_folder.as_deref().unwrap_or("backups"))
    }
}

impl View {
    pub async fn backups(&mut self) -> Result<Backups> {
        sqlx::query_scalar::<_, Json>("SELECT backups FROM store")
            .fetch_one(self.db().await?)
            .await?
            .decode()
    }
}

/// For file names: it sorts by time.
pub(crate) fn stamp(time: Instant) -> String {
    time.utc().format("%Y%m%d-%H%M%S%3fZ").to_string()
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Storage, format!("The backup failed: {cause}"))
}

impl Engine {
    pub async fn backup(
        &self,
        actor: &Actor,
        BackupRequest { file }: BackupRequest,
    ) -> Result<Backup> {
        let mut view = self.read(actor).await?;
        let (settings, at) = (view.settings().await?, view.now);
        drop(view);
        let folder = settings.backups_in(self.folder());
        let target = match &file {
            Some(file) => std::path::absolute(file).map_err(failed)?,
            None => crate::create_folder(&folder)
                .map(|()| folder.join(format!("{DAILY}{}.db", stamp(at))))
                .map_err(failed)?,
        };
        if target.parent().and_then(|parent| parent.canonicalize().ok())
            == self.folder().canonicalize().ok()
        {
            return Err(Error::invalid(
                "file",
                "A backup cannot go beside the store, where it could replace one of its files.",
            ));
        }
        let mut store =
            SqliteConnection::connect_with(&options(&self.folder().join(STORE_FILE))).await?;
        let copied = copy_verified(&mut store, &target).await;
        store.close().await?;
        copied?;
        if file.is_none() {
            rotate(&folder, settings.backups_kept as usize).map_err(failed)?;
        }
        let backup = Backup { at, file: target.display().to_string() };
        self.note_backups(Backups { last_good: Some(backup.clone()), failure: None })
            .await
            .map(|()| backup)
    }

    /// Takes the daily backup if it is due. One that failed is tried again after an hour.
    pub async fn backup_if_due(&self) -> Result<()> {
        let actor = Actor::worktray();
        let mut view = self.read(&actor).await?;
        let (backups, now) = (view.backups().await?, view.now);
        let is_unused =
            sqlx::query("SELECT 1 FROM queues").fetch_optional(view.db().await?).await?.is_none();
        drop(view);
        let within = |at: Instant, seconds| (at..at.plus_seconds(seconds)).contains(&now);
        let is_fresh = backups.last_good.as_ref().is_some_and(|last| within(last.at, DAY_SECONDS));
        if is_unused
            || is_fresh
            || backups.failure.as_ref().is_some_and(|(at, _)| within(*at, RETRY_SECONDS))
        {
            return Ok(());
        }
        let Err(error) = self.backup(&actor, BackupRequest { file: None }).await else {
            return Ok(());
        };
        self.note_backups(Backups { failure: Some((now, error.message.clone())), ..backups })
            .await
            .and(Err(error))
    }

    async fn note_backups(&self, backups: Backups) -> Result<()> {
        let update = sqlx::query("UPDATE store SET backups = ?").bind(Json::of(&backups));
        self.write(&Actor::worktray(), async move |tx| {
            Ok(update.execute(tx.db().await?).await.map(drop)?)
        })
        .await
    }
}

/// These are never rotated away.
pub(crate) async fn before_upgrade(store: &mut SqliteConnection, data_folder: &Path) -> Result<()> {
    let backup_folder = sqlx::query_scalar("SELECT settings ->> 'backup_folder' FROM store")
        .fetch_one(&mut *store)
        .await?;
    let folder = Settings { backup_folder, ..Settings::default() }.backups_in(data_folder);
    crate::create_folder(&folder).map_err(failed)?;
    copy_verified(
        store,
        &folder.join(format!("worktray-before-upgrade-{}.db", stamp(SystemClock.now()))),
    )
    .await
}

/// The target appears only whole, verified and on disk, and only its user can read it.
pub(crate) async fn copy_verified(source: &mut SqliteConnection, target: &Path) -> Result<()> {
    let draft = tempfile::Builder::new()
        .prefix("unfinished-backup-")
        .tempfile_in(target.parent().unwrap_or(Path::new(".")))
        .map_err(failed)?;
    let draft = draft.into_temp_path();
    let copy = sqlx::query("VACUUM INTO ?").bind(draft.to_string_lossy().into_owned());
    copy.execute(source).await.map_err(|error| failed(Error::from(error)))?;
    let mut copied = SqliteConnection::connect_with(&options(&draft).read_only(true)).await?;
    let faults = crate::check::file_faults(&mut copied).await;
    copied.close().await?;
    if let Some(fault) = faults?.first() {
        return Err(failed(fault));
    }
    std::fs::File::options()
        .write(true)
        .open(&draft)
        .and_then(|file| file.sync_all())
        .map_err(failed)?;
    draft.persist(target).map_err(|error| failed(error.error))
}

fn rotate(folder: &Path, kept: usize) -> std::io::Result<()> {
    let mut names = folder
        .read_dir()?
        .map(|file| Ok(file?.file_name().to_string_lossy().into_owned()))
        .collect::<std::io::Result<Vec<_>>>()?;
    names.sort();
    let daily = names.iter().rev().filter(|name| name.starts_with(DAILY) && name.ends_with(".db"));
    // What a crash left of a copy, unless it is being written now.
    let is_old = |name: &&String| {
        folder
            .join(name)
            .metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() > 3_600))
    };
    let leftovers =
        names.iter().filter(|name| name.starts_with("unfinished-backup-")).filter(is_old);
    daily.skip(kept).chain(leftovers).try_for_each(|name| std::fs::remove_file(folder.join(name)))
}
