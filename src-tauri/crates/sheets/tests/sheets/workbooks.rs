//! A workbook's cell means what Excel shows, in every format.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rust_xlsxwriter::{Format as Style, Formula, Table, Workbook, Worksheet};
use worktray_sheets::{Cell, Format, Separator, Writer};

use crate::build::*;

/// One workbook, saved three ways by LibreOffice.
const SHOWN: [(&str, &[u8]); 3] = [
    ("xlsx", include_bytes!("files/shown.xlsx")),
    ("xls", include_bytes!("files/shown.xls")),
    ("ods", include_bytes!("files/shown.ods")),
];

fn sheet_lines(fill: impl FnOnce(&mut Worksheet)) -> Vec<String> {
    let mut book = Workbook::new();
    fill(book.add_worksheet());
    lines("xlsx", book.save_to_buffer().unwrap()).unwrap()
}

#[test]
fn every_format_gives_the_same_rows() {
    let expected = [
        "1: Open cases",
        "2: Vendor|Code|Amount|Due",
        "3: Alder|01067|500 €|2027-03-25",
        "4: Alder|01 99 00 12 34|$500|2027-03-25T14:30:00",
        "5 hidden: Hidden|555-1234|1250.5|08:15:00",
        "6: Łódź  & Sons\nLtd|!4.00012345678345E+15|!#DIV/0!|TRUE",
        "7: Birch|0|-0.07",
    ];
    for (extension, bytes) in SHOWN {
        assert_eq!(open(extension, bytes).unwrap().sheets().unwrap(), ["Cases"], "{extension}");
        let lines = lines(extension, bytes).unwrap();
        assert_eq!(lines[..7], expected, "{extension}");
        // In an xls this spans several records.
        assert!(lines[7..] == [format!("8: {}{}", "é".repeat(9_000), "ł".repeat(5_000))]);
    }
}

#[test]
fn a_format_counts_when_it_makes_a_code_or_a_date() {
    for (value, format, expected) in [
        (417.0, "00000", "00417"),
        (1_234_567.0, "00000", "1234567"),
        (0.0, "000", "000"),
        (-417.0, "00000", "-00417"),
        (417.0, "[Blue]00000_);[Red]\\(00000\\)", "00417"),
        (417.0, "00000;@", "00417"),
        (417.0, "\"Sh-\"0000", "Sh-0417"),
        (417.0, "\"INV-\"0", "INV-417"),
        (417.0, "\\0General", "0417"),
        (612_345_678.0, "\"0\"#", "0612345678"),
        (199_001_234.0, "0#\\.##\\.##\\.##\\.##", "01.99.00.12.34"),
        (1_207.0, "000\\/00", "012/07"),
        (2_134.0, "[<100000]00000;00000-0000", "02134"),
        (21_340_001.0, "[<100000]00000;00000-0000", "02134-0001"),
        (2_125_551_234.0, "[<=9999999]###-####;(###) ###-####", "(212) 555-1234"),
        (12.5, "0000.00", "0012.50"),
        (417.5, "00000", "417.5"),
        (1_250.0, "#,##0.00", "1250"),
        (1_250.0, "#\\ ##0", "1250"),
        (1_250.0, "_-* #,##0.00\\ \"€\"_-;\\-* #,##0.00\\ \"€\"_-", "1250"),
        (3.0, "0 \"days\"", "3"),
        (0.05, "00%", "0.05"),
        (1_250.0, "00.0E+00", "1250"),
        (999_999_999_999_999.0, "0", "999999999999999"),
        (1e15, "0000-0000-0000-0000", "!1.00000000000000E+15"),
        (46_471.0, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2027-03-25"),
        (46_471.0, "d/m/yy h:mm AM/PM", "2027-03-25T00:00:00"),
        (46_471.35, "dd.mm.yyyy", "2027-03-25"),
        (46_471.99, "dd.mm.yyyy", "2027-03-25"),
        (46_470.999_999_999_99, "dd.mm.yyyy", "2027-03-25"),
        (46_471.35, "dd.mm.yyyy hh:mm", "2027-03-25T08:24:00"),
        (59.0, "dd.mm.yyyy", "1900-02-28"),
        (61.0, "dd.mm.yyyy", "1900-03-01"),
        (1.5, "[h]:mm", "36:00:00"),
        (-3.0, "yyyy-mm-dd", "!-3"),
        (20_270_325.0, "yyyy-mm-dd", "!20270325"),
    ] {
        let style = Style::new().set_num_format(format);
        let lines = sheet_lines(|sheet| _ = sheet.write_with_format(0, 0, value, &style).unwrap());
        assert_eq!(lines, [format!("1: {expected}")], "{format}");
    }
}

#[test]
fn unquoted_letters_beside_a_number_are_no_date() {
    let shown = |value: f64, format: &str| {
        let style = Style::new().set_num_format(format);
        sheet_lines(|sheet| _ = sheet.write_with_format(0, 0, value, &style).unwrap()).concat()
    };
    for unit in "EUR USD CHF kg Rs. Shs. DM mm h hrs days SSP SEK MYR BHD m/s [h]".split(' ') {
        for format in [format!("#,##0.00 {unit}"), format!("0{unit}"), format!("General {unit}")] {
            assert_eq!(shown(1_250.5, &format), "1: 1250.5", "{format}");
        }
    }
    for format in ["Rs.0", "Rs. #,##0.00", "USD 0.00", "CHF* #,##0", "Standard", "G/標準", "EUR"]
    {
        assert_eq!(shown(1_250.5, format), "1: 1250.5", "{format}");
    }
    assert_eq!(shown(5_000.000_000_000_007, "Rs. #,##0.00"), "1: 5000");
    for format in ["d-mmm", "yyyymmdd", "ggge年m月d日", "aaa", "dd/mm/yyyy 00:00", "DD.MM.;@"] {
        assert_eq!(shown(46_471.0, format), "1: 2027-03-25", "{format}");
    }
    for format in ["mm:ss.0", "hh.mm.ss,000", "h:m:s\\.00", "hAM/PM", "ss.00", "[s].00"] {
        assert_eq!(shown(0.375, format), "1: 09:00:00", "{format}");
    }
}

#[test]
fn an_ods_number_is_a_code_only_if_its_text_says_so() {
    for (value, shown, expected) in [
        ("417", "00417", "00417"),
        ("-417", "-00417", "-00417"),
        ("199001234", "01.99.00.12.34", "01.99.00.12.34"),
        ("123456789", "12345-6789", "12345-6789"),
        ("12.5", "0012,50", "0012.50"),
        ("0", "0.00", "0"),
        ("0.5", "0,50 €", "0.5"),
        ("0.05", "05%", "0.05"),
        ("1250", "1.250", "1250"),
        ("-1250", "(1,250.00)", "-1250"),
        ("417.5", "00418", "417.5"),
    ] {
        let cell = ods_text("", shown)
            .replace("\"string\"", &format!(r#""float" office:value="{value}""#));
        assert_eq!(lines("ods", ods("", &ods_row("", &cell))).unwrap(), [format!("1: {expected}")]);
    }
}

#[test]
fn an_ods_date_or_duration_is_read_in_every_form() {
    for (kind, value, shown, expected) in [
        ("time", "PT17H20M", "17:20", "17:20:00"),
        ("time", "PT8H5M3S", "", "08:05:03"),
        ("time", "PT17H", "17", "17:00:00"),
        ("time", "PT90M", "", "01:30:00"),
        ("time", "PT45S", "", "00:00:45"),
        ("time", "PT08H59M59.999999997S", "", "09:00:00"),
        ("time", "P1DT12H", "", "36:00:00"),
        ("time", "P0Y0M2D", "", "48:00:00"),
        ("time", "-PT01H30M00S", "", "-01:30:00"),
        ("time", "P1M", "", "!P1M"),
        ("date", "2027-03-25T14:30:00", "25.03.2027", "2027-03-25"),
        ("date", "2027-03-25T14:30:00", "25.3.2027 14.30", "2027-03-25T14:30:00"),
        ("date", "2027-03-25T14:30:00", "", "2027-03-25T14:30:00"),
    ] {
        let cell = ods_text("", shown)
            .replace("\"string\"", &format!(r#""{kind}" office:{kind}-value="{value}""#));
        assert_eq!(lines("ods", ods("", &ods_row("", &cell))).unwrap(), [format!("1: {expected}")]);
    }
}

#[test]
fn amounts_keep_their_unit_only_in_a_column_that_mixes_them() {
    let lines = sheet_lines(|sheet| {
        let formats = [["[$€-407]0", "0 \"Cr\"", "[$CHF] 0"], ["0.00 \"€\"", "0 \"Dr\"", "\"£\"0"]];
        for (row, formats) in (0..).zip(formats) {
            for (column, format) in (0..).zip(formats) {
                sheet
                    .write_with_format(row, column, 5, &Style::new().set_num_format(format))
                    .unwrap();
            }
        }
    });
    assert_eq!(lines, ["1: 5|5 Cr|CHF 5", "2: 5|5 Dr|£5"]);
}

#[test]
fn a_merged_value_goes_down_its_rows_but_makes_no_new_row_or_column() {
    let lines = sheet_lines(|sheet| {
        for (top, left, bottom, right, text) in [
            (0, 0, 1, 2, "Title"),
            (2, 0, 3, 0, "One"),
            (2, 1, 3, 2, "case"),
            (4, 1, 6, 2, "Shared"),
        ] {
            sheet.merge_range(top, left, bottom, right, text, &Style::new()).unwrap();
        }
        sheet.write_column(4, 0, ["a", "", "b", "c"]).unwrap();
        sheet.write(3, 0, "covered").unwrap().write(6, 2, "covered").unwrap();
    });
    assert_eq!(lines, ["1: Title", "3: One|case", "5: a|Shared", "7: b|Shared", "8: c"]);
}

#[test]
fn a_declared_totals_row_is_marked_unless_it_holds_more() {
    let tables = sheet_lines(|sheet| {
        for (column, last_row, totals) in [(0, 4, true), (2, 2, true), (4, 1, false)] {
            let table = Table::new().set_total_row(totals);
            sheet.add_table(0, column, last_row, column, &table).unwrap();
            sheet.write_column(1, column, 1..=last_row).unwrap();
        }
        sheet.write(5, 0, 5).unwrap();
    });
    assert_eq!(tables[1..], ["2: 1||1||1", "3: 2||2", "4: 3", "5 total: 4", "6: 5"]);

    let row = |row| [xlsb_record(0, &[row, 0, 300], &[]), xlsb_record(7, &[0; 3], &[])].concat();
    let sheet = [row(0), row(1), xlsb_record(0x295, &[], &xlsb_text("a"))];
    assert_eq!(lines("xlsb", xlsb("x", &[], &sheet)).unwrap(), ["1: x", "2 total: x"]);
}

#[test]
fn rows_are_hidden_in_each_way_that_a_format_has() {
    let expected = ["1 hidden: 1", "2 hidden: 1", "3 hidden: 1", "4: 1"];
    let rows = [
        r#"hidden="1""#,
        r#"hidden="true""#,
        r#"ht="0" customHeight="1""#,
        r#"collapsed="1" hidden="0""#,
    ]
    .map(|attributes| format!("<row {attributes}><c><v>1</v></c></row>"));
    let xlsx = Xlsx { rows: &rows.concat(), ..Xlsx::default() };
    assert_eq!(lines("xlsx", xlsx.bytes()).unwrap(), expected);

    let row = |attributes| ods_row(attributes, &ods_text("", "1"));
    let flat = r#"<style:style style:name="r"><style:table-row-properties style:row-height="0cm"/></style:style>"#;
    let rows = [
        row(r#"table:visibility="filter""#),
        row(r#"table:style-name="r""#),
        format!(
            r#"<table:table-row-group table:display="false">{}</table:table-row-group>"#,
            row("")
        ),
        format!("<table:table-row-group>{}</table:table-row-group>", row("")),
    ];
    assert_eq!(lines("ods", ods(flat, &rows.concat())).unwrap(), expected);

    let rows =
        (0..).zip([(255, 0x20), (0, 0x40), (15, 0x40), (0, 0x10)]).map(|(row, (height, flags))| {
            let cell = xls_record(0x0203, &[row, 0, 0], &1_f64.to_le_bytes());
            [xls_record(0x0208, &[row, 0, 1, height, 0, 0, flags, 0], &[]), cell].concat()
        });
    assert_eq!(lines("xls", xls(EXCEL_97, &[], &rows.collect::<Vec<_>>())).unwrap(), expected);
}

#[test]
fn a_formula_that_was_never_computed_is_no_zero_or_blank() {
    let filled_in = sheet_lines(|sheet| {
        for (row, result) in (0..).zip(["60", "0"]) {
            sheet.write(row, 0, Formula::new("=C1*2").set_result(result)).unwrap();
            sheet.write(row, 1, Formula::new("=C1*3")).unwrap();
        }
    });
    assert_eq!(filled_in, ["1: 60|!#NOT COMPUTED!", "2: 0|!#NOT COMPUTED!"]);

    let never = "!#NOT COMPUTED!";
    let rows = r#"<row><c><f>A</f><v>0</v></c><c t="str"><f>A</f><v/></c><c><f>A</f></c></row>"#;
    let xlsx = |book| lines("xlsx", Xlsx { book, rows, ..Xlsx::default() }.bytes()).unwrap();
    assert_eq!(xlsx(r#"<calcPr calcId="191029"/>"#), [format!("1: 0||{never}")]);
    assert_eq!(xlsx(r#"<calcPr calcOnSave="0"/>"#), [format!("1: 0||{never}")]);
    assert_eq!(xlsx(r#"<calcPr calcMode="manual"/>"#), [format!("1: 0||{never}")]);
    assert_eq!(xlsx(r#"<calcPr calcMode="manual" calcOnSave="0"/>"#), xlsx(""));
    assert_eq!(xlsx(""), [format!("1: {never}|{never}|{never}")]);

    let formulas = [
        xls_record(0x0006, &[0, 0, 0, 3, 0, 0, 0xFFFF], &[0; 8]),
        xls_record(0x0006, &[0, 1, 0], &[0; 16]),
    ];
    let by_excel = xls_record(0x01C1, &[0x01C1, 0, 0x8D54, 1], &[]);
    assert_eq!(lines("xls", xls(EXCEL_97, &[by_excel], &formulas)).unwrap(), ["1: |0"]);
    assert_eq!(
        lines("xls", xls(EXCEL_97, &[], &formulas)).unwrap(),
        [format!("1: {never}|{never}")]
    );

    let cells = r#"<table:table-cell table:formula="of:=1"/><table:table-cell table:formula="of:=1" office:value-type="float" office:value="0"/>"#;
    assert_eq!(
        lines("ods", ods("", &ods_row("", cells))).unwrap(),
        [format!("1: {never}|{never}")]
    );
}

#[test]
fn broken_cells_stay_broken_in_the_files_that_they_are_written_to() {
    let rows =
        r#"<row><c t="e"><v>#N/A</v></c><c><f>A</f></c><c><v>4000123456783450</v></c></row>"#;
    let source = open("xlsx", Xlsx { rows, ..Xlsx::default() }.bytes()).unwrap();
    let cells: Vec<Cell> = crate::rows(&source, &reading(&source)).unwrap().remove(0).cells;
    for format in [Format::Xlsx, Format::Csv(Separator::Comma)] {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes, format, vec!["a".into()]).unwrap();
        writer.row(&cells).and_then(|()| writer.finish()).unwrap();
        assert_eq!(
            lines("any", bytes).unwrap()[1],
            "2: !#N/A|!#NOT COMPUTED!|!4.00012345678345E+15"
        );
    }
}

#[test]
fn dates_count_from_1904_where_the_workbook_says_so() {
    let xlsx = Xlsx {
        book: r#"<workbookPr date1904="1"/>"#,
        styles: r#"<cellXfs><xf numFmtId="14"/></cellXfs>"#,
        rows: r#"<row><c s="0"><v>45009</v></c></row>"#,
        ..Xlsx::default()
    };
    assert_eq!(lines("xlsx", xlsx.bytes()).unwrap(), ["1: 2027-03-25"]);
    let globals = [xls_record(0x0022, &[1], &[]), xls_record(0x00E0, &[0, 14], &[])];
    let cell = xls_record(0x0203, &[0, 0, 0], &45_009_f64.to_le_bytes());
    assert_eq!(lines("xls", xls(EXCEL_97, &globals, &[cell])).unwrap(), ["1: 2027-03-25"]);
}

#[test]
fn an_excel_95_workbook_is_read_in_its_code_page_and_in_row_order() {
    let cells = [
        xls_record(0x0204, &[1, 0, 0, 4], b"\xA3\xF3d\x9F"),
        xls_record(0x0204, &[0, 0, 0, 4], b"Town"),
    ];
    let bytes = xls(EXCEL_95, &[xls_record(0x0042, &[1250], &[])], &cells);
    assert_eq!(lines("xls", bytes).unwrap(), ["1: Town", "2: Łódź"]);
}

#[test]
fn an_excel_95_text_is_in_the_script_of_its_font() {
    let font = |script| xls_record(0x0031, &[200, 0, 0, 400, 0, 0, script], b"\x01A");
    let style = |font| xls_record(0x00E0, &[font, 0], &[]);
    let cells = [
        xls_record(0x0204, &[0, 0, 0, 3], b"\xC1\xE5\xF0"),
        xls_record(0x0204, &[0, 1, 1, 3], b"\xC1\xE5\xF0"),
        xls_record(0x0006, &[0, 2, 1, 0, 0, 0, 0xFFFF], &[0; 8]),
        xls_record(0x0207, &[1], b"\xE5"),
    ];
    let read = |code_page: Vec<u8>, scripts: [u16; 5]| {
        let globals = [code_page, scripts.map(font).concat(), style(1), style(5)];
        lines("xls", xls(EXCEL_95, &globals, &cells)).unwrap()
    };
    assert_eq!(read(vec![], [204, 0, 0, 0, 161]), ["1: Бер|Αεπ|ε"]);
    assert_eq!(read(xls_record(0x0042, &[1252], &[]), [161, 0, 0, 0, 204]), ["1: Áåð|Бер|е"]);
}

#[test]
fn an_xls_cell_in_an_older_record_is_never_blank() {
    let read = |kind| {
        let cell = xls_record(kind, &[0, 0, 0], &[7.5_f64.to_le_bytes(), [0; 8]].concat());
        lines("xls", xls(EXCEL_97, &[], &[cell]))
    };
    assert_eq!([read(0x0206).unwrap(), read(0x0406).unwrap()], [["1: 7.5"]; 2]);
    assert!(read(0x0003).unwrap_err().to_string().contains("early Excel"));
}

#[test]
fn an_encrypted_workbook_is_told_every_cause() {
    let with_stream = |name| {
        let bytes = std::io::Cursor::new(xls(EXCEL_97, &[], &[]));
        let mut file = cfb::CompoundFile::open(bytes).unwrap();
        file.create_stream(name).unwrap();
        file.into_inner().into_inner()
    };
    let locked = xls(EXCEL_97, &[xls_record(0x002F, &[1], &[])], &[]);
    for bytes in [with_stream("EncryptedPackage"), with_stream("\tDRMContent"), locked] {
        let error = lines("xls", bytes).unwrap_err().to_string();
        assert!(error.contains("password, a sensitivity label or Protect Workbook"), "{error}");
    }
}

#[test]
fn a_binary_workbook_follows_the_same_rules() {
    let style = |format: u32| xlsb_record(0x2F, &[format << 16], &[]);
    let styles = [
        xlsb_record(0x2C, &[], &[vec![164, 0], xlsb_text("00000")].concat()),
        style(14),
        xlsb_record(0x269, &[3], &[]),
        [0, 164, 14].map(style).concat(),
        xlsb_record(0x26A, &[], &[]),
    ];
    let sheet = [
        xlsb_record(0x00, &[0, 0, 300], &[]),
        xlsb_record(0x07, &[0, 0, 0], &[]),
        xlsb_record(0x02, &[1, 1, 417 << 2 | 2], &[]),
        xlsb_record(0x10, &[2], &46_471_f64.to_le_bytes()),
        xlsb_record(0x00, &[1, 0, 300 | 0x1000 << 16], &[]),
        xlsb_record(0x06, &[1, 0], &xlsb_text("Łódź")),
        xlsb_record(0x0B, &[2, 0], &[0x2A]),
        xlsb_record(0xB0, &[0, 1, 0, 0], &[]),
    ];
    assert_eq!(
        lines("xlsb", xlsb("Alder", &styles, &sheet)).unwrap(),
        ["1: Alder|00417|2027-03-25", "2 hidden: Alder|Łódź|!#N/A"]
    );
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_xls_gives_rows_in_order_or_an_error(changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..60)) {
        let mut bytes = SHOWN[1].1.to_vec();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        if let Ok(rows) = open("xls", bytes).and_then(|source| crate::rows(&source, &reading(&source))) {
            prop_assert!(rows.is_sorted_by(|above, below| above.line < below.line));
        }
    }
}
