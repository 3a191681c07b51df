//! A server that is killed, a disk that fills up, and a store that goes.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::thread::{scope, sleep};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

const UPLOAD_ROWS: usize = 16_000;

#[derive(Default)]
struct Acknowledged {
    added: HashMap<Value, Value>,
    claimed: HashSet<Value>,
    completed: HashSet<Value>,
}

/// Until the server stops answering.
fn work(agent: &Agent, name: &str, told: &Mutex<Acknowledged>) -> Option<()> {
    let post = |operation, body| {
        let (status, reply) = agent.try_post(operation, &body)?;
        assert_eq!(status, 200, "{reply}");
        Some(reply)
    };
    for number in 0.. {
        let data = json!({"by": name, "number": number});
        let added = post("add", json!({"queue": "Q", "data": data}))?;
        told.lock().unwrap().added.insert(added["id"].clone(), data);
        let claimed = post("claim", json!({"queue": "Q"}))?;
        let id = &claimed["item"]["id"];
        let is_first = told.lock().unwrap().claimed.insert(id.clone());
        assert!(is_first, "item {id} was handed out twice");
        post("complete", json!({"lease": claimed["lease"], "output": {"id": id}}))?;
        told.lock().unwrap().completed.insert(id.clone());
    }
    Some(())
}

#[test]
fn every_acknowledged_change_survives_kills_under_load_and_during_uploads() {
    let home = Home::with(json!({}));
    let token = home.token("robot", "worker", &[]);
    home.file("rows.csv", references(UPLOAD_ROWS));
    let (mut chance, told) = (StdRng::seed_from_u64(8), Mutex::new(Acknowledged::default()));
    for round in 0..6 {
        let sheet = format!("Sheet {round}");
        home.api("queue_create", json!({"name": sheet}));
        let server = home.serve();
        let agent = server.agent(&token);
        let before = told.lock().unwrap().completed.len();
        scope(|threads| {
            for client in 0..12 {
                let (agent, told) = (&agent, &told);
                threads.spawn(move || work(agent, &format!("{round}-{client}"), told));
            }
            until("work is under way", || told.lock().unwrap().completed.len() > before);
            let mut import = home.command(&["import", &sheet, "rows.csv"]);
            import.args((round % 2 == 0).then_some("--all-or-nothing"));
            let upload = Running::quietly(&mut import);
            sleep(Duration::from_millis(chance.random_range(50..1_500)));
            drop((server, upload));
        });

        let _restarted = home.serve();
        home.run(&["check"]).succeeded();
        let stored: HashMap<_, _> =
            home.items().into_iter().map(|item| (item["id"].clone(), item)).collect();
        let told = told.lock().unwrap();
        assert!(told.added.iter().all(|(id, data)| stored[id]["data"] == *data));
        assert!(told.claimed.iter().all(|id| stored[id]["status"] != "new"));
        assert!(told.completed.iter().all(|id| stored[id]["output"]["id"] == *id));
        if round % 2 == 0 {
            until("the upload is there whole or not at all", || {
                let rows = &home.api("queue_get", json!({"queue": sheet}))["remaining"];
                *rows == 0 || *rows == UPLOAD_ROWS
            });
        }
    }
}

/// A limit on file size refuses writes as a full disk does, and needs no rights to mount one.
#[test]
fn a_full_disk_acknowledges_nothing_and_work_goes_on_once_there_is_room() {
    let home = Home::with(json!({}));
    let token = home.token("robot", "worker", &[]);
    let mut limited = home.program("sh");
    let script = "trap '' XFSZ; exec prlimit --fsize=2000000: \"$0\" serve --port 0 --json";
    limited.args(["-c", script, env!("CARGO_BIN_EXE_worktray")]);
    let server = home.serve_with(limited);
    let agent = server.agent(&token);
    let item = json!({"queue": "Q", "data": {"text": "x".repeat(100_000)}});
    let (added, (status, refusal)) = (0..100)
        .map(|count| (count, agent.try_post("add", &item).unwrap()))
        .find(|(_, (status, _))| *status != 200)
        .unwrap();
    assert!(added > 0 && status >= 500, "{refusal}");
    assert!(refusal["error"]["message"].as_str().unwrap().contains("full"), "{refusal}");
    assert_eq!(home.queue()["remaining"], added);

    let id = server.process.0.id().to_string();
    Ran::from(home.program("prlimit").args(["--pid", &id, "--fsize=unlimited"]).output().unwrap())
        .succeeded();
    agent.post("add", item);
    assert_eq!(home.queue()["remaining"], added + 1);
    home.run(&["check"]).succeeded();
}

#[test]
fn a_start_on_a_full_disk_says_to_make_room_and_not_to_restore() {
    for home in [Home::new(), Home::with(json!({}))] {
        let script = "trap '' XFSZ; exec prlimit --fsize=1000 \"$0\" queue list";
        let mut limited = home.program("sh");
        let ran = Ran::from(
            limited.args(["-c", script, env!("CARGO_BIN_EXE_worktray")]).output().unwrap(),
        );
        assert!(ran.err.contains("free some space") && !ran.err.contains("restore"), "{}", ran.err);
        home.run(&["check"]).succeeded();
    }
}

#[test]
fn a_store_that_is_deleted_or_replaced_under_the_server_confirms_nothing() {
    for (gone, is_replaced) in [("data", false), ("data/worktray.db", false), ("data", true)] {
        let home = Home::with(json!({}));
        let token = home.token("robot", "worker", &[]);
        let server = home.serve();
        let agent = server.agent(&token);
        let health = || agent.client.get(format!("{}/health", server.url)).send().unwrap().status();
        let item = json!({"queue": "Q", "attachments": [{"name": "a", "content": "YQ=="}]});
        agent.post("add", json!({"queue": "Q"}));
        assert_eq!(health(), 200);

        std::fs::rename(home.path(gone), home.path("gone")).unwrap();
        if is_replaced {
            home.api("queue_create", json!({"name": "Q"}));
        }
        let (status, refusal) = agent.try_post("add", &item).unwrap();
        assert!(status >= 500 && health() == 503, "{refusal}");
        assert_eq!(home.path(gone).exists(), is_replaced);
        if is_replaced {
            assert_eq!(home.queue()["remaining"], 0);
            std::fs::remove_dir_all(home.path(gone)).unwrap();
        }
        std::fs::rename(home.path("gone"), home.path(gone)).unwrap();
        agent.post("add", item);
        assert_eq!((health().as_u16(), &home.queue()["remaining"]), (200, &json!(2)));
    }
}

/// Runs a command, and kills it just before one of its threads makes that call for that time.
/// False if none got so far.
#[cfg(target_os = "linux")]
pub fn killed_at(home: &Home, call: &str, number: usize, arguments: &[&str]) -> bool {
    let (trace, inject) =
        (format!("trace={call}"), format!("inject={call}:signal=KILL:when={number}"));
    let mut traced = home.program("strace");
    traced.args(["-f", "-e", &trace, "-e", &inject, env!("CARGO_BIN_EXE_worktray")]);
    let ran = Ran::from(traced.args(arguments).output().expect("strace is installed"));
    assert!(ran.status == Some(0) || ran.err.contains("killed by SIGKILL"), "{ran:?}");
    ran.status != Some(0)
}

#[cfg(target_os = "linux")]
#[test]
fn a_first_start_that_is_killed_while_it_turns_the_log_on_leaves_a_store_that_opens() {
    for is_restored in [false, true] {
        let home = Home::new();
        if is_restored {
            Home::with(json!({})).run(&["backup", home.path("a.db").to_str().unwrap()]).succeeded();
            home.run(&["restore", "a.db"]).succeeded();
        }
        assert!(killed_at(&home, "/^unlink", 1, &["check"]));
        assert!(home.path("data/worktray.db-journal").exists());
        home.run(&["check"]).succeeded();
        let queues = home.api("queue_list", json!({}))["queues"].as_array().unwrap().len();
        assert_eq!(queues, is_restored as usize);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_add_that_is_killed_at_any_sync_has_its_file_or_leaves_none() {
    let add = r#"{"queue": "Q", "attachments": [{"name": "a", "content": "YQ=="}]}"#;
    for number in 1.. {
        let home = Home::with(json!({}));
        let was_killed = killed_at(&home, "fsync", number, &["api", "add", add]);
        home.run(&["check"]).succeeded();
        assert_eq!(home.names("data/attachments/ca").len(), home.items().len());
        assert_eq!(home.names("data/attachments/incoming"), [""; 0]);
        if !was_killed {
            return assert!(number > 4);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_restore_that_is_killed_at_any_rename_leaves_each_store_with_its_own_files() {
    for number in 1.. {
        let home = Home::with(json!({}));
        let add = |content| {
            home.api(
                "add",
                json!({"queue": "Q", "attachments": [{"name": "a", "content": content}]}),
            )
        };
        add("YQ==");
        home.run(&["backup"]).succeeded();
        add("Yg==");
        let backup = home.api("backup_status", json!({}))["last_good"]["file"].clone();
        let was_killed =
            killed_at(&home, "/^rename", number, &["restore", backup.as_str().unwrap()]);
        home.run(&["check"]).succeeded();
        let aside = home.names("data").into_iter().find(|name| name.starts_with("replaced-"));
        assert_eq!(home.path("data/attachments/3e").exists(), aside.is_none());
        assert!(aside.is_none_or(|it| home.names(&format!("data/{it}/attachments/3e")).len() == 1));
        if !was_killed {
            return assert!(number > 6);
        }
    }
}
