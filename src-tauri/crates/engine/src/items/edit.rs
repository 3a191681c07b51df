//! Editing an item.

use crate::items::bulk::{self, Changed, Chosen};
use crate::items::guard::Effect;
use crate::items::{data_change, resubmit, second_person, seen};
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
    /// Why, for the history. A change to a protected field needs one, and so does one to a guarded field past its control.
    pub reason: Option<String>,
}

/// Sets the same values on many items, whatever they had.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct EditMany {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    pub priority: Option<Priority>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub deadline: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub postpone: Option<Option<Timestamp>>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlannedEdit {
    pub id: i64,
    pub data: Json,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct EditPreview {
    /// The changed fields that need a reason.
    pub needs_reason: Vec<String>,
    /// The queue that the item would go to.
    pub goes_to: Option<String>,
    /// That queue is a control. Otherwise the routes would now choose it.
    pub needs_approval: bool,
    /// Why the item's status or the controls would refuse it.
    pub refusal: Option<String>,
}

impl View {
    pub async fn item_edit_preview(
        &mut self,
        PlannedEdit { id, data }: PlannedEdit,
    ) -> Result<EditPreview> {
        let item = items::get(self, id).await?;
        data.check_as_data("data")?;
        let effect = async {
            ItemCommand::Edit.must_apply_to(&item)?;
            second_person::must_allow_edit(self, &item).await?;
            data_change::effect(self, &item, Action::Edited, &data).await
        };
        match effect.await {
            Ok(Effect { needs_reason, goes_to }) => {
                let needs_reason = needs_reason.into_iter().map(|(field, _)| field).collect();
                let mut preview = EditPreview { needs_reason, ..EditPreview::default() };
                if let Some(id) = goes_to {
                    let queue = queues::with_id(self, id).await?;
                    preview.goes_to = Some(queue.name_for(&self.actor));
                    preview.needs_approval = queue.settings.different_person;
                }
                Ok(preview)
            }
            Err(error) if error.code == Code::Storage => Err(error),
            Err(error) => {
                Ok(EditPreview { refusal: Some(error.message), ..EditPreview::default() })
            }
        }
    }
}

impl Tx {
    pub async fn item_edit(&mut self, request: Edit) -> Result<Item> {
        let mut item = items::get(self, request.id).await?;
        seen::must_be_unchanged(self, &item, request.version).await?;
        ItemCommand::Edit.must_apply_to(&item)?;
        second_person::must_allow_edit(self, &item).await?;
        text::at_most("reason", request.reason.as_deref().unwrap_or(""), limits::REASON_CHARS)?;
        let reason = text::filled(request.reason.as_deref(), limits::REASON_CHARS);
        let data = request.data.filter(|data| *data != item.data);
        // Only a waiting try can go for approval, and the failed one keeps the values that it had.
        if let Some(data) = data.as_ref().filter(|_| item.status != Status::New)
            && data_change::effect(self, &item, Action::Edited, data).await?.goes_to.is_some()
        {
            item = resubmit::again(self, item, None).await?;
        }
        let mut edited = Item {
            priority: request.priority.unwrap_or(item.priority),
            deadline: request.deadline.unwrap_or(item.deadline),
            postpone: request.postpone.unwrap_or(item.postpone),
            ..item.clone()
        };
        if let Some(data) = data {
            data_change::replace(self, &mut edited, data).await?;
            edited.internal.data_edited = true;
        }
        if edited == item {
            return Ok(item);
        }
        data_change::save(self, &item, edited, Action::Edited, reason.as_deref()).await
    }
}

impl Engine {
    pub async fn item_edit_many(&self, actor: &Actor, request: EditMany) -> Result<Changed> {
        let EditMany { ids, versions, priority, deadline, postpone } = request;
        bulk::each_item(
            self,
            actor,
            Chosen::of(ids, versions)?,
            async move |tx, Item { id, version, .. }| {
                tx.item_edit(Edit { id, version, priority, deadline, postpone, ..Edit::default() })
                    .await
                    .map(drop)
            },
        )
        .await
    }
}
