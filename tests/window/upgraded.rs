use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn the_main_job_runs_on_a_store_of_the_first_format() {
    let home = Home::new();
    std::fs::create_dir(home.path("data")).unwrap();
    home.file("data/worktray.db", include_bytes!("../fixtures/format-1.db"));
    home.api("person_set_password", json!({"name": "admin", "password": "plum kettle orbit"}));
    home.api("settings_update", json!({"api_port": free_port()}));
    let window = Window::open(&home);
    window.fill("Name", "admin").fill("Password", "plum kettle orbit").click("Sign in");
    window.sees_column("Name", &["Next", "Q"]).look("upgraded").click("View: Q");
    window.sees("9007199254740993").sees_figure("Successful", "1").sees_figure("Remaining", "2");

    let csv = home.file("more.csv", "Reference,Amount\nA,1\nH,100.50\nI,7\n");
    window.click("Upload Items").click("Choose file…").pick("Choose a spreadsheet", &csv);
    window.sees("2 new, 1 already here").click("Upload 2 items").click("Done");
    window.click("More actions: H").click("Work on this item").sees("How did it end?");
    window.click("Finish").sees("H is done.");
    window
        .click("Review")
        .click("Items")
        .click("More actions: D")
        .click("Resubmit")
        .click("Resubmit");
    window.sees("Resubmitted 1 item.");

    home.run(&["work", "Q", "--until-empty", "--", "true"]).succeeded();
    // The one that remains is postponed.
    window
        .click("Queues")
        .click("View: Q")
        .sees_figure("Successful", "5")
        .sees_figure("Remaining", "1");
    window.look("upgraded-worked");
    assert_eq!(home.api("queue_get", json!({"queue": "Next"}))["remaining"], 5);
    home.run(&["check"]).succeeded();
}

#[test]
fn the_main_job_runs_on_a_store_of_the_second_format() {
    let home = Home::new();
    std::fs::create_dir(home.path("data")).unwrap();
    home.file("data/worktray.db", include_bytes!("../fixtures/format-2.db"));
    home.api("person_set_password", json!({"name": "admin", "password": PASSWORD}));
    // These would reach outside the test.
    home.api("settings_update", json!({"api_port": free_port()}));
    home.api("notifier_remove", json!({"name": "Chat"}));
    home.api("watch_remove", json!({"queue": "Q"}));
    let window = Window::open(&home);
    window.sign_in("admin").click("View: Approval");
    window.sees_column("Status", &["Approve New in Payment", "Reject"]);

    let csv = home.file("more.csv", "Reference,Amount,IBAN\nH,100.50,DE15\nI,7000,DE16\n");
    window.click("Queues").click("View: Q").sees_figure("Successful", "3").look("upgraded-2");
    window.click("Upload Items").click("Choose file…").pick("Choose a spreadsheet", &csv);
    window.click("Upload 2 items").click("Done");
    window.click("More actions: H").click("Work on this item").sees("How did it end?");
    window.click("Finish").sees("H is done.");
    window.click("Review").click("Items").click("More actions: D").click("Resubmit");
    window.click("Resubmit").sees("Resubmitted 1 item.");

    for queue in ["Q", "Payment"] {
        home.run(&["work", queue, "--until-empty", "--", "true"]).succeeded();
    }
    // The one that remains is Ben's.
    window.click("Queues").click("View: Q").sees_figure("Successful", "6");
    window.sees_figure("Remaining", "1").sees("New in Approval").look("upgraded-2-worked");
    window.click("Queues").click("View: Payment").sees_column("Status", &["Successful"; 4]);
    window.click("Queues").sees("Create queue").click("Monitor").click("Period report");
    window.choose("In detail", "Q").sees("By hand").sees("Money").look("upgraded-2-report");
    home.run(&["check"]).succeeded();
}

also_in_a_browser!(
    the_main_job_runs_on_a_store_of_the_first_format,
    the_main_job_runs_on_a_store_of_the_second_format
);
