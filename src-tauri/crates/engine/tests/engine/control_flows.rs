//! Controls in flows that are longer or less tidy than the manual's example.

use serde_json::{Value, json};

use crate::payments::over;
use crate::support::*;

impl Store {
    /// The queue of the only item that waits.
    async fn place(&self) -> (i64, String) {
        let waiting = read_op!(self, item_list, {"status": ["new"]}).unwrap().items;
        let [item] = waiting.try_into().unwrap();
        (item.id, item.queue)
    }

    /// Each person finishes that item in turn, with this decision. Gives the queues that it reaches.
    async fn follow(&mut self, steps: &[(&str, &str)]) -> Vec<String> {
        let mut reached = Vec::new();
        for (person, decision) in steps {
            let (queue, decision) =
                (self.place().await.1, Some(decision).filter(|it| !it.is_empty()));
            self.act_as(person).finish(&queue, json!({"decision": decision, "reason": "x"})).await;
            reached.push(self.place().await.1);
        }
        reached
    }

    async fn change_data(&mut self, data: Value) -> String {
        let id = self.place().await.0;
        self.act_as("Ada").edit(id, json!({"data": data, "reason": "x"})).await.unwrap().queue
    }

    async fn shift(&self, queue: &str) {
        let moved = long_op!(self, item_move, {"ids": [self.place().await.0], "queue": queue});
        assert_eq!(moved.unwrap().changed, 1);
    }
}

#[tokio::test]
async fn a_rework_queue_that_can_pay_is_no_way_round_for_a_case_that_owes() {
    let mut decisions =
        [json!({"name": "Ask", "to": "Approval"}), json!({"name": "Pay", "to": "Payment"})];
    for _ in 0..2 {
        let mut store = Store::invoices().await;
        store.create(json!({"name": "Rework", "decisions": decisions})).await;
        let back = json!({"name": "Back", "to": "Rework", "needs_reason": true});
        store
            .change("Approval", json!({"decisions": [{"name": "Approve", "to": "Payment"}, back]}))
            .await
            .unwrap();
        store.act_as("Ada").add(json!({"data": {"Amount": 80_000}})).await;
        store.shift("Rework").await;
        assert_eq!(store.follow(&[("Ada", "Pay"), ("Ben", "Back")]).await, ["Approval", "Rework"]);
        let corrected = json!({"decision": "Pay", "output": {"Amount": 100}});
        assert!(store.act_as("Ada").finish("Rework", corrected).await.passed_on);
        assert_eq!(store.follow(&[("Ben", "Approve")]).await, ["Payment"]);
        decisions.reverse();
    }
}

#[tokio::test]
async fn what_was_added_directly_meets_the_routes_when_it_is_changed() {
    let mut store = Store::invoices().await;
    store.change("Payment", json!({"direct_adds": true})).await.unwrap();
    store.add(json!({"queue": "Payment", "data": {"Amount": 100}})).await;
    assert_eq!(store.change_data(json!({"Amount": 200})).await, "Payment");
    assert_eq!(store.change_data(json!({"Amount": 99_000})).await, "Approval");
    assert_eq!(store.follow(&[("Ben", "Approve")]).await, ["Payment"]);
    assert_eq!(store.change_data(json!({"Amount": 99_000, "Note": "a"})).await, "Payment");
    assert_eq!(store.change_data(json!({"Amount": 99_000, "Currency": "KWD"})).await, "Approval");
}

#[tokio::test]
async fn a_case_that_is_approved_late_is_paid_once_and_one_that_bounced_is_paid_again() {
    let mut store = Store::invoices().await;
    store.create(json!({"name": "Hold"})).await;
    store.create(json!({"name": "Posting", "next_queue": "Payment"})).await;
    store.create(json!({"name": "Reconcile", "decisions": [{"name": "Matched"}, {"name": "Bounced", "to": "Q"}]})).await;
    store.change("Payment", json!({"next_queue": "Reconcile"})).await.unwrap();
    store
        .change("Approval", json!({"decisions": [{"name": "Approve", "to": "Posting"}]}))
        .await
        .unwrap();
    store.add(json!({"data": {"Amount": 4_000}})).await;
    assert_eq!(store.follow(&[("Ada", ""), ("Ada", "")]).await, ["Payment", "Reconcile"]);
    assert_eq!(store.change_data(json!({"Amount": 8_001})).await, "Approval");
    let reached =
        store.follow(&[("Ben", "Approve"), ("Ada", ""), ("Ada", "Bounced"), ("Ada", "")]).await;
    assert_eq!(reached, ["Posting", "Reconcile", "Q", "Approval"]);
    store.shift("Hold").await;
    store.shift("Approval").await;
    assert_eq!(store.follow(&[("Ben", "Approve"), ("Ada", "")]).await, ["Posting", "Payment"]);
}

#[tokio::test]
async fn each_of_two_controls_side_by_side_decides_once() {
    let mut store = Store::invoices().await;
    store.create(json!({"name": "Sales", "different_person": true, "next_queue": "Payment"})).await;
    let sales =
        json!({"when": [{"field": "Dept", "op": "equals", "value": "Sales"}], "to": "Sales"});
    store.change("Q", json!({"routes": [sales, over(5_000, "Approval")[0]]})).await.unwrap();
    store.add(json!({"data": {"Amount": 8_000, "Dept": "IT"}})).await;
    assert_eq!(store.follow(&[("Ada", ""), ("Ben", "Send back")]).await, ["Approval", "Q"]);
    store.change_data(json!({"Amount": 8_000, "Dept": "Sales"})).await;
    let reached = store.follow(&[("Ada", ""), ("Cem", ""), ("Ben", "Approve")]).await;
    assert_eq!(reached, ["Sales", "Approval", "Payment"]);
}
