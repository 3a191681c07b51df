//! Comments on an item.

use crate::model::event::Event;
use crate::queries::audit;
use crate::store::prelude::*;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Comment {
    pub id: i64,
    pub text: String,
}

impl Tx {
    /// A comment is part of the item's history, so it shows on all its tries.
    pub async fn item_comment(&mut self, Comment { id, text }: Comment) -> Result<Event> {
        let text = text::required("text", &text, limits::REASON_CHARS)?;
        let item = items::get(self, id).await?;
        events::record(self, Action::Commented, item.as_subject(), Default::default(), Some(&text));
        let mut written = audit::select_events(self);
        Ok(written
            .push(" AND e.id = last_insert_rowid()")
            .build_query_as()
            .fetch_one(self.db().await?)
            .await?)
    }
}
