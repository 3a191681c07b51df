//! The calendar, and the forms that go by it.

use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn holidays_a_schedule_and_a_triggers_hours_are_set_in_the_window() {
    let home = Home::with(json!({}));
    home.api(
        "process_create",
        json!({"name": "P", "target": {"kind": "program", "command": "true"}}),
    );
    home.api(
        "trigger_set",
        json!({"queue": "Q", "process": "P", "how": {"kind": "per_item", "at_once": 1}}),
    );
    let window = Window::open(&home);
    window.click("Settings").click("Change working time…").click("Saturday").fill("Until", "18:30");
    window.fill("Holidays", "25/12/2990").click("Save").sees("needs one date");
    window.fill("Holidays", "25.12.2990 Christmas").look("calendar-form").click("Save");
    window
        .sees("Monday to Saturday, 09:00 to 18:30")
        .sees("25 Dec 2990 Christmas")
        .look("calendar");

    window.click("Processes").click("More actions: P").click("Schedule").fill("At", "7:00, 13:30");
    window.look("schedule-form").click("Save").sees("Working days at 07:00, 13:30").sees("Next: ");
    window.click("More actions: P").click("Schedule").fill("At", "8:00");
    home.api("schedule_set", json!({"process": "P", "days": ["monday"], "times": ["06:00"]}));
    window.click("Save").sees("The schedule has changed").look("schedule-stale").click("Cancel");
    window.sees("at 06:00").look("schedule").click("Triggers").click("Edit Trigger: Q");
    window.choose("When it runs", "In other hours").fill("From", "22:00").fill("Until", "6:00");
    window.sees("on the next day").look("trigger-hours").click("Save");
    window.sees("Working days, 22:00 to 06:00").look("triggers-with-hours");
}

#[test]
fn the_forms_keep_part_days_and_warn_of_postponing_past_a_deadline() {
    let home = Home::with(json!({"sla_minutes": 12 * 60, "stop_at_deadline": true}));
    home.fill(2);
    let window = Window::open(&home);
    window.click("View: Q").click("More actions: Q").click("Edit").click("Advanced");
    window.click("Count working time only").sees("A working day has 8 hours.");
    assert_eq!(window.value("Time to finish"), "12");
    window.click("Count working time only").sees("At most 90 days.");
    assert_eq!(window.value("Time to finish"), "12");

    window.click("Cancel").click("Select the displayed rows").click("Change");
    window.click("Change postpone").click("Next working day");
    window.sees("goes to Review then, and does not come back").look("postpone-many");
}

#[test]
fn a_clerk_works_a_trial_and_postpones_it_to_the_next_working_day() {
    let home = Home::with(json!({
        "pause_after_failures": 1, "trial_every_minutes": null, "sla_minutes": 2 * 1_440,
    }));
    let lease = &home.api("add_and_start", json!({"queue": "Q"}))["lease"];
    home.api("fail", json!({"lease": lease, "exception": "application", "reason": "Down"}));
    home.api("add", json!({"queue": "Q", "reference": "A"}));
    let window = Window::open(&home);
    keep_clear_of_midnight();
    window.click("View: Q").click("More actions: Q").click("Edit").click("Advanced");
    window.click("Try again by itself").look("trial-setting").click("Count working time only");
    window.click("Count working time only").click("Count working time only");
    window
        .click("Stop at the deadline")
        .look("sla-working-time")
        .click("Save")
        .sees("It will try again by itself");
    let queue = home.queue();
    let saved = ["sla_minutes", "sla_working_time", "stop_at_deadline"].map(|name| &queue[name]);
    assert_eq!(json!(saved), json!([2 * 480, true, true]));

    window
        .look("trial")
        .click("Let one item through")
        .sees("The next item that is taken is a trial");
    window.click("Take next item").click("Postpone").click("Next working day");
    until("a time is chosen", || window.shows("09:00"));
    window.look("postpone-next-working-day").click("Finish").sees("is postponed");
    let next = home.api("calendar_get", json!({}))["next_working_day"].clone();
    assert_eq!((&home.items()[1]["postpone"], &home.queue()["paused"]), (&next, &json!(true)));
}

also_in_a_browser!(a_clerk_works_a_trial_and_postpones_it_to_the_next_working_day);
