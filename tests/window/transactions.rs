use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn editing_one_field_leaves_a_long_id_intact_while_others_write() {
    let home = Home::with(json!({}));
    home.run(&[
        "item",
        "add",
        "Q",
        "--reference",
        "A",
        "--data",
        r#"{"id":9007199254740993,"note":"a"}"#,
    ])
    .succeeded();
    let window = Window::open(&home);
    window
        .click("View: Q")
        .sees_column("id", &["9007199254740993"])
        .click("More actions: A")
        .click("Edit")
        .fill("note", "b");
    home.api("add", json!({"queue": "Q", "reference": "B"}));
    window.sees_column("Reference", &["A", "B"]).look("item-edit").click("Save").sees("Saved A.");
    assert!(
        home.run(&["api", "item_get", r#"{"id": 1}"#])
            .out
            .contains(r#""data":{"id":9007199254740993,"note":"b"}"#)
    );

    window.click("More actions: A").click("Edit").fill("note", "stale");
    home.run(&["item", "edit", "1", "--priority", "high"]).succeeded();
    window.click("Save").sees("has changed since you saw it");
    assert_eq!(home.items()[0]["data"]["note"], "b");
}

#[test]
fn items_are_added_resubmitted_cloned_moved_deleted_and_restored() {
    let home = Home::with(json!({"max_retries": 1, "unique_reference": true}));
    home.api("queue_create", json!({"name": "Other"}));
    let window = Window::open(&home);
    window
        .click("View: Q")
        .click("Add item")
        .click("Add field")
        .fill("Field name", "Amount")
        .choose("Type", "Number");
    window.fill("Value", "100.50").click("Add").sees("needs a unique reference").look("item-add");
    window.fill("Reference", "A").click("Add").sees_column("Amount", &["100.50"]);
    home.run(&[
        "work",
        "Q",
        "--until-empty",
        "--",
        "sh",
        "-c",
        "echo 'The ledger did not answer' >&2; exit 1",
    ])
    .succeeded();

    window
        .sees_column("Status", &["Retried", "Failed"])
        .click("View: A")
        .sees("Try 1: Retried")
        .look("transaction");
    window
        .click("Resubmit")
        .sees("Resubmit 1 item?")
        .click("Resubmit")
        .sees("Try 3: New")
        .click("Close");
    window
        .click("More actions: A")
        .click("Clone")
        .fill("Reference", "B")
        .click("Add")
        .sees("Added B.");
    window
        .click("More actions: B")
        .click("Move")
        .choose("To queue", "Other")
        .click("Move")
        .sees("Moved 1 item.");
    window
        .sees_column("Reference", &["A"; 3])
        .click("Select the displayed rows")
        .click("Delete (3)");
    window
        .click("Delete")
        .sees("A reason is required.")
        .fill("Reason", "Paid already")
        .look("item-delete")
        .click("Delete");
    window.sees_column("Status", &["Deleted"; 3]).click("More actions: A").click("Restore");
    window.sees_column("Status", &["Retried", "Retried", "New"]);
    window.click("Filter").click("New").sees_column("Status", &["New"]);
}

also_in_a_browser!(
    editing_one_field_leaves_a_long_id_intact_while_others_write,
    items_are_added_resubmitted_cloned_moved_deleted_and_restored
);
