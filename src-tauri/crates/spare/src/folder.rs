//! The spare's folder. Only whole files are written there, and SQLite never runs on it.
//!
//! `owners/TERM` says which computer writes `segments/TERM/NUMBER`. A recovery begins the next
//! term, so a computer that comes back can tell, and can spoil nothing before it does.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::segment::{self, Head, Opened};
use crate::{Error, Key, Millis, Position, Result};

pub const FOLDER_NAME: &str = "worktray-spare";
const OWNERS: &str = "owners";
const SEGMENTS: &str = "segments";
const FILES: &str = "files";
const KEEP: &str = "keep.txt";
const MOVED: &str = "moved.txt";
const SEGMENTS_TRIED: usize = 10;
const UNFINISHED: &str = "unfinished";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Owner {
    pub computer: String,
    pub since: Millis,
}

#[derive(Clone)]
pub struct Folder {
    root: PathBuf,
    key: Key,
}

impl Folder {
    /// `chosen` may hold other things too. It touches nothing.
    pub fn within(chosen: &Path, key: Key) -> Self {
        let root = if chosen.ends_with(FOLDER_NAME) {
            chosen.to_owned()
        } else {
            chosen.join(FOLDER_NAME)
        };
        Self { root, key }
    }

    pub fn create(&self) -> io::Result<()> {
        fs::create_dir_all(self.root.join(OWNERS))
    }

    /// The newest term, once the key has been found to fit.
    pub fn term(&self) -> Result<u64> {
        let (owned, written) = (numbers_in(&self.root.join(OWNERS))?, self.terms()?);
        let term = *owned.last().max(written.last()).ok_or(Error::Absent)?;
        // No one small file decides, since it may be lost or damaged.
        let mut is_anothers = false;
        let mut opens = |read: Result<()>| {
            is_anothers |= matches!(read, Err(Error::WrongKey));
            unless_damaged(read).map(|read| read.is_some())
        };
        if opens(self.owner(term).map(drop))? {
            return Ok(term);
        }
        for earlier in written.into_iter().rev() {
            for number in self.segments(earlier)?.into_iter().rev().take(SEGMENTS_TRIED) {
                if opens(self.segment(earlier, number).map(drop))? {
                    return Ok(term);
                }
            }
        }
        if is_anothers { Err(Error::WrongKey) } else { Ok(term) }
    }

    /// Of two computers that begin the same term, one fails.
    pub fn begin_term(&self, term: u64, computer: &str) -> Result<()> {
        let owner = Owner { computer: computer.into(), since: crate::now() };
        let owner = serde_json::to_vec(&owner).map_err(io::Error::other)?;
        let _ = fs::create_dir(self.root.join(OWNERS));
        let file = File::create_new(self.owner_file(term)).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Error::TakenOver(self.owner(term).ok()),
            _ => error.into(),
        })?;
        self.key.encrypt(&[&owner], &file)?;
        Ok(file.sync_all().map(|()| sync_folder(&self.root.join(OWNERS)))?)
    }

    /// Whether this term is still the newest. An unmounted disk looks like an empty folder.
    pub fn must_be_owned_in(&self, term: u64) -> Result<()> {
        let has_begun = |term| -> io::Result<bool> {
            Ok(self.owner_file(term).try_exists()? || self.term_folder(term).try_exists()?)
        };
        if has_begun(term + 1)? {
            return Err(Error::TakenOver(self.owner(self.term()?).ok()));
        }
        has_begun(term)?.then_some(()).ok_or(Error::Absent)
    }

    fn owner_file(&self, term: u64) -> PathBuf {
        self.root.join(OWNERS).join(term.to_string())
    }

    fn owner(&self, term: u64) -> Result<Owner> {
        let text = self.read(&self.owner_file(term))?;
        Ok(serde_json::from_slice(&text).map_err(io::Error::other)?)
    }

    fn term_folder(&self, term: u64) -> PathBuf {
        self.root.join(SEGMENTS).join(term.to_string())
    }

    fn segment_file(&self, term: u64, number: u64) -> PathBuf {
        self.term_folder(term).join(format!("{number:010}"))
    }

    /// The terms that have segments, and the numbers of one's segments, oldest first.
    pub(crate) fn terms(&self) -> io::Result<Vec<u64>> {
        numbers_in(&self.root.join(SEGMENTS))
    }

    pub(crate) fn segments(&self, term: u64) -> io::Result<Vec<u64>> {
        numbers_in(&self.term_folder(term))
    }

    /// That of the newest segment that can be read.
    pub fn position(&self, term: u64) -> Result<Option<Position>> {
        for number in self.segments(term)?.into_iter().rev() {
            if let Some(newest) = unless_damaged(self.segment(term, number))? {
                return Ok(Some(newest.head.position));
            }
        }
        Ok(None)
    }

    /// Its term and number.
    pub fn newest_segment(&self) -> Result<Option<(u64, u64)>> {
        let Some(term) = self.terms()?.pop() else { return Ok(None) };
        Ok(self.segments(term)?.pop().map(|number| (term, number)))
    }

    pub(crate) fn segment(&self, term: u64, number: u64) -> Result<Opened> {
        Opened::read(&self.key, number, File::open(self.segment_file(term, number))?)
    }

    pub(crate) fn add_segment(&self, term: u64, head: &Head, pages: &[u8]) -> io::Result<()> {
        let path = self.segment_file(term, head.number);
        if path.try_exists()? {
            return Err(io::Error::other("a copy of this data folder is writing to it too"));
        }
        write_whole(&path, |file| segment::write(&self.key, head, pages, file))
    }

    /// With the segments of all earlier terms.
    pub(crate) fn delete_segments_before(&self, term: u64, number: u64) -> io::Result<()> {
        let older = self.segments(term)?.into_iter().take_while(|older| *older < number);
        older.map(|older| self.segment_file(term, older)).try_for_each(fs::remove_file)?;
        let earlier = self.terms()?.into_iter().take_while(|earlier| *earlier < term);
        let earlier = earlier.map(|earlier| self.term_folder(earlier));
        earlier.filter(|folder| !folder.join(KEEP).exists()).try_for_each(fs::remove_dir_all)
    }

    /// For a recovery that could not use all segments: the missing ones may yet turn up.
    pub fn keep_segments(&self) -> Result<()> {
        let note = "These segments have changes that a recovery could not use. Delete this folder once they are given up.";
        Ok(self
            .terms()?
            .into_iter()
            .try_for_each(|it| fs::write(self.term_folder(it).join(KEEP), note))?)
    }

    /// Says in a spare that is no longer kept where its successor is, or takes that back.
    pub fn note_move(&self, to: Option<&Path>) -> io::Result<()> {
        match to {
            Some(to) => fs::write(self.root.join(MOVED), to.to_string_lossy().as_bytes()),
            None => fs::remove_file(self.root.join(MOVED)).or_else(|it| unless_missing(it, ())),
        }
    }

    pub fn must_not_have_moved(&self) -> Result<()> {
        let note = self.root.join(MOVED);
        fs::read_to_string(&note).map_or(Ok(()), |to| Err(Error::Moved { to, note }))
    }

    /// What the spare calls a file.
    pub(crate) fn alias(&self, name: &str) -> String {
        self.key.disguise(name)
    }

    fn file_path(&self, alias: &str) -> PathBuf {
        self.root.join(FILES).join(alias.get(..2).unwrap_or_default()).join(alias)
    }

    pub(crate) fn aliases(&self) -> io::Result<HashSet<String>> {
        let (files, mut aliases) = (self.root.join(FILES), HashSet::new());
        for group in names_in(&files)?.into_iter().filter(|name| name.len() == 2) {
            let names = names_in(&files.join(&group))?;
            aliases.extend(names.into_iter().filter(|name| name.starts_with(&group)));
        }
        Ok(aliases)
    }

    pub(crate) fn add_file(&self, alias: &str, content: &[u8]) -> io::Result<()> {
        write_whole(&self.file_path(alias), |file| self.key.encrypt(&[content], file))
    }

    pub(crate) fn delete_file(&self, alias: &str) -> io::Result<()> {
        fs::remove_file(self.file_path(alias)).or_else(|error| unless_missing(error, ()))
    }

    /// None if it is missing or damaged.
    pub fn file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        unless_damaged(self.read(&self.file_path(&self.alias(name))))
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        self.key.decrypt(File::open(path)?)?.read_to_end(&mut content)?;
        Ok(content)
    }
}

/// Tells a file that is missing, torn or altered from a disk or network that fails for now.
pub(crate) fn unless_damaged<T>(read: Result<T>) -> Result<Option<T>> {
    use ErrorKind::{InvalidData, NotFound, UnexpectedEof};
    match read {
        Err(Error::WrongKey) => Ok(None),
        Err(Error::Io(it)) if matches!(it.kind(), InvalidData | NotFound | UnexpectedEof) => {
            Ok(None)
        }
        read => read.map(Some),
    }
}

fn unless_missing<T>(error: io::Error, instead: T) -> io::Result<T> {
    if error.kind() == ErrorKind::NotFound { Ok(instead) } else { Err(error) }
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    match folder.read_dir() {
        Ok(entries) => entries.map(|it| Ok(it?.file_name().to_string_lossy().into())).collect(),
        Err(error) => unless_missing(error, Vec::new()),
    }
}

fn numbers_in(folder: &Path) -> io::Result<Vec<u64>> {
    let mut numbers = Vec::from_iter(names_in(folder)?.iter().flat_map(|name| name.parse::<u64>()));
    numbers.retain(|number| *number > 0);
    numbers.sort_unstable();
    Ok(numbers)
}

/// The file appears only whole and on disk. It lies two folders below the root, which is never made here.
fn write_whole(
    path: &Path,
    write: impl FnOnce(BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let draft = path.with_file_name(UNFINISHED);
    let file = File::create(&draft).or_else(|error| {
        unless_missing(error, ())?;
        for folder in [2, 1].into_iter().flat_map(|up| path.ancestors().nth(up)) {
            let _ = fs::create_dir(folder);
        }
        path.ancestors().skip(2).take(2).for_each(sync_folder);
        File::create(&draft)
    })?;
    write(BufWriter::with_capacity(1 << 20, &file)).and_then(|()| file.sync_all())?;
    drop(file);
    fs::rename(draft, path).map(|()| path.parent().map_or((), sync_folder))
}

/// Where the system has a way to ask for that.
fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
