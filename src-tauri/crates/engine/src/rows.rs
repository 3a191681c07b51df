//! Reading and writing rows of `items`. Each write here records its own history.

use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{FromRow, Row, Sqlite};

use crate::item::Books;
use crate::{
    Action, Error, Exception, Instant, Item, ItemId, Result, Source, Status, Tx, View, fold,
};

/// A query for whole items (as `i`) with their queues (as `q`), continued by the argument.
macro_rules! select_items {
    ($rest:literal) => {
        concat!(
            "SELECT i.*, q.name AS queue, q.deleted IS NOT NULL AS queue_deleted, q.risk_sla_minutes,
                    (SELECT name FROM processes WHERE id = i.process_id) AS process,
                    (SELECT h.id FROM items h
                     WHERE h.status = 'in_progress' AND h.lock_folded = i.lock_folded) AS blocked_by,
                    (SELECT h.queue_id FROM items h
                     WHERE h.status = 'in_progress' AND h.lock_folded = i.lock_folded) AS holder_queue_id
             FROM items i CROSS JOIN queues q ON q.id = i.queue_id ",
            $rest
        )
    };
}
pub(crate) use select_items;

/// The columns that change during a try's life, in the order of [`bind_changing`].
macro_rules! changing_columns {
    () => {
        "queue_id, latest, status, status_before_removal, version, arrival, priority, deadline,
         postpone, held, retry_number, created, started, ended, agent, lease, lease_expires,
         exception_kind, exception_reason, exception_details, abandoned_reason, revision, reviewer,
         work_done, manual, double_work, touched, data_edited, progress, data, output, analytics,
         lock_key, lock_folded, round, cause, changed"
    };
}

macro_rules! changing_values {
    () => {
        "?,?,?,?,?,?,?,?, ?,?,?,?,?,?,?,?,?, ?,?,?,?,?,?, ?,?,?,?,?,?,?,?,?, ?,?,?,?,?"
    };
}

type Statement = Query<'static, Sqlite, SqliteArguments>;

fn bind_changing(statement: Statement, item: &Item, now: Instant) -> Statement {
    let exception = item.exception.as_ref();
    statement
        .bind(item.books.queue_id)
        .bind(item.books.latest)
        .bind(item.status)
        .bind(item.books.status_before_removal)
        .bind(item.version)
        .bind(item.books.arrival)
        .bind(item.priority)
        .bind(item.deadline)
        .bind(item.postpone)
        .bind(item.postpone.is_some_and(|until| until > now))
        .bind(item.retry_number)
        .bind(item.created)
        .bind(item.started)
        .bind(item.ended)
        .bind(&item.agent)
        .bind(&item.books.lease)
        .bind(item.lease_expires)
        .bind(exception.map(|exception| exception.kind))
        .bind(exception.map(|exception| &exception.reason))
        .bind(exception.and_then(|exception| exception.details.as_ref()))
        .bind(&item.abandoned_reason)
        .bind(item.revision)
        .bind(&item.reviewer)
        .bind(item.work_done)
        .bind(item.manual)
        .bind(item.double_work)
        .bind(item.books.touched)
        .bind(item.books.data_edited)
        .bind(&item.progress)
        .bind(&item.data)
        .bind(&item.output)
        .bind(&item.analytics)
        .bind(&item.lock_key)
        .bind(item.lock_key.as_deref().map(fold))
        .bind(item.books.round)
        .bind(item.cause())
        .bind(now)
}

impl FromRow<'_, SqliteRow> for Item {
    fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        let exception = match row.try_get("exception_kind")? {
            None => None,
            Some(kind) => Some(Exception {
                kind,
                reason: row.try_get("exception_reason")?,
                details: row.try_get("exception_details")?,
            }),
        };
        Ok(Self {
            id: row.try_get("id")?,
            key: row.try_get("key")?,
            queue: row.try_get("queue")?,
            status: row.try_get("status")?,
            reference: row.try_get("reference")?,
            priority: row.try_get("priority")?,
            deadline: row.try_get("deadline")?,
            postpone: row.try_get("postpone")?,
            created: row.try_get("created")?,
            started: row.try_get("started")?,
            ended: row.try_get("ended")?,
            retry_number: row.try_get("retry_number")?,
            previous_id: row.try_get("previous_id")?,
            data: row.try_get("data")?,
            output: row.try_get("output")?,
            analytics: row.try_get("analytics")?,
            progress: row.try_get("progress")?,
            agent: row.try_get("agent")?,
            lease_expires: row.try_get("lease_expires")?,
            exception,
            abandoned_reason: row.try_get("abandoned_reason")?,
            revision: row.try_get("revision")?,
            reviewer: row.try_get("reviewer")?,
            work_done: row.try_get("work_done")?,
            manual: row.try_get("manual")?,
            double_work: row.try_get("double_work")?,
            late: false,
            at_risk: false,
            source: Source {
                kind: row.try_get("source_kind")?,
                description: row.try_get("source_description")?,
            },
            upload_id: row.try_get("upload_id")?,
            lock_key: row.try_get("lock_key")?,
            blocked: false,
            blocked_by: row.try_get("blocked_by")?,
            process: row.try_get("process")?,
            run_as: row.try_get("run_as")?,
            idempotency_key: String::new(),
            version: row.try_get("version")?,
            books: Books::from_row(row)?,
        })
    }
}

/// For `json_each`.
pub(crate) fn ids_of(items: &[Item]) -> crate::Json {
    crate::Json::of(&items.iter().map(|item| item.id).collect::<Vec<_>>())
}

impl View {
    pub async fn item_get(&mut self, request: ItemId) -> Result<Item> {
        self.item(request.id).await
    }

    pub(crate) async fn item(&mut self, id: i64) -> Result<Item> {
        let item = self
            .item_in_any_queue(id)
            .await?
            .filter(|item| !item.books.queue_deleted && self.actor.may_see(item.books.queue_id));
        item.ok_or_else(|| Error::not_found(format!("There is no item {id}.")))
    }

    /// Also finds the items of a deleted queue.
    pub(crate) async fn item_in_any_queue(&mut self, id: i64) -> Result<Option<Item>> {
        let query = sqlx::query_as::<_, Item>(select_items!("WHERE i.id = ?")).bind(id);
        Ok(query.fetch_optional(self.db()).await?.map(|item| item.seen_in(self)))
    }

    /// Every try at the item, oldest first.
    pub(crate) async fn tries(&mut self, item: &Item) -> Result<Vec<Item>> {
        let sql =
            select_items!("WHERE i.id = ?1 OR (first_id = ?1 AND first_id <> i.id) ORDER BY i.id");
        let query = sqlx::query_as::<_, Item>(sql).bind(item.books.first_id);
        let tries = query.fetch_all(self.db()).await?;
        Ok(tries.into_iter().map(|item| item.seen_in(self)).collect())
    }
}

impl Tx {
    pub(crate) async fn insert(&mut self, item: Item, action: Action) -> Result<Item> {
        let statement = sqlx::query(concat!(
            "INSERT INTO items (",
            changing_columns!(),
            ", id, key, first_id, previous_id, reference, reference_folded, upload_id, source_kind,
               source_description, source_queue_id, lock_is_own, process_id, run_as,
               earlier_seconds) VALUES (",
            changing_values!(),
            ", ?,?,?,?,?,?,?,?, ?,?,?,?,?,?)"
        ));
        bind_changing(statement, &item, self.now)
            .bind(item.id)
            .bind(&item.key)
            .bind(item.books.first_id)
            .bind(item.previous_id)
            .bind(&item.reference)
            .bind(item.reference.as_deref().map(fold))
            .bind(item.upload_id)
            .bind(item.source.kind)
            .bind(&item.source.description)
            .bind(item.books.source_queue_id)
            .bind(item.books.lock_is_own)
            .bind(item.books.process_id)
            .bind(&item.run_as)
            .bind(item.books.earlier_seconds)
            .execute(self.db())
            .await?;
        self.record_item(action, None, &item, None).await?;
        Ok(item.seen_in(self))
    }

    /// Replaces `before`, which this transaction read, with `after`.
    pub(crate) async fn save(
        &mut self,
        before: &Item,
        mut after: Item,
        action: Action,
        reason: Option<&str>,
    ) -> Result<Item> {
        after.version = before.version + 1;
        if after.status != Status::InProgress {
            after.lease_expires = None;
        }
        let statement = sqlx::query(concat!(
            "UPDATE items SET (",
            changing_columns!(),
            ") = (",
            changing_values!(),
            ") WHERE id = ?"
        ));
        bind_changing(statement, &after, self.now).bind(after.id).execute(self.db()).await?;
        self.record_item(action, Some(before), &after, reason).await?;
        Ok(after.seen_in(self))
    }
}
