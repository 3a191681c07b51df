//! A period's account of a queue, in items rather than tries.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{
    Decided, FigureName, ReportDetail, ReportedQueue, Stretch, Total, WorkerKind,
};

/// opening + received + reopened − successful − failed − removed = closing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct ReportRow {
    pub queue_id: i64,
    pub queue: String,
    /// The queue has been deleted, in the period or since.
    pub deleted: bool,
    pub opening: i64,
    pub received: i64,
    pub reopened: i64,
    pub successful: i64,
    pub failed: i64,
    pub removed: i64,
    pub closing: i64,
    /// The successes of robots, and those of people: taken and finished, or marked done by hand.
    pub by_agents: i64,
    pub by_hand: i64,
    /// Of the successes that had a deadline, the share that met it, from 0 to 1.
    pub on_time_share: Option<f64>,
    /// Items that failed before the period's end, and still need attention.
    pub awaiting_review: i64,
    /// The closing backlog, and those that await review.
    pub open: i64,
    /// The successes by their decision, where they had one.
    pub decisions: Vec<Decided>,
}

impl ReportRow {
    pub const HEADINGS: [&str; 13] = [
        "Queue",
        "Opening backlog",
        "Received",
        "Reopened",
        "Successful",
        "Failed",
        "Removed",
        "Closing backlog",
        "By agents",
        "By hand",
        "On time (%)",
        "Awaiting review",
        "Open",
    ];

    pub fn of(queue: ReportedQueue, Stretch { movements, backlog, .. }: &Stretch) -> Self {
        Self {
            queue_id: queue.id,
            queue: queue.name,
            deleted: queue.deleted,
            opening: backlog - movements.backlog_change(),
            received: movements.received,
            reopened: movements.reopened,
            successful: movements.successful(),
            failed: movements.failed,
            removed: movements.removed,
            closing: *backlog,
            awaiting_review: queue.awaiting_review,
            open: backlog + queue.awaiting_review,
            decisions: queue.decisions,
            by_agents: movements.done_by_agents,
            by_hand: movements.done_by_hand,
            on_time_share: (movements.with_deadline > 0)
                .then(|| movements.on_time as f64 / movements.with_deadline as f64),
        }
    }

    /// Under [`Self::HEADINGS`].
    pub fn cells(&self) -> [String; 13] {
        let counts = [
            self.opening,
            self.received,
            self.reopened,
            self.successful,
            self.failed,
            self.removed,
            self.closing,
            self.by_agents,
            self.by_hand,
        ];
        std::array::from_fn(|column| match column {
            0 if self.deleted => format!("{} (deleted)", self.queue),
            0 => self.queue.clone(),
            10 => {
                self.on_time_share.map(|share| format!("{:.1}", share * 100.0)).unwrap_or_default()
            }
            11 => self.awaiting_review.to_string(),
            12 => self.open.to_string(),
            _ => counts[column - 1].to_string(),
        })
    }
}

/// A heading, and a cell for each queue. A currency has columns of its own, and so has a worker.
pub fn detail_columns(details: &[ReportDetail]) -> Vec<(String, Vec<String>)> {
    let (mut money, mut work, mut decided) = (Vec::new(), Vec::new(), Vec::new());
    for (place, detail) in details.iter().enumerate() {
        let amount = detail.amount_field.as_deref().unwrap_or_default();
        let has_currencies = detail.money.values().flatten().any(|it| it.by.is_some());
        let sums = |of: &str, totals: &[Total]| {
            let sums = totals.iter().map(|it| {
                let heading = match &it.by {
                    Some(currency) => format!("{of}: {amount} in {currency}"),
                    None if has_currencies => format!("{of}: {amount} with no currency"),
                    None => format!("{of}: {amount}"),
                };
                (heading, place, it.sum.clone())
            });
            let unread: i64 = totals.iter().map(|it| it.unread).sum();
            let left_out = format!("{of}: values of {amount} left out as no plain numbers");
            sums.chain((unread > 0).then(|| (left_out, place, unread.to_string())))
                .collect::<Vec<_>>()
        };
        for (figure, totals) in &detail.money {
            money.extend(sums(heading(*figure), totals));
        }
        for Decided { name, items } in &detail.decisions {
            decided.push((format!("Decision: {name}"), place, items.to_string()));
        }
        for worker in &detail.workers {
            let name = match (&worker.name, worker.kind) {
                (Some(name), Some(WorkerKind::Person)) => format!("{name} (person)"),
                (Some(name), _) => format!("{name} (robot)"),
                (None, _) => "nobody on record".into(),
            };
            work.push((format!("Successful by {name}"), place, worker.successful.to_string()));
            work.push((format!("Failed by {name}"), place, worker.failed.to_string()));
            work.extend(sums(&format!("Successful by {name}"), &worker.money));
        }
    }
    let mut columns: IndexMap<String, Vec<String>> = IndexMap::new();
    for (heading, place, cell) in money.into_iter().chain(work).chain(decided) {
        columns.entry(heading).or_insert_with(|| vec![String::new(); details.len()])[place] = cell;
    }
    columns.into_iter().collect()
}

fn heading(figure: FigureName) -> &'static str {
    ReportRow::HEADINGS[match figure {
        FigureName::Opening => 1,
        FigureName::Received => 2,
        FigureName::Reopened => 3,
        FigureName::Successful => 4,
        FigureName::Failed => 5,
        FigureName::Removed => 6,
        FigureName::Closing => 7,
        FigureName::ByAgents => 8,
        FigureName::ByHand => 9,
        FigureName::OnTime => 10,
        FigureName::AwaitingReview => 11,
        FigureName::Open => 12,
    }]
}
