//! Alerts: one for each episode of trouble, however many items it touches.

use std::collections::HashSet;

use crate::items::bulk::Ids;
use crate::items::second_person;
use crate::model::alert::{AlertKind, NO_QUEUE, Trouble};
use crate::queries::figures::{self, SlaState};
use crate::queries::filter::ItemQuery;
use crate::queries::queue_list::QueueQuery;
use crate::store::prelude::*;
use crate::store::tables::processes;
use crate::upkeep::notifiers::{outbox, rows};
use crate::upkeep::{backup, spare};
use crate::uploads::watch_state;

/// A trouble that hovers, and is back within this time, goes on with its last episode.
const CALM_SECONDS: i64 = 300;
const ALERTS_LISTED: u32 = 100;

#[derive(Debug, Clone, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Alert {
    pub id: i64,
    /// Null in an alert about the whole installation, which only administrators see.
    pub queue_id: Option<i64>,
    pub queue: Option<String>,
    pub kind: AlertKind,
    #[sqlx(skip)]
    pub message: String,
    pub raised: Timestamp,
    /// When the episode ended.
    pub cleared: Option<Timestamp>,
    pub seen: bool,
}

impl Alert {
    /// A title, and a text that holds nothing that a user has typed.
    pub fn announcement(&self) -> (&str, String) {
        match &self.queue {
            Some(queue) => (queue, format!("This queue {}.", self.kind.words())),
            None => ("Worktray", self.message.clone()),
        }
    }
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Alerts {
    pub alerts: Vec<Alert>,
}

/// All that hold now. It runs every few seconds, so each source must be cheap.
async fn troubles(view: &mut View) -> Result<Vec<Trouble>> {
    let mut troubles = troubles_of_queues(view).await?;
    troubles.extend(second_person::troubles(view).await?);
    troubles.extend(watch_state::troubles(view).await?);
    troubles.extend(backup::troubles(view).await?);
    troubles.extend(spare::status::troubles(view).await?);
    troubles.extend(rows::troubles(view).await?);
    Ok(troubles)
}

impl Engine {
    /// Starts an episode for each trouble that has none, and ends those that are over.
    pub async fn review_alerts(&self) -> Result<()> {
        let mut view = self.read(&Actor::worktray()).await?;
        let (troubles, open) = (troubles(&mut view).await?, open_episodes(&mut view).await?);
        drop(view);
        if troubles.len() == open.len() && troubles.iter().all(|trouble| open.contains(trouble)) {
            return Ok(());
        }
        self.write(&Actor::worktray(), async move |tx| keep_episodes(tx, troubles).await).await
    }

    /// The alerts that the desktop has not been told of, which it then has.
    pub async fn alerts_to_announce(&self) -> Result<Vec<Alert>> {
        let actor = Actor::worktray();
        let alerts = list_alerts(&mut self.snapshot(&actor).await?, true).await?;
        if let Some(newest) = alerts.first().map(|alert| alert.id) {
            let mark = async move |tx: &mut Tx| {
                let sql = "UPDATE alerts SET announced = 1 WHERE id <= ? AND NOT announced";
                tx.execute(sql, [newest]).await
            };
            self.write(&actor, mark).await?;
        }
        Ok(alerts)
    }
}

impl View {
    /// The latest, newest first. One that is going on is not crowded out by those that are over.
    pub async fn alerts(&mut self) -> Result<Alerts> {
        Ok(Alerts { alerts: list_alerts(self, false).await? })
    }
}

impl Tx {
    pub async fn alert_mark_seen(&mut self, Ids { ids }: Ids) -> Result<Alerts> {
        let queues = visible_queues(self).await?;
        let sql = "UPDATE alerts SET seen = 1 WHERE id IN (SELECT value FROM json_each(?))
                   AND queue_id IN (SELECT value FROM json_each(?))";
        self.execute(sql, (Json::of(&ids), queues)).await?;
        self.alerts().await
    }
}

/// For what has happened to the installation in a moment: an alert that is over as it starts.
pub(super) async fn happened(tx: &mut Tx, kind: AlertKind) -> Result<()> {
    let sql = "INSERT INTO alerts (queue_id, kind, raised, cleared) VALUES (?1, ?2, ?3, ?3)";
    tx.execute(sql, (NO_QUEUE, kind, tx.now)).await?;
    outbox::note_happening(tx, kind).await
}

/// For a store that has just been restored, whose episodes are those of another day.
pub(super) async fn review_restored(tx: &mut Tx) -> Result<()> {
    let troubles = troubles(tx).await?;
    keep_episodes(tx, troubles).await
}

async fn troubles_of_queues(view: &mut View) -> Result<Vec<Trouble>> {
    let mut troubles = Vec::new();
    for queue in view.queue_list(QueueQuery::default()).await?.queues {
        let at_risk = figures::has_items_at_risk(view, queue.id, &queue.settings).await?;
        let abandoned = ItemQuery {
            queue: Some(queue.settings.name),
            status: Some(vec![Status::Abandoned]),
            needs_attention: Some(true),
            ..ItemQuery::default()
        };
        let abandoned = view.count(&abandoned).await? as u32;
        let is_unworked = queue.trigger.is_some_and(|trigger| trigger.trouble.is_some())
            || queue.standard && processes::any_has_stopped(view).await?;
        // Counting what is late walks the items, so that is left until a message is written.
        let kinds = [
            (AlertKind::AtRisk, at_risk, 0),
            (AlertKind::Late, queue.sla_state == Some(SlaState::Late), 0),
            (AlertKind::PausedItself, queue.paused_reason.is_some(), 0),
            (AlertKind::Abandoned, abandoned > 0, abandoned),
            (AlertKind::TriggerTrouble, is_unworked, 0),
        ];
        let holding = kinds.into_iter().filter(|(_, holds, _)| *holds);
        troubles.extend(holding.map(|(kind, _, count)| Trouble {
            queue_id: queue.id,
            kind,
            count,
        }));
    }
    Ok(troubles)
}

/// The ids of the queues whose alerts the caller may see, for `json_each`.
async fn visible_queues(view: &mut View) -> Result<Json> {
    let mut ids: Vec<i64> = queues::visible_ids(view, None).await?.decode()?;
    if view.actor.role == Role::Admin && view.actor.queues.is_none() {
        ids.push(NO_QUEUE);
    }
    Ok(Json::of(&ids))
}

async fn list_alerts(view: &mut View, only_unannounced: bool) -> Result<Vec<Alert>> {
    let queues = visible_queues(view).await?;
    let sql = "SELECT * FROM (
                   SELECT a.id, q.id AS queue_id, q.name AS queue, kind, raised, cleared, seen
                   FROM alerts a LEFT JOIN queues q ON q.id = a.queue_id
                   WHERE a.queue_id IN (SELECT value FROM json_each(?))
                     AND NOT (? AND (announced OR cleared IS NOT NULL))
                   ORDER BY cleared IS NULL DESC, a.id DESC LIMIT ?)
               ORDER BY id DESC";
    let mut alerts = view.rows::<Alert>(sql, (queues, only_unannounced, ALERTS_LISTED)).await?;
    for alert in &mut alerts {
        let subject = alert.queue.as_deref().unwrap_or("Worktray");
        alert.message = format!("{subject} {}.", alert.kind.words());
    }
    Ok(alerts)
}

async fn open_episodes(view: &mut View) -> Result<Vec<Trouble>> {
    let sql = "SELECT queue_id, kind, count FROM alerts WHERE cleared IS NULL";
    view.rows(sql, ()).await
}

/// Leaves an episode open for each of these troubles, and for no other.
async fn keep_episodes(tx: &mut Tx, troubles: Vec<Trouble>) -> Result<()> {
    let open = open_episodes(tx).await?;
    let holding: HashSet<_> = troubles.iter().map(|it| (it.queue_id, it.kind)).collect();
    for over in open.iter().filter(|it| !holding.contains(&(it.queue_id, it.kind))) {
        let sql =
            "UPDATE alerts SET cleared = ? WHERE queue_id = ? AND kind = ? AND cleared IS NULL";
        tx.execute(sql, (tx.now, over.queue_id, over.kind)).await?;
    }
    for trouble in troubles.into_iter().filter(|trouble| !open.contains(trouble)) {
        let sql = "UPDATE OR IGNORE alerts SET cleared = NULL
                   WHERE ?1 AND queue_id = ?2 AND kind = ?3 AND cleared > ?4;
                   INSERT INTO alerts (queue_id, kind, raised, count) VALUES (?2, ?3, ?5, ?6)
                   ON CONFLICT (queue_id, kind) WHERE cleared IS NULL DO UPDATE SET count = ?6";
        tx.execute(
            sql,
            (
                trouble.kind.hovers(),
                trouble.queue_id,
                trouble.kind,
                tx.now.plus_seconds(-CALM_SECONDS),
                tx.now,
                trouble.count,
            ),
        )
        .await?;
    }
    outbox::follow_alerts(tx).await
}
