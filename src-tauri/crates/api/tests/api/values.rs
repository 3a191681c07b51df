//! A value means one thing, from the upload to the payment.

use serde_json::{Value, json};
use worktray_api::Door;
use worktray_engine::{ItemPage, is_ambiguous};

use crate::fields::desk_with;
use crate::support::*;

pub const GERMAN: &str = "Reference;Amount;Due;Account\nR-1;12.500;03.04.2027;4711.10\nR-2;950;25.03.2027;0042\nR-3;1.250,75;;1.250\n";

fn over(field: &str, value: Value, to: &str) -> Value {
    json!([{"when": [{"field": field, "op": "more", "value": value}], "to": to}])
}

pub fn schema(properties: Value) -> Value {
    json!({"specific_schema": {"properties": properties}})
}

impl Desk {
    pub async fn change(&self, queue: &str, changes: Value) {
        self.ask("queue_update", json!({"queue": queue, "changes": changes})).await;
    }

    /// As JSON text, so that no digit is lost here.
    async fn values_in(&self, queue: &str, field: &str) -> String {
        let page = self.call.send("item_list", &json!({"queue": queue}).to_string()).await.unwrap();
        let values = page.decode::<ItemPage>().unwrap().items.into_iter();
        let values = values.map(|item| {
            item.data.entries().get(field).map_or("-".into(), |it| it.text().to_owned())
        });
        Vec::from_iter(values).join(" ")
    }

    async fn with_queues(names: &[&str]) -> Self {
        let desk = Self::with(json!({})).await;
        for name in names {
            desk.ask("queue_create", json!({"name": name})).await;
        }
        desk
    }

    async fn convert(&self, queue: &str, field: &str, more: Value) -> Value {
        self.ask("fields_convert", merged(json!({"queue": queue, "field": field}), more)).await
    }
}

#[tokio::test]
async fn what_any_queue_on_the_way_compares_is_read_at_upload() {
    let desk = Desk::with_queues(&["Check", "Approval", "Late"]).await;
    desk.change("Q", json!({"next_queue": "Check"})).await;
    desk.change("Check", json!({"routes": over("amount", json!(5000), "Approval")})).await;
    desk.change("Approval", json!({"routes": over("Due", json!("2027-04-01"), "Late")})).await;
    desk.upload(GERMAN).await;
    assert_eq!(desk.values_in("Q", "Amount").await, "12500 950 1250.75");
    assert_eq!(desk.values_in("Q", "Due").await, r#""2027-04-03" "2027-03-25" """#);
    assert_eq!(desk.values_in("Q", "Account").await, r#""4711.10" "0042" "1.250""#);
    desk.work("complete", json!({})).await;
    let lease = desk.ask("claim", json!({"queue": "Check"})).await["lease"].clone();
    desk.ask("complete", json!({"lease": lease})).await;
    assert_eq!(desk.values_in("Approval", "Amount").await, "12500");

    let unclear = "Reference;Amount\nS-1;1.125\nS-2;n/a\nS-3;7 EUR\nS-4;2 MIO\n";
    assert_eq!(asked(desk.upload_with(unclear, json!({})).await), "decimal_mark");
    // A queue that has it as a text would refuse a number.
    desk.change("Late", schema(json!({"Amount": {"type": "string"}}))).await;
    let added = desk.upload_with(unclear, json!({"decimal_mark": {"*": "point"}})).await.unwrap();
    assert_eq!(
        problems(&added),
        ["3 Amount: \"n/a\" is not a number.", "5 Amount: \"2 MIO\" is not a number."]
    );
    assert!(desk.values_in("Q", "Amount").await.ends_with(r#""1.1250" "7""#));
}

#[tokio::test]
async fn ambiguous_text_is_counted_and_listed_but_never_compared_or_added() {
    let data = [r#"{"A": "12.500"}"#, r#"{"A": 12.500}"#, r#"{"A": "9000"}"#, r#"{"A": ""}"#];
    let desk = desk_with(json!({}), &data).await;
    assert_eq!(desk.totals(json!({"sum": "A"})).await, "9012.500 - in 4 but 1");
    let found = async |op: &str, value: Value, unread: bool| {
        let filter = json!({"queue": "Q", "where": [{"field": "A", "op": op, "value": value}], "unread": unread});
        let page = desk.ask("row_list", json!({"filter": filter, "fields": ["A"]})).await;
        let rows = page["rows"].as_array().unwrap().iter();
        json!([
            Vec::from_iter(rows.map(|row| json!([row["id"], row["is_number"][0]]))),
            page["unread"]
        ])
    };
    assert_eq!(found("more", json!(10), false).await, json!([[[2, true], [3, true]], 1]));
    assert_eq!(found("more", json!(10), true).await, json!([[[1, false]], 0]));
    assert_eq!(found("not_a_number", json!(null), false).await, json!([[[1, false]], 0]));
    assert_eq!(found("equals", json!(12500), false).await, json!([[], 1]));
    assert_eq!(found("equals", json!(7), false).await, json!([[], 0]));
    let route = json!({"queue": "Q", "changes": {"routes": over("A", json!("5.000"), "Q")}});
    assert!(
        desk.try_ask("queue_update", route)
            .await
            .unwrap_err()
            .message
            .contains("5000 or with 5.0000")
    );
}

#[tokio::test]
async fn the_engine_takes_text_for_a_number_only_if_the_door_finds_one_reading() {
    let desk = Desk::with(json!({})).await;
    let wholes = ["0", "7", "12", "120", "1200", "-1", "-0", "-120", "-1200"];
    let fractions = ["", ".5", ".50", ".500", ".000", ".5000"];
    let texts =
        Vec::from_iter(wholes.iter().flat_map(|whole| fractions.map(|it| format!("{whole}{it}"))));
    let read = desk.ask("number_read", json!({"texts": texts})).await;
    for (text, readings) in texts.iter().zip(read["readings"].as_array().unwrap()) {
        assert_eq!(readings[0], *text);
        assert_eq!(
            readings.as_array().unwrap().len(),
            1 + usize::from(is_ambiguous(text)),
            "{text}"
        );
    }
    let typed = ["4200,50", "52.000", "1 250,75", "(7)", "007", "€5", "1.5.", ""];
    let expected = json!([["4200.50"], ["52.000", "52000"], ["1250.75"], ["-7"], [], [], [], []]);
    assert_eq!(desk.ask("number_read", json!({"texts": typed})).await["readings"], expected);
}

#[tokio::test]
async fn a_field_that_is_typed_later_is_converted_by_each_uploads_reading_or_by_asking() {
    let desk = Desk::with(json!({})).await;
    desk.upload(GERMAN).await;
    let cells = workbook(&["Reference|Amount", "X-1|1.125"], &[]);
    desk.try_upload("cells.xlsx", cells, json!({})).await.unwrap();
    for amount in ["2.500", "n/a", "", "80,20"] {
        desk.ask("add", json!({"queue": "Q", "data": {"Amount": amount}})).await;
    }
    assert_eq!(
        asked(desk.try_ask("fields_convert", json!({"queue": "Q", "field": "Amount"})).await),
        "field"
    );
    desk.work("complete", json!({})).await;
    let held = desk.ask("claim", json!({"queue": "Q"})).await;
    desk.change("Q", schema(json!({"Amount": {"type": "number"}, "Due": {"format": "date"}})))
        .await;

    let before = desk.data().await;
    let preview = desk.convert("Q", "amount", json!({"dry_run": true})).await;
    assert_eq!(desk.data().await, before);
    assert_eq!(
        preview["examples"][0],
        json!({"id": 1, "reference": "R-1", "before": "12.500", "after": 12500})
    );
    assert_eq!(preview["question"]["topic"], "decimal_mark");
    let done = desk.convert("Q", "amount", json!({})).await;
    assert_eq!(done, preview);
    assert_eq!(
        Vec::from_iter(done["skipped"].as_array().unwrap().iter().map(|it| &it["id"])),
        [2, 5, 6]
    );
    assert_eq!(
        desk.values_in("Q", "Amount").await,
        r#"12500 "950" 1250.75 1.125 "2.500" "n/a" - 80.20"#
    );

    desk.ask("hand_back", json!({"lease": held["lease"]})).await;
    let answered = desk.convert("Q", "Amount", json!({"decimal_mark": "point"})).await;
    assert_eq!(
        (&answered["changed"], &answered["skipped"][0]["reason"]),
        (&json!(2), &json!("\"n/a\" is not a number."))
    );
    assert_eq!(
        desk.values_in("Q", "Amount").await,
        r#"12500 950 1250.75 1.125 2.500 "n/a" - 80.20"#
    );
    assert_eq!(desk.convert("Q", "Amount", json!({})).await["changed"], 0);

    // The upload's own dates show their order, whatever is answered for others.
    desk.convert("Q", "Due", json!({"date_order": "month_first"})).await;
    assert!(desk.values_in("Q", "Due").await.starts_with(r#""2027-04-03" "2027-03-25" -"#));
    let history = desk.ask("item_history", json!({"id": 1})).await;
    let converted = history["events"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["action"] == "converted")
        .unwrap();
    assert_eq!(converted["before"]["data"]["Amount"], "12.500");
    assert!(desk.is_sound().await);
}

#[tokio::test]
async fn an_uploads_answers_hold_for_its_cases_in_later_queues_but_not_for_what_was_edited() {
    let desk = Desk::with_queues(&["Payment"]).await;
    desk.change("Q", json!({"next_queue": "Payment"})).await;
    let answers = json!({"decimal_mark": {"*": "comma"}, "date_order": {"*": "month_first"}});
    desk.upload_with("Reference;Amount;Due\nA;1.500;03/04/2027\nB;2.500;05/04/2027\n", answers)
        .await
        .unwrap();
    desk.work("complete", json!({})).await;
    desk.work("complete", json!({"output": {"Amount": "2.600"}})).await;
    desk.change("Q", schema(json!({"Amount": {"type": "number"}, "Due": {"format": "date"}})))
        .await;
    for field in ["Amount", "Due"] {
        desk.convert("Payment", field, json!({})).await;
    }
    assert_eq!(desk.values_in("Payment", "Amount").await, r#"1500 "2.600""#);
    assert_eq!(desk.values_in("Payment", "Due").await, r#""2027-03-04" "2027-05-04""#);
}

#[tokio::test]
async fn an_edit_is_refused_only_for_what_it_changes() {
    let old = Value::from_iter((0..30).map(|place| (format!("F{place:02}"), json!("text"))));
    let desk = desk_with(json!({}), &[&old.to_string()]).await;
    let numbers =
        Value::from_iter((0..30).map(|place| (format!("F{place:02}"), json!({"type": "number"}))));
    let rules =
        json!({"properties": numbers, "required": ["New"], "dependencies": {"Tax": ["Rate"]}});
    desk.change("Q", json!({"specific_schema": rules})).await;
    let edit = async |change: Value| {
        let data = merged(old.clone(), change);
        let checked =
            desk.ask("schema_check", json!({"schema": rules, "value": data, "before": old})).await;
        let edited = desk.try_ask("item_edit", json!({"id": 1, "version": 1, "data": data})).await;
        assert_eq!(edited.is_ok(), checked["misfits"] == json!([]));
        edited.err().and_then(|error| error.field)
    };
    assert_eq!(edit(json!({"F29": "other"})).await.as_deref(), Some("data.F29"));
    assert_eq!(edit(json!({"Tax": 1})).await.as_deref(), Some("data.Rate"));
    assert_eq!(edit(json!({"F29": 5, "Note": "x"})).await, None);
}

#[tokio::test]
async fn a_later_queue_has_the_fields_of_its_cases_and_refuses_nothing() {
    let desk = Desk::with_queues(&["Approval", "Payment"]).await;
    let fields = json!({"Account": {"type": "string", "title": "G/L"}, "Amount": {"type": "number"}, "Unit": {}});
    let money =
        json!({"amount_field": "Amount", "currency_field": "Unit", "next_queue": "Approval"});
    desk.change(
        "Q",
        merged(json!({"specific_schema": {"properties": fields, "required": ["Amount"]}}), money),
    )
    .await;
    desk.change(
        "Approval",
        json!({"decisions": [{"name": "Pay", "to": "Payment"}, {"name": "Back", "to": "Q"}]}),
    )
    .await;
    for data in [
        json!({"Account": "9", "Amount": 262.5, "Unit": "P"}),
        json!({"Account": "10", "Amount": "n/a"}),
    ] {
        desk.ask("add", json!({"queue": "Payment", "data": data})).await;
    }
    let own = json!({"queue": "Payment"});
    let listed = desk.ask("field_list", own.clone()).await;
    let parts = ["inherited_from", "amount", "currency", "decimals"].map(|part| &listed[part]);
    assert_eq!(json!(parts), json!([["Q"], "Amount", "Unit", {"Amount": 2}]));
    assert_eq!(
        json!([listed["fields"][0]["title"], listed["fields"][1]["required"]]),
        json!(["G/L", false])
    );
    let sorted = desk.ask("item_list", json!({"queue": "Payment", "sort_field": "Account"})).await;
    assert_eq!(sorted["items"][0]["data"]["Account"], "10");
    let backlog =
        desk.ask("backlog_list", json!({"queue": "Payment", "only_with_amount": true})).await;
    assert_eq!(
        crate::fields::worded(&backlog["queues"][0]["remaining"]["money"]),
        "262.5 P in 1, 0 - in 1 but 1"
    );
    for (field, total) in [("Amount", 1), ("Unknown", 0)] {
        let filter = json!({"where": [{"field": field, "op": "equals", "value": "n/a"}]});
        assert_eq!(desk.ask("item_list", merged(own.clone(), filter)).await["total"], total);
    }
    let added = desk.try_upload("p.csv", "Reference,Amount\nP,n/a\n", own.clone()).await.unwrap();
    assert_eq!(problems(&added), [""; 0]);

    // Sources that disagree leave the field untyped, and the queue without an amount.
    let other = json!({"name": "Other", "next_queue": "Payment", "amount_field": "Account"});
    desk.ask("queue_create", merged(other, schema(json!({"Account": {"type": "number"}})))).await;
    assert_eq!(desk.ask("field_list", own).await["amount"], Value::Null);
    let sorted = desk.ask("item_list", json!({"queue": "Payment", "sort_field": "Account"})).await;
    assert_eq!(sorted["items"][0]["data"]["Account"], "9");
}

#[tokio::test]
async fn made_fields_are_those_that_a_person_would_choose() {
    let many = |usual: &str, odd: &str| format!("{}{odd}", format!("{usual} 7{usual} ").repeat(10));
    for (name, cells, expected) in [
        ("Amount", "1200 9500 4000".into(), "number"),
        ("Rechnungsbetrag", "+1200 +95 n/a".into(), "number"),
        ("Change", "+12.50 -3.20".into(), "number"),
        ("Weight", many("5", "n/a"), "number"),
        ("Weight", many("5.5", "about5"), "number"),
        ("Due", format!("{}tbd", "2027-03-25 ".repeat(10)), "date"),
        ("House", many("5", "12a"), "text"),
        ("Area", "10115 20095".into(), "text"),
        ("Dial", "+49 +1".into(), "text"),
        ("Cost code", "12 9500".into(), "text"),
        ("Cost center", "4100 4200 ADM".into(), "text"),
        ("NetEUR (Year)", "+600 +12000".into(), "number"),
        ("InvoiceAmountUSD", "1200 9500".into(), "number"),
        ("Amount", "0120 9500".into(), "text"),
        ("Amount", "€5.00 $7.00".into(), "text"),
    ] {
        let desk = Desk::with(json!({})).await;
        let rows = String::from_iter(
            cells.split(' ').enumerate().map(|(line, it)| format!("R-{line},{it}\n")),
        );
        let file = desk.file("cases.csv", format!("Reference,{name}\n{rows}"));
        let drafted = desk.ask("schema_draft", json!({"file": file})).await;
        assert_eq!(drafted["fields"][0]["kind"], expected, "{name}: {cells}");
    }
}

#[tokio::test]
async fn an_empty_text_does_not_meet_required() {
    let rules = json!({"required": ["IBAN"], "properties": {"IBAN": {"type": "string"}, "Note": {"type": "string"}}});
    let desk = Desk::with(json!({"specific_schema": rules})).await;
    let added = desk.upload("Reference,IBAN,Note\nA,DE1,\nB, ,x\n").await;
    assert!(
        matches!(&problems(&added)[..], [only] if only.starts_with("3 IBAN") && only.contains("is required"))
    );
    let fields = desk.ask("field_list", json!({"queue": "Q"})).await["fields"].clone();
    assert_eq!(json!([fields[0]["blank"], fields[1]["blank"]]), json!([null, ""]));
}

#[tokio::test]
async fn references_that_look_the_same_are_the_same_and_stay_as_they_came() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    let first = ["INV-7\u{200b}", "INV\u{a0}8", "Gru\u{308}n-9"];
    let added = desk.upload(&format!("Reference\n{}\nINV\u{2011}7\n", first.join("\n"))).await;
    assert_eq!(problems(&added).len(), 1);
    for reference in ["inv-7", "INV 8", "GRÜN-9", "\u{feff} INV-\u{ad}7"] {
        let refused = desk.try_ask("add", json!({"queue": "Q", "reference": reference})).await;
        assert!(refused.unwrap_err().message.contains("already used"), "{reference}");
    }
    assert_eq!(
        asked(desk.try_ask("add", json!({"queue": "Q", "reference": "\u{200b}"})).await),
        "reference"
    );
    assert_eq!(desk.references().await, first);
    assert_eq!(
        desk.ask("claim", json!({"queue": "Q", "reference": "Grün-9"})).await["item"]["id"],
        3
    );
    desk.ask("item_remove", json!({"ids": [1], "reason": "x"})).await;
    desk.ask("add", json!({"queue": "Q", "reference": "INV-7"})).await;
    assert!(desk.is_sound().await);
}

#[tokio::test]
async fn output_that_is_only_the_stored_number_as_a_float_changes_nothing() {
    let stored = r#"{"Id":1234567890123456789,"Sum":100.50,"Lines":[{"Id":9007199254740993}]}"#;
    let meant = r#"{"Id":1234567890123456790,"Sum":100.51,"Lines":[{"Id":9007199254740994}]}"#;
    for (output, expected) in [
        (r#"{"Id":1234567890123456800,"Sum":100.5,"Lines":[{"Id":9007199254740992}]}"#, stored),
        (r#"{"Id":1.2345678901234568e+18}"#, stored),
        (r#"{"Id":1234567890123456768}"#, stored),
        (meant, meant),
    ] {
        let protected = if expected == stored { json!(["Id"]) } else { json!([]) };
        let desk = desk_with(json!({"protected_fields": protected}), &[stored]).await;
        desk.ask("queue_create", json!({"name": "Next"})).await;
        desk.change("Q", json!({"next_queue": "Next"})).await;
        let lease = desk.ask("claim", json!({"queue": "Q"})).await["lease"].clone();
        let items = format!(r#"[{{"queue": "Next", "data": {output}}}]"#);
        let result = format!(r#"{{"lease": {lease}, "output": {output}, "items": {items}}}"#);
        desk.call.send("complete", &result).await.unwrap();
        let page = desk.call.send("item_list", r#"{"queue": "Next"}"#).await.unwrap();
        let next = page.decode::<ItemPage>().unwrap().items;
        assert_eq!(next[0].data.text(), expected);
        assert_eq!(next[1].data.entries()["Id"], next[0].data.entries()["Id"]);
    }
}

#[tokio::test]
async fn an_amounts_currency_is_never_lost() {
    let desk = Desk::with(json!({"amount_field": "Amount"})).await;
    desk.upload("Reference;Amount\nA;100 EUR\nB;€5.50\nC;$4000.00\nD;7\n").await;
    let stated = desk
        .upload("Reference;Amount;currency\nE;200 USD;usd\nF;$100;EUR\nG;£1;\nH;$1;USD\n")
        .await;
    let lines = Vec::from_iter(stated["problems"].as_array().unwrap().iter().map(|it| &it["line"]));
    assert_eq!(lines, [3, 4]);
    let sums = desk.totals(json!({"sum": "Amount"})).await;
    assert_eq!(sums, "4000.00 $ in 1, 105.50 EUR in 2, 201 USD in 2, 7 - in 1");

    for amount in ["1 EUR", "3 CHF", "2"] {
        desk.ask("add", json!({"queue": "Q", "data": {"Amount": amount}})).await;
    }
    desk.convert("Q", "Amount", json!({})).await;
    assert!(desk.values_in("Q", "Amount").await.ends_with(r#""1 EUR" "3 CHF" 2"#));
}

#[tokio::test]
async fn a_case_is_converted_to_one_value_in_all_its_queues() {
    for queues in [["Q", "Payment"], ["Payment", "Q"]] {
        let desk = desk_with(json!({}), &[r#"{"Amount": "2.500"}"#]).await;
        desk.ask("queue_create", json!({"name": "Payment"})).await;
        desk.change("Q", json!({"next_queue": "Payment", "amount_field": "Amount"})).await;
        desk.work("complete", json!({})).await;
        for (queue, mark) in queues.into_iter().zip(["comma", "point"]) {
            desk.convert(queue, "Amount", json!({"decimal_mark": mark})).await;
            assert_eq!(desk.values_in(queue, "Amount").await, "2500");
        }
    }
}
