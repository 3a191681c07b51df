//! Where the generated certificates are kept, and giving them up.

use std::io::ErrorKind;

use crate::store::prelude::*;

/// In the data folder: all that a robot may need to trust, with no key.
pub const TRUSTED_CERTIFICATES: &str = "certificate.pem";
pub const AUTHORITIES_FOLDER: &str = "authorities";

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ReplaceCertificate {
    /// Must be true: it gives up the authority, so that every desk and robot must trust a new one.
    pub authority: Option<bool>,
}

impl Engine {
    /// The server notices within seconds that the keys have gone.
    pub async fn replace_certificate(
        &self,
        actor: &Actor,
        request: ReplaceCertificate,
    ) -> Result<()> {
        if request.authority != Some(true) {
            let message = "Only the authority can be replaced, and every desk and robot must then \
                           trust the new one. To do so, give \"authority\": true.";
            return Err(Error::conflict(message));
        }
        let removed = std::fs::remove_dir_all(self.folder().join(AUTHORITIES_FOLDER));
        removed.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::conflict("There is no such certificate to replace."),
            _ => Error::storage(error),
        })?;
        let change = Change::of("certificate_authority", "in use", "replaced");
        self.write(actor, async move |tx| {
            events::record(tx, Action::SettingsEdited, Subject::default(), change, None);
            Ok(())
        })
        .await
    }
}
