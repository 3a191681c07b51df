//! What the notice of a restore names: all that would be lost or worked again, and nothing else.

use serde_json::{Value, json};

use crate::backups::{holds, tamper};
use crate::support::*;

fn finish(home: &Home, queue: &str) {
    let lease = &home.api("claim", json!({"queue": queue}))["lease"];
    home.api("complete", json!({"lease": lease}));
}

fn fail_for_a_retry(home: &Home) {
    let lease = &home.api("claim", json!({"queue": "Q"}))["lease"];
    home.api("fail", json!({"lease": lease, "exception": "application", "reason": "x"}));
}

fn add(home: &Home, reference: &str) {
    home.api("add", json!({"queue": "Q", "reference": reference, "data": {"Amount": 7}}));
}

/// Restores, resumes Q and checks what the notice names.
#[track_caller]
fn restore_names(home: &Home, file: &str, expected: Value) {
    let restored = home.run(&["restore", file, "--json"]).succeeded().json();
    let missing = &restored["restored"]["missing"];
    assert!(missing["is_partial"] == false && holds(missing, &expected), "{missing}");
    home.api("queue_resume", json!({"queue": "Q"}));
}

#[test]
fn a_restore_retries_nothing_and_names_all_that_would_be_worked_again() {
    let home = Home::with(json!({"max_retries": 2, "retry_abandoned": true}));
    home.fill(3);
    let claim = || home.api("claim", json!({"queue": "Q"}))["lease"].clone();
    let held = claim();
    home.run(&["backup", "copy.db"]).succeeded();
    home.api(
        "fail",
        json!({"lease": held, "exception": "business", "reason": "x", "work_done": true}),
    );
    home.api("complete", json!({"lease": claim()}));
    home.api("item_remove", json!({"ids": [2, 3], "reason": "tidy"}));

    home.run(&["restore", "copy.db"]).succeeded();
    assert_eq!(home.column("/status"), ["abandoned", "new", "new"]);
    let missing = &home.api("backup_status", json!({}))["restored"]["missing"];
    assert_eq!([&missing["items_worked"], &missing["items_deleted"]], [2, 1]);
}

#[test]
fn a_restore_tells_finished_work_from_begun_and_new_cases_from_later_stages() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Payment"}));
    let decisions = json!([{"name": "Approve", "to": "Payment"}]);
    home.api("queue_update", json!({"queue": "Q", "changes": {"decisions": decisions}}));
    home.fill(3);
    home.run(&["backup", "copy.db"]).succeeded();
    let claim = |queue: &str| home.api("claim", json!({"queue": queue}))["lease"].clone();
    home.api("complete", json!({"lease": claim("Q"), "decision": "Approve"}));
    home.api("complete", json!({"lease": claim("Payment")}));
    claim("Q");
    home.api("add", json!({"queue": "Q", "reference": "Later"}));

    home.run(&["restore", "copy.db"]).succeeded();
    let missing = &home.api("backup_status", json!({}))["restored"]["missing"];
    let expected = json!({
        "worked": [
            {"reference": "R0", "queue": "Q", "status": "successful", "decision": "Approve"},
            {"reference": "R1", "queue": "Q", "status": "in_progress", "decision": null},
        ],
        "passed_on": [{"reference": "R0", "queue": "Payment", "status": "successful"}],
        "added": [{"reference": "Later", "status": "new"}],
    });
    assert!(holds(missing, &expected), "{missing}");
}

#[test]
fn a_second_restore_still_names_what_the_first_one_lost() {
    let home = Home::with(json!({}));
    home.fill(3);
    home.run(&["backup", "monday.db"]).succeeded();
    finish(&home, "Q");
    home.api("add", json!({"queue": "Q", "reference": "Tuesday"}));
    home.run(&["backup", "thursday.db"]).succeeded();
    finish(&home, "Q");
    home.api("add", json!({"queue": "Q", "reference": "Friday"}));
    let restore = |file: &str| {
        home.run(&["restore", file]).succeeded();
        home.api("backup_status", json!({}))["restored"].clone()
    };
    for (file, worked, added) in [
        ("monday.db", &["R0", "R1"][..], &["Tuesday", "Friday"][..]),
        ("thursday.db", &["R1"], &["Friday"]),
        ("monday.db", &["R0", "R1"], &["Tuesday", "Friday"]),
    ] {
        let missing = &restore(file)["missing"];
        for (list, expected) in [("worked", worked), ("added", added)] {
            let named = missing[list].as_array().unwrap().iter().map(|it| &it["reference"]);
            assert_eq!(Vec::from_iter(named), expected, "{file}");
            assert_eq!(missing[format!("items_{list}")], expected.len());
        }
    }
    let first = restore("monday.db")["compared_with"][0].clone();
    std::fs::remove_dir_all(home.path("data").join(first.as_str().unwrap())).unwrap();
    home.api("queue_resume", json!({"queue": "Q"}));
    finish(&home, "Q");
    let expected = json!({"is_partial": true, "worked": [{"reference": "R0"}]});
    let missing = &restore("monday.db")["missing"];
    assert!(holds(missing, &expected), "{missing}");
    home.api("restore_dismiss", json!({}));
    let expected = json!({"is_partial": false, "items_worked": 0});
    assert!(holds(&restore("monday.db")["missing"], &expected));
}

#[test]
fn a_restore_does_not_call_an_item_worked_that_only_its_deadline_stopped() {
    let home = Home::with(json!({"stop_at_deadline": true}));
    home.fill(2);
    home.run(&["backup", "copy.db"]).succeeded();
    tamper(&home, "UPDATE tries SET deadline = 1");
    assert_eq!(home.column("/status"), ["failed", "failed"]);
    home.api("item_done_by_hand", json!({"ids": [2], "note": "Posted"}));
    home.run(&["restore", "copy.db"]).succeeded();
    let missing = &home.api("backup_status", json!({}))["restored"]["missing"];
    let expected =
        json!({"items_worked": 1, "worked": [{"reference": "R1", "status": "successful"}]});
    assert!(holds(missing, &expected), "{missing}");
}

#[test]
fn a_restore_names_a_waiting_retry_whose_first_try_has_since_succeeded() {
    let home = Home::with(json!({"retry_abandoned": true, "max_retries": 1}));
    let lease = &home.api("add_and_start", json!({"queue": "Q", "reference": "A"}))["lease"];
    tamper(&home, "UPDATE tries SET lease_expires = 1");
    assert_eq!(home.column("/status"), ["retried", "new"]);
    home.run(&["backup", "copy.db"]).succeeded();
    home.api("complete", json!({"lease": lease}));
    home.run(&["restore", "copy.db"]).succeeded();
    let worked = &home.api("backup_status", json!({}))["restored"]["missing"]["worked"];
    assert!(holds(worked, &json!([{"id": 2, "status": "successful"}])), "{worked}");
}

#[test]
fn a_second_restore_names_work_that_was_done_in_a_try_which_its_backup_lacks() {
    let home = Home::with(json!({"max_retries": 2}));
    add(&home, "A");
    home.run(&["backup", "monday.db"]).succeeded();
    fail_for_a_retry(&home);
    home.run(&["backup", "thursday.db"]).succeeded();
    restore_names(&home, "thursday.db", json!({"worked": []}));
    restore_names(&home, "monday.db", json!({"items_worked": 1}));
    finish(&home, "Q");
    restore_names(&home, "thursday.db", json!({"worked": [{"id": 2, "status": "successful"}]}));
}

#[test]
fn a_second_restore_knows_a_case_that_was_added_again() {
    let home = Home::with(json!({}));
    home.run(&["backup", "monday.db"]).succeeded();
    add(&home, "Tuesday");
    home.run(&["backup", "thursday.db"]).succeeded();
    // Two cases may be quite alike.
    ["Friday", "Friday"].into_iter().for_each(|reference| add(&home, reference));
    restore_names(&home, "monday.db", json!({"items_added": 3}));
    ["Tuesday", "Friday", "Friday"].into_iter().for_each(|reference| add(&home, reference));
    finish(&home, "Q");
    home.run(&["backup", "june.db"]).succeeded();
    restore_names(&home, "june.db", json!({"added": [], "worked": []}));
    let expected = json!({
        "added": [{"reference": "Friday"}, {"reference": "Friday"}],
        "worked": [{"id": 1, "reference": "Tuesday", "status": "successful"}],
    });
    restore_names(&home, "thursday.db", expected);
}

#[test]
fn a_second_restore_knows_a_case_that_was_passed_on_again() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Pay"}));
    home.api("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Pay"}}));
    add(&home, "A");
    home.run(&["backup", "monday.db"]).succeeded();
    ["Q", "Pay"].into_iter().for_each(|queue| finish(&home, queue));
    home.run(&["backup", "thursday.db"]).succeeded();
    restore_names(&home, "monday.db", json!({"items_passed_on": 1}));
    home.api("item_done_by_hand", json!({"ids": [1], "note": "Posted"}));
    restore_names(&home, "thursday.db", json!({"passed_on": [], "worked": []}));
}

#[test]
fn a_store_that_was_never_upgraded_is_compared_too() {
    let (home, other) = (crate::upgrades::of_the_first_format(), Home::with(json!({})));
    other.run(&["backup", "other.db"]).succeeded();
    let restore = ["restore", &other.path("other.db").display().to_string(), "--json"];
    let missing = &home.run(&restore).succeeded().json()["restored"]["missing"];
    assert!(
        missing["is_partial"] == false && missing["items_added"].as_u64() > Some(0),
        "{missing}"
    );
}

#[test]
fn a_restore_names_a_case_that_was_tried_and_then_cancelled_under_its_restored_queues_name() {
    let home = Home::with(json!({"max_retries": 1}));
    add(&home, "A");
    home.run(&["backup", "copy.db"]).succeeded();
    fail_for_a_retry(&home);
    home.api("item_remove", json!({"ids": [2], "reason": "Cancelled"}));
    home.api("queue_update", json!({"queue": "Q", "changes": {"name": "Q 2026"}}));
    home.api("queue_create", json!({"name": "Q"}));
    let named = json!([{"reference": "A", "queue": "Q"}]);
    restore_names(&home, "copy.db", json!({"worked": named, "deleted": named, "queues": ["Q"]}));
}

#[test]
fn a_restore_names_what_was_closed_without_being_taken() {
    let home = Home::with(json!({"stop_at_deadline": true}));
    home.fill(4);
    home.run(&["backup", "copy.db"]).succeeded();
    tamper(&home, "UPDATE tries SET deadline = 1 WHERE id < 4");
    assert_eq!(home.column("/status"), ["failed", "failed", "failed", "new"]);
    home.api("item_remove", json!({"ids": [1, 4], "reason": "Cancelled"}));
    home.api("item_review", json!({"ids": [2], "revision": "verified"}));
    let deleted = json!([{"id": 1}, {"id": 2}, {"id": 4}]);
    restore_names(&home, "copy.db", json!({"deleted": deleted, "items_deleted": 3, "worked": []}));
}
