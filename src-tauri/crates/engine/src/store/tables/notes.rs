//! What an item brings along for whoever works it.

use crate::base::prelude::*;
use crate::model::guarded::FieldChange;
use crate::model::item::Item;
use crate::model::postponed::Postponed;
use crate::store::tables::item_writes;
use crate::store::tx::{Tx, View};

/// The last decision on the way to an item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Sent {
    pub decision: String,
    pub reason: Option<String>,
    pub actor: String,
    pub at: Timestamp,
}

/// Copied from item to item, since earlier ones may be removed, or hidden from whoever works this.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub sent: Option<Sent>,
    pub changes: Vec<FieldChange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub postponed: Vec<Postponed>,
}

pub(crate) fn keep(tx: &mut Tx, item: &Item, notes: &Notes) {
    if *notes != Notes::default() {
        item_writes::set_on_item(tx, item, "notes", text_of(notes));
    }
}

pub(crate) async fn of(view: &mut View, item: &Item) -> Result<Notes> {
    let sql = "SELECT notes FROM items WHERE id = ? AND notes IS NOT NULL";
    let notes: Option<Json> = view.optional_value(sql, [item.internal.item_id]).await?;
    notes.map_or(Ok(Notes::default()), |notes| notes.decode())
}
