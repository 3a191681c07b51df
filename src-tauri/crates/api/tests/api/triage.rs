//! Grouping failures, acting on a group, and the audit log.

use serde_json::{Value, json};
use worktray_engine::{Add, Complete, ExceptionKind, Fail};

use crate::support::*;

async fn ended(desk: &Desk, results: Vec<Option<(ExceptionKind, String)>>) {
    let work = desk.call.engine.write(&desk.call.actor, async |tx| {
        for result in results {
            let lease = tx
                .add_and_start(Add { queue: Some("Q".into()), ..Add::default() })
                .await?
                .lease
                .unwrap();
            match result {
                Some((kind, reason)) => tx.fail(Fail::new(lease, kind, reason)).await??,
                None => tx.complete(Complete { lease, ..Complete::default() }).await??,
            };
        }
        Ok(())
    });
    work.await.unwrap();
}

async fn counts(desk: &Desk) -> Vec<Value> {
    let causes = desk.ask("cause_list", json!({"needs_attention": true})).await;
    causes["causes"].as_array().unwrap().iter().map(|cause| cause["count"].clone()).collect()
}

#[tokio::test]
async fn resubmitting_the_timeout_group_retries_exactly_its_items_once() {
    let desk = Desk::with(json!({"pause_after_failures": null})).await;
    let timeout = |n: u32| {
        Some((ExceptionKind::Application, format!("Timeout after {n} ms on order PO-{n}x")))
    };
    let business = |n: u32| Some((ExceptionKind::Business, format!("No supplier {n}")));
    ended(
        &desk,
        (0..1_200)
            .map(timeout)
            .chain((0..30).map(business))
            .chain((0..500).map(|_| None))
            .collect(),
    )
    .await;
    assert_eq!(counts(&desk).await, [1_200, 30]);

    let cause =
        desk.ask("cause_list", json!({"needs_attention": true})).await["causes"][0]["cause"]
            .clone();
    let confirmed = desk.ask("item_select", json!({"needs_attention": true, "cause": cause})).await;
    ended(&desk, vec![timeout(7)]).await;
    let (first, second) = tokio::join!(
        desk.ask("item_resubmit", confirmed.clone()),
        desk.ask("item_resubmit", confirmed)
    );
    // The two may take turns.
    let changed = [&first, &second].map(|outcome| outcome["changed"].as_i64().unwrap());
    assert_eq!(changed[0] + changed[1], 1_200);
    assert_eq!(
        second["skipped"][0]["reason"],
        "Item 1 has changed since you saw it. Resubmitted by lead."
    );
    let queue = desk.ask("queue_get", json!({"queue": "Q"})).await;
    assert_eq!(
        [&queue["remaining"], &queue["needs_attention"], &queue["successful"]],
        [1_200, 31, 500]
    );
}

#[tokio::test]
async fn messages_fall_together_only_if_they_differ_in_an_id_number_or_date() {
    let desk = Desk::with(json!({})).await;
    let reasons = [
        "Closed since 2027-03-25T10:00:00Z.",
        "Closed since 3 April 2027.",
        "closed since Friday, Mar 5, 2027 2:30 PM.",
        "Closed since 03/04/2027.",
        "No row 550e8400-e29b-41d4-a716-446655440000 (1,250.50)",
        "No row INV-7 (3)",
        "You may not post 5",
    ];
    let mut results: Vec<_> =
        reasons.iter().map(|reason| Some((ExceptionKind::Business, reason.to_string()))).collect();
    results.push(Some((ExceptionKind::Application, reasons[0].into())));
    ended(&desk, results).await;
    desk.ask("add", json!({"queue": "Q"})).await;
    desk.work("abandon", json!({"reason": reasons[0]})).await;
    assert_eq!(counts(&desk).await, [4, 2, 1, 1, 1]);
}

#[tokio::test]
async fn comments_and_attachments_follow_an_item_across_its_tries() {
    let desk = Desk::with(json!({"max_retries": 1})).await;
    let lease = desk.ask("add_and_start", json!({"queue": "Q"})).await["lease"].clone();
    desk.ask("item_comment", json!({"id": 1, "text": "Supplier phoned"})).await;
    desk.ask("fail", json!({"lease": lease, "exception": "application", "reason": "down"})).await;
    let attached =
        desk.ask("attach", json!({"lease": lease, "name": "error.bin", "content": "AP8K"})).await;
    let too_large = desk
        .try_ask(
            "attach",
            json!({"lease": lease, "name": "big", "content": "AAAA".repeat(3_500_000)}),
        )
        .await;
    assert_eq!(too_large.unwrap_err().code, worktray_engine::Code::TooLarge);

    let history = desk.ask("item_history", json!({"id": 2})).await;
    assert_eq!(
        (&history["events"][2]["reason"], &history["attachments"]),
        (&json!("Supplier phoned"), &json!([attached]))
    );
    desk.ask("attachment_save", json!({"id": attached["id"], "file": desk.path("saved")})).await;
    assert_eq!(std::fs::read(desk.path("saved")).unwrap(), [0, 255, 10]);
}

#[tokio::test]
async fn next_up_is_the_order_of_claims_and_then_what_is_held_back() {
    let desk = Desk::with(json!({})).await;
    desk.ask("add_and_start", json!({"queue": "Q", "lock_key": "k"})).await;
    let items = json!([
        {"reference": "postponed", "priority": "high", "postpone": "2999-01-01T00:00:00Z"}, {"reference": "blocked", "priority": "high", "lock_key": "k"},
        {"reference": "plain"}, {"reference": "due", "priority": "low"}, {"reference": "high", "data": {"City": "ZÜRICH"}},
    ]);
    desk.ask("add_bulk", json!({"queue": "Q", "items": items})).await;
    desk.ask("item_edit_many", json!({"ids": [5], "deadline": "2999-01-01T00:00:00Z"})).await;
    let changed = desk.ask("item_edit_many", json!({"ids": [1, 6], "priority": "high"})).await;
    assert_eq!([&changed["changed"], &changed["skipped"][0]["id"]], [1, 1]);
    assert_eq!(
        desk.ask("item_select", json!({"field": {"name": "City", "value": "züri"}})).await["ids"],
        json!([6])
    );

    let listed = desk.ask("next_up", json!({"queue": "Q"})).await;
    let listed: Vec<_> =
        listed["items"].as_array().unwrap().iter().map(|item| &item["reference"]).collect();
    assert_eq!(listed, ["due", "high", "plain", "blocked", "postponed"]);
    for (offset, pair) in listed.windows(2).enumerate() {
        let page = desk.ask("next_up", json!({"queue": "Q", "offset": offset, "limit": 2})).await;
        assert_eq!([&page["items"][0]["reference"], &page["items"][1]["reference"]], pair);
    }
    for expected in &listed[..3] {
        assert_eq!(&desk.work("complete", json!({})).await["reference"], *expected);
    }
}

#[tokio::test]
async fn the_audit_log_says_who_changed_a_value_even_after_its_queue_is_deleted() {
    let desk = Desk::with(json!({})).await;
    desk.ask("add", json!({"queue": "Q", "reference": "=A", "data": {"IBAN": "DE11"}})).await;
    desk.ask("item_edit", json!({"id": 1, "version": 1, "data": {"IBAN": "DE22"}})).await;
    desk.ask("queue_delete", json!({"queue": "Q"})).await;

    let filter = json!({"queue": "q", "actor": "LEA", "action": ["edited"], "search": "iban", "from": "2020-01-01T00:00:00Z"});
    let found = desk.ask("audit_list", filter.clone()).await;
    let [event] = &found["events"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(
        [&event["actor"], &event["before"]["data"]["IBAN"], &event["after"]["data"]["IBAN"]],
        ["lead", "DE11", "DE22"]
    );
    for (name, value) in
        [("actor", "somebody"), ("to", "2020-01-01T00:00:00Z"), ("queue", "R"), ("search", "DE33")]
    {
        assert_eq!(
            desk.ask("audit_list", merged(filter.clone(), json!({name: value}))).await["events"],
            json!([])
        );
    }
    desk.ask("audit_export", json!({"filter": filter, "file": desk.path("audit.csv")})).await;
    assert!(
        std::fs::read_to_string(desk.path("audit.csv"))
            .unwrap()
            .contains(",lead,Edited,Q,1,'=A,IBAN: DE11 → DE22,")
    );
}
