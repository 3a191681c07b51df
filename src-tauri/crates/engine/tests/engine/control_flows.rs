//! Controls in flows that are longer or less tidy than the manual's example.

use rand::prelude::*;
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

/// Queues from lines such as `Approval!: Approve>Payment, Reject*`. A `!` makes a control, `>Q` alone
/// is the Next queue, and `?Q` a route for amounts over 5,000.
async fn flow(lines: &str) -> Store {
    let store = Store::empty().await;
    let queues = Vec::from_iter(lines.split(';').map(|line| line.trim().split_once(':').unwrap()));
    for (name, _) in &queues {
        store.create(json!({"name": name.trim_end_matches('!'), "different_person": name.ends_with('!')})).await;
    }
    for (name, links) in queues {
        let (mut changes, mut decisions) = (json!({}), Vec::new());
        for link in links.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            match link.split_once('>').map_or((link, None), |(name, to)| (name, Some(to))) {
                ("", to) => changes["next_queue"] = to.into(),
                (route, _) if route.starts_with('?') => changes["routes"] = over(5_000, &route[1..]),
                (name, to) => decisions.push(json!({"name": name.trim_end_matches('*'), "to": to, "needs_reason": name.ends_with('*')})),
            }
        }
        changes["decisions"] = decisions.into();
        store.change(name.trim_end_matches('!'), changes).await.unwrap();
    }
    store
}

#[tokio::test]
async fn the_queues_that_pay_are_behind_the_control_and_those_that_lead_back_are_not() {
    for (lines, behind) in [
        ("Q: ?A, >P; A!: Yes>P, Back*>Q; P: Paid*>Archive, Return>Q; Archive:", "Archive P"),
        ("Q: >A; A!: Yes>P, No*>Bin; P: Paid*, Return>Q; Bin:", "Bin P"),
        ("Q: >A; A!: No, Yes>Post; Post: Done>P, Oops>Q; P: Paid, Return>A", "P Post"),
        ("Q: Submit>A; A!: Yes, Back>Q", ""),
        ("Q: Submit>A, Duplicate*; A!: Yes*>P, Back>Q; P:", "P"),
        ("Q: ?A, >P; A!: No>Bin, Yes>P; P: Return>Q, Paid; Bin:", "Bin P"),
        ("Q: ?A, >P; A!: Yes>P; P: ?Fix; Fix: Fixed>Q", "P"),
        (
            "Q: ?A, >P; A!: Yes>P; P: Paid>Archive, Bounced*>Fix; Fix: Fixed*>Q, Cancel; Archive:",
            "Archive P",
        ),
        (
            "Q: ?A, >P; A!: Yes>P; P: >Match; Match: Bounced>Q, Matched>Archive; Archive:",
            "Archive Match P",
        ),
        ("Q: ?A, >P; A!: Back>Fix, Yes>P; Fix: Fixed>Q, Drop; P:", "P"),
        ("Q: ?A, >P; A!: Yes>P, Back>Fix; Fix: Cancel, Ask>A, Pay>P; P:", "P"),
        ("Q: Submit>A, Duplicate*; A!: Back>Q, Yes>P; P: Paid*, Return>Q", "P"),
        ("Q: Post>P, Escalate>A; A!: Yes>P, Back>Q; P: Paid, Return>Q", "P"),
        ("Q: >A; A!: Yes>P, Up>D, Back*>Q; D!: Yes>P, Back*>A; P:", "P"),
        ("Q: ?A, >B; A!: Yes>P, Back*>Q, Over>B; B!: Yes>P, Back*>Q, Over>A; P:", "P"),
    ] {
        let queues = read_op!(flow(lines).await, queue_list, {}).unwrap().queues;
        let closed = queues.iter().filter(|it| !it.takes_adds).map(|it| &*it.settings.name);
        assert_eq!(Vec::from_iter(closed).join(" "), behind, "{lines}");
    }
}

/// Each step is a person's decision, `=AMOUNT` for an edit, or `@QUEUE` for a move, and then where the case is.
#[tokio::test]
async fn a_case_takes_the_way_that_its_people_meant() {
    for (lines, amount, steps) in [
        (
            "Q: >A; A!: Yes>P, No*>Bin; Bin: Close, Reopen>Fix; Fix: Pay>P, Ask>A; P:",
            1,
            "Ada: A, Ben:No Bin, Ada:Reopen Fix, Ada:Pay A",
        ),
        (
            "Q: ?A, >Post; A!: Yes>Post; Post: >P; P:; Fix: Cancel, Retry>P",
            9_000,
            "Ada: A, @Fix Fix, Ada:Retry A",
        ),
        (
            "Q: ?A, >P; A!: Yes>P, Back*>Fix; Fix: Cancel, Ask>A, Pay>P; P: Paid, Bounced*>Fix",
            9_000,
            "Ada: A, Ben:Back Fix, Ada:Ask A, Ben:Yes P, Ada:Bounced Fix, Ada:Pay P, =99000 A, Ben:Back Fix, Ada:Pay A",
        ),
        (
            "Q: ?A, >P; A!: Yes>P; P: Paid, Bounced*>Fix; Fix: Cancel, Ask>A, Pay>P",
            100,
            "Ada: P, Ada:Bounced Fix, =88000 A, Ben:Yes P",
        ),
        (
            "Q: >A; A!: Yes>P, Refer*>Tax; Tax: Clear>P; P:",
            1,
            "Ada: A, Ben:Refer Tax, Cem:Clear P, =2 A, Ben:Refer Tax",
        ),
        (
            "Q: >A; A!: Yes>P, Back*>Q; P: >Archive; Archive:",
            1,
            "Ada: A, Ben:Yes P, Ada: Archive, =2 A, Ben:Back Q, Ada: A, Ben:Yes Archive",
        ),
        (
            "Q: >A; A!: Yes>P; P: Paid>Archive, Dispute*>D; D: Reopen>Q, Close>Archive; Archive:",
            1,
            "Ada: A, Ben:Yes P, Ada:Dispute D, Ada:Close Archive",
        ),
        (
            "Q: ?A, >B; A!: Yes>P, Over>B; B!: Yes>P, Over>A; P:",
            9_000,
            "Ada: A, Ben:Over B, Cem:Yes P",
        ),
        (
            "Q: ?A, >B; A!: Yes>P, Over>B; B!: Yes>P, Over>A; P:",
            9_000,
            "=1 Q, Ada: B, Cem:Yes A, Ben:Yes P",
        ),
        (
            "Q: ?A, >B; A!: >PayA; B!: >PayB; PayA: >End; PayB: >End; End:",
            9_000,
            "=1 Q, Ada: B, Cem: A, Ben: PayA, Ada: End",
        ),
        (
            "Q: >A; A!: Yes>P, Up>D; D!: Yes>P, Back*>A; P:",
            1,
            "Ada: A, Ben:Up D, Cem:Back A, Ben:Up D, Cem:Yes P",
        ),
    ] {
        let mut store = flow(lines).await;
        store.act_as("Ada").add(json!({"data": {"Amount": amount}})).await;
        for step in steps.split(", ") {
            let (act, queue) = step.split_once(' ').unwrap();
            match act.split_at(1) {
                ("=", amount) => drop(store.change_data(json!({"Amount": amount})).await),
                ("@", to) => store.shift(to).await,
                _ => drop(store.follow(&[act.split_once(':').unwrap()]).await),
            }
            assert_eq!(store.place().await.1, queue, "{step} in {lines}");
        }
    }
}

#[tokio::test]
async fn an_edit_takes_a_case_to_the_queue_that_the_routes_would_now_choose() {
    let mut store = flow("Q: ?A, >Euro; A!: >Euro; Euro:; Dollar:").await;
    let dollars =
        json!({"when": [{"field": "Currency", "op": "equals", "value": "USD"}], "to": "Dollar"});
    store.change("Q", json!({"routes": [over(5_000, "A")[0], dollars]})).await.unwrap();
    store.add(json!({"data": {"Amount": 1, "Currency": "EUR"}})).await;
    store.finish("Q", json!({})).await;
    for (amount, currency, queue) in
        [(1, "USD", "Dollar"), (2, "USD", "Dollar"), (2, "EUR", "Euro"), (9_000, "USD", "A")]
    {
        assert_eq!(store.change_data(json!({"Amount": amount, "Currency": currency})).await, queue);
    }
}

#[tokio::test]
async fn whatever_else_its_queues_can_decide_a_case_that_goes_well_is_approved_and_paid_once() {
    let mut random = StdRng::seed_from_u64(u64::from(is_batching()));
    for _ in 0..25 {
        // The decision that goes well comes first, and up to two others follow.
        let mut others = |ways: &[&str]| {
            let count = random.random_range(0..3);
            let chosen = Vec::from_iter(ways.choose_multiple(&mut random, count).enumerate());
            String::from_iter(chosen.into_iter().map(|(place, way)| {
                format!(", Other{place}{}{way}", if random.random_bool(0.5) { "*" } else { "" })
            }))
        };
        let (back, fix) = (["", ">Bin", ">Q", ">Fix", ">A"], others(&["", ">Bin", ">A", ">P"]));
        let later = format!(
            "A!: Yes>Post{}; Post: Yes>P{}; P: Yes>End{}; Fix: Yes>Q{fix}; Bin:; End:",
            others(&back[..4]),
            others(&back),
            others(&back),
        );
        let (first, decision) =
            *[("?A, >Post", ""), (">A", ""), ("Yes>A, No*", "Yes")].choose(&mut random).unwrap();
        let lines = format!("Q: {first}; {later}");
        println!("{lines}");
        let mut store = flow(&lines).await;
        store.act_as("Ada").add(json!({"data": {"Amount": 9_000}})).await;
        for queue in ["Post", "P"] {
            store.try_add(json!({"queue": queue})).await.unwrap_err();
        }
        let reached = store.follow(&[("Ada", decision), ("Ben", "Yes"), ("Ada", "Yes")]).await;
        assert_eq!(reached, ["A", "Post", "P"]);
        assert_eq!(store.change_data(json!({"Amount": 9_001})).await, "A");
        assert_eq!(store.follow(&[("Ben", "Yes"), ("Ada", "Yes")]).await, ["P", "End"]);
    }
}
