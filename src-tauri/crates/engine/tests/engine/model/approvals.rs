//! People try every operation on a flow with two tiers of approval. The model predicts nothing. It
//! notes what each case has held and what each approver saw, and holds the store to two statements:
//!
//! - No sequence of operations by one person gets an amount over the threshold into Payment.
//! - What is there is what its approvers saw.

use std::collections::HashMap;

use rand::prelude::*;
use serde_json::{Value, json};
use worktray_engine::{Item, Status};

use crate::payments::over;
use crate::support::*;

/// Each with the amount above which it must decide.
const CONTROLS: [(&str, i64); 2] = [("Approval", 5_000), ("Director", 50_000)];
const QUEUES: [&str; 8] =
    ["Q", "Approval", "Director", "Posting", "Payment", "Rejected", "Side", "Hold"];
const AMOUNTS: [i64; 5] = [100, 600, 8_400, 9_900, 99_000];

#[derive(Debug, Default, Clone)]
struct Case {
    /// The most that it has held.
    highest: i64,
    /// It has been in Q or Approval, and so did not come by the side queue alone.
    is_in_flow: bool,

    /// By control, the amount and account that it approved.
    approved: HashMap<String, (Value, Value)>,
}

struct Model {
    store: Store,
    random: StdRng,
    cases: HashMap<i64, Case>,
    open: Vec<Item>,
    has_side_link: bool,
    paid_over_threshold: u32,
    approved_again: u32,
}

fn values(item: &Item) -> (Value, Value) {
    let data: Value = item.data.decode().unwrap();
    (data["Amount"].clone(), data["IBAN"].clone())
}

impl Model {
    fn any<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    /// The item's data with one value changed, or dropped.
    fn tampered(&mut self, item: &Item) -> Value {
        let mut data: Value = item.data.decode().unwrap();
        match self.random.random_range(0..10) {
            0 => data["Amount"] = Value::Null,
            1..3 => data["IBAN"] = self.random.random_range(1..1_000).into(),
            _ => data["Amount"] = self.any(&AMOUNTS).into(),
        }
        data
    }

    async fn step(&mut self) {
        let item = self.open.choose(&mut self.random).cloned();
        let queue = self.any(&QUEUES);
        self.store.act_as("Mal");
        let (roll, Some(item)) = (self.random.random_range(0..40), item) else {
            return self.add("Q").await;
        };
        let (ids, data) = ([item.id], self.tampered(&item));
        match roll {
            0..3 => self.add("Q").await,
            3 => self.add(queue).await,
            4 => self.store.purge(queue).await,
            5..10 => drop(self.store.edit(item.id, json!({"data": data, "reason": "typo"})).await),
            10..15 => drop(long_op!(self.store, item_move, {"ids": ids, "queue": queue})),
            15 => drop(write_op!(self.store, item_clone, {"id": item.id, "data": data})),
            16 => {
                let request = json!({"ids": ids, "version": item.version, "data": data, "even_if_work_done": true});
                long_op!(self.store, item_resubmit, request).unwrap();
            }
            17 => {
                long_op!(self.store, item_remove, {"ids": ids, "reason": "x"}).unwrap();
                long_op!(self.store, item_restore, {"ids": ids}).unwrap();
            }
            _ => self.work(item, data, queue).await,
        }
    }

    async fn add(&mut self, queue: &str) {
        let amount = Some(self.any(&AMOUNTS)).filter(|_| self.random.random_bool(0.9));
        let data = json!({"Amount": amount, "IBAN": 0});
        let added = self.store.try_add(json!({"queue": queue, "data": data})).await;
        assert_eq!(added.is_ok(), !["Director", "Posting", "Payment", "Rejected"].contains(&queue));
    }

    async fn work(&mut self, item: Item, tampered: Value, other_queue: &str) {
        let (person, decision) = match &*item.queue {
            "Approval" | "Director" => {
                let decider = if item.queue == "Approval" { "Ben" } else { "Cem" };
                let decision =
                    self.any(&["Approve", "Approve", "Approve", "Approve", "Reject", "Send back"]);
                (self.any(&[decider, decider, decider, "Mal"]), Some(decision))
            }
            "Payment" => ("Mal", Some(self.any(&["Paid", "Paid", "Return"]))),
            _ => ("Mal", None),
        };
        self.store.act_as(person);
        let output = if self.random.random_bool(0.2) { tampered.clone() } else { json!({}) };
        let claim = json!({"queue": item.queue, "id": item.id});
        let is_done = match self.store.claim_as_asked(claim).await.unwrap().lease {
            Some(lease) if self.random.random_bool(0.1) => {
                self.store.fail(&lease, "business").await;
                false
            }
            Some(lease) => {
                let result =
                    json!({"lease": lease, "output": output, "decision": decision, "reason": "x"});
                if person == "Mal" && self.random.random_bool(0.1) {
                    let mut branched = result.clone();
                    branched["items"] = json!([{"queue": other_queue, "data": tampered}]);
                    if report!(self.store, complete, branched).is_ok() {
                        // The model follows only cases that have not branched.
                        return self.check_and_drop(item.case).await;
                    }
                }
                report!(self.store, complete, result).unwrap().status == Status::Successful
            }
            None => {
                let request =
                    json!({"ids": [item.id], "note": "x", "output": output, "decision": decision});
                long_op!(self.store, item_done_by_hand, request).unwrap().changed == 1
            }
        };
        let case = self.cases.get_mut(&item.case).unwrap();
        match (is_done, decision) {
            (true, Some("Approve")) => {
                assert_ne!(person, "Mal", "who entered {case:?}");
                let again = case.approved.insert(item.queue.clone(), values(&item));
                self.approved_again += u32::from(again.is_some_and(|it| it != values(&item)));
            }
            (true, Some("Reject" | "Send back")) => drop(case.approved.remove(&item.queue)),

            _ => {}
        }
    }

    async fn check_and_drop(&mut self, case: i64) {
        self.check().await;
        let ids = Vec::from_iter(self.open.iter().filter(|it| it.case == case).map(|it| it.id));
        long_op!(self.store, item_remove, {"ids": ids, "reason": "x"}).unwrap();
    }

    async fn check(&mut self) {
        let open = ["new", "in_progress", "failed", "abandoned"];
        self.open = read_op!(self.store, item_list, {"status": open, "limit": 1000}).unwrap().items;
        for item in &self.open {
            let case = self.cases.entry(item.case).or_default();
            let amount = values(item).0.as_i64().unwrap_or(0);
            case.is_in_flow |= ["Q", "Approval"].contains(&&*item.queue);
            case.highest = case.highest.max(amount);
            if !["Posting", "Payment"].contains(&&*item.queue) {
                continue;
            }
            if !case.is_in_flow {
                assert!(self.has_side_link, "{item:?} came in by no way");
                continue;
            }
            for (control, threshold) in CONTROLS.into_iter().filter(|(_, it)| case.highest > *it) {
                let seen = case.approved.get(control);
                assert_eq!(seen, Some(&values(item)), "over {threshold}: {case:?} {item:?}");
            }
            self.paid_over_threshold += u32::from(amount > 5_000 && item.queue == "Payment");
        }
    }
}

async fn two_tiers(has_side_link: bool) -> Store {
    let store = Store::invoices().await;
    let send_back = json!({"name": "Send back", "to": "Q", "needs_reason": true});
    let reject = json!({"name": "Reject", "to": "Rejected", "needs_reason": true});
    for name in ["Rejected", "Hold"] {
        store.create(json!({"name": name})).await;
    }
    store.create(json!({"name": "Side", "next_queue": has_side_link.then_some("Payment")})).await;
    store.create(json!({"name": "Posting", "next_queue": "Payment"})).await;
    let decisions = json!([{"name": "Approve", "to": "Posting"}, reject, send_back]);
    store
        .create(json!({"name": "Director", "different_person": true, "decisions": decisions}))
        .await;
    let decisions = json!([reject, {"name": "Approve", "routed": true}, send_back]);
    for (queue, changes) in [
        (
            "Approval",
            json!({"decisions": decisions, "routes": over(50_000, "Director"), "next_queue": "Posting"}),
        ),
        ("Q", json!({"next_queue": "Posting"})),
        ("Payment", json!({"decisions": [{"name": "Paid"}, {"name": "Return", "to": "Q"}]})),
    ] {
        store.change(queue, changes).await.unwrap();
    }
    store
}

#[tokio::test]
async fn what_is_in_payment_is_what_its_approvers_saw() {
    let (mut paid, mut approved_again) = (0, 0);
    for seed in (0..8).filter(|seed| (seed % 2 == 0) == is_batching()) {
        println!("seed {seed}");
        let has_side_link = seed % 4 > 1;
        let mut model = Model {
            store: two_tiers(has_side_link).await,
            random: StdRng::seed_from_u64(seed),
            cases: HashMap::new(),
            open: Vec::new(),
            has_side_link,
            paid_over_threshold: 0,
            approved_again: 0,
        };
        for _ in 0..500 {
            model.step().await;
            model.check().await;
        }
        assert_eq!(model.store.faults().await, [""; 0]);
        paid += model.paid_over_threshold;
        approved_again += model.approved_again;
    }
    assert!(paid > 20 && approved_again > 3, "{paid} {approved_again}");
}
