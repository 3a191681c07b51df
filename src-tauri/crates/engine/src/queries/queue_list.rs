//! Queues as callers see them, with their figures.

use crate::model::process::Trigger;
use crate::model::queue::unseen_name;
use crate::queries::figures::{self, Figures, SlaState};
use crate::queries::trials::{self, Trial};
use crate::queries::triggers;
use crate::store::prelude::*;
use crate::store::tables::processes;

#[derive(Debug, Default, Clone, Serialize, TS, JsonSchema)]
pub struct Queue {
    pub id: i64,
    #[serde(flatten)]
    pub settings: QueueSettings,
    pub paused: bool,
    /// Why it paused itself.
    pub paused_reason: Option<String>,
    /// Set while it is paused because of technical faults.
    pub trial: Option<Trial>,
    /// The built-in queue for one-off runs of processes.
    pub standard: bool,
    /// The controls that it lies behind.
    pub behind: Vec<String>,
    /// False if it lies behind a control, and `direct_adds` is off.
    pub takes_adds: bool,
    /// The queues that can send it a case that has met neither such a control nor the routes to one.
    pub ways_round: Vec<String>,
    pub trigger: Option<Trigger>,
    pub sla_state: Option<SlaState>,
    pub created: Timestamp,
    pub deleted: Option<Timestamp>,
    /// Grows with every change of settings.
    pub version: i64,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Queues {
    pub queues: Vec<Queue>,
}

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct QueueQuery {
    /// Part of a name or description.
    pub search: Option<String>,
    /// Lists the deleted queues instead.
    pub deleted: Option<bool>,
}

impl View {
    pub async fn queue_get(&mut self, request: QueueName) -> Result<Queue> {
        let row = queues::named(self, &request.queue).await?;
        with_figures(self, row).await
    }

    pub async fn queue_list(&mut self, query: QueueQuery) -> Result<Queues> {
        let sql = "SELECT * FROM queues WHERE (deleted IS NOT NULL) = ? AND erased IS NULL ORDER BY name_folded, id";
        let rows: Vec<QueueRow> = self.rows(sql, [query.deleted.unwrap_or(false)]).await?;
        let search = fold(query.search.unwrap_or_default().trim());
        let mut queues = Vec::new();
        for row in rows {
            let QueueSettings { name, description, .. } = &row.settings;
            let matches = fold(name).contains(&search) || fold(description).contains(&search);
            if matches && self.actor.may_see(row.id) {
                queues.push(with_figures(self, row).await?);
            }
        }
        Ok(Queues { queues })
    }
}

/// The queue's settings, with the names that its links have now.
pub(crate) async fn named_settings(view: &mut View, queue: &QueueRow) -> Result<QueueSettings> {
    let mut settings = queue.settings.clone();
    if let Some(id) = queue.links.next_queue_id {
        settings.next_queue = Some(queues::with_id(view, id).await?.settings.name);
    }
    for (name, id) in settings.destinations().zip(queue.links.of_routes_and_decisions()) {
        if let Some(id) = id {
            *name = Some(queues::with_id(view, id).await?.settings.name);
        }
    }
    if let Some(id) = queue.links.sla_process_id {
        settings.sla_process = Some(processes::with_id(view, id).await?.definition.name);
    }
    Ok(settings)
}

pub(crate) async fn with_figures(view: &mut View, row: QueueRow) -> Result<Queue> {
    let mut settings = named_settings(view, &row).await?;
    let trial = trials::of_queue(view, &row).await?;
    let (controls, actor) = (queues::controls(view).await?, view.actor.clone());
    let behind = controls.before(row.id).map(|it| it.queue().name_for(&actor)).collect();
    let takes_adds = controls.closing(&row).is_none();
    let senders = queues::all(view).await?.into_iter().filter(|it| controls.is_way_round(it, &row));
    let ways_round = senders.map(|it| it.name_for(&actor)).collect();
    let QueueRow { id, links, paused, paused_reason, standard, created, deleted, version, .. } =
        row;
    settings.next_queue.take_if(|_| links.next_queue_id.is_some_and(|id| !view.actor.may_see(id)));
    for (name, id) in settings.destinations().zip(links.of_routes_and_decisions()) {
        *name = id.filter(|id| !view.actor.may_see(*id)).map(unseen_name).or(name.take());
    }
    let (trigger, figures) =
        (triggers::of_queue(view, id).await?, figures::of_queue(view, id).await?);
    Ok(Queue {
        sla_state: figures::sla_state(view, id, &settings).await?,
        id,
        settings,
        paused,
        paused_reason,
        trial,
        standard,
        behind,
        takes_adds,
        ways_round,
        trigger,
        created,
        deleted,
        version,
        figures,
    })
}
