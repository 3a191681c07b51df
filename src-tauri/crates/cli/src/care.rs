//! `worktray backup`, `restore` and `check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use worktray_engine::{Backup, Checked, Code, Error, Json, Result};

use crate::remote::Remote;
use crate::shell::{Shell, print, request};

pub async fn backup(shell: &Shell, file: Option<PathBuf>) -> Result<()> {
    let reply =
        shell.send("backup", request! { file: file.as_deref().map(Path::to_string_lossy) }).await?;
    shell
        .show(&reply, |backup: &Backup| format!("Backed up and verified: {}", backup.file))
        .map(drop)
}

pub async fn check(shell: &Shell) -> Result<ExitCode> {
    let worded = |checked: &Checked| {
        if checked.faults.is_empty() {
            "The store is sound.".into()
        } else {
            checked.faults.join("\n")
        }
    };
    let checked = shell.show(&shell.send("check", Json::default()).await?, worded)?;
    Ok(if checked.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Unlike an operation, it must work without opening the store.
pub async fn restore(file: &Path, json: bool) -> Result<()> {
    if Remote::from_environment()?.is_some() {
        return Err(Error::new(
            Code::Forbidden,
            "restore works only at the workstation itself, and WORKTRAY_URL is set.",
        ));
    }
    let aside = worktray_engine::restore(
        &worktray_host::data_folder()?,
        file,
        &worktray_host::local_user(),
    )
    .await?;
    let aside = aside.display();
    print(&match json {
        true => request! { replaced: aside.to_string() }.text().to_owned(),
        false => format!(
            "Restored. The replaced store is in {aside}.\nAll queues are paused, because work finished since the backup looks unworked."
        ),
    });
    Ok(())
}
