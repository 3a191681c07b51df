//! `worktray undone`.

use std::path::PathBuf;
use std::process::ExitCode;

use worktray_api::op;
use worktray_engine::{
    Json, Resolution, Resolved, Result, Status, UndoneChange, UndoneChanges, UndoneKind,
    UndoneQuery,
};

use worktray_files::write::Written;

use crate::shell::{Shell, named, request};
use crate::table;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rows to deal with
    #[arg(requires = "resolve")]
    rows: Vec<i64>,
    /// put-back, finish, add-again, work-again or close
    #[arg(long, value_name = "HOW", value_parser = named::<Resolution>)]
    resolve: Option<Resolution>,
    /// Deal with every open row that matches
    #[arg(long, requires = "resolve", conflicts_with = "rows")]
    matching: bool,
    /// Part of a reference, a queue, a name, a value or a reason
    #[arg(long, conflicts_with = "rows")]
    search: Option<String>,
    /// changed, missing or setup
    #[arg(long, conflicts_with = "rows", value_parser = named::<UndoneKind>)]
    kind: Option<UndoneKind>,
    /// The status that the item last had
    #[arg(long, conflicts_with = "rows", value_parser = named::<Status>)]
    status: Option<Status>,
    /// Only the rows that nobody has dealt with
    #[arg(long)]
    open: bool,
    /// Write the list to an xlsx or CSV file
    #[arg(long, value_name = "FILE", conflicts_with = "resolve")]
    export: Option<PathBuf>,
    /// Continue a list
    #[arg(long)]
    cursor: Option<String>,
}

impl Arguments {
    pub async fn run(self, shell: &Shell) -> Result<ExitCode> {
        let Self { rows, resolve, matching, search, kind, status, open, export, cursor } = self;
        let filter = UndoneQuery {
            search,
            kind,
            status,
            cursor,
            open: open.then_some(true),
            ..UndoneQuery::default()
        };
        if let Some(resolution) = resolve {
            let ids = Some(rows).filter(|rows| !rows.is_empty());
            let request =
                request! { resolution: resolution, ids: ids, matching: matching.then_some(filter) };
            let resolved = shell.show(&shell.send(op::restore_resolve, request).await?, outcome)?;
            return Ok(if resolved.refused == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        if let Some(file) = export {
            let request = request! { filter: filter, file: file.to_string_lossy() };
            let said = |it: &Written| format!("Wrote {} lines to {}.", it.rows, file.display());
            shell.run(op::restore_export, request, said).await?;
        } else {
            shell.run(op::restore_changes, Json::of(&filter), listed).await?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn outcome(Resolved { changed, refused, skipped }: &Resolved) -> String {
    let refusals = skipped.iter().map(|it| format!("\nRow {}: {}", it.id, it.reason));
    format!("Dealt with {changed}, refused {refused}.{}", refusals.collect::<String>())
}

fn listed(page: &UndoneChanges) -> String {
    if page.changes.is_empty() {
        return "Nothing is listed.".into();
    }
    let header =
        ["Row", "Queue", "Reference", "Last status", "Since the backup", "Values", "Dealt with"];
    let more = page.next_cursor.as_ref().map(|cursor| format!(" For more, add --cursor {cursor}"));
    format!(
        "{}\n{} open.{}",
        table::of(header, page.changes.iter().map(cells)),
        page.open,
        more.unwrap_or_default()
    )
}

fn cells(change: &UndoneChange) -> [String; 7] {
    let last = &change.last;
    let subject = change.events.first().and_then(|it| it.subject.clone());
    let events = change.events.iter().map(|it| format!("{} by {}", it.action.label(), it.actor));
    let values = change.values.iter().map(|it| format!("{}: {}", it.name, it.text));
    [
        change.id.to_string(),
        change.queue.clone().unwrap_or_default(),
        last.reference.clone().or(subject).unwrap_or_default(),
        last.decision.as_deref().or(last.status.map(Status::label)).unwrap_or_default().into(),
        events.collect::<Vec<_>>().join(", "),
        values.collect::<Vec<_>>().join(", "),
        change.resolution.map(Resolution::label).unwrap_or_default().into(),
    ]
}
