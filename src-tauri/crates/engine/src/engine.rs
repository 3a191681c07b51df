//! Opens the store and joins the parts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::accounts::tokens;
use crate::base::time::{Chance, Clock, FairCoin, SystemClock};
use crate::items::due;
use crate::store::hooks::Hooks;
use crate::store::opening::OnUpgrade;
use crate::store::prelude::*;
use crate::store::shared::Batching;
use crate::store::{retirement, unused_files};
use crate::upkeep::restore::notice::Restored;
use crate::upkeep::spare::keeping;
use crate::upkeep::spare::recover::{self, Recover, Recovered};
use crate::upkeep::{regroup, restore};

const HOOKS: Hooks = Hooks {
    follow_clock_back: |tx| Box::pin(due::follow_clock_back(tx)),
    end_leases: |tx, has_stalled| Box::pin(due::end_leases(tx, has_stalled)),
    end_waits: |tx, budget| Box::pin(due::end_waits(tx, budget)),
    identify: |tx| Box::pin(tokens::identify(tx)),
};

impl Engine {
    pub async fn open(folder: &Path) -> Result<Self> {
        Self::open_reporting(folder, Arc::new(drop)).await
    }

    /// The same for a caller who shows the progress of an upgrade, which can take minutes.
    pub async fn open_reporting(folder: &Path, on_upgrade: OnUpgrade) -> Result<Self> {
        retirement::must_not_be_retired(folder)?;
        let (clock, chance) = (Arc::new(SystemClock), Arc::new(FairCoin));
        recovered(Self::start(folder, clock, chance, HOOKS, Batching::On, on_upgrade).await?).await
    }

    pub async fn open_with(
        folder: &Path,
        clock: Arc<dyn Clock>,
        chance: Arc<dyn Chance>,
    ) -> Result<Self> {
        recovered(Self::start(folder, clock, chance, HOOKS, Batching::On, Arc::new(drop)).await?)
            .await
    }

    /// For tests: a commit for each job, a statement for each write, and nothing read ahead.
    pub async fn open_unbatched(
        folder: &Path,
        clock: Arc<dyn Clock>,
        chance: Arc<dyn Chance>,
    ) -> Result<Self> {
        recovered(Self::start(folder, clock, chance, HOOKS, Batching::Off, Arc::new(drop)).await?)
            .await
    }
}

/// Finishes what a process that died has left half done.
async fn recovered(engine: Engine) -> Result<Engine> {
    if let Err(refusal) = keeping::ask_whether_replaced(&engine).await {
        engine.close().await;
        return Err(refusal);
    }
    engine.recover_uploads().await?;
    engine.finish_withdrawals().await?;
    engine.finish_erasures().await?;
    if let Err(error) = unused_files::sweep(&engine).await {
        tracing::warn!("{error}");
    }
    regroup::old_failures(&engine).await?;
    Ok(engine)
}

/// Replaces the store, which no program may have open. Gives the folder that keeps the old one, if
/// there was one. `is_cancelled` is asked at the last moment at which nothing has changed.
pub async fn restore(
    folder: &Path,
    backup: &Path,
    actor: &Actor,
    is_cancelled: impl Fn() -> bool,
) -> Result<(Restored, Option<PathBuf>)> {
    restore::from_backup(folder, backup, actor, is_cancelled, open_staged).await
}

/// Replaces a store that is missing or cannot be used with an empty one. Gives the folder that
/// keeps what was left of the old one.
pub async fn start_fresh(folder: &Path) -> Result<Option<PathBuf>> {
    restore::from_nothing(folder, open_staged).await
}

/// Makes the data folder from a spare. No program may have a store open in it.
pub async fn recover(folder: &Path, request: Recover, actor: &Actor) -> Result<Recovered> {
    recover::from_spare(folder, request, actor, open_staged).await
}

async fn open_staged(folder: PathBuf) -> Result<Engine> {
    Engine::open(&folder).await
}
