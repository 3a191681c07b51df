//! Small files that stand for huge tables load or are refused, in little memory.

use worktray_sheets::Error;

use crate::build::*;

/// Runs the calling test again in a process that may take 400 MB. True in that process.
fn is_capped() -> bool {
    if cfg!(not(target_os = "linux")) || std::env::var_os("MEMORY_IS_CAPPED").is_some() {
        return true;
    }
    let run = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -d 400000 && exec "$0" --exact "$1""#])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().unwrap())
        .env("MEMORY_IS_CAPPED", "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    assert!(run.status.success() && said.contains("1 passed"), "{said}");
    false
}

/// The line and width of each row.
fn shape(extension: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<(u32, usize)>, Error> {
    let (source, mut shape) = (open(extension, bytes)?, Vec::new());
    source.read(&reading(&source), &mut |row| {
        shape.push((row.line, row.extent()));
        Ok(true)
    })?;
    Ok(shape)
}

#[track_caller]
fn assert_too_large(extension: &str, bytes: impl AsRef<[u8]>, words: &str) {
    match shape(extension, bytes) {
        Err(Error::TooLarge(message)) => assert!(message.contains(words), "{message}"),
        other => panic!("{:?}", other.map(|rows| rows.len())),
    }
}

#[test]
fn far_off_cells_and_huge_merges_load() {
    if !is_capped() {
        return;
    }
    let span = r#"table:number-rows-spanned="1000000" table:number-columns-spanned="900""#;
    let gap = r#"<table:table-cell table:number-columns-repeated="989"/>"#;
    let rows = [
        ods_row("", &ods_text(span, "a")),
        ods_row(r#"table:number-rows-repeated="89998""#, gap),
        ods_row("", &(gap.to_owned() + &ods_text("", "b"))),
        ods_row(r#"table:number-rows-repeated="4000000000" table:visibility="collapse""#, gap),
    ];
    assert_eq!(shape("ods", ods("", &rows.concat())).unwrap(), [(1, 1), (90_000, 990)]);

    let xlsx = Xlsx {
        rows: r#"<row><c><v>1</v></c></row><row><c r="ALB90000"><v>2</v></c></row>"#,
        after_rows: r#"<mergeCells><mergeCell ref="A90001:XFD1048576"/><mergeCell ref="A1:ALA90000"/></mergeCells>"#,
        ..Xlsx::default()
    };
    assert_eq!(shape("xlsx", xlsx.bytes()).unwrap(), [(1, 1), (90_000, 990)]);

    let cells = [[0, 0, 0], [65_535, 255, 0]].map(|at| xls_record(0x0203, &at, &[0; 8]));
    assert_eq!(shape("xls", xls(EXCEL_97, &[], &cells)).unwrap(), [(1, 1), (65_536, 256)]);
}

#[test]
fn a_text_that_is_repeated_without_end_is_refused() {
    if !is_capped() {
        return;
    }
    let text = "x".repeat(2 << 20);
    let strings = &format!("<si><t>{text}</t></si>");
    let cell = r#"<c t="s"><v>0</v></c>"#;
    let xlsx =
        |rows: &str, after_rows| Xlsx { strings, rows, after_rows, ..Xlsx::default() }.bytes();
    assert_too_large("xlsx", xlsx(&format!("<row>{cell}</row>").repeat(3_000), ""), "expands");
    assert_too_large("xlsx", xlsx(&format!("<row>{}</row>", cell.repeat(900)), ""), "16 MB");
    let beside = format!("<row>{cell}</row>{}", "<row><c/><c><v>1</v></c></row>".repeat(3_000));
    assert_too_large("xlsx", xlsx(&beside, r#"<mergeCell ref="A1:A3001"/>"#), "expands");

    let rows = (0..3_000)
        .flat_map(|row| [xlsb_record(0, &[row, 0, 0], &[]), xlsb_record(7, &[0; 3], &[])]);
    assert_too_large("xlsb", xlsb(&text[..200_000], &[], &rows.collect::<Vec<_>>()), "expands");

    let string =
        xls_record(0x00FC, &[1, 0, 1, 0, 60_000], &[&[0][..], &text.as_bytes()[..60_000]].concat());
    let cells: Vec<_> =
        (0..20_000).map(|row| xls_record(0x00FD, &[row, 0, 0, 0, 0], &[])).collect();
    assert_too_large("xls", xls(EXCEL_97, &[string], &cells), "expands");

    let (down, across) =
        (r#"table:number-rows-repeated="1000000""#, r#"table:number-columns-repeated="999""#);
    assert_too_large("ods", ods("", &ods_row(down, &ods_text(across, "x"))), "expands");
    let spaces = r#"x<text:s text:c="4000000000"/>"#.repeat(100);
    assert_too_large("ods", ods("", &ods_row("", &ods_text("", &spaces))), "16 MB");

    let format =
        format!(r#"<numFmts><numFmt numFmtId="164" formatCode="{}"/></numFmts>"#, &text[..500_000]);
    let styles = &format!("{format}<cellXfs>{}</cellXfs>", r#"<xf numFmtId="164"/>"#.repeat(5_000));
    let rows = "<row><c><v>1</v></c></row>";
    assert_eq!(shape("xlsx", Xlsx { styles, rows, ..Xlsx::default() }.bytes()).unwrap(), [(1, 1)]);
}

#[test]
fn one_huge_value_or_line_is_refused() {
    if !is_capped() {
        return;
    }
    let text = "x".repeat(17 << 20);
    assert_too_large("json", format!(r#"[{{"a":1}},{{"a":"{text}"}}]"#), "line 2 is longer");
    assert_too_large("jsonl", format!("{{}}\n\n{{\"a\":\"{text}\"}}"), "line 3 is longer");
    assert_too_large("csv", format!("a\n\"{text}"), "line 2 is longer");
    assert_too_large("csv", ",".repeat(17 << 20), "1,000 columns");
    assert_too_large("csv", format!("a{}b", "\n".repeat(17 << 20)), "empty lines");
    assert_too_large("jsonl", format!("{{{}\"a\":1}}", "\"a\":1,".repeat(5_000)), "1,000 columns");
    let rows = &format!(r#"<row><c t="inlineStr"><is><t>{text}</t></is></c></row>"#);
    assert_too_large("xlsx", Xlsx { rows, ..Xlsx::default() }.bytes(), "longer than 16 MB");
}

#[test]
fn an_archive_may_unpack_only_in_proportion_to_its_size() {
    let mut bytes = ods("", "");
    let entry = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(100_u32 << 20).to_le_bytes());
    assert_too_large("ods", bytes, "expands to more than 64 MB");
}
