//! Putting items back after a restore: no value is altered, no control is skipped, and nothing is paid twice.

use serde_json::{Value, json};

use crate::backups::{holds, tamper};
use crate::restore_notice::{
    add, assert_open, back_up, by, changes, claim, edit, finish, put_all_back, restore, standing,
};
use crate::support::*;

/// Q sends what is over 5,000 to Approval, and the rest straight to Pay.
fn invoices(mut first: Value, mut pay: Value) -> Home {
    first["protected_fields"] = json!(["IBAN"]);
    pay["name"] = json!("Pay");
    let home = Home::with(first);
    home.api("queue_create", pay);
    let decisions = json!([{"name": "Approve", "to": "Pay"}]);
    home.api(
        "queue_create",
        json!({"name": "Approval", "different_person": true, "decisions": decisions}),
    );
    let route =
        json!({"when": [{"field": "Amount", "op": "more", "value": 5000}], "to": "Approval"});
    let changes = json!({"next_queue": "Pay", "routes": [route]});
    home.api("queue_update", json!({"queue": "Q", "changes": changes}));
    home
}

fn unique() -> Value {
    json!({"unique_reference": true})
}

fn work(home: &Home, queues: &[&str]) {
    for queue in queues {
        match *queue {
            "Approval" => finish(home, "Ben", queue, json!({"decision": "Approve"})),
            _ => finish(home, "Robot", queue, json!({})),
        }
    }
}

/// Deals with the first open row of a queue, and gives why it was refused.
fn deal(home: &Home, queue: &str, resolution: &str) -> Option<String> {
    let row = changes(home, json!({"open": true})).into_iter().find(|it| it["queue"] == queue);
    let request = json!({"ids": [row.unwrap()["id"]], "resolution": resolution});
    by(home, "Admin", "restore_resolve", request)["skipped"][0]["reason"].as_str().map(Into::into)
}

fn items(home: &Home, queue: &str) -> Value {
    home.api("item_list", json!({"queue": queue}))["items"].take()
}

#[track_caller]
fn assert_none_is_handed_out(home: &Home, queue: &str) {
    assert_eq!(claim(home, "Robot", queue)["item"], json!(null));
}

/// Who changed which field to what, as the approver of the first item that waits is shown.
fn shown_to_approver(home: &Home) -> Vec<String> {
    let id = &items(home, "Approval")[0]["id"];
    let controls = by(home, "Ben", "item_controls", json!({"id": id}));
    let told = |it: &Value| format!("{} {} {}", it["actor"], it["field"], it["after"]);
    controls["changes"].as_array().unwrap().iter().map(|it| told(it).replace('"', "")).collect()
}

#[test]
fn a_paid_item_is_not_handed_out_when_its_parents_new_result_has_one_more() {
    let references: [fn(u32) -> Value; 3] =
        [|n| json!(format!("L{n}")), |_| json!(null), |_| json!("Same")];
    for reference in references {
        let home = Home::with(json!({}));
        home.api("queue_create", json!({"name": "Lines"}));
        let line = |n| json!({"queue": "Lines", "reference": reference(n), "data": {"n": n}});
        add(&home, "A", json!({}));
        back_up(&home, "copy.db");
        finish(&home, "Robot", "Q", json!({"items": [line(1), line(2)]}));
        work(&home, &["Lines"]);
        restore(&home, "copy.db");
        assert_eq!(deal(&home, "Q", "work_again"), None);
        finish(&home, "Robot", "Q", json!({"items": [line(0), line(1), line(2)]}));
        home.api("restore_resolve", json!({"matching": {}, "resolution": "put_back"}));
        let mut handed_out =
            std::iter::repeat_with(|| claim(&home, "Robot", "Lines")["item"].take())
                .take_while(|it| !it.is_null());
        assert!(handed_out.all(|it| it["data"]["n"] == 2), "{}", items(&home, "Lines"));
        assert_eq!(deal(&home, "Lines", "work_again"), None);
        assert_eq!(claim(&home, "Robot", "Lines")["item"]["data"]["n"], 0);
        home.run(&["check"]).succeeded();
    }
}

#[test]
fn a_paid_item_cannot_be_closed_while_its_case_may_come_to_it_again() {
    let home = invoices(json!({}), json!({}));
    add(&home, "A", json!({"Amount": 80}));
    back_up(&home, "copy.db");
    work(&home, &["Q", "Pay"]);
    restore(&home, "copy.db");
    assert!(deal(&home, "Pay", "close").is_some());
    assert_eq!(deal(&home, "Q", "work_again"), None);
    finish(&home, "Robot", "Q", json!({"output": {"Amount": 8000}}));
    assert!(deal(&home, "Pay", "close").is_some());
    work(&home, &["Approval"]);
    assert_none_is_handed_out(&home, "Pay");
    assert_eq!(deal(&home, "Pay", "close"), None);
    assert_none_is_handed_out(&home, "Pay");
}

#[test]
fn an_approval_is_not_repeated_for_other_values() {
    let home = invoices(json!({}), json!({}));
    add(&home, "A", json!({"Amount": 8000}));
    back_up(&home, "copy.db");
    work(&home, &["Q", "Approval"]);
    restore(&home, "copy.db");
    assert_eq!(deal(&home, "Q", "work_again"), None);
    finish(&home, "Robot", "Q", json!({"output": {"Amount": 90000}}));
    assert!(deal(&home, "Approval", "put_back").unwrap().contains("other values"));
    assert_eq!(deal(&home, "Approval", "work_again"), None);
    assert_eq!(claim(&home, "Ben", "Approval")["item"]["data"], json!({"Amount": 90000}));
}

#[test]
fn each_edit_is_repeated_once_under_its_own_name_and_the_control_still_applies() {
    for is_in_backup in [true, false] {
        let home = invoices(json!({}), json!({}));
        back_up(&home, "without.db");
        let id = add(&home, "A", json!({"Amount": 60000, "IBAN": "DE11"}))["id"].take();
        back_up(&home, "with.db");
        edit(&home, "Mal", &id, json!({"Amount": 60000, "IBAN": "XX99"}));
        edit(&home, "Cy", &id, json!({"Amount": 600, "IBAN": "XX99"}));
        work(&home, &["Q"]);
        let before = standing(&home);
        home.api("queue_create", json!({"name": "Keeps the list open"}));
        for _ in 0..2 {
            restore(&home, if is_in_backup { "with.db" } else { "without.db" });
            put_all_back(&home);
            assert_eq!(standing(&home), before);
            assert_eq!(shown_to_approver(&home), ["Mal IBAN XX99", "Cy Amount 600"]);
        }
    }
}

#[test]
fn an_earlier_value_that_the_queue_now_refuses_still_counts_for_the_control() {
    let home = invoices(json!({}), json!({}));
    back_up(&home, "copy.db");
    let id = add(&home, "A", json!({"Amount": 60000}))["id"].take();
    edit(&home, "Cy", &id, json!({"Amount": 600}));
    restore(&home, "copy.db");
    let schema =
        json!({"type": "object", "properties": {"Amount": {"type": "number", "maximum": 9000}}});
    home.api("queue_update", json!({"queue": "Q", "changes": {"specific_schema": schema}}));
    put_all_back(&home);
    work(&home, &["Q"]);
    assert_eq!(shown_to_approver(&home), ["Cy Amount 600"]);
}

#[test]
fn an_open_row_keeps_its_reference_in_a_later_queue_and_against_a_move() {
    for is_moved in [true, false] {
        let home = Home::with(json!({}));
        home.api("queue_create", json!({"name": "Pay", "unique_reference": true}));
        home.api("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Pay"}}));
        let to_pay = |id: &Value| home.api("item_move", json!({"ids": [id], "queue": "Pay"}));
        let id = add(&home, "A", json!({}))["id"].take();
        back_up(&home, "copy.db");
        if is_moved {
            drop(to_pay(&id))
        } else {
            work(&home, &["Q"])
        }
        work(&home, &["Pay"]);
        restore(&home, "copy.db");
        assert_eq!(to_pay(&add(&home, "A", json!({}))["id"])["changed"], 0);
        let lease = &claim(&home, "Robot", "Q")["lease"];
        home.run(&["--as", "Robot", "api", "complete", &json!({"lease": lease}).to_string()]);
        assert_eq!(items(&home, "Pay"), json!([]));
        put_all_back(&home);
        assert!(holds(&items(&home, "Pay"), &json!([{"status": "successful"}])));
    }
}

#[test]
fn closing_a_missing_case_keeps_the_reference_of_work_that_may_have_been_done() {
    let home = invoices(unique(), unique());
    back_up(&home, "copy.db");
    for reference in ["Paid", "Taken", "Waiting"] {
        add(&home, reference, json!({"Amount": 80}));
    }
    work(&home, &["Q", "Pay"]);
    claim(&home, "Robot", "Q");
    restore(&home, "copy.db");
    home.run(&["undone", "--resolve", "close", "--matching"]).succeeded();
    assert_open(&home, json!([]));
    ["Q", "Pay"].iter().for_each(|queue| assert_none_is_handed_out(&home, queue));
    for reference in ["Paid", "Taken"] {
        home.run(&["api", "add", &json!({"queue": "Q", "reference": reference}).to_string()])
            .failed();
    }
    add(&home, "Waiting", json!({}));
    home.run(&["check"]).succeeded();
}

#[test]
fn a_postponement_and_a_priority_outlast_working_the_earlier_item_again() {
    let home = invoices(json!({}), json!({}));
    add(&home, "A", json!({"Amount": 80}));
    back_up(&home, "copy.db");
    work(&home, &["Q"]);
    let (ids, postpone, deadline) = (
        [&items(&home, "Pay")[0]["id"]].map(Value::clone),
        "2090-01-01T00:00:00Z",
        "2091-01-01T00:00:00Z",
    );
    home.api(
        "item_edit_many",
        json!({"ids": ids, "priority": "low", "postpone": postpone, "deadline": deadline}),
    );
    let was = items(&home, "Pay")[0].take();
    restore(&home, "copy.db");
    assert_eq!(deal(&home, "Q", "work_again"), None);
    finish(&home, "Robot", "Q", json!({"output": {"Order": 7}}));
    put_all_back(&home);
    let expected = json!([{"priority": "low", "postpone": was["postpone"], "deadline": was["deadline"],
        "data": {"Order": 7}}]);
    assert!(holds(&items(&home, "Pay"), &expected), "{}", items(&home, "Pay"));
}

#[test]
fn a_case_whose_earlier_item_was_removed_comes_back_where_it_waited() {
    let home = invoices(json!({"remove_after_days": 0}), json!({}));
    back_up(&home, "copy.db");
    add(&home, "Small", json!({"Amount": 80}));
    let id = add(&home, "Large", json!({"Amount": 8000, "IBAN": "DE11"}))["id"].take();
    edit(&home, "Mal", &id, json!({"Amount": 8000, "IBAN": "XX99"}));
    add(&home, "Unapproved", json!({"Amount": 9000}));
    work(&home, &["Q", "Q"]);
    let set = |changes| home.api("queue_update", json!({"queue": "Q", "changes": changes}));
    set(json!({"routes": []}));
    work(&home, &["Q"]);
    tamper(&home, "UPDATE tries SET ended = ended - 3600000, changed = changed - 3600000");
    let server = home.serve();
    until("the items are removed", || home.items().is_empty());
    drop(server);
    restore(&home, "copy.db");
    home.api("restore_resolve", json!({"matching": {}, "resolution": "put_back"}));
    assert!(holds(&items(&home, "Pay"), &json!([{"reference": "Small", "status": "new"}])));
    assert!(deal(&home, "Pay", "put_back").unwrap().contains("needs approval"));
    assert_eq!(shown_to_approver(&home), ["Mal IBAN XX99"]);
    assert_eq!(claim(&home, "Mal", "Approval")["item"], json!(null));
    work(&home, &["Approval", "Pay", "Pay"]);
    home.run(&["check"]).succeeded();
}

#[test]
fn erasing_a_queue_takes_its_values_out_of_the_list() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Other"}));
    add(&home, "Old", json!({"Who": "secret"}));
    back_up(&home, "copy.db");
    work(&home, &["Q"]);
    add(&home, "Later", json!({"Who": "secret"}));
    home.api("add", json!({"queue": "Other", "data": {"Who": "kept"}}));
    restore(&home, "copy.db");
    let id = home.queue()["id"].take();
    home.api("queue_delete", json!({"queue": "Q"}));
    home.api("queue_erase", json!({"id": id}));
    assert_eq!(changes(&home, json!({"search": "secret"})), Vec::<Value>::new());
    assert_open(&home, json!([{"last": {"data": {"Who": "kept"}}}]));
}

#[test]
fn an_upload_skips_the_lines_that_open_rows_keep_and_setup_rows_close_in_bulk() {
    let home = Home::with(unique());
    back_up(&home, "copy.db");
    home.fill(2);
    restore(&home, "copy.db");
    home.file("again.csv", references(3));
    let preview = home.run(&["import", "Q", "again.csv", "--dry-run"]);
    assert!(preview.out.contains("1 new"), "{preview:?}");
    home.run(&["import", "Q", "again.csv"]);
    assert_eq!(home.column("/reference"), ["R2"]);
    home.run(&["undone", "--kind", "setup", "--resolve", "close", "--matching"]).succeeded();
    assert_open(&home, json!([{"kind": "missing"}, {"kind": "missing"}]));
}

#[test]
fn an_item_that_is_worked_again_cannot_be_moved_to_where_its_case_was_paid() {
    let home = invoices(json!({}), json!({"direct_adds": true}));
    let id = add(&home, "A", json!({"Amount": 80}))["id"].take();
    back_up(&home, "copy.db");
    work(&home, &["Q", "Pay"]);
    restore(&home, "copy.db");
    assert_eq!(deal(&home, "Q", "work_again"), None);
    let moved = home.api("item_move", json!({"ids": [id], "queue": "Pay"}));
    assert!(moved["skipped"][0]["reason"].as_str().unwrap().contains("Since the backup"));
    assert_none_is_handed_out(&home, "Pay");
}
