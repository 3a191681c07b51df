//! What Monitor says of agents and times.

use serde_json::json;
use worktray_engine::*;

use crate::support::*;

async fn health(store: &Store, since: Timestamp) -> Health {
    store.engine.read(&store.actor).await.unwrap().health(None, since).await.unwrap()
}

#[tokio::test]
async fn an_agents_try_counts_once_whatever_becomes_of_it_later() {
    let store = Store::with(json!({"lease_seconds": 60, "remove_after_days": 1})).await;
    let since = store.after(-3_600);
    let pace = async || {
        let [it] = &health(&store, since).await.agents[..] else { panic!("not one agent") };
        (it.tries, it.in_progress, it.average_seconds)
    };
    let (id, lease) = store.started(json!({})).await;
    store.pass(10);
    assert_eq!(pace().await, (0, 1, None));
    store.fail(&lease, "business").await;
    long_op!(store, item_resubmit, {"ids": [id]}).unwrap();
    report!(store, hand_back, {"lease": store.claim().await.unwrap().1}).unwrap();
    assert_eq!(pace().await, (1, 0, Some(10.0)));

    let (_, late) = store.claim().await.unwrap();
    store.pass(90);
    assert_eq!(pace().await, (1, 0, Some(10.0)));
    for _ in 0..2 {
        report!(store, complete, {"lease": late}).unwrap();
    }
    assert_eq!(pace().await, (2, 0, Some(50.0)));

    let failed = store.fail(&store.started(json!({})).await.1, "business").await.id;
    long_op!(store, item_done_by_hand, {"ids": [failed], "note": "Posted"}).unwrap();
    long_op!(store, item_remove, {"ids": [id + 1], "reason": "Tidy"}).unwrap();
    long_op!(store, item_restore, {"ids": [id + 1]}).unwrap();
    store.pass(2 * 86_400);
    while store.engine.purge_step().await.unwrap() {}
    assert_eq!(pace().await.0, 3);
}

#[tokio::test]
async fn a_period_may_start_at_any_minute() {
    let store = Store::with(json!({})).await;
    let mut starts = Vec::new();
    for _ in 0..32 {
        starts.push(store.after(1));
        let (_, lease) = store.started(json!({})).await;
        store.pass(60);
        report!(store, complete, {"lease": lease}).unwrap();
    }
    for (earlier, since) in (0..).zip(starts) {
        let Health { agents, tries_sampled, .. } = health(&store, since).await;
        assert_eq!((agents[0].tries, agents[0].per_hour), (32 - earlier, Some(60.0)));
        assert_eq!(tries_sampled, None);
    }
}

#[tokio::test]
async fn times_say_when_they_come_from_the_latest_tries_only() {
    let store = Store::with(json!({})).await;
    store.upload("Q", &Vec::from_iter((0..10_001).map(|n| n.to_string()))).await;
    let finish =
        "UPDATE tries SET status = 'successful', agent = 'A', started = id, ended = id + 2000
                  RETURNING id";
    store.sql(finish).await;
    store
        .sql(
            "INSERT INTO paces SELECT 1, 0, 'A', count(*), 0, 1, max(ended) FROM tries RETURNING 1",
        )
        .await;
    for (since, tries, sampled) in [(0, 10_001, Some(10_000)), (2_002, 10_000, None)] {
        let Health { agents, handling, tries_sampled, .. } = health(&store, Timestamp(since)).await;
        assert_eq!((agents[0].tries, tries_sampled), (tries, sampled));
        assert_eq!(handling.unwrap().p95_seconds, 2.0);
    }
    store.sql("UPDATE tries SET from_history = 1 RETURNING id").await;
    assert_eq!(health(&store, Timestamp(0)).await.handling, None);
    let mut view = store.engine.read(&store.actor).await.unwrap();
    assert!(view.forecast_input("Q").await.unwrap().recent.is_empty());
}
