//! The work that processes still owe, across queues.

use std::collections::hash_map::{Entry, HashMap};

use chrono::Local;

use crate::model::item::{ExceptionKind, Revision};
use crate::processes::listing::{self, Process};
use crate::queries::filter::ItemQuery;
use crate::queries::triggers;
use crate::store::prelude::*;
use crate::store::tables::processes;

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ActivityQuery {
    pub needs_attention: Option<bool>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResultStatus {
    Pending,
    FailedWillRetry,
    FailedNeedsPerson,
    MaxAttemptsReached,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Activity {
    pub process: String,
    /// As in the list of processes.
    pub runs: String,
    pub result: ResultStatus,
    /// Why a waiting item is not being started.
    pub wait_reason: Option<String>,
    pub item: Item,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Activities {
    pub activities: Vec<Activity>,
    pub total: i64,
}

impl View {
    pub async fn activity_list(&mut self, query: ActivityQuery) -> Result<Activities> {
        let page = self.item_list(ItemQuery {
            run_by_process: Some(true),
            status: Some(vec![Status::New, Status::InProgress, Status::Failed, Status::Abandoned]),
            revision: Some(vec![Revision::None, Revision::InReview]),
            needs_attention: query.needs_attention,
            limit: query.limit,
            offset: query.offset,
            ..ItemQuery::default()
        });
        let page = page.await?;
        let mut known = HashMap::new();
        let mut activities = Vec::new();
        for item in page.items {
            let key = (item.internal.queue_id, item.internal.process_id);
            let (process, attempts) = &*match known.entry(key) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(process_and_attempts(self, &item).await?),
            };
            let result =
                match (item.status, item.exception.as_ref().map(|exception| exception.kind)) {
                    (Status::New, _) if item.retry_number > 0 => ResultStatus::FailedWillRetry,
                    (Status::New | Status::InProgress, _) => ResultStatus::Pending,
                    (_, Some(ExceptionKind::Application))
                        if !item.work_done && item.retry_number + 1 >= *attempts =>
                    {
                        ResultStatus::MaxAttemptsReached
                    }
                    _ => ResultStatus::FailedNeedsPerson,
                };
            activities.push(Activity {
                process: process.name.clone(),
                runs: process.runs.clone(),
                result,
                wait_reason: process.wait_reason.clone().filter(|_| item.status == Status::New),
                item,
            });
        }
        Ok(Activities { activities, total: page.total })
    }
}

/// The process that works an item, with the `wait_reason` of the item's queue. The attempts are
/// those of the queue's Auto retry if that applies, and else the process's own.
async fn process_and_attempts(view: &mut View, item: &Item) -> Result<(Process, u32)> {
    let trigger = triggers::of_queue(view, item.internal.queue_id).await?;
    let id = item.internal.process_id.or(trigger.as_ref().map(|trigger| trigger.process_id));
    let row = processes::with_id(view, id.unwrap_or(0)).await?;
    let mut process = listing::described(view, row).await?;
    let mut attempts = process.max_attempts;
    if let Some(trigger) = trigger {
        let queue = queues::with_id(view, item.internal.queue_id).await?;
        let off = (!trigger.enabled).then(|| "The queue's trigger is off.".into());
        let paused = queue.paused.then(|| "The queue is paused.".into());
        let closed = trigger.opens.map(|opens| {
            let opens = opens.utc().with_timezone(&Local).format("%-d %b at %H:%M");
            format!("The queue's trigger is outside its hours, and starts again on {opens}.")
        });
        process.wait_reason = trigger.trouble.or(off).or(paused).or(closed);
        if queue.settings.max_retries > 0 {
            attempts = queue.settings.max_retries + 1;
        }
    }
    Ok((process, attempts))
}
