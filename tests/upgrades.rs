//! Opening stores of earlier formats.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::backups::{STORE, holds, tamper};
use crate::support::*;

pub fn with_store(bytes: &[u8]) -> Home {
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
    let since = &home.api("restore_changes", json!({"kind": "missing"}))["changes"];
    assert!(holds(since, &json!([{"last": {"reference": "later"}}])), "{since}");
    assert_eq!(home.api("backup_status", json!({}))["restored"]["gap"], json!(null));
    assert!(std::fs::read(&backup).unwrap() == bytes);
    assert_eq!((home.names("data/backups").len(), elsewhere.names("data/backups").len()), (1, 0));
}

#[test]
fn attachments_become_files_also_after_a_kill_and_the_unsealed_backup_stays_at_home() {
    let home = with_store(include_bytes!("fixtures/format-2.db"));
    std::fs::create_dir(home.path("chosen")).unwrap();
    let attach = "UPDATE store SET settings = json_set(settings, '$.backup_folder', 'CHOSEN');
        INSERT INTO attachments (id, item_id, name, actor, at, content) VALUES
            (101, 1, 'x', '', 1, x'61'), (102, 1, 'y', '', 1, x'61'), (103, 1, 'z', '', 1, x''),
            (104, 1, 'large', '', 1, zeroblob(3000000))";
    tamper(&home, attach.replace("CHOSEN", home.path("chosen").to_str().unwrap()).leak());
    // The first rename places the backup.
    #[cfg(target_os = "linux")]
    assert!(crate::crashes::killed_at(&home, "/^rename", 2, &["check"]));
    home.run(&["check"]).succeeded();
    assert!(home.path(STORE).metadata().unwrap().len() < 2_000_000);
    assert_eq!(home.names("data/attachments/incoming"), [""; 0]);
    assert_eq!(home.names("chosen"), [""; 0]);

    let (backup, elsewhere) =
        (home.path("data/backups").join(&home.names("data/backups")[0]), Home::new());
    elsewhere.run(&["restore", backup.to_str().unwrap()]).succeeded();
    for place in [&home, &elsewhere] {
        let content = |id| place.api("attachment_get", json!({"id": id}))["content"].clone();
        assert_eq!([101, 102, 103].map(content), ["YQ==", "YQ==", ""]);
    }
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
fn a_queue_that_the_first_format_had_just_restored_stops_no_item_until_it_is_released() {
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
    home.api("restore_dismiss", json!({}));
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

#[test]
fn the_rows_of_an_upload_in_the_second_format_are_still_known() {
    let home = with_store(include_bytes!("fixtures/format-2.db"));
    home.file("again.csv", "Reference;Amount;Account\nD;12,00;DE13\nE;13,00;DE14\n");
    assert!(home.run(&["import", "Q", "again.csv"]).failed().err.contains("--again"));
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

#[test]
fn an_upgrade_that_is_killed_leaves_a_store_that_opens_whole() {
    let home = with_store(include_bytes!("fixtures/format-2.db"));
    // So that each step lasts long enough to be cut short.
    let ballast = "CREATE TABLE ballast AS SELECT zeroblob(20000000);
        WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
        INSERT INTO events (at, actor, action, item_id, first_id, subject)
        SELECT 1, 'x', 'claimed', -i, -i, 'x' FROM n";
    tamper(&home, ballast);
    for step in ["backing it up", " 0%", " 14%", " 22%", " 44%", " 99%"] {
        let mut check = Running::start(home.command(&["check"]).stderr(Stdio::piped()));
        let mut said = BufReader::new(check.0.stderr.take().unwrap()).lines();
        if !said.any(|line| line.unwrap().contains(step)) {
            assert_ne!(step, "backing it up", "the upgrade did not tell of its progress");
        }
    }
    opens_whole(&home, include_str!("fixtures/format-2.jsonl"));
}

/// Two All or Nothing uploads were accepted, and none of their rows is in its queue yet. One item was
/// moved from From to To. A person and a script have each approved one.
fn with_accepted_uploads() -> Home {
    with_store(include_bytes!("fixtures/accepted-uploads.db"))
}

#[test]
fn the_rows_of_an_accepted_upload_arrive_after_the_upgrade() {
    let home = with_accepted_uploads();
    let waiting = json!([
        {"reference": "A1", "priority": "high", "deadline": "2099-03-25T10:00:00.123Z",
         "data": {"Amount": "100.50", "Note": "é \"x\""}},
        {"reference": "A2", "priority": "low", "postpone": "2099-01-02T03:04:05.999Z"},
        {"reference": "A3", "priority": "normal", "source": {"description": "a.csv, line 4"}},
    ]);
    assert!(holds(&home.items().into(), &waiting), "{:?}", home.items());
    let correction = &home.api("item_history", json!({"id": 7}))["events"][1];
    assert_eq!(correction["changes"][0]["text"], "wrong → right");

    let worked = home.run(&["api", "item_get", r#"{"id": 9}"#]).succeeded();
    let past = json!({"status": "successful", "agent": "R1", "retry_number": 1,
        "created": "2026-01-01T01:00:00Z", "started": "2026-01-01T02:00:00Z",
        "ended": "2026-01-01T03:00:00Z"});
    assert!(
        holds(&worked.json(), &past) && worked.out.matches(":1.10}").count() == 2,
        "{worked:?}"
    );
    assert_eq!(home.api("item_get", json!({"id": 10}))["exception"]["reason"], "No order");
    home.run(&["check"]).succeeded();
}

#[test]
fn earlier_moves_and_approvals_come_under_the_present_rules() {
    let home = with_accepted_uploads();
    let again = home.run(&["api", "add", r#"{"queue": "From", "reference": "moved"}"#]).failed();
    assert!(again.err.contains("New in To"), "{again:?}");
    let day =
        json!({"queue": "Approval", "from": "2027-01-02T00:00:00Z", "to": "2027-01-03T00:00:00Z"});
    let report = home.api("report", day);
    assert!(holds(&report["rows"][0], &json!({"by_agents": 1, "by_hand": 1})), "{report}");
}

#[test]
fn references_that_only_look_the_same_both_stay_and_keep_out_a_third() {
    let home = with_store(include_bytes!("fixtures/format-2.db"));
    // Two waiting items of one queue, which becomes a unique one.
    let pair = "CREATE TEMP TABLE pair AS SELECT id, queue_id, 'inv' || char(iif(row_number() OVER () = 1, 160, 8239)) || '8' AS text
            FROM items WHERE status = 'new' AND id = first_id AND queue_id = (
                SELECT queue_id FROM items WHERE status = 'new' AND id = first_id GROUP BY 1 ORDER BY count(*) DESC) LIMIT 2;
        UPDATE items SET reference = text, reference_folded = text FROM pair WHERE items.id = pair.id;
        UPDATE queues SET name = 'Pair', name_folded = 'pair', settings = json_set(settings, '$.name', 'Pair',
            '$.unique_reference', json('true'), '$.direct_adds', json('true'), '$.specific_schema', NULL)
            WHERE id IN (SELECT queue_id FROM pair);
        INSERT INTO taken_references SELECT queue_id, text, id FROM pair";
    tamper(&home, pair);
    let found =
        home.api("item_list", json!({"queue": "Pair", "reference": "INV 8"}))["items"].clone();
    assert_eq!(
        json!([found[0]["reference"], found[1]["reference"]]),
        json!(["inv\u{a0}8", "inv\u{202f}8"])
    );
    let add = ["item", "add", "Pair", "--reference", "INV 8"];
    for item in found.as_array().unwrap() {
        assert!(
            home.run(&add).failed().err.contains(&format!("already used by item {}", item["id"]))
        );
        home.api("item_remove", json!({"ids": [item["id"]], "reason": "Twice"}));
    }
    home.run(&add).succeeded();
}

#[test]
fn a_saved_route_with_three_decimals_keeps_its_meaning() {
    let home = with_store(include_bytes!("fixtures/format-2.db"));
    let as_text = r#"UPDATE queues SET settings = json_set(settings, '$.routes[0].when',
        json('[{"field":"Rate","op":"more","value":"1.125"}]')) WHERE settings -> '$.routes[0]' NOT NULL"#;
    tamper(&home, as_text);
    let queues = home.api("queue_list", json!({}))["queues"].clone();
    let routed = queues.as_array().unwrap().iter().find(|it| it["routes"] != json!([])).unwrap();
    assert_eq!(routed["routes"][0]["when"][0]["value"], 1.125);
    home.api("queue_update", json!({"queue": routed["name"], "changes": {"description": "Saved"}}));
}

#[test]
fn an_upgrade_allows_direct_adds_only_where_they_are_in_use_and_pauses_no_queue() {
    let settings = |home: &Home| {
        let queues = home.api("queue_list", json!({}))["queues"].clone();
        let of = |it: &Value| {
            json!([
                it["name"],
                it["takes_adds"],
                it["pause_after_failures"],
                it["trial_every_minutes"]
            ])
        };
        Value::from_iter(queues.as_array().unwrap().iter().map(of))
    };
    // Queues A, B and C in a row, of which B becomes a control.
    let control = "UPDATE queues SET settings = json_set(settings, '$.different_person', json('true')) WHERE name = 'B'";
    let added_to_c = "; UPDATE events SET queue_id = (SELECT id FROM queues WHERE name = 'C')
        WHERE action = 'added' AND item_id = 16";
    for is_used in [false, true] {
        let home = with_store(include_bytes!("fixtures/passed-on.db"));
        tamper(&home, [control, if is_used { added_to_c } else { "" }].concat().leak());
        let open = |name| json!([name, true, null, null]);
        assert_eq!(
            settings(&home),
            json!([open("A"), open("Aside"), open("B"), ["C", is_used, null, null]])
        );
    }
}
