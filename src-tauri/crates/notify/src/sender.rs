//! Sending what is owed, for as long as this process is the host.

use std::collections::HashMap;
use std::time::Duration;

use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;
use worktray_engine::{Engine, Result};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const AFTER_STORE_TROUBLE: Duration = Duration::from_secs(20);

/// Runs until it is dropped. Each notifier has one message on its way at most, and waits for no other.
pub async fn keep_sending(engine: &Engine) {
    let mut tasks = JoinSet::new();
    let mut busy = HashMap::<i64, AbortHandle>::new();
    loop {
        while tasks.try_join_next().is_some() {}
        busy.retain(|_, task| !task.is_finished());
        for id in retry_forever("list the notifiers", || engine.notifier_ids()).await {
            busy.entry(id).or_insert_with(|| tasks.spawn(send_next(engine.clone(), id)));
        }
        sleep(POLL_INTERVAL).await;
    }
}

async fn send_next(engine: Engine, id: i64) {
    let Some(notification) =
        retry_forever("write a message", || engine.next_notification(id)).await
    else {
        return;
    };
    let delivery = crate::send(&notification).await;
    if let Err(undelivered) = &delivery {
        tracing::warn!(
            "The notifier \"{}\" could not send. {}",
            notification.notifier,
            undelivered.why
        );
    }
    // Giving up here, as on a full disk, would send the same message in every round.
    retry_forever("note a message", || {
        engine.note_delivery(notification.clone(), delivery.clone())
    })
    .await;
}

async fn retry_forever<T, Step: Future<Output = Result<T>>>(
    what: &str,
    step: impl Fn() -> Step,
) -> T {
    loop {
        match step().await {
            Ok(done) => return done,
            Err(error) => tracing::error!("Could not {what}: {error}"),
        }
        sleep(AFTER_STORE_TROUBLE).await;
    }
}
