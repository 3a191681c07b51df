//! Every status against every operation. What is expected is written out here, not read from the
//! lifecycle table.

use serde_json::json;
use worktray_engine::*;

use crate::support::*;

/// The status that an operation leaves: N, P(rogress), S, F, A, R or D. A dot is a refusal.
const EXPECTED: &str = "
                      claim heartbeat complete fail postpone hand_back abandon edit move resubmit review verify by_hand take_back remove restore
    new                 P       .        .      .      .         .        .     N    N      .       .      .       S        .       D       .
    waiting_retry       P       .        .      .      .         .        .     N    N      N       .      .       S        .       D       .
    in_progress         .       P        S      F      N         N        A     .    .      .       .      .       .        A       .       .
    in_progress_retries .       P        S      R      N         N        R     .    .      .       .      .       .        R       .       .
    successful          .       .        .      .      .         .        .     .    .      .       .      .       .        .       D       .
    failed              .       .        .      .      .         .        .     F    .      R       F      F       R        .       D       .
    lease_ran_out       .       P        S      F      N         N        A     A    .      R       A      A       R        .       D       .
    taken_back          .       .        S      .      .         .        A     A    .      R       A      A       R        .       D       .
    retried             .       .        .      .      .         .        .     .    .      .       .      .       .        .       D       .
    retried_silent      .       .        S      .      .         .        .     .    .      .       .      .       .        .       D       .
    worked_twice        .       .        .      .      .         .        .     .    .      .       .      R       .        .       D       .
    deleted_new         .       .        .      .      .         .        .     .    .      .       .      .       .        .       .       N
    deleted_failed      .       .        .      .      .         .        .     .    .      .       .      .       .        .       .       F
";

/// A try in this state, and the last lease that was given for its item.
async fn try_that_is(store: &Store, state: &str) -> (i64, String) {
    let queue = if state.contains("retr") { "Retrying" } else { "Q" };
    let id = store.add(json!({"queue": queue})).await;
    let claimed = store.claim_as_asked(json!({"queue": queue, "id": id})).await.unwrap();
    let lease = claimed.lease.unwrap();
    match state {
        "in_progress" | "in_progress_retries" => {}
        "new" | "deleted_new" => drop(report!(store, hand_back, {"lease": lease}).unwrap()),
        "successful" => drop(report!(store, complete, {"lease": lease}).unwrap()),
        "failed" | "deleted_failed" | "retried" | "waiting_retry" => {
            store.fail(&lease, "application").await;
        }
        "lease_ran_out" | "retried_silent" | "worked_twice" => store.pass(3_600),
        "taken_back" => drop(long_op!(store, item_take_back, {"ids": [id]}).unwrap()),
        _ => unreachable!("{state}"),
    }
    if state.starts_with("deleted") {
        long_op!(store, item_remove, {"ids": [id], "reason": "test"}).unwrap();
    }
    if state == "worked_twice" {
        long_op!(store, item_done_by_hand, {"ids": [id], "note": "test"}).unwrap();
        report!(store, complete, {"lease": lease}).unwrap_err();
    }
    (id + i64::from(state == "waiting_retry"), lease)
}

/// Whether it was accepted.
async fn apply(store: &Store, operation: &str, item: &Item, lease: &str) -> bool {
    let (id, ids) = (item.id, [item.id]);
    // The lease of a waiting retry is that of the try before it, and must leave this one alone.
    let single = |answer: Result<Item>| match answer {
        Ok(answered) => answered.id == id,
        Err(error) => {
            assert!(matches!(error.code, Code::Conflict | Code::LeaseLost), "{error}");
            false
        }
    };
    let bulk = |answer: Result<Changed>| answer.unwrap().changed == 1;
    match operation {
        "claim" => {
            let claimed = store.claim_as_asked(json!({"queue": item.queue, "id": id})).await;
            claimed.unwrap().item.is_some()
        }
        "heartbeat" => single(report!(store, heartbeat, {"lease": lease})),
        "complete" => single(report!(store, complete, {"lease": lease, "output": {"a": 1}})),
        "fail" => single(
            report!(store, fail, {"lease": lease, "exception": "application", "reason": "new"}),
        ),
        "postpone" => single(report!(store, postpone, {"lease": lease, "until": store.after(9)})),
        "hand_back" => single(report!(store, hand_back, {"lease": lease, "reason": "new"})),
        "abandon" => single(report!(store, abandon, {"lease": lease, "reason": "new"})),
        "edit" => single(
            write_op!(store, item_edit, {"id": id, "version": item.version, "priority": "low"}),
        ),
        "move" => bulk(long_op!(store, item_move, {"ids": ids, "queue": "Other"})),
        "resubmit" => bulk(long_op!(store, item_resubmit, {"ids": ids})),
        "review" => bulk(long_op!(store, item_review, {"ids": ids, "revision": "in_review"})),
        "verify" => bulk(long_op!(store, item_review, {"ids": ids, "revision": "verified"})),
        "by_hand" => bulk(long_op!(store, item_done_by_hand, {"ids": ids, "note": "test"})),
        "take_back" => bulk(long_op!(store, item_take_back, {"ids": ids})),
        "remove" => bulk(long_op!(store, item_remove, {"ids": ids, "reason": "test"})),
        "restore" => bulk(long_op!(store, item_restore, {"ids": ids})),
        _ => unreachable!("{operation}"),
    }
}

/// Whether the window shows a button for it. None for what only a lease's holder can do.
fn is_offered(operation: &str, item: &Item) -> Option<bool> {
    let commands: &[_] = match operation {
        "claim" => &[ItemCommand::Claim],
        "edit" => &[ItemCommand::Edit],
        "move" => &[ItemCommand::Move],
        "resubmit" => &[ItemCommand::Resubmit],
        "review" => &[ItemCommand::Review],
        "verify" => &[ItemCommand::Review, ItemCommand::ClearDoubleWork],
        "by_hand" => &[ItemCommand::DoneByHand],
        "take_back" => &[ItemCommand::TakeBack],
        "remove" => &[ItemCommand::Remove],
        "restore" => &[ItemCommand::Restore],
        _ => return None,
    };
    Some(commands.iter().any(|command| command.applies_to(item)))
}

#[tokio::test]
async fn every_operation_does_to_every_status_what_the_manual_says() {
    let store = Store::with(json!({"pause_after_failures": null})).await;
    write_op!(store, queue_create, {"name": "Retrying", "pause_after_failures": null, "max_retries": 1, "retry_abandoned": true})
        .unwrap();
    write_op!(store, queue_create, {"name": "Other"}).unwrap();
    let mut rows = EXPECTED.trim().lines().map(str::split_whitespace);
    let operations: Vec<_> = rows.next().unwrap().collect();
    let mut statuses_met = std::collections::HashSet::new();
    for mut row in rows {
        let state = row.next().unwrap();
        for operation in &operations {
            let (id, lease) = try_that_is(&store, state).await;
            let before = store.item(id).await;
            statuses_met.insert(before.status);
            let is_accepted = apply(&store, operation, &before, &lease).await;
            let after = store.item(id).await;
            let outcome = match after.status {
                _ if !is_accepted => ".",
                Status::InProgress => "P",
                status => &status.label()[..1],
            };
            assert_eq!(Some(outcome), row.next(), "{operation} on {state}");
            assert!(is_accepted || after.version == before.version, "{operation} changed {state}");
            let is_offered = is_offered(operation, &before).unwrap_or(is_accepted);
            assert_eq!(is_offered, is_accepted, "the button for {operation} on {state}");
        }
    }
    assert_eq!(statuses_met.len(), 7);
    assert_eq!(store.faults().await, [""; 0]);
}
