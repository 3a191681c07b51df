//! Each line of a file is an item, rejected, left out, or asked about.

use serde_json::{Value, json};

use crate::support::*;

fn lines(listed: &Value) -> Vec<u64> {
    listed.as_array().unwrap().iter().map(|row| row["line"].as_u64().unwrap()).collect()
}

/// In these files, `/` ends a line.
async fn previewed(desk: &Desk, text: &str) -> Value {
    desk.preview("a.csv", text.replace(" / ", "\n") + "\n", json!({})).await
}

#[tokio::test]
async fn what_can_be_proved_to_be_no_case_is_left_out_and_listed() {
    let desk = Desk::with(json!({})).await;
    for (text, left_out) in [
        (
            "Reference,Payee,Amount,Currency / P-1,Alder,100.00,EUR / P-2,Birch,250.00,EUR / Total,,350.00,EUR",
            &[4][..],
        ),
        ("Reference,Payee,Amount / P-1,Alder,100 / P-2,Birch,250 / Yhteensä,,350", &[4]),
        ("Reference,Payee,Amount / P-1,Alder,100 / P-2,Birch,250 / ,Yhteensä,350", &[4]),
        ("Reference,Amount / P-1,100 / P-2,250 / 合計,350", &[4]),
        ("Invoice;Amount / 1001;1.250,50 / 1002;80,00- / Summe;1.170,50", &[4]),
        ("Reference,Amount / P-1,10 CHF / P-2,25 CHF / Total,35 CHF", &[4]),
        ("Reference,Amount / P-1,10 / P-2,-10 / Total,0", &[4]),
        ("Name,Amount / Ada,1 / Total:,1", &[3]),
        (
            "Reference,Day,Payee,Amount / P-1,2027-01-01,Alder,100 / P-2,2027-01-02,Birch,250 / Total,2027-01-05,,350",
            &[4],
        ),
        ("Name,Amount / Ada,1.5 / Bo,2 / ,3.50", &[4]),
        ("Name,Town,Amount / Ada,Gent,10.37 / Bo,Oslo,22.15 / Yhteensä,,32.52", &[4]),
        (
            "Vendor,Invoice,Amount / Alder,A-1,100 / Alder,A-2,250 / Alder Kokku,,350 / Birch,B-1,40 / Birch Kokku,,40 / Üldkokkuvõte,,390",
            &[4, 6, 7],
        ),
        (
            "Material,Batch,Weight / M-20,B003,25 / M-20,,25 / M-10,B001,40 / M-10,B002,60 / M-10,,100 / ,,125",
            &[3, 6, 7],
        ),
        (
            "Reference,Customer,Amount / S-1,Noor,20 / S-2,Vik,35 /  / Printed by J. Moss on 2027-01-05 / Page 1 of 1",
            &[5, 6],
        ),
        ("Name,Amount / Ada,1 / Name,Amount / Bo,5", &[3]),
        ("Reference,Vendor,Amount / A-1,Alder,10 / A-2,Birch,22 / TOTAL-2027,,32", &[4]),
        (
            "Account,Invoice,Amount / K1,A-1,10 / K1,A-2,22 / K1-Total,,32 / K2,A-3,5 / K2-Total,,5",
            &[4, 6],
        ),
        // The total shows that Cy is a sum.
        (
            "Name,Note,Amount / Ada,x,49.99 / Bo,y,49.99 / Cy,,99.98 / Di,z,1 / Total,,100.98",
            &[4, 6],
        ),
        ("Open invoices,,,Page 1 / Invoice,Customer,Town,Amount / I-1,Noor,Gent,20", &[1]),
        (
            "Prepared by,Anna,Department,Finance / Reference,Customer,Town,Amount / I-1,Noor,Gent,20",
            &[1],
        ),
        (
            "Reference,RUN-7,, / Invoice,Customer,Town,Amount / I-1,Noor,Gent,20 / I-2,Vik,Oslo,21",
            &[1],
        ),
        ("Date,2027-01-05,Run,7 / Reference,Customer,Town,Amount / I-1,Noor,Gent,20", &[1]),
    ] {
        let preview = previewed(&desk, text).await;
        assert_eq!(
            (&preview["questions"], &preview["wrong"], &lines(&preview["left_out_lines"])[..]),
            (&json!([]), &json!(0), left_out),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_clean_file_raises_no_question_and_loses_no_row() {
    let desk = Desk::with(json!({})).await;
    for text in [
        "Name,Amount / Ada,1 / Bo,2 / Cy,3",
        "Reference,Note,Amount / A-1,x,10.25 / A-2,y,20.50 / A-3,,30.75",
        "Reference,Due,Amount / A,2027-01-01,10 / B,2027-01-02,20 / C,,30",
        "Id,Name,Due / 1,Ada,2027-01-01 / 2,Bo,2027-01-02 / 3,Cy,",
        "Name,Note,Amount / Ada,x,25 / Bo,,25 / Cy,z,50",
        "Name,Email / Ada,a@example.org / Bo,",
        "Supplier,Invoice,Amount / Shell,I-1,10 / Esso,I-2,20 / Total,I-3,30",
        "Supplier,Amount / Shell,10 / Total Office Supplies,45",
        "Reference,Name,Town,Phone,Note / A-1,Ada,Gent,17,x / A-2,Bo,,, / A-3,Cy,Oslo,18,y",
        "Id,Name,Street,Town / K-6,Ash,Mill Lane,Hull / K-7,Birch,High St / K-9,Oak,Quay,York",
        "Id,Name,Street,Town / K-1,Ash,Quay,Hull / K-2,Elm,Quay / K-3,Oak / K-4,Fir,Quay / K-5,Yew / K-6,Box,Quay / K-7,Bay",
        "Employee,Text,Amount / Ann,Advance,500.00 / Ann,Lump sum,500.00 / Bo,Fee,7.00",
        "Day,Payee,Amount / 2027-01-04,Shell,50.10 / 2027-01-05,Total,61.20 / 2027-01-06,Esso,9.00",
        "Name,Current,Overdue,All / Ash,100.00,,100.00 / Elm,,100.00,100.00 / Oak,,200.00,200.00 / Fir,50.00,25.00,75.00",
        "Name,Amount / Ash,25.00 / Elm,25.00 / Oak,25.00 / Fir,25.00 / Yew,100.00 / Box,5.00",
        ",Item,Due / ,1,2027-03-01 / ,2,2027-03-02 / ,3,open / ,4,2027-03-05",
        "Id / 1 / 2 / 3",
        "Name,Mon,Tue / Ada,Mon,Tue / Bo,,Tue",
        "Reference,Amount / SUM-1,10 / SUM-2,20 / SUM-3,30",
        "Reference,Amount / A-1,10 /  / A-2,20 /  / A-3,5",
        "Reference,Name,Amount / A-1,Ada,10 / ,Bo,25",
        "Name,Town / Ada,Gent / Bo,Oslo / Cy,Rome",
        "Name,Amount / Ada, / Bo,5 / Cy,6",
        "Kind,Text,Amount,Cheque / DEBIT,Garage,-62.10,, / CREDIT,Refund,18.00,,",
        "Name,Amount,Note / Ada,100.50,x / Bo,1, / Bo,1,",
        "Name,Count,Note / Ada,1,x / Bo,1,y / Cy,1,z / Di,3,",
        "Firm,Street / Birch,Mill Lane / Birch,3 Quay / Cedar,12 High St / Alder,3 Quay",
        "Name,Town,Count / Ada,Gent,n/a / Bo,Oslo,14 / Cy,Rome,250",
        "Day,Name,Note,Amount / 2027-01-01,Ada,x,10 / 2027-01-02,Bo,y,20 / 2027-01-03,Cy,,30",
        "Field,Value / Colour,7 / Size,12 / Priority,High",
    ] {
        let preview = previewed(&desk, text).await;
        let rows = text.split(" / ").filter(|line| !line.is_empty()).count() - 1;
        assert_eq!((&preview["questions"], &preview["new"]), (&json!([]), &json!(rows)), "{text}");
    }
}

#[tokio::test]
async fn what_cannot_be_proved_is_asked() {
    let desk = Desk::with(json!({})).await;
    for (text, topic, doubted) in [
        (
            "Reference,Payee,Amount / P-1,Alder,100 / P-2,Birch,250 / Total,,351",
            "doubtful_rows",
            &[4][..],
        ),
        (
            "Reference,Payee,Amount / P-1,Alder,100 / P-2,Birch,250 / Yhteensä,,351",
            "doubtful_rows",
            &[4],
        ),
        ("Reference,Payee,Amount / P-1,Alder,100 / P-2,Birch,250 / ,,351", "doubtful_rows", &[4]),
        ("Name,Amount / Ada,10.37 / Bo,22.15 / To pay,32.52", "doubtful_rows", &[4]),
        (
            "Reference,Payee,Amount / P-1,Alder,100 / P-2,Birch,250 / End of report,,",
            "doubtful_rows",
            &[4],
        ),
        (
            "Reference,Payee,Amount / P-1,Alder,100 / P-2,Birch,250 /  / P-3,,",
            "doubtful_rows",
            &[5],
        ),
        (
            "Reference,Payee,Amount / P-1,Alder,100 / Northern region,, / P-2,Birch,250",
            "doubtful_rows",
            &[3],
        ),
        ("Open items / Firm,Town / Alder,Gent / Birch,Oslo", "header_row", &[]),
        ("Reference,Amount / XBLNR,WRBTR / W-1,12 / W-2,98 / W-3,1", "doubtful_rows", &[2]),
        (
            "Prepared by,Anna,Department,Finance / Invoice,Customer,Town,Amount / I-1,Noor,Gent,20",
            "header_row",
            &[],
        ),
        (
            "Bank: Northgate,Branch: Quay Street /  / Payee,Town / Alder,Gent / Birch,Oslo",
            "header_row",
            &[],
        ),
    ] {
        let preview = previewed(&desk, text).await;
        let topics: Vec<_> =
            preview["questions"].as_array().unwrap().iter().map(|it| &it["topic"]).collect();
        assert_eq!(
            (topics, &lines(&preview["left_out_lines"])[..]),
            (vec![&json!(topic)], doubted),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_row_that_may_be_a_case_or_a_sum_or_a_footer_is_asked_about() {
    let desk = Desk::with(json!({})).await;
    for (text, doubted) in [
        ("Name,Note,Amount / Ada,x,49.99 / Bo,y,49.99 / Cy,,99.98 / Di,z,13.10", &[4][..]),
        ("Name,Note,Amount / Ada,x,49.99 / Bo,y,49.99 / Cy,,99.98 / Di,,", &[4, 5]),
        (
            "Invoice,Text,Centre,Amount / I-1,Paper,K1,120.50 / I-1,Toner,K2,80.25 / I-1,Freight,,200.75 / I-2,Desk,K1,99",
            &[4],
        ),
        (
            "Supplier,Order,Amount / Shell,P-1,100 / Total Energies,,100 / BP,P-3,55 / Esso,P-4,51",
            &[3],
        ),
        ("Reference,Vendor,Amount / A-1,Alder,10 / A-2,Birch,22 / 2,Total,32", &[4]),
        (
            "Reference,Date,Vendor,Amount / A-1,2027-01-03,Alder,10 / A-2,2027-01-04,Birch,22 / ,2027-01-31,Total,33",
            &[4],
        ),
        (
            "Reference,Date,Vendor,Amount / A-1,2027-01-03,Alder,10 / A-2,2027-01-04,Birch,22 / ,2027-01-31,Yhteensä,32",
            &[4],
        ),
        (
            "Reference,Vendor,Amount / A-1,Alder,100 / A-2,Birch,200.50 / ,Net,300.50 / ,VAT 20%,60.10 / ,Gross,360.60",
            &[4, 5, 6],
        ),
        ("Name,Amount / Ada,10 / Bo,22 / Total,32 / Tax,6", &[5]),
        (
            "Reference,Vendor,Amount / A-1,Alder,10 / A-2,Birch,22 /  / 31.12.2026,Seite 1,ANNA",
            &[5],
        ),
        (
            "Firm,Contact,Phone,Note / Alder,Ann,0123,x / Birch,Bob,0124,y /  / Cedar and Sons Ltd,Carl,,",
            &[5],
        ),
        ("Name,Amount / Ada,10.37 / Bo,22.15 / Cy,32.52 / Total,65.04", &[4]),
        ("Name,Amount,Town,Note / Ada,1,Gent,x / Bo,5,Oslo,y /  / Printed on,2027-01-05", &[5]),
        ("Customer,Town,Amount / Noor,Gent,20 / Vik,Oslo,35 / ,,55 / Confidential,,", &[5]),
        (
            "Date,Invoice,Vendor,Amount / 2027-01-03,A-1,Alder,10 / 2027-01-04,A-2,Birch,22 / 2027-01-31,,Total,32",
            &[4],
        ),
        (
            "Reference,Date,Vendor,Amount / A-1,2027-01-03,Alder,10 / A-2,2027-01-04,Birch,22 / ,2027-01-31,Total,32",
            &[4],
        ),
        ("Name,Note,Amount / Ada,x,49.99 / Bo,y,49.99 / Cy,,99.98 / Di,z,1 / Total,,200.96", &[4]),
        ("Supplier,Amount,Share / Ash,12.50,24% / Elm,25.25,76% / Total,37.75,100%", &[4]),
        (
            "Invoice,Supplier,Amount / B-1,Elm,40.00 / B-2,Elm,40.00 / none,Elm,80.00 / B-4,Ash,5.00",
            &[4],
        ),
        (
            "Invoice,Supplier,Due,Amount,Note / B-1,Ash,2027-03-01,10.50,ok / B-2,Elm,2027-03-02,99.00,ok /  / none,Oak,,,",
            &[5],
        ),
        (
            ",Day,Kind,Amount / Ash,,, / ,2027-03-25,Bill,10.00 / ,2027-03-26,Bill,25.50 / Total for Ash,,,35.50 / Elm,,, / ,2027-03-27,Bill,7.00 / Total for Elm,,,7.00 / TOTAL,,,42.50",
            &[2, 6],
        ),
        ("Reference,Name,Town,Note / A-1,Ada,Gent,x / A-2,,,", &[3]),
        ("Name,Due,Late / Ash,10.50,1 / Elm,20,7 / Total,30.50,8 / Share,79%,21%", &[5]),
        ("Day,Payee,Amount / 2027-01-13,Shell,60.00 / 2027-01-13,Total,60.00", &[3]),
        ("Invoice,Name,Amount / I-1,Ash,10.10 / I-2,Elm,5.25 /  / I-3 Birch Ltd 30.00", &[5]),
        ("Id,Name,Memo,Amount / K-6,Ash,x,5.00 / K-7,Birch,invoices / INV-22,12.00", &[3, 4]),
        (
            "Name,Street,Town,Land,Amount / Ash,Quay,Hull,UK,5.00 / Elm,High St / Unit 3,Leeds,UK,12.00 / Oak,Quay,York,UK,6.00",
            &[3, 4],
        ),
        (
            "Invoice,Name,Day,Amount / V-100,Alder Ltd,, / I-1,Ash,2027-01-04,5.00 / I-2,Elm,2027-01-05,6.00",
            &[2],
        ),
        ("No,Name,Amount / 1,Ash,100.10 / 2,Elm,80.25 / 3,Total,180.35", &[4]),
        (
            "Day,Id,Text,Balance / ,,Opening balance,1000.00 / 2027-01-04,I-1,Rent,900.00 / 2027-01-05,I-2,Fee,850.00",
            &[2],
        ),
        (
            "Invoice,Name,Net,Tax / I-1,Ash,10,2 / I-2,Ash,20,4 / Credit note,Name,Tax,Net / C-1,Elm,6,30",
            &[4],
        ),
        ("Reference,Amount, / A-1,500, / A-2,1,250 / A-3,70,", &[3]),
        ("Reference,Name,Amount, / A-1,Ada,5, / A-2,Smith, John,6 / A-3,Cy,7,", &[3]),
        ("Name,Amount / Ada,100 / Bo,250 / Subtotal,350 / VAT,70 / Total,420", &[5]),
        ("Invoice,Net / B-1,10.00 / B-2,20.00 / Credit note,Refund / C-1,5.00", &[4]),
        (
            "Id,Name,Street,Town / K-6,Ash,Mill Lane,Hull / K-7,Birch,12 High St / Unit 3,Leeds / K-8,Elm,Quay,York",
            &[3, 4],
        ),
        (
            "Id,Name,Street,Town / K-6,Ash,Mill Lane,Hull / K-7,Birch,12 High St, / Unit 3,Leeds,, / K-8,Elm,Quay,York",
            &[3, 4],
        ),
        (
            "Id,Name,Street,Town / K-6,Ash,Mill Lane,Hull / K-7,Birch,12 High St / Unit 3 / Rear,Leeds",
            &[3, 4, 5],
        ),
        ("Id,Supplier,Qty / B-1,Ash,3 / B-2,\",4 / B-3,\",5 / B-4,Elm,6", &[3]),
    ] {
        let preview = previewed(&desk, text).await;
        assert_eq!(
            (&preview["questions"][0]["topic"], &lines(&preview["left_out_lines"])[..]),
            (&json!("doubtful_rows"), doubted),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_merged_amount_is_asked_about_and_a_merged_code_is_not() {
    let desk = Desk::with(json!({})).await;
    for (merged, doubted) in [(0, &[][..]), (2, &[3])] {
        let mut book = rust_xlsxwriter::Workbook::new();
        let sheet = book.add_worksheet();
        sheet.merge_range(1, merged, 2, merged, "", &Default::default()).unwrap();
        sheet.write_row(0, 0, ["Order", "Item", "Amount"]).unwrap();
        sheet.write_column(1, 1, ["Pen", "Ink", "Desk"]).unwrap();
        sheet.write_column(1, 0, [1001, 1005, 1009]).unwrap();
        sheet.write_column(1, 2, [100.5, 3.0, 7.0]).unwrap();
        let preview = desk.preview("a.xlsx", book.save_to_buffer().unwrap(), json!({})).await;
        assert_eq!(lines(&preview["left_out_lines"]), doubted);
        assert_eq!(preview["questions"].as_array().unwrap().len(), doubted.len());
    }
}

#[tokio::test]
async fn hidden_rows_are_added_only_on_request_and_the_record_lists_every_line() {
    let rows =
        ["Payments", "Reference|Amount", "R-1|120", "R-2|9800", "R-3|45", "R-4|700", "Total|165"];
    let book = workbook(&rows, &[4, 6]);
    for (options, references, left_out) in [
        (json!({"doubtful_rows": "leave_out"}), &["R-1", "R-3"][..], &[1, 4, 6, 7][..]),
        (
            json!({"doubtful_rows": "leave_out", "add_lines": [6]}),
            &["R-1", "R-3", "R-4"],
            &[1, 4, 7],
        ),
        (json!({"doubtful_rows": "add"}), &["R-1", "R-2", "R-3", "R-4"], &[1, 7]),
    ] {
        let desk = Desk::with(json!({})).await;
        assert_eq!(asked(desk.try_upload("a.xlsx", &book, json!({})).await), "doubtful_rows");
        let id = desk.try_upload("a.xlsx", &book, json!({"options": options})).await.unwrap()["id"]
            .clone();
        assert_eq!(desk.references().await, references);
        let record = desk.ask("upload_get", json!({"id": id})).await;
        assert_eq!(
            (&record["rejected"], &lines(&record["left_out_lines"])[..]),
            (&json!(0), left_out)
        );
        assert!(
            desk.handed_back("upload_results", &id).await.contains("Total,165,Left out,It adds up")
        );
    }
}

#[tokio::test]
async fn a_header_of_two_rows_names_its_columns_with_both() {
    for below_reference in ["", "Reference"] {
        let desk = Desk::with(json!({})).await;
        let text = format!(
            "Reference,Customer,,Amount,\n{below_reference},Name,Town,Net,Tax\nC-1,Noor,Gent,100,21\n"
        );
        desk.upload(&text).await;
        assert_eq!(
            desk.data().await,
            [
                r#"{"Customer Name":"Noor","Customer Town":"Gent","Amount Net":"100","Amount Tax":"21"}"#
            ]
        );
    }
}

#[tokio::test]
async fn the_rows_below_a_second_header_are_read_by_its_names() {
    let desk = Desk::with(json!({})).await;
    let text = "Invoice,Net,Tax\nB-1,10,1\nInvoice,Tax,Net\nB-2,2,20\nInvoice,Net,Fee\nB-3,30,3\nB-4,40,\nInvoice,Net,Tax\nB-5,50,5\n";
    assert_eq!(asked(desk.upload_with(text, json!({})).await), "doubtful_rows");
    let reply = desk.upload_with(text, json!({"doubtful_rows": "leave_out"})).await.unwrap();
    assert_eq!(
        problems(&reply),
        ["6 -: It has a value under a heading that the first header lacks."]
    );
    assert_eq!(
        desk.data().await,
        [("B-1", 10, "1"), ("B-2", 20, "2"), ("B-4", 40, ""), ("B-5", 50, "5")].map(
            |(invoice, net, tax)| format!(
                r#"{{"Invoice":"{invoice}","Net":"{net}","Tax":"{tax}"}}"#
            )
        )
    );
}

#[tokio::test]
async fn a_totals_row_that_the_workbook_declares_is_left_out() {
    use rust_xlsxwriter::{Table, TableColumn, Workbook};
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    let columns = ["Name", "Days"].map(|name| TableColumn::new().set_header(name));
    sheet.add_table(0, 0, 3, 1, &Table::new().set_columns(&columns).set_total_row(true)).unwrap();
    sheet
        .write_column(1, 0, ["Ash", "Elm", "Average"])
        .unwrap()
        .write_column(1, 1, [3, 5, 4])
        .unwrap();
    let preview = Desk::with(json!({}))
        .await
        .preview("a.xlsx", book.save_to_buffer().unwrap(), json!({}))
        .await;
    assert_eq!((&preview["new"], lines(&preview["left_out_lines"])), (&json!(2), vec![4]));
}

#[tokio::test]
async fn a_file_that_ends_inside_a_row_is_asked_about() {
    let text = "Reference,Amount,Currency,Account\nW-1,1250.00,EUR,00417\nW-2,98";
    let preview = Desk::with(json!({})).await.preview("a.csv", text, json!({})).await;
    assert_eq!(preview["left_out_lines"][0]["reason"], "It is cut short at the end of the file.");
}

#[tokio::test]
async fn lines_in_one_column_that_cannot_be_split_are_asked_about() {
    let desk = Desk::with(json!({})).await;
    let book = workbook(&["Export", "Id;Name;Amount", "A-1;Ash;3", "A-2;Elm;4"], &[]);
    assert_eq!(asked(desk.try_upload("a.xlsx", book, json!({})).await), "header_row");
    let book = workbook(&["Address", "Mill Lane, Hull, UK", "Quay, York, UK"], &[]);
    assert_eq!(desk.try_upload("a.xlsx", book, json!({})).await.unwrap()["added"], 2);
}
