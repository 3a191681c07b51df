//! A queue's figures.

use crate::queries::filter::{ItemQuery, Urgency};
use crate::store::prelude::*;
use crate::store::tables::unfinished::{IS_UNFINISHED, NEEDS_ATTENTION};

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

/// Counts of unfinished items, the broken queue included. A late item is not also at risk.
#[derive(Debug, PartialEq, Serialize, TS, JsonSchema)]
pub struct SlaStatus {
    pub late: i64,
    pub at_risk: i64,
}

/// That of a queue's most urgent unfinished item.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SlaState {
    OnTrack,
    AtRisk,
    Late,
}

impl View {
    pub async fn sla_status(&mut self, QueueName { queue }: QueueName) -> Result<SlaStatus> {
        let only = |urgency| ItemQuery {
            queue: Some(queue.clone()),
            sla: Some(vec![urgency]),
            ..ItemQuery::default()
        };
        Ok(SlaStatus {
            late: self.count(&only(Urgency::Late)).await?,
            at_risk: self.count(&only(Urgency::AtRisk)).await?,
        })
    }
}

pub(crate) async fn of_queue(view: &mut View, queue_id: i64) -> Result<Figures> {
    let sql = concatcp!(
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
        NEEDS_ATTENTION,
        "), 0) AS needs_attention
         FROM tallies WHERE queue_id = ? AND status <> 'deleted'"
    );
    view.row(sql, [queue_id]).await
}

/// None for a queue with neither an SLA nor any deadline.
pub(super) async fn sla_state(
    view: &mut View,
    queue_id: i64,
    settings: &QueueSettings,
) -> Result<Option<SlaState>> {
    let earliest = earliest_deadline(view, queue_id, Timestamp(i64::MIN)).await?;
    let risk_until = risk_until(view, settings);
    Ok(match earliest {
        Some(deadline) if deadline < view.now => Some(SlaState::Late),
        Some(deadline) if deadline < risk_until => Some(SlaState::AtRisk),
        _ => (earliest.is_some() || settings.sla_minutes.is_some()).then_some(SlaState::OnTrack),
    })
}

/// Whether any unfinished item is at risk, though others may be late.
pub(crate) async fn has_items_at_risk(
    view: &mut View,
    queue_id: i64,
    settings: &QueueSettings,
) -> Result<bool> {
    let risk_until = risk_until(view, settings);
    Ok(earliest_deadline(view, queue_id, view.now).await?.is_some_and(|next| next < risk_until))
}

/// Deadlines from now until then are at risk.
fn risk_until(view: &View, settings: &QueueSettings) -> Timestamp {
    settings.risk().map_or(view.now, |risk| risk.after(view.now, &view.calendar))
}

async fn earliest_deadline(
    view: &mut View,
    queue_id: i64,
    from: Timestamp,
) -> Result<Option<Timestamp>> {
    let sql = concatcp!(
        "SELECT min(deadline) FROM tries INDEXED BY tries_deadlines
         WHERE queue_id = ? AND deadline >= ? AND ",
        IS_UNFINISHED
    );
    view.value(sql, (queue_id, from)).await
}
