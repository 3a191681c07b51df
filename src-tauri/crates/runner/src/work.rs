//! `worktray work`: one program, run for each item of a queue.

use std::collections::BTreeSet;
use std::sync::Arc;

use backon::Retryable;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use worktray_api::{Door, Nothing, op};
use worktray_engine::{Claim, Claimed, Code, Condition, Error, Item, Result};

use crate::attend::{Held, backoff, is_transient, retry_transient};
use crate::{Outcome, Program, Ran};

/// A claim is never dropped halfway, as it might have taken an item. So it waits only briefly.
const WAIT_SECONDS: u32 = 1;

#[derive(Default, Clone)]
pub struct Stop {
    /// Take no more items, and let the running ones finish.
    pub gently: CancellationToken,
    /// End the running programs, which leaves their items Abandoned.
    pub now: CancellationToken,
}

pub struct Work {
    pub door: Arc<dyn Door>,
    pub queue: String,
    pub conditions: Vec<Condition>,
    pub program: Program,
    pub jobs: usize,
    pub until_empty: bool,
    pub stop: Stop,
    /// Is told of delays, and of items that were taken away.
    pub notify: fn(&str),
}

/// The item as its report left it, or why that report was refused.
pub type Worked = Result<Item>;

impl Work {
    /// Calls `ended` for each item. Fails if the program cannot start or a claim is refused.
    pub async fn run(self, mut ended: impl FnMut(&Worked)) -> Result<()> {
        // An address that has never answered is more likely wrong than restarting.
        let greet = || self.door.ask::<op::whoami>(Nothing {});
        greet.retry(backoff()).when(is_transient).await?;
        let work = Arc::new(self);
        let mut unfinished = BTreeSet::new();
        let mut running = JoinSet::new();
        let mut failure = None;
        let mut idle = false;
        loop {
            let stopping = failure.is_some() || work.stop.gently.is_cancelled();
            // A job that is still running may yet add a retry, so an empty queue is not the end.
            let must_wait = stopping || running.len() >= work.jobs || idle && work.until_empty;
            let finished =
                if must_wait { running.join_next().await } else { running.try_join_next() };
            match finished {
                Some(finished) => {
                    let (id, (worked, stop)) = finished.map_err(Error::storage)?;
                    unfinished.remove(&id);
                    ended(&worked);
                    failure = failure.or(stop);
                    idle = false;
                }
                None if must_wait => return failure.map_or(Ok(()), Err),
                None => match work.claim(&unfinished).await {
                    Ok(Claimed { item: Some(item), lease: Some(lease), .. }) => {
                        unfinished.insert(item.id);
                        let work = work.clone();
                        running.spawn(async move { (item.id, work.attend(&item, &lease).await) });
                    }
                    Ok(Claimed { why: Some(why), .. })
                        if work.until_empty && running.is_empty() =>
                    {
                        (work.notify)(&why);
                        idle = true;
                    }
                    Ok(_) => idle = true,
                    // A repeat came after the lease of the first answer had run out.
                    Err(error) if error.code == Code::LeaseLost => (work.notify)(&error.message),
                    Err(error) if is_transient(&error) && work.stop.gently.is_cancelled() => {}
                    Err(error) => failure = Some(error),
                },
            }
        }
    }

    async fn claim(&self, unfinished: &BTreeSet<i64>) -> Result<Claimed> {
        let claim = Claim {
            queue: self.queue.clone(),
            conditions: (!self.conditions.is_empty()).then(|| self.conditions.clone()),
            wait_seconds: (!self.until_empty).then_some(WAIT_SECONDS),
            request_id: Some(format!("{:032x}", rand::random::<u128>())),
            still_working: (!unfinished.is_empty()).then(|| unfinished.iter().copied().collect()),
            ..Claim::default()
        };
        let waits = |error: &Error| (self.notify)(&format!("Trying again until it works. {error}"));
        retry_transient(&self.stop.gently, waits, || self.door.ask::<op::claim>(claim.clone()))
            .await
    }

    /// The second part is a reason to stop the whole run.
    async fn attend(&self, item: &Item, lease: &str) -> (Worked, Option<Error>) {
        let held = Held { door: &*self.door, item, lease, notify: &self.notify };
        if self.stop.gently.is_cancelled() {
            let outcome = Outcome::CannotStart("Its worker was being stopped.".into());
            return (held.report(&Ran { outcome, log: String::new() }, &self.stop.now).await, None);
        }
        let ran = held.while_renewing(self.program.run_for(item, &self.stop.now)).await;
        let worked = held.report(&ran, &self.stop.now).await;
        let stop = match (ran.outcome, &worked) {
            (Outcome::CannotStart(why), _) => Some(Error::new(Code::Invalid, why)),
            (_, Err(error)) if error.code != Code::LeaseLost => Some(error.clone()),
            _ => None,
        };
        (worked, stop)
    }
}
