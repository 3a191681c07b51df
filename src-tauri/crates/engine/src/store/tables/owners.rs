//! Who has items of their own.

use crate::base::prelude::*;
use crate::model::claim_filter::Taker;
use crate::model::item::{Item, Revision, Status};
use crate::model::queue::QueueRow;
use crate::store::batching::write::Write;
use crate::store::connection::Sql;
use crate::store::tables::queues;
use crate::store::tables::unfinished::NEEDS_ATTENTION;
use crate::store::tx::{Tx, View};

/// Whether the queue `q` has a ready row of an owner, or of NULL. The owner and a bracket must follow.
pub(crate) const HAS_READY_ROW_OF: &str = "EXISTS (SELECT 1 FROM tries INDEXED BY tries_ready
    WHERE status = 'new' AND ready_state = 'ready' AND queue_id = q.id AND priority IN (0, 1, 2) AND owner_id IS ";

/// A review that is still asked for, spelled as in the index `tries_to_review`.
pub(crate) const AWAITS_REVIEW: &str =
    "reviewer_id IS NOT NULL AND revision = 'in_review' AND status <> 'deleted'";

/// An account's id and folded name.
pub(crate) type Owner = (i64, String);

/// Continues a condition on `tries`, to keep the rows of one owner or else those of nobody.
pub(crate) fn push_owned_by(sql: &mut Sql, owner: Option<i64>) {
    match owner {
        Some(owner) => sql.push(" AND owner_id = 0 + ").push_bind(owner),
        None => sql.push(" AND owner_id IS NULL"),
    };
}

pub(crate) fn push_select_ready(sql: &mut Sql, queue_id: i64) {
    sql.push("SELECT a.id, a.name_folded FROM queues q CROSS JOIN accounts a WHERE q.id = ");
    sql.push_bind(queue_id).push(concatcp!(
        " AND a.revoked IS NULL AND ",
        HAS_READY_ROW_OF,
        "a.id)"
    ));
}

/// The accounts that have a ready row in the queue.
pub(crate) async fn ready(view: &mut View, queue: &QueueRow) -> Result<Vec<Owner>> {
    if !queue.has_owners {
        return Ok(Vec::new());
    }
    if let Some(owners) = view.read_ahead.owners(queue.id) {
        return Ok(owners.to_vec());
    }
    let mut sql = Sql::default();
    push_select_ready(&mut sql, queue.id);
    Ok(sql.build_query_as().fetch_all(view.db_keeping_read_ahead().await?).await?)
}

/// Whose rows a claim looks through, in turn: the taker's own if any is ready, then nobody's.
pub(crate) async fn in_turn(
    view: &mut View,
    queue: &QueueRow,
    taker: &Taker,
) -> Result<Vec<Option<i64>>> {
    let own = ready(view, queue).await?.into_iter().filter(|(id, name)| taker.is(*id, name));
    Ok(own.map(|(id, _)| Some(id)).chain([None]).collect())
}

/// Comes before any item of the queue gets an owner.
pub(crate) async fn expect_in(tx: &mut Tx, queue_id: i64) -> Result<()> {
    if queues::with_id(tx, queue_id).await?.has_owners {
        return Ok(());
    }
    queues::change(tx, "UPDATE queues SET has_owners = 1 WHERE id = ?", [queue_id]).await
}

/// For a row that has just got its status. Whoever it waits for may have lost the right meanwhile.
pub(super) fn check_later(tx: &mut Tx, item: &Item) {
    let awaited = match item.status {
        Status::New => item.owner_id(),
        _ => item.reviewer_id().filter(|_| item.revision == Revision::InReview),
    };
    if let Some(account) = awaited {
        check_account_later(tx, account);
    }
}

/// For an account that may have work which it can no longer do. The next commit frees such work.
pub(crate) fn check_account_later(tx: &mut Tx, account: i64) {
    tx.pending.push(Write::to("owners_to_check", None).set("account_id", account));
}

/// The items that wait for an account in these queues: first its own, then its review requests.
pub(crate) async fn waiting_for(
    view: &mut View,
    account: i64,
    queue_ids: &Json,
    limit: u32,
) -> Result<Vec<i64>> {
    let sql = concatcp!(
        "SELECT id FROM tries INDEXED BY tries_owned
         WHERE owner_id = ?1 AND status = 'new' AND queue_id IN (SELECT value FROM json_each(?2))
         UNION ALL SELECT id FROM tries INDEXED BY tries_to_review
         WHERE reviewer_id = ?1 AND queue_id IN (SELECT value FROM json_each(?2)) AND ",
        AWAITS_REVIEW,
        " LIMIT ?3"
    );
    view.values(sql, (account, queue_ids, limit)).await
}

/// The failures in these queues whose next try would be assigned to an account.
pub(crate) async fn failures_of(
    view: &mut View,
    account: i64,
    queue_ids: &Json,
) -> Result<Vec<i64>> {
    let sql = concatcp!(
        "SELECT id FROM tries INDEXED BY tries_owned
         WHERE owner_id = ? AND queue_id IN (SELECT value FROM json_each(?)) AND ",
        NEEDS_ATTENTION
    );
    view.values(sql, (account, queue_ids)).await
}
