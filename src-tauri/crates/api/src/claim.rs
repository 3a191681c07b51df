//! Waiting for an item.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use worktray_engine::{Claim, Claimed, HandBack, Result, Waiting};

use crate::Call;

/// Any change may wake a claim with conditions, so it waits this many times as long as it searched.
const BACKOFF_FACTOR: u32 = 4;

pub(crate) async fn claim(call: &Call, request: Claim) -> Result<Claimed> {
    let wait = Duration::from_secs(request.wait_seconds.unwrap_or(0).into());
    let give_up = Instant::now() + wait;
    let waiting = (!wait.is_zero()).then(|| call.engine.wait_to_claim(&request));
    // The first attempt may read the whole queue, which later ones do not.
    let mut backs_off = false;
    loop {
        let began = Instant::now();
        let claimed = claim_once(call, &request, waiting.as_ref()).await?;
        let Some(waiting) = waiting.as_ref().filter(|_| claimed.item.is_none() && !claimed.is_last)
        else {
            return Ok(claimed);
        };
        let backoff = backs_off.then(|| began.elapsed() * BACKOFF_FACTOR);
        backs_off = !request.conditions().is_empty() || claimed.why.is_some();
        let turn = async {
            waiting.turn().await;
            if let Some(backoff) = backoff {
                sleep_until((began + backoff).min(give_up)).await;
            }
        };
        tokio::select! {
            biased;
            () = call.cancel.cancelled() => return Ok(claimed),
            () = sleep_until(give_up) => return Ok(claimed),
            () = turn => {}
        }
    }
}

/// A caller that has hung up claims nothing, whether it left before the commit or during it.
async fn claim_once(
    call: &Call,
    request: &Claim,
    waiting: Option<&Arc<Waiting>>,
) -> Result<Claimed> {
    // With a request_id the caller can come back for its item.
    let can_return = request.request_id.is_some();
    let cancel = call.cancel.clone();
    let has_left = move || cancel.is_cancelled();
    match call.engine.claim_in_line(&call.actor, request, waiting, has_left).await? {
        Claimed { lease: Some(lease), .. } if call.cancel.is_cancelled() && !can_return => {
            let reason = Some("The caller hung up before it got the item.".into());
            call.run::<crate::op::hand_back>(HandBack { lease, reason }).await?;
            Ok(Claimed::default())
        }
        claimed => Ok(claimed),
    }
}
