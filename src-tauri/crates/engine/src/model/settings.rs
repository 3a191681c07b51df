//! Settings of the whole installation, and what its host says about itself.

use std::path::{Path, PathBuf};

use crate::base::prelude::*;
use crate::base::schema::Schema;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct Hosting {
    /// Where the HTTP API answers on this workstation.
    pub url: Option<String>,
    /// Where it answers the site's network.
    pub network_url: Option<String>,
    /// The address to hand out to desks, and others that lead to the same.
    pub browser_url: Option<String>,
    pub other_browser_urls: Vec<String>,
    /// Where a browser on this workstation finds the pages.
    pub local_browser_url: Option<String>,
    /// What a desk must trust, unless the team's own certificate is served.
    pub desk_certificate: Option<DeskCertificate>,
    /// When the team's own certificate runs out.
    pub certificate_expires: Option<Timestamp>,
    /// Whether another computer has connected since the port was opened.
    pub reached_from_network: bool,
    /// Why the workstation could not be kept awake for the items being worked.
    pub sleep_problem: Option<String>,
    /// Why something is not served as it should be.
    pub problem: Option<String>,
    /// Its last sign of life. None after a clean stop.
    pub alive: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct DeskCertificate {
    pub pem: String,
    /// SHA-256.
    pub fingerprint: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub max_schema_kb: u32,
    /// Whether the window hosts the HTTP API.
    pub api_enabled: bool,
    pub api_port: u16,
    /// Whether the API also serves the site's network, over TLS.
    pub network_enabled: bool,
    pub network_port: u16,
    /// Whether people may work from their own computers, in a browser.
    pub browser_enabled: bool,
    /// The team's certificate chain and key, as PEM files. Without them, one is generated.
    pub certificate_file: Option<String>,
    pub key_file: Option<String>,
    /// The names and addresses by which other computers reach this one, besides its own name.
    pub host_names: Vec<String>,
    /// Without one, `backups` in the data folder.
    pub backup_folder: Option<String>,
    pub backups_kept: u32,
}

impl Settings {
    pub fn serves_anything(&self) -> bool {
        self.api_enabled || self.browser_enabled
    }

    pub fn serves_network(&self) -> bool {
        self.api_enabled && self.network_enabled || self.browser_enabled
    }

    pub fn backups_in(&self, data_folder: &Path) -> PathBuf {
        data_folder.join(self.backup_folder.as_deref().unwrap_or("backups"))
    }

    pub fn check_schema(&self, schema: &Json) -> Result<()> {
        let (kb, most) = (schema.text().len().div_ceil(1_024), self.max_schema_kb);
        if kb > most as usize {
            let message = format!(
                "The schema takes {kb} KB; the most is {most} KB, unless an administrator raises \
                 that in Settings."
            );
            return Err(Error::new(Code::TooLarge, message));
        }
        Schema::compile(schema).map(drop)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_schema_kb: limits::DEFAULT_SCHEMA_KB,
            api_enabled: false,
            api_port: 8642,
            network_enabled: false,
            network_port: 8643,
            browser_enabled: false,
            certificate_file: None,
            key_file: None,
            host_names: Vec::new(),
            backup_folder: None,
            backups_kept: 14,
        }
    }
}
