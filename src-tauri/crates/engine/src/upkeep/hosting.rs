//! What the one process that runs triggers and timers says about itself.

use std::fs::File;

use crate::model::account::Holding;
use crate::model::alert::AlertKind;
use crate::model::settings::Hosting;
use crate::store::folder::{HOST_LOCK, try_lock};
use crate::store::prelude::*;
use crate::store::tables::installation;
use crate::upkeep::alerts;

/// A stop that was not clean: a crash, a kill or a power cut.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Outage {
    /// The last sign of life before it.
    pub from: Timestamp,
    pub until: Timestamp,
    /// The items that were in progress.
    pub in_flight: Vec<Holding>,
}

impl Engine {
    /// The right to run triggers and timers, unless another process has it.
    pub fn try_become_host(&self) -> Result<Option<File>> {
        try_lock(&self.folder().join(HOST_LOCK))
    }

    /// None if no process is hosting.
    pub async fn hosting(&self) -> Result<Option<Hosting>> {
        if self.try_become_host()?.is_some() {
            return Ok(None);
        }
        installation::last_hosting(&mut self.read(&Actor::worktray()).await?).await.map(Some)
    }
}

impl View {
    /// Now or within the last minute, since a quick item may be over between two looks.
    pub async fn is_being_worked(&mut self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM tries INDEXED BY tries_leased WHERE status = 'in_progress')
                   OR EXISTS (SELECT 1 FROM runs WHERE ended IS NULL)
                   OR EXISTS (SELECT 1 FROM tries INDEXED BY tries_by_end
                              WHERE queue_id IN (SELECT id FROM queues) AND ended > ?)";
        self.value(sql, [self.now.plus_seconds(-60)]).await
    }

    pub async fn outage(&mut self) -> Result<Option<Outage>> {
        let stored: Option<Json> = self.value("SELECT outage FROM store", ()).await?;
        stored.map(|outage| outage.decode()).transpose()
    }
}

impl Tx {
    /// For a new host: records an outage if the last one never said goodbye.
    pub async fn note_outage(&mut self) -> Result<()> {
        let Some(from) = installation::last_hosting(self).await?.alive else { return Ok(()) };
        // Leases that ran out in the meantime have been ended by now.
        let sql = "SELECT id, (SELECT reference FROM items WHERE id = item_id) FROM tries INDEXED BY tries_leased WHERE status = 'in_progress'
                   UNION ALL SELECT id, (SELECT reference FROM items WHERE id = item_id) FROM tries INDEXED BY tries_by_end
                   WHERE queue_id IN (SELECT id FROM queues) AND ended > ? AND abandoned_reason IS NOT NULL
                   LIMIT 1000";
        let held: Vec<(i64, Option<String>)> = self.rows(sql, [from]).await?;
        let in_flight = held.into_iter().map(|(id, reference)| Holding { id, reference }).collect();
        let outage = Json::of(&Outage { from, until: self.now, in_flight });
        self.execute("UPDATE store SET outage = ?", [outage]).await?;
        alerts::happened(self, AlertKind::UncleanStop).await
    }

    pub async fn dismiss_outage(&mut self) -> Result<()> {
        let sql = "UPDATE store SET outage = NULL; UPDATE alerts SET seen = 1 WHERE kind = ?";
        self.execute(sql, [AlertKind::UncleanStop]).await
    }

    pub async fn set_hosting(&mut self, hosting: Hosting) -> Result<()> {
        self.execute("UPDATE store SET hosting = ?", [Json::of(&hosting)]).await
    }
}
