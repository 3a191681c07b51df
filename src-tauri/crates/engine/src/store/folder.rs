//! The data folder and the lock files in it.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::base::prelude::*;

pub(crate) const HOST_LOCK: &str = "host.lock";
pub const STORE_FILE: &str = "worktray.db";
/// Shared by all who have the store open, so that a restore can tell when nobody has.
pub(crate) const IN_USE_LOCK: &str = "in-use.lock";
/// Held while the store is opened. It is not empty once the folder has had a store.
pub(crate) const MIGRATE_LOCK: &str = "migrate.lock";
/// Begins the name of a folder that keeps a store which was replaced.
pub(super) const REPLACED: &str = "replaced-";
/// The endings of the files that SQLite keeps beside a database.
pub(crate) const COMPANIONS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Creates a folder that only its user can open. On Windows, a user's own folders are so already.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    private_folders().recursive(true).create(folder)
}

/// The same, but never its parent: a data folder or a disk that has gone must not be made again.
pub fn create_subfolder(folder: &Path) -> io::Result<()> {
    match private_folders().create(folder) {
        Err(_) if folder.is_dir() => Ok(()),
        created => created.map(|()| folder.parent().into_iter().for_each(sync_folder)),
    }
}

fn private_folders() -> DirBuilder {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

pub(crate) fn is_data_folder(folder: &Path) -> bool {
    [STORE_FILE, MIGRATE_LOCK].iter().any(|name| folder.join(name).exists())
}

/// Tells a file from another that takes its name. It opens nothing: on POSIX, closing any handle of
/// the store would drop this process's locks.
#[derive(PartialEq)]
pub(super) struct FileId {
    created: Option<std::time::SystemTime>,
    /// Windows lets nobody delete or replace a store that is open.
    #[cfg(unix)]
    inode: u64,
}

impl FileId {
    pub fn of(file: &Path) -> io::Result<Self> {
        file.metadata().map(|found| Self {
            created: found.created().ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&found),
        })
    }
}

/// For work on files that may be large or far away.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// Joins those who have the store open, once no restore is under way.
pub(super) async fn share(folder: &Path) -> Result<File> {
    let path = folder.join(IN_USE_LOCK);
    let unusable = |error| Error::storage(format_args!("{}: {error}", folder.display()));
    create_folder(folder).map_err(unusable)?;
    let lock = lock_file(&path).map_err(unusable)?;
    tokio::task::spawn_blocking(move || lock.lock_shared().map(|()| lock))
        .await
        .map_err(Error::storage)?
        .map_err(unusable)
}

/// Refuses a network drive, and waits for the turn to migrate the store.
pub(super) async fn prepare_and_lock(folder: &Path) -> io::Result<File> {
    if is_on_network(folder)? {
        return Err(io::Error::other(
            "the folder is on a network drive, where SQLite cannot keep two programs from \
             damaging the store. Set WORKTRAY_HOME to a folder on this computer.",
        ));
    }
    wait_for_lock(folder.join(MIGRATE_LOCK)).await
}

pub(crate) async fn wait_for_lock(path: PathBuf) -> io::Result<File> {
    off_thread(move || {
        let lock = lock_file(&path)?;
        lock.lock().map(|()| lock)
    })
    .await
}

/// None if the folder cannot be read.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// Puts a folder's renames on disk, where the system has a way to ask for that.
pub(super) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Replaces a small file whole. It is on disk afterwards, and only its user can read it.
pub(crate) fn write_private(file: &Path, content: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    io::Write::write_all(&mut draft, content).and_then(|()| draft.as_file().sync_all())?;
    draft.persist(file)?;
    sync_folder(folder);
    Ok(())
}

/// Takes a lock unless somebody has it. The system frees it when its process ends, however it ends.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = lock_file(path).map_err(Error::storage)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(std::fs::TryLockError::WouldBlock) => Ok(None),
        Err(std::fs::TryLockError::Error(error)) => Err(Error::storage(error)),
    }
}

/// Opens a file that is there only to be locked.
pub fn lock_file(path: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).read(true).write(true).open(path)
}

#[cfg(target_os = "linux")]
fn is_on_network(folder: &Path) -> io::Result<bool> {
    // NFS, SMB, CIFS and SMB2, as listed in statfs(2).
    const NETWORK: [u32; 4] = [0x6969, 0x517B, 0xFF53_4D42, 0xFE53_4D42];
    Ok(NETWORK.contains(&(nix::sys::statfs::statfs(folder)?.filesystem_type().0 as u32)))
}

#[cfg(target_os = "macos")]
fn is_on_network(folder: &Path) -> io::Result<bool> {
    let system = nix::sys::statfs::statfs(folder)?;
    Ok(["nfs", "smbfs", "afpfs", "webdav"].contains(&system.filesystem_type_name()))
}

#[cfg(windows)]
fn is_on_network(folder: &Path) -> io::Result<bool> {
    // A mapped drive letter resolves to its share.
    Ok(folder.canonicalize()?.to_string_lossy().starts_with(r"\\?\UNC\"))
}
