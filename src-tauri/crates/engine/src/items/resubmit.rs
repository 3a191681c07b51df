//! A person gives a failed item another try.

use crate::items::bulk::{self, Changed, Chosen};
use crate::items::stop;
use crate::items::{data_change, overdue, retry, second_person};
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Resubmit {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    /// Corrected specific data, for one item.
    pub data: Option<Json>,
    /// The version that the correction started from. Required with `data`.
    pub version: Option<i64>,
    /// Resubmits one item although its work was done.
    pub even_if_work_done: Option<bool>,
}

impl Engine {
    pub async fn item_resubmit(&self, actor: &Actor, request: Resubmit) -> Result<Changed> {
        let Resubmit { ids, versions, data, version, even_if_work_done } = request;
        let even_if_work_done = even_if_work_done.unwrap_or(false);
        if ids.len() != 1 && (data.is_some() || version.is_some() || even_if_work_done) {
            let message = "`data`, `version` and `even_if_work_done` apply to exactly one item.";
            return Err(Error::invalid("ids", message));
        }
        let versions = version.map(|version| vec![version]).or(versions);
        if data.is_some() && versions.is_none() {
            let message = "Corrected data needs the `version` of the item that it started from.";
            return Err(Error::invalid("version", message));
        }
        bulk::each_item(self, actor, Chosen::of(ids, versions)?, async move |tx, item| {
            if item.work_done && item.status == Status::Failed && !even_if_work_done {
                return Err(Error::conflict(format!(
                    "The work on item {} was done, and resubmitting would repeat it. Resubmit it \
                     alone and confirm, or mark it done by hand.",
                    item.id
                )));
            }
            again(tx, item, data.clone()).await.map(drop)
        })
        .await
    }
}

/// Gives the try that waits.
pub(crate) async fn again(tx: &mut Tx, item: Item, data: Option<Json>) -> Result<Item> {
    ItemCommand::Resubmit.must_apply_to(&item)?;
    stop::must_go_on(&item)?;
    let waiting_retry = item.status == Status::New;
    let mut next = if waiting_retry {
        Item { retry_number: 0, postpone: None, ..item.clone() }
    } else {
        retry::next_try(tx, &item)
    };
    next.internal.round += 1;
    overdue::waive(tx, &mut next).await?;
    if let Some(data) = data.filter(|data| *data != item.data) {
        second_person::must_allow_edit(tx, &item).await?;
        data_change::replace(tx, &mut next, data).await?;
    }
    // The correction is an edit of the new try, so that history shows before and after.
    let mut uncorrected =
        Item { data: item.data.clone(), owner: item.owner.clone(), ..next.clone() };
    uncorrected.internal.owner_id = item.internal.owner_id;
    let uncorrected = if waiting_retry {
        item_writes::save(tx, &item, uncorrected, Action::Resubmitted, None)?
    } else {
        retry::supersede(tx, &item, Action::Resubmitted)?;
        item_writes::insert(tx, uncorrected, Action::RetryAdded)?
    };
    if next.data == uncorrected.data {
        return Ok(uncorrected);
    }
    data_change::save(tx, &uncorrected, next, Action::Edited, None).await
}
