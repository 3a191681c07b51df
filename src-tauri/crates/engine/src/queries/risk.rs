//! The Risk SLA of each queue, for queries that span several.

use crate::model::calendar::SlaDuration;
use crate::store::prelude::*;

#[derive(sqlx::FromRow)]
pub(super) struct QueueRisk {
    pub id: i64,
    #[sqlx(flatten)]
    pub risk: SlaDuration,
}

pub(super) async fn of_queues(view: &mut View) -> Result<Vec<QueueRisk>> {
    let sql = "SELECT id, risk_sla_minutes AS minutes, settings ->> 'sla_working_time' IS 1 AS in_working_time
               FROM queues WHERE risk_sla_minutes IS NOT NULL AND deleted IS NULL";
    view.rows(sql, ()).await
}

/// Continues a condition on `tries`: the deadline has passed, or is within its queue's Risk SLA.
pub(super) async fn push_late_or_at_risk(view: &mut View, sql: &mut Sql) -> Result<()> {
    let mut latest = view.now;
    sql.push(" AND deadline < CASE queue_id WHEN NULL THEN NULL");
    for QueueRisk { id, risk } in of_queues(view).await? {
        let until = risk.after(view.now, &view.calendar);
        sql.push(" WHEN ").push_bind(id).push(" THEN ").push_bind(until);
        latest = latest.max(until);
    }
    // The index can stop at the second bound.
    sql.push(" ELSE ").push_bind(view.now).push(" END AND deadline < ").push_bind(latest);
    Ok(())
}
