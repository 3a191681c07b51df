//! What the command line says of a case, and how it stops and erases one.

use serde_json::json;

use crate::support::*;

/// Item 1 is approved and waits in Pay as item 3. Item 2 is rejected.
fn decided() -> Home {
    let home = Home::with(json!({}));
    home.run(&["queue", "create", "Pay"]).succeeded();
    home.run(&["queue", "edit", "Q", "--decision", "Approve -> Pay", "--decision", "Reject*"])
        .succeeded();
    home.fill(2);
    for (decision, reason) in [("Approve", "Fine"), ("Reject", "No order")] {
        let lease = home.api("claim", json!({"queue": "Q"}))["lease"].clone();
        home.api("complete", json!({"lease": lease, "decision": decision, "reason": reason}));
    }
    home
}

#[track_caller]
fn says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in:\n{text}");
}

fn out(home: &Home, command: &str) -> String {
    home.run(&Vec::from_iter(command.split(' '))).succeeded().out
}

#[test]
fn a_case_is_shown_as_it_stands() {
    let home = decided();
    for command in ["item list Q", "item list Q --field Sum", "item list Q --search R"] {
        let list = out(&home, command);
        says(&list, &["Passed on (Approve), now New in Pay", "Decided (Reject)"]);
        assert!(!list.contains("Successful"), "{list}");
    }
    says(&out(&home, "item show 2"), &["Decided (Reject)", "No order", "Decided by"]);
    says(&out(&home, "case 3"), &["The case is now New in Pay.", "Passed on (Approve)"]);
    assert_eq!(home.run(&["case", "3", "--json"]).succeeded().json()["case"], 1);
    assert_eq!(home.run(&["case"]).status, Some(2));

    home.api("claim", json!({"queue": "Pay"}));
    says(&out(&home, "upload withdraw 1"), &["Stopped (In Progress)", "Decided (Reject)"]);
    says(&out(&home, "item show 3"), &["Stopped (In Progress)", "was withdrawn"]);
}

#[test]
fn deleting_a_passed_on_item_needs_its_case_stopped() {
    let home = decided();
    let skipped = home.run(&["item", "delete", "1", "--reason", "Wrong"]).failed();
    says(&skipped.out, &["Changed 0.", "New in Pay", "--stop"]);
    says(&out(&home, "item delete 1 --reason Wrong --stop"), &["Changed 1."]);
    says(&out(&home, "item list Pay"), &["Stopped (Deleted)"]);
}

#[test]
fn a_case_is_erased_only_with_a_reason_and_a_confirmation() {
    let home = decided();
    for options in [&[][..], &["--reason", "Asked"]] {
        let shown = home.run(&[&["case", "erase", "3"], options].concat()).failed();
        says(&shown.out, &["Erasing case 1", "R0", "Q, Pay", "stopped first: 1"]);
        says(&shown.err, &["Nothing was erased", "--yes"]);
    }
    assert_eq!(home.run(&["case", "erase", "3", "--yes"]).status, Some(2));
    assert_eq!(home.run(&["case", "erase", "3", "--json"]).failed().json()["items"], 2);
    assert_eq!(home.column("/reference"), ["R0", "R1"]);

    says(&out(&home, "case erase 3 --reason Asked --yes"), &["Erasing case 1", "Erased case 1."]);
    assert_eq!(home.column("/reference"), ["R1"]);
    let case = out(&home, "case 1");
    assert!(case.contains("Erased") && !case.contains("R0"), "{case}");
    says(&home.run(&["item", "show", "1"]).failed().err, &["Erased"]);
    let erased = home.run(&["--json", "case", "erase", "2", "--reason", "Asked", "--yes"]);
    assert_eq!(erased.succeeded().json()["case"], 2);
}

#[test]
fn an_upgrade_shows_its_progress_on_standard_error() {
    let home = Home::new();
    std::fs::create_dir(home.path("data")).unwrap();
    home.file("data/worktray.db", include_bytes!("fixtures/format-2.db"));
    let first = home.run(&["queue", "list", "--json"]).succeeded();
    assert!(first.json()["queues"].is_array());
    says(&first.err, &["Upgrading the store: backing it up", "%"]);
    assert_eq!(home.run(&["queue", "list"]).succeeded().err, "");
}

#[cfg(unix)]
#[test]
fn work_says_that_a_stopped_case_went_to_review() {
    let home = Home::with(json!({}));
    home.fill(1);
    let ran = home.run(&["work", "Q", "--until-empty", "--", WORKTRAY, "upload", "withdraw", "1"]);
    says(&ran.succeeded().err, &["Item 1 (R0) Sent to Review", "case was stopped", "withdrawn"]);
}
