use std::fs::File;

use serde_json::json;

use crate::support::*;

#[test]
fn the_version_names_the_store_format_and_is_the_python_clients_too() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let format = root.join("src-tauri/crates/engine/migrations").read_dir().unwrap().count();
    let version = env!("CARGO_PKG_VERSION");
    let printed = Home::new().run(&["--version"]).succeeded().out;
    assert_eq!(printed.trim_end(), format!("worktray {version} (store format {format})"));

    // The client is installed without the workspace, so it cannot read the version from there.
    let client = std::fs::read_to_string(root.join("clients/python/pyproject.toml")).unwrap();
    assert!(client.contains(&format!("version = \"{version}\"")));
}

#[test]
fn api_takes_json_on_standard_input_and_changes_no_digit() {
    let home = Home::with(json!({}));
    let data = r#"{"b":100.50,"a":9007199254740993,"1":"00417"}"#;
    let request = home.file("request", format!(r#"{{"queue": "Q", "data": {data}}}"#));
    let added = Ran::from(
        home.command(&["api", "add"]).stdin(File::open(request).unwrap()).output().unwrap(),
    );
    assert!(added.succeeded().out.contains(data));
    assert!(home.run(&["api", "claim", r#"{"queue": "Q"}"#]).out.contains(data));
}

#[test]
fn an_error_is_json_for_programs_and_a_sentence_for_people() {
    let home = Home::new();
    let error = &home
        .run(&["api", "queue_create", r#"{"name": "Q", "colour": 1}"#])
        .failed()
        .json()["error"];
    assert_eq!((&error["code"], &error["field"]), (&json!("invalid"), &json!("colour")));
    assert_eq!(home.run(&["api", "teleport", "{}"]).failed().json()["error"]["code"], "not_found");

    let ran = home.run(&["item", "add", "Nowhere"]).failed();
    assert_eq!((&*ran.out, &*ran.err), ("", "worktray: There is no queue named \"Nowhere\".\n"));
}

#[test]
fn everyday_subcommands_print_tables() {
    let home = Home::new();
    home.file("schema.json", r#"{"required": ["n"]}"#);
    home.run(&["queue", "create", "Q", "--mode", "lifo", "--schema", "schema.json"]).succeeded();
    home.run(&["item", "add", "Q"]).failed();
    home.run(&["item", "add", "Q", "--reference", "A\u{1b}[2J", "--data", r#"{"n": 1.10}"#])
        .succeeded();
    home.run(&["item", "edit", "1", "--priority", "high"]).succeeded();
    let items = home.run(&["item", "list", "Q", "--status", "new,in-progress"]).succeeded().out;
    assert!(
        items.contains("High") && items.contains(r#"{"n":1.10}"#) && !items.contains('\u{1b}'),
        "{items}"
    );

    let queues = home.run(&["queue", "list"]).succeeded().out;
    assert_eq!(
        queues.lines().nth(1).unwrap().split_whitespace().collect::<Vec<_>>()[1..5],
        ["Q", "LIFO", "0", "1"]
    );
    assert!(home.run(&["item", "resubmit", "1"]).failed().out.contains("Item 1 is New"));
    home.run(&["--as", "auditor", "item", "remove", "1", "--reason", "typo"]).succeeded();
    let history = home.run(&["item", "history", "1"]).succeeded().out;
    assert!(
        history
            .lines()
            .last()
            .is_some_and(|line| line.contains("auditor") && line.contains("typo")),
        "{history}"
    );
}

#[test]
fn import_previews_rejects_and_names_the_flag_that_answers_a_question() {
    let home = Home::with(json!({}));
    home.file("a.csv", "Reference,Priority,Deadline\nA,High,03/04/2027\nB,Soon,\n");
    assert!(home.run(&["import", "Q", "a.csv"]).failed().err.contains("--date-order day-first"));
    let import = |more: &[&str]| {
        home.run(&[&["import", "Q", "a.csv", "--date-order", "day-first"], more].concat()).failed()
    };

    assert!(
        import(&["--dry-run"])
            .out
            .contains("2 rows: 1 new, 0 already here, 1 wrong\nLine 3, Priority: ")
    );
    assert_eq!(import(&["--all-or-nothing", "--json"]).json()["added"], 0);
    assert_eq!(home.queue()["remaining"], 0);
    let reply = import(&["--json", "--rejects", "rejects.csv"]).json();
    assert_eq!([&reply["added"], &reply["rejected"]], [1, 1]);
    assert!(import(&[]).err.contains("--again"));

    home.file("fixed.csv", home.text("rejects.csv").replace(",Soon,", ",Low,"));
    home.run(&["import", "Q", "fixed.csv"]).succeeded();
    assert_eq!(home.column("/priority"), ["high", "low"]);
    assert_eq!(home.column("/data"), [json!({}), json!({})]);
}

#[test]
fn import_lists_what_it_leaves_out_and_uses_a_layout_only_by_name() {
    let home = Home::with(json!({}));
    home.file(
        "a.csv",
        "Supplier,No,Frist,Sum\nAlder,A-1,03.04.2027,5\nBirch,B-1,05.04.2027,7\nTotal,,,12\n",
    );
    home.file("b.csv", "Supplier,No,Frist,Sum\nCedar,C-1,06.04.2027,x\n");
    let answers = "--column Supplier=reference --column No=reference --rename Frist=Deadline --date-order day-first";
    let import = |rest: &str| home.run(&format!("import Q {rest}").split(' ').collect::<Vec<_>>());
    let previewed = import(&format!("a.csv {answers} --dry-run")).succeeded().out;
    assert!(previewed.contains("Sum of Sum: 12. Line 4 says the same."), "{previewed}");
    let done = import(&format!("a.csv {answers} --save-layout Lindner")).succeeded().out;
    assert!(done.contains("Line 4 is left out (Total | 12): It adds up"), "{done}");

    let asked = import("b.csv --rename Frist=Deadline").failed().err;
    assert!(asked.contains("\"Lindner\"") && asked.contains("--date-order"), "{asked}");
    import("b.csv --layout Lindner --correct 2:Sum=9").succeeded();
    assert_eq!(home.column("/reference"), ["Alder/A-1", "Birch/B-1", "Cedar/C-1"]);
    assert_eq!(home.column("/data/Sum"), ["5", "7", "9"]);
    assert!(home.run(&["upload", "layouts", "Q"]).succeeded().out.contains("Lindner"));
}

#[test]
fn what_a_queue_of_the_first_format_remembered_becomes_a_layout() {
    let home = Home::new();
    let store = home.path("data/worktray.db");
    std::fs::create_dir_all(home.path("data")).unwrap();
    std::fs::write(&store, include_bytes!("fixtures/format-1.db")).unwrap();
    let queue: String = tokio::runtime::Runtime::new().unwrap().block_on(async {
        use sqlx::Connection;
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(&store);
        let mut db = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
        let remember = "UPDATE queues SET upload_choices = json_set(upload_choices, '$.options.roles.Amount', 'leave_out')
                        WHERE upload_choices IS NOT NULL RETURNING name";
        let queue = sqlx::query_scalar(remember).fetch_one(&mut db).await.unwrap();
        db.close().await.unwrap();
        queue
    });
    let file = home.file("a.csv", "Reference,Amount\nZ,1\n");
    let preview = |options| {
        home.api("upload_preview", json!({"queue": queue, "file": file, "options": options}))
    };
    let [unasked, named] = [json!({}), json!({"layout": "Remembered"})].map(preview);
    assert_eq!(unasked["layouts_offered"], json!(["Remembered"]));
    assert_eq!(
        [unasked, named].map(|it| it["layout"]["columns"][1]["role"].clone()),
        ["data", "leave_out"]
    );
}

#[cfg(unix)]
#[test]
fn times_without_a_zone_are_the_workstations_own() {
    let home = Home::with(json!({}));
    home.file("a.csv", "Deadline,Postpone\n2027-03-28,2027-03-28\n2027-07-01 12:00,2027-07-01T12:00Z\n2027-03-28 02:30,\n");
    let mut import = home.command(&["import", "Q", "a.csv"]);
    let ran = Ran::from(import.env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3").output().unwrap()).failed();
    assert!(ran.out.contains("when the clocks change"), "{ran:?}");
    assert_eq!(home.column("/deadline"), ["2027-03-28T21:59:59Z", "2027-07-01T10:00:00Z"]);
    assert_eq!(home.column("/postpone"), ["2027-03-27T23:00:00Z", "2027-07-01T12:00:00Z"]);
}

#[cfg(unix)]
#[test]
fn robots_work_on_during_an_upload_and_a_killed_one_is_put_right() {
    for (flags, state) in [(&["--all-or-nothing"][..], "cancelled"), (&[], "interrupted")] {
        let home = Home::with(json!({"unique_reference": true}));
        home.api("add", json!({"queue": "Q", "reference": "earlier"}));
        // A rejected row shows that a batch is written, as staged items are invisible.
        home.file("a.csv", references(60_000).replacen("R1\n", "EARLIER\n", 1));
        let arguments = [&["import", "Q", "a.csv"], flags].concat();
        let import = Running::quietly(&mut home.command(&arguments));
        let upload = || home.api("upload_list", json!({"queue": "Q"}))["uploads"][0].clone();
        until("a batch is written", || upload()["rejected"] == 1);
        let lease = &home.api("claim", json!({"queue": "Q"}))["lease"];
        home.api("complete", json!({"lease": lease}));
        assert_eq!(upload()["state"], "running");
        drop(import);

        assert_eq!(upload()["state"], state);
        if state == "cancelled" {
            assert_eq!(home.queue()["remaining"], 0);
            home.api("add", json!({"queue": "Q", "reference": "R0"}));
        } else {
            home.run(&arguments).failed();
            assert_eq!([&home.queue()["remaining"], &upload()["rejected"]], [59_999, 1]);
        }
    }
}

#[test]
fn fields_filter_sort_and_add_up_and_a_view_keeps_that() {
    let home = Home::with(json!({}));
    home.file("in.csv", "Reference,Amount,Currency\na,9.10,EUR\nb,12000.20,EUR\nc,10500.00,USD\n");
    let out = |command: &str| {
        let ran = home.run(&command.split(' ').collect::<Vec<_>>()).succeeded();
        ran.out.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    out("import Q in.csv --make-fields");
    assert_eq!(out("queue fields Q"), "Field Type Amount number Currency text");
    out("view save Q Large --where amount>10000 --sort-field amount --field Amount --by Currency");
    assert_eq!(
        out("item list Q --view large"),
        "Id Reference Status Amount 3 c New 10500.00 2 b New 12000.20 2 of 2"
    );
    assert_eq!(
        out("item totals Q --view Large --sum Amount"),
        "Currency Items Amount EUR 1 12000.20 USD 1 10500.00"
    );
    assert!(
        out("export Q --format csv --view Large --where currency!=usd")
            .ends_with("Amount b,New,12000.20")
    );
    assert_eq!(home.run(&["item", "list", "Q", "--where", "Amount=>5"]).status, Some(2));
    home.run(&["view", "save", "Q", "Large"]).failed();
    out("view remove Q Large");
    out("queue edit Q --amount-field Amount");
    assert!(out("backlog Q").contains("Remaining 3 12009.30 EUR; 10500.00 USD"));
    assert!(
        out("report --from 2020-01-01 --to 2999-01-01")
            .contains("Received: Amount in EUR 12009.30")
    );
}

#[test]
fn a_name_that_a_command_is_given_is_not_who_acts() {
    let home = Home::new();
    home.run(&["--as", "Ada", "queue", "create", "Q"]).succeeded();
    assert_eq!(home.api("audit_list", json!({}))["events"][0]["actor"], "Ada");
}
