//! Moving the work of somebody who is away, and answering a review request.

use serde_json::json;
use worktray_engine::Status::*;
use worktray_engine::*;

use crate::owners::{agent, assign, next, take};
use crate::support::*;

pub async fn team(store: &Store) -> [Actor; 3] {
    let mut team = Vec::new();
    for (name, role) in [("Lead", Role::Admin), ("Ada", Role::Worker), ("Bo", Role::Worker)] {
        let person = json!({"name": name, "role": role, "password": "plum tractor ninety"});
        let id = long_op!(store, add_person, person).unwrap().id;

        team.push(Actor { account: Some(id), role, is_interactive: true, ..Actor::named(name) });
    }
    team.try_into().unwrap()
}

async fn held(store: &Store, actor: &Actor) -> Vec<HeldItem> {
    store.engine.read(actor).await.unwrap().held().await.unwrap().held
}

#[tokio::test]
async fn a_held_item_goes_on_with_another_person_and_the_old_lease_counts_no_more() {
    for has_run_out in [false, true] {
        let store = Store::with(json!({"lease_seconds": 60})).await;
        let [_, ada, bo] = team(&store).await;
        store.add(json!({})).await;
        let (id, old) = take(&store, &ada, json!({})).await.unwrap();
        write_op!(store, draft_save, {"lease": old, "draft": "half"}).unwrap();
        write_op!(store, attach, {"lease": old, "name": "scan", "content": ""}).unwrap();
        store.pass(if has_run_out { 61 } else { 1 });
        for changed in [1, 0] {
            let handed = long_op!(store, item_hand_over, {"ids": [id], "to": "Bo"}).unwrap();
            assert_eq!(handed.changed, changed);
        }
        store.pass(8 * 3_600);

        let lost = report!(store, heartbeat, {"lease": old}).unwrap_err();
        assert_eq!(lost.code, Code::LeaseLost);
        assert!(lost.message.contains("handed item 1 to somebody else"), "{lost}");
        write_op!(store, draft_save, {"lease": old, "draft": "more"}).unwrap_err();
        assert!(held(&store, &ada).await.is_empty());
        let [HeldItem { item, lease, draft, .. }] = &held(&store, &bo).await[..] else { panic!() };
        assert_eq!((item.status, item.agent.as_deref()), (InProgress, Some("Bo")));
        assert_eq!((draft.as_deref(), item.double_work), (Some("half"), false));

        let refused = report!(store, complete, {"lease": old}).unwrap_err();
        assert!(refused.message.contains("on record"), "{refused}");
        let done = report!(store, complete, {"lease": lease}).unwrap();
        assert_eq!((done.status, done.double_work), (Successful, true));
        let history = read_op!(store, item_history, {"id": id}).unwrap();
        assert_eq!((history.tries.len(), history.attachments.len()), (1, 1));
        let did = |action| history.events.iter().any(|event| event.action == action);
        assert_eq!((did(Action::HandedOver), did(Action::Abandoned)), (true, has_run_out));
        assert_eq!(store.faults().await, [""; 0]);
    }
}

#[tokio::test]
async fn an_item_that_is_handed_back_after_a_hand_over_goes_to_review() {
    let store = Store::with(json!({"retry_abandoned": true, "max_retries": 3})).await;
    let [_, ada, bo] = team(&store).await;
    let id = store.add(json!({})).await;
    next(&store, &ada).await;
    for (from, changed) in [("Lead", 0), ("ada", 1)] {
        let handed = long_op!(store, item_hand_over, {"ids": [id], "from": from, "to": "Bo"});
        assert_eq!(handed.unwrap().changed, changed);
    }
    let lease = held(&store, &bo).await.remove(0).lease;
    assert_eq!(report!(store, hand_back, {"lease": lease}).unwrap().status, Abandoned);
    assert!(held(&store, &bo).await.is_empty());
    assert_eq!(next(&store, &ada).await, None);
}

#[tokio::test]
async fn an_item_that_was_handed_over_is_neither_postponed_nor_retried() {
    let mut store = Store::with(json!({"max_retries": 3})).await;
    let [_, ada, bo] = team(&store).await;
    let id = store.add(json!({})).await;
    let (_, old) = take(&store, &ada, json!({})).await.unwrap();
    write_op!(store, draft_save, {"lease": old, "draft": "half"}).unwrap();
    long_op!(store, item_hand_over, {"ids": [id], "to": "Bo"}).unwrap();
    store.actor = bo.clone();
    let lease = held(&store, &bo).await.remove(0).lease;
    let postpone = json!({"lease": lease, "until": store.after(60)});
    let refused = report!(store, postpone, postpone).unwrap_err();
    assert!(refused.message.contains("cannot be postponed"), "{refused}");
    assert_eq!(held(&store, &bo).await[0].draft.as_deref(), Some("half"));
    store.fail(&lease, "application").await;
    assert_eq!(store.statuses().await, [Failed]);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn an_item_that_is_abandoned_after_a_hand_over_is_not_retried_in_a_queue_that_retries_those()
{
    for is_taken_back in [false, true] {
        let store = Store::with(json!({"retry_abandoned": true, "max_retries": 3})).await;
        let [_, ada, _] = team(&store).await;
        let id = store.add(json!({})).await;
        next(&store, &ada).await;
        long_op!(store, item_hand_over, {"ids": [id], "to": "Bo"}).unwrap();
        if is_taken_back {
            long_op!(store, item_take_back, {"ids": [id]}).unwrap();
        } else {
            store.pass(10 * 86_400);
        }
        assert_eq!(store.statuses().await, [Abandoned]);
        assert_eq!(store.faults().await, [""; 0]);
    }
}

#[tokio::test]
async fn what_a_person_leaves_for_review_is_not_retried_as_what_a_robot_gives_up_is() {
    for (is_person, statuses) in [(true, &[Abandoned][..]), (false, &[Retried, New])] {
        let mut store = Store::with(json!({"retry_abandoned": true, "max_retries": 3})).await;
        store.actor.is_interactive = is_person;
        let (_, lease) = store.started(json!({})).await;
        report!(store, abandon, {"lease": lease, "reason": "Not sure"}).unwrap();
        assert_eq!(store.statuses().await, statuses);
    }
}

#[tokio::test]
async fn nothing_is_handed_from_a_robot_or_to_one_or_past_a_lock() {
    let store = Store::with(json!({"lease_seconds": 60})).await;
    let [_, ada, _] = team(&store).await;
    agent(&store, "Robot").await;
    let hand = async |id: i64, to: &str| {
        long_op!(store, item_hand_over, {"ids": [id], "to": to}).unwrap().changed
    };
    let id = store.add(json!({"lock_key": "k"})).await;
    next(&store, &ada).await;
    assert_eq!(hand(id, "Robot").await, 0);
    store.pass(61);
    let (robots, lease) = store.started(json!({"lock_key": "k"})).await;
    assert_eq!((hand(robots, "Bo").await, hand(id, "Bo").await), (0, 0));
    report!(store, complete, {"lease": lease}).unwrap();
    assert_eq!(hand(id, "Bo").await, 1);
}

#[tokio::test]
async fn a_load_moves_in_one_step_and_what_is_held_only_when_asked() {
    let store = Store::with(json!({})).await;
    let [_, ada, bo] = team(&store).await;
    let mut ids = vec![store.fail(&store.started(json!({})).await.1, "business").await.id];
    for _ in 0..4 {
        ids.push(store.add(json!({})).await);
    }
    assign(&store, &ids[..4], Some("Ada")).await;
    next(&store, &ada).await;
    let loads = async || -> Vec<_> {
        let loads = read_op!(store, load_list, {}).unwrap().loads;
        loads.iter().map(|it| (it.held.len(), it.assigned, it.reviews)).collect()
    };
    assert_eq!(loads().await, [(1, 2, 1), (0, 0, 0), (0, 0, 0)]);
    long_op!(store, load_move, {"from": "Ada", "to": "ada"}).unwrap_err();
    assert_eq!(long_op!(store, load_move, {"from": "Ada", "to": "Bo"}).unwrap().changed, 3);
    assert_eq!(loads().await, [(1, 0, 0), (0, 2, 1), (0, 0, 0)]);
    long_op!(store, load_move, {"from": "Ada", "to": "Bo", "held": true}).unwrap();
    assert_eq!(loads().await, [(0, 0, 0), (1, 2, 1), (0, 0, 0)]);
    assert_eq!(store.item(ids[1]).await.owner.as_deref(), Some("Bo"));

    let work = store.engine.read(&bo).await.unwrap().my_work().await.unwrap();
    let QueueLoad { own, free, .. } = work.queues[0];
    assert_eq!((own, free), (2, 1));
    assert_eq!((work.assigned.len(), work.reviews[0].id, work.review_count), (2, ids[0], 1));
}

#[tokio::test]
async fn a_load_that_was_seen_leaves_what_was_taken_or_assigned_since() {
    let store = Store::with(json!({})).await;
    let [_, ada, _] = team(&store).await;
    let mut ids = Vec::new();
    for _ in 0..4 {
        ids.push(store.add(json!({})).await);
    }
    assign(&store, &ids[..3], Some("Ada")).await;
    next(&store, &ada).await;
    let seen = read_op!(store, load_select, {"from": "ada"}).unwrap();
    assert_eq!((&seen.waiting.ids[..], &seen.with_held.ids[..]), (&ids[1..3], &ids[..3]));

    assert_eq!(next(&store, &ada).await, Some(ids[1]));
    assign(&store, &ids[3..], Some("Ada")).await;
    let Selection { ids: chosen, versions } = seen.with_held;
    let request =
        json!({"from": "Ada", "to": "Bo", "held": true, "ids": chosen, "versions": versions});
    let Changed { changed, skipped } = long_op!(store, load_move, request).unwrap();
    assert_eq!((changed, skipped.len(), skipped[0].id), (2, 1, ids[1]));
    assert!(skipped[0].reason.contains("by Ada"), "{}", skipped[0].reason);
    for (id, owner) in ids.into_iter().zip(["Bo", "Ada", "Bo", "Ada"]) {
        assert_eq!(store.item(id).await.owner.unwrap(), owner);
    }
    long_op!(store, load_move, {"from": "Ada", "to": "Bo", "versions": [1]}).unwrap_err();
}

#[tokio::test]
async fn a_load_that_is_shared_with_a_robot_gives_it_only_waiting_items() {
    let store = Store::with(json!({})).await;
    let [_, ada, _] = team(&store).await;
    agent(&store, "Robot").await;
    let mut ids = Vec::new();
    for _ in 0..2 {
        ids.push(store.fail(&store.started(json!({})).await.1, "business").await.id);
    }
    for _ in 0..2 {
        ids.push(store.add(json!({})).await);
    }
    assign(&store, &ids, Some("Ada")).await;
    next(&store, &ada).await;
    let request = json!({"from": "Ada", "among": ["Robot", "Bo"], "held": true});
    assert_eq!(long_op!(store, load_move, request).unwrap().changed, 4);
    let loads = read_op!(store, load_list, {}).unwrap().loads;
    let loads: Vec<_> = loads.iter().map(|it| (it.held.len(), it.assigned, it.reviews)).collect();
    assert_eq!(loads, [(0, 0, 0), (1, 0, 2), (0, 0, 0), (0, 1, 0)]);
}

#[tokio::test]
async fn a_failure_that_is_resubmitted_does_not_return_to_one_whose_load_was_moved() {
    for to in [Some("Bo"), None] {
        let store = Store::with(json!({"stop_at_deadline": true})).await;
        let [_, _, bo] = team(&store).await;
        let id = store.add(json!({"deadline": store.after(60)})).await;
        assign(&store, &[id], Some("Ada")).await;
        store.pass(61);
        assert_eq!(store.item(id).await.status, Failed);
        assert_eq!(read_op!(store, load_list, {}).unwrap().loads[0].failures, 1);
        assert_eq!(long_op!(store, load_move, {"from": "Ada", "to": to}).unwrap().changed, 1);
        long_op!(store, item_resubmit, {"ids": [id]}).unwrap();
        let retry = next(&store, &bo).await.unwrap();
        assert_eq!(store.item(retry).await.owner.as_deref(), to);
        assert_eq!(store.faults().await, [""; 0]);
    }
}

#[tokio::test]
async fn an_item_that_is_handed_over_waits_for_its_new_holder_over_closed_days() {
    let mut store = Store::with(json!({})).await;
    let [_, ada, bo] = team(&store).await;
    let today = store.after(0).utc().date_naive();
    let holidays: Vec<_> = today.iter_days().take(6).map(|date| json!({"date": date})).collect();
    write_op!(store, calendar_set, {"holidays": holidays}).unwrap();
    let id = store.add(json!({})).await;
    next(&store, &ada).await;
    long_op!(store, item_hand_over, {"ids": [id], "to": "Bo"}).unwrap();
    store.actor = bo.clone();
    report!(store, heartbeat, {"lease": held(&store, &bo).await[0].lease}).unwrap();
    store.pass(4 * 86_400);
    assert_eq!(held(&store, &bo).await[0].item.status, InProgress);
    store.pass(6 * 86_400);
    assert_eq!(store.item(id).await.status, Abandoned);
}

#[tokio::test]
async fn a_worker_settles_the_failures_that_they_were_asked_about_and_no_others() {
    let mut store = Store::with(json!({})).await;
    let [_, ada, bo] = team(&store).await;
    let mut ids = Vec::new();
    for work_done in [true, false, false] {
        let lease = store.started(json!({})).await.1;
        let fail =
            json!({"lease": lease, "exception": "business", "reason": "x", "work_done": work_done});
        ids.push(report!(store, fail, fail).unwrap().id);
    }
    assign(&store, &ids, Some("Ada")).await;
    store.actor = bo;
    write_op!(store, review_answer, {"id": ids[1], "finding": "resubmit"}).unwrap_err();
    store.actor = ada;
    let answer = async |id: i64, finding: &str, note: Option<&str>| write_op!(store, review_answer, {"id": id, "finding": finding, "note": note});
    answer(ids[0], "work_on_it", None).await.unwrap_err();
    answer(ids[0], "give_back", None).await.unwrap_err();
    let given_back = answer(ids[0], "give_back", Some("Posted twice?")).await.unwrap();
    assert!(given_back.needs_attention() && given_back.reviewer.is_none());
    assert!(!answer(ids[1], "verify", Some("Cancelled")).await.unwrap().needs_attention());
    let retry = answer(ids[2], "work_on_it", None).await.unwrap();
    assert_eq!((retry.status, retry.owner.as_deref()), (New, Some("Ada")));
    answer(ids[2], "work_on_it", None).await.unwrap_err();
    assert_eq!(next(&store, &store.actor).await, Some(retry.id));
}
