//! Random people work cases through a flow. After each step every case is in exactly one place,
//! or has ended, and none has been approved by one of its makers.

use std::collections::BTreeMap;

use rand::prelude::*;
use serde_json::{Value, json};
use worktray_engine::{Item, Status};

use crate::support::*;

const PEOPLE: [&str; 5] = ["Anna", "Ben", "Cem", "Dora", "Emil"];
const DECISIONS: [(&str, Option<&str>); 3] =
    [("Approve", Some("Payment")), ("Reject", None), ("Send back", Some("Q"))];

#[derive(Debug, Clone)]
struct Case {
    queue: &'static str,
    status: Status,
    amount: Option<u32>,
    iban: u32,
    /// In Approval.
    has_been_there: bool,
    /// Who has added, edited or worked it, and whether that was only in Approval.
    hands: Vec<(&'static str, bool)>,
}

impl Case {
    fn bars(&self, person: &str) -> bool {
        self.queue == "Approval" && self.hands.iter().any(|(name, _)| *name == person)
    }

    fn bars_edit(&self, person: &str) -> bool {
        self.queue == "Approval" && self.hands.contains(&(person, false))
    }

    fn needs_approval(&self) -> bool {
        self.has_been_there || self.amount.is_none_or(|it| it > 20)
    }

    fn data(&self) -> Value {
        json!({"Amount": self.amount, "IBAN": self.iban})
    }

    /// Where a success takes it. The outer None is a result that cannot be used.
    fn way_on(&self, decision: Option<usize>, tampers: bool) -> Option<Option<&'static str>> {
        match (self.queue, decision) {
            _ if tampers => None,
            ("Approval", decision) => decision.map(|place| DECISIONS[place].1),
            (_, Some(_)) => None,
            ("Q", _) => self
                .amount
                .map(|_| Some(if self.needs_approval() { "Approval" } else { "Payment" })),
            _ => Some(None),
        }
    }
}

struct Model {
    store: Store,
    random: StdRng,
    /// Those that have not ended.
    cases: BTreeMap<i64, Case>,
    open: Vec<Item>,
    approved: u32,
    barred: u32,
}

impl Model {
    async fn step(&mut self) {
        let person = *PEOPLE.choose(&mut self.random).unwrap();
        self.store.act_as(person);
        let item = self.open.choose(&mut self.random).cloned();
        match (self.random.random_range(0..40), item) {
            (0..5, _) | (_, None) => self.add(person).await,
            (5, _) => self.store.purge(["Q", "Approval"].choose(&mut self.random).unwrap()).await,
            (6..24, Some(item)) => self.work(person, self.cases[&item.case].queue).await,
            (_, Some(item)) => self.intervene(person, item).await,
        }
    }

    async fn add(&mut self, person: &'static str) {
        let amount = self.random.random_bool(0.9).then(|| self.random.random_range(0..100));
        let case = Case {
            queue: "Q",
            status: Status::New,
            amount,
            iban: 0,
            has_been_there: false,
            hands: vec![(person, false)],
        };
        self.cases.insert(self.store.add(json!({"data": case.data()})).await, case);
    }

    /// A decision, whether the output changes the IBAN, and the two as a request.
    fn some_result(&mut self, queue: &str) -> (Option<usize>, bool, Value) {
        let decides = self.random.random_bool(if queue == "Approval" { 0.9 } else { 0.05 });
        let decision = decides.then(|| *[0, 0, 1, 2].choose(&mut self.random).unwrap());
        let tampers = self.random.random_bool(0.1);
        let output = if tampers { json!({"iban": "other"}) } else { json!({}) };
        (
            decision,
            tampers,
            json!({"decision": decision.map(|it| DECISIONS[it].0), "output": output}),
        )
    }

    fn succeed(&mut self, id: i64, person: &'static str, to: Option<&'static str>) {
        let mut case = self.cases.remove(&id).unwrap();
        assert!(!case.bars(person), "{person} decided on {case:?}");
        self.approved += u32::from(case.queue == "Approval" && to == Some("Payment"));
        case.hands.extend((case.queue != "Approval").then_some((person, false)));
        case.has_been_there |= to == Some("Approval");
        self.cases.extend(to.map(|queue| (id, Case { queue, status: Status::New, ..case })));
    }

    async fn work(&mut self, person: &'static str, queue: &'static str) {
        let mut waiting =
            self.cases.values().filter(|it| it.queue == queue && it.status == Status::New);
        let has_one = waiting.any(|case| !case.bars(person));
        let claimed = self.store.claim_as_asked(json!({"queue": queue})).await.unwrap();
        assert_eq!(claimed.item.is_some(), has_one, "{person} in {queue}");
        let Some(Item { case: id, .. }) = claimed.item else { return };
        let (decision, tampers, mut result) = self.some_result(queue);
        let case = self.cases.get_mut(&id).unwrap();
        assert!(!case.bars(person), "{person} took {case:?}");
        case.hands.extend((queue != "Approval").then_some((person, false)));
        case.status = Status::Failed;
        match self.random.random_range(0..10) {
            0 => return drop(self.store.fail(&claimed.lease.unwrap(), "business").await),
            1 => self.store.pass(4_000),
            _ => {}
        }
        (result["lease"], result["reason"]) = (claimed.lease.into(), "why".into());
        // The second is a repeat, and must change nothing.
        for _ in 0..2 {
            let done = report!(self.store, complete, result).unwrap();
            let way_on = case.way_on(decision, tampers);
            let decided = way_on.and(decision).map(|it| (DECISIONS[it].0, "why"));
            assert_eq!(done.decision.as_deref().zip(done.decision_reason.as_deref()), decided);
            assert_eq!(done.passed_on, way_on.flatten().is_some());
        }
        if let Some(to) = case.way_on(decision, tampers) {
            self.succeed(id, person, to);
        }
    }

    async fn intervene(&mut self, person: &'static str, item: Item) {
        let (mut case, ids) = (self.cases[&item.case].clone(), [item.id]);
        let hand = (person, case.queue == "Approval");
        self.barred += u32::from(case.bars(person));
        match self.random.random_range(0..13) {
            0..3 => {
                let reason = self.random.random_bool(0.7).then_some("why");
                (case.iban, case.amount) = (case.iban + 1, case.amount.or(Some(50)));
                let edited =
                    self.store.edit(item.id, json!({"data": case.data(), "reason": reason})).await;
                let repeats_work =
                    case.queue == "Payment" && case.needs_approval() && item.work_done;
                assert_eq!(
                    edited.is_ok(),
                    reason.is_some() && !case.bars_edit(person) && !repeats_work
                );
                if edited.is_err() {
                    return;
                }
                case.hands.push(hand);
                if case.queue == "Payment" && case.needs_approval() {
                    (case.queue, case.status, case.has_been_there) =
                        ("Approval", Status::New, true);
                }
            }
            3..7 => {
                let (decision, tampers, mut request) = self.some_result(case.queue);
                (request["ids"], request["note"]) = (json!(ids), "why".into());
                let changed = long_op!(self.store, item_done_by_hand, request).unwrap().changed;
                let way_on = case.way_on(decision, tampers).filter(|_| !case.bars(person));
                assert_eq!(changed == 1, way_on.is_some(), "{request} by {person} on {case:?}");
                return way_on.map_or((), |to| self.succeed(item.case, person, to));
            }
            7..10 if case.status == Status::Failed => {
                long_op!(self.store, item_resubmit, {"ids": ids, "even_if_work_done": true})
                    .unwrap();
                case.status = Status::New;
            }
            10 | 12 if case.status == Status::New && case.queue != "Payment" => {
                let other = if case.queue == "Q" { "Approval" } else { "Q" };
                let to = *[other, "Payment"].choose(&mut self.random).unwrap();
                let moved = long_op!(self.store, item_move, {"ids": ids, "queue": to}).unwrap();
                assert_eq!(moved.changed == 0, to == "Payment", "{person} {case:?}");
                if moved.changed == 1 {
                    case.queue = to;
                    case.has_been_there |= to == "Approval";
                }
            }
            // What is done to the original afterwards counts for the clone too, so that ends here.
            11 if case.queue != "Payment" => {
                let clone = write_op!(self.store, item_clone, {"id": item.id}).unwrap();
                long_op!(self.store, item_remove, {"ids": ids, "reason": "cloned"}).unwrap();
                self.cases.remove(&item.case);
                case.hands.push(hand);
                return drop(self.cases.insert(clone.case, Case { status: Status::New, ..case }));
            }
            _ => {}
        }
        self.cases.insert(item.case, case);
    }

    async fn compare(&mut self) {
        let open = ["new", "in_progress", "failed", "abandoned"];
        self.open = read_op!(self.store, item_list, {"status": open, "limit": 1000}).unwrap().items;
        self.open.sort_by_key(|item| item.case);
        let found =
            self.open.iter().map(|it| (it.case, &*it.queue, it.status, it.data.decode().unwrap()));
        let expected = self.cases.iter().map(|(id, it)| (*id, it.queue, it.status, it.data()));
        assert_eq!(found.collect::<Vec<(_, _, _, Value)>>(), expected.collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn no_case_is_in_two_places_lost_between_two_or_approved_by_its_maker() {
    for seed in (0..4).filter(|seed| (seed % 2 == 0) == is_batching()) {
        println!("seed {seed}");
        let store = Store::payments(json!({"protected_fields": ["IBAN"]})).await;
        let routes =
            json!([{"when": [{"field": "Amount", "op": "at_most", "value": 20}], "to": "Payment"}]);
        store.change("Q", json!({"routes": routes})).await.unwrap();
        store.change("Approval", json!({"different_person": true})).await.unwrap();
        let (random, (cases, open)) = (StdRng::seed_from_u64(seed), Default::default());
        let mut model = Model { store, random, cases, open, approved: 0, barred: 0 };
        for _ in 0..400 {
            model.step().await;
            model.compare().await;
        }
        assert_eq!(model.store.faults().await, [""; 0]);
        assert!(model.approved > 3 && model.barred > 3, "{} {}", model.approved, model.barred);
    }
}
