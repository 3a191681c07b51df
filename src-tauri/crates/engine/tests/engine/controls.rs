//! A control's guarded values, and the queues behind it.

use serde_json::{Value, json};
use worktray_engine::{Code, Conversion, Item, Json, Status};

use crate::payments::{in_review, over, skipped};
use crate::support::*;

fn invoice(amount: impl Into<Value>) -> Value {
    json!({"data": {"Amount": amount.into(), "IBAN": "DE11"}, "reason": "typo"})
}

fn approve() -> Value {
    json!({"decision": "Approve"})
}

impl Store {
    /// Ada enters an invoice, and a robot posts it with this output.
    async fn post(&mut self, amount: impl Into<Value>, output: Value) -> Item {
        self.act_as("Ada").add(json!({"data": invoice(amount)["data"]})).await;
        self.act_as("robot").finish("Q", json!({"output": output})).await
    }

    async fn approved(&mut self, amount: u32) -> Item {
        self.post(amount, json!({})).await;
        self.act_as("Ben").finish("Approval", approve()).await;
        self.act_as("Eve").only_in("Payment").await
    }

    async fn move_to(&self, id: i64, queue: &str) -> Result<(), String> {
        let mut moved = long_op!(self, item_move, {"ids": [id], "queue": queue}).unwrap();
        moved.skipped.pop().map_or(Ok(()), |it| Err(it.reason))
    }

    async fn changes_in(&self, queue: &str) -> Vec<String> {
        let changes = self.controls(self.only_in(queue).await.id).await.changes.into_iter();
        let shown = |value: Option<Json>| value.map_or("none".into(), |it| it.plain());
        changes
            .map(|it| format!("{} {} {} {}", it.actor, it.field, shown(it.before), shown(it.after)))
            .collect()
    }
}

#[tokio::test]
async fn a_case_goes_to_the_control_if_any_value_that_it_has_held_would_have_sent_it_there() {
    let mut store = Store::invoices().await;
    store.post(60_000, json!({"Amount": 600})).await;
    store.purge("Q").await;
    assert_eq!(store.changes_in("Approval").await, ["robot Amount 60000 600"]);
    let entered = store.controls(store.only_in("Approval").await.id).await.entered.unwrap();
    assert_eq!(entered.actor, "Ada");
    store.act_as("Ben").finish("Approval", json!({"decision": "Send back", "reason": "x"})).await;
    store.act_as("robot").finish("Q", json!({})).await;
    store.act_as("Ben").finish("Approval", json!({"decision": "Reject"})).await;

    for steps in [[json!(60_000), json!(100)], [json!(60_000), Value::Null]] {
        let id = store.act_as("Ada").add(json!({"data": invoice(100)["data"]})).await;
        for amount in steps {
            store.edit(id, json!({"data": invoice(amount)["data"]})).await.unwrap();
        }
        store.edit(id, json!({"data": {"amount": 100, "IBAN": "DE11"}})).await.unwrap();
        store.finish("Q", json!({})).await;
        store.act_as("Ben").finish("Approval", json!({"decision": "Reject"})).await;
    }
    assert_eq!(store.waiting_in("Payment").await, []);
}

#[tokio::test]
async fn filling_in_a_blank_or_mending_what_cannot_be_read_is_no_change() {
    let mut store = Store::invoices().await;
    store.post(Value::Null, json!({"Amount": 300, "Posting": 7})).await;
    assert_eq!(store.changes_in("Payment").await, [""; 0]);
    let paid = store.finish("Payment", json!({"output": {"Receipt": 8, "Amount": "300.00"}})).await;
    assert_eq!(paid.status, Status::Successful);
    for (text, amount, queue) in [
        ("n/a", 300, "Payment"),
        ("EUR 300,00", 300, "Payment"),
        ("1.200", 1_200, "Payment"),
        ("60,000.00", 600, "Approval"),
        ("60.000", 600, "Approval"),
        ("60.000", 60, "Approval"),
        ("EUR 60,000", 60, "Approval"),
        ("60.000,00", -60_000, "Approval"),
        ("60'000,00.-", -60_000, "Approval"),
        ("4.000,00", -4_000, "Approval"),
        ("-4.000,00", -4_000, "Payment"),
        ("-6,000.00", -6_000, "Payment"),
        ("-4.000,00", 4_000, "Approval"),
        ("(6,000.00)", -6_000, "Approval"),
        ("60k", 60, "Approval"),
        ("60 K", 60, "Approval"),
        ("60 TSD", 60, "Approval"),
        ("60 MIO", 60, "Approval"),
        ("60 Mio. EUR", 60, "Approval"),
        ("TEUR 60", 60, "Approval"),
        ("Fr.50", 50, "Approval"),
        ("600,00 kr", 600, "Payment"),
        ("600,00 zł", 600, "Payment"),
        ("600,00 Euro", 600, "Payment"),
        ("600,00 eur", 600, "Payment"),
        ("R$ 600,00", 600, "Payment"),
        ("60 T€", 60, "Approval"),
        (",50", 50, "Approval"),
        ("4.000,00 EUR", 4_000, "Payment"),
        ("4,000", 4, "Payment"),
        ("600,00", 600, "Payment"),
        ("4 000,00 €", 4_000, "Payment"),
    ] {
        store.post(text, json!({"Amount": amount})).await;
        assert_eq!(store.changes_in(queue).await, [format!("robot Amount {text} {amount}")]);
        store
            .act_as("Ben")
            .finish(queue, json!({"decision": (queue == "Approval").then_some("Reject")}))
            .await;
    }
}

#[tokio::test]
async fn the_decider_may_fill_in_a_blank_but_not_the_amount_or_a_value_that_was_taken_out() {
    let mut store = Store::invoices().await;
    let id = store.act_as("Ada").add(json!({"data": {"Currency": "EUR"}})).await;
    store.edit(id, json!({"data": {}})).await.unwrap();
    store.act_as("Ben").move_to(id, "Approval").await.unwrap();
    for (field, is_accepted) in [("Amount", false), ("Currency", false), ("Cost centre", true)] {
        let request =
            json!({"ids": [id], "note": "x", "decision": "Approve", "output": {field: 9_900}});
        assert_eq!(
            long_op!(store, item_done_by_hand, request).unwrap().changed == 1,
            is_accepted,
            "{field}"
        );
    }
    let id = store.only_in("Payment").await.id;
    let edit = json!({"data": {"Cost centre": 9_900, "Amount": 99_000}, "reason": "x"});
    assert_eq!(store.edit(id, edit).await.unwrap().queue, "Approval");
}

#[tokio::test]
async fn output_cannot_give_an_approved_amount_a_currency_that_goes_on() {
    let mut store = Store::invoices().await;
    store.post(8_400, json!({})).await;
    let id = store.act_as("Ben").only_in("Approval").await.id;
    let output = json!({"Currency": "KWD"});
    let request = json!({"ids": [id], "note": "x", "decision": "Approve", "output": output});
    assert!(skipped(long_op!(store, item_done_by_hand, request)).contains("Currency"));
    store.finish("Approval", approve()).await;
    let paid = store.finish("Payment", json!({"output": output})).await;
    assert_eq!(paid.status, Status::Successful);
}

#[tokio::test]
async fn a_date_is_no_number_in_any_notation() {
    for date in [
        "03.01.2027",
        "3.1.27",
        "03/01/2027",
        "2027-01-03 10:00",
        "04.01.2027 09:30:00,123",
        "12/2026",
        "2026/12",
        "01/12/2026 - 31/12/2026",
    ] {
        let mut store = Store::invoices().await;
        store.post(300, json!({"Posted": date})).await;
        let paid = store.finish("Payment", json!({"output": {"Posted": "04.01.2027"}})).await;
        assert_eq!(paid.status, Status::Successful, "{date}");
    }
}

#[tokio::test]
async fn figures_that_cannot_be_read_are_guarded_as_a_number_is() {
    for figures in ["8.400.00", "8,400,00", "8´400.00", "84€50", "8400/50"] {
        let mut store = Store::invoices().await;
        store.post(300, json!({"Net": figures})).await;
        let paid = store.finish("Payment", json!({"output": {"Net": "84.000.00"}})).await;
        assert_eq!(paid.status, Status::Failed, "{figures}");
    }
}

#[tokio::test]
async fn an_unclear_amount_is_weighed_with_the_values_that_were_held_beside_it() {
    let (goods, rent) = (r#""Kind": "goods""#, r#""Kind": "rent""#);
    let (unclear, sixty) = (r#""Amount": "60,000""#, r#""Amount": 60"#);
    for (steps, queue) in [
        (&[[goods, unclear], [rent, sixty]][..], "Approval"),
        (&[[unclear, goods], [sixty, rent]], "Approval"),
        (&[[goods, unclear], [rent, unclear], [rent, sixty]], "Approval"),
        (&[[rent, unclear], [goods, sixty]], "Payment"),
        (&[[unclear, rent], [sixty, goods]], "Payment"),
    ] {
        let mut store = Store::invoices().await;
        let mut routes = over(5_000, "Approval");
        let of_goods = json!({"field": "Kind", "op": "equals", "value": "goods"});
        routes[0]["when"].as_array_mut().unwrap().push(of_goods);
        store.change("Q", json!({"routes": routes})).await.unwrap();
        let data = |step: &[&str; 2]| {
            serde_json::from_str::<Value>(&format!(r#"{{"data": {{{}}}}}"#, step.join(",")))
                .unwrap()
        };
        let id = store.act_as("Ada").add(data(&steps[0])).await;
        for step in &steps[1..] {
            store.edit(id, data(step)).await.unwrap();
        }
        store.finish("Q", json!({})).await;
        assert_eq!(store.waiting_in(queue).await.len(), 1, "{steps:?}");
    }
}

#[tokio::test]
async fn work_whose_output_was_refused_is_recorded_with_another() {
    let mut store = Store::invoices().await;
    store.approved(8_400).await;
    let id = store.finish("Payment", json!({"output": {"Amount": 84}})).await.id;
    let refusal = skipped(long_op!(store, item_done_by_hand, {"ids": [id], "note": "Paid"}));
    assert!(refusal.ends_with("To record the work, give another."), "{refusal}");
    let request = json!({"ids": [id], "note": "Paid", "output": {}});
    assert_eq!(long_op!(store, item_done_by_hand, request).unwrap().changed, 1);
}

#[tokio::test]
async fn a_postponed_payment_is_approved_again_at_once_and_keeps_its_date() {
    let mut store = Store::invoices().await;
    let (id, until) = (store.approved(8_400).await.id, store.after(86_400));
    store.edit(id, json!({"postpone": until})).await.unwrap();
    assert_eq!(store.edit(id, invoice(8_500)).await.unwrap().postpone, None);
    store.act_as("Ben").finish("Approval", json!({"decision": "Send back", "reason": "x"})).await;
    store.act_as("robot").finish("Q", json!({})).await;
    store.act_as("Ben").finish("Approval", approve()).await;
    assert_eq!(json!(store.only_in("Payment").await.postpone), json!(until));
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn a_date_holds_up_its_own_queue_or_else_wherever_an_approved_case_goes_instead() {
    for (waited_in, decision, stops) in [
        ("Payment", "Approve", &[("Booking", false), ("Payment", true), ("Archive", false)][..]),
        ("Petty", "Approve", &[("Booking", true), ("Payment", true)]),
        ("Payment", "Approve foreign", &[("Foreign", true)]),
        ("Petty", "Approve urgent", &[("Urgent", true)]),
        ("Payment", "Reject", &[("Rejected", false)]),
    ] {
        let mut store = Store::invoices().await;
        for name in ["Petty", "Foreign", "Rejected", "Archive"] {
            store.create(json!({"name": name})).await;
        }
        store.create(json!({"name": "Booking", "next_queue": "Payment"})).await;
        store.create(json!({"name": "Urgent", "different_person": true})).await;
        let decisions = json!([
            {"name": "Approve", "to": "Booking"},
            {"name": "Approve foreign", "to": "Foreign"},
            {"name": "Approve urgent", "to": "Urgent"},
            {"name": "Reject", "to": "Rejected", "needs_reason": true},
        ]);
        store.change("Approval", json!({"decisions": decisions})).await.unwrap();
        store.change("Payment", json!({"next_queue": "Archive"})).await.unwrap();
        store.change("Q", json!({"next_queue": waited_in})).await.unwrap();
        store.post(300, json!({})).await;
        let (id, until) = (store.act_as("Eve").only_in(waited_in).await.id, store.after(86_400));
        store.edit(id, json!({"postpone": until})).await.unwrap();
        assert_eq!(store.edit(id, invoice(6_000)).await.unwrap().postpone, None);
        store.act_as("Ben").finish("Approval", json!({"decision": decision, "reason": "x"})).await;
        for (queue, waits) in stops {
            let item = store.act_as("Dee").only_in(queue).await;
            assert_eq!(json!(item.postpone), json!(waits.then_some(&until)), "{decision}, {queue}");
            long_op!(store, item_done_by_hand, {"ids": [item.id], "note": "x"}).unwrap();
        }
    }
}

#[tokio::test]
async fn the_second_tier_and_the_payment_each_keep_their_own_date() {
    let mut store = Store::invoices().await;
    let to = |queue| json!([{"name": "Approve", "to": queue}]);
    let director =
        json!({"name": "Director", "different_person": true, "decisions": to("Payment")});
    store.create(director).await;
    store.change("Approval", json!({"decisions": to("Director")})).await.unwrap();
    store.post(60_000, json!({})).await;
    store.act_as("Ben").finish("Approval", approve()).await;
    store.act_as("Dee").finish("Director", approve()).await;
    let (pay_day, soon) = (store.after(86_400), store.after(60));
    for (editor, queue, until, amount) in
        [("Eve", "Payment", &pay_day, 61_000), ("Fay", "Director", &soon, 62_000)]
    {
        let id = store.act_as(editor).only_in(queue).await.id;
        store.edit(id, json!({"postpone": until})).await.unwrap();
        assert_eq!(store.edit(id, invoice(amount)).await.unwrap().postpone, None);
        store.act_as("Ben").finish("Approval", approve()).await;
    }
    assert_eq!(json!(store.only_in("Director").await.postpone), json!(soon));
    store.pass(60);
    store.act_as("Dee").finish("Director", approve()).await;
    assert_eq!(json!(store.only_in("Payment").await.postpone), json!(pay_day));
}

#[tokio::test]
async fn choosing_one_of_two_readings_of_an_approved_amount_needs_approval_again() {
    for (text, number, queue) in [
        ("612.500", "612500", "Approval"),
        ("612.500", "612.500", "Approval"),
        ("8.400,00", "8400.00", "Payment"),
    ] {
        let mut store = Store::invoices().await;
        let id = store.act_as("Ada").add(json!({"data": invoice(text)["data"]})).await;
        store.move_to(id, "Approval").await.unwrap();
        store.act_as("Ben").finish("Approval", approve()).await;
        let id = store.act_as("Cy").only_in("Payment").await.id;
        let (before, after) = (Json::of(&text), Some(serde_json::from_str(number).unwrap()));
        let conversions = vec![Conversion { id, before, after }];
        store.engine.convert_values(&store.actor, "Amount".into(), conversions).await.unwrap();
        assert_eq!(store.item(id).await.queue, queue, "{text} as {number}");
        if queue == "Approval" {
            let request = json!({"ids": [id], "note": "x", "decision": "Approve"});
            let refusal = skipped(long_op!(store, item_done_by_hand, request));
            assert!(refusal.starts_with("Cy converted a value of this case"), "{refusal}");
        }
    }
}

#[tokio::test]
async fn whoever_chose_a_reading_is_still_a_maker_when_that_item_is_removed() {
    let mut store = Store::invoices().await;
    let id = store.act_as("Ada").add(json!({"data": invoice("612.500")["data"]})).await;
    let (before, after) = (Json::of(&"612.500"), Some(Json::of(&612_500)));
    let conversions = vec![Conversion { id, before, after }];
    store.act_as("Cy");
    store.engine.convert_values(&store.actor, "Amount".into(), conversions).await.unwrap();
    store.act_as("robot").finish("Q", json!({})).await;
    store.purge("Q").await;
    let id = store.act_as("Cy").only_in("Approval").await.id;
    let request = json!({"ids": [id], "note": "x", "decision": "Approve"});
    let refusal = skipped(long_op!(store, item_done_by_hand, request));
    assert!(refusal.starts_with("Cy converted a value of this case"), "{refusal}");
}

#[tokio::test]
async fn a_blank_cannot_be_filled_with_what_would_have_needed_approval() {
    let mut store = Store::invoices().await;
    let blank = json!({"when": [{"field": "Amount", "op": "empty"}], "to": "Payment"});
    store.change("Q", json!({"routes": [blank, over(5_000, "Approval")[0]]})).await.unwrap();
    store.post(Value::Null, json!({})).await;
    let failed = store.finish("Payment", json!({"output": {"Amount": 99_000}})).await;
    assert!(in_review(&failed).contains("would have needed approval"));
    store.post(Value::Null, json!({})).await;
    let id = store.only_in("Payment").await.id;
    assert!(store.edit(id, json!({"data": invoice(99_000)["data"]})).await.is_err());
    assert_eq!(store.edit(id, invoice(99_000)).await.unwrap().queue, "Approval");
}

#[tokio::test]
async fn neither_the_decider_nor_anybody_after_can_change_a_guarded_value_by_output() {
    let data = json!({"Amount": 8_400, "Currency": "EUR", "Lines": [{"Net": 1}], "Fee": "2,50", "Note": "a"});
    for amount_field in [None, Some("Amount")] {
        let mut store = Store::invoices().await;
        store.change("Payment", json!({"amount_field": amount_field})).await.unwrap();
        store.add(json!({"data": data})).await;
        store.finish("Q", json!({})).await;
        for (queue, decision) in [("Approval", Some("Approve")), ("Payment", None)] {
            let id = store.act_as("Ben").only_in(queue).await.id;
            let guarded = store.controls(id).await.guarded_fields;
            let mut outputs = vec![
                json!({"Amount": 84_000}),
                json!({" amount": 1}),
                json!({"Amount": null}),
                json!({"Currency": "GBP"}),
            ];
            if amount_field.is_none() {
                outputs.extend([json!({"Lines": []}), json!({"Fee": "250"}), json!({"Note": 9})]);
                assert_eq!(guarded, ["Amount", "Currency", "Lines", "Fee"]);
            } else {
                assert_eq!(guarded, ["Amount", "Currency"]);
            }
            let mut request = json!({"ids": [id], "note": "x", "decision": decision});
            for output in outputs {
                request["output"] = output;
                assert!(
                    skipped(long_op!(store, item_done_by_hand, request)).contains("is guarded"),
                    "{request}"
                );
            }
            request["output"] = json!({"Amount": 8_400.0, "Note": "b"});
            assert_eq!(long_op!(store, item_done_by_hand, request).unwrap().changed, 1);
        }
    }
}

#[tokio::test]
async fn an_edit_past_the_control_needs_a_reason_and_routes_the_case_afresh() {
    let mut store = Store::invoices().await;
    store.post(100, json!({})).await;
    let id = store.act_as("Eve").only_in("Payment").await.id;
    for (amount, goes_to) in [(200, None), (99_000, Some("Approval"))] {
        let data = &invoice(amount)["data"];
        let preview = read_op!(store, item_edit_preview, {"id": id, "data": data}).unwrap();
        assert_eq!(
            (preview.needs_reason, preview.goes_to.as_deref()),
            (vec!["Amount".into()], goes_to)
        );
        let refused = store.edit(id, json!({"data": data})).await.unwrap_err();
        assert_eq!(refused.field.as_deref(), Some("reason"));
        assert_eq!(
            store.edit(id, invoice(amount)).await.unwrap().queue,
            goes_to.unwrap_or("Payment")
        );
    }
    assert!(store.controls(id).await.barred.is_some());
    store.act_as("Ben").finish("Approval", approve()).await;

    // Its bank refuses it, and the account is corrected by somebody who sees only Payment.
    let (id, lease) = store.act_as("bank").claim_from("Payment").await.unwrap();
    store.fail(&lease, "business").await;
    store.act_as("Eve");
    store.actor.queues = Some([2].into());
    let edit = json!({"data": {"Amount": 99_000, "IBAN": "DE22"}, "reason": "typo"});
    assert_eq!(store.edit(id, edit).await.unwrap().queue, "(another queue, no. 3)");
    assert_eq!(store.item(id).await.status, Status::Retried);
    let changes = store.act_as("Ben").changes_in("Approval").await;
    assert_eq!(changes, ["Eve Amount 100 200", "Eve Amount 200 99000", "Eve IBAN DE11 DE22"]);
    store.finish("Approval", approve()).await;
    assert_eq!(store.only_in("Payment").await.data.text(), r#"{"Amount":99000,"IBAN":"DE22"}"#);
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn approval_again_repeats_no_work_and_keeps_a_unique_reference() {
    let mut store = Store::with(json!({"unique_reference": true})).await;
    let unique = |name, next: Option<&str>| json!({"name": name, "unique_reference": true, "next_queue": next});
    for (name, next) in
        [("Payment", None), ("Posting", Some("Payment")), ("Approval", Some("Posting"))]
    {
        store.create(unique(name, next)).await;
    }
    store.change("Approval", json!({"different_person": true})).await.unwrap();
    store.change("Q", json!({"next_queue": "Approval"})).await.unwrap();
    store.add(json!({"reference": "A", "data": invoice(1)["data"]})).await;
    for (person, queue) in [("robot", "Q"), ("Ben", "Approval"), ("robot", "Posting")] {
        store.act_as(person).finish(queue, json!({})).await;
    }
    for amount in [2, 3] {
        let id = store.only_in("Payment").await.id;
        store.act_as("Eve").edit(id, invoice(amount)).await.unwrap();
        store.act_as("Ben").finish("Approval", json!({})).await;
    }
    let (id, _) = store.claim_from("Payment").await.unwrap();
    long_op!(store, item_take_back, {"ids": [id]}).unwrap();
    assert!(store.edit(id, invoice(4)).await.unwrap_err().message.contains("may have been done"));
    assert_eq!(store.faults().await, [""; 0]);
}

#[tokio::test]
async fn a_queue_behind_a_control_takes_no_other_case_unless_a_manager_allows_it() {
    let mut store = Store::invoices().await;
    // Sending cases back does not take Payment out from behind Approval.
    let (paid, back) =
        (json!({"name": "Paid", "needs_reason": true}), json!({"name": "Return", "to": "Q"}));
    store.create(json!({"name": "Archive"})).await;
    for decisions in
        [json!([{"name": "Paid", "to": "Archive"}, back]), json!([paid, back]), json!([back, paid])]
    {
        let payment = store.change("Payment", json!({"decisions": decisions})).await.unwrap();
        assert_eq!((payment.behind, payment.takes_adds), (vec!["Approval".into()], false));
    }
    let paid = store.approved(8_400).await.id;
    let small = store.add(json!({"data": invoice(100)["data"]})).await;
    let large = store.add(json!({"data": invoice(60_000)["data"]})).await;
    for is_open in [false, true] {
        store.change("Payment", json!({"direct_adds": is_open})).await.unwrap();
        let lease =
            write_op!(store, add_and_start, {"queue": "Q", "data": {"Amount": 1}}).unwrap().lease;
        let tried = [
            store.try_add(json!({"queue": "Payment"})).await,
            write_op!(store, item_clone, {"id": paid}),
            report!(store, complete, {"lease": lease, "items": [{"queue": "Payment"}]}),
        ];
        assert_eq!(
            tried.map(|it| it.err().map(|it| it.code)),
            [(!is_open).then_some(Code::Forbidden); 3]
        );
        assert_eq!(store.move_to(small, "Payment").await.is_ok(), is_open);
        assert!(
            store.move_to(large, "Payment").await.unwrap_err().contains("until a different person")
        );
    }
}

#[tokio::test]
async fn a_case_owes_its_decision_wherever_it_is_moved() {
    let mut store = Store::invoices().await;
    store.create(json!({"name": "Side", "next_queue": "Payment"})).await;
    assert_eq!(read_op!(store, queue_get, {"queue": "Payment"}).unwrap().ways_round, ["Side"]);
    let id = store.add(json!({"data": invoice(60_000)["data"]})).await;
    store.move_to(id, "Side").await.unwrap();
    assert_eq!(store.controls(id).await.owes.as_deref(), Some("Approval"));
    store.finish("Side", json!({"output": {"Amount": 600}})).await;
    assert_eq!(store.changes_in("Approval").await, ["robot Amount 60000 600"]);

    // An approved case may be set aside, and its values stay as they were approved.
    store.act_as("Ben").finish("Approval", approve()).await;
    let id = store.act_as("Eve").only_in("Payment").await.id;
    for queue in ["Side", "Payment", "Side"] {
        store.move_to(id, queue).await.unwrap();
    }
    assert!(
        in_review(&store.finish("Side", json!({"output": {"Amount": 1}})).await)
            .contains("guarded")
    );

    // The manager's link is a way round for what begins there.
    store.add(json!({"queue": "Side", "data": invoice(60_000)["data"]})).await;
    store.finish("Side", json!({})).await;
    store.only_in("Payment").await;
}

#[tokio::test]
async fn a_rejection_is_no_approval_and_is_never_sent_for_one() {
    let mut store = Store::invoices().await;
    store.create(json!({"name": "Rejected"})).await;
    let reject = json!({"name": "Reject", "to": "Rejected"});
    let decisions =
        json!([{"name": "Approve", "to": "Payment"}, reject, {"name": "Send back", "to": "Q"}]);
    store.change("Approval", json!({"decisions": decisions})).await.unwrap();
    store
        .change("Q", json!({"decisions": [{"name": "Post", "routed": true}, reject]}))
        .await
        .unwrap();
    store.add(json!({"data": invoice(8_400)["data"]})).await;
    for (person, queue, decision) in
        [("Ada", "Q", "Post"), ("Ben", "Approval", "Send back"), ("Ada", "Q", "Reject")]
    {
        store.act_as(person).finish(queue, json!({"decision": decision})).await;
    }
    assert!(store.move_to(store.only_in("Rejected").await.id, "Payment").await.is_err());
}

#[tokio::test]
async fn a_decision_can_go_by_the_routes_to_a_second_tier() {
    let mut store = Store::invoices().await;
    store
        .create(json!({"name": "Director", "different_person": true, "next_queue": "Payment"}))
        .await;
    let mut changes = json!({"routes": over(50_000, "Director"), "next_queue": "Payment"});
    assert_eq!(
        store.change("Approval", changes.clone()).await.unwrap_err().field.as_deref(),
        Some("routes")
    );
    changes["decisions"] = json!([{"name": "Approve", "routed": true, "to": "Payment"}]);
    assert!(store.change("Approval", changes.clone()).await.is_err());
    changes["decisions"] = json!([{"name": "Approve", "routed": true}]);
    store.change("Approval", changes).await.unwrap();
    assert!(store.change("Approval", json!({"decisions": [{"name": "Approve"}]})).await.is_err());

    let id = store.approved(8_400).await.id;
    assert_eq!(store.edit(id, invoice(99_000)).await.unwrap().queue, "Approval");
    store.act_as("Ben").finish("Approval", approve()).await;
    assert!(store.claim_from("Director").await.is_none());
    store.act_as("Cem").finish("Director", json!({})).await;
    store.only_in("Payment").await;
}

#[tokio::test]
async fn a_control_binds_the_cases_that_are_older_than_it_and_sends_none_back_unasked() {
    let mut store = Store::invoices().await;
    store.create(json!({"name": "Archive"})).await;
    store.change("Payment", json!({"next_queue": "Archive"})).await.unwrap();
    store.change("Approval", json!({"different_person": false})).await.unwrap();
    store.add(json!({"queue": "Payment", "data": invoice(60_000)["data"]})).await;
    store.post(60_000, json!({"Amount": 600})).await;
    store.post(100, json!({})).await;
    store.change("Approval", json!({"different_person": true})).await.unwrap();
    for _ in 0..2 {
        store.finish("Payment", json!({})).await;
    }
    assert_eq!(store.waiting_in("Archive").await.len(), 2);
    let id = store.only_in("Payment").await.id;
    assert_eq!(store.edit(id, invoice(99_000)).await.unwrap().queue, "Approval");
}

#[tokio::test]
async fn converting_a_value_that_was_misread_sends_its_case_for_approval() {
    let mut store = Store::invoices().await;
    store.change("Approval", json!({"different_person": false})).await.unwrap();
    store.change("Q", json!({"routes": []})).await.unwrap();
    for amount in ["12.500", "1.125"] {
        store.post(amount, json!({})).await;
    }
    store.change("Q", json!({"routes": over(5_000, "Approval")})).await.unwrap();
    store.change("Approval", json!({"different_person": true})).await.unwrap();
    let waiting = store.waiting_in("Payment").await.into_iter().zip([12_500, 1_125]);
    let conversions = waiting.map(|(item, amount)| Conversion {
        id: item.id,
        before: item.data.entries()["Amount"].clone(),
        after: Some(Json::of(&amount)),
    });
    let converted =
        store.engine.convert_values(&store.actor, "Amount".into(), conversions.collect());
    assert_eq!(converted.await.unwrap().changed, 2);
    assert_eq!(store.changes_in("Approval").await, ["robot Amount 12.500 12500"]);
    assert_eq!(store.changes_in("Payment").await, ["robot Amount 1.125 1125"]);
}
