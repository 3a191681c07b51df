//! Secrets in backups.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use worktray_engine::*;

use crate::support::*;

fn program() -> Value {
    json!({"name": "Post", "target": {"kind": "program", "command": "post",
        "arguments": ["--password", "hush-1"], "environment": [{"name": "DB", "value": "hush-2"}]}})
}

async fn backed_up() -> (Store, PathBuf) {
    let store = Store::with(json!({})).await;
    let url = |name: &str, url: &str| {
        let headers = json!([{"name": "X-Key", "value": "hush-3".repeat(1_000)}]);
        json!({"name": name, "target": {"kind": "url", "url": url, "headers": headers}})
    };
    write_op!(store, process_create, program()).unwrap();
    write_op!(store, process_create, url("Call", "https://erp.example/hush-4")).unwrap();
    let definition = url("Call", "https://erp.example/hush-5?key=hush-6");
    write_op!(store, process_update, {"process": "Call", "definition": definition}).unwrap();
    write_op!(store, process_create, url("Gone", "https://erp.example/hush-7")).unwrap();
    write_op!(store, process_delete, {"name": "Gone"}).unwrap();
    let plain = json!({"kind": "program", "command": "plain"});
    write_op!(store, process_create, {"name": "Plain", "target": plain}).unwrap();
    let webhook = json!({"kind": "webhook", "url": "https://hush-8.example/x"});
    write_op!(store, notifier_add, {"name": "Chat", "target": webhook}).unwrap();
    let email = json!({"kind": "email", "host": "mail.example", "username": "ada",
        "password": "hush-9", "from": "a@x.example", "to": ["b@x.example"]});
    write_op!(store, notifier_add, {"name": "Mail", "target": email}).unwrap();
    let how = json!({"kind": "per_item", "at_once": 1});
    write_op!(store, trigger_set, {"queue": "Q", "process": "Post", "how": how}).unwrap();
    store.add(json!({})).await;
    write_op!(store, agent_create, {"name": "A", "role": "worker"}).unwrap();
    write_op!(store, add, {"process": "Post", "run_as": "A"}).unwrap();
    let backup = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap();
    (store, backup.file.into())
}

async fn restore_into(folder: &Path, backup: &Path) -> Store {
    let mut store = Store::empty().await;
    restore(folder, backup, &store.actor, || false).await.unwrap();
    store.engine = open(folder, &store.world).await;
    store.engine.write(&store.actor, async |tx| tx.end_hold().await).await.unwrap();
    store
}

async fn to_type_again(store: &Store) -> Vec<String> {
    store.engine.read(&store.actor).await.unwrap().secrets_to_type_again().await.unwrap()
}

async fn started(store: &Store) -> Vec<Target> {
    let start = async |tx: &mut Tx| {
        let mut targets = Vec::new();
        for queue in tx.queues_with_work_to_run().await? {
            targets
                .extend(tx.start_runs(queue, true).await?.into_iter().map(|it| it.process.target));
        }
        Ok(targets)
    };
    store.engine.write(&store.actor, start).await.unwrap()
}

#[tokio::test]
async fn no_byte_of_a_backup_spells_a_secret_and_its_key_brings_them_all_back() {
    let (store, backup) = backed_up().await;
    let (folder, elsewhere) = (store.engine.folder(), tempfile::tempdir().unwrap());
    let named = BackupRequest { file: Some(elsewhere.path().join("named.db")) };
    let named = store.engine.backup(&store.actor, named).await.unwrap().file;
    for file in [&backup, Path::new(&named)] {
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("hush-"));
    }
    let mut names = folder.read_dir().unwrap().map(|it| it.unwrap().file_name());
    assert!(!names.any(|name| name.to_string_lossy().starts_with("unfinished")));
    let key = folder.join(SECRETS_KEY);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&key.metadata().unwrap()) & 0o777, 0o600);

    std::fs::copy(key, elsewhere.path().join(SECRETS_KEY)).unwrap();
    let restored = restore_into(elsewhere.path(), &backup).await;
    assert_eq!(to_type_again(&restored).await, [""; 0]);
    let secrets = "SELECT count(*) FROM (SELECT definition AS text FROM processes UNION ALL SELECT setup FROM notifiers
        UNION ALL SELECT before FROM events UNION ALL SELECT after FROM events) WHERE text LIKE '%hush-%'";
    assert_eq!((store.sql(secrets).await, restored.sql(secrets).await), (9, 9));
    let target: Target = serde_json::from_value(program()["target"].clone()).unwrap();
    assert_eq!(started(&restored).await, [target.clone(), target]);
}

#[tokio::test]
async fn without_the_key_nothing_runs_until_its_secrets_are_typed_again() {
    let ((_store, backup), elsewhere) = (backed_up().await, tempfile::tempdir().unwrap());
    let store = restore_into(elsewhere.path(), &backup).await;
    let lacking = [
        "The process \"Call\": its URL, the header X-Key.",
        "The process \"Post\": its arguments, the variable DB.",
        "The notifier \"Chat\": its address.",
        "The notifier \"Mail\": its password.",
    ];
    assert_eq!(to_type_again(&store).await, lacking);
    assert_eq!(started(&store).await, []);
    let trigger = read_op!(store, queue_get, {"queue": "Q"}).unwrap().trigger.unwrap();
    assert!(trigger.trouble.unwrap().contains("type again its arguments"));

    let mut call = read_op!(store, process_get, {"name": "Call"}).unwrap();
    let Target::Url { url, .. } = &mut call.target else { panic!() };
    *url = "https://erp.example/new".into();
    let refused = write_op!(store, process_update, {"process": "Call", "definition": call});
    assert!(refused.unwrap_err().message.ends_with(": the header X-Key."));
    write_op!(store, notifier_update, {"name": "Chat", "target": {"kind": "webhook"}}).unwrap_err();

    write_op!(store, process_update, {"process": "Post", "definition": program()}).unwrap();
    assert_eq!(started(&store).await.len(), 2);
    assert_eq!(to_type_again(&store).await.len(), 3);
}
