//! A queue's trigger: how Worktray runs a process for its items.

use crate::model::process::{ProcessRow, Target, Trigger, TriggerKind};
use crate::model::timetable::TriggerHours;
use crate::queries::queue_list::Queue;
use crate::queries::triggers;
use crate::store::prelude::*;
use crate::store::tables::{installation, processes};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct SetTrigger {
    pub queue: String,
    pub process: String,
    pub how: TriggerKind,
    /// Left out, it starts runs at any time.
    pub hours: Option<TriggerHours>,
    /// True unless given.
    pub enabled: Option<bool>,
}

impl Tx {
    /// Saving also starts a trigger again that had stopped itself.
    pub async fn trigger_set(&mut self, request: SetTrigger) -> Result<Queue> {
        let queue = queues::named(self, &request.queue).await?;
        queue.must_be_ordinary()?;
        let process = processes::named(self, &request.process).await?;
        let hours = request.hours.map(TriggerHours::checked).transpose()?;
        let counted = |field: &str, count: u32, most: u32| match count {
            1.. if count <= most => Ok(()),
            _ => Err(Error::invalid(field, format!("This must be from 1 to {most}."))),
        };
        match request.how {
            TriggerKind::PerItem { at_once } => counted("at_once", at_once, limits::RUNS_AT_ONCE)?,
            TriggerKind::StartRobots { minimum, items_per_robot, maximum } => {
                counted("minimum", minimum, 100_000)?;
                counted("items_per_robot", items_per_robot, 100_000)?;
                counted("maximum", maximum, limits::RUNS_AT_ONCE)?;
                if matches!(process.definition.target, Target::Url { .. }) {
                    return Err(Error::invalid("process", "A robot must be a program, not a URL."));
                }
                installation::turn_api_on(self).await?;
            }
        }
        let before = triggers::of_queue(self, queue.id).await?;
        let sql = "INSERT OR REPLACE INTO triggers (queue_id, process_id, how, hours, enabled) VALUES (?, ?, ?, ?, ?)";
        self.execute(
            sql,
            (
                queue.id,
                process.id,
                Json::of(&request.how),
                Json::of(&hours),
                request.enabled.unwrap_or(true),
            ),
        )
        .await?;
        record_trigger(self, queue.id, before, None).await?;
        self.queue_get(QueueName { queue: request.queue }).await
    }

    pub async fn trigger_remove(&mut self, request: QueueName) -> Result<Queue> {
        let queue = queues::named(self, &request.queue).await?;
        let before = triggers::of_queue(self, queue.id).await?;
        self.execute("DELETE FROM triggers WHERE queue_id = ?", [queue.id]).await?;
        record_trigger(self, queue.id, before, None).await?;
        self.queue_get(request).await
    }
}

fn for_history(trigger: &Option<Trigger>) -> serde_json::Value {
    let part = |part: fn(&Trigger) -> serde_json::Value| trigger.as_ref().map(part);
    serde_json::json!({
        "process": part(|trigger| trigger.process.clone().into()),
        "how": trigger.as_ref().map(|trigger| trigger.how),
        "hours": part(|trigger| trigger.hours.as_ref().map(ToString::to_string).into()),
        "enabled": part(|trigger| trigger.enabled.into()),
    })
}

/// Stops whatever ran the process for this queue: its trigger, or its one-off runs.
pub(super) async fn stop_running(
    tx: &mut Tx,
    queue_id: i64,
    process_id: i64,
    why: &str,
) -> Result<()> {
    if queues::with_id(tx, queue_id).await?.standard {
        let sql = "UPDATE processes SET stopped_reason = ? WHERE id = ?";
        tx.execute(sql, (why, process_id)).await?;
        let name = processes::with_id(tx, process_id).await?.definition.name;
        let change = Change::of("stopped", false, true);
        events::record(tx, Action::ProcessEdited, Subject::named(&name), change, Some(why));
        return Ok(());
    }
    let before = triggers::of_queue(tx, queue_id).await?;
    let sql = "UPDATE triggers SET enabled = 0, trouble = ?
               WHERE queue_id = ? AND process_id = ? AND enabled";
    tx.execute(sql, (why, queue_id, process_id)).await?;
    record_trigger(tx, queue_id, before, Some(why)).await
}

/// Gives a changed process a fresh start. A trigger that a person turned off stays off.
pub(super) async fn restart_triggers(tx: &mut Tx, process: &ProcessRow) -> Result<()> {
    let sql =
        "SELECT queue_id FROM triggers WHERE process_id = ? AND (enabled OR trouble IS NOT NULL)";
    let queues: Vec<i64> = tx.values(sql, [process.id]).await?;
    for queue_id in queues {
        let before = triggers::of_queue(tx, queue_id).await?;
        let sql = "UPDATE triggers SET (enabled, trouble, idle_exits, crashes, not_before) = (1, NULL, 0, 0, NULL)
                   WHERE queue_id = ?";
        tx.execute(sql, [queue_id]).await?;
        record_trigger(tx, queue_id, before, Some("Its process was saved.")).await?;
    }
    Ok(())
}

async fn record_trigger(
    tx: &mut Tx,
    queue_id: i64,
    before: Option<Trigger>,
    why: Option<&str>,
) -> Result<()> {
    let (before, after) =
        (for_history(&before), for_history(&triggers::of_queue(tx, queue_id).await?));
    if before == after {
        return Ok(());
    }
    events::record(
        tx,
        Action::TriggerEdited,
        Subject::queue(queue_id),
        Change::between(&before, &after),
        why,
    );
    Ok(())
}
