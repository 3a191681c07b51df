//! Reading and writing rows of `items`. Each write here records its own history.

use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, Row};

use crate::item::Books;
use crate::store::Write;
use crate::{Action, Error, Exception, Item, ItemId, Result, Source, Status, Tx, View, fold};

/// A query for whole items (as `i`) with their queues (as `q`), continued by the argument.
macro_rules! select_items {
    ($rest:literal) => {
        $crate::rows::select_items!("", $rest)
    };
    ($outer_table:literal, $rest:literal) => {
        concat!(
            "SELECT i.*, q.name AS queue, q.deleted IS NOT NULL AS queue_deleted, q.risk_sla_minutes,
                    (SELECT name FROM processes WHERE id = i.process_id) AS process,
                    (SELECT h.id FROM items h
                     WHERE h.status = 'in_progress' AND h.lock_folded = i.lock_folded) AS blocked_by,
                    (SELECT h.queue_id FROM items h
                     WHERE h.status = 'in_progress' AND h.lock_folded = i.lock_folded) AS holder_queue_id
             FROM ", $outer_table, " items i CROSS JOIN queues q ON q.id = i.queue_id ",
            $rest
        )
    };
}
pub(crate) use select_items;

/// Calls `$each` for each column that changes during a try's life, with its value in `$item`.
macro_rules! changing_columns {
    ($item:ident, $each:ident) => {
        $each!($item, queue_id, $item.books.queue_id);
        $each!($item, latest, $item.books.latest);
        $each!($item, status, $item.status);
        $each!($item, status_before_removal, $item.books.status_before_removal);
        $each!($item, version, $item.version);
        $each!($item, arrival, $item.books.arrival);
        $each!($item, priority, $item.priority);
        $each!($item, deadline, $item.deadline);
        $each!($item, postpone, $item.postpone);
        $each!($item, held, $item.books.held);
        $each!($item, retry_number, $item.retry_number);
        $each!($item, created, $item.created);
        $each!($item, started, $item.started);
        $each!($item, ended, $item.ended);
        $each!($item, agent, &$item.agent);
        $each!($item, lease, &$item.books.lease);
        $each!($item, lease_expires, $item.lease_expires);
        $each!($item, exception_kind, $item.exception.as_ref().map(|it| it.kind));
        $each!($item, exception_reason, $item.exception.as_ref().map(|it| &it.reason));
        $each!(
            $item,
            exception_details,
            $item.exception.as_ref().and_then(|it| it.details.as_ref())
        );
        $each!($item, abandoned_reason, &$item.abandoned_reason);
        $each!($item, cause, $item.cause());
        $each!($item, revision, $item.revision);
        $each!($item, reviewer, &$item.reviewer);
        $each!($item, work_done, $item.work_done);
        $each!($item, manual, $item.manual);
        $each!($item, double_work, $item.double_work);
        $each!($item, touched, $item.books.touched);
        $each!($item, data_edited, $item.books.data_edited);
        $each!($item, lock_key, &$item.lock_key);
        $each!($item, lock_folded, $item.lock_key.as_deref().map(fold));
        $each!($item, round, $item.books.round);
        $each!($item, progress, &$item.progress);
        $each!($item, data, &$item.data);
        $each!($item, output, &$item.output);
        $each!($item, analytics, &$item.analytics);
    };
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
        Ok(query
            .fetch_optional(self.db_sparing_items().await?)
            .await?
            .map(|item| item.seen_in(self)))
    }

    /// In the order of `ids`, and not yet seen by anybody: see [`Item::seen_in`].
    pub(crate) async fn items_with_ids(&mut self, ids: &[i64]) -> Result<Vec<Item>> {
        let sql = select_items!("json_each(?) wanted CROSS JOIN", "WHERE i.id = wanted.value");
        Ok(sqlx::query_as(sql).bind(crate::Json::of(ids)).fetch_all(self.db().await?).await?)
    }

    /// Every try at the item, oldest first.
    pub(crate) async fn tries(&mut self, item: &Item) -> Result<Vec<Item>> {
        let sql =
            select_items!("WHERE i.id = ?1 OR (first_id = ?1 AND first_id <> i.id) ORDER BY i.id");
        let query = sqlx::query_as::<_, Item>(sql).bind(item.books.first_id);
        let tries = query.fetch_all(self.db().await?).await?;
        Ok(tries.into_iter().map(|item| item.seen_in(self)).collect())
    }
}

impl Tx {
    pub(crate) async fn insert(&mut self, mut item: Item, action: Action) -> Result<Item> {
        item.books.held = item.postpone > Some(self.now);
        let mut row = Write::to("items", Some(item.id))
            .set("id", item.id)
            .set("changed", self.now)
            .set("key", &item.key)
            .set("first_id", item.books.first_id)
            .set("source_kind", item.source.kind)
            .set("source_description", &item.source.description)
            .set("lock_is_own", item.books.lock_is_own)
            .set("earlier_seconds", item.books.earlier_seconds)
            .set_unless_null("previous_id", item.previous_id)
            .set_unless_null("reference", &item.reference)
            .set_unless_null("reference_folded", item.reference.as_deref().map(fold))
            .set_unless_null("upload_id", item.upload_id)
            .set_unless_null("source_queue_id", item.books.source_queue_id)
            .set_unless_null("process_id", item.books.process_id)
            .set_unless_null("run_as", &item.run_as);
        macro_rules! set {
            ($item:ident, $column:ident, $value:expr) => {
                row = row.set_unless_null(stringify!($column), $value)
            };
        }
        changing_columns!(item, set);
        self.write_item(&item, row);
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
        after.books.held = after.postpone > Some(self.now);
        if after.status != Status::InProgress {
            after.lease_expires = None;
        }
        let mut row = self.item_update(after.id);
        // SQLite rewrites every index on a column that is set, even to the value that it had.
        macro_rules! set_if_changed {
            ($item:ident, $column:ident, $value:expr) => {
                let [old, new] = [before, &after].map(|$item| $value);
                if old != new {
                    row = row.set(stringify!($column), new);
                }
            };
        }
        changing_columns!(item, set_if_changed);
        self.write_item(&after, row);
        self.record_item(action, Some(before), &after, reason).await?;
        Ok(after.seen_in(self))
    }

    pub(crate) fn item_update(&self, id: i64) -> Write {
        Write::to("items", Some(id)).find("id", id).set("changed", self.now)
    }

    /// `item` is the row as `write` leaves it.
    pub(crate) fn write_item(&mut self, item: &Item, write: Write) {
        self.ahead.written(item);
        self.pending.push(write);
    }
}
