//! What whoever works an item must know of its case.

use crate::items::{protection, second_person};
use crate::model::actor::Somebody;
use crate::model::item::ItemId;
use crate::model::protected::FieldChange;
use crate::store::prelude::*;
use crate::store::tables::notes;
use crate::store::tables::notes::Sent;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Controls {
    /// Why the caller may not take it or mark it done by hand.
    pub barred: Option<String>,
    /// False if "A different person" keeps the caller from editing it too.
    pub may_edit: bool,
    /// By its queue, or by one that the case has been in.
    pub protected_fields: Vec<String>,
    /// The edits of those fields, here and in earlier queues, oldest first.
    pub changes: Vec<FieldChange>,
    pub sent: Option<Sent>,
}

impl View {
    pub async fn item_controls(&mut self, ItemId { id }: ItemId) -> Result<Controls> {
        let item = items::get(self, id).await?;
        let caller = Somebody::from(&self.actor);
        let exclusion = second_person::exclusion(self, &item, &caller).await?;
        let protected = protection::of(self, &item).await?;
        Ok(Controls {
            may_edit: exclusion.as_ref().is_none_or(|exclusion| exclusion.may_edit),
            barred: exclusion.map(|exclusion| exclusion.why.message),
            changes: protection::changes(self, &item, &protected, false).await?,
            protected_fields: protected.0,
            sent: notes::of(self, &item).await?.sent,
        })
    }
}
