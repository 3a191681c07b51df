//! `worktray case`, and where an upload's cases are.

use std::process::ExitCode;

use clap::{Args, Subcommand};
use worktray_api::op;
use worktray_engine::{
    CaseHistory, Code, Erasure, Error, Item, Place, Result, Status, Stop, Upload,
};

use crate::shell::{Shell, request, say};
use crate::table;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    /// Any item of the case
    #[arg(required = true)]
    id: Option<i64>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show what erasing a case takes away, and with --yes erase it for good
    Erase {
        /// Any item of the case
        id: i64,
        /// Why. It stays in the audit log, so do not repeat what is erased
        #[arg(long)]
        reason: Option<String>,
        /// Erase it. This cannot be undone
        #[arg(long, requires = "reason")]
        yes: bool,
    },
}

impl Arguments {
    pub async fn run(self, shell: &Shell) -> Result<ExitCode> {
        match self.command {
            Some(Command::Erase { id, reason, yes }) => {
                erase(shell, id, reason.filter(|_| yes)).await
            }
            None => show(shell, self.id.unwrap_or_default()).await.map(|()| ExitCode::SUCCESS),
        }
    }
}

async fn show(shell: &Shell, id: i64) -> Result<()> {
    let reply = shell.send(op::case_history, request! { id: id }).await?;
    let stages = reply.decode()?.stages;
    // Only an item knows of the queues that the caller may not see.
    let mut now = String::new();
    if let Some(first) = stages.iter().find(|it| it.passed_on && !it.removed)
        && let Ok(item) = shell.send(op::item_get, request! { id: first.id }).await
        && let places @ [_, ..] = &item.decode()?.now_at[..]
    {
        now = format!("The case is now {}.\n\n", Place::in_words(places));
    }
    shell.show(&reply, |case| now + &history(case)).map(drop)
}

/// With no reason it only shows what would go, and fails so that no script takes that for done.
async fn erase(shell: &Shell, id: i64, reason: Option<String>) -> Result<ExitCode> {
    // With --json, standard output holds one reply.
    if reason.is_none() || !shell.json {
        shell.run(op::case_erase_preview, request! { id: id }, what_goes).await?;
    }
    let Some(reason) = reason else {
        say("Nothing was erased. To erase this for good, give --reason and --yes.");
        return Ok(ExitCode::FAILURE);
    };
    let erased = |it: &Erasure| format!("Erased case {}.", it.case);
    shell.run(op::case_erase, request! { id: id, reason: reason }, erased).await?;
    Ok(ExitCode::SUCCESS)
}

fn what_goes(it: &Erasure) -> String {
    let counts = table::pairs([
        ("References", it.references.join(", ")),
        ("Queues", it.queues.join(", ")),
        ("Items", it.items.to_string()),
        ("Tries", it.tries.to_string()),
        ("Comments", it.comments.to_string()),
        ("Attachments", it.attachments.to_string()),
        ("Logs", it.logs.to_string()),
        ("Upload rows", it.upload_rows.to_string()),
        ("History entries", format!("{}, which keep who did what and when", it.events)),
    ]);
    let mut text = format!("Erasing case {} takes away:\n{counts}", it.case);
    if it.unfinished > 0 {
        let Erasure { unfinished, in_progress, .. } = it;
        text += &format!(
            "\nUnfinished items are stopped first: {unfinished}, with {in_progress} in progress."
        );
    }
    if !it.clones.is_empty() {
        let ids = Vec::from_iter(it.clones.iter().map(i64::to_string)).join(", ");
        text += &format!("\nIts clones are cases of their own, and stay: items {ids}.");
    }
    text
}

/// An erased item is not found, but its case's history knows why.
pub async fn why_missing(shell: &Shell, id: i64, error: Error) -> Error {
    if error.code == Code::NotFound
        && let Ok(reply) = shell.send(op::case_history, request! { id: id }).await
        && let Ok(case) = reply.decode()
        && case.stages.iter().any(|stage| stage.erased)
    {
        return Error::not_found(format!("Item {id} is Erased, with the rest of its case."));
    }
    error
}

/// How the case really stands, for which a status is not enough.
pub fn standing(item: &Item) -> String {
    let words = in_short(item.status, item.decision.as_deref(), item.passed_on, item.stopped);
    match &item.now_at[..] {
        places @ [_, ..] if item.status == Status::Successful => {
            format!("{words}, now {}", Place::in_words(places))
        }
        _ => words,
    }
}

fn in_short(
    status: Status,
    decision: Option<&str>,
    passed_on: bool,
    stopped: Option<Stop>,
) -> String {
    match (stopped, status, decision) {
        (Some(Stop::Erased), ..) => "Erased".into(),
        (Some(_), ..) => format!("Stopped ({})", status.label()),
        (_, Status::Successful, Some(decision)) if passed_on => format!("Passed on ({decision})"),
        (_, Status::Successful, Some(decision)) => format!("Decided ({decision})"),
        (_, Status::Successful, None) if passed_on => "Passed on".into(),
        _ => status.label().into(),
    }
}

fn history(case: &CaseHistory) -> String {
    let stages = case.stages.iter().map(|stage| {
        let stopped = if stage.erased { Some(Stop::Erased) } else { stage.stopped };
        [
            stage.id.to_string(),
            stage.parent_id.map(|id| id.to_string()).unwrap_or_default(),
            stage.queue.clone(),
            stage.reference.clone().unwrap_or_default(),
            in_short(stage.status, stage.decision.as_deref(), stage.passed_on, stopped),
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
        table::of(["Item", "From", "Queue", "Reference", "Status"], stages),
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
    let each = upload.places.iter().map(|Place { queue, status, decision, cases, .. }| {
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
            standing(item),
            item.reference.clone().unwrap_or_default(),
            item.agent.clone().unwrap_or_default(),
            item.data.text().into(),
        ]
    });
    table::of(["Id", "Queue", "Status", "Reference", "Agent", "Specific data"], rows)
}
