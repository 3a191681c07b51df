//! Ids that a sheet stores as numbers and shows with leading zeros, such as 417 under `00000`.
//!
//! calamine gives number formats only for xlsx, so those of xls and ods are looked up here.

use std::collections::HashMap;
use std::io::{BufReader, Read};
use std::rc::Rc;

use quick_xml::events::{BytesStart, Event};

use super::workbook::Bytes;
use crate::{Error, MAX_COLUMNS, Result};

/// Number formats that pad, by row and column.
pub(super) type Formats = HashMap<(u32, u32), Rc<str>>;

/// A whole number under a format made of zeros and fixed text, such as `000-00` or `"A"0000`.
pub(super) fn shown(digits: &str, format: &str) -> Option<String> {
    let mut places = Vec::new();
    let mut format = format.chars();
    while let Some(next) = format.next() {
        match next {
            ';' => break,
            '0' => places.push(None),
            '\\' => places.push(Some(format.next()?)),
            '"' => places.extend(format.by_ref().take_while(|c| *c != '"').map(Some)),
            '-' | ' ' | '(' | ')' => places.push(Some(next)),
            _ => return None,
        }
    }
    let zeros = places.iter().filter(|place| place.is_none()).count();
    if zeros < 2 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = format!("{digits:0>zeros$}");
    // Digits beyond the format's zeros all go to the first one.
    let mut groups = (digits.len() - zeros + 1..=digits.len())
        .scan(0, |from, to| Some(&digits[std::mem::replace(from, to)..to]));
    places
        .into_iter()
        .map(|place| place.map(String::from).or_else(|| groups.next().map(String::from)))
        .collect()
}

/// Follows the BIFF8 records of [MS-XLS]. None if the file is an older kind.
pub(super) fn in_xls(bytes: Bytes, sheet: usize) -> Option<Formats> {
    const FORMAT: u16 = 0x041E;
    const XF: u16 = 0x00E0;
    const BOUND_SHEET: u16 = 0x0085;
    const END: u16 = 0x000A;
    const NUMBER: u16 = 0x0203;
    const RK: u16 = 0x027E;
    const FORMULA: u16 = 0x0006;
    const MUL_RK: u16 = 0x00BD;

    fn word(data: &[u8], at: usize) -> Option<u16> {
        Some(u16::from_le_bytes(data.get(at..at + 2)?.try_into().ok()?))
    }
    fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
        std::iter::from_fn(move || {
            let (kind, end) = (word(stream, 0)?, 4 + usize::from(word(stream, 2)?));
            let data = stream.get(4..end)?;
            stream = &stream[end..];
            (kind != END).then_some((kind, data))
        })
    }

    let mut stream = Vec::new();
    cfb::CompoundFile::open(bytes)
        .ok()?
        .open_stream("Workbook")
        .ok()?
        .read_to_end(&mut stream)
        .ok()?;
    let (mut formats, mut styles, mut offsets) = (HashMap::new(), Vec::new(), Vec::new());
    for (kind, data) in records(&stream) {
        match kind {
            FORMAT => {
                let (wide, text) = (data.get(4)? & 1 == 1, data.get(5..)?);
                let units = text.chunks_exact(if wide { 2 } else { 1 });
                let units = units.map(|unit| word(unit, 0).unwrap_or(unit[0].into()));
                let format: String = char::decode_utf16(units).flatten().collect();
                if shown("0", &format).is_some() {
                    formats.insert(word(data, 0)?, Rc::from(format));
                }
            }
            XF => styles.push(word(data, 2)?),
            BOUND_SHEET => offsets.push(u32::from_le_bytes(data.get(..4)?.try_into().ok()?)),
            _ => {}
        }
    }
    let mut padded = Formats::new();
    for (kind, data) in records(stream.get(*offsets.get(sheet)? as usize..)?) {
        let cells = match kind {
            NUMBER | RK | FORMULA => 1,
            MUL_RK => data.len().saturating_sub(6) / 6,
            _ => 0,
        };
        for index in 0..cells {
            let style = styles.get(usize::from(word(data, 4 + 6 * index)?));
            if let Some(format) = style.and_then(|id| formats.get(id)) {
                let position = (word(data, 0)?.into(), u32::from(word(data, 2)?) + index as u32);
                padded.insert(position, Rc::clone(format));
            }
        }
    }
    Some(padded)
}

/// An ods cell holds the text that it shows, which gives its format away.
pub(super) fn in_ods(bytes: Bytes, sheet: usize) -> Result<Formats> {
    const SHEET_ROWS: u32 = 1 << 20;

    fn attribute(element: &BytesStart, name: &str) -> Option<String> {
        Some(element.try_get_attribute(name).ok()??.value.into_owned())
    }
    let repeats = |element: &BytesStart, name| {
        attribute(element, name).and_then(|n| n.parse().ok()).unwrap_or(1_u32)
    };

    let mut archive = zip::ZipArchive::new(bytes).map_err(Error::damaged)?;
    let content = archive.by_name("content.xml").map_err(Error::damaged)?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    let mut padded = Formats::new();
    let (mut tables, mut rows, mut columns, mut value) = (0, 0..0_u32, 0..0_u32, None);
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(Error::damaged)? {
            Event::Start(element) => match element.name().as_ref() {
                "table:table" => (tables, rows) = (tables + 1, 0..0),
                "table:table-row" => {
                    let end =
                        rows.end.saturating_add(repeats(&element, "table:number-rows-repeated"));
                    (rows, columns) = (rows.end..end.min(SHEET_ROWS), 0..0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let count = repeats(&element, "table:number-columns-repeated");
                    columns =
                        columns.end..columns.end.saturating_add(count).min(MAX_COLUMNS as u32);
                    value = attribute(&element, "office:value");
                }
                _ => {}
            },
            Event::Text(text) if tables == sheet + 1 => {
                let text = text.xml10_content();
                let format = text
                    .chars()
                    .map(|c| if c.is_ascii_digit() { "0".into() } else { format!("\\{c}") });
                let format: Rc<str> = format.collect::<String>().into();
                let starts_with_zero = text.chars().find(char::is_ascii_digit) == Some('0');
                let pads = value
                    .as_ref()
                    .and_then(|value| shown(value, &format))
                    .is_some_and(|shown| shown == text);
                if starts_with_zero && pads && !text.contains(['.', ',']) {
                    let cells = rows
                        .clone()
                        .flat_map(|row| columns.clone().map(move |column| (row, column)));
                    padded.extend(cells.map(|position| (position, Rc::clone(&format))));
                }
            }
            Event::Eof => return Ok(padded),
            _ => {}
        }
    }
}
