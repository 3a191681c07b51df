//! A stopped case stops everywhere, and an erased one leaves nothing to read.

use serde_json::{Value, json};

use crate::support::*;

/// Q passes on to Pay.
async fn flow(settings: Value) -> Desk {
    let desk = Desk::with(settings).await;
    desk.ask("queue_create", json!({"name": "Pay"})).await;
    desk.ask("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Pay"}})).await;
    desk
}

async fn claim(desk: &Desk, queue: &str) -> Value {
    desk.ask("claim", json!({"queue": queue})).await["lease"].clone()
}

async fn nothing_waits(desk: &Desk) -> bool {
    claim(desk, "Q").await.is_null() && claim(desk, "Pay").await.is_null() && desk.is_sound().await
}

/// Whether any file of the data folder has this text.
fn is_on_disk(desk: &Desk, text: &str) -> bool {
    let files = desk.path("home").read_dir().unwrap().map(|file| file.unwrap().path());
    let has_it = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).to_lowercase().contains(text);
    files.filter_map(|file| std::fs::read(file).ok()).any(has_it)
}

#[tokio::test]
async fn a_held_item_of_a_withdrawn_upload_goes_no_further_however_it_ends() {
    for (operation, report, status) in [
        ("complete", json!({"output": {"Posting": 7}, "items": [{"queue": "Pay"}]}), "failed"),
        ("fail", json!({"exception": "application", "reason": "down"}), "failed"),
        ("abandon", json!({"reason": "unsure"}), "abandoned"),
        ("hand_back", json!({}), "deleted"),
        ("postpone", json!({"until": "2020-01-01T00:00:00Z"}), "deleted"),
    ] {
        let desk = flow(json!({"max_retries": 2, "retry_abandoned": true})).await;
        desk.upload("Reference\na\n").await;
        let lease = json!({"lease": claim(&desk, "Q").await});
        desk.ask("upload_withdraw", json!({"id": 1})).await;
        assert_eq!(desk.ask("heartbeat", lease.clone()).await["stopped"], "withdrawn");
        for _twice in 0..2 {
            let item = desk.ask(operation, merged(lease.clone(), report.clone())).await;
            assert_eq!([&item["status"], &item["stopped"]], [status, "withdrawn"], "{operation}");
            assert_eq!(
                (&item["work_done"], &item["output"]),
                (&json!(operation == "complete"), &report["output"])
            );
        }
        let again = desk.ask("item_resubmit", json!({"ids": [1], "even_if_work_done": true})).await;
        assert!(again["changed"] == 0 && nothing_waits(&desk).await, "{operation}");

        desk.ask("item_restore", json!({"ids": [1]})).await;
        desk.ask("item_done_by_hand", json!({"ids": [1], "note": "It was right after all"})).await;
        assert!(claim(&desk, "Pay").await.is_string(), "{operation}");
    }
}

#[tokio::test]
async fn withdrawal_reaches_the_rows_that_were_fixed_from_its_rejects_and_no_others() {
    let desk = flow(json!({})).await;
    desk.upload("Reference,Priority\na,Hgh\nb,Lw\nc,Nrml\n").await;
    let rejects = desk.handed_back("upload_rejects", &json!(1)).await;
    desk.upload(&(rejects.replace("a,Hgh", "a,High").replace("b,Lw", "b,Low") + ",,new,Low\n"))
        .await;
    let rejects = desk.handed_back("upload_rejects", &json!(2)).await;
    desk.upload(&rejects.replace("c,Nrml", "c,Normal")).await;
    desk.work("complete", json!({})).await;
    let held = claim(&desk, "Q").await;

    let withdrawn = desk.ask("upload_withdraw", json!({"id": 1})).await;
    assert_eq!([&withdrawn["removed"], &withdrawn["kept"]], [2, 1]);
    assert_eq!(desk.ask("complete", json!({"lease": held})).await["status"], "failed");
    assert_eq!(
        desk.work("fail", json!({"exception": "business", "reason": "x"})).await["reference"],
        "new"
    );
    assert!(nothing_waits(&desk).await);
}

#[tokio::test]
async fn deleting_a_finished_item_says_where_its_case_is_and_can_stop_just_that_branch() {
    let desk = flow(json!({})).await;
    desk.ask("queue_create", json!({"name": "Mail"})).await;
    let lease = desk.ask("add_and_start", json!({"queue": "Mail"})).await["lease"].clone();
    desk.ask("complete", json!({"lease": lease, "items": [{"queue": "Q"}, {"queue": "Q"}]})).await;
    desk.work("complete", json!({})).await;
    desk.work("complete", json!({})).await;

    let request = json!({"ids": [2], "reason": "Wrong"});
    let skipped = &desk.ask("item_remove", request.clone()).await["skipped"][0];
    assert!(
        skipped["field"] == "stop" && skipped["reason"].as_str().unwrap().contains("New in Pay")
    );
    assert_eq!(desk.ask("item_remove", merged(request, json!({"stop": true}))).await["changed"], 1);
    let waiting = desk.ask("item_select", json!({"status": ["new"]})).await;
    assert_eq!(waiting["ids"], json!([5]));
    assert_eq!(
        desk.ask("item_remove", json!({"ids": [3, 5], "reason": "Both"})).await["changed"],
        2
    );
}

#[tokio::test]
async fn a_moved_item_keeps_its_reference_until_it_is_deleted() {
    let desk = flow(json!({"unique_reference": true})).await;
    desk.upload("Reference\na\n").await;
    desk.ask("item_move", json!({"ids": [1], "queue": "Pay"})).await;
    let again = problems(&desk.upload("Reference,Note\na,changed\nb,\n").await);
    assert!(again[0].ends_with("item 1. Its case is now New in Pay."), "{again:?}");
    desk.ask("item_remove", json!({"ids": [1], "reason": "Wrong"})).await;
    desk.ask("add", json!({"queue": "Q", "reference": "a"})).await;
    assert_eq!(
        desk.ask("item_restore", json!({"ids": [1]})).await["skipped"][0]["code"],
        "duplicate_reference"
    );
}

#[tokio::test]
async fn erasing_takes_every_copy_and_keeps_the_reference_of_work_that_was_done() {
    let desk = flow(json!({"unique_reference": true, "protected_fields": ["Pin"]})).await;
    let header = "Reference,Priority,Name,Pin\n";
    desk.upload(&format!("{header}Quux-1,Hgh,Quux,1\nother,Low,Stays,2\n")).await;
    desk.upload(&desk.handed_back("upload_rejects", &json!(1)).await.replace(",Hgh", ",High"))
        .await;
    let id = desk.work("fail", json!({"exception": "business", "reason": "Quux is unknown"})).await
        ["id"]
        .clone();
    let corrected = format!("{header}Quux-1,High,Quux Two,1\n");
    desk.try_upload("b.csv", corrected, json!({"resubmit_failed": true})).await.unwrap();
    desk.upload(&format!("{header}QUUX-1,Low,Quux Three,1\n")).await;
    let claimed = desk.ask("claim", json!({"queue": "Q", "request_id": "once"})).await;
    let lease = json!({"lease": claimed["lease"]});
    desk.ask("attach", merged(lease.clone(), json!({"name": "quux.txt", "content": "UXV1eA=="})))
        .await;
    desk.ask("set_log", merged(lease.clone(), json!({"text": "Quux"}))).await;
    desk.ask("item_comment", json!({"id": id, "text": "Rang Quux"})).await;
    let paying = desk.ask("complete", merged(lease, json!({"output": {"Name": "Mr Quux"}}))).await
        ["id"]
        .as_i64()
        .unwrap()
        + 1;
    let edit = json!({"id": paying, "version": 1, "data": {"Pin": "Quux"}, "reason": "Quux asked"});
    desk.ask("item_edit", edit).await;
    desk.ask(
        "add_bulk",
        json!({"queue": "Q", "items": [{"reference": "Quux-1"}], "request_id": "bulk"}),
    )
    .await;
    let waiting = desk.ask("case_erase_preview", json!({"id": id})).await;
    let held = claim(&desk, "Pay").await;
    let stale = json!({"id": id, "reason": "On request", "version": waiting["version"]});
    let refusal = desk.try_ask("case_erase", stale).await.unwrap_err();
    assert!(
        refusal.message.starts_with("The case has changed since you saw it. Taken"),
        "{refusal}"
    );

    let preview = desk.ask("case_erase_preview", json!({"id": paying})).await;
    let counts =
        ["items", "tries", "in_progress", "comments", "attachments", "logs", "upload_rows"];
    assert_eq!(counts.map(|name| preview[name].clone()), [2, 3, 1, 1, 1, 1, 4]);
    assert!(is_on_disk(&desk, "quux"));
    let request = json!({"id": id, "reason": "On request", "version": preview["version"]});
    assert_eq!(desk.ask("case_erase", request).await, preview);
    assert!(!is_on_disk(&desk, "quux") && is_on_disk(&desk, "stays") && desk.is_sound().await);

    let lost = desk.try_ask("complete", json!({"lease": held})).await.unwrap_err();
    assert!(lost.message.contains("has been erased"), "{lost}");
    let record = &desk.ask("audit_list", json!({"action": ["case_erased"]})).await["events"][0];
    assert_eq!([&record["actor"], &record["reason"]], ["lead", "On request"]);
    assert!(
        desk.handed_back("upload_results", &json!(1)).await.contains("Its data has been erased.")
    );
    desk.try_ask("case_erase", json!({"id": id, "reason": "Again"})).await.unwrap_err();
    let again =
        desk.try_ask("add", json!({"queue": "Q", "reference": "quux-1"})).await.unwrap_err();
    assert!(again.message.ends_with("Its case has been erased."), "{again}");
}

#[tokio::test]
async fn an_erasure_that_was_cut_short_is_finished_at_the_next_start() {
    let desk = flow(json!({"unique_reference": true})).await;
    desk.upload("Reference,Name\na,Quux\n").await;
    desk.run_sql("CREATE TRIGGER cut BEFORE DELETE ON tries BEGIN SELECT RAISE(ABORT, 'cut'); END")
        .await;
    desk.try_ask("case_erase", json!({"id": 1, "reason": "On request"})).await.unwrap_err();
    assert!(nothing_waits(&desk).await && is_on_disk(&desk, "quux"));
    desk.run_sql("DROP TRIGGER cut").await;
    worktray_engine::Engine::open(desk.call.engine.folder()).await.unwrap();
    assert!(!is_on_disk(&desk, "quux"));
    // Nobody had worked on it.
    desk.ask("add", json!({"queue": "Q", "reference": "a"})).await;
}

#[tokio::test]
async fn a_result_sheet_says_what_was_changed_until_removal_takes_the_rows() {
    let desk = Desk::with(json!({"unique_reference": true, "remove_after_days": 0})).await;
    desk.upload("Reference,Amount,Priority\na,200.25,High\nb,10.5,Lw\n").await;
    desk.work("fail", json!({"exception": "business", "reason": "Too low"})).await;
    let corrected = "Reference,Amount,Priority\na,250.25,High\n";
    desk.try_upload("b.csv", corrected, json!({"resubmit_failed": true})).await.unwrap();
    desk.upload(
        &desk.handed_back("upload_rejects", &json!(1)).await.replace("10.5,Lw", "11.5,Low"),
    )
    .await;
    for _ in 0..2 {
        desk.work("complete", json!({})).await;
    }
    let sheet = desk.handed_back("upload_results", &json!(1)).await;
    for change in
        ["Amount: 200.25 → 250.25 (lead)", "Amount: 10.5 → 11.5 (lead); Priority: Lw → Low (lead)"]
    {
        assert!(sheet.contains("Worktray: Changed") && sheet.contains(change), "{sheet}");
    }

    desk.run_sql(
        "UPDATE tries SET ended = ended - 120000, started = started - 120000, changed = 0",
    )
    .await;
    while desk.call.engine.purge_step().await.unwrap() {}
    for upload in 1..=3 {
        let sheet = desk.handed_back("upload_results", &json!(upload)).await;
        assert!(!sheet.contains(".25") && !sheet.contains(".5,"), "{sheet}");
    }
}

#[tokio::test]
async fn a_stop_keeps_the_reference_of_work_that_an_earlier_try_may_have_done() {
    for (erases, has_done_it) in [(false, false), (false, true), (true, false), (true, true)] {
        let desk =
            flow(json!({"unique_reference": true, "max_retries": 1, "retry_abandoned": true}))
                .await;
        desk.upload("Reference\na\n").await;
        let lease = json!({"lease": claim(&desk, "Q").await});
        if has_done_it {
            let failure = json!({"exception": "business", "reason": "x", "work_done": true});
            desk.ask("fail", merged(lease.clone(), failure)).await;
            desk.ask("item_resubmit", json!({"ids": [1], "even_if_work_done": true})).await;
        } else {
            desk.ask("item_take_back", json!({"ids": [1]})).await;
        }
        if erases {
            desk.ask("case_erase", json!({"id": 1, "reason": "On request"})).await;
        } else {
            desk.ask("upload_withdraw", json!({"id": 1})).await;
            assert_eq!(
                desk.ask("item_select", json!({"needs_attention": true})).await["ids"],
                json!([2])
            );
            assert!(desk.handed_back("upload_results", &json!(1)).await.contains("was withdrawn"));
        }
        if !erases && !has_done_it {
            let late = desk.ask("complete", lease).await;
            assert!(late["status"] == "failed" && late["work_done"] == true, "{late}");
        }
        desk.try_ask("add", json!({"queue": "Q", "reference": "a"})).await.unwrap_err();
        assert!(nothing_waits(&desk).await);
    }
}

#[tokio::test]
async fn a_case_is_found_by_any_try_that_has_been_removed() {
    let desk = Desk::with(json!({"max_retries": 2, "remove_after_days": 0})).await;
    desk.upload("Reference\na\n").await;
    for _ in 0..2 {
        desk.work("fail", json!({"exception": "application", "reason": "down"})).await;
    }
    desk.work("complete", json!({})).await;
    desk.run_sql("UPDATE tries SET ended = ended - 120000, changed = 0").await;
    while desk.call.engine.purge_step().await.unwrap() {}
    for id in 1..=3 {
        let stage = &desk.ask("case_history", json!({"id": id})).await["stages"][0];
        assert!(stage["tries"] == json!([1, 2, 3]) && stage["removed"] == true, "{stage}");
    }
}

#[tokio::test]
async fn erasing_leaves_other_cases_with_the_same_reference_as_they_are() {
    let desk = flow(json!({})).await;
    desk.upload("Reference,Priority,Name\n7,Low,Ann\n7,Lw,Bob\n").await;
    let data = json!({"reference": "7", "Note": "Pay \"7\" now"});
    desk.ask("add", json!({"queue": "Pay", "reference": "7", "data": data})).await;
    let request = json!({"queue": "Pay", "request_id": "once"});
    let claimed = desk.ask("claim", request.clone()).await;
    desk.ask("case_erase", json!({"id": 1, "reason": "On request"})).await;
    assert_eq!(desk.ask("claim", request).await, claimed);
    assert!(desk.handed_back("upload_rejects", &json!(1)).await.contains("7,Lw,Bob"));
}

#[tokio::test]
async fn a_rejected_row_names_no_queue_that_a_reader_of_its_upload_may_not_see() {
    let desk = flow(json!({"unique_reference": true})).await;
    desk.ask("agent_create", json!({"name": "Viewer", "role": "viewer", "queues": ["Q"]})).await;
    desk.upload("Reference\na\n").await;
    desk.work("complete", json!({})).await;
    let again = problems(&desk.upload("Reference,Note\na,changed\nb,\n").await);
    assert!(again[0].ends_with("Its case is now in another queue."), "{again:?}");
}

#[tokio::test]
async fn a_result_sheet_tells_of_a_change_in_a_later_item_that_has_been_removed() {
    let desk = flow(json!({})).await;
    desk.ask("queue_update", json!({"queue": "Pay", "changes": {"remove_after_days": 0}})).await;
    desk.upload("Reference,Amount\na,200.25\n").await;
    desk.work("complete", json!({})).await;
    desk.ask("item_edit", json!({"id": 2, "version": 1, "data": {"Amount": "250.25"}})).await;
    desk.ask("item_done_by_hand", json!({"ids": [2], "note": "Paid"})).await;
    desk.run_sql("UPDATE tries SET ended = ended - 120000, changed = 0 WHERE id = 2").await;
    while desk.call.engine.purge_step().await.unwrap() {}
    let sheet = desk.handed_back("upload_results", &json!(1)).await;
    assert!(sheet.contains("Data: changed in an item") && !sheet.contains("250.25"), "{sheet}");
}
