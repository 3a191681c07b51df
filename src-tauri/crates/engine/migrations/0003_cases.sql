-- Each row that is put into `progress` tells whoever waits what percentage is done.
CREATE TEMP TABLE progress (percent INTEGER PRIMARY KEY);
INSERT INTO progress VALUES (0);

DROP TRIGGER tally_insert;
DROP TRIGGER tally_update;
DROP TRIGGER ledger_arrival;
DROP TRIGGER ledger_move;
DROP TRIGGER ledger_outcome;
DROP TRIGGER movement_outcome;
DROP TRIGGER movement_move;
DROP TRIGGER pace_kept;
DROP TRIGGER case_continued;
DROP TRIGGER case_continued_by_hand;
DROP TRIGGER case_moved;
DROP TRIGGER case_tally_update;
DROP TRIGGER lock_freed;
DROP TRIGGER owner_changed;
DROP TRIGGER owner_replaced;
DROP TRIGGER origin_purged;
DROP TRIGGER trials_end;
DROP VIEW case_tallied;

-- # Names

-- Everywhere, `item_id` is now a row of `items`, and `try_id` one of `tries`.
ALTER TABLE items RENAME TO old_items;
ALTER TABLE reports RENAME TO leases;
ALTER TABLE leases RENAME COLUMN item_id TO try_id;
ALTER TABLE leases RENAME COLUMN item_version TO try_version;
ALTER TABLE leases RENAME COLUMN at_window TO is_interactive;
ALTER TABLE logs RENAME COLUMN item_id TO try_id;
ALTER TABLE drafts RENAME COLUMN item_id TO try_id;
ALTER TABLE requests RENAME COLUMN item_id TO try_id;
ALTER TABLE runs RENAME COLUMN item_id TO try_id;
ALTER TABLE trials RENAME COLUMN item_id TO try_id;
ALTER TABLE ungrouped RENAME COLUMN item_id TO try_id;
ALTER TABLE schedules RENAME COLUMN settled TO handled_until;
ALTER TABLE events RENAME COLUMN item_id TO try_id;
ALTER TABLE events RENAME COLUMN first_id TO item_id;

-- Who holds each reference of a unique queue. It outlives the rows of a success. A reference has several
-- holders if its case came back, or if an earlier format let in two that only look the same.
ALTER TABLE taken_references RENAME TO old_references;
CREATE TABLE taken_references (
    queue_id INTEGER NOT NULL,
    reference_folded TEXT NOT NULL,
    item_id INTEGER NOT NULL,
    PRIMARY KEY (queue_id, reference_folded, item_id)
) STRICT, WITHOUT ROWID;
INSERT INTO taken_references SELECT queue_id, reference_key(reference_folded), first_id FROM old_references;
DROP TABLE old_references;

ALTER TABLE upload_rows RENAME COLUMN first_id TO item_id;
ALTER TABLE watches RENAME COLUMN sight TO status;
ALTER TABLE arrivals RENAME TO watched_files;

DROP INDEX reports_by_run;
CREATE INDEX leases_by_run ON leases (run_id, digest) WHERE run_id IS NOT NULL;
DROP INDEX arrivals_by_time;
DROP INDEX arrivals_by_upload;
DROP INDEX arrivals_unfiled;
DROP INDEX arrivals_in_problem;
DROP INDEX arrivals_unsettled;
DROP INDEX arrivals_unanswered;
CREATE INDEX watched_files_by_time ON watched_files (queue_id, arrived);
CREATE INDEX watched_files_by_upload ON watched_files (upload_id);
CREATE INDEX watched_files_unfiled ON watched_files (folder) WHERE NOT filed;
CREATE INDEX watched_files_in_problem ON watched_files (folder) WHERE tray = 'problem';
CREATE INDEX watched_files_unresolved ON watched_files (queue_id) WHERE problem IS NOT NULL OR has_rejects;
CREATE INDEX watched_files_unanswered ON watched_files (folder) WHERE state = 'added' AND NOT answered;

-- # Items

-- A case's stay in one queue. These rows are never deleted. A case is its first item and all that follow from it.
CREATE TABLE items (
    -- That of its first try.
    id INTEGER PRIMARY KEY,
    -- The case's first item: id itself on that one.
    case_id INTEGER NOT NULL,
    -- The item that it was made from, and how: 'passed' by its queue, 'added' with a result, or 'cloned'.
    parent_id INTEGER,
    link TEXT,
    -- The try that stands for it now, and that try's queue.
    try_id INTEGER NOT NULL,
    queue_id INTEGER NOT NULL,
    -- Null only if an earlier format had removed the item.
    key TEXT,
    reference TEXT,
    -- The row that an uploaded item came from.
    upload_id INTEGER,
    upload_line INTEGER,
    -- Somebody has edited or moved it. Withdrawing its upload then leaves it waiting.
    adjusted INTEGER NOT NULL DEFAULT 0,
    -- Why it goes no further: 'withdrawn', 'deleted' or 'erased'.
    stopped TEXT,
    decision TEXT,
    -- Set with a decision, and when its try is removed.
    ended INTEGER,
    -- Once its try has been removed, the status that it had.
    last_status TEXT,
    -- Its comments and attachments have outlived its tries, for the later items of the case.
    keeps_notes INTEGER NOT NULL DEFAULT 0,
    erased TEXT CHECK (erased IS NULL OR erased = 'under way' OR erased = 'done'),
    source_kind TEXT NOT NULL,
    -- For display only.
    source_description TEXT NOT NULL,
    decision_reason TEXT,
    -- What it brings along for whoever works it: a decision, and changes to protected and guarded fields.
    notes TEXT,
    CHECK ((parent_id IS NULL) = (link IS NULL))
) STRICT;

CREATE TEMP TABLE purged (try_id INTEGER PRIMARY KEY, item_id INTEGER, event_id, queue_id, reference, status);
INSERT OR REPLACE INTO purged
SELECT try_id, item_id, id, queue_id, subject, after ->> 'status' FROM events WHERE action = 'purged';
CREATE TEMP VIEW item_of_try AS
SELECT id AS try_id, first_id AS item_id FROM old_items
UNION ALL SELECT try_id, item_id FROM purged;
INSERT INTO progress VALUES (4);

INSERT INTO items (id, case_id, parent_id, link, try_id, queue_id, key, reference, upload_id, upload_line,
                   adjusted, decision, ended, source_kind, source_description, decision_reason, notes)
SELECT first_id, coalesce(case_id, first_id), parent, iif(parent IS NULL, NULL, coalesce(link, 'passed')),
    id, queue_id, key, reference, upload_id, (SELECT upload_line FROM old_items WHERE id = i.first_id),
    iif(id = first_id AND NOT touched, 0, EXISTS (
        SELECT 1 FROM events WHERE item_id = i.first_id AND action IN ('edited', 'moved'))),
    decision, iif(decision IS NULL, NULL, ended), source_kind, source_description,
    iif(decision IS NULL, NULL, (
        SELECT reason FROM events
        WHERE item_id = i.first_id AND try_id = i.id AND action IN ('completed', 'done_by_hand'))),
    notes
FROM (SELECT i.*, o.link, o.notes,
             coalesce(o.from_id, (SELECT item_id FROM item_of_try WHERE try_id = i.parent_id)) AS parent
      FROM old_items i LEFT JOIN origins o USING (first_id) WHERE latest) i;
INSERT INTO progress VALUES (14);

-- History tells of those that were removed. An item's last try was removed last.
INSERT OR IGNORE INTO items (id, case_id, parent_id, link, try_id, queue_id, key, reference, decision, ended,
                             last_status, keeps_notes, source_kind, source_description)
SELECT item_id, coalesce(case_id, item_id), parent, iif(parent IS NULL, NULL, coalesce(link, 'passed')),
    try_id, queue_id, key, reference, decision, ended, coalesce(status, 'successful'),
    EXISTS (SELECT 1 FROM removed_tries WHERE first_id = p.item_id AND keeps_notes),
    coalesce(source_kind, iif(parent IS NULL, 'agent', 'item')), coalesce(source_description, '')
FROM (SELECT p.*, r.case_id, r.decision, r.ended, o.link, first.key, first.source_kind, first.source_description,
             coalesce(o.from_id, (SELECT item_id FROM item_of_try WHERE try_id = r.parent_id)) AS parent
      FROM purged p LEFT JOIN removed_tries r ON r.id = p.try_id LEFT JOIN origins o ON o.first_id = p.item_id
      LEFT JOIN old_items first ON first.id = p.item_id) p
ORDER BY item_id, event_id DESC;
UPDATE items SET (upload_id, upload_line, source_kind) = (r.upload_id, r.line, 'upload')
FROM upload_rows r WHERE items.id = r.item_id AND items.upload_line IS NULL;
-- Erasing a queue took its uploads' rows, but not what the later items knew.
UPDATE items SET upload_id = later.case_upload_id
FROM (SELECT case_id, case_upload_id FROM old_items WHERE case_id IS NOT NULL AND case_upload_id IS NOT NULL) later
WHERE items.id = later.case_id AND items.upload_id IS NULL;

-- The reference is the item's alone now, so that erasing it there erases it everywhere.
UPDATE events SET subject = NULL WHERE item_id IS NOT NULL AND subject IS NOT NULL;
CREATE INDEX events_of_queue_deletions ON events (queue_id) WHERE action = 'queue_deleted' OR action = 'queue_restored';
INSERT INTO progress VALUES (22);

-- # Tries

-- Each time that an item came into a queue's backlog, for the items whose own row does not say it all.
CREATE TEMP TABLE entries (item_id INTEGER, queue_id INTEGER, n INTEGER, at, kind,
                           PRIMARY KEY (item_id, queue_id, n)) WITHOUT ROWID;
INSERT INTO entries
SELECT first_id, queue_id, row_number() OVER (PARTITION BY first_id, queue_id ORDER BY at, kind), at, kind
FROM (SELECT first_id, queue_id, at, kind FROM movements WHERE first_id NOT NULL AND kind IN ('received', 'reopened')
      UNION ALL SELECT id, queue_id, created, 'received' FROM old_items
      WHERE id IN (SELECT first_id FROM movements) AND NOT from_history);

-- One attempt at an item. Its checks use OR: for a longer IN list SQLite builds a table at every write.
CREATE TABLE tries (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL,
    queue_id INTEGER NOT NULL REFERENCES queues,
    previous_id INTEGER,
    status TEXT NOT NULL CHECK (
        status = 'new' OR status = 'in_progress' OR status = 'successful' OR status = 'failed'
        OR status = 'abandoned' OR status = 'retried' OR status = 'deleted'),
    status_before_removal TEXT,
    version INTEGER NOT NULL,
    arrival INTEGER NOT NULL,
    -- 0 High, 1 Normal, 2 Low: the order of claims.
    priority INTEGER NOT NULL CHECK (priority BETWEEN 0 AND 2),
    deadline INTEGER,
    -- A deadline that had passed when a person resubmitted the item, so that it no longer stops it.
    waived_deadline INTEGER,
    postpone INTEGER,
    -- Only a 'ready' row is in the indexes that claims walk. A 'parked' one waits behind a lock, and a
    -- 'withheld' one for its row of `undone`.
    ready_state TEXT NOT NULL CHECK (
        ready_state = 'ready' OR ready_state = 'postponed' OR ready_state = 'parked' OR ready_state = 'withheld'),
    -- The item's reference as a key, for claims and searches.
    reference_folded TEXT,
    retry_number INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    -- When and how its item last came into the backlog. See `backlog_spans`.
    entered INTEGER NOT NULL,
    entered_as TEXT NOT NULL,
    started INTEGER,
    ended INTEGER,
    agent TEXT,
    by_person INTEGER NOT NULL DEFAULT 0,
    -- The only account that may claim it. Later tries inherit it.
    owner_id INTEGER,
    lease TEXT,
    lease_expires INTEGER,
    exception_kind TEXT CHECK (exception_kind IN ('application', 'business')),
    -- Groups failures that differ only in an id, number or date.
    cause TEXT,
    revision TEXT NOT NULL,
    reviewer TEXT,
    -- The account that `reviewer` names, which a later one of the same name is not.
    reviewer_id INTEGER,
    work_done INTEGER NOT NULL DEFAULT 0,
    manual INTEGER NOT NULL DEFAULT 0,
    double_work INTEGER NOT NULL DEFAULT 0,
    -- Claimed, edited or moved since it arrived.
    touched INTEGER NOT NULL DEFAULT 0,
    -- The data is no longer what the last claim handed out.
    data_edited INTEGER NOT NULL DEFAULT 0,
    -- It came in finished, and was never in the backlog.
    from_history INTEGER NOT NULL DEFAULT 0,
    lock_key TEXT,
    lock_folded TEXT,
    -- The key came with the item, not from the queue's "Lock by".
    lock_is_own INTEGER NOT NULL DEFAULT 0,
    -- How often it has been resubmitted, which changes its idempotency key.
    round INTEGER NOT NULL DEFAULT 0,
    -- The time that the tries before it took.
    earlier_seconds INTEGER NOT NULL DEFAULT 0,
    process_id INTEGER,
    run_as TEXT,
    run_as_id INTEGER,
    progress TEXT,
    abandoned_reason TEXT,
    exception_reason TEXT,
    exception_details TEXT,
    -- Last, so that reading the columns above never walks their overflow pages.
    data TEXT NOT NULL,
    output TEXT,
    analytics TEXT,
    CHECK (status <> 'in_progress' OR (lease IS NOT NULL AND lease_expires IS NOT NULL)),
    CHECK (ended IS NOT NULL OR status = 'new' OR status = 'in_progress' OR status = 'deleted')
) STRICT;

INSERT INTO tries
SELECT i.id, first_id, i.queue_id, previous_id, status, status_before_removal, version, arrival, priority, deadline,
    waived_deadline, postpone, CASE held WHEN 0 THEN 'ready' WHEN 1 THEN 'postponed' ELSE 'parked' END,
    reference_key(reference_folded), retry_number, created, changed,
    coalesce(e.at, iif(i.id = first_id, NULL, (SELECT created FROM old_items WHERE id = i.first_id)), created),
    coalesce(e.kind, 'received'), started, ended, agent,
    manual OR agent NOT NULL AND NOT from_history AND coalesce(
        (SELECT kind = 'person' FROM accounts WHERE name = i.agent AND created <= i.changed ORDER BY id DESC),
        (SELECT is_interactive FROM leases WHERE try_id = i.id AND lease = i.lease), 0),
    owner_id, lease, lease_expires, exception_kind, cause, revision, reviewer, reviewer_id, work_done, manual,
    double_work, touched, data_edited, from_history, lock_key, lock_folded, lock_is_own, round, earlier_seconds,
    process_id, run_as, run_as_id, progress, abandoned_reason, exception_reason, exception_details,
    data, output, analytics
FROM old_items i LEFT JOIN entries e ON (e.item_id, e.queue_id) = (first_id, i.queue_id)
    AND e.n = (SELECT max(n) FROM entries WHERE (item_id, queue_id) = (first_id, i.queue_id));
INSERT INTO progress VALUES (40);

-- # Attachments

ALTER TABLE attachments RENAME TO old_attachments;
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- They belong to the item, and can outlive the try that added them.
    item_id INTEGER NOT NULL,
    try_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    -- The SHA-256 of its content, in hexadecimal, which names its file.
    digest TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    UNIQUE (item_id, try_id, name)
) STRICT;
INSERT INTO sqlite_sequence SELECT 'attachments', seq FROM sqlite_sequence WHERE name = 'old_attachments';
INSERT INTO attachments
SELECT id, coalesce((SELECT item_id FROM item_of_try WHERE try_id = a.item_id), a.item_id), a.item_id,
       name, actor, at, sha256(content), length(content)
FROM old_attachments a;
CREATE INDEX attachments_by_digest ON attachments (digest);
-- Contents that travel inside the database: in a backup that is one file, and through this migration.
-- Opening the store turns them into files.
CREATE TABLE carried_files (digest TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT;
INSERT OR IGNORE INTO carried_files SELECT digest, content FROM old_attachments JOIN attachments USING (id);
-- Files to delete unless an attachment names them, so that a kill leaves none behind.
CREATE TABLE discarded_files (digest TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
DROP TABLE old_attachments;
INSERT INTO progress VALUES (44);

DROP VIEW item_of_try;
DROP TABLE purged;
DROP TABLE origins;
DROP TABLE removed_tries;
DROP TABLE old_items;
INSERT INTO progress VALUES (58);

-- # Indexes

CREATE INDEX items_by_parent ON items (parent_id, link) WHERE parent_id IS NOT NULL;
CREATE INDEX events_of_later_tries ON events (try_id) WHERE action = 'retry_added';
CREATE INDEX items_decided ON items (queue_id, ended, decision) WHERE decision IS NOT NULL;
CREATE INDEX items_keeping_notes ON items (queue_id) WHERE keeps_notes = 1;
CREATE INDEX items_being_erased ON items (id) WHERE erased = 'under way';

-- Each item as it stands, whether or not its try is still there.
CREATE VIEW stages AS
SELECT i.id, case_id, parent_id, link, try_id, i.queue_id, key, reference, upload_id, adjusted, stopped, decision,
    keeps_notes, coalesce(t.status, last_status) AS status, coalesce(t.ended, i.ended) AS ended,
    exception_kind, coalesce(work_done, 0) AS work_done, t.id IS NULL AS removed, erased IS NOT NULL AS erased,
    coalesce(t.status IN ('new', 'in_progress', 'failed', 'abandoned') AND revision <> 'verified', 0) AS is_unfinished,
    EXISTS (SELECT 1 FROM items next WHERE next.parent_id = i.id AND next.link <> 'cloned') AS passed_on
FROM items i LEFT JOIN tries t ON t.id = i.try_id;
INSERT INTO progress VALUES (62);

-- Each owner's waiting rows, and those of nobody, are ranges of their own.
CREATE INDEX tries_ready ON tries (queue_id, priority, owner_id, arrival)
    WHERE status = 'new' AND ready_state = 'ready';
CREATE INDEX tries_ready_by_deadline ON tries (queue_id, owner_id, priority, deadline, arrival)
    WHERE status = 'new' AND ready_state = 'ready' AND deadline IS NOT NULL;
CREATE INDEX tries_ready_by_reference ON tries (queue_id, owner_id, reference_folded)
    WHERE status = 'new' AND ready_state <> 'postponed' AND ready_state <> 'withheld' AND reference_folded IS NOT NULL;
CREATE INDEX tries_by_postponement ON tries (postpone, queue_id) WHERE status = 'new' AND ready_state = 'postponed';
CREATE INDEX tries_postponed ON tries (queue_id, postpone) WHERE status = 'new' AND ready_state = 'postponed';
CREATE INDEX tries_parked ON tries (lock_folded, queue_id, owner_id, priority, arrival)
    WHERE status = 'new' AND ready_state = 'parked';
CREATE INDEX tries_parked_by_deadline ON tries (lock_folded, queue_id, owner_id, priority, deadline, arrival)
    WHERE status = 'new' AND ready_state = 'parked' AND deadline IS NOT NULL;
INSERT INTO progress VALUES (68);
CREATE INDEX tries_leased ON tries (lease_expires, changed) WHERE status = 'in_progress';
CREATE INDEX tries_holding_locks ON tries (lock_folded) WHERE status = 'in_progress' AND lock_folded IS NOT NULL;
CREATE INDEX tries_wanting_locks ON tries (lock_folded, queue_id, max(changed, coalesce(postpone, 0)))
    WHERE status = 'new' AND lock_folded IS NOT NULL;
CREATE INDEX tries_by_arrival ON tries (queue_id, arrival);
CREATE INDEX tries_by_status ON tries (queue_id, status, arrival);
CREATE INDEX tries_by_end ON tries (queue_id, ended) WHERE ended IS NOT NULL;
INSERT INTO progress VALUES (77);
CREATE INDEX tries_deadlines ON tries (queue_id, deadline)
    WHERE deadline IS NOT NULL AND ((status = 'new' OR status = 'in_progress' OR status = 'failed'
        OR status = 'abandoned') AND revision <> 'verified');
CREATE INDEX tries_stoppable ON tries (queue_id, deadline)
    WHERE status = 'new' AND deadline IS NOT NULL AND deadline IS NOT waived_deadline AND ready_state <> 'withheld';
CREATE INDEX tries_double_work ON tries (queue_id) WHERE double_work = 1;
CREATE INDEX tries_later_tries ON tries (item_id) WHERE item_id <> id;
CREATE INDEX tries_abandoned ON tries (queue_id, ended) WHERE abandoned_reason IS NOT NULL;
CREATE INDEX tries_with_cause ON tries (queue_id, ended) WHERE cause IS NOT NULL;
CREATE INDEX tries_with_analytics ON tries (queue_id, ended) WHERE analytics IS NOT NULL;
CREATE INDEX tries_owned ON tries (owner_id, status, queue_id) WHERE owner_id IS NOT NULL;
CREATE INDEX tries_to_review ON tries (reviewer_id, queue_id)
    WHERE reviewer_id IS NOT NULL AND revision = 'in_review' AND status <> 'deleted';
INSERT INTO progress VALUES (85);

-- # The books

-- Each time that an item was in a queue's backlog, from coming in to leaving. Both ends have the
-- same value, so money balances. A span that is still open is on its try.
CREATE TABLE backlog_spans (
    queue_id INTEGER NOT NULL,
    left_at INTEGER NOT NULL,
    -- The try that left, and the version that it had.
    try_id INTEGER NOT NULL,
    try_version INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    -- 'successful', 'failed', 'removed' or 'corrected'.
    left_as TEXT NOT NULL,
    entered INTEGER NOT NULL,
    -- 'received', 'reopened' or 'corrected'.
    entered_as TEXT NOT NULL,
    agent TEXT,
    by_person INTEGER NOT NULL,
    -- JSON. They are copied here just before the try's data changes or is removed, and null until then.
    amount TEXT,
    currency TEXT,
    PRIMARY KEY (queue_id, left_at, try_id, try_version)
) STRICT, WITHOUT ROWID;

INSERT INTO backlog_spans
SELECT x.queue_id, x.at, t.id, -x.n, t.item_id, x.kind, min(coalesce(e.at, x.at), x.at), coalesce(e.kind, 'received'),
       iif(x.kind = 'failed', agent, NULL), by_person, NULL, NULL
FROM (SELECT *, row_number() OVER (PARTITION BY first_id, queue_id ORDER BY at, rowid) AS n
      FROM movements WHERE kind IN ('failed', 'removed')) x
CROSS JOIN tries t ON t.id = x.item_id
LEFT JOIN entries e ON (e.item_id, e.queue_id, e.n) = (x.first_id, x.queue_id, x.n)
UNION ALL
SELECT queue_id, ended, id, 0, item_id, 'successful', min(entered, ended), entered_as, agent, by_person, NULL, NULL
FROM tries WHERE coalesce(status_before_removal, status) = 'successful' AND NOT from_history
ORDER BY 1, 2, 3, 4;
CREATE INDEX backlog_spans_by_try ON backlog_spans (try_id);
DROP TABLE entries;
DROP TABLE movements;
INSERT INTO progress VALUES (94);

-- What people claimed and completed counted as done by agents. It still counts towards the average time.
ALTER TABLE ledger ADD COLUMN success_timed INTEGER NOT NULL DEFAULT 0;
-- Corrections move only money. Counting them gives their minute a row, by which reports find their edges.
ALTER TABLE ledger ADD COLUMN corrected INTEGER NOT NULL DEFAULT 0;
UPDATE ledger SET success_timed = done_by_agents;
UPDATE ledger SET (done_by_agents, done_by_hand) =
    (max(done_by_agents - people.n, 0), done_by_hand + min(people.n, done_by_agents))
FROM (SELECT queue_id, count(*) AS n, coalesce(
          (SELECT minute FROM ledger WHERE queue_id = t.queue_id AND minute = ended / 60000 AND done_by_agents > 0),
          ended / 900000 * 15) AS minute
      FROM tries t WHERE by_person AND NOT manual AND coalesce(status_before_removal, status) = 'successful'
      GROUP BY 1, 3) people
WHERE (ledger.queue_id, ledger.minute) = (people.queue_id, people.minute);

-- A deleted queue has no backlog in the ledger, whatever was released into it afterwards.
INSERT INTO ledger (queue_id, minute, received)
SELECT id, deleted / 60000, backlog_set_aside - (
    SELECT coalesce(sum(rows), 0) FROM tallies WHERE queue_id = q.id AND status IN ('new', 'in_progress')) AS n
FROM queues q WHERE deleted IS NOT NULL AND n <> 0
ON CONFLICT DO UPDATE SET received = received + excluded.received;
ALTER TABLE queues DROP COLUMN backlog_set_aside;

-- `case_tallies` now counts every item of an upload's cases. `is_first` marks the upload's own.
INSERT INTO case_tallies
SELECT t.upload_id, u.queue_id, t.status, '', 0, 1, t.items - coalesce(sum(c.items), 0), t.gone - coalesce(sum(c.gone), 0)
FROM upload_tallies t CROSS JOIN uploads u ON u.id = t.upload_id
LEFT JOIN case_tallies c ON (c.upload_id, c.status, c.is_first) = (t.upload_id, t.status, 1)
GROUP BY t.upload_id, t.status
ON CONFLICT DO UPDATE SET items = items + excluded.items, gone = gone + excluded.gone;
DROP TABLE upload_tallies;

-- An item keeps its reference in each unique queue that it was moved out of.
CREATE TEMP TABLE moved AS
SELECT DISTINCT s.queue_id, t.reference_folded, i.id
FROM backlog_spans s CROSS JOIN items i ON i.id = s.item_id CROSS JOIN tries t ON t.id = i.try_id
WHERE left_as = 'removed' AND s.queue_id <> i.queue_id AND t.reference_folded NOT NULL
    AND (t.status <> 'deleted' OR t.status_before_removal = 'successful' OR t.work_done)
    AND s.queue_id IN (SELECT id FROM queues WHERE settings ->> 'unique_reference' AND erased IS NULL);
INSERT OR IGNORE INTO taken_references SELECT * FROM moved;
DROP TABLE moved;
INSERT INTO progress VALUES (96);

-- # Uploads

-- The latest withdrawal: who asked for it, the last line that it has dealt with, and how many items it has deleted.
ALTER TABLE uploads ADD COLUMN withdrawn_by TEXT;
ALTER TABLE uploads ADD COLUMN withdrawn_line INTEGER NOT NULL DEFAULT 0;
ALTER TABLE uploads ADD COLUMN withdrawn_items INTEGER NOT NULL DEFAULT 0;
UPDATE uploads SET (withdrawn_by, withdrawn_items) = (w.actor, w.removed) FROM withdrawals w WHERE w.upload_id = uploads.id;
DROP TABLE withdrawals;

-- Rows that a unique queue had already, just as they are.
ALTER TABLE uploads ADD COLUMN unchanged INTEGER NOT NULL DEFAULT 0;
-- The upload that ended its alert, which comes back if that is withdrawn.
ALTER TABLE watched_files ADD COLUMN fixed_by INTEGER;
CREATE INDEX watched_files_fixed ON watched_files (fixed_by) WHERE fixed_by IS NOT NULL;

-- A digest of each of an upload's rows, with its line.
CREATE TABLE row_digests (
    id INTEGER PRIMARY KEY,
    queue_id INTEGER NOT NULL,
    upload_id INTEGER NOT NULL,
    entries BLOB NOT NULL
) STRICT;
CREATE INDEX row_digests_by_queue ON row_digests (queue_id, upload_id);
-- Digests of its columns' names, of all its cells as they came, and of its references.
ALTER TABLE uploads ADD COLUMN names INTEGER;
ALTER TABLE uploads ADD COLUMN sheet_digest INTEGER;
ALTER TABLE uploads ADD COLUMN references_digest INTEGER;
-- In a unique queue, of the item as the row gave it.
ALTER TABLE upload_rows ADD COLUMN digest INTEGER;
-- The `row_digests` of earlier uploads are made from their cells, when their queue next gets a file.
ALTER TABLE uploads ADD COLUMN has_digests INTEGER NOT NULL DEFAULT 0;
CREATE INDEX uploads_without_digests ON uploads (queue_id) WHERE NOT has_digests;
DROP TABLE upload_samples;
ALTER TABLE uploads DROP COLUMN sample_bound;
ALTER TABLE uploads DROP COLUMN rows_fingerprint;
ALTER TABLE uploads DROP COLUMN lines_fingerprint;

-- The row as it first came, however many rejects files it has been through. Null on that row itself.
ALTER TABLE upload_rows ADD COLUMN original_upload INTEGER;
ALTER TABLE upload_rows ADD COLUMN original_line INTEGER;
WITH RECURSIVE earlier (upload_id, line, from_upload, from_line) AS (
    SELECT upload_id, line, fixes_upload, fixes_line FROM upload_rows WHERE fixes_upload IS NOT NULL
    UNION SELECT e.upload_id, e.line, r.fixes_upload, r.fixes_line
    FROM earlier e CROSS JOIN upload_rows r ON (r.upload_id, r.line) = (from_upload, from_line)
    WHERE r.fixes_upload IS NOT NULL)
UPDATE upload_rows SET (original_upload, original_line) = (first.from_upload, first.from_line)
FROM (SELECT upload_id, line, min(from_upload) AS from_upload, from_line FROM earlier GROUP BY 1, 2) first
WHERE (upload_rows.upload_id, upload_rows.line) = (first.upload_id, first.line);
CREATE INDEX upload_rows_by_original ON upload_rows (original_upload, original_line) WHERE original_upload IS NOT NULL;
CREATE INDEX upload_rows_resubmitting ON upload_rows (resubmitted_id) WHERE resubmitted_id IS NOT NULL;

-- Removal used to leave the rows that had resubmitted an item, or that an item was the fix of.
WITH RECURSIVE copies (upload_id, line) AS (
    SELECT r.upload_id, r.line FROM upload_rows r CROSS JOIN items i ON i.id = coalesce(r.item_id, r.resubmitted_id)
    WHERE (r.fixes_upload IS NOT NULL OR r.resubmitted_id IS NOT NULL) AND i.last_status IS NOT NULL
    UNION SELECT fixes_upload, fixes_line FROM copies CROSS JOIN upload_rows USING (upload_id, line)
    WHERE fixes_upload IS NOT NULL)
UPDATE upload_rows SET cells = '[]', problem = iif(problem IS NULL, NULL, 'Its data has been removed.')
WHERE (upload_id, line) IN copies;

-- A staged batch is a list of `UploadedItem`.
UPDATE staged_batches AS b SET items = (
    SELECT json_group_array(json_object(
        'line', value ->> 3,
        'item', json_object(
            'reference', value ->> 1,
            'priority', CASE value ->> 5 WHEN 0 THEN 'high' WHEN 2 THEN 'low' ELSE 'normal' END,
            'deadline', strftime('%Y-%m-%dT%H:%M:%fZ', (value ->> 6) / 1000.0, 'unixepoch'),
            'postpone', strftime('%Y-%m-%dT%H:%M:%fZ', (value ->> 7) / 1000.0, 'unixepoch'),
            'data', json(value ->> 4)),
        'past', json(iif(b.finished, json_set(value -> 10,
            '$.created', strftime('%Y-%m-%dT%H:%M:%fZ', (value ->> '$[10].created') / 1000.0, 'unixepoch'),
            '$.started', strftime('%Y-%m-%dT%H:%M:%fZ', (value ->> '$[10].started') / 1000.0, 'unixepoch'),
            '$.ended', strftime('%Y-%m-%dT%H:%M:%fZ', (value ->> '$[10].ended') / 1000.0, 'unixepoch'),
            '$.output', json(value ->> '$[10].output')), NULL)),
        'corrected', json((SELECT c.value -> 2 FROM json_each(b.corrections) c WHERE c.value ->> 0 = staged.key)))
        ORDER BY staged.key)
    FROM json_each(b.items) staged);
ALTER TABLE staged_batches DROP COLUMN finished;
ALTER TABLE staged_batches DROP COLUMN corrections;

-- # Conditions

-- A condition's text "1.125" has two readings now. It keeps the one that it had, as a JSON number.
CREATE TEMP TABLE two_ways AS SELECT '("op":"[a-z_]+","value":)" *(-?[1-9][0-9]{0,2}\.[0-9]{3}) *"' AS pattern;
UPDATE queues SET settings = regex_replace(settings, pattern, '$1$2') FROM two_ways WHERE settings REGEXP pattern;
UPDATE views SET filter = regex_replace(filter, pattern, '$1$2') FROM two_ways WHERE filter REGEXP pattern;
DROP TABLE two_ways;

-- # Settings

-- A queue that was saved without these keeps them off, whatever a new queue gets.
UPDATE queues SET settings = json_insert(settings, '$.pause_after_failures', NULL, '$.trial_every_minutes', NULL);

-- A queue that a control leads to goes on taking direct adds if it has had any, or watches a folder.
WITH RECURSIVE links (from_id, to_id, is_automatic) AS MATERIALIZED (
    SELECT id, next_queue_id, 1 FROM queues WHERE next_queue_id NOT NULL
    UNION SELECT q.id, value, 1 FROM queues q, json_each(route_ids) WHERE value NOT NULL
    UNION SELECT q.id, value, 0 FROM queues q, json_each(decision_ids) WHERE value NOT NULL),
feeders (control_id, id) AS (
    SELECT id, id FROM queues WHERE settings ->> 'different_person'
    UNION SELECT control_id, from_id FROM feeders JOIN links ON to_id = feeders.id AND is_automatic
        JOIN queues q ON q.id = from_id AND coalesce(json_array_length(decision_ids), 0) = 0),
onward (control_id, id) AS (
    SELECT id, id FROM queues WHERE settings ->> 'different_person'
    UNION SELECT control_id, to_id FROM onward JOIN links ON from_id = id WHERE (control_id, to_id) NOT IN feeders)
UPDATE queues SET settings = json_set(settings, '$.direct_adds', json('true'))
WHERE id IN (SELECT id FROM onward WHERE id <> control_id) AND id IN (
    SELECT queue_id FROM watches
    UNION SELECT queue_id FROM uploads WHERE added > 0
    UNION SELECT e.queue_id FROM items i CROSS JOIN events e ON e.item_id = i.id AND action = 'added'
    WHERE i.upload_id IS NULL AND (link IS NULL OR link = 'added'));

-- # The clock

-- See `ClockRecord`. A wait that began in the future makes the first commit see a clock that was set back.
ALTER TABLE store ADD COLUMN latest_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE store ADD COLUMN believed_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE store ADD COLUMN doubted_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE store ADD COLUMN doubted_millis INTEGER NOT NULL DEFAULT 0;
UPDATE store SET believed_time = at, doubted_time = at, latest_time = max(at, coalesce(
    (SELECT max(created) FROM tries WHERE status = 'new' AND ready_state = 'postponed'), 0))
FROM (SELECT at FROM events ORDER BY id DESC LIMIT 1);

-- # What a restore undid

-- An item as the replaced store last had it, or one change there to anything else.
CREATE TABLE undone (
    id INTEGER PRIMARY KEY,
    -- The item's own, which is the same in every store that has it.
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    -- The replaced store's ids. The list is in the order of its cases.
    former_case INTEGER NOT NULL DEFAULT 0,
    former_id INTEGER,
    former_try_id INTEGER,
    case_key TEXT,
    -- The row of the item that passed it on or added it, and which of the two.
    parent_key TEXT,
    link TEXT,
    -- This store's ids, once it has the item or its case.
    item_id INTEGER,
    case_id INTEGER,
    -- Null while the row is open.
    resolution TEXT,
    resolved_by TEXT,
    resolved_at INTEGER,
    -- The queues that it began and ended in, each as [id, created, name]: an id alone may be another queue's here.
    first_in TEXT,
    last_in TEXT,
    -- The file and line of an uploaded item.
    source TEXT,
    reference TEXT,
    -- An open row keeps it from any other case.
    reference_folded TEXT,
    status TEXT,
    status_before_removal TEXT,
    stopped TEXT,
    decision TEXT,
    decision_reason TEXT,
    agent TEXT,
    exception_kind TEXT,
    trouble TEXT,
    work_done INTEGER NOT NULL DEFAULT 0,
    revision TEXT,
    priority INTEGER,
    deadline INTEGER,
    postpone INTEGER,
    from_history INTEGER NOT NULL DEFAULT 0,
    lock_key TEXT,
    process TEXT,
    run_as TEXT,
    -- What it was passed on or added with.
    first_data TEXT,
    notes TEXT,
    data TEXT,
    output TEXT
) STRICT;
CREATE INDEX undone_in_order ON undone (former_case);
CREATE INDEX undone_open ON undone (former_case) WHERE resolution IS NULL;
CREATE INDEX undone_by_parent ON undone (parent_key) WHERE parent_key IS NOT NULL;
CREATE INDEX undone_by_item ON undone (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX undone_by_reference ON undone (reference_folded) WHERE reference_folded IS NOT NULL;
CREATE INDEX undone_by_case ON undone (case_id) WHERE case_id IS NOT NULL;

-- The replaced store's events of each row.
CREATE TABLE undone_events (
    key TEXT NOT NULL,
    id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    queue TEXT,
    try_id INTEGER,
    subject TEXT,
    reason TEXT,
    before TEXT,
    after TEXT,
    UNIQUE (key, id, at)
) STRICT;

-- Who had a hand in a row's item, or in one that it was made from. They become events once the item is here.
CREATE TABLE undone_makers (
    key TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    queue TEXT NOT NULL,
    is_own INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (key, actor, action, queue, is_own, at)
) STRICT, WITHOUT ROWID;

-- A notice that was not dismissed keeps the names that it had.
INSERT OR IGNORE INTO undone (key, kind, former_case, former_id, last_in, reference, status, decision)
SELECT 'named ' || (work.value ->> 'id'), 'named', work.value ->> 'id', work.value ->> 'id',
       json_array(NULL, NULL, work.value ->> 'queue'), work.value ->> 'reference', work.value ->> 'status',
       work.value ->> 'decision'
FROM store, json_each(restored, '$.missing') list, json_each(iif(list.type = 'array', list.value, '[]')) work
WHERE list.key IN ('worked', 'added', 'passed_on', 'deleted');
UPDATE store SET restored = json_set(json_remove(restored, '$.missing', '$.compared_with'),
    '$.gap', 'earlier_version', '$.accounts_without_queue', json('[]'), '$.notifiers_without_queue', json('[]'),
    '$.advice', (SELECT json_group_array(value) FROM json_each(json_array(
        'An earlier version made this restore. It withheld nothing, and kept only the names of up to 1,000 items '
            || 'of each kind. Deal with each by hand, and close its row.',
        iif(restored ->> '$.missing.is_partial',
            'The data to compare with was missing or unreadable. Check the other system for work since the backup.',
            NULL),
        iif(json_array_length(restored, '$.missing.worked') + json_array_length(restored, '$.missing.added')
                + json_array_length(restored, '$.missing.passed_on') + json_array_length(restored, '$.missing.deleted') > 0,
            format('Since the backup, %d items were worked on, %d added, %d passed on and %d deleted.',
                   restored ->> '$.missing.items_worked', restored ->> '$.missing.items_added',
                   restored ->> '$.missing.items_passed_on', restored ->> '$.missing.items_deleted'), NULL),
        (SELECT 'These queues came since: ' || group_concat(value, ', ') || '.' FROM json_each(restored, '$.missing.queues')),
        iif(restored ->> 'accounts_kept', NULL,
            'People and agents are the backup''s: revoke again what you have revoked since.'),
        iif(restored ->> 'settings_kept', NULL, 'Settings are the backup''s, with serving the network turned off.')))
        WHERE value NOT NULL) -> '$')
WHERE restored NOT NULL;

-- # Holds

-- After a restore or a recovery, nothing is handed out until an administrator releases the store.
ALTER TABLE store ADD COLUMN is_on_hold INTEGER NOT NULL DEFAULT 0;
UPDATE store SET is_on_hold = 1 WHERE EXISTS (SELECT 1 FROM queues WHERE just_restored)
    AND NOT EXISTS (SELECT 1 FROM queues WHERE NOT just_restored AND deleted IS NULL AND NOT standard);
ALTER TABLE queues DROP COLUMN just_restored;
-- What the recovery from the spare found, until the store is released.
ALTER TABLE store ADD COLUMN recovered TEXT;

INSERT INTO progress VALUES (99);
DROP TABLE progress;
