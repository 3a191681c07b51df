//! Editing an item, and moving it to another queue.

use crate::base::schema;
use crate::items::admit::{self, NewItem};
use crate::items::bulk::{self, Changed};
use crate::items::{amounts, stop};
use crate::items::{one_off, protection, second_person};
use crate::model::item::Priority;
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;

/// What is left out stays as it is. A null deadline or postpone clears it.
#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Edit {
    pub id: i64,
    /// The version that the edit started from.
    pub version: i64,
    pub priority: Option<Priority>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub deadline: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub postpone: Option<Option<Timestamp>>,
    pub data: Option<Json>,
    /// Why, for the history. A change to a protected field needs one.
    pub reason: Option<String>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub ids: Vec<i64>,
    /// The queue to move them to.
    pub queue: String,
}

/// Sets the same values on many items, whatever they had.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct EditMany {
    pub ids: Vec<i64>,
    pub priority: Option<Priority>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub deadline: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub postpone: Option<Option<Timestamp>>,
}

impl Tx {
    pub async fn item_edit(&mut self, request: Edit) -> Result<Item> {
        let item = items::get(self, request.id).await?;
        ItemCommand::Edit.must_apply_to(&item)?;
        second_person::must_allow_edit(self, &item).await?;
        item.must_have_version(request.version)?;
        text::at_most("reason", request.reason.as_deref().unwrap_or(""), limits::REASON_CHARS)?;
        let reason = text::filled(request.reason.as_deref(), limits::REASON_CHARS);
        let mut edited = Item {
            priority: request.priority.unwrap_or(item.priority),
            deadline: request.deadline.unwrap_or(item.deadline),
            postpone: request.postpone.unwrap_or(item.postpone),
            ..item.clone()
        };

        if let Some(data) = request.data.filter(|data| *data != item.data) {
            let changed = protection::of(self, &item).await?.changed(&item.data, &data);
            if let Some((field, _)) = changed.first().filter(|_| reason.is_none()) {
                let message = format!("\"{field}\" is protected, so changing it needs a reason.");
                return Err(Error::invalid("reason", message));
            }
            replace_data(self, &mut edited, data).await?;
            edited.internal.data_edited = true;
        }
        if edited == item {
            return Ok(item);
        }
        save_edit(self, &item, edited, reason.as_deref()).await
    }
}

impl Engine {
    pub async fn item_edit_many(&self, actor: &Actor, request: EditMany) -> Result<Changed> {
        let EditMany { ids, priority, deadline, postpone } = request;
        bulk::each_item(self, actor, ids, async move |tx, Item { id, version, .. }| {
            tx.item_edit(Edit { id, version, priority, deadline, postpone, ..Edit::default() })
                .await
                .map(drop)
        })
        .await
    }

    pub async fn item_move(&self, actor: &Actor, request: Move) -> Result<Changed> {
        let target = queues::named(&mut self.quick_snapshot(actor).await?, &request.queue).await?;
        target.must_be_ordinary()?;
        bulk::each_item(self, actor, request.ids, async move |tx, item| {
            let target = queues::with_id(tx, target.id).await?;
            let settings = &target.settings;
            if target.is_deleted() {
                return Err(Error::conflict(format!("\"{}\" has been deleted.", settings.name)));
            }
            ItemCommand::Move.must_apply_to(&item)?;
            if item.internal.queue_id == target.id {
                return Err(Error::conflict(format!("Item {} is already in that queue.", item.id)));
            }
            if item.process.is_some() || item.run_as.is_some() {
                return Err(Error::conflict(format!(
                    "Item {} is tied to its process, so it cannot be moved.",
                    item.id
                )));
            }
            stop::must_go_on(&item)?;
            second_person::must_allow_move(tx, &item, &target).await?;
            let Item { reference, data, .. } = item.clone();
            NewItem { reference, data, ..NewItem::default() }.checked(settings)?;

            let mut moved = Item { retry_number: 0, owner: None, ..item.clone() };
            moved.internal.arrival = tx.take_number();
            (moved.internal.touched, moved.internal.adjusted) = (true, true);
            admit::enter(tx, &target, vec![moved], Some(&item)).await.map(drop)
        })
        .await
    }
}

/// The one way by which a try's data changes. The books keep what it was worth until now.
pub(super) async fn save_edit(
    tx: &mut Tx,
    before: &Item,
    mut edited: Item,
    reason: Option<&str>,
) -> Result<Item> {
    (edited.internal.touched, edited.internal.adjusted) = (true, true);
    if edited.data != before.data {
        if before.is_in_backlog() {
            item_writes::split_span(tx, before, &mut edited);
        }
        amounts::keep(tx, &[before.id]).await?;
    }
    item_writes::save(tx, before, edited, Action::Edited, reason)
}

pub(super) async fn replace_data(tx: &mut Tx, item: &mut Item, data: Json) -> Result<()> {
    let settings = queues::with_id(tx, item.internal.queue_id).await?.settings;
    data.check_as_data("data")?;
    schema::check_change(&settings.specific_schema, &item.data, &data)?;
    one_off::check_process_data(tx, item, &data).await?;
    item.data = data;
    item.relock(&settings);
    // An owner who does this may no longer take it, and nobody else could.
    if settings.different_person
        && item.owner.as_deref().map(text::fold) == Some(text::fold(&tx.actor.name))
    {
        (item.owner, item.internal.owner_id) = (None, None);
    }
    Ok(())
}
