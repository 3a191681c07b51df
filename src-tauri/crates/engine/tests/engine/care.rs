//! Daily backups, automatic removal and erasing.

use serde_json::json;
use worktray_engine::*;

use crate::support::*;

const DAY: i64 = 86_400;
const SECRET: &str = "DE89370400440532013000";

async fn purge(store: &Store) {
    while store.engine.purge_step().await.unwrap() {}
}

/// Whether any byte of a fresh backup spells the secret.
async fn keeps_secret(store: &Store) -> bool {
    let backup = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap();
    String::from_utf8_lossy(&std::fs::read(backup.file).unwrap()).contains(SECRET)
}

async fn succeed_with_secrets(store: &Store) {
    let item = json!({"reference": "A", "data": {"iban": SECRET}, "request_id": "once"});
    let (_, lease) = store.started(item).await;
    report!(store, complete, {"lease": lease, "output": {"iban": SECRET}}).unwrap();
}

#[tokio::test]
async fn a_backup_is_taken_once_a_day_and_the_oldest_go() {
    let store = Store::with(json!({})).await;
    let backups = || {
        let files = store.engine.folder().join("backups").read_dir().unwrap();
        let mut names: Vec<_> = files.map(|file| file.unwrap().file_name()).collect();
        names.sort();
        names
    };
    for day in 1..=16 {
        for _ in 0..2 {
            store.engine.backup_if_due().await.unwrap();
            store.pass(DAY / 2);
        }
        assert_eq!(backups().len(), day.min(14));
    }
    assert_eq!(backups()[0], "worktray-daily-20270117-080000000Z.db");
}

#[tokio::test]
async fn removal_purges_the_data_and_keeps_figures_references_and_the_broken_queue() {
    let store = Store::with(json!({"remove_after_days": 3, "unique_reference": true})).await;
    succeed_with_secrets(&store).await;
    let (_, lease) = store.started(json!({"reference": "B"})).await;
    store.fail(&lease, "business").await;
    store.add(json!({"reference": "C"})).await;
    store.pass(2 * DAY);
    purge(&store).await;
    assert!(keeps_secret(&store).await);

    store.pass(2 * DAY);
    purge(&store).await;
    assert!(!keeps_secret(&store).await);
    assert_eq!(store.statuses().await, [Status::Failed, Status::New]);
    assert_eq!(store.figures().await.successful, 1);
    let again = store.try_add(json!({"reference": "a"})).await;
    assert_eq!(again.unwrap_err().code, Code::DuplicateReference);
}

#[tokio::test]
async fn only_a_deleted_queue_is_erased_and_it_cannot_come_back() {
    let store = Store::with(json!({})).await;
    succeed_with_secrets(&store).await;
    let id = read_op!(store, queue_get, {"queue": "Q"}).unwrap().id;
    let erase = || store.engine.erase_queue(&store.actor, ItemId { id });
    assert_eq!(erase().await.unwrap_err().code, Code::Conflict);
    write_op!(store, queue_delete, {"queue": "Q"}).unwrap();
    assert!(keeps_secret(&store).await);
    erase().await.unwrap();
    assert!(!keeps_secret(&store).await);
    assert!(write_op!(store, queue_restore, {"id": id}).is_err());
}

#[tokio::test]
async fn folding_the_ledger_changes_no_quarter_hour_and_no_recent_minute() {
    let store = Store::with(json!({})).await;
    for number in 0..60 {
        let (_, lease) = store.started(json!({})).await;
        store.pass(4 * 60);
        match number % 3 {
            0 => drop(store.fail(&lease, "application").await),
            _ => drop(report!(store, complete, {"lease": lease}).unwrap()),
        }
    }
    let minutes = (0..180).step_by(15).chain(180..=241);
    let edges: Vec<_> = minutes.map(|minute| Instant(START).plus_seconds(60 * minute)).collect();
    let figures = async || {
        let mut view = store.engine.read(&store.actor).await.unwrap();
        let stretches = view.stretches(Some("Q"), &edges).await.unwrap();
        stretches.into_iter().map(|it| (it.movements, it.backlog)).collect::<Vec<_>>()
    };
    let before = figures().await;
    while store.engine.fold_ledger().await.unwrap() {}
    assert_eq!(figures().await, before);
    // Eight quarters for the first two hours, and every fourth minute of the other two.
    assert_eq!(store.sql("SELECT count(*) FROM ledger").await, 8 + 31);
}

#[tokio::test]
async fn a_step_of_removal_takes_fewer_items_with_large_files_and_all_the_tries_of_each() {
    let store = Store::with(json!({"remove_after_days": 0, "max_retries": 1})).await;
    let screenshot = "AAAA".repeat(500_000);
    for _ in 0..3 {
        let (_, lease) = store.started(json!({})).await;
        write_op!(store, attach, {"lease": lease, "name": "a.png", "content": screenshot}).unwrap();
        store.fail(&lease, "application").await;
        let (_, lease) = store.claim().await.unwrap();
        report!(store, complete, {"lease": lease}).unwrap();
    }
    store.pass(DAY);
    for rows_left in [2, 0] {
        assert!(store.engine.purge_step().await.unwrap());
        assert_eq!(store.items().await.len(), rows_left);
    }
    assert_eq!(store.faults().await, [""; 0]);
}
