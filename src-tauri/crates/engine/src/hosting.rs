//! What the one process that runs triggers and timers says about itself.

use std::fs::File;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::store::try_lock;
use crate::{Actor, Engine, Instant, Json, Result, Tx, View};

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct Hosting {
    /// Where the HTTP API answers on this workstation.
    pub url: Option<String>,
    /// Where it answers the site's network.
    pub network_url: Option<String>,
    /// Why it does not, if it should.
    pub problem: Option<String>,
    /// Its last sign of life. None after a clean stop.
    pub alive: Option<Instant>,
}

impl Engine {
    /// The right to run triggers and timers, unless another process has it.
    pub fn try_become_host(&self) -> Result<Option<File>> {
        try_lock(&self.folder().join("host.lock"))
    }

    /// None if no process is hosting.
    pub async fn hosting(&self) -> Result<Option<Hosting>> {
        if self.try_become_host()?.is_some() {
            return Ok(None);
        }
        self.read(&Actor::worktray()).await?.last_hosting().await.map(Some)
    }
}

impl View {
    pub(crate) async fn last_hosting(&mut self) -> Result<Hosting> {
        sqlx::query_scalar::<_, Json>("SELECT hosting FROM store")
            .fetch_one(self.db())
            .await?
            .decode()
    }
}

impl Tx {
    pub async fn set_hosting(&mut self, hosting: Hosting) -> Result<()> {
        sqlx::query("UPDATE store SET hosting = ?")
            .bind(Json::of(&hosting))
            .execute(self.db())
            .await?;
        Ok(())
    }
}
