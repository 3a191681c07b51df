//! Files as people save them.

use chrono::{Local, TimeZone};
use rust_xlsxwriter::{Formula, Workbook};
use serde_json::{Value, json};
use worktray_engine::{Code, Priority, Timestamp};

use crate::support::*;

const CLEAN: &str = "Reference,Priority,Deadline,Customer,Amount,Account\n\
                     INV-1,High,2027-03-14,Müller GmbH,1250.55,00417\n\
                     INV-2,,2027-03-25,Café Noël,80,00021\n";

fn local(day: u32, hour: u32, minute: u32, second: u32) -> Option<Timestamp> {
    Some(Local.with_ymd_and_hms(2027, 3, day, hour, minute, second).unwrap().into())
}

async fn assert_gives_the_invoices(name: &str, bytes: impl AsRef<[u8]>, options: Value) {
    let desk = Desk::with(json!({"specific_schema": invoice_schema()})).await;
    let reply = desk.try_upload(name, bytes, json!({"options": options})).await;
    assert_eq!(reply.map(|reply| problems(&reply)), Ok(vec![]), "{name}");
    let items = desk.items().await;
    let read: Vec<_> = items
        .iter()
        .map(|i| (i.reference.as_deref(), i.priority, i.deadline, i.data.text()))
        .collect();
    assert_eq!(
        read,
        [
            (
                Some("INV-1"),
                Priority::High,
                local(14, 23, 59, 59),
                r#"{"Customer":"Müller GmbH","Amount":1250.55,"Account":"00417"}"#
            ),
            (
                Some("INV-2"),
                Priority::Normal,
                local(25, 23, 59, 59),
                r#"{"Customer":"Café Noël","Amount":80,"Account":"00021"}"#
            ),
        ],
        "{name}"
    );
}

#[tokio::test]
async fn text_files_give_the_same_items_however_they_were_saved() {
    let each_line =
        |change: &dyn Fn(&str) -> String| CLEAN.lines().map(change).collect::<Vec<_>>().join("\n");
    let german =
        CLEAN.replace(',', ";").replace("1250.55", "1.250,55").replace("2027-03-14", "14.03.2027");
    for (name, text) in [
        ("clean.csv", CLEAN.to_owned()),
        ("crlf.csv", format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"))),
        ("cr.csv", CLEAN.replace('\n', "\r")),
        ("tabs.tsv", CLEAN.replace(',', "\t")),
        ("bars.txt", CLEAN.replace(',', "|")),
        ("german.csv", format!("sep=;\n{german}")),
        (
            "american.csv",
            CLEAN.replace("1250.55", "\"$1,250.55\"").replace("2027-03-25", "3/25/2027"),
        ),
        ("named-month.csv", CLEAN.replace("2027-03-25", "25 Mar 2027")),
        (
            "titles.csv",
            format!("Open invoices, March\nBy:,Accounts\n\n{}", CLEAN.replace('\n', "\n,,,,,\n")),
        ),
        ("empty-columns.csv", each_line(&|line| format!(",{},,", line.replacen(',', ",,", 1)))),
        (
            "headings.csv",
            CLEAN.replace(
                "Reference,Priority,Deadline,Customer",
                " reference ,PRIORITY,DueDate,customer ",
            ),
        ),
        ("spaced.csv", CLEAN.replace(',', ", ").replace("00417", "\"00417\"")),
        ("words.csv", CLEAN.replace("Customer", "Cust_omer")),
        ("numbered.csv", CLEAN.replace("High", "3").replace("INV-2,", "INV-2,2")),
    ] {
        assert_gives_the_invoices(name, text, json!({})).await;
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_gives_the_invoices("unicode.txt", utf16, json!({})).await;
    let body = CLEAN.split_once('\n').unwrap();
    assert_gives_the_invoices(
        "forced.csv",
        format!("a,b,c,d,e,f\n{}\n{}", body.0, body.1),
        json!({"header_row": 2}),
    )
    .await;
}

#[tokio::test]
async fn workbooks_give_the_same_items() {
    // Saved by LibreOffice: a title, date cells, a formula, and accounts as numbers under 00000.
    let options = json!({"sheet": "invoices"});
    assert_gives_the_invoices("a.xlsx", include_bytes!("files/invoices.xlsx"), options.clone())
        .await;
    assert_gives_the_invoices("a.xls", include_bytes!("files/invoices.xls"), options.clone()).await;
    assert_gives_the_invoices("a.ods", include_bytes!("files/invoices.ods"), options).await;

    let desk = Desk::with(json!({})).await;
    let unchosen =
        desk.try_upload("a.xlsx", include_bytes!("files/invoices.xlsx"), json!({})).await;
    assert_eq!(
        unchosen.unwrap_err().message,
        "a.xlsx has several sheets: \"Notes\", \"Invoices\". Choose one."
    );
}

#[tokio::test]
async fn json_files_give_the_same_items_and_keep_their_types() {
    let records = [
        r#"{"reference":"INV-1","priority":"high","deadline":"2027-03-14","Customer":"M\u00fcller GmbH","Amount":1250.55,"Account":"00417"}"#,
        r#"{"reference":"INV-2","priority":null,"deadline":"2027-03-25","Customer":"Café Noël","Amount":"80","Account":"00021"}"#,
    ];
    assert_gives_the_invoices("a.json", format!("[\n{}\n]", records.join(",\n")), json!({})).await;
    assert_gives_the_invoices("a.jsonl", records.join("\r\n\r\n"), json!({})).await;

    let desk = Desk::with(json!({})).await;
    let exact = [r#"{"id":9007199254740993,"n":100.50}"#, r#"{"list":[1.0,{"a":null}],"id":""}"#];
    let reply = desk
        .try_upload("a.jsonl", format!("{}\n[1]\n{}", exact[0], exact[1]), json!({}))
        .await
        .unwrap();
    assert_eq!(problems(&reply), ["2 -: This is not a JSON object."]);
    assert_eq!(desk.data().await, exact);
}

#[tokio::test]
async fn without_a_schema_every_value_and_column_stays_as_it_is() {
    for (text, expected) in [
        (
            "Id,Status,a.b,No #\n00417,Failed, 1.50 ,1234567890123456789\n",
            r#"{"Id":"00417","Status":"Failed","a.b":" 1.50 ","No #":"1234567890123456789"}"#,
        ),
        ("Name,Name,Name (2)\na,b,c\n", r#"{"Name":"a","Name (3)":"b","Name (2)":"c"}"#),
        ("Email\na;b@example.org\n", r#"{"Email":"a;b@example.org"}"#),
        (",Due Date,Note\n7,03/04/2027\n", r#"{"Column 1":"7","Due Date":"03/04/2027","Note":""}"#),
        (
            "Note,Size\n\"a \"\"b\"\"\r\nc\",5\" pipe\n",
            r#"{"Note":"a \"b\"\r\nc","Size":"5\" pipe"}"#,
        ),
        ("Report\nName;Sum, net\nAda;1,5\n", r#"{"Name":"Ada","Sum, net":"1,5"}"#),
    ] {
        let desk = Desk::with(json!({})).await;
        desk.upload(text).await;
        assert_eq!(desk.data().await, [expected], "{text}");
    }
}

#[tokio::test]
async fn a_schema_converts_its_columns_and_never_shifts_a_date() {
    let schema = json!({"properties": {
        "i": {"type": "integer"}, "n": {"type": "number"}, "b": {"type": "boolean"},
        "d": {"type": "string", "format": "date"}, "t": {"type": "string", "format": "date-time"},
    }});
    let desk = Desk::with(json!({"specific_schema": schema})).await;
    let text = "i,n,b,d,t,DeferDate\n-7,100.50,TRUE,25/03/2027,2027-12-31T23:59:59+09:00,2027-03-25\n\
                42.0,,no,,25/03/2027 14:30 UTC,2027-03-25 08:15\n1.5,1,true,,,\n1.23457E+18,1,true,,,\n1,1,maybe,,,\n";
    assert_eq!(
        problems(&desk.upload(text).await),
        [
            "4 i: \"1.5\" is not a whole number.",
            "5 i: \"1.23457E+18\" has been shortened by a spreadsheet, and may have lost digits.",
            "6 b: \"maybe\" is not true or false.",
        ]
    );
    assert_eq!(
        desk.data().await,
        [
            r#"{"i":-7,"n":100.50,"b":true,"d":"2027-03-25","t":"2027-12-31T23:59:59+09:00"}"#,
            r#"{"i":42,"b":false,"t":"2027-03-25T14:30:00Z"}"#,
        ]
    );
    let postponed: Vec<_> = desk.items().await.iter().map(|item| item.postpone).collect();
    assert_eq!(postponed, [local(25, 0, 0, 0), local(25, 8, 15, 0)]);
}

#[tokio::test]
async fn what_a_file_leaves_open_is_asked_each_time() {
    let desk =
        Desk::with(json!({"specific_schema": {"properties": {"n": {"type": "number"}}}})).await;
    let cases: [(&[u8], &str, Value); 5] = [
        (b"Deadline\n03/04/2027\n", "date_order", json!({"*": "month_first"})),
        (b"n;x\n1,250;a\n", "decimal_mark", json!({"n": "comma"})),
        (b"name\nM\xFCller\n", "encoding", json!("windows-1252")),
        (b"INV-1,10\nINV-2,20\n", "header_row", json!(0)),
        (b"Postpone\n25/03/2027\n03/26/2027\n", "date_order", json!({"postpone": "day_first"})),
    ];
    for (bytes, option, answer) in cases {
        let before = desk.total().await;
        let asked = desk.try_upload("a.csv", bytes, json!({})).await.unwrap_err();
        assert_eq!((asked.field.as_deref(), desk.total().await), (Some(option), before));
        desk.try_upload("a.csv", bytes, json!({"options": {option: answer}})).await.unwrap();
    }
    // No answer serves for a later file.
    for (bytes, option) in
        [(&b"n;x\n2,500;b\n"[..], "decimal_mark"), (b"name\nNo\xEBl\n", "encoding")]
    {
        let asked = desk.try_upload("b.csv", bytes, json!({})).await.unwrap_err();
        assert_eq!(asked.field.as_deref(), Some(option));
    }
    assert_eq!(desk.items().await[0].deadline, local(4, 23, 59, 59));
    assert_eq!(
        desk.data().await[1..],
        [
            r#"{"n":1.250,"x":"a"}"#,
            r#"{"name":"Müller"}"#,
            r#"{"Column 1":"INV-1","Column 2":"10"}"#,
            r#"{"Column 1":"INV-2","Column 2":"20"}"#,
            "{}",
        ]
    );
}

#[tokio::test]
async fn roles_hold_for_the_file_that_they_were_given_for() {
    let desk = Desk::with(json!({})).await;
    let options =
        json!({"roles": {"order": "reference", "Secret": "leave_out", "Priority": "data"}});
    desk.try_upload("a.csv", "Order,Secret,Priority\nA,x,H\n", json!({"options": options}))
        .await
        .unwrap();
    desk.upload("Priority,Order,Secret,Reference\nLow,B,y,r\n").await;
    assert_eq!(desk.items().await[1].reference.as_deref(), Some("r"));
    assert_eq!(desk.data().await, [r#"{"Priority":"H"}"#, r#"{"Order":"B","Secret":"y"}"#]);
}

#[tokio::test]
async fn rows_that_may_be_misread_are_rejected_with_their_line() {
    for (text, added, line, words) in [
        ("Id,Amount\n1,500\n2,1,250\n", 1, 3, "3 fields, and the header names 2"),
        ("Id,Amount,Note\n1,500,\n2,1,250,\n", 1, 3, "4 fields, and the header names 3"),
        ("Name\nAda\nSmith, John\n", 1, 3, "2 fields, and the header names 1"),
        ("Name,Size\n\"Big\" Joe,1\nAda,2\n", 1, 2, "after its closing quote"),
        ("Priority,x\nHigh,a\nUrgent,b\n", 1, 3, "is not a priority"),
        ("Deadline,x\n25/03/55,a\n", 0, 2, "two-digit year"),
    ] {
        let reply = Desk::with(json!({})).await.upload(text).await;
        let [problem] = &problems(&reply)[..] else { panic!("{text}: {reply}") };
        assert!(
            reply["added"] == added
                && problem.starts_with(&line.to_string())
                && problem.contains(words),
            "{text}: {reply}"
        );
    }
    let desk = Desk::with(json!({})).await;
    let kept = desk
        .try_upload("a.csv", "Name,Amount\nTotal,1\n", json!({"options": {"keep_totals": true}}))
        .await;
    assert_eq!(kept.unwrap()["added"], 1);
}

#[tokio::test]
async fn excel_cells_read_as_their_values_or_not_at_all() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Name", "Value"]).unwrap();
    sheet.write_column(1, 0, ["noise", "id", "too long", "error", "flag"]).unwrap();
    sheet.write_column(1, 1, [0.1 + 0.2, 123_456_789_012.0, 1_234_567_890_123_456_789.0]).unwrap();
    sheet
        .write(4, 1, Formula::new("=1/0").set_result("#DIV/0!"))
        .unwrap()
        .write(5, 1, true)
        .unwrap();
    let desk = Desk::with(json!({})).await;
    let reply = desk.try_upload("a.xlsx", book.save_to_buffer().unwrap(), json!({})).await.unwrap();
    let problems = problems(&reply);
    assert!(problems[0].contains("more digits") && problems[1].contains("#DIV/0!"), "{problems:?}");
    assert_eq!(
        desk.data().await,
        [
            r#"{"Name":"noise","Value":"0.3"}"#,
            r#"{"Name":"id","Value":"123456789012"}"#,
            r#"{"Name":"flag","Value":"TRUE"}"#,
        ]
    );

    let uncomputed =
        desk.try_upload("b.xlsx", include_bytes!("files/uncomputed.xlsx"), json!({})).await;
    assert!(
        crate::support::problems(&uncomputed.unwrap())[0].contains("formula with no saved result")
    );
}

#[tokio::test]
async fn a_file_that_cannot_be_used_is_refused_whole_with_its_cause() {
    let desk = Desk::with(json!({})).await;
    let wide = format!("{0}\n{0}\n", "c,".repeat(1_001));
    let long = format!("Name\n{}", "a\n".repeat(2_000_001));
    let workbook = include_bytes!("files/invoices.xlsx");
    for (name, bytes, words) in [
        ("a.csv", &b""[..], "a.csv is empty"),
        ("a.csv", b"Name,Amount\n", "no rows below it"),
        ("a.csv", b"Name,Note\nAda,ok\nBo,\"open\nCy,ok\n", "quote that opens on line 3"),
        ("a.csv", b"N\0a\0m\0e\0", "line 1 is not UTF-8"),
        ("a.csv", wide.as_bytes(), "more than 1,000 columns"),
        ("a.csv", long.as_bytes(), "more than 2 million rows"),
        ("a.xlsx", &workbook[..workbook.len() / 2], "damaged"),
        ("a.xls", b"<html><table>", "web page"),
        ("a.json", b"[{\"a\": 1}, {", "not valid JSON"),
    ] {
        let error = desk.try_upload(name, bytes, json!({})).await.unwrap_err();
        assert!(error.message.contains(words), "{words}: {error}");
    }
    std::fs::File::create(desk.path("huge.csv")).unwrap().set_len((1 << 30) + 1).unwrap();
    let huge = desk.try_ask("upload", json!({"queue": "Q", "file": desk.path("huge.csv")})).await;
    assert_eq!(huge.unwrap_err().code, Code::TooLarge);
    assert_eq!(desk.ask("upload_list", json!({"queue": "Q"})).await, json!({"uploads": []}));
}

#[tokio::test]
async fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    // The uncompressed size in the archive's first directory entry.
    let mut bytes = include_bytes!("files/invoices.xlsx").to_vec();
    let entry = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(2_u32 << 30).to_le_bytes());
    let error =
        Desk::with(json!({})).await.try_upload("a.xlsx", bytes, json!({})).await.unwrap_err();
    assert_eq!(error.message, "Cannot read a.xlsx: it unpacks to more than 1 GB.");
}

async fn deadlines(name: &str, bytes: impl AsRef<[u8]>, options: Value) -> Result<String, String> {
    let desk = Desk::with(json!({})).await;
    let reply = desk.try_upload(name, bytes, json!({"options": options})).await;
    reply.map_err(|error| error.field.unwrap())?;
    let day = |time: Timestamp| time.utc().with_timezone(&Local).format("%Y-%m-%d").to_string();
    Ok(desk
        .items()
        .await
        .iter()
        .take(3)
        .filter_map(|item| item.deadline.map(day))
        .collect::<Vec<_>>()
        .join(" "))
}

#[tokio::test]
async fn dates_are_read_only_where_their_column_shows_how() {
    let one_slip = "03/04/2027\n".repeat(30) + "04/13/2027";
    for (dates, expected) in [
        ("22.02.27\n15.03.27", Ok("2027-02-22 2027-03-15")),
        ("22/02/27\n15/03/27", Ok("2027-02-22 2027-03-15")),
        ("2/22/27\n25-Mar-27", Ok("2027-02-22 2027-03-25")),
        ("03/04/2027\n04/13/2027", Ok("2027-03-04 2027-04-13")),
        ("10/11/12", Err("date_order")),
        ("27-02-22\n27-03-15", Err("date_order")),
        ("27.02.22\n27.03.15", Err("date_order")),
        (&one_slip, Err("date_order")),
    ] {
        let read = deadlines("a.csv", format!("Deadline\n{dates}\n"), json!({})).await;
        assert_eq!(read.as_deref().map_err(String::as_str), expected, "{dates}");
    }
    let year_first = json!({"date_order": {"*": "year_first"}});
    assert_eq!(deadlines("a.csv", "Deadline\n27-02-22\n", year_first).await.unwrap(), "2027-02-22");
}

#[tokio::test]
async fn date_cells_among_text_dates_may_have_been_swapped() {
    let book = workbook(&["Deadline", "d:2027-03-04", "25/04/2027", "d:2027-05-05"], &[]);
    let read = async |options| deadlines("a.xlsx", &book, options).await;
    assert_eq!(read(json!({})).await.unwrap_err(), "date_cells");
    assert_eq!(
        read(json!({"date_cells": {"*": "swapped"}})).await.unwrap(),
        "2027-04-03 2027-04-25 2027-05-05"
    );
    assert_eq!(
        read(json!({"date_cells": {"*": "as_shown"}})).await.unwrap(),
        "2027-03-04 2027-04-25 2027-05-05"
    );
}

#[tokio::test]
async fn a_code_or_a_second_currency_never_becomes_a_bare_number() {
    let desk =
        Desk::with(json!({"specific_schema": {"properties": {"n": {"type": "number"}}}})).await;
    let reply = desk.upload("n\n02134\n0\n0.5\n€5\n$5\n").await;
    let problems = problems(&reply);
    assert!(
        problems[0].contains("leading zero") && problems[1].contains("another currency"),
        "{problems:?}"
    );
    assert_eq!(desk.data().await, [r#"{"n":0}"#, r#"{"n":0.5}"#, r#"{"n":5}"#]);
}

#[tokio::test]
async fn a_column_without_a_heading_is_kept_however_far_down_its_first_value_is() {
    let rows = Vec::from_iter(
        (1..=99).map(|row| format!("R-{row}|5{}", if row == 99 { "||Taxi" } else { "" })),
    );
    let rows =
        Vec::from_iter(["Reference|Amount"].into_iter().chain(rows.iter().map(String::as_str)));
    let csv = rows.join("\n").replacen("Amount", "Amount||", 1).replace('|', ",") + "\n";
    for (name, bytes) in [("a.xlsx", workbook(&rows, &[])), ("a.csv", csv.into_bytes())] {
        let desk = Desk::with(json!({})).await;
        desk.try_upload(name, &bytes, json!({})).await.unwrap();
        assert_eq!(desk.data().await[98], r#"{"Amount":"5","Column 4":"Taxi"}"#, "{name}");
        let renamed = desk.preview(name, &bytes, json!({"renames": {"Column 4": "Kind"}})).await;
        assert_eq!(renamed["layout"]["columns"][2]["name"], "Kind");
        assert_eq!(desk.upload("Reference,Amount\nS-1,6\n").await["lacking"], json!([]));
    }
}

#[tokio::test]
async fn what_programs_write_for_nothing_is_blank_and_no_deadline_lies_centuries_back() {
    let schema =
        json!({"properties": {"n": {"type": "number"}, "d": {"type": "string", "format": "date"}}});
    let desk = Desk::with(json!({"specific_schema": schema})).await;
    let text = "Reference;n;d;Note;Deadline;Postpone\nA;-;0000-00-00;-;31.12.9999;-\nB; - €;00.00.0000;x;00.00.0000;\n\
                C;0;;x;01.01.1753;\nD;0;;x;25.03.0237;\nE;0;;x;;31.12.9999\n";
    let problems = problems(&desk.upload(text).await);
    assert!(
        problems[..2].iter().all(|it| it.contains("too long ago"))
            && problems[2].contains("never be worked"),
        "{problems:?}"
    );
    assert_eq!(desk.data().await, [r#"{"Note":"-"}"#, r#"{"Note":"x"}"#]);
    assert!(desk.items().await.iter().all(|item| item.deadline.or(item.postpone).is_none()));
}
