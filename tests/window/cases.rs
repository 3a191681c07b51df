use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn a_case_is_followed_from_its_upload_through_the_flow_to_the_report() {
    let home = Home::new();
    for name in ["Payment", "Approval"] {
        home.api("queue_create", json!({"name": name}));
    }
    let route =
        json!({"when": [{"field": "Amount", "op": "more", "value": 5000}], "to": "Approval"});
    home.api(
        "queue_create",
        json!({"name": "Invoices", "routes": [route], "next_queue": "Payment"}),
    );
    let decisions = json!([
        {"name": "Approve", "to": "Payment"},
        {"name": "Send back", "to": "Invoices"},
        {"name": "Reject", "to": null},
    ]);
    home.api("queue_update", json!({"queue": "Approval", "changes": {"decisions": decisions}}));
    let file = home.file("march.csv", "Reference,Amount\nINV-1,9000\nINV-2,7000\nINV-3,20\n");
    home.api("upload", json!({"queue": "Invoices", "file": file}));
    home.api("item_comment", json!({"id": 1, "text": "Rang the supplier"}));
    let claim = |queue: &str| home.api("claim", json!({"queue": queue}))["lease"].clone();
    for _ in 0..2 {
        let lease = claim("Invoices");
        home.api("attach", json!({"lease": lease, "name": "invoice.pdf", "content": "aGk="}));
        home.api("complete", json!({"lease": lease, "output": {"Amount": 8000}}));
    }
    for decision in ["Approve", "Reject"] {
        home.api("complete", json!({"lease": claim("Approval"), "decision": decision}));
    }

    let window = Window::open(&home);
    window
        .click("Flow")
        .sees_in(".flow-head .mantine-Anchor-root", &["Invoices", "Approval", "Payment"])
        .sees("If Amount is more than 5000")
        .look("flow")
        .click("Payment, Waiting: 1")
        .sees_column("Reference", &["INV-1"]);
    window
        .press("ctrl+k")
        .fill("Search all queues", "9000")
        .sees("1 case found")
        .sees("Found earlier in this case")
        .press("Return")
        .sees("Amount: 9000 → 8000")
        .look("case")
        .click("Invoices: Passed on")
        .sees("march.csv, line 2")
        .click("Payment: New")
        .click("Work on this item")
        .sees("How did it end?")
        .sees("Rang the supplier")
        .sees("invoice.pdf")
        .look("work-case");
    window
        .click("Queues")
        .click("View: Invoices")
        .click("Uploads")
        .sees_column("In Progress", &["1"])
        .sees_column("Decided", &["1"])
        .look("uploads-cases")
        .click("Where its cases are: march.csv")
        .sees_column("Queue", &["Invoices", "Payment", "Approval"])
        .look("upload-places")
        .press("Escape");
    window
        .click("Queues")
        .sees("Create queue")
        .click("Monitor")
        .click("Period report")
        .sees_column("Decision", &["Approve", "Reject"])
        .look("report-decisions")
        .click("Reject, Successful: 1")
        .sees_column("Reference", &["INV-2"]);
    window.click("Queues").click("Flow").resize(960, 640).cuts_no_button().look("flow-narrow");
}

also_in_a_browser!(a_case_is_followed_from_its_upload_through_the_flow_to_the_report);
