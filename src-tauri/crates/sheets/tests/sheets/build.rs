//! Files as other programs write them, and their rows in a form that is easy to compare.

use std::io::{Cursor, Write};

use worktray_sheets::{Cell, Error, Reading, Row, Source};
use zip::write::SimpleFileOptions;

pub fn open(extension: &str, bytes: impl AsRef<[u8]>) -> Result<Source, Error> {
    let mut file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    Source::open(file.path())
}

/// Of the first sheet that is offered.
pub fn reading(source: &Source) -> Reading {
    Reading { sheet: source.sheets().unwrap().into_iter().next(), ..Reading::default() }
}

/// Each row as `LINE: a|b`, with `!` before a broken cell.
pub fn lines(extension: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<String>, Error> {
    let source = open(extension, bytes)?;
    Ok(crate::rows(&source, &reading(&source))?.iter().map(line).collect())
}

fn line(row: &Row) -> String {
    let cell = |cell: &Cell| match cell {
        Cell::Broken { shown, .. } => format!("!{shown}"),
        cell => cell.text().to_owned(),
    };
    let cells: Vec<_> = row.cells[..row.extent()].iter().map(cell).collect();
    let hidden = if row.hidden { " hidden" } else { "" };
    let cut = if row.cut_short { " cut" } else { "" };
    let total = if row.declared_total { " total" } else { "" };
    format!("{}{hidden}{cut}{total}: {}", row.line, cells.join("|"))
}

pub fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        let quick = SimpleFileOptions::default().compression_level(Some(1));
        archive.start_file(*name, quick).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each kind and target, with the ids `a`, `b` and so on.
pub fn links(links: &[(&str, &str)]) -> Vec<u8> {
    let link = |(id, (kind, target))| {
        let kind = format!("http://purl.oclc.org/ooxml/officeDocument/relationships/{kind}");
        format!(r#"<Relationship Id="{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let links: String = ('a'..).zip(links.iter().copied()).map(link).collect();
    format!("<Relationships>{links}</Relationships>").into()
}

/// No part has its usual name, and a decoy has that of the styles.
fn package([book, strings, styles, sheet]: [&[u8]; 4]) -> Vec<u8> {
    let of_book = [("worksheet", "/S"), ("sharedStrings", "../t/Texts"), ("styles", "looks")];
    zipped(&[
        ("_rels/.rels", &links(&[("officeDocument", "xl/book")])),
        ("xl/_rels/book.rels", &links(&of_book)),
        ("xl/book", book),
        ("t/texts", strings),
        ("xl/looks", styles),
        ("xl/styles.xml", b"<styleSheet/>"),
        ("S", sheet),
        // For a binary sheet that lists it: A1:B2, with a header and totals.
        ("_rels/S.rels", &links(&[("table", "table")])),
        ("table", &xlsb_record(0x157, &[0, 1, 0, 1, 0, 1, 1, 1], &[])),
    ])
}

/// The content of each part's root element.
#[derive(Default)]
pub struct Xlsx<'a> {
    pub book: &'a str,
    pub strings: &'a str,
    pub styles: &'a str,
    pub rows: &'a str,
    pub after_rows: &'a str,
    pub in_utf16: bool,
}

impl Xlsx<'_> {
    pub fn bytes(&self) -> Vec<u8> {
        let Self { book, strings, styles, rows, after_rows, in_utf16 } = self;
        let book =
            format!(r#"<workbook><sheets><sheet name="S" r:id="a"/></sheets>{book}</workbook>"#);
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData>{after_rows}</worksheet>");
        let strings = format!("<sst>{strings}</sst>");
        let styles = format!("<styleSheet>{styles}</styleSheet>");
        let parts = [book, strings, styles, sheet].map(|part| match in_utf16 {
            true => format!("\u{feff}{part}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            false => part.into_bytes(),
        });
        package(parts.each_ref().map(Vec::as_slice))
    }
}

pub fn ods(styles: &str, rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content>{styles}<office:body><office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet></office:body></office:document-content>"#
    );
    zipped(&[("content.xml", content.as_bytes())])
}

pub fn ods_row(attributes: &str, cells: &str) -> String {
    format!("<table:table-row {attributes}>{cells}</table:table-row>")
}

pub fn ods_text(attributes: &str, text: &str) -> String {
    format!(
        r#"<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>"#
    )
}

pub fn xls_record(kind: u16, words: &[u16], bytes: &[u8]) -> Vec<u8> {
    let head = [kind, (2 * words.len() + bytes.len()) as u16];
    head.iter().chain(words).flat_map(|word| word.to_le_bytes()).chain(bytes.to_vec()).collect()
}

pub const EXCEL_95: u16 = 0x0500;
pub const EXCEL_97: u16 = 0x0600;

pub fn xls(version: u16, globals: &[Vec<u8>], sheet: &[Vec<u8>]) -> Vec<u8> {
    let begin = |kind| xls_record(0x0809, &[version, kind, 0, 0], &[]);
    let end = xls_record(0x000A, &[], &[]);
    let name: &[u8] = if version == EXCEL_95 { b"\x01S" } else { b"\x01\0S" };
    let globals = |start| {
        [begin(5), globals.concat(), xls_record(0x0085, &[start, 0, 0], name), end.clone()].concat()
    };
    let stream = [globals(globals(0).len() as u16), begin(0x10), sheet.concat(), end.clone()];
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream.concat()).unwrap();
    file.into_inner().into_inner()
}

pub fn xlsb_record(kind: u32, numbers: &[u32], bytes: &[u8]) -> Vec<u8> {
    let content: Vec<_> =
        numbers.iter().flat_map(|n| n.to_le_bytes()).chain(bytes.to_vec()).collect();
    let mut record = Vec::new();
    for mut number in [kind, content.len() as u32] {
        while number > 0x7F {
            record.push(number as u8 | 0x80);
            number >>= 7;
        }
        record.push(number as u8);
    }
    [record, content].concat()
}

pub fn xlsb_text(text: &str) -> Vec<u8> {
    let length = text.encode_utf16().count() as u32;
    length.to_le_bytes().into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect()
}

pub fn xlsb(string: &str, styles: &[Vec<u8>], sheet: &[Vec<u8>]) -> Vec<u8> {
    let listed = xlsb_record(0x9C, &[0, 1], &["a", "S"].map(xlsb_text).concat());
    package([
        &[xlsb_record(0x83, &[], &[]), listed].concat(),
        &xlsb_record(0x13, &[], &[vec![0], xlsb_text(string)].concat()),
        &styles.concat(),
        &sheet.concat(),
    ])
}
