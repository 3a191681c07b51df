//! Saved answers for one sender's files.

use serde_json::{Value, json};

use crate::support::*;

async fn desk_with_layout(name: &str, first: impl AsRef<[u8]>, options: Value) -> Desk {
    let schema = json!({"properties": {"Amount": {"type": "number"}, "Fee": {"type": "number"}}});
    let desk = Desk::with(json!({"specific_schema": schema})).await;
    desk.try_upload(name, first, json!({"options": options, "save_layout": "Lindner"}))
        .await
        .unwrap();
    desk
}

fn with_layout() -> Value {
    json!({"layout": "lindner"})
}

#[tokio::test]
async fn a_layout_is_offered_by_its_columns_and_used_only_when_named() {
    let options = json!({
        "encoding": "windows-1252", "decimal_mark": {"*": "comma"}, "date_order": {"*": "day_first"},
        "roles": {"Nr": "reference", "Frist": "deadline"}, "renames": {"Betrag": "Amount"},
    });
    let desk =
        desk_with_layout("a.csv", b"Nr;Betrag;Frist;Name\nD-1;1.250;03.04.2027;J\xF6rg\n", options)
            .await;
    let later = b"Liste\nNr;Betrag;Frist;Name\nD-2;2.500;05.04.2027;Wei\xDF\n";
    let unasked = desk.preview("b.csv", later, json!({})).await;
    assert_eq!(
        (&unasked["layouts_offered"], &unasked["questions"][0]["topic"]),
        (&json!(["Lindner"]), &json!("encoding"))
    );
    assert_eq!(
        desk.preview("c.csv", "Nr,Other\n1,2\n", json!({})).await["layouts_offered"],
        json!([])
    );

    let marked = desk.preview("b.csv", later, with_layout()).await["layout"]["taken_over"].clone();
    let topics: Vec<_> = marked.as_array().unwrap().iter().map(|answer| &answer["topic"]).collect();
    assert_eq!(topics, ["encoding", "renames", "roles", "roles", "date_order", "decimal_mark"]);
    desk.try_upload("b.csv", later, json!({"options": with_layout()})).await.unwrap();
    assert_eq!(desk.data().await[1], r#"{"Amount":2500,"Name":"Weiß"}"#);
    assert_eq!(desk.references().await, ["D-1", "D-2"]);

    let left = desk.ask("layout_remove", json!({"queue": "Q", "name": "LINDNER"})).await;
    assert_eq!(left["layouts"], json!([]));
    assert_eq!(asked(desk.upload_with("a\n1\n", with_layout()).await), "layout");
}

#[tokio::test]
async fn a_file_whose_own_evidence_contradicts_its_layout_is_stopped() {
    let cases: [(&[u8], Value, &str, &str); 7] = [
        (
            b"Amount;Fee\n1.250;4,50\n",
            json!({"decimal_mark": {"*": "comma"}}),
            "Amount,Fee\n\"12,500\",7.25\n",
            "decimal_mark",
        ),
        (
            b"Amount;Tax\n1.250;4,50\n",
            json!({"decimal_mark": {"*": "comma"}}),
            "Amount,Tax\n\"12,500\",7.25\n",
            "decimal_mark",
        ),
        (
            b"Deadline,x\n03.04.2027,a\n",
            json!({"date_order": {"*": "day_first"}}),
            "Postpone,Deadline,x\n01/25/2027,02/09/2027,b\n",
            "date_order",
        ),
        (b"Name\nJ\xF6rg\n", json!({"encoding": "windows-1252"}), "Name\nNoël\n", "encoding"),
        (
            b"No,Notes\nI-1,x\n",
            json!({"roles": {"No": "reference"}}),
            "No,Reference,Notes\n1,I-7,y\n",
            "layout",
        ),
        (
            b"No,Notes,Town\nI-1,x,y\n",
            json!({"roles": {"No": "reference"}}),
            "Number,Notes,Town\nI-2,y,z\n",
            "layout",
        ),
        (b"I-1,10\nI-2,20\n", json!({"header_row": 0}), "Invoice,Sum\nI-3,10\n", "header_row"),
    ];
    for (first, options, later, topic) in cases {
        let desk = desk_with_layout("a.csv", first, options).await;
        let before = desk.total().await;
        assert_eq!(asked(desk.upload_with(later, with_layout()).await), topic, "{later}");
        assert_eq!(desk.total().await, before);
    }
}

#[tokio::test]
async fn a_layouts_sheet_is_not_taken_once_a_new_one_has_appeared() {
    let book = |sheets: &[&str], reference: &str| {
        let mut book = rust_xlsxwriter::Workbook::new();
        for name in sheets {
            book.add_worksheet()
                .set_name(*name)
                .unwrap()
                .write_column(0, 0, ["Reference", &format!("{name}{reference}")])
                .unwrap();
        }
        book.save_to_buffer().unwrap()
    };
    let desk =
        desk_with_layout("a.xlsx", book(&["Notes", "Jan"], "1"), json!({"sheet": "Jan"})).await;
    let upload =
        async |bytes| desk.try_upload("b.xlsx", bytes, json!({"options": with_layout()})).await;
    upload(book(&["Notes", "Jan"], "2")).await.unwrap();
    assert_eq!(asked(upload(book(&["Notes", "Jan", "Feb"], "3")).await), "sheet");
    assert_eq!(desk.references().await, ["Jan1", "Jan2"]);
}

#[tokio::test]
async fn the_nearest_layout_is_offered_and_asks_only_about_what_differs() {
    let options = json!({
        "roles": {"Firma": "reference", "Nr": "reference"}, "renames": {"Betrag": "Amount"}, "decimal_mark": {"Betrag": "comma"},
    });
    let first = "Nr;Firma;Betrag;Ort\n1;Ash;1.250;Ulm\n";
    for (header, missing, new, answer) in [
        ("Nr;Firma;Summe;Ort", "Betrag", "Summe", json!({"renames": {"Summe": "Betrag"}})),
        ("Nr;Firma;Summe;Ort", "Betrag", "Summe", json!({"renames": {"Summe": "Amount"}})),
        ("Beleg;Firma;Betrag;Ort", "Nr", "Beleg", json!({"renames": {"Beleg": "Nr"}})),
        ("Beleg;Firma;Betrag;Ort", "Nr", "Beleg", json!({"roles": {"Beleg": "reference"}})),
        ("Nr;Firma;Betrag;Land", "Ort", "Land", json!({"roles": {"Ort": "leave_out"}})),
    ] {
        let desk = desk_with_layout("a.csv", first, options.clone()).await;
        desk.try_upload("o.csv", "Nr;Ort;Land;Weg\nx;y;z;w\n", json!({"save_layout": "Other"}))
            .await
            .unwrap();
        let text = format!("{header}\n2;Elm;2.500;Bonn\n");
        assert_eq!(
            desk.preview("b.csv", &text, json!({})).await["layouts_offered"],
            json!(["Lindner"])
        );
        let questions = desk.preview("b.csv", &text, with_layout()).await["questions"].clone();
        assert_eq!(
            json!([questions[0]["column"], questions[0]["columns"], questions[1]]),
            json!([missing, [new], null])
        );
        desk.upload_with(&text, merged(with_layout(), answer)).await.unwrap();
        assert_eq!(desk.references().await, ["Ash/1", "Elm/2"], "{header}");
        assert!(desk.data().await[2].contains(r#""Amount":2500"#), "{header}");
    }
}

#[tokio::test]
async fn a_layout_answers_for_lines_of_the_same_shape_and_loses_no_case_unnoticed() {
    let file = |lines: &str| {
        format!(
            "Reference,Name,Street,Town\nK-1,Ash,Quay,{}\n{lines}\nK-9,Elm,Quay,{0}\n",
            lines.replace([',', '\n'], "")
        )
    };
    let first = file("North,,,\nK-2,Oak,High St\nUnit 3,Leeds");
    let desk = desk_with_layout("a.csv", first, json!({"doubtful_rows": "leave_out"})).await;
    let upload = async |lines| desk.upload_with(&file(lines), with_layout()).await;
    let reply = upload("South and west,,,").await.unwrap();
    assert_eq!([&reply["added"], &reply["left_out"], &reply["rejected"]], [2, 1, 0]);
    assert_eq!(asked(upload("K-3,,,").await), "doubtful_rows");

    let reply = upload("K-4,Fir,Mill Lane\nRear,Hull").await.unwrap();
    assert_eq!([&reply["added"], &reply["left_out"], &reply["rejected"]], [2, 0, 2]);
    let unfixed = desk.upload(&desk.handed_back("upload_rejects", &reply["id"]).await).await;
    assert_eq!([&unfixed["added"], &unfixed["rejected"]], [0, 2]);
}

#[tokio::test]
async fn a_layouts_answer_about_a_line_like_any_other_holds_only_for_its_words() {
    let file = |payee: &str, fee: u32| {
        format!("Payee,Fee\nAsh,100.10\nElm,{fee}.25\n{payee},{}.35\n", 100 + fee)
    };
    let desk =
        desk_with_layout("a.csv", file("All suppliers", 50), json!({"doubtful_rows": "leave_out"}))
            .await;
    assert_eq!(asked(desk.upload_with(&file("Oak", 60), with_layout()).await), "doubtful_rows");
    assert_eq!(
        desk.upload_with(&file("All suppliers", 70), with_layout()).await.unwrap()["left_out"],
        1
    );
}
