//! Marking a failure as in review or verified.

use crate::items::assign;
use crate::items::bulk::{self, Changed, Chosen};
use crate::model::item::Revision;
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Review {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    pub revision: Revision,
    pub reviewer: Option<String>,
    /// What was found, for the history.
    pub note: Option<String>,
}

impl Engine {
    pub async fn item_review(
        &self,
        actor: &Actor,
        Review { ids, versions, revision, reviewer, note }: Review,
    ) -> Result<Changed> {
        if revision == Revision::Retried {
            return Err(Error::invalid("revision", "Resubmitting an item marks it Retried."));
        }
        text::at_most("note", note.as_deref().unwrap_or(""), limits::REASON_CHARS)?;
        let note = text::filled(note.as_deref(), limits::REASON_CHARS);
        let reviewer = match reviewer {
            Some(name) => {
                Some(reviewer_named(&mut self.quick_snapshot(actor).await?, &name).await?)
            }
            None => None,
        };
        bulk::each_item(self, actor, Chosen::of(ids, versions)?, async move |tx, item| {
            if revision == Revision::Verified && ItemCommand::ClearDoubleWork.applies_to(&item) {
                let cleared = Item { double_work: false, ..item.clone() };
                return item_writes::save(tx, &item, cleared, Action::Reviewed, note.as_deref())
                    .map(drop);
            }
            ItemCommand::Review.must_apply_to(&item)?;
            if let Some(reviewer) = &reviewer {
                assign::may_be_given(tx, reviewer, &item).await?;
            }
            // Verifying also says that the possible double work has been looked into.
            let double_work = item.double_work && revision != Revision::Verified;
            let mut reviewed = Item { revision, double_work, ..item.clone() };
            if revision == Revision::None {
                reviewed.reviewer = None;
            } else if reviewer.is_some() || item.reviewer.is_none() {
                let Actor { name, account, .. } = reviewer.as_ref().unwrap_or(&tx.actor);
                (reviewed.reviewer, reviewed.internal.reviewer_id) = (Some(name.clone()), *account);
            }
            if reviewed == item {
                return Err(Error::conflict(format!("Item {} is already marked so.", item.id)));
            }
            item_writes::save(tx, &item, reviewed, Action::Reviewed, note.as_deref())?;
            Ok(())
        })
        .await
    }
}

/// One of those whom `reviewer_list` gives, or the caller, who may have no account.
async fn reviewer_named(view: &mut View, name: &str) -> Result<Actor> {
    let is_caller = fold(&view.actor.name) == fold(name.trim());
    match assign::worker_named(view, "reviewer", name).await {
        Err(error) if error.code == Code::NotFound && is_caller => Ok(view.actor.clone()),
        found => found,
    }
}
