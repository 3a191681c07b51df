//! Checking and backing up the store.

use serde_json::{Value, json};
use sqlx::Connection;

use crate::support::*;

pub const STORE: &str = "data/worktray.db";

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
fn a_notifier_that_is_restored_without_its_password_calls_no_server() {
    let (home, elsewhere) = (Home::new(), Home::new());
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let target = json!({"kind": "email", "host": "127.0.0.1", "port": server.local_addr().unwrap().port(),
        "username": "ada", "password": "hush", "from": "a@x.example", "to": ["b@x.example"]});
    home.api("notifier_add", json!({"name": "Mail", "target": target}));
    home.run(&["backup", elsewhere.path("a.db").to_str().unwrap()]).succeeded();
    elsewhere.run(&["restore", "a.db"]).succeeded();
    elsewhere.api("restore_dismiss", json!({}));
    let tried = elsewhere.run(&["api", "notifier_test", r#"{"name": "Mail"}"#]);
    assert!(format!("{tried:?}").contains("restored without its password"), "{tried:?}");
    assert!(server.accept().is_err());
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
