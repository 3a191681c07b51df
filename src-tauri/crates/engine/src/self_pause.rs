//! A queue that pauses itself when its agents keep meeting technical faults.

use crate::history::Change;
use crate::queue::QueueRow;
use crate::{Action, Actor, Exception, ExceptionKind, Result, Tx};

impl Tx {
    /// Counts a reported result. Any but an application exception ends the run of them.
    pub(crate) async fn count_result(
        &mut self,
        queue: &QueueRow,
        exception: Option<&Exception>,
    ) -> Result<()> {
        let fault = exception.filter(|exception| exception.kind == ExceptionKind::Application);
        let fault = fault.zip(queue.settings.pause_after_failures);
        let in_a_row = if fault.is_some() { queue.failures_in_a_row + 1 } else { 0 };
        if in_a_row == queue.failures_in_a_row {
            return Ok(());
        }
        let update = sqlx::query("UPDATE queues SET failures_in_a_row = ? WHERE id = ?");
        self.change_queue(update.bind(in_a_row).bind(queue.id)).await?;
        if let Some((last, _)) = fault.filter(|(_, most)| in_a_row >= *most && !queue.paused) {
            let why =
                format!("{in_a_row} application exceptions in a row. The last: {}", last.reason);
            self.pause_because(queue.id, &why).await?;
        }
        Ok(())
    }

    pub(crate) async fn pause_because(&mut self, queue_id: i64, why: &str) -> Result<()> {
        let update = sqlx::query("UPDATE queues SET paused = 1, paused_reason = ? WHERE id = ?");
        self.change_queue(update.bind(why).bind(queue_id)).await?;
        let actor = std::mem::replace(&mut self.actor, Actor::worktray());
        let (subject, change) =
            (crate::history::Subject::queue(queue_id), Change::of("paused", false, true));
        self.record(Action::QueuePaused, subject, change, Some(why));
        self.actor = actor;
        Ok(())
    }
}
