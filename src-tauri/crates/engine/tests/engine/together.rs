//! Requests that share a commit have their reads and writes merged, and must not be able to tell.

use std::collections::HashMap;

use rand::prelude::*;
use serde_json::{Value, json};
use worktray_engine::*;

use crate::support::*;

const AWKWARD: &str = "a\0b \"c\" \\u0041 \\ \u{1F600} \u{2028}\n100.50";

#[derive(Clone)]
struct Request {
    operation: &'static str,
    /// A report names its lease by the item's id, since each store makes its own secrets.
    body: Value,
    from_newest: bool,
}

struct Side {
    store: Store,
    leases: HashMap<i64, String>,
}

impl Side {
    async fn with(settings: &Value) -> Self {
        let store = Store::with(settings.clone()).await;
        write_op!(store, queue_create, {"name": "R", "unique_reference": true}).unwrap();
        Self { store, leases: HashMap::new() }
    }

    fn submit(
        &self,
        request: &Request,
        says_what_for: bool,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let Request { operation, mut body, from_newest } = request.clone();
        let lease = body["lease"].as_i64().map(|id| self.leases[&id].clone());
        if let Some(lease) = &lease {
            body["lease"] = json!(lease);
        }
        let is_plain_claim = operation == "claim" && body["reference_prefix"].is_null();
        let queue = body["queue"].as_str().filter(|_| is_plain_claim).map(str::to_owned);
        let (body, world) = (body.to_string(), self.store.world.clone());
        let job = async move |tx: &mut Tx| {
            world.from_newest.store(from_newest, std::sync::atomic::Ordering::SeqCst);
            macro_rules! one_of {
                ($($name:ident)*) => {
                    match operation {
                        $(stringify!($name) => json!(tx.$name(parse_request(&body)?).await?),)*
                        _ => unreachable!(),
                    }
                };
            }
            Ok(one_of!(add add_bulk claim heartbeat complete fail hand_back abandon queue_update))
        };
        let Store { engine, actor, .. } = &self.store;
        match (lease, queue) {
            (Some(lease), _) if says_what_for => engine.write_to_report(actor, lease, job),
            (_, Some(queue)) if says_what_for => engine.write_to_claim(actor, &queue, job),
            _ => engine.write(actor, job),
        }
    }

    fn note(&mut self, reply: Result<Value>) -> Value {
        let reply = reply.unwrap_or_else(|error| json!(error));
        assert_ne!(reply["code"], "storage", "{reply}");
        if let Some(lease) = reply["lease"].as_str() {
            self.leases.insert(reply["item"]["id"].as_i64().unwrap(), lease.to_owned());
        }
        without_secrets(reply)
    }

    async fn one_by_one(&mut self, requests: &[Request]) -> Vec<Value> {
        let mut replies = Vec::new();
        for request in requests {
            replies.push(self.submit(request, false).await);
        }
        replies.into_iter().map(|reply| self.note(reply)).collect()
    }

    async fn in_one_commit(&mut self, requests: &[Request]) -> Vec<Value> {
        let gate = std::sync::Arc::new(tokio::sync::Barrier::new(2));
        let inside = gate.clone();
        let holding_up = self.store.engine.write(&self.store.actor, async move |_| {
            inside.wait().await;
            inside.wait().await;
            Ok(())
        });
        gate.wait().await;
        let replies: Vec<_> = requests.iter().map(|request| self.submit(request, true)).collect();
        gate.wait().await;
        holding_up.await.unwrap();
        let replies = futures_util::future::join_all(replies).await;
        replies.into_iter().map(|reply| self.note(reply)).collect()
    }

    async fn contents(&self) -> Value {
        let store = &self.store;
        assert_eq!(store.faults().await, [""; 0]);
        without_secrets(json!([
            read_op!(store, item_list, {"sort": "id", "limit": 1000}).unwrap(),
            read_op!(store, audit_list, {"limit": 1000}).unwrap(),
            read_op!(store, queue_list, {}).unwrap(),
        ]))
    }
}

fn without_secrets(value: Value) -> Value {
    let is_kept =
        |(name, _): &(String, Value)| !["key", "idempotency_key", "lease"].contains(&&**name);
    match value {
        Value::Array(values) => values.into_iter().map(without_secrets).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .filter(is_kept)
            .map(|(name, it)| (name, without_secrets(it)))
            .collect(),
        value => value,
    }
}

fn any_item(random: &mut StdRng, store: &Store) -> Value {
    let deadline = random.random_bool(0.3).then(|| store.after(random.random_range(0..3)));
    json!({
        "reference": format!("R{}", random.random_range(0..30)),
        "priority": (["low", "normal", "normal", "high"].choose(random)),
        "lock_key": ([None, None, Some("a"), Some("A"), Some("b")].choose(random)),
        "postpone": random.random_bool(0.1).then(|| store.after(40)),
        "deadline": deadline,
    })
}

fn any_request(random: &mut StdRng, side: &Side) -> Request {
    let queue = *["Q", "Q", "Q", "q ", "R", "Nowhere"].choose(random).unwrap();
    let mut held: Vec<_> = side.leases.keys().copied().collect();
    held.sort_unstable();
    let lease = held.choose(random).copied();
    let request_id = random.random_bool(0.1).then(|| random.random_range(0..20).to_string());
    let (operation, body) = match (random.random_range(0..24), lease) {
        (0..3, Some(lease)) => ("complete", json!({"lease": lease})),
        (3, Some(lease)) => {
            let further = [json!({"queue": "Q"}), json!({"queue": "R", "reference": "R1"})];
            ("complete", json!({"lease": lease, "items": further}))
        }
        (4..6, Some(lease)) => {
            ("fail", json!({"lease": lease, "exception": "application", "reason": "down"}))
        }
        (6, Some(lease)) => ("heartbeat", json!({"lease": lease, "progress": "half"})),
        (7, Some(lease)) => ("hand_back", json!({"lease": lease})),
        (8, Some(lease)) => ("abandon", json!({"lease": lease, "reason": "unsure"})),
        (9, _) => {
            let items = [any_item(random, &side.store), any_item(random, &side.store)];
            let strategy = ["independent", "all_or_nothing"].choose(random);
            ("add_bulk", json!({"queue": queue, "items": items, "strategy": strategy}))
        }
        (10, _) => {
            let mode = ["fifo", "lifo", "random"].choose(random);
            ("queue_update", json!({"queue": "Q", "changes": {"mode": mode}}))
        }
        (11, _) => ("claim", json!({"queue": queue, "reference_prefix": "r1"})),
        (12..17, _) => ("claim", json!({"queue": queue, "request_id": request_id})),
        _ => {
            let mut item = any_item(random, &side.store);
            (item["queue"], item["request_id"]) = (json!(queue), json!(request_id));
            ("add", item)
        }
    };
    Request { operation, body, from_newest: random.random() }
}

#[tokio::test]
async fn requests_in_one_commit_get_what_they_would_get_one_by_one() {
    let all_settings = [
        json!({"max_retries": 1}),
        json!({"urgent_first": false, "lock_by": "reference"}),
        json!({"max_retries": 1, "lock_timeout_minutes": 0}),
        json!({"lease_seconds": 60, "retry_abandoned": true, "max_retries": 2, "retry_keeps_place": true}),
    ];
    for (seed, settings) in all_settings.iter().enumerate() {
        let random = &mut StdRng::seed_from_u64(seed as u64);
        let (mut apart, mut together) = (Side::with(settings).await, Side::with(settings).await);
        for round in 0..12 {
            let mut requests: Vec<_> = (0..30).map(|_| any_request(random, &apart)).collect();
            // The order in which the writer takes them.
            requests.sort_by_key(|it| {
                it.operation != "claim" || it.body["reference_prefix"].is_string()
            });
            let expected = apart.one_by_one(&requests).await;
            for (index, reply) in together.in_one_commit(&requests).await.iter().enumerate() {
                let Request { operation, body, .. } = &requests[index];
                assert_eq!(
                    reply, &expected[index],
                    "seed {seed}, round {round}: {operation} {body}"
                );
            }
            [&apart, &together].iter().for_each(|side| side.store.pass(25));
        }
        assert!(together.leases.len() > 20, "seed {seed} hardly claimed");
        assert_eq!(together.contents().await, apart.contents().await, "seed {seed}");
    }
}

#[tokio::test]
async fn merged_writes_keep_every_character() {
    let mut side = Side::with(&json!({})).await;
    let request = |operation, body| Request { operation, body, from_newest: false };
    let add =
        request("add", json!({"queue": "Q", "progress": AWKWARD, "data": {AWKWARD: AWKWARD}}));
    side.in_one_commit(&[add.clone(), add]).await;
    side.in_one_commit(&vec![request("claim", json!({"queue": "Q"})); 2]).await;
    let fail =
        |id| request("fail", json!({"lease": id, "exception": "business", "reason": AWKWARD}));
    side.in_one_commit(&[fail(1), fail(2)]).await;
    for id in [1, 2] {
        let item = side.store.item(id).await;
        assert_eq!((item.progress.as_deref(), item.trouble()), (Some(AWKWARD), Some(AWKWARD)));
        assert_eq!(item.data.text(), json!({AWKWARD: AWKWARD}).to_string());
    }
}

#[tokio::test]
async fn a_refused_step_is_undone_whole_wherever_its_writes_have_got_to() {
    // A unique queue reads the store between writes, and the other leaves them all waiting.
    for queue in ["Q", "R"] {
        for refused in 0..3 {
            for (strategy, kept) in [("all_or_nothing", 0), ("independent", 2)] {
                let mut side = Side::with(&json!({})).await;
                let mut items = ["A", "B", "C"].map(|reference| json!({"reference": reference}));
                items[refused]["attachments"] = json!([{"name": "scan", "content": "not base64"}]);
                let request = |operation, body| Request { operation, body, from_newest: false };
                let add =
                    |reference| request("add", json!({"queue": queue, "reference": reference}));
                let bulk = request(
                    "add_bulk",
                    json!({"queue": queue, "items": items, "strategy": strategy}),
                );
                side.in_one_commit(&[add("before"), bulk, add(["A", "B", "C"][refused])]).await;
                assert_eq!(
                    side.contents().await[0]["total"],
                    kept + 2,
                    "{queue} {refused} {strategy}"
                );
            }
        }
    }
}

#[tokio::test]
async fn claims_find_the_items_that_were_not_read_ahead() {
    let mut side = Side::with(&json!({})).await;
    let request = |operation, body| Request { operation, body, from_newest: false };
    let add = |lock: &str| request("add", json!({"queue": "Q", "lock_key": lock}));
    let claim = request("claim", json!({"queue": "Q"}));
    side.in_one_commit(&[add("a"), add("a"), add("b")]).await;
    let behind_blocked = side.in_one_commit(&[claim.clone(), claim.clone()]).await;
    assert_eq!([&behind_blocked[0]["item"]["id"], &behind_blocked[1]["item"]["id"]], [1, 3]);

    let added_since = side.store.engine.write_to_claim(&side.store.actor, "Q", async |tx| {
        tx.add(Add { queue: Some("Q".into()), ..Add::default() }).await?;
        tx.claim(Claim { queue: "Q".into(), ..Claim::default() }).await
    });
    assert_eq!(added_since.await.unwrap().item.map(|item| item.id), Some(4));
}
