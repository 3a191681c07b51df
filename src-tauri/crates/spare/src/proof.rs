//! Proving that the spare can be restored, by doing it. Only then are old segments deleted.

use std::path::Path;

use rand::seq::SliceRandom;
use rusqlite::Connection;

use crate::mirror::Shared;
use crate::rebuild::{fault_in, latest};
use crate::{Error, Result};

/// Every file must be there. This much of them, chosen at random, is read as well.
const FILE_BYTES_READ: usize = 256 << 20;

/// What must be sent again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Damage {
    Pages,
    Files,
}

pub(crate) fn prove(shared: &Shared) -> Result<Option<Damage>> {
    let scratch = shared.source.workshop().join("proof");
    let _ = std::fs::remove_dir_all(&scratch);
    std::fs::create_dir(&scratch)?;
    let found = examine(shared, &scratch.join("database"));
    let _ = std::fs::remove_dir_all(&scratch);
    found
}

fn examine(shared: &Shared, file: &Path) -> Result<Option<Damage>> {
    let Shared { folder, term, source, .. } = shared;
    let rebuilt = match latest(folder, file, None, &|| !shared.is_stopping()) {
        Ok(rebuilt) if rebuilt.term == *term && !rebuilt.has_met_damage => rebuilt,
        Ok(_) | Err(Error::Damaged(_)) => return Ok(Some(Damage::Pages)),
        Err(error) => return Err(error),
    };
    fault_in(file)?.map_or(Ok(()), |fault| Err(Error::Damaged(fault)))?;
    let database = Connection::open(file)?;
    let mut select = database.prepare(source.files_query())?;
    let mut names: Vec<String> =
        select.query_map([0], |row| row.get(1))?.collect::<Result<_, _>>()?;
    names.shuffle(&mut rand::rng());
    let (aliases, mut bytes_read, mut damage) = (folder.aliases()?, 0, None);
    for name in names {
        let alias = folder.alias(&name);
        let is_good = aliases.contains(&alias)
            && (bytes_read > FILE_BYTES_READ
                || folder.file(&name)?.inspect(|content| bytes_read += content.len()).is_some());
        // One that has been deleted since is rightly gone.
        if !is_good && source.file(&name).exists() {
            folder.delete_file(&alias)?;
            damage = Some(Damage::Files);
        }
    }
    folder.must_be_owned_in(*term)?;
    folder.delete_segments_before(*term, rebuilt.oldest)?;
    Ok(damage)
}
