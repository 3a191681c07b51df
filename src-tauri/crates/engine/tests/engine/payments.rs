//! A payments team's queues, for the tests of flows: Q, then Approval, then Payment.

use serde_json::{Value, json};
use worktray_engine::*;

use crate::support::*;

impl Store {
    /// Approval approves to Payment, rejects, or sends back to Q with a reason.
    pub async fn payments(first: Value) -> Self {
        let store = Self::with(first).await;
        write_op!(store, queue_create, {"name": "Payment"}).unwrap();
        write_op!(store, queue_create, {"name": "Approval", "decisions": [
            {"name": "Approve", "to": "payment"},
            {"name": "Reject", "to": null},
            {"name": "Send back", "to": "Q", "needs_reason": true},
        ]})
        .unwrap();
        store.change("Q", json!({"next_queue": "Approval"})).await.unwrap();
        store
    }

    /// The manual's worked example: over 5,000 goes from Q to Approval, which is a control.
    pub async fn invoices() -> Self {
        let store = Self::payments(json!({"protected_fields": ["IBAN"]})).await;
        let routes = over(5_000, "Approval");
        store.change("Q", json!({"routes": routes, "next_queue": "Payment"})).await.unwrap();
        store.change("Approval", json!({"different_person": true})).await.unwrap();
        store
    }

    pub async fn create(&self, settings: Value) -> Queue {
        write_op!(self, queue_create, settings).unwrap()
    }

    pub async fn change(&self, queue: &str, changes: Value) -> Result<Queue> {
        long_op!(self, queue_update, {"queue": queue, "changes": changes})
    }

    pub fn act_as(&mut self, name: &str) -> &Self {
        self.actor = Actor::named(name);
        self
    }

    /// Claims the queue's next item and completes it with this result.
    pub async fn finish(&self, queue: &str, mut result: Value) -> Item {
        result["lease"] = self.claim_from(queue).await.unwrap().1.into();
        report!(self, complete, result).unwrap()
    }

    pub async fn waiting_in(&self, queue: &str) -> Vec<Item> {
        read_op!(self, item_list, {"queue": queue, "status": ["new"], "sort": "id"}).unwrap().items
    }

    pub async fn only_in(&self, queue: &str) -> Item {
        let [item] = self.waiting_in(queue).await.try_into().unwrap();
        item
    }

    pub async fn edit(&self, id: i64, mut edit: Value) -> Result<Item> {
        (edit["id"], edit["version"]) = (id.into(), self.item(id).await.version.into());
        write_op!(self, item_edit, edit)
    }

    pub async fn controls(&self, id: i64) -> Controls {
        read_op!(self, item_controls, {"id": id}).unwrap()
    }

    /// Removes the successful items of a queue.
    pub async fn purge(&self, queue: &str) {
        self.change(queue, json!({"remove_after_days": 0})).await.unwrap();
        self.pass(120);
        while self.engine.purge_step().await.unwrap() {}
    }
}

/// One route.
pub fn over(amount: u32, to: &str) -> Value {
    json!([{"when": [{"field": "Amount", "op": "more", "value": amount}], "to": to}])
}

/// The reason for which finished work went to review.
#[track_caller]
pub fn in_review(item: &Item) -> &str {
    assert_eq!((item.status, item.work_done), (Status::Failed, true));
    item.trouble().unwrap()
}

/// Why the one item of a bulk action was skipped.
#[track_caller]
pub fn skipped(outcome: Result<Changed>) -> String {
    outcome.unwrap().skipped.pop().expect("it was not skipped").reason
}
