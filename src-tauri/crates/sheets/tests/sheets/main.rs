//! Values as people write them, and tables through the writer and back.

mod build;
mod limits;
mod text_files;
mod workbooks;
mod xlsx;

use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use worktray_sheets::dates::{self, DateOrder};
use worktray_sheets::numbers::{self, DecimalMark};
use worktray_sheets::{Cell, Error, Format, Reading, Row, Separator, Source, Writer, unguard};

#[test]
fn a_number_has_the_readings_that_its_marks_allow() {
    for (text, point, comma) in [
        ("100.50", Some("100.50"), None),
        ("1,234.50", Some("1234.50"), None),
        ("1.234,50", None, Some("1234.50")),
        ("1 234,5", None, Some("1234.5")),
        ("1'234.5", Some("1234.5"), None),
        ("12,34,567.8", Some("1234567.8"), None),
        ("1,250", Some("1250"), Some("1.250")),
        ("0,125", None, Some("0.125")),
        ("1234.567", Some("1234.567"), None),
        ("9007199254740993", Some("9007199254740993"), Some("9007199254740993")),
        (" +007 ", Some("7"), Some("7")),
        (".5", Some("0.5"), None),
        ("($1,200.00)", Some("-1200.00"), None),
        ("80,00-", None, Some("-80.00")),
        ("1.5E-3", Some("1.5E-3"), None),
        ("1,2,3", None, None),
        ("12%", None, None),
        ("1-2", None, None),
        ("NaN", None, None),
        ("", None, None),
    ] {
        let read = |mark| numbers::Written::of(text).and_then(|number| number.read(mark));
        assert_eq!(
            (read(DecimalMark::Point).as_deref(), read(DecimalMark::Comma).as_deref()),
            (point, comma),
            "{text}"
        );
    }
}

#[test]
fn a_date_has_the_readings_that_its_order_allows() {
    let read = |text, order| Some(dates::Written::of(text).ok()?.read(order)?.to_string());
    let both = |text| [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| read(text, order));
    let day = Some("2027-03-25".to_owned());
    for text in [
        "2027-03-25",
        "2027/3/25",
        "20270325",
        "25 Mar 2027",
        "25-MAR-2027",
        "25. März 2027",
        "Thursday, March 25th, 2027",
    ] {
        assert_eq!(both(text), [day.clone(), day.clone()], "{text}");
    }
    assert_eq!(both("25.03.2027"), [day.clone(), None]);
    assert_eq!(both("3/25/2027 2:30 PM"), [None, day]);
    assert_eq!(both("03/04/2027"), [Some("2027-04-03".into()), Some("2027-03-04".into())]);
    for text in
        ["25/03/27", "2027-02-30", "0000-00-00", "46471", "25 Jui 2027", "2027-03-25 24:00", "soon"]
    {
        assert_eq!(both(text), [None, None], "{text}");
    }
    let time = |text| {
        dates::Written::of(text).map(|date| format!("{} {:?}", date.time.unwrap(), date.zone))
    };
    assert_eq!(time("3/25/2027 12:05 am").unwrap(), "00:05:00 None");
    assert_eq!(time("2027-03-25T14:30:15.25+0530").unwrap(), "14:30:15.250 Some(+05:30)");
}

fn source_of(bytes: &[u8]) -> Source {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Source::open(file.path()).unwrap()
}

fn rows(source: &Source, reading: &Reading) -> Result<Vec<Row>, Error> {
    let mut rows = Vec::new();
    source.read(reading, &mut |row| {
        rows.push(row);
        Ok(true)
    })?;
    Ok(rows)
}

#[test]
fn rows_know_their_line_under_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "sep=,\na,b\n\n\"two\nlines\",1\n,\nlast,2".replace('\n', end);
        let rows = rows(&source_of(text.as_bytes()), &Reading::default()).unwrap();
        assert_eq!(rows.iter().map(|row| row.line).collect::<Vec<_>>(), [2, 4, 7], "{end:?}");
    }
}

#[test]
fn bytes_that_do_not_fit_are_refused_with_their_line_however_far_in() {
    let mut bytes = "é,1\r\n".repeat(50_000).into_bytes();
    bytes.extend(b"M\xFCller,2\r\n");
    let error = rows(&source_of(&bytes), &Reading::default()).unwrap_err();
    assert_eq!(error, Error::Encoding { line: 50_001, encoding: "UTF-8" });
}

fn written(format: Format, table: &[Vec<String>], sheet_rows: u32) -> Source {
    let mut bytes = Vec::new();
    let mut writer =
        Writer::with_sheet_rows(&mut bytes, format, table[0].clone(), sheet_rows).unwrap();
    for row in &table[1..] {
        writer.row(&row.iter().cloned().map(Cell::Text).collect::<Vec<_>>()).unwrap();
    }
    writer.finish().unwrap();
    source_of(&bytes)
}

fn texts(source: &Source, reading: &Reading, width: usize) -> Vec<Vec<String>> {
    let text = |row: &Row, column: usize| row.cells.get(column).map_or("", Cell::text).to_owned();
    rows(source, reading)
        .unwrap()
        .iter()
        .map(|row| (0..width).map(|c| text(row, c)).collect())
        .collect()
}

#[test]
fn a_full_sheet_continues_on_another_under_the_same_header() {
    let table = ["name", "a", "b", "c"].map(|text| vec![text.to_owned()]);
    let source = written(Format::Xlsx, &table, 3);
    let on_sheet =
        |sheet| texts(&source, &Reading { sheet: Some(sheet), ..Reading::default() }, 1).concat();
    let sheets: Vec<_> = source.sheets().unwrap().into_iter().map(on_sheet).collect();
    assert_eq!(sheets, [vec!["name", "a", "b"], vec!["name", "c"]]);
}

#[test]
fn a_text_too_long_for_excel_says_what_was_cut_and_never_loads_again() {
    let (fits, long, wide) = ("é".repeat(32_767), "x".repeat(40_000), "😀".repeat(20_000));
    let table = ["name".into(), fits.clone(), long.clone(), wide].map(|text| vec![text]);
    let reading = Reading { sheet: Some("Sheet1".into()), ..Reading::default() };
    let read = rows(&written(Format::Xlsx, &table, 100), &reading).unwrap();
    assert_eq!(read[1].cells, [Cell::Text(fits)]);
    for (row, cut, kept) in [
        (2, "7500 of this text's 40000", "x".repeat(32_500)),
        (3, "3750 of this text's 20000", "😀".repeat(16_250)),
    ] {
        let Cell::Broken { shown, .. } = &read[row].cells[0] else { panic!("row {row} loads") };
        let notice = format!(
            "[Cut by Worktray: the last {cut} characters do not fit in an Excel cell. Save as CSV \
             to get them all.] "
        );
        assert!(*shown == notice + &kept, "row {row}");
    }
    let csv = written(Format::Csv(Separator::Comma), &table, 100);
    assert!(texts(&csv, &reading, 1) == table);
}

/// Tables of awkward text, with something in every row.
fn tables() -> impl Strategy<Value = Vec<Vec<String>>> {
    let cell = prop_oneof![
        "[=+\\-@'\"\t\r\n ,;|0-9a.]{0,6}",
        "\\PC{0,8}",
        prop::sample::select(vec![
            "00417", "=1+1", "'=1", "-7", "TRUE", "1E5", "_x000D_", "<b>&amp;"
        ])
        .prop_map(String::from),
    ];
    let row = move |width| {
        prop::collection::vec(cell.clone(), width)
            .prop_filter("blank", |row| !row.concat().trim().is_empty())
    };
    (1..5_usize).prop_flat_map(move |width| prop::collection::vec(row(width), 1..6))
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_table_survives_csv_and_holds_no_formula(table in tables(), separator in prop::sample::select(&Separator::ALL[..])) {
        let source = written(Format::Csv(separator), &table, 100);
        let read = texts(&source, &Reading { separator, ..Reading::default() }, table[0].len());
        prop_assert!(read.iter().flatten().all(|text| !text.starts_with(['=', '@', '\t', '\r'])));
        let original: Vec<Vec<_>> = read.iter().map(|row| row.iter().map(|text| unguard(text)).collect()).collect();
        prop_assert_eq!(original, table);
    }

    #[test]
    fn a_table_survives_xlsx(table in tables()) {
        let source = written(Format::Xlsx, &table, 100);
        let reading = Reading { sheet: Some("Sheet1".into()), ..Reading::default() };
        prop_assert_eq!(texts(&source, &reading, table[0].len()), table);
    }
}
