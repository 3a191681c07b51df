//! Deleting the attachments' files that no row names.

use std::io;
use std::path::PathBuf;

use crate::store::attachment_files::{incoming, is_digest, path};
use crate::store::folder::{names_in, sync_folder};
use crate::store::prelude::*;

const FILES_PER_STEP: usize = 50;

/// Those that were discarded, and those of refused or killed adds.
pub(crate) async fn sweep(engine: &Engine) -> Result<()> {
    let actor = Actor::worktray_doing("deleting attachments' files");
    let sql = "SELECT digest FROM discarded_files";
    let mut names: Vec<String> = engine.quick_snapshot(&actor).await?.values(sql, ()).await?;
    names.extend(names_in(&incoming(engine.folder())));
    let mut outcome = Ok(());
    while !names.is_empty() {
        let few = names.split_off(names.len().saturating_sub(FILES_PER_STEP));
        let (later, deleted) = engine.step(&actor, async |tx, _| sweep_some(tx, few).await).await?;
        names.extend(later);
        outcome = outcome.and(deleted);
    }
    outcome.map_err(|error| {
        let message = format!(
            "An attachment's file could not be deleted yet, and Worktray will try again: {error}."
        );
        Error::new(Code::Storage, message)
    })
}

/// Gives the names that must wait for another commit. A file that cannot be deleted stays noted.
async fn sweep_some(tx: &mut Tx, names: Vec<String>) -> Result<(Vec<String>, io::Result<()>)> {
    // This commit may yet fail, and bring back a row that it has deleted.
    let (later, names): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| tx.changed_files.contains(name));
    let (folder, mut outcome) = (tx.shared.folder.clone(), Ok(()));
    for name in names {
        let sql = "SELECT 1 FROM attachments WHERE digest = ?";
        let is_unused = is_digest(&name) && !tx.exists(sql, [&name]).await?;
        let unused = is_unused.then(|| path(&folder, &name));
        match unused.into_iter().chain([incoming(&folder).join(&name)]).try_for_each(remove) {
            Ok(()) => tx.execute("DELETE FROM discarded_files WHERE digest = ?", [name]).await?,
            Err(error) => outcome = Err(error),
        }
    }
    Ok((later, outcome))
}

fn remove(file: PathBuf) -> io::Result<()> {
    match std::fs::remove_file(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map(|()| file.parent().into_iter().for_each(sync_folder)),
    }
}
