//! Passing an item that one person holds to another.

use chrono::Local;

use crate::items::assign;
use crate::items::bulk::{self, Changed, Chosen};
use crate::items::tries;
use crate::model::account::AccountKind;
use crate::model::item::Revision;
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;
use crate::store::tables::{accounts, drafts, leases, locks};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct HandOver {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    /// The name of a person.
    pub to: String,
    /// Skips an item that somebody else has by now.
    pub from: Option<String>,
}

impl Engine {
    pub async fn item_hand_over(
        &self,
        actor: &Actor,
        HandOver { ids, versions, to, from }: HandOver,
    ) -> Result<Changed> {
        let to = assign::worker_named(&mut self.quick_snapshot(actor).await?, "to", &to).await?;
        bulk::each_item(self, actor, Chosen::of(ids, versions)?, async move |tx, item| {
            if let Some(from) = &from
                && item.agent.as_deref().map(fold) != Some(fold(from))
            {
                return Err(no_longer_with(from, &item));
            }
            let to = assign::may_be_given(tx, &to, &item).await?;
            hand_over(tx, &item, &to).await
        })
        .await
    }
}

pub(super) fn no_longer_with(name: &str, item: &Item) -> Error {
    Error::conflict(format!("Item {} is no longer with {name}.", item.id))
}

/// The try goes on under a new lease. The old one counts as taken back, so no report on it counts.
pub(super) async fn hand_over(tx: &mut Tx, item: &Item, to: &Actor) -> Result<()> {
    ItemCommand::HandOver.must_apply_to(item)?;
    let id = item.id;
    let refuse = |why: String| Err(Error::conflict(why));
    // A program would go on with the work, whoever was told otherwise.
    let Some(holder) = leases::person_holding(tx, item).await? else {
        return refuse(format!("No person has item {id} open, so it cannot be handed over."));
    };
    if accounts::named(tx, &to.name, AccountKind::Person).await.is_err() {
        return refuse(format!("{} is an agent, and only a person can take over.", to.name));
    }
    let queue = queues::with_id(tx, item.internal.queue_id).await?;
    let mut handed = item.clone();
    if item.status == Status::InProgress && holder == to.account {
        return refuse(format!("{} holds item {id} already.", to.name));
    } else if item.status == Status::Abandoned {
        handed.relock(&queue.settings);
        if item.revision == Revision::Verified {
            return refuse(format!("Item {id} is verified, so it needs nobody."));
        } else if locks::is_held(tx, &handed).await? {
            return refuse(format!("Another item with the lock of item {id} is in progress."));
        }
    }
    let lease = tries::new_lease(item);
    let expires =
        tx.now.plus_seconds(queue.settings.lease_seconds).max(end_of_next_working_day(tx));
    let mut handed = Item {
        status: Status::InProgress,
        agent: Some(to.name.clone()),
        started: Some(tx.now),
        ended: None,
        lease_expires: Some(expires),
        abandoned_reason: None,
        revision: Revision::None,
        reviewer: None,
        ..handed
    };
    handed.internal.lease = Some(lease.clone());
    (handed.internal.data_edited, handed.internal.by_person) = (false, true);
    if item.owner.is_some() {
        (handed.owner, handed.internal.owner_id) = (Some(to.name.clone()), to.account);
    }
    leases::note_taken_back(tx, item);
    leases::insert_for(tx, &Actor { is_interactive: true, ..to.clone() }, item, &lease);
    drafts::pass_on(tx, item, &lease).await?;
    item_writes::save(tx, item, handed, Action::HandedOver, None).map(drop)
}

/// The new holder may not be at their desk, nor come to it before a weekend.
fn end_of_next_working_day(tx: &Tx) -> Timestamp {
    let start = tx.calendar.next_working_day(tx.now, &Local);
    tx.calendar.open_from(start, &Local).next().map_or(start, |hours| hours.end)
}
