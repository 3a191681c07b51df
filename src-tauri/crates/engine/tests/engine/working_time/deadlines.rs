//! Queues that stop at the deadline.

use worktray_engine::Status::{Deleted, Failed, InProgress, New, Retried, Successful};

use super::*;

async fn stopping() -> Store {
    Store::with(json!({"stop_at_deadline": true, "max_retries": 3, "pause_after_failures": 2}))
        .await
}

#[tokio::test]
async fn overdue_items_reach_review_with_nobody_claiming_and_no_route_hands_one_out() {
    let store = stopping().await;
    let deadline = store.after(60);
    let (_, lease) = store.started(json!({"deadline": deadline, "lock_key": "k"})).await;
    let blocked = store.add(json!({"deadline": deadline, "lock_key": "k"})).await;
    assert_eq!(store.claim().await, None);
    store.add(json!({"deadline": deadline, "postpone": store.after(600)})).await;
    store.add(json!({"deadline": deadline})).await;
    store.add(json!({})).await;
    store.pass(60);
    assert_eq!(store.statuses().await, [InProgress, New, New, New, New]);
    store.pass(1);
    assert_eq!(store.statuses().await, [InProgress, Failed, Failed, Failed, New]);
    let queue = queue(&store).await;
    assert_eq!((queue.paused, queue.figures.needs_attention), (false, 3));
    assert_eq!(store.events(blocked).await.last().unwrap().actor, "Worktray");
    assert_eq!(report!(store, complete, {"lease": lease}).unwrap().status, Successful);

    let refused = write_op!(store, add_and_start, {"queue": "Q", "deadline": deadline});
    assert_eq!(refused.unwrap_err().code, Code::Conflict);
    // Within one commit, nothing has swept the queue before the claim.
    let add_and_claim = async move |tx: &mut Tx| {
        let overdue = Add { queue: Some("Q".into()), deadline: Some(deadline), ..Add::default() };
        let id = Some(tx.add(overdue).await?.id);
        tx.claim(Claim { queue: "Q".into(), id, ..Claim::default() }).await
    };
    assert_eq!(store.engine.write(&store.actor, add_and_claim).await.unwrap().item, None);
    assert_eq!(store.statuses().await, [Successful, Failed, Failed, Failed, New, Failed]);
    assert_eq!(write_op!(store, item_clone, {"id": blocked}).unwrap().deadline, None);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn only_a_person_gives_an_overdue_item_another_try_which_a_new_deadline_stops_again() {
    let store = stopping().await;
    let (id, lease) = store.started(json!({"deadline": store.after(60)})).await;
    store.pass(61);
    assert_eq!(store.fail(&lease, "application").await.status, Failed);
    long_op!(store, item_resubmit, {"ids": [id]}).unwrap();
    store.pass(60);
    let (second, lease) = store.claim().await.unwrap();
    assert!(store.item(second).await.late);
    report!(store, hand_back, {"lease": lease}).unwrap();
    write_op!(store, queue_update, {"queue": "Q", "changes": {"pause_after_failures": null}})
        .unwrap();
    assert_eq!(store.fail(&store.claim().await.unwrap().1, "application").await.status, Retried);

    let (_, lease) = store.claim().await.unwrap();
    report!(store, postpone, {"lease": lease, "until": store.after(90), "deadline": store.after(30)}).unwrap();
    store.pass(31);
    assert_eq!(store.statuses().await, [Retried, Retried, Failed]);
}

#[tokio::test]
async fn a_resubmit_before_the_deadline_waives_nothing_and_other_queues_stop_nothing() {
    let store = Store::with(json!({"sla_minutes": 1})).await;
    let (id, lease) = store.started(json!({})).await;
    store.fail(&lease, "business").await;
    long_op!(store, item_resubmit, {"ids": [id]}).unwrap();
    let upload = store.upload("Q", &["a".into()]).await;
    store.engine.withdraw_upload(&store.actor, UploadId { id: upload }, |_, _| {}).await.unwrap();
    store.pass(61);
    assert_eq!(store.statuses().await, [Retried, New, Deleted]);
    write_op!(store, queue_update, {"queue": "Q", "changes": {"stop_at_deadline": true}}).unwrap();
    assert_eq!(store.statuses().await, [Retried, Failed, Deleted]);
}

#[tokio::test]
async fn a_flood_of_overdue_items_goes_in_steps_while_other_queues_work() {
    const FLOOD: i64 = 4_000;
    let store = Store::with(json!({"stop_at_deadline": true, "sla_minutes": 1})).await;
    write_op!(store, queue_create, {"name": "Other", "stop_at_deadline": true}).unwrap();
    store.upload("Q", &(0..FLOOD).map(|n| n.to_string()).collect::<Vec<_>>()).await;
    store.add(json!({"queue": "Other", "deadline": store.after(70)})).await;
    let ready = store.add(json!({"queue": "Other", "postpone": store.after(70)})).await;
    store.pass(80);
    assert_eq!(store.claim_from("Other").await.unwrap().0, ready);
    let failed = store.sql("SELECT count(*) FROM tries WHERE status = 'failed'").await;
    assert!(failed < FLOOD, "the claim waited for all of them");
    assert_eq!(store.claim().await, None);
    assert_eq!(store.figures().await.needs_attention, FLOOD);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn a_late_success_withdraws_a_retry_that_the_deadline_has_stopped() {
    let store = stopping().await;
    store.change("Q", json!({"retry_abandoned": true, "lease_seconds": 60})).await.unwrap();
    let (_, lease) = store.started(json!({"deadline": store.after(600)})).await;
    store.pass(61);
    assert_eq!(store.statuses().await, [Retried, New]);
    store.pass(600);
    assert_eq!(store.statuses().await, [Retried, Failed]);
    report!(store, complete, {"lease": lease}).unwrap();
    assert_eq!(store.statuses().await, [Successful, Deleted]);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn after_a_restore_nothing_is_stopped_until_the_store_is_released() {
    let mut store = stopping().await;
    store.add(json!({"deadline": store.after(60)})).await;
    let file = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap().file;
    store.pass(61);
    store.engine.close().await;
    restore(store.engine.folder(), file.as_ref(), &store.actor, || false).await.unwrap();
    store.engine = open(store.engine.folder(), &store.world).await;
    assert_eq!(store.statuses().await, [New]);
    store.engine.write(&store.actor, async |tx| tx.end_hold().await).await.unwrap();
    assert_eq!(store.statuses().await, [Failed]);
}
