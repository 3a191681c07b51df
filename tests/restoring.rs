//! What a restore brings back and what it leaves, also when it is killed.

use serde_json::json;

use crate::support::*;

#[test]
fn a_restore_keeps_the_replaced_store_and_comes_up_on_hold() {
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

#[test]
fn a_restore_keeps_the_settings_and_their_history_and_says_what_is_missing() {
    let home = Home::with(json!({}));
    home.fill(3);
    home.api("settings_update", json!({"network_enabled": true}));
    home.token("early", "worker", &[]);
    let held = home.api("claim", json!({"queue": "Q"}));
    home.run(&["backup", "copy.db"]).succeeded();
    home.api("settings_update", json!({"network_enabled": false, "backups_kept": 3}));
    home.api("agent_revoke", json!({"name": "early"}));
    for lease in [&held["lease"], &home.api("claim", json!({"queue": "Q"}))["lease"]] {
        home.api("complete", json!({"lease": lease}));
    }
    home.api("queue_create", json!({"name": "Later"}));
    let lost = home.api("add", json!({"queue": "Later"}))["id"].as_i64();
    let of_rights = json!({"action": ["account_created", "account_revoked", "settings_edited"]});
    let history = || {
        let mut events = home.api("audit_list", of_rights.clone())["events"].take();
        events.as_array_mut().unwrap().iter_mut().for_each(|event| drop(event["id"].take()));
        events
    };
    let (settings, before) = (home.api("settings_get", json!({})), history());

    home.run(&["restore", "copy.db"]).succeeded();
    let restored = &home.api("backup_status", json!({}))["restored"];
    let since = &home.api("restore_changes", json!({}))["changes"];
    let kinds = ["setup", "changed", "changed", "missing"].map(|kind| json!({"kind": kind}));
    assert!(crate::backups::holds(since, &json!(kinds)), "{since}");
    assert_eq!(restored["abandoned"], 1);
    assert!(home.api("add", json!({"queue": "Q"}))["id"].as_i64() > lost);
    home.run(&["restore", "copy.db"]).succeeded();
    assert_eq!((home.api("settings_get", json!({})), history()), (settings, before));
    let restores = home.api("audit_list", json!({"action": ["store_restored"]}));
    assert_eq!(restores["events"].as_array().unwrap().len(), 2);

    home.file("data/worktray.db", "not a database ".repeat(100));
    assert!(home.run(&["restore", "copy.db"]).succeeded().out.contains("revoke again"));
    assert_eq!(home.api("settings_get", json!({}))["network_enabled"], false);
}

/// Runs a command, and kills it just before its rename of that number. False if it made fewer.
#[cfg(target_os = "linux")]
fn killed_at_rename(home: &Home, number: usize, arguments: &[&str]) -> bool {
    let inject = format!("inject=/^rename:signal=KILL:when={number}");
    let mut traced = home.program("strace");
    traced.args(["-e", "trace=/^rename", "-e", &inject, env!("CARGO_BIN_EXE_worktray")]);
    let ran = Ran::from(traced.args(arguments).output().expect("strace is installed"));
    assert!(ran.status == Some(0) || ran.err.contains("killed by SIGKILL"), "{ran:?}");
    ran.status != Some(0)
}

#[cfg(target_os = "linux")]
#[test]
fn a_restore_killed_at_any_rename_leaves_one_store_whole_and_the_other_aside() {
    for number in 1.. {
        let home = Home::with(json!({}));
        home.run(&["backup", "copy.db"]).succeeded();
        // A server that is killed leaves the last commits in the WAL.
        let server = home.serve();
        home.fill(2);
        drop(server);
        assert!(home.path("data/worktray.db-wal").metadata().unwrap().len() > 0);
        let was_killed = killed_at_rename(&home, number, &["restore", "copy.db"]);

        home.run(&["check"]).succeeded();
        let names = home.names("data");
        assert!(!names.iter().any(|name| name.starts_with("restoring-")), "{names:?}");
        let aside = names.iter().find(|name| name.starts_with("replaced-"));
        assert_eq!(home.api("site_get", json!({}))["is_on_hold"], aside.is_some());
        let mut old = home.command(&["export", "Q", "--format", "jsonl"]);
        old.env("WORKTRAY_HOME", home.path("data").join(aside.map_or("", String::as_str)));
        assert_eq!(Ran::from(old.output().unwrap()).succeeded().out.lines().count(), 2);
        if !was_killed {
            return assert!(number > 3 && aside.is_some());
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_next_command_clears_away_a_killed_backup_in_any_folder() {
    let home = Home::with(json!({}));
    std::fs::create_dir(home.path("elsewhere")).unwrap();
    for (folder, command) in
        [("data/backups", &["backup"][..]), ("elsewhere", &["backup", "elsewhere/a.db"])]
    {
        assert!(killed_at_rename(&home, 1, command));
        assert_eq!(home.names(folder).len(), 1);
        home.queue();
        assert_eq!(home.names(folder), [""; 0]);
    }
}
