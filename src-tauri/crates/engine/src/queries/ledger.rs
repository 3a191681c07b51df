//! What happened when. It is written by the minute, and later it is folded into quarter hours.

use crate::queries::filter::ItemQuery;
use crate::queries::report_rows::{self, Decided, FigureName, ReportFigure};
use crate::store::prelude::*;

const MOVEMENTS: &str = "
    SELECT coalesce(sum(received), 0) AS received, coalesce(sum(done_by_agents), 0) AS done_by_agents,
        coalesce(sum(done_by_hand), 0) AS done_by_hand, coalesce(sum(failed), 0) AS failed,
        coalesce(sum(removed), 0) AS removed, coalesce(sum(reopened), 0) AS reopened,
        coalesce(sum(with_deadline), 0) AS with_deadline, coalesce(sum(on_time), 0) AS on_time,
        coalesce(sum(app_exceptions), 0) AS app_exceptions, coalesce(sum(biz_exceptions), 0) AS biz_exceptions,
        coalesce(sum(app_timed), 0) AS app_timed, coalesce(sum(success_millis), 0) AS success_millis,
        coalesce(sum(app_millis), 0) AS app_millis, coalesce(sum(biz_millis), 0) AS biz_millis, coalesce(sum(success_timed), 0) AS success_timed
    FROM ledger
    WHERE queue_id IN (SELECT value FROM json_each(?)) AND minute >= ? / 60000 AND minute < ? / 60000";

/// What happened in a stretch of time.
#[derive(
    Debug, Default, Clone, PartialEq, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema,
)]
pub struct Movements {
    // These count items, whatever their number of tries.
    /// Added, or moved in.
    pub received: i64,
    pub done_by_agents: i64,
    /// By a person, who took the item or marked it done.
    pub done_by_hand: i64,
    /// Ended Failed or Abandoned, with no retry left.
    pub failed: i64,
    /// Deleted while waiting, alone or with their queue, or moved out.
    pub removed: i64,
    /// Resubmitted, restored or otherwise taken up again after it had left the backlog.
    pub reopened: i64,
    /// Successes that had a deadline, and those of them that met it.
    pub with_deadline: i64,
    pub on_time: i64,
    // These count tries.
    pub app_exceptions: i64,
    pub biz_exceptions: i64,
    /// Application exceptions of tries that were started, which a lock timeout's is not.
    pub app_timed: i64,
    /// Successes that were claimed, and so took some time.
    pub success_timed: i64,
    pub success_millis: i64,
    pub app_millis: i64,
    pub biz_millis: i64,
}

impl Movements {
    pub fn successful(&self) -> i64 {
        self.done_by_agents + self.done_by_hand
    }

    pub fn backlog_change(&self) -> i64 {
        self.received + self.reopened - self.successful() - self.failed - self.removed
    }
}

#[derive(Debug, Clone)]
pub struct Stretch {
    pub from: Timestamp,
    pub to: Timestamp,
    pub movements: Movements,
    /// Tries that were left Abandoned in it, and have had no late result.
    pub abandoned: i64,
    /// Items waiting or in progress at its end.
    pub backlog: i64,
}

#[derive(Debug, sqlx::FromRow)]
pub struct ReportedQueue {
    pub id: i64,
    pub name: String,
    pub deleted: bool,
    /// Items that failed before the period's end, and still need attention.
    #[sqlx(skip)]
    pub awaiting_review: i64,
    #[sqlx(skip)]
    pub decisions: Vec<Decided>,
}

impl View {
    /// The named queue, or all that there were in the period, each with what happened in it then.
    pub async fn period(
        &mut self,
        queue: Option<&str>,
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Vec<(ReportedQueue, Stretch)>> {
        check_period(from, to)?;
        let only = match queue {
            Some(name) => Some(queues::named(self, name).await?.id),
            None => None,
        };
        let sql = "SELECT id, name, deleted IS NOT NULL AS deleted FROM queues
                   WHERE iif(?1 IS NULL, created < ?3 AND coalesce(deleted >= ?2, 1), id = ?1)
                   ORDER BY name_folded, id";
        let mut queues: Vec<ReportedQueue> = self.rows(sql, (only, from, to)).await?;
        queues.retain(|queue| self.actor.may_see(queue.id));
        let mut rows = Vec::new();
        for mut queue in queues {
            let figure =
                ReportFigure { queue_id: queue.id, from, to, name: FigureName::AwaitingReview };
            queue.awaiting_review =
                self.count(&ItemQuery { figure: Some(figure), ..ItemQuery::default() }).await?;
            queue.decisions = report_rows::decisions(self, queue.id, from, to).await?;
            let stretch = stretches_of(self, Json::of(&[queue.id]), &[from, to]).await?.pop();
            rows.extend(stretch.map(|stretch| (queue, stretch)));
        }
        Ok(rows)
    }

    /// The stretches between edges, which must rise. Those of the last two hours may fall on any
    /// whole minute, and older ones on a quarter hour.
    pub async fn stretches(
        &mut self,
        queue: Option<&str>,
        edges: &[Timestamp],
    ) -> Result<Vec<Stretch>> {
        let queues = queues::visible_ids(self, queue).await?;
        stretches_of(self, queues, edges).await
    }
}

pub(super) fn check_period(from: Timestamp, to: Timestamp) -> Result<()> {
    if to <= from {
        return Err(Error::invalid("to", "The period must end after it starts."));
    }
    Ok(())
}

async fn stretches_of(view: &mut View, queues: Json, edges: &[Timestamp]) -> Result<Vec<Stretch>> {
    let sql = "SELECT coalesce(sum(rows), 0) FROM json_each(?) CROSS JOIN queues q ON q.id = value
               CROSS JOIN tallies ON queue_id = q.id WHERE q.deleted IS NULL AND status IN ('new', 'in_progress')";
    let mut backlog: i64 = view.value(sql, [&queues]).await?;
    // Back from today's backlog, so that the cost does not grow with the years before.
    let mut stretches = Vec::new();
    let mut to = Timestamp(i64::MAX);
    for from in edges.iter().copied().rev() {
        let movements = movements(view, &queues, from, to).await?;
        let before = backlog - movements.backlog_change();
        // Counted from the rows, since a late result can still end such a try otherwise.
        let sql = "SELECT count(*) FROM tries INDEXED BY tries_abandoned
                   WHERE abandoned_reason IS NOT NULL AND NOT manual AND NOT from_history
                     AND queue_id IN (SELECT value FROM json_each(?)) AND ended >= ? AND ended < ?";
        let abandoned = view.value(sql, (&queues, from, to)).await?;
        stretches.push(Stretch { from, to, movements, abandoned, backlog });
        (to, backlog) = (from, before);
    }
    Ok(stretches.into_iter().skip(1).rev().collect())
}

pub(super) async fn movements(
    view: &mut View,
    queues: &Json,
    from: Timestamp,
    to: Timestamp,
) -> Result<Movements> {
    view.row(MOVEMENTS, (queues, from, to)).await
}
