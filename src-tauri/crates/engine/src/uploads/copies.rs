//! The file of an upload that has not reached its end. Its result sheet lists the remaining rows
//! from this copy, as a killed upload has no chance to store them.

use std::path::{Path, PathBuf};

use crate::store::prelude::*;
use crate::uploads::record::Upload;

const FOLDER: &str = "stopped-uploads";
/// Less where a queue removes its finished items sooner.
const DAYS_KEPT: u32 = 30;

impl Engine {
    /// Named after the upload, with the file's own extension, which tells JSON from other text.
    pub fn upload_copy(&self, upload: &Upload) -> PathBuf {
        let extension = Path::new(&upload.file_name).extension().unwrap_or_default();
        self.folder().join(FOLDER).join(upload.id.to_string()).with_extension(extension)
    }

    /// Removes the copies that no result sheet needs, or whose data must not be kept: a copy has every
    /// row, also those that have been removed or erased since.
    pub async fn sweep_upload_copies(&self) -> Result<()> {
        let files = self.folder().join(FOLDER).read_dir().into_iter().flatten().flatten();
        for file in files.map(|file| file.path()) {
            let id = file.file_stem().and_then(|stem| stem.to_str()?.parse::<i64>().ok());
            let mut view = self.read(&Actor::worktray()).await?;
            let sql = "SELECT 1 FROM uploads u JOIN queues q ON q.id = u.queue_id
                       WHERE u.id = ?1 AND (state = 'running' OR
                           state NOT IN ('complete', 'refused') AND erased IS NULL
                           AND NOT EXISTS (SELECT 1 FROM upload_rows WHERE upload_id = u.id AND cells = '[]')
                           AND u.created + 86400000 * min(?2, coalesce(settings ->> 'remove_after_days', ?2)) > ?3)";
            if view.exists(sql, (id, DAYS_KEPT, view.now)).await? {
                continue;
            }
            drop(view);
            let is_needed = async move |tx: &mut Tx| {
                let now = tx.believed_now;
                tx.exists(sql, (id, DAYS_KEPT, now)).await
            };
            if !self.write(&Actor::worktray(), is_needed).await? {
                let _ = std::fs::remove_file(file);
            }
        }
        Ok(())
    }
}
