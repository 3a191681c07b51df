//! Files by id. The window and browsers never name a path: only the command line does.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use ts_rs::TS;
use worktray_engine::{Code, Error, Result, try_lock};

/// In the data folder, for pasted rows and what browsers send and fetch. Its users share the lock.
const FOLDER: &str = "transfers";
const LOCK: &str = "transfers.lock";
/// As long as a session that is not used.
const KEPT: Duration = Duration::from_secs(4 * 3_600);
/// Beyond either, those of a person's files that were used least recently go.
const FILES_EACH: usize = 100;
const BYTES_EACH: u64 = 2 << 30;
/// File systems take 255.
const NAME_BYTES: usize = 240;

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct PickedFile {
    /// What an operation takes as its `file`.
    pub id: String,
    pub name: String,
}

/// A file is one to read from or one to write to, never both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// Keep it for as long as its path is in use.
pub struct Located {
    pub path: PathBuf,
    pub name: String,
    /// Removed with the last user of a file that is only passing through.
    _folder: Option<TempDir>,
}

struct Entry {
    owner: Option<i64>,
    access: Access,
    used: Instant,
    bytes: u64,
    file: Arc<Located>,
}

/// The files that people have picked at one door, each known only to its owner's account.
pub struct PickedFiles {
    data_folder: PathBuf,
    /// In order of last use.
    entries: Mutex<IndexMap<String, Entry>>,
    in_use: Mutex<Option<File>>,
}

impl PickedFiles {
    /// Also removes what a program that was killed has left behind.
    pub fn open(data_folder: &Path) -> Arc<Self> {
        let left = data_folder.join(FOLDER);
        if left.exists()
            && let Ok(Some(_alone)) = try_lock(&data_folder.join(LOCK))
        {
            let _ = std::fs::remove_dir_all(left);
        }
        let (entries, in_use) = Default::default();
        Arc::new(Self { data_folder: data_folder.to_owned(), entries, in_use })
    }

    fn entries(&self) -> MutexGuard<'_, IndexMap<String, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives an id to a place on the workstation.
    pub fn register(&self, owner: Option<i64>, access: Access, path: PathBuf) -> PickedFile {
        let name = crate::files::name_of(&path);
        self.insert(owner, access, Located { path, name, _folder: None })
    }

    /// Gives an id to a new place, for pasted rows or a file that a browser will send or fetch.
    pub fn reserve(&self, owner: Option<i64>, access: Access, name: &str) -> Result<PickedFile> {
        let folder = self.new_folder().map_err(|error| unkept(&error))?;
        let name = plain_name(name);
        let path = folder.path().join(&name);
        Ok(self.insert(owner, access, Located { path, name, _folder: Some(folder) }))
    }

    fn new_folder(&self) -> std::io::Result<TempDir> {
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        if in_use.is_none() {
            let mut options = File::options();
            options.create(true).truncate(false).read(true).write(true);
            let lock = options.open(self.data_folder.join(LOCK))?;
            lock.lock_shared()?;
            *in_use = Some(lock);
        }
        worktray_engine::create_subfolder(&self.data_folder.join(FOLDER))?;
        TempDir::new_in(self.data_folder.join(FOLDER))
    }

    fn insert(&self, owner: Option<i64>, access: Access, file: Located) -> PickedFile {
        let picked = PickedFile { id: uuid::Uuid::new_v4().to_string(), name: file.name.clone() };
        let entry = Entry { owner, access, used: Instant::now(), bytes: 0, file: Arc::new(file) };
        self.entries().insert(picked.id.clone(), entry);
        self.keep_within_limits(owner);
        picked
    }

    pub fn locate(&self, owner: Option<i64>, access: Access, id: &str) -> Result<Arc<Located>> {
        let mut entries = self.entries();
        let found = entries.get_full_mut(id);
        let found = found.filter(|(.., entry)| (entry.owner, entry.access) == (owner, access));
        let (place, _, entry) = found.ok_or_else(unknown)?;
        entry.used = Instant::now();
        let (file, last) = (entry.file.clone(), entries.len() - 1);
        entries.move_index(place, last);
        Ok(file)
    }

    /// Counts a file's size against its owner's share. Fails if the file has had to make room.
    pub fn note_size(&self, id: &str, bytes: u64) -> Result<()> {
        let owner = self.entries().get_mut(id).map(|entry| {
            (entry.bytes, entry.used) = (bytes, Instant::now());
            entry.owner
        });
        self.keep_within_limits(owner.ok_or_else(unknown)?);
        Ok(())
    }

    fn keep_within_limits(&self, owner: Option<i64>) {
        let (mut count, mut bytes, mut surplus) = (0, 0, Vec::new());
        for (id, entry) in self.entries().iter().rev().filter(|(_, entry)| entry.owner == owner) {
            (count, bytes) = (count + 1, bytes + entry.bytes);
            if count > FILES_EACH || count > 1 && bytes > BYTES_EACH {
                surplus.push(id.clone());
            }
        }
        surplus.iter().for_each(|id| self.discard(id));
    }

    pub fn discard(&self, id: &str) {
        let entry = self.entries().shift_remove(id);
        // Only now, since removing a large file takes a while.
        drop(entry);
    }

    /// Discards the files that have not been used for hours.
    pub fn expire(&self, now: Instant) {
        let is_old = |entry: &Entry| now.duration_since(entry.used) >= KEPT;
        let old: Vec<_> =
            self.entries().iter().filter(|(_, it)| is_old(it)).map(|(id, _)| id.clone()).collect();
        old.iter().for_each(|id| self.discard(id));
    }
}

pub(crate) fn unknown() -> Error {
    Error::new(Code::NotFound, "That file is not available any more. Choose it again.").at("file")
}

/// By its kind, since the error's own words may name the place.
pub fn unkept(error: &std::io::Error) -> Error {
    Error::new(Code::Storage, format!("The workstation cannot keep the file: {}.", error.kind()))
}

/// As close to a browser's name for a file as can be the name of one here, and never a path.
fn plain_name(name: &str) -> String {
    let forbidden = if cfg!(windows) { r#"/\<>:"|?*"# } else { r"/\" };
    let name = name.replace(|c: char| c.is_control() || forbidden.contains(c), "_");
    let name = name.trim_start().trim_end_matches(['.', ' ']);
    let (stem, extension) = match name.rfind('.') {
        Some(dot) if name.len() - dot < NAME_BYTES / 2 => name.split_at(dot),
        _ => (name, ""),
    };
    let stem = &stem[..stem.floor_char_boundary(NAME_BYTES - extension.len())];
    let first = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = matches!(
        first.trim_end_matches(char::is_numeric),
        "CON" | "CONIN$" | "CONOUT$" | "PRN" | "AUX" | "NUL" | "COM" | "LPT"
    );
    let prefix = if name.is_empty() || cfg!(windows) && is_device { "_" } else { "" };
    format!("{prefix}{stem}{extension}")
}
