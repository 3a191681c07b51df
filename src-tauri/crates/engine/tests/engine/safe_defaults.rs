//! What holds with nothing set up: an outage fails few items, and a hidden queue stays hidden.

use serde_json::json;
use worktray_engine::{Actor, Code, Status};

use crate::payments::in_review;
use crate::support::*;

async fn limited_to(store: &Store, name: &str, queues: &[&str]) -> Actor {
    let created =
        write_op!(store, agent_create, {"name": name, "role": "worker", "queues": queues});
    store.engine.identify(&Actor::bearing(&created.unwrap().token)).await.unwrap()
}

#[tokio::test]
async fn a_new_queue_pauses_itself_in_an_outage_and_resumes_by_itself_after_it() {
    let store = Store::with(json!({})).await;
    store.upload("Q", &Vec::from_iter((0..50).map(|n| n.to_string()))).await;
    while let Some((_, lease)) = store.claim().await {
        store.fail(&lease, "application").await;
    }
    assert_eq!(store.figures().await.remaining, 40);
    store.pass(5 * 60);
    store.finish("Q", json!({})).await;
    assert!(!read_op!(store, queue_get, {"queue": "Q"}).unwrap().paused);
}

#[tokio::test]
async fn a_refusal_quotes_the_next_queues_fields_only_if_all_who_can_read_it_may_see_them() {
    let schema = json!({"type": "object", "required": ["Secret"], "properties": {"Payee": {"enum": ["Birch"]}}});
    let store = Store::with(json!({})).await;
    store.create(json!({"name": "Hidden", "specific_schema": schema})).await;
    store.change("Q", json!({"next_queue": "Hidden"})).await.unwrap();
    let reason_for = async |data| {
        store.add(json!({"data": data})).await;
        in_review(&store.finish("Q", json!({})).await).to_owned()
    };
    assert!(reason_for(json!({"Payee": "x", "Secret": 1})).await.contains("Birch"));
    limited_to(&store, "clerk", &["Q"]).await;
    let refused = "The next queue refused the item.";
    assert_eq!(
        reason_for(json!({"Payee": "x", "Secret": 1})).await,
        format!("{refused} \"Payee\" does not suit it.")
    );
    assert_eq!(
        reason_for(json!({})).await,
        format!("{refused} Its data does not suit that queue's fields.")
    );
}

#[tokio::test]
async fn reviewers_are_listed_only_to_those_who_share_a_queue_with_them() {
    let store = Store::invoices().await;
    let clerk = limited_to(&store, "clerk", &["Q"]).await;
    limited_to(&store, "both", &["Q", "Payment"]).await;
    limited_to(&store, "payer", &["Payment"]).await;
    let listed = store.engine.read(&clerk).await.unwrap().reviewers().await.unwrap().reviewers;
    assert_eq!(Vec::from_iter(listed.into_iter().map(|it| it.name)), ["both", "clerk"]);
}

#[tokio::test]
async fn whoever_loses_a_queue_can_still_finish_what_they_hold_but_no_longer_decides() {
    let mut store = Store::invoices().await;
    let holder = limited_to(&store, "holder", &["Q", "Approval"]).await;
    let other = limited_to(&store, "other", &["Payment"]).await;
    let mut leases = Vec::new();
    for queue in ["Q", "Approval"] {
        store.act_as("Ada").add(json!({"queue": queue, "data": {"Amount": 1}})).await;
        store.actor = holder.clone();
        leases.push(store.claim_from(queue).await.unwrap().1);
    }
    store.act_as("boss");
    write_op!(store, agent_update, {"name": "holder", "role": "worker", "queues": ["Payment"]})
        .unwrap();
    store.actor = other;
    assert_eq!(report!(store, complete, {"lease": leases[0]}).unwrap_err().code, Code::LeaseLost);
    store.actor = holder;
    assert_eq!(report!(store, heartbeat, {"lease": leases[0]}).unwrap_err().code, Code::LeaseLost);
    assert_eq!(report!(store, complete, {"lease": leases[0]}).unwrap().status, Status::Successful);
    let decided = report!(store, complete, {"lease": leases[1], "decision": "Approve"}).unwrap();
    assert!(in_review(&decided).contains("may no longer work this queue"));
}
