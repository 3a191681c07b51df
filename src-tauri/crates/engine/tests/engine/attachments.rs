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
