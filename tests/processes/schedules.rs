//! A process on a schedule, under hosts that are killed.

use super::*;

#[test]
fn a_missed_run_is_made_up_once_by_two_hosts_and_through_a_kill() {
    let home = Home::with(json!({}));
    home.api("process_create", script(json!([["note", "ran", "once"]])));
    // Half a day from now, so that no further run falls due during the test.
    let time = (chrono::Local::now() + chrono::TimeDelta::hours(12)).format("%H:%M").to_string();
    let every_day = "monday,tuesday,wednesday,thursday,friday,saturday,sunday";
    home.run(&["calendar", "set", "--days", every_day]).succeeded();
    let set = home.run(&["schedule", "set", "P", "--at", &time, "--data", r#"{"mark": "once"}"#]);
    assert!(set.succeeded().out.contains(&format!("Working days at {time}")));
    crate::backups::tamper(
        &home,
        "UPDATE schedules SET handled_until = handled_until - 3 * 86400000",
    );

    let runs = || home.api("item_list", json!({"queue": "Standard"}))["items"].clone();
    let host = || Running::quietly(&mut home.command(&["serve", "--port", "0"]));
    let hosts = [host(), host()];
    until("it has run", || home.api("run_list", json!({}))["runs"][0]["outcome"] == "Successful");
    drop(hosts);
    let _again = host();
    home.api("add", json!({"process": "P"}));
    until("the next host has run something", || runs()[1]["status"] == "successful");
    assert_eq!((runs().as_array().unwrap().len(), home.text("ran").lines().count()), (2, 2));
    assert_eq!(runs()[0]["data"], json!({"mark": "once"}));
    assert!(home.run(&["schedule", "list"]).out.contains("missed while Worktray was off"));
}

#[test]
fn holidays_are_added_and_removed_from_the_command_line() {
    let home = Home::new();
    home.run(&["calendar", "add-holiday", "2030-12-25", "2030-12-26", "--name", "Christmas"])
        .succeeded();
    home.run(&["calendar", "remove-holiday", "2030-12-26"]).succeeded();
    assert!(
        home.run(&["calendar", "remove-holiday", "2030-12-26"]).failed().err.contains("no holiday")
    );
    let shown = home.run(&["calendar", "show"]).succeeded().out;
    assert!(
        shown.contains("Monday to Friday") && shown.contains("2030-12-25 Christmas"),
        "{shown}"
    );
    assert!(!shown.contains("2030-12-26"));
}
