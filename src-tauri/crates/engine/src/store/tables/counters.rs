//! The running counts, so that figures never scan the tries, and the backlog's spans behind them.

use crate::base::json::name_of;
use crate::base::prelude::*;
use crate::model::backlog::Movement;
use crate::model::item::{ExceptionKind, Item, Status};
use crate::model::lifecycle;
use crate::store::batching::increment::Fold::{Max, Min, Sum};
use crate::store::batching::increment::{CounterTable, Increment};
use crate::store::batching::write::{Cell, Write};
use crate::store::tx::Tx;

/// How many arrival numbers one block of `tallies` spans. Counting by block lets a list skip to any page.
pub(crate) const BLOCK_ARRIVALS: i64 = 16_384;
const MINUTE: i64 = 60_000;
const QUARTER_HOUR: i64 = 15 * MINUTE;

/// Tries. Those that are `gone` have been removed, and stay in the figures.
const TALLIES: CounterTable = CounterTable {
    name: "tallies",
    keys: &["queue_id", "block", "status", "exception_kind", "revision", "manual"],
    values: &[("rows", Sum), ("millis", Sum), ("gone", Sum)],
};

/// The items of each upload's cases, by their current tries.
const CASE_TALLIES: CounterTable = CounterTable {
    name: "case_tallies",
    keys: &["upload_id", "queue_id", "status", "decision", "passed_on", "is_first"],
    values: &[("items", Sum), ("gone", Sum)],
};

/// What happened in each minute. `Movements` explains the columns.
#[rustfmt::skip]
const LEDGER: CounterTable = CounterTable {
    name: "ledger",
    keys: &["queue_id", "minute"],
    values: &[
        ("received", Sum), ("done_by_agents", Sum), ("done_by_hand", Sum), ("failed", Sum),
        ("removed", Sum), ("reopened", Sum), ("with_deadline", Sum), ("on_time", Sum),
        ("app_exceptions", Sum), ("biz_exceptions", Sum), ("app_timed", Sum), ("success_millis", Sum),
        ("app_millis", Sum), ("biz_millis", Sum), ("success_timed", Sum), ("corrected", Sum),
    ],
};

/// The tries that each agent ended in each quarter of an hour.
const PACES: CounterTable = CounterTable {
    name: "paces",
    keys: &["queue_id", "quarter", "agent"],
    values: &[("tries", Sum), ("millis", Sum), ("first_started", Min), ("last_ended", Max)],
};

/// Changes every count for one try. With no `before` its row is added, and with no `after` removed.
pub(super) fn count(tx: &mut Tx, before: Option<&Item>, after: Option<&Item>) {
    match (before, after) {
        (Some(before), None) => tally(tx, before, 0, 1),
        _ => {
            before.inspect(|before| tally(tx, before, -1, 0));
            after.inspect(|after| tally(tx, after, 1, 0));
        }
    }
    if let Some(before) = before
        && let Some(exit) = lifecycle::exit(before, after)
    {
        close_span(tx, before, after.unwrap_or(before), exit);
    }
    let Some(after) = after else { return };
    if let Some(entry) = lifecycle::entry(before, after) {
        book(tx, after, &ledger_values(entry, after));
    }
    if before.is_some_and(Item::is_in_backlog) && after.ended.is_some() {
        count_ending(tx, after);
    }
}

fn increment(tx: &mut Tx, table: &'static CounterTable, key: &[Cell], values: &[i64]) {
    let key = key.iter().cloned().map(Cell::into_owned).collect();
    tx.pending.increment(Increment { table, key, values: values.to_vec() });
}

fn millis(item: &Item) -> i64 {
    item.started.zip(item.ended).map_or(0, |(started, ended)| ended.0 - started.0)
}

fn tally(tx: &mut Tx, item: &Item, rows: i64, gone: i64) {
    let (queue, status) = (item.queue_id(), item.status);
    let kind = item.exception.as_ref().map_or(Cell::Word(""), |it| it.kind.into());
    let block = item.internal.arrival / BLOCK_ARRIVALS;
    let key =
        [queue.into(), block.into(), status.into(), kind, item.revision.into(), item.manual.into()];
    increment(tx, &TALLIES, &key, &[rows, rows * millis(item), gone]);
    if let Some(upload) = item.internal.case_upload_id.filter(|_| item.internal.latest) {
        let decision = item.decision.as_deref().unwrap_or_default().into();
        let (passed_on, is_first) = (item.passed_on.into(), item.upload_id.is_some().into());
        let key = [upload.into(), queue.into(), status.into(), decision, passed_on, is_first];
        increment(tx, &CASE_TALLIES, &key, &[rows, gone]);
    }
}

fn ledger_values(movement: Movement, item: &Item) -> Vec<(&'static str, i64)> {
    if movement != Movement::Successful {
        return vec![(name_of(&movement), 1)];
    }
    vec![
        (if item.internal.by_person { "done_by_hand" } else { "done_by_agents" }, 1),
        ("with_deadline", item.deadline.is_some().into()),
        ("on_time", (item.ended <= item.deadline).into()),
        ("success_timed", (!item.manual).into()),
        ("success_millis", if item.manual { 0 } else { millis(item) }),
    ]
}

/// For a try that has just ended, whether or not another follows it.
fn count_ending(tx: &mut Tx, item: &Item) {
    let (millis, timed) = (millis(item), item.started.is_some().into());
    match item.exception.as_ref().map(|it| it.kind) {
        Some(ExceptionKind::Application) => {
            book(tx, item, &[("app_exceptions", 1), ("app_timed", timed), ("app_millis", millis)]);
        }
        Some(ExceptionKind::Business) => {
            book(tx, item, &[("biz_exceptions", 1), ("biz_millis", millis)]);
        }
        None => {}
    }
    if let Item { agent: Some(agent), started: Some(started), ended: Some(ended), .. } = item
        && !item.manual
        && item.abandoned_reason.is_none()
    {
        let quarter = ended.0 / QUARTER_HOUR * QUARTER_HOUR;
        let key = [item.queue_id().into(), quarter.into(), agent.into()];
        increment(tx, &PACES, &key, &[1, millis, started.0, ended.0]);
    }
}

/// A deleted queue's backlog has left the ledger, so what happens to it there is not booked.
fn book(tx: &mut Tx, item: &Item, values: &[(&str, i64)]) {
    if !item.internal.queue_deleted {
        book_in(tx, item.queue_id(), values);
    }
}

fn book_in(tx: &mut Tx, queue_id: i64, named: &[(&str, i64)]) {
    let value_of = |column: &str| named.iter().find(|it| it.0 == column).map_or(0, |it| it.1);
    let values: Vec<i64> = LEDGER.values.iter().map(|(column, _)| value_of(column)).collect();
    increment(tx, &LEDGER, &[queue_id.into(), (tx.now.0 / MINUTE).into()], &values);
}

/// For a queue that is deleted or restored, with all its backlog.
pub(crate) fn count_whole_backlog(tx: &mut Tx, queue_id: i64, movement: Movement, items: i64) {
    book_in(tx, queue_id, &[(name_of(&movement), items)]);
}

pub(super) fn close_span(tx: &mut Tx, before: &Item, after: &Item, exit: Movement) {
    book(tx, before, &ledger_values(exit, after));
    let has_ended = matches!(after.status, Status::Successful | Status::Failed | Status::Abandoned);
    let row = Write::to("backlog_spans", None)
        .set("queue_id", before.queue_id())
        .set("left_at", tx.now)
        .set("try_id", before.id)
        .set("try_version", before.version)
        .set("item_id", before.internal.item_id)
        .set("left_as", exit)
        // The clock may have been set back.
        .set("entered", before.internal.entered.min(tx.now))
        .set("entered_as", before.internal.entered_as)
        .set("agent", after.agent.as_ref().filter(|_| has_ended))
        .set("by_person", after.internal.by_person);
    tx.pending.push(row);
}

/// Moves up to `limit` minutes before `minute` into their quarter hours. False if there were none.
pub(crate) async fn fold_ledger(tx: &mut Tx, minute: i64, limit: u32) -> Result<bool> {
    let columns: Vec<&str> = LEDGER.values.iter().map(|(column, _)| *column).collect();
    let sql = sqlx::AssertSqlSafe(format!(
        "DELETE FROM ledger WHERE (queue_id, minute) IN (
             SELECT queue_id, minute FROM ledger INDEXED BY ledger_unfolded
             WHERE minute % 15 <> 0 AND minute < ? ORDER BY minute LIMIT ?)
         RETURNING queue_id, minute - minute % 15, json_array({})",
        columns.join(", ")
    ));
    let taken: Vec<(i64, i64, Json)> = tx.rows(sql, (minute, limit)).await?;
    for (queue_id, quarter, values) in &taken {
        let values: Vec<i64> = values.decode()?;
        increment(tx, &LEDGER, &[(*queue_id).into(), (*quarter).into()], &values);
    }
    Ok(!taken.is_empty())
}
