//! Moving the work of somebody who is away.

use indexmap::IndexSet;

use crate::items::assign::{self, Shares};
use crate::items::bulk::{self, Changed, Chosen};
use crate::items::hand_over::{hand_over, no_longer_with};
use crate::items::seen;
use crate::queries::loads::{self, Load};
use crate::queries::pages::Selection;
use crate::store::prelude::*;
use crate::store::tables::{leases, owners};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoadOf {
    /// The name of a person or agent.
    pub from: String,
}

/// One account's work at one moment.
#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct LoadSelection {
    pub load: Load,
    /// Its waiting items, review requests and failures.
    pub waiting: Selection,
    /// The same, after those that it holds.
    pub with_held: Selection,
}

/// Give either `to` or `among`.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct MoveLoad {
    /// The name of the person or agent whose work it is.
    pub from: String,
    /// Null frees it.
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<String>>")]
    pub to: Option<Option<String>>,
    pub among: Option<Vec<String>>,
    /// Hands over what they hold as well.
    pub held: Option<bool>,
    /// Only these, from `load_select`. Left out, all that they have by now.
    pub ids: Option<Vec<i64>>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
}

impl View {
    pub async fn load_select(&mut self, LoadOf { from }: LoadOf) -> Result<LoadSelection> {
        let from = assign::account_named(self, "from", &from).await?;
        let (account, visible) =
            (from.account.unwrap_or(0), queues::visible_ids(self, None).await?);
        let load =
            loads::of_accounts(self, &visible).await?.into_iter().find(|it| it.id == account);
        let load =
            load.ok_or_else(|| Error::invalid("from", format!("{} has no account.", from.name)))?;
        let mut waiting = IndexSet::<i64>::from_iter(
            owners::waiting_for(self, account, &visible, u32::MAX).await?,
        );
        waiting.extend(owners::failures_of(self, account, &visible).await?);
        let with_held: IndexSet<i64> = load.held.iter().chain(&waiting).copied().collect();
        let (waiting, with_held) =
            (seen::now(self, waiting).await?, seen::now(self, with_held).await?);
        Ok(LoadSelection { load, waiting, with_held })
    }
}

impl Engine {
    pub async fn load_move(&self, actor: &Actor, request: MoveLoad) -> Result<Changed> {
        let mut view = self.read(actor).await?;
        let from = assign::account_named(&mut view, "from", &request.from).await?;
        let shares = Shares::of(&mut view, request.to, request.among).await?;
        if shares.includes(&from) {
            return Err(Error::invalid("to", format!("Choose somebody other than {}.", from.name)));
        }
        let now = view.load_select(LoadOf { from: request.from }).await?;
        drop(view);
        let (held, all) = match request.held {
            Some(true) => (now.load.held, now.with_held),
            _ => (Vec::new(), now.waiting),
        };
        let parts: Result<Vec<Chosen>> = match (request.ids, request.versions) {
            (None, None) => all
                .ids
                .chunks(limits::BULK_ITEMS)
                .map(|ids| Chosen::of(ids.to_vec(), None))
                .collect(),
            (ids, versions) => Chosen::of(ids.unwrap_or_default(), versions).map(|it| vec![it]),
        };
        let mut outcome = Changed::default();
        for chosen in parts? {
            let (mut shares, from, held) = (shares.clone(), from.clone(), held.clone());
            let part = bulk::each_item(self, actor, chosen, async move |tx, item| {
                let to = shares.next_for(tx, &item).await?;
                move_one(tx, &item, held.contains(&item.id), &from, to.as_ref()).await?;
                shares.count(to.as_ref());
                Ok(())
            });
            let Changed { changed, skipped } = part.await?;
            outcome.changed += changed;
            outcome.skipped.extend(skipped);
        }
        Ok(outcome)
    }
}

async fn move_one(
    tx: &mut Tx,
    item: &Item,
    is_held: bool,
    from: &Actor,
    to: Option<&Actor>,
) -> Result<()> {
    if is_held {
        if leases::person_holding(tx, item).await?.flatten() != from.account {
            return Err(no_longer_with(&from.name, item));
        }
        let message = format!("{} holds item {}, so it must go to a person.", from.name, item.id);
        return hand_over(tx, item, to.ok_or(Error::conflict(message))?).await;
    }
    let owns = item.owner_id() == from.account;
    let waits = if item.status == Status::New { owns } else { item.reviewer_id() == from.account };
    let mut item = item.clone();
    // Once resubmitted, it would wait for the one who is away.
    if owns && item.needs_attention() {
        let mut moved = Item { owner: to.map(|it| it.name.clone()), ..item.clone() };
        moved.internal.owner_id = to.and_then(|it| it.account);
        item = item_writes::save(tx, &item, moved, Action::Assigned, None)?;
    } else if !waits {
        return Err(no_longer_with(&from.name, &item));
    }
    if waits { assign::give(tx, &item, to, None) } else { Ok(()) }
}
