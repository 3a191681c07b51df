//! Verifying a store: the file, and the product's own invariants.

use crate::store::folder::off_thread;
use crate::store::prelude::*;
use crate::store::{attachment_files, copies};

/// What is wrong, and a query for the cases of it.
const INVARIANTS: &[(&str, &str)] = &[
    (
        "Figures differ from the rows, in queues",
        "SELECT DISTINCT queue_id FROM (
             SELECT queue_id, block, status, exception_kind, revision, manual, rows - gone AS n FROM tallies
             UNION ALL
             SELECT queue_id, arrival / 16384, status, coalesce(exception_kind, ''), revision, manual, -count(*)
             FROM tries GROUP BY 1, 2, 3, 4, 5, 6)
         GROUP BY queue_id, block, status, exception_kind, revision, manual HAVING sum(n) <> 0",
    ),
    (
        "The ledger does not add up to the backlog, in queues",
        "SELECT queue_id FROM (
             SELECT queue_id, received + reopened - done_by_agents - done_by_hand - failed - removed AS n FROM ledger
             UNION ALL SELECT queue_id, -rows FROM tallies
             WHERE status IN ('new', 'in_progress') AND queue_id IN (SELECT id FROM queues WHERE deleted IS NULL))
         GROUP BY queue_id HAVING sum(n) <> 0",
    ),
    (
        "Counts of where the cases are differ from the rows, in uploads",
        "SELECT DISTINCT upload_id FROM (
             SELECT upload_id, queue_id, status, decision, passed_on, is_first, items - gone AS n FROM case_tallies
             UNION ALL SELECT c.upload_id, s.queue_id, status, coalesce(s.decision, ''), passed_on, s.id = c.id, -1
             FROM stages s CROSS JOIN items c ON c.id = s.case_id WHERE c.upload_id NOT NULL AND NOT removed)
         GROUP BY upload_id, queue_id, status, decision, passed_on, is_first HAVING sum(n) <> 0",
    ),
    (
        "The case is not that of a success which passed it on, for items",
        "SELECT i.id FROM items i LEFT JOIN items p ON p.id = i.parent_id AND i.link <> 'cloned'
         LEFT JOIN tries t ON t.id = p.try_id
         WHERE i.case_id <> coalesce(p.case_id, i.id) OR coalesce(status_before_removal, status) <> 'successful'",
    ),
    (
        "The current try is missing or is another, of items",
        "SELECT i.id FROM items i LEFT JOIN tries t ON t.id = try_id AND (t.item_id, t.queue_id) = (i.id, i.queue_id)
         WHERE (t.id IS NULL) = (last_status IS NULL)
         UNION SELECT item_id FROM tries t LEFT JOIN items i ON i.id = item_id
         WHERE i.id IS NULL OR try_id <> t.id AND status NOT IN ('retried', 'deleted')",
    ),
    (
        "A stopped case is waiting, in items",
        "SELECT id FROM stages WHERE stopped NOT NULL AND status = 'new' AND NOT removed",
    ),
    (
        "There is not exactly one holder, of items in progress",
        "SELECT id FROM tries i WHERE status = 'in_progress' AND NOT EXISTS (
         SELECT 1 FROM leases WHERE try_id = i.id AND lease = i.lease AND digest IS NULL)",
    ),
    (
        "A lock is held twice, by items",
        // A change of "Lock by" may give one key to items that were already in progress.
        "WITH holders AS MATERIALIZED (
             SELECT i.id, lock_folded, lock_is_own OR started > relocked_at AS started_with_key
             FROM tries i JOIN queues q ON q.id = queue_id WHERE status = 'in_progress' AND lock_folded IS NOT NULL)
         SELECT max(id) FROM holders WHERE started_with_key GROUP BY lock_folded HAVING count(*) > 1",
    ),
    (
        "Items wait behind a lock that is free, in queues",
        "SELECT DISTINCT queue_id FROM (
             SELECT DISTINCT lock_folded, queue_id, owner_id FROM tries WHERE status = 'new' AND ready_state = 'parked') parked
         WHERE NOT EXISTS (SELECT 1 FROM tries WHERE status = 'in_progress' AND lock_folded = parked.lock_folded)
           AND NOT EXISTS (SELECT 1 FROM tries INDEXED BY tries_wanting_locks
                           WHERE status = 'new' AND ready_state = 'ready' AND lock_folded = parked.lock_folded
                             AND queue_id = parked.queue_id AND owner_id IS parked.owner_id)",
    ),
    (
        "A unique reference is not held, by items",
        "SELECT i.id FROM items it CROSS JOIN tries i ON i.id = it.try_id
         WHERE i.queue_id IN (SELECT id FROM queues WHERE settings ->> 'unique_reference') AND status <> 'deleted'
           AND NOT EXISTS (
               SELECT 1 FROM taken_references t CROSS JOIN items holder ON holder.id = t.item_id
               WHERE t.queue_id = i.queue_id AND t.reference_folded = i.reference_folded
                 -- A case that was sent back shares it with its first visit.
                 AND holder.case_id = it.case_id)",
    ),
    (
        "An id is beyond the sequence or has no queue, among items",
        "SELECT id FROM tries
         WHERE max(id, arrival) >= (SELECT next_number FROM store) OR queue_id NOT IN (SELECT id FROM queues)",
    ),
];

const CASES_SHOWN: usize = 10;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Checked {
    /// None if the store is sound.
    pub faults: Vec<String>,
}

impl View {
    pub async fn check(&mut self) -> Result<Checked> {
        let mut faults = copies::file_faults(self.db().await?).await?;
        if !faults.is_empty() {
            return Ok(Checked { faults });
        }
        for (fault, sql) in INVARIANTS {
            let cases: Vec<i64> = self.values(*sql, ()).await?;
            if !cases.is_empty() {
                faults.push(format!("{fault} {:?}.", &cases[..cases.len().min(CASES_SHOWN)]));
            }
        }
        faults.extend(missing_attachments(self).await?);
        Ok(Checked { faults })
    }
}

/// Names the attachments whose file is missing or has the wrong size, if there are any.
pub(crate) async fn missing_attachments(view: &mut View) -> Result<Option<String>> {
    let mut contents: Vec<(String, i64)> =
        view.rows("SELECT DISTINCT digest, bytes FROM attachments", ()).await?;
    let folder = view.shared.folder.clone();
    let missing = off_thread(move || {
        contents.retain(|(digest, bytes)| !attachment_files::is_there(&folder, digest, *bytes));
        Ok(Vec::from_iter(contents.into_iter().map(|(digest, _)| digest)))
    });
    let missing = missing.await.map_err(Error::storage)?;
    let missing = attachment_files::still_named(&view.shared.folder, &missing).await?;
    let sql = r#"SELECT format('"%s" of item %d', name, try_id) FROM attachments
                 WHERE digest IN (SELECT value FROM json_each(?)) ORDER BY id"#;
    let names: Vec<String> = view.values(sql, [Json::of(&missing)]).await?;
    let shown = names[..names.len().min(CASES_SHOWN)].join(", ");
    let more = match names.len().saturating_sub(CASES_SHOWN) {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    Ok((!names.is_empty())
        .then(|| format!("The files of these attachments are missing or damaged: {shown}{more}.")))
}
