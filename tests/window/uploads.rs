use calamine::{Reader, Xlsx};
use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;

use super::desks::{lose_the_answer, mend};
use super::driver::Window;
use crate::support::*;

#[test]
fn a_workbook_goes_through_the_preview_and_comes_back_with_results() {
    let home = Home::with(json!({}));
    home.api("add", json!({"queue": "Q", "reference": "by hand", "priority": "low"}));
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Read me").unwrap();
    let sheet = book.add_worksheet().set_name("Orders").unwrap();
    sheet
        .write(0, 0, "Orders of the day")
        .unwrap()
        .write_row(2, 0, ["Order", "Due", "Account", "Amount"])
        .unwrap();
    sheet
        .write_column(3, 0, ["PO-7", "PO-8", "Total"])
        .unwrap()
        .write_column(3, 1, ["03/04/2027", "05/04/2027"])
        .unwrap();
    sheet
        .write_column_with_format(3, 2, [417, 21], &Format::new().set_num_format("00000"))
        .unwrap();
    sheet.write_column(3, 3, [560.55, 80.0, 640.55]).unwrap();
    let file = home.file("orders.xlsx", book.save_to_buffer().unwrap());

    let window = Window::open(&home);
    window
        .click("More actions: Q")
        .click("Edit")
        .click("More actions: Specific data schema")
        .click("Draft from a sheet…");
    window
        .pick("Choose a spreadsheet", &file)
        .click("Orders")
        .sees_column("Field", &["Order", "Due", "Account", "Amount"])
        .look("schema-draft")
        .click("Continue")
        .click("Remove: Order")
        .click("Remove: Due")
        .look("schema-editor");
    window
        .click("Use these fields")
        .sees("1 of 1 waiting item would not fit")
        .look("schema-fit")
        .click("Save")
        .sees("Saved");

    window
        .click("View: Q")
        .click("Upload Items")
        .click("Choose file…")
        .pick("Choose a spreadsheet", &file);
    window
        .sees("several sheets")
        .click("Orders")
        .choose("Order becomes", "Reference")
        .choose("Due becomes", "Deadline");
    window
        .sees("03/04/2027 on line 4 can be read in two ways")
        .look("upload-question")
        .click("Day first (25/03)");
    window
        .sees("2 rows: 2 new, 0 already here, 0 wrong; 2 other lines left out")
        .sees("640.55. Line 6 says the same.")
        .sees_in("[role=dialog] td[data-column=Account]", &["00417", "00021"]);
    window
        .sees_column("Due", &["3 Apr 2027, 23:59:59", "5 Apr 2027, 23:59:59"])
        .look("upload-workbook");
    assert_eq!(home.queue()["remaining"], 1);
    window.click("Save these answers as a layout").fill("Name of the layout", "Orders desk");
    window.click("Upload 2 items").sees("Left out 2 lines").look("upload-done").click("Done");
    assert_eq!(home.items()[1]["data"], json!({"Account": "00417", "Amount": 560.55}));

    let lease = &home.api("claim", json!({"queue": "Q"}))["lease"];
    home.api("complete", json!({"lease": lease, "output": {"Posting": "P-1"}}));
    window
        .click("Uploads")
        .sees_column("Successful", &["1"])
        .click("More actions: orders.xlsx")
        .look("uploads");
    window
        .click("Save result sheet (xlsx)…")
        .saves("Save result sheet", &home.path("results.xlsx"));
    let mut results: Xlsx<_> = calamine::open_workbook(home.path("results.xlsx")).unwrap();
    let rows = results.worksheet_range("Sheet1").unwrap();
    let picked: Vec<_> =
        rows.rows().skip(1).map(|row| [0, 2, 4, 9].map(|column| row[column].to_string())).collect();
    assert_eq!(
        picked,
        [
            ["PO-7", "00417", "Successful", "P-1"],
            ["PO-8", "00021", "New", ""],
            ["Total", "", "Left out", ""]
        ]
    );

    window
        .click("Upload Items")
        .click("Choose file…")
        .pick("Choose a spreadsheet", &file)
        .sees("several sheets")
        .look("upload-layout-offered")
        .click("Use Orders desk")
        .sees("worked twice");
    assert_eq!(window.value("Order becomes"), "reference");
    window
        .look("upload-again")
        .click("Cancel")
        .click("More actions: orders.xlsx")
        .click("Withdraw")
        .click("Withdraw");
    window.sees("Deleted 1 waiting item. 1 case stays").look("upload-withdrawn");
}

#[test]
fn files_are_dropped_and_rows_are_pasted_into_the_same_preview() {
    let home = Home::with(json!({}));
    let window = Window::open(&home);
    window.click("Q").sees("No items yet");
    window.drop_file(&home.file("wrong.csv", "Reference\nA\n")).sees("1 row: 1 new");
    window.drop_file(&home.file("März & April.csv", "Reference\nB\nC\n")).sees("März & April.csv");
    window.sees_in(".mantine-Modal-title", &["Upload Items to Q"]).click("Upload 2 items");
    window.sees_column("Reference", &["B", "C"]).click("Done");

    let dropped = if window.in_browser() { 2 } else { 0 };
    window.paste("Alder\tLeeds\r\nBirch\tYork\r\n").sees("copied without their header");
    window.look("paste-header").click("There is no header").sees("2 rows: 2 new").click("Cancel");
    until("the pasted rows are gone", || home.names("data/transfers").len() == dropped);
    window.click("Upload Items").sees("or paste rows").look("upload-empty");
    window.paste("Alder\r\n").sees("There were no rows to paste").look("paste-no-rows");
    window.paste("Reference\tAmount\tTown\r\nD\t5.50\t\"Köln,\nSüd\"").sees("1 row: 1 new");
    window.click("Save these answers as a layout").fill("Name of the layout", "Mail").look("paste");
    window.click("Upload 1 item").sees("Added 1 item");
    until("the pasted rows are gone", || home.names("data/transfers").len() == dropped);
    assert_eq!(home.items()[2]["data"], json!({"Amount": "5.50", "Town": "Köln,\nSüd"}));

    // The sender renames one column and drops another.
    window.click("Done").paste("Reference\tBetrag\nE\t7.25\n").sees("This file lacks columns");
    window
        .look("upload-lacking")
        .choose("Layout", "Mail")
        .sees("The file does not have it")
        .look("upload-layout-differs");
    window.click("It is now Betrag");
    until("that is answered", || !window.shows("It is now Betrag"));
    window.click("The file does not have it");
    window.sees("This file lacks a column").click("Save these answers in the layout Mail");
    window.look("upload-layout-again").click("Upload 1 item").sees("Added 1 item");
    window.sees("This file lacks a column").look("upload-done-lacking");
}

#[test]
fn a_daily_file_is_put_right_in_the_preview() {
    let schema = json!({"required": ["Amount"], "properties": {"Amount": {"type": "number"}}});
    let home = Home::with(json!({"unique_reference": true, "specific_schema": schema}));
    home.api("add", json!({"queue": "Q", "reference": "Alder/7", "data": {"Amount": 1}}));
    let lease = &home.api("claim", json!({"queue": "Q"}))["lease"];
    home.api("fail", json!({"lease": lease, "exception": "business", "reason": "Wrong amount"}));
    let text =
        "Supplier,Invoice,Betrag\nAlder,7,10.50\nBirch,7,2Ö\nCedar,8,5\nDale,9,4\nTotal,,39.50\n";
    let file = home.file("daily.csv", text);

    let window = Window::open(&home);
    window
        .click("Q")
        .click("Upload Items")
        .click("Choose file…")
        .pick("Choose a spreadsheet", &file);
    window.sees("adds up to 19.50, not 39.50").look("upload-in-doubt").click("Leave out");
    window.click("Store it as Amount").sees("Betrag → Amount");
    window.click("Use Supplier as the reference").sees("The rows in doubt are left out");
    window
        .sees_column("Supplier", &["Alder", "Cedar", "Dale"])
        .choose("Invoice becomes", "Add to reference");
    window.sees("That item Failed on").look("upload-problems").click("Correct: line 3");
    window
        .look("upload-correct")
        .fill("Betrag", "20")
        .click("Correct")
        .sees("Line 6 says the same");
    if window.in_browser() {
        lose_the_answer(&window, "upload_preview");
    }
    window.choose("Encoding", "Western European (Windows)");
    if window.in_browser() {
        window.sees("Your answers and corrections are kept").look("upload-no-connection");
        mend(window.click("Try again"));
        // Any news from the store shows the page that the connection is back.
        home.api("queue_create", json!({"name": "News"}));
    }
    window.sees_column("From", &["2Ã–"]);
    window.click("Correct and resubmit 1 failed item with this file's data").sees("1 to resubmit");

    // A browser has sent a copy, which nobody can change.
    if window.in_browser() {
        window.click("Upload 4 items").sees("Added 3 items. Corrected and resubmitted 1 item.");
        return;
    }
    // The file is saved again, so its lines may have moved from under the correction.
    home.file("daily.csv", text.replace("Dale,9", "Dale,10"));
    window.look("upload-corrected").click("Upload 4 items").sees("The file has changed");
    window.sees("Line 3, Betrag: \"2Ã–\" to \"20\"").look("upload-changed");
    assert_eq!(home.items().len(), 1);
    window.click("Leave out").click("Correct: line 3").fill("Betrag", "20").click("Correct");
    window
        .sees("Line 6 says the same")
        .click("Correct and resubmit 1 failed item with this file's data");
    window.click("Upload 4 items").sees("Added 3 items. Corrected and resubmitted 1 item.");
    assert_eq!(home.column("/reference"), ["Alder/7", "Alder/7", "Birch/7", "Cedar/8", "Dale/10"]);
    assert_eq!(home.column("/data/Amount"), [json!(1), json!(10.5), json!(20), json!(5), json!(4)]);
}

also_in_a_browser!(
    a_workbook_goes_through_the_preview_and_comes_back_with_results,
    files_are_dropped_and_rows_are_pasted_into_the_same_preview,
    a_daily_file_is_put_right_in_the_preview
);
