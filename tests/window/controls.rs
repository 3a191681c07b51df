use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn a_manager_sets_up_routes_decisions_and_controls_in_the_queues_form() {
    let home = Home::with(json!({}));
    for name in ["Approval", "Payment"] {
        home.api("queue_create", json!({"name": name}));
    }
    let window = Window::open(&home);
    window.click("Create queue").fill("Name", "Invoices").click("Where cases go, and controls");
    window.click("Add a route").fill("Value of condition 1 of route 1", "10,000");
    window.fill("Field of condition 1 of route 1", "Amount").choose("Next queue", "Payment");
    window.click("Save").sees("Choose where each of these sends the case.");
    window.choose("Destination of route 1", "Goes to Approval");
    window.click("Save").sees("Choose which number 10,000 is.").look("queue-form-routes");
    window.click("10000 (10 thousand)").click("A different person");
    window.click("Add a decision").fill("Name of decision 1", "Reject");
    window.choose("Destination of decision 1", "Ends the case").click("Needs a reason");
    window.fill("Protected fields", "IBAN");
    home.api("queue_update", json!({"queue": "Approval", "changes": {"name": "Checks"}}));
    window.look("queue-form-decisions").click("Save").sees("No items yet");

    let queue = home.api("queue_get", json!({"queue": "Invoices"}));
    let when = json!([{"field": "Amount", "op": "more", "value": 10000}]);
    assert_eq!(queue["routes"], json!([{"when": when, "to": "Checks"}]));
    assert_eq!(queue["decisions"], json!([{"name": "Reject", "to": null, "needs_reason": true}]));
    let rest = ["next_queue", "different_person", "protected_fields"].map(|name| &queue[name]);
    assert_eq!(rest, [&json!("Payment"), &json!(true), &json!(["IBAN"])]);
}

#[test]
fn an_approver_sees_a_changed_iban_decides_and_cannot_approve_their_own_change() {
    let home = Home::with(json!({"different_person": true, "protected_fields": ["IBAN"]}));
    for name in ["Invoices", "Payment"] {
        home.api("queue_create", json!({"name": name}));
    }
    let decisions = ["--decision", "Approve -> Payment", "--decision", "Send back* -> Invoices"];
    home.run(&[&["queue", "edit", "Q"], &decisions[..]].concat()).succeeded();
    let as_anna =
        |words: &[&str]| home.run(&[&["--as", "Anna", "api"], words].concat()).succeeded();
    for reference in ["A-1", "A-2"] {
        let add =
            json!({"queue": "Q", "reference": reference, "data": {"IBAN": "DE01", "Amount": 9}});
        as_anna(&["add", &add.to_string()]);
    }
    let edit = json!({"id": 1, "version": 1, "data": {"IBAN": "DE02", "Amount": 9}, "reason": "Message of 3 May"});
    as_anna(&["item_edit", &edit.to_string()]);

    let window = Window::open(&home);
    window.click("Work").click("Take next item: Q");
    window
        .sees("Changed from DE01 to DE02 by Anna")
        .sees("Reason: Message of 3 May")
        .look("work-decisions");
    window.click("Send back").sees("\"Send back\" needs a reason.");
    window.fill("Reason", "Ring the supplier").click("Send back").sees("A-1: Send back.");

    window.script("location.hash = '#/queues?item=2'; return ''");
    window.click("Edit").fill("IBAN", "XX99").click("Save").sees("changing it needs a reason");
    window.fill("Reason for the change", "A call").look("edit-protected").click("Save");
    window.sees("Somebody else must work this item").sees("Reason: A call").look("item-barred");
    window.click("Close").click("Work").click("Take next item: Q").sees("needs a different person");
    window.click("Take next item: Invoices").sees("Ring the supplier").sees("DE01 to DE02");
    window.look("work-sent-back");
}

also_in_a_browser!(
    a_manager_sets_up_routes_decisions_and_controls_in_the_queues_form,
    an_approver_sees_a_changed_iban_decides_and_cannot_approve_their_own_change
);
