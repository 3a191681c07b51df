//! A queue that pauses itself when its agents keep meeting technical faults.

use crate::items::trial;
use crate::store::prelude::*;

/// Counts how a try ended. A fault is an application exception, or a try left Abandoned.
pub(super) async fn count_result(tx: &mut Tx, queue: &QueueRow, is_fault: bool) -> Result<()> {
    let most = queue.settings.pause_after_failures.filter(|_| is_fault);
    let in_a_row = most.map_or(0, |_| queue.failures_in_a_row + 1);
    if in_a_row == queue.failures_in_a_row {
        return Ok(());
    }
    let sql = "UPDATE queues SET failures_in_a_row = ? WHERE id = ?";
    queues::change(tx, sql, (in_a_row, queue.id)).await?;
    if most.is_some_and(|most| in_a_row >= most) && !queue.paused {
        // No exception's text: that belongs to its item, and must go when the item does.
        let tries =
            if in_a_row == 1 { "A try".into() } else { format!("{in_a_row} tries in a row") };
        let why = format!(
            "{tries} ended in an application exception or as Abandoned. Its transactions show the causes."
        );
        trial::set_paused(tx, queue.id, true, &why).await?;
        trial::allow(tx, queue.id).await?;
    }
    Ok(())
}
