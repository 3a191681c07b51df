//! `worktray backup`, `restore`, `start-fresh` and `check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use worktray_api::op;
use worktray_engine::{Backup, Checked, Code, Error, Json, Restored, Result};

use crate::remote::Remote;
use crate::shell::{Shell, print, printable, request};

pub async fn backup(shell: &Shell, file: Option<PathBuf>) -> Result<()> {
    let request = request! { file: file.as_deref().map(Path::to_string_lossy) };
    let render = |backup: &Backup| match backup.missing_files {
        0 => format!("Backed up and verified: {}", backup.file),
        missing => format!(
            "Backed up: {}\nAttachments whose files are missing from the data folder: {missing}. `worktray check` names them.",
            backup.file
        ),
    };
    shell.run(op::backup, request, render).await
}

pub async fn check(shell: &Shell) -> Result<ExitCode> {
    let render = |checked: &Checked| {
        if checked.faults.is_empty() {
            "The store is sound.".into()
        } else {
            checked.faults.join("\n")
        }
    };
    let checked = shell.show(&shell.send(op::check, Json::default()).await?, render)?;
    Ok(if checked.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub async fn restore(file: &Path, json: bool) -> Result<ExitCode> {
    let (folder, actor) = (own_folder("restore")?, worktray_host::local_user());
    let (restored, aside) = worktray_engine::restore(&folder, file, &actor, || false).await?;
    let aside = aside.map(|aside| aside.display().to_string());
    print(&match json {
        true => request! { replaced: aside, restored: restored }.text().to_owned(),
        false => printable(&format!("Restored.{}\n{}", kept_in(aside), consequences(&restored))),
    });
    Ok(ExitCode::SUCCESS)
}

pub async fn start_fresh(json: bool) -> Result<ExitCode> {
    let aside = worktray_engine::start_fresh(&own_folder("start-fresh")?).await?;
    let aside = aside.map(|aside| aside.display().to_string());
    print(&match json {
        true => request! { replaced: aside }.text().to_owned(),
        false => format!("The store is new and empty.{}", kept_in(aside)),
    });
    Ok(ExitCode::SUCCESS)
}

/// For the commands that, unlike an operation, must work without opening the store.
pub fn own_folder(command: &str) -> Result<PathBuf> {
    if Remote::from_environment()?.is_some() {
        let message =
            format!("{command} works only at the workstation itself, and WORKTRAY_URL is set.");
        return Err(Error::new(Code::Forbidden, message));
    }
    worktray_host::data_folder()
}

fn kept_in(aside: Option<String>) -> String {
    aside.map(|aside| format!(" The replaced store is in {aside}.")).unwrap_or_default()
}

fn consequences(restored: &Restored) -> String {
    let list = match restored.gap {
        None => {
            "`worktray undone` and the window list what happened since the backup. Items that changed are \
                 withheld until you have dealt with them there."
        }
        Some(_) => "`worktray undone` and the window list whatever could still be read.",
    };
    let hold = "Worktray is on hold: it hands out nothing and runs nothing. Release it with \
                `worktray api restore_dismiss`.";
    restored.advice.iter().map(String::as_str).chain([list, hold]).collect::<Vec<_>>().join("\n")
}
