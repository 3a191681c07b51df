//! A queue's trigger, and what keeps it from starting anything.

use chrono::Local;

use crate::model::process::{Trigger, TriggerKind};
use crate::queries::runs_as;
use crate::store::prelude::*;
use crate::store::tables::{installation, processes};

/// Why robots cannot reach the API, if they cannot.
async fn api_trouble(view: &mut View) -> Result<Option<String>> {
    let hosting = installation::last_hosting(view).await?;
    if hosting.url.is_some() {
        return Ok(None);
    }
    if !view.settings().await?.api_enabled {
        return Ok(Some("Robots need the API, which is off. Turn it on in Settings.".into()));
    }
    Ok(hosting.problem.map(|why| format!("Robots need the API, which cannot start. {why}")))
}

pub(crate) async fn of_queue(view: &mut View, queue_id: i64) -> Result<Option<Trigger>> {
    let sql = "SELECT t.*, p.name AS process,
                      (SELECT count(*) FROM runs WHERE ended IS NULL AND queue_id = t.queue_id) AS running
               FROM triggers t JOIN processes p ON p.id = t.process_id WHERE t.queue_id = ?";
    let mut found: Option<Trigger> = view.optional_row(sql, [queue_id]).await?;
    if let Some(trigger) = found.as_mut().filter(|trigger| trigger.enabled) {
        let hours = trigger.hours.as_ref();
        trigger.opens = hours.and_then(|hours| hours.opens(view.now, &view.calendar, &Local));
        trigger.trouble = obstacle(view, trigger, queue_id).await?.or(trigger.trouble.take());
    }
    Ok(found)
}

/// What keeps a trigger from starting anything. It is never stored, so it ends with its cause.
async fn obstacle(view: &mut View, trigger: &Trigger, queue_id: i64) -> Result<Option<String>> {
    let process = processes::with_id(view, trigger.process_id).await?;
    match (runs_as::actor_for(view, &process, queue_id).await?, trigger.how) {
        (Err(why), _) => Ok(Some(why)),
        (Ok(_), TriggerKind::StartRobots { .. }) => api_trouble(view).await,
        (Ok(_), TriggerKind::PerItem { .. }) => Ok(None),
    }
}
