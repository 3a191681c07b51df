//! What a program printed, or a URL was sent and answered, during a try.

use crate::items::lease;
use crate::store::prelude::*;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetLog {
    pub lease: String,
    pub text: String,
}

impl Tx {
    /// One log for each lease. It is taken even after the lease has ended, when it helps most.
    pub async fn set_log(&mut self, SetLog { lease, text }: SetLog) -> Result<Item> {
        let item = lease::item_of(self, &lease).await?;
        self.execute(
            "INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?)",
            (item.id, lease, self.now, text::shortened(&text, limits::LOG_CHARS)),
        )
        .await?;
        Ok(item)
    }
}
