//! Telling a chosen backup folder from the empty place that its disk leaves when it is unmounted.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::store::copies::is_backup_name;
use crate::store::folder::{create_subfolder, off_thread};
use crate::store::prelude::*;

const MARKER: &str = "worktray-backups.txt";
const MARKER_TEXT: &str = "Worktray keeps backups in this folder. Leave this file here: it shows that the disk is connected.\r\n";
/// Every other change waits meanwhile.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// The only time that the folder is made, since a person has just said where it is.
pub(super) async fn choose(folder: PathBuf) -> Result<()> {
    let name = folder.display().to_string();
    let marked = off_thread(move || create_subfolder(&folder).and_then(|()| mark(&folder)));
    let marked = tokio::time::timeout(LONGEST_WAIT, marked).await;
    marked.unwrap_or_else(|_| Err(io::Error::other("it does not answer"))).map_err(|error| {
        Error::invalid("backup_folder", format!("Backups cannot be kept in {name}: {error}."))
    })
}

/// A folder that an earlier version used has no marker, and is known by its backups.
pub(super) fn must_be_there(folder: &Path) -> io::Result<()> {
    if folder.join(MARKER).is_file() {
        return Ok(());
    }
    let how = match folder.read_dir() {
        Ok(entries) => {
            if entries.flatten().any(|it| is_backup_name(&it.file_name().to_string_lossy())) {
                return mark(folder);
            }
            format!("it has neither {MARKER} nor any backup")
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => "it is not there".into(),
        Err(error) => return Err(error),
    };
    Err(io::Error::other(format!(
        "{how}, so its disk seems not to be connected or mounted. Connect it, or choose the folder \
         again in Settings"
    )))
}

fn mark(folder: &Path) -> io::Result<()> {
    match folder.join(MARKER) {
        marker if marker.is_file() => Ok(()),
        marker => std::fs::write(marker, MARKER_TEXT),
    }
}
