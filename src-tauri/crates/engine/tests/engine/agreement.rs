//! Routes, lists, claims and sums agree on every value, under any type, and none of them guesses.

use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use worktray_engine::Status;

use crate::support::*;

const OPS: [&str; 9] = [
    "equals",
    "not_equals",
    "contains",
    "less",
    "at_most",
    "more",
    "at_least",
    "empty",
    "not_a_number",
];

/// Each with its worth in thousandths, if it is beyond doubt a number.
fn values() -> Vec<(Value, Option<i64>)> {
    let numbers = [
        (json!(12.5), 12_500),
        (json!(12500), 12_500_000),
        (json!(-48), -48_000),
        (json!(1.125), 1_125),
        (json!(4711.1), 4_711_100),
        (json!("4711.10"), 4_711_100),
        (json!("4711.1"), 4_711_100),
        (json!(" 600"), 600_000),
        (json!("0.125"), 125),
        (json!("1250.750"), 1_250_750),
    ];
    let others = json!([
        "12.500",
        "-1.125",
        "1.250,75",
        "80,20",
        "007",
        "n/a",
        "",
        " ",
        null,
        true,
        false,
        "Yes",
        [12.5],
        "Müller",
        "Mu\u{308}ller",
        "MULLER",
        "Mu",
        "Straße",
        "STRASSE",
        "a\nb",
        "2027-03-25",
        "2027-03-25T18:00",
        "2027-03-26",
        "25.03.2027"
    ]);
    let others = others.as_array().unwrap().iter().map(|value| (value.clone(), None));
    numbers.into_iter().map(|(value, worth)| (value, Some(worth))).chain(others).collect()
}

async fn listed(store: &Store, when: &Value, unread: bool) -> Option<(BTreeSet<i64>, i64)> {
    let query = json!({"queue": "Q", "status": ["new"], "where": when, "unread": unread});
    let page = read_op!(store, item_list, query).ok()?;
    let ids = BTreeSet::from_iter(page.items.iter().map(|item| item.id));
    assert_eq!(Vec::from_iter(ids.clone()), read_op!(store, item_select, query).unwrap().ids);
    Some((ids, page.unread))
}

#[tokio::test]
async fn routes_lists_claims_and_sums_agree() {
    let (store, values) = (Store::with(json!({})).await, values());
    write_op!(store, queue_create, {"name": "Met"}).unwrap();
    write_op!(store, queue_create, {"name": "Earlier", "next_queue": "Q"}).unwrap();
    let change = async |queue: &str, changes: Value| write_op!(store, queue_update, {"queue": queue, "changes": changes});
    let kinds = json!([null, {"type": "string"}, {"type": "number"}, {"format": "date"}, {"type": "boolean"}]);
    let mut outcomes = [0; 3];
    for seed in 0..120 {
        let chance = &mut StdRng::seed_from_u64(seed);
        let (op, (operand, limit)) = (*OPS.choose(chance).unwrap(), values.choose(chance).unwrap());
        let operand = if OPS[7..].contains(&op) { &Value::Null } else { operand };
        let when = json!([{"field": "v", "op": op, "value": operand}]);
        let kind = kinds.as_array().unwrap().choose(chance).unwrap();
        let about = format!("seed {seed}: {when} on {kind}");
        for queue in ["Q", "Earlier"] {
            change(queue, json!({"specific_schema": null, "routes": []})).await.unwrap();
        }
        let mut items = Vec::new();
        // The operand itself is among them, so that conditions are met often enough.
        for (value, worth) in
            values.iter().filter(|(it, _)| it == operand || chance.random_ratio(1, 4))
        {
            items.push((store.add(json!({"data": {"V": value}})).await, value, *worth));
        }
        if !kind.is_null() {
            let schema = json!({"specific_schema": {"properties": {"V": kind}}});
            change(["Q", "Earlier"].choose(chance).unwrap(), schema).await.unwrap();
        }
        let has_route = change("Q", json!({"routes": [{"when": when, "to": "Met"}]})).await.is_ok();
        let Some((met, unread_count)) = listed(&store, &when, false).await else {
            assert!(
                store.claim_as_asked(json!({"queue": "Q", "where": when})).await.is_err(),
                "{about}"
            );
            long_op!(store, item_remove, {"ids": Vec::from_iter(items.iter().map(|it| it.0)), "reason": "x"})
                .unwrap();
            continue;
        };
        let (unread, _) = listed(&store, &when, true).await.unwrap();
        assert!(unread.is_disjoint(&met) && unread.len() as i64 == unread_count, "{about}");

        let sums = read_op!(store, item_totals, {"queue": "Q", "status": ["new"], "where": when, "sum": "V"}).unwrap();
        let worth: i64 = items.iter().filter(|it| met.contains(&it.0)).filter_map(|it| it.2).sum();
        let sum = (sums.totals[0].sum.parse::<f64>().unwrap() * 1_000.0).round() as i64;
        assert_eq!(
            (sum, sums.totals[0].items, sums.unread),
            (worth, met.len() as i64, unread_count),
            "{about}"
        );

        let mut claims = Vec::new();
        for request in [json!({"queue": "Q", "where": when}), json!({"queue": "Q"})] {
            while let Some(lease) = store.claim_as_asked(request.clone()).await.unwrap().lease {
                claims.push(report!(store, complete, {"lease": lease}).unwrap());
            }
            if request.get("where").is_some() {
                assert_eq!(BTreeSet::from_iter(claims.iter().map(|item| item.id)), met, "{about}");
            }
        }
        for (id, value, worth) in items {
            let (is_met, is_threshold) = (met.contains(&id), OPS[3..7].contains(&op));
            let is_blank = value.is_null() || value.as_str().is_some_and(|it| it.trim().is_empty());
            if let Some(limit) = limit.filter(|_| is_threshold && !is_blank) {
                let expected = worth.map(|it| [it < limit, it <= limit, it > limit, it >= limit]);
                let expected =
                    expected.map(|all| all[OPS.iter().position(|it| *it == op).unwrap() - 3]);
                assert_eq!((!unread.contains(&id)).then_some(is_met), expected, "{about}: {value}");
            }
            let done = claims.iter().find(|item| item.id == id).unwrap();
            let to_review = unread.contains(&id) || is_threshold && is_blank;
            if has_route {
                assert_eq!(
                    (done.passed_on, done.status == Status::Failed),
                    (is_met, to_review),
                    "{about}: {value}"
                );
                outcomes[usize::from(is_met) + 2 * usize::from(to_review)] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|count| *count > 30), "{outcomes:?}");
}
