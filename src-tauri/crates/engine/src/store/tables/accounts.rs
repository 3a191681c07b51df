//! Looking accounts up.

use crate::base::prelude::*;
use crate::model::account::{Account, AccountKind, Rights};
use crate::model::actor::Actor;
use crate::store::batching::write::Write;
use crate::store::tx::{Tx, View};

/// Those of the kind `?1`. With the folded name `?2`, only the one that has it now.
const ACCOUNTS: &str = "
    SELECT a.*,
        iif(queue_ids IS NULL, NULL,
            (SELECT json_group_array(q.name) FROM queues q
             WHERE q.deleted IS NULL AND q.id IN (SELECT value FROM json_each(queue_ids)))) AS queues,
        (SELECT json_group_array(json_object('id', i.id, 'reference', reference))
         FROM tries i INDEXED BY tries_leased
         CROSS JOIN leases l ON (l.try_id, l.lease) = (i.id, i.lease) CROSS JOIN items it ON it.id = i.item_id
         -- The command line has no account, and stands for the one whose name it acts under.
         WHERE status = 'in_progress' AND coalesce(
             account_id = a.id, l.agent = a.name AND started >= a.created AND coalesce(started < revoked, 1))) AS holding,
        (SELECT json_group_array(p.name) FROM processes p WHERE agent_id = a.id AND deleted IS NULL) AS processes
    FROM accounts a
    WHERE kind = ?1 AND (?2 IS NULL OR name_folded = ?2 AND revoked IS NULL)
    ORDER BY revoked IS NOT NULL, name_folded";

pub(crate) async fn of_kind(view: &mut View, kind: AccountKind) -> Result<Vec<Account>> {
    view.rows(ACCOUNTS, (kind, None::<&str>)).await
}

pub(crate) async fn named(view: &mut View, name: &str, kind: AccountKind) -> Result<Account> {
    let noun = Json::of(&kind).plain();
    let missing = || Error::not_found(format!("There is no {noun} named \"{name}\"."));
    view.optional_row(ACCOUNTS, (kind, fold(name.trim()))).await?.ok_or_else(missing)
}

/// An account that has not been revoked, as it is now.
pub(crate) async fn actor_of(view: &mut View, account: i64) -> Result<Option<Actor>> {
    let sql = "SELECT * FROM accounts WHERE id = ? AND revoked IS NULL";
    Ok(view.optional_row::<Rights>(sql, [account]).await?.map(Actor::from))
}

/// The last administrator cannot be removed, so once there are people there always are.
pub(crate) async fn has_people(view: &mut View) -> Result<bool> {
    let sql = "SELECT 1 FROM accounts WHERE kind = 'person'";
    view.exists(sql, ()).await
}

/// A person works at Worktray's pages, or at the command line under the name of their account.
pub(crate) async fn is_person_acting(view: &mut View) -> Result<bool> {
    let Actor { name, account, run, is_interactive, .. } = &view.actor;
    if *is_interactive || account.is_some() || run.is_some() {
        return Ok(*is_interactive);
    }
    let sql =
        "SELECT 1 FROM accounts WHERE name_folded = ? AND revoked IS NULL AND kind = 'person'";
    view.exists(sql, [fold(name)]).await
}

pub(crate) fn mark_seen(tx: &mut Tx, account: i64) {
    let row = Write::to("accounts", Some(account)).find("id", account).set("last_seen", tx.now);
    tx.pending.push(row);
}

/// Of the jobs of one commit, only the first is told that the agent has been away.
pub(crate) async fn agent_with_token(view: &mut View, hash: &str) -> Result<Option<Rights>> {
    let now = view.now;
    if let Some(read) = view.read_ahead.agent(hash) {
        return Ok(Some(Rights { last_seen: read.last_seen.replace(now), ..read.clone() }));
    }
    let sql = "SELECT id, secret, name, role, queue_ids, last_seen FROM accounts
               WHERE secret = ? AND kind = 'agent' AND revoked IS NULL";
    view.optional_row(sql, [hash]).await
}

/// For a text that is stored in a queue: a reader who sees only what all who see that queue may see.
pub(crate) async fn any_reader(view: &mut View, queue_id: i64) -> Result<Actor> {
    let sql = "SELECT id FROM queues q WHERE NOT EXISTS (
                   SELECT 1 FROM accounts, json_each(queue_ids) WHERE revoked IS NULL AND value = ?
                       AND q.id NOT IN (SELECT value FROM json_each(queue_ids)))";
    let mut shared: Vec<i64> = view.values(sql, [queue_id]).await?;
    shared.retain(|id| view.actor.may_see(*id));
    Ok(Actor { queues: Some(shared.into()), ..view.actor.clone() })
}
