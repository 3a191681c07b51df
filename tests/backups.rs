//! Checking, backing up and restoring the store, and opening stores of earlier formats.

use serde_json::{Value, json};
use sqlx::Connection;

use crate::support::*;

const STORE: &str = "data/worktray.db";

type Damage = fn(&Home);

fn tamper(home: &Home, sql: &'static str) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(home.path(STORE));
        let mut store = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
        sqlx::query(sql).execute(&mut store).await.unwrap();
        store.close().await.unwrap();
    });
}

#[test]
fn check_passes_a_sound_store_and_fails_one_whose_figures_and_rows_disagree() {
    for damage in ["DELETE FROM items WHERE id = 1", "DELETE FROM tallies"] {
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
    let cases: [(Damage, _); 3] = [(scribble, "damaged"), (truncate, "empty"), (upgrade, "newer")];
    for (damage, cause) in cases {
        let home = Home::with(json!({}));
        home.fill(200);
        home.run(&["backup", "good.db"]).succeeded();
        tamper(&home, "PRAGMA wal_checkpoint(TRUNCATE)");
        damage(&home);
        let before = std::fs::read(home.path(STORE)).unwrap();
        let message = home.run(&["queue", "list"]).failed().err;
        assert!(message.contains(cause) && message.contains("Backups are in"), "{message}");
        assert!(std::fs::read(home.path(STORE)).unwrap() == before, "{cause}");
        home.run(&["restore", "good.db"]).succeeded();
        assert_eq!(home.queue()["remaining"], 200);
    }
}

#[test]
fn a_restore_keeps_the_replaced_store_and_comes_up_paused() {
    let home = Home::with(json!({}));
    home.fill(2);
    home.api("claim", json!({"queue": "Q"}));
    let server = home.serve();
    home.run(&["backup", "copy.db"]).succeeded();
    home.api("add", json!({"queue": "Q", "reference": "later"}));
    assert!(home.run(&["restore", "copy.db"]).failed().err.contains("in use"));
    drop(server);
    assert!(home.run(&["restore", "fill.csv"]).failed().err.contains("Nothing was changed"));

    let restored = home.run(&["restore", "copy.db", "--json"]).succeeded().json();
    assert_eq!(home.column("/status"), ["abandoned", "new"]);
    assert!(home.api("claim", json!({"queue": "Q"}))["item"].is_null());
    let mut aside = home.command(&["export", "Q", "--format", "jsonl"]);
    aside.env("WORKTRAY_HOME", restored["replaced"].as_str().unwrap());
    assert!(Ran::from(aside.output().unwrap()).succeeded().out.contains("later"));
}

#[test]
fn a_restore_lets_nobody_back_in_and_brings_its_own_accounts_to_another_installation() {
    let home = Home::with(json!({}));
    let leaked = home.token("leaked", "worker", &[]);
    home.run(&["backup", "copy.db"]).succeeded();
    home.api("agent_revoke", json!({"name": "leaked"}));
    home.api("queue_create", json!({"name": "Later"}));
    let newer = home.token("newer", "worker", &["--queue", "Q", "--queue", "Later"]);
    home.run(&["restore", "copy.db"]).succeeded();
    // It takes the id that Later had.
    home.api("queue_create", json!({"name": "Payroll"}));
    let status = |server: &Server, token, queue| {
        server.agent(token).try_post("add", &json!({"queue": queue})).unwrap().0
    };
    let server = home.serve();
    assert_eq!(status(&server, &leaked, "Q"), 401);
    assert_eq!((status(&server, &newer, "Q"), status(&server, &newer, "Payroll")), (200, 403));

    let elsewhere = Home::with(json!({}));
    elsewhere.run(&["restore", home.path("copy.db").to_str().unwrap()]).succeeded();
    assert_eq!(status(&elsewhere.serve(), &leaked, "Q"), 200);
}

/// Later versions may add fields to a reply.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, value)| holds(&actual[key], value)),
        (Value::Array(all), Value::Array(wanted)) => {
            all.len() == wanted.len() && all.iter().zip(wanted).all(|(a, b)| holds(a, b))
        }
        _ => actual == expected,
    }
}

#[test]
fn a_store_of_the_first_format_opens_whole() {
    let home = Home::new();
    std::fs::create_dir(home.path("data")).unwrap();
    home.file(STORE, include_bytes!("fixtures/format-1.db"));
    home.run(&["check"]).succeeded();
    for line in include_str!("fixtures/format-1.jsonl").lines() {
        let (operation, request, expected): (String, Value, Value) =
            serde_json::from_str(line).unwrap();
        let reply = home.api(&operation, request);
        assert!(holds(&reply, &expected), "{operation}: {reply}\nlacks {expected}");
    }
    let exact = home.run(&["api", "item_get", r#"{"id": 1}"#]).out;
    assert!(exact.contains("100.50") && exact.contains("9007199254740993"), "{exact}");
    let lease = &home.api("add_and_start", json!({"queue": "Q", "reference": "new"}))["lease"];
    assert_eq!(home.api("complete", json!({"lease": lease}))["status"], "successful");
}
