//! What somebody who was asked to look into a failure can do about it, whatever their role.

use crate::items::comment::Comment;
use crate::items::seen;
use crate::items::{assign, resubmit};
use crate::model::item::Revision;
use crate::store::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// A new try, which is assigned to the caller.
    WorkOnIt,
    /// A new try, as Resubmit gives.
    Resubmit,
    /// Nothing more is to be done.
    Verify,
    /// It stays in the broken queue, with no reviewer.
    GiveBack,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ReviewAnswer {
    pub id: i64,
    /// If given, the answer is refused when the item has another version by now.
    pub version: Option<i64>,
    pub finding: Finding,
    /// Kept as a comment. `verify` and `give_back` need one.
    pub note: Option<String>,
}

impl Tx {
    /// Gives the try that stands for the item afterwards.
    pub async fn review_answer(
        &mut self,
        ReviewAnswer { id, version, finding, note }: ReviewAnswer,
    ) -> Result<Item> {
        let (item, caller) = (items::get(self, id).await?, self.actor.clone());
        if let Some(version) = version {
            seen::must_be_unchanged(self, &item, version).await?;
        }
        let is_asked = item.reviewer_id().is_some_and(|it| Some(it) == caller.account);
        if !(is_asked && item.needs_attention()) {
            let message = format!("Item {id} is not waiting for a review by {}.", caller.name);
            return Err(Error::conflict(message));
        }
        let is_retry = matches!(finding, Finding::WorkOnIt | Finding::Resubmit);
        if is_retry && item.work_done {
            return Err(Error::conflict(format!(
                "The work on item {id} was done, and another try would repeat it. Give it back, \
                 and an editor can mark it done by hand."
            )));
        }
        match note.filter(|note| !note.trim().is_empty()) {
            Some(text) => {
                self.item_comment(Comment { id, text }).await.map_err(|it| it.at("note"))?;
            }
            None if is_retry => {}
            None => return Err(Error::invalid("note", "Say what you found.")),
        }
        match finding {
            Finding::WorkOnIt | Finding::Resubmit => {
                resubmit::again(self, item.clone(), None).await?;
            }
            Finding::Verify => {
                let verified =
                    Item { revision: Revision::Verified, double_work: false, ..item.clone() };
                item_writes::save(self, &item, verified, Action::Reviewed, None)?;
            }
            Finding::GiveBack => assign::give(self, &item, None, None)?,
        }
        let latest = items::tries(self, &item).await?.into_iter().rfind(|it| it.internal.latest);
        let latest = latest.unwrap_or(item);
        if finding == Finding::WorkOnIt {
            let caller = assign::may_be_given(self, &caller, &latest).await?;
            assign::give(self, &latest, Some(&caller), None)?;
        }
        items::get(self, latest.id).await
    }
}
