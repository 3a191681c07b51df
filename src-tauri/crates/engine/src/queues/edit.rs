//! Creating a queue, and changing its settings.

use std::time::Duration;

use crate::base::json::parse_request;
use crate::model::queue::STANDARD_QUEUE;
use crate::queries::fields::check_money_fields;
use crate::queries::queue_list::{self, Queue};
use crate::queues::{links, relock};
use crate::store::prelude::*;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct QueueUpdate {
    pub queue: String,
    /// The settings to change, named as in `queue_create`.
    #[ts(type = "Partial<QueueSettings>")]
    pub changes: Json,
    /// If given, the change is refused when the queue has another version by now.
    pub version: Option<i64>,
}

impl Tx {
    pub async fn queue_create(&mut self, settings: QueueSettings) -> Result<Queue> {
        if self.actor.queues.is_some() {
            return Err(queues::beyond_reach(self, &settings.name));
        }
        let mut settings = checked_settings(self, settings, None).await?;
        let links = links::resolve(self, &mut settings, None).await?;
        let row = queues::insert(self, &settings, false).await?;
        check_money_fields(self, &row, &QueueSettings::default()).await?;
        write(self, QueueRow { links, ..row }).await
    }

    pub async fn queue_update(&mut self, request: QueueUpdate) -> Result<Queue> {
        let mut row = queues::named(self, &request.queue).await?;
        if request.version.is_some_and(|version| version != row.version) {
            return Err(Error::conflict(
                "The queue has changed since you opened it, so nothing was saved. Open it again.",
            ));
        }
        if !request.changes.is_object() {
            return Err(Error::invalid("changes", "The changes must be a JSON object."));
        }
        let before = queue_list::named_settings(self, &row).await?;
        let mut merged = Json::of(&before).entries();
        merged.extend(request.changes.entries());
        let mut settings =
            checked_settings(self, parse_request(Json::of(&merged).text())?, Some(&row)).await?;
        row.links = links::resolve(self, &mut settings, Some((&row, &before))).await?;
        if settings.unique_reference != row.settings.unique_reference {
            let message = "Unique reference is chosen when a queue is created, and cannot change.";
            return Err(Error::invalid("unique_reference", message));
        }
        if settings == before {
            return queue_list::with_figures(self, row).await;
        }
        let change = Change::between(&before, &settings);
        let new_timeout = before.lock_timeout_minutes != settings.lock_timeout_minutes;
        // With no waiting allowed, claims must meet the parked rows again.
        let relocks = before.lock_by != settings.lock_by
            || new_timeout && settings.lock_timeout_minutes == Some(0);
        if new_timeout {
            restart_lock_waits(self, row.id).await?;
        }
        let row = QueueRow { settings, version: row.version + 1, ..row };
        check_money_fields(self, &row, &before).await?;
        let queue = save(self, row.clone(), Action::QueueEdited, change).await?;
        if relocks {
            relock::begin(self, &row).await?;
        }
        Ok(queue)
    }
}

impl Engine {
    /// A change of lock settings holds at once, but takes steps to reach every row. A command does
    /// them all. Any other caller has a host, whose timer does those that take too long.
    pub async fn queue_update(&self, actor: &Actor, request: QueueUpdate) -> Result<Queue> {
        let queue = self.write(actor, async |tx| tx.queue_update(request).await).await?;
        let has_host = actor.remote || actor.is_interactive;
        let patience = if has_host { Duration::from_secs(10) } else { Duration::MAX };
        if let Ok(Err(error)) = tokio::time::timeout(patience, relock::finish(self, queue.id)).await
        {
            tracing::warn!("Could not give every item its new lock key yet: {error}");
        }
        Ok(queue)
    }
}

/// Its lock timeouts count from now.
pub(super) async fn restart_lock_waits(tx: &mut Tx, id: i64) -> Result<()> {
    let sql = "UPDATE queues SET waits_from = ? WHERE id = ?";
    queues::change(tx, sql, (tx.now, id)).await
}

pub(super) async fn checked_settings(
    tx: &mut Tx,
    settings: QueueSettings,
    current: Option<&QueueRow>,
) -> Result<QueueSettings> {
    let stored = current.map(|row| row.settings.clone()).unwrap_or_default();
    let settings = settings.checked(&stored, &tx.settings().await?)?;
    if (fold(&settings.name) == fold(STANDARD_QUEUE)) != current.is_some_and(|row| row.standard) {
        return Err(Error::conflict(
            "\"Standard\" is the name of the built-in queue for one-off runs.",
        )
        .at("name"));
    }
    match queues::find(tx, &settings.name).await? {
        Some(other) if current.is_none_or(|row| row.id != other.id) => {
            let message = format!("There is already a queue named \"{}\".", other.settings.name);
            Err(Error::conflict(message).at("name"))
        }
        _ => Ok(settings),
    }
}

pub(super) async fn save(
    tx: &mut Tx,
    row: QueueRow,
    action: Action,
    change: Change,
) -> Result<Queue> {
    events::record(tx, action, Subject::queue(row.id), change, None);
    write(tx, row).await
}

async fn write(tx: &mut Tx, row: QueueRow) -> Result<Queue> {
    let sql = "UPDATE queues SET (name, name_folded, settings, next_queue_id, sla_process_id, version, paused,
                                  deleted, paused_reason, failures_in_a_row, route_ids, decision_ids)
                   = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
               WHERE id = ?;
               UPDATE queues SET protection_in_use = NOT protection_in_use WHERE protection_in_use <> EXISTS (
                   SELECT 1 FROM queues WHERE json_array_length(settings, '$.protected_fields') > 0)";
    queues::change(
        tx,
        sql,
        (
            &row.settings.name,
            fold(&row.settings.name),
            queues::as_stored(&row.settings),
            row.links.next_queue_id,
            row.links.sla_process_id,
            row.version,
            row.paused,
            row.deleted,
            &row.paused_reason,
            row.failures_in_a_row,
            Json::of(&row.links.route_ids),
            Json::of(&row.links.decision_ids),
            row.id,
        ),
    )
    .await?;
    queue_list::with_figures(tx, row).await
}
