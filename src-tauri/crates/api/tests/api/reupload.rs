//! Rejected rows, fixed and uploaded again.

use serde_json::json;

use crate::support::*;

fn amounts() -> serde_json::Value {
    json!({"specific_schema": {"properties": {"Amount": {"type": "number"}}}})
}

#[tokio::test]
async fn a_rejects_file_keeps_its_uploads_reading_in_any_queue() {
    let csv = "No,Priority,Amount\nU-1,Hgh,\"2,500\"\nU-2,Low,10.75\n";
    let book =
        workbook(&["No|Priority|Amount", "U-1|Hgh|2.375", "U-2|Hgh|1.250", "U-3|Low|4,50"], &[]);
    for (name, bytes, expected) in [("a.csv", csv.into(), "2500"), ("a.xlsx", book, "2.375")] {
        let desk = Desk::with(amounts()).await;
        desk.ask("queue_create", merged(json!({"name": "First"}), amounts())).await;
        let more = json!({"queue": "First", "options": {"roles": {"No": "reference"}}});
        let id = desk.try_upload(name, bytes, more).await.unwrap()["id"].clone();
        desk.upload(&desk.handed_back("upload_rejects", &id).await.replace(",Hgh,", ",High,"))
            .await;
        assert_eq!(desk.data().await[0], format!(r#"{{"Amount":{expected}}}"#));
        assert_eq!(desk.references().await[0], "U-1");
    }
}

#[tokio::test]
async fn a_row_that_was_not_fixed_or_was_damaged_meanwhile_stays_rejected() {
    let desk = Desk::with(json!({})).await;
    let id = desk.upload("Priority,Account,Note\nHgh,00417,a\nLow,1,250,\nLow,7,b\n").await["id"]
        .clone();
    let rejects = desk.handed_back("upload_rejects", &id).await;
    let again = problems(&desk.upload(&rejects.replace(",Hgh,00417,", ",High,417,")).await);
    assert!(again[0].contains("dropped its zeros") && again[1].contains("unchanged"), "{again:?}");
    assert_eq!(desk.total().await, 1);
}

#[tokio::test]
async fn the_first_result_sheet_names_a_reference_that_was_fixed() {
    let desk = Desk::with(json!({})).await;
    let first = desk.upload("Reference,Priority\nA-0,Hgh\nB-2,Low\n").await["id"].clone();
    let rejects = desk.handed_back("upload_rejects", &first).await;
    desk.upload(&rejects.replace(",A-0,Hgh", ",A-1,High")).await;
    let results = desk.handed_back("upload_results", &first).await;
    let row = "A-0,Hgh,New,\"Rejected at first, and fixed as A-1 in upload 2.";
    assert!(results.contains(row), "{results}");
}

#[tokio::test]
async fn fixed_rows_show_their_outcome_in_the_first_result_sheet_and_are_added_once() {
    let desk = Desk::with(json!({})).await;
    let first = desk.upload("Name,Priority\nAda,Hgh\nBo,Lw\nCy,Nrml\n").await["id"].clone();
    let rejects = desk.handed_back("upload_rejects", &first).await.replace(",Hgh\r", ",High\r");
    let second = desk.upload(&rejects).await["id"].clone();
    desk.work("complete", json!({})).await;
    let again = desk.upload(&rejects.replace(",Lw\r", ",Low\r")).await;
    assert!(
        problems(&again)[0].contains("added before, as item 1. That item was Successful"),
        "{again}"
    );
    let later = desk.handed_back("upload_rejects", &second).await;
    desk.upload(&later.replace(",Nrml\r", ",Normal\r")).await;

    let results = desk.handed_back("upload_results", &first).await;
    for row in [
        "Ada,Hgh,Successful,\"Rejected at first, and fixed in upload 2.",
        "Bo,Lw,New,",
        "Cy,Nrml,New,",
    ] {
        assert!(results.contains(row), "{results}");
    }
    // The second rejects file holds Bo too, who was added from the first meanwhile.
    let twice = desk.upload(&later.replace(",Lw\r", ",Low\r")).await;
    assert_eq!((&twice["added"], desk.total().await), (&json!(0), json!(3)));
}

#[tokio::test]
async fn a_row_that_was_fixed_in_the_file_itself_is_found_by_its_unique_reference() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    let first = desk.upload("Reference,Priority\nA,Low\nB,Hgh\n").await["id"].clone();
    desk.upload("Reference,Priority\nA,Low\nB,High\n").await;
    desk.work("complete", json!({})).await;
    assert!(desk.handed_back("upload_results", &first).await.contains("B,Hgh,Successful,"));
}

const ONE_WRONG: &str = "Reference,Amount\nA-1,10.5\nA-2,abc\nA-3,2.5\n";

#[tokio::test]
async fn a_result_sheet_adds_no_row_unasked_that_became_an_item() {
    let desk = Desk::with(amounts()).await;
    let id = desk.upload(ONE_WRONG).await["id"].clone();
    desk.work("complete", json!({})).await;
    let fixed = desk.handed_back("upload_results", &id).await.replace(",abc,", ",7.5,");
    assert_eq!(asked(desk.upload_with(&fixed, json!({})).await), "doubtful_rows");
    desk.upload_with(&fixed, json!({"doubtful_rows": "leave_out"})).await.unwrap();
    assert_eq!(desk.references().await, ["A-1", "A-3", "A-2"]);
}

#[tokio::test]
async fn a_row_that_is_fixed_both_in_the_rejects_and_in_the_preview_is_added_once() {
    let correction = json!({"corrections": [{"line": 3, "column": "Amount", "value": "7.5"}]});
    for rejects_first in [true, false] {
        let desk = Desk::with(amounts()).await;
        let refused = desk.try_upload("a.csv", ONE_WRONG, json!({"strategy": "all_or_nothing"}));
        let id = refused.await.unwrap()["id"].clone();
        let fixed = desk.handed_back("upload_rejects", &id).await.replace(",abc", ",7.5");
        let mut goes = [(&*fixed, json!({})), (ONE_WRONG, correction.clone())];
        goes.rotate_left(usize::from(!rejects_first));
        let [(first, options), (second, more)] = goes;
        desk.upload_with(first, options).await.unwrap();
        let reply = desk.upload_with(second, more).await.unwrap();
        assert!(problems(&reply)[0].contains("fixed and added before"), "{reply}");
        assert_eq!(desk.total().await, 3);
    }
}

#[tokio::test]
async fn a_file_that_mostly_repeats_an_upload_needs_confirming() {
    let desk = Desk::with(amounts()).await;
    let id = desk.upload(ONE_WRONG).await["id"].clone();
    let fixed = ONE_WRONG.replace("abc", "7.5");
    assert_eq!(asked(desk.upload_with(&fixed, json!({})).await), "again");
    assert_eq!(desk.upload("Reference,Amount\nA-1,10.5\nB-2,4\nB-3,6\n").await["added"], 3);
    desk.ask("upload_withdraw", json!({"id": id})).await;
    assert_eq!(desk.upload(&fixed).await["added"], 3);
}
