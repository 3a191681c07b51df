//! No statement that robots wait for may walk a large table.
//!
//! The statements are those that sqlx logs while the engine works, so none is a copy. Its log is one
//! for the whole process, which is why this is a program of its own.

use std::collections::BTreeSet;
use std::sync::Mutex;

use regex::Regex;
use serde_json::json;
use sqlx::{AssertSqlSafe, ConnectOptions, Row, SqliteConnection};
use tracing::span;
use worktray_engine::*;

#[allow(dead_code, unused_imports, unused_macros, reason = "the other tests use the rest")]
#[path = "engine/support.rs"]
mod support;
use support::*;

const LARGE_TABLES: &str = "items|tries|backlog_spans|events|leases|upload_rows";
/// Walking these is cheap: they hold only what is unfinished, or flagged for a person.
const SMALL_INDEXES: [&str; 5] = [
    "tries_leased",
    "tries_holding_locks",
    "tries_double_work",
    "items_being_erased",
    "items_keeping_notes",
];

/// This one runs on a reader, where it holds nobody up, and may walk the parked rows.
const SHORTLIST: &str =
    "INDEXED BY tries_parked WHERE status = 'new' AND ready_state = 'parked' AND queue_id";

/// A part of each statement that must have been met, so that the work below keeps reaching them.
const HOT: [(&str, &str); 29] = [
    ("what is due", "AS lock_times_out"),
    ("the front by deadline", "INDEXED BY tries_ready_by_deadline"),
    ("the newest at the front", "ORDER BY arrival DESC"),
    ("a claim by id", "FROM tries NOT INDEXED WHERE status = 'new'"),
    ("a claim by reference", "AND reference_folded BETWEEN ? AND ? ORDER BY"),
    ("a claim by a crowded prefix", SHORTLIST),
    ("a claim beside a running try", "worked.item_id = tries.item_id"),
    ("waking waiters", "SELECT w.key FROM json_each(?) w"),
    ("a claim's own rows", "AND owner_id = 0 + ?"),
    ("a claim with conditions", "SELECT try_id FROM events WHERE id >"),
    ("freeing an owner's work", "INDEXED BY tries_to_review"),
    ("parking", "SET ready_state = 'parked'"),
    ("unparking", "INDEXED BY tries_parked_by_deadline"),
    ("overdue items", "CROSS JOIN tries overdue"),
    ("lock timeouts", "SELECT w.id FROM queues q"),
    (
        "postponements",
        "INDEXED BY tries_by_postponement WHERE status = 'new' AND ready_state = 'postponed' AND postpone <=",
    ),
    ("one queue's postponements", "INDEXED BY tries_postponed"),
    ("leases that ran out", "AND lease_expires <= ?"),
    ("withdrawal", "WHERE status <> 'deleted' OR passed_on"),
    ("new lock keys", "SET lock_folded = keys.value"),
    ("tokens", "WHERE secret"),
    ("reports by lease", "taken_back_by FROM leases"),
    ("merged writes of items", "FROM jsonb_each(?) WHERE tries.id ="),
    ("merged writes of results", "FROM jsonb_each(?) WHERE leases.try_id ="),
    ("choosing what to purge", "WITH finished AS"),
    ("purging", "DELETE FROM tries WHERE"),
    ("the items that a person holds", "UNION SELECT try_id, lease FROM drafts"),
    ("uploads after a crash", "SELECT upload_id FROM staged_batches"),
    ("items in flight at a crash", "INDEXED BY tries_by_end WHERE queue_id IN"),
];

static LOGGED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

struct Listener;

impl tracing::Subscriber for Listener {
    fn enabled(&self, metadata: &tracing::Metadata<'_>) -> bool {
        metadata.target() == "sqlx::query"
    }

    fn event(&self, event: &tracing::Event<'_>) {
        event.record(&mut Listener);
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

impl tracing::field::Visit for Listener {
    fn record_str(&mut self, field: &tracing::field::Field, text: &str) {
        // A short statement comes only as the summary.
        if field.name() == "db.statement" || field.name() == "summary" && !text.ends_with('…') {
            LOGGED.lock().unwrap().insert(text.into());
        }
    }

    fn record_debug(&mut self, _: &tracing::field::Field, _: &dyn std::fmt::Debug) {}
}

async fn add_many(store: &Store, count: usize, item: serde_json::Value) {
    write_op!(store, add_bulk, {"queue": "Q", "items": vec![item; count]}).unwrap();
}

async fn change(store: &Store, changes: serde_json::Value) {
    long_op!(store, queue_update, {"queue": "Q", "changes": changes}).unwrap();
}

async fn claim_in_every_way(store: &Store) {
    add_many(store, 400, json!({"reference": "crowd"})).await;
    store.world.from_newest.store(true, std::sync::atomic::Ordering::SeqCst);
    for (mode, urgent_first) in [("lifo", true), ("random", true), ("fifo", false), ("fifo", true)]
    {
        change(store, json!({"mode": mode, "urgent_first": urgent_first})).await;
        let id = store.add(json!({"request_id": format!("{mode} {urgent_first}")})).await;
        store.add(json!({"reference": "one"})).await;
        for mut claim in [
            json!({"id": id}),
            json!({"reference": "one"}),
            json!({"reference_prefix": "c"}),
            json!({}),
        ] {
            claim["queue"] = json!("Q");
            let lease = store.claim_as_asked(claim).await.unwrap().lease.unwrap();
            report!(store, heartbeat, {"lease": lease}).unwrap();
            for _ in 0..2 {
                report!(store, complete, {"lease": lease}).unwrap();
            }
        }
    }
    let leases = [store.claim().await.unwrap().1, store.claim().await.unwrap().1];
    let (engine, actor) = (&store.engine, &store.actor);
    let gate = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    let inside = gate.clone();
    let holding_up = engine.write(actor, async move |_| {
        inside.wait().await;
        inside.wait().await;
        Ok(())
    });
    gate.wait().await;
    let in_one_commit = leases.map(|lease| {
        let result = Complete { lease: lease.clone(), ..Complete::default() };
        engine.write_to_report(actor, lease, async |tx| tx.complete(result).await?)
    });
    gate.wait().await;
    holding_up.await.unwrap();
    futures_util::future::try_join_all(in_one_commit).await.unwrap();
}

async fn wait_for_locks_and_time(store: &Store) {
    change(store, json!({"lock_timeout_minutes": 1, "max_retries": 1, "retry_abandoned": true}))
        .await;
    add_many(store, 3, json!({"lock_key": "a", "priority": "high"})).await;
    let (id, lease) = store.claim().await.unwrap();
    store.claim().await.unwrap();
    store.pass(60);
    store.claim().await.unwrap();
    store.pass(3_600);
    store.claim_as_asked(json!({"queue": "Q", "still_working": [id]})).await.unwrap();
    report!(store, heartbeat, {"lease": lease}).unwrap_err();
    add_many(store, 3_000, json!({"postpone": store.after(100)})).await;
    store.pass(100);
    store.claim().await.unwrap();
    change(store, json!({"lock_by": "reference"})).await;
}

async fn stop_at_the_deadline_and_hold_a_trial(store: &Store) {
    let settings = json!({"name": "R", "stop_at_deadline": true, "pause_after_failures": 1, "trial_every_minutes": 1});
    write_op!(store, queue_create, settings).unwrap();
    for deadline in [30, 900, 900] {
        store.add(json!({"queue": "R", "deadline": store.after(deadline)})).await;
    }
    for _ in 0..2 {
        store.pass(60);
        assert!(read_op!(store, queue_get, {"queue": "R"}).unwrap().figures.needs_attention > 0);
        store.fail(&store.claim_from("R").await.unwrap().1, "application").await;
    }
}

async fn work_as_a_robot_and_a_person(store: &Store) {
    let token = write_op!(store, agent_create, {"name": "A", "role": "worker"}).unwrap().token;
    for token in [&token, "unknown"] {
        let _ = store.engine.identify(&Actor::bearing(token)).await;
        let _ = store.engine.write(&Actor::bearing(token), async |_| Ok(())).await;
    }
    let id = store.add(json!({})).await;
    let (person, claim) = (
        Actor { is_interactive: true, ..Actor::named("P") },
        Claim { queue: "Q".into(), id: Some(id), ..Claim::default() },
    );
    store.engine.wait_to_claim(&claim).turn().await;
    store.engine.claim(&person, &claim, || false).await.unwrap();
    let mut view = store.engine.read(&person).await.unwrap();
    assert_eq!(view.held().await.unwrap().held.len(), 1);
    view.lease_get(ItemId { id }).await.unwrap();
}

async fn take_own_items(store: &Store) {
    change(store, json!({"specific_schema": {"properties": {"n": {"type": "number"}}}})).await;
    let id = store.add(json!({"data": {"n": 1}})).await;
    long_op!(store, item_assign, {"ids": [id], "to": "A"}).unwrap();
    let conditions = json!([{"field": "n", "op": "equals", "value": 2}]);
    for _ in 0..2 {
        store.claim_as_asked(json!({"queue": "Q", "where": conditions})).await.unwrap();
    }
    let claim = Claim { queue: "Q".into(), ..Claim::default() };
    store.engine.claim(&Actor::named("A"), &claim, || false).await.unwrap();
    write_op!(store, agent_revoke, {"name": "A"}).unwrap();
}

async fn clear_away_and_crash(store: &Store) {
    let id = store.upload("Q", &["x".into(), "y".into()]).await;
    store.engine.withdraw_upload(&store.actor, UploadId { id }, |_, _| {}).await.unwrap();
    change(store, json!({"remove_after_days": 1, "lock_timeout_minutes": null})).await;
    store.pass(2 * 86_400);
    while store.engine.purge_step().await.unwrap() {}
    let alive = Hosting { alive: Some(store.after(0)), ..Hosting::default() };
    store.engine.write(&store.actor, async |tx| tx.set_hosting(alive).await).await.unwrap();
    let next = open(store.engine.folder(), &store.world).await;
    let take_over = async |tx: &mut Tx| tx.note_outage().await.and(tx.end_orphaned_runs().await);
    next.write(&store.actor, take_over).await.unwrap();
    next.finish_relocking().await.unwrap();
    next.close().await;
}

/// The steps of a statement's plan that walk a large table, under whichever name it has there.
async fn walks(db: &mut SqliteConnection, statement: &str) -> Vec<String> {
    let named = Regex::new(&format!(r"\b({LARGE_TABLES})\b(?: (?:AS )?([a-z_]+))?")).unwrap();
    let names = named.captures_iter(statement).flat_map(|it| [it.get(1), it.get(2)]).flatten();
    let names: Vec<_> = names.map(|name| name.as_str()).collect();
    // This connection lacks the engine's own function, and any other plans the same.
    let statement = &statement.replace("verdict(", "instr(");
    let plan =
        sqlx::query(AssertSqlSafe(format!("EXPLAIN QUERY PLAN {statement}"))).fetch_all(db).await;
    let plan = plan.unwrap_or_else(|error| panic!("{error}: {statement}"));
    let is_walk = |step: &String| {
        let words: Vec<_> = step.split(' ').collect();
        let is_whole = match words[0] {
            "SCAN" if statement.contains(SHORTLIST) && words.contains(&"tries_parked") => false,
            "SCAN" => !words.iter().any(|word| SMALL_INDEXES.contains(word)),
            // The least or greatest of a column is a search too, even without an index.
            "SEARCH" => {
                !step.contains("USING") || step.contains("AUTOMATIC") || step.contains("ANY(")
            }
            _ => false,
        };
        is_whole && names.contains(&words[1])
    };
    plan.iter().map(|step| step.get("detail")).filter(is_walk).collect()
}

async fn connect(store: &Store) -> SqliteConnection {
    let options =
        sqlx::sqlite::SqliteConnectOptions::new().filename(store.engine.folder().join(STORE_FILE));
    let options = options.with_regexp().collation("as_number", str::cmp);
    options.disable_statement_logging().connect().await.unwrap()
}

#[tokio::test]
async fn no_hot_statement_walks_a_large_table() {
    let store = Store::with(json!({})).await;
    let db = &mut connect(&store).await;
    for walking in [
        "SELECT 1 FROM tries i WHERE i.agent = ?",
        "SELECT max(at) FROM events",
        "SELECT count(*) FROM tries",
        "DELETE FROM leases WHERE agent = ?",
    ] {
        assert_eq!(walks(db, walking).await.len(), 1, "{walking}");
    }

    tracing::subscriber::set_global_default(Listener).unwrap();
    stop_at_the_deadline_and_hold_a_trial(&store).await;
    claim_in_every_way(&store).await;
    wait_for_locks_and_time(&store).await;
    work_as_a_robot_and_a_person(&store).await;
    take_own_items(&store).await;
    clear_away_and_crash(&store).await;

    let scripts = LOGGED.lock().unwrap().clone();
    let comment = Regex::new("--.*").unwrap();
    let mut statements = BTreeSet::new();
    for script in &scripts {
        let on_one_line = |sql: &str| sql.split_whitespace().collect::<Vec<_>>().join(" ");
        statements.extend(comment.replace_all(script, "").split(';').map(on_one_line));
    }
    let has_plan = Regex::new("^(SELECT|WITH|INSERT|UPDATE|DELETE) ").unwrap();
    let mut faults = Vec::new();
    for statement in statements.iter().filter(|sql| has_plan.is_match(sql)) {
        faults.extend(walks(db, statement).await.iter().map(|step| format!("{step}: {statement}")));
    }
    let unmet = HOT.iter().filter(|(_, part)| !statements.iter().any(|sql| sql.contains(part)));
    faults.extend(unmet.map(|(name, _)| format!("Nothing ran the statement for {name}.")));
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
