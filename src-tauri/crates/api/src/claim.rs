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
    let mut has_waited = false;
    loop {
        let claimed =
            claim_once(call, request.clone(), std::mem::replace(&mut has_waited, true)).await?;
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

/// A caller that has hung up claims nothing, whether it left before the commit or during it.
async fn claim_once(call: &Call, request: Claim, has_waited: bool) -> Result<Claimed> {
    // With a request_id the caller can come back for its item.
    let can_return = request.request_id.is_some();
    let cancel = call.cancel.clone();
    let claimed = call.engine.write_needing(request.need(), &call.actor, async move |tx| {
        if has_waited {
            tx.confirm_account().await?;
        }
        if cancel.is_cancelled() { Ok(Claimed::default()) } else { tx.claim(request).await }
    });
    match claimed.await? {
        Claimed { lease: Some(lease), .. } if call.cancel.is_cancelled() && !can_return => {
            let reason = Some("The caller hung up before it got the item.".into());
            call.run::<crate::op::hand_back>(worktray_engine::HandBack { lease, reason }).await?;
            Ok(Claimed::default())
        }
        claimed => Ok(claimed),
    }
}
