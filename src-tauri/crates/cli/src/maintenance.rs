//! `worktray backup`, `restore`, `start-fresh` and `check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use worktray_api::op;
use worktray_engine::{Checked, Code, Error, Json, Restored, Result};

use crate::remote::Remote;
use crate::shell::{Shell, print, printable, request};

pub async fn backup(shell: &Shell, file: Option<PathBuf>) -> Result<()> {
    let request = request! { file: file.as_deref().map(Path::to_string_lossy) };
    shell.run(op::backup, request, |it| format!("Backed up and verified: {}", it.file)).await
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
    let mut lines = vec![
        "All queues are paused, because work finished since the backup looks unworked.".to_owned(),
    ];
    let missing = &restored.missing;
    let counts @ [worked, added, passed_on, deleted] =
        [missing.items_worked, missing.items_added, missing.items_passed_on, missing.items_deleted];
    if !missing.is_partial || counts != [0; 4] {
        lines.push(format!(
            "Items since the backup: {worked} worked on, which look unworked again; {added} added, which are \
             missing; {passed_on} passed on to later queues, where they would be worked again; {deleted} deleted, \
             withdrawn or verified, which wait again.\nThe window and `worktray api backup_status` name them, with \
             what had become of each. When you have dealt with them, run `worktray api restore_dismiss`."
        ));
    }
    if missing.is_partial {
        lines.push(
            "Check the other system for work since the backup: the data to compare it with is missing or unreadable."
                .into(),
        );
    }
    if !restored.accounts_kept {
        lines.push(
            "People and agents are the backup's: revoke again what you have revoked since.".into(),
        );
    }
    if !restored.settings_kept {
        lines.push("Settings are the backup's, with serving the network turned off.".into());
    }
    lines.join("\n")
}
