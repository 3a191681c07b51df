use serde_json::{Value, json};

use super::driver::{SETTLING, Window};
use crate::support::*;

/// The manual's example: what is over 5,000 goes from Invoices to Payment by way of Approval.
fn invoices() -> Home {
    let home = Home::new();
    for name in ["Payment", "Approval"] {
        home.api("queue_create", json!({"name": name}));
    }
    let when = json!([{"field": "Amount", "op": "more", "value": 5000}]);
    let first = json!({
        "name": "Invoices", "routes": [{"when": when, "to": "Approval"}], "next_queue": "Payment",
        "protected_fields": ["IBAN"],
    });
    home.api("queue_create", first);
    let decisions = json!([{"name": "Approve", "to": "Payment"}, {"name": "Reject", "to": null}]);
    let control = json!({"different_person": true, "decisions": decisions});
    home.api("queue_update", json!({"queue": "Approval", "changes": control}));
    home
}

fn as_anna(home: &Home, operation: &str, request: Value) -> Value {
    home.run(&["--as", "Anna", "api", operation, &request.to_string()]).succeeded().json()
}

/// Anna adds an invoice and works it in Invoices.
fn enter(home: &Home, reference: &str, amount: u32, output: Value) {
    let data = json!({"Amount": amount, "IBAN": "DE11"});
    as_anna(home, "add", json!({"queue": "Invoices", "reference": reference, "data": data}));
    let lease = &as_anna(home, "claim", json!({"queue": "Invoices"}))["lease"];
    as_anna(home, "complete", json!({"lease": lease, "output": output}));
}

fn waiting(home: &Home, queue: &str) -> Vec<Value> {
    let listed = home.api("item_list", json!({"queue": queue, "status": ["new"]}));
    listed["items"].as_array().unwrap().iter().map(|item| item["data"].clone()).collect()
}

fn edit_cases<'a>(window: &'a Window, queue: &str) -> &'a Window {
    window.click(&format!("More actions: {queue}")).click("Edit");
    window.click("Where cases go, and controls")
}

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
    window.sees("No decision uses these routes.").click("Save");
    let refusal =
        "return document.querySelector('.mantine-InputWrapper-error')?.parentNode.innerText";
    until("the routes are refused", || window.script(refusal).starts_with("Routes"));
    assert!(!window.shows("No decision uses these routes."));
    window.look("queue-form-routes-unused").click("Add a decision");
    window
        .fill("Name of decision 2", "Approve")
        .choose("Destination of decision 2", "By the routes");
    window.look("queue-form-decisions").click("Advanced");
    let safe = ["Exceptions in a row", "Minutes between trials"].map(|label| window.value(label));
    assert_eq!(safe, ["10", "5"]);
    window.click("Save").sees("No items yet");

    let queue = home.api("queue_get", json!({"queue": "Invoices"}));
    let when = json!([{"field": "Amount", "op": "more", "value": 10000}]);
    assert_eq!(queue["routes"], json!([{"when": when, "to": "Checks"}]));
    assert_eq!(
        queue["decisions"],
        json!([
            {"name": "Reject", "to": null, "needs_reason": true, "routed": false},
            {"name": "Approve", "to": null, "needs_reason": false, "routed": true},
        ])
    );
    let rest = ["next_queue", "different_person", "protected_fields"].map(|name| &queue[name]);
    assert_eq!(rest, [&json!("Payment"), &json!(true), &json!(["IBAN"])]);

    window.click("Queues").click("Flow");
    let tier = ["If Amount is more than 10000Checks", "OtherwisePayment"];
    window.sees("By the routes").sees_in(".flow-way[data-nested]", &tier).look("flow-second-tier");
}

#[test]
fn a_queue_behind_a_control_takes_no_adds_and_each_way_round_shows() {
    let home = invoices();
    enter(&home, "Small", 20, json!({}));
    home.api("queue_create", json!({"name": "Side"}));
    let window = Window::open(&home);
    window.click("View: Payment").sees("This queue lies behind Approval").look("behind");
    window.click("More actions: Small").sees("Done by hand");
    for offer in ["Add item", "Upload Items", "Clone"] {
        assert!(!window.shows(offer), "{offer}");
    }
    window.press("Escape").drop_file(&home.file("more.csv", "Reference\nA\n"));
    window.sees("Nothing can be uploaded to Payment").look("behind-drop").click("Close");

    edit_cases(window.click("Queues"), "Side").choose("Next queue", "Payment");
    window.sees("This link may open a way round Approval").look("link-round").click("Save");
    edit_cases(window.sees("Saved"), "Side").sees("This queue is a way round Approval");
    edit_cases(window.click("Cancel"), "Payment").sees("Cases from Side come here");
    window.click("Allow direct adds").look("queue-form-behind").click("Save").sees("Saved");
    let ways = ["items can be added directly", "cases come from Side"];
    let [adds, side] = ways.map(|way| format!("Way round Approval: {way}"));
    window.click("Flow").sees_in(".flow-round", &[&adds, &side]);
    window.sees_in(".flow-way .mantine-Badge-root", &["Way round"]).look("flow-ways-round");
    window.click("Payment").click("Add item").fill("Reference", "Direct").click("Add");
    window.sees("Added Direct.");
}

#[test]
fn a_decider_sees_who_entered_a_case_and_what_changed_and_is_offered_no_amount() {
    let home = invoices();
    let fields = json!({"Amount": {"type": "number"}, "Account": {"type": "string"}});
    let output = json!({"output_schema": {"required": ["Amount"], "properties": fields}});
    home.api("queue_update", json!({"queue": "Approval", "changes": output}));
    enter(&home, "A", 60_000, json!({"Amount": 600}));
    let window = Window::open(&home);
    let sees_its_past = || {
        window.sees("Anna added this case").sees("Changed since it was entered: Amount.");
        window.sees("to 600 by Anna").sees("It was given as output")
    };
    window.click("View: Approval").click("View: A");
    sees_its_past().look("item-to-decide").click("Work on this item").sees("How did it end?");
    sees_its_past()
        .fill("Account", "4400")
        .sees_in("form .mantine-InputWrapper-label", &["Account", "Reason"]);
    window.look("work-to-decide").click("Approve").sees("A: Approve.");
    assert_eq!(
        waiting(&home, "Payment"),
        [json!({"Amount": 600, "IBAN": "DE11", "Account": "4400"})]
    );

    enter(&home, "B", 9_000, json!({}));
    home.api("queue_create", json!({"name": "Side"}));
    let id =
        &home.api("item_list", json!({"queue": "Approval", "status": ["new"]}))["items"][0]["id"];
    home.api("item_move", json!({"ids": [id], "queue": "Side"}));
    window.click("Queues").click("View: Side").click("View: B");
    window.sees("This case still needs a decision in Approval").look("item-owes");
}

#[test]
fn an_editor_is_told_first_that_a_payment_will_need_approval_again() {
    let home = invoices();
    for reference in ["Failed", "Waiting"] {
        enter(&home, reference, 100, json!({}));
    }
    let lease = &home.api("claim", json!({"queue": "Payment"}))["lease"];
    home.api("fail", json!({"lease": lease, "exception": "business", "reason": "Wrong amount"}));
    home.person("Ada", "admin");
    let editor =
        json!({"name": "Ed", "role": "editor", "queues": ["Payment"], "password": PASSWORD});
    home.api("person_add", editor);
    let window = Window::open(&home);
    let send = |button: &str| {
        window.sees("This case will need approval").fill("Reason for the change", "typo");
        std::thread::sleep(SETTLING);
        window.look("edit-needs-approval").click(button).sees("It now waits for approval")
    };

    window
        .sign_in("Ada")
        .click("View: Payment")
        .click("View: Failed")
        .click("Correct and resubmit");
    window.fill("Amount", "8000").sees("Only Edit can change Amount").look("correct-guarded");
    window.click("Edit instead");
    send("Save and send to Approval").sees("Retried").look("edit-went").click("Close");

    // Ed cannot see where it goes.
    window.leave().sign_in("Ed").click("Queues").click("View: Payment").click("View: Waiting");
    window.click("Edit").sees("Guarded: a change needs a reason.").look("edit-guarded");
    let save_at = || {
        window
            .script("return `${document.querySelector('[type=submit]').getBoundingClientRect().y}`")
    };
    let at_first = save_at();
    window.fill("Amount", "200").sees("Needed, since you change Amount");
    assert!(!window.shows("will need approval"));
    window.fill("Amount", "99000").sees("will need approval");
    assert_eq!(save_at(), at_first);
    send("Save and send for approval").sees("no longer in a queue that you can see");
    assert!(!window.look("edit-out-of-sight").shows("Approval"));
    let amounts: Vec<_> =
        waiting(&home, "Approval").iter().map(|it| it["Amount"].to_string()).collect();
    assert_eq!(amounts.len(), 2);
    assert!(amounts.contains(&"8000".into()) && amounts.contains(&"99000".into()), "{amounts:?}");
    assert!(waiting(&home, "Payment").is_empty());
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
    window.click("Edit").fill("IBAN", "XX99").sees("Needed, since you change IBAN");
    window.click("Save").sees("Give a reason.");
    window.fill("Reason for the change", "A call").look("edit-protected").click("Save");
    window.sees("Somebody else must work this item").sees("Reason: A call").look("item-barred");
    window.click("Close").click("Work").click("Take next item: Q").sees("needs a different person");
    window.click("Take next item: Invoices").sees("Ring the supplier").sees("DE01 to DE02");
    window.look("work-sent-back");
}

also_in_a_browser!(
    a_manager_sets_up_routes_decisions_and_controls_in_the_queues_form,
    a_queue_behind_a_control_takes_no_adds_and_each_way_round_shows,
    a_decider_sees_who_entered_a_case_and_what_changed_and_is_offered_no_amount,
    an_editor_is_told_first_that_a_payment_will_need_approval_again,
    an_approver_sees_a_changed_iban_decides_and_cannot_approve_their_own_change
);
