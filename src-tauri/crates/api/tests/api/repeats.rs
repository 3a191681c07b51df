//! Rows that a queue has had before.

use std::collections::BTreeMap;

use rand::prelude::*;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn the_same_rows_are_known_under_other_headings_and_in_a_longer_file() {
    let desk = Desk::with(json!({})).await;
    let rows = "A-1,100.50,Gent\nA-2,7,Oslo\n";
    desk.upload(&format!("Invoice,Amount,Town\n{rows}")).await;
    let more: String = (3..20).map(|row| format!("A-{row},{row}.25,Rome\n")).collect();
    for text in [format!("Invoice,Sum,Town\n{rows}"), format!("Invoice,Amount,Town\n{more}{rows}")]
    {
        assert_eq!(asked(desk.upload_with(&text, json!({})).await), "again", "{text}");
    }
    let stamped = "Invoice,Amount,Town,Printed\nA-1,100.50,Gent,09:00\nA-2,7,Oslo,09:00\n";
    assert_eq!(
        asked(desk.upload_with(stamped, json!({"roles": {"Printed": "leave_out"}})).await),
        "again"
    );
}

#[tokio::test]
async fn a_daily_list_in_a_unique_queue_adds_what_is_new_and_rejects_only_what_has_changed() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    let monday = "Reference,Net,Tax\nA-1,100,19\nA-2,50,9\n";
    desk.upload(monday).await;
    let counts = |reply: &serde_json::Value| {
        json!([reply["added"], reply["unchanged"], reply["rejected"], reply["left_out"]])
    };
    assert_eq!(counts(&desk.upload(monday).await), json!([0, 2, 0, 0]));
    let tuesday = format!("{monday}A-3,20,4\n");
    let reply =
        desk.try_upload("a.csv", &tuesday, json!({"strategy": "all_or_nothing"})).await.unwrap();
    assert_eq!(counts(&reply), json!([1, 2, 0, 0]));
    assert!(
        desk.handed_back("upload_results", &reply["id"]).await.contains("A-1,100,19,Already here,")
    );

    let swapped = tuesday.replace("50,9", "9,50");
    let preview = desk.preview("a.csv", &swapped, json!({})).await;
    assert_eq!(preview["summary"], "3 rows: 0 new, 3 already here (2 of them unchanged), 0 wrong");
    assert_eq!(counts(&desk.upload(&swapped).await), json!([0, 2, 1, 0]));
    let by_net = desk.upload_with(&tuesday, json!({"roles": {"Net": "reference"}})).await;
    assert_eq!(asked(by_net), "again");
    assert!(desk.is_sound().await);
}

#[tokio::test]
async fn a_row_is_unchanged_only_if_it_would_be_stored_as_it_last_was() {
    let schema = json!({"properties": {"n": {"type": "number"}}});
    let header = "Reference,Priority,Deadline,n,Code\n";
    for (later, is_unchanged) in [
        ("A,high,4 Mar 2037,1.2500,00417", true),
        ("A,High,2037-04-03,1.25,00417", false),
        ("A,High,2037-03-04,1250,00417", false),
        ("A,High,2037-03-04,1.25,417", false),
    ] {
        // The second is as in a store of an earlier format.
        for forgets in [false, true] {
            let desk =
                Desk::with(json!({"unique_reference": true, "specific_schema": schema})).await;
            desk.upload(&format!("{header}A,High,2037-03-04,1.25,00417\n")).await;
            if forgets {
                desk.run_sql("UPDATE upload_rows SET digest = NULL").await;
            }
            let reply = desk.upload(&format!("{header}{later}\n")).await;
            assert_eq!(
                [&reply["unchanged"], &reply["rejected"]],
                [u8::from(is_unchanged), u8::from(!is_unchanged)],
                "{later}"
            );
        }
    }
    let desk = Desk::with(json!({"unique_reference": true})).await;
    desk.upload("Reference,n\nA,100\n").await;
    desk.work("fail", json!({"exception": "business", "reason": "Wrong"})).await;
    desk.try_upload("a.csv", "Reference,n\nA,900\n", json!({"resubmit_failed": true}))
        .await
        .unwrap();
    assert_eq!(desk.upload("Reference,n\nA,100\n").await["rejected"], 1);
    assert_eq!(desk.upload("Reference,n\nA,900\n").await["unchanged"], 1);
    let id = desk.items().await.iter().map(|item| item.id).max();
    desk.ask("item_edit", json!({"id": id, "version": 2, "data": {"n": "950"}})).await;
    for amount in [900, 950] {
        assert_eq!(desk.upload(&format!("Reference,n\nA,{amount}\n")).await["unchanged"], 1);
    }
}

#[tokio::test]
async fn the_same_rows_are_known_whatever_was_corrected_left_out_or_made_the_reference() {
    let correct = |column| json!({"corrections": [{"line": 2, "column": column, "value": "12"}]});
    for (is_unique, options, later) in [
        (false, correct("n"), "007;21"),
        (false, correct("n"), "007;12"),
        (false, json!({"roles": {"n": "leave_out"}}), "007;21"),
        (true, json!({}), "7;21"),
        (true, correct("Reference"), "007;21"),
        (true, json!({"roles": {"n": "reference"}}), "007;21"),
    ] {
        let desk = Desk::with(json!({"unique_reference": is_unique})).await;
        desk.upload_with("Reference,n\n007,21\n", options).await.unwrap();
        assert_eq!(
            asked(desk.upload_with(&format!("Reference;n\n{later}\n"), json!({})).await),
            "again"
        );
    }
}

#[tokio::test]
async fn a_rejects_file_is_stopped_if_its_sender_has_fixed_the_rows_meanwhile() {
    let desk = Desk::with(json!({})).await;
    let id = desk.upload("Name,Priority\nAda,Low\nBo,Bad\n").await["id"].clone();
    desk.upload("Name,Priority\nBo,Low\n").await;
    let fixed = desk.handed_back("upload_rejects", &id).await.replace(",Bad", ",Low");
    assert_eq!(asked(desk.upload_with(&fixed, json!({})).await), "again");
}

#[tokio::test]
async fn an_export_that_shows_a_case_as_finished_since_has_changed() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    let export = |status| format!("Reference,Status,Robot,Retry No.,Amount\nP1,{status},,0,10\n");
    desk.upload(&export("New")).await;
    assert_eq!(desk.upload(&export("Successful")).await["rejected"], 1);
}

#[tokio::test]
async fn of_two_people_who_upload_the_same_rows_at_once_one_is_stopped() {
    let desk = Desk::with(json!({})).await;
    let file = |heading: &str| {
        (0..7_000).fold(format!("{heading},Note\n"), |text, row| text + &format!("R-{row},x\n"))
    };
    let (one, other) = tokio::join!(
        desk.try_upload("a.csv", file("Invoice"), json!({})),
        desk.try_upload("b.csv", file("Bill"), json!({})),
    );
    assert_eq!(one.and(other).unwrap_err().field.as_deref(), Some("again"));
    assert_eq!(desk.total().await, 7_000);
}

/// A file is stopped if most of its rows are live, and passes if none is. A unique queue has each row once.
#[tokio::test]
async fn repeats_follow_the_model() {
    for seed in 0..4 {
        let (mut random, is_unique) = (StdRng::seed_from_u64(seed), seed % 2 == 0);
        let desk = Desk::with(json!({"unique_reference": is_unique})).await;
        let mut live = BTreeMap::<i64, Vec<u32>>::new();
        for step in 0..25 {
            let first = random.random_range(0..30);
            let mut rows = Vec::from_iter(first..first + random.random_range(1..8));
            rows.shuffle(&mut random);
            // A unique queue would store another heading or spelling as a change.
            let is_plain = is_unique || random.random();
            let heading = if is_unique || random.random() { "Amount" } else { "Sum" };
            let text = match is_plain {
                true => rows.iter().fold(format!("Reference,{heading}\n"), |text, row| {
                    text + &format!("R-{row},{row}.50\n")
                }),
                false => rows.iter().fold(format!("{heading};Reference\n"), |text, row| {
                    text + &format!("{row},5;R-{row}\n")
                }),
            };
            let is_live = |row: &u32| live.values().flatten().any(|it| it == row);
            let known = rows.iter().filter(|row| is_live(row)).count();
            let reply = desk.upload_with(&text, json!({})).await;
            let at = format!("seed {seed}, step {step}: {text}{reply:?}");
            match reply {
                Err(error) => assert!(
                    !is_unique && known > 0 && error.field.as_deref() == Some("again"),
                    "{at}"
                ),
                Ok(reply) => {
                    assert!(is_unique || known * 2 <= rows.len(), "{at}");
                    rows.retain(|row| !(is_unique && is_live(row)));
                    let unchanged = if is_unique { known } else { 0 };
                    assert_eq!(
                        [&reply["added"], &reply["unchanged"], &reply["rejected"]],
                        [rows.len(), unchanged, 0],
                        "{at}"
                    );
                    live.extend(
                        reply["id"].as_i64().zip(Some(rows).filter(|rows| !rows.is_empty())),
                    );
                }
            }
            if let Some(id) =
                live.keys().copied().choose(&mut random).filter(|_| random.random_bool(0.3))
            {
                desk.ask("upload_withdraw", json!({"id": id})).await;
                live.remove(&id);
            }
        }
    }
}
