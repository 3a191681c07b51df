//! What each figure of a period report counts: spans of the backlog, each with both its ends.

use std::ops::Range;

use crate::store::prelude::*;
use crate::store::tables::unfinished::NEEDS_ATTENTION;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum FigureName {
    Opening,
    Received,
    Reopened,
    Successful,
    Failed,
    Removed,
    Closing,
    ByAgents,
    ByHand,
    OnTime,
    AwaitingReview,
    Open,
}

/// One figure of a period report. Its rows may have moved to another queue since. An item is listed
/// by the try that ended it, or else by its current one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportFigure {
    pub queue_id: i64,
    pub from: Timestamp,
    pub to: Timestamp,
    pub name: FigureName,
}

/// How many of a period's successes ended with one decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Decided {
    pub name: String,
    pub items: i64,
}

/// The most frequent first. Items that were removed automatically still count.
pub(super) async fn decisions(
    view: &mut View,
    queue: i64,
    from: Timestamp,
    to: Timestamp,
) -> Result<Vec<Decided>> {
    let (from, to) = (edge(view, queue, from).await?, edge(view, queue, to).await?);
    let sql = "SELECT decision AS name, count(*) AS items FROM items INDEXED BY items_decided
               WHERE queue_id = ? AND ended >= ? AND ended < ? AND decision IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1";
    view.rows(sql, (queue, from, to)).await
}

/// Also finds a deleted queue, which keeps its place in the reports of its time.
pub(super) async fn reported_queue(view: &mut View, id: i64) -> Result<QueueRow> {
    if !view.actor.may_see(id) {
        return Err(Error::not_found(format!("There is no queue with the id {id}.")));
    }
    queues::with_id(view, id).await
}

/// Where the ledger really divides at this time: it counts by minutes, and later by quarter hours.
async fn edge(view: &mut View, queue: i64, time: Timestamp) -> Result<i64> {
    let sql = "SELECT coalesce(min(minute), (?2 + 14) / 15 * 15) * 60000 FROM ledger
               WHERE queue_id = ?1 AND minute >= ?2 AND minute < (?2 + 14) / 15 * 15";
    view.value(sql, (queue, time.0 / 60_000)).await
}

/// SQL that selects the ids of the tries that stand for a figure.
pub(super) async fn ids(view: &mut View, figure: ReportFigure) -> Result<String> {
    use FigureName::*;
    let id = match figure.name {
        Successful | Failed | Removed | ByAgents | ByHand | OnTime => "try_id",
        _ => "(SELECT try_id FROM items WHERE id = item_id)",
    };
    Ok(format!("SELECT {id} FROM ({}) WHERE is_counted", spans(view, figure).await?))
}

/// SQL that selects a figure's spans, with the columns of `backlog_spans` and two more. A correction
/// takes one value out (`sign`) and puts another in, and is not `is_counted` as an item.
pub(super) async fn spans(view: &mut View, figure: ReportFigure) -> Result<String> {
    let queue = reported_queue(view, figure.queue_id).await?;
    let from = edge(view, queue.id, figure.from).await?;
    let to = edge(view, queue.id, figure.to).await?;
    let sql = "SELECT at FROM events INDEXED BY events_of_queue_deletions
               WHERE queue_id = ? AND (action = 'queue_deleted' OR action = 'queue_restored') ORDER BY id";
    let times: Vec<i64> = view.values(sql, [queue.id]).await?;
    let gaps = times.chunks(2).map(|pair| pair[0]..pair.get(1).copied().unwrap_or(STILL_OPEN));
    let books = Books {
        queue: queue.id,
        period: from..to,
        gaps: gaps.filter(|it| !it.is_empty()).collect(),
    };

    let awaiting_review = format!(
        "SELECT {OF_TRY}, 1 AS sign, 1 AS is_counted FROM tries
         WHERE queue_id = {} AND {NEEDS_ATTENTION} AND +ended < {to} AND {}",
        queue.id,
        !queue.is_deleted()
    );
    let in_period = |time: &i64| books.period.contains(time);
    let parts = match figure.name {
        FigureName::Opening => vec![books.reported_backlog(from)],
        FigureName::Closing => vec![books.reported_backlog(to)],
        FigureName::Received => {
            vec![books.entered("entered_as <> 'reopened'"), books.left("left_as = 'corrected'", -1)]
        }
        FigureName::Reopened => {
            let restores = books.gaps.iter().map(|gap| gap.end).filter(in_period);
            restores
                .map(|at| books.backlog(at))
                .chain([books.entered("entered_as = 'reopened'")])
                .collect()
        }
        FigureName::Removed => {
            let deletions = books.gaps.iter().map(|gap| gap.start).filter(in_period);
            deletions
                .map(|at| books.backlog(at + 1))
                .chain([books.left("left_as = 'removed'", 1)])
                .collect()
        }
        FigureName::Failed => vec![books.left("left_as = 'failed'", 1)],
        FigureName::Successful => vec![books.left("left_as = 'successful'", 1)],
        FigureName::ByAgents => vec![books.left("left_as = 'successful' AND NOT by_person", 1)],
        FigureName::ByHand => vec![books.left("left_as = 'successful' AND by_person", 1)],
        FigureName::OnTime => vec![books.left(
            "left_as = 'successful' AND (SELECT ended <= deadline FROM tries WHERE id = try_id)",
            1,
        )],
        FigureName::AwaitingReview => vec![awaiting_review],
        FigureName::Open => vec![books.reported_backlog(to), awaiting_review],
    };
    Ok(parts.join(" UNION ALL "))
}

/// Later than any period.
const STILL_OPEN: i64 = 1 << 62;
const OF_SPAN: &str = "item_id, try_id, agent, by_person, amount, currency";
const OF_TRY: &str = "item_id, id AS try_id, agent, by_person, NULL AS amount, NULL AS currency";

struct Books {
    queue: i64,
    period: Range<i64>,
    /// While the queue was deleted, its backlog was out of the books.
    gaps: Vec<Range<i64>>,
}

impl Books {
    /// The spans that meet a condition on how they began, and were open at this time or later.
    fn open_since(&self, time: i64, condition: &str, is_counted: &str) -> String {
        let (queue, more) = (self.queue, format!("1 AS sign, {is_counted} AS is_counted"));
        format!(
            "SELECT {OF_SPAN}, {more} FROM backlog_spans WHERE queue_id = {queue} AND left_at >= {time} AND {condition}
             UNION ALL SELECT {OF_TRY}, {more} FROM tries
             WHERE queue_id = {queue} AND status IN ('new', 'in_progress') AND {condition}"
        )
    }

    /// That a column's time is in the period, and not while the queue was deleted.
    fn booked(&self, column: &str) -> String {
        let Range { start, end } = self.period;
        let gaps = self
            .gaps
            .iter()
            .map(|gap| format!(" AND NOT ({column} > {} AND {column} < {})", gap.start, gap.end));
        format!("{column} >= {start} AND {column} < {end}{}", String::from_iter(gaps))
    }

    fn entered(&self, condition: &str) -> String {
        let condition = format!("{condition} AND {}", self.booked("entered"));
        self.open_since(self.period.start, &condition, "entered_as <> 'corrected'")
    }

    fn left(&self, condition: &str, sign: i64) -> String {
        format!(
            "SELECT {OF_SPAN}, {sign} AS sign, {sign} > 0 AS is_counted FROM backlog_spans
             WHERE queue_id = {} AND {} AND {condition}",
            self.queue,
            self.booked("left_at")
        )
    }

    fn backlog(&self, time: i64) -> String {
        self.open_since(time, &format!("entered < {time}"), "1")
    }

    fn reported_backlog(&self, time: i64) -> String {
        match self.gaps.iter().any(|gap| gap.start < time && time <= gap.end) {
            true => self.open_since(STILL_OPEN, "0", "0"),
            false => self.backlog(time),
        }
    }
}
