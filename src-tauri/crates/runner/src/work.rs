//! `worktray work`: one program, run for each item of a queue.

use std::sync::Arc;

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use worktray_api::{Door, op};
use worktray_engine::{Claim, Claimed, Code, Error, Item, Result};

use crate::attend::{report, while_renewing};
use crate::{Outcome, Program};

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
    pub program: Program,
    pub jobs: usize,
    pub until_empty: bool,
    pub stop: Stop,
}

/// The item as its report left it, or why that report was refused.
pub type Worked = Result<Item>;

impl Work {
    /// Calls `ended` for each item. Fails if the program cannot start or the queue cannot be reached.
    pub async fn run(self, mut ended: impl FnMut(&Worked)) -> Result<()> {
        let work = Arc::new(self);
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
                    let (worked, stop) = finished.map_err(Error::storage)?;
                    ended(&worked);
                    failure = failure.or(stop);
                    idle = false;
                }
                None if must_wait => return failure.map_or(Ok(()), Err),
                None => match work.claim().await {
                    Ok(Claimed { item: Some(item), lease: Some(lease) }) => {
                        running.spawn(work.clone().attend(item, lease));
                    }
                    Ok(_) => idle = true,
                    Err(error) => failure = Some(error),
                },
            }
        }
    }

    async fn claim(&self) -> Result<Claimed> {
        let wait_seconds = (!self.until_empty).then_some(WAIT_SECONDS);
        let claim = Claim { queue: self.queue.clone(), wait_seconds, ..Claim::default() };
        self.door.ask::<op::claim>(claim).await
    }

    /// The second part is a reason to stop the whole run.
    async fn attend(self: Arc<Self>, item: Item, lease: String) -> (Worked, Option<Error>) {
        let door = &*self.door;
        if self.stop.gently.is_cancelled() {
            let unworked = worktray_engine::HandBack { lease, reason: None };
            return (door.ask::<op::hand_back>(unworked).await, None);
        }
        let ran =
            while_renewing(door, &item, &lease, self.program.run_for(&item, &self.stop.now)).await;
        let worked = report(door, &lease, &ran).await;
        let stop = match (ran.outcome, &worked) {
            (Outcome::CannotStart(why), _) => Some(Error::new(Code::Invalid, why)),
            (_, Err(error)) if error.code != Code::LeaseLost => Some(error.clone()),
            _ => None,
        };
        (worked, stop)
    }
}
