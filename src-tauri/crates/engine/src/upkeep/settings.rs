//! Settings of the whole installation.

use crate::accounts::sessions;
use crate::base::json::parse_request;
use crate::model::settings::Settings;
use crate::store::prelude::*;
use crate::store::tables::installation;
use crate::upkeep::{backup, backup_folder};

/// The settings to change. The others stay.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[ts(type = "Partial<Settings>")]
#[serde(transparent)]
pub struct SettingsChanges(Json);

impl Tx {
    pub async fn settings_update(
        &mut self,
        SettingsChanges(changes): SettingsChanges,
    ) -> Result<Settings> {
        let before = self.settings().await?;
        let mut merged = Json::of(&before).entries();
        let changes = changes.entries();
        let is_only_the_folder = changes.keys().eq(["backup_folder"]);
        merged.extend(changes);
        for (field, name) in [("api_port", "port"), ("network_port", "network port")] {
            if merged[field].decode::<std::num::NonZeroU16>().is_err() {
                let message = format!("The {name} must be a number from 1 to 65535.");
                return Err(Error::invalid(field, message));
            }
        }
        let mut settings: Settings = parse_request(Json::of(&merged).text())?;
        if settings.host_names != before.host_names {
            settings.host_names =
                settings.host_names.iter().map(|it| host_name(it)).collect::<Result<_>>()?;
        }
        if (settings.network_enabled || settings.browser_enabled)
            && settings.network_port == settings.api_port
        {
            return Err(Error::invalid("network_port", "The network needs a port of its own."));
        }
        let (least, most) = (limits::DEFAULT_SCHEMA_KB, limits::HIGHEST_SCHEMA_KB);
        if !(least..=most).contains(&settings.max_schema_kb) {
            let message = format!("The largest schema must be from {least} to {most} KB.");
            return Err(Error::invalid("max_schema_kb", message));
        }
        if settings.certificate_file.is_some() != settings.key_file.is_some() {
            return Err(Error::invalid("key_file", "A certificate and its key go together."));
        }
        if settings.backups_kept == 0 {
            return Err(Error::invalid("backups_kept", "At least one backup must be kept."));
        }
        if settings
            .backup_folder
            .as_ref()
            .is_some_and(|folder| !std::path::Path::new(folder).is_absolute())
        {
            return Err(Error::invalid("backup_folder", "The backup folder must be a full path."));
        }
        // Choosing the same one again accepts a new disk in its place.
        if settings.backup_folder != before.backup_folder || is_only_the_folder {
            if let Some(folder) = &settings.backup_folder {
                self.must_be_real("keeps its backups in its own data folder")?;
                backup_folder::choose(folder.into()).await?;
            }
            backup::note(self, |backups| backups.failure = None).await?;
        }
        sessions::follow_setting(self, &before, &settings).await?;
        installation::save_settings(self, &before, &settings).await?;
        Ok(settings)
    }
}

/// As a certificate must spell it.
fn host_name(typed: &str) -> Result<String> {
    let typed = typed.trim();
    if let Ok(address) = typed.trim_matches(['[', ']']).parse::<std::net::IpAddr>() {
        return Ok(address.to_string());
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
    };
    match url::Host::parse(typed.trim_end_matches('.')) {
        Ok(url::Host::Domain(name)) if name.len() <= 253 && name.split('.').all(is_label) => {
            Ok(name)
        }
        _ => Err(Error::invalid(
            "host_names",
            format!(
                "\"{typed}\" is not a computer's name or address. Leave out https:// and the port."
            ),
        )),
    }
}
