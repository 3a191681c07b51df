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
    /// When the folder was last begun afresh, so that no earlier status is taken for this spare's.
    pub since: Timestamp,
    /// The last event of each store that a backup was restored over.
    pub restored_over: Vec<i64>,
    pub is_on_data_disk: bool,
    /// The key has been saved or printed.
    pub has_sheet: bool,
}

impl Setup {
    /// A damaged file counts as none, and must not stop work.
    pub fn read(data: &Path) -> Result<Option<Self>> {
        match std::fs::read(data.join(WORKSHOP).join(FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            text => Ok(serde_json::from_slice(&text.map_err(Error::storage)?).ok()),
        }
    }

    pub fn is_damaged(data: &Path) -> bool {
        !Self::read(data).is_ok_and(|it| it.is_some()) && data.join(WORKSHOP).join(FILE).exists()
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

    pub fn place(&self) -> Place {
        (self.folder.clone(), self.term, self.since)
    }
}

pub(super) type Place = (PathBuf, u64, Timestamp);

/// Before a restore, so that the earlier state may be written over the spare.
pub(crate) fn note_restore(data: &Path, last_event: i64) -> Result<()> {
    let Some(mut setup) = Setup::read(data)? else { return Ok(()) };
    setup.restored_over.push(last_event);
    setup.save(data)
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
