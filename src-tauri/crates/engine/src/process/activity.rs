//! The work that processes still owe, across queues.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ExceptionKind, Item, ItemQuery, Result, Revision, Status, View};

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
    /// The process's program or URL.
    pub runs: String,
    pub result: ResultStatus,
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
        let triggers = sqlx::query_as::<_, (i64, i64)>("SELECT queue_id, process_id FROM triggers");
        let triggered: HashMap<_, _> =
            triggers.fetch_all(self.db().await?).await?.into_iter().collect();
        let mut activities = Vec::new();
        for item in page.items {
            let id = item.books.process_id.or(triggered.get(&item.books.queue_id).copied());
            let process = self.process_with_id(id.unwrap_or(0)).await?.definition;
            let result =
                match (item.status, item.exception.as_ref().map(|exception| exception.kind)) {
                    (Status::New, _) if item.retry_number > 0 => ResultStatus::FailedWillRetry,
                    (Status::New | Status::InProgress, _) => ResultStatus::Pending,
                    (_, Some(ExceptionKind::Application)) if !item.work_done => {
                        ResultStatus::MaxAttemptsReached
                    }
                    _ => ResultStatus::FailedNeedsPerson,
                };
            activities.push(Activity {
                runs: process.target.summary(),
                process: process.name,
                result,
                item,
            });
        }
        Ok(Activities { activities, total: page.total })
    }
}
