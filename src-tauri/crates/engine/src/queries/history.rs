//! Everything that happened to one item.

use crate::model::event::Event;
use crate::model::item::ItemId;
use crate::queries::attached::{self, Attachment};
use crate::queries::audit;
use crate::store::lineage;
use crate::store::prelude::*;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct History {
    pub events: Vec<Event>,
    pub tries: Vec<Item>,
    pub logs: Vec<Log>,
    pub attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Log {
    #[sqlx(rename = "try_id")]
    pub item_id: i64,
    pub at: Timestamp,
    pub text: String,
}

impl View {
    /// Everything that happened to an item, over all its tries, oldest first.
    pub async fn item_history(&mut self, request: ItemId) -> Result<History> {
        let item = items::get(self, request.id).await?;
        let mut sql = audit::select_events(self);
        sql.push(" AND e.id IN (SELECT id FROM events WHERE item_id = ")
            .push_bind(item.internal.item_id);
        sql.push(" UNION SELECT min(id) FROM events WHERE upload_id = ").push_bind(item.upload_id);
        let mut events: Vec<Event> =
            sql.push(") ORDER BY e.id").build_query_as().fetch_all(self.db().await?).await?;
        events.iter_mut().for_each(Event::put_in_words);
        let mut tries = items::tries(self, &item).await?;
        tries.retain(|attempt| self.actor.may_see(attempt.internal.queue_id));
        lineage::locate(self, &mut tries).await?;
        let logs = logs_of(self, &tries).await?;
        let mut attachments = attached::to_items(self, &[item.internal.item_id], None).await?;
        attachments.retain(|file| tries.iter().any(|attempt| attempt.id == file.item_id));
        Ok(History { events, tries, logs, attachments })
    }
}

async fn logs_of(view: &mut View, tries: &[Item]) -> Result<Vec<Log>> {
    let sql = "SELECT * FROM logs WHERE try_id IN (SELECT value FROM json_each(?)) ORDER BY at";
    view.rows(sql, [items::ids_of(tries)]).await
}
