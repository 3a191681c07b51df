//! Decisions: named endings, without which nothing in their queue succeeds.

use serde_json::json;
use worktray_engine::{Action, Status};

use crate::payments::*;
use crate::support::*;

#[tokio::test]
async fn each_decision_goes_its_own_way_whatever_the_next_queue_is() {
    let store = Store::payments(json!({})).await;
    store.change("Approval", json!({"next_queue": "Payment"})).await.unwrap();
    for (given, stored, paid) in [(" reject", "Reject", 0), ("APPROVE", "Approve", 1)] {
        store.add(json!({"queue": "Approval"})).await;
        let done = store.finish("Approval", json!({"decision": given})).await;
        assert_eq!((done.status, done.decision.as_deref()), (Status::Successful, Some(stored)));
        assert_eq!(store.waiting_in("Payment").await.len(), paid);
    }
}

#[tokio::test]
async fn a_robots_work_without_a_sound_decision_waits_for_one_and_is_not_done_again() {
    let store = Store::payments(json!({})).await;
    store.change("Approval", json!({"max_retries": 3})).await.unwrap();
    for (result, said) in [
        (json!({}), "This queue needs a decision: Approve, Reject or Send back."),
        (json!({"output": {"Decision": "Reject"}}), "needs a decision"),
        (json!({"decision": "Maybe"}), "\"Maybe\" is not a decision"),
        (json!({"decision": "Send back", "reason": " "}), "\"Send back\" needs a reason."),
        (
            json!({"decision": "Approve", "output": {"decision": "Reject"}}),
            "the output says Reject",
        ),
    ] {
        let id = store.add(json!({"queue": "Approval", "data": {"Decision": "Approve"}})).await;
        let failed = store.finish("Approval", result.clone()).await;
        assert!(in_review(&failed).contains(said), "{:?}", failed.trouble());
        assert_eq!(
            (failed.output.is_some(), failed.decision),
            (result.get("output").is_some(), None)
        );
        let undecided = long_op!(store, item_done_by_hand, {"ids": [id], "note": "x"});
        assert!(skipped(undecided).contains("needs a decision"));
        let decided =
            long_op!(store, item_done_by_hand, {"ids": [id], "note": "x", "decision": "Reject"});
        assert_eq!(decided.unwrap().changed, 1);
    }
    assert_eq!(read_op!(store, item_list, {"status": ["new"]}).unwrap().items, []);
}

#[tokio::test]
async fn a_person_keeps_the_item_until_they_decide_and_a_late_report_needs_a_decision_too() {
    let mut store = Store::payments(json!({})).await;
    let id = store.add(json!({"queue": "Approval"})).await;
    store.actor.is_interactive = true;
    let (_, lease) = store.claim_from("Approval").await.unwrap();
    let refused = report!(store, complete, {"lease": lease}).unwrap_err();
    assert_eq!(refused.field.as_deref(), Some("decision"));
    assert_eq!(store.item(id).await.status, Status::InProgress);
    store.actor.is_interactive = false;
    store.pass(4_000);
    in_review(&report!(store, complete, {"lease": lease}).unwrap());
}

#[tokio::test]
async fn a_decision_in_a_queue_without_any_does_not_pass_on_but_an_output_field_may() {
    let store = Store::payments(json!({})).await;
    store.add(json!({})).await;
    in_review(&store.finish("Q", json!({"decision": "Reject"})).await);
    store.add(json!({})).await;
    store.finish("Q", json!({"output": {"Decision": "x"}, "decision_in_output": true})).await;
    assert_eq!(store.only_in("Approval").await.data.text(), r#"{"Decision":"x"}"#);
}

#[tokio::test]
async fn a_case_goes_back_to_a_unique_queue_with_its_reason_and_no_old_decision() {
    let mut store = Store::payments(json!({"unique_reference": true})).await;
    let case = store.add(json!({"reference": "A", "data": {"n": 1}})).await;
    for round in 0..3 {
        store.act_as("Anna").finish("Q", json!({})).await;
        let earlier = store.controls(store.only_in("Approval").await.id).await.sent;
        let earlier = earlier.and_then(|sent| sent.reason);
        assert_eq!(earlier.as_deref(), (round > 0).then_some("No order number"));
        let output = json!({"Decision": "send back", "Reason": "No order number"});
        let result = json!({"output": output, "decision_in_output": true});
        let done = store.act_as("Ben").finish("Approval", result).await;
        let ended =
            store.events(done.id).await.into_iter().find(|it| it.action == Action::Completed);
        assert_eq!(ended.unwrap().reason.as_deref(), Some("No order number"));
        if round == 1 {
            store.purge("Q").await;
            store.purge("Approval").await;
        }
        let back = store.only_in("Q").await;
        assert_eq!((back.case, back.data.text()), (case, r#"{"n":1}"#));
        let sent = store.controls(back.id).await.sent.unwrap();
        assert_eq!((&*sent.actor, &*sent.decision), ("Ben", "Send back"));
        assert_eq!(sent.reason.as_deref(), Some("No order number"));

        long_op!(store, item_remove, {"ids": [back.id], "reason": "x"}).unwrap();
        assert!(store.try_add(json!({"reference": "a"})).await.is_err());
        assert_eq!(long_op!(store, item_restore, {"ids": [back.id]}).unwrap().changed, 1);
        assert_eq!(store.faults().await, [""; 0]);
    }
}

#[tokio::test]
async fn another_case_or_a_second_branch_cannot_go_back_under_a_taken_reference() {
    let store = Store::payments(json!({"unique_reference": true})).await;
    store.add(json!({"reference": "A"})).await;
    store.finish("Q", json!({"items": [{"queue": "Approval", "reference": "A"}]})).await;
    let first = store.waiting_in("Approval").await[0].id;
    write_op!(store, item_clone, {"id": first}).unwrap();
    let back = json!({"decision": "Send back", "reason": "x"});
    assert_eq!(store.finish("Approval", back.clone()).await.status, Status::Successful);
    for _ in 0..2 {
        let refused = store.finish("Approval", back.clone()).await;
        assert!(in_review(&refused).contains("already used"));
    }
    store.only_in("Q").await;
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn decisions_need_names_that_differ() {
    let store = Store::with(json!({})).await;
    for names in [["Yes", " yes"], ["Yes", " "]] {
        let decisions = names.map(|name| json!({"name": name, "to": null}));
        let refused = store.change("Q", json!({"decisions": decisions})).await.unwrap_err();
        assert_eq!(refused.field.as_deref(), Some("decisions"));
    }
}
