//! A report's figures against the rows that they open.

use std::collections::BTreeMap;
use worktray_engine::FigureName::*;
use worktray_engine::{FigureName, ReportPeriod};
use worktray_engine::{ItemQuery, ReportFigure, Timestamp, View};

/// Rows that were removed automatically cannot be listed.
pub async fn check(view: &mut View, from: Timestamp, to: Timestamp, has_all_rows: bool) {
    for (queue, stretch) in view.period(None, from, to).await.unwrap() {
        money(view, queue.id, from, to).await;
        let moved = &stretch.movements;
        // One row can fail, be removed or be reopened twice in a period, and move in twice.
        for (name, counted, is_exact) in [
            (Opening, stretch.backlog - moved.backlog_change(), true),
            (Closing, stretch.backlog, true),
            (ByAgents, moved.done_by_agents, true),
            (ByHand, moved.done_by_hand, true),
            (OnTime, moved.on_time, true),
            (Received, moved.received, false),
            (Reopened, moved.reopened, false),
            (Failed, moved.failed, false),
            (Removed, moved.removed, false),
        ] {
            let figure = Some(ReportFigure { queue_id: queue.id, from, to, name });
            let rows = view.count(&ItemQuery { figure, ..ItemQuery::default() }).await.unwrap();
            let least = match (has_all_rows, is_exact) {
                (true, true) => counted,
                (true, false) => counted.min(1),
                (false, _) => 0,
            };
            assert!((least..=counted).contains(&rows), "{name:?}: {rows} rows for {counted}");
        }
    }
}

/// A period's money by figure. It must balance, and be that of as many items as the ledger counts.
pub async fn money(
    view: &mut View,
    queue_id: i64,
    from: Timestamp,
    to: Timestamp,
) -> BTreeMap<FigureName, i64> {
    let money = view.report_detail(ReportPeriod { queue_id, from, to }).await.unwrap().money;
    let mut period = view.period(None, from, to).await.unwrap().into_iter();
    let (moved, backlog) = period
        .find(|(queue, _)| queue.id == queue_id)
        .map(|(_, it)| (it.movements, it.backlog))
        .unwrap();
    let figures = [
        (Opening, backlog - moved.backlog_change(), 1),
        (Received, moved.received, 1),
        (Reopened, moved.reopened, 1),
        (Successful, moved.successful(), -1),
        (Failed, moved.failed, -1),
        (Removed, moved.removed, -1),
        (Closing, backlog, -1),
    ];
    let (mut sums, mut balance) = (BTreeMap::new(), 0);
    for (name, counted, sign) in figures {
        assert_eq!(money[&name].iter().map(|it| it.items).sum::<i64>(), counted, "{name:?}");
        let sum = money[&name].iter().map(|it| it.sum.parse::<i64>().unwrap()).sum();
        balance += sign * *sums.entry(name).or_insert(sum);
    }
    assert_eq!(balance, 0, "{sums:?}");
    sums
}
