//! What result sheets and reports say of cases that go through several queues.

use serde_json::{Value, json};

use crate::support::*;

async fn work(desk: &Desk, queue: &str, operation: &str, report: Value) {
    let lease = desk.ask("claim", json!({"queue": queue})).await["lease"].clone();
    desk.ask(operation, merged(json!({"lease": lease}), report)).await;
}

/// For each row of the result sheet, its cells under these headings.
async fn results(desk: &Desk, upload: &Value, headings: &[&str]) -> Vec<String> {
    let sheet = desk.handed_back("upload_results", upload).await;
    let rows: Vec<Vec<_>> = sheet.lines().map(|line| line.split(',').collect()).collect();
    let place = |name: &&str| rows[0].iter().position(|it| *it == format!("Worktray: {name}"));
    let places: Vec<_> = headings.iter().map(|name| place(name).expect(name)).collect();
    let cells = |row: &Vec<&str>| places.iter().map(|at| row[*at]).collect::<Vec<_>>().join("|");
    rows[1..].iter().map(cells).collect()
}

#[tokio::test]
async fn the_result_sheet_says_where_each_case_is_and_how_it_ended() {
    let desk = Desk::with(json!({})).await;
    desk.ask("queue_create", json!({"name": "Pay"})).await;
    desk.ask("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Pay"}})).await;
    desk.upload("Reference,Sum\npaid,1\nrefused,2\nwaiting,3\nsplit,4\nnew,5\n").await;
    let id = json!(1);
    assert!(!desk.handed_back("upload_results", &id).await.contains("Case"));

    for _ in 0..3 {
        work(&desk, "Q", "complete", json!({"output": {"Posting": "P"}})).await;
    }
    work(&desk, "Q", "complete", json!({"items": [{"queue": "Pay"}]})).await;
    work(&desk, "Pay", "complete", json!({"output": {"Receipt": "R7"}})).await;
    work(&desk, "Pay", "fail", json!({"exception": "business", "reason": "Closed account"})).await;
    let headings = [
        "Outcome",
        "Output.Posting",
        "Case queue",
        "Case outcome",
        "Case reason",
        "Case output.Receipt",
    ];
    assert_eq!(
        results(&desk, &id, &headings).await,
        [
            "Successful|P|Pay|Successful||R7",
            "Successful|P|Pay|Business exception|Closed account|",
            "Successful|P|Pay|New||",
            "Successful||Pay|2 New|The case has branched into 2 items.|",
            "New||Q|New||",
        ]
    );
}

#[tokio::test]
async fn decisions_are_counted_in_reports_and_uploads_even_after_removal() {
    let decisions = json!([{"name": "Approve", "to": null}, {"name": "Reject", "to": null}]);
    let desk = Desk::with(json!({"decisions": decisions, "remove_after_days": 0})).await;
    desk.upload("Reference,Sum\na,1\nb,2\nc,3\n").await;
    for decision in ["Approve", "Reject", "Approve"] {
        work(&desk, "Q", "complete", json!({"decision": decision, "reason": "So it is"})).await;
    }
    let headings = ["Case outcome", "Case decision", "Case reason"];
    assert_eq!(results(&desk, &json!(1), &headings).await[1], "Successful|Reject|So it is");
    let period = json!({"from": "2020-01-01T00:00:00Z", "to": "2999-01-01T00:00:00Z"});
    let figure = merged(period.clone(), json!({"queue_id": 1, "name": "successful"}));
    let rows = desk.ask("item_list", json!({"figure": figure, "decision": "Reject"})).await;
    assert_eq!((&rows["total"], &rows["items"][0]["reference"]), (&json!(1), &json!("b")));

    desk.run_sql(
        "UPDATE tries SET ended = ended - 120000, started = started - 120000, changed = 0",
    )
    .await;
    while desk.call.engine.purge_step().await.unwrap() {}
    assert!(desk.total().await == 0 && desk.is_sound().await);
    let counted = json!([{"name": "Approve", "items": 2}, {"name": "Reject", "items": 1}]);
    assert_eq!(desk.ask("report", period.clone()).await["rows"][0]["decisions"], counted);
    desk.ask("report_save", json!({"report": period, "file": desk.path("report.csv")})).await;
    let saved = std::fs::read_to_string(desk.path("report.csv")).unwrap();
    let [header, row] = saved.lines().collect::<Vec<_>>()[..] else { panic!("{saved}") };
    assert!(header.ends_with("Decision: Approve,Decision: Reject") && row.ends_with(",2,1"));
    let place = json!({"queue": "Q", "status": "successful", "decision": "Reject", "stopped": null, "cases": 1});
    let upload = desk.ask("upload_get", json!({"id": 1})).await;
    assert!(upload["places"].as_array().unwrap().contains(&place), "{upload}");
    assert_eq!(results(&desk, &json!(1), &headings[..2]).await[1], "Successful|Reject");
}

/// Of Q's items, one is approved and waits in Pay, one is rejected, and one is undecided.
async fn decided() -> Desk {
    let desk = Desk::with(json!({})).await;
    desk.ask("queue_create", json!({"name": "Pay"})).await;
    let decisions = json!([{"name": "Approve", "to": "Pay"}, {"name": "Reject", "to": null}]);
    desk.ask("queue_update", json!({"queue": "Q", "changes": {"decisions": decisions}})).await;
    desk.upload("Reference,Sum\na,1\nb,2\nc,3\n").await;
    desk.work("complete", json!({"decision": "Approve"})).await;
    desk.work("complete", json!({"decision": "Reject", "reason": "No order"})).await;
    desk
}

async fn exported(desk: &Desk, filter: Value, columns: &[&str]) -> Vec<String> {
    let columns = Vec::from_iter(columns.iter().map(|name| json!({"system": name})));
    let (filter, file) = (merged(json!({"queue": "Q"}), filter), desk.path("export.csv"));
    let request = json!({"filter": filter, "columns": columns, "format": "csv", "file": file});
    desk.ask("export", request).await;
    let text = std::fs::read_to_string(file).unwrap();
    text.trim_start_matches('\u{feff}').lines().map(Into::into).collect()
}

#[tokio::test]
async fn an_export_has_the_decision_and_where_the_case_is_and_uploads_again() {
    let desk = decided().await;
    let lines = exported(&desk, json!({}), &[]).await;
    let endings = [
        "Worktray: Key,Worktray: Decision,Worktray: Decision reason,Worktray: Decided by,Worktray: Now at",
        ",Approve,,lead,New in Pay",
        ",Reject,No order,lead,",
        ",,,,",
    ];
    assert!(lines.iter().zip(endings).all(|(line, end)| line.ends_with(end)), "{lines:#?}");
    assert!(lines[2].starts_with("b,Normal,,,2,Successful,"), "{lines:#?}");

    let other = Desk::with(json!({})).await;
    other.upload(&lines.join("\n")).await;
    assert_eq!(other.references().await, ["a", "b", "c"]);
    assert_eq!(other.data().await, desk.data().await);
    assert_eq!(other.ask("item_list", json!({"status": ["new"]})).await["total"], 3);
}

#[tokio::test]
async fn an_export_of_chosen_columns_never_has_a_bare_status() {
    let desk = decided().await;
    let shown = ["reference", "status"];
    let lines = exported(&desk, json!({}), &shown).await;
    assert_eq!(
        lines,
        [
            "Reference,Worktray: Status,Worktray: Decision,Worktray: Decision reason,Worktray: Decided by,Worktray: Now at",
            "a,Successful,Approve,,lead,New in Pay",
            "b,Successful,Reject,No order,lead,",
            "c,New,,,,",
        ]
    );
    let other = Desk::with(json!({})).await;
    other.upload(&lines.join("\n")).await;
    assert_eq!(other.data().await, ["{}"; 3]);

    let rejected = exported(&desk, json!({"reference": "b"}), &["decided_by", "status"]).await;
    assert_eq!(rejected[1], "lead,Successful,Reject,No order");
    assert_eq!(exported(&desk, json!({"reference": "c"}), &shown).await[1], "c,New");
    assert_eq!(exported(&desk, json!({}), &["reference"]).await, ["Reference", "a", "b", "c"]);

    desk.ask("claim", json!({"queue": "Pay"})).await;
    desk.ask("upload_withdraw", json!({"id": 1})).await;
    assert_eq!(
        exported(&desk, json!({"queue": "Pay"}), &shown).await[1],
        "a,In Progress,Stopped. The upload that this case came from was withdrawn."
    );
}

#[tokio::test]
async fn a_list_sorts_by_decision_and_knows_which_columns_are_in_use() {
    let desk = decided().await;
    let sorted = json!({"sort": "decision", "descending": true});
    assert_eq!(exported(&desk, sorted, &["reference"]).await[1..], ["b", "a", "c"]);
    let sorted = json!({"sort": "decided_by"});
    assert_eq!(exported(&desk, sorted, &["reference"]).await[1..], ["c", "a", "b"]);
    assert_eq!(asked(desk.try_ask("item_list", json!({"sort": "now_at"})).await), "sort");
    let view = json!({"name": "V", "filter": {}, "columns": [{"system": "arrival"}]});
    assert_eq!(asked(desk.try_ask("view_save", view).await), "columns");

    for (queue, is_used) in [("Q", true), ("Pay", false)] {
        let used = desk.ask("field_list", json!({"queue": queue})).await["used"].clone();
        for column in ["decision", "decision_reason", "decided_by", "now_at"] {
            assert_eq!(used.as_array().unwrap().contains(&json!(column)), is_used, "{column}");
        }
    }
}
