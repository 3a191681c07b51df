use serde_json::json;
use worktray_engine::Code;
use worktray_engine::Status::*;

use crate::support::*;

#[tokio::test]
async fn a_blocked_item_is_passed_over_and_shows_what_it_waits_for() {
    let store = Store::with(json!({"lock_by": "reference", "lease_seconds": 10})).await;
    let (holder, lease) = store.started(json!({"reference": "A"})).await;
    let blocked = store.add(json!({"reference": "a"})).await;
    let own_key = store.add(json!({"reference": "A", "lock_key": "other"})).await;
    assert_eq!(store.claim().await.unwrap().0, own_key);
    assert_eq!((store.claim().await, store.item(blocked).await.blocked_by), (None, Some(holder)));
    assert_eq!(
        write_op!(store, add_and_start, {"queue": "Q", "reference": "A"}).unwrap_err().code,
        Code::Conflict
    );

    store.pass(11);
    assert_eq!(store.claim().await.unwrap().0, blocked);
    assert_eq!(report!(store, heartbeat, {"lease": lease}).unwrap_err().code, Code::LeaseLost);
    assert_eq!(report!(store, complete, {"lease": lease}).unwrap().status, Successful);
}

#[tokio::test]
async fn the_lock_key_follows_the_setting_and_the_data() {
    let store = Store::with(json!({})).await;
    store.started(json!({"data": {"account": 7}})).await;
    let id = store.add(json!({"data": {"account": "7"}})).await;
    long_op!(store, queue_update, {"queue": "Q", "changes": {"lock_by": {"field": "account"}}})
        .unwrap();
    assert_eq!(store.claim().await, None);
    write_op!(store, item_edit, {"id": id, "version": 1, "data": {"account": "8"}}).unwrap();
    assert_eq!(store.claim().await.unwrap().0, id);
}

#[tokio::test]
async fn a_lock_timeout_costs_one_try_at_a_time_and_pauses_nothing() {
    let settings = json!({"lock_timeout_minutes": 30, "lease_seconds": 86_400, "max_retries": 5, "pause_after_failures": 1});
    let store = Store::with(settings).await;
    let (_, lease) = store.started(json!({"lock_key": "k"})).await;
    let id = store.add(json!({"lock_key": "k"})).await;
    store.pass(1_799);
    assert_eq!(store.statuses().await, [InProgress, New]);
    store.pass(20_000);
    assert_eq!(store.statuses().await, [InProgress, Retried, New]);
    assert_eq!(store.item(id).await.ended, Some(store.after(0)));
    report!(store, complete, {"lease": lease}).unwrap();
    assert!(store.claim().await.is_some());
}

#[tokio::test]
async fn a_lock_timeout_does_not_count_while_the_queue_is_paused() {
    let store = Store::with(json!({"lock_timeout_minutes": 1, "max_retries": 5})).await;
    store.started(json!({"lock_key": "k"})).await;
    store.add(json!({"lock_key": "k"})).await;
    write_op!(store, queue_pause, {"queue": "Q"}).unwrap();
    store.pass(1_000);
    write_op!(store, queue_resume, {"queue": "Q"}).unwrap();
    store.pass(59);
    assert_eq!(store.statuses().await, [InProgress, New]);
    store.pass(1);
    assert_eq!(store.statuses().await, [InProgress, Retried, New]);
}

#[tokio::test]
async fn a_lease_from_a_clock_that_was_ahead_holds_its_lock_for_one_lease_only() {
    let store = Store::with(json!({"lease_seconds": 60})).await;
    store.pass(86_400);
    store.started(json!({"lock_key": "k"})).await;
    store.pass(-86_400);
    let waiting = store.add(json!({"lock_key": "k"})).await;
    store.pass(59);
    assert_eq!(store.claim().await, None);
    store.pass(1);
    assert_eq!(store.claim().await.unwrap().0, waiting);
}

#[tokio::test]
async fn check_finds_a_key_of_lock_by_that_is_held_twice() {
    let store = Store::with(json!({})).await;
    store.started(json!({"reference": "A"})).await;
    store.started(json!({"reference": "A"})).await;
    long_op!(store, queue_update, {"queue": "Q", "changes": {"lock_by": "reference"}}).unwrap();
    assert_eq!(store.faults().await, [""; 0], "both were in progress before the setting");
    store.pass(1);
    store.started(json!({"reference": "B"})).await;
    store.started(json!({"reference": "C"})).await;
    store.sql("UPDATE tries SET lock_folded = 'b' WHERE id = 4 RETURNING id").await;
    assert_eq!(store.faults().await, ["A lock is held twice, by items [4]."]);
}

#[tokio::test]
async fn with_a_lock_timeout_of_zero_being_passed_over_costs_one_try() {
    let store = Store::with(
        json!({"lock_timeout_minutes": 0, "max_retries": 3, "retry_keeps_place": true}),
    )
    .await;
    store.started(json!({"lock_key": "k"})).await;
    store.add(json!({"lock_key": "k"})).await;
    store.add(json!({})).await;
    store.add(json!({"lock_key": "k"})).await;
    store.claim().await.unwrap();
    assert_eq!(store.statuses().await, [InProgress, Retried, InProgress, New, New]);
}

#[tokio::test]
async fn an_item_that_is_handed_back_is_not_blocked_by_its_own_lock() {
    let store = Store::with(json!({})).await;
    let (_, lease) = store.started(json!({"lock_key": "account 7"})).await;
    let item = report!(store, hand_back, {"lease": lease}).unwrap();
    assert_eq!((item.status, item.blocked, item.blocked_by), (New, false, None));
}

#[tokio::test]
async fn a_row_behind_two_holders_of_its_key_times_out_once() {
    let store = Store::with(json!({"lock_timeout_minutes": 1, "max_retries": 1})).await;
    for _ in 0..2 {
        store.started(json!({"reference": "A"})).await;
    }
    store.add(json!({"reference": "A"})).await;
    long_op!(store, queue_update, {"queue": "Q", "changes": {"lock_by": "reference"}}).unwrap();
    store.pass(61);
    assert_eq!(store.statuses().await, [InProgress, InProgress, Retried, New]);
}
