//! Writing into a backup's copy what the store that it replaces has done since.
//!
//! In these statements `main` is the copy and `old` the replaced store, which is only read. An item is
//! known by its key, which it keeps when it is added or passed on again. So the rows of an earlier
//! restore that are still open join those of this one.

use std::path::Path;

use sqlx::{Connection, SqliteConnection};

use crate::store::prelude::*;
use crate::store::tables::makers::{MAKER, MAKES_ANYWHERE, MAKES_ELSEWHERE};
use crate::store::tables::undone::{BLANK_ERASED, KEEP_MAKERS};
use crate::upkeep::restore::kept;
use crate::upkeep::restore::notice::Gap;

/// SQLite's result code.
const DISK_FULL: &str = "13";

/// Events are only ever appended, so the two stores are the same up to the first that differs.
const FIRST_UNSHARED: &str = "
    SELECT coalesce((SELECT id FROM old.events e WHERE NOT EXISTS (
                         SELECT 1 FROM main.events b WHERE (b.id, b.at, b.actor, b.action) = (e.id, e.at, e.actor, e.action))
                     ORDER BY id LIMIT 1), 1 << 62),
           (SELECT min(id) FROM old.events), EXISTS (SELECT 1 FROM main.events)";

/// A row that was closed without an item is open again if this backup has the item.
const CARRY_OVER: &str = "
    CREATE TEMP TABLE carried AS SELECT * FROM old.undone ORDER BY id;
    UPDATE carried SET resolution = NULL, resolved_by = NULL, resolved_at = NULL
    WHERE kind = 'missing' AND key IN (SELECT key FROM main.items);
    UPDATE carried SET id = NULL;
    INSERT OR REPLACE INTO main.undone SELECT * FROM carried ORDER BY rowid;
    INSERT OR IGNORE INTO main.undone_events SELECT * FROM old.undone_events;
    INSERT OR IGNORE INTO main.undone_makers SELECT * FROM old.undone_makers;";

/// `?1` is the first event since, and `?2` the actions that do not go back. An upload's rows have no
/// events of their own, and an earlier format kept no key of a removed item.
const LIST: &str = concatcp!("
    CREATE TEMP TABLE queue_names (id INTEGER PRIMARY KEY, name, known_as);
    INSERT INTO queue_names SELECT id, name, json_array(id, created, name) FROM old.queues;

    CREATE TEMP TABLE changed (id INTEGER PRIMARY KEY, key, is_new);
    INSERT INTO changed
    SELECT it.id, coalesce(it.key, b.key, 'item ' || it.id), b.id IS NULL
    FROM old.items it LEFT JOIN main.items b ON b.id = it.id AND coalesce(b.key = it.key, ?3)
    WHERE b.id IS NULL OR it.id IN (
        SELECT item_id FROM old.events WHERE id >= ?1 AND action NOT IN ('undone_entry', 'undone_work'));

    INSERT OR IGNORE INTO main.undone_events
    SELECT c.key, e.id, at, actor, action, (SELECT name FROM queue_names WHERE id = e.queue_id), e.try_id, subject,
           reason, before, after
    FROM changed c CROSS JOIN old.items it ON it.id = c.id CROSS JOIN old.events e
        ON (e.item_id = it.id OR c.is_new AND e.upload_id = it.upload_id)
    WHERE iif(e.item_id IS NULL, action = 'uploaded', e.id >= ?1 AND action NOT IN ('undone_entry', 'undone_work'));

    WITH RECURSIVE line (key, id, is_own, is_new) AS (
        SELECT key, id, 1, is_new FROM changed
        UNION ALL SELECT line.key, parent_id, 0, 1 FROM line CROSS JOIN old.items USING (id) WHERE is_new AND parent_id NOT NULL)
    INSERT OR IGNORE INTO main.undone_makers
    SELECT line.key, ", MAKER, ", iif(", MAKES_ANYWHERE, ", 'undone_entry', 'undone_work'),
           coalesce((SELECT known_as FROM queue_names WHERE id = e.queue_id), '[]'), is_own, max(e.at)
    FROM line CROSS JOIN old.items it USING (id) CROSS JOIN old.events e ON (e.item_id = it.id OR e.upload_id = it.upload_id)
    WHERE (is_new OR e.id >= ?1) AND (", MAKES_ANYWHERE, " OR ", MAKES_ELSEWHERE, ") GROUP BY 1, 2, 3, 4, 5;

    INSERT INTO main.undone (key, kind, former_case, former_id, former_try_id, case_key, parent_key, link, source,
        first_in, last_in, reference, status, status_before_removal, stopped, decision, decision_reason, agent,
        exception_kind, trouble, work_done, revision, priority, deadline, postpone, from_history, lock_key, process,
        run_as, first_data, notes, data, output)
    SELECT c.key, 'missing', it.case_id, it.id, it.try_id,
        coalesce((SELECT key FROM changed WHERE id = it.case_id), (SELECT key FROM old.items WHERE id = it.case_id), c.key),
        iif(link = 'cloned', NULL, (SELECT key FROM changed WHERE id = it.parent_id)), link,
        iif(it.upload_id IS NULL, NULL, source_description),
        (SELECT known_as FROM queue_names WHERE id = coalesce(
            first.queue_id, (SELECT queue_id FROM old.uploads WHERE id = it.upload_id), it.queue_id)),
        (SELECT known_as FROM queue_names WHERE id = it.queue_id),
        reference, coalesce(t.status, last_status), status_before_removal, stopped, decision, decision_reason,
        coalesce(agent, (SELECT actor FROM old.events WHERE item_id = it.id AND action IN ('completed', 'done_by_hand'))),
        exception_kind, coalesce(exception_reason, abandoned_reason), coalesce(work_done, 0), revision, priority,
        deadline, postpone, coalesce(from_history, 0), iif(lock_is_own, lock_key, NULL),
        (SELECT name FROM old.processes WHERE id = process_id), run_as,
        iif(link = 'added' OR link = 'passed', first.after -> 'data', NULL), it.notes, data, output
    FROM changed c CROSS JOIN old.items it ON it.id = c.id LEFT JOIN old.tries t ON t.id = it.try_id
    LEFT JOIN old.events first ON first.id = (SELECT min(id) FROM old.events WHERE item_id = it.id AND action = 'added')
    WHERE 1 ORDER BY c.id
    ON CONFLICT (key) DO UPDATE SET
        (former_try_id, last_in, status, status_before_removal, stopped, decision, decision_reason, agent, exception_kind,
         trouble, work_done, revision, priority, deadline, postpone, data, output, resolution, resolved_by, resolved_at) =
        (excluded.former_try_id, excluded.last_in, excluded.status, excluded.status_before_removal, excluded.stopped,
         excluded.decision, excluded.decision_reason, excluded.agent, excluded.exception_kind, excluded.trouble,
         excluded.work_done, excluded.revision, excluded.priority, excluded.deadline, excluded.postpone, excluded.data,
         excluded.output, NULL, NULL, NULL)
    -- An item that was still withheld says less than its row.
    WHERE excluded.status = 'successful' OR excluded.stopped NOT NULL
       OR NOT EXISTS (SELECT 1 FROM old.undone earlier WHERE earlier.key = excluded.key AND earlier.resolution IS NULL);

    CREATE TEMP TABLE other AS
    SELECT 'event ' || id || ' ' || at AS key, * FROM old.events
    WHERE id >= ?1 AND item_id IS NULL AND action NOT IN (SELECT value FROM json_each(?2)) AND action <> 'upload_ended';
    INSERT OR IGNORE INTO main.undone (key, kind, last_in)
    SELECT key, 'setup', (SELECT known_as FROM queue_names WHERE id = queue_id) FROM other ORDER BY id;
    -- A process's command or address may hold a secret, which a backup of this list would not seal.
    INSERT OR IGNORE INTO main.undone_events
    SELECT key, id, at, actor, action, (SELECT name FROM queue_names WHERE id = queue_id), NULL, subject, reason,
           json_remove(before, '$.target'), json_replace(after, '$.target', 'See the replaced store')
    FROM other;");

/// `present` is a store of the present format. Gives why the list may lack something.
pub(super) async fn write_list(copy: &mut SqliteConnection, present: &Path) -> Result<Option<Gap>> {
    let written = async {
        let escaped = present
            .to_string_lossy()
            .bytes()
            .map(|byte| format!("%{byte:02X}"))
            .collect::<String>();
        sqlx::query("ATTACH ? AS old")
            .bind(format!("file:{escaped}?mode=ro"))
            .execute(&mut *copy)
            .await?;
        // Apart, since a damaged store may still give one of the two.
        let mut carrying = copy.begin().await?;
        let carried = match sqlx::query(CARRY_OVER).execute(&mut *carrying).await {
            Ok(_) => carrying.commit().await,
            Err(error) => carrying.rollback().await.and(Err(error)),
        };
        let (since, first, has_history): (i64, Option<i64>, bool) =
            sqlx::query_as(FIRST_UNSHARED).fetch_one(&mut *copy).await?;
        let gap = match first {
            None if has_history => Some(Gap::Unused),
            Some(first) if has_history && first == since => Some(Gap::Unrelated),
            _ => None,
        };
        let mut listing = copy.begin().await?;
        let list = sqlx::query(LIST).bind(since).bind(kept::actions()).bind(gap.is_none());
        list.execute(&mut *listing).await?;
        listing.commit().await.and(carried).map(|()| gap)
    };
    written.await.or_else(|error: sqlx::Error| {
        // That is no fault of the replaced store, and to go on would withhold nothing.
        if error.as_database_error().and_then(|it| it.code()).is_some_and(|code| code == DISK_FULL)
        {
            return Err(Error::storage(format!("Nothing was restored: {error}")));
        }
        tracing::warn!("Could not read what the replaced store has done since the backup: {error}");
        Ok(Some(Gap::Damaged))
    })
}

/// Finds this store's item for each row. An upload that was under way in the backup gives its items
/// other keys when it is finished here.
const LINK: &str = "
    UPDATE undone SET item_id = NULL, case_id = NULL;
    UPDATE undone SET item_id = it.id FROM items it WHERE it.key = undone.key;
    UPDATE undone SET item_id = it.id FROM items it
    WHERE item_id IS NULL AND it.id = former_id AND (undone.key = 'item ' || it.id AND it.key IS NULL
        OR it.source_description = undone.source AND it.reference IS undone.reference
           AND undone.first_in ->> 1 = (SELECT created FROM queues WHERE id = it.queue_id));";

/// After an earlier restore, both stores may have passed a case on, each under a key of its own.
const LINK_PASSED_ON: &str = "
    UPDATE undone SET item_id = next.id FROM undone parent CROSS JOIN items next ON next.parent_id = parent.item_id
    WHERE undone.item_id IS NULL AND undone.link = 'passed' AND parent.key = undone.parent_key AND next.link = 'passed'
      AND NOT EXISTS (SELECT 1 FROM undone taken WHERE taken.item_id = next.id)";

/// What the backup itself has is no longer undone. Nobody need decide about an erased case that is not
/// here, or about automatic removal, which will come again.
const WITHHOLD: &str = concatcp!("
    DELETE FROM undone_events WHERE EXISTS (SELECT 1 FROM events e
        WHERE (e.id, e.at, e.actor, e.action) = (undone_events.id, undone_events.at, undone_events.actor, undone_events.action));
    DELETE FROM undone WHERE (item_id NOT NULL OR kind = 'setup') AND key NOT IN (SELECT key FROM undone_events);
    UPDATE undone SET kind = iif(item_id IS NULL, 'missing', 'changed') WHERE kind IN ('missing', 'changed');
    UPDATE undone SET reference_folded = reference_key(reference)
    WHERE kind IN ('missing', 'changed') AND (status <> 'deleted' OR status_before_removal = 'successful' OR work_done);
    UPDATE undone SET (former_case, case_id) = (whole.former_case, whole.case_id)
    FROM (SELECT case_key, min(former_case) AS former_case, min(it.case_id) AS case_id
          FROM undone LEFT JOIN items it ON it.id = item_id GROUP BY case_key) whole
    WHERE undone.case_key = whole.case_key;
    UPDATE undone SET case_id = it.case_id FROM items it WHERE it.id = item_id;

    UPDATE undone SET stopped = 'erased' WHERE case_key IN (SELECT case_key FROM undone WHERE stopped = 'erased');",
    BLANK_ERASED, "
    UPDATE undone SET resolution = 'close', resolved_by = ?1, resolved_at = ?2
    WHERE resolution IS NULL AND (kind = 'missing' AND stopped = 'erased' OR kind = 'changed' AND NOT EXISTS (
        SELECT 1 FROM undone_events WHERE key = undone.key AND action <> 'purged'));

    -- A parked row waits for a ready one to free its lock, and that one may be withheld now.
    UPDATE tries SET ready_state = iif(postpone > ?2, 'postponed', 'ready') WHERE ready_state IN ('withheld', 'parked');
    UPDATE tries SET ready_state = 'withheld' WHERE item_id IN (SELECT item_id FROM undone WHERE resolution IS NULL);",
    KEEP_MAKERS, " AND m.is_own ORDER BY m.at");

/// Joins the list to the restored store's items, and withholds those that it has open.
pub(super) async fn withhold(tx: &mut Tx) -> Result<()> {
    tx.execute(LINK, ()).await?;
    while tx.execute_counting(LINK_PASSED_ON, ()).await? > 0 {}
    tx.execute(WITHHOLD, (Actor::worktray().name, tx.now)).await
}
