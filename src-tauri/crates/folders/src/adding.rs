//! From a complete file to its items, or to the reason why there are none.

use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use worktray_engine::{
    Actor, Code, Error, NewWatchedFile, UploadState, WatchedFile, WatchedFileState, WatchedFileStep,
};
use worktray_files::upload::{UploadOptions, UploadRequest, upload_unseen};

use crate::context::{Context, Failure, Found, Outcome, UNREAD, failed, wait};
use crate::inbox::{self, ListedFile};
use crate::{filing, names};

/// As uploads and history name it.
const ACTOR: &str = "Watched folder";

/// Uploads from a private copy, so that a share which fails is never taken for a damaged file.
/// False if the file changed meanwhile.
pub fn take(context: &Context, file: &ListedFile) -> Outcome<bool> {
    let scratch = context.scratch()?;
    let copy = scratch.path().join(&file.name);
    let Some(digest) = copy_in(context, file, &copy)? else { return Ok(false) };
    let new = NewWatchedFile { name: file.name.clone(), digest, bytes: file.stamp.bytes as i64 };
    let watch = context.watch.clone();
    context.check_running()?;
    let add = context
        .engine
        .write(&Actor::worktray(), async move |tx| tx.watched_file_add(watch, new).await);
    let Some(watched) = wait(add)? else { return Ok(false) };
    context.verified.borrow_mut().insert(watched.id, file.stamp);
    let watched = decide(context, &watched, &copy)?;
    filing::file_away(context, watched, &file.path).map(|()| true)
}

/// Goes on with a file that a kill, or a move that failed, left unfinished.
pub fn resume(context: &Context, mut watched: WatchedFile, files: &[ListedFile]) -> Outcome {
    if filing::was_moved(context, &watched)? {
        return Ok(());
    }
    let mut original = None;
    for file in files.iter().filter(|file| file.name == watched.name) {
        match context.compare(&watched, &file.path).map_err(unreadable(file))? {
            Found::Same => original = Some(file),
            Found::Changing => return Ok(()),
            Found::Other(_) | Found::Nothing => {}
        }
    }
    let Some(file) = original else { return give_up(context, watched) };
    if watched.state == WatchedFileState::Adding {
        if watched.queue_id != context.watch.queue_id && !has_added(context, &watched)? {
            // The folder's new queue takes it.
            return Ok(context.record(&watched, WatchedFileStep::Gone).map(drop)?);
        }
        let scratch = context.scratch()?;
        let copy = scratch.path().join(&file.name);
        if copy_in(context, file, &copy)?.as_ref() != Some(&watched.digest) {
            return Ok(());
        }
        watched = decide(context, &watched, &copy)?;
    }
    filing::file_away(context, watched, &file.path)
}

/// The file has gone. An upload that had begun is finished from the copy that it keeps.
fn give_up(context: &Context, mut watched: WatchedFile) -> Outcome {
    inbox::must_be_there(context, "done")?;
    let begun = wait(context.view()?.watched_file_upload(&watched))?;
    if let Some(begun) =
        begun.filter(|it| it.added > 0 && watched.state == WatchedFileState::Adding)
    {
        let copy = context.engine.upload_copy(&begun);
        watched = if matches!(context.compare(&watched, &copy), Ok(Found::Same)) {
            decide(context, &watched, &copy)?
        } else {
            refuse(context, &watched, "The file has left the folder.".into())?
        };
        if watched.state == WatchedFileState::Adding {
            return Ok(());
        }
    }
    Ok(context.record(&watched, WatchedFileStep::Gone).map(drop)?)
}

fn unreadable(file: &ListedFile) -> impl Fn(io::Error) -> Failure {
    failed(format!("{} cannot be read", file.name))
}

fn copy_in(context: &Context, file: &ListedFile, copy: &Path) -> Outcome<Option<String>> {
    let to = File::create(copy).map_err(Error::storage)?;
    context.read(&file.path, file.stamp, to).map_err(unreadable(file))
}

fn has_added(context: &Context, watched: &WatchedFile) -> Outcome<bool> {
    Ok(wait(context.view()?.watched_file_upload(watched))?.is_some_and(|upload| upload.added > 0))
}

/// The watched file is still being added afterwards only if a later try may do better.
fn decide(context: &Context, watched: &WatchedFile, copy: &Path) -> Outcome<WatchedFile> {
    if let Some(why) = refusal_reason(context, watched)? {
        return refuse(context, watched, why);
    }
    // The queue's name may pass to another queue at any moment.
    let actor = Actor { queues: Some([watched.queue_id].into()), ..Actor::named(ACTOR) };
    let request = UploadRequest {
        queue: context.watch.queue.clone(),
        file: copy.to_owned(),
        options: Some(UploadOptions { layout: context.watch.layout.clone(), ..Default::default() }),
        strategy: None,
        again: None,
        resubmit_failed: None,
        save_layout: None,
        previewed: None,
    };
    let uploaded = context.job(&actor, |job| {
        catch_unwind(AssertUnwindSafe(|| {
            upload_unseen(job, request, names::is_sheet(&watched.name))
        }))
    });
    match uploaded {
        Ok(Ok(_)) => Ok(context.reload(watched)?),
        Ok(Err(error)) if is_transient(&error) => Err(error.into()),
        Ok(Err(error)) => refuse(context, watched, error.message),
        Err(_) => refuse(context, watched, "The file could not be read. It may be damaged.".into()),
    }
}

/// It is the store's doing or the queue's, and not the file's.
fn is_transient(error: &Error) -> bool {
    let field = error.field.as_deref();
    matches!(
        (error.code, field),
        (Code::Storage | Code::Cancelled, _)
            | (Code::Forbidden, Some("queue"))
            | (Code::Conflict, None)
    )
}

/// What stops a file before its rows are read.
fn refusal_reason(context: &Context, watched: &WatchedFile) -> Outcome<Option<String>> {
    let begun = wait(context.view()?.watched_file_upload(watched))?;
    let why = match begun.map(|upload| upload.state) {
        _ if watched.queue_id != context.watch.queue_id => {
            "The folder has passed to another queue."
        }
        Some(UploadState::Withdrawing | UploadState::Withdrawn) => "Its upload was withdrawn.",
        None if watched.bytes as u64 > worktray_sheets::MAX_BYTES => {
            "The file is larger than 1 GB."
        }
        None if watched.digest == UNREAD => "Worktray is not allowed to read the file.",
        _ => return Ok(None),
    };
    Ok(Some(why.into()))
}

fn refuse(context: &Context, watched: &WatchedFile, mut why: String) -> Outcome<WatchedFile> {
    let watched = context.reload(watched)?;
    let begun = wait(context.view()?.watched_file_upload(&watched))?;
    if let Some(upload) = begun.filter(|it| it.added > 0) {
        let (id, added, rows) = (upload.id, upload.added, upload.rows);
        why += &format!(" Upload {id} had added {added} of its {rows} rows when it was stopped.");
    }
    Ok(context.record(&watched, WatchedFileStep::Refused(why))?)
}
