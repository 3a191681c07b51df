//! Verified copies of the store's file, and their names.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use sqlx::sqlite::{SqliteJournalMode, SqliteSynchronous};
use sqlx::{Connection, SqliteConnection};

use crate::base::error::explained;
use crate::base::prelude::*;
use crate::base::time::{Clock, SystemClock};
use crate::model::settings::Settings;
use crate::store::backup_contents::{self, Beside};
use crate::store::connection::options;
use crate::store::folder::{create_subfolder, off_thread, sync_folder, try_lock, wait_for_lock};
use crate::store::sealing;

const STAMP: &str = "%Y%m%d-%H%M%S%3fZ";
pub(crate) const UNFINISHED: &str = "unfinished-backup-";
/// Held while a backup is written, and names the unfinished copy.
const BACKUP_LOCK: &str = "backup.lock";

/// The endings of an unfinished backup's name while it is built in the data folder.
const SNAPSHOT: &str = "-snapshot";
const SEALED: &str = "-sealed";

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
pub(crate) struct Turn {
    lock: File,
    data_folder: PathBuf,
}

impl Turn {
    pub async fn wait(data_folder: &Path) -> Result<Self> {
        let lock = wait_for_lock(data_folder.join(BACKUP_LOCK)).await.map_err(failed)?;
        Ok(Self { lock, data_folder: data_folder.to_owned() })
    }

    fn clear(&mut self) -> io::Result<()> {
        let mut note = Vec::new();
        self.lock.rewind().and_then(|()| self.lock.read_to_end(&mut note))?;
        let draft = PathBuf::from(&*String::from_utf8_lossy(&note));
        let name = draft.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(UNFINISHED) {
            for built in [SNAPSHOT, SEALED] {
                for ending in ["", "-journal"] {
                    let _ = std::fs::remove_file(
                        self.data_folder.join(format!("{name}{built}{ending}")),
                    );
                }
            }
            let _ = std::fs::remove_file(&draft);
        }
        self.lock.set_len(0).and_then(|()| self.lock.rewind())
    }

    /// The target appears only whole, verified and on disk. Outside a series it carries its
    /// attachments. Gives how many of their files the data folder has lost.
    pub async fn copy(
        &mut self,
        source: &mut SqliteConnection,
        target: &Path,
        series: Option<Series>,
    ) -> Result<u32> {
        let folder = target.parent().unwrap_or(Path::new("."));
        let name = format!("{UNFINISHED}{}", uuid::Uuid::new_v4().simple());
        let draft = folder.join(&name);
        let note = draft.to_string_lossy();
        self.clear().and_then(|()| self.lock.write_all(note.as_bytes())).map_err(failed)?;
        let in_folder = |error| failed(format_args!("{}: {error}.", folder.display()));
        let placed = async {
            let built = self.snapshot(source, &name, series).await?;
            let mut copy = open_to_build(&built).await?;
            let added = self.add_attachments(&mut copy, series.map(|_| folder)).await;
            copy.close().await?;
            let (lost, _protected) = added.map_err(failed)?;
            verify(&built).await?;
            let (to, is_local) = (draft.clone(), folder.starts_with(&self.data_folder));
            off_thread(move || deliver(&built, &to, is_local)).await.map_err(in_folder)?;
            std::fs::rename(&draft, target).map_err(in_folder)?;
            sync_folder(folder);
            Ok(lost)
        };
        let placed = placed.await;
        let cleared = self.clear().map_err(failed);
        placed.and_then(|lost| cleared.map(|()| lost))
    }

    /// In the data folder, since SQLite must not run on a share, and no clear secret may get there.
    async fn snapshot(
        &self,
        source: &mut SqliteConnection,
        name: &str,
        series: Option<Series>,
    ) -> Result<PathBuf> {
        let [plain, sealed] =
            [SNAPSHOT, SEALED].map(|it| self.data_folder.join(format!("{name}{it}")));
        vacuum_into(source, &plain).await?;
        // The older version must be able to read it.
        if series == Some(Series::BeforeUpgrade) {
            return Ok(plain);
        }
        let mut copy = open_to_build(&plain).await?;
        let outcome = match sealing::seal(&mut copy, &self.data_folder).await {
            Ok(true) => vacuum_into(&mut copy, &sealed).await.map(|()| sealed),
            Ok(false) => Ok(plain.clone()),
            Err(error) => Err(failed(error)),
        };
        copy.close().await?;
        if outcome.as_ref() != Ok(&plain) {
            let _ = std::fs::remove_file(plain);
        }
        outcome
    }

    /// Those beside a series are safe for as long as the answer is kept.
    async fn add_attachments(
        &self,
        copy: &mut SqliteConnection,
        series_folder: Option<&Path>,
    ) -> Result<(u32, Option<Beside>)> {
        let has_files = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = 'carried_files'");
        if has_files.fetch_optional(&mut *copy).await?.is_none() {
            return Ok((0, None));
        }
        let contents = backup_contents::needed(copy).await?;
        let beside = match series_folder.filter(|_| !contents.is_empty()) {
            Some(folder) => Beside::series_in(folder).await.map_err(|error| {
                Error::new(Code::Storage, format!("{}: {error}.", folder.display()))
            })?,
            None => None,
        };
        let lost =
            backup_contents::keep(copy, contents, &self.data_folder, beside.as_ref()).await?;
        Ok((lost, beside))
    }
}

/// What a kill leaves of it is thrown away, so it needs no journal.
async fn open_to_build(file: &Path) -> Result<SqliteConnection> {
    let options = options(file).journal_mode(SqliteJournalMode::Off);
    Ok(SqliteConnection::connect_with(&options.synchronous(SqliteSynchronous::Off)).await?)
}

/// Copies a finished backup and reads it back. Within the data folder a second name will do.
fn deliver(built: &Path, draft: &Path, is_local: bool) -> io::Result<()> {
    if is_local && std::fs::hard_link(built, draft).is_ok() {
        return Ok(());
    }
    let mut copy = create_private(draft)?;
    io::copy(&mut io::BufReader::with_capacity(1 << 20, File::open(built)?), &mut copy)?;
    copy.sync_all()?;
    drop(copy);
    let digest = |file| {
        let mut hasher = Sha256::new();
        io::copy(&mut io::BufReader::with_capacity(1 << 20, File::open(file)?), &mut hasher)?;
        io::Result::Ok(hasher.finalize())
    };
    match digest(built)? == digest(draft)? {
        true => Ok(()),
        false => Err(io::Error::other("what was read back differs from what was written")),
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

/// These are never rotated away. Their secrets are not sealed, so they stay in the data folder.
pub(super) async fn before_upgrade(store: &mut SqliteConnection, data_folder: &Path) -> Result<()> {
    let (folder, series) = (Settings::default().backups_in(data_folder), Series::BeforeUpgrade);
    let mut turn = Turn::wait(data_folder).await?;
    create_subfolder(&folder).map_err(failed)?;
    turn.copy(store, &folder.join(series.name(SystemClock.now())), Some(series)).await.map(drop)
}

/// Deletes what a killed backup left, in whichever folder that is.
pub(super) fn clear_unfinished(data_folder: &Path) {
    let path = data_folder.join(BACKUP_LOCK);
    if path.metadata().is_ok_and(|note| note.len() > 0)
        && let Ok(Some(lock)) = try_lock(&path)
    {
        let _ = Turn { lock, data_folder: data_folder.to_owned() }.clear();
    }
}

/// Into a new file, which only its user can read.
pub(crate) async fn copy_verified(source: &mut SqliteConnection, file: &Path) -> Result<()> {
    vacuum_into(source, file).await?;
    verify(file).await
}

fn create_private(file: &Path) -> io::Result<File> {
    let mut private = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
    private.write(true).create_new(true).open(file)
}

async fn vacuum_into(source: &mut SqliteConnection, file: &Path) -> Result<()> {
    create_private(file).map_err(|error| {
        failed(format_args!("{}: {error}.", file.parent().unwrap_or(file).display()))
    })?;
    let copy = sqlx::query("VACUUM INTO ?").bind(file.to_string_lossy().into_owned());
    copy.execute(source).await.map(drop).map_err(|error| failed(explained(&error)))
}

/// Also puts it on disk.
async fn verify(file: &Path) -> Result<()> {
    let mut copied = SqliteConnection::connect_with(&options(file).read_only(true)).await?;
    let faults = file_faults(&mut copied).await;
    copied.close().await?;
    if let Some(fault) = faults?.first() {
        return Err(failed(fault));
    }
    let file = file.to_owned();
    off_thread(move || File::options().write(true).open(file)?.sync_all()).await.map_err(failed)
}

pub(crate) async fn file_faults(db: &mut SqliteConnection) -> Result<Vec<String>> {
    let found: Vec<String> = sqlx::query_scalar("PRAGMA integrity_check(10)").fetch_all(db).await?;
    Ok(found
        .into_iter()
        .filter(|verdict| verdict != "ok")
        .map(|fault| format!("The file is damaged: {fault}"))
        .collect())
}
