//! Conditions, sorting and sums on the fields of the specific data.

use serde_json::{Value, json};
use worktray_api::Door;

use crate::support::*;

/// Each item's reference is its place, from 0. The data is text, so that no digit is lost here.
pub async fn desk_with(settings: Value, data: &[&str]) -> Desk {
    let desk = Desk::with(settings).await;
    for (place, data) in data.iter().enumerate() {
        let request = format!(r#"{{"queue": "Q", "reference": "{place}", "data": {data}}}"#);
        desk.call.send("add", &request).await.unwrap();
    }
    desk
}

async fn with_values(values: &[&str]) -> Desk {
    let data: Vec<_> = values.iter().map(|value| format!(r#"{{"A": {value}}}"#)).collect();
    desk_with(json!({}), &data.iter().map(String::as_str).collect::<Vec<_>>()).await
}

fn places(page: &Value) -> String {
    page["items"].as_array().unwrap().iter().map(|it| it["reference"].as_str().unwrap()).collect()
}

impl Desk {
    /// From now on, whatever the items hold.
    async fn give_type(&self, rules: Value) {
        let changes = json!({"specific_schema": {"properties": {"A": rules}}});
        self.ask("queue_update", json!({"queue": "Q", "changes": changes})).await;
    }

    async fn meeting(&self, field: &str, op: &str, value: &str) -> String {
        let condition = format!(r#"{{"field": {}, "op": "{op}", "value": {value}}}"#, json!(field));
        match self
            .call
            .send("item_list", &format!(r#"{{"queue": "Q", "where": [{condition}]}}"#))
            .await
        {
            Ok(page) => places(&page.decode().unwrap()),
            Err(error) => error.field.unwrap(),
        }
    }

    /// Two at a time by cursor, which must agree with one page, and with offsets.
    async fn sorted(&self, query: Value) -> String {
        let query = merged(json!({"queue": "Q"}), query);
        let whole = places(&self.ask("item_list", query.clone()).await);
        let (mut paged, mut cursor) = (String::new(), Value::Null);
        loop {
            let by_offset = merged(query.clone(), json!({"limit": 2, "offset": paged.len()}));
            let page = self
                .ask("item_list", merged(query.clone(), json!({"limit": 2, "cursor": cursor})))
                .await;
            assert_eq!(page, self.ask("item_list", by_offset).await);
            assert_eq!(page["total"], whole.len());
            paged += &places(&page);
            cursor = page["next_cursor"].clone();
            if cursor.is_null() {
                assert_eq!(paged, whole);
                return whole;
            }
        }
    }

    pub async fn totals(&self, query: Value) -> String {
        worded(&self.ask("item_totals", merged(json!({"queue": "Q"}), query)).await["totals"])
    }
}

pub fn worded(totals: &Value) -> String {
    let totals = totals.as_array().unwrap().iter().map(|it| {
        let unread =
            if it["unread"] == 0 { String::new() } else { format!(" but {}", it["unread"]) };
        format!(
            "{} {} in {}{unread}",
            it["sum"].as_str().unwrap(),
            it["by"].as_str().unwrap_or("-"),
            it["items"]
        )
    });
    totals.collect::<Vec<_>>().join(", ")
}

const REFUSED: &str = "where[0].value";

#[tokio::test]
async fn numbers_compare_exactly_whether_they_are_stored_as_numbers_or_as_text() {
    let desk = with_values(&[
        "9007199254740993",
        r#""9007199254740992""#,
        r#""100.50""#,
        "100.5",
        "1e2",
        r#""-3""#,
        r#""007""#,
        r#""n/a""#,
        "null",
        "0.30000000000000001",
    ])
    .await;
    for (op, value, expected) in [
        ("equals", "9007199254740993", "0"),
        ("more", r#""9007199254740992""#, "0"),
        ("at_least", "9007199254740992", "01"),
        ("equals", r#""100.5000""#, "23"),
        ("more", r#""100.500""#, REFUSED),
        ("not_a_number", "null", "67"),
        ("not_equals", "100.5", "01456789"),
        ("equals", "100", "4"),
        ("less", "100", "59"),
        ("at_most", "0.3", "5"),
        ("equals", "7", ""),
        ("equals", r#""007""#, "6"),
        ("contains", r#"".50""#, "2"),
        ("empty", "null", "8"),
        ("not_equals", r#""""#, "012345679"),
        ("more", r#""10,000""#, REFUSED),
        ("more", r#""""#, REFUSED),
        ("equals", "null", REFUSED),
        ("equals", "[1]", REFUSED),
        ("empty", "false", REFUSED),
    ] {
        assert_eq!(desk.meeting("a", op, value).await, expected, "{op} {value}");
    }
    assert_eq!(desk.sorted(json!({"sort_field": "a"})).await, "5942310678");
    assert_eq!(desk.sorted(json!({"sort_field": "a", "descending": true})).await, "0132495768");

    // A schema that does not say "text" leaves numbers numbers.
    desk.give_type(json!({"type": ["string", "number"]})).await;
    assert_eq!(desk.meeting("A", "less", "100").await, "59");
    desk.give_type(json!({"type": "number"})).await;
    assert_eq!(desk.meeting("A", "equals", r#""n/a""#).await, REFUSED);
    desk.give_type(json!({"type": "string"})).await;
    assert_eq!(desk.meeting("A", "equals", "100.5").await, "3");
    assert_eq!(desk.sorted(json!({"sort_field": "a"})).await, "5963241078");
}

#[tokio::test]
async fn text_and_names_match_in_any_case_and_stay_text() {
    let desk = desk_with(
        json!({}),
        &[
            r#"{"Größe": "Zug", "a.\"b\\ [0]'": 1}"#,
            r#"{"GRÖßE": "ärzte ", "A.\"B\\ [0]'": 2}"#,
            r#"{"größe": "Bau\n50% \"off\""}"#,
            r#"{"Größe": "  "}"#,
            r#"{"in": {"Größe": "Zug"}, "x": "first", "X": "second"}"#,
        ],
    )
    .await;
    for (field, op, value, expected) in [
        ("größe", "equals", r#""ÄRZTE""#, "1"),
        ("Größe", "equals", r#""zug""#, "0"),
        ("größe", "contains", r#""ÄR""#, "1"),
        ("größe", "contains", r#""% \"O""#, "2"),
        ("größe", "contains", r#""n""#, ""),
        ("größe", "contains", r#"".*""#, ""),
        ("größe", "less", r#""c""#, "12"),
        ("größe", "empty", "null", "34"),
        ("a.\"b\\ [0]'", "more", "0", "01"),
        ("x", "equals", r#""first""#, "4"),
        ("X", "equals", r#""second""#, "4"),
        (" ", "empty", "null", "where[0].field"),
    ] {
        assert_eq!(desk.meeting(field, op, value).await, expected, "{field} {op} {value}");
    }
    assert_eq!(desk.sorted(json!({"sort_field": "größe"})).await, "12034");
    assert_eq!(desk.sorted(json!({"sort_field": "größe", "descending": true})).await, "02143");
    let filled = json!([{"field": "größe", "op": "not_equals", "value": ""}]);
    assert_eq!(
        desk.sorted(json!({"where": filled, "sort": "reference", "descending": true})).await,
        "210"
    );
    assert_eq!(desk.ask("item_select", json!({"where": filled})).await["ids"], json!([1, 2, 3]));
}

#[tokio::test]
async fn dates_compare_as_days_or_instants_and_yes_is_true() {
    let desk = with_values(&[
        r#""2027-03-25T09:00:00+02:00""#,
        r#""2027-03-25T08:00:00Z""#,
        r#""2027-03-20""#,
        r#""2027-03-20 12:00""#,
        r#""soon""#,
        "true",
        "false",
    ])
    .await;
    for rules in [json!({}), json!({"type": "string", "format": "date-time"})] {
        desk.give_type(rules).await;
        for (op, value, expected) in [
            ("equals", r#""2027-03-20""#, "23"),
            ("not_equals", r#""2027-03-20""#, "01456"),
            ("at_most", r#""2027-03-20""#, "23"),
            ("less", r#""2027-03-20""#, ""),
            ("more", r#""2027-03-20""#, "01"),
            ("more", r#""2027-03-25T07:00:00Z""#, "1"),
            ("more", r#""20.03.2027""#, REFUSED),
        ] {
            assert_eq!(desk.meeting("A", op, value).await, expected, "{op} {value}");
        }
        assert_eq!(desk.sorted(json!({"sort_field": "A"})).await, "2301645");
    }
    desk.give_type(json!({"type": "boolean"})).await;
    for (value, expected) in [(r#""Yes""#, "5"), ("false", "6"), (r#""perhaps""#, REFUSED)] {
        assert_eq!(desk.meeting("A", "equals", value).await, expected);
    }
}

#[tokio::test]
async fn sums_are_exact_and_count_a_retried_item_once() {
    let desk = desk_with(
        json!({"max_retries": 1}),
        &[
            r#"{"Amount": 0.1, "Currency": "EUR"}"#,
            r#"{"amount": 0.2, "Currency": "eur"}"#,
            r#"{"Amount": 9007199254740993, "Currency": "JPY"}"#,
            r#"{"Amount": "100.50", "Currency": "JPY"}"#,
            r#"{"Amount": "1,5"}"#,
            r#"{"Amount": 1e999999999}"#,
            r#"{"Amount": -25e-9}"#,
        ],
    )
    .await;
    desk.work("fail", json!({"exception": "application", "reason": "x"})).await;
    let split = "0.3 EUR in 2, 9007199254741093.50 JPY in 2, -0.000000025 - in 3 but 2";
    assert_eq!(desk.totals(json!({"sum": "AMOUNT", "by": "currency"})).await, split);
    assert_eq!(desk.totals(json!({"sum": "Amount"})).await, split);
    assert_eq!(desk.totals(json!({"sum": "Amount", "status": ["retried"]})).await, "0.1 EUR in 1");
    assert_eq!(desk.totals(json!({"sum": "Amount", "status": ["failed"]})).await, "0 - in 0");
    let exact = r#"{"sum": "Amount", "where": [{"field": "Amount", "op": "equals", "value": 9007199254740993}]}"#;
    assert!(
        desk.call.send("item_totals", exact).await.unwrap().text().contains("\"9007199254740993\"")
    );
    assert!(desk.try_ask("item_totals", json!({"sum": "Amount", "wher": []})).await.is_err());

    desk.ask("queue_update", json!({"queue": "Q", "changes": {"amount_field": "amount"}})).await;
    assert_eq!(desk.totals(json!({"sum": "Amount"})).await, split);
}

#[tokio::test]
async fn a_first_file_gives_fields_that_require_nothing() {
    let desk = Desk::with(json!({})).await;
    let text = "Reference;Amount;Due;Paid;Scan;Account\n\
                a;1.200,50;25.03.2027;yes;https://example.com/a.pdf;00417\n\
                b;9,00;01.04.2027;no;https://example.com/b.pdf;00418\n";
    let request = json!({"queue": "Q", "file": desk.file("first.csv", text)});
    desk.ask("fields_make", request.clone()).await;
    assert!(
        desk.try_ask("fields_make", request).await.unwrap_err().message.contains("already has")
    );
    desk.upload(text).await;
    desk.ask("add", json!({"queue": "Q"})).await;
    desk.ask("add", json!({"queue": "Q", "priority": "low", "data": {"Fee": "3.10", "amount": 1}}))
        .await;

    let list = desk.ask("field_list", json!({"queue": "Q"})).await;
    let fields = list["fields"].as_array().unwrap().iter();
    let fields: Vec<_> = fields.map(|it| json!([it["name"], it["kind"], it["required"]])).collect();
    let expected = [
        ("Amount", "number"),
        ("Due", "date"),
        ("Paid", "boolean"),
        ("Scan", "link"),
        ("Account", "text"),
        ("Fee", "number"),
    ];
    assert_eq!(fields, expected.map(|(name, kind)| json!([name, kind, false])));
    assert_eq!(list["declared"], 5);
    assert_eq!(
        list["used"],
        json!(["status", "reference", "priority", "specific_data", "created", "queue", "id"])
    );

    let request = json!({"filter": {"queue": "Q", "sort_field": "Amount", "descending": true}, "fields": ["amount", "Paid"]});
    let rows = desk.ask("row_list", request).await["rows"].clone();
    let cells: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["cells"].clone()).collect();
    assert_eq!(
        json!(cells),
        json!([["1200.50", "true"], ["9.00", "false"], ["1", null], [null, null]])
    );
    assert_eq!(
        (&rows[0]["leading"][1], &rows[0]["data"]),
        (&json!(["Due", "2027-03-25"]), &Value::Null)
    );
    let next =
        desk.ask("row_list", json!({"filter": {"queue": "Q", "limit": 1}, "next_up": true})).await;
    assert_eq!((&next["rows"][0]["reference"], &next["total"]), (&json!("a"), &json!(4)));
}

#[tokio::test]
async fn a_pick_list_is_made_kept_and_ended() {
    let desk = Desk::with(json!({})).await;
    let mut base = Value::Null;
    for (options, expected) in [
        (json!(["EUR", " USD", "EUR", ""]), json!(["EUR", "USD"])),
        (Value::Null, json!(["EUR", "USD"])),
        (json!([]), json!([])),
    ] {
        let field =
            json!({"name": "Currency", "kind": "text", "required": false, "options": options});
        let built = desk.ask("schema_build", json!({"fields": [field], "base": base})).await;
        assert_eq!(built["fields"][0]["options"], expected);
        base = built["schema"].clone();
    }
}

#[tokio::test]
async fn a_misspelt_name_is_refused_only_by_a_queue_that_has_fields() {
    let mut data = [r#"{"A": 1}"#; 103];
    data[51] = r#"{"A": 1, "Rare": 5, "in": {"Amout": 1}}"#;
    let desk = desk_with(json!({}), &data).await;
    assert_eq!(desk.meeting("Amout", "more", "0").await, "");
    desk.give_type(json!({"type": "number"})).await;
    assert_eq!(desk.meeting("rare", "more", "0").await, "51");
    assert_eq!(desk.meeting("Amout", "more", "0").await, "where[0].field");
    for (operation, request, at) in [
        ("item_totals", json!({"sum": "Amout"}), "sum"),
        ("item_totals", json!({"sum": "A", "by": "Amout"}), "by"),
        ("item_list", json!({"sort_field": "Amout"}), "sort_field"),
        ("queue_update", json!({"changes": {"amount_field": "Amout"}}), "amount_field"),
    ] {
        let refusal = desk.try_ask(operation, merged(json!({"queue": "Q"}), request)).await;
        assert_eq!(refusal.unwrap_err().field.unwrap(), at);
    }
}

#[tokio::test]
async fn a_field_that_items_hold_is_renamed_in_its_label_only() {
    let desk = with_values(&["1"]).await;
    let rules = json!({"type": "number", "minimum": 0});
    let fields = json!([
        {"name": "Gross", "was": "A", "kind": "number", "required": false},
        {"name": "Net", "was": "B", "kind": "number", "required": false},
    ]);
    let base = json!({"properties": {"A": rules, "B": rules}});
    let built =
        desk.ask("schema_build", json!({"queue": "Q", "base": base, "fields": fields})).await;
    assert_eq!(
        built["schema"]["properties"],
        json!({"A": {"type": "number", "minimum": 0, "title": "Gross"}, "Net": rules})
    );
}

#[tokio::test]
async fn sums_leave_out_deleted_items_and_corrected_mistakes_unless_asked() {
    let desk = with_values(&["50000", "700", "3"]).await;
    desk.work("fail", json!({"exception": "business", "reason": "x"})).await;
    desk.ask("item_resubmit", json!({"ids": [1]})).await;
    let version = desk.ask("item_get", json!({"id": 4})).await["version"].take();
    desk.ask("item_edit", json!({"id": 4, "version": version, "data": {"A": 500}})).await;
    desk.ask("item_remove", json!({"ids": [2], "reason": "twice"})).await;
    assert_eq!(desk.totals(json!({"sum": "A"})).await, "503 - in 2");
    let large = json!([{"field": "A", "op": "more", "value": 10000}]);
    assert_eq!(desk.totals(json!({"sum": "A", "where": large})).await, "0 - in 0");
    assert_eq!(desk.totals(json!({"sum": "A", "status": ["deleted"]})).await, "700 - in 1");
}
