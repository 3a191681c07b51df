//! A row for each lease, with who holds it and what became of it.

use crate::base::error::Result;
use crate::model::actor::Actor;
use crate::model::item::Item;
use crate::store::batching::write::Write;
use crate::store::tx::{Tx, View};

/// The digests of what a lease has reported, and of what was last refused.
#[derive(Default, sqlx::FromRow)]
pub(crate) struct Reported {
    pub digest: Option<String>,
    pub refused_digest: Option<String>,
    pub taken_back_by: Option<String>,
}

pub(crate) async fn reported(
    view: &mut View,
    try_id: i64,
    lease: &str,
) -> Result<Option<Reported>> {
    let sql =
        "SELECT digest, refused_digest, taken_back_by FROM leases WHERE try_id = ? AND lease = ?";
    view.optional_row(sql, (try_id, lease)).await
}

/// Some if a person has the item's last lease and has sent no result, with their account if any.
pub(crate) async fn person_holding(view: &mut View, item: &Item) -> Result<Option<Option<i64>>> {
    let sql = "SELECT account_id FROM leases
               WHERE try_id = ? AND lease = ? AND is_interactive AND digest IS NULL";
    view.optional_value(sql, (item.id, &item.internal.lease)).await
}

pub(crate) async fn is_callers(view: &mut View, try_id: i64, lease: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM leases WHERE try_id = ? AND lease = ? AND account_id = ?";
    view.exists(sql, (try_id, lease, view.actor.account)).await
}

/// Gives the lease to whoever is acting.
pub(crate) fn insert(tx: &mut Tx, item: &Item, lease: &str) {
    let row = new_row(&tx.actor, item, lease);
    tx.pending.push(row);
}

pub(crate) fn insert_for(tx: &mut Tx, holder: &Actor, item: &Item, lease: &str) {
    tx.pending.push(new_row(holder, item, lease));
}

fn new_row(holder: &Actor, item: &Item, lease: &str) -> Write {
    Write::to("leases", Some(item.id))
        .set("try_id", item.id)
        .set("lease", lease)
        .set("agent", &holder.name)
        .set("run_id", holder.run)
        .set("account_id", holder.account)
        .set("is_interactive", holder.is_interactive)
        .set("try_version", item.version)
}

pub(crate) fn note_result(tx: &mut Tx, try_id: i64, lease: &str, digest: String) {
    tx.pending.push(update(try_id, Some(lease)).set("digest", digest));
}

pub(crate) fn note_refusal(tx: &mut Tx, try_id: i64, lease: &str, digest: &str) {
    tx.pending.push(update(try_id, Some(lease)).set("refused_digest", digest));
}

pub(crate) fn note_taken_back(tx: &mut Tx, item: &Item) {
    let row = update(item.id, item.internal.lease.as_deref()).set("taken_back_by", &tx.actor.name);
    tx.pending.push(row);
}

fn update(try_id: i64, lease: Option<&str>) -> Write {
    Write::to("leases", Some(try_id)).find("try_id", try_id).find("lease", lease)
}
