//! `worktray spare` and `worktray recover`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use worktray_api::{Call, Nothing, SpareStatus, op};
use worktray_engine::{Code, Error, Json, Recover, Recovered, Result, Spare, Timestamp};

use crate::maintenance::own_folder;
use crate::shell::{Shell, print, printable, read_secret, request, say};
use crate::table;

pub const ON_ONE_DISK: &str =
    "All your data is on one disk. Keep a spare on another: `worktray spare set FOLDER`.";
const POLL: Duration = Duration::from_millis(100);

#[derive(Subcommand)]
pub enum Command {
    /// Keep the spare in a folder on another disk or a share, and print its recovery key
    Set { folder: PathBuf },
    /// Say how far the spare is behind, and when it was last proved
    Status,
    /// Save the recovery sheet, or print it
    Sheet { file: Option<PathBuf> },
    /// Stop keeping the spare. Its folder stays as it is
    Remove,
}

impl Command {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let call = shell.local("spare")?;
        match self {
            Self::Set { folder } => {
                let request = request! { folder: folder.to_string_lossy() };
                shell.run(op::spare_set, request, |sheet| sheet.key.clone()).await?;
                say(
                    "Keep this key away from the workstation: the spare cannot be read without it.",
                );
                make_first_copy(call).await
            }
            Self::Status => shell.run(op::spare_status, Json::default(), describe).await,
            Self::Sheet { file } => {
                let request = request! { file: file.as_ref().map(|file| file.to_string_lossy()) };
                let saved = file.map(|file| format!("Saved {}.", file.display()));
                shell.run(op::spare_sheet, request, |it| saved.unwrap_or(it.text.clone())).await
            }
            Self::Remove => {
                let render = |_: &_| "The spare is no longer kept. Its folder is as it was.".into();
                shell.run(op::spare_remove, Json::default(), render).await
            }
        }
    }
}

/// Or waits for the window or `serve` to make it.
async fn make_first_copy(call: &Call) -> Result<()> {
    let mut outcome = Ok(());
    let until_done = async {
        outcome = loop {
            tokio::time::sleep(POLL).await;
            match call.run::<op::spare_status>(Nothing {}).await.map(|status| status.spare) {
                Ok(Some(Spare { problem: Some(why), is_running: true, .. })) => {
                    break Err(Error::new(Code::Storage, format!("The spare is set. {why}")));
                }
                Ok(Some(spare)) if spare.complete_until.is_none() => {}
                done => break done.map(drop),
            }
        };
    };
    call.engine.keep_spare(until_done).await;
    outcome.map(|()| say("The spare is complete. It is kept up to date while the window or `worktray serve` runs."))
}

fn describe(status: &SpareStatus) -> String {
    let Some(spare) = &status.spare else {
        return "There is no spare. Name a folder for it with `worktray spare set FOLDER`.".into();
    };
    let behind = match (spare.seconds_behind, spare.complete_until) {
        (None, _) => "Unknown: neither the window nor `worktray serve` is running".into(),
        (_, None) => format!("The first copy is being made, {} MB to go", spare.bytes_owed >> 20),
        (Some(seconds), _) => format!("{seconds:.1} s"),
    };
    let same_disk = if spare.is_on_data_disk { " (on the same disk as the data)" } else { "" };
    let rows = [
        ("Folder", format!("{}{same_disk}", spare.folder)),
        ("Behind", behind),
        ("Complete up to", spare.complete_until.map_or("Not yet".into(), to_the_second)),
        ("Last proved", spare.proved.map_or("Not yet".into(), to_the_second)),
    ];
    table::pairs(rows.into_iter().chain(spare.problem.clone().map(|why| ("Problem", why))))
}

fn to_the_second(time: Timestamp) -> String {
    time.utc().with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S").to_string()
}

#[derive(Args)]
pub struct RecoverArguments {
    /// The spare's folder
    folder: PathBuf,
    /// Make a test copy, which leaves the spare and its workstation alone
    #[arg(long)]
    as_test: bool,
}

impl RecoverArguments {
    pub async fn run(self, json: bool) -> Result<()> {
        let (Self { folder, as_test }, data) = (self, own_folder("recover")?);
        let request = Recover { folder, as_test, key: read_secret("Recovery key", "key")? };
        let recovered =
            worktray_engine::recover(&data, request, &worktray_host::local_user()).await?;
        print(&match json {
            true => Json::of(&recovered).text().to_owned(),
            false => printable(&findings(&recovered, as_test)),
        });
        Ok(())
    }
}

fn findings(recovered: &Recovered, as_test: bool) -> String {
    let Recovered { complete_until, has_lost_segments, missing_attachments, in_progress } =
        recovered;
    let mut lines =
        vec![format!("Recovered. The data is complete up to {}.", to_the_second(*complete_until))];
    if *has_lost_segments {
        lines.push(
            "The spare had later changes, but data that they need is missing or damaged.".into(),
        );
    }
    if *missing_attachments > 0 {
        lines.push(format!("Attachments that are missing or damaged: {missing_attachments}."));
    }
    if in_progress.is_empty() {
        lines.push("No item was in progress.".into());
    } else {
        lines.push("These were in progress. They are Abandoned now, and their holders' results still count:".into());
        let rows = in_progress.iter().map(|it| {
            let text = |text: &Option<String>| text.clone().unwrap_or_default();
            [it.id.to_string(), it.queue.clone(), text(&it.reference), text(&it.agent)]
        });
        lines.push(table::of(["Id", "Queue", "Reference", "Held by"], rows));
    }
    lines.push(match as_test {
        true => "This is a test copy. It runs no processes, watches no folders and sends nothing.",
        false => "Worktray is on hold, because what was done after that time looks undone. Check your \
                  other systems, then release it with `worktray api restore_dismiss`.",
    }.into());
    lines.join("\n")
}
