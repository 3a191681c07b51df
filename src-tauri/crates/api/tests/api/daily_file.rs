//! What spares a daily file its hand work.

use serde_json::json;
use worktray_engine::Status;

use crate::support::*;

#[tokio::test]
async fn a_renamed_column_is_suggested_and_can_be_stored_as_its_field() {
    let desk = Desk::with(json!({"specific_schema": invoice_schema()})).await;
    let text = "Customer,Remark,Betrag\nAda,urgent,10.50\n";
    let preview = desk.preview("a.csv", text, json!({})).await;
    assert_eq!(preview["layout"]["suggestions"], json!([{"column": "Betrag", "field": "Amount"}]));
    assert_eq!(
        asked(desk.upload_with(text, json!({"renames": {"Remark": "Customer"}})).await),
        "renames"
    );
    desk.upload_with(text, json!({"renames": {"betrag": "amount", "Remark": "Reference"}}))
        .await
        .unwrap();
    assert_eq!(desk.data().await, [r#"{"Customer":"Ada","Amount":10.50}"#]);
    assert_eq!(desk.references().await, ["urgent"]);

    desk.upload("Customer,Town,Amount\nBo,Gent,1\n").await;
    let preview = desk.preview("b.csv", "Kunde,Town,Amount\nCy,Oslo,2\n", json!({})).await;
    assert_eq!(preview["layout"]["suggestions"], json!([{"column": "Kunde", "field": "Customer"}]));
}

#[tokio::test]
async fn a_reference_can_be_made_of_several_columns() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    let options = json!({"roles": {"Supplier": "reference", "Invoice": "reference"}});
    let more = json!({"options": options, "save_layout": "L"});
    let reply = desk
        .try_upload("a.csv", "Invoice,Supplier\n7,Alder\n7,Birch\n8,\n9,Cedar\n", more)
        .await
        .unwrap();
    assert_eq!(problems(&reply), ["4 Supplier: It is empty, and is a part of the reference."]);
    desk.upload_with("Invoice,Supplier\n8,Alder\n", json!({"layout": "L"})).await.unwrap();
    assert_eq!(desk.references().await, ["Alder/7", "Birch/7", "Cedar/9", "Alder/8"]);
    assert_eq!(desk.data().await[0], r#"{"Invoice":"7","Supplier":"Alder"}"#);
}

#[tokio::test]
async fn a_correction_is_used_and_kept_in_the_items_history() {
    for strategy in ["independent", "all_or_nothing"] {
        let desk = Desk::with(json!({"specific_schema": invoice_schema()})).await;
        let text = "Customer,Amount\nAda,5\nBo,1O\n";
        let correction = |line, was| json!({"corrections": [{"line": line, "column": "Amount", "value": "10", "was": was}]});
        for wrong in [correction(2, "1O"), correction(9, "1O")] {
            assert_eq!(asked(desk.upload_with(text, wrong).await), "corrections");
        }
        let more = json!({"options": correction(3, "1O"), "strategy": strategy});
        desk.try_upload("a.csv", text, more).await.unwrap();
        assert_eq!(desk.data().await[1], r#"{"Customer":"Bo","Amount":10}"#);
        let event = &desk.ask("item_history", json!({"id": 2})).await["events"][1];
        assert_eq!(
            [
                &event["before"]["data"]["Amount"],
                &event["after"]["data"]["Amount"],
                &event["actor"],
                &event["reason"]
            ],
            ["1O", "10", "lead", "Corrected in the preview of a.csv, line 3."]
        );
        assert_eq!(asked(desk.upload_with(text, json!({})).await), "again");
    }
}

#[tokio::test]
async fn the_preview_adds_up_amounts_exactly_and_compares_the_files_own_total() {
    let desk = Desk::with(json!({})).await;
    let text = "Reference;Priority;Account;Net;Tax\nA-1;;0417;9007199254740993,10;1\nA-2;Soon;0021;0,20;2\nSumme;;;9007199254740993,30;4\n";
    let stated = |sum, agrees| json!({"line": 4, "sum": sum, "agrees": agrees});
    assert_eq!(
        desk.preview("a.csv", text, json!({})).await["sums"],
        json!([
            {"column": "Net", "currency": null, "sum": "9007199254740993.30", "added": "9007199254740993.10", "unread": 0, "stated": stated("9007199254740993.30", true)},
            {"column": "Tax", "currency": null, "sum": "3", "added": "1", "unread": 0, "stated": stated("4", false)},
        ])
    );
    let refused = desk.upload_with("Reference,Net\nA-1,1.10\nA-2,2\nTotal,4.10\n", json!({})).await;
    assert!(refused.unwrap_err().message.contains("\"Net\" adds up to 3.10, not 4.10."));
}

#[tokio::test]
async fn the_preview_adds_up_only_amounts_and_keeps_currencies_apart() {
    let schema = json!({"properties": {"Version": {"type": "string"}}});
    let desk = Desk::with(json!({"specific_schema": schema})).await;
    for (text, expected) in [
        (
            "Order no,Hours,Version,Amount,Währung\n71,2.25,1.10,10.50,EUR\n72,3,1.20,3000,JPY\n73,4,1.30,4.25,eur\n",
            ["Amount 14.75 EUR", "Amount 3000 JPY"],
        ),
        ("Batch,Open\n7,€5\n8,¥700\n9,2 EUR\n", ["Open 7 EUR", "Open 700 ¥"]),
        ("Name,Open,In\nAda,1.50,USD\nBo,2.25,CHF\nCy,-,CHF\n", ["Open 1.50 USD", "Open 2.25 CHF"]),
    ] {
        let preview = desk.preview("a.csv", text, json!({})).await;
        let sums = preview["sums"].as_array().unwrap().iter();
        let sums = sums
            .map(|sum| ["column", "sum", "currency"].map(|it| sum[it].as_str().unwrap()).join(" "));
        assert_eq!(Vec::from_iter(sums), expected);
    }
}

#[tokio::test]
async fn a_file_that_lacks_what_the_queues_items_have_had_says_so() {
    let desk = Desk::with(json!({})).await;
    desk.upload("Reference,Amount,Town\nA-1,10.50,Gent\n").await;
    let text = "Invoice no,Amount due\nA-2,7.25\nA-3,8.25\n";
    let layout = &desk.preview("b.csv", text, json!({})).await["layout"];
    assert_eq!(layout["lacking"], json!(["Reference", "Amount", "Town"]));
    assert_eq!(
        layout["suggestions"],
        json!([{"column": "Amount due", "field": "Amount"}, {"column": "Invoice no", "field": "Reference"}])
    );
    let options =
        json!({"roles": {"Invoice no": "reference"}, "renames": {"Amount due": "Amount"}});
    assert_eq!(desk.upload_with(text, options).await.unwrap()["lacking"], json!(["Town"]));
}

#[tokio::test]
async fn a_unique_queue_asks_which_column_is_the_reference() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    let text =
        "Day,Amount,Town,Name,Order no\n2027-01-04,1.50,Gent,Ada,71\n2027-01-05,2.50,Gent,Bo,72\n";
    let question = &desk.preview("a.csv", text, json!({})).await["questions"][0];
    assert_eq!(
        (&question["role"], &question["columns"]),
        (&json!("reference"), &json!(["Order no", "Name"]))
    );
    assert_eq!(asked(desk.upload_with(text, json!({})).await), "roles");
    desk.upload_with(text, json!({"roles": {"Order no": "reference"}})).await.unwrap();
    assert_eq!(desk.references().await, ["71", "72"]);
}

#[tokio::test]
async fn a_corrected_date_casts_no_doubt_on_the_date_cells() {
    let desk = Desk::with(json!({})).await;
    let book = workbook(&["Name|Deadline", "Ada|d:2037-03-04", "Bo|soon"], &[]);
    let correction = json!([{"line": 3, "column": "Deadline", "value": "25/04/2037"}]);
    let preview = desk.preview("a.xlsx", book, json!({"corrections": correction})).await;
    assert_eq!((&preview["questions"], &preview["new"]), (&json!([]), &json!(2)));
}

#[tokio::test]
async fn a_clash_says_what_became_of_the_item_and_can_resubmit_a_failed_one() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    desk.upload("Reference,Account\nA,1\nB,2\n").await;
    desk.work("complete", json!({})).await;
    desk.work("fail", json!({"exception": "business", "reason": "No such account"})).await;
    let text = "Reference,Account\nA,7\nB,9\n";
    let preview = desk.preview("b.csv", text, json!({})).await;
    let clashes = problems(&preview);
    assert!(
        clashes[0].contains("was Successful on") && clashes[1].contains("Failed on"),
        "{clashes:?}"
    );
    assert_eq!(preview["already_failed"], 1);

    let reply = desk.try_upload("b.csv", text, json!({"resubmit_failed": true})).await.unwrap();
    assert_eq!([&reply["added"], &reply["resubmitted"], &reply["rejected"]], [0, 1, 1]);
    assert_eq!(desk.work("complete", json!({})).await["data"], json!({"Account": "9"}));
    assert!(
        desk.handed_back("upload_results", &reply["id"])
            .await
            .contains("B,9,Successful,It corrected")
    );
    let withdrawn = desk.ask("upload_withdraw", json!({"id": reply["id"]})).await;
    assert_eq!([&withdrawn["removed"], &withdrawn["kept"]], [0, 1]);
    assert_eq!(withdrawn["kept_items"][0]["data"], json!({"Account": "9"}));
    assert!(desk.is_sound().await);
}

#[tokio::test]
async fn a_file_can_correct_the_failed_items_of_a_queue_behind_a_control_but_add_none() {
    let desk = Desk::with(json!({"unique_reference": true})).await;
    desk.upload("Reference,Account,Note\nA,1,x\nB,2,x\n").await;
    for _ in 0..2 {
        desk.work("fail", json!({"exception": "business", "reason": "No such account"})).await;
    }
    let control = json!({"name": "Approval", "different_person": true, "next_queue": "Q"});
    desk.ask("queue_create", control).await;
    let text = "Reference,Account,Note\nA,1,y\nB,9,x\nC,3,x\n";
    let refused = desk.try_upload("b.csv", text, json!({})).await.unwrap_err();
    assert!(refused.message.contains("takes only cases that have been through"));
    let reply = desk.try_upload("b.csv", text, json!({"resubmit_failed": true})).await.unwrap();
    assert_eq!([&reply["added"], &reply["resubmitted"], &reply["rejected"]], [0, 1, 2]);
}

const EXPORT: &str = r#"Status,Reference,Priority,Robot,Exception,Exception Reason,Retry No.,Output,Specific Data,Deadline,Deadline (absolute),Created (absolute),Started (absolute),Ended (absolute)
Successful,I-1,Normal,Bot,,,0,"{""DynamicProperties"":{""Posting"":""P-1""}}","{""DynamicProperties"":{""Old"":1}}",,,1/2/2026 8:00:00 AM,1/2/2026 9:00:00 AM,1/2/2026 9:00:30 AM
Retried,I-2,High,Bot,ApplicationException,Down,0,,"{""Amount"":100.50}",,,1/2/2026 8:00:00 AM,1/2/2026 9:00:00 AM,1/2/2026 9:01:00 AM
New,I-2,High,,,,1,,"{""DynamicProperties"":{""Amount"":100.50}}",in 2 days,1/25/2099 5:00:00 PM,1/22/2026 8:00:00 AM,,
Failed,I-3,Low,Bot,BusinessException,No order,0,,"{""Amount"":3}",,,1/22/2026 8:00:00 AM,1/22/2026 9:00:00 AM,1/22/2026 9:01:00 AM
InProgress,I-4,Low,Bot,,,0,,"{""Amount"":4}",,,1/22/2026 8:00:00 AM,1/22/2026 9:00:00 AM,
Deleted,I-5,Low,,,,0,,"{""Amount"":5}",,,1/22/2026 8:00:00 AM,,
"#;

#[tokio::test]
async fn an_export_of_orchestrators_brings_open_rows_as_work_and_the_rest_as_history() {
    for strategy in ["independent", "all_or_nothing"] {
        let desk = Desk::with(
            json!({"unique_reference": true, "specific_schema": {"required": ["Amount"]}}),
        )
        .await;
        let reply = desk.try_upload("a.csv", EXPORT, json!({"strategy": strategy})).await.unwrap();
        assert_eq!([&reply["added"], &reply["rejected"], &reply["left_out"]], [4, 0, 2], "{reply}");
        let mut items = desk.items().await;
        items.sort_by_key(|item| item.reference.clone());
        let statuses: Vec<_> = items.iter().map(|item| item.status).collect();
        assert_eq!(statuses, [Status::Successful, Status::New, Status::Failed, Status::Abandoned]);
        assert_eq!(items[0].output.as_ref().unwrap().text(), r#"{"Posting":"P-1"}"#);
        assert_eq!(items[0].ended.unwrap().0 - items[0].started.unwrap().0, 30_000);
        assert_eq!(
            (items[1].data.text(), items[1].deadline.is_some()),
            (r#"{"Amount":100.50}"#, true)
        );
        assert_eq!(items[2].trouble(), Some("No order"));
        assert_eq!(desk.ask("item_list", json!({"imported": true})).await["total"], 3);
        let chart = desk.ask("chart", json!({"queue": "Q", "period": "month"})).await;
        assert!(chart["points"].as_array().unwrap().iter().all(|point| point["total"] == 0));

        assert_eq!(desk.work("complete", json!({})).await["reference"], "I-2");
        assert_eq!(desk.ask("claim", json!({"queue": "Q"})).await["item"], json!(null));
        let again = json!({"queue": "Q", "reference": "i-1", "data": {"Amount": 1}});
        assert_eq!(asked(desk.try_ask("add", again).await), "reference");
        desk.ask("item_resubmit", json!({"ids": [items[2].id]})).await;
        assert!(desk.is_sound().await);
    }
}

#[tokio::test]
async fn a_success_or_else_the_latest_try_keeps_a_reference_of_an_export() {
    let rows =
        "New,A,0,\nSuccessful,A,0,\nFailed,B,0,\nSuccessful,B,1,\nAbandoned,C,0,\nNew,C,1,\n";
    for (last, cell) in [("Specific Data (JSON)", r#""{""Amount"":""5""}""#), ("Amount", "5")] {
        let desk = Desk::with(json!({"unique_reference": true})).await;
        let rows = rows.replace(",\n", &format!(",Bot,{cell}\n"));
        let reply = desk.upload(&format!("Status,Reference,Retry No.,Robot,{last}\n{rows}")).await;
        assert_eq!(problems(&reply)[0], "2 Reference: The reference \"A\" is also on line 3.");
        let mut items = desk.items().await;
        items.sort_by_key(|item| item.reference.clone());
        let statuses: Vec<_> = items.iter().map(|item| item.status).collect();
        assert_eq!(statuses, [Status::Successful, Status::Successful, Status::New]);
        assert_eq!(items[2].data.text(), r#"{"Amount":"5"}"#);
    }
}
