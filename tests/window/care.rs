use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn after_a_crash_the_window_says_what_was_in_flight_and_restores_a_backup() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Old"}));
    home.api("queue_delete", json!({"queue": "Old"}));
    home.api("add_and_start", json!({"queue": "Q", "reference": "INV-7"}));
    let server = home.serve();
    until("it hosts", || !home.api("hosting_get", json!({}))["alive"].is_null());
    drop(server);
    home.run(&["backup", "copy.db"]).succeeded();
    home.fill(3);

    let window = Window::open(&home);
    window.sees("stopped unexpectedly").sees("1 item was in progress: INV-7").look("outage");
    window.click("Dismiss");
    until("it is dismissed", || !window.shows("stopped unexpectedly"));
    window.click("Filter").choose("Show", "Deleted").press("Escape").click("Erase: Old");
    window.fill("Type the queue's name to confirm", "Old").look("erase").click("Erase");
    window.sees("Erased");
    window.click("Settings").click("Back up now").sees("Backed up and verified");
    window.click("Check the store").sees("The store is sound.").look("backups");
    window.click("Restore…").pick("Choose a backup", &home.path("copy.db"));
    window.sees("come up paused").look("restore").click("Restore").sees("Paused");
    assert_eq!(home.column("/status"), ["abandoned"]);
}

#[test]
fn a_damaged_store_is_explained_and_replaced_from_the_window() {
    let home = Home::with(json!({}));
    home.run(&["backup", "copy.db"]).succeeded();
    let rubbish = "not a database ".repeat(100);
    home.file("data/worktray.db", &rubbish);
    let window = Window::open(&home);
    window
        .sees("Worktray cannot open its data")
        .sees("worktray.db")
        .sees("Backups are in")
        .look("cannot-open");
    assert_eq!(home.text("data/worktray.db"), rubbish);
    window.click("Choose a backup…");
    window.pick("Choose a backup", &home.path("copy.db")).sees("come up paused").look("damaged");
    window.click("Restore").sees("Paused");
}
