//! Locks, passing work on, and self-pausing.

use serde_json::json;
use worktray_engine::Status::*;
use worktray_engine::{Code, Priority};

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
    write_op!(store, queue_update, {"queue": "Q", "changes": {"lock_by": {"field": "account"}}})
        .unwrap();
    assert_eq!(store.claim().await, None);
    write_op!(store, item_edit, {"id": id, "version": 1, "data": {"account": "8"}}).unwrap();
    assert_eq!(store.claim().await.unwrap().0, id);
}

#[tokio::test]
async fn a_lock_timeout_ends_the_waiting_row_at_its_time_and_pauses_nothing() {
    let settings = json!({"lock_timeout_minutes": 30, "lease_seconds": 4_500, "max_retries": 5, "pause_after_failures": 1});
    let store = Store::with(settings).await;
    store.started(json!({"lock_key": "k"})).await;
    let id = store.add(json!({"lock_key": "k"})).await;
    let due = store.after(1_800);
    store.pass(86_400);
    // The holder's lease ran out during the third wait, which freed the lock.
    assert_eq!(store.statuses().await, [Abandoned, Retried, Retried, New]);
    assert_eq!((store.item(id).await.ended, store.figures().await.app_exceptions), (Some(due), 2));
    assert!(store.claim().await.is_some());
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
async fn a_success_passes_on_with_its_output_over_its_data_or_fails_as_work_done() {
    let store = Store::with(json!({})).await;
    write_op!(store, queue_create, {"name": "R", "unique_reference": true}).unwrap();
    write_op!(store, queue_update, {"queue": "Q", "changes": {"next_queue": "r"}}).unwrap();
    let circle = write_op!(store, queue_update, {"queue": "R", "changes": {"next_queue": "Q"}});
    assert_eq!(circle.unwrap_err().field.as_deref(), Some("next_queue"));
    write_op!(store, queue_update, {"queue": "R", "changes": {"name": "Renamed"}}).unwrap();

    for expected in [Successful, Failed] {
        let (_, lease) = store
            .started(json!({"reference": "A", "priority": "high", "data": {"a": 1, "b": 2}}))
            .await;
        let ended = report!(store, complete, {"lease": lease, "output": {"c": 4, "a": 3}}).unwrap();
        assert_eq!(
            (ended.status, ended.work_done, ended.output.is_some()),
            (expected, expected == Failed, true)
        );
    }
    let by_hand = store.add(json!({"reference": "B"})).await;
    write_op!(store, item_done_by_hand, {"ids": [by_hand], "note": "done"}).unwrap();

    let [passed, manual] = &read_op!(store, item_list, {"queue": "Renamed"}).unwrap().items[..]
    else {
        panic!()
    };
    assert_eq!((passed.priority, passed.data.text()), (Priority::High, r#"{"a":3,"b":2,"c":4}"#));
    assert_eq!((passed.reference.as_deref(), manual.reference.as_deref()), (Some("A"), Some("B")));
}

#[tokio::test]
async fn items_that_a_result_carries_are_written_with_it_or_not_at_all() {
    let store = Store::with(json!({})).await;
    let (_, lease) = store.started(json!({})).await;
    let refused =
        report!(store, complete, {"lease": lease, "items": [{"queue": "Q"}, {"queue": "Nowhere"}]});
    assert_eq!(refused.unwrap_err().field.as_deref(), Some("items[1]"));
    assert_eq!(store.statuses().await, [InProgress]);
    for _ in 0..2 {
        report!(store, complete, {"lease": lease, "items": [{"queue": "Q"}]}).unwrap();
    }
    assert_eq!(store.statuses().await, [Successful, New]);
}

#[tokio::test]
async fn a_queue_pauses_itself_after_application_exceptions_in_a_row_and_says_why() {
    let store = Store::with(json!({"pause_after_failures": 2})).await;
    for kind in ["application", "business", "application", "application"] {
        store.fail(&store.started(json!({})).await.1, kind).await;
    }
    let queue = read_op!(store, queue_get, {"queue": "Q"}).unwrap();
    assert_eq!(
        queue.paused_reason.as_deref(),
        Some("2 application exceptions in a row. The last: because")
    );
    write_op!(store, queue_resume, {"queue": "Q"}).unwrap();
    store.fail(&store.started(json!({})).await.1, "application").await;
    assert!(!read_op!(store, queue_get, {"queue": "Q"}).unwrap().paused);
}

#[tokio::test]
async fn an_alert_comes_once_for_an_episode_however_many_items_it_touches() {
    use worktray_engine::AlertKind::{self, AtRisk, Late, PausedItself};
    let store = Store::with(json!({"sla_minutes": 60, "risk_sla_minutes": 10, "pause_after_failures": 1, "lease_seconds": 5})).await;
    let news = async || -> Vec<AlertKind> {
        store.engine.review_alerts().await.unwrap();
        store.engine.alerts_to_announce().await.unwrap().iter().map(|alert| alert.kind).collect()
    };
    for _ in 0..4 {
        store.add(json!({})).await;
        store.pass(60);
    }
    for (seconds, expected) in
        [(0, &[][..]), (2_770, &[AtRisk]), (60, &[]), (540, &[Late]), (60, &[])]
    {
        store.pass(seconds);
        assert_eq!(news().await, expected);
    }
    for expected in [&[AlertKind::Abandoned][..], &[]] {
        store.claim().await.unwrap();
        store.pass(120);
        assert_eq!(news().await, expected);
    }
    write_op!(store, item_review, {"ids": [1, 2], "revision": "verified"}).unwrap();
    store.fail(&store.claim().await.unwrap().1, "application").await;
    assert_eq!(news().await, [PausedItself]);
    let alerts = store.engine.read(&store.actor).await.unwrap().alerts().await.unwrap().alerts;
    assert_eq!(
        alerts.iter().map(|alert| alert.cleared.is_some()).collect::<Vec<_>>(),
        [false, true, false, true]
    );
}

#[tokio::test]
async fn an_item_that_is_handed_back_is_not_blocked_by_its_own_lock() {
    let store = Store::with(json!({})).await;
    let (_, lease) = store.started(json!({"lock_key": "account 7"})).await;
    let item = report!(store, hand_back, {"lease": lease}).unwrap();
    assert_eq!((item.status, item.blocked, item.blocked_by), (New, false, None));
}
