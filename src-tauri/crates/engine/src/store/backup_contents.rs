//! Attachments' contents in backups: inside the file, or once each in `attachments` beside a series.
//!
//! SQLite must not run on a share, so a backup's header has the number of a plain list of what it
//! needs. That holds under any name, and for backups of other installations in the same folder.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::base::prelude::*;
use crate::store::attachment_files::{self, FOLDER, incoming, is_digest};
use crate::store::connection::options;
use crate::store::folder::{
    REPLACED, create_subfolder, is_data_folder, lock_file, names_in, off_thread, sync_folder,
};

/// As a database's `application_id`, it says that its `user_version` is the number of a list.
const HAS_LIST: [u8; 4] = *b"Wtry";
const LISTS: &str = "lists";
/// Shared while backups are written, and held alone while contents are deleted.
const LOCK: &str = "attachments.lock";

const NOT_CARRIED: &str = "SELECT DISTINCT digest, bytes FROM attachments
                           WHERE digest NOT IN (SELECT digest FROM carried_files)";

/// A backup folder in which nothing is deleted while this lasts.
pub(super) struct Beside {
    folder: PathBuf,
    _lock: File,
}

impl Beside {
    /// None if a backup there must carry its contents: `attachments` is a store's own, or another user's.
    pub async fn series_in(folder: &Path) -> io::Result<Option<Self>> {
        let folder = folder.to_owned();
        let joined = off_thread(move || {
            if is_data_folder(&folder) {
                return Ok(None);
            }
            create_subfolder(&folder.join(FOLDER))?;
            create_subfolder(&incoming(&folder))?;
            let lock = lock_file(&folder.join(FOLDER).join(LOCK))?;
            // Where locks do not work, nothing is ever deleted.
            let _ = lock.lock_shared();
            Ok(Some(Self { folder, _lock: lock }))
        });
        match joined.await {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            joined => joined,
        }
    }
}

/// The digests and sizes of the contents that a copy names and does not carry.
pub(super) async fn needed(copy: &mut SqliteConnection) -> Result<Vec<(String, i64)>> {
    Ok(sqlx::query_as(NOT_CARRIED).fetch_all(copy).await?)
}

/// Puts the contents into the copy, or beside it. Gives how many the data folder has lost.
pub(super) async fn keep(
    copy: &mut SqliteConnection,
    contents: Vec<(String, i64)>,
    data_folder: &Path,
    beside: Option<&Beside>,
) -> Result<u32> {
    let (mut list, mut absent) = (String::new(), Vec::new());
    for (digest, bytes) in contents {
        list.extend([&digest, "\n"]);
        let is_kept = match beside {
            Some(beside) => copy_once(data_folder, &beside.folder, &digest, bytes).await?,
            None => carry(copy, data_folder, &digest).await?,
        };
        absent.extend((!is_kept).then_some(digest));
    }
    let lost = attachment_files::still_named(data_folder, &absent).await?;
    // The others were removed after the snapshot, and a restored store must not miss them.
    let sql = "DELETE FROM attachments WHERE digest IN (SELECT value FROM json_each(?)
                                                 EXCEPT SELECT value FROM json_each(?))";
    sqlx::query(sql).bind(Json::of(&absent)).bind(Json::of(&lost)).execute(&mut *copy).await?;
    let (mut mark, mut number) = (0, 0);
    if let Some(folder) = beside.map(|it| it.folder.clone()) {
        (mark, number) = (i32::from_be_bytes(HAS_LIST), rand::random_range(1..=i32::MAX));
        let file = list_file(&folder, number);
        let written =
            off_thread(move || attachment_files::write_at(&folder, &file, list.as_bytes()));
        written.await.map_err(not_copied)?;
    }
    let sql = format!("PRAGMA application_id = {mark}; PRAGMA user_version = {number}");
    sqlx::query(AssertSqlSafe(sql)).execute(copy).await?;
    Ok(lost.len() as u32)
}

fn not_copied(error: io::Error) -> Error {
    Error::new(Code::Storage, format!("an attachment could not be copied: {error}."))
}

fn list_file(folder: &Path, number: i32) -> PathBuf {
    folder.join(FOLDER).join(LISTS).join(number.to_string())
}

async fn copy_once(from: &Path, to: &Path, digest: &str, bytes: i64) -> Result<bool> {
    let (from, to, digest) = (from.to_owned(), to.to_owned(), digest.to_owned());
    let copied = off_thread(move || {
        Ok(attachment_files::is_there(&to, &digest, bytes) || copy_content(&from, &to, &digest)?)
    });
    copied.await.map_err(not_copied)
}

/// False if it is missing or damaged.
fn copy_content(from: &Path, to: &Path, digest: &str) -> io::Result<bool> {
    let Some(content) = attachment_files::read(from, digest)? else { return Ok(false) };
    attachment_files::write(to, digest, &content).map(|()| true)
}

async fn carry(copy: &mut SqliteConnection, data_folder: &Path, digest: &str) -> Result<bool> {
    let (folder, name) = (data_folder.to_owned(), digest.to_owned());
    let content = off_thread(move || attachment_files::read(&folder, &name)).await;
    let Some(content) = content.map_err(not_copied)? else { return Ok(false) };
    let insert = sqlx::query("INSERT INTO carried_files VALUES (?, ?)");
    insert.bind(digest).bind(content).execute(copy).await?;
    Ok(true)
}

/// Deletes the contents that no backup in the folder needs. Whatever cannot be read stops it.
pub(crate) fn delete_unused(folder: &Path) -> io::Result<()> {
    if is_data_folder(folder) || !attachment_files::are_in(folder) {
        return Ok(());
    }
    let lock = lock_file(&folder.join(FOLDER).join(LOCK))?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    let (mut lists, mut used) = (HashSet::new(), HashSet::new());
    for entry in folder.read_dir()? {
        let Some(number) = list_of(&entry?.path())? else { continue };
        let list = list_file(folder, number);
        used.extend(std::fs::read_to_string(&list)?.lines().map(str::to_owned));
        lists.insert(list);
    }
    for name in names_in(&folder.join(FOLDER)) {
        let part = folder.join(FOLDER).join(&name);
        for file_name in names_in(&part) {
            let file = part.join(&file_name);
            let is_unused = match name == LISTS {
                true => file_name.parse::<i32>().is_ok() && !lists.contains(&file),
                false => is_digest(&file_name) && !used.contains(&file_name),
            };
            if is_unused || part == incoming(folder) {
                std::fs::remove_file(file)?;
            }
        }
    }
    Ok(())
}

/// The number of its list, if the file is a backup with one.
fn list_of(file: &Path) -> io::Result<Option<i32>> {
    if !file.extension().is_some_and(|it| it.eq_ignore_ascii_case("db")) || file.is_dir() {
        return Ok(None);
    }
    let mut header = Vec::new();
    File::open(file)?.take(72).read_to_end(&mut header)?;
    let word = |at: usize| header.get(at..)?.first_chunk::<4>().copied();
    Ok(word(60).filter(|_| word(68) == Some(HAS_LIST)).map(i32::from_be_bytes))
}

/// Gives a store that is being restored its files. Those that are nowhere to be had stay missing.
pub(crate) async fn bring_back(staged: &Path, backup: &Path, data_folder: &Path) -> Result<()> {
    let mut store = SqliteConnection::connect_with(&options(staged)).await?;
    let contents = needed(&mut store).await;
    store.close().await?;
    let [staged, backup, data_folder] = [staged, backup, data_folder].map(Path::to_owned);
    let contents = contents?;
    let brought = off_thread(move || {
        let (backups, to) = (backup.canonicalize()?.with_file_name(""), staged.with_file_name(""));
        let replaced = names_in(&data_folder).into_iter().filter(|it| it.starts_with(REPLACED));
        let mut local = Vec::from_iter(replaced.map(|name| data_folder.join(name)));
        local.insert(0, data_folder);
        for (digest, _) in &contents {
            if !local.iter().any(|from| link(from, &to, digest).unwrap_or(false)) {
                copy_content(&backups, &to, digest)?;
            }
        }
        names_in(&to.join(FOLDER)).iter().for_each(|name| sync_folder(&to.join(FOLDER).join(name)));
        Ok(())
    });
    brought.await.map_err(|error| {
        Error::new(Code::Storage, format!("Nothing was restored: {}", not_copied(error)))
    })
}

/// A second name takes no room, where the disk has such names.
fn link(from: &Path, to: &Path, digest: &str) -> io::Result<bool> {
    let Some(content) = attachment_files::read(from, digest)? else { return Ok(false) };
    let file = attachment_files::path(to, digest);
    [to.join(FOLDER), file.with_file_name("")].iter().try_for_each(|it| create_subfolder(it))?;
    std::fs::hard_link(attachment_files::path(from, digest), file)
        .or_else(|_| attachment_files::write(to, digest, &content))
        .map(|()| true)
}
