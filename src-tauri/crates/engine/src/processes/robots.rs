//! "Start robots": when another is called for, when one gets no more, and what their exits show.

use crate::model::process::{Conduct, Ending};
use crate::processes::trigger;
use crate::store::prelude::*;
use crate::store::tables::locks::IS_BLOCKED;
use crate::store::tables::{owners, runs};

/// Robots race for the last items, so one that finds nothing is no fault yet.
const IDLE_EXITS_REPORTED: u32 = 3;
/// Each costs an item.
const CRASHES_TO_STOP: u32 = 3;
const LONGEST_BACK_OFF_SECONDS: u32 = 600;

impl View {
    /// Whether a run has claimed an item and sent no result yet.
    pub async fn owes_a_result(&mut self, run: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM leases WHERE run_id = ? AND digest IS NULL";
        self.exists(sql, [run]).await
    }
}

impl Tx {
    /// From now on, the claims of this robot come back empty. With none, those of all that run.
    pub async fn wind_down(&mut self, run: Option<i64>) -> Result<()> {
        // As a change of rights, it wakes the claims that wait.
        let sql = "UPDATE runs SET winding_down = 1 WHERE ended IS NULL AND id = coalesce(?, id);
                   UPDATE store SET accounts_revision = accounts_revision + 1";
        self.execute(sql, [run]).await
    }
}

/// Whether robots that run as this agent, or as none, could claim this many items now.
pub(super) async fn has_ready(
    view: &mut View,
    queue_id: i64,
    agent: Option<i64>,
    items: u32,
) -> Result<bool> {
    let (worked, mut found) = (runs::still_worked_by_runs(view).await?, 0);
    for owner in agent.map(Some).into_iter().chain([None]) {
        let mut sql = Sql::new(concatcp!(
            "SELECT count(*) FROM (SELECT 1 FROM tries INDEXED BY tries_ready
             WHERE status = 'new' AND ready_state = 'ready' AND priority IN (0, 1, 2) AND NOT ",
            IS_BLOCKED,
            " AND queue_id = "
        ));
        owners::push_owned_by(sql.push_bind(queue_id), owner);
        runs::push_unless_worked(&mut sql, &worked);
        sql.push(" LIMIT ").push_bind(items).push(")");
        found += sql.build_query_scalar::<u32>().fetch_one(view.db().await?).await?;
    }
    Ok(found >= items)
}

/// Robots that take nothing, or hand it all back, are started more and more slowly. Those that crash on an item, by
/// leaving it in progress or by failing along with it, soon stop their trigger.
pub(super) async fn judge(tx: &mut Tx, run: i64, ending: &Ending, left_items: bool) -> Result<()> {
    let sql = "SELECT queue_id, process_id, EXISTS (
                   SELECT 1 FROM leases CROSS JOIN tries i ON i.id = leases.try_id WHERE run_id = r.id
                     AND (i.lease = leases.lease OR i.postpone > r.started)),
               idle_exits, crashes, EXISTS (
                   SELECT 1 FROM leases CROSS JOIN tries i ON i.id = leases.try_id WHERE run_id = r.id
                     AND (abandoned_reason IS NOT NULL OR exception_kind = 'application'))
               FROM runs r JOIN triggers USING (queue_id, process_id) WHERE r.id = ? AND enabled";
    let found: Option<(i64, i64, bool, u32, u32, bool)> = tx.optional_row(sql, [run]).await?;
    let Some((queue_id, process_id, worked, idle, crashes, met_faults)) = found else {
        return Ok(());
    };
    let crashed = left_items || ending.conduct == Conduct::Faulty && met_faults;
    let (idle, crashes) = match (worked, crashed) {
        (_, true) => (0, crashes + 1),
        (false, false) => (idle + 1, crashes),
        (true, false) => (0, 0),
    };
    let outcome = &ending.outcome;
    if crashes >= CRASHES_TO_STOP {
        let why = format!(
            "Its robots crashed on an item {crashes} times in a row, so it starts no more. \
             {outcome} Their logs are under Processes, Recent runs."
        );
        return trigger::stop_running(tx, queue_id, process_id, &why).await;
    }
    let not_before = idle.max(crashes).checked_sub(1).map(|doublings| {
        tx.now.plus_seconds(2_u32.saturating_pow(doublings).min(LONGEST_BACK_OFF_SECONDS))
    });
    let trouble =
        format!("Its robots have exited {idle} times in a row without working an item. {outcome}");
    let sql = "UPDATE triggers SET (idle_exits, crashes, not_before, trouble) = (?, ?, ?, ?)
               WHERE queue_id = ?";
    tx.execute(
        sql,
        (idle, crashes, not_before, (idle >= IDLE_EXITS_REPORTED).then_some(trouble), queue_id),
    )
    .await
}
