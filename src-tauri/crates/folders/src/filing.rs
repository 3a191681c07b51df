//! Moving files to `done` and `problem`, and keeping track of them there.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use worktray_engine::{Tray, WatchedFile, WatchedFileState, WatchedFileStep};

use crate::context::{Context, Found, Outcome, failed};
use crate::{disk, inbox, names};

/// Records the move of a file that Worktray had made when it was killed.
pub fn was_moved(context: &Context, watched: &WatchedFile) -> Outcome<bool> {
    let (Some(tray), Some(name)) = (watched.tray, &watched.filed_as) else { return Ok(false) };
    let found = disk::exists(&context.tray(tray).join(name));
    let is_there =
        found.map_err(failed(format_args!("\"{}\" cannot be opened", tray.folder_name())))?;
    if is_there {
        context.record(watched, WatchedFileStep::Filed(tray, name.clone()))?;
    }
    Ok(is_there)
}

/// A file that has changed since it was read stays, and arrives anew.
pub fn file_away(context: &Context, watched: WatchedFile, path: &Path) -> Outcome {
    let (tray, fate) = match watched.state {
        WatchedFileState::Adding => return Ok(()),
        WatchedFileState::Added => (Tray::Done, "was added, and will not be added again, but"),
        WatchedFileState::Refused => (Tray::Problem, "was not added, and"),
    };
    let (name, to) = (&watched.name, tray.folder_name());
    let unmoved = failed(format!("{name} {fate} cannot be moved to \"{to}\""));
    let name = match watched.filed_as.clone().filter(|_| watched.tray == Some(tray)) {
        Some(name) => name,
        None => {
            let name = names::free_in(&context.tray(tray), name).map_err(&unmoved)?;
            context.record(&watched, WatchedFileStep::Filing(tray, name.clone()))?;
            name
        }
    };
    if context.compare(&watched, path).map_err(&unmoved)? != Found::Same {
        return Ok(());
    }
    if let Some(why) = &watched.problem {
        write_note(context, &watched.name, &name, why).map_err(&unmoved)?;
    }
    context.check_running()?;
    disk::move_to(path, &context.tray(tray).join(&name)).map_err(&unmoved)?;
    Ok(context.record(&watched, WatchedFileStep::Filed(tray, name)).map(drop)?)
}

fn write_note(context: &Context, came_as: &str, filed_as: &str, why: &str) -> io::Result<()> {
    let note = context.tray(Tray::Problem).join(names::note_for(filed_as));
    if disk::exists(&note)? {
        return Ok(());
    }
    let (queue, time) = (&context.watch.queue, chrono::Local::now().format("%Y-%m-%d at %H:%M"));
    let text = format!(
        "On {time}, Worktray did not add {came_as} to the queue \"{queue}\".\r\n\r\n\
         {why}\r\n\r\n\
         If its cases are still to be added, correct the file and move it back into the watched \
         folder. Or open the queue in Worktray and choose Preview beside the file: there you can \
         answer questions and upload it.\r\n\r\n\
         If not, take the file out of this folder, or choose Dismiss beside it.\r\n"
    );
    // Through a draft, so that a kill leaves no half of it.
    let draft = context.folder().join(".worktray-note.tmp");
    new_draft(&draft)?.write_all(text.as_bytes())?;
    disk::move_to(&draft, &note)
}

/// In place of a draft that a kill left behind. It never writes through a link.
pub fn new_draft(path: &Path) -> io::Result<File> {
    let _ = std::fs::remove_file(path);
    File::create_new(path)
}

/// Follows what people and stalled writers do to a file in a tray.
pub fn reconcile(context: &Context, watched: &WatchedFile) -> Outcome {
    let (Some(tray), Some(name)) = (watched.tray, &watched.filed_as) else { return Ok(()) };
    // Somebody may have it open, which is no trouble of the folder's.
    let Ok(found) = context.compare(watched, &context.tray(tray).join(name)) else { return Ok(()) };
    let is_added = watched.state == WatchedFileState::Added;
    let step = match found {
        Found::Nothing => {
            inbox::must_be_there(context, tray.folder_name())?;
            WatchedFileStep::Gone
        }
        Found::Same | Found::Other(_) if is_added && tray == Tray::Problem => {
            context.check_running()?;
            let Ok(name) = move_to_done(context, name) else { return Ok(()) };
            WatchedFileStep::Filed(Tray::Done, name)
        }
        Found::Other(digest) if is_added => {
            let upload = watched.upload_id.unwrap_or_default();
            let why = format!(
                "It changed in \"done\" after it was added as upload {upload}, so it may not have \
                 been complete. Compare it with that upload, and add only the rows that are missing."
            );
            WatchedFileStep::ChangedAfterwards { digest, why }
        }
        Found::Other(digest) => WatchedFileStep::Edited(digest),
        Found::Same | Found::Changing => return Ok(()),
    };
    Ok(context.record(watched, step).map(drop)?)
}

/// For a problem file that a person has uploaded. Its note goes along.
fn move_to_done(context: &Context, name: &str) -> io::Result<String> {
    let (problem, done) = (context.tray(Tray::Problem), context.tray(Tray::Done));
    let new_name = names::free_in(&done, name)?;
    disk::move_to(&problem.join(name), &done.join(&new_name))?;
    // Somebody may have deleted it.
    let _ =
        disk::move_to(&problem.join(names::note_for(name)), &done.join(names::note_for(&new_name)));
    Ok(new_name)
}
