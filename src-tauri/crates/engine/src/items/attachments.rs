//! Files kept with a try, such as a screenshot of its error.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use crate::items::lease;
use crate::queries::attached::{self, Attachment};
use crate::store::attachment_files;
use crate::store::prelude::*;

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAttachment {
    pub name: String,
    /// The file's bytes, in base64.
    pub content: String,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attach {
    pub lease: String,
    /// A file of the same name on this try is replaced.
    pub name: String,
    /// The file's bytes, in base64.
    pub content: String,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Detach {
    pub lease: String,
    pub name: String,
}

impl Tx {
    /// Taken even after the lease has ended, since a screenshot often follows its exception.
    pub async fn attach(&mut self, Attach { lease, name, content }: Attach) -> Result<Attachment> {
        let item = lease::item_of(self, &lease).await?;
        keep(self, &item, NewAttachment { name, content }).await
    }

    /// Removes a file from the item that the caller has in progress, whichever try attached it.
    pub async fn detach(&mut self, Detach { lease, name }: Detach) -> Result<Item> {
        let item = lease::item_of(self, &lease).await?;
        if item.internal.lease.as_ref() != Some(&lease) || item.status != Status::InProgress {
            return Err(Error::new(
                Code::LeaseLost,
                format!("The lease on item {} has ended.", item.id),
            ));
        }
        let sql = "DELETE FROM attachments WHERE name = ? AND item_id = ? RETURNING digest";
        let detached: Vec<String> = self.values(sql, (&name, item.internal.item_id)).await?;
        if !detached.is_empty() {
            attachment_files::discard(self, detached).await?;
            events::record(
                self,
                Action::Detached,
                item.as_subject(),
                Change::of("file", Some(name), None),
                None,
            );
        }
        Ok(item)
    }
}

pub(super) async fn keep(tx: &mut Tx, item: &Item, file: NewAttachment) -> Result<Attachment> {
    let name = text::required("name", &file.name, limits::NAME_CHARS)?;
    let not_base64 =
        |error| Error::invalid("content", format!("The content is not base64: {error}"));
    let content = BASE64_STANDARD.decode(file.content).map_err(not_base64)?;
    let mut others = attached::to_items(tx, &[item.internal.item_id], None).await?;
    others.retain(|other| other.item_id == item.id && other.name != name);
    if content.len() > limits::ATTACHMENT_BYTES || others.len() >= limits::ATTACHMENTS_PER_TRY {
        let message = "A try can have up to 100 files, of up to 10 MB each.";
        return Err(Error::new(Code::TooLarge, message).at("content"));
    }
    let sql = "DELETE FROM attachments WHERE (item_id, try_id, name) = (?, ?, ?) RETURNING digest";
    let replaced = tx.values(sql, (item.internal.item_id, item.id, &name)).await?;
    attachment_files::discard(tx, replaced).await?;
    let (digest, bytes) = (attachment_files::add(tx, &content)?, content.len() as i64);
    let sql = "INSERT INTO attachments (item_id, try_id, name, actor, at, digest, bytes)
               VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *";
    let with =
        (item.internal.item_id, item.id, &name, tx.actor.name.clone(), tx.now, digest, bytes);
    let attachment = tx.row(sql, with).await?;
    events::record(
        tx,
        Action::Attached,
        item.as_subject(),
        Change::of("file", None, Some(name)),
        None,
    );
    Ok(attachment)
}
