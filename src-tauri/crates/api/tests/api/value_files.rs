//! Numbers and dates in the cells of files, coming in and going out.

use rust_xlsxwriter::{Format, Workbook};
use serde_json::{Value, json};
use worktray_sheets::{Cell, Reading, Source};

use crate::support::*;
use crate::values::{GERMAN, schema};

/// The cells under a heading of the workbook that an operation writes. A number starts with n, and a date with d.
async fn written(desk: &Desk, operation: &str, request: Value, heading: &str) -> String {
    desk.ask(operation, merged(request, json!({"file": desk.path("out.xlsx")}))).await;
    let source = Source::open(&desk.path("out.xlsx")).unwrap();
    let (mut place, mut cells) = (None, Vec::new());
    let reading = Reading { sheet: source.sheets().unwrap().pop(), ..Reading::default() };
    let read = source.read(&reading, &mut |row| {
        match place.map(|place: usize| row.cells.get(place).unwrap_or(&Cell::Absent)) {
            None => place = row.cells.iter().position(|cell| cell.text() == heading),
            Some(Cell::Number(number)) => cells.push(format!("n{number}")),
            Some(Cell::Date(date)) => cells.push(format!("d{date}")),
            Some(other) => cells.push(other.text().to_owned()),
        }
        Ok(true)
    });
    read.unwrap();
    cells.join("|")
}

#[tokio::test]
async fn workbooks_have_number_and_date_cells_and_a_csv_file_can_have_a_decimal_comma() {
    let fields = json!({"Amount": {"type": "number"}, "Due": {"format": "date"}, "Account": {"type": "string"}});
    let desk = Desk::with(schema(fields)).await;
    desk.ask("queue_create", json!({"name": "Next"})).await;
    desk.change("Q", json!({"next_queue": "Next"})).await;
    let corrections = json!([{"line": 3, "column": "Amount", "value": "951,5"}]);
    desk.upload_with(GERMAN, json!({"corrections": corrections})).await.unwrap();
    desk.work("complete", json!({"output": {"Paid": "2027-05-01"}})).await;

    for (operation, request) in [
        ("export", json!({"filter": {"queue": "Q"}, "format": "xlsx"})),
        ("upload_results", json!({"id": 1})),
    ] {
        for (heading, expected) in [
            ("Amount", "n12500|n951.5|n1250.75"),
            ("Due", "d2027-04-03|d2027-03-25|"),
            ("Account", "4711.10|0042|1.250"),
            ("Worktray: Output.Paid", "d2027-05-01||"),
        ] {
            assert_eq!(
                written(&desk, operation, request.clone(), heading).await,
                expected,
                "{operation}"
            );
        }
    }
    desk.ask("add", json!({"queue": "Next", "data": {"Amount": "7.50", "Account": "2027-01-01"}}))
        .await;
    let later = json!({"filter": {"queue": "Next"}, "format": "xlsx"});
    assert_eq!(written(&desk, "export", later.clone(), "Amount").await, "n12500|n7.5");
    assert_eq!(written(&desk, "export", later, "Account").await, "4711.10|2027-01-01");

    let columns = json!([{"field": "Amount"}, {"field": "Account"}]);
    let request = json!({"filter": {"queue": "Q"}, "columns": columns, "format": "csv", "separator": "semicolon"});
    desk.ask(
        "export",
        merged(request, json!({"decimal_mark": "comma", "file": desk.path("out.csv")})),
    )
    .await;
    let text = std::fs::read_to_string(desk.path("out.csv")).unwrap();
    assert!(text.ends_with("12500;4711.10\r\n951,5;0042\r\n1250,75;1.250\r\n"), "{text}");
}

#[tokio::test]
async fn a_correction_among_number_cells_is_one_in_the_result_sheet() {
    let desk = Desk::with(json!({})).await;
    let file = workbook(&["Reference|Sum|Due", "A|5|d:2027-03-25", "B|7.5|d:2027-03-26"], &[]);
    let corrections = json!([{"line": 2, "column": "Sum", "value": "6.25"}, {"line": 2, "column": "Due", "value": "2027-03-24"}]);
    desk.try_upload("in.xlsx", file, json!({"options": {"corrections": corrections}}))
        .await
        .unwrap();
    assert_eq!(written(&desk, "upload_results", json!({"id": 1}), "Sum").await, "n6.25|n7.5");
    assert_eq!(
        written(&desk, "upload_results", json!({"id": 1}), "Due").await,
        "d2027-03-24|d2027-03-26"
    );
}

#[tokio::test]
async fn a_formulas_noise_is_dropped_and_real_decimals_stay() {
    let cases = [
        (70_000.1 - 65_000.1, "#,##0.00", "5000"),
        (1_000.1 - 1_000.0, "#,##0.00", "0.1"),
        (1_000_000.1 - 1_000_000.0, "General", "0.1"),
        (900_000_000.1 - 900_000_000.0, "0.00", "0.1"),
        (0.1 + 0.2 - 0.3, "0.00", "0"),
        (1_000.125 - 1_000.1, "0%", "0.025"),
        (39.627, "0.00", "39.627"),
        (5_000.000_000_1, "0.00", "5000.0000001"),
        (1.0 / 3.0, "0.00", "0.333333333333333"),
        (1e-9 / 3.0, "General", "0.000000000333333333333333"),
        (1_000.1 - 1_000.0, "0.000000000000000", "0.100000000000023"),
    ];
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Reference", "Open"]).unwrap();
    for (row, (value, format, _)) in (1..).zip(cases) {
        sheet.write(row, 0, format!("R-{row}")).unwrap();
        sheet.write_with_format(row, 1, value, &Format::new().set_num_format(format)).unwrap();
    }
    let desk = Desk::with(json!({})).await;
    desk.try_upload("in.xlsx", book.save_to_buffer().unwrap(), json!({})).await.unwrap();
    assert_eq!(desk.data().await, cases.map(|(_, _, stored)| format!(r#"{{"Open":"{stored}"}}"#)));
}
