//! The files that nothing which a user saves may replace.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::store::attachment_files;
use crate::store::copies::is_backup_name;
use crate::store::folder::{COMPANIONS, STORE_FILE, is_data_folder};
use crate::store::prelude::*;
use crate::store::retirement;
use crate::store::sealing::SECRETS_KEY;
use crate::store::test_copy::TEST_COPY_NOTE;
use crate::upkeep::spare::setup::WORKSHOP;

/// In a data folder, besides the store's files and the locks.
const OWN_NAMES: [&str; 11] = [
    retirement::NOTE,
    TEST_COPY_NOTE,
    WORKSHOP,
    attachment_files::FOLDER,
    "authorities",
    "backups",
    "certificate.pem",
    "logs",
    SECRETS_KEY,
    "told-about-tray",
    "window.knock",
];

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";
/// Far enough to find a key that follows its certificates.
const BYTES_READ: u64 = 64 << 10;

/// Refuses a path that leads to a store, one of its files, a backup or a private key. It goes by
/// what is there, so it holds for any spelling of the path, and for other installations too.
pub fn check_destination(file: &Path) -> Result<()> {
    let as_named = with_real_folder(file);
    let by_name = [as_named, file.canonicalize().ok()].iter().flatten().find_map(|it| named(it));
    // In this order: closing any handle on the open store would drop this process's locks on it.
    let Some(what) = by_name.or_else(|| holding(file)) else { return Ok(()) };
    let message = format!("Cannot write {}: {what}. Choose another name.", file.display());
    Err(Error::invalid("file", message))
}

fn with_real_folder(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
}

/// As the most forgiving file system reads it: Windows also drops final dots and a stream's name.
fn plain_name(path: &Path) -> Option<String> {
    let name = fold(&path.file_name()?.to_string_lossy());
    Some(name.split(':').next()?.trim_end_matches(['.', ' ']).to_owned())
}

/// In a data folder, or beside backups.
fn is_among_attachments(path: &Path) -> bool {
    path.ancestors().skip(1).take(2).any(|folder| {
        plain_name(folder).is_some_and(|name| name == attachment_files::FOLDER)
            && folder.parent().is_some_and(attachment_files::are_in)
    })
}

fn named(path: &Path) -> Option<&'static str> {
    let (folder, name) = (path.parent()?, plain_name(path)?);
    let database = COMPANIONS.iter().find_map(|ending| name.strip_suffix(ending));
    let is_own = database.unwrap_or(&name) == STORE_FILE
        || name.ends_with(".lock")
        || OWN_NAMES.contains(&name.as_str());
    let is_log = name.starts_with("worktray.")
        && plain_name(folder).is_some_and(|name| name == "logs")
        && folder.parent().is_some_and(is_data_folder);
    let is_of_spare = plain_name(folder).is_some_and(|name| name == WORKSHOP)
        && folder.parent().is_some_and(is_data_folder)
        || folder
            .ancestors()
            .any(|it| plain_name(it).is_some_and(|name| name == worktray_spare::FOLDER_NAME));
    if is_log || is_of_spare || is_among_attachments(path) || is_own && is_data_folder(folder) {
        return Some("it is one of Worktray's own files");
    }
    // SQLite would take such a file for unfinished changes to the one that it is named after.
    let spelt = path.to_string_lossy();
    if database.is_some() && spelt.rsplit_once('-').is_some_and(|(of, _)| Path::new(of).is_file()) {
        return Some("that name belongs to the store or backup beside it");
    }
    is_backup_name(&name).then_some("that name is kept for Worktray's own backups")
}

fn holding(file: &Path) -> Option<&'static str> {
    let _found = file.metadata().ok().filter(|found| found.is_file())?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&_found) > 1 {
        return Some("it is a hard link, and may be one of Worktray's own files");
    }
    match start_of(file) {
        Ok(start) if start.starts_with(SQLITE_HEADER) => {
            Some("it is a backup or another database, which is never replaced")
        }
        Ok(start) => String::from_utf8_lossy(&start)
            .lines()
            .any(|line| {
                line.starts_with("-----BEGIN ") && line.ends_with("PRIVATE KEY-----")
                    || line.starts_with("AGE-SECRET-KEY-")
            })
            .then_some("it holds a private key"),
        Err(_) => Some("a file is there that cannot be read, and may be a backup"),
    }
}

fn start_of(file: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    std::fs::File::open(file)?.take(BYTES_READ).read_to_end(&mut start)?;
    Ok(start)
}
