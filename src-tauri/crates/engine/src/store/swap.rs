//! Exchanging the store's files for others, so that a kill at any point leaves one store whole.
//!
//! The new store is made ready in `restoring-…`. One rename makes that folder `replaced-TIME`, and
//! decides the exchange. Whoever comes next finishes it, or clears away an undecided one.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::time::{Clock, SystemClock};
use crate::store::attachment_files;
use crate::store::copies::{is_stamp, stamp};
use crate::store::folder::{
    COMPANIONS, REPLACED, STORE_FILE, create_folder, names_in, sync_folder,
};

const UNDECIDED: &str = "restoring-";
const RANDOM_CHARS: usize = 6;
const INCOMING: &str = "incoming.db";
const INCOMING_FILES: &str = "incoming-attachments";

pub(crate) struct Stage {
    undecided: TempDir,
    /// The name of the folder that will keep the replaced store.
    aside: String,
}

impl Stage {
    pub fn within(folder: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        let undecided = builder.prefix(UNDECIDED).rand_bytes(RANDOM_CHARS).tempdir_in(folder)?;
        create_folder(&undecided.path().join(REPLACED))?;
        Ok(Self { undecided, aside: format!("{REPLACED}{}", stamp(SystemClock.now())) })
    }

    /// Serves as a data folder while the new store is worked on. Its attachments go with the store.
    pub fn workshop(&self) -> &Path {
        self.undecided.path()
    }

    /// Where the finished store must be put, in one file.
    pub fn incoming(&self) -> PathBuf {
        self.undecided.path().join(REPLACED).join(INCOMING)
    }

    /// Gives the folder that will keep the replaced store.
    pub fn decide(self, folder: &Path) -> io::Result<PathBuf> {
        let ready = self.undecided.path().join(REPLACED);
        let aside = folder.join(&self.aside);
        let files = self.workshop().join(attachment_files::FOLDER);
        create_folder(&files)?;
        std::fs::rename(files, ready.join(INCOMING_FILES))?;
        sync_folder(&ready);
        std::fs::rename(ready, &aside)?;
        sync_folder(folder);
        Ok(aside)
    }
}

/// Only while no program has the store open, or after whoever has it open has done this.
pub(crate) fn finish_interrupted(folder: &Path) -> io::Result<()> {
    for name in names_in(folder) {
        let path = folder.join(&name);
        if name.strip_prefix(UNDECIDED).is_some_and(|rest| rest.len() == RANDOM_CHARS) {
            let _ = std::fs::remove_dir_all(path);
        } else if name.strip_prefix(REPLACED).is_some_and(is_stamp) && path.join(INCOMING).exists()
        {
            finish(folder, &path)?;
        }
    }
    Ok(())
}

/// The store's main file goes first, so that it is never there without its last commits.
pub(crate) fn finish(folder: &Path, aside: &Path) -> io::Result<()> {
    for ending in [""].iter().chain(&COMPANIONS) {
        let name = format!("{STORE_FILE}{ending}");
        if folder.join(&name).exists() {
            std::fs::rename(folder.join(&name), aside.join(&name))?;
        }
    }
    if aside.join(INCOMING_FILES).exists() {
        let files = folder.join(attachment_files::FOLDER);
        // This fails unless there is nothing to keep.
        let _ = std::fs::remove_dir(&files);
        if files.exists() {
            std::fs::rename(&files, aside.join(attachment_files::FOLDER))?;
        }
        std::fs::rename(aside.join(INCOMING_FILES), files)?;
    }
    [aside, folder].into_iter().for_each(sync_folder);
    std::fs::rename(aside.join(INCOMING), folder.join(STORE_FILE))?;
    [folder, aside].into_iter().for_each(sync_folder);
    // This fails unless there was nothing to keep.
    let _ = std::fs::remove_dir(aside);
    Ok(())
}

pub(crate) fn unfinished(error: &io::Error) -> String {
    format!(
        "a restore has begun, and will be finished once the store's files can be moved: {error}."
    )
}
