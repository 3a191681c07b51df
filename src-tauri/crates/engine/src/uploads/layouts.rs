//! Layouts: named answers for reading one sender's files. The engine only keeps them.

use crate::store::prelude::*;
use crate::uploads::watches;

const NAME_CHARS: usize = 50;

#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct SavedLayout {
    pub name: String,
    /// Who saved it.
    pub actor: String,
    pub saved: Timestamp,
    pub answers: Json,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct SavedLayouts {
    pub layouts: Vec<SavedLayout>,
}

impl SavedLayouts {
    pub fn named(&self, name: &str) -> Result<&SavedLayout> {
        let found = self.layouts.iter().find(|layout| fold(&layout.name) == fold(name.trim()));
        found.ok_or_else(|| {
            let names: Vec<_> = self.layouts.iter().map(|layout| layout.name.as_str()).collect();
            let has = if names.is_empty() { "none".into() } else { names.join(", ") };
            Error::not_found(format!("The queue has no layout \"{name}\". It has: {has}."))
                .at("layout")
        })
    }
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LayoutName {
    pub queue: String,
    pub name: String,
}

impl View {
    pub async fn layout_list(&mut self, request: QueueName) -> Result<SavedLayouts> {
        let queue = queues::named(self, &request.queue).await?;
        let sql = "SELECT * FROM layouts WHERE queue_id = ? ORDER BY name_folded";
        Ok(SavedLayouts { layouts: self.rows(sql, [queue.id]).await? })
    }
}

impl Tx {
    /// Gives the layouts that are left.
    pub async fn layout_remove(
        &mut self,
        LayoutName { queue, name }: LayoutName,
    ) -> Result<SavedLayouts> {
        let queue_id = queues::named(self, &queue).await?.id;
        let before = self.layout_list(QueueName { queue: queue.clone() }).await?;
        let name = &before.named(&name)?.name;
        watches::must_not_need(self, queue_id, name).await?;
        let sql = "DELETE FROM layouts WHERE queue_id = ? AND name_folded = ?";
        self.execute(sql, (queue_id, fold(name))).await?;
        let change = Change::to(&serde_json::json!({ "layout_removed": name }));
        events::record(self, Action::QueueEdited, Subject::queue(queue_id), change, None);
        self.layout_list(QueueName { queue }).await
    }
}

/// Takes the place of any layout of that name.
pub(super) async fn save_layout(
    tx: &mut Tx,
    queue_id: i64,
    name: &str,
    answers: Json,
) -> Result<()> {
    let name = text::required("layout's name", name, NAME_CHARS)
        .map_err(|error| error.at("save_layout"))?;
    tx.execute(
        "INSERT OR REPLACE INTO layouts VALUES (?, ?, ?, ?, ?, ?)",
        (queue_id, fold(&name), &name, tx.actor.name.clone(), tx.now, answers),
    )
    .await?;
    let change = Change::to(&serde_json::json!({ "layout_saved": name }));
    events::record(tx, Action::QueueEdited, Subject::queue(queue_id), change, None);
    Ok(())
}
