//! Creating and revoking accounts of either kind, and changing their rights.

use crate::model::account::{Account, AccountKind};
use crate::store::prelude::*;
use crate::store::tables::accounts;
use crate::store::tables::owners;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Accounts {
    pub accounts: Vec<Account>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Grant {
    pub name: String,
    pub role: Role,
    /// The only queues that it may reach. Left out, it reaches all.
    pub queues: Option<Vec<String>>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub name: String,
}

pub(super) async fn create(
    tx: &mut Tx,
    kind: AccountKind,
    grant: Grant,
    secret: String,
) -> Result<Account> {
    let name = text::required("name", &grant.name, limits::NAME_CHARS)?;
    let queue_ids = granted_queues(tx, &grant).await?;
    let sql = "INSERT INTO accounts (name, name_folded, kind, role, queue_ids, secret, created)
               VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
    let inserted = tx
        .execute_counting(sql, (&name, fold(&name), kind, grant.role, queue_ids, secret, tx.now))
        .await?;
    // History tells agents and people apart by name alone.
    if inserted == 0 || fold(&name) == fold(&Actor::worktray().name) {
        return Err(Error::conflict(format!("The name \"{name}\" is taken.")).at("name"));
    }
    let account = accounts::named(tx, &name, kind).await?;
    let change = Change::to(&account.rights());
    events::record(tx, Action::AccountCreated, Subject::named(&name), change, None);
    Ok(account)
}

pub(super) async fn regrant(tx: &mut Tx, kind: AccountKind, grant: Grant) -> Result<Account> {
    let before = accounts::named(tx, &grant.name, kind).await?;
    let queue_ids = granted_queues(tx, &grant).await?;
    let sql = "UPDATE accounts SET role = ?, queue_ids = ? WHERE id = ?";
    tx.execute(sql, (grant.role, queue_ids, before.id)).await?;
    owners::check_account_later(tx, before.id);
    let after = accounts::named(tx, &grant.name, kind).await?;
    let change = Change::between(&before.rights(), &after.rights());
    events::record(tx, Action::AccountEdited, Subject::named(&after.name), change, None);
    Ok(after)
}

pub(super) async fn revoke(tx: &mut Tx, kind: AccountKind, name: &str) -> Result<Account> {
    let account = Account { revoked: Some(tx.now), ..accounts::named(tx, name, kind).await? };
    let sql = "UPDATE accounts SET revoked = ? WHERE id = ?";
    tx.execute(sql, (tx.now, account.id)).await?;
    owners::check_account_later(tx, account.id);
    let change = Change::of("revoked", None, account.revoked);
    events::record(tx, Action::AccountRevoked, Subject::named(&account.name), change, None);
    Ok(account)
}

async fn granted_queues(tx: &mut Tx, grant: &Grant) -> Result<Option<Json>> {
    let Some(names) = &grant.queues else { return Ok(None) };
    if grant.role == Role::Admin {
        return Err(Error::invalid("queues", "An administrator always reaches every queue."));
    }
    let mut ids = Vec::new();
    for name in names {
        ids.push(queues::named(tx, name).await.map_err(|error| error.at("queues"))?.id);
    }
    Ok(Some(Json::of(&ids)))
}
