//! Result sheets. Each is made whole under a hidden name, and its name is recorded before it is
//! moved into `results`. A recorded sheet without a draft has therefore been delivered, even if
//! its reader has taken it away since.

use std::fs::File;
use std::path::Path;

use worktray_engine::{Actor, Upload, WatchedFile, WatchedFileStep};
use worktray_files::write::{UploadFile, results};

use crate::context::{Context, Failure, Outcome, failed};
use crate::{disk, filing, inbox, names};

const RESULTS: &str = "results";

pub fn answer(context: &Context, watched: &WatchedFile, upload: &Upload) -> Outcome {
    let draft =
        context.folder().join(format!(".worktray-{}-{:x}.tmp", upload.id, upload.created.0));
    let tray = context.folder().join(RESULTS);
    let unwritten = failed(format!("The result sheet of {} cannot be written", watched.name));
    let name = match watched.sheet.clone() {
        Some(name) => name,
        None => {
            let (stem, _) = names::split(watched.filed_as.as_ref().unwrap_or(&watched.name));
            let name =
                format!("{stem} results.{}", if upload.from_workbook { "xlsx" } else { "csv" });
            // First, so that a read-only folder costs no sheet at each try.
            let mut out = filing::new_draft(&draft).map_err(&unwritten)?;
            let scratch = context.scratch()?;
            let sheet = scratch.path().join(&name);
            write_sheet(context, upload, &sheet)?;
            let copied = File::open(sheet).and_then(|sheet| context.copy(sheet, &mut out));
            copied.and_then(|_| out.sync_all()).map_err(&unwritten)?;
            context.record(watched, WatchedFileStep::Answering(name.clone()))?;
            name
        }
    };
    if disk::exists(&draft).map_err(&unwritten)? {
        let name = names::free_in(&tray, &name).map_err(&unwritten)?;
        context.check_running()?;
        disk::move_to(&draft, &tray.join(name)).map_err(&unwritten)?;
    }
    inbox::must_be_there(context, RESULTS)?;
    Ok(context.record(watched, WatchedFileStep::Answered).map(drop)?)
}

/// On this disk, so that a slow share keeps no snapshot of the store open.
fn write_sheet(context: &Context, upload: &Upload, file: &Path) -> Outcome {
    let request = UploadFile { id: upload.id, file: file.to_owned() };
    match context.job(&Actor::worktray(), |job| results(job, request)) {
        // One sheet that cannot be made must be told of, and hold up no other.
        Err(error) if error.field.as_deref() == Some("file") => {
            let name = format!("the result sheet of {}", upload.file_name);
            Err(Failure::Folder(error.message.replace(&file.display().to_string(), &name)))
        }
        written => Ok(written.map(drop)?),
    }
}
