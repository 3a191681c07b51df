//! Naming the spare's folder, and the recovery sheet with its key.

use std::path::{Path, PathBuf};
use std::time::Duration;

use worktray_spare::{Folder, Key};

use crate::base::time::{Clock, SystemClock};
use crate::base::workstation::computer_name;
use crate::store::folder::wait_for_lock;
use crate::store::prelude::*;
use crate::upkeep::spare::setup::{self, Setup, share_a_disk, within};

const PATIENCE: Duration = Duration::from_secs(20);
const BRIEFLY: Duration = Duration::from_secs(2);

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetSpare {
    pub folder: PathBuf,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct RecoverySheet {
    pub key: String,
    /// The key, the folder and what to do with them, to keep away from the workstation.
    pub text: String,
}

impl Engine {
    /// The key stays the same when the folder changes.
    pub async fn spare_set(&self, actor: &Actor, request: SetSpare) -> Result<RecoverySheet> {
        self.read_briefly(actor).await?.must_be_real("keeps no spare")?;
        let (data, is_interactive) = (self.folder().to_owned(), actor.is_interactive);
        // Two administrators at once must not be given different keys.
        let _alone = wait_for_lock(data.join("spare.lock")).await.map_err(Error::storage)?;
        let before = Setup::read(&data)?;
        let present = before.clone();
        let chosen = within(PATIENCE, move || choose(&request.folder, &data, present)).await;
        let mut setup = chosen.ok_or_else(|| refused("The folder does not answer."))??;
        // A command shows the key as it answers.
        setup.has_sheet |= !is_interactive;
        setup.save(self.folder())?;
        if before.as_ref().is_none_or(|before| before.folder != setup.folder) {
            record(self, actor, true).await?;
            let (left, to) = (before.map(|it| it.spare()).transpose()?, setup.folder.clone());
            let now = setup.spare()?;
            // An old sheet still names the folder that is left, if that is not this one by another name.
            let note = move || left.map(|it| it.note_move(Some(&to)).and(now.note_move(None)));
            within(BRIEFLY, note).await;
        }
        Ok(sheet_of(&setup))
    }

    /// `keep` saves or prints it. Only then does the site count as having a spare.
    pub fn recovery_sheet(
        &self,
        keep: impl FnOnce(&RecoverySheet) -> Result<()>,
    ) -> Result<RecoverySheet> {
        let setup = Setup::read(self.folder())?.ok_or_else(no_spare)?;
        let sheet = sheet_of(&setup);
        keep(&sheet)?;
        Setup { has_sheet: true, ..setup }.save(self.folder()).map(|()| sheet)
    }

    /// Refuses a place that would be lost with the workstation's data, or found with the spare.
    pub fn check_sheet_destination(&self, file: &Path) -> Result<()> {
        let spare = Setup::read(self.folder())?.ok_or_else(no_spare)?.folder;
        let folder = std::path::absolute(file).ok();
        let folder = folder.and_then(|file| file.parent()?.canonicalize().ok()).unwrap_or_default();
        match [&spare, self.folder()]
            .iter()
            .flat_map(|it| it.canonicalize())
            .any(|it| folder.starts_with(it))
        {
            true => Err(Error::invalid(
                "file",
                "Keep the sheet away from the spare and the data folder. Choose another place.",
            )),
            false => Ok(()),
        }
    }

    /// The folder is left as it is.
    pub async fn spare_remove(&self, actor: &Actor) -> Result<()> {
        if !Setup::is_damaged(self.folder()) {
            Setup::read(self.folder())?.ok_or_else(no_spare)?;
        }
        setup::forget(self.folder())?;
        record(self, actor, false).await
    }
}

async fn record(engine: &Engine, actor: &Actor, is_kept: bool) -> Result<()> {
    let action = if is_kept { Action::SpareSet } else { Action::SpareRemoved };
    let record = async move |tx: &mut Tx| {
        events::record(tx, action, Subject::default(), Change::default(), None);
        Ok(())
    };
    engine.write(actor, record).await
}

fn no_spare() -> Error {
    Error::not_found("No spare has been set.")
}

fn refused(why: impl Into<String>) -> Error {
    Error::invalid("folder", why)
}

fn choose(given: &Path, data: &Path, present: Option<Setup>) -> Result<Setup> {
    let unusable = |why: &dyn std::fmt::Display| {
        refused(format!("The folder {} cannot be used: {why}.", given.display()))
    };
    let folder = std::path::absolute(given).map_err(|error| unusable(&error))?;
    let real = folder.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
    if data.canonicalize().is_ok_and(|data| real.starts_with(data)) {
        return Err(refused(
            "The spare cannot be in the data folder. Choose another disk or a share.",
        ));
    }
    let key = present.as_ref().and_then(|it| Key::parse(&it.key)).unwrap_or_else(Key::generate);
    let spare = Folder::within(&folder, key.clone());
    let begun = match (spare.term(), &present) {
        (Err(worktray_spare::Error::Absent), _) => {
            let term = present.as_ref().map_or(1, |it| it.term);
            spare.create().map_err(|error| unusable(&error))?;
            spare.begin_term(term, &computer_name()).map(|()| (term, SystemClock.now()))
        }
        // Its own, perhaps moved, or left for another folder some time ago.
        (Ok(term), Some(present)) if term <= present.term => Ok((term, present.since)),
        (Ok(_) | Err(worktray_spare::Error::WrongKey), _) => {
            return Err(refused(
                "The folder holds another spare, which is never written over. To take over its \
                 data, recover it. Otherwise choose another folder.",
            ));
        }
        (Err(error), _) => Err(error),
    };
    let (term, since) = begun.map_err(|error| unusable(&error))?;
    spare.note_move(None).map_err(|error| unusable(&error))?;
    Ok(Setup {
        term,
        since,
        key: key.text(),
        restored_over: present.as_ref().map(|it| it.restored_over.clone()).unwrap_or_default(),
        is_on_data_disk: share_a_disk(&folder, data),
        has_sheet: present.is_some_and(|it| it.has_sheet && it.folder == folder),
        folder,
    })
}

fn sheet_of(Setup { folder, key, .. }: &Setup) -> RecoverySheet {
    let text = format!(
        "WORKTRAY RECOVERY SHEET

Keep this sheet away from the workstation, and locked up. With this key and the
folder, anybody can read all your data. Without the key, nobody can.

Workstation:  {}
Folder:       {}
Key:

{key}

If the workstation dies:

1. Install Worktray on another computer that can reach the folder.
2. Open it, and choose Settings, then Recover. Give the folder and the key.
   Without a window, run: worktray recover FOLDER
3. Read up to which second the data is complete, and what was in progress.
   Check in your other systems what was done after that.
4. Give the computer the old one's name or address, so that desks and robots
   find it. Without a window, start: worktray serve
5. Choose Release. Without a window, run: worktray api restore_dismiss
",
        computer_name(),
        folder.display()
    );
    RecoverySheet { key: key.clone(), text }
}
