//! What the jobs of one commit will read, so that its first trip to SQLite can bring it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sqlx::FromRow;
use sqlx::sqlite::SqliteRow;

use crate::base::prelude::*;
use crate::model::account::Rights;
use crate::model::claim_filter::ClaimFilter;
use crate::model::item::{Item, Status, leased_id};
use crate::model::order::Order;
use crate::model::queue::QueueRow;
use crate::model::queue_settings::Mode;
use crate::store::batching::read_ahead::{Line, ReadAhead};
use crate::store::connection::Sql;
use crate::store::tables::item_columns::push_select_by_ids;
use crate::store::tables::owners::{self, Owner};
use crate::store::tables::ready::ReadyQuery;

/// What a write is going to read.
pub(crate) enum Need {
    /// The next item of the queue of this name.
    NextOf(String),
    /// The try that this lease was given for.
    Lease(String),
}

/// What to read for some needs.
#[derive(Default)]
pub(crate) struct Wanted {
    /// With the number of claims that wait.
    lines: Vec<(QueueRow, Order, usize)>,
    leased_ids: Vec<i64>,
    token_hashes: BTreeSet<Arc<str>>,
}

impl Wanted {
    /// A queue that is not among `known_queues` is left for its first claim to read.
    pub fn of(
        needs: Vec<Need>,
        token_hashes: BTreeSet<Arc<str>>,
        known_queues: &[QueueRow],
    ) -> Self {
        let (mut wanted, mut claims) =
            (Self { token_hashes, ..Self::default() }, BTreeMap::<String, usize>::new());
        for need in needs {
            match need {
                Need::NextOf(queue) => *claims.entry(fold(queue.trim())).or_default() += 1,
                Need::Lease(lease) => wanted.leased_ids.push(leased_id(&lease)),
            }
        }
        for (name, count) in claims {
            // With a lock timeout of 0, a claim must meet each blocked item itself.
            let queue = known_queues.iter().find(|queue| queue.is_named(&name));
            let Some(queue) = queue.filter(|it| it.settings.lock_timeout_minutes != Some(0)) else {
                continue;
            };
            let sides = if queue.settings.mode == Mode::Random { 2 } else { 1 };
            for from_newest in [false, true].into_iter().take(sides) {
                wanted.lines.push((queue.clone(), Order::of(&queue.settings, from_newest), count));
            }
        }
        wanted
    }

    pub fn push_statements(&self, script: &mut Sql) {
        if !self.token_hashes.is_empty() {
            script.push("SELECT a.id, secret, name, role, queue_ids, last_seen FROM json_each(");
            script
                .push_bind(text_of(&self.token_hashes))
                .push(") CROSS JOIN accounts a WHERE secret = value AND kind = 'agent' AND revoked IS NULL;");
        }
        for (queue, order, count) in &self.lines {
            let anything = ClaimFilter::default();
            let ready_query =
                ReadyQuery { blocked_below: i64::MAX, ..ReadyQuery::new(queue, order, &anything) };
            ready_query.push_select(script, *count);
            script.push(";");
            if queue.has_owners {
                owners::push_select_ready(script, queue.id);
                script.push(";");
            }
        }
        if !self.leased_ids.is_empty() {
            push_select_by_ids(script, &self.leased_ids);
        }
    }

    /// `found` has the rows of each of those statements.
    pub fn into_read_ahead(self, found: Vec<Vec<SqliteRow>>) -> Result<ReadAhead> {
        let mut found = found.into_iter();
        let mut read = ReadAhead::default();
        if !self.token_hashes.is_empty() {
            read.agents = decoded::<Rights>(found.next())?;
        }
        for (queue, order, count) in self.lines {
            let mut items: Vec<Item> = decoded(found.next())?;
            let owners: Vec<Owner> = decoded(queue.has_owners.then(|| found.next()).flatten())?;
            order.sort(&mut items);
            let is_whole = items.len() < count;
            let items = items.into();
            read.lines.push(Line { queue_id: queue.id, order, items, is_whole, owners });
        }
        let leased: Vec<Item> = decoded(found.next())?;
        let in_progress = leased.into_iter().filter(|item| item.status == Status::InProgress);
        read.in_progress = in_progress.map(|item| (item.id, item)).collect();
        Ok(read)
    }
}

fn decoded<T: for<'r> FromRow<'r, SqliteRow>>(
    rows: Option<Vec<SqliteRow>>,
) -> sqlx::Result<Vec<T>> {
    rows.iter().flatten().map(T::from_row).collect()
}
