//! Where the cases of an upload are now, from the running counts.

use crate::model::item::Place;
use crate::store::lineage;
use crate::store::prelude::*;

#[derive(sqlx::FromRow)]
struct Counted {
    queue_id: i64,
    queue: String,
    status: Status,
    decision: Option<String>,
    cases: i64,
}

pub(super) async fn of_upload(view: &mut View, upload_id: i64) -> Result<Vec<Place>> {
    let sql = "SELECT queue_id, q.name || iif(q.deleted IS NULL, '', ' (deleted)') AS queue, status,
                      iif(status = 'successful', nullif(decision, ''), NULL) AS decision, sum(items) AS cases
               FROM case_tallies CROSS JOIN queues q ON q.id = queue_id WHERE upload_id = ?1 AND NOT passed_on
               GROUP BY queue_id, status, decision HAVING sum(items) > 0
               ORDER BY queue_id <> (SELECT queue_id FROM uploads WHERE id = ?1), queue_id,
                        instr('new in_progress failed abandoned successful deleted', status)";
    let counts: Vec<Counted> = view.rows(sql, [upload_id]).await?;
    let places = counts.into_iter().map(|Counted { queue_id, queue, status, decision, cases }| {
        (
            queue_id,
            Place { queue: Some(queue), status: Some(status), decision, stopped: None, cases },
        )
    });
    Ok(lineage::places(&view.actor, places))
}
