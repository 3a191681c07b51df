use serde_json::json;
use worktray_engine::Status::*;
use worktray_engine::{Action, Code, ExceptionKind, Priority, Revision};

use crate::support::*;

#[tokio::test]
async fn two_retries_make_three_tries_with_a_doubling_delay() {
    let store = Store::with(
        json!({"max_retries": 2, "retry_delay_seconds": 10, "retry_delay_doubles": true}),
    )
    .await;
    let (_, mut lease) =
        store.started(json!({"priority": "high", "deadline": store.after(999)})).await;
    report!(store, heartbeat, {"lease": lease, "progress": "step 2"}).unwrap();
    for delay in [10, 20] {
        store.fail(&lease, "application").await;
        store.pass(delay - 1);
        assert_eq!(store.claim().await, None);
        store.pass(1);
        lease = store.claim().await.unwrap().1;
    }
    store.fail(&lease, "application").await;

    assert_eq!(store.statuses().await, [Retried, Retried, Failed]);
    let [first, second, last] = &store.items().await[..] else { panic!() };
    assert_eq!((&last.key, last.previous_id, last.retry_number), (&first.key, Some(second.id), 2));
    assert_eq!((last.priority, last.deadline), (Priority::High, first.deadline));
    assert_eq!(last.progress.as_deref(), Some("step 2"));
}

#[tokio::test]
async fn output_that_breaks_its_schema_is_kept_and_never_resubmitted_by_accident() {
    let store =
        Store::with(json!({"max_retries": 3, "output_schema": {"required": ["Posting"]}})).await;
    let (id, lease) = store.started(json!({})).await;
    let item = report!(store, complete, {"lease": lease, "output": {"other": 1}}).unwrap();
    assert_eq!((item.status, item.work_done), (Failed, true));
    assert_eq!(item.output.unwrap().text(), r#"{"other":1}"#);
    let exception = item.exception.unwrap();
    assert_eq!(exception.kind, ExceptionKind::Business);
    assert!(exception.reason.contains("Posting is required"), "{exception:?}");

    assert_eq!(long_op!(store, item_resubmit, {"ids": [id]}).unwrap().changed, 0);
    long_op!(store, item_resubmit, {"ids": [id], "even_if_work_done": true}).unwrap();
    assert_eq!(store.statuses().await, [Retried, New]);
}

#[tokio::test]
async fn a_lease_runs_out_at_its_due_time_unless_heartbeats_renew_it() {
    let store = Store::with(json!({"lease_seconds": 60, "max_retries": 1})).await;
    let (id, lease) = store.started(json!({})).await;
    store.pass(59);
    report!(store, heartbeat, {"lease": lease}).unwrap();
    let due = store.after(60);
    store.pass(59);
    assert_eq!(store.statuses().await, [InProgress]);
    store.pass(5_000);
    assert_eq!(store.statuses().await, [Abandoned]);
    assert_eq!(store.item(id).await.ended, Some(due));
    let events: Vec<_> =
        store.events(id).await.iter().map(|event| (event.action, event.at)).collect();
    assert_eq!(events[2..], [(Action::Abandoned, due)]);
}

#[tokio::test]
async fn resubmitting_with_a_correction_records_before_and_after() {
    let store = Store::with(json!({"specific_schema": {"required": ["iban"]}})).await;
    let (id, lease) = store.started(json!({"data": {"iban": "A"}})).await;
    let version = store.fail(&lease, "business").await.version;
    for (data, version) in [(json!({}), version), (json!({"iban": "B"}), version - 1)] {
        let refused =
            long_op!(store, item_resubmit, {"ids": [id], "data": data, "version": version});
        assert_eq!(refused.unwrap().skipped.len(), 1);
    }
    long_op!(store, item_resubmit, {"ids": [id], "data": {"iban": "B"}, "version": version})
        .unwrap();

    let [old, new] = &store.items().await[..] else { panic!() };
    assert_eq!(
        (old.status, old.revision, old.data.text()),
        (Retried, Revision::Retried, r#"{"iban":"A"}"#)
    );
    assert_eq!((new.status, &new.exception, new.data.text()), (New, &None, r#"{"iban":"B"}"#));
    let edit = store.events(id).await.pop().unwrap();
    assert_eq!(edit.before.unwrap().text(), r#"{"data":{"iban":"A"}}"#);
    assert_eq!(edit.after.unwrap().text(), r#"{"data":{"iban":"B"}}"#);
}

#[tokio::test]
async fn an_edit_from_a_stale_copy_is_refused() {
    let store = Store::with(json!({})).await;
    let id = store.add(json!({"deadline": store.after(5), "postpone": store.after(9)})).await;
    let edited = write_op!(store, item_edit, {"id": id, "version": 1, "deadline": null}).unwrap();
    assert_eq!((edited.deadline, edited.postpone), (None, Some(store.after(9))));
    let stale = write_op!(store, item_edit, {"id": id, "version": 1, "priority": "low"});
    assert_eq!(stale.unwrap_err().code, Code::Conflict);
    assert_eq!(store.item(id).await, edited);
}

#[tokio::test]
async fn a_unique_reference_is_freed_by_removal_unless_its_work_was_done() {
    let store = Store::with(json!({"unique_reference": true})).await;
    assert_eq!(store.try_add(json!({"reference": " "})).await.unwrap_err().code, Code::Invalid);
    let (done, lease) = store.started(json!({"reference": " Müller-1 "})).await;
    report!(store, complete, {"lease": lease}).unwrap();
    let waiting = store.add(json!({"reference": "B"})).await;
    long_op!(store, item_remove, {"ids": [done, waiting], "reason": "tidy"}).unwrap();

    let refused = store.try_add(json!({"reference": "MÜLLER-1"})).await.unwrap_err();
    assert_eq!(refused.code, Code::DuplicateReference);
    assert!(refused.message.contains(&format!("item {done}")));
    store.add(json!({"reference": "b"})).await;
    let restored = long_op!(store, item_restore, {"ids": [done, waiting]}).unwrap();
    assert_eq!((restored.changed, restored.skipped[0].code), (1, Code::DuplicateReference));
    assert_eq!(store.statuses().await, [Successful, Deleted, New]);
}

#[tokio::test]
async fn a_clone_is_a_new_item_and_a_unique_queue_asks_for_a_new_reference() {
    let store = Store::with(json!({"unique_reference": true})).await;
    let (id, _) =
        store.started(json!({"reference": "A", "priority": "low", "data": {"n": 1}})).await;
    assert_eq!(
        write_op!(store, item_clone, {"id": id}).unwrap_err().field.as_deref(),
        Some("reference")
    );
    let clone = write_op!(store, item_clone, {"id": id, "reference": "B"}).unwrap();
    assert_eq!(
        (clone.status, clone.priority, clone.data.text()),
        (New, Priority::Low, r#"{"n":1}"#)
    );
    assert_ne!(clone.key, store.item(id).await.key);
}

#[tokio::test]
async fn a_moved_item_arrives_last_under_the_rules_of_its_new_queue() {
    let store = Store::with(json!({"unique_reference": true})).await;
    let settings =
        json!({"name": "R", "unique_reference": true, "specific_schema": {"required": ["n"]}});
    write_op!(store, queue_create, settings).unwrap();
    let fits = store.add(json!({"reference": "A", "data": {"n": 1}})).await;
    let misfit = store.add(json!({"reference": "B"})).await;
    let taken = store.add(json!({"reference": "C", "data": {"n": 1}})).await;
    let resident = store.add(json!({"queue": "R", "reference": "c", "data": {"n": 1}})).await;

    let moved = long_op!(store, item_move, {"ids": [fits, misfit, taken], "queue": "R"}).unwrap();
    let codes: Vec<_> = moved.skipped.iter().map(|skipped| skipped.code).collect();
    assert_eq!(codes, [Code::SchemaViolation, Code::DuplicateReference]);
    assert_eq!(store.claim_from("R").await.unwrap().0, resident);
    assert_eq!(store.claim_from("R").await.unwrap().0, fits);
    let again = store.try_add(json!({"reference": "A"})).await.unwrap_err();
    assert!(again.message.ends_with("Its case is now In Progress in R."), "{again}");
    assert_eq!(store.figures().await.remaining, 2);
}

#[tokio::test]
async fn a_claim_can_be_narrowed_to_an_item_or_a_reference() {
    let store = Store::with(json!({})).await;
    let mut ids = Vec::new();
    for reference in ["A%1", "AB-1", "AB-2", "ÄB", "AB"] {
        ids.push(store.add(json!({"reference": reference})).await);
    }
    for (filter, expected) in [
        (json!({"queue": "Q", "reference": "ab"}), Some(4)),
        (json!({"queue": "Q", "reference_prefix": "ab"}), Some(1)),
        (json!({"queue": "Q", "reference_prefix": "ä"}), Some(3)),
        (json!({"queue": "Q", "reference_prefix": "A_"}), None),
        (json!({"queue": "Q", "id": ids[2]}), Some(2)),
        (json!({"queue": "Q", "id": ids[2]}), None),
    ] {
        let claimed = write_op!(store, claim, filter).unwrap().item.map(|item| item.id);
        assert_eq!(claimed, expected.map(|index: usize| ids[index]), "{filter}");
    }
}
