//! A person who is limited to one queue finds nothing of another, by any route.

use serde_json::json;
use worktray_api::{Call, Door, OPERATIONS};
use worktray_engine::{Actor, Credentials};

use crate::support::*;

#[tokio::test]
async fn no_operation_shows_or_changes_anything_of_another_queue() {
    // Everything in the other queue is marked "hidden", and it is tied to Q in every way there is.
    let desk = Desk::with(json!({})).await;
    desk.ask(
        "queue_create",
        json!({"name": "Hidden", "description": "hidden", "next_queue": "Q", "sla_minutes": 1}),
    )
    .await;
    let file = desk.file(
        "hidden.csv",
        "Reference,Note\nshared,x\nhidden-1,hidden\nhidden-2,hidden\nmoved,x\nhidden-3,hidden\n",
    );
    desk.ask("upload", json!({"queue": "Hidden", "file": file})).await;
    let claim = async || desk.ask("claim", json!({"queue": "Hidden"})).await["lease"].clone();
    desk.ask("complete", json!({"lease": claim().await})).await;
    desk.ask("fail", json!({"lease": claim().await, "exception": "business", "reason": "hidden"}))
        .await;
    let lease = desk
        .ask("add_and_start", json!({"queue": "Hidden", "reference": "hidden-4", "lock_key": "k"}))
        .await["lease"]
        .clone();
    desk.ask("attach", json!({"lease": lease, "name": "hidden.png", "content": ""})).await;
    desk.ask("item_move", json!({"ids": [4], "queue": "Q"})).await;
    desk.ask("add", json!({"queue": "Q", "lock_key": "k"})).await;
    desk.ask("queue_update", json!({"queue": "Hidden", "changes": {"next_queue": null}})).await;
    desk.ask("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Hidden"}})).await;
    desk.ask("person_add", json!({"name": "boss", "role": "admin", "password": "long enough"}))
        .await;
    desk.ask(
        "person_add",
        json!({"name": "ada", "role": "manager", "queues": ["Q"], "password": "long enough"}),
    )
    .await;

    let engine = &desk.call.engine;
    let account = engine
        .sign_in(Credentials { name: "Ada".into(), password: "long enough".into() })
        .await
        .unwrap();
    let ada = Call::new(
        engine.clone(),
        engine.window_actor(Some(account), Actor::worktray()).await.unwrap(),
    );
    let snapshot = async || {
        (
            desk.ask("item_list", json!({"queue": "Hidden"})).await,
            desk.ask("queue_get", json!({"queue": "Hidden"})).await,
        )
    };
    let before = snapshot().await;

    let (ids, out) = (json!([1, 2, 3, 5, 7]), desk.path("out.csv"));
    let mut requests = vec![
        json!({}),
        json!({"deleted": true}),
        json!({"search": "hidden"}),
        json!({"needs_attention": true}),
        json!({"upload": 1}),
        json!({"condition": {"all": []}, "limit": 99}),
        json!({"from": "2020-01-01T00:00:00Z", "to": "2999-01-01T00:00:00Z"}),
        json!({"period": "day"}),
        json!({"lease": lease}),
        json!({"lease": lease, "reason": "x"}),
        json!({"lease": lease, "text": "x"}),
        json!({"ids": ids}),
        json!({"ids": ids, "reason": "x"}),
        json!({"ids": ids, "note": "x"}),
        json!({"ids": ids, "queue": "Q"}),
        json!({"ids": ids, "revision": "verified"}),
        json!({"ids": ids, "priority": "low"}),
        json!({"ids": [8], "queue": "HIDDEN"}),
        json!({"filter": {}, "format": "csv", "file": out}),
        json!({"filter": {}, "file": out}),
        json!({"id": 1, "file": out}),
    ];
    for more in [
        json!({}),
        json!({"period": "day"}),
        json!({"changes": {"paused": true}}),
        json!({"items": [{}]}),
        json!({"schema": {}}),
    ] {
        requests.push(merged(json!({"queue": "HIDDEN"}), more));
    }
    requests.extend([2, 3].into_iter().flat_map(|id| {
        [json!({"id": id, "text": "x"}), json!({"id": id, "version": 1, "priority": "low"})]
    }));
    requests.extend((1..=8).map(|id| json!({"id": id})));

    let mut answered = 0;
    for operation in OPERATIONS {
        for request in &requests {
            let reply = ada.send(operation.name, &request.to_string()).await;
            answered += usize::from(reply.is_ok());
            let text = reply.map_or_else(|error| error.message, |reply| reply.text().to_owned());
            let text = text + &std::fs::read_to_string(&out).unwrap_or_default();
            // An upload's file name stays with the item that was moved out of it.
            let text = text.replace("hidden.csv, line 5", "");
            assert!(
                !text.contains("hidden")
                    && !text.contains("Hidden")
                    && !text.contains("\"blocked_by\":7"),
                "{} {request}: {text}",
                operation.name
            );
        }
    }
    assert!(answered > 40, "{answered}");
    assert_eq!(snapshot().await, before);
    assert!(
        ada.send("item_list", "{}").await.unwrap().text().contains("Passed on from another queue")
    );
}
