//! The operations that touch a folder themselves.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use worktray_engine::{
    Actor, Engine, Error, ProblemId, Result, STORE_FILE, SetWatch, TRAYS, WatchQuery, Watches,
};

use crate::context::cause;
use crate::disk;

const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Gives a queue its folder, and makes the trays in it.
pub async fn set(engine: &Engine, actor: &Actor, mut request: SetWatch) -> Result<Watches> {
    let queue = Some(request.queue.clone());
    let present = engine.read(actor).await?.watch_list(WatchQuery { queue: queue.clone() }).await?;
    let is_asked_for = |folder: &String| Path::new(folder) == request.folder;
    // Its share may be away just now, and trays in the mount point would hide that.
    if !present.watches.iter().any(|watch| watch.folder.as_ref().is_some_and(is_asked_for)) {
        let (given, data) = (request.folder.clone(), engine.folder().to_owned());
        request.folder = detached(move || resolve(&given, &data)).await?;
        engine.read(actor).await?.watch_check(&request).await?;
        let folder = request.folder.clone();
        detached(move || make_trays(&folder)).await?;
    }
    let set = engine.write(actor, async move |tx| {
        tx.watch_set(request).await?;
        tx.watch_list(WatchQuery { queue }).await
    });
    set.await
}

/// Where a problem file is, if it is still there and no link has taken its place.
pub async fn problem_file(engine: &Engine, actor: &Actor, request: ProblemId) -> Result<PathBuf> {
    let path = engine.read(actor).await?.watch_problem_path(request).await?;
    detached(move || {
        let stamp = |path: &Path| disk::stamp(path).ok().flatten();
        let is_in_tray = path.parent().and_then(stamp).is_some_and(|tray| tray.is_folder);
        if is_in_tray && stamp(&path).is_some_and(|file| file.is_plain) {
            return Ok(path);
        }
        Err(Error::not_found("The file is no longer there, or its folder cannot be reached."))
    })
    .await
}

async fn detached<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (send, receive) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || drop(send.send(work())));
    match tokio::time::timeout(LONGEST_WAIT, receive).await {
        Ok(Ok(outcome)) => outcome,
        _ => Err(refused("The folder does not answer.")),
    }
}

fn refused(why: impl Into<String>) -> Error {
    Error::invalid("folder", why)
}

/// The one spelling of a folder, by which it is told from other queues' folders.
fn resolve(given: &Path, data: &Path) -> Result<PathBuf> {
    if given.as_os_str().is_empty() {
        return Err(refused("A folder is required."));
    }
    let unopened = |error: io::Error| {
        refused(format!("The folder {} cannot be opened: {}.", given.display(), cause(&error)))
    };
    let folder = dunce::canonicalize(given).map_err(unopened)?;
    folder.read_dir().map_err(unopened)?;
    let data = dunce::canonicalize(data).map_err(Error::storage)?;
    let holds_data = TRAYS.iter().any(|tray| data.starts_with(folder.join(tray)));
    if folder.starts_with(&data) || holds_data || folder.join(STORE_FILE).exists() {
        return Err(refused("Worktray keeps its own data there. Choose another folder."));
    }
    let is_tray = TRAYS.iter().any(|tray| folder.ends_with(tray))
        && TRAYS.iter().all(|tray| folder.with_file_name(tray).is_dir());
    if is_tray {
        return Err(refused(
            "Worktray files things here for the folder above, so its files could be added twice.",
        ));
    }
    Ok(folder)
}

fn make_trays(folder: &Path) -> Result<()> {
    TRAYS.iter().try_for_each(|tray| {
        std::fs::create_dir_all(folder.join(tray)).map_err(|error| {
            refused(format!("The folder \"{tray}\" cannot be made in it: {}.", cause(&error)))
        })
    })
}
