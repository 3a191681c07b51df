use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn a_lead_creates_a_queue_uploads_a_file_and_sees_it_worked_to_the_end() {
    let home = Home::new();
    let schema = json!({"required": ["Amount"], "properties": {"Amount": {"type": "number"}}});
    let output = json!({"required": ["Posting"], "properties": {"Posting": {"type": "integer", "minimum": 1}}});
    let csv = "Reference,Customer,Amount\nA-1,Müller,100.50\nA-2,Noël,lots\nA-3,Birch,7\nA-4,<b>Okafor</b>,12\n";
    let window = Window::open(&home);
    window.sees("Welcome to Worktray").look("welcome").click("Create your first queue");
    window.click("Save").sees("A name is required.").fill("Name", "Q");
    window.choose("Mode", "LIFO").sees("the newest item first");
    assert!(!window.shows("Max retries"));
    window.click("Auto retry").fill("Max retries", "2");
    window
        .click("Choose file: Specific data schema")
        .pick("Choose the specific", &home.file("bad.json", "{"));
    window.sees("Cannot use bad.json: it is not JSON");
    window
        .click("Choose file: Specific data schema")
        .pick("Choose the specific", &home.file("schema.json", schema.to_string()));
    window
        .click("Choose file: Output data schema")
        .pick("Choose the output", &home.file("output.json", output.to_string()));
    window.sees("1 field: Posting").look("queue-form");
    window.click("View: Specific data schema").sees("\"required\"").look("schema").press("Escape");
    window
        .click("Advanced")
        .click("SLA")
        .fill("Risk SLA", "2")
        .choose("Risk SLA unit", "days")
        .click("Save")
        .sees("smaller than it");
    window
        .look("queue-form-advanced")
        .fill("Risk SLA", "0")
        .choose("Remove finished items", "After some days")
        .fill("Days to keep them", "90")
        .click("Save")
        .sees("No items yet")
        .look("queue-empty");
    assert_eq!(home.queue()["remove_after_days"], 90);

    window
        .click("Upload Items")
        .look("upload-start")
        .click("Choose file…")
        .pick("Choose a spreadsheet", &home.file("cases.csv", csv));
    window
        .sees("4 rows: 3 new, 0 already here, 1 wrong")
        .look("upload-preview")
        .click("Upload 3 items");
    window
        .sees("Added 3 items. Rejected 1 row.")
        .sees_column("Cause", &["\"lots\" is not a number."])
        .look("upload-done");
    window.click("Save rejected rows…").saves("Save rejected rows", &home.path("rejects.csv"));
    assert!(home.text("rejects.csv").ends_with(",A-2,Noël,lots\r\n"));
    window
        .click("Done")
        .sees_column("Reference", &["A-4", "A-3", "A-1"])
        .sees_figure("Remaining", "3");

    window
        .click("Take next item")
        .sees("How did it end?")
        .sees("<b>Okafor</b>")
        .click("Copy Customer");
    until("it is copied", || {
        window.tool("xclip", &["-o", "-selection", "clipboard"]).out == "<b>Okafor</b>"
    });
    window
        .fill("Posting", "0")
        .click("Finish")
        .sees("Posting must be at least 1")
        .look("work-item");
    assert_eq!(home.queue()["in_progress"], 1);
    window.fill("Posting", "77").click("Finish").sees("A-4 is done.").look("work");

    window
        .click("Queues")
        .click("View: Q")
        .sees_figure("Successful", "1")
        .sees_figure("Remaining", "2");
    let script = r#"echo '{"Posting": 1}' > "$WORKTRAY_OUTPUT""#;
    home.run(&["work", "Q", "--until-empty", "--", "sh", "-c", script]).succeeded();
    window.sees_figure("Successful", "3").sees_figure("Remaining", "0");
    assert_eq!(home.column("/output/Posting"), [1, 1, 77]);
    assert_eq!([&home.queue()["mode"], &home.queue()["max_retries"]], [&json!("lifo"), &json!(2)]);
}

#[test]
fn queues_are_searched_deleted_and_restored_while_others_write() {
    let home = Home::new();
    let window = Window::open(&home);
    let samples = ["Sample: approval", "Sample: payment", "Sample: supplier invoices"];
    window.click("Load a sample queue").sees_column("Name", &samples);
    window.click("Select Sample: supplier invoices").sees("Delete (1)");
    home.api(
        "queue_create",
        json!({"name": "Refunds", "description": "Card refunds from the web shop", "mode": "lifo"}),
    );
    home.api(
        "queue_create",
        json!({"name": "New starters", "description": "Accounts and equipment"}),
    );
    window.sees("New starters").sees("Delete (1)");
    window.click("More actions: Refunds").look("queues").click("Pause").sees("Paused");

    assert!(!window.shows("Reset to defaults"));
    window.fill("Search name or description", "EQUIPMENT").sees_column("Name", &["New starters"]);
    window
        .click("Select the displayed rows")
        .click("Delete (1)")
        .look("queue-delete")
        .click("Delete")
        .sees("No queue matches");
    window
        .click("Reset to defaults")
        .click("Remaining")
        .click("Remaining")
        .sees_column("Mode", &["FIFO", "FIFO", "FIFO", "LIFO"]);
    window.click("Reset to defaults").sees_column("Mode", &["LIFO", "FIFO", "FIFO", "FIFO"]);
    window.click("Filter").choose("Show", "Deleted").look("queues-deleted").press("Escape");
    window
        .click("Restore: New starters")
        .click("Restore")
        .sees("Restored")
        .click("Reset to defaults")
        .sees("Accounts and equipment");

    window.click("View: Sample: supplier invoices").sees("INV-10001");
    until("no message covers the manual's picture", || !window.shows("Restored"));
    window.look("queue").click("Queues");
    let broken =
        home.api("queue_get", json!({"queue": "Sample: supplier invoices"}))["needs_attention"]
            .clone();
    window
        .click(&format!("{broken} need attention in Sample: supplier invoices"))
        .sees(&format!("1–{broken} of {broken}"));
    window
        .click("Filter (1)")
        .look("queue-filter")
        .press("Escape")
        .click("Settings")
        .sees("This installation")
        .look("settings");
}

#[test]
fn an_open_item_keeps_its_lease_and_closing_the_window_offers_to_hand_it_back() {
    let home = Home::with(json!({"lease_seconds": 3}));
    home.fill(2);
    let window = Window::open(&home);
    window
        .click("View: Q")
        .click("More actions: R1")
        .click("Work on this item")
        .sees("How did it end?");
    let first_expiry = home.items()[1]["lease_expires"].clone();
    window.click("Business exception").fill("Reason", "half typed").click("Queues").sees("1 open");
    until("the lease is renewed", || {
        home.items()[1]["lease_expires"].as_str() > first_expiry.as_str()
    });
    assert_eq!(window.click("Work").value("Reason"), "half typed");

    window
        .ask_to_close()
        .sees("You still have R1 open")
        .look("closing")
        .click("Hand back and close");
    until("the window closes", || window.native_window("^Worktray$").is_none());
    assert_eq!(home.column("/status"), ["new", "new"]);
}

also_in_a_browser!(
    a_lead_creates_a_queue_uploads_a_file_and_sees_it_worked_to_the_end,
    queues_are_searched_deleted_and_restored_while_others_write
);
