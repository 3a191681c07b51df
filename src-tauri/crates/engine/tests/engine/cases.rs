//! One case across queues: its history, search, uploads, withdrawal and automatic removal.

use serde_json::{Value, json};
use worktray_engine::*;

use crate::support::*;

/// Q, then R, then S, whose ids are 1, 2 and 3.
async fn three_queues() -> Store {
    let store = Store::with(json!({})).await;
    for name in ["R", "S"] {
        write_op!(store, queue_create, {"name": name, "max_retries": 1, "unique_reference": true})
            .unwrap();
    }
    change(&store, "Q", json!({"next_queue": "R"})).await;
    change(&store, "R", json!({"next_queue": "S"})).await;
    store
}

async fn change(store: &Store, queue: &str, changes: Value) {
    long_op!(store, queue_update, {"queue": queue, "changes": changes}).unwrap();
}

async fn finish(store: &Store, queue: &str, output: Value) -> i64 {
    let (id, lease) = store.claim_from(queue).await.unwrap();
    report!(store, complete, {"lease": lease, "output": output}).unwrap();
    id
}

fn limit_to(store: &mut Store, queues: &[i64]) {
    store.actor.queues = Some(queues.into());
}

async fn found(store: &Store, search: &str) -> Vec<(String, Status)> {
    let page = read_op!(store, item_list, {"search": search}).unwrap();
    let count = ItemQuery { search: Some(search.into()), ..ItemQuery::default() };
    let count = store.engine.read(&store.actor).await.unwrap().count(&count).await.unwrap();
    assert_eq!(count, page.items.len() as i64);
    page.items.into_iter().map(|item| (item.queue, item.status)).collect()
}

async fn places(store: &Store, id: i64) -> Vec<String> {
    let places = read_op!(store, upload_get, {"id": id}).unwrap().places.into_iter();
    let worded = |Place { queue, status, cases, .. }| {
        format!("{cases} {} {}", status.map_or("?", Status::label), queue.unwrap_or("?".into()))
    };
    places.map(worded).collect()
}

async fn purge(store: &Store) {
    store.pass(120);
    while store.engine.purge_step().await.unwrap() {}
    assert_eq!(store.faults().await, [""; 0]);
}

fn references(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("r{n}")).collect()
}

#[tokio::test]
async fn one_timeline_covers_the_stages_that_the_caller_may_see() {
    let mut store = three_queues().await;
    let first = store.add(json!({"reference": "a", "data": {"IBAN": "DE11", "Sum": 1}})).await;
    finish(&store, "Q", json!({"IBAN": "DE22", "Sum": 1, "New": 2})).await;
    store.fail(&store.claim_from("R").await.unwrap().1, "application").await;
    let second = finish(&store, "R", json!({})).await;

    let case = read_op!(store, case_history, {"id": first}).unwrap();
    let stages: Vec<_> =
        case.stages.iter().map(|it| (it.queue.as_str(), it.parent_id, it.tries.len())).collect();
    assert_eq!(stages, [("Q", None, 1), ("R", Some(first), 2), ("S", Some(second), 1)]);
    let queues: String = case.events.iter().filter_map(|event| event.queue.as_deref()).collect();
    assert_eq!(queues, "QQQQRRRRRRS");
    let last = case.stages[2].id;
    assert_eq!(Json::of(&read_op!(store, case_history, {"id": last}).unwrap()), Json::of(&case));

    let changed = read_op!(store, audit_list, {"search": "iban", "action": ["changed_by_output"]});
    let [event] = &changed.unwrap().events[..] else { panic!("not one change") };
    assert_eq!(event.changes, [Difference { name: "IBAN".into(), text: "DE11 → DE22".into() }]);
    assert_eq!((event.actor.as_str(), event.item_id), ("robot", Some(first)));

    limit_to(&mut store, &[3]);
    let case = read_op!(store, case_history, {"id": last}).unwrap();
    assert_eq!((case.stages.len(), case.stages[0].parent_id, case.events.len()), (1, None, 1));
    assert!(!text_of(&case).contains("DE11"));
    assert_eq!(read_op!(store, case_history, {"id": first}).unwrap_err().code, Code::NotFound);
}

#[tokio::test]
async fn the_history_of_a_producer_is_bounded_and_keeps_the_way_of_the_item() {
    let store = Store::with(json!({})).await;
    let (first, lease) = store.started(json!({})).await;
    report!(store, complete, {"lease": lease, "items": vec![json!({"queue": "Q"}); 300]}).unwrap();
    let last = store.items().await.pop().unwrap().id;
    for id in [first, last] {
        let case = read_op!(store, case_history, {"id": id}).unwrap();
        assert_eq!((case.more, case.stages.len(), case.stages[0].id), (true, 200, first));
        assert!(case.stages.iter().any(|stage| stage.id == id));
    }
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn search_finds_a_case_once_where_it_is_now() {
    let mut store = three_queues().await;
    store.add(json!({"reference": "inv-1", "data": {"IBAN": "DE11"}})).await;
    finish(&store, "Q", json!({"IBAN": "DE22"})).await;
    store.fail(&store.claim_from("R").await.unwrap().1, "application").await;
    assert_eq!(found(&store, "inv-").await, [("R".into(), Status::New)]);
    finish(&store, "R", json!({})).await;
    for search in ["inv-", "DE11", "because"] {
        assert_eq!(found(&store, search).await, [("S".into(), Status::New)], "{search}");
    }
    assert_eq!(read_op!(store, item_list, {"queue": "R", "search": "inv-"}).unwrap().total, 2);

    limit_to(&mut store, &[1, 2]);
    assert_eq!(found(&store, "inv-").await, [("R".into(), Status::Successful)]);
    limit_to(&mut store, &[1, 3]);
    assert_eq!(found(&store, "inv-").await, [("S".into(), Status::New)]);
    limit_to(&mut store, &[3]);
    assert_eq!(found(&store, "DE11").await, []);

    store.actor.queues = None;
    change(&store, "R", json!({"remove_after_days": 0})).await;
    purge(&store).await;
    assert_eq!(found(&store, "inv-").await, [("S".into(), Status::New)]);
}

#[tokio::test]
async fn files_and_comments_travel_with_a_case_and_outlive_removal_until_it_ends() {
    let mut store = three_queues().await;
    change(&store, "Q", json!({"remove_after_days": 0})).await;
    let (first, lease) = store.started(json!({"reference": "a", "data": {"x": "secret"}})).await;
    let file = write_op!(store, attach, {"lease": lease, "name": "scan", "content": "aGk="});
    let file = file.unwrap().id;
    write_op!(store, item_comment, {"id": first, "text": "Rang them"}).unwrap();
    report!(store, complete, {"lease": lease, "output": {"x": "other"}}).unwrap();
    let (_, lease) = store.started(json!({"reference": "b"})).await;
    let unrelated = write_op!(store, attach, {"lease": lease, "name": "other", "content": ""});
    finish(&store, "R", json!({})).await;
    purge(&store).await;
    assert!(read_op!(store, item_get, {"id": first}).is_err());
    let case = read_op!(store, case_history, {"id": first}).unwrap();
    assert!(case.stages[0].removed && !text_of(&case).contains("secret"));

    limit_to(&mut store, &[3]);
    let (last, lease) = store.claim_from("S").await.unwrap();
    let case = read_op!(store, case_history, {"id": last}).unwrap();
    let ([scan], [comment]) = (&case.earlier_attachments[..], &case.earlier_comments[..]) else {
        panic!("{case:?}")
    };
    assert_eq!(
        (scan.id, comment.reason.as_deref(), &comment.queue),
        (file, Some("Rang them"), &None)
    );
    assert_eq!(read_op!(store, attachment_get, {"id": file}).unwrap().content, "aGk=");
    let unrelated = unrelated.unwrap().id;
    assert!(read_op!(store, attachment_get, {"id": unrelated}).is_err());

    store.actor.queues = None;
    store.fail(&lease, "business").await;
    purge(&store).await;
    assert!(read_op!(store, attachment_get, {"id": file}).is_ok());
    long_op!(store, item_done_by_hand, {"ids": [last], "note": "paid"}).unwrap();
    purge(&store).await;
    let case = read_op!(store, case_history, {"id": last}).unwrap();
    assert!(case.earlier_attachments.is_empty() && !text_of(&case).contains("Rang them"));
}

#[tokio::test]
async fn erasing_a_queue_takes_the_files_that_were_kept_for_later_stages() {
    let store = three_queues().await;
    change(&store, "Q", json!({"remove_after_days": 0})).await;
    for reference in ["removed", "still there"] {
        purge(&store).await;
        let (_, lease) = store.started(json!({"reference": reference})).await;
        write_op!(store, attach, {"lease": lease, "name": "scan", "content": ""}).unwrap();
        report!(store, complete, {"lease": lease}).unwrap();
    }
    assert_eq!(store.sql("SELECT count(*) FROM attachments").await, 2);
    write_op!(store, queue_delete, {"queue": "Q"}).unwrap();
    long_op!(store, erase_queue, {"id": 1}).unwrap();
    assert_eq!(store.sql("SELECT count(*) FROM attachments").await, 0);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn an_upload_follows_its_cases_and_withdrawal_does_too() {
    let mut store = three_queues().await;
    change(&store, "Q", json!({"remove_after_days": 0})).await;
    let id = store.upload("Q", &references(8)).await;
    for _ in 0..5 {
        finish(&store, "Q", json!({})).await;
    }
    let (failed, lease) = store.claim().await.unwrap();
    store.fail(&lease, "business").await;
    long_op!(store, item_done_by_hand, {"ids": [failed], "note": "x"}).unwrap();
    long_op!(store, item_move, {"ids": [7], "queue": "S"}).unwrap();
    store.fail(&store.claim_from("S").await.unwrap().1, "application").await;
    finish(&store, "R", json!({})).await;
    finish(&store, "R", json!({})).await;
    let claimed = store.claim_as_asked(json!({"queue": "S", "reference": "r0"})).await.unwrap();
    report!(store, complete, {"lease": claimed.lease}).unwrap();
    store.claim_from("R").await.unwrap();
    store.fail(&store.claim_from("R").await.unwrap().1, "application").await;
    purge(&store).await;
    let expected = ["1 New Q", "3 New R", "1 In Progress R", "2 New S", "1 Successful S"];
    assert_eq!(places(&store, id).await, expected);
    assert_eq!(read_op!(store, item_list, {"queue": "R", "upload": id}).unwrap().total, 7);

    let withdrawn = store.engine.withdraw_upload(&store.actor, UploadId { id }, |_, _| {});
    let Withdrawn { removed, kept, kept_items } = withdrawn.await.unwrap();
    let listed: Vec<_> = kept_items.iter().map(|it| (it.queue.as_str(), it.status)).collect();
    assert_eq!((removed, kept), (5, 3));
    assert_eq!(listed, [("S", Status::Successful), ("R", Status::InProgress), ("S", Status::New)]);
    assert!(store.claim_from("R").await.is_none());
    assert_eq!(store.faults().await, [""; 0]);

    let deleted = read_op!(store, item_select, {"queue": "R", "status": ["deleted"]}).unwrap().ids;
    assert_eq!(long_op!(store, item_restore, {"ids": deleted}).unwrap().skipped.len(), 0);
    assert_eq!((store.faults().await.len(), places(&store, id).await[1].as_str()), (0, "3 New R"));
    limit_to(&mut store, &[1]);
    assert_eq!(places(&store, id).await, ["1 Deleted Q", "7 ? ?"]);
}

#[tokio::test]
async fn a_withdrawal_that_was_cut_short_hands_nothing_out_downstream_and_is_finished() {
    let store = three_queues().await;
    let id = store.upload("Q", &references(3)).await;
    for _ in 0..3 {
        finish(&store, "Q", json!({})).await;
    }
    finish(&store, "R", json!({})).await;
    let other = write_op!(store, add, {"queue": "R", "reference": "other"}).unwrap().id;
    let (_, late) = store.claim_from("R").await.unwrap();
    store.sql("UPDATE uploads SET state = 'withdrawing', withdrawn_by = 'Ada' RETURNING 1").await;
    assert_eq!(store.claim_from("R").await.unwrap().0, other);
    report!(store, complete, {"lease": late}).unwrap();
    store.engine.finish_withdrawals().await.unwrap();
    assert_eq!(places(&store, id).await, ["1 Failed R", "1 Deleted R", "1 Deleted S"]);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn withdrawal_keeps_the_books_of_a_later_queue_that_is_deleted() {
    let store = three_queues().await;
    let id = store.upload("Q", &references(2)).await;
    finish(&store, "Q", json!({})).await;
    change(&store, "Q", json!({"next_queue": null})).await;
    write_op!(store, queue_delete, {"queue": "R"}).unwrap();
    store.engine.withdraw_upload(&store.actor, UploadId { id }, |_, _| {}).await.unwrap();
    assert_eq!(places(&store, id).await, ["1 Deleted Q", "1 Deleted R (deleted)"]);
    write_op!(store, queue_restore, {"id": 2}).unwrap();
    assert_eq!((store.claim_from("R").await, store.faults().await), (None, vec![]));
}

#[tokio::test]
async fn check_finds_a_case_that_has_come_apart() {
    for (damage, fault) in [
        ("UPDATE items SET case_id = 7 WHERE id = 2 RETURNING 1", "The case is not that of"),
        ("UPDATE items SET try_id = 1 WHERE id = 2 RETURNING 1", "current try"),
        (
            "UPDATE items SET stopped = 'deleted' WHERE id = 2 RETURNING 1",
            "stopped case is waiting",
        ),
        ("UPDATE case_tallies SET items = items + 1 RETURNING 1", "where the cases are"),
    ] {
        let store = three_queues().await;
        store.upload("Q", &references(1)).await;
        finish(&store, "Q", json!({})).await;
        store.sql(damage).await;
        assert!(store.faults().await.concat().contains(fault), "{damage}");
    }
}
