//! `worktray import`, `upload` and `export`.

mod convert;
mod import;
mod summary;

use std::path::{Path, PathBuf};
use worktray_engine::ItemQuery;
use worktray_sheets::numbers::DecimalMark;

use clap::{Args, Subcommand};
use worktray_api::{Operation, op};
use worktray_engine::{Code, Error, Json, Result, SavedLayouts, Uploads, Withdrawn};
use worktray_files::write::{ExportFormat, Written};
use worktray_sheets::Separator;

pub use convert::Convert;
pub use import::Import;

use crate::cases;
use crate::filter::{Filter, Layout, List};
use crate::shell::{Shell, named, request, say};
use crate::table;

fn separator(text: &str) -> Result<Separator, String> {
    let literal =
        Separator::ALL.into_iter().find(|separator| text.as_bytes() == [separator.byte()]);
    literal.map_or_else(|| named(text), Ok)
}

async fn write_rows(
    shell: &Shell,
    operation: impl Operation<Reply = Written>,
    id: i64,
    file: &Path,
) -> Result<Json> {
    let reply =
        shell.send_long(operation, request! { id: id, file: file.to_string_lossy() }).await?;
    say(&format!("Rows written to {}: {}.", file.display(), reply.decode()?.rows));
    Ok(reply.0)
}

#[derive(Subcommand)]
pub enum UploadCommand {
    /// List a queue's uploads, with their items counted by outcome
    List { queue: String },
    /// Write the uploaded rows, each with its result, to an xlsx or CSV file
    Results { id: i64, file: PathBuf },
    /// Write the rejected rows to an xlsx or CSV file
    Rejects { id: i64, file: PathBuf },
    /// Stop the upload's cases, delete those that wait, and list the rest
    Withdraw { id: i64 },
    /// List a queue's saved layouts
    Layouts { queue: String },
    /// Remove a saved layout
    RemoveLayout { queue: String, name: String },
}

impl UploadCommand {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let reply = match self {
            Self::List { queue } => {
                return shell.run(op::upload_list, request! { queue: queue }, uploads).await;
            }
            Self::Withdraw { id } => {
                let withdrawn = |Withdrawn { removed, kept, kept_items }: &Withdrawn| match kept {
                    0 => format!("Removed {removed}."),
                    _ => format!("Removed {removed}. Kept {kept}:\n{}", cases::kept(kept_items)),
                };
                return shell.run(op::upload_withdraw, request! { id: id }, withdrawn).await;
            }
            Self::Layouts { queue } => {
                return shell.run(op::layout_list, request! { queue: queue }, layouts).await;
            }
            Self::RemoveLayout { queue, name } => {
                let request = request! { queue: queue, name: name };
                return shell
                    .run(op::layout_remove, request, |_| format!("Removed \"{name}\"."))
                    .await;
            }
            Self::Results { id, file } => write_rows(shell, op::upload_results, id, &file).await?,
            Self::Rejects { id, file } => write_rows(shell, op::upload_rejects, id, &file).await?,
        };
        if shell.json {
            crate::shell::print(reply.text());
        }
        Ok(())
    }
}

fn layouts(SavedLayouts { layouts }: &SavedLayouts) -> String {
    let rows = layouts.iter().map(|it| [it.name.clone(), it.actor.clone(), table::time(it.saved)]);
    table::of(["Name", "Saved by", "When"], rows)
}

fn uploads(list: &Uploads) -> String {
    let header = [
        "Id",
        "File",
        "By",
        "When",
        "State",
        "Rejected",
        "Left out",
        "New",
        "In Progress",
        "Successful",
        "Failed",
        "Abandoned",
        "Deleted",
    ];
    let counts = table::of(
        header,
        list.uploads.iter().map(|upload| {
            let outcomes = &upload.outcomes;
            [
                upload.id.to_string(),
                upload.file_name.clone(),
                upload.actor.clone(),
                table::time(upload.created),
                table::words(&upload.state),
                upload.rejected.to_string(),
                upload.left_out.to_string(),
                outcomes.new.to_string(),
                outcomes.in_progress.to_string(),
                outcomes.successful.to_string(),
                outcomes.failed.to_string(),
                outcomes.abandoned.to_string(),
                outcomes.deleted.to_string(),
            ]
        }),
    );
    counts + &list.uploads.iter().map(cases::places).collect::<String>()
}

#[derive(Args)]
pub struct Export {
    queue: String,
    /// csv, xlsx or jsonl
    #[arg(long, value_parser = named::<ExportFormat>)]
    format: ExportFormat,
    /// Where to write it, in place of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For CSV: comma, semicolon, tab or bar
    #[arg(long, value_parser = separator)]
    separator: Option<Separator>,
    /// For CSV: point or comma
    #[arg(long, value_name = "MARK", value_parser = named::<DecimalMark>)]
    decimal_mark: Option<DecimalMark>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    layout: Layout,
}

impl Export {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let failed =
            |error| Error::new(Code::Invalid, format!("Cannot write the export: {error}."));
        let scratch = tempfile::tempdir().map_err(failed)?;
        let file = self.output.clone().unwrap_or_else(|| scratch.path().join("export"));
        let List { filter, columns, .. } =
            self.filter.list(shell, Some(self.queue), self.layout).await?;
        let request = request! {
            filter: filter,
            columns: columns,
            format: self.format,
            separator: self.separator,
            decimal_mark: self.decimal_mark,
            file: file.to_string_lossy(),
        };
        let reply = shell.send_long(op::export, request).await?;
        if filter.conditions.is_some() {
            let first = Json::of(&ItemQuery { limit: Some(1), ..filter });
            match shell.send(op::item_list, first).await?.decode()?.unread {
                0 => {}
                unread => say(crate::items::unread_note(unread).trim()),
            }
        }
        if self.output.is_some() {
            let render = |written: &Written| {
                format!("Rows written to {}: {}.", file.display(), written.rows)
            };
            return shell.show(&reply, render).map(drop);
        }
        let copied = std::fs::File::open(file)
            .and_then(|mut file| std::io::copy(&mut file, &mut std::io::stdout()));
        match copied {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(failed(error)),
            _ => Ok(()),
        }
    }
}
