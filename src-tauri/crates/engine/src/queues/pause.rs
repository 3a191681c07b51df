//! Pausing and resuming a queue.

use crate::items::trial;
use crate::queries::queue_list::{self, Queue};
use crate::queries::trials;
use crate::queues::edit;
use crate::store::prelude::*;

impl Tx {
    pub async fn queue_pause(&mut self, request: QueueName) -> Result<Queue> {
        set_paused(self, &request.queue, true, Action::QueuePaused).await
    }

    pub async fn queue_resume(&mut self, request: QueueName) -> Result<Queue> {
        set_paused(self, &request.queue, false, Action::QueueResumed).await
    }
}

async fn set_paused(tx: &mut Tx, name: &str, paused: bool, action: Action) -> Result<Queue> {
    let row = queues::named(tx, name).await?;
    // Pausing a queue that paused itself makes the pause a person's, which no trial ends.
    if row.paused == paused && trials::of_queue(tx, &row).await?.is_none() {
        return queue_list::with_figures(tx, row).await;
    }
    let change = Change::of("paused", row.paused, paused);
    trial::end(tx, row.id).await?;
    edit::restart_lock_waits(tx, row.id).await?;
    let row = QueueRow { paused, paused_reason: None, failures_in_a_row: 0, ..row };
    edit::save(tx, row, action, change).await
}
