//! A thread for each watched folder.

use std::collections::HashMap;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use worktray_engine::{Actor, Engine, Error, FolderStatus, Result};

use crate::context::{Heartbeat, SCRATCH, wait};
use crate::watcher::{Timings, Watcher};

const POLL: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_secs(5);
const HUNG: Duration = Duration::from_secs(30);
/// Enough for an upload to stop between two batches. A thread that a share holds is left behind.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

/// By folder, so that one which passes to another queue never has two.
type Threads = HashMap<String, (JoinHandle<()>, Heartbeat)>;

/// Watches every queue's folder until it is stopped. Only the process with the host's lock may.
pub async fn run(engine: Engine, stop: CancellationToken) {
    // What a kill left behind.
    let _ = std::fs::remove_dir_all(engine.folder().join(SCRATCH));
    let mut threads = Threads::new();
    while !stop.is_cancelled() {
        if let Err(error) = supervise(&engine, &stop, &mut threads).await {
            tracing::error!("Could not watch folders: {error}");
        }
        stop.run_until_cancelled(sleep(POLL)).await;
    }
    let stopped = Instant::now();
    while threads.values().any(|(it, _)| !it.is_finished()) && stopped.elapsed() < TIME_TO_STOP {
        sleep(Duration::from_millis(20)).await;
    }
}

async fn supervise(engine: &Engine, stop: &CancellationToken, threads: &mut Threads) -> Result<()> {
    threads.retain(|_, (thread, _)| !thread.is_finished());
    let actor = Actor::worktray();
    let watches = engine.read(&actor).await?.watch_rows().await?;
    for watch in watches {
        let Some((_, heartbeat)) = threads.get(&watch.folder) else {
            threads.insert(watch.folder.clone(), start(engine, watch.folder, stop)?);
            continue;
        };
        if heartbeat.waited() > HUNG {
            let overdue = engine.read(&actor).await?.watch_is_overdue(&watch).await?;
            let trouble = Some("The folder does not answer.".to_owned());
            let status = FolderStatus { trouble, overdue, ..watch.status.clone() };
            if status != watch.status {
                engine.write(&actor, async move |tx| tx.watch_saw(watch, status).await).await?;
            }
        }
    }
    Ok(())
}

/// Not one of the runtime's threads, for which it would wait when it ends.
fn start(
    engine: &Engine,
    folder: String,
    stop: &CancellationToken,
) -> Result<(JoinHandle<()>, Heartbeat)> {
    let mut watcher =
        Watcher::new(engine.clone(), folder.clone(), Timings::default(), stop.clone());
    let (heartbeat, stop, runtime) =
        (watcher.heartbeat.clone(), stop.clone(), tokio::runtime::Handle::current());
    let thread = std::thread::Builder::new().name("watched folder".into()).spawn(move || {
        let _inside = runtime.enter();
        loop {
            let pause = match watcher.poll() {
                _ if stop.is_cancelled() => return,
                Ok(false) => return,
                Ok(true) => POLL,
                Err(error) => {
                    tracing::error!("Could not work in {folder}: {error}");
                    AFTER_FAILURE
                }
            };
            if wait(stop.run_until_cancelled(sleep(pause))).is_none() {
                return;
            }
        }
    });
    Ok((thread.map_err(Error::storage)?, heartbeat))
}
