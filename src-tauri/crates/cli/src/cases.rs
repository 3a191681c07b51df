//! `worktray case`, and where an upload's cases are.

use worktray_api::op;
use worktray_engine::{CaseHistory, Item, Place, Result, Upload};

use crate::shell::{Shell, request};
use crate::table;

pub async fn show(shell: &Shell, id: i64) -> Result<()> {
    shell.run(op::case_history, request! { id: id }, history).await
}

fn history(case: &CaseHistory) -> String {
    let stages = case.stages.iter().map(|stage| {
        [
            stage.id.to_string(),
            stage.parent_id.map(|id| id.to_string()).unwrap_or_default(),
            stage.queue.clone(),
            stage.reference.clone().unwrap_or_default(),
            stage.status.label().into(),
            stage.decision.clone().unwrap_or_default(),
        ]
    });
    let unlisted = case.earlier_comments.iter().filter(|comment| comment.queue.is_none());
    let events = unlisted.chain(&case.events).map(|event| {
        let changes = event.changes.iter().map(|it| format!("{}: {}", it.name, it.text));
        [
            table::time(event.at),
            event.queue.clone().unwrap_or_default(),
            event.actor.clone(),
            event.action.label(),
            event.reason.clone().unwrap_or_default(),
            changes.collect::<Vec<_>>().join("; "),
        ]
    });
    let mut parts = vec![
        table::of(["Item", "From", "Queue", "Reference", "Status", "Decision"], stages),
        table::of(["When", "Queue", "Who", "What", "Reason", "Changes"], events),
    ];
    if !case.earlier_attachments.is_empty() {
        let files = case.earlier_attachments.iter();
        let files = files.map(|it| [it.id.to_string(), it.name.clone(), it.actor.clone()]);
        parts.push(table::of(["Attachment", "Name", "By"], files));
    }
    parts.extend(case.more.then(|| "The case is too large to show whole.".into()));
    parts.join("\n\n")
}

/// A line of its own, or nothing while the upload's own counts say it all.
pub fn places(upload: &Upload) -> String {
    let is_own = |it: &Place| it.queue.as_ref() == Some(&upload.queue) && it.decision.is_none();
    if upload.places.iter().all(is_own) {
        return String::new();
    }
    let each = upload.places.iter().map(|Place { queue, status, decision, cases }| {
        match (queue, decision.as_deref().or(status.map(|it| it.label()))) {
            (Some(queue), Some(state)) => format!("{cases} {state} in {queue}"),
            _ => format!("{cases} passed on"),
        }
    });
    format!("\nThe cases of upload {}: {}.", upload.id, each.collect::<Vec<_>>().join(", "))
}

/// What a withdrawal has left.
pub fn kept(items: &[Item]) -> String {
    let rows = items.iter().map(|item| {
        [
            item.id.to_string(),
            item.queue.clone(),
            item.status.label().into(),
            item.reference.clone().unwrap_or_default(),
            item.agent.clone().unwrap_or_default(),
            item.data.text().into(),
        ]
    });
    table::of(["Id", "Queue", "Status", "Reference", "Agent", "Specific data"], rows)
}
