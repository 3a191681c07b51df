//! Which folder a queue may have, and what becomes of it when the queue changes.

use worktray_api::{Call, Door};
use worktray_engine::Actor;

use super::*;

#[tokio::test]
async fn a_folder_whose_files_are_not_the_queues_to_take_is_refused_and_left_as_it_is() {
    let site = Watched::with(json!({})).await;
    site.ask("queue_create", json!({"name": "Other"})).await;
    for folder in ["in/done/old", "home/backups", "free"] {
        std::fs::create_dir_all(site.path(folder)).unwrap();
    }
    for (queue, folder, why) in [
        ("Other", "in", "watches this folder already"),
        ("Other", "in/done/..", "watches this folder already"),
        ("Q", "in/done", "files things here"),
        ("Other", "in/done/old", "files things here"),
        ("Other", "home", "its own data"),
        ("Other", "home/backups", "its own data"),
        ("Other", "missing", "cannot be opened"),
        ("Nobody", "free", "no queue named"),
    ] {
        let set =
            site.try_ask("watch_set", json!({"queue": queue, "folder": site.path(folder)})).await;
        let message = set.unwrap_err().message;
        assert!(message.contains(why), "{folder}: {message}");
    }
    for more in [json!({"layout": "None such"}), json!({"expected_by": "9 o'clock"})] {
        let request = merged(json!({"queue": "Other", "folder": site.path("free")}), more);
        assert!(site.try_ask("watch_set", request).await.is_err());
    }
    assert_eq!(site.path("free").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn files_are_read_with_the_layout_which_cannot_be_removed_meanwhile() {
    let site = Watched::with(json!({})).await;
    let options = json!({"date_order": {"*": "day_first"}, "roles": {"Nr": "reference"}});
    let saving = json!({"options": options, "save_layout": "Alder"});
    site.try_upload("first.csv", "Nr,Deadline\nA1,03/04/2037\n", saving).await.unwrap();
    site.ask("watch_set", json!({"queue": "Q", "folder": site.path("in"), "layout": "alder"}))
        .await;
    site.arrives("next.csv", "Nr,Deadline\nA2,05/04/2037\n").await;
    assert_eq!(site.references().await, ["A1", "A2"]);

    let layout = json!({"queue": "Q", "name": "ALDER"});
    let refusal = site.try_ask("layout_remove", layout.clone()).await.unwrap_err();
    assert!(refusal.message.contains("watched folder"));
    site.ask("watch_remove", json!({"queue": "Q"})).await;
    site.ask("layout_remove", layout).await;
}

#[tokio::test]
async fn a_folder_follows_its_queue_through_renaming_deleting_restoring_and_erasing() {
    let site = Watched::with(json!({})).await;
    let renamed = site.ask("queue_update", json!({"queue": "Q", "changes": {"name": "R"}})).await;
    let (id, name) = (json!({"id": renamed["id"]}), json!({"queue": "R"}));
    site.ask("queue_create", json!({"name": "Q"})).await;
    site.ask("queue_delete", name.clone()).await;
    site.file("in/day.csv", TWO);
    assert!(!site.poll().await);
    site.ask("queue_restore", id.clone()).await;
    site.arrives("bad.csv", UNCLEAR).await;
    assert_eq!(site.ask("item_list", name.clone()).await["total"], 2);

    site.ask("queue_delete", name).await;
    site.ask("watch_set", json!({"queue": "Q", "folder": site.path("in")})).await;
    site.ask("queue_erase", id).await;
    site.arrives("next.csv", "Reference\nc\n").await;
    assert_eq!((site.references().await, site.alerts().await), (vec!["c".into()], vec![]));
    assert!(site.is_sound().await);
}

#[tokio::test]
async fn no_path_is_shown_away_from_the_workstation() {
    let site = Watched::with(json!({})).await;
    site.arrives("letter.pdf", "%PDF-1.7").await;
    site.rename("in", "away");
    site.poll().await;
    let remote = Call::new(site.call.engine.clone(), Actor { remote: true, ..Actor::named("ada") });
    let home = site.path("");
    let home = home.file_name().unwrap().to_str().unwrap();
    assert!(site.state().await.to_string().contains(home));
    for (operation, shown) in [("watch_list", "letter.pdf"), ("audit_list", "Watched folder")] {
        let reply = remote.send(operation, "{}").await.unwrap();
        assert!(reply.text().contains(shown) && !reply.text().contains(home), "{}", reply.text());
    }
}
