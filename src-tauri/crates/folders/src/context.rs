//! What each step in a folder is given.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;
use worktray_engine::{
    Actor, Code, Engine, Error, Result, Tray, View, WatchRow, WatchedFile, WatchedFileStep,
};
use worktray_files::Job;

use crate::disk::{self, Stamp};

/// In the data folder, for private copies of what is being read or written.
pub const SCRATCH: &str = "watching";
/// In place of the digest of a file that may not be read, or is too large to.
pub const UNREAD: &str = "";

pub enum Failure {
    Store(Error),
    /// In words for the queue's page.
    Folder(String),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Store(error)
    }
}

/// For `map_err`.
pub fn failed(what: impl std::fmt::Display) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::Folder(format!("{what}: {}.", cause(&error)))
}

/// Without the system's number for it.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().trim_end_matches('.').to_owned()
}

/// Since when a folder's thread has waited for the folder. None while it does other work.
#[derive(Clone, Default)]
pub struct Heartbeat(Arc<Mutex<Option<Instant>>>);

impl Heartbeat {
    fn set(&self, since: Option<Instant>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = since;
    }

    pub fn beat(&self) {
        self.set(Some(Instant::now()));
    }

    pub fn rest(&self) {
        self.set(None);
    }

    pub fn waited(&self) -> Duration {
        let since = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

pub struct Context<'a> {
    pub engine: &'a Engine,
    pub watch: &'a WatchRow,
    pub stop: &'a CancellationToken,
    pub heartbeat: &'a Heartbeat,
    /// For each watched, the stamp at which its file had the digest on record.
    pub verified: &'a RefCell<HashMap<i64, Stamp>>,
}

pub fn wait<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Handle::current().block_on(future)
}

impl Context<'_> {
    pub fn folder(&self) -> &Path {
        Path::new(&self.watch.folder)
    }

    pub fn tray(&self, tray: Tray) -> PathBuf {
        self.folder().join(tray.folder_name())
    }

    /// A thread that a share let go of only after Worktray had stopped must touch nothing more.
    pub fn check_running(&self) -> Result<()> {
        if self.stop.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "Worktray is stopping."));
        }
        Ok(())
    }

    pub fn view(&self) -> Result<View> {
        self.check_running()?;
        self.heartbeat.beat();
        wait(self.engine.read(&Actor::worktray()))
    }

    /// Gives the watched file as it is afterwards.
    pub fn record(&self, watched: &WatchedFile, step: WatchedFileStep) -> Result<WatchedFile> {
        self.check_running()?;
        let id = watched.id;
        wait(
            self.engine
                .write(&Actor::worktray(), async move |tx| tx.watched_file_step(id, step).await),
        )?;
        self.reload(watched)
    }

    pub fn reload(&self, watched: &WatchedFile) -> Result<WatchedFile> {
        let found = wait(self.view()?.watched_file_get(watched.id))?;
        found.ok_or_else(|| Error::not_found("The queue has been erased."))
    }

    /// For work on private copies, which may take long without the folder being at fault.
    pub fn job<T>(&self, actor: &Actor, work: impl FnOnce(&Job) -> T) -> T {
        self.heartbeat.rest();
        let done =
            work(&Job { engine: self.engine, actor, on_progress: &|_, _, _| self.check_running() });
        self.heartbeat.beat();
        done
    }

    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        let folder = self.engine.folder().join(SCRATCH);
        let made =
            worktray_engine::create_subfolder(&folder).and_then(|()| tempfile::tempdir_in(&folder));
        made.map_err(Error::storage)
    }

    /// Gives the digest of what it copied.
    pub fn copy(&self, mut from: impl Read, mut to: impl Write) -> io::Result<String> {
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
        loop {
            self.check_running().map_err(io::Error::other)?;
            self.heartbeat.beat();
            let count = from.read(&mut buffer)?;
            if count == 0 {
                return Ok(format!("{:x}", hasher.finalize()));
            }
            hasher.update(&buffer[..count]);
            to.write_all(&buffer[..count])?;
        }
    }

    /// Copies a file and gives its digest. None unless it has this stamp throughout.
    pub fn read(&self, path: &Path, stamp: Stamp, to: impl Write) -> io::Result<Option<String>> {
        if !stamp.is_plain || disk::stamp(path)? != Some(stamp) {
            return Ok(None);
        }
        let digest = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => UNREAD.into(),
            Ok(_) if stamp.bytes > worktray_sheets::MAX_BYTES => UNREAD.into(),
            opened => {
                let file = opened?;
                // A link may have been put in its place.
                if Stamp::from(file.metadata()?) != stamp {
                    return Ok(None);
                }
                self.copy(file, to)?
            }
        };
        Ok((disk::stamp(path)? == Some(stamp)).then_some(digest))
    }

    pub fn compare(&self, watched: &WatchedFile, path: &Path) -> io::Result<Found> {
        self.heartbeat.beat();
        let Some(stamp) = disk::stamp(path)?.filter(|stamp| stamp.is_plain) else {
            return Ok(Found::Nothing);
        };
        if self.verified.borrow().get(&watched.id) == Some(&stamp) {
            return Ok(Found::Same);
        }
        Ok(match self.read(path, stamp, io::sink())? {
            None => Found::Changing,
            Some(digest) if digest != watched.digest => Found::Other(digest),
            Some(_) => {
                self.verified.borrow_mut().insert(watched.id, stamp);
                Found::Same
            }
        })
    }
}

/// What a path holds, compared with an watched.
#[derive(PartialEq)]
pub enum Found {
    Same,
    Other(String),
    Changing,
    Nothing,
}
