//! A person who is limited to one queue finds nothing of another, by any route.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use worktray_api::{Call, Door, OPERATIONS};
use worktray_engine::{Actor, Credentials, Result, Role};

use crate::support::*;

struct Limited<'a> {
    call: Call,
    desk: &'a Desk,
    accepted: BTreeSet<&'static str>,
}

impl Limited<'_> {
    /// Neither the answer nor the file that it wrote may show anything hidden.
    async fn try_ask(&mut self, operation: &'static str, request: &Value) -> Result<Value> {
        let reply = self.call.send(operation, &request.to_string()).await;
        self.accepted.extend(reply.is_ok().then_some(operation));
        let text = reply.as_ref().map_or_else(|error| error.message.as_str(), |reply| reply.text());
        let text = text.to_owned()
            + &std::fs::read_to_string(self.desk.path("out.csv")).unwrap_or_default();
        // An upload's file name stays with the item that was moved out of it.
        let text = text.replace("hidden.csv, line 5", "").replace(r#""hidden":"#, "");
        let shows = ["hidden", "Hidden", "\"blocked_by\":7"].map(|secret| text.contains(secret));
        assert_eq!(shows, [false; 3], "{operation} {request}: {text}");
        reply?.decode()
    }

    async fn ask(&mut self, operation: &'static str, request: Value) -> Value {
        self.try_ask(operation, &request)
            .await
            .unwrap_or_else(|error| panic!("{operation}: {error}"))
    }

    /// A sound request for each operation that the sweep over the other queue has none for.
    async fn work_in_own_queue(&mut self) {
        let (own, out) = (json!({"queue": "Q"}), self.desk.path("out.csv"));
        let sheet = self.desk.file("own.csv", "Reference,Priority\nown,Low\nbad,Never\n");
        let schema = self.desk.file("schema.json", r#"{"type": "object"}"#);
        let period = json!({"from": "2020-01-01T00:00:00Z", "to": "2999-01-01T00:00:00Z"});
        let in_own = |more| merged(own.clone(), more);
        for (operation, request) in [
            ("queue_update", in_own(json!({"changes": {"description": "ours"}}))),
            ("chart", in_own(json!({"period": "day"}))),
            ("chart_save", json!({"chart": in_own(json!({"period": "day"})), "file": out})),
            ("report_save", json!({"report": period, "file": out})),
            ("add_bulk", in_own(json!({"items": [{}]}))),
            ("upload_preview", in_own(json!({"file": sheet}))),
            ("upload", in_own(json!({"file": sheet, "save_layout": "L"}))),
            ("layout_remove", in_own(json!({"name": "L"}))),
            ("upload_get", json!({"id": 2})),
            ("upload_rejects", json!({"id": 2, "file": out})),
            ("upload_results", json!({"id": 2, "file": out})),
            ("upload_withdraw", json!({"id": 2})),
            ("schema_read", json!({"file": schema})),
            ("schema_draft", json!({"file": sheet})),
            ("schema_build", json!({"fields": []})),
            ("schema_fields", json!({"schema": {}})),
            ("schema_check", json!({"schema": {}, "value": {}})),
            ("schema_fit", in_own(json!({"schema": {}}))),
            (
                "fields_make",
                in_own(json!({"file": self.desk.file("wide.csv", "Reference,Note\nr,x\n")})),
            ),
            ("fields_convert", in_own(json!({"field": "Note"}))),
            ("number_read", json!({"texts": ["1"]})),
            ("queue_update", in_own(json!({"changes": {"specific_schema": null}}))),
            ("view_save", json!({"name": "Ours", "shared": true, "filter": own})),
            ("view_get", json!({"id": 2})),
            ("view_remove", json!({"id": 2})),
            (
                "password_change",
                json!({"current": "plum kettle orbit", "password": "walnut ferry cactus"}),
            ),
        ] {
            self.ask(operation, request).await;
        }
        for operation in [
            "queue_get",
            "queue_pause",
            "queue_resume",
            "sla_status",
            "forecast",
            "add",
            "claim",
            "next_up",
            "upload_list",
            "layout_list",
            "field_list",
        ] {
            self.ask(operation, own.clone()).await;
        }
        for (operation, more) in [
            ("heartbeat", json!({})),
            ("draft_save", json!({"draft": "x"})),
            ("set_log", json!({"text": "x"})),
            ("attach", json!({"name": "x", "content": ""})),
            ("detach", json!({"name": "x"})),
            ("fail", json!({"exception": "business", "reason": "x"})),
            ("postpone", json!({"until": "2999-01-01T00:00:00Z"})),
            ("hand_back", json!({})),
            ("abandon", json!({"reason": "x"})),
        ] {
            let claimed = self.ask("add_and_start", own.clone()).await;
            self.ask("lease_get", json!({"id": claimed["item"]["id"]})).await;
            self.ask(operation, merged(json!({"lease": claimed["lease"]}), more)).await;
        }
        self.ask("queue_update", in_own(json!({"changes": {"pause_after_failures": 1}}))).await;
        let lease = self.ask("add_and_start", own.clone()).await["lease"].clone();
        self.ask("fail", json!({"lease": lease, "exception": "application", "reason": "x"})).await;
        self.ask("queue_trial", own.clone()).await;
        self.ask("queue_resume", own.clone()).await;
        self.ask("held_list", json!({})).await;
        let held = self.ask("add_and_start", own.clone()).await["item"]["id"].clone();
        self.ask("item_take_back", json!({"ids": [held]})).await;
        self.ask("item_assign", json!({"ids": [held], "to": "ada"})).await;
        self.ask("load_select", json!({"from": "ada"})).await;
        self.try_ask("load_select", &json!({"from": "boss"})).await.unwrap_err();
        self.ask("review_answer", json!({"id": held, "finding": "resubmit"})).await;
        self.ask("attachment_get", json!({"id": 2})).await;
        self.ask("attachment_save", json!({"id": 2, "file": out})).await;
        let id = self.ask("add", own.clone()).await["id"].clone();
        self.ask("item_comment", json!({"id": id, "text": "x"})).await;
        self.ask("item_edit_preview", json!({"id": id, "data": {}})).await;
        self.ask("item_edit", json!({"id": id, "version": 1, "priority": "low"})).await;
    }
}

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
    desk.ask("view_save", json!({"name": "hidden", "shared": true, "filter": {"queue": "Hidden"}}))
        .await;
    desk.ask("queue_update", json!({"queue": "Hidden", "changes": {"next_queue": null}})).await;
    desk.ask("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Hidden"}})).await;
    let routes = json!([{"when": [{"field": "x", "op": "empty"}], "to": "Hidden"}]);
    desk.ask("queue_update", json!({"queue": "Q", "changes": {"routes": routes}})).await;
    crate::watched::problem_file(&desk, "Hidden", "hidden").await;
    crate::watched::problem_file(&desk, "Q", "ours").await;
    desk.ask(
        "person_add",
        json!({"name": "boss", "role": "admin", "password": "plum kettle orbit"}),
    )
    .await;
    desk.ask(
        "person_add",
        json!({"name": "ada", "role": "manager", "queues": ["Q"], "password": "plum kettle orbit"}),
    )
    .await;

    let engine = &desk.call.engine;
    let account = engine
        .sign_in(Credentials { name: "Ada".into(), password: "plum kettle orbit".into() })
        .await
        .unwrap();
    let actor = engine.window_actor(Some(account), Actor::worktray()).await.unwrap();
    let mut ada =
        Limited { call: Call::new(engine.clone(), actor), desk: &desk, accepted: BTreeSet::new() };
    let snapshot = async || {
        let mut page = desk.ask("item_list", json!({"queue": "Hidden"})).await;
        // Where a case is now follows the work in the other queue.
        page["items"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|item| item["now_at"] = json!([]));
        (page, desk.ask("queue_get", json!({"queue": "Hidden"})).await)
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
        json!({"ids": ids, "to": "ada"}),
        json!({"from": "boss"}),
        json!({"from": "boss", "to": "ada", "held": true}),
        json!({"ids": ids, "queue": "Q"}),
        json!({"ids": ids, "revision": "verified"}),
        json!({"ids": ids, "priority": "low"}),
        json!({"ids": [8], "queue": "HIDDEN"}),
        json!({"filter": {}, "format": "csv", "file": out}),
        json!({"filter": {}, "file": out}),
        json!({"id": 1, "file": out}),
        json!({"filter": {}, "fields": ["Note"]}),
        json!({"sum": "Note", "by": "Note"}),
        json!({"where": [{"field": "note", "op": "contains", "value": "d"}], "sort_field": "note"}),
        json!({"id": 1, "name": "taken over", "filter": {"queue": "Q"}}),
    ];
    for queue_id in [1, 2] {
        let period = json!({"queue_id": queue_id, "from": "2020-01-01T00:00:00Z", "to": "2999-01-01T00:00:00Z"});
        requests.extend([
            json!({"figure": merged(period.clone(), json!({"name": "received"}))}),
            period,
        ]);
    }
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

    for operation in OPERATIONS {
        for request in &requests {
            let _ = ada.try_ask(operation.name, request).await;
        }
    }
    ada.work_in_own_queue().await;
    assert_eq!(snapshot().await, before);
    assert!(
        ada.ask("item_list", json!({})).await.to_string().contains("Passed on from another queue")
    );

    // These change the other queue, as its link says, or need an end to the work in this one.
    let lease = ada.ask("add_and_start", json!({"queue": "Q"})).await["lease"].clone();
    ada.ask("complete", json!({"lease": lease})).await;
    let ids = ada.ask("item_select", json!({"status": ["in_progress"]})).await;
    ada.ask("item_take_back", ids).await;
    ada.ask("queue_delete", json!({"queue": "Q"})).await;
    ada.ask("queue_restore", json!({"id": 1})).await;

    // An operation that only ever refused would prove nothing.
    let makes_a_queue = |name| ["queue_create", "sample_create"].contains(&name);
    let allowed =
        OPERATIONS.iter().filter(|it| it.right <= Role::Manager && !makes_a_queue(it.name));
    let allowed: BTreeSet<_> = allowed.map(|operation| operation.name).collect();
    assert_eq!(allowed.symmetric_difference(&ada.accepted).collect::<Vec<_>>(), [&""; 0]);
}
