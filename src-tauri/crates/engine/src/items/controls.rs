//! What whoever works an item must know of its case.

use crate::items::guard::Guard;
use crate::items::second_person;
use crate::model::actor::Somebody;
use crate::model::guarded::FieldChange;
use crate::model::item::ItemId;
use crate::store::lineage::{self, Beginning};
use crate::store::prelude::*;
use crate::store::tables::notes::{self, Sent};

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Controls {
    /// Why the caller may not take it or mark it done by hand.
    pub barred: Option<String>,
    /// False if "A different person" keeps the caller from editing it too.
    pub may_edit: bool,
    /// Its queue has "A different person".
    pub is_control: bool,
    /// By its queue, or by one that the case has been in.
    pub protected_fields: Vec<String>,
    /// The other fields that output cannot change here.
    pub guarded_fields: Vec<String>,
    /// Of its protected and guarded fields, here and in earlier queues, oldest first.
    pub changes: Vec<FieldChange>,
    pub entered: Option<Beginning>,
    pub sent: Option<Sent>,
    /// The control whose decision it owes, while it is in a queue that does not lead there.
    pub owes: Option<String>,
}

impl View {
    pub async fn item_controls(&mut self, ItemId { id }: ItemId) -> Result<Controls> {
        let item = items::get(self, id).await?;
        let caller = Somebody::from(&self.actor);
        let exclusion = second_person::exclusion(self, &item, &caller).await?;
        let guard = Guard::of(self, &item).await?;
        let (fixed, changes) = (guard.fixed(), guard.changes());
        let mut guarded = fixed.even_blank.clone();
        let data = item.data.entries();
        guarded.add(data.iter().filter(|(name, it)| fixed.keeps(name, it)).map(|(name, _)| name));
        guarded.0.retain(|name| !fixed.protected.covers(name));
        let is_unfinished = item.is_in_backlog() || item.needs_attention();
        let owes =
            guard.owed().filter(|_| is_unfinished).map(|it| it.queue().name_for(&self.actor));
        Ok(Controls {
            may_edit: exclusion.as_ref().is_none_or(|exclusion| exclusion.may_edit),
            barred: exclusion.map(|exclusion| exclusion.why.message),
            is_control: queues::controls(self).await?.includes(item.queue_id()),
            protected_fields: fixed.protected.0,
            guarded_fields: guarded.0,
            entered: lineage::beginning(self, item.case).await?,
            sent: notes::of(self, &item).await?.sent,
            owes,
            changes,
        })
    }
}
