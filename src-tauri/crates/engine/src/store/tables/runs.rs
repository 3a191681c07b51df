//! What claims must know of the runs of processes.
//!
//! A try can end under a running program: its lease runs out while the workstation sleeps or the
//! disk is full, or a person takes it back. No retry may start beside that program.

use chrono::Local;

use crate::base::prelude::*;
use crate::model::claim_filter::StillWorked;
use crate::model::timetable::TriggerHours;
use crate::store::connection::Sql;
use crate::store::tx::View;

/// Continues a condition on `tries`, to leave out other tries at these and what needs their locks.
pub(crate) fn push_unless_worked(sql: &mut Sql, StillWorked(ids): &StillWorked) {
    if ids.is_empty() {
        return;
    }
    sql.push(" AND NOT EXISTS (SELECT 1 FROM json_each(").push_bind(Json::of(ids));
    sql.push(
        ") id CROSS JOIN tries worked ON worked.id = id.value
         WHERE worked.item_id = tries.item_id OR worked.lock_folded = tries.lock_folded)",
    );
}

/// Of the tries that a claim names, and for a robot those of any run too.
pub(crate) async fn still_worked_for(view: &mut View, named: &[i64]) -> Result<StillWorked> {
    let is_robot = view.actor.run.is_some();
    if named.is_empty() && !is_robot {
        return Ok(StillWorked::default());
    }
    still_worked(view, named, is_robot).await
}

pub(crate) async fn still_worked_by_runs(view: &mut View) -> Result<StillWorked> {
    still_worked(view, &[], true).await
}

/// A try is worked until its holder has sent a result, be that accepted or refused.
async fn still_worked(view: &mut View, named: &[i64], by_runs: bool) -> Result<StillWorked> {
    let sql = "SELECT i.id FROM (
                   SELECT try_id, refused_digest FROM json_each(?1) named
                   CROSS JOIN leases ON try_id = named.value AND digest IS NULL
                   UNION ALL
                   SELECT leases.try_id, refused_digest FROM runs INDEXED BY runs_open
                   CROSS JOIN leases ON run_id = runs.id AND digest IS NULL
                   WHERE ?2 AND runs.ended IS NULL
               ) CROSS JOIN tries i ON i.id = try_id
               WHERE i.status <> 'in_progress' AND coalesce(refused_digest, 'heartbeat') = 'heartbeat'";
    // What was read ahead was chosen without this condition.
    view.read_ahead.forget_lines();
    Ok(StillWorked(view.values(sql, (Json::of(&named), by_runs)).await?))
}

/// Whether the caller is a robot that has been told to take no more, or whose trigger's hours are over.
pub(crate) async fn is_winding_down(view: &mut View) -> Result<bool> {
    let Some(run) = view.actor.run else { return Ok(false) };
    let sql = "SELECT coalesce(hours, 'null') FROM runs LEFT JOIN triggers USING (queue_id)
               WHERE id = ? AND ended IS NULL AND NOT winding_down";
    let found = view.optional_value::<Json>(sql, [run]).await?;
    let Some(hours) = found else { return Ok(true) };
    let hours: Option<TriggerHours> = hours.decode()?;
    Ok(hours.is_some_and(|hours| hours.opens(view.now, &view.calendar, &Local).is_some()))
}
