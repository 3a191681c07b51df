use std::path::Path;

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
    home.fill(1);
    let cancelled = &home.api("add", json!({"queue": "Q", "reference": "INV-8"}))["id"];
    home.run(&["backup", "copy.db"]).succeeded();
    home.api("item_remove", json!({"ids": [cancelled], "reason": "Cancelled"}));
    home.api("complete", json!({"lease": home.api("claim", json!({"queue": "Q"}))["lease"]}));
    home.fill(2);

    let window = Window::open(&home);
    window.sees("stopped unexpectedly").sees("1 item was in progress: INV-7").look("outage");
    window.click("Dismiss");
    until("it is dismissed", || !window.shows("stopped unexpectedly"));
    window.click("Filter").choose("Show", "Deleted").press("Escape").click("Erase: Old");
    window.fill("Type the queue's name to confirm", "Old").look("erase").click("Erase");
    window.sees("Erased");
    window.click("Settings").click("Back up now").sees("Backed up and checked");
    window.click("Check the store").sees("The store is sound.").look("backups");
    // The dialog starts in the folder of the backups.
    let latest = home.api("backup_status", json!({}))["last_good"]["file"].clone();
    let name = Path::new(latest.as_str().unwrap()).file_name().unwrap();
    window.click("Restore…").pick("Choose a backup", Path::new(name));
    window.sees("comes up on hold").click("Cancel");
    window.click("Restore…").pick("Choose a backup", &home.path("copy.db"));
    window.sees("working hours and holidays go back").look("restore").click("Restore");
    window.sees("copy.db was restored").sees("changes since then need a decision").look("restored");
    assert_eq!(home.column("/status"), ["abandoned", "new", "new"]);
}

#[test]
fn what_a_restore_undid_is_looked_through_exported_and_put_back() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Payment"}));
    let decisions = json!([{"name": "Approve", "to": "Payment"}]);
    home.api("queue_update", json!({"queue": "Q", "changes": {"decisions": decisions}}));
    let invoice =
        |iban| json!({"Supplier": "Müller GmbH", "Amount": 1250.5, "IBAN": iban, "Order": "4711"});
    for reference in ["INV-1", "INV-2", "INV-3"] {
        home.api(
            "add",
            json!({"queue": "Q", "reference": reference, "data": invoice("DE02 1203 0000")}),
        );
    }
    home.run(&["backup", "copy.db"]).succeeded();
    let lease = |queue| home.api("claim", json!({"queue": queue}))["lease"].clone();
    home.api(
        "complete",
        json!({"lease": lease("Q"), "decision": "Approve", "reason": "As ordered"}),
    );
    home.api("complete", json!({"lease": lease("Payment"), "output": {"Payment": "P-19"}}));
    home.api("item_edit", json!({"id": 2, "version": 1, "data": invoice("DE89 3704 0044")}));
    home.api("item_remove", json!({"ids": [3], "reason": "Cancelled"}));
    home.api("add", json!({"queue": "Q", "data": {"Supplier": "Nameless Ltd"}}));
    home.api("queue_update", json!({"queue": "Payment", "changes": {"max_retries": 4}}));
    home.run(&["restore", "copy.db"]).succeeded();

    let window = Window::open(&home);
    window.click("Q").sees("Withheld").look("withheld").click("Queues");
    window.sees("6 changes since then need a decision").click("Show the changes");
    window
        .sees("DE02 1203 0000 → DE89 3704 0044")
        .sees("Nameless Ltd")
        .cuts_no_button()
        .look("undone");
    window.click("Export").saves("Export the changes", &home.path("list.csv"));
    until("it is exported", || home.text("list.csv").contains("Output Payment: P-19"));
    window.click("INV-2").sees("Last values").look("undone-row").click("Work again…");
    window
        .sees("will be done twice")
        .look("undone-confirm")
        .click("Work again")
        .sees("5 rows are open");
    assert_eq!(home.column("/data/IBAN")[1], "DE89 3704 0044");
    window.fill("Reference, name or value", "INV-1").sees_column("Queue", &["Q", "Payment"]);
    window.click("Deal with all that match").click("Put back as it was…").look("undone-all");
    window.click("Put back as it was").sees("3 rows are open");
    assert_eq!(home.api("queue_get", json!({"queue": "Payment"}))["successful"], 1);
    window
        .fill("Reference, name or value", "")
        .sees("Nameless Ltd")
        .click("Select the displayed rows");
    window.click("Deal with 3 ticked").click("Put back as it was…").click("Put back as it was");
    window.sees("Do it by hand").look("undone-refused").click("OK");
    window.choose("Kind", "Queues and setup").sees("Repeat by hand");
    window.click("Deal with all that match").click("Close…").click("Close them");
    window
        .sees("Nothing is left to deal with")
        .choose("Show", "Dealt with")
        .sees("Closed")
        .look("undone-done");
    home.api("restore_dismiss", json!({}));
    window.click("Queues").sees_in("h1", &["Queues"]);
    until("the notice is gone", || !window.shows("was restored on"));
}

#[test]
fn a_restore_that_is_cancelled_while_it_waits_never_happens_and_work_goes_on() {
    let home = Home::with(json!({}));
    home.run(&["backup", "copy.db"]).succeeded();
    let script = format!("until [ -e '{}' ]; do sleep 0.1; done", home.path("go").display());
    let target = json!({"kind": "program", "command": "sh", "arguments": ["-c", script]});
    home.api("process_create", json!({"name": "P", "target": target}));
    home.api(
        "trigger_set",
        json!({"queue": "Q", "process": "P", "how": {"kind": "per_item", "at_once": 1}}),
    );
    home.fill(2);
    let window = Window::open(&home);
    until("an item is running", || home.queue()["in_progress"] == 1);
    window.click("Settings").click("Restore…").pick("Choose a backup", &home.path("copy.db"));
    window.click("Restore").sees("once running items have ended").look("restore-waiting");
    window.click("Cancel").sees("Nothing was restored.");
    home.file("go", "");
    until("both are worked", || home.queue()["successful"] == 2);
    assert!(home.api("backup_status", json!({}))["restored"].is_null());
}

#[test]
fn unsaved_settings_are_neither_dropped_nor_passed_over_without_a_word() {
    let home = Home::with(json!({}));
    home.api("settings_update", json!({"api_enabled": true, "api_port": free_port()}));
    let kept = || home.api("settings_get", json!({}))["backups_kept"].clone();
    let window = Window::open(&home);
    window.click("Settings").fill("Port", "").click("Save").sees("from 1 to 65535");
    window.click("Queues").sees("Save your changes").look("unsaved").click("Keep editing");
    assert_eq!(window.value("Port"), "");
    window.click("Queues").click("Discard").sees_in("h1", &["Queues"]);
    window.click("Settings").fill("Backups to keep", "5").click("Queues");
    window.sees("Save your changes").click("Save").sees_in("h1", &["Queues"]);
    assert_eq!(kept(), 5);

    std::fs::create_dir(home.path("disk")).unwrap();
    window.click("Settings").click("Change folder…");
    // GTK opens on the recent files, among which it lets no folder be chosen.
    until("the folder dialog opens", || window.native_window("Choose the folder").is_some());
    window.tool("xdotool", &["sleep", "1", "key", "alt+Home"]);
    window.pick("Choose the folder", &home.path("disk")).sees("Save and back up now");
    window.script("history.replaceState(null, '', '#/queues'); location.reload(); return ''");
    window.sees("were not saved").look("unsaved-notice").click("Show them").look("unsaved-folder");
    window.click("Save and back up now").sees("Backed up and checked");
    assert!(home.names("disk").iter().any(|name| name.starts_with("worktray-manual-")));
}

#[test]
fn a_missing_store_is_not_replaced_by_an_empty_one_until_somebody_asks() {
    let home = Home::with(json!({}));
    std::fs::remove_file(home.path("data/worktray.db")).unwrap();
    let window = Window::open(&home);
    window.sees("it is missing").click("Start fresh…").look("missing");
    assert!(!home.path("data/worktray.db").exists());
    window.click("Start with no data").sees("Audit log");
    assert_eq!(home.api("queue_list", json!({}))["queues"], json!([]));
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
    window.pick("Choose a backup", &home.path("copy.db")).sees("comes up on hold").look("damaged");
    window.click("Restore").sees("nothing to compare the backup with").look("restored-blind");
}
