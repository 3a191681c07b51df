//! A clock that jumps ahead, and comes back or does not.

use serde_json::json;

use crate::support::*;

const HOUR: i64 = 3_600;
const DAY: i64 = 24 * HOUR;
const YEAR: i64 = 365 * DAY;

#[tokio::test]
async fn a_retry_gets_its_delay_back_and_a_chosen_date_stays() {
    let store = Store::with(json!({"max_retries": 2, "retry_delay_seconds": 600})).await;
    let next_week = store.add(json!({"postpone": store.after(7 * DAY), "priority": "low"})).await;
    store.jump(YEAR);
    let mut retries = Vec::new();
    for _ in 0..3 {
        store.fail(&store.started(json!({})).await.1, "application").await;
        retries.push(store.items().await.last().unwrap().id);
    }
    let chosen = store.after(DAY);
    write_op!(store, item_edit, {"id": retries[1], "version": 1, "priority": "high"}).unwrap();
    write_op!(store, item_edit, {"id": retries[2], "version": 1, "postpone": chosen}).unwrap();
    store.jump(-YEAR);

    assert_eq!(store.item(retries[0]).await.postpone, Some(store.after(600)));
    assert_eq!(store.item(retries[2]).await.postpone, Some(chosen));
    store.pass(599);
    assert_eq!(store.claim().await, None);
    store.pass(1);
    for id in [retries[1], retries[0]] {
        let (claimed, lease) = store.claim().await.unwrap();
        assert_eq!(claimed, id);
        report!(store, complete, {"lease": lease}).unwrap();
    }
    assert_eq!(store.claim().await, None);
    store.pass(7 * DAY);
    assert_eq!(store.claim().await.unwrap().0, next_week);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn a_trial_comes_after_its_interval_once_the_clock_is_back() {
    let store = Store::with(json!({"pause_after_failures": 1, "trial_every_minutes": 5})).await;
    store.jump(YEAR);
    store.fail(&store.started(json!({})).await.1, "application").await;
    store.add(json!({})).await;
    store.jump(-YEAR);
    assert_eq!(store.claim().await, None);
    store.pass(300);
    assert!(store.claim().await.is_some());
}

async fn with_a_finished_item() -> Store {
    let store = Store::with(json!({"remove_after_days": 7})).await;
    report!(store, complete, {"lease": store.started(json!({})).await.1}).unwrap();
    store
}

async fn restart_after(store: &mut Store, seconds: i64) {
    store.engine.close().await;
    store.jump(seconds);
    store.engine = open(store.engine.folder(), &store.world).await;
}

/// How many items are left after automatic removal has run for so many hours.
async fn left_after(store: &Store, hours: i64) -> usize {
    for seconds in std::iter::once(0).chain((0..hours).map(|_| HOUR)) {
        store.pass(seconds);
        while store.engine.purge_step().await.unwrap() {}
    }
    store.items().await.len()
}

#[tokio::test]
async fn a_clock_that_is_a_year_ahead_for_a_day_removes_nothing() {
    for is_running in [true, false] {
        let mut store = with_a_finished_item().await;
        match is_running {
            true => store.jump(YEAR),
            false => restart_after(&mut store, YEAR).await,
        }
        assert_eq!(left_after(&store, 12).await, 1);
        restart_after(&mut store, 60).await;
        assert_eq!(left_after(&store, 12).await, 1);
        store.jump(-YEAR);
        assert_eq!(left_after(&store, 1).await, 1);
        store.pass(6 * DAY);
        assert_eq!(left_after(&store, 0).await, 0);
    }
}

#[tokio::test]
async fn removal_goes_on_after_a_holiday_even_if_worktray_runs_only_an_hour_a_day() {
    let mut store = with_a_finished_item().await;
    restart_after(&mut store, 14 * DAY).await;
    for left in [1, 1, 1, 0] {
        assert_eq!(left_after(&store, 1).await, left);
        restart_after(&mut store, 23 * HOUR).await;
    }
}
