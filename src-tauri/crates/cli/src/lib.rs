//! The `worktray` command. It holds no rule: each subcommand sends operations and prints replies.

mod accounts;
mod cases;
mod files;
mod filter;
mod flow;
mod insight;
mod items;
mod maintenance;
mod notifiers;
mod queues;
mod remote;
mod serve;
mod shell;
mod spare;
mod table;
mod undone;
mod views;
mod watches;
#[cfg(windows)]
mod windows;
mod work;
mod working_time;

use std::io::Read;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Parser, Subcommand};
use worktray_api::OPERATIONS;
use worktray_engine::{Code, Error, Json, Result};

use shell::Shell;

static VERSION: LazyLock<String> = LazyLock::new(|| {
    format!("{} (store format {})", env!("CARGO_PKG_VERSION"), worktray_engine::store_format())
});

/// Work queues for a single-site team.
///
/// The store is in the folder that WORKTRAY_HOME names, or else in your own data folder. With
/// WORKTRAY_URL and WORKTRAY_TOKEN set, commands go over HTTP instead.
#[derive(Parser)]
#[command(name = "worktray", version = VERSION.as_str())]
struct Arguments {
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    json: bool,
    /// The name to act under, in place of your own
    // A global argument takes the value of a subcommand's argument that has its id.
    #[arg(id = "as", long = "as", global = true, value_name = "NAME", env = "WORKTRAY_AGENT")]
    name: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Create, list and change queues
    #[command(subcommand)]
    Queue(queues::Command),
    /// Add, list and change items
    #[command(subcommand)]
    Item(items::Command),
    /// Show the stages and the history of an item's case, over all its queues, or erase it
    Case(cases::Arguments),
    /// List, save and remove views: filters, sorts and columns under a name
    #[command(subcommand)]
    View(views::Command),
    /// Add the rows of a spreadsheet as items
    Import(files::Import),
    /// List uploads, get their results, or withdraw one
    #[command(subcommand)]
    Upload(files::UploadCommand),
    /// Give a queue a folder whose files upload themselves
    #[command(subcommand)]
    Watch(watches::Command),
    /// Write a queue's transactions to a file
    Export(files::Export),
    /// Show or save how a queue's outcomes evolved
    Chart(insight::ChartArguments),
    /// Say when a queue's backlog will be done
    Forecast { queue: String },
    /// Show what the unfinished items are worth, and how long they have waited
    Backlog { queue: Option<String> },
    /// Show or save a period's balance of items
    Report(insight::ReportArguments),
    /// Run a program once for each item
    Work(work::Arguments),
    /// Show or change the site's working days, hours and holidays
    #[command(subcommand)]
    Calendar(working_time::CalendarCommand),
    /// List, set and remove the schedules that processes run on
    #[command(subcommand)]
    Schedule(working_time::ScheduleCommand),
    /// Run the HTTP API, processes and timers, without a window
    Serve(serve::Serve),
    /// Have alerts and a daily summary sent by email or webhook
    #[command(subcommand)]
    Notifier(notifiers::Command),
    /// End `worktray serve`, once its running items have finished
    Stop(serve::Home),
    /// Run `worktray serve` from boot, with nobody logged in
    #[cfg(windows)]
    AtBoot(windows::AtBoot),
    /// For the installer
    #[cfg(windows)]
    #[command(hide = true)]
    OnPath { state: windows::State },
    /// Create, list and revoke the agents that call the HTTP API
    #[command(subcommand)]
    Agent(accounts::AgentCommand),
    /// Add, list and change the people who sign in to the window
    #[command(subcommand)]
    Person(accounts::PersonCommand),
    /// Keep a copy of everything on another disk, seconds behind
    #[command(subcommand)]
    Spare(spare::Command),
    /// Fill an empty data folder from a spare. The key is read from standard input
    Recover(spare::RecoverArguments),
    /// Copy the store while work goes on, and verify the copy
    Backup {
        /// A new file. Left out, it goes into the backup folder
        file: Option<std::path::PathBuf>,
    },
    /// Replace the store with a backup, keeping the old one aside
    Restore { file: std::path::PathBuf },
    /// List what a restore undid, export that list, or deal with its rows
    Undone(undone::Arguments),
    /// Begin with no data, when the store is missing or cannot be opened
    StartFresh,
    /// Verify the store
    Check,
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Call any operation with JSON. Without one, list them
    Api {
        operation: Option<String>,
        /// The request. If left out, it is read from standard input
        request: Option<String>,
    },
}

pub fn main() -> ExitCode {
    let Arguments { json, name, command } = Arguments::parse();
    let json = json || matches!(command, Command::Api { .. });
    if let Command::Completions { shell } = command {
        let mut script = Vec::new();
        clap_complete::generate(
            shell,
            &mut <Arguments as clap::CommandFactory>::command(),
            "worktray",
            &mut script,
        );
        shell::print(&String::from_utf8_lossy(&script));
        return ExitCode::SUCCESS;
    }
    let run = async {
        let done = |()| ExitCode::SUCCESS;
        let command = match command {
            Command::Restore { file } => return maintenance::restore(&file, json).await,
            Command::Recover(asked) => return asked.run(json).await.map(done),
            Command::StartFresh => return maintenance::start_fresh(json).await,
            Command::Serve(serve) => return serve.run(json).await.map(done),
            Command::Stop(home) => return serve::stop(home).map(done),
            #[cfg(windows)]
            Command::AtBoot(asked) => return windows::at_boot(asked).map(done),
            #[cfg(windows)]
            Command::OnPath { state } => return windows::on_path(state).map(done),
            command => command,
        };
        let shell = Shell::open(json, name).await?;
        let outcome = command.run(&shell).await;
        shell.close().await;
        outcome
    };
    let runtime = tokio::runtime::Runtime::new().map_err(Error::storage);
    runtime.and_then(|runtime| runtime.block_on(run)).unwrap_or_else(|error| {
        if json {
            shell::print(Json::of(&serde_json::json!({ "error": error })).text());
        }
        shell::say(&format!("worktray: {error}"));
        ExitCode::FAILURE
    })
}

impl Command {
    async fn run(self, shell: &Shell) -> Result<ExitCode> {
        match self {
            Self::Queue(command) => command.run(shell).await?,
            Self::Item(command) => return command.run(shell).await,
            Self::Case(arguments) => return arguments.run(shell).await,
            Self::View(command) => command.run(shell).await?,
            Self::Backlog { queue } => insight::backlog(shell, queue).await?,
            Self::Import(import) => return import.run(shell).await,
            Self::Upload(command) => command.run(shell).await?,
            Self::Watch(command) => command.run(shell).await?,
            Self::Export(export) => export.run(shell).await?,
            Self::Work(arguments) => return arguments.run(shell).await,
            Self::Chart(chart) => chart.run(shell).await?,
            Self::Forecast { queue } => insight::forecast(shell, queue).await?,
            Self::Report(report) => report.run(shell).await?,
            Self::Notifier(command) => command.run(shell).await?,
            Self::Calendar(command) => command.run(shell).await?,
            Self::Schedule(command) => command.run(shell).await?,
            Self::Agent(command) => command.run(shell).await?,
            Self::Person(command) => command.run(shell).await?,
            Self::Backup { file } => maintenance::backup(shell, file).await?,
            Self::Spare(command) => command.run(shell).await?,
            Self::Undone(arguments) => return arguments.run(shell).await,
            Self::Check => return maintenance::check(shell).await,
            // These need no shell, and are done before this.
            Self::Completions { .. }
            | Self::Restore { .. }
            | Self::Recover(_)
            | Self::StartFresh
            | Self::Serve(_)
            | Self::Stop(_) => {}
            #[cfg(windows)]
            Self::AtBoot(_) | Self::OnPath { .. } => {}
            Self::Api { operation: None, .. } => {
                let rows = OPERATIONS.iter().map(|op| [op.name, op.right.name(), op.summary]);
                shell::print(&table::of(["Operation", "Role", "What it does"], rows));
            }
            Self::Api { operation: Some(operation), request } => {
                let request = request.map_or_else(request_from_input, Ok)?;
                shell::print(shell.door.send(&operation, &request).await?.text());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn request_from_input() -> Result<String> {
    const MOST_BYTES: u64 = 64 << 20;
    let mut request = String::new();
    if !std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        let read = std::io::stdin().take(MOST_BYTES).read_to_string(&mut request);
        let unreadable =
            |error| Error::new(Code::Invalid, format!("Cannot read the request: {error}."));
        if read.map_err(unreadable)? as u64 == MOST_BYTES {
            return Err(Error::new(Code::TooLarge, "The request is larger than 64 MB."));
        }
    }
    let request = request.trim_start_matches('\u{feff}').trim();
    Ok(if request.is_empty() { "{}" } else { request }.to_owned())
}
