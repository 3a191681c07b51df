//! Waiting for an item.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use worktray_engine::{Claim, Claimed, Error, Result, limits};

use crate::Call;

pub(crate) async fn claim(call: &Call, request: Claim) -> Result<Claimed> {
    let wait = request.wait_seconds.unwrap_or(0);
    if wait > limits::WAIT_SECONDS {
        return Err(Error::invalid("wait_seconds", "A claim can wait at most 3,600 seconds."));
    }
    let give_up = Instant::now() + Duration::from_secs(wait.into());
    // Subscribed before the first try, so that no item slips in unnoticed between the two.
    let mut changes = (wait > 0).then(|| call.engine.changes());
    loop {
        let request = request.clone();
        let claimed = call.engine.write(&call.actor, async |tx| tx.claim(request).await).await?;
        let Some(changes) = changes.as_mut().filter(|_| claimed.item.is_none()) else {
            return Ok(claimed);
        };
        tokio::select! {
            biased;
            () = call.cancel.cancelled() => return Ok(claimed),
            () = sleep_until(give_up) => return Ok(claimed),
            _ = changes.changed() => {}
        }
    }
}
