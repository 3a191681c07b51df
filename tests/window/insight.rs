use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn the_chart_changes_its_period_hides_a_series_stays_live_and_opens_a_bucket() {
    let home = Home::with(json!({}));
    let window = Window::open(&home);
    // The pointer starts in the middle of the screen, where it would pick a bucket.
    window.tool("xdotool", &["mousemove", "0", "0"]).succeeded();
    let svg = || {
        window.script("return decodeURIComponent(document.querySelector('.plot img')?.src ?? '')")
    };
    window
        .click("More actions: Q")
        .click("View Chart")
        .sees("No try ended in this period.")
        .look("chart-empty");
    keep_clear_of_midnight();
    home.fill(2);
    home.api("complete", json!({"lease": home.api("claim", json!({"queue": "Q"}))["lease"]}));
    until("the chart has moved", || !window.shows("No try ended"));
    window.click("Last hour").look("chart-one");
    until("it shows minutes", || svg().matches("<circle").count() == 1);
    window.click("Successful");
    until("that series is gone", || !svg().contains("<circle"));

    window.click("Last 30 days").click("Successful");
    until("it shows days", || svg().matches("<circle").count() == 30);
    window.click("Save chart").saves("Save chart", &home.path("chart.svg"));
    assert!(home.text("chart.svg").contains("Business Exception"));
    window.script("document.querySelector('.plot').focus()");
    window.press("Left").sees("Total: 1").press("Return").sees_column("Reference", &["R0"]);
    window.back().reload();
    until("it has kept its period", || svg().matches("<circle").count() == 30);
    window
        .click("Last week")
        .click("As a table")
        .sees_column("Total", &["1", "0", "0", "0", "0", "0", "0"]);
}

#[test]
fn the_monitor_forecasts_alerts_and_reports() {
    let home = Home::new();
    let queue = home.api("sample_create", json!({}))["name"].clone();
    home.api("add", json!({"queue": queue, "reference": "Overdue", "priority": "low", "deadline": "2020-01-01T00:00:00Z", "data": {"Supplier": "x", "Amount": 1, "Account": "00001"}}));
    let window = Window::open(&home);
    window
        .sees_column("SLA", &["Late", "None late", "Late"])
        .look("queues-sla")
        .click("Flow")
        .sees("Control: a different person")
        .look("flow-sample")
        .click("List")
        .click("More actions: Sample: supplier invoices")
        .click("Monitor");
    window.sees("no agent is working").sees_figure("Late", "1");
    home.api("claim", json!({"queue": queue}));
    window
        .click("View Chart")
        .click("Last 30 days")
        .look("chart-month")
        .click("Transactions")
        .click("Monitor");
    window
        .sees("The backlog will be done around")
        .sees("1 item will miss its deadline")
        .click("Last week")
        .sees("Minutes saved")
        .look("monitor");

    window
        .click("Alerts")
        .sees("has late items")
        .look("alerts")
        .click("Sample: supplier invoices has late items.")
        .sees_column("Reference", &["Overdue"]);
    window
        .click("Alerts")
        .click("Mark all as seen")
        .click("Monitor")
        .sees("Top failure causes")
        .look("monitor-all")
        .click("Period report");
    let open = home.api("queue_get", json!({"queue": queue}))["remaining"].as_i64().unwrap() + 1;
    let later = ["Sample: approval", "Sample: payment"]
        .map(|name| home.api("queue_get", json!({"queue": name}))["remaining"].to_string());
    window.sees_column("= Closing backlog", &[&later[0], &later[1], &open.to_string()]);
    window.look("report");
    window.click("Save as xlsx").saves("Save period report", &home.path("report.xlsx"));
    let printed = home
        .run(&["report", "--from", "2020-01-01", "--to", "2999-01-01", "--json"])
        .succeeded()
        .json();
    assert_eq!([&printed["rows"][2]["opening"], &printed["rows"][2]["closing"]], [0, open]);
}

#[test]
fn a_queues_tag_promises_nothing_that_its_forecast_denies() {
    let home = Home::with(json!({}));
    for _ in 0..10 {
        let lease = &home.api("add_and_start", json!({"queue": "Q"}))["lease"];
        home.api("complete", json!({"lease": lease}));
    }
    let [postpone, deadline] = ["2998-01-01T00:00:00Z", "2998-01-01T00:00:00.001Z"];
    home.api("add", json!({"queue": "Q", "postpone": postpone, "deadline": deadline}));
    home.api("add_and_start", json!({"queue": "Q"}));
    let window = Window::open(&home);
    window.click("More actions: Q").click("Monitor").sees("1 item will miss its deadline");
    window.sees_in("h1 ~ .mantine-Badge-root", &["None late"]).look("forecast-misses");
}

also_in_a_browser!(
    a_queues_tag_promises_nothing_that_its_forecast_denies,
    the_chart_changes_its_period_hides_a_series_stays_live_and_opens_a_bucket,
    the_monitor_forecasts_alerts_and_reports
);
