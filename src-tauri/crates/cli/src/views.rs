//! `worktray view`.

use clap::Subcommand;
use worktray_api::op;
use worktray_engine::{Code, Result, SavedView, SavedViews};

use crate::filter::{self, Filter, Layout, List};
use crate::shell::{Shell, request};
use crate::table;

#[derive(Subcommand)]
pub enum Command {
    /// List your own views and the team's
    List { queue: Option<String> },
    /// Keep a filter, sort and columns under a name
    Save {
        queue: String,
        name: String,
        /// For the team, not only for you
        #[arg(long)]
        shared: bool,
        /// Replace the view that has this name
        #[arg(long)]
        replace: bool,
        /// The field to split its sums by
        #[arg(long, value_name = "FIELD")]
        by: Option<String>,
        #[command(flatten)]
        filter: Box<Filter>,
        #[command(flatten)]
        layout: Layout,
    },
    /// Remove a view
    Remove {
        queue: String,
        name: String,
        /// The team's, not your own
        #[arg(long)]
        shared: bool,
    },
}

impl Command {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let (reply, done) = match self {
            Self::List { queue } => {
                return shell.run(op::view_list, request! { queue: queue }, list).await;
            }
            Self::Save { queue, name, shared, replace, by, filter, layout } => {
                let queue = Some(queue);
                let id = match filter::view(shell, &queue, &name, Some(shared)).await {
                    Err(error) if error.code != Code::NotFound => return Err(error),
                    found => found.ok().filter(|_| replace).map(|view| view.id),
                };
                let List { filter, columns, split_by } = filter.list(shell, queue, layout).await?;
                let request = request! {
                    id: id, name: name, shared: shared, filter: filter, columns: columns, split_by: by.or(split_by),
                };
                (shell.send(op::view_save, request).await?, "Saved")
            }
            Self::Remove { queue, name, shared } => {
                let view = filter::view(shell, &Some(queue), &name, Some(shared)).await?;
                (shell.send(op::view_remove, request! { id: view.id }).await?, "Removed")
            }
        };
        shell.show(&reply, |view: &SavedView| format!("{done} \"{}\".", view.name)).map(drop)
    }
}

fn list(SavedViews { views }: &SavedViews) -> String {
    let rows = views.iter().map(|view| {
        let queue = view.queue.as_deref().unwrap_or("All queues");
        [queue, &view.name, if view.shared { "The team" } else { "You" }]
    });
    table::of(["Queue", "View", "For"], rows)
}
