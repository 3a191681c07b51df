//! The ready indexes: finding the first rows that a claim could take, and keeping others out of them.

use sqlx::SqliteConnection;

use crate::base::prelude::*;
use crate::model::claim_filter::ClaimFilter;
use crate::model::condition::{Test, Verdict};
use crate::model::item::{Item, Priority};
use crate::model::order::Order;
use crate::model::queue::QueueRow;
use crate::store::connection::Sql;
use crate::store::functions::push_tests;
use crate::store::steps::{CHUNK_ROWS, chunk_of};
use crate::store::tables::item_columns::SELECT_ITEMS;
use crate::store::tables::locks::IS_BLOCKED;
use crate::store::tables::owners::{self, HAS_READY_ROW_OF};
use crate::store::tables::{makers, runs};
use crate::store::tx::{Tx, View};
use crate::store::waiters::WaitKey;

/// With more matches than this, sorting them would hold up the writer.
const MATCHES_SORTED: u32 = 300;

/// Ready or parked, spelled as in the index by reference.
const MAY_BE_TAKEN: &str = "ready_state <> 'postponed' AND ready_state <> 'withheld'";

/// A key with a taker is for that one's own rows. Where a different person must do the work, the
/// first of the shared line may be refused what another could take, so it is for those rows too.
const ANSWERABLE: &str = concatcp!(
    "SELECT w.key FROM json_each(?) w
     LEFT JOIN queues q ON q.name_folded = w.value ->> 'folded_queue' AND q.deleted IS NULL
     LEFT JOIN accounts a ON a.id = iif(q.has_owners, coalesce(w.value ->> '$.taker.account', (
         SELECT id FROM accounts WHERE name_folded = w.value ->> '$.taker.name' AND revoked IS NULL)), NULL)
     WHERE q.id IS NULL OR NOT (SELECT is_on_hold FROM store)
         AND (NOT q.paused OR q.id IN (SELECT queue_id FROM trials WHERE is_open)) AND (
         w.value ->> 'taker' IS NOT NULL AND q.settings ->> 'different_person' AND ",
    HAS_READY_ROW_OF, "NULL)",
    " OR (w.value ->> 'taker' IS NULL OR a.id IS NOT NULL) AND CASE
         WHEN w.value ->> '$.filter.ids' IS NOT NULL THEN EXISTS (
             SELECT 1 FROM tries NOT INDEXED WHERE id = w.value ->> '$.filter.ids[0]'
               AND status = 'new' AND ", MAY_BE_TAKEN, " AND owner_id IS a.id AND NOT ",
    IS_BLOCKED,
    ") WHEN w.value ->> '$.filter.references' IS NOT NULL THEN EXISTS (
             SELECT 1 FROM tries INDEXED BY tries_ready_by_reference
             WHERE status = 'new' AND ", MAY_BE_TAKEN, " AND queue_id = q.id AND owner_id IS a.id AND reference_folded
                 BETWEEN w.value ->> '$.filter.references[0]' AND w.value ->> '$.filter.references[1]'
               AND NOT ",
    IS_BLOCKED,
    ") ELSE ",
    HAS_READY_ROW_OF, "a.id)",
    " END)"
);

/// A search for the first ready rows of a queue.
#[derive(Clone, Copy)]
pub(crate) struct ReadyQuery<'a> {
    pub queue: &'a QueueRow,
    pub order: &'a Order,
    pub filter: &'a ClaimFilter,
    /// Whose rows. None for those that are assigned to nobody.
    pub owner: Option<i64>,
    pub tests: &'a [Test],
    /// Blocked rows are found too if their id is below this, for the caller to clear away.
    pub blocked_below: i64,
}

impl<'a> ReadyQuery<'a> {
    /// Of the rows that are assigned to nobody, and not blocked.
    pub fn new(queue: &'a QueueRow, order: &'a Order, filter: &'a ClaimFilter) -> Self {
        Self { queue, order, filter, owner: None, tests: &[], blocked_below: 0 }
    }

    /// Whole items, in no order.
    pub fn push_select(&self, sql: &mut Sql, count: usize) {
        sql.push(concatcp!(SELECT_ITEMS, "WHERE i.id IN ("));
        self.push_ids(sql, count, self.filter.is_none(), false);
        sql.push(")");
    }

    /// `walk` takes the first entries of each index range, so that a full queue takes no longer
    /// than an empty one. Otherwise all that the filter matches are sorted.
    fn push_ids(&self, sql: &mut Sql, count: usize, walk: bool, with_parked: bool) {
        let end_with_first = |sql: &mut Sql, order: &str| {
            sql.push(format_args!(" ORDER BY {order} LIMIT 0 + ")).push_bind(count as i64);
        };
        sql.push("SELECT id FROM (");
        if walk {
            let arrival = by_arrival(self.order);
            let mut ranges = [Priority::High, Priority::Normal, Priority::Low]
                .map(|it| {
                    (
                        "tries_ready",
                        format!("ready_state = 'ready' AND priority = {}", it as i32),
                        arrival,
                    )
                })
                .to_vec();
            if self.order.deadlines_first {
                let condition = "ready_state = 'ready' AND deadline IS NOT NULL".into();
                ranges.push(("tries_ready_by_deadline", condition, "priority, deadline, arrival"));
            }
            let whole_order = order_by(self.order);
            if with_parked {
                ranges.push(("tries_parked", "ready_state = 'parked'".into(), &whole_order));
            }
            for (place, (index, condition, order)) in ranges.into_iter().enumerate() {
                sql.push(match (place, index) {
                    (0, _) => "SELECT * FROM (",
                    // Only this range has rows that are in another too.
                    (_, "tries_ready_by_deadline") => " UNION SELECT * FROM (",
                    _ => " UNION ALL SELECT * FROM (",
                });
                self.push_rows(sql, &format!("INDEXED BY {index}"), &condition);
                end_with_first(sql, order);
                sql.push(")");
            }
        } else if self.filter.ids.is_some() {
            self.push_rows(sql, "NOT INDEXED", MAY_BE_TAKEN);
        } else {
            self.push_rows(sql, "INDEXED BY tries_ready_by_reference", MAY_BE_TAKEN);
        }
        end_with_first(sql.push(")"), &order_by(self.order));
    }

    fn push_rows(&self, sql: &mut Sql, index: &str, condition: &str) {
        sql.push(format_args!("SELECT id, priority, deadline, arrival FROM tries {index} "));
        // With a bare `= ?`, SQLite would plan the statement anew for every claim.
        sql.push(format_args!("WHERE status = 'new' AND {condition} AND queue_id = 0 + "));
        sql.push_bind(self.queue.id);
        owners::push_owned_by(sql, self.owner);
        if self.blocked_below < i64::MAX {
            sql.push(concatcp!(" AND (NOT ", IS_BLOCKED, " OR +id < "));
            sql.push_bind(self.blocked_below).push(")");
        }
        runs::push_unless_worked(sql, &self.filter.beside);
        if self.queue.standard {
            sql.push(" AND process_id IN (SELECT id FROM processes WHERE stopped_reason IS NULL )");
        }
        if let Some(ids) = &self.filter.ids {
            sql.push(" AND id IN (SELECT value FROM json_each(")
                .push_bind(Json::of(ids))
                .push("))");
        }
        if let Some((least, greatest)) = &self.filter.references {
            sql.push(" AND reference_folded BETWEEN ").push_bind(least);
            sql.push(" AND ").push_bind(greatest);
        }
        push_tests(sql, self.tests, Verdict::Met);
        if let Some(somebody) = &self.filter.not_made_by {
            makers::push_unless_maker(sql, somebody);
        }
    }

    pub async fn first(&self, view: &mut View) -> Result<Option<Item>> {
        if self.filter.is_none()
            && self.owner.is_none()
            && let Some(next) = view.read_ahead.take_next(self.queue.id, self.order)
        {
            return Ok(next.map(|item| item.seen_by(&view.actor, view.now, &view.calendar)));
        }
        let mut sql = Sql::default();
        self.push_select(&mut sql, 1);
        let found: Option<Item> =
            sql.build_query_as().fetch_optional(view.db_keeping_read_ahead().await?).await?;
        Ok(found.map(|item| item.seen_by(&view.actor, view.now, &view.calendar)))
    }

    /// In order, parked rows among them. It may walk the whole queue, so it is for a reader.
    pub async fn first_ids(&self, view: &mut View, count: usize) -> Result<Vec<i64>> {
        let mut sql = Sql::default();
        self.push_ids(&mut sql, count, self.filter.ids.is_none(), true);
        Ok(sql.build_query_scalar().fetch_all(view.db().await?).await?)
    }

    /// Takes the blocked rows at the front out of the ready indexes. `locks::unpark`
    /// brings them back.
    pub async fn park_blocked(&self, tx: &mut Tx) -> Result<()> {
        let mut sql = Sql::new(concatcp!(
            "SELECT id, octet_length(data) FROM tries WHERE ",
            IS_BLOCKED,
            " AND id IN ("
        ));
        self.push_ids(&mut sql, CHUNK_ROWS as usize, true, false);
        let blocked = chunk_of(sql.push(")").build_query_as().fetch_all(tx.db().await?).await?);
        let sql =
            "UPDATE tries SET ready_state = 'parked' WHERE id IN (SELECT value FROM json_each(?))";
        tx.execute(sql, [Json::of(&blocked)]).await
    }
}

/// Whether too many waiting rows have one of these references for the writer to sort them.
pub(crate) async fn is_crowded(
    view: &mut View,
    queue_id: i64,
    owner: Option<i64>,
    (least, greatest): &(String, String),
) -> Result<bool> {
    let sql = concatcp!(
        "SELECT 1 FROM tries INDEXED BY tries_ready_by_reference
               WHERE status = 'new' AND ",
        MAY_BE_TAKEN,
        " AND queue_id = ? AND owner_id IS ?
                 AND reference_folded BETWEEN ? AND ? LIMIT 1 OFFSET ?"
    );
    view.exists(sql, (queue_id, owner, least, greatest, MATCHES_SORTED)).await
}

/// The places of the keys that may get an item now, or whose queue has gone.
pub(crate) async fn answerable(db: &mut SqliteConnection, keys: &[WaitKey]) -> Result<Vec<u32>> {
    Ok(sqlx::query_scalar(ANSWERABLE).bind(Json::of(&keys)).fetch_all(db).await?)
}

/// Makes one chunk of rows ready whose postponement is over. True if more may be due.
pub(crate) async fn end_postponements(tx: &mut Tx, queue_id: Option<i64>) -> Result<bool> {
    let sql = match queue_id {
        Some(_) => {
            "SELECT id, octet_length(data) FROM tries INDEXED BY tries_postponed
             WHERE status = 'new' AND ready_state = 'postponed' AND queue_id = ?1 AND postpone <= ?2 LIMIT ?3"
        }
        None => {
            "SELECT id, octet_length(data) FROM tries INDEXED BY tries_by_postponement
             WHERE status = 'new' AND ready_state = 'postponed' AND postpone <= ?2 LIMIT ?3"
        }
    };
    let with = (queue_id, tx.now, CHUNK_ROWS);
    let over: Vec<(i64, i64)> = tx.rows(sql, with).await?;
    let (found, ids) = (over.len(), chunk_of(over));
    if found > 0 {
        let sql =
            "UPDATE tries SET ready_state = 'ready' WHERE id IN (SELECT value FROM json_each(?))";
        tx.execute(sql, [Json::of(&ids)]).await?;
    }
    Ok(found == CHUNK_ROWS as usize || ids.len() < found)
}

/// The same order as [`Order::key`], for ORDER BY.
pub(crate) fn order_by(order: &Order) -> String {
    let urgency = match (order.deadlines_first, order.by_priority) {
        (true, _) => "deadline IS NULL, priority, deadline,",
        (false, true) => "priority,",
        (false, false) => "",
    };
    format!("{urgency} {}", by_arrival(order))
}

fn by_arrival(order: &Order) -> &'static str {
    if order.newest_first { "arrival DESC" } else { "arrival" }
}
