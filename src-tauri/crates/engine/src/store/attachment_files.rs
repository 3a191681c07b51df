//! Attachments' contents: one immutable file for each, named by its SHA-256.
//!
//! In a data folder, files are made and deleted only under the store's write lock. So no process
//! deletes a content that another is attaching.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use sqlx::{Connection, SqliteConnection};

use crate::base::prelude::*;
use crate::store::connection::options;
use crate::store::folder::{STORE_FILE, create_subfolder, is_data_folder, sync_folder};
use crate::store::tx::Tx;

pub(crate) const FOLDER: &str = "attachments";
/// Has the files that are being written. In a data folder it also has an empty file named after
/// each new content, since the commit that would name it may never come.
const INCOMING: &str = "incoming";

/// `folder` is a data folder, or one with backups.
pub(crate) fn path(folder: &Path, digest: &str) -> PathBuf {
    folder.join(FOLDER).join(digest.get(..2).unwrap_or_default()).join(digest)
}

pub(super) fn incoming(folder: &Path) -> PathBuf {
    folder.join(FOLDER).join(INCOMING)
}

/// Tells Worktray's folder of attachments from somebody's own of that name.
pub(crate) fn are_in(folder: &Path) -> bool {
    is_data_folder(folder) || incoming(folder).is_dir()
}

pub(crate) fn digest_of(content: &[u8]) -> String {
    format!("{:x}", Sha256::digest(content))
}

pub(super) fn is_digest(name: &str) -> bool {
    name.len() == 64 && name.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}

pub(crate) fn is_there(folder: &Path, digest: &str, bytes: i64) -> bool {
    path(folder, digest).metadata().is_ok_and(|file| file.len() == bytes as u64)
}

/// None if it is missing or damaged.
pub(crate) fn read(folder: &Path, digest: &str) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read(path(folder, digest)) {
        Ok(content) => Ok((digest_of(&content) == digest).then_some(content)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// The file appears only whole and on disk.
pub(crate) fn write(folder: &Path, digest: &str, content: &[u8]) -> io::Result<()> {
    write_at(folder, &path(folder, digest), content)
}

/// The same for any file that is one folder down in `attachments`.
pub(super) fn write_at(folder: &Path, file: &Path, content: &[u8]) -> io::Result<()> {
    let parent = file.parent().unwrap_or(folder);
    [&folder.join(FOLDER), &incoming(folder), parent].into_iter().try_for_each(create_subfolder)?;
    // Only its user can read a temporary file.
    let mut draft = tempfile::NamedTempFile::new_in(incoming(folder))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    sync_folder(parent);
    Ok(())
}

/// For a row that this commit adds. Gives the digest.
pub(crate) fn add(tx: &mut Tx, content: &[u8]) -> Result<String> {
    let (folder, digest) = (&tx.shared.folder, digest_of(content));
    let attempt = || {
        if read(folder, &digest)?.is_some() {
            // Whoever wrote it may have been killed before this.
            path(folder, &digest).parent().into_iter().for_each(sync_folder);
            return Ok(());
        }
        create_subfolder(&folder.join(FOLDER))?;
        create_subfolder(&incoming(folder))?;
        File::create(incoming(folder).join(&digest))?;
        sync_folder(&incoming(folder));
        write(folder, &digest, content)
    };
    attempt().map_err(|error: io::Error| Error::storage(format_args!("{error}.")))?;
    tx.changed_files.insert(digest.clone());
    Ok(digest)
}

/// For the contents of rows that this commit has deleted.
pub(crate) async fn discard(tx: &mut Tx, digests: Vec<String>) -> Result<()> {
    if digests.is_empty() {
        return Ok(());
    }
    let sql = "INSERT OR IGNORE INTO discarded_files SELECT value FROM json_each(?)";
    tx.execute(sql, [Json::of(&digests)]).await?;
    tx.changed_files.extend(digests);
    Ok(())
}

/// For contents that a snapshot names and whose files are gone: those that were not removed since.
pub(crate) async fn still_named(data_folder: &Path, digests: &[String]) -> Result<Vec<String>> {
    if digests.is_empty() {
        return Ok(Vec::new());
    }
    let mut store = SqliteConnection::connect_with(&options(&data_folder.join(STORE_FILE))).await?;
    let sql =
        "SELECT DISTINCT digest FROM attachments WHERE digest IN (SELECT value FROM json_each(?))";
    let named = sqlx::query_scalar(sql).bind(Json::of(&digests)).fetch_all(&mut store).await;
    store.close().await?;
    Ok(named?)
}
