//! Housekeeping that no request asks for.

use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use worktray_engine::{Engine, Result};

const PAUSE: Duration = Duration::from_secs(5);
/// Lets other processes write.
const BETWEEN_STEPS: Duration = Duration::from_millis(8);

/// Each has a loop of its own, so that a long backup holds up no alert.
pub(crate) async fn run(engine: Engine, stop: CancellationToken) {
    let watching = async {
        loop {
            log("recover uploads", engine.recover_uploads().await);
            log("review alerts", engine.review_alerts().await);
            sleep(PAUSE).await;
        }
    };
    let removing = async {
        loop {
            let stepped = engine.purge_step().await;
            if stepped != Ok(true) {
                log("remove finished items", stepped.map(drop));
                sleep(PAUSE * 4).await;
            }
        }
    };
    let finishing = async {
        loop {
            log("finish withdrawing an upload", engine.finish_withdrawals().await);
            log("finish changing lock keys", engine.finish_relocking().await);
            sleep(PAUSE).await;
        }
    };
    let folding = async {
        loop {
            let folded = engine.fold_ledger().await;
            let pause = if folded == Ok(true) { BETWEEN_STEPS } else { PAUSE * 180 };
            log("fold the ledger", folded.map(drop));
            sleep(pause).await;
        }
    };
    stop.run_until_cancelled(async { tokio::join!(watching, removing, finishing, folding) }).await;
}

/// What a store on hold, or a test copy, must not do.
pub(crate) async fn act(engine: Engine, stop: CancellationToken) {
    let backing_up = async {
        loop {
            log("take the daily backup", engine.backup_if_due().await);
            sleep(PAUSE * 12).await;
        }
    };
    let notifying = worktray_notify::keep_sending(&engine);
    stop.run_until_cancelled(async { tokio::join!(notifying, backing_up) }).await;
}

fn log(what: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::error!("Could not {what}: {error}");
    }
}
