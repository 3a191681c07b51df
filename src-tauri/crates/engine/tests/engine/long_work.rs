//! Work that takes many commits gives the same result as if it took one.

use serde_json::{Value, json};
use worktray_engine::Status::*;
use worktray_engine::*;

use crate::support::*;

const MANY: usize = 1_200;

async fn add_many(store: &Store, item: impl Fn(usize) -> Value) {
    let items: Vec<_> = (0..MANY).map(item).collect();
    assert_eq!(write_op!(store, add_bulk, {"queue": "Q", "items": items}).unwrap().added, MANY);
}

async fn count(store: &Store, status: &str) -> usize {
    read_op!(store, item_list, {"status": [status], "limit": 1}).unwrap().total as usize
}

#[tokio::test]
async fn rows_behind_a_lock_leave_the_ready_indexes_and_come_back_in_order() {
    let store = Store::with(json!({})).await;
    let (_, mut lease) = store.started(json!({"lock_key": "k"})).await;
    let priority = |n| if n == 700 { "high" } else { "normal" };
    add_many(
        &store,
        |n| json!({"lock_key": "k", "priority": priority(n), "reference": format!("r{n}")}),
    )
    .await;
    assert_eq!(store.claim().await, None);
    assert_eq!(
        store
            .sql("SELECT count(*) FROM tries WHERE status = 'new' AND ready_state = 'ready'")
            .await,
        0
    );

    let last = MANY as i64 + 1;
    for (mode, reference, expected) in [
        ("fifo", None, 702),
        ("fifo", None, 2),
        ("lifo", None, last),
        ("fifo", Some("R500"), 502),
        ("fifo", None, 3),
    ] {
        report!(store, complete, {"lease": lease}).unwrap();
        long_op!(store, queue_update, {"queue": "Q", "changes": {"mode": mode}}).unwrap();
        let claimed =
            store.claim_as_asked(json!({"queue": "Q", "reference": reference})).await.unwrap();
        assert_eq!((claimed.item.unwrap().id, store.claim().await), (expected, None));
        lease = claimed.lease.unwrap();
    }
    report!(store, complete, {"lease": lease}).unwrap();
    long_op!(store, item_remove, {"ids": [4, 5], "reason": "x"}).unwrap();
    let next = read_op!(store, next_up, {"queue": "Q", "limit": 3}).unwrap().items;
    assert_eq!(next.iter().map(|item| item.id).collect::<Vec<_>>(), [6, 7, 8]);
    assert_eq!((store.faults().await, store.claim().await.unwrap().0), (vec![], 6));
}

#[tokio::test]
async fn postponements_that_end_together_are_claimed_in_order() {
    let store = Store::with(json!({"mode": "lifo"})).await;
    add_many(&store, |_| json!({"postpone": store.after(60)})).await;
    store.pass(60);
    assert_eq!(store.claim().await.unwrap().0, MANY as i64);
}

#[tokio::test]
async fn lock_timeouts_that_fall_due_together_each_cost_one_try() {
    let store = Store::with(json!({"lock_timeout_minutes": 1, "max_retries": 1})).await;
    store.started(json!({"lock_key": "k"})).await;
    add_many(&store, |_| json!({"lock_key": "k"})).await;
    store.pass(600);
    assert_eq!([count(&store, "retried").await, count(&store, "new").await], [MANY; 2]);
}

#[tokio::test]
async fn a_prefix_that_many_share_gives_the_first_of_them() {
    let store = Store::with(json!({"mode": "lifo"})).await;
    add_many(&store, |n| json!({"reference": format!("{}-{n}", ["A", "B"][n % 2])})).await;
    let claim = || store.claim_as_asked(json!({"queue": "Q", "reference_prefix": "a-"}));
    let claimed = futures_util::future::join_all((0..40).map(|_| claim())).await;
    let mut ids: Vec<_> = claimed.into_iter().map(|it| it.unwrap().item.unwrap().id).collect();
    ids.sort_unstable();
    assert_eq!(ids, (1_121..1_200).step_by(2).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_new_lock_by_holds_from_its_first_commit() {
    let store = Store::with(json!({"mode": "lifo"})).await;
    add_many(&store, |n| json!({"data": {"account": n.min(1)}})).await;
    // Only the first commit, as a kill would leave it.
    write_op!(store, queue_update, {"queue": "Q", "changes": {"lock_by": {"field": "account"}}})
        .unwrap();
    let keyless = "SELECT count(*) FROM tries WHERE lock_key IS NULL";
    assert!(store.sql(keyless).await > 0);
    assert_eq!(store.claim().await.unwrap().0, MANY as i64);
    assert_eq!(store.claim().await.unwrap().0, 1);
    store.engine.finish_relocking().await.unwrap();
    assert_eq!((store.sql(keyless).await, store.claim().await), (0, None));
}

#[tokio::test]
async fn a_bulk_action_reports_every_item_once() {
    let store = Store::with(json!({})).await;
    add_many(&store, |_| json!({})).await;
    store.claim().await.unwrap();
    let ids: Vec<_> = (1..=MANY + 1).chain([5]).collect();
    let outcome = long_op!(store, item_remove, {"ids": ids, "reason": "x"}).unwrap();
    let skipped: Vec<_> = outcome.skipped.iter().map(|it| (it.id, it.code)).collect();
    assert_eq!(skipped, [(1, Code::Conflict), (MANY as i64 + 1, Code::NotFound)]);
    assert_eq!([outcome.changed, count(&store, "deleted").await], [MANY - 1; 2]);
}

#[tokio::test]
async fn a_page_of_large_items_is_short_and_its_cursor_misses_none() {
    let store = Store::with(json!({})).await;
    let data = Json::of(&json!({"scan": "x".repeat(1_000_000)}));
    for _ in 0..12 {
        let add = Add { queue: Some("Q".into()), data: Some(data.clone()), ..Add::default() };
        store.engine.write(&store.actor, async |tx| tx.add(add).await).await.unwrap();
    }
    let first = read_op!(store, item_list, {"limit": 1000}).unwrap();
    let rest = read_op!(store, item_list, {"limit": 1000, "cursor": first.next_cursor}).unwrap();
    assert_eq!(
        (first.items.len(), first.total, rest.items.len(), rest.next_cursor),
        (9, 12, 3, None)
    );
    let first = read_op!(store, next_up, {"queue": "Q", "limit": 20}).unwrap();
    let rest = read_op!(store, next_up, {"queue": "Q", "cursor": first.next_cursor}).unwrap();
    assert_eq!((first.items.len(), rest.items[0].id, rest.next_cursor), (9, 10, None));
    let audit = read_op!(store, audit_list, {"limit": 1000}).unwrap();
    assert_eq!((audit.events.len(), audit.more), (9, true));
}

#[tokio::test]
async fn a_heartbeat_that_was_kept_waiting_costs_no_lease() {
    let store =
        Store::with(json!({"lease_seconds": 10, "max_retries": 1, "retry_abandoned": true})).await;
    let (_, lease) = store.started(json!({})).await;
    let other = open(store.engine.folder(), &store.world).await;
    let gate = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    let inside = gate.clone();
    let suspended = other.write(&store.actor, async move |_| {
        inside.wait().await;
        inside.wait().await;
        Ok(())
    });
    gate.wait().await;
    store.pass(600);
    gate.wait().await;
    suspended.await.unwrap();
    // The process that held the store is the first to write again.
    other.write(&store.actor, async |_| Ok(())).await.unwrap();
    assert_eq!(report!(store, heartbeat, {"lease": lease}).unwrap().status, InProgress);
    store.pass(11);
    assert_eq!(store.statuses().await, [Retried, New]);
}

#[tokio::test]
async fn a_withdrawal_stops_claims_with_its_first_commit_and_is_finished_after_a_kill() {
    for is_claimed_from in [true, false] {
        let store = Store::with(json!({"unique_reference": true})).await;
        let references: Vec<_> = (0..MANY).map(|n| n.to_string()).collect();
        let id = store.upload("Q", &references).await;
        let later = store.add(json!({"reference": "later"})).await;
        store.claim().await.unwrap();
        // Dropped after one poll, it has queued its first commit and no other.
        let withdrawing = store.engine.withdraw_upload(&store.actor, UploadId { id }, |_, _| {});
        assert!(futures_util::FutureExt::now_or_never(withdrawing).is_none());
        store.engine.write(&store.actor, async |_| Ok(())).await.unwrap();
        let state = async || read_op!(store, upload_get, {"id": id}).unwrap().state;
        assert_eq!((state().await, count(&store, "deleted").await), (UploadState::Withdrawing, 0));
        if is_claimed_from {
            assert_eq!(store.claim().await.unwrap().0, later);
        }
        open(store.engine.folder(), &store.world).await;
        assert_eq!(
            (state().await, count(&store, "deleted").await),
            (UploadState::Withdrawn, MANY - 1)
        );
        store.add(json!({"reference": "7"})).await;
        assert_eq!(store.faults().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_queue_that_is_deleted_during_a_withdrawal_loses_its_backlog_once() {
    let store = Store::with(json!({})).await;
    let id = store.upload("Q", &["A".into(), "B".into()]).await;
    let withdrawing = store.engine.withdraw_upload(&store.actor, UploadId { id }, |_, _| {});
    assert!(futures_util::FutureExt::now_or_never(withdrawing).is_none());
    write_op!(store, queue_delete, {"queue": "Q"}).unwrap();
    store.engine.finish_withdrawals().await.unwrap();
    let mut view = store.engine.read(&store.actor).await.unwrap();
    let (_, period) = view.period(None, store.after(0), store.after(60)).await.unwrap().remove(0);
    assert_eq!((period.movements.removed, period.backlog, store.faults().await), (2, 0, vec![]));
}

#[tokio::test]
async fn a_process_that_meets_a_held_store_only_after_a_lease_ran_out_renews_it() {
    let store = Store::with(json!({"lease_seconds": 10})).await;
    store.started(json!({})).await;
    let options =
        sqlx::sqlite::SqliteConnectOptions::new().filename(store.engine.folder().join(STORE_FILE));
    let mut suspended = sqlx::ConnectOptions::connect(&options).await.unwrap();
    sqlx::query("BEGIN IMMEDIATE").execute(&mut suspended).await.unwrap();
    store.pass(11);
    let mut waiting = store.engine.write(&store.actor, async |_| Ok(()));
    // The clock must move while the writer waits, whenever that has begun.
    for _ in 0..50 {
        store.pass(2);
        assert!(
            tokio::time::timeout(std::time::Duration::from_millis(20), &mut waiting).await.is_err()
        );
    }
    drop(suspended);
    waiting.await.unwrap();
    assert_eq!(store.statuses().await, [InProgress]);
}
