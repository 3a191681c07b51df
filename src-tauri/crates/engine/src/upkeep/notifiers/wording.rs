//! What messages say: counts, times and the names of queues, and nothing of any item.

use chrono::Local;

use crate::model::alert::{AlertKind, NO_QUEUE, Trouble};
use crate::model::notifier::Setup;
use crate::model::outbox::Entry;
use crate::queries::queue_list::QueueQuery;
use crate::store::prelude::*;

pub(super) struct Wording {
    pub subject: String,
    pub lines: Vec<String>,
    /// The page to look at, and the end of its address.
    pub page: &'static str,
    pub path: String,
}

pub(super) fn of_test(notifier: &str) -> Wording {
    let line = format!("This is a test of the notifier \"{notifier}\". Nothing is wrong.");
    Wording { subject: "a test".into(), lines: vec![line], page: "Alerts", path: "alerts".into() }
}

pub(super) async fn of_alerts(view: &mut View, entries: &[Entry]) -> Result<Wording> {
    let is_over = |entry: &Entry| entry.cleared.is_some() && entry.kind.words_when_over().is_some();
    // The subject tells of the first trouble that holds, if any does.
    let foremost = entries.iter().position(|entry| !is_over(entry)).unwrap_or(0);
    let (mut lines, mut subject) = (Vec::new(), String::new());
    for (place, entry) in entries.iter().enumerate() {
        let trouble = Trouble { queue_id: entry.queue_id, kind: entry.kind, count: entry.count };
        let (sentence, from) = (sentence(view, trouble, is_over(entry)).await?, time(entry.raised));
        let (lead, when) = match entry.cleared {
            Some(to) if is_over(entry) => {
                ("Over: ", format!("it lasted from {from} to {}", time(to)))
            }
            Some(last) => ("", format!("since {}", time(last))),
            None => (if entry.is_back { "Again: " } else { "" }, format!("since {from}")),
        };
        lines.push(format!("{lead}{sentence} ({when})."));
        if place == foremost {
            subject = sentence.trim_start_matches("Worktray ").to_owned();
        }
    }
    if entries.len() > 1 {
        subject += &format!(" (and {} more)", entries.len() - 1);
    }
    let path = match entries {
        [one] if one.queue_id != NO_QUEUE && one.cleared.is_none() => {
            format!("queues/{}", one.queue_id)
        }
        _ => "alerts".into(),
    };
    Ok(Wording { subject, lines, page: "Alerts", path })
}

async fn sentence(view: &mut View, trouble: Trouble, is_over: bool) -> Result<String> {
    let Trouble { queue_id, kind, mut count } = trouble;
    let mut over = kind.words_when_over().filter(|_| is_over);
    let mut name = "Worktray".to_owned();
    if queue_id != NO_QUEUE {
        let queue = queues::with_id(view, queue_id).await?;
        name = queue.settings.name.clone();
        if queue.deleted.is_some() {
            return Ok(format!("{name} has been deleted"));
        }
        if matches!(kind, AlertKind::Late | AlertKind::AtRisk) {
            let status = view.sla_status(QueueName { queue: name.clone() }).await?;
            count = if kind == AlertKind::Late { status.late } else { status.at_risk } as u32;
            // Items also stop being at risk by becoming late, which is no good news.
            if kind == AlertKind::AtRisk && status.late > 0 {
                over = over.and(Some("has no more items at risk, but has late ones"));
            }
        }
    }
    Ok(format!("{name} {}", over.map_or_else(|| kind.words_for(count), String::from)))
}

pub(super) async fn of_summary(
    view: &mut View,
    setup: &Setup,
    from: Timestamp,
    until: Timestamp,
) -> Result<Wording> {
    let (mut lines, mut total) = (Vec::new(), [0; 6]);
    let queues = view.queue_list(QueueQuery::default()).await?.queues;
    for queue in queues.into_iter().filter(|queue| setup.covers(queue.id)) {
        let (name, figures) = (queue.settings.name, queue.figures);
        let stretch = view.stretches(Some(&name), &[from, until]).await?.pop();
        let moved = stretch.map(|stretch| stretch.movements).unwrap_or_default();
        let late = view.sla_status(QueueName { queue: name.clone() }).await?.late;
        let to_do = figures.remaining + figures.in_progress;
        let counts = [
            moved.received,
            moved.successful(),
            moved.failed,
            to_do,
            late,
            figures.needs_attention,
        ];
        if counts != [0; 6] {
            total = std::array::from_fn(|at| total[at] + counts[at]);
            let paused = if queue.paused { " It is paused." } else { "" };
            lines.push(format!("{name}: {}{paused}", in_words(counts)));
        }
    }
    match lines.len() {
        0 => lines.push("No item arrived or ended, and none is late or needs attention.".into()),
        1 => {}
        _ => lines.insert(0, format!("All together: {}", in_words(total))),
    }
    // First, since a long message may be cut short.
    let heading = format!("Daily summary, from {} to {}.", time(from), time(until));
    let lines = [vec![heading], going_on(view, setup).await?, lines].concat();
    Ok(Wording { subject: "daily summary".into(), lines, page: "Queues", path: "queues".into() })
}

/// The troubles that a summary's counts do not show. A day on which no file could come looks calm.
async fn going_on(view: &mut View, setup: &Setup) -> Result<Vec<String>> {
    let sql = "SELECT queue_id, kind, count, raised FROM alerts WHERE cleared IS NULL ORDER BY id";
    let open: Vec<(i64, AlertKind, u32, Timestamp)> = view.rows(sql, ()).await?;
    let mut lines = Vec::new();
    for (queue_id, kind, count, raised) in open {
        let is_left_out =
            matches!(kind, AlertKind::Late | AlertKind::Abandoned | AlertKind::NotifierFailing);
        if setup.covers(queue_id) && !is_left_out {
            let sentence = sentence(view, Trouble { queue_id, kind, count }, false).await?;
            lines.push(format!("Ongoing: {sentence} (since {}).", time(raised)));
        }
    }
    Ok(lines)
}

fn in_words([arrived, successful, failed, to_do, late, broken]: [i64; 6]) -> String {
    let need = if broken == 1 { "needs" } else { "need" };
    format!(
        "{arrived} arrived, {successful} successful, {failed} failed. \
         Now {to_do} to do, {late} late, {broken} {need} attention."
    )
}

/// By the workstation's clock.
fn time(at: Timestamp) -> String {
    at.utc().with_timezone(&Local).format("%-d %b %H:%M").to_string()
}
