//! How a case stands, and stopping or erasing it.

use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};

use super::driver::Window;
use crate::support::*;

/// Q leads to Approval, which passes on to Payment or ends the case.
fn invoices(rows: &str) -> Home {
    let home = Home::new();
    home.api("queue_create", json!({"name": "Payment"}));
    let decisions = json!([{"name": "Approve", "to": "Payment"}, {"name": "Reject", "to": null}]);
    home.api("queue_create", json!({"name": "Approval", "decisions": decisions}));
    home.api("queue_create", json!({"name": "Q", "next_queue": "Approval"}));
    let file = home.file("march.csv", format!("Reference,Supplier\n{rows}"));
    home.api("upload", json!({"queue": "Q", "file": file}));
    home
}

fn finish(home: &Home, queue: &str, mut result: Value) {
    result["lease"] = home.api("claim", json!({"queue": queue}))["lease"].clone();
    home.api("complete", result);
}

#[test]
fn a_case_says_where_it_is_and_deleting_offers_to_stop_it_there() {
    let home = invoices("INV-1,Birch\nINV-2,Okafor\n");
    for decision in ["Approve", "Reject"] {
        finish(&home, "Q", json!({}));
        finish(&home, "Approval", json!({"decision": decision, "reason": "Checked the order"}));
    }
    let window = Window::open(&home);
    window.click("View: Approval").sees_column("Status", &["Approve New in Payment", "Reject"]);
    window.look("standing-decided").press("ctrl+k").fill("Search all queues", "INV");
    window.sees("decided Reject: Checked the order").look("standing-search").press("Return");
    window.sees("Timeline").look("standing-item").press("Escape");
    until("the item has closed", || !window.shows("Timeline"));
    window.press("Escape");

    window.click("Queues").click("View: Q");
    window.sees_column("Status", &["Passed on New in Payment", "Passed on Reject in Approval"]);
    window.look("standing-passed-on").click("Select the displayed rows").click("Delete (2)");
    window.fill("Reason", "Wrong month").click("Delete successful tries too").click("Delete");
    window.sees("Deleted 1 item.").sees_column("Its case is now", &["New in Payment"]);
    window.look("stop-and-delete").click("Stop and delete");
    window.sees_column("Status", &["Deleted", "Deleted"]);

    window.click("Queues").click("View: Payment").sees_column("Status", &["Stopped"]);
    window.click("More actions: INV-1").click("Let the case go on").look("let-go-on");
    window.click("Let it go on").sees_column("Status", &["New"]);
}

#[test]
fn the_holder_of_a_withdrawn_case_is_told_and_it_goes_no_further() {
    let home = invoices("INV-1,Birch\nINV-2,Okafor\n");
    let window = Window::open(&home);
    window.click("View: Q").click("Take next item").sees("How did it end?");
    window.click("Queues").click("View: Q").click("Uploads").click("More actions: march.csv");
    window.click("Withdraw").look("withdraw").click("Withdraw");
    window.sees("Deleted 1 waiting item. 1 case stays").sees("The case of INV-1 has been stopped");
    window.look("withdrawn").press("Escape").click("Work").sees("This case has been stopped");
    window.look("work-stopped").click("Finish").sees("Your work is on record");

    window.click("Review").click("Items").sees_column("Status", &["Failed, stopped"]);
    window.look("review-stopped").click("View: INV-1").sees("This case is stopped");
    assert!(!window.shows("Resubmit"));
    window.look("item-stopped").click("Done by hand").sees("a stopped case goes no further");
    window.fill("Note", "Posted").look("done-stopped").click("Mark as done").sees("Finished 1");
    assert_eq!(home.api("queue_get", json!({"queue": "Approval"}))["remaining"], 0);
}

#[test]
fn an_erased_case_leaves_every_page_and_its_record_stays() {
    let home = invoices("INV-1,Birch\nINV-2,Okafor\n");
    home.api("queue_update", json!({"queue": "Q", "changes": {"remove_after_days": 0}}));
    finish(&home, "Q", json!({}));
    // Removal "at once" still waits a minute.
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let options = SqliteConnectOptions::new().filename(home.path("data/worktray.db"));
        let mut store = SqliteConnection::connect_with(&options).await.unwrap();
        let age = "UPDATE tries SET ended = ended - 61000, changed = changed - 61000 WHERE id = 1";
        sqlx::query(age).execute(&mut store).await.unwrap();
    });
    let window = Window::open(&home);
    let is_gone = |words: [&str; 2]| {
        let page = "return document.title + document.body.textContent";
        until("it is gone", || !words.iter().any(|word| window.script(page).contains(word)));
    };
    // A key that comes while the dialog above is closing goes to that one.
    let closes_last_dialog = || {
        let dialogs = "return `${document.querySelectorAll('[role=dialog]').length}`";
        until("one dialog is left", || window.script(dialogs) == "1");
        window.press("Escape")
    };
    window.click("View: Q").click("Take next item").sees("How did it end?");
    window.press("ctrl+k").fill("Search all queues", "kafo").sees("1 case found").press("Return");
    window.click("More actions: this transaction").click("Erase case…").sees("1 uploaded row");
    window.fill("Reason", "Request 17").look("erase").click("Erase for good");
    window.sees("erased this case on").sees("The case that you had open was erased").look("erased");
    is_gone(["INV-2", "Okafor"]);

    window.press("Escape").sees("0 cases found");
    closes_last_dialog().click("Audit log");
    window.fill("Reference, field or value", "INV-1").choose("What", "Removed automatically");
    window.sees_column("About", &["INV-1"]).click("INV-1").sees("This item was removed");
    window.look("removed").click("Erase case…").sees("Q, Approval").fill("Reason", "Request 18");
    window.click("Erase for good").sees("erased this case on");
    closes_last_dialog().fill("Reference, field or value", "").choose("What", "Case erased");
    window.sees_column("Reason", &["Request 18", "Request 17"]).look("erased-audit");
    is_gone(["INV-1", "Birch"]);
}

also_in_a_browser!(
    a_case_says_where_it_is_and_deleting_offers_to_stop_it_there,
    the_holder_of_a_withdrawn_case_is_told_and_it_goes_no_further,
    an_erased_case_leaves_every_page_and_its_record_stays
);
