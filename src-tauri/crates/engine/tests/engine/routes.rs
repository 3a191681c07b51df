//! Routes, their links, and the deadline that travels.

use serde_json::{Value, json};
use worktray_engine::{Actor, Status};

use crate::payments::*;
use crate::support::*;

fn route(field: &str, op: &str, value: Value, to: Option<&str>) -> Value {
    json!({"when": [{"field": field, "op": op, "value": value}], "to": to})
}

/// Large amounts need approval, credit notes end, and the rest is paid.
async fn routed() -> Store {
    let store = Store::payments(json!({})).await;
    let routes = [
        route("Kind", "equals", json!("credit"), None),
        route("amount", "more", json!("10000"), Some("approval")),
    ];
    store.change("Q", json!({"routes": routes, "next_queue": "Payment"})).await.unwrap();
    store
}

async fn went_to(store: &Store, done: &worktray_engine::Item) -> Option<String> {
    assert_eq!(done.status, Status::Successful, "{:?}", done.trouble());
    let waiting = read_op!(store, item_list, {"status": ["new"]}).unwrap().items;
    waiting.into_iter().find(|item| item.case == done.case).map(|item| item.queue)
}

#[tokio::test]
async fn the_first_route_that_is_met_decides_and_otherwise_the_next_queue() {
    let store = routed().await;
    for (data, output, expected) in [
        (json!({"Amount": 10000}), json!({}), Some("Payment")),
        (json!({"Amount": "9"}), json!({}), Some("Payment")),
        (json!({"Amount": "10000.000000000000000001"}), json!({}), Some("Approval")),
        (json!({"Amount": 5}), json!({"Amount": 20000}), Some("Approval")),
        (json!({"Amount": 20000, "Kind": " Credit"}), json!({}), None),
        (json!({}), json!({"Kind": "credit"}), None),
    ] {
        store.add(json!({"data": data})).await;
        let done = store.finish("Q", json!({"output": output})).await;
        assert_eq!(went_to(&store, &done).await.as_deref(), expected, "{data} {output}");
    }
}

#[tokio::test]
async fn a_value_that_cannot_be_compared_goes_to_review_and_on_from_there() {
    let store = routed().await;
    for (data, said) in [
        (json!({}), "\"amount\" is blank"),
        (json!({"Amount": " "}), "\"amount\" is blank"),
        (json!({"Amount": "12.000,00"}), "\"amount\" is \"12.000,00\", not a number"),
        (json!({"Amount": "12.500"}), "is \"12.500\", which can be read in two ways"),
        (json!({"Amount": [1]}), "not a number"),
        (json!({"Amount": 20000, "amount": 1}), "has two values"),
    ] {
        store.add(json!({"data": data})).await;
        let failed = store.finish("Q", json!({"output": {"Checked": true}})).await;
        assert!(in_review(&failed).contains(said), "{:?}", failed.trouble());
        let by_hand =
            async || long_op!(store, item_done_by_hand, {"ids": [failed.id], "note": "x"});
        assert!(skipped(by_hand().await).contains(said));
        store.edit(failed.id, json!({"data": {"Amount": 12000}})).await.unwrap();
        assert_eq!(by_hand().await.unwrap().changed, 1);
    }
    let approvals = store.waiting_in("Approval").await;
    let data: Vec<_> = approvals.iter().map(|item| item.data.text()).collect();
    assert_eq!(data, [r#"{"Amount":12000,"Checked":true}"#; 6]);
    assert_eq!(store.waiting_in("Payment").await, []);
}

#[tokio::test]
async fn what_a_queue_reported_last_time_does_not_route_a_case_that_was_sent_back() {
    let store = Store::payments(json!({})).await;
    let routes = [route("Verdict", "equals", json!("fine"), Some("Approval"))];
    store.change("Q", json!({"routes": routes, "next_queue": null})).await.unwrap();
    store.add(json!({})).await;
    store.finish("Q", json!({"output": {"Verdict": "fine"}})).await;
    store.finish("Approval", json!({"decision": "Send back", "reason": "Look again"})).await;
    let failed = store.finish("Q", json!({})).await;
    assert!(in_review(&failed).contains("\"Verdict\" is left over"));
    long_op!(store, item_done_by_hand, {"ids": [failed.id], "note": "x", "output": {"Verdict": "fine"}}).unwrap();
    store.only_in("Approval").await;
}

#[tokio::test]
async fn routes_that_would_circle_or_compare_text_with_a_threshold_are_refused() {
    let store = routed().await;
    for (queue, refused) in [
        ("Payment", route("a", "empty", json!(null), Some("Q"))),
        ("Approval", route("a", "empty", json!(null), Some("Q"))),
        ("Q", route("a", "empty", json!(null), Some("Q"))),
        ("Q", route("a", "empty", json!(null), Some("Nowhere"))),
        ("Q", route("a", "more", json!("ten thousand"), None)),
        ("Q", route("a", "more", json!("10,000"), None)),
        ("Q", route(" ", "empty", json!(null), None)),
    ] {
        let error = store.change(queue, json!({"routes": [refused]})).await.unwrap_err();
        assert_eq!(error.field.as_deref(), Some("routes"), "{refused}");
    }
    // Q reaches Approval only through a route.
    assert!(store.change("Approval", json!({"next_queue": "Q"})).await.is_err());
}

#[tokio::test]
async fn destinations_follow_their_queues_through_renaming_deleting_and_restoring() {
    let store = routed().await;
    store.change("Approval", json!({"name": "Checks"})).await.unwrap();
    write_op!(store, queue_create, {"name": "Approval"}).unwrap();
    let queue = store.change("Q", json!({"description": "x"})).await.unwrap();
    assert_eq!(queue.settings.routes[1].to.as_deref(), Some("Checks"));
    let refused = write_op!(store, queue_delete, {"queue": "Checks"}).unwrap_err();
    assert_eq!(refused.message, "\"Checks\" gets cases from \"Q\". Change that first.");

    store.change("Checks", json!({"decisions": []})).await.unwrap();
    write_op!(store, queue_delete, {"queue": "Q"}).unwrap();
    write_op!(store, queue_delete, {"queue": "Checks"}).unwrap();
    let restored = write_op!(store, queue_restore, {"id": queue.id}).unwrap();
    assert!(restored.paused_reason.unwrap().contains("routes or decisions has been deleted"));
    assert_eq!(restored.settings.routes[1].to, None);
}

#[tokio::test]
async fn a_limited_manager_keeps_destinations_that_they_cannot_see_and_adds_none() {
    let mut store = routed().await;
    store.actor.queues = Some([1].into());
    let mut routes = read_op!(store, queue_get, {"queue": "Q"}).unwrap().settings.routes;
    assert_eq!(routes[1].to.as_deref(), Some("(another queue, no. 3)"));
    routes.reverse();
    store.change("Q", json!({"routes": routes})).await.unwrap();
    routes[0].to = Some("(another queue, no. 4)".into());
    assert!(store.change("Q", json!({"routes": routes})).await.is_err());

    store.actor = Actor::named("boss");
    let audit = read_op!(store, audit_list, {"limit": 1}).unwrap().events;
    assert!(
        audit[0].changes[0]
            .text
            .ends_with("→ amount more 10000: to Approval; Kind equals credit: ends here")
    );
    store.add(json!({"data": {"Amount": 20000}})).await;
    store.finish("Q", json!({})).await;
    store.only_in("Approval").await;
}

#[tokio::test]
async fn the_deadline_travels_unless_the_next_queues_sla_is_sooner() {
    let store = Store::payments(json!({})).await;
    store.change("Approval", json!({"sla_minutes": 10})).await.unwrap();
    for (own, expected) in [(Some(-60), -60), (Some(300), 300), (Some(900), 600), (None, 600)] {
        store.add(json!({"deadline": own.map(|seconds| store.after(seconds))})).await;
        store.finish("Q", json!({})).await;
        let passed = store.only_in("Approval").await;
        assert_eq!((passed.deadline, passed.late), (Some(store.after(expected)), expected < 0));
        store.finish("Approval", json!({"decision": "Approve"})).await;
        assert_eq!(store.finish("Payment", json!({})).await.deadline, passed.deadline);
    }
}
