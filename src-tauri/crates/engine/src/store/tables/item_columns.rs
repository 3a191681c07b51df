//! Selecting whole items: a try (as `i`), with its item (as `it`) and its queue (as `q`).

use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, Row};

use crate::base::prelude::*;
use crate::model::backlog::Movement;
use crate::model::calendar::SlaDuration;
use crate::model::case::{Link, Stop};
use crate::model::item::{
    Exception, ExceptionKind, Internal, Item, Priority, ReadyState, Revision, Source, SourceKind,
    Status,
};
use crate::store::connection::Sql;

/// sqlx copies every value of a row to the heap, which for sixty columns costs more than finding
/// the row. So the small ones travel as one JSON list. A value without SQL is the try's column.
macro_rules! packed {
    ($($name:ident: $type:ty $(= $sql:expr)?,)*) => {
        #[derive(Deserialize)]
        struct Packed {
            $($name: $type,)*
            _end: (),
        }

        const PACKED: &str = concatcp!("json_array(", $(packed!($name $(, $sql)?), ", ",)* "NULL)");
    };
    ($name:ident) => { concat!("i.", stringify!($name)) };
    ($name:ident, $sql:expr) => { $sql };
}

/// The upload that is being withdrawn, and that the case came from or is a fixed row of. Somebody
/// who has edited or moved a waiting item has made it their own.
const WITHDRAWING: &str = "
    iif(i.status IN ('new', 'in_progress', 'failed', 'abandoned')
        AND EXISTS (SELECT 1 FROM uploads WHERE state = 'withdrawing')
        AND NOT (i.status = 'new' AND it.adjusted AND it.id = it.case_id),
        (WITH RECURSIVE sent (upload_id, line) AS (
             SELECT upload_id, upload_line FROM items WHERE id = it.case_id
             UNION ALL SELECT fixes_upload, fixes_line FROM sent CROSS JOIN upload_rows USING (upload_id, line))
         SELECT u.id FROM sent CROSS JOIN uploads u ON u.id = upload_id WHERE state = 'withdrawing'), NULL)";

packed! {
    id: i64, item_id: i64, queue_id: i64, previous_id: Option<i64>,
    status: Status, status_before_removal: Option<Status>, version: i64, arrival: i64,
    deadline: Option<i64>, waived_deadline: Option<i64>, postpone: Option<i64>, ready_state: ReadyState,
    retry_number: u32, created: i64, entered: i64, entered_as: Movement,
    started: Option<i64>, ended: Option<i64>, agent: Option<String>, by_person: u8,
    owner_id: Option<i64>, lease: Option<String>, lease_expires: Option<i64>,
    exception_kind: Option<ExceptionKind>, exception_reason: Option<String>,
    exception_details: Option<String>, abandoned_reason: Option<String>,
    revision: Revision, reviewer: Option<String>, reviewer_id: Option<i64>,
    work_done: u8, manual: u8, double_work: u8, touched: u8, data_edited: u8, from_history: u8,
    lock_key: Option<String>, lock_is_own: u8, round: u32, earlier_seconds: i64,
    process_id: Option<i64>, run_as: Option<String>, run_as_id: Option<i64>, progress: Option<String>,

    current_id: i64 = "it.try_id",
    case_id: i64 = "it.case_id",
    parent_id: Option<i64> = "it.parent_id",
    link: Option<Link> = "it.link",
    key: Option<String> = "it.key",
    reference: Option<String> = "it.reference",
    upload_id: Option<i64> = "it.upload_id",
    upload_line: Option<u32> = "it.upload_line",
    adjusted: u8 = "it.adjusted",
    stopped: Option<Stop> = "it.stopped",
    decision: Option<String> = "it.decision",
    decision_reason: Option<String> = "it.decision_reason",
    source_kind: SourceKind = "it.source_kind",
    source_description: String = "it.source_description",
    case_upload_id: Option<i64> = "iif(it.case_id = it.id, it.upload_id, (SELECT upload_id FROM items WHERE id = it.case_id))",
    source_queue_id: Option<i64> = "iif(it.case_id = it.id, NULL, (SELECT queue_id FROM items WHERE id = it.parent_id))",
    passed_on: u8 = "iif(i.ended IS NULL, 0, EXISTS (SELECT 1 FROM items WHERE parent_id = it.id AND link <> 'cloned'))",
    withdrawing: Option<i64> = WITHDRAWING,

    queue: String = "q.name",
    queue_deleted: Option<i64> = "q.deleted",
    risk_sla_minutes: Option<u32> = "q.risk_sla_minutes",
    in_working_time: u8 = "iif(q.risk_sla_minutes IS NULL, 0, EXISTS (
        SELECT 1 FROM queues INDEXED BY queues_in_working_time WHERE id = q.id AND settings ->> 'sla_working_time'))",
    process: Option<String> = "iif(i.process_id IS NULL, NULL, (SELECT name FROM processes WHERE id = i.process_id))",
    owner: Option<String> = "iif(i.owner_id IS NULL, NULL, (SELECT name FROM accounts WHERE id = i.owner_id))",
    // The try that holds its lock, and that one's queue.
    holder: Option<(i64, i64)> = "iif(i.lock_folded IS NULL, NULL, (SELECT json_array(h.id, h.queue_id) FROM tries h
        WHERE h.status = 'in_progress' AND h.lock_folded = i.lock_folded)) -> '$'",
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
        let sqlx::types::Json(it) = row.try_get::<sqlx::types::Json<Packed>, _>(0)?;
        let latest = it.id == it.current_id;
        let exception = it.exception_kind.zip(it.exception_reason);
        Ok(Self {
            id: it.id,
            key: it.key.unwrap_or_default(),
            case: it.case_id,
            queue: it.queue,
            status: it.status,
            reference: it.reference,
            priority: row.try_get::<Priority, _>(1)?,
            deadline: it.deadline.map(Timestamp),
            postpone: it.postpone.map(Timestamp),
            created: Timestamp(it.created),
            started: it.started.map(Timestamp),
            ended: it.ended.map(Timestamp),
            retry_number: it.retry_number,
            previous_id: it.previous_id,
            data: row.try_get(2)?,
            output: row.try_get(3)?,
            analytics: row.try_get(4)?,
            decision: it.decision.filter(|_| latest),
            decision_reason: it.decision_reason.filter(|_| latest),
            passed_on: latest && it.passed_on != 0,
            now_at: Vec::new(),
            stopped: it.stopped.or(it.withdrawing.and(Some(Stop::Withdrawn))),
            progress: it.progress,
            agent: it.agent,
            owner: it.owner,
            lease_expires: it.lease_expires.map(Timestamp),
            exception: exception.map(|(kind, reason)| Exception {
                kind,
                reason,
                details: it.exception_details,
            }),
            abandoned_reason: it.abandoned_reason,
            revision: it.revision,
            reviewer: it.reviewer,
            work_done: it.work_done != 0,
            manual: it.manual != 0,
            double_work: it.double_work != 0,
            late: false,
            at_risk: false,
            source: Source { kind: it.source_kind, description: it.source_description },
            upload_id: it.upload_id,
            lock_key: it.lock_key,
            blocked: false,
            blocked_by: it.holder.map(|(id, _)| id),
            process: it.process,
            run_as: it.run_as,
            idempotency_key: String::new(),
            version: it.version,
            internal: Internal {
                queue_id: it.queue_id,
                item_id: it.item_id,
                parent: it.parent_id.zip(it.link),
                upload_line: it.upload_line,
                case_upload_id: it.case_upload_id,
                latest,
                ready_state: it.ready_state,
                entered: Timestamp(it.entered),
                entered_as: it.entered_as,
                by_person: it.by_person != 0,
                from_history: it.from_history != 0,
                adjusted: it.adjusted != 0,
                arrival: it.arrival,
                status_before_removal: it.status_before_removal,
                lease: it.lease,
                owner_id: it.owner_id,
                reviewer_id: it.reviewer_id,
                touched: it.touched != 0,
                data_edited: it.data_edited != 0,
                lock_is_own: it.lock_is_own != 0,
                round: it.round,
                earlier_seconds: it.earlier_seconds,
                process_id: it.process_id,
                run_as_id: it.run_as_id,
                source_queue_id: it.source_queue_id,
                holder_queue_id: it.holder.map(|(_, queue_id)| queue_id),
                queue_deleted: it.queue_deleted.is_some(),
                withdrawing: it.withdrawing,
                risk: SlaDuration::of(it.risk_sla_minutes, it.in_working_time != 0),
                risk_at: None,
                waived_deadline: it.waived_deadline.map(Timestamp),
                has_standard_reason: false,
            },
        })
    }
}
