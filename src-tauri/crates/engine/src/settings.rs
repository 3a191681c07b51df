//! Settings of the whole installation.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::history::{Change, Subject};
use crate::{Action, Error, Json, Result, Tx, View, limits};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub max_schema_kb: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { max_schema_kb: limits::DEFAULT_SCHEMA_KB }
    }
}

impl View {
    pub async fn settings(&mut self) -> Result<Settings> {
        let query = sqlx::query_scalar::<_, Json>("SELECT settings FROM store");
        query.fetch_one(self.db()).await?.decode()
    }
}

impl Tx {
    pub async fn settings_update(&mut self, settings: Settings) -> Result<Settings> {
        let (least, most) = (limits::DEFAULT_SCHEMA_KB, limits::HIGHEST_SCHEMA_KB);
        if !(least..=most).contains(&settings.max_schema_kb) {
            let message = format!("The largest schema must be from {least} to {most} KB.");
            return Err(Error::invalid("max_schema_kb", message));
        }
        let change = Change::between(&self.settings().await?, &settings);
        let update = sqlx::query("UPDATE store SET settings = ?").bind(Json::of(&settings));
        update.execute(self.db()).await?;
        self.record(Action::SettingsEdited, Subject::default(), change, None).await?;
        Ok(settings)
    }
}
