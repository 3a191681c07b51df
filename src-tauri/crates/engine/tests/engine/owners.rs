//! Assigned items: who gets them, and what becomes of their owner.

use std::time::Duration;

use futures_util::FutureExt;
use rand::prelude::*;
use serde_json::{Value, json};
use worktray_engine::*;

use crate::support::*;

pub async fn agent(store: &Store, name: &str) -> Actor {
    Actor::bearing(&write_op!(store, agent_create, {"name": name, "role": "worker"}).unwrap().token)
}

pub async fn take(store: &Store, actor: &Actor, mut request: Value) -> Option<(i64, String)> {
    request["queue"] = json!("Q");
    let request = parse_request(&request.to_string()).unwrap();
    let claimed = store.engine.claim(actor, &request, || false).await.unwrap();
    claimed.item.map(|item| item.id).zip(claimed.lease)
}

pub async fn next(store: &Store, actor: &Actor) -> Option<i64> {
    take(store, actor, json!({})).await.map(|(id, _)| id)
}

pub async fn assign(store: &Store, ids: &[i64], to: Option<&str>) {
    let outcome = long_op!(store, item_assign, {"ids": ids, "to": to}).unwrap();
    assert_eq!(outcome.changed, ids.len(), "{outcome:?}");
}

async fn owners(store: &Store) -> Vec<String> {
    store.items().await.into_iter().map(|item| item.owner.unwrap_or_default()).collect()
}

#[tokio::test]
async fn an_assigned_item_goes_only_to_its_owner_and_before_the_rest() {
    let store = Store::with(json!({})).await;
    let (ada, bo) = (agent(&store, "Ada").await, agent(&store, "Bo").await);
    let free = store.add(json!({"priority": "high"})).await;
    let own = store.add(json!({"priority": "low", "reference": "R", "data": {"n": 1}})).await;
    assign(&store, &[own], Some(" ada")).await;
    let listed = read_op!(store, next_up, {"queue": "Q", "limit": 1}).unwrap().items;
    assert_eq!((listed[0].id, listed[0].owner.as_deref()), (own, Some("Ada")));
    for (filter, id) in [(json!({"owner": "ADA"}), own), (json!({"assigned": false}), free)] {
        assert_eq!(read_op!(store, item_select, filter).unwrap().ids, [id]);
    }
    for request in [
        json!({"id": own}),
        json!({"reference": "r"}),
        json!({"reference_prefix": "r"}),
        json!({"where": [{"field": "n", "op": "equals", "value": 1}]}),
    ] {
        assert_eq!(take(&store, &bo, request.clone()).await, None, "{request}");
        assert_eq!(take(&store, &store.actor, request.clone()).await, None, "{request}");
        let (id, lease) = take(&store, &ada, request).await.unwrap();
        assert_eq!(id, own);
        report!(store, hand_back, {"lease": lease}).unwrap();
    }
    assert_eq!(next(&store, &Actor::named("ada")).await, Some(own), "the command line, as Ada");
    assert_eq!(next(&store, &ada).await, Some(free));
    let event = &store.events(own).await[1];
    assert_eq!(event.after.as_ref().unwrap().text(), r#"{"owner":"Ada"}"#);
}

#[tokio::test]
async fn sharing_is_even_among_those_who_may_have_the_items() {
    let store = Store::with(json!({})).await;
    write_op!(store, queue_create, {"name": "R"}).unwrap();
    write_op!(store, agent_create, {"name": "Cy", "role": "worker", "queues": ["R"]}).unwrap();
    write_op!(store, agent_create, {"name": "Di", "role": "viewer"}).unwrap();
    let _ = (agent(&store, "Ada").await, agent(&store, "Bo").await);
    let mut ids = vec![store.started(json!({})).await.0];
    for _ in 0..5 {
        ids.push(store.add(json!({})).await);
    }
    for _ in 0..2 {
        let shared =
            long_op!(store, item_assign, {"ids": ids, "among": ["Ada", "Cy", "Bo", "ada"]});
        assert_eq!(shared.unwrap().skipped.len(), 1);
        assert_eq!(owners(&store).await, ["", "Ada", "Bo", "Ada", "Bo", "Ada"]);
    }
    assert_eq!(long_op!(store, item_assign, {"ids": ids, "to": "Cy"}).unwrap().changed, 0);
    for request in [
        json!({"ids": ids}),
        json!({"ids": ids, "among": []}),
        json!({"ids": ids, "to": "Di"}),
        json!({"ids": ids, "to": "Nobody"}),
    ] {
        assert_eq!(long_op!(store, item_assign, request).unwrap_err().field.unwrap(), "to");
    }
}

#[tokio::test]
async fn the_owner_follows_an_item_through_its_tries_and_not_into_another_queue() {
    let store = Store::with(json!({"max_retries": 1})).await;
    write_op!(store, queue_create, {"name": "R"}).unwrap();
    long_op!(store, queue_update, {"queue": "Q", "changes": {"next_queue": "R"}}).unwrap();
    let ada = agent(&store, "Ada").await;
    let (id, moved) = (store.add(json!({})).await, store.add(json!({})).await);
    assign(&store, &[id, moved], Some("Ada")).await;
    long_op!(store, item_move, {"ids": [moved], "queue": "R"}).unwrap();
    let lease = async || take(&store, &ada, json!({})).await.unwrap().1;
    report!(store, postpone, {"lease": lease().await, "until": store.after(5)}).unwrap();
    store.pass(5);
    assert_eq!(store.claim().await, None);
    store.fail(&lease().await, "application").await;
    assert_eq!(store.claim().await, None);
    let failed = store.fail(&lease().await, "business").await;
    long_op!(store, item_resubmit, {"ids": [failed.id]}).unwrap();
    assert_eq!(store.claim().await, None);
    report!(store, complete, {"lease": lease().await}).unwrap();
    assert_eq!(write_op!(store, item_clone, {"id": id}).unwrap().owner, None);
    assert!(store.claim_from("R").await.is_some() && store.claim_from("R").await.is_some());
}

#[tokio::test]
async fn work_is_freed_when_its_owner_can_no_longer_do_it() {
    for loss in ["removed", "role", "queue"] {
        let store = Store::with(json!({})).await;
        write_op!(store, queue_create, {"name": "R"}).unwrap();
        let ada = agent(&store, "Ada").await;
        let failed = store.fail(&store.started(json!({})).await.1, "business").await.id;
        write_op!(store, add_bulk, {"queue": "Q", "items": vec![json!({}); 120]}).unwrap();
        let ids = read_op!(store, item_select, {}).unwrap().ids;
        assign(&store, &ids, Some("Ada")).await;
        let (held, lease) = take(&store, &ada, json!({})).await.unwrap();
        long_op!(store, item_remove, {"ids": [ids[2]], "reason": "x"}).unwrap();
        match loss {
            "removed" => write_op!(store, agent_revoke, {"name": "Ada"}),
            "role" => write_op!(store, agent_update, {"name": "Ada", "role": "viewer"}),
            _ => write_op!(store, agent_update, {"name": "Ada", "role": "worker", "queues": ["R"]}),
        }
        .unwrap();
        if loss == "removed" {
            agent(&store, "Ada").await;
        }
        assert_eq!(store.item(failed).await.revision, Revision::None);
        report!(store, hand_back, {"lease": lease}).unwrap();
        long_op!(store, item_restore, {"ids": [ids[2]]}).unwrap();
        assert_eq!(owners(&store).await, [""; 121], "{loss}");
        let reason = store.events(held).await.pop().unwrap().reason;
        assert_eq!(reason.as_deref(), Some("Ada may no longer work this queue."));
    }
}

#[tokio::test]
async fn an_assignment_wakes_its_owner_and_nobody_else() {
    let store = Store::with(json!({})).await;
    let (ada, bo) = (agent(&store, "Ada").await, agent(&store, "Bo").await);
    let id = store.add(json!({"postpone": store.after(5)})).await;
    let claim = Claim { queue: "Q".into(), ..Claim::default() };
    let [for_bo, for_ada] = [(); 2].map(|()| store.engine.wait_to_claim(&claim));
    for (actor, waiting) in [(&bo, &for_bo), (&ada, &for_ada)] {
        let claimed = store.engine.claim_in_line(actor, &claim, Some(waiting), || false).await;
        assert_eq!(claimed.unwrap().item, None);
    }
    assign(&store, &[id], Some("Ada")).await;
    store.pass(5);
    tokio::time::timeout(Duration::from_secs(60), for_ada.turn()).await.unwrap();
    assert_eq!(for_bo.turn().now_or_never(), None);
}

#[tokio::test]
async fn a_trigger_starts_nothing_for_the_items_of_others() {
    for how in [
        json!({"kind": "per_item", "at_once": 1}),
        json!({"kind": "start_robots", "minimum": 1, "items_per_robot": 1, "maximum": 1}),
    ] {
        let store = Store::with(json!({})).await;
        let _ = (agent(&store, "Ada").await, agent(&store, "Robot").await);
        let target = json!({"kind": "url", "url": "http://127.0.0.1/never-called"});
        let target = if how["kind"] == "per_item" {
            target
        } else {
            json!({"kind": "program", "command": "never-run"})
        };
        write_op!(store, process_create, {"name": "Ada", "agent": "Robot", "target": target})
            .unwrap();
        write_op!(store, trigger_set, {"queue": "Q", "process": "Ada", "how": how}).unwrap();
        let id = store.add(json!({})).await;
        for (owner, count) in [("Ada", 0), ("Robot", 1)] {
            assign(&store, &[id], Some(owner)).await;
            let view = store.engine.read(&store.actor).await;
            assert_eq!(view.unwrap().queues_with_work_to_run().await.unwrap().len(), count);
            let started = store.engine.write(&store.actor, async |tx| tx.start_runs(1, true).await);
            assert_eq!(started.await.unwrap().len(), count, "{how} for {owner}");
        }
    }
}

/// Each claim must get what a plain reading of the rules gives, through locks, postponements,
/// conditions and changes of owner.
#[tokio::test]
async fn claims_follow_the_rules_through_any_mix_of_owners_locks_and_conditions() {
    const NAMES: [&str; 3] = ["Ada", "Bo", "Cy"];
    for (seed, mode) in [(1, "fifo"), (2, "lifo")] {
        let store = Store::with(json!({"mode": mode, "lease_seconds": 86_400})).await;
        let mut random = StdRng::seed_from_u64(seed);
        let mut actors = Vec::new();
        for name in NAMES {
            actors.push(agent(&store, name).await);
        }
        let (mut leases, mut taken) = (Vec::new(), 0);
        for step in 0..350 {
            let mut waiting = read_op!(store, item_list, {"status": ["new"]}).unwrap().items;
            let (company, who) = (random.random_range(0..3), random.random_range(0..3));
            match (random.random_range(0..12), waiting.choose(&mut random).cloned()) {
                (0..3, _) => {
                    let lock = [None, Some("a"), Some("a"), Some("b")][random.random_range(0..4)];
                    let priority = ["high", "normal"][random.random_range(0..2)];
                    let postpone = random.random_bool(0.2).then(|| store.after(20));
                    let data = json!({"Company": company});
                    let item = json!({"lock_key": lock, "priority": priority, "postpone": postpone, "data": data});
                    store.add(item).await;
                }
                (3..5, Some(item)) => {
                    assign(&store, &[item.id], random.random_bool(0.8).then_some(NAMES[who])).await;
                }
                (5, Some(Item { id, version, .. })) => {
                    let edit = json!({"id": id, "version": version, "data": {"Company": company}});
                    write_op!(store, item_edit, edit).unwrap();
                }
                (6..8, _) if !leases.is_empty() => {
                    let lease: String = leases.swap_remove(random.random_range(0..leases.len()));
                    match random.random_bool(0.5) {
                        true => report!(store, complete, {"lease": lease}).unwrap(),
                        false => report!(store, hand_back, {"lease": lease}).unwrap(),
                    };
                }
                _ => {
                    let wanted = random.random_bool(0.5).then_some(company);
                    waiting.retain(|it| {
                        !it.blocked
                            && it.postpone <= Some(store.after(0))
                            && it.owner.as_deref().is_none_or(|owner| owner == NAMES[who])
                            && wanted
                                .is_none_or(|n| it.data.text() == format!(r#"{{"Company":{n}}}"#))
                    });
                    let age = |it: &Item| if mode == "lifo" { -it.id } else { it.id };
                    waiting.sort_by_key(|it| (it.owner.is_none(), it.priority as i32, age(it)));
                    let conditions =
                        wanted.map(|n| json!([{"field": "company", "op": "equals", "value": n}]));
                    let got = take(&store, &actors[who], json!({"where": conditions})).await;
                    let expected = waiting.first().map(|it| it.id);
                    assert_eq!(got.as_ref().map(|it| it.0), expected, "seed {seed}, step {step}");
                    taken += usize::from(got.is_some());
                    leases.extend(got.map(|(_, lease)| lease));
                }
            }
            store.pass(1);
        }
        assert!(taken > 40, "{taken}");
        assert_eq!(store.faults().await, [""; 0]);
    }
}

#[tokio::test]
async fn claims_that_share_a_commit_each_get_their_own() {
    let store = Store::with(json!({})).await;
    let (ada, bo) = (agent(&store, "Ada").await, agent(&store, "Bo").await);
    for _ in 0..10 {
        let mut ids = [0; 3];
        for id in &mut ids {
            *id = store.add(json!({})).await;
        }
        assign(&store, &ids[..1], Some("Bo")).await;
        assign(&store, &ids[2..], Some("Ada")).await;
        let got = tokio::join!(next(&store, &store.actor), next(&store, &ada), next(&store, &bo));
        assert_eq!(got, (Some(ids[1]), Some(ids[2]), Some(ids[0])));
    }
}

#[tokio::test]
async fn a_new_agent_does_not_hold_the_items_of_a_revoked_one_of_its_name() {
    let store = Store::with(json!({})).await;
    store.add(json!({})).await;
    next(&store, &agent(&store, "Ada").await).await.unwrap();
    write_op!(store, agent_revoke, {"name": "Ada"}).unwrap();
    agent(&store, "Ada").await;
    let agents = store.engine.read(&store.actor).await.unwrap().agents().await.unwrap().accounts;
    let holding = agents.iter().map(|it| (it.revoked.is_some(), it.holding.len()));
    assert_eq!(Vec::from_iter(holding), [(false, 0), (true, 1)]);
}
