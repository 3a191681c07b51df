//! The item that a person holds, through everything that can happen to the window.

use serde_json::json;

use super::driver::Window;
use super::shifting::Robot;
use crate::support::*;

#[test]
fn a_held_item_and_its_draft_outlast_locking_reloading_closing_and_a_kill() {
    let output = json!({"required": ["Posting"], "properties": {"Posting": {"type": "string"}}});
    let home = Home::with(json!({"output_schema": output}));
    home.fill(2);
    home.person("Ada", "admin");
    home.person("Bo", "worker");
    let robot = Robot::start(&home);
    let window = Window::open(&home);
    window.sign_in("Bo").click("Work").click("Take next item: Q");
    window
        .click("Finish")
        .sees("Posting is required.")
        .fill("Posting", "P-1")
        .click("Lock or switch");
    window.sign_in("Ada").click("Work").sees("Take an item to work on");
    assert!(!window.shows("R0"));
    window.click("Lock or switch");
    assert_eq!(window.sign_in("Bo").value("Posting"), "P-1");

    window.fill("Posting", "P-12");
    robot.writes(&home);
    assert_eq!(window.reload().value("Posting"), "P-12");

    window.fill("Posting", "P-123").ask_to_close().sees("You still have R0 open").press("Return");
    until("the window closes", || window.native_window("^Worktray$").is_none());
    drop(window);
    let window = Window::open(&home);
    assert_eq!(window.sign_in("Bo").value("Posting"), "P-123");

    window.click("Business exception").fill("Reason", "half typed");
    robot.writes(&home);
    drop(window);
    let window = Window::open(&home);
    assert_eq!(window.sign_in("Bo").value("Reason"), "half typed");
    window.click("Successful").click("Finish").sees("R0 is done.");
    assert_eq!(home.column("/status"), ["successful", "new"]);
    assert_eq!(home.items()[0]["output"], json!({"Posting": "P-123"}));
}

#[test]
fn a_page_that_crashes_comes_back_with_its_held_item() {
    let home = Home::with(json!({"lease_seconds": 18}));
    home.fill(1);
    let window = Window::open(&home);
    window.click("Work").click("Take next item: Q").sees("How did it end?").crash_page();
    // The first may have been on its way.
    for _ in 0..2 {
        let expiry = home.items()[0]["lease_expires"].clone();
        until("the page sends a heartbeat", || {
            home.items()[0]["lease_expires"].as_str() > expiry.as_str()
        });
    }
    window.press("ctrl+Return");
    until("it is finished", || home.items()[0]["status"] == "successful");
}

#[test]
fn the_holder_is_told_of_a_take_back_and_can_take_up_a_lease_that_ran_out() {
    let home = Home::with(json!({"lease_seconds": 6}));
    home.fill(3);
    let me = home.api("whoami", json!({}))["name"].as_str().unwrap().to_owned();
    let window = Window::open(&home);
    window
        .click("Work")
        .click("Take next item: Q")
        .click("Business exception")
        .fill("Reason", "half typed");
    home.api("item_take_back", json!({"ids": [1], "reason": "Needed elsewhere"}));
    window.sees("This item is no longer yours").sees(&me).look("taken-back");
    assert_eq!(window.reload().sees("This item is no longer yours").value("Reason"), "half typed");
    window
        .click("Put it away")
        .click("Take next item: Q")
        .click("Business exception")
        .fill("Reason", "slow");
    let expiry = home.items()[1]["lease_expires"].clone();
    until("a heartbeat follows", || home.items()[1]["lease_expires"] != expiry);
    assert_eq!(home.column("/status"), ["abandoned", "in_progress", "new"]);
    assert_eq!(home.items()[0]["double_work"], false);

    drop(window);
    let server = home.serve();
    until("the lease runs out", || home.items()[1]["status"] == "abandoned");
    drop(server);
    let window = Window::open(&home);
    window.sees("This item is no longer yours").look("ran-out").click("Take it up again");
    assert_eq!(window.sees("Nobody else gets it").value("Reason"), "slow");
    window.click("Finish").sees("R1 waits for review");
    assert_eq!(home.column("/status"), ["abandoned", "failed", "new"]);
}

#[test]
fn a_clerk_who_loses_the_queue_still_finishes_or_hands_back() {
    let output = json!({"required": ["Posting"], "properties": {"Posting": {"type": "integer"}}});
    let home = Home::with(json!({"output_schema": output}));
    home.api("queue_create", json!({"name": "Other"}));
    home.fill(2);
    home.person("Ada", "admin");
    home.person("Bo", "worker");
    let limit_to = |queue: &str| {
        home.api("person_update", json!({"name": "Bo", "role": "worker", "queues": [queue]}));
    };
    let window = Window::open(&home);
    let has_only = |alerts: &[&str]| {
        window.sees_in("main .mantine-Alert-title, main .mantine-Alert-message:only-child", alerts)
    };
    window.sign_in("Bo").click("Work").click("Take next item: Q").fill("Posting", "47");
    window.click("Then take the next item");
    limit_to("Other");
    window.sees("still finish it here");
    assert_eq!(window.value("Posting"), "47");
    window.reload().sees("still finish it here").fill("Posting", "4711").look("queue-lost");
    has_only(&["This item is no longer yours"]).click("Finish").sees("R0 is done.");
    window.sees("Take an item to work on").look("queue-lost-finished");
    assert!(!window.shows("That did not work"));
    assert_eq!(home.items()[0]["output"], json!({"Posting": 4711}));

    limit_to("Q");
    window.click("Take next item: Q").sees("How did it end?");
    limit_to("Other");
    window.sees("still finish it here").click("Hand back").sees("Take an item to work on");
    assert_eq!(home.column("/status"), ["successful", "new"]);

    // It no longer counts as an approval, and the clerk is not told that it does.
    home.api("queue_update", json!({"queue": "Q", "changes": {"different_person": true}}));
    limit_to("Q");
    window.click("Take next item: Q").fill("Posting", "4712");
    limit_to("Other");
    window.sees("still finish it here").click("Finish").sees("R1 waits for review");
    window.look("queue-lost-control");
    assert_eq!(home.column("/work_done"), [false, true]);
}

#[test]
fn what_was_typed_for_one_ending_goes_out_with_no_other() {
    let home = Home::with(json!({"decisions": [{"name": "Approve", "to": null}]}));
    home.fill(2);
    let window = Window::open(&home);
    window.click("Work").click("Take next item: Q").click("Business exception");
    window.fill("Reason", "Looks forged").click("Decide");
    let kept = || window.held()[0]["draft"].as_str().unwrap_or("").to_owned();
    until("it is kept", || kept().contains("forged") && kept().contains("successful"));
    assert_eq!(window.reload().click("Business exception").value("Reason"), "Looks forged");
    window.click("Decide").click("Approve").sees("R0: Approve.");
    assert_eq!(home.items()[0]["decision_reason"], json!(null));

    window.click("Take next item: Q").click("Business exception").fill("Details", "Rang them");
    window.click("Application exception").fill("Reason", "Ledger down").click("Finish");
    window.sees("R1 ended in an application exception");
    let exception = &home.api("item_get", json!({"id": 2}))["exception"];
    assert_eq!(
        [&exception["reason"], &exception["details"]],
        [&json!("Ledger down"), &json!(null)]
    );
}

also_in_a_browser!(
    the_holder_is_told_of_a_take_back_and_can_take_up_a_lease_that_ran_out,
    a_clerk_who_loses_the_queue_still_finishes_or_hands_back,
    what_was_typed_for_one_ending_goes_out_with_no_other
);
