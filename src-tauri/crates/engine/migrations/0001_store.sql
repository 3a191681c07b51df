-- Instants are milliseconds since 1970, UTC. JSON columns hold users' text as it came.

CREATE TABLE store (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    -- Item ids and arrival numbers come from this one sequence.
    next_number INTEGER NOT NULL,
    settings TEXT NOT NULL,
    hosting TEXT NOT NULL,
    backups TEXT NOT NULL,
    -- The last unclean stop, until somebody dismisses it.
    outage TEXT,
    -- Grow with each change to those tables, so that a process can tell when its copies are stale.
    queues_revision INTEGER NOT NULL,
    accounts_revision INTEGER NOT NULL
) STRICT;
INSERT INTO store VALUES (1, 1, '{}', '{}', '{}', NULL, 1, 1);

CREATE TABLE queues (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    name_folded TEXT NOT NULL,
    -- The built-in queue for one-off runs of processes.
    standard INTEGER NOT NULL,
    lock_timeout_minutes INTEGER AS (settings ->> 'lock_timeout_minutes') STORED,
    risk_sla_minutes INTEGER AS (settings ->> 'risk_sla_minutes') STORED,
    version INTEGER NOT NULL DEFAULT 1,
    paused INTEGER NOT NULL DEFAULT 0,
    -- Set when it was not a person who paused it.
    paused_reason TEXT,
    failures_in_a_row INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL,
    deleted INTEGER,
    erased TEXT CHECK (erased IN ('under way', 'done')),
    upload_choices TEXT,
    settings TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX queues_by_name ON queues (name_folded) WHERE deleted IS NULL;

-- One row per try. Its checks use OR: for a longer IN list SQLite builds a table at every write.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    queue_id INTEGER NOT NULL REFERENCES queues,
    -- The item's first try: id itself on a first try.
    first_id INTEGER NOT NULL,
    previous_id INTEGER,
    -- The try that stands for the item now.
    latest INTEGER NOT NULL DEFAULT 1,
    status TEXT NOT NULL CHECK (
        status = 'new' OR status = 'in_progress' OR status = 'successful' OR status = 'failed'
        OR status = 'abandoned' OR status = 'retried' OR status = 'deleted'),
    status_before_removal TEXT,
    version INTEGER NOT NULL DEFAULT 1,
    arrival INTEGER NOT NULL,
    -- 0 High, 1 Normal, 2 Low: the order of claims.
    priority INTEGER NOT NULL CHECK (priority BETWEEN 0 AND 2),
    deadline INTEGER,
    postpone INTEGER,
    -- Set until the postponement ends, which keeps the row out of the claim indexes.
    held INTEGER NOT NULL,
    reference TEXT,
    reference_folded TEXT,
    retry_number INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL,
    -- When it was last written, which dates its entries in the ledger.
    changed INTEGER NOT NULL,
    started INTEGER,
    ended INTEGER,
    agent TEXT,
    lease TEXT,
    lease_expires INTEGER,
    exception_kind TEXT CHECK (exception_kind IN ('application', 'business')),
    -- Groups failures that differ only in an id, number or date.
    cause TEXT,
    revision TEXT NOT NULL DEFAULT 'none',
    reviewer TEXT,
    work_done INTEGER NOT NULL DEFAULT 0,
    manual INTEGER NOT NULL DEFAULT 0,
    double_work INTEGER NOT NULL DEFAULT 0,
    -- Claimed, edited or moved since it arrived.
    touched INTEGER NOT NULL DEFAULT 0,
    -- The data is no longer what the last claim handed out.
    data_edited INTEGER NOT NULL DEFAULT 0,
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
    upload_id INTEGER,
    -- On a first try, its line in that upload.
    upload_line INTEGER,
    -- The queue that source_description names.
    source_queue_id INTEGER,
    source_kind TEXT NOT NULL,
    source_description TEXT NOT NULL,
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
CREATE INDEX items_ready ON items (queue_id, priority, arrival)
    WHERE status = 'new' AND held = 0;
CREATE INDEX items_ready_by_deadline ON items (queue_id, priority, deadline, arrival)
    WHERE status = 'new' AND held = 0 AND deadline IS NOT NULL;
CREATE INDEX items_ready_by_reference ON items (queue_id, reference_folded)
    WHERE status = 'new' AND held = 0 AND reference_folded IS NOT NULL;
CREATE INDEX items_held ON items (postpone, queue_id) WHERE status = 'new' AND held = 1;
CREATE INDEX items_leased ON items (lease_expires) WHERE status = 'in_progress';
CREATE INDEX items_holding_locks ON items (lock_folded)
    WHERE status = 'in_progress' AND lock_folded IS NOT NULL;
CREATE INDEX items_wanting_locks ON items (lock_folded, queue_id)
    WHERE status = 'new' AND lock_folded IS NOT NULL;
CREATE INDEX items_by_arrival ON items (queue_id, arrival);
CREATE INDEX items_by_status ON items (queue_id, status, arrival);
CREATE INDEX items_by_end ON items (queue_id, ended) WHERE ended IS NOT NULL;
CREATE INDEX items_deadlines ON items (queue_id, deadline)
    WHERE status IN ('new', 'in_progress') AND deadline IS NOT NULL;
CREATE INDEX items_double_work ON items (queue_id) WHERE double_work = 1;
CREATE INDEX items_later_tries ON items (first_id) WHERE first_id <> id;

-- Who holds each reference of a unique queue. It outlives the rows of a success.
CREATE TABLE taken_references (
    queue_id INTEGER NOT NULL,
    reference_folded TEXT NOT NULL,
    first_id INTEGER NOT NULL,
    PRIMARY KEY (queue_id, reference_folded)
) STRICT, WITHOUT ROWID;

-- What each lease reported, so that the same report again changes nothing.
CREATE TABLE reports (
    item_id INTEGER NOT NULL,
    lease TEXT NOT NULL,
    agent TEXT NOT NULL,
    -- Counts up with each claim of the item.
    item_version INTEGER NOT NULL,
    run_id INTEGER,
    digest TEXT,
    refused_digest TEXT,
    PRIMARY KEY (item_id, lease)
) STRICT, WITHOUT ROWID;

CREATE TABLE logs (
    item_id INTEGER NOT NULL,
    lease TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (item_id, lease)
) STRICT;

CREATE TABLE requests (
    agent TEXT NOT NULL,
    request_id TEXT NOT NULL,
    at INTEGER NOT NULL,
    digest TEXT NOT NULL,
    -- The item whose data the reply holds, or 0.
    item_id INTEGER NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (agent, request_id)
) STRICT;
CREATE INDEX requests_by_age ON requests (at);
CREATE INDEX requests_by_item ON requests (item_id);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    queue_id INTEGER,
    item_id INTEGER,
    first_id INTEGER,
    upload_id INTEGER,
    -- The account or process that it is about.
    subject TEXT,
    reason TEXT,
    before TEXT,
    after TEXT
) STRICT;
CREATE INDEX events_by_item ON events (first_id) WHERE first_id IS NOT NULL;
CREATE INDEX events_by_upload ON events (upload_id) WHERE upload_id IS NOT NULL;

CREATE TABLE uploads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue_id INTEGER NOT NULL REFERENCES queues,
    file_name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    actor TEXT NOT NULL,
    created INTEGER NOT NULL,
    strategy TEXT NOT NULL,
    state TEXT NOT NULL,
    rows INTEGER NOT NULL,
    last_line INTEGER NOT NULL DEFAULT 0,
    added INTEGER NOT NULL DEFAULT 0,
    rejected INTEGER NOT NULL DEFAULT 0,
    duplicates INTEGER NOT NULL DEFAULT 0,
    -- How the file was read: enough to resume it and to write it out again.
    reading TEXT NOT NULL
) STRICT;
CREATE INDEX uploads_by_file ON uploads (queue_id, fingerprint);
CREATE INDEX uploads_running ON uploads (id) WHERE state = 'running';

-- The file's rows as they came, for the rejects file and the result sheet.
CREATE TABLE upload_rows (
    upload_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    first_id INTEGER,
    problem_column TEXT,
    problem TEXT,
    cells TEXT NOT NULL,
    PRIMARY KEY (upload_id, line)
) STRICT, WITHOUT ROWID;

CREATE INDEX upload_rows_not_added ON upload_rows (upload_id) WHERE first_id IS NULL AND cells <> '[]';

-- Items of an All or Nothing upload, invisible until the whole file is accepted.
CREATE TABLE staged_batches (
    id INTEGER PRIMARY KEY,
    upload_id INTEGER NOT NULL,
    -- The id of the first; those of the others follow it.
    first_id INTEGER NOT NULL,
    items TEXT NOT NULL
) STRICT;

CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (item_id, name)
) STRICT;

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    name_folded TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('agent', 'person')),
    role TEXT NOT NULL,
    -- A JSON list, or null for every queue.
    queue_ids TEXT,
    -- The hash of a token or a password.
    secret TEXT NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    revoked INTEGER,
    last_seen INTEGER
) STRICT;
CREATE UNIQUE INDEX accounts_by_name ON accounts (name_folded) WHERE revoked IS NULL;

CREATE TABLE sign_in_guesses (
    name_folded TEXT PRIMARY KEY,
    guesses INTEGER NOT NULL,
    not_before INTEGER NOT NULL
) STRICT;

CREATE TABLE processes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    name_folded TEXT NOT NULL,
    stopped_reason TEXT,
    deleted INTEGER,
    definition TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX processes_by_name ON processes (name_folded) WHERE deleted IS NULL;

CREATE TABLE triggers (
    queue_id INTEGER PRIMARY KEY REFERENCES queues,
    process_id INTEGER NOT NULL REFERENCES processes,
    how TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    trouble TEXT,
    -- Robots in a row that took nothing, and when the next may start.
    idle_exits INTEGER NOT NULL DEFAULT 0,
    not_before INTEGER
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    process_id INTEGER NOT NULL,
    queue_id INTEGER NOT NULL,
    item_id INTEGER,
    -- A robot's token, which works until the run has ended.
    token_hash TEXT,
    claims INTEGER NOT NULL DEFAULT 0,
    winding_down INTEGER NOT NULL DEFAULT 0,
    started INTEGER NOT NULL,
    ended INTEGER,
    outcome TEXT,
    log TEXT
) STRICT;
CREATE INDEX runs_open ON runs (queue_id) WHERE ended IS NULL;

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY,
    queue_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    raised INTEGER NOT NULL,
    cleared INTEGER,
    announced INTEGER NOT NULL DEFAULT 0,
    seen INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX alerts_open ON alerts (queue_id, kind) WHERE cleared IS NULL;

-- Running counts, so that figures never scan the items. Triggers only keep these books.
CREATE TABLE tallies (
    queue_id INTEGER NOT NULL,
    -- arrival / 16384. Counting by block lets a list skip to any page.
    block INTEGER NOT NULL,
    status TEXT NOT NULL,
    exception_kind TEXT NOT NULL,
    revision TEXT NOT NULL,
    manual INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    millis INTEGER NOT NULL,
    -- How many of the rows were removed automatically. They stay in the figures.
    gone INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (queue_id, block, status, exception_kind, revision, manual)
) STRICT, WITHOUT ROWID;

-- Counts items rather than tries: each by the status of its latest try.
CREATE TABLE upload_tallies (
    upload_id INTEGER NOT NULL,
    status TEXT NOT NULL,
    items INTEGER NOT NULL,
    gone INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (upload_id, status)
) STRICT, WITHOUT ROWID;

-- An upload keeps these books, and the ledger, once for each of its batches.
CREATE TRIGGER tally_insert AFTER INSERT ON items WHEN new.upload_line IS NULL BEGIN
    INSERT INTO tallies (queue_id, block, status, exception_kind, revision, manual, rows, millis)
    VALUES (new.queue_id, new.arrival / 16384, new.status, coalesce(new.exception_kind, ''),
            new.revision, new.manual, 1, coalesce(new.ended - new.started, 0))
    ON CONFLICT DO UPDATE SET rows = rows + 1, millis = millis + excluded.millis;
    INSERT INTO upload_tallies (upload_id, status, items)
    SELECT new.upload_id, new.status, 1 WHERE new.upload_id IS NOT NULL AND new.latest
    ON CONFLICT DO UPDATE SET items = items + 1;
END;

CREATE TRIGGER tally_update
AFTER UPDATE OF queue_id, arrival, status, exception_kind, revision, manual, started, ended, latest ON items
BEGIN
    INSERT INTO tallies (queue_id, block, status, exception_kind, revision, manual, rows, millis)
    VALUES (old.queue_id, old.arrival / 16384, old.status, coalesce(old.exception_kind, ''),
            old.revision, old.manual, -1, coalesce(old.started - old.ended, 0)),
           (new.queue_id, new.arrival / 16384, new.status, coalesce(new.exception_kind, ''),
            new.revision, new.manual, 1, coalesce(new.ended - new.started, 0))
    ON CONFLICT DO UPDATE SET rows = rows + excluded.rows, millis = millis + excluded.millis;
    UPDATE upload_tallies SET items = items - 1
    WHERE upload_id = old.upload_id AND status = old.status AND old.latest;
    INSERT INTO upload_tallies (upload_id, status, items)
    SELECT new.upload_id, new.status, 1 WHERE new.upload_id IS NOT NULL AND new.latest
    ON CONFLICT DO UPDATE SET items = items + 1;
END;

-- What happened in each minute, for charts and reports. `Movements` explains the columns.
CREATE TABLE ledger (
    queue_id INTEGER NOT NULL,
    minute INTEGER NOT NULL,
    received INTEGER NOT NULL DEFAULT 0,
    done_by_agents INTEGER NOT NULL DEFAULT 0,
    done_by_hand INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
    reopened INTEGER NOT NULL DEFAULT 0,
    with_deadline INTEGER NOT NULL DEFAULT 0,
    on_time INTEGER NOT NULL DEFAULT 0,
    app_exceptions INTEGER NOT NULL DEFAULT 0,
    biz_exceptions INTEGER NOT NULL DEFAULT 0,
    app_timed INTEGER NOT NULL DEFAULT 0,
    success_millis INTEGER NOT NULL DEFAULT 0,
    app_millis INTEGER NOT NULL DEFAULT 0,
    biz_millis INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (queue_id, minute)
) STRICT, WITHOUT ROWID;
-- Older minutes are folded into the first of their quarter of an hour.
CREATE INDEX ledger_unfolded ON ledger (minute) WHERE minute % 15 <> 0;

CREATE TRIGGER ledger_arrival AFTER INSERT ON items
WHEN new.first_id = new.id AND new.upload_line IS NULL
BEGIN
    INSERT INTO ledger (queue_id, minute, received) VALUES (new.queue_id, new.changed / 60000, 1)
    ON CONFLICT DO UPDATE SET received = received + 1;
END;

CREATE TRIGGER ledger_move AFTER UPDATE OF queue_id ON items WHEN old.queue_id <> new.queue_id BEGIN
    INSERT INTO ledger (queue_id, minute, received, removed)
    VALUES (old.queue_id, new.changed / 60000, 0, 1), (new.queue_id, new.changed / 60000, 1, 0)
    ON CONFLICT DO UPDATE SET received = received + excluded.received, removed = removed + excluded.removed;
END;

-- A Retried row leaves its item in the backlog, with the next try.
CREATE TRIGGER ledger_outcome AFTER UPDATE OF status ON items
WHEN old.status <> new.status
    AND NOT (old.status IN ('new', 'in_progress') AND new.status IN ('new', 'in_progress'))
BEGIN
    INSERT INTO ledger
    SELECT new.queue_id, new.changed / 60000, 0,
        done AND NOT new.manual,
        done AND new.manual,
        old.status IN ('new', 'in_progress') AND new.status IN ('failed', 'abandoned'),
        old.status = 'new' AND new.status = 'deleted' AND new.latest,
        old.status IN ('failed', 'abandoned') AND new.status <> 'deleted'
            OR old.status = 'deleted' AND new.status = 'new',
        done AND new.deadline IS NOT NULL,
        done AND coalesce(new.ended <= new.deadline, 0),
        raised IS 'application',
        raised IS 'business',
        raised IS 'application' AND new.started IS NOT NULL,
        iif(done AND NOT new.manual, millis, 0),
        iif(raised IS 'application', millis, 0),
        iif(raised IS 'business', millis, 0)
    FROM (SELECT new.status = 'successful' AND old.status <> 'deleted' AS done,
                 iif(old.exception_kind IS NULL, new.exception_kind, NULL) AS raised,
                 coalesce(new.ended - new.started, 0) AS millis)
    WHERE 1
    ON CONFLICT DO UPDATE SET
        done_by_agents = done_by_agents + excluded.done_by_agents,
        done_by_hand = done_by_hand + excluded.done_by_hand,
        failed = failed + excluded.failed,
        removed = removed + excluded.removed,
        reopened = reopened + excluded.reopened,
        with_deadline = with_deadline + excluded.with_deadline,
        on_time = on_time + excluded.on_time,
        app_exceptions = app_exceptions + excluded.app_exceptions,
        biz_exceptions = biz_exceptions + excluded.biz_exceptions,
        app_timed = app_timed + excluded.app_timed,
        success_millis = success_millis + excluded.success_millis,
        app_millis = app_millis + excluded.app_millis,
        biz_millis = biz_millis + excluded.biz_millis;
END;

CREATE TRIGGER queue_changed AFTER UPDATE ON queues BEGIN
    UPDATE store SET queues_revision = queues_revision + 1;
END;

CREATE TRIGGER rights_changed AFTER UPDATE OF role, queue_ids, revoked ON accounts BEGIN
    UPDATE store SET accounts_revision = accounts_revision + 1;
END;
