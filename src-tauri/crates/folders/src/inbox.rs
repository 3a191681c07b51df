//! The files in the watched folder itself, and whether each is complete.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use worktray_engine::TRAYS;

use crate::context::{Context, Failure, Outcome, failed};
use crate::disk::{self, Stamp};
use crate::names;

const CANNOT_OPEN: &str = "The folder cannot be opened";
const LOOKS_UNMOUNTED: &str = "The folder is empty, without even \"done\", \"problem\" and \
                               \"results\". Its drive may not be connected. If it was emptied on \
                               purpose, make the folder \"done\" in it again.";

#[derive(Clone)]
pub struct ListedFile {
    pub path: PathBuf,
    /// As it is recorded.
    pub name: String,
    pub stamp: Stamp,
    pub first_seen: Instant,
    unchanged_since: Instant,
    has_owner: bool,
}

impl ListedFile {
    pub fn has_changed_for(&self, time: Duration) -> bool {
        self.unchanged_since - self.first_seen > time
    }
}

#[derive(Default)]
pub struct Inbox {
    seen: HashMap<OsString, ListedFile>,
}

pub enum Readiness {
    Complete,
    /// Nothing speaks against it but its age.
    Fresh,
    /// Continues a sentence that starts with its name.
    Held(&'static str),
}

impl Inbox {
    /// Oldest first. An error means that nothing can be concluded from a file's absence.
    pub fn list(&mut self, context: &Context) -> Outcome<Vec<ListedFile>> {
        let before = std::mem::take(&mut self.seen);
        let entries = context.folder().read_dir().map_err(failed(CANNOT_OPEN))?;
        let all: Result<HashSet<_>, _> = entries.map(|it| it.map(|it| it.file_name())).collect();
        let all = all.map_err(failed(CANNOT_OPEN))?;
        for name in all.iter().filter(|name| !names::is_ignored(name)) {
            context.heartbeat.beat();
            let path = context.folder().join(name);
            let stamp = disk::stamp(&path).map_err(failed(CANNOT_OPEN))?;
            let Some(stamp) = stamp.filter(|stamp| !stamp.is_folder) else { continue };
            let (now, before) = (Instant::now(), before.get(name));
            let owners = names::owners_of(&name.to_string_lossy());
            let file = ListedFile {
                path,
                name: names::tidy(name),
                stamp,
                first_seen: before.map_or(now, |it| it.first_seen),
                unchanged_since: before
                    .filter(|it| it.stamp == stamp)
                    .map_or(now, |it| it.unchanged_since),
                has_owner: owners.into_iter().any(|owner| all.contains(&OsString::from(owner))),
            };
            self.seen.insert(name.clone(), file);
        }
        keep_trays(context, !self.seen.is_empty())?;
        let mut files: Vec<_> = self.seen.values().cloned().collect();
        files.sort_by(|a, b| (a.stamp.modified, &a.path).cmp(&(b.stamp.modified, &b.path)));
        Ok(files)
    }

    /// The next file of its name starts afresh.
    pub fn forget(&mut self, file: &ListedFile) {
        self.seen.remove(file.path.file_name().unwrap_or_default());
    }
}

/// Tells whether a file is complete. It asks the system for writers once, and only if it must.
pub fn readiness(
    context: &Context,
    quiet: Duration,
    quiet_if_unended: Duration,
) -> impl Fn(&ListedFile) -> Readiness + use<> {
    let folder = context.folder().to_owned();
    let being_written = LazyCell::new(move || disk::being_written(&folder));
    // Not the time of each judgement, at which the listing may be long out of date.
    let listed = Instant::now();
    move |file: &ListedFile| {
        let unchanged = listed.saturating_duration_since(file.unchanged_since);
        if !file.stamp.is_plain {
            Readiness::Held("is a link, not a file")
        } else if file.stamp.bytes == 0 {
            Readiness::Held("is empty")
        } else if file.has_owner {
            Readiness::Held("is open in a program, or one has left its lock file beside it")
        } else if unchanged < quiet {
            Readiness::Fresh
        } else if being_written.contains(&file.path) || disk::is_locked(&file.path) {
            Readiness::Held("is in use by another program")
        } else if unchanged < quiet_if_unended && ends_inside_a_line(&file.path).unwrap_or(false) {
            Readiness::Fresh
        } else {
            Readiness::Complete
        }
    }
}

/// False for a workbook, whose reader notices a missing end. A file that cannot be read is reported when it is taken.
fn ends_inside_a_line(path: &Path) -> io::Result<bool> {
    let (mut file, mut start, mut end) = (File::open(path)?, Vec::new(), Vec::new());
    (&file).take(8).read_to_end(&mut start)?;
    file.seek(SeekFrom::End(-(start.len().min(2) as i64)))?;
    file.take(2).read_to_end(&mut end)?;
    // UTF-16 may have a zero after it, and programs of the DOS era end with a mark of their own.
    let is_ended = matches!(end[..], [.., b'\n' | b'\r' | 0x1A] | [b'\n' | b'\r', 0]);
    Ok(!is_ended && !worktray_sheets::is_workbook(&start))
}

/// Makes the trays that are missing, unless the folder looks like a mount point without its share.
fn keep_trays(context: &Context, has_files: bool) -> Outcome {
    let mut missing = Vec::new();
    for name in TRAYS {
        match disk::stamp(&context.folder().join(name)).map_err(failed(CANNOT_OPEN))? {
            None => missing.push(name),
            Some(found) if found.is_folder => {}
            Some(_) => {
                let why = format!("\"{name}\" in it is a file or a link, and must be a folder.");
                return Err(Failure::Folder(why));
            }
        }
    }
    if missing.len() == TRAYS.len() && !has_files {
        return Err(Failure::Folder(LOOKS_UNMOUNTED.into()));
    }
    for name in missing {
        context.check_running()?;
        let made = std::fs::create_dir(context.folder().join(name));
        made.map_err(failed(format_args!("The folder \"{name}\" cannot be made in it")))?;
    }
    Ok(())
}

/// A file that is missing has gone only if its folder has not.
pub fn must_be_there(context: &Context, tray: &str) -> Outcome {
    context.folder().join(tray).metadata().map(drop).map_err(failed(CANNOT_OPEN))
}
