//! Claims with conditions, and what they remember of a queue.

use serde_json::{Value, json};

use crate::owners::take;
use crate::support::*;

fn of_company(company: &str) -> Value {
    json!({"where": [{"field": "Company", "op": "equals", "value": company}]})
}

async fn next_of(store: &Store, company: &str) -> Option<i64> {
    take(store, &store.actor, of_company(company)).await.map(|(id, _)| id)
}

#[tokio::test]
async fn a_second_look_reads_only_what_has_changed_and_misses_none_of_it() {
    let store = Store::with(json!({})).await;
    write_op!(store, queue_create, {"name": "R"}).unwrap();
    let uk = json!({"Company": "UK01"});
    let [untouched, edited] = [store.add(json!({})).await, store.add(json!({})).await];
    let moved = store.add(json!({"queue": "R", "data": uk})).await;
    let postponed = store.add(json!({"data": uk, "postpone": store.after(5)})).await;
    assert_eq!(next_of(&store, "uk01").await, None);

    // No operation changes a row without history, so only a new reading would find this.
    let behind_its_back =
        r#"UPDATE tries SET data = '{"Company":"UK01"}' WHERE id = 1 RETURNING id"#;
    assert_eq!(store.sql(behind_its_back).await, untouched);
    assert_eq!(next_of(&store, "uk01").await, None);

    write_op!(store, item_edit, {"id": edited, "version": 1, "data": uk}).unwrap();
    long_op!(store, item_move, {"ids": [moved], "queue": "Q"}).unwrap();
    let added = store.add(json!({"data": uk, "priority": "high"})).await;
    store.pass(5);
    for expected in [Some(added), Some(edited), Some(postponed), Some(moved), None] {
        assert_eq!(next_of(&store, "uk01").await, expected);
    }

    let blank = json!({"where": [{"field": "Company", "op": "empty"}]});
    assert_eq!(take(&store, &store.actor, blank.clone()).await, None);
    store.upload("Q", &["uploaded".into()]).await;
    assert!(take(&store, &store.actor, blank).await.is_some());
}

#[tokio::test]
async fn among_very_many_matches_the_order_holds_too() {
    let store = Store::with(json!({"mode": "lifo"})).await;
    let many = vec![json!({"data": {"Company": "UK01"}}); 5_010];
    write_op!(store, add_bulk, {"queue": "Q", "items": many}).unwrap();
    store.add(json!({"data": {"Company": "DE01"}})).await;
    for id in [5_010, 5_009] {
        assert_eq!(next_of(&store, "UK01").await, Some(id));
    }
}

#[tokio::test]
async fn a_condition_that_cannot_be_met_as_written_is_refused() {
    let schema = json!({"properties": {"Amount": {"type": "number"}}});
    let store = Store::with(json!({"specific_schema": schema})).await;
    for (field, value, at) in [("Amont", "1", "where[0].field"), ("Amount", "x", "where[0].value")]
    {
        let conditions = json!([{"field": field, "op": "more", "value": value}]);
        let refused = store.claim_as_asked(json!({"queue": "Q", "where": conditions})).await;
        assert_eq!(refused.unwrap_err().field.as_deref(), Some(at));
    }
}
