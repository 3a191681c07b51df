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

fn names(folder: &std::path::Path, series: &str) -> Vec<String> {
    let files = folder.read_dir().unwrap().map(|file| file.unwrap().file_name());
    let mut names: Vec<_> = files.map(|name| name.into_string().unwrap()).collect();
    names.retain(|name| name.contains(series));
    names.sort();
    names
}

async fn succeed_with_secrets(store: &Store) {
    let item = json!({"reference": "A", "data": {"iban": SECRET}, "request_id": "once"});
    let (_, lease) = store.started(item).await;
    report!(store, complete, {"lease": lease, "output": {"iban": SECRET}}).unwrap();
}

#[tokio::test]
async fn a_backup_is_taken_once_a_day_and_the_oldest_go() {
    let store = Store::with(json!({})).await;
    let backups = || names(&store.engine.folder().join("backups"), "");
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
async fn other_backups_neither_stand_in_for_the_daily_one_nor_push_it_out() {
    let (store, elsewhere) = (Store::with(json!({})).await, tempfile::tempdir().unwrap());
    let usual = store.engine.folder().join("backups");
    write_op!(store, settings_update, {"backups_kept": 2}).unwrap();
    for day in 0..2 {
        let named = Some(elsewhere.path().join(format!("{day}.db")));
        for file in [named, None, None] {
            store.engine.backup(&store.actor, BackupRequest { file }).await.unwrap();
            store.pass(1);
        }
        store.engine.backup_if_due().await.unwrap();
        store.pass(DAY);
    }
    assert_eq!(["daily", "manual"].map(|series| names(&usual, series).len()), [2, 2]);

    store.engine.backup_if_due().await.unwrap();
    write_op!(store, settings_update, {"backup_folder": elsewhere.path()}).unwrap();
    store.engine.backup_if_due().await.unwrap();
    assert_eq!(names(elsewhere.path(), "daily").len(), 1);
}

#[tokio::test]
async fn a_backup_folder_whose_disk_has_gone_is_not_made_again() {
    let (store, disk) = (Store::with(json!({})).await, tempfile::tempdir().unwrap());
    let (folder, unmounted) = (disk.path().join("backups"), disk.path().join("unmounted"));
    write_op!(store, settings_update, {"backup_folder": folder}).unwrap();
    std::fs::rename(&folder, &unmounted).unwrap();
    let daily = async || {
        store.pass(DAY);
        store.engine.backup_if_due().await
    };
    assert!(daily().await.unwrap_err().message.contains("not there, so its disk seems not"));
    assert!(!folder.exists());
    // The folder may be the mount point itself.
    std::fs::create_dir(&folder).unwrap();
    write_op!(store, settings_update, {"backup_folder": folder, "backups_kept": 3}).unwrap();
    assert!(daily().await.unwrap_err().message.contains("not to be connected or mounted"));
    assert_eq!(names(&folder, ""), [""; 0]);
    let status = store.engine.read(&store.actor).await.unwrap().backups().await.unwrap();
    assert!(status.failure.is_some() && status.last_good.is_none());

    write_op!(store, settings_update, {"backup_folder": folder}).unwrap();
    daily().await.unwrap();
    // As an earlier version left it.
    std::fs::remove_file(folder.join("worktray-backups.txt")).unwrap();
    daily().await.unwrap();
    assert_eq!(names(&folder, "worktray-").len(), 3);
    let on_no_disk = disk.path().join("usb/backups");
    write_op!(store, settings_update, {"backup_folder": on_no_disk}).unwrap_err();
}

#[tokio::test]
async fn the_backup_just_taken_stays_when_the_clock_has_been_ahead() {
    let store = Store::with(json!({})).await;
    write_op!(store, settings_update, {"backups_kept": 1}).unwrap();
    for days in [365, -365, 1] {
        store.pass(days * DAY);
        store.engine.backup_if_due().await.unwrap();
    }
    assert_eq!(
        names(&store.engine.folder().join("backups"), ""),
        ["worktray-daily-20270116-080000000Z.db", "worktray-daily-20280115-080000000Z.db"]
    );
}

#[tokio::test]
async fn a_restore_can_be_cancelled_and_counts_an_item_removed_automatically_as_worked() {
    let store = Store::with(json!({"remove_after_days": 0})).await;
    let finished = store.add(json!({})).await;
    store.add(json!({})).await;
    let backup = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap();
    let (_, lease) = store.claim().await.unwrap();
    report!(store, complete, {"lease": lease}).unwrap();
    store.pass(DAY);
    purge(&store).await;
    assert_eq!(store.items().await.len(), 1);
    store.engine.close().await;

    let (folder, file) = (store.engine.folder(), backup.file.as_ref());
    let cancelled = restore(folder, file, &store.actor, || true).await;
    assert_eq!(cancelled.unwrap_err().code, Code::Cancelled);
    restore(folder, file, &store.actor, || false).await.unwrap();
    assert_eq!(put_back(&store).await, [(Some(finished), Some(Status::Successful))]);
}

#[tokio::test]
async fn a_restore_names_a_failure_that_has_since_succeeded_and_been_removed() {
    let store = Store::with(json!({"remove_after_days": 0})).await;
    let failed = store.fail(&store.started(json!({})).await.1, "business").await.id;
    let backup = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap();
    long_op!(store, item_resubmit, {"ids": [failed]}).unwrap();
    report!(store, complete, {"lease": store.claim().await.unwrap().1}).unwrap();
    store.pass(DAY);
    purge(&store).await;
    assert!(store.items().await.is_empty());
    store.engine.close().await;

    let restored = restore(store.engine.folder(), backup.file.as_ref(), &store.actor, || false);
    restored.await.unwrap();
    assert_eq!(put_back(&store).await, [(Some(failed), Some(Status::Successful))]);
}

#[tokio::test]
async fn a_case_that_came_since_and_was_removed_keeps_its_reference_and_its_later_item() {
    let mut store = Store::with(json!({"remove_after_days": 0, "unique_reference": true})).await;
    write_op!(store, queue_create, {"name": "Pay"}).unwrap();
    write_op!(store, queue_update, {"queue": "Q", "changes": {"next_queue": "Pay"}}).unwrap();
    let backup = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap();
    let (_, lease) = store.started(json!({"reference": "A", "data": {"Sum": 5}})).await;
    report!(store, complete, {"lease": lease}).unwrap();
    store.pass(DAY);
    purge(&store).await;
    store.engine.close().await;

    restore(store.engine.folder(), backup.file.as_ref(), &store.actor, || false).await.unwrap();
    assert_eq!(
        put_back(&store).await,
        [(None, Some(Status::Successful)), (None, Some(Status::New))]
    );
    store.engine = open(store.engine.folder(), &store.world).await;
    let again = store.try_add(json!({"reference": "A"})).await;
    assert_eq!(again.unwrap_err().code, Code::DuplicateReference);
    let (id, _) = store.claim_from("Pay").await.unwrap();
    assert_eq!(store.item(id).await.data.text(), r#"{"Sum":5}"#);
}

/// Puts back all that a restore undid, and releases the hold. Gives each row's item and last status.
async fn put_back(store: &Store) -> Vec<(Option<i64>, Option<Status>)> {
    let engine = open(store.engine.folder(), &store.world).await;
    let mut view = engine.read(&store.actor).await.unwrap();
    let listed = view.restore_changes(UndoneQuery::default()).await.unwrap().changes;
    drop(view);
    let all = Resolve {
        resolution: Resolution::PutBack,
        ids: None,
        matching: Some(UndoneQuery::default()),
    };
    let resolved = engine.restore_resolve(&store.actor, all).await.unwrap();
    assert_eq!(resolved.changed as usize, listed.len(), "{resolved:?}");
    engine.write(&store.actor, async |tx| tx.dismiss_restored().await).await.unwrap();
    assert_eq!(engine.read(&store.actor).await.unwrap().check().await.unwrap().faults, [""; 0]);
    engine.close().await;
    listed.iter().map(|row| (row.item_id, row.last.status)).collect()
}

#[tokio::test]
async fn sample_data_is_refused_as_a_new_schema_and_still_compiles_as_a_stored_one() {
    let store = Store::with(json!({})).await;
    for sample in [json!({"Name": "Ann"}), json!({"title": "Dr", "items": [{"sku": 1}]})] {
        let refused = write_op!(store, queue_create, {"name": "R", "specific_schema": sample});
        assert!(refused.unwrap_err().message.contains("example of the data"));
    }
    let with_extras = json!({"x-owner": "Ann", "required": ["Name"]});
    write_op!(store, queue_create, {"name": "R", "specific_schema": with_extras}).unwrap();
    let stored = Schema::compile(&Json::of(&json!({"Name": "Ann"}))).unwrap();
    assert_eq!(stored.misfits(&Json::default()), []);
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
    let erase = || store.engine.erase_queue(&store.actor, QueueId { id });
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
    let edges: Vec<_> = minutes.map(|minute| Timestamp(START).plus_seconds(60 * minute)).collect();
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
async fn a_step_of_removal_takes_fewer_items_with_large_data_and_all_the_tries_of_each() {
    let store = Store::with(json!({"remove_after_days": 0, "max_retries": 1})).await;
    let text = "A".repeat(750_000);
    for _ in 0..3 {
        let (_, lease) = store.started(json!({"data": {"text": text}})).await;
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
