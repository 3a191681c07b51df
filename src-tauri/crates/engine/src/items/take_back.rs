//! Taking an item away from its agent.

use crate::items::bulk::{self, Changed, Chosen};
use crate::items::tries;
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;
use crate::store::tables::leases;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct TakeBack {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    pub reason: Option<String>,
}

impl Engine {
    /// Takes items away from their agents. Their outcome is unknown, so they become Abandoned.
    pub async fn item_take_back(
        &self,
        actor: &Actor,
        TakeBack { ids, versions, reason }: TakeBack,
    ) -> Result<Changed> {
        let reason = match reason.filter(|reason| !reason.trim().is_empty()) {
            Some(reason) => text::required("reason", &reason, limits::REASON_CHARS)?,
            None => format!("Taken back by {}.", actor.name),
        };
        bulk::each_item(self, actor, Chosen::of(ids, versions)?, async move |tx, item| {
            ItemCommand::TakeBack.must_apply_to(&item)?;
            leases::note_taken_back(tx, &item);
            let retriable =
                queues::with_id(tx, item.internal.queue_id).await?.settings.retry_abandoned;
            tries::end_unknown(tx, &item, &reason, retriable).await.map(drop)
        })
        .await
    }
}
