//! The settings and the host's state, in the one row of `store`.

use crate::base::prelude::*;
use crate::model::event::{Action, Change, Subject};
use crate::model::settings::{Hosting, Settings};
use crate::store::tables::events;
use crate::store::tx::{Tx, View};

impl View {
    pub async fn settings(&mut self) -> Result<Settings> {
        self.value::<Json>("SELECT settings FROM store", ()).await?.decode()
    }
}

pub(crate) async fn last_hosting(view: &mut View) -> Result<Hosting> {
    view.value::<Json>("SELECT hosting FROM store", ()).await?.decode()
}

pub(crate) async fn save_settings(tx: &mut Tx, before: &Settings, after: &Settings) -> Result<()> {
    if after != before {
        tx.execute("UPDATE store SET settings = ?", [Json::of(after)]).await?;
        let change = Change::between(before, after);
        events::record(tx, Action::SettingsEdited, Subject::default(), change, None);
    }
    Ok(())
}

pub(crate) async fn turn_api_on(tx: &mut Tx) -> Result<()> {
    let before = tx.settings().await?;
    save_settings(tx, &before, &Settings { api_enabled: true, ..before.clone() }).await
}
