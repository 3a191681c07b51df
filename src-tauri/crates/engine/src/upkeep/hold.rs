//! When the store must keep to itself: on hold after a restore or a recovery, and as a test copy.

use crate::items::tries;
use crate::model::settings::Hosting;
use crate::processes::schedule;
use crate::store::prelude::*;
use crate::upkeep::spare::status;

/// Whether nobody has begun to use the store.
pub(crate) const IS_UNUSED: &str =
    "SELECT NOT EXISTS (SELECT 1 FROM queues WHERE NOT standard UNION ALL SELECT 1 FROM accounts
                        UNION ALL SELECT 1 FROM processes)";

/// What pages must say about the whole store.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Site {
    /// It hands out nothing until an administrator releases it.
    pub is_on_hold: bool,
    pub is_test_copy: bool,
    /// It has real work and no spare on another disk. Only administrators are told.
    pub is_on_one_disk: bool,
    /// It has no queue, account or process yet, so a spare can be recovered in its place.
    pub is_unused: bool,
}

impl View {
    pub async fn site(&mut self) -> Result<Site> {
        let is_test_copy = self.is_test_copy();
        let is_told = self.actor.role == Role::Admin && !is_test_copy;
        let is_on_one_disk = is_told && status::is_on_one_disk(self).await?;
        let is_unused = self.value(IS_UNUSED, ()).await?;
        Ok(Site { is_on_hold: self.is_on_hold, is_test_copy, is_on_one_disk, is_unused })
    }

    /// Whether Worktray may run processes, use watched folders, send messages, take daily backups
    /// and remove finished items.
    pub fn may_act_unattended(&self) -> bool {
        !self.is_on_hold && !self.is_test_copy()
    }
}

impl Tx {
    pub async fn end_hold(&mut self) -> Result<()> {
        if !self.is_on_hold {
            return Ok(());
        }
        // Nobody can tell which of the times since the copy was made have had their runs.
        schedule::forget_missed(self).await?;
        let sql = "UPDATE store SET is_on_hold = 0, recovered = NULL;
                   UPDATE queues SET waits_from = ?";
        queues::change(self, sql, [self.now]).await?;
        self.is_on_hold = false;
        events::record(self, Action::StoreReleased, Subject::default(), Change::default(), None);
        Ok(())
    }
}

/// For a copy before it is opened, so that no lease runs out and brings a retry, and no deadline
/// stops an item.
pub(crate) const FREEZE: &str =
    "UPDATE tries SET lease_expires = 1 << 60 WHERE status = 'in_progress';
     UPDATE store SET is_on_hold = 1;";

/// Ends all that was going on in a frozen copy. Gives the tries that were in progress.
pub(crate) async fn end_what_was_running(tx: &mut Tx, why: &str) -> Result<Vec<Item>> {
    let held = tx.values("SELECT id FROM tries WHERE status = 'in_progress'", ()).await?;
    let held = items::in_order(tx, held).await?;
    for item in &held {
        // Never retried: it has most likely been finished since.
        tries::end_unknown(tx, item, why, false).await?;
    }
    tx.end_orphaned_runs().await?;
    tx.set_hosting(Hosting::default()).await?;
    tx.dismiss_outage().await?;
    Ok(held)
}
