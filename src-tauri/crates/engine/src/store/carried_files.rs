//! Attachments' contents inside the database, as an upgrade or a one-file backup brings them.

use std::path::Path;

use sqlx::SqliteConnection;

use crate::base::prelude::*;
use crate::store::attachment_files::{self, digest_of};

/// One at a time. A row goes only once its file is on disk, so a kill loses nothing.
pub(super) async fn unpack(store: &mut SqliteConnection, data_folder: &Path) -> Result<()> {
    let next = || sqlx::query_as("SELECT digest, content FROM carried_files LIMIT 1");
    let mut has_unpacked = false;
    loop {
        let found: Option<(String, Vec<u8>)> = next().fetch_optional(&mut *store).await?;
        let Some((digest, content)) = found else { break };
        // A damaged one is reported as missing.
        if digest_of(&content) == digest {
            attachment_files::write(data_folder, &digest, &content).map_err(Error::storage)?;
        }
        // A deletion that a power cut undoes is only done again.
        let sql = "PRAGMA synchronous = NORMAL; DELETE FROM carried_files WHERE digest = ?";
        sqlx::query(sql).bind(digest).execute(&mut *store).await?;
        has_unpacked = true;
    }
    let sql =
        "SELECT freelist_count * 2 > page_count FROM pragma_freelist_count, pragma_page_count";
    if has_unpacked && sqlx::query_scalar(sql).fetch_one(&mut *store).await? {
        // Without room for this, the space is reused in time.
        let _ = sqlx::query("VACUUM").execute(store).await;
    }
    Ok(())
}
