//! Folding the ledger's old minutes into quarter hours.

use crate::store::prelude::*;
use crate::store::tables::counters;

/// Only the chart of the last hour needs single minutes. Every zone's hours start on a quarter.
const MINUTES_KEPT: i64 = 120;
const MINUTES_PER_STEP: u32 = 2_000;

impl Engine {
    /// Takes one step of folding, which keeps charts of long periods quick. False if none is left.
    pub async fn fold_ledger(&self) -> Result<bool> {
        let actor = Actor::worktray_doing("folding the ledger");
        let step = self.step(&actor, async |tx, _| {
            counters::fold_ledger(tx, tx.now.0 / 60_000 - MINUTES_KEPT, MINUTES_PER_STEP).await
        });
        step.await
    }
}
