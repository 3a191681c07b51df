//! Which spare this data folder keeps. It is not in the store, so no backup or test copy has it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use worktray_spare::{Folder, Key};

use crate::store::folder::write_private;
use crate::store::prelude::*;

/// In the data folder.
pub(crate) const WORKSHOP: &str = "spare";
const FILE: &str = "setup.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Setup {
    pub folder: PathBuf,
    pub key: String,
    pub term: u64,
    /// How many backups have been restored over the store.
    pub restores: u64,
    pub is_on_data_disk: bool,
    /// The key has been saved or printed.
    pub has_sheet: bool,
}

impl Setup {
    pub fn read(data: &Path) -> Result<Option<Self>> {
        match std::fs::read(data.join(WORKSHOP).join(FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            text => serde_json::from_slice(&text.map_err(Error::storage)?).map_err(Error::storage),
        }
    }

    pub fn save(&self, data: &Path) -> Result<()> {
        let _ = std::fs::create_dir(data.join(WORKSHOP));
        write_private(&data.join(WORKSHOP).join(FILE), text_of(self).as_bytes())
            .map_err(Error::storage)
    }

    pub fn spare(&self) -> Result<Folder> {
        let key =
            Key::parse(&self.key).ok_or_else(|| Error::storage("the spare's key is damaged"))?;
        Ok(Folder::within(&self.folder, key))
    }

    pub fn place(&self) -> (PathBuf, u64) {
        (self.folder.clone(), self.term)
    }
}

/// Before a restore, so that the earlier state may be written over the spare.
pub(crate) fn note_restore(data: &Path) -> Result<()> {
    Setup::read(data)?.map_or(Ok(()), |it| Setup { restores: it.restores + 1, ..it }.save(data))
}

/// The spare stays as it is, and is no longer written to.
pub(crate) fn forget(data: &Path) -> Result<()> {
    match std::fs::remove_file(data.join(WORKSHOP).join(FILE)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::storage(error)),
        _ => Ok(()),
    }
}

/// For work on a share, which may never answer. None if it has not by then.
pub(super) async fn within<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (send, receive) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || drop(send.send(work())));
    tokio::time::timeout(patience, receive).await.ok()?.ok()
}

#[cfg(unix)]
pub(super) fn share_a_disk(one: &Path, other: &Path) -> bool {
    let device =
        |path: &Path| path.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::dev(&it));
    device(one) == device(other)
}

#[cfg(windows)]
pub(super) fn share_a_disk(one: &Path, other: &Path) -> bool {
    let drive = |path: &Path| Some(path.canonicalize().ok()?.iter().next()?.to_owned());
    drive(one) == drive(other)
}
