//! A queue's figures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{QueueName, Result, View};

/// The broken queue, as a condition on `items` or `tallies`.
macro_rules! needs_attention {
    () => {
        "(status IN ('failed', 'abandoned') AND revision <> 'verified')"
    };
}
pub(crate) use needs_attention;

#[derive(
    Debug, Default, Clone, PartialEq, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema,
)]
pub struct Figures {
    pub in_progress: i64,
    pub remaining: i64,
    /// Of successful tries, leaving out those done by hand.
    pub average_seconds: Option<f64>,
    pub successful: i64,
    pub app_exceptions: i64,
    pub biz_exceptions: i64,
    pub needs_attention: i64,
}

/// Counts of unfinished items. A late item is not also at risk.
#[derive(Debug, PartialEq, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct SlaStatus {
    pub late: i64,
    pub at_risk: i64,
}

impl View {
    pub(crate) async fn figures(&mut self, queue_id: i64) -> Result<Figures> {
        let sql = concat!(
            "SELECT coalesce(sum(rows) FILTER (WHERE status = 'in_progress'), 0) AS in_progress,
                    coalesce(sum(rows) FILTER (WHERE status = 'new'), 0) AS remaining,
                    sum(millis) FILTER (WHERE status = 'successful' AND NOT manual) / 1000.0
                        / sum(rows) FILTER (WHERE status = 'successful' AND NOT manual)
                        AS average_seconds,
                    coalesce(sum(rows) FILTER (WHERE status = 'successful'), 0) AS successful,
                    coalesce(sum(rows) FILTER (WHERE exception_kind = 'application'), 0)
                        AS app_exceptions,
                    coalesce(sum(rows) FILTER (WHERE exception_kind = 'business'), 0)
                        AS biz_exceptions,
                    coalesce(sum(rows) FILTER (WHERE ",
            needs_attention!(),
            "), 0) AS needs_attention
             FROM tallies WHERE queue_id = ? AND status <> 'deleted'"
        );
        Ok(sqlx::query_as(sql).bind(queue_id).fetch_one(self.db()).await?)
    }

    pub async fn sla_status(&mut self, request: QueueName) -> Result<SlaStatus> {
        let queue = self.queue_named(&request.queue).await?;
        let risk_seconds = queue.settings.risk_sla_minutes.unwrap_or(0) * 60;
        let query = sqlx::query_as(
            "SELECT count(*) FILTER (WHERE deadline < ?2) AS late,
                    count(*) FILTER (WHERE deadline >= ?2 AND deadline < ?3) AS at_risk
             FROM items WHERE queue_id = ?1 AND status IN ('new', 'in_progress')",
        );
        let query = query.bind(queue.id).bind(self.now).bind(self.now.plus_seconds(risk_seconds));
        Ok(query.fetch_one(self.db()).await?)
    }
}
