//! Which failures count as one cause, and what the group is called.

use serde_json::{Value, json};
use worktray_engine::Engine;

use crate::support::*;

async fn fail(desk: &Desk, data: Value, reason: &str) {
    let lease =
        desk.ask("add_and_start", json!({"queue": "Q", "data": data})).await["lease"].take();
    desk.ask("fail", json!({"lease": lease, "exception": "business", "reason": reason})).await;
}

/// Each as "count pattern", having checked that it opens as many rows.
async fn groups(desk: &Desk) -> Vec<String> {
    let mut groups = Vec::new();
    for group in desk.ask("cause_list", json!({})).await["causes"].as_array().unwrap() {
        let rows = desk.ask("item_list", json!({"cause": group["cause"]})).await;
        assert_eq!(rows["total"], group["count"]);
        groups.push(format!("{} {}", group["count"], group["pattern"].as_str().unwrap()));
    }
    groups.sort();
    groups
}

async fn fail_invoices(desk: &Desk) {
    for (supplier, currency, kind, country, paid) in [
        ("Nordwind GmbH", "EUR", "Invoice", "NO", "No"),
        ("Müller & Söhne", "USD", "Credit note", "IT", "Yes"),
        ("3M", "CHF", "Invoice", "IS", "No"),
        ("Acme", "GBP", "Invoice", "AT", "No"),
    ] {
        let data = json!({"Invoice no": "INV-7", "Type": kind, "Country": country, "Paid": paid,
            "Supplier": {"Name": supplier}, "Lines": [{"Currency": currency}], "Amount": 404});
        for reason in [
            format!("Supplier '{}' is blocked", supplier.to_uppercase()),
            format!("No rate for 1,250.00 {currency} at 3 March 2027"),
            format!("Invoice INV-{} of {supplier} has no order", supplier.len()),
        ] {
            fail(desk, data.clone(), &reason).await;
        }
    }
}

const OF_INVOICES: [&str; 3] =
    ["4 Invoice … of … has no order", "4 No rate for … at …", "4 Supplier '…' is blocked"];

#[tokio::test]
async fn an_items_own_values_do_not_split_a_cause_even_once_they_are_corrected() {
    let desk = Desk::with(json!({})).await;
    fail_invoices(&desk).await;
    assert_eq!(groups(&desk).await, OF_INVOICES);
    let version = desk.ask("item_get", json!({"id": 1})).await["version"].take();
    desk.ask("item_edit", json!({"id": 1, "version": version, "data": {"Supplier": "Other"}}))
        .await;
    assert_eq!(groups(&desk).await, OF_INVOICES);
}

#[tokio::test]
async fn error_codes_tell_causes_apart_and_other_numbers_do_not() {
    for (reason, pattern) in [
        ("HTTP 404 from https://erp/invoices/17", "HTTP 404 from …"),
        ("HTTP 503 after 30012 ms", "HTTP 503 after … ms"),
        ("401 Client Error: Unauthorized", "401 Client Error: Unauthorized"),
        ("PO 404 Not found", "PO … Not found"),
        ("The portal returned 502.", "The portal returned 502."),
        ("The query returned 502 rows", "The query returned … rows"),
        ("ORA-00001: constraint violated by 4711", "ORA-00001: constraint violated by …"),
        ("Oracle said ORA-12170 at 10:15 PM", "Oracle said ORA-12170 at …"),
        ("Exit code 1 on line 12", "Exit code 1 on line …"),
        ("Excel failed (0x800A03EC)", "Excel failed (0x800A03EC)"),
        ("SAP message F5 201 for 4500012", "SAP message F5 201 for …"),
        ("INV-12: duplicate of DOC-5512", "…: duplicate of …"),
        ("Error 2027-03-01 is closed", "Error … is closed"),
        ("Lines 1, 2, 3 exceed €500", "Lines … exceed …"),
        ("Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'PO'", "KeyError: 'PO'"),
        ("Disputed", "Disputed"),
        ("供应商北风已冻结", "供应商…已冻结"),
    ] {
        let desk = Desk::with(json!({})).await;
        let data = json!({"No": "INV-7", "Amount": 404, "Note": "Disputed", "Name": "北风"});
        fail(&desk, data, reason).await;
        assert_eq!(groups(&desk).await, [format!("1 {pattern}")]);
    }
}

#[tokio::test]
async fn the_failures_of_an_upgraded_store_are_grouped_anew() {
    let desk = Desk::with(json!({})).await;
    fail_invoices(&desk).await;
    desk.run_sql(
        "UPDATE tries SET cause = 'business: ' || exception_reason;
         INSERT INTO ungrouped SELECT id FROM tries UNION VALUES (0), (999)",
    )
    .await;
    assert_eq!(groups(&desk).await.len(), 12);
    Engine::open(desk.call.engine.folder()).await.unwrap();
    assert_eq!(groups(&desk).await, OF_INVOICES);
}

#[tokio::test]
async fn each_standard_reason_is_a_cause_as_it_is_written() {
    let reasons = ["Form W-8 is missing", "Form W-9 is missing"];
    let desk = Desk::with(json!({"standard_reasons": reasons})).await;
    for (data, reason) in [("missing", reasons[0]), ("paid", reasons[0]), ("paid", reasons[1])] {
        fail(&desk, json!({"State": data}), reason).await;
    }
    assert_eq!(groups(&desk).await, ["1 Form W-9 is missing", "2 Form W-8 is missing"]);
}
