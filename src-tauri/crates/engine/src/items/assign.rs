//! Giving an item to an account: a waiting one to work, or a failure to look into.

use crate::items::bulk::{self, Changed, Chosen};
use crate::items::second_person;
use crate::model::account::AccountKind;
use crate::model::item::Revision;
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;
use crate::store::tables::{accounts, owners};

/// Give either `to` or `among`.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Assign {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    /// The name of a person or an agent. Null frees the items.
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<String>>")]
    pub to: Option<Option<String>>,
    /// The names of those who share the items evenly.
    pub among: Option<Vec<String>>,
}

impl Engine {
    pub async fn item_assign(&self, actor: &Actor, request: Assign) -> Result<Changed> {
        let Assign { ids, versions, to, among } = request;
        let mut shares = Shares::of(&mut self.quick_snapshot(actor).await?, to, among).await?;
        bulk::each_item(self, actor, Chosen::of(ids, versions)?, async move |tx, item| {
            let account = shares.next_for(tx, &item).await?;
            give(tx, &item, account.as_ref(), None)?;
            shares.count(account.as_ref());
            Ok(())
        })
        .await
    }
}

/// The one check of whether an account may be given an item, in whatever way. It gives the account
/// as it is now, and lets the item's queue expect owners.
pub(super) async fn may_be_given(tx: &mut Tx, account: &Actor, item: &Item) -> Result<Actor> {
    let name = &account.name;
    let account = match account.account {
        Some(id) => accounts::actor_of(tx, id).await?,
        None => Some(account.clone()),
    };
    let Some(account) = account.filter(|it| it.may_work(item.internal.queue_id)) else {
        let queue = &item.queue;
        return Err(Error::conflict(format!("{name} may not work the items of \"{queue}\".")));
    };
    if !item.needs_attention() {
        owners::expect_in(tx, item.internal.queue_id).await?;
    }
    second_person::must_allow(tx, item, account.account, &account.name).await?;
    Ok(account)
}

/// To an account that [`may_be_given`] it, or to nobody. Giving it again changes nothing.
pub(super) fn give(
    tx: &mut Tx,
    item: &Item,
    account: Option<&Actor>,
    reason: Option<&str>,
) -> Result<()> {
    ItemCommand::Assign.must_apply_to(item)?;
    let (id, mut given) = (item.id, item.clone());
    let (name, account_id) = (account.map(|it| it.name.clone()), account.and_then(|it| it.account));
    if item.status == Status::New {
        if account.is_some() && (item.process.is_some() || item.run_as.is_some()) {
            let message = format!("Item {id} is tied to its process, so it cannot be assigned.");
            return Err(Error::conflict(message));
        }
        (given.owner, given.internal.owner_id) = (name, account_id);
    } else if item.needs_attention() {
        given.revision = if account.is_some() { Revision::InReview } else { Revision::None };
        (given.reviewer, given.internal.reviewer_id) = (name, account_id);
    } else {
        return Err(Error::conflict(format!("Item {id} is verified, so it needs nobody.")));
    }
    if given != *item {
        item_writes::save(tx, item, given, Action::Assigned, reason)?;
    }
    Ok(())
}

/// A person or an agent, by the name that it has now.
pub(super) async fn account_named(view: &mut View, at: &str, name: &str) -> Result<Actor> {
    let sql = "SELECT id FROM accounts WHERE name_folded = ? AND revoked IS NULL";
    let id: Option<i64> = view.optional_value(sql, [fold(name.trim())]).await?;
    let missing = || Error::not_found(format!("There is no person or agent named \"{name}\"."));
    accounts::actor_of(view, id.unwrap_or(0)).await?.ok_or_else(|| missing().at(at))
}

/// The same for one who is to get work.
pub(super) async fn worker_named(view: &mut View, at: &str, name: &str) -> Result<Actor> {
    let account = account_named(view, at, name).await?;
    if account.role < Role::Worker {
        let message = format!("{} may only look at items, and cannot be given any.", account.name);
        return Err(Error::invalid(at, message));
    }
    Ok(account)
}

/// Those who get items. With none, the items go to nobody.
#[derive(Clone)]
pub(super) struct Shares(Vec<Share>);

#[derive(Clone)]
struct Share {
    account: Actor,
    is_person: bool,
    count: usize,
}

impl Shares {
    pub async fn of(
        view: &mut View,
        to: Option<Option<String>>,
        among: Option<Vec<String>>,
    ) -> Result<Self> {
        let (at, names) = match (to, among) {
            (Some(to), None) => ("to", Vec::from_iter(to)),
            (None | Some(None), Some(among)) if !among.is_empty() => ("among", among),
            _ => {
                let message =
                    "Give either `to`, which is null to free the items, or some names in `among`.";
                return Err(Error::invalid("to", message));
            }
        };
        limits::check_bulk(at, names.len())?;
        let mut shares = Self(Vec::new());
        for name in names {
            let account = worker_named(view, at, &name).await?;
            if !shares.includes(&account) {
                let is_person = accounts::named(view, &name, AccountKind::Person).await.is_ok();
                shares.0.push(Share { account, is_person, count: 0 });
            }
        }
        Ok(shares)
    }

    pub fn includes(&self, account: &Actor) -> bool {
        self.0.iter().any(|share| share.account.account == account.account)
    }

    /// Of those who may have the item, the first of those with the fewest. A robot only claims, so
    /// for anything but a waiting item people come first.
    pub async fn next_for(&self, tx: &mut Tx, item: &Item) -> Result<Option<Actor>> {
        let mut in_turn: Vec<_> = self.0.iter().collect();
        in_turn.sort_by_key(|share| (item.status != Status::New && !share.is_person, share.count));
        let mut refusal = None;
        for Share { account, .. } in in_turn {
            match tx.attempt(async |tx| may_be_given(tx, account, item).await).await? {
                Ok(account) => return Ok(Some(account)),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        refusal.map_or(Ok(None), Err)
    }

    pub fn count(&mut self, account: Option<&Actor>) {
        let given = account.and_then(|it| it.account);
        self.0.iter_mut().filter(|it| it.account.account == given).for_each(|it| it.count += 1);
    }
}
