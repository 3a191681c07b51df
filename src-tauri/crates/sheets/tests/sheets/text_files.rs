//! What the cells and rows of delimited and JSON files are, and which files are neither.

use worktray_sheets::layout::find_separator;
use worktray_sheets::{Cell, Reading, Separator};

use crate::build::{lines, open, reading, zipped};

#[test]
fn a_field_means_what_a_spreadsheet_would_show() {
    for (field, expected) in [
        (r#"="00417""#, "00417"),
        (r#""=""00417""""#, "00417"),
        (r#""=""a,""""b""""""""#, r#"a,"b""#),
        (r#"="a"&"b""#, r#"="a"&"b""#),
        (r#"="1E+15""#, "1E+15"),
        ("#N/A", "!#N/A"),
        (" #DIV/0! ", "! #DIV/0! "),
        ("#WERT!", "!#WERT!"),
        ("#¡VALOR!", "!#¡VALOR!"),
        ("Err:502", "!Err:502"),
        ("########", "!########"),
        ("4.00012E+15", "!4.00012E+15"),
        ("\"1,23457E+11\"", "!1,23457E+11"),
        ("1E+12", "!1E+12"),
    ] {
        assert_eq!(lines("csv", field).unwrap(), [format!("1: {expected}")]);
    }
    for text in ["#", "#417", "#URGENT!", "N/A", "1.5E+03", "12E+15", "1E15", "1.23456789012E+11"] {
        assert_eq!(lines("csv", text).unwrap(), [format!("1: {text}")]);
    }
    assert_eq!(lines("json", r##"[{"a":"#N/A","b":4E+15}]"##).unwrap()[1], "1: !#N/A|4E+15");
}

#[test]
fn a_row_is_cut_short_only_if_the_file_ends_inside_it() {
    for (end, expected) in [
        ("2,98", "3 cut: 2|98"),
        ("2,98,\"Mill La", "3 cut: 2|98|Mill La"),
        ("2,98,\"Mill Lane\r\nGe", "3 cut: 2|98|Mill Lane\r\nGe"),
        ("\"", "3 cut: "),
        ("2,98,x", "3: 2|98|x"),
        ("2,98,", "3: 2|98"),
        ("2,98\r\n", "3: 2|98"),
        ("\r\nPage 1", "4: Page 1"),
        ("2,98,x\r\n\x1A", "3: 2|98|x"),
    ] {
        let lines = lines("csv", format!("a,b,c\r\n1,2,3\r\n{end}")).unwrap();
        assert_eq!(lines[2..], [expected], "{end:?}");
    }
    let cut = lines("jsonl", "{\"a\":\n{\"a\":1}\n{\"a\":\"Mi").unwrap();
    assert_eq!(cut[1..], ["1: {\"a\":", "2: 1", "3 cut: {\"a\":\"Mi"]);
}

#[test]
fn a_separator_that_ends_every_row_adds_no_field() {
    let widths = |text: &str| -> Vec<_> {
        let rows = crate::rows(&open("csv", text).unwrap(), &Reading::default()).unwrap();
        rows.iter().map(|row| row.cells.len()).collect()
    };
    for (text, expected) in [
        ("Kind,Sum,Cheque\nIn,-62.10,,\nOut,18.00,7,\n", &[3, 3, 3][..]),
        ("Statement\n\nId,Sum\n1,500,\n2,1,250,\nEnd\n", &[1, 2, 2, 4, 1]),
        ("Id,Sum,Note\na,1,250,\nb,500,\n", &[3, 4, 3]),
        ("Id,Sum,Note\na,1,250.50,\nb,12,50,\n", &[3, 4, 4]),
        ("Name,Note\nSmith, John,\n", &[2, 3]),
    ] {
        assert_eq!(widths(text), expected, "{text}");
    }
    assert_eq!(widths(&format!("Id,Name\n{}", "1,a,\n".repeat(99))), [2; 100]);
}

#[test]
fn a_file_is_refused_if_its_end_may_have_taken_whole_rows() {
    for (extension, text, words) in [
        ("csv", "a,b\n1,\"open\n2,ok", "quote that opens on line 2"),
        ("csv", "a\n\"open\nnext", "quote that opens on line 2"),
        ("json", r#"[{"a":1},{"a":"#, "may have been cut off"),
    ] {
        let error = lines(extension, text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_file_that_holds_no_table_is_told_what_it_is() {
    let page = "\u{feff}\n<div>\n<table><tr><td>a</td></tr></table></div>";
    let wide_page: Vec<_> = page.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let list = "05.01.2027  Open items\r\n----------\r\n|Doc |Cur|\r\n|--------|\r\n|19  |EUR|\r\n";
    for (bytes, words) in [
        (page.as_bytes(), "web page"),
        (&wide_page, "web page"),
        (b"Report<br><TABLE border=1>", "web page"),
        (b"MIME-Version: 1.0\r\n", "web page"),
        (b"<?xml version=\"1.0\"?><Workbook>", "XML file"),
        (list.as_bytes(), "laid out for printing"),
        (b" id | name\n----+-----\n  1 | Ada\n", "laid out for printing"),
        (b"%PDF-1.7", "PDF"),
        (b"\x09\0\x04\0\x02\0\x10\0", "early Excel"),
        (b"\x1F\x8B\x08", "Unpack it"),
        (&zipped(&[("a.csv", b"a")]), "Unpack it"),
    ] {
        let error = lines("xls", bytes).unwrap_err().to_string();
        assert!(error.contains(words), "{words}: {error}");
    }
}

#[test]
fn a_table_is_not_mistaken_for_what_its_values_hold() {
    for text in ["<DATE>,<OPEN>\n1,2", "a,b\n\"<table>\n+---+\n| x |\n</table>\",1", "a,b\n---,---"]
    {
        assert_eq!(lines("xls", text).unwrap().len(), 2, "{text}");
    }
    assert_eq!(lines("txt", "[ {\"a\":1,\"b\":2} ]").unwrap(), ["0: a|b", "1: 1|2"]);
}

#[test]
fn blanks_around_a_quoted_value_are_padding() {
    for (text, expected) in [
        ("a,b,c\n1, x, \"y\"", &["1: a|b|c", "2: 1| x|y"][..]),
        ("a,\"-1,099.14\"\t,EUR", &["1: a|-1,099.14|EUR"]),
        (" \"a,b\" ,\t \" c\"\"\" \t\n\"d\n\" ,e\n", &["1: a,b| c\"", "2: d\n|e"]),
        ("a, b, c\n1, \"x,y\", z\n2, \" x\", ", &["1: a| b| c", "2: 1|x,y|z", "3: 2| x"]),
        (
            "\"Id\", \"Name\", Sum\n1, Oak, 5\n2,Elm, 6",
            &["1: Id|Name|Sum", "2: 1|Oak|5", "3: 2|Elm| 6"],
        ),
        ("a, \"Big\" Joe\nb, \"5 inch\nc,d", &["1: a| \"Big\" Joe", "2: b| \"5 inch", "3: c|d"]),
    ] {
        assert_eq!(lines("csv", text).unwrap(), expected);
    }
    let tabs = Reading { separator: Separator::Tab, ..Reading::default() };
    let rows = crate::rows(&open("tsv", "\"a\" \t\t \"b\"").unwrap(), &tabs).unwrap();
    assert_eq!(rows[0].cells, ["a", "", "b"].map(Cell::from));
}

#[test]
fn a_padded_quote_that_hides_where_its_record_ends_is_not_guessed() {
    for rest in [" \"x\ny\",2\n", " \"x,\",2\n3,4\n", "\u{feff}\"x\ny\",2\n", " \"x, \"y\nz\"\n"] {
        let error = lines("csv", format!("a,b\n{rest}")).unwrap_err().to_string();
        assert!(error.contains("line 2") && error.contains("blanks"), "{error}");
    }
    for rest in ["1, \"Mill La", "1, \"5 inch\n2,x\n", "1, \"Big\" Joe\n"] {
        let source = open("csv", format!("a,b\n{rest}")).unwrap();
        assert!(crate::rows(&source, &Reading::default()).unwrap()[1].flaw.is_some(), "{rest}");
    }
    assert_eq!(separator_of("a; b\n1; \"x\ny\"\n"), Separator::Semicolon);
}

#[test]
fn the_byte_order_mark_of_a_joined_file_is_dropped() {
    for header in ["a,b", "\"a\",\"b\""] {
        let file = format!("\u{feff}{header}\r\n1,2\r\n");
        assert_eq!(lines("csv", file.repeat(2)).unwrap(), ["1: a|b", "2: 1|2", "3: a|b", "4: 1|2"]);
    }
}

#[test]
fn a_record_is_the_same_wherever_a_read_ends_in_it() {
    let record = "\u{feff} \"é\"\"\" ,\"ł\r\n\"\r\n";
    for shift in 0..=record.len() {
        let text = format!("{},b\r\n{record}c,d", "a".repeat((1 << 16) - 4 - shift));
        assert_eq!(lines("csv", text).unwrap()[1..], ["2: é\"|ł\r\n", "4: c|d"], "{shift}");
    }
}

fn separator_of(text: &str) -> Separator {
    let is_known = |name: &str| ["Name", "Reference"].contains(&name);
    find_separator(&open("csv", text).unwrap(), &Reading::default(), &is_known)
}

#[test]
fn the_separator_is_the_rarest_mark_that_splits_every_line_evenly() {
    use Separator::{Bar, Comma, Semicolon, Tab};
    let commas =
        "Name, first;Sum, net;City, zip\nOak, A.;1,50;Bonn, 53111\nElm, B.;2,75;Ulm, 89073\n";
    for (text, expected) in [
        (commas, Semicolon),
        (&format!("Open items\n\n{commas}"), Semicolon),
        (&commas.replace(", ", ","), Semicolon),
        (&commas.replace(';', "\t"), Tab),
        (&commas.replace(';', "|"), Bar),
        ("Id,Tags,Sum\n1,a;b,5\n2,c;d,6\n3,e;f\n", Comma),
        ("Reference,Name,In|Out\n1,Oak,5|6\n", Comma),
        ("Id,Text,Sum;\n1,Oak,5;\n2,Elm,6;\n", Comma),
        ("Day,Sum,Unit\n1,\"-1,099.14\"\t,EUR\n2,\"-18.00\"\t,EUR\n", Comma),
        ("\"Day\"\t,\"Text\"\n\"1\"\t,\"Oak\"\n", Comma),
    ] {
        assert_eq!(separator_of(text), expected, "{text}");
    }
}

/// The same lines wholly quoted, and in column A.
fn in_one_field(table: &[&str]) -> [Vec<u8>; 2] {
    let quoted = table.iter().map(|line| format!("\"{}\"\n", line.replace('"', "\"\"")));
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write_column(0, 0, table.iter().copied()).unwrap();
    [quoted.collect::<String>().into(), book.save_to_buffer().unwrap()]
}

#[test]
fn lines_of_csv_in_one_field_are_split() {
    let table = ["Reference,Name,Sum", "A-1,\"Oak, A.\",3.50", "A-2,,4"];
    let expected = ["1: Reference|Name|Sum", "2: A-1|Oak, A.|3.50", "3: A-2||4"];
    for bytes in in_one_field(&table) {
        assert_eq!(lines("any", bytes).unwrap(), expected);
    }
    let partly = "Reference,Name,Sum\n\"A-1,\"\"Oak, A.\"\",3.50\"\nA-2,,4\n";
    assert_eq!(lines("csv", partly).unwrap(), expected);
    assert_eq!(lines("csv", "a,b\n\"12\"\" pipe, long\"\n").unwrap()[1], "2: 12\" pipe, long");

    let [quoted, workbook] = in_one_field(&["Id;Sum, net", "a;1,50"]);
    assert_eq!(separator_of(str::from_utf8(&quoted).unwrap()), Separator::Semicolon);
    assert_eq!(lines("xlsx", workbook).unwrap(), ["1: Id|Sum, net", "2: a|1,50"]);

    let long = [&["Id,Sum"][..], &["a,1"; 99], &["b,\"2", "c,1,250"]].concat();
    for bytes in in_one_field(&long) {
        let source = open("any", bytes).unwrap();
        let rows = crate::rows(&source, &reading(&source)).unwrap();
        assert!(rows[..100].iter().all(|row| row.cells.len() == 2));
        assert!(rows[100].flaw.is_some() && rows[101].flaw.is_some());
    }
}

#[test]
fn a_list_of_one_column_is_not_split() {
    for list in [
        &["Name", "Smith, John", "Doe, Jane"][..],
        &["Name, first name", "Smith, John"],
        &["1,50", "2,75"],
        &["Street,town", "Mill Lane,Leeds", "Unit 3,High St,York"],
        &["a,b"],
    ] {
        let expected: Vec<_> =
            (1..).zip(list).map(|(line, text)| format!("{line}: {text}")).collect();
        for bytes in in_one_field(list) {
            assert_eq!(lines("any", bytes).unwrap(), expected);
        }
    }
}
