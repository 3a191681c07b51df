//! How the spare stands. Its keeper says so in a file: each write to the store would be one more to copy.

use std::fs::File;
use std::path::Path;

use crate::base::time::{Clock, SystemClock};
use crate::model::alert::{AlertKind, Trouble};
use crate::store::folder::try_lock;
use crate::store::prelude::*;
use crate::upkeep::sample;
use crate::upkeep::spare::setup::{Place, Setup, WORKSHOP};

const FILE: &str = "status.json";
const KEEPER_LOCK: &str = "keeper.lock";
const SECONDS_BEFORE_ALERT: f64 = 15.0;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Spare {
    pub folder: String,
    pub is_on_data_disk: bool,
    /// Whether the recovery sheet has been saved or printed.
    pub has_sheet: bool,
    /// Whether the window or `serve` is keeping it up to date.
    pub is_running: bool,
    /// The time of the newest state that it has whole. Null until the first copy is finished.
    pub complete_until: Option<Timestamp>,
    /// The age of the oldest change that it lacks, or 0. Null while nothing is running.
    pub seconds_behind: Option<f64>,
    /// While it catches up: how much is still to be compared or copied.
    pub bytes_owed: u64,
    /// When it was last restored as a trial, and found sound.
    pub proved: Option<Timestamp>,
    /// Why it is not in order.
    pub problem: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Published {
    pub place: Place,
    pub status: worktray_spare::Status,
}

impl Published {
    pub fn read(data: &Path, setup: &Setup) -> worktray_spare::Status {
        let text = std::fs::read(data.join(WORKSHOP).join(FILE)).unwrap_or_default();
        let published: Self = serde_json::from_slice(&text).unwrap_or_default();
        if published.place == setup.place() { published.status } else { Default::default() }
    }

    /// Not synced: after a power cut the spare is only proved again.
    pub fn save(&self, data: &Path) -> std::io::Result<()> {
        let file = data.join(WORKSHOP).join(FILE);
        let draft = file.with_extension("new");
        std::fs::write(&draft, text_of(self)).and_then(|()| std::fs::rename(draft, file))
    }
}

/// The right to keep the spare, unless another process has it.
pub(super) fn try_become_keeper(data: &Path) -> Result<Option<File>> {
    try_lock(&data.join(WORKSHOP).join(KEEPER_LOCK))
}

impl View {
    /// None if no spare has been set.
    pub async fn spare(&mut self) -> Result<Option<Spare>> {
        let data = &self.shared.folder;
        let Some(setup) = Setup::read(data)? else { return Ok(None) };
        let (status, is_running) =
            (Published::read(data, &setup), try_become_keeper(data)?.is_none());
        let behind = status.behind_since.map_or(0, |since| (SystemClock.now().0 - since).max(0));
        let seconds_behind = is_running.then_some(behind as f64 / 1_000.0);
        // A first copy takes as long as it takes.
        let is_late =
            status.complete_until.is_some() && seconds_behind > Some(SECONDS_BEFORE_ALERT);
        let problem = (status.problem.map(|why| format!("It cannot be written to: {why}.")))
            .or(status.proof_problem.map(|why| format!("Its last trial restore failed: {why}.")))
            .or(is_late.then(|| "Its disk or share is slow, or does not answer.".into()))
            .or((!is_running && status.behind_since.is_some()).then(|| {
                "It lacks the last changes, and gets them when Worktray next runs.".into()
            }));
        Ok(Some(Spare {
            folder: setup.folder.display().to_string(),
            is_on_data_disk: setup.is_on_data_disk,
            has_sheet: setup.has_sheet,
            is_running,
            complete_until: status.complete_until.map(Timestamp),
            seconds_behind,
            bytes_owed: status.bytes_owed,
            proved: status.proved.map(Timestamp),
            problem,
        }))
    }
}

/// Whether the site has real work, and would lose it with this computer's disk.
pub(crate) async fn is_on_one_disk(view: &mut View) -> Result<bool> {
    let setup = Setup::read(&view.shared.folder)?;
    let is_safe = setup.is_some_and(|it| it.has_sheet && !it.is_on_data_disk);
    Ok(!is_safe && sample::has_other_items(view).await?)
}

pub(crate) async fn troubles(view: &mut View) -> Result<Vec<Trouble>> {
    let has_problem = view.spare().await?.is_some_and(|it| it.is_running && it.problem.is_some())
        || Setup::is_damaged(&view.shared.folder);
    Ok(Trouble::of_installation(AlertKind::SpareTrouble, has_problem))
}
