//! Verified copies of the store's file, and their names.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use sqlx::{Connection, SqliteConnection};

use crate::base::error::explained;
use crate::base::prelude::*;
use crate::base::time::{Clock, SystemClock};
use crate::model::settings::Settings;
use crate::store::connection::options;
use crate::store::folder::{create_folder, sync_folder, try_lock, wait_for_lock};

const STAMP: &str = "%Y%m%d-%H%M%S%3fZ";
pub(crate) const UNFINISHED: &str = "unfinished-backup-";
/// Held while a backup is written, and names the unfinished copy.
const BACKUP_LOCK: &str = "backup.lock";

/// The backups that Worktray names itself. One series never pushes out another's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Series {
    Daily,
    Manual,
    BeforeUpgrade,
}

impl Series {
    fn prefix(self) -> &'static str {
        match self {
            Self::Daily => "worktray-daily-",
            Self::Manual => "worktray-manual-",
            Self::BeforeUpgrade => "worktray-before-upgrade-",
        }
    }

    pub fn name(self, at: Timestamp) -> String {
        format!("{}{}.db", self.prefix(), stamp(at))
    }

    pub fn includes(self, name: &str) -> bool {
        let time = name.strip_prefix(self.prefix()).and_then(|rest| rest.strip_suffix(".db"));
        time.is_some_and(is_stamp)
    }
}

/// The right to write a backup, which one task has at a time.
pub(crate) struct Turn(File);

impl Turn {
    pub async fn wait(data_folder: &Path) -> Result<Self> {
        wait_for_lock(data_folder.join(BACKUP_LOCK)).await.map(Self).map_err(failed)
    }

    fn clear(&mut self) -> io::Result<()> {
        let mut note = Vec::new();
        self.0.rewind().and_then(|()| self.0.read_to_end(&mut note))?;
        let draft = String::from_utf8_lossy(&note);
        let name = Path::new(&*draft).file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(UNFINISHED) {
            for ending in ["", "-journal"] {
                let _ = std::fs::remove_file(format!("{draft}{ending}"));
            }
        }
        self.0.set_len(0).and_then(|()| self.0.rewind())
    }

    /// The target appears only whole, verified and on disk.
    pub async fn copy(&mut self, source: &mut SqliteConnection, target: &Path) -> Result<()> {
        let folder = target.parent().unwrap_or(Path::new("."));
        let draft = folder.join(format!("{UNFINISHED}{}", uuid::Uuid::new_v4().simple()));
        let note = draft.to_string_lossy();
        self.clear().and_then(|()| self.0.write_all(note.as_bytes())).map_err(failed)?;
        let placed = copy_verified(source, &draft).await.and_then(|()| {
            std::fs::rename(&draft, target).map(|()| sync_folder(folder)).map_err(failed)
        });
        placed.and(self.clear().map_err(failed))
    }
}

/// For file names: it sorts by time.
pub(super) fn stamp(time: Timestamp) -> String {
    time.utc().format(STAMP).to_string()
}

pub(super) fn is_stamp(text: &str) -> bool {
    chrono::NaiveDateTime::parse_from_str(&text.to_uppercase(), STAMP).is_ok()
}

pub(crate) fn is_backup_name(name: &str) -> bool {
    [Series::Daily, Series::Manual, Series::BeforeUpgrade].iter().any(|it| it.includes(name))
}

pub(crate) fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Storage, format!("The backup failed: {cause}"))
}

/// These are never rotated away. The usual folder stands in for a chosen one that is out of reach,
/// since Settings cannot be changed until the store opens.
pub(super) async fn before_upgrade(store: &mut SqliteConnection, data_folder: &Path) -> Result<()> {
    let backup_folder = sqlx::query_scalar("SELECT settings ->> 'backup_folder' FROM store")
        .fetch_one(&mut *store)
        .await?;
    let [chosen, usual] = [backup_folder, None]
        .map(|backup_folder| Settings { backup_folder, ..Settings::default() })
        .map(|settings| settings.backups_in(data_folder));
    let mut turn = Turn::wait(data_folder).await?;
    let name = Series::BeforeUpgrade.name(SystemClock.now());
    if chosen != usual
        && create_folder(&chosen).is_ok()
        && turn.copy(store, &chosen.join(&name)).await.is_ok()
    {
        return Ok(());
    }
    create_folder(&usual).map_err(failed)?;
    turn.copy(store, &usual.join(name)).await
}

/// Deletes what a killed backup left, in whichever folder that is.
pub(super) fn clear_unfinished(data_folder: &Path) {
    let path = data_folder.join(BACKUP_LOCK);
    if path.metadata().is_ok_and(|note| note.len() > 0)
        && let Ok(Some(lock)) = try_lock(&path)
    {
        let _ = Turn(lock).clear();
    }
}

/// Into a new file, which only its user can read.
pub(crate) async fn copy_verified(source: &mut SqliteConnection, file: &Path) -> Result<()> {
    let mut private = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
    let made = private.write(true).create_new(true).open(file).map_err(|error| {
        failed(format_args!("{}: {error}.", file.parent().unwrap_or(file).display()))
    })?;
    let copy = sqlx::query("VACUUM INTO ?").bind(file.to_string_lossy().into_owned());
    copy.execute(source).await.map_err(|error| failed(explained(&error)))?;
    let mut copied = SqliteConnection::connect_with(&options(file).read_only(true)).await?;
    let faults = file_faults(&mut copied).await;
    copied.close().await?;
    faults?.first().map_or_else(|| made.sync_all().map_err(failed), |fault| Err(failed(fault)))
}

pub(crate) async fn file_faults(db: &mut SqliteConnection) -> Result<Vec<String>> {
    let found: Vec<String> = sqlx::query_scalar("PRAGMA integrity_check(10)").fetch_all(db).await?;
    Ok(found
        .into_iter()
        .filter(|verdict| verdict != "ok")
        .map(|fault| format!("The file is damaged: {fault}"))
        .collect())
}
