//! Money beside counts: in the backlog, and in the period report.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use serde_json::{Value, json};
use worktray_engine::{Clock, Timestamp};

use crate::fields::{desk_with, worded};
use crate::support::*;

/// Minutes since 2027-01-15T08:00:00Z.
#[derive(Default)]
struct Minutes(AtomicI64);

fn at(minutes: i64) -> Timestamp {
    Timestamp(1_800_000_000_000).plus_seconds(minutes * 60)
}

impl Clock for Minutes {
    fn now(&self) -> Timestamp {
        at(self.0.load(SeqCst))
    }
}

/// Invoices a to d arrive at minute 5. A robot completes a and fails b, and the lead does c by hand.
async fn worked() -> (Desk, Arc<Minutes>) {
    let clock = Arc::new(Minutes(5.into()));
    let desk =
        Desk::with_clock(clock.clone(), json!({"amount_field": "Amount", "max_retries": 1})).await;
    desk.upload("Reference,Amount,Currency\na,0.10,EUR\nb,0.20,EUR\nc,7,USD\nd,1000,USD\n").await;
    let robot =
        worktray_api::Call::new(desk.call.engine.clone(), worktray_engine::Actor::named("Robot 1"));
    for (operation, report) in
        [("complete", json!({})), ("fail", json!({"exception": "business", "reason": "x"}))]
    {
        use worktray_api::Door;
        let claimed: Value =
            robot.send("claim", r#"{"queue": "Q"}"#).await.unwrap().decode().unwrap();
        robot
            .send(operation, &merged(json!({"lease": claimed["lease"]}), report).to_string())
            .await
            .unwrap();
    }
    desk.ask("item_done_by_hand", json!({"ids": [3], "note": "phoned"})).await;
    (desk, clock)
}

async fn listed(desk: &Desk, filter: Value) -> String {
    let page = desk.ask("item_list", filter).await;
    page["items"].as_array().unwrap().iter().map(|it| it["reference"].as_str().unwrap()).collect()
}

/// The references behind a figure of the first queue, which must be as many as the report says.
async fn figure(desk: &Desk, name: &str, from: i64, to: i64) -> String {
    let period = json!({"from": at(from), "to": at(to)});
    let rows = listed(
        desk,
        json!({"figure": merged(period.clone(), json!({"queue_id": 1, "name": name}))}),
    )
    .await;
    assert_eq!(desk.ask("report", period).await["rows"][0][name], rows.len(), "{name} {rows}");
    rows
}

#[tokio::test]
async fn the_backlog_has_money_by_currency_and_a_retry_keeps_its_age() {
    let (desk, clock) = worked().await;
    clock.0.store(5 + 4 * 1_440, SeqCst);
    desk.work("fail", json!({"exception": "application", "reason": "x"})).await;
    desk.ask(
        "add_and_start",
        json!({"queue": "Q", "reference": "e", "data": {"Amount": 2, "Currency": "EUR"}}),
    )
    .await;
    desk.ask("queue_create", json!({"name": "Without"})).await;
    let backlogs = desk.ask("backlog_list", json!({"only_with_amount": true})).await;
    let [backlog] = &backlogs["queues"].as_array().unwrap()[..] else { panic!("{backlogs}") };
    let money =
        ["remaining", "in_progress", "needs_attention"].map(|part| worded(&backlog[part]["money"]));
    assert_eq!(money, ["1000 USD in 1", "2 EUR in 1", "0.20 EUR in 1"]);
    for (age, expected) in backlog["ages"].as_array().unwrap().iter().zip(["e", "", "d", "", ""]) {
        assert_eq!(
            (listed(&desk, age["filter"].clone()).await, &age["items"]),
            (expected.into(), &json!(expected.len()))
        );
    }
}

#[tokio::test]
async fn the_report_has_money_workers_and_what_awaits_review() {
    let (desk, _) = worked().await;
    let period = json!({"from": at(0), "to": at(60)});
    let detail = desk.ask("report_detail", merged(period.clone(), json!({"queue_id": 1}))).await;
    let money =
        ["received", "successful", "closing", "open"].map(|name| worded(&detail["money"][name]));
    assert_eq!(
        money,
        [
            "0.30 EUR in 2, 1007 USD in 2",
            "0.10 EUR in 1, 7 USD in 1",
            "1000 USD in 1",
            "0.20 EUR in 1, 1000 USD in 1"
        ]
    );
    let workers = detail["workers"].as_array().unwrap().iter();
    let workers: Vec<_> =
        workers.map(|it| json!([it["name"], it["kind"], it["successful"], it["failed"]])).collect();
    assert_eq!(workers, [json!(["lead", "person", 1, 0]), json!(["Robot 1", "robot", 1, 1])]);

    desk.ask("report_save", json!({"report": period, "file": desk.path("report.csv")})).await;
    let text = std::fs::read_to_string(desk.path("report.csv")).unwrap();
    let [header, row] = [0, 1].map(|line| text.lines().nth(line).unwrap().split(','));
    let cells: Vec<_> = header.zip(row).collect();
    for cell in
        [("Open", "2"), ("Received: Amount in EUR", "0.30"), ("Failed by Robot 1 (robot)", "1")]
    {
        assert!(cells.contains(&cell), "{text}");
    }

    assert_eq!(figure(&desk, "open", 0, 60).await, "bd");
    assert_eq!(figure(&desk, "awaiting_review", 60, 120).await, "b");
    desk.ask("item_review", json!({"ids": [2], "revision": "verified"})).await;
    assert_eq!(figure(&desk, "open", 0, 60).await, "d");
}

#[tokio::test]
async fn a_figure_keeps_its_rows_through_folding_moves_and_a_deleted_queue() {
    let (desk, clock) = worked().await;
    clock.0.store(70, SeqCst);
    desk.ask("queue_delete", json!({"queue": "Q"})).await;
    clock.0.store(130, SeqCst);
    desk.ask("queue_restore", json!({"id": 1})).await;
    clock.0.store(200, SeqCst);
    desk.ask("queue_create", json!({"name": "R"})).await;
    desk.ask("item_move", json!({"ids": [4], "queue": "R"})).await;
    desk.ask("item_resubmit", json!({"ids": [2]})).await;
    desk.ask("item_remove", json!({"ids": [1], "reason": "tidy"})).await;
    for (name, from, to, expected) in [
        ("received", 3, 60, "acdb"),
        ("successful", 0, 60, "ac"),
        ("by_hand", 0, 60, "c"),
        ("failed", 0, 60, "b"),
        ("closing", 0, 60, "d"),
        ("removed", 60, 120, "d"),
        ("closing", 60, 120, ""),
        ("reopened", 120, 180, "d"),
        ("reopened", 180, 240, "b"),
        ("removed", 180, 240, "d"),
        ("closing", 180, 240, "b"),
    ] {
        assert_eq!(figure(&desk, name, from, to).await, expected, "{name} from {from}");
    }
    while desk.call.engine.fold_ledger().await.unwrap() {}
    assert_eq!(figure(&desk, "received", 3, 60).await, "");
    assert_eq!(figure(&desk, "opening", 3, 60).await, "d");
}

#[tokio::test]
async fn a_currency_is_found_by_its_name_or_its_values() {
    for name in ["Ccy", "Invoice currency", "Paid in"] {
        let data = [(100, "EUR"), (200, "JPY")].map(|(amount, currency)| {
            json!({"Amount": amount, "Currency rate": 1, name: currency}).to_string()
        });
        let desk = desk_with(json!({"amount_field": "Amount"}), &[&data[0], &data[1]]).await;
        let backlog = desk.ask("backlog_list", json!({"queue": "Q"})).await;
        let of_all = desk.ask("item_totals", json!({"sum": "Amount"})).await;
        for totals in [&backlog["queues"][0]["remaining"]["money"], &of_all["totals"]] {
            assert_eq!(worded(totals), "100 EUR in 1, 200 JPY in 1", "{name}");
        }
        let by_rate = json!({"queue": "Q", "sum": "Amount", "by": "Currency rate"});
        assert_eq!(desk.ask("item_totals", by_rate).await["mixes_currencies"], true);
        assert_eq!(of_all["mixes_currencies"], false);

        desk.ask("queue_create", json!({"name": "R"})).await;
        desk.ask("add", json!({"queue": "R", "data": {"Amount": 1, "Currency": "USD"}})).await;
        let refusal = desk.try_ask("item_totals", json!({"sum": "Amount"})).await.unwrap_err();
        assert!(refusal.message.contains("one queue at a time"), "{refusal:?}");
    }
}

#[tokio::test]
async fn a_saved_report_has_one_column_for_a_currency_and_says_what_it_left_out() {
    let data = [
        r#"{"Amount": 1, "Currency": "eur"}"#,
        r#"{"Amount": 2, "Currency": "EUR"}"#,
        r#"{"Amount": "1,200.50", "Currency": "EUR"}"#,
        r#"{"Amount": 4}"#,
    ];
    let desk = desk_with(json!({"amount_field": "Amount"}), &data).await;
    desk.work("fail", json!({"exception": "business", "reason": "x"})).await;
    let period = json!({"from": "2020-01-01T00:00:00Z", "to": "2999-01-01T00:00:00Z"});
    desk.ask("report_save", json!({"report": period, "file": desk.path("report.csv")})).await;
    let text = std::fs::read_to_string(desk.path("report.csv")).unwrap();
    let [header, row] = [0, 1].map(|line| text.lines().nth(line).unwrap().split(','));
    let cells: Vec<_> = header.zip(row).collect();
    for cell in [
        ("Received: Amount in EUR", "3"),
        ("Failed: Amount in EUR", "1"),
        ("Received: Amount with no currency", "4"),
        ("Received: values of Amount left out as no plain numbers", "1"),
    ] {
        assert!(cells.contains(&cell), "{text}");
    }
}

/// The sums of the seven figures that balance, in their order in the report.
async fn balance(desk: &Desk, queue_id: i64, from: i64, to: i64) -> String {
    let period = json!({"queue_id": queue_id, "from": at(from), "to": at(to)});
    let money = desk.ask("report_detail", period).await["money"].clone();
    let names = ["opening", "received", "reopened", "successful", "failed", "removed", "closing"];
    names.map(|name| money[name][0]["sum"].as_str().unwrap_or("0").to_owned()).join(" ")
}

#[tokio::test]
async fn money_balances_through_deleting_corrections_moves_removal_and_a_deleted_queue() {
    let clock = Arc::new(Minutes(5.into()));
    let settings = json!({"amount_field": "Amount", "remove_after_days": 1});
    let desk = Desk::with_clock(clock.clone(), settings).await;
    desk.ask("queue_create", json!({"name": "R", "amount_field": "Amount"})).await;
    desk.upload("Reference,Amount,Ccy\na,100,EUR\nb,20,EUR\nc,3,EUR\n").await;
    let delete = json!({"ids": [1], "reason": "Wrong"});
    desk.ask("item_remove", delete.clone()).await;
    desk.ask("item_restore", json!({"ids": [1]})).await;
    desk.ask("item_remove", delete).await;

    clock.0.store(65, SeqCst);
    desk.ask("item_edit", json!({"id": 2, "version": 1, "data": {"Amount": 25, "Ccy": "EUR"}}))
        .await;
    desk.work("complete", json!({})).await;
    desk.ask("item_move", json!({"ids": [3], "queue": "R"})).await;
    clock.0.store(125, SeqCst);
    desk.ask("queue_delete", json!({"queue": "R"})).await;
    clock.0.store(3 * 1_440, SeqCst);
    desk.ask("queue_restore", json!({"id": 2})).await;
    while desk.call.engine.purge_step().await.unwrap() {}

    assert_eq!(desk.total().await, 0);
    for (queue_id, from, to, expected) in [
        (1, 0, 60, "0 123 100 0 0 200 23"),
        (1, 60, 120, "23 5 0 25 0 3 0"),
        (2, 60, 180, "0 3 0 0 0 3 0"),
        (2, 180, 9_000, "0 0 3 0 0 0 3"),
    ] {
        assert_eq!(balance(&desk, queue_id, from, to).await, expected, "{queue_id} from {from}");
    }
    let detail =
        desk.ask("report_detail", json!({"queue_id": 1, "from": at(0), "to": at(120)})).await;
    assert_eq!(worded(&detail["workers"][0]["money"]), "25 EUR in 1");
}
