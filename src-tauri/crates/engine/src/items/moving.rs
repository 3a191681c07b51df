//! Moving waiting items to another queue.

use crate::items::admit::{self, NewItem};
use crate::items::bulk::{self, Changed, Chosen};
use crate::items::guard::Guard;
use crate::items::stop;
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;
use crate::store::tables::undone;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Move {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    /// The queue to move them to.
    pub queue: String,
}

impl Engine {
    pub async fn item_move(&self, actor: &Actor, request: Move) -> Result<Changed> {
        let target = queues::named(&mut self.quick_snapshot(actor).await?, &request.queue).await?;
        target.must_be_ordinary()?;
        let each = async move |tx: &mut Tx, item: Item| {
            if tx.has_undone && undone::lookalike(tx, &item, target.id).await?.is_some() {
                return Err(Error::conflict(
                    "Its case was worked in that queue after the backup that was restored. An \
                     administrator must deal with it in \"Since the backup\" first.",
                ));
            }
            move_to(tx, &item, target.id).await.map(drop)
        };
        bulk::each_item(self, actor, Chosen::of(request.ids, request.versions)?, each).await
    }
}

pub(super) async fn move_to(tx: &mut Tx, item: &Item, queue_id: i64) -> Result<Item> {
    let target = queues::with_id(tx, queue_id).await?;
    let settings = &target.settings;
    if target.is_deleted() {
        return Err(Error::conflict(format!("\"{}\" has been deleted.", settings.name)));
    }
    ItemCommand::Move.must_apply_to(item)?;
    if item.internal.queue_id == target.id {
        return Err(Error::conflict(format!("Item {} is already in that queue.", item.id)));
    }
    stop::must_go_on(item)?;
    Guard::of(tx, item).await?.must_allow_move(tx, item.id, &target)?;
    let Item { reference, data, .. } = item.clone();
    NewItem { reference, data, ..NewItem::default() }.checked(settings)?;
    admit::relocate(tx, item, &target, None).await
}
