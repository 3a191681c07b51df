//! Two leads at work on the same items: an action lands only on what its person saw.

use serde_json::{Value, json};

use crate::support::*;
use crate::window::browser::Desk;
use crate::window::driver::Window;

const CHANGED: &str = "has changed since you saw it";

/// The leads Ada and Ben at a browser each, on the page of the queue Q, and the clerks Cy and Di.
fn leads(home: &Home) -> (Server, Window, Window) {
    for (name, role) in [("Ada", "admin"), ("Ben", "admin"), ("Cy", "worker"), ("Di", "worker")] {
        home.person(name, role);
    }
    let url = home.admit_browsers();
    let server = home.serve_browsers(None);
    let [ada, ben] = ["Ada", "Ben"].map(|name| {
        let window = Window::browse(&url, &Desk::default());
        window.sign_in(name).click("Queues").click("View: Q");
        window
    });
    (server, ada, ben)
}

fn add(home: &Home, reference: &str) {
    home.api("add", json!({"queue": "Q", "reference": reference, "data": {"Amount": 9900}}));
}

fn fail(home: &Home, reference: &str, reason: &str) {
    let item = json!({"queue": "Q", "reference": reference, "data": {"Amount": 9900}});
    let lease = &home.api("add_and_start", item)["lease"];
    home.api("fail", json!({"lease": lease, "exception": "business", "reason": reason}));
}

/// One value of each try with this reference, in any queue.
fn tries(home: &Home, reference: &str, pointer: &str) -> Vec<Value> {
    let found = home.api("item_list", json!({"reference": reference}));
    found["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it.pointer(pointer).unwrap().clone())
        .collect()
}

impl Window {
    /// From the menu of the item's row.
    #[track_caller]
    fn begins(&self, action: &str, reference: &str) -> &Self {
        self.click(&format!("More actions: {reference}")).click(action)
    }

    /// Presses the dialog's button, and leaves the dialog once it has said why nothing was done.
    #[track_caller]
    fn is_refused(&self, button: &str, told: &str) -> &Self {
        self.click(button);
        let footer =
            "return [...document.querySelectorAll('.dialog-footer')].at(-1)?.innerText ?? ''";
        until("the dialog answers", || self.script(footer).contains("Nothing was done"));
        let said = self.script(footer);
        assert!(said.contains(CHANGED) && said.contains(told), "{said}");
        assert!(!said.contains("Item "), "{said}");
        self.sees_in(".dialog-footer [type=submit]:disabled", &[button]);
        self.look(&format!("seen-{button}")).click("Cancel")
    }
}

#[test]
fn neither_of_two_leads_undoes_what_the_other_did_while_a_dialog_was_open() {
    let home = Home::with(json!({}));
    for name in ["Other", "Third"] {
        home.api("queue_create", json!({"name": name}));
    }
    for reference in ["OWN", "MOVE"] {
        add(&home, reference);
    }
    for reference in ["LOOK", "AGAIN", "GONE"] {
        fail(&home, reference, "No order");
    }
    let (server, ada, ben) = leads(&home);

    ada.begins("Assign", "OWN").click("Cy");
    ben.begins("Assign", "OWN").click("Di").click("Assign").sees("Assigned 1 item.");
    ada.is_refused("Assign", "Ben");
    assert_eq!(tries(&home, "OWN", "/owner"), ["Di"]);

    ada.begins("Move", "MOVE").choose("To queue", "Other");
    ben.begins("Move", "MOVE").choose("To queue", "Third").click("Move").sees("Moved 1 item.");
    ada.is_refused("Move", "Ben");
    assert_eq!(tries(&home, "MOVE", "/queue"), ["Third"]);

    ada.begins("Assign a reviewer", "LOOK").choose("Reviewer", "Cy");
    ben.begins("Assign a reviewer", "LOOK").choose("Reviewer", "Di").click("Assign");
    ben.sees("Assigned 1 item.");
    ada.is_refused("Assign", "Ben");
    assert_eq!(tries(&home, "LOOK", "/reviewer"), ["Di"]);

    // From the item's own dialog, which reads again behind the confirmation.
    ada.click("View: AGAIN").click("Resubmit");
    ben.begins("Verify", "AGAIN").fill("Note", "Paid in May").look("verify-note").click("Verify");
    ada.sees("Paid in May").is_refused("Resubmit", "Ben").click("Close");
    assert_eq!(tries(&home, "AGAIN", "/status"), ["failed"]);

    ada.begins("Delete", "GONE").fill("Reason", "Not ours");
    ben.begins("Correct and resubmit", "GONE").fill("Amount", "99").click("Resubmit");
    ben.sees("Resubmitted 1 item.");
    ada.is_refused("Delete", "Ben");
    assert_eq!(tries(&home, "GONE", "/status"), ["retried", "new"]);

    add(&home, "HELD");
    let [cy, di] = ["Cy", "Di"].map(|name| server.session(name));
    cy.call("claim", json!({"queue": "Q", "id": tries(&home, "HELD", "/id")[0]}));
    ada.sees("In Progress").begins("Take back", "HELD").sees("Take this item back from Cy?");
    ben.sees("In Progress").begins("Hand over", "HELD").choose("To", "Di").click("Hand over");
    ben.sees("Handed over 1 item.");
    ada.is_refused("Take back", "Ben");
    assert_eq!(tries(&home, "HELD", "/status"), ["in_progress"]);

    ada.begins("Take back", "HELD").sees("Take this item back from Di?");
    let lease = &di.call("held_list", json!({}))["held"][0]["lease"];
    di.call("heartbeat", json!({"lease": lease, "progress": "Half way"}));
    ada.sees("Half way").click("Take back").sees("Took back 1 item.");
    assert_eq!(tries(&home, "HELD", "/status"), ["abandoned"]);
}

#[test]
fn moving_work_and_erasing_leave_what_changed_while_their_dialog_was_open() {
    let home = Home::with(json!({}));
    for reference in ["FIRST", "TAKEN", "WAITS", "LATE"] {
        add(&home, reference);
    }
    let (server, ada, ben) = leads(&home);
    let cy = server.session("Cy");
    home.api("item_assign", json!({"ids": [1, 2, 3], "to": "Cy"}));
    let first = cy.call("claim", json!({"queue": "Q"}));

    ada.click("Work").click("Move work: Cy").click("Di");
    ada.click("Also hand over the 1 item that Cy has open");
    cy.call("complete", json!({"lease": first["lease"]}));
    cy.call("claim", json!({"queue": "Q"}));
    ben.begins("Assign", "LATE").click("Cy").click("Assign").sees("Assigned 1 item.");
    ada.click("Move").sees("Moved 1 item. Skipped 2.").sees("TAKEN has changed").look("seen-work");
    assert_eq!(home.column("/owner"), ["Cy", "Cy", "Di", "Cy"]);

    ben.click("View: LATE").click("More actions: this transaction").click("Erase case…");
    ben.sees("It is not finished").fill("Reason", "Request 17");
    cy.call("item_comment", json!({"id": 4, "text": "Legal hold"}));
    ben.is_refused("Erase for good", "Cy");
    assert_eq!(tries(&home, "LATE", "/status"), ["new"]);
}

#[test]
fn what_is_approved_by_hand_is_what_its_approver_saw() {
    let output =
        json!({"properties": {"Amount": {"type": "number"}, "Posting": {"type": "string"}}});
    let home = Home::with(json!({"different_person": true, "output_schema": output}));
    for reference in ["A", "B", "C"] {
        let item = json!({"queue": "Q", "reference": reference, "data": {"Amount": 9900}});
        home.run(&["--as", "Mia", "api", "add", &item.to_string()]).succeeded();
    }
    let (_server, ada, ben) = leads(&home);
    let raises = |reference: &str| {
        ben.begins("Edit", reference).fill("Amount", "99000");
        ben.click("Save").sees(&format!("Saved {reference}."));
    };

    ada.begins("Done by hand", "A").sees("Mia").fill("Note", "Checked 9900").fill("Posting", "P-1");
    ada.sees_in("[role=dialog] label", &["Note *", "Posting"]);
    raises("A");
    // The page has read the edit, and still the press may not take its version.
    ada.sees("99000 by Ben").is_refused("Mark as done", "9900 → 99000");
    assert_eq!(home.column("/status"), ["new"; 3]);
    ada.begins("Done by hand", "A").sees("99000 by Ben").fill("Note", "Checked 99000");
    ada.look("seen-approve").click("Mark as done").sees("Finished 1 item.");

    let chooses_both = || ada.click("More").click("Done by hand").fill("Note", "Checked");
    ada.click("Select B").click("Select C");
    chooses_both().sees("Entered by Mia (2).");
    raises("B");
    ada.click("Mark as done").sees("Finished 1 item. Skipped 1.").sees("B has changed");
    ada.look("seen-skipped");
    assert_eq!(home.column("/status"), ["successful", "new", "successful"]);
    ada.sees_column("Status", &["Successful", "New", "Successful"])
        .click("Select B")
        .click("Select C");
    chooses_both().sees("1 item will be skipped").sees("B: Amount").look("seen-approve-many");
}

#[test]
fn all_means_those_that_were_counted_or_exported() {
    let home = Home::with(json!({}));
    for reference in ["F1", "F2", "F3"] {
        fail(&home, reference, "No order");
    }
    for reference in ["N1", "N2"] {
        add(&home, reference);
    }
    let (_server, ada, ben) = leads(&home);
    let arrives = |reference: &str| {
        ben.click("Add item").fill("Reference", reference).click("Add");
        ben.sees(&format!("Added {reference}."));
    };

    ada.click("Filter").click("New").press("Escape").click("All 2").sees("Done by hand");
    arrives("N3");
    ada.sees("1–3 of 3").click("Change priority or dates").sees("Change 2 items");
    ada.click("Change priority").click("Change").sees("Changed 2 items.");
    assert_eq!(tries(&home, "N", "/priority"), ["high", "high", "normal"]);

    ada.click("Export").sees("Export 3 transactions").choose("Format", "CSV");
    arrives("N4");
    ada.sees("1–4 of 4").click("Export…").saves("Export transactions", &home.path("all.csv"));
    let file = home.text("all.csv");
    assert_eq!(["N1", "N2", "N3", "N4"].map(|it| file.contains(it)), [true, true, true, false]);
    ada.click("All 3 exported").click("Change priority or dates").click("Change priority");
    ada.choose("Priority", "Low").click("Change").sees("Changed 3 items.");
    ada.reload().click("All 3 exported").sees("Use the 4 that match now").look("seen-exported");
    ada.click("Done by hand").fill("Note", "Paid from the file").click("Mark as done");
    ada.sees("Finished 3 items.").sees_column("Reference", &["N4"]).sees("All 1");

    // A whole cause, of which one is put right before the removal is confirmed.
    ada.click("Review").begins("Remove", "No order").sees("Remove 3 items?").fill("Reason", "Old");
    ben.begins("Correct and resubmit", "F2").fill("Amount", "99").click("Resubmit");
    ben.sees("Resubmitted 1 item.");
    ada.click("Remove").sees("Removed 2 items. Skipped 1.").sees(CHANGED);
    assert_eq!(tries(&home, "F", "/status"), ["deleted", "retried", "deleted", "new"]);

    // A slow network keeps the count on screen behind the store's.
    fail(&home, "L1", "Too late");
    ada.sees("Too late").sees_column("Items", &["1"]).script(
        "const whole = fetch.bind(window);
         window.fetch = (url, init) => url.endsWith('/cause_list') ? new Promise(() => {}) : whole(url, init)",
    );
    fail(&home, "L2", "Too late");
    ada.begins("Verify", "Too late").sees("The list showed 1 item, but 2 matched");
    fail(&home, "L3", "Too late");
    ada.look("seen-recounted").click("Go on with 2").click("Verify").sees("Verified 2 items.");
    assert_eq!(tries(&home, "L", "/revision"), ["verified", "verified", "none"]);
}

#[test]
fn an_export_leaves_out_what_changed_under_its_dialog() {
    let home = Home::with(json!({}));
    let references = ["PAID", "RAISED", "SAME"];
    for reference in references {
        add(&home, reference);
    }
    let (_server, ada, _ben) = leads(&home);
    let pays = |id: u32| home.api("item_done_by_hand", json!({"ids": [id], "note": "Paid"}));
    let written = |name: &str| references.map(|it| home.text(name).contains(it));

    ada.click("Filter").click("New").press("Escape").sees("All 3");
    ada.click("Export").choose("Format", "CSV");
    pays(1);
    home.api("item_edit", json!({"id": 2, "version": 1, "data": {"Amount": 99000}}));
    ada.click("Export…").saves("Export transactions", &home.path("seen.csv"));
    ada.sees("The file leaves out 2 items").sees("PAID, RAISED").sees("All 1 exported");
    assert_eq!(written("seen.csv"), [false, false, true]);
    ada.look("seen-left-out").click("Export the list as it is now…");
    ada.saves("Export transactions", &home.path("now.csv")).sees("All 2 exported");
    assert_eq!(written("now.csv"), [false, true, true]);

    // With none left, the file is empty, and an arrival does not take their place.
    ada.click("Export").choose("Format", "CSV");
    add(&home, "LATE");
    for id in [2, 3] {
        pays(id);
    }
    ada.sees_column("Reference", &["LATE"]).sees("All 1");
    ada.click("Export…").saves("Export transactions", &home.path("none.csv"));
    ada.sees("It has 0 rows.");
    assert!(home.text("none.csv").lines().count() <= 1);
}
