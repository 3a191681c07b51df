//! Protected fields change only by an edit with a reason, wherever the case goes.

use serde_json::json;
use worktray_engine::{Json, Status};

use crate::payments::*;
use crate::support::*;

const REFUSED: &str = "is protected";

async fn protecting() -> Store {
    let store = Store::payments(json!({"protected_fields": ["IBAN"]})).await;
    store.add(json!({"data": {"IBAN": "DE01", "n": 1}})).await;
    store
}

#[tokio::test]
async fn output_may_repeat_a_protected_field_but_not_change_it_here_or_later() {
    for name in ["IBAN", "iban", " Iban "] {
        let store = protecting().await;
        for (queue, decision) in [("Q", None), ("Approval", Some("Approve")), ("Payment", None)] {
            let result = json!({"output": {name: "XX99"}, "decision": decision});
            let failed = store.finish(queue, result).await;
            assert!(in_review(&failed).contains(REFUSED));
            let mut by_hand = json!({"ids": [failed.id], "note": "x", "decision": decision});
            assert!(skipped(long_op!(store, item_done_by_hand, by_hand)).contains(REFUSED));
            by_hand["output"] = json!({"IBAN": "DE01"});
            assert_eq!(long_op!(store, item_done_by_hand, by_hand).unwrap().changed, 1);
            store.purge(queue).await;
        }
    }
}

#[tokio::test]
async fn no_other_way_changes_adds_or_drops_a_protected_field() {
    let store = protecting().await;
    write_op!(store, queue_create, {"name": "Elsewhere"}).unwrap();
    let clone = write_op!(store, item_clone, {"id": 1, "data": {"n": 2, "IBAN": "DE01"}}).unwrap();
    long_op!(store, item_move, {"ids": [clone.id], "queue": "Elsewhere"}).unwrap();
    let id = write_op!(store, item_clone, {"id": clone.id}).unwrap().id;
    store.finish("Elsewhere", json!({})).await;

    let (_, lease) = store.claim_from("Elsewhere").await.unwrap();
    let further = json!([{"queue": "Payment", "data": {"iban": "XX99"}}]);
    let refused = report!(store, complete, {"lease": lease, "items": further}).unwrap_err();
    assert!(refused.message.contains(REFUSED));
    let version = store.fail(&lease, "business").await.version;
    for data in [json!({"IBAN": "XX99"}), json!({}), json!({"IBAN": "DE01", "iban": "XX99"})] {
        let unexplained = store.edit(id, json!({"data": data, "reason": " "})).await.unwrap_err();
        assert_eq!(unexplained.field.as_deref(), Some("reason"));
        let cloned = write_op!(store, item_clone, {"id": id, "data": data});
        assert!(cloned.unwrap_err().message.contains(REFUSED));
        let resubmitted =
            long_op!(store, item_resubmit, {"ids": [id], "version": version, "data": data});
        assert!(skipped(resubmitted).contains(REFUSED));
    }
    let edited = store.edit(id, json!({"data": {"n": 3, "IBAN": "DE01"}})).await.unwrap();
    assert_eq!(edited.status, Status::Failed);
}

#[tokio::test]
async fn whoever_works_the_case_next_sees_each_change_until_its_last_item_is_removed() {
    let mut store = protecting().await;
    let edit = |iban, reason| json!({"data": {"IBAN": iban, "n": iban}, "reason": reason});
    store.act_as("Anna").edit(1, edit("DE02", "Message of 3 May")).await.unwrap();
    store.finish("Q", json!({})).await;
    store.purge("Q").await;
    let id = store.only_in("Approval").await.id;
    store.act_as("Ben").edit(id, edit("DE03", "Typo")).await.unwrap();
    store.finish("Approval", json!({"decision": "Approve"})).await;

    store.actor.queues = Some([2].into());
    let controls = store.controls(store.only_in("Payment").await.id).await;
    assert_eq!(controls.protected_fields, ["IBAN"]);
    let told = controls.changes.into_iter().map(|it| {
        let [before, after] = [it.before, it.after].map(|value| Json::plain(&value.unwrap()));
        format!("{} {before} {after} {} {}", it.field, it.actor, it.reason.unwrap())
    });
    assert_eq!(
        told.collect::<Vec<_>>(),
        ["IBAN DE01 DE02 Anna Message of 3 May", "IBAN DE02 DE03 Ben Typo"]
    );

    store.act_as("Cem").finish("Payment", json!({})).await;
    let kept = "SELECT count(*) FROM items WHERE notes LIKE '%DE0%'";
    assert_eq!(store.sql(kept).await, 2);
    store.purge("Approval").await;
    store.purge("Payment").await;
    assert_eq!(store.sql(kept).await, 0);
}

#[tokio::test]
async fn protection_holds_for_cases_that_had_moved_on_and_not_for_those_yet_to_come() {
    let store = Store::payments(json!({})).await;
    store.upload("Q", &["A".into(), "B".into()]).await;
    store.change("Payment", json!({"protected_fields": ["IBAN"]})).await.unwrap();
    store.finish("Q", json!({"output": {"IBAN": "DE01"}})).await;
    let id = store.only_in("Approval").await.id;
    store.edit(id, json!({"data": {"IBAN": "DE02"}})).await.unwrap();
    store.change("Q", json!({"protected_fields": ["iban"]})).await.unwrap();
    assert!(store.edit(id, json!({"data": {"IBAN": "DE03"}})).await.is_err());
}

async fn values_shown(store: &Store, id: i64) -> Vec<String> {
    let changes = store.controls(id).await.changes.into_iter();
    changes.map(|it| format!("{} {}", it.actor, it.after.unwrap().plain())).collect()
}

#[tokio::test]
async fn changes_from_before_a_field_was_protected_are_shown_too() {
    let mut store = Store::payments(json!({})).await;
    store.add(json!({"data": {"IBAN": "DE01", "BIC": ""}})).await;
    store.act_as("Anna").edit(1, json!({"data": {"IBAN": "DE02", "BIC": ""}})).await.unwrap();
    let clone = write_op!(store, item_clone, {"id": 1}).unwrap().id;
    store.act_as("Ben").finish("Q", json!({"output": {"IBAN": "DE03", "BIC": "X"}})).await;
    let later_clone = write_op!(store, item_clone, {"id": 1}).unwrap().id;
    let clone_of_clone = write_op!(store, item_clone, {"id": clone}).unwrap().id;
    store.edit(clone, json!({"data": {"IBAN": "DE04", "BIC": ""}})).await.unwrap();

    store.change("Q", json!({"protected_fields": ["IBAN", "BIC"]})).await.unwrap();
    let id = store.only_in("Approval").await.id;
    assert_eq!(values_shown(&store, id).await, ["Anna DE02", "Ben DE03"]);
    for id in [1, later_clone, clone_of_clone] {
        assert_eq!(values_shown(&store, id).await, ["Anna DE02"]);
    }
}

#[tokio::test]
async fn output_that_replaced_a_field_is_shown_where_it_is_protected_even_after_removal() {
    let store = Store::payments(json!({})).await;
    store.change("Approval", json!({"protected_fields": ["IBAN"]})).await.unwrap();
    store.add(json!({"data": {"IBAN": "DE01"}})).await;
    store.finish("Q", json!({"output": {"IBAN": "DE02"}})).await;
    let id = store.only_in("Approval").await.id;
    assert_eq!(values_shown(&store, id).await, ["robot DE02"]);
    store.purge("Q").await;
    assert_eq!(values_shown(&store, id).await, ["robot DE02"]);
}

#[tokio::test]
async fn a_person_cannot_pass_a_changed_field_unseen_among_many_items() {
    let mut store = protecting().await;
    let changed = store.add(json!({"data": {"IBAN": "DE01"}})).await;
    store.edit(changed, json!({"data": {"IBAN": "DE02"}, "reason": "x"})).await.unwrap();
    store.actor.is_interactive = true;
    let many = long_op!(store, item_done_by_hand, {"ids": [1, changed], "note": "x"}).unwrap();
    assert_eq!((many.changed, many.skipped[0].id), (1, changed));
    let alone = long_op!(store, item_done_by_hand, {"ids": [changed], "note": "x"}).unwrap();
    assert_eq!(alone.changed, 1);
}
