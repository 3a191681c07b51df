//! The list of what a restore undid: all that happened is in it, and nothing is lost or worked twice.

use serde_json::{Value, json};

use crate::backups::{STORE, holds, tamper};
use crate::support::*;

pub fn by(home: &Home, name: &str, operation: &str, request: Value) -> Value {
    home.run(&["--as", name, "api", operation, &request.to_string()]).succeeded().json()
}

pub fn claim(home: &Home, name: &str, queue: &str) -> Value {
    by(home, name, "claim", json!({"queue": queue}))
}

pub fn finish(home: &Home, name: &str, queue: &str, mut result: Value) {
    result["lease"] = claim(home, name, queue)["lease"].take();
    assert_eq!(by(home, name, "complete", result)["status"], "successful");
}

pub fn add(home: &Home, reference: &str, data: Value) -> Value {
    by(home, "Ada", "add", json!({"queue": "Q", "reference": reference, "data": data}))
}

pub fn edit(home: &Home, name: &str, id: &Value, data: Value) {
    let version = &home.api("item_get", json!({"id": id}))["version"];
    by(
        home,
        name,
        "item_edit",
        json!({"id": id, "version": version, "data": data, "reason": "Call"}),
    );
}

pub fn back_up(home: &Home, file: &str) {
    home.run(&["backup", file]).succeeded();
}

/// Also releases the hold. Gives the notice.
pub fn restore(home: &Home, file: &str) -> Value {
    let restored = home.run(&["restore", file, "--json"]).succeeded().json()["restored"].take();
    home.api("restore_dismiss", json!({}));
    restored
}

pub fn changes(home: &Home, filter: Value) -> Vec<Value> {
    serde_json::from_value(home.api("restore_changes", filter)["changes"].take()).unwrap()
}

#[track_caller]
pub fn assert_open(home: &Home, expected: Value) {
    let open = json!(changes(home, json!({"open": true})));
    assert!(holds(&open, &expected), "{open}");
}

/// Deals with the first open row that has this text.
fn resolve(home: &Home, search: &str, resolution: &str) -> Value {
    let id = &changes(home, json!({"search": search, "open": true}))[0]["id"];
    by(home, "Admin", "restore_resolve", json!({"ids": [id], "resolution": resolution}))
}

#[track_caller]
fn resolved(home: &Home, search: &str, resolution: &str) {
    let outcome = resolve(home, search, resolution);
    assert_eq!(outcome["changed"], 1, "{outcome}");
}

#[track_caller]
pub fn put_all_back(home: &Home) {
    let outcome =
        by(home, "Admin", "restore_resolve", json!({"matching": {}, "resolution": "put_back"}));
    assert_eq!(outcome["refused"], 0, "{outcome}");
    home.run(&["check"]).succeeded();
}

/// Every item's current try, by what a person would know it by.
pub fn standing(home: &Home) -> Vec<String> {
    let items = home.api("item_list", json!({"limit": 1000}))["items"].take();
    let current = items.as_array().unwrap().iter().filter(|it| it["status"] != "retried");
    let parts = "key queue reference status data output decision decision_reason priority postpone \
                 work_done revision stopped passed_on withheld";
    let told = |it: &Value| parts.split(' ').map(|part| format!("{} ", it[part])).collect();
    let mut all: Vec<String> = current.map(told).collect();
    all.sort();
    all.dedup();
    all
}

/// Q, then Approval by a different person, then Pay.
fn payments() -> Home {
    let home = Home::with(json!({"unique_reference": true}));
    home.api("queue_create", json!({"name": "Pay"}));
    home.api("queue_create", json!({"name": "Letters"}));
    let decisions =
        json!([{"name": "Approve", "to": "Pay"}, {"name": "Reject", "needs_reason": true}]);
    home.api(
        "queue_create",
        json!({"name": "Approval", "different_person": true, "decisions": decisions}),
    );
    home.api("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Approval"}}));
    home
}

#[test]
fn a_corrected_value_is_listed_and_its_item_is_withheld_until_it_is_worked_with_that_value() {
    let home = Home::with(json!({"stop_at_deadline": true}));
    let id = add(&home, "A", json!({"IBAN": "OLD"}))["id"].take();
    add(&home, "Untouched", json!({}));
    back_up(&home, "copy.db");
    edit(&home, "Bo", &id, json!({"IBAN": "NEW"}));
    home.api("item_comment", json!({"id": id, "text": "Confirmed by phone"}));
    assert_eq!(restore(&home, "copy.db")["gap"], json!(null));

    let edited = json!({"actor": "Bo", "changes": [{"name": "IBAN", "text": "OLD → NEW"}]});
    assert_open(
        &home,
        json!([{"item_id": id, "last": {"data": {"IBAN": "NEW"}}, "events": [edited, {}]}]),
    );
    tamper(&home, "UPDATE tries SET deadline = 1 WHERE id = 1");
    for filter in [json!({"queue": "Q", "id": id}), json!({"queue": "Q", "reference": "A"})] {
        assert_eq!(home.api("claim", filter)["item"], json!(null));
    }
    assert_eq!(claim(&home, "Robot", "Q")["item"]["reference"], "Untouched");
    assert_eq!(claim(&home, "Robot", "Q")["item"], json!(null));
    for (operation, request) in [
        ("item_done_by_hand", json!({"ids": [id], "note": "x"})),
        ("item_remove", json!({"ids": [id], "reason": "x"})),
        ("item_edit_many", json!({"ids": [id], "priority": "high"})),
        ("item_clone", json!({"id": id})),
    ] {
        let refused = home.run(&["api", operation, &request.to_string()]);
        assert!(refused.out.contains("Since the backup"), "{refused:?}");
    }
    assert!(holds(&home.items()[0], &json!({"status": "new", "withheld": true})));

    resolved(&home, "NEW", "work_again");
    assert_eq!(claim(&home, "Robot", "Q")["item"]["data"], json!({"IBAN": "NEW"}));
    assert!(home.api("item_history", json!({"id": id})).to_string().contains("Confirmed by phone"));
    assert_eq!(home.api("backup_status", json!({}))["restored"], json!(null));
    assert_eq!(changes(&home, json!({})), Vec::<Value>::new());
}

#[test]
fn putting_everything_back_gives_the_items_that_the_replaced_store_had() {
    let home = payments();
    let ids = ["Paid", "Rejected", "Failed", "Verified", "Deleted", "Moved", "Waiting"]
        .map(|reference| add(&home, reference, json!({"IBAN": "OLD"}))["id"].take());
    back_up(&home, "copy.db");
    edit(&home, "Bo", &ids[0], json!({"IBAN": "NEW"}));
    let letter = |name| json!({"queue": "Letters", "reference": name, "data": {"To": name}});
    finish(
        &home,
        "Bo",
        "Q",
        json!({"output": {"Order": 7}, "items": [letter("One"), letter("Two")]}),
    );
    finish(&home, "Cy", "Approval", json!({"decision": "Approve", "reason": "Fine"}));
    finish(&home, "Robot", "Pay", json!({"output": {"Payment": "P-1"}}));
    finish(&home, "Robot", "Letters", json!({}));
    finish(&home, "Bo", "Q", json!({}));
    finish(&home, "Cy", "Approval", json!({"decision": "Reject", "reason": "No order"}));
    for work_done in [true, false] {
        let lease = &claim(&home, "Bo", "Q")["lease"];
        let failure =
            json!({"lease": lease, "exception": "business", "reason": "x", "work_done": work_done});
        by(&home, "Bo", "fail", failure);
    }
    home.api("item_review", json!({"ids": [ids[3]], "revision": "verified"}));
    home.api("item_remove", json!({"ids": [ids[4]], "reason": "Cancelled"}));
    assert_eq!(home.api("item_move", json!({"ids": [ids[5]], "queue": "Approval"}))["changed"], 1);
    home.api(
        "item_edit_many",
        json!({"ids": [ids[6]], "priority": "low", "postpone": "2090-01-01T00:00:00Z"}),
    );
    home.fill(2);
    finish(&home, "Bo", "Q", json!({}));
    let exact =
        r#"{"queue":"Q","reference":"Later","data":{"Sum":100.50,"Id":12345678901234567890123}}"#;
    home.run(&["api", "add", exact]).succeeded();
    let before = standing(&home);

    restore(&home, "copy.db");
    assert_eq!(claim(&home, "Robot", "Q")["item"], json!(null));
    put_all_back(&home);
    assert_eq!(standing(&home), before);
    let exported = home.run(&["export", "Q", "--format", "jsonl"]).out;
    assert!(exported.contains(r#"{"Sum":100.50,"Id":12345678901234567890123}"#), "{exported}");
    assert_open(&home, json!([{"kind": "setup", "events": [{"action": "uploaded"}]}]));
    put_all_back(&home);
    assert_eq!(standing(&home), before);
}

#[test]
fn a_payment_that_was_made_is_withheld_however_its_case_comes_to_it_again() {
    for resolution in ["finish", "work_again"] {
        let home = payments();
        add(&home, "A", json!({"Sum": 5}));
        finish(&home, "Bo", "Q", json!({}));
        back_up(&home, "copy.db");
        finish(&home, "Cy", "Approval", json!({"decision": "Approve"}));
        finish(&home, "Robot", "Pay", json!({}));
        restore(&home, "copy.db");
        assert_open(&home, json!([{"went_to": ["Pay"]}, {"awaits_earlier": true, "choices": []}]));

        let row = changes(&home, json!({}))[0]["id"].clone();
        let again = || home.api("restore_resolve", json!({"ids": [row], "resolution": resolution}));
        let outcomes = std::thread::scope(|all| {
            [all.spawn(again), all.spawn(again)].map(|it| it.join().unwrap())
        });
        assert_eq!(outcomes.iter().filter(|it| it["changed"] == 1).count(), 1, "{outcomes:?}");
        if resolution == "work_again" {
            finish(&home, "Cy", "Approval", json!({"decision": "Approve"}));
        }
        assert_eq!(claim(&home, "Robot", "Pay")["item"], json!(null));
        resolved(&home, "Pay", "finish");
        let paid = &home.api("item_list", json!({"queue": "Pay"}))["items"];
        assert!(holds(paid, &json!([{"status": "successful", "agent": "Robot"}])), "{paid}");
    }
}

#[test]
fn whoever_made_a_case_since_the_backup_still_may_not_approve_it() {
    let home = payments();
    let id = add(&home, "Old", json!({"Sum": 5}))["id"].take();
    back_up(&home, "copy.db");
    edit(&home, "Editor", &id, json!({"Sum": 6}));
    finish(&home, "Bo", "Q", json!({}));
    home.file("day.csv", "Reference\nLater\n");
    home.run(&["--as", "Editor", "import", "Q", "day.csv"]).succeeded();
    finish(&home, "Bo", "Q", json!({}));
    restore(&home, "copy.db");
    for reference in ["Old", "Later"] {
        let row = changes(&home, json!({"search": reference, "status": "successful"})).remove(0);
        home.api("restore_resolve", json!({"ids": [row["id"]], "resolution": "work_again"}));
        finish(&home, "Other", "Q", json!({}));
    }
    for maker in ["Editor", "Bo", "Other"] {
        assert_eq!(claim(&home, maker, "Approval")["item"], json!(null), "{maker}");
    }
    let approved = [(); 2].map(|()| claim(&home, "Cy", "Approval")["item"]["reference"].take());
    assert_eq!(approved, ["Old", "Later"]);
}

#[test]
fn an_approval_is_not_repeated_if_its_approver_had_made_the_case() {
    let home = payments();
    add(&home, "A", json!({}));
    finish(&home, "Bo", "Q", json!({}));
    back_up(&home, "copy.db");
    home.api("queue_update", json!({"queue": "Approval", "changes": {"different_person": false}}));
    finish(&home, "Ada", "Approval", json!({"decision": "Approve"}));
    restore(&home, "copy.db");
    let outcome = resolve(&home, "Ada", "finish");
    assert!(outcome["skipped"][0]["reason"].as_str().unwrap().contains("needs a different person"));
    assert_eq!(claim(&home, "Cy", "Approval")["item"], json!(null));
}

#[test]
fn a_holders_late_result_counts_and_leaves_its_retry_withheld() {
    let home = Home::with(json!({"max_retries": 2, "retry_abandoned": true}));
    home.fill(3);
    let leases = [(); 3].map(|()| claim(&home, "Robot", "Q")["lease"].take());
    back_up(&home, "copy.db");
    for lease in &leases[..2] {
        by(&home, "Robot", "complete", json!({"lease": lease}));
    }
    assert_eq!(restore(&home, "copy.db")["abandoned"], 3);
    assert_eq!(home.column("/status"), ["abandoned"; 3]);
    by(&home, "Robot", "complete", json!({"lease": leases[0]}));
    by(
        &home,
        "Robot",
        "fail",
        json!({"lease": leases[1], "exception": "application", "reason": "x"}),
    );
    assert_eq!(claim(&home, "Robot", "Q")["item"], json!(null));
    put_all_back(&home);
    assert_eq!(home.column("/status"), ["successful", "retried", "abandoned", "successful"]);
}

#[test]
fn closing_keeps_the_reference_of_work_that_was_done_and_what_was_in_progress_goes_to_review() {
    let home = Home::with(json!({"unique_reference": true, "max_retries": 2}));
    home.fill(3);
    back_up(&home, "copy.db");
    finish(&home, "Robot", "Q", json!({}));
    claim(&home, "Robot", "Q");
    home.api("item_remove", json!({"ids": [3], "reason": "Cancelled"}));
    restore(&home, "copy.db");
    [("R0", "close"), ("R1", "finish"), ("R2", "close")]
        .iter()
        .for_each(|it| resolved(&home, it.0, it.1));
    let statuses = [1, 2, 3].map(|id| home.api("item_get", json!({"id": id}))["status"].take());
    assert_eq!(statuses, ["deleted", "failed", "deleted"]);
    home.run(&["api", "add", r#"{"queue":"Q","reference":"R0"}"#]).failed();
    add(&home, "R2", json!({}));
}

#[test]
fn a_second_restore_loses_no_open_row_and_lists_nothing_that_its_backup_has() {
    let home = Home::with(json!({}));
    home.fill(3);
    back_up(&home, "monday.db");
    finish(&home, "Robot", "Q", json!({}));
    add(&home, "Tuesday", json!({}));
    back_up(&home, "thursday.db");
    finish(&home, "Robot", "Q", json!({}));
    add(&home, "Friday", json!({}));
    let before = standing(&home);
    let open = || {
        let rows = changes(&home, json!({"open": true})).into_iter();
        let told = rows.map(|it| {
            format!("{} {}", it["last"]["reference"], it["last"]["status"]).replace('"', "")
        });
        told.collect::<Vec<_>>().join(", ")
    };
    let since_monday = "R0 successful, R1 successful, Tuesday new, Friday new";
    for (file, expected) in [
        ("monday.db", since_monday),
        ("thursday.db", "R1 successful, Friday new"),
        ("monday.db", since_monday),
    ] {
        restore(&home, file);
        assert_eq!(open(), expected, "{file}");
    }
    // Both stores now have Tuesday, under different ids.
    resolved(&home, "Tuesday", "add_again");
    back_up(&home, "midway.db");
    resolved(&home, "R1", "finish");
    for file in ["midway.db", "thursday.db"] {
        restore(&home, file);
        assert!(open().contains("R1 successful") && open().contains("Friday new"), "{}", open());
    }
    put_all_back(&home);
    assert_eq!(standing(&home), before);
}

#[test]
fn a_second_restore_knows_a_case_that_was_passed_on_again_by_being_worked() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Pay"}));
    home.api("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Pay"}}));
    add(&home, "A", json!({}));
    back_up(&home, "monday.db");
    finish(&home, "Robot", "Q", json!({}));
    back_up(&home, "thursday.db");
    restore(&home, "monday.db");
    resolved(&home, "Pay", "close");
    resolved(&home, "A", "work_again");
    ["Q", "Pay"].iter().for_each(|queue| finish(&home, "Robot", queue, json!({})));
    restore(&home, "thursday.db");
    assert_eq!(claim(&home, "Robot", "Pay")["item"], json!(null));
    put_all_back(&home);
    assert!(holds(
        &home.api("item_list", json!({"queue": "Pay"}))["items"],
        &json!([{"status": "successful"}])
    ));
}

#[test]
fn an_erased_case_has_no_values_in_the_list() {
    let home = Home::with(json!({}));
    let [since, later] =
        ["Since", "Later"].map(|name| add(&home, name, json!({"Who": "secret"}))["id"].take());
    back_up(&home, "copy.db");
    [&since, &later].iter().for_each(|id| edit(&home, "Bo", id, json!({"Who": "secret too"})));
    let gone = add(&home, "Gone", json!({"Who": "secret"}))["id"].take();
    let erase = |id: &Value| home.api("case_erase", json!({"id": id, "reason": "Asked"}));
    erase(&since);
    erase(&gone);
    restore(&home, "copy.db");
    erase(&later);
    assert_open(
        &home,
        json!([{"item_id": since, "last": {"stopped": "erased"}, "choices": ["close"]}]),
    );
    let all = json!(changes(&home, json!({}))).to_string();
    assert!(["secret", "Since", "Later", "Gone"].iter().all(|value| !all.contains(value)), "{all}");
    assert_eq!(claim(&home, "Robot", "Q")["item"], json!(null));
    erase(&since);
    assert_eq!(home.api("backup_status", json!({}))["restored"], json!(null));
}

#[test]
fn the_list_has_no_limit_and_is_paged_searched_and_exported_with_text_as_text() {
    let home = Home::with(json!({}));
    back_up(&home, "copy.db");
    home.fill(1_200);
    home.api("add", json!({"queue": "Q", "data": {"Payee": "Müller \"Söhne\""}}));
    add(&home, "=1+1", json!({}));
    restore(&home, "copy.db");
    let first = home.api("restore_changes", json!({"limit": 1000}));
    let rest = home.api("restore_changes", json!({"limit": 1000, "cursor": first["next_cursor"]}));
    assert!(holds(&rest, &json!({"open": 1_203, "next_cursor": null})));
    assert_eq!(rest["changes"].as_array().unwrap().len(), 203);
    let found = json!(changes(&home, json!({"search": "MÜLLER \"s"})));
    assert!(
        holds(&found, &json!([{"values": [{"name": "Payee", "text": "Müller \"Söhne\""}]}])),
        "{found}"
    );

    home.run(&["undone", "--export", "list.csv"]).succeeded();
    let exported = home.text("list.csv");
    assert!(exported.contains(",R1199,") && exported.contains(",'=1+1,"), "{exported}");
    assert!(home.run(&["undone", "--search", "R1199"]).succeeded().out.contains("Uploaded by"));
    home.run(&["undone", "--resolve", "close"]).failed();
    let added = home.run(&["undone", "--resolve", "add-again", "--matching"]).succeeded();
    assert!(added.out.contains("Dealt with 1202, refused 0."), "{added:?}");
    assert_eq!(home.queue()["remaining"], 1_202);
}

#[test]
fn changes_to_the_setup_are_listed_and_a_case_waits_for_its_queue_to_be_made_again() {
    let home = Home::with(json!({}));
    back_up(&home, "copy.db");
    home.api("queue_create", json!({"name": "Later"}));
    home.api("add", json!({"queue": "Later", "reference": "A"}));
    home.api("calendar_set", json!({"holidays": [{"date": "2030-12-25", "name": "Christmas"}]}));
    let target = json!({"kind": "program", "command": "post", "arguments": ["--password=hunter2"]});
    home.api("process_create", json!({"name": "P", "target": target}));
    home.token("Narrow", "worker", &["--queue", "Later"]);
    home.token("Wide", "worker", &["--queue", "Later", "--queue", "Q"]);
    let target = json!({"kind": "webhook", "url": "https://chat.example/hook"});
    home.api("notifier_add", json!({"name": "Chat", "target": target, "queues": ["Later"]}));
    let restored = restore(&home, "copy.db");
    let left = json!({"accounts_without_queue": ["Narrow"], "notifiers_without_queue": ["Chat"]});
    assert!(holds(&restored, &left), "{restored}");
    let did = |action| json!({"events": [{"action": action}]});
    assert_open(
        &home,
        json!(["queue_created", "calendar_edited", "process_created", "added"].map(did)),
    );
    assert_eq!(changes(&home, json!({"search": "hunter2"})), Vec::<Value>::new());

    // It takes the id that Later had.
    home.api("queue_create", json!({"name": "Payroll"}));
    let add_again =
        || home.api("restore_resolve", json!({"matching": {}, "resolution": "add_again"}));
    assert!(add_again()["skipped"][0]["reason"].as_str().unwrap().contains("Create it again"));
    home.api("queue_create", json!({"name": "Later"}));
    assert_eq!(add_again()["changed"], 1);
    assert_eq!(claim(&home, "Robot", "Later")["item"]["reference"], "A");
}

#[test]
fn with_nothing_to_compare_a_restore_says_so_and_keeps_the_backups_settings() {
    let lose = |home: &Home| std::fs::remove_dir_all(home.path("data")).unwrap();
    for gap in ["no_store", "damaged", "unused", "unrelated"] {
        let home = Home::with(json!({}));
        std::fs::create_dir(home.path("disk")).unwrap();
        home.api("settings_update", json!({"backup_folder": home.path("disk")}));
        back_up(&home, "copy.db");
        match gap {
            "damaged" => drop(home.file(STORE, "not a database ".repeat(100))),
            _ => lose(&home),
        }
        if gap == "unused" {
            home.api("queue_list", json!({}));
        } else if gap == "unrelated" {
            home.api("queue_create", json!({"name": "Q"}));
            add(&home, "Meanwhile", json!({}));
        }
        // A second restore knows no more than the first.
        for _ in 0..2 {
            let said = home.run(&["restore", "copy.db"]).succeeded().out;
            assert!(said.contains("nothing to compare"), "{said}");
            assert_eq!(home.api("backup_status", json!({}))["restored"]["gap"], gap);
            assert_eq!(
                home.api("settings_get", json!({}))["backup_folder"],
                json!(home.path("disk"))
            );
        }
        assert_eq!(
            changes(&home, json!({"search": "Meanwhile"})).len(),
            usize::from(gap == "unrelated")
        );
    }
}

#[test]
fn a_store_that_was_never_upgraded_is_read_too() {
    let (home, other) = (crate::upgrades::of_the_first_format(), Home::with(json!({})));
    back_up(&other, "other.db");
    assert_eq!(restore(&home, other.path("other.db").to_str().unwrap())["gap"], "unrelated");
    assert!(!changes(&home, json!({"kind": "missing"})).is_empty());
}

#[test]
fn the_notice_of_the_second_format_keeps_its_names() {
    let home = crate::upgrades::with_store(include_bytes!("fixtures/format-2.db"));
    let notice = r#"UPDATE store SET restored = '{"at":"2026-01-02T00:00:00Z","file":"a.db","last_change":null,
        "abandoned":0,"compared_with":[],"accounts_kept":true,"settings_kept":true,"missing":{"is_partial":false,
        "queues":["Later"],"items_added":0,"items_passed_on":0,"items_deleted":0,"items_worked":1500,"added":[],
        "passed_on":[],"deleted":[],"worked":[{"id":2,"queue":"Q","reference":"A","status":"successful","decision":null}]}}'"#;
    tamper(&home, notice);
    let advice = home.api("backup_status", json!({}))["restored"]["advice"].to_string();
    assert!(advice.contains("1500 items were worked on") && advice.contains("Later"), "{advice}");
    assert_open(
        &home,
        json!([{"kind": "named", "queue": "Q", "last": {"reference": "A", "status": "successful"}}]),
    );
    home.api("restore_dismiss", json!({}));
    resolved(&home, "A", "close");
    assert_eq!(home.api("backup_status", json!({}))["restored"], json!(null));
}

#[test]
fn a_case_that_came_since_cannot_come_in_a_second_time_while_its_row_is_open() {
    let home = Home::with(json!({"unique_reference": true}));
    back_up(&home, "copy.db");
    add(&home, "INV-1", json!({}));
    finish(&home, "Ben", "Q", json!({}));
    restore(&home, "copy.db");
    let again = json!({"queue": "Q", "reference": "inv-1"}).to_string();
    let refusal = || home.run(&["api", "add", &again]).failed().json()["error"].take();
    assert!(refusal()["message"].as_str().unwrap().contains("Since the backup"));
    resolved(&home, "INV-1", "add_again");
    assert_eq!(refusal()["code"], "duplicate_reference");
    assert_eq!(home.column("/status"), ["successful"]);
}
