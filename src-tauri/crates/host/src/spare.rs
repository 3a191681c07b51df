//! Keeping the spare for as long as a process works.

use std::time::Duration;

use worktray_engine::Engine;
use worktray_runner::Stop;

const POLL: Duration = Duration::from_millis(250);

/// The spare outlasts the work, so that it gets the last changes too. The work is stopped if the
/// spare turns out to have been recovered elsewhere.
pub async fn keeping_spare<T>(engine: &Engine, stop: &Stop, work: impl Future<Output = T>) -> T {
    let (has_ended, ended) = tokio::sync::oneshot::channel::<()>();
    let watching = async {
        while engine.must_not_be_retired().is_ok() {
            tokio::time::sleep(POLL).await;
        }
        engine.must_not_be_retired().unwrap_or_else(|why| tracing::error!("{why}"));
        stop.gently.cancel();
        stop.now.cancel();
        std::future::pending().await
    };
    let working = async {
        let _has_ended = has_ended;
        tokio::select! {
            done = work => done,
            never = watching => never,
        }
    };
    tokio::join!(working, engine.keep_spare(async { drop(ended.await) })).0
}
