//! Moving the work of somebody who is away.

use indexmap::IndexSet;

use crate::items::assign::{self, Shares};
use crate::items::bulk::{self, Changed, Chosen};
use crate::items::hand_over::{hand_over, no_longer_with};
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
    /// An account without work here gets the answer of an unknown name, since it may be a hidden queue's.
    pub async fn load_select(&mut self, LoadOf { from }: LoadOf) -> Result<LoadSelection> {
        let work = work_of(self, &from).await?.filter(|it| !it.with_held.ids.is_empty());
        work.ok_or_else(|| Error::not_found(format!("{from} has no work to move.")).at("from"))
    }
}

async fn work_of(view: &mut View, name: &str) -> Result<Option<LoadSelection>> {
    let visible = queues::visible_ids(view, None).await?;
    let loads = loads::of_accounts(view, &visible).await?;
    let Some(load) = loads.into_iter().find(|it| fold(&it.name) == fold(name.trim())) else {
        return Ok(None);
    };
    let mut waiting = owners::waiting_for(view, load.id, &visible, u32::MAX).await?;
    waiting.extend(owners::failures_of(view, load.id, &visible).await?);
    let with_held = with_versions(view, &[&load.held[..], &waiting].concat()).await?;
    Ok(Some(LoadSelection { load, waiting: with_versions(view, &waiting).await?, with_held }))
}

/// Each once.
async fn with_versions(view: &mut View, ids: &[i64]) -> Result<Selection> {
    let sql = "SELECT t.id, version FROM json_each(?) CROSS JOIN tries t ON t.id = value";
    let rows: Vec<(i64, i64)> =
        view.rows(sql, [Json::of(&IndexSet::<&i64>::from_iter(ids))]).await?;
    let (ids, versions) = rows.into_iter().unzip();
    Ok(Selection { ids, versions })
}

impl Engine {
    pub async fn load_move(&self, actor: &Actor, request: MoveLoad) -> Result<Changed> {
        let mut view = self.read(actor).await?;
        let from = assign::account_named(&mut view, "from", &request.from).await?;
        let shares = Shares::of(&mut view, request.to, request.among).await?;
        if shares.includes(&from) {
            return Err(Error::invalid("to", format!("Choose somebody other than {}.", from.name)));
        }
        let now = work_of(&mut view, &from.name).await?;
        drop(view);
        let (held, all) = match now {
            Some(now) if request.held == Some(true) => (now.load.held, now.with_held.ids),
            now => (Vec::new(), now.map(|it| it.waiting.ids).unwrap_or_default()),
        };
        let parts: Result<Vec<Chosen>> = match (request.ids, request.versions) {
            (None, None) => {
                all.chunks(limits::BULK_ITEMS).map(|ids| Chosen::of(ids.to_vec(), None)).collect()
            }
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
