//! Letting one item through a queue that paused itself. `items/trial.rs` has what follows.

use crate::queries::queue_list::{self, Queue};
use crate::queries::trials;
use crate::store::prelude::*;

impl Tx {
    pub async fn queue_trial(&mut self, request: QueueName) -> Result<Queue> {
        let queue = queues::named(self, &request.queue).await?;
        let name = &queue.settings.name;
        let Some(trial) = trials::of_queue(self, &queue).await? else {
            return Err(Error::conflict(match queue.paused {
                true => {
                    format!("\"{name}\" was not paused by failures, so it has no trial. Resume it.")
                }
                false => format!("\"{name}\" is not paused, so it needs no trial."),
            }));
        };
        if let Some(id) = trial.item_id.filter(|_| trial.is_running) {
            return Err(Error::conflict(format!("Item {id} is being worked as a trial already.")));
        }
        if !trial.is_open {
            let sql = "UPDATE trials SET is_open = 1 WHERE queue_id = ?";
            self.execute(sql, [queue.id]).await?;
            let subject = Subject::queue(queue.id);
            events::record(self, Action::TrialOpened, subject, Change::default(), None);
        }
        queue_list::with_figures(self, queue).await
    }
}
