//! An upload as a record: its preview, strategies, repeats, cancelling and withdrawal.

use std::sync::Arc;

use serde_json::{Value, json};
use worktray_api::{Call, Door, Stage};

use crate::support::*;

fn references(count: usize) -> String {
    (0..count).fold("Reference\n".to_owned(), |text, number| text + &format!("R{number}\n"))
}

/// Uploads 10,000 rows, and cancels after some of them have been written.
async fn cancelled(desk: &Desk, strategy: &str) -> Value {
    cancelled_with(desk, json!({"strategy": strategy})).await
}

async fn cancelled_with(desk: &Desk, more: Value) -> Value {
    let mut call = Call::new(desk.call.engine.clone(), desk.call.actor.clone());
    let cancel = call.cancel.clone();
    call.on_progress = Arc::new(move |progress| {
        if progress.stage == Stage::Adding && progress.done >= 6_000 {
            cancel.cancel();
        }
    });
    let request = json!({"queue": "Q", "file": desk.file("cases.csv", references(10_000))});
    call.send("upload", &merged(request, more).to_string()).await.unwrap().decode().unwrap()
}

#[tokio::test]
async fn the_preview_writes_nothing_and_says_what_the_upload_then_does() {
    let desk =
        Desk::with(json!({"unique_reference": true, "specific_schema": invoice_schema()})).await;
    desk.ask(
        "add",
        json!({"queue": "Q", "reference": "B", "data": {"Customer": "x", "Amount": 1}}),
    )
    .await;
    let text = "Reference,Customer,Amount\nA,Ada,1\nb,Bo,2\nC,Cy,\na,Di,4\n,Ed,5\n";
    let preview =
        desk.ask("upload_preview", json!({"queue": "Q", "file": desk.file("a.csv", text)})).await;
    assert_eq!(preview["summary"], "5 rows: 1 new, 1 already here, 3 wrong");
    assert_eq!(preview["first_items"][0]["item"]["data"], json!({"Customer": "Ada", "Amount": 1}));
    assert_eq!(
        problems(&preview),
        [
            "3 -: The reference \"b\" is already used by item 1. That item is New, and waits its turn.",
            "4 Amount: The data does not fit the queue's schema: Amount is required.",
            "5 Reference: The reference \"a\" is also on line 2.",
            "6 Reference: \"Q\" needs a unique reference for every item.",
        ]
    );
    assert_eq!(desk.total().await, 1);

    let uploaded = desk.upload(text).await;
    assert_eq!((&uploaded["added"], &uploaded["rejected"]), (&json!(1), &json!(4)));
    assert_eq!(problems(&uploaded), problems(&preview));
}

#[tokio::test]
async fn all_or_nothing_leaves_no_item_and_no_reference_when_refused_or_cancelled() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    let strategy = json!({"strategy": "all_or_nothing"});
    let refused =
        desk.try_upload("a.csv", references(10_000) + "R7\n", strategy.clone()).await.unwrap();
    assert_eq!((&refused["state"], &refused["added"]), (&json!("refused"), &json!(0)));
    assert_eq!(cancelled(&desk, "all_or_nothing").await["state"], "cancelled");
    assert_eq!(desk.total().await, 0);

    assert_eq!(
        desk.try_upload("a.csv", references(10_000), strategy).await.unwrap()["added"],
        10_000
    );
    assert_eq!(desk.ask("claim", json!({"queue": "Q"})).await["item"]["reference"], "R0");
}

#[tokio::test]
async fn the_same_file_resumes_an_interrupted_upload_and_otherwise_needs_confirming() {
    let desk = Desk::with(json!({})).await;
    let stopped = cancelled(&desk, "independent").await;
    assert_eq!(
        (&stopped["state"], &stopped["added"]),
        (&json!("interrupted"), &desk.total().await)
    );
    assert_eq!(stopped["added"], 6_000);

    let resumed = desk.try_upload("renamed.csv", references(10_000), json!({})).await.unwrap();
    assert_eq!((&resumed["id"], &resumed["added"]), (&stopped["id"], &json!(10_000)));
    let seam = desk.ask("item_list", json!({"queue": "Q", "offset": 5_999, "limit": 2})).await;
    assert_eq!(
        [&seam["items"][0]["reference"], &seam["items"][1]["reference"]],
        ["R5999", "R6000"]
    );

    let repeated = desk.try_upload("a.csv", references(10_000), json!({})).await.unwrap_err();
    assert_eq!((repeated.field.as_deref(), desk.total().await), (Some("again"), json!(10_000)));
    desk.try_upload("a.csv", references(10_000), json!({"again": true})).await.unwrap();
    assert_eq!(desk.total().await, 20_000);
    assert_eq!(desk.ask("check", json!({})).await["faults"], json!([]));
}

#[tokio::test]
async fn resuming_keeps_the_corrections_and_refuses_what_it_would_have_to_ignore() {
    let desk = Desk::with(json!({})).await;
    let correct =
        |line| json!({"corrections": [{"line": line, "column": "Reference", "value": "Z"}]});
    cancelled_with(&desk, json!({"options": correct(10_001)})).await;
    let text = references(10_000);
    let changed = text.replace("R9000\n", "S9000\n");
    assert_eq!(asked(desk.upload_with(&changed, json!({})).await), "again");
    let other_role = json!({"roles": {"Reference": "data"}});
    assert_eq!(asked(desk.upload_with(&text, other_role).await), "options");
    assert_eq!(asked(desk.upload_with(&text, correct(5)).await), "corrections");

    let (kept, away) = (desk.path("home/stopped-uploads/1.corrections"), desk.path("away"));
    std::fs::rename(&kept, &away).unwrap();
    assert_eq!(asked(desk.upload_with(&text, json!({})).await), "corrections");
    std::fs::rename(&away, &kept).unwrap();
    assert_eq!(desk.upload(&text).await["added"], 10_000);
    assert_eq!(desk.ask("item_get", json!({"id": 10_000})).await["reference"], "Z");
    assert!(!kept.exists());
}

#[tokio::test]
async fn withdrawing_deletes_what_waits_unless_somebody_has_edited_it_and_lists_the_rest() {
    let desk = Desk::with(json!({"max_retries": 1})).await;
    let id = desk.upload(&references(5)).await["id"].clone();
    desk.work("complete", json!({})).await;
    desk.work("fail", json!({"exception": "application", "reason": "down"})).await;
    desk.ask("item_edit", json!({"id": 3, "version": 1, "priority": "low"})).await;

    let withdrawn = desk.ask("upload_withdraw", json!({"id": id})).await;
    let kept: Vec<_> =
        withdrawn["kept_items"].as_array().unwrap().iter().map(|item| &item["reference"]).collect();
    assert_eq!(withdrawn["removed"], 3);
    assert_eq!(kept, ["R0", "R2"]);
    let upload = &desk.ask("upload_list", json!({"queue": "Q"})).await["uploads"][0];
    let outcomes = json!({"new": 1, "in_progress": 0, "successful": 1, "failed": 0, "abandoned": 0, "deleted": 3});
    assert_eq!(
        (&upload["state"], &upload["outcomes"], &upload["actor"]),
        (&json!("withdrawn"), &outcomes, &json!("lead"))
    );
    let history = desk.ask("item_history", json!({"id": 5})).await;
    assert_eq!(
        [&history["events"][0]["action"], &history["events"][1]["action"]],
        ["uploaded", "removed"]
    );
}

#[tokio::test]
async fn the_result_sheet_of_a_stopped_upload_lists_the_rows_that_it_never_reached() {
    for (strategy, reached) in [("independent", "New"), ("all_or_nothing", "Not added")] {
        let desk = Desk::with(json!({})).await;
        let id = cancelled(&desk, strategy).await["id"].clone();
        std::fs::remove_file(desk.path("cases.csv")).unwrap();
        let results = desk.handed_back("upload_results", &id).await;
        let lines: Vec<_> = results.lines().collect();
        assert_eq!(lines.len(), 10_001);
        assert!(lines[6_000].starts_with(&format!("R5999,{reached},")), "{}", lines[6_000]);
        assert!(lines[6_001].starts_with("R6000,Not reached,"), "{}", lines[6_001]);
        if strategy == "independent" {
            desk.ask("upload_withdraw", json!({"id": id})).await;
            desk.call.engine.recover_uploads().await.unwrap();
            assert_eq!(desk.handed_back("upload_results", &id).await.lines().count(), 10_001);
        }

        let queue = desk.ask("queue_delete", json!({"queue": "Q"})).await;
        desk.ask("queue_erase", json!({"id": queue["id"]})).await;
        assert_eq!(desk.path("home/stopped-uploads").read_dir().unwrap().count(), 0);
    }
}

#[tokio::test]
async fn an_upload_that_the_store_stops_halfway_says_what_it_did() {
    const NO_ROOM: &str = "CREATE TRIGGER no_room BEFORE INSERT ON items WHEN new.id > 6000
                           BEGIN SELECT RAISE(ABORT, 'full. Nothing was changed; try again.'); END";
    for (strategy, words, later) in [
        ("all_or_nothing", "do not upload the file again. 6000 of its 7000 items are in", 7_000),
        ("independent", "added 6000 of its 7000 rows, and those items stay", 6_000),
    ] {
        let desk = Desk::with(json!({})).await;
        desk.run_sql(NO_ROOM).await;
        let upload = async || {
            desk.try_upload("a.csv", references(7_000), json!({"strategy": strategy})).await
        };
        let message = upload().await.unwrap_err().message;
        assert!(message.contains(words) && !message.contains("Nothing"), "{message}");
        assert!(upload().await.is_err());
        assert_eq!(desk.total().await, 6_000);

        desk.run_sql("DROP TRIGGER no_room").await;
        desk.call.engine.recover_uploads().await.unwrap();
        assert_eq!(desk.total().await, later);
        assert_eq!(upload().await.is_ok(), strategy == "independent");
        assert_eq!(desk.total().await, 7_000);
    }
}

#[tokio::test]
async fn a_repeat_is_known_by_its_rows_however_they_were_saved() {
    let desk = Desk::with(json!({})).await;
    desk.upload("Reference,Amount\nA-1,100.50\nA-2,7\n\nPrinted on 4 January\n").await;
    for (name, bytes) in [
        ("a.xlsx", workbook(&["Reference|Amount", "A-1|100.5", "A-2|7"], &[])),
        (
            "a.csv",
            "Open items\r\nReference;Amount\r\nA-2;7\r\nA-1;100,50\r\n\r\nPrinted on 5 January"
                .into(),
        ),
    ] {
        assert_eq!(asked(desk.try_upload(name, bytes, json!({})).await), "again", "{name}");
    }
    assert_eq!(desk.upload("Reference,Amount\nA-1,7\nA-2,100.50\n").await["added"], 2);

    desk.upload("Invoice,Day,Debit,Credit\nB-1,2027-01-23,5,\n").await;
    for text in [
        "Invoice,Day,Debit,Credit\nB-1,01/23/2027,5,\n",
        "Invoice,Day,Debit,Credit\nB-1,23-Jan-27 00:00,5,\n",
        "Day,Credit,Debit,Invoice\n23.1.2027,,5,B-1\n",
    ] {
        assert_eq!(asked(desk.upload_with(text, json!({})).await), "again", "{text}");
    }
    assert_eq!(desk.upload("Invoice,Day,Debit,Credit\nB-1,2027-01-23,,5\n").await["added"], 1);
}

#[tokio::test]
async fn a_file_that_changed_after_its_preview_is_not_uploaded() {
    let desk = Desk::with(json!({})).await;
    let previewed =
        json!({"previewed": desk.preview("a.csv", references(1), json!({})).await["digest"]});
    assert_eq!(
        asked(desk.try_upload("a.csv", references(2), previewed.clone()).await),
        "previewed"
    );
    assert_eq!(desk.try_upload("a.csv", references(1), previewed).await.unwrap()["added"], 1);
}
