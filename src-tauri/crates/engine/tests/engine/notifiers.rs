//! Which messages a notifier is given, and when.

use chrono::{Datelike, Local, TimeDelta, Timelike};
use serde_json::{Value, json};
use worktray_engine::*;

use crate::alerts::stop_uncleanly;
use crate::support::*;

const ADDRESS: &str = "https://hooks.example/T0P-SECRET";

async fn add(store: &Store, name: &str, mut more: Value) -> i64 {
    more["name"] = json!(name);
    more["target"] = json!({"kind": "webhook", "url": ADDRESS});
    write_op!(store, notifier_add, more).unwrap().id
}

async fn owed(engine: &Engine, notifier: i64) -> Option<Notification> {
    engine.review_alerts().await.unwrap();
    engine.next_notification(notifier).await.unwrap()
}

/// Delivers the next message, and gives its lines without their times.
async fn heard_from(engine: &Engine, notifier: i64) -> Vec<String> {
    let Some(notification) = owed(engine, notifier).await else { return Vec::new() };
    let lines =
        notification.lines.iter().map(|line| line.split(" (").next().unwrap().into()).collect();
    engine.note_delivery(notification, Ok(())).await.unwrap();
    lines
}

async fn heard_after(store: &Store, seconds: i64, notifier: i64) -> Vec<String> {
    store.engine.review_alerts().await.unwrap();
    store.pass(seconds);
    heard_from(&store.engine, notifier).await
}

async fn go_late(store: &Store, queue: &str) -> i64 {
    store.add(json!({"queue": queue, "deadline": store.after(-1)})).await
}

async fn finish(store: &Store, queue: &str) {
    while let Some((_, lease)) = store.claim_from(queue).await {
        report!(store, complete, {"lease": lease}).unwrap();
    }
}

async fn listed(engine: &Engine) -> Vec<Notifier> {
    engine.read(&Actor::worktray()).await.unwrap().notifiers().await.unwrap().notifiers
}

const NOTHING: [&str; 0] = [];

#[tokio::test]
async fn an_episode_is_told_when_it_starts_and_when_it_ends_however_it_flaps() {
    let store = Store::with(json!({})).await;
    let it = add(&store, "N", json!({})).await;
    go_late(&store, "Q").await;
    go_late(&store, "Q").await;
    assert_eq!(heard_after(&store, 0, it).await, ["Q has 2 late items"]);
    let flap = async |seconds| {
        finish(&store, "Q").await;
        let mut heard = heard_after(&store, seconds, it).await;
        go_late(&store, "Q").await;
        heard.extend(heard_after(&store, seconds, it).await);
        heard
    };
    assert_eq!(flap(5).await, NOTHING);
    assert_eq!(flap(60).await, ["Over: Q has no more late items", "Again: Q has 1 late item"]);
    for seconds in [60, 400, 1_500] {
        assert_eq!(flap(seconds).await, NOTHING);
    }
    finish(&store, "Q").await;
    assert_eq!(heard_after(&store, 1_800, it).await, ["Over: Q has no more late items"]);
    assert_eq!(heard_after(&store, 86_400, it).await, NOTHING);
    go_late(&store, "Q").await;
    assert_eq!(heard_after(&store, 0, it).await, ["Q has 1 late item"]);
}

#[tokio::test]
async fn a_trouble_that_changes_while_its_message_is_on_its_way_is_told_next() {
    let store = Store::with(json!({})).await;
    let it = add(&store, "N", json!({})).await;
    go_late(&store, "Q").await;
    let start = owed(&store.engine, it).await.unwrap();
    finish(&store, "Q").await;
    store.engine.review_alerts().await.unwrap();
    store.engine.note_delivery(start, Ok(())).await.unwrap();
    store.pass(10);
    let end = owed(&store.engine, it).await.unwrap();
    assert_eq!(end.subject, "Worktray: Q has no more late items");
    go_late(&store, "Q").await;
    store.engine.review_alerts().await.unwrap();
    store.engine.note_delivery(end, Ok(())).await.unwrap();
    assert_eq!(heard_after(&store, 0, it).await, ["Again: Q has 1 late item"]);
}

#[tokio::test]
async fn many_troubles_are_gathered_also_for_a_notifier_that_is_added_meanwhile() {
    let store = Store::empty().await;
    let early = add(&store, "Early", json!({})).await;
    let mut sizes = Vec::new();
    for number in 0..20 {
        let name = format!("Q{number}");
        write_op!(store, queue_create, {"name": name}).unwrap();
        go_late(&store, &name).await;
        sizes.push(heard_after(&store, 5, early).await.len());
    }
    sizes.push(heard_after(&store, 120, early).await.len());
    sizes.retain(|lines| *lines > 0);
    assert_eq!(sizes, [1, 1, 1, 1, 1, 1, 14]);
    let late = add(&store, "Late", json!({})).await;
    let subject = owed(&store.engine, late).await.unwrap().subject;
    assert_eq!(subject, "Worktray: Q0 has 1 late item (and 19 more)");
    assert_eq!(heard_after(&store, 0, late).await.len(), 20);
    assert_eq!(heard_after(&store, 600, late).await, NOTHING);
}

#[tokio::test]
async fn a_failing_notifier_pauses_longer_and_longer_shows_and_comes_back_with_one_message() {
    let store = Store::with(json!({})).await;
    let (it, other) = (add(&store, "N", json!({})).await, add(&store, "O", json!({})).await);
    go_late(&store, "Q").await;
    let fail = async |retry_after_seconds, pause: i64| {
        let notification = owed(&store.engine, it).await.unwrap();
        let undelivered = Undelivered { why: "No.".into(), retry_after_seconds };
        store.engine.note_delivery(notification, Err(undelivered)).await.unwrap();
        store.pass(pause - 1);
        assert!(owed(&store.engine, it).await.is_none(), "within {pause}");
        store.pass(1);
        listed(&store.engine).await[0].keeps_failing
    };
    assert!(!fail(None, 5).await && !fail(Some(1), 10).await);
    assert!(fail(None, 20).await && fail(Some(7_200), 7_200).await);
    assert_eq!(heard_after(&store, 0, other).await, ["Q has 1 late item"]);
    let newest = async || {
        store.engine.read(&store.actor).await.unwrap().alerts().await.unwrap().alerts.remove(0)
    };
    assert_eq!(newest().await.kind, AlertKind::NotifierFailing);
    for pause in [80, 160, 320, 640, 900, 900] {
        finish(&store, "Q").await;
        store.engine.review_alerts().await.unwrap();
        go_late(&store, "Q").await;
        fail(None, pause).await;
    }
    finish(&store, "Q").await;
    assert_eq!(heard_after(&store, 10, it).await, ["Over: Q has no more late items"]);
    assert_eq!(heard_after(&store, 900, it).await, NOTHING);
    assert!(newest().await.cleared.is_some() && listed(&store.engine).await[0].failure.is_none());
}

#[tokio::test]
async fn narrowing_follows_the_queue_and_not_its_name_and_never_widens() {
    let store = Store::with(json!({})).await;
    let of_queue = add(&store, "Q's", json!({"queues": ["q"]})).await;
    let of_kind = add(&store, "Stops", json!({"queues": ["Q"], "kinds": ["unclean_stop"]})).await;
    long_op!(store, queue_update, {"queue": "Q", "changes": {"name": "Renamed"}}).unwrap();
    write_op!(store, queue_create, {"name": "Q"}).unwrap();
    go_late(&store, "Q").await;
    go_late(&store, "Renamed").await;
    stop_uncleanly(&store).await;
    assert_eq!(heard_after(&store, 0, of_queue).await, ["Renamed has 1 late item"]);
    let stopped = ["Worktray stopped unexpectedly, and is running again"];
    assert_eq!(heard_after(&store, 0, of_kind).await, stopped);

    write_op!(store, queue_delete, {"queue": "Renamed"}).unwrap();
    let renamed = write_op!(store, notifier_update, {"name": "Q's", "new_name": "Old"}).unwrap();
    assert_eq!(renamed.queues, Some(Vec::new()));
    assert_eq!(heard_after(&store, 10, of_queue).await, ["Over: Renamed has been deleted"]);
    assert_eq!(heard_after(&store, 600, of_queue).await, NOTHING);
    write_op!(store, notifier_update, {"name": "Old", "queues": null}).unwrap();
    assert_eq!(heard_after(&store, 0, of_queue).await, ["Q has 1 late item"]);
}

#[tokio::test]
async fn an_unclean_stop_has_no_end_and_its_repeats_are_gathered() {
    let store = Store::empty().await;
    let it = add(&store, "N", json!({})).await;
    let mut heard = Vec::new();
    for _ in 0..5 {
        stop_uncleanly(&store).await;
        heard.extend(heard_after(&store, 60, it).await);
    }
    heard.extend(heard_after(&store, 1_800, it).await);
    heard.extend(heard_after(&store, 86_400, it).await);
    let said = |times| format!("Worktray stopped unexpectedly{times}, and is running again");
    assert_eq!(heard, [said(""), said(" 4 times")]);
}

#[tokio::test]
async fn a_secret_is_never_shown_and_goes_to_no_changed_server() {
    let store = Store::empty().await;
    let mail = json!({"kind": "email", "host": "smtp.example", "username": "ann", "from": "w@example.com", "to": ["a@example.com"]});
    let with = |field: &str, value: Value| {
        let mut target = mail.clone();
        target[field] = value;
        json!({"name": "N", "target": target})
    };
    add(&store, "N", json!({})).await;
    let mut shown = text_of(&listed(&store.engine).await);
    write_op!(store, notifier_update, with("password", json!("T0P-SECRET too"))).unwrap();
    for (field, value) in [
        ("host", json!("other.example")),
        ("port", json!(25)),
        ("username", json!("bo")),
        ("authority", json!("another")),
    ] {
        let refused = write_op!(store, notifier_update, with(field, value)).unwrap_err();
        assert_eq!(refused.field.as_deref(), Some("password"), "{field}");
    }
    let kept = write_op!(store, notifier_update, with("to", json!(["b@example.com"]))).unwrap();
    let notification = read_op!(store, test_notification, {"name": "n"}).unwrap();
    let NotifierTarget::Email(email) = &notification.target else { panic!("{notification:?}") };
    assert_eq!(email.password.as_ref().unwrap().expose(), "T0P-SECRET too");

    for url in [json!(null), json!("T0P-SECRET"), json!("http://a:T0P-SECRET@hooks.example")] {
        let request = json!({"name": "N", "target": {"kind": "webhook", "url": url}});
        shown += &write_op!(store, notifier_update, request).unwrap_err().message;
    }
    shown += &text_of(&write_op!(store, notifier_remove, {"name": "N"}).unwrap());
    let audit = read_op!(store, audit_list, {}).unwrap();
    assert_eq!(audit.events.len(), 4);
    shown += &format!("{notification:?} {} {}", text_of(&kept), text_of(&audit));
    assert!(!shown.contains("T0P-SECRET") && !shown.contains("hooks.example"), "{shown}");
}

#[tokio::test]
async fn a_summary_comes_once_a_day_and_counts_everything_once() {
    let store = Store::with(json!({})).await;
    let in_an_hour = store.after(3_600).utc().with_timezone(&Local);
    let at = format!("{:02}:{:02}", in_an_hour.hour(), in_an_hour.minute());
    let summary =
        |working| json!({"kinds": [], "summary": {"at": at, "working_days_only": working}});
    let (daily, working) =
        (add(&store, "Daily", summary(false)).await, add(&store, "Work", summary(true)).await);
    store.fail(&store.started(json!({})).await.1, "business").await;
    store.add(json!({})).await;
    finish(&store, "Q").await;
    go_late(&store, "Q").await;
    assert_eq!(heard_after(&store, 3_599, daily).await, NOTHING);
    let now = "Now 1 to do, 1 late, 1 needs attention.";
    let first = heard_after(&store, 1, daily).await;
    assert_eq!(first[1..], [format!("Q: 3 arrived, 1 successful, 1 failed. {now}")]);
    let restarted = open(store.engine.folder(), &store.world).await;
    assert_eq!(heard_from(&restarted, daily).await, NOTHING);
    restarted.close().await;

    for day in 0..7 {
        let is_worked = (in_an_hour + TimeDelta::days(day)).weekday().number_from_monday() < 6;
        assert_eq!(heard_after(&store, 0, working).await.len(), if is_worked { 2 } else { 0 });
        store.pass(86_400);
    }
    let made_up = heard_after(&store, 0, daily).await;
    assert_eq!(made_up[1..], [format!("Q: 0 arrived, 0 successful, 0 failed. {now}")]);
    assert_eq!(heard_after(&store, 0, daily).await, NOTHING);
    assert_eq!(heard_after(&store, -7_200, daily).await, NOTHING);
    assert_eq!(heard_after(&store, 7_200, daily).await, NOTHING);
}

#[tokio::test]
async fn a_restore_brings_back_no_removed_notifier_and_repeats_nothing() {
    let store = Store::with(json!({})).await;
    add(&store, "Removed", json!({})).await;
    let it = add(&store, "Kept", json!({})).await;
    go_late(&store, "Q").await;
    store.engine.review_alerts().await.unwrap();
    let file = store.engine.backup(&store.actor, BackupRequest { file: None }).await.unwrap().file;
    assert_eq!(heard_after(&store, 0, it).await, ["Q has 1 late item"]);
    write_op!(store, notifier_remove, {"name": "Removed"}).unwrap();
    write_op!(store, queue_create, {"name": "Newer"}).unwrap();
    let narrowed = add(&store, "Narrowed", json!({"queues": ["Newer"]})).await;
    store.engine.close().await;

    restore(store.engine.folder(), file.as_ref(), &store.actor, || false).await.unwrap();
    let engine = open(store.engine.folder(), &store.world).await;
    let names: Vec<_> = listed(&engine).await.into_iter().map(|it| (it.name, it.queues)).collect();
    assert_eq!(names, [("Kept".into(), None), ("Narrowed".into(), Some(Vec::new()))]);
    assert_eq!(heard_from(&engine, it).await, NOTHING);
    assert_eq!(heard_from(&engine, narrowed).await, NOTHING);

    let new_computer = tempfile::tempdir().unwrap();
    restore(new_computer.path(), file.as_ref(), &store.actor, || false).await.unwrap();
    assert_eq!(listed(&open(new_computer.path(), &store.world).await).await.len(), 2);
}
