//! The items that the person at the window holds, and what they have typed for them.

use crate::items::lease;
use crate::queries::queue_list::Queue;
use crate::store::prelude::*;
use crate::store::tables::drafts;

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct HeldItem {
    pub item: Item,
    pub lease: String,
    pub draft: Option<String>,
    /// Only if the person has lost the item's queue: as much of it as they need to finish the item.
    pub lost_queue: Option<Queue>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct HeldItems {
    /// Oldest first. A try whose lease has ended stays here for as long as it has a draft.
    pub held: Vec<HeldItem>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct SaveDraft {
    pub lease: String,
    /// Any text. Null discards it, and so does a result.
    pub draft: Option<String>,
}

impl View {
    pub async fn held(&mut self) -> Result<HeldItems> {
        // What was taken before anybody had to sign in is the administrators'.
        let sql = "SELECT try_id, lease, (SELECT text FROM drafts d WHERE d.try_id = r.try_id AND d.lease = r.lease)
                   FROM (SELECT id AS try_id, lease FROM tries INDEXED BY tries_leased WHERE status = 'in_progress'
                         UNION SELECT try_id, lease FROM drafts)
                   CROSS JOIN leases r USING (try_id, lease)
                   WHERE is_interactive AND digest IS NULL AND (account_id IS ? OR account_id IS NULL AND ?)";
        let leases: Vec<(i64, String, Option<String>)> =
            self.rows(sql, (self.actor.account, self.actor.role == Role::Admin)).await?;
        let mut held = Vec::new();
        for (id, lease, draft) in leases {
            let found = items::in_any_queue(self, id).await?;
            let Some(item) = found.filter(|item| !item.internal.queue_deleted) else { continue };
            if self.actor.may_see(item.queue_id()) {
                held.push(HeldItem { item, lease, draft, lost_queue: None });
            } else if item.is_held_by(&lease) {
                let QueueRow { id, settings, .. } = queues::with_id(self, item.queue_id()).await?;
                let lost_queue = Some(Queue { id, settings, ..Queue::default() });
                held.push(HeldItem { item, lease, draft, lost_queue });
            }
        }
        held.retain(|_| self.actor.is_interactive);
        held.sort_by_key(|held| (held.item.started, held.item.id));
        Ok(HeldItems { held })
    }
}

impl Tx {
    pub async fn draft_save(&mut self, SaveDraft { lease, draft }: SaveDraft) -> Result<()> {
        let (item, reported) = lease::look_up(self, &lease).await?;
        let id = item.id;
        let Some(text) = draft else { return drafts::discard(self, id, &lease).await };
        if reported.taken_back_by.is_some() && item.internal.lease.as_ref() != Some(&lease) {
            let message = format!("Item {id} has been handed to somebody else, with its draft.");
            return Err(Error::new(Code::LeaseLost, message));
        }
        if text.len() > limits::DATA_BYTES {
            let message = "What you typed is over 1 MB, so it cannot be kept.";
            return Err(Error::new(Code::TooLarge, message).at("draft"));
        }
        drafts::save(self, id, &lease, text).await
    }
}
