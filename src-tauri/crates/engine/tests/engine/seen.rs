//! An action lands only on the version of an item that its person saw.

use serde_json::{Value, json};
use worktray_engine::{Changed, Result, Status};

use crate::payments::skipped;
use crate::support::*;

async fn act(store: &Store, action: &str, mut request: Value) -> Result<Changed> {
    let mut with = |name: &str, value: &str| {
        request[name] = value.into();
        request.clone()
    };
    match action {
        "done" => long_op!(store, item_done_by_hand, with("note", "Checked 9900")),
        "delete" => long_op!(store, item_remove, with("reason", "x")),
        "move" => long_op!(store, item_move, with("queue", "Other")),
        "assign" => long_op!(store, item_assign, with("to", "Ada")),
        "change" => long_op!(store, item_edit_many, with("priority", "high")),
        "verify" => long_op!(store, item_review, with("revision", "verified")),
        "hand over" => long_op!(store, item_hand_over, with("to", "Ada")),
        "resubmit" => long_op!(store, item_resubmit, request),
        "take back" => long_op!(store, item_take_back, request),
        "restore" => long_op!(store, item_restore, request),
        _ => unreachable!(),
    }
}

async fn all(store: &Store) -> Value {
    json!(read_op!(store, item_select, {"queue": "Q"}).unwrap())
}

#[tokio::test]
async fn every_action_skips_an_item_that_has_changed_and_says_how() {
    let mut store = Store::with(json!({})).await;
    store.create(json!({"name": "Other"})).await;
    crate::hand_over::team(&store).await;
    let id = store.add(json!({"data": {"Amount": 9_900}})).await;
    let seen = all(&store).await;
    store.act_as("Eve").edit(id, json!({"data": {"Amount": 99_000}})).await.unwrap();
    write_op!(store, item_comment, {"id": id, "text": "x"}).unwrap();
    for action in [
        "done",
        "delete",
        "move",
        "assign",
        "change",
        "verify",
        "hand over",
        "resubmit",
        "take back",
        "restore",
    ] {
        let why = skipped(act(&store, action, seen.clone()).await);
        assert_eq!(
            why,
            "Item 1 has changed since you saw it. Edited by Eve (Amount: 9900 → 99000)."
        );
        let uneven = act(&store, action, json!({"ids": [id], "versions": []})).await.unwrap_err();
        assert_eq!(uneven.field.as_deref(), Some("versions"));
    }
    let seen = all(&store).await;
    store.add(json!({})).await;
    assert_eq!(act(&store, "done", seen).await.unwrap().changed, 1);
    assert_eq!(store.statuses().await, [Status::Successful, Status::New]);
}

#[tokio::test]
async fn a_heartbeat_is_no_change_but_another_holder_or_a_late_result_is() {
    let store = Store::with(json!({})).await;
    let (id, lease) = store.started(json!({})).await;
    let first_holder = all(&store).await;
    report!(store, hand_back, {"lease": lease}).unwrap();
    let (_, lease) = store.claim().await.unwrap();
    assert!(skipped(act(&store, "take back", first_holder).await).contains("Handed back by robot"));

    let seen = all(&store).await;
    report!(store, heartbeat, {"lease": lease, "progress": "half"}).unwrap();
    assert_eq!(act(&store, "take back", seen).await.unwrap().changed, 1);
    store.edit(id, json!({"data": {"a": 1}})).await.unwrap();
    let seen = all(&store).await;
    report!(store, complete, {"lease": lease}).unwrap_err();
    assert!(skipped(act(&store, "resubmit", seen).await).contains("has changed"));
}

#[tokio::test]
async fn deleting_goes_by_all_the_tries_of_an_item() {
    let store = Store::with(json!({"max_retries": 1})).await;
    store.add(json!({})).await;
    for _ in 0..2 {
        store.fail(&store.claim().await.unwrap().1, "application").await;
    }
    let seen = all(&store).await;
    long_op!(store, item_resubmit, {"ids": [2], "version": seen["versions"][1], "data": {"a": 1}})
        .unwrap();
    let deleted = act(&store, "delete", seen.clone()).await.unwrap();
    let why = "Item 2 has changed since you saw it. Resubmitted by robot. Edited by robot (a: 1).";
    assert_eq!(Vec::from_iter(deleted.skipped.iter().map(|it| &it.reason)), [why; 2]);
    let first = json!({"ids": [1], "versions": [seen["versions"][0]]});
    assert!(skipped(act(&store, "delete", first).await).contains("has a later try"));
    for action in ["delete", "restore"] {
        assert_eq!(act(&store, action, all(&store).await).await.unwrap().changed, 3);
    }
}

#[tokio::test]
async fn verifying_keeps_its_note() {
    let store = Store::with(json!({})).await;
    let (id, lease) = store.started(json!({})).await;
    store.fail(&lease, "business").await;
    act(&store, "verify", json!({"ids": [id], "note": " Paid by cheque "})).await.unwrap();
    assert_eq!(store.events(id).await.pop().unwrap().reason.as_deref(), Some("Paid by cheque"));
}
