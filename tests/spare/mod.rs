//! The spare, and what becomes of a site when its workstation dies.

mod kills;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

/// "scan of invoice 4711"
const SCAN: &str = "c2NhbiBvZiBpbnZvaWNlIDQ3MTE=";

impl Home {
    /// In its folder `share`. Gives the key.
    pub fn set_spare(&self) -> String {
        self.run(&["spare", "set", "share"]).succeeded().out
    }

    pub fn recover(&self, from: &Home, key: &str, more: &[&str]) -> Ran {
        let mut command = self.command(&["recover", from.path("share").to_str().unwrap()]);
        let key = std::fs::File::open(self.file("key", key)).unwrap();
        Ran::from(command.args(more).stdin(key).output().unwrap())
    }

    pub fn spare(&self) -> Value {
        self.api("spare_status", json!({}))["spare"].take()
    }

    /// Needs a change that is newer than the spare's last.
    fn wait_for_spare(&self) {
        let now = chrono::Utc::now();
        self.api("agent_create", json!({"name": format!("mark {now}"), "role": "viewer"}));
        until("the spare has caught up", || {
            let until = self.spare()["complete_until"].take();
            serde_json::from_value::<chrono::DateTime<chrono::Utc>>(until).is_ok_and(|it| it > now)
        });
    }
}

fn files_in(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = |it: PathBuf| match it.is_dir() {
        true => files_in(&it),
        false => Vec::from_iter(std::fs::read(&it).map(|bytes| (it, bytes))),
    };
    let mut files = Vec::from_iter(paths.flat_map(read));
    files.sort();
    files
}

#[test]
fn a_new_computer_needs_only_the_folder_and_the_key_and_the_old_one_stops() {
    let old = Home::with(json!({"retry_abandoned": true, "lease_seconds": 600}));
    old.api(
        "settings_update",
        json!({"api_enabled": true, "network_enabled": true, "network_port": free_port()}),
    );
    let [token, revoked] = ["robot", "leaver"].map(|name| old.token(name, "worker", &[]));
    old.fill(3);
    let key = old.set_spare();
    assert!(key.starts_with("AGE-SECRET-KEY-") && key.lines().count() == 1, "{key}");
    assert_eq!(old.set_spare(), key);
    let server = old.serve();
    let robot = server.agent(&token);
    let [done, held] = [(); 2].map(|()| robot.post("claim", json!({"queue": "Q"})));
    let scan =
        robot.post("attach", json!({"lease": done["lease"], "name": "a.pdf", "content": SCAN}));
    robot.post(
        "complete",
        json!({"lease": done["lease"], "output": {"iban": "NL91ABNA0417164300"}}),
    );
    old.api("agent_revoke", json!({"name": "leaver"}));
    old.wait_for_spare();
    until("it is proved", || old.spare()["proved"].is_string());
    drop(server);
    for (file, bytes) in files_in(&old.path("share")) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            text.starts_with("age-encryption.org/v1") && !text.contains("NL91ABNA"),
            "{file:?}"
        );
    }

    let new = Home::new();
    let other = Home::new().set_spare();
    assert!(new.recover(&old, &other, &[]).failed().err.contains("has another key"));
    assert!(new.recover(&old, &key[..60], &[]).failed().err.contains("not a recovery key"));
    assert!(old.recover(&old, &key, &[]).failed().err.contains("only into an empty data folder"));
    assert!(
        new.run(&["spare", "set", old.path("share").to_str().unwrap()])
            .failed()
            .err
            .contains("another spare")
    );
    let said = new.recover(&old, &key.to_lowercase(), &[]).succeeded().out;
    assert!(
        said.contains("complete up to") && said.contains("R1") && said.contains("robot"),
        "{said}"
    );
    new.run(&["check"]).succeeded();
    assert_eq!(new.text("data/authorities/1.pem"), old.text("data/authorities/1.pem"));
    assert!(new.text("data/authorities/1.pem").contains("PRIVATE KEY"));

    let mut server = new.serve();
    let robot = server.agent(&token);
    assert_eq!(server.agent(&revoked).refusal("queue_list", json!({})).0, 401);
    assert_eq!(robot.post("attachment_get", json!({"id": scan["id"]}))["content"], SCAN);
    assert_eq!(new.column("/status"), ["successful", "abandoned", "new"]);
    assert_eq!(robot.post("complete", json!({"lease": held["lease"]}))["status"], "successful");
    assert!(
        robot.post("claim", json!({"queue": "Q"}))["why"].as_str().unwrap().contains("on hold")
    );
    new.api("restore_dismiss", json!({}));
    assert_eq!(robot.post("claim", json!({"queue": "Q"}))["item"]["reference"], "R2");

    for command in [&["serve", "--port", "0"][..], &["item", "add", "Q"]] {
        assert!(old.run(command).failed().err.contains("Its spare was recovered on the computer"));
    }
    // Moving back stops the one that is running.
    new.wait_for_spare();
    old.recover(&old, &key, &[]).succeeded();
    assert_eq!(server.process.ended(), Some(1));
    assert!(new.text("serve-errors").contains("This workstation has been replaced"));
    assert_eq!(old.column("/status"), ["successful", "successful", "abandoned"]);
}

/// A site whose trigger, watched folder and backups all reach outside its data folder.
fn reaching_out() -> Home {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Files"}));
    for folder in ["inbox", "vault"] {
        std::fs::create_dir(home.path(folder)).unwrap();
    }
    let touch = json!({"kind": "program", "command": "touch", "arguments": [home.path("ran")]});
    home.api("process_create", json!({"name": "Pay", "target": touch}));
    home.api("trigger_set", json!({"queue": "Q", "process": "Pay", "how": {"kind": "per_item", "at_once": 1}, "enabled": true}));
    home.api("watch_set", json!({"queue": "Files", "folder": home.path("inbox")}));
    home.api("settings_update", json!({"backup_folder": home.path("vault")}));
    home.file("inbox/day.csv", references(1));
    home.fill(1);
    home
}

fn has_reached_out(real: &Home) -> [bool; 3] {
    let is_backed_up = real.names("vault").iter().any(|name| name.ends_with(".db"));
    [real.path("ran").exists(), !real.path("inbox/day.csv").exists(), is_backed_up]
}

#[test]
fn a_test_copy_touches_nothing_outside_and_a_recovered_store_nothing_until_it_is_released() {
    let real = reaching_out();
    let key = real.set_spare();
    let untouched = files_in(&real.path("share"));
    let copy = Home::new();
    assert!(copy.recover(&real, &key, &["--as-test"]).succeeded().out.contains("test copy"));
    let copy_serving = copy.serve();
    let site = copy.api("site_get", json!({}));
    assert_eq!([&site["is_test_copy"], &site["is_on_hold"]], [true, false]);
    assert_eq!(copy.api("claim", json!({"queue": "Q"}))["item"]["reference"], "R0");
    copy.fill(1);
    copy.run(&["backup"]).succeeded();
    let vault = json!({"backup_folder": real.path("vault")}).to_string();
    for refused in [
        &["spare", "set", "x"][..],
        &["watch", "set", "Q", "."],
        &["api", "settings_update", &vault],
    ] {
        assert!(copy.run(refused).failed().err.contains("A test copy"), "{refused:?}");
    }
    assert_eq!(copy.api("settings_get", json!({}))["api_port"], 8652);
    drop(copy_serving);
    assert!(copy.recover(&real, &key, &[]).failed().err.contains("give --as-test"));
    copy.recover(&real, &key, &["--as-test"]).succeeded();
    assert!(!copy.names("data").iter().any(|name| name.starts_with("replaced-")));
    assert!(files_in(&real.path("share")) == untouched);

    let new = Home::new();
    new.recover(&real, &key, &[]).succeeded();
    let _serving = new.serve();
    // Long enough for a watched file to count as whole.
    std::thread::sleep(std::time::Duration::from_secs(6));
    assert_eq!(has_reached_out(&real), [false; 3]);
    new.api("restore_dismiss", json!({}));
    until("all has started", || has_reached_out(&real) == [true; 3]);
}

#[test]
fn a_share_that_is_away_is_an_alert_and_no_fresh_start_writes_over_the_spare() {
    let home = Home::with(json!({}));
    assert_eq!(home.api("site_get", json!({}))["is_on_one_disk"], false);
    home.fill(1);
    assert_eq!(home.api("site_get", json!({}))["is_on_one_disk"], true);
    let key = home.set_spare();
    let server = home.serve();
    std::fs::rename(home.path("share"), home.path("away")).unwrap();
    home.fill(2);
    let alert = || home.api("alert_list", json!({}))["alerts"].get(0).cloned().unwrap_or_default();
    until("there is an alert", || alert()["kind"] == "spare_trouble");
    assert!(home.run(&["spare", "status"]).out.contains("not connected"));
    std::fs::rename(home.path("away"), home.path("share")).unwrap();
    until("it is over", || alert()["cleared"].is_string());
    drop(server);

    for name in ["worktray.db", "worktray.db-wal"] {
        std::fs::remove_file(home.path("data").join(name)).unwrap();
    }
    home.run(&["start-fresh"]).succeeded();
    assert_eq!(home.spare(), Value::Null);
    home.recover(&home, &key, &[]).succeeded();
    assert_eq!(home.items().len(), 3);
}

#[test]
fn an_old_copy_of_the_data_folder_stops_but_a_restore_is_followed() {
    let home = Home::with(json!({}));
    let key = home.set_spare();
    home.run(&["backup", "early.db"]).succeeded();
    Ran::from(home.program("cp").args(["-a", "data", "image"]).output().unwrap()).succeeded();
    home.fill(2);
    let keep_up = || {
        let _serving = home.serve();
        home.wait_for_spare();
    };
    keep_up();
    std::fs::remove_dir_all(home.path("data")).unwrap();
    std::fs::rename(home.path("image"), home.path("data")).unwrap();
    // While it cannot ask, it does more work than the spare has.
    let moved = |from, to| std::fs::rename(home.path(from), home.path(to)).unwrap();
    moved("share", "away");
    (0..6).for_each(|_| drop(home.api("add", json!({"queue": "Q"}))));
    moved("away", "share");
    assert!(
        home.run(&["serve", "--port", "0"])
            .failed()
            .err
            .contains("its spare has work that it lacks")
    );
    home.recover(&home, &key, &[]).succeeded();
    assert_eq!(home.items().len(), 2);

    keep_up();
    home.run(&["restore", "early.db"]).succeeded();
    keep_up();
    let copy = Home::new();
    copy.recover(&home, &key, &["--as-test"]).succeeded();
    assert_eq!(copy.queue()["remaining"], 0);
}

#[test]
fn a_report_on_a_claim_that_the_spare_never_got_keeps_its_item_from_being_worked_again() {
    let old = Home::with(json!({}));
    old.fill(2);
    let key = old.set_spare();
    let lease = old.api("claim", json!({"queue": "Q"}))["lease"].take();
    let new = Home::new();
    new.recover(&old, &key, &[]).succeeded();
    let report = json!({"lease": lease, "output": {"paid": "yes"}}).to_string();
    assert!(new.run(&["api", "complete", &report]).failed().err.contains("waits in Review"));
    new.run(&["api", "complete", &report]).failed();
    assert_eq!(new.column("/status"), ["abandoned", "new"]);
    assert!(new.api("item_history", json!({"id": 1})).to_string().contains("paid"));
    new.run(&["check"]).succeeded();
}

#[test]
fn a_worker_keeps_the_spare_and_stops_with_it_and_a_folder_that_was_left_says_so() {
    let old = Home::with(json!({}));
    let key = old.run(&["spare", "set", "first"]).succeeded().out;
    assert_eq!(old.set_spare(), key);
    let mut worker = Running::quietly(&mut old.command(&["work", "Q", "--", "true"]));
    old.wait_for_spare();
    let new = Home::new();
    let mut from_first = new.command(&["recover", old.path("first").to_str().unwrap()]);
    from_first.stdin(std::fs::File::open(new.file("key", &key)).unwrap());
    assert!(Ran::from(from_first.output().unwrap()).failed().err.contains("it was moved to"));
    new.recover(&old, &key, &[]).succeeded();
    assert_eq!(worker.ended(), Some(1));
}
