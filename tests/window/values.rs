//! Amounts that came as German text are given their type later, and keep it in the next queue.

use serde_json::json;

use super::driver::Window;
use crate::support::*;

const SHEET: &str =
    "Reference;Supplier;Amount\nA;Alder;12.500\nB;Birch;502.255,2\nC;Cedar;-48000\nD;Dale;offen\n";

#[test]
fn text_amounts_are_found_converted_and_shown_grouped_in_a_later_queue() {
    let home = Home::new();
    home.api("queue_create", json!({"name": "Payment"}));
    home.api("queue_create", json!({"name": "Q", "next_queue": "Payment"}));
    let window = Window::open(&home);
    window.click("View: Q").click("Upload Items").click("Choose file…");
    window.pick("Choose a spreadsheet", &home.file("invoices.csv", SHEET));
    window.click("Upload 4 items").click("Done");

    window
        .choose("Field to add up", "Amount")
        .sees("3 values could not be read")
        .look("sum-unread");
    window.click("Show them").sees_column("Reference", &["A", "B", "D"]).look("unread");
    window.click("Back to the list").sees("1–4 of 4");

    window.click("Fields").choose("Type of Amount", "Number").choose("Amount", "Amount");
    window.click("Save").sees_column("Stored text", &["12.500", "502.255,2", "-48000"]);
    let amounts = ["12,500.00", "502,255.20", "-48,000.00"];
    window.sees_column("Becomes", &amounts).sees("1 value cannot be converted").look("convert");
    window.click("Convert 3 values").sees("Converted 3 values.").click("D").sees("Timeline");
    window.click("Close").sees("Converted 3 values.").click("Close");
    window.sees_in("[data-sum]", &["466,755.20"]).sees("1 value could not be read");

    for _ in amounts {
        let lease = &home.api("claim", json!({"queue": "Q"}))["lease"];
        home.api("complete", json!({"lease": lease}));
    }
    window.click("Queues").click("View: Payment").sees_column("Amount", &amounts);
    window.sees_in("[data-sum]", &["466,755.20"]).look("later-queue");
    window.click("Fields").sees("come with the cases from Q").look("fields-inherited");
    window.click("Save").sees("Saved the fields.");
    assert!(home.api("queue_get", json!({"queue": "Payment"}))["specific_schema"].is_null());

    // WebKit and Chromium each lay out a copied selection in their own way.
    window.script(
        "getSelection().selectAllChildren(document.querySelectorAll('td[data-column=Amount]')[1])",
    );
    window.press("ctrl+c").fill("Filter by reference", "").press("ctrl+v");
    until("the stored value is pasted", || window.value("Filter by reference") == "502255.2");
}

also_in_a_browser!(text_amounts_are_found_converted_and_shown_grouped_in_a_later_queue);
