//! Reading the files that are kept with tries.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use crate::store::folder::off_thread;
use crate::store::prelude::*;
use crate::store::{attachment_files, lineage};

#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Attachment {
    pub id: i64,
    /// The try that it was attached to.
    #[sqlx(rename = "try_id")]
    pub item_id: i64,
    pub name: String,
    pub bytes: i64,
    pub actor: String,
    pub at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct AttachedFile {
    pub name: String,
    /// The file's bytes, in base64.
    pub content: String,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AttachmentId {
    pub id: i64,
}

impl View {
    /// Its name and bytes.
    pub async fn attachment(&mut self, id: i64) -> Result<(String, Vec<u8>)> {
        let missing = || Error::not_found(format!("There is no attachment {id}."));
        let sql = "SELECT item_id, try_id, name, digest FROM attachments WHERE id = ?";
        let (item_id, try_id, name, digest): (i64, i64, String, String) =
            self.optional_row(sql, [id]).await?.ok_or_else(missing)?;
        match items::get(self, try_id).await {
            Err(error) if error.code != Code::NotFound => return Err(error),
            Err(_) if !leads_to_visible_item(self, item_id).await? => return Err(missing()),
            _ => {}
        }
        let folder = self.shared.folder.clone();
        let content = off_thread(move || attachment_files::read(&folder, &digest)).await;
        match content.map_err(Error::storage)? {
            Some(content) => Ok((name, content)),
            None => Err(Error::not_found(format!(
                "The file of \"{name}\" is missing from the data folder, or damaged. A backup may have it."
            ))),
        }
    }

    pub async fn attachment_get(
        &mut self,
        AttachmentId { id }: AttachmentId,
    ) -> Result<AttachedFile> {
        let (name, content) = self.attachment(id).await?;
        Ok(AttachedFile { name, content: BASE64_STANDARD.encode(content) })
    }
}

/// Those of all tries of these items, or the `latest` of them, oldest first.
pub(crate) async fn to_items(
    view: &mut View,
    item_ids: &[i64],
    latest: Option<u32>,
) -> Result<Vec<Attachment>> {
    let sql = "SELECT * FROM (
                   SELECT id, try_id, name, bytes, actor, at FROM attachments
                   WHERE item_id IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT coalesce(?, -1))
               ORDER BY id";
    view.rows(sql, (Json::of(item_ids), latest)).await
}

/// Whether the caller may see an item that this one has led to.
async fn leads_to_visible_item(view: &mut View, item_id: i64) -> Result<bool> {
    let later = lineage::onward(view, &[item_id], None).await?;
    Ok(later
        .iter()
        .any(|it| it.id != item_id && !it.queue_deleted && view.actor.may_see(it.queue_id)))
}
