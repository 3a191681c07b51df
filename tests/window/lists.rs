//! An accounts-payable lead's day, with 600 invoices of 18 columns.

use std::fmt::Write;

use serde_json::json;

use super::driver::Window;
use crate::support::*;

const SUPPLIERS: [&str; 4] = [
    "Nordwind Logistik GmbH & Co. KG",
    "Alder Paper Mills",
    "Cedar Office Supplies",
    "Dale Freight",
];

/// Invoice N is for 25 × N and ten cents, in dollars if N divides by 3.
fn invoices() -> String {
    let mut sheet = "Reference,Supplier,Invoice date,Amount,Currency,Due date,Order,Cost centre,\
        Account,IBAN,Tax rate,Approver,Country,Terms,Site,Disputed,Scan,Note\n"
        .to_owned();
    for n in 1..=600 {
        let (supplier, day) = (SUPPLIERS[n % 4], n % 28 + 1);
        let currency = if n % 3 == 0 { "USD" } else { "EUR" };
        writeln!(
            sheet,
            "INV-{n:04},{supplier},2026-11-{day:02},{}.10,{currency},2027-01-{day:02},PO-{n},CC-{day},\
             00{day:03},DE11 {n:04},19,Ann,DE,Net 30,Kiel,no,https://scans.example/{n},",
            n * 25
        )
        .unwrap();
    }
    sheet
}

const HEADINGS: &str = "th[data-key]";
const FIRST_REFERENCE: &str = "tr:first-child td[data-column='Reference']";

#[test]
fn invoices_are_given_fields_sorted_filtered_summed_kept_as_a_view_and_exported() {
    let home = Home::with(json!({}));
    let window = Window::open(&home);
    window.click("View: Q").click("Upload Items").click("Choose file…");
    window.pick("Choose a spreadsheet", &home.file("invoices.csv", invoices()));
    window.sees("Make these columns").look("fields-offer").click("Make fields");
    window.click("Adjust fields…").choose("Amount", "Amount").choose("Type of Scan", "Link");
    window.choose("Type of Currency", "Pick-list").fill("Choices of Currency", "EUR");
    window.press("Return").tool("xdotool", &["type", "USD"]).succeeded();
    until("both are typed", || window.value("Choices of Currency") == "EUR\nUSD");
    window.look("fields").click("Save").sees("Saved the fields.");
    window.click("Upload 600 items").click("Done");
    let schema = &home.queue()["specific_schema"];
    assert!(schema["required"].as_array().is_none_or(Vec::is_empty), "{schema}");

    let leading = ["Supplier", "Invoice date", "Amount", "Currency", "Due date"];
    window.sees_in(HEADINGS, &[&["Status", "Reference"], &leading[..]].concat());
    window.sees_in("[data-sum]", &["EUR 3,000,040.00", "USD 1,507,520.00"]).look("list");
    window.click("Amount").sees_in("[aria-sort=ascending]", &["Amount"]).click("Amount");
    window.sees_in("tr:first-child td[data-column='Amount']", &["15,000.10"]);

    window.click("Filter").click("Add a condition").fill("Value of condition 1", "lots");
    let errors = "return document.querySelectorAll('.mantine-InputWrapper-error').length";
    assert_eq!(window.sees("A condition cannot be used").script(errors), "1");
    assert_eq!(window.fill("Value of condition 1", "14900").script(errors), "0");
    window.click("Add a condition").choose("Field of condition 2", "Currency");
    window.choose("Value of condition 2", "EUR").sees_in("[data-sum]", &["EUR 44,825.30"]);
    window.look("conditions").press("Escape");
    window.sees_column("Reference", &["INV-0599", "INV-0598", "INV-0596"]);

    window
        .click("Columns")
        .click("Status")
        .click("Invoice date")
        .click("Due date")
        .click("Account");
    window.look("columns").press("Escape").drag("Amount", -200);
    let arranged = ["Reference", "Amount", "Supplier", "Currency", "Account"];
    window.sees_in(HEADINGS, &arranged).drag("Width of Supplier", -100);
    window.click("Views: All items").click("Save as a new view…").fill("Name", "Large, in euros");
    window.click("The whole team").click("Save").sees("Saved the view");
    let view = &home.api("view_list", json!({"queue": "Q"}))["views"][0];
    assert!(view["columns"][2]["width"].is_number() && view["shared"] == true, "{view}");

    window.click("Views: Large, in euros").look("views").click("All items");
    window.sees_in(FIRST_REFERENCE, &["INV-0001"]).back();
    window.sees_in(FIRST_REFERENCE, &["INV-0599"]).click("INV-0599").sees("Timeline");
    window.reload().sees("Timeline").click("Close").sees_in(HEADINGS, &arranged);
    window.resize(960, 640).look("list-narrow").cuts_no_button();
    window.click("Select INV-0599").look("list-ticked").cuts_no_button().click("Untick");
    window.click("Filter (2)").look("conditions-narrow").press("Escape");
    window.click("Export").choose("Format", "CSV").look("export").click("Export…");
    window.saves("Export transactions", &home.path("view.csv"));
    let exported = home.text("view.csv");
    let lines: Vec<_> = exported.trim_start_matches('\u{feff}').lines().collect();
    assert_eq!(lines[..2], [&arranged.join(","), "INV-0599,14975.10,Dale Freight,EUR,00012"]);
    assert_eq!(lines.len(), 4);
}

#[test]
fn money_stands_beside_the_counts_and_a_reports_figure_opens_its_rows() {
    let home = Home::with(json!({"amount_field": "Amount"}));
    home.file("invoices.csv", invoices());
    home.run(&["import", "Q", "invoices.csv"]).succeeded();
    let claim = || home.api("claim", json!({"queue": "Q"}))["lease"].clone();
    home.api("complete", json!({"lease": claim()}));
    for supplier in [SUPPLIERS[2], SUPPLIERS[3]] {
        let reason = format!("Supplier {supplier} is blocked");
        home.api("fail", json!({"lease": claim(), "exception": "business", "reason": reason}));
    }
    home.api("queue_pause", json!({"queue": "Q"}));
    let window = Window::open(&home);
    window.sees_in("td[data-column='Needs attention'] .money > *", &["50.10 EUR", "75.10 USD"]);
    window.look("queues-money").resize(960, 640).look("queues-narrow").cuts_no_button();
    window.click("Q, Under 1 day: 597").sees("1–25 of 597").look("paused").cuts_no_button();
    window.click("Resume");
    until("it runs", || home.queue()["paused"] == false);
    window.click("Next up").sees_in("tr:first-child td[data-column='Amount']", &["100.10"]);

    window.look("next-up-fields").click("Review").sees("is blocked").look("review-patterns");
    window.click("Items").sees_column("Amount", &["50.10", "75.10"]).look("review-fields");
    window.cuts_no_button().click("INV-0002").sees("Timeline").press("alt+Left");
    until("Back closes the item", || !window.shows("Timeline"));

    window.click("Monitor").sees("Backlog by age").look("monitor-money").click("Period report");
    window.sees("People and robots").look("report-narrow").resize(1280, 800).look("report-money");
    window.click("Q, Awaiting review: 2").sees_column("Reference", &["INV-0002", "INV-0003"]);
    window.look("report-rows").back().click("Q, Successful: 1");
    window.sees_column("Reference", &["INV-0001"]);
}

also_in_a_browser!(
    invoices_are_given_fields_sorted_filtered_summed_kept_as_a_view_and_exported,
    money_stands_beside_the_counts_and_a_reports_figure_opens_its_rows
);
