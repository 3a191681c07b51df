//! Numbers as people type them.

use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn a_form_takes_a_decimal_comma_and_asks_about_two_readings() {
    let schema = json!({"properties": {"Amount": {"type": "number"}}});
    let home = Home::with(json!({"specific_schema": schema}));
    home.api("add", json!({"queue": "Q", "reference": "A", "data": {"Amount": 1}}));
    let amount = || home.items()[0]["data"]["Amount"].as_f64();
    let window = Window::open(&home);
    window.click("View: Q").click("More actions: A").click("Edit").fill("Amount", "4200,50");
    window.click("Save").sees_in("[role=dialog]", &[]);
    assert_eq!(amount(), Some(4200.5));

    window.sees_column("Amount", &["4,200.50"]).click("More actions: A").click("Edit");
    assert_eq!(window.value("Amount"), "4200.50");
    window.fill("Amount", "52.000").sees("Which number is 52.000?").look("which-number");
    window.click("Save").sees("This can be read in two ways.");
    assert_eq!(amount(), Some(4200.5));
    window.click("52000 (52 thousand)").click("Save").sees_in("[role=dialog]", &[]);
    assert_eq!(amount(), Some(52_000.0));
}

#[test]
fn an_sla_is_saved_as_it_was_typed_or_not_at_all() {
    let home = Home::with(json!({}));
    let window = Window::open(&home);
    window.click("View: Q").click("More actions: Q").click("Edit").click("Advanced").click("SLA");
    window.fill("Time to finish", "1.5").choose("Time to finish unit", "minutes");
    window.sees("a whole number of minutes").click("Save").look("sla-part-minute");
    assert_eq!(home.queue()["sla_minutes"], json!(null));
    window.choose("Time to finish unit", "hours").click("Save").sees("Saved");
    assert_eq!(home.queue()["sla_minutes"], 90);

    window.reload().click("More actions: Q").click("Edit").click("Advanced");
    window.fill("Time to finish", "20").choose("Time to finish unit", "minutes");
    window.fill("Risk SLA", "5").choose("Risk SLA unit", "minutes").click("Save").sees("Saved");
    let queue = home.queue();
    assert_eq!([&queue["sla_minutes"], &queue["risk_sla_minutes"]], [20, 5]);
}

also_in_a_browser!(
    a_form_takes_a_decimal_comma_and_asks_about_two_readings,
    an_sla_is_saved_as_it_was_typed_or_not_at_all
);
