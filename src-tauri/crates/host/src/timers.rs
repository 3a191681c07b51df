//! Housekeeping that no request asks for.

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use worktray_engine::{Engine, Result};

const PAUSE: Duration = Duration::from_secs(5);

pub(crate) async fn run(engine: Engine, stop: CancellationToken) {
    while !stop.is_cancelled() {
        log("recover uploads", engine.recover_uploads().await);
        log("review alerts", engine.review_alerts().await);
        stop.run_until_cancelled(tokio::time::sleep(PAUSE)).await;
    }
}

fn log(what: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::error!("Could not {what}: {error}");
    }
}
