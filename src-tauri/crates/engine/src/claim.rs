//! Handing out the next item.

use serde::{Deserialize, Serialize};
use sqlx::{QueryBuilder, Sqlite};
use ts_rs::TS;

use crate::queue::QueueRow;
use crate::repeat::Repeatable;
use crate::{Action, Code, Error, Item, Mode, Priority, Result, Status, Tx, fold};

#[derive(Debug, Default, Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Claim {
    pub queue: String,
    /// Takes only this item.
    pub id: Option<i64>,
    /// Takes only an item with this reference, ignoring case.
    pub reference: Option<String>,
    /// Takes only an item whose reference starts with this, ignoring case.
    pub reference_prefix: Option<String>,
    /// How long to wait for an item.
    pub wait_seconds: Option<u32>,
    pub request_id: Option<String>,
}

/// Both are null when nothing is ready.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS)]
pub struct Claimed {
    pub item: Option<Item>,
    pub lease: Option<String>,
}

/// A queue's mode, with the coin already tossed.
struct Order {
    deadlines_first: bool,
    by_priority: bool,
    newest_first: bool,
}

impl Tx {
    pub async fn claim(&mut self, request: Claim) -> Result<Claimed> {
        // A repeat may wait for less time, and is still the same request.
        let request = Claim { wait_seconds: None, ..request };
        let repeatable = Repeatable::of(&request.request_id, "claim", &request)?;
        if let Some(claimed) = self.first_answer(&repeatable).await? {
            return self.still_held(claimed).await;
        }
        let queue = self.queue_named(&request.queue).await?;
        if queue.paused {
            return Ok(Claimed::default());
        }
        let settings = &queue.settings;
        let order = Order {
            deadlines_first: settings.urgent_first && settings.mode == Mode::Fifo,
            by_priority: settings.urgent_first,
            newest_first: match settings.mode {
                Mode::Fifo => false,
                Mode::Lifo => true,
                Mode::Random => self.surroundings.chance.heads(),
            },
        };
        let mut next = next_item(queue.id, &request, &order);
        let Some(id) = next.build_query_scalar().fetch_optional(self.db()).await? else {
            return Ok(Claimed::default());
        };
        let item = self.item(id).await?;
        let claimed = self.start(&queue, &item).await?;
        self.remember(repeatable, &claimed).await?;
        Ok(claimed)
    }

    pub(crate) async fn start(&mut self, queue: &QueueRow, item: &Item) -> Result<Claimed> {
        // The id lets a report find its row; the rest is the secret.
        let lease = format!("{}-{:032x}", item.id, rand::random::<u128>());
        let mut started = item.clone();
        started.status = Status::InProgress;
        started.agent = Some(self.actor.name.clone());
        started.started = Some(self.now);
        started.lease_expires = Some(self.now.plus_seconds(queue.settings.lease_seconds));
        started.books.lease = Some(lease.clone());
        started.books.touched = true;
        started.books.data_edited = false;
        sqlx::query("INSERT INTO reports (item_id, lease, agent) VALUES (?, ?, ?)")
            .bind(item.id)
            .bind(&lease)
            .bind(&self.actor.name)
            .execute(self.db())
            .await?;
        let item = self.save(item, started, Action::Claimed, None).await?;
        Ok(Claimed { item: Some(item), lease: Some(lease) })
    }

    /// Repeats a claim's answer, unless its holder must no longer start the work.
    pub(crate) async fn still_held(&mut self, claimed: Claimed) -> Result<Claimed> {
        let id = claimed.item.as_ref().map_or(0, |item| item.id);
        match self.item_in_any_queue(id).await? {
            Some(item)
                if item.status == Status::InProgress && item.books.lease == claimed.lease =>
            {
                Ok(claimed)
            }
            _ => {
                let message = format!("This request claimed item {id}, and that lease has ended.");
                Err(Error::new(Code::LeaseLost, message))
            }
        }
    }
}

/// Finds the best of a few candidates, each the first entry of one index range, so that a claim
/// takes no longer in a full queue than in an empty one.
fn next_item(queue_id: i64, request: &Claim, order: &Order) -> QueryBuilder<Sqlite> {
    let arrival = if order.newest_first { "arrival DESC" } else { "arrival" };
    let mut sql = QueryBuilder::new("SELECT id FROM (");
    let ready = |sql: &mut QueryBuilder<Sqlite>, index: &str| {
        sql.push(format_args!("SELECT id, priority, deadline, arrival FROM items {index} "));
        sql.push("WHERE status = 'new' AND held = 0 AND queue_id = ").push_bind(queue_id);
    };
    let prefix = request.reference_prefix.as_deref().map(fold);
    if request.id.is_some() || request.reference.is_some() || prefix.is_some() {
        let by_id = request.id.is_some();
        ready(&mut sql, if by_id { "NOT INDEXED" } else { "INDEXED BY items_ready_by_reference" });
        if let Some(id) = request.id {
            sql.push(" AND id = ").push_bind(id);
        }
        if let Some(reference) = &request.reference {
            sql.push(" AND reference_folded = ").push_bind(fold(reference.trim()));
        }
        if let Some(prefix) = prefix {
            sql.push(" AND reference_folded >= ").push_bind(&prefix);
            sql.push(" AND reference_folded <= ").push_bind(format!("{prefix}{}", char::MAX));
        }
    } else {
        for (index, priority) in
            [Priority::High, Priority::Normal, Priority::Low].iter().enumerate()
        {
            sql.push(if index == 0 { "SELECT * FROM (" } else { " UNION ALL SELECT * FROM (" });
            ready(&mut sql, "INDEXED BY items_ready");
            sql.push(" AND priority = ").push_bind(priority);
            sql.push(format_args!(" ORDER BY {arrival} LIMIT 1)"));
        }
        if order.deadlines_first {
            sql.push(" UNION ALL SELECT * FROM (");
            ready(&mut sql, "INDEXED BY items_ready_by_deadline");
            sql.push(" AND deadline IS NOT NULL ORDER BY priority, deadline, arrival LIMIT 1)");
        }
    }
    let urgency = match (order.deadlines_first, order.by_priority) {
        (true, _) => "deadline IS NULL, priority, deadline,",
        (false, true) => "priority,",
        (false, false) => "",
    };
    sql.push(format_args!(") ORDER BY {urgency} {arrival} LIMIT 1"));
    sql
}
