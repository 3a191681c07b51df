//! Attachments' files, in the data folder and in backups.

use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use worktray_engine::*;

use crate::support::*;

/// Gives the item's id.
async fn add_with(store: &Store, content: &str) -> i64 {
    let file = json!({"name": "scan.pdf", "content": BASE64_STANDARD.encode(content)});
    store.add(json!({"attachments": [file]})).await
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries =
        |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|it| it.unwrap().path());
    let folders = entries(folder.join("attachments"));
    folders.filter(|it| it.file_name().unwrap().len() == 2).flat_map(entries).collect()
}

fn contents_in(folder: &Path) -> Vec<String> {
    let mut all = Vec::from_iter(files_in(folder).iter().flat_map(std::fs::read_to_string));
    all.sort();
    all
}

async fn content(engine: &Engine, id: i64) -> Result<String> {
    let (_, bytes) = engine.read(&Actor::worktray()).await?.attachment(id).await?;
    Ok(String::from_utf8(bytes).unwrap())
}

async fn erase(store: &Store, id: i64) {
    let request = Erase { id, reason: "Asked".into(), version: None };
    store.engine.erase_case(&store.actor, request, |_| Box::new(|_| None)).await.unwrap();
}

#[tokio::test]
async fn a_content_is_one_file_which_goes_with_the_last_case_that_has_it() {
    let store = Store::with(json!({})).await;
    let folder = store.engine.folder();
    let ids = [add_with(&store, "abc").await, add_with(&store, "abc").await];
    let file = folder
        .join("attachments/ba/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(files_in(folder), std::slice::from_ref(&file));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    assert!(check_destination(&file).is_err());

    erase(&store, ids[0]).await;
    assert_eq!(content(&store.engine, 2).await.unwrap(), "abc");
    erase(&store, ids[1]).await;
    assert_eq!(contents_in(folder), [""; 0]);

    add_with(&store, "").await;
    assert_eq!(content(&store.engine, 3).await.unwrap(), "");
    let id = write_op!(store, queue_delete, {"queue": "Q"}).unwrap().id;
    store.engine.erase_queue(&store.actor, QueueId { id }).await.unwrap();
    assert_eq!(contents_in(folder), [""; 0]);
}

#[tokio::test]
async fn files_that_were_replaced_detached_refused_or_removed_do_not_stay() {
    let store = Store::with(json!({"remove_after_days": 0})).await;
    let folder = store.engine.folder();
    let (_, lease) = store.started(json!({})).await;
    for (name, text) in [("a", "replaced"), ("a", "kept"), ("b", "detached")] {
        let content = BASE64_STANDARD.encode(text);
        write_op!(store, attach, {"lease": lease, "name": name, "content": content}).unwrap();
    }
    write_op!(store, detach, {"lease": lease, "name": "b"}).unwrap();
    let files = json!([{"name": "a", "content": "cmVmdXNlZA=="}, {"name": "b", "content": "?"}]);
    store.try_add(json!({"attachments": files})).await.unwrap_err();
    assert_eq!(contents_in(folder), ["detached", "kept", "refused", "replaced"]);
    open(folder, &store.world).await.close().await;
    assert_eq!(contents_in(folder), ["kept"]);

    report!(store, complete, {"lease": lease}).unwrap();
    store.pass(61);
    while store.engine.purge_step().await.unwrap() {}
    assert_eq!(contents_in(folder), [""; 0]);
    assert_eq!(folder.join("attachments/incoming").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn another_process_never_deletes_a_content_that_is_being_attached() {
    let store = Store::with(json!({})).await;
    let other = open(store.engine.folder(), &store.world).await;
    let (_, lease) = store.started(json!({})).await;
    for _ in 0..20 {
        let attaching = async {
            write_op!(store, attach, {"lease": lease, "name": "a", "content": "YWJj"}).unwrap()
        };
        let (attached, swept) = tokio::join!(attaching, other.purge_step());
        swept.unwrap();
        assert_eq!(content(&other, attached.id).await.unwrap(), "abc");
        write_op!(store, detach, {"lease": lease, "name": "a"}).unwrap();
    }
}

#[tokio::test]
async fn a_damaged_file_is_never_handed_out_and_attaching_it_again_mends_it() {
    let store = Store::with(json!({})).await;
    add_with(&store, "100").await;
    let file = &files_in(store.engine.folder())[0];
    std::fs::write(file, "900").unwrap();
    assert!(content(&store.engine, 1).await.unwrap_err().message.contains("damaged"));
    let fault = r#"The files of these attachments are missing or damaged: "scan.pdf" of item 1."#;
    std::fs::write(file, "10").unwrap();
    assert_eq!(store.faults().await, [fault]);
    add_with(&store, "100").await;
    assert_eq!(content(&store.engine, 1).await.unwrap(), "100");
    assert_eq!(store.faults().await, [""; 0]);
}

async fn back_up(store: &Store, file: Option<PathBuf>) -> PathBuf {
    store.pass(1);
    store.engine.backup(&store.actor, BackupRequest { file }).await.unwrap().file.into()
}

async fn restored(folder: &Path, backup: &Path) -> Engine {
    restore(folder, backup, &Actor::worktray(), || false).await.unwrap();
    Engine::open(folder).await.unwrap()
}

async fn faults(engine: &Engine) -> Vec<String> {
    engine.read(&Actor::worktray()).await.unwrap().check().await.unwrap().faults
}

#[tokio::test]
async fn a_series_keeps_each_content_once_and_only_while_a_backup_there_needs_it() {
    let (store, other) = (Store::with(json!({})).await, Store::with(json!({})).await);
    let shared = tempfile::tempdir().unwrap();
    let shared = shared.path();
    for store in [&store, &other] {
        write_op!(store, settings_update, {"backup_folder": shared, "backups_kept": 1}).unwrap();
    }
    add_with(&other, "the other's").await;
    let others = shared.join("month-end.db");
    std::fs::rename(back_up(&other, None).await, &others).unwrap();
    let erased = add_with(&store, "erased").await;
    add_with(&store, "stays").await;
    let first = back_up(&store, None).await;
    assert!(!String::from_utf8_lossy(&std::fs::read(first).unwrap()).contains("stays"));
    assert_eq!(contents_in(shared), ["erased", "stays", "the other's"]);
    assert!(check_destination(&files_in(shared)[0]).is_err());
    let written =
        || Vec::from_iter(files_in(shared).iter().map(|it| it.metadata().unwrap().modified().ok()));
    let before = written();
    back_up(&store, None).await;
    assert_eq!(written(), before);

    erase(&store, erased).await;
    let last = back_up(&store, None).await;
    assert_eq!(contents_in(shared), ["stays", "the other's"]);
    let elsewhere = tempfile::tempdir().unwrap();
    assert_eq!(content(&restored(elsewhere.path(), &last).await, 2).await.unwrap(), "stays");

    // Without the lists, nobody can tell what the other's backup needs.
    std::fs::remove_dir_all(shared.join("attachments/lists")).unwrap();
    back_up(&store, None).await;
    assert_eq!(contents_in(shared), ["stays", "the other's"]);
    std::fs::remove_file(others).unwrap();
    back_up(&store, None).await;
    assert_eq!(contents_in(shared), ["stays"]);
}

#[tokio::test]
async fn a_restore_brings_back_the_backups_files_and_sets_the_later_ones_aside() {
    for is_one_file in [false, true] {
        let (store, away) = (Store::with(json!({})).await, tempfile::tempdir().unwrap());
        let folder = store.engine.folder();
        let erased = add_with(&store, "erased since").await;
        add_with(&store, "stays").await;
        let backup = back_up(&store, is_one_file.then(|| away.path().join("one.db"))).await;
        assert_eq!(away.path().read_dir().unwrap().count(), is_one_file as usize);
        erase(&store, erased).await;
        add_with(&store, "later").await;
        store.engine.close().await;

        let (_, aside) = restore(folder, &backup, &store.actor, || false).await.unwrap();
        assert_eq!(contents_in(folder), ["erased since", "stays"]);
        assert_eq!(contents_in(&aside.unwrap()), ["later", "stays"]);
        assert_eq!(store.sql("SELECT count(*) FROM carried_files").await, 0);
        assert_eq!(faults(&open(folder, &store.world).await).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_file_that_was_lost_stops_neither_a_backup_nor_a_restore_and_is_named() {
    let store = Store::with(json!({})).await;
    add_with(&store, "lost").await;
    std::fs::remove_file(&files_in(store.engine.folder())[0]).unwrap();
    add_with(&store, "stays").await;
    let backup = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap();
    assert_eq!(backup.missing_files, 1);
    let elsewhere = tempfile::tempdir().unwrap();
    let engine = restored(elsewhere.path(), backup.file.as_ref()).await;
    assert!(faults(&engine).await[0].ends_with(r#": "scan.pdf" of item 1."#));
    assert_eq!(content(&engine, 2).await.unwrap(), "stays");
}

#[tokio::test]
async fn a_case_that_is_erased_after_the_snapshot_leaves_the_backup_sound() {
    let store = Store::with(json!({})).await;
    let backups = store.engine.folder().join("backups");
    add_with(&store, "stays").await;
    back_up(&store, None).await;
    let erased = add_with(&store, "erased").await;
    // It holds the next backup up between its snapshot and its attachments.
    let deleting = lock_file(&backups.join("attachments/attachments.lock")).unwrap();
    deleting.lock().unwrap();
    let erasing = async {
        let is_snapshot = |file: std::fs::DirEntry| {
            file.path().to_string_lossy().ends_with("-snapshot")
                && file.metadata().unwrap().len() > 0
        };
        while !store.engine.folder().read_dir().unwrap().flatten().any(is_snapshot) {
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
        erase(&store, erased).await;
        drop(deleting);
    };
    let (backup, ()) = tokio::join!(back_up(&store, None), erasing);
    assert_eq!(contents_in(&backups), ["stays"]);
    let elsewhere = tempfile::tempdir().unwrap();
    assert_eq!(faults(&restored(elsewhere.path(), &backup).await).await, [""; 0]);
}

#[tokio::test]
async fn backups_in_the_data_folder_itself_carry_their_contents_and_delete_none() {
    let store = Store::with(json!({})).await;
    write_op!(store, settings_update, {"backup_folder": store.engine.folder()}).unwrap();
    let erased = add_with(&store, "erased").await;
    let backup = back_up(&store, None).await;
    assert_eq!(contents_in(store.engine.folder()), ["erased"]);
    erase(&store, erased).await;
    let elsewhere = tempfile::tempdir().unwrap();
    assert_eq!(content(&restored(elsewhere.path(), &backup).await, 1).await.unwrap(), "erased");
}
