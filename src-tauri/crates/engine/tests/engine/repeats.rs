use serde_json::json;
use worktray_engine::{Actor, Code};

use crate::support::*;

#[tokio::test]
async fn a_repeated_add_gives_the_first_answer_for_a_day_and_to_the_same_agent() {
    let mut store = Store::with(json!({})).await;
    let request = json!({"request_id": "r1", "data": {"n": 1}});
    let first = store.add(request.clone()).await;
    store.pass(86_400);
    assert_eq!(store.add(request.clone()).await, first);
    let other_body = store.try_add(json!({"request_id": "r1"})).await;
    assert_eq!(other_body.unwrap_err().code, Code::Conflict);
    store.pass(1);
    store.add(request.clone()).await;
    store.actor = Actor::named("another");
    store.add(request).await;
    assert_eq!(store.items().await.len(), 3);
}

#[tokio::test]
async fn a_repeated_claim_gives_the_same_lease_until_that_ends() {
    let store = Store::with(json!({})).await;
    let request = json!({"queue": "Q", "request_id": "r1"});
    assert_eq!(write_op!(store, claim, request).unwrap().lease, None);
    store.add(json!({})).await;
    store.add(json!({})).await;
    let lease = write_op!(store, claim, request).unwrap().lease.unwrap();
    assert_eq!(write_op!(store, claim, request).unwrap().lease.as_ref(), Some(&lease));
    report!(store, complete, {"lease": lease}).unwrap();
    assert_eq!(write_op!(store, claim, request).unwrap_err().code, Code::LeaseLost);
    assert_eq!(store.figures().await.remaining, 1);
}

#[tokio::test]
async fn the_same_result_twice_changes_nothing_and_another_is_refused() {
    let store = Store::with(json!({"max_retries": 5})).await;
    let (id, lease) = store.started(json!({})).await;
    store.fail(&lease, "application").await;
    let before = (store.items().await, store.events(id).await.len());
    store.fail(&lease, "application").await;
    assert_eq!(report!(store, complete, {"lease": lease}).unwrap_err().code, Code::LeaseLost);
    assert_eq!((store.items().await, store.events(id).await.len()), before);
}
