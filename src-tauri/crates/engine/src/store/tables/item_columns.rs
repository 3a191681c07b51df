//! Selecting whole items: a try (as `i`), with its item (as `it`) and its queue (as `q`).

use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, Row};

use crate::base::prelude::*;
use crate::model::backlog::Movement;
use crate::model::calendar::SlaDuration;
use crate::model::case::{Link, Stop};
use crate::model::item::{
    Exception, ExceptionKind, Internal, Item, ReadyState, Revision, Source, SourceKind, Status,
};
use crate::store::connection::Sql;

/// sqlx copies every value of a row to the heap, which for sixty columns costs more than finding
/// the row. So the small ones travel as one JSON list. A value without SQL is the try's column.
macro_rules! packed {
    ($($group:ident { $($name:ident: $type:ty $(= $sql:expr)?,)* })*) => {
        const PACKED: &str = concatcp!("json_array(", $($(packed!($name $(, $sql)?), ", ",)*)* "NULL)");
        #[derive(Deserialize)]
        struct Packed { $($($name: $type,)*)* _end: () }
        packed!(@unpack $([$($name: $type),*])*);
    };
    (@unpack [$($own:ident: $_a:ty),*] [$($inner:ident: $_b:ty),*] [$($part:ident: $type:ty),*]) => {
        struct Parts { $($part: $type,)* }
        fn unpack(it: Packed) -> (Item, Parts) {
            let internal = Internal { $($inner: it.$inner.into(),)* ..Internal::default() };
            (Item { $($own: it.$own.into(),)* internal, ..Item::default() }, Parts { $($part: it.$part,)* })
        }
    };
    ($name:ident) => { concat!("i.", stringify!($name)) };
    ($name:ident, $sql:expr) => { $sql };
}

#[derive(Deserialize)]
struct Flag(u8);

impl From<Flag> for bool {
    fn from(Flag(stored): Flag) -> Self {
        stored != 0
    }
}

#[derive(Deserialize)]
struct Millis(Option<i64>);

impl From<Millis> for Option<Timestamp> {
    fn from(Millis(stored): Millis) -> Self {
        stored.map(Timestamp)
    }
}

/// The upload that is being withdrawn, and that the case came from or is a fixed row of. Somebody
/// who has edited or moved a waiting item has made it their own.
const WITHDRAWING: &str = "
    iif(EXISTS (SELECT 1 FROM uploads WHERE state = 'withdrawing')
        AND i.status IN ('new', 'in_progress', 'failed', 'abandoned')
        AND NOT (i.status = 'new' AND it.adjusted AND it.id = it.case_id),
        (WITH RECURSIVE sent (upload_id, line) AS (
             SELECT upload_id, upload_line FROM items WHERE id = it.case_id
             UNION ALL SELECT fixes_upload, fixes_line FROM sent CROSS JOIN upload_rows USING (upload_id, line))
         SELECT u.id FROM sent CROSS JOIN uploads u ON u.id = upload_id WHERE state = 'withdrawing'), NULL)";

packed! {
    of_item {
        id: i64, previous_id: Option<i64>, status: Status, version: i64, retry_number: u32,
        deadline: Millis, postpone: Millis, started: Millis, ended: Millis, lease_expires: Millis,
        agent: Option<String>, abandoned_reason: Option<String>, revision: Revision, reviewer: Option<String>,
        work_done: Flag, manual: Flag, double_work: Flag,
        lock_key: Option<String>, run_as: Option<String>, progress: Option<String>,
        withheld: Flag = "i.ready_state = 'withheld'",
        case: i64 = "it.case_id",
        key: String = "coalesce(it.key, '')",
        reference: Option<String> = "it.reference",
        upload_id: Option<i64> = "it.upload_id",
        stopped: Option<Stop> = "it.stopped",
        decision: Option<String> = "iif(i.id = it.try_id, it.decision, NULL)",
        decision_reason: Option<String> = "iif(i.id = it.try_id, it.decision_reason, NULL)",
        passed_on: Flag = "iif(i.ended IS NULL OR i.id <> it.try_id, 0,
            EXISTS (SELECT 1 FROM items WHERE parent_id = it.id AND link <> 'cloned'))",
        queue: String = "q.name",
        process: Option<String> = "iif(i.process_id IS NULL, NULL, (SELECT name FROM processes WHERE id = i.process_id))",
        owner: Option<String> = "iif(i.owner_id IS NULL, NULL, (SELECT name FROM accounts WHERE id = i.owner_id))",
    }
    of_internal {
        item_id: i64, queue_id: i64, status_before_removal: Option<Status>, arrival: i64,
        waived_deadline: Millis, ready_state: ReadyState, entered_as: Movement, lease: Option<String>,
        owner_id: Option<i64>, reviewer_id: Option<i64>, process_id: Option<i64>, run_as_id: Option<i64>,
        by_person: Flag, touched: Flag, data_edited: Flag, from_history: Flag, lock_is_own: Flag,
        round: u32, earlier_seconds: i64,
        latest: Flag = "i.id = it.try_id",
        upload_line: Option<u32> = "it.upload_line",
        adjusted: Flag = "it.adjusted",
        case_upload_id: Option<i64> = "iif(it.case_id = it.id, it.upload_id, (SELECT upload_id FROM items WHERE id = it.case_id))",
        source_queue_id: Option<i64> = "iif(it.case_id = it.id, NULL, (SELECT queue_id FROM items WHERE id = it.parent_id))",
        withdrawing: Option<i64> = WITHDRAWING,
        queue_deleted: Flag = "q.deleted NOT NULL",
    }
    parts {
        created: i64, entered: i64,
        exception_kind: Option<ExceptionKind>, exception_reason: Option<String>, exception_details: Option<String>,
        parent_id: Option<i64> = "it.parent_id",
        link: Option<Link> = "it.link",
        source_kind: SourceKind = "it.source_kind",
        source_description: String = "it.source_description",
        risk_sla_minutes: Option<u32> = "q.risk_sla_minutes",
        in_working_time: Flag = "iif(q.risk_sla_minutes IS NULL, 0, EXISTS (
            SELECT 1 FROM queues INDEXED BY queues_in_working_time WHERE id = q.id AND settings ->> 'sla_working_time'))",
        // The try that holds its lock, and that one's queue.
        holder: Option<(i64, i64)> = "iif(i.lock_folded IS NULL, NULL, (SELECT json_array(h.id, h.queue_id) FROM tries h
            WHERE h.status = 'in_progress' AND h.lock_folded = i.lock_folded)) -> '$'",
    }
}

const COLUMNS: &str = concatcp!("SELECT ", PACKED, ", i.priority, i.data, i.output, i.analytics ");
const JOINS: &str =
    " CROSS JOIN items it ON it.id = i.item_id CROSS JOIN queues q ON q.id = i.queue_id ";

/// To be continued by a WHERE clause.
pub(crate) const SELECT_ITEMS: &str = concatcp!(COLUMNS, "FROM tries i", JOINS);

/// Gives the items in the order of `ids`.
pub(crate) fn push_select_by_ids(sql: &mut Sql, ids: &[i64]) {
    sql.push(concatcp!(COLUMNS, "FROM json_each(")).push_bind(text_of(ids));
    sql.push(concatcp!(") wanted CROSS JOIN tries i ON i.id = wanted.value", JOINS));
}

impl FromRow<'_, SqliteRow> for Item {
    fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        let (mut item, it) = unpack(row.try_get::<sqlx::types::Json<Packed>, _>(0)?.0);
        (item.priority, item.data) = (row.try_get(1)?, row.try_get(2)?);
        (item.output, item.analytics) = (row.try_get(3)?, row.try_get(4)?);
        (item.created, item.internal.entered) = (Timestamp(it.created), Timestamp(it.entered));
        let (exception, details) =
            (it.exception_kind.zip(it.exception_reason), it.exception_details);
        item.exception = exception.map(|(kind, reason)| Exception { kind, reason, details });
        item.source = Source { kind: it.source_kind, description: it.source_description };
        item.stopped = item.stopped.or(item.internal.withdrawing.and(Some(Stop::Withdrawn)));
        item.internal.parent = it.parent_id.zip(it.link);
        item.internal.risk = SlaDuration::of(it.risk_sla_minutes, it.in_working_time.into());
        (item.blocked_by, item.internal.holder_queue_id) = it.holder.unzip();
        Ok(item)
    }
}
