//! `worktray watch`.

use std::path::PathBuf;

use clap::Subcommand;
use worktray_api::op;
use worktray_engine::{Result, Watch, Watches};

use crate::shell::{Shell, request};
use crate::table;

#[derive(Subcommand)]
pub enum Command {
    /// Give a queue a folder, in place of any that it has. The files in it now are uploaded too
    Set {
        queue: String,
        folder: PathBuf,
        /// The saved layout to read its files with
        #[arg(long, value_name = "NAME")]
        layout: Option<String>,
        /// Raise an alert if no file has come by this time on a working day
        #[arg(long, value_name = "HH:MM")]
        expected_by: Option<String>,
    },
    /// Show watched folders, with the files that need a person
    List { queue: Option<String> },
    /// Take a file off the list of problems. It stays where it is
    Dismiss { id: i64 },
    /// Stop watching a queue's folder
    Remove { queue: String },
}

impl Command {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let reply = match self {
            Self::Set { queue, folder, layout, expected_by } => {
                let folder = folder.to_string_lossy();
                let request = request! { queue: queue, folder: folder, layout: layout, expected_by: expected_by };
                shell.send(op::watch_set, request).await?
            }
            Self::List { queue } => shell.send(op::watch_list, request! { queue: queue }).await?,
            Self::Dismiss { id } => {
                shell.send(op::watch_problem_dismiss, request! { id: id }).await?
            }
            Self::Remove { queue } => {
                let render = |_: &_| format!("\"{queue}\" no longer watches a folder.");
                return shell.run(op::watch_remove, request! { queue: queue }, render).await;
            }
        };
        shell.show(&reply, list).map(drop)
    }
}

fn list(Watches { watches }: &Watches) -> String {
    if watches.is_empty() {
        return "No folder is watched.".into();
    }
    watches.iter().map(describe).collect::<Vec<_>>().join("\n\n")
}

fn describe(watch: &Watch) -> String {
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    let overdue = if watch.status.overdue { ", and overdue" } else { "" };
    let facts = [
        ("Queue", watch.queue.clone()),
        ("Folder", text(&watch.folder)),
        ("Layout", text(&watch.layout)),
        ("Expected by", text(&watch.expected_by) + overdue),
        ("Last file", table::time(watch.last_file)),
        ("Trouble", text(&watch.status.trouble)),
    ];
    let facts = facts.into_iter().map(|(name, value)| (name.to_owned(), value));
    let held = watch.status.held.iter().map(|sentence| ("Left alone".to_owned(), sentence.clone()));
    let problems = watch.problems.iter().map(|file| {
        let rejected = || {
            let upload = file.upload.unwrap_or_default();
            format!("Added as upload {upload}. Rows rejected: {}.", file.rejected)
        };
        let why = file.why.clone().unwrap_or_else(rejected);
        (format!("Problem {}", file.id), format!("{}: {why}", file.name))
    });
    table::pairs(facts.chain(held).chain(problems))
}
