//! Checking and backing up the store, and opening stores of earlier formats.

use serde_json::{Value, json};
use sqlx::Connection;

use crate::support::*;

const STORE: &str = "data/worktray.db";

type Damage = fn(&Home);

pub fn tamper(home: &Home, sql: &'static str) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(home.path(STORE));
        let mut store = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
        sqlx::query(sql).execute(&mut store).await.unwrap();
        store.close().await.unwrap();
    });
}

#[test]
fn check_passes_a_sound_store_and_fails_one_whose_figures_and_rows_disagree() {
    for damage in ["DELETE FROM tries WHERE id = 1", "DELETE FROM tallies"] {
        let home = Home::with(json!({}));
        home.fill(3);
        home.run(&["check"]).succeeded();
        tamper(&home, damage);
        assert!(home.run(&["check"]).failed().out.contains("Figures differ"), "{damage}");
    }
}

#[test]
fn a_damaged_or_newer_store_is_refused_untouched_and_a_backup_replaces_it() {
    let scribble = |home: &Home| {
        let mut bytes = std::fs::read(home.path(STORE)).unwrap();
        let half = bytes.len() / 2;
        bytes[half..].fill(0x55);
        home.file(STORE, bytes);
    };
    let truncate = |home: &Home| drop(home.file(STORE, ""));
    let upgrade = |home: &Home| tamper(home, "UPDATE _sqlx_migrations SET version = version + 99");
    let remove = |home: &Home| std::fs::remove_file(home.path(STORE)).unwrap();
    let cases: [(Damage, _); 4] =
        [(scribble, "damaged"), (truncate, "empty"), (upgrade, "newer"), (remove, "missing")];
    for (damage, cause) in cases {
        let home = Home::with(json!({}));
        home.fill(200);
        home.run(&["backup", "good.db"]).succeeded();
        tamper(&home, "PRAGMA wal_checkpoint(TRUNCATE)");
        damage(&home);
        let before = std::fs::read(home.path(STORE)).ok();
        let message = home.run(&["check"]).failed().err;
        assert!(message.contains(cause) && message.contains("Backups are in"), "{message}");
        assert!(std::fs::read(home.path(STORE)).ok() == before, "{cause}");
        home.run(&["restore", "good.db"]).succeeded();
        assert_eq!(home.queue()["remaining"], 200);
    }
}

#[test]
fn a_fresh_start_replaces_only_a_store_that_cannot_be_opened() {
    let home = Home::with(json!({}));
    assert!(home.run(&["start-fresh"]).failed().err.contains("The store opens"));
    home.run(&["backup"]).succeeded();
    // Its backups alone show that the folder has been used.
    for name in home.names("data").iter().filter(|name| *name != "backups") {
        std::fs::remove_file(home.path("data").join(name)).unwrap();
    }
    assert!(home.run(&["queue", "list"]).failed().err.contains("start-fresh"));
    home.run(&["start-fresh"]).succeeded();
    assert_eq!(home.api("queue_list", json!({}))["queues"], json!([]));
    assert_eq!(home.names("data/backups").len(), 1);

    home.file(STORE, "not a database ".repeat(100));
    let aside = home.run(&["start-fresh", "--json"]).succeeded().json()["replaced"].clone();
    assert!(home.text(&format!("{}/worktray.db", aside.as_str().unwrap())).starts_with("not a"));
    home.run(&["check"]).succeeded();
}

#[test]
fn a_port_must_be_a_real_one_and_the_networks_its_own() {
    let home = Home::new();
    for wrong in [
        json!({"api_port": 0}),
        json!({"api_port": 65_536}),
        json!({"network_port": 0}),
        json!({"network_enabled": true, "network_port": 8642}),
    ] {
        let refused = home.run(&["api", "settings_update", &wrong.to_string()]).failed();
        assert!(refused.err.contains("1 to 65535") || refused.err.contains("port of its own"));
    }
    assert_eq!(home.api("settings_get", json!({}))["api_port"], 8642);
}

/// Later versions may add fields to a reply.
pub fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, value)| holds(&actual[key], value)),
        (Value::Array(all), Value::Array(wanted)) => {
            all.len() == wanted.len() && all.iter().zip(wanted).all(|(a, b)| holds(a, b))
        }
        _ => actual == expected,
    }
}

fn with_store(bytes: &[u8]) -> Home {
    let home = Home::new();
    std::fs::create_dir(home.path("data")).unwrap();
    home.file(STORE, bytes);
    home
}

pub fn of_the_first_format() -> Home {
    with_store(include_bytes!("fixtures/format-1.db"))
}

#[test]
fn an_upgrade_waits_for_the_old_version_to_quit_and_gets_past_its_settings() {
    let home = of_the_first_format();
    let unreachable = "UPDATE store SET settings = json_set(settings,
        '$.api_port', 0, '$.backup_folder', '/dev/null/unplugged')";
    tamper(&home, unreachable);
    let running = worktray_engine::try_lock(&home.path("data/host.lock")).unwrap();
    assert!(home.run(&["check"]).failed().err.contains("older version"));
    drop(running);
    until("it is upgraded", || home.run(&["check"]).status == Some(0));
    assert_eq!(home.api("settings_get", json!({}))["api_port"], 8642);
    #[cfg(unix)]
    assert_eq!(home.names("data/backups").len(), 1);
}

#[test]
fn the_backup_from_before_an_upgrade_can_be_restored_here_and_elsewhere() {
    let (home, elsewhere) = (of_the_first_format(), Home::new());
    let references = home.column("/reference");
    home.api("add", json!({"queue": "Q", "reference": "later"}));
    let [name] = &home.names("data/backups")[..] else { panic!("not one backup") };
    assert!(name.starts_with("worktray-before-upgrade-"));
    let backup = home.path("data/backups").join(name);
    let bytes = std::fs::read(&backup).unwrap();
    for place in [&home, &elsewhere] {
        place.run(&["restore", backup.to_str().unwrap()]).succeeded();
        place.run(&["check"]).succeeded();
        assert_eq!(place.column("/reference"), references);
        assert_eq!(place.api("person_list", json!({}))["accounts"][0]["name"], "admin");
    }
    let missing = &home.api("backup_status", json!({}))["restored"]["missing"];
    assert!(holds(missing, &json!({"items_added": 1, "is_partial": false})), "{missing}");
    assert!(std::fs::read(&backup).unwrap() == bytes);
    assert_eq!((home.names("data/backups").len(), elsewhere.names("data/backups").len()), (1, 0));
}

#[test]
fn what_the_first_format_passed_on_becomes_cases() {
    // Queues A, B and C in a row. Items 1 and 6 were removed automatically, and 13 is a clone of 12.
    let home = with_store(include_bytes!("fixtures/passed-on.db"));
    let on_any_date = "UPDATE requests SET at = 1 << 50;
        UPDATE items SET lease_expires = 1 << 50, changed = 0 WHERE status = 'in_progress'";
    tamper(&home, on_any_date);
    home.run(&["check"]).succeeded();
    let items = home.api("item_list", json!({"sort": "id"}))["items"].clone();
    let cases: Vec<_> = items.as_array().unwrap().iter().map(|item| item["case"].clone()).collect();
    assert_eq!(cases, [2, 3, 4, 5, 1, 2, 2, 2, 2, 3, 13, 16]);
    let stages = json!([{"id": 1, "removed": true}, {"id": 6, "parent_id": 1}, {"parent_id": 6}]);
    assert!(holds(&home.api("case_history", json!({"id": 7}))["stages"], &stages));
    let listed = home.run(&["upload", "list", "A"]).out;
    assert!(
        listed.contains("1 New in A, 1 New in C, 1 In Progress in C, 2 New in Aside"),
        "{listed}"
    );

    let add = r#"{"queue":"A","reference":"repeated","data":{"Sum":100.50},"request_id":"add"}"#;
    let added = home.run(&["--as", "fixture", "api", "add", add]).succeeded();
    assert!(added.json()["case"] == 16 && added.out.contains("100.50"), "{}", added.out);
    let claim = r#"{"queue":"C","reference":"removed","request_id":"claim"}"#;
    let claimed = home.run(&["--as", "fixture", "api", "claim", claim]).succeeded();
    assert_eq!(claimed.json()["item"]["case"], 1);
    assert_eq!(home.api("upload_withdraw", json!({"id": 1}))["removed"], 3);
    home.run(&["check"]).succeeded();
}

#[test]
fn a_queue_that_the_first_format_had_just_restored_stops_no_item_until_it_is_resumed() {
    let home = of_the_first_format();
    let restored =
        "UPDATE queues SET paused = 1, paused_reason = 'It was restored from a backup. Work';
        INSERT INTO events (at, actor, action, queue_id, reason)
        SELECT 1, 'Worktray', 'queue_paused', id, paused_reason FROM queues;
        UPDATE items SET deadline = 1 WHERE id = 8";
    tamper(&home, restored);
    home.api("queue_update", json!({"queue": "Q", "changes": {"stop_at_deadline": true}}));
    let status = || home.api("item_get", json!({"id": 8}))["status"].clone();
    assert_eq!(status(), "new");
    home.api("queue_resume", json!({"queue": "Q"}));
    assert_eq!(status(), "failed");
}

#[test]
fn monitor_counts_the_tries_of_the_first_format() {
    let home = of_the_first_format();
    tamper(&home, "UPDATE items SET ended = unixepoch() * 1000 WHERE ended IS NOT NULL");
    let agents = &home.api("monitor", json!({"period": "day"}))["agents"];
    assert!(holds(agents, &json!([{"agent": "fixture", "tries": 4}])), "{agents}");
}

#[test]
fn a_store_of_the_first_format_opens_whole() {
    opens_whole(&of_the_first_format(), include_str!("fixtures/format-1.jsonl"));
}

#[test]
fn a_store_of_the_second_format_opens_whole() {
    let home = with_store(include_bytes!("fixtures/format-2.db"));
    opens_whole(&home, include_str!("fixtures/format-2.jsonl"));
}

fn opens_whole(home: &Home, replies: &str) {
    home.run(&["check"]).succeeded();
    for line in replies.lines() {
        let (operation, request, expected): (String, Value, Value) =
            serde_json::from_str(line).unwrap();
        let reply = home.api(&operation, request);
        assert!(holds(&reply, &expected), "{operation}: {reply}\nlacks {expected}");
    }
    let exact = home.run(&["api", "item_get", r#"{"id": 1}"#]).out;
    assert!(exact.contains("100.50") && exact.contains("9007199254740993"), "{exact}");
    let lease = &home
        .api("add_and_start", json!({"queue": "Q", "reference": "new", "data": {"Amount": 1}}))["lease"];
    assert_eq!(home.api("complete", json!({"lease": lease}))["status"], "successful");
}
