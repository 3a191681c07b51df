//! xls, the workbook of Excel 5 to 2003 ([MS-XLS]).

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::ops::{Range, RangeInclusive};

use encoding_rs::{Encoding, WINDOWS_1252};

use super::binary::{Fields, error_text, is_flat, too_short, utf16_units};
use super::number_format::Styles;
use super::package::not_a_spreadsheet;
use super::strings::SharedStrings;
use super::value::Value;
use super::{Area, Book, Found, Position, Sheet, Take, add_sheet, password};
use crate::read::budget::ByteBudget;
use crate::read::foreign::EARLY_EXCEL;
use crate::{Error, Result};

/// The cells of Excel 2, which are laid out in another way.
const EARLY_CELLS: RangeInclusive<u16> = 0x0002..=0x0005;
const FORMULA: u16 = 0x0006;
/// Its numbers in Excel 3 and 4, which some programs still write.
const FORMULA_ALIASES: [u16; 2] = [0x0206, 0x0406];
const END: u16 = 0x000A;
const DATE_1904: u16 = 0x0022;
const PASSWORD: u16 = 0x002F;
const FONT: u16 = 0x0031;
const CONTINUE: u16 = 0x003C;
const CODE_PAGE: u16 = 0x0042;
const UNCALCULATED: u16 = 0x005E;
const SHEET: u16 = 0x0085;
const PACKED_NUMBERS: u16 = 0x00BD;
const RICH_TEXT: u16 = 0x00D6;
const STYLE: u16 = 0x00E0;
const MERGES: u16 = 0x00E5;
const STRINGS: u16 = 0x00FC;
const SHARED_TEXT: u16 = 0x00FD;
const CALCULATED_BY: u16 = 0x01C1;
const NUMBER: u16 = 0x0203;
const TEXT: u16 = 0x0204;
const BOOLEAN_OR_ERROR: u16 = 0x0205;
const FORMULA_TEXT: u16 = 0x0207;
const ROW: u16 = 0x0208;
const PACKED_NUMBER: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const BEGIN: u16 = 0x0809;

const EXCEL_95: u16 = 0x0500;

#[derive(Default)]
pub(super) struct Xls {
    stream: Vec<u8>,
    sheets: Vec<Sheet>,
    starts: Vec<usize>,
    strings: SharedStrings,
    styles: Styles,
    /// Before Excel 97, texts were in a code page.
    code_page: Option<&'static Encoding>,
    /// For each style, the code page of its font's script, which overrules the workbook's.
    scripts: Vec<Option<&'static Encoding>>,
    calculated: bool,
}

impl Xls {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let size = bytes.len() as u64;
        let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(Error::damaged)?;
        // Beside the second, an xls with a sensitivity label has a sheet that only says so.
        if file.exists("EncryptedPackage") || file.exists("\tDRMContent") {
            return Err(password());
        }
        let name = ["Workbook", "Book"].into_iter().find(|name| file.is_stream(name));
        let found =
            file.open_stream(name.ok_or_else(not_a_spreadsheet)?).map_err(Error::damaged)?;
        let mut stream = Vec::new();
        found.take(size).read_to_end(&mut stream).map_err(Error::damaged)?;
        let mut book = Self::default();
        book.read_globals(&stream, ByteBudget::to_hold(size))?;
        Ok(Self { stream, ..book })
    }

    fn read_globals(&mut self, stream: &[u8], mut held: ByteBudget) -> Result<()> {
        let (mut custom, mut format_ids, mut from_1904) = (HashMap::new(), Vec::new(), false);
        let (mut fonts, mut names_code_page) = (Vec::new(), false);
        for mut record in records(stream)? {
            let (fields, code_page) = (&mut record.fields, self.code_page);
            match record.kind {
                BEGIN if fields.u16()? == EXCEL_95 => {
                    // It has no record that says who calculated it.
                    (self.code_page, self.calculated) = (Some(WINDOWS_1252), true);
                }
                CODE_PAGE if code_page.is_some() => {
                    let unknown = || Error::unusable("its code page is not known. Save it as xlsx");
                    self.code_page =
                        Some(codepage::to_encoding(fields.u16()?).ok_or_else(unknown)?);
                    names_code_page = true;
                }
                FONT if code_page.is_some() => {
                    let script = fields.0.get(12).copied().and_then(code_page_of_script);
                    if fonts.is_empty() && !names_code_page {
                        self.code_page = script.or(code_page);
                    }
                    // No font has the number 4.
                    fonts.extend((fonts.len() == 4).then_some(None));
                    fonts.push(script);
                }
                PASSWORD => return Err(password()),
                DATE_1904 => from_1904 = fields.u16()? == 1,
                CALCULATED_BY => self.calculated = fields.bytes(8)?[4..] != [0; 4],
                STYLE => {
                    self.scripts.push(fonts.get(usize::from(fields.u16()?)).copied().flatten());
                    format_ids.push(fields.u16()?);
                }
                FORMAT => {
                    held.spend(Styles::FORMAT_BYTES)?;
                    let id = fields.u16()?;
                    let length =
                        if code_page.is_some() { fields.u8()?.into() } else { fields.u16()? };
                    custom.insert(id, record.text(length, code_page)?);
                }
                SHEET => {
                    self.starts.push(fields.u32()? as usize);
                    let [state, kind, length] = fields.array()?;
                    let name = record.text(length.into(), code_page)?;
                    add_sheet(&mut self.sheets, name, state & 3 == 0 && kind == 0)?;
                }
                STRINGS => {
                    let (_uses, count) = (fields.u32()?, fields.u32()?);
                    while self.strings.len() < count as usize && record.has_more() {
                        let length = record.fields.u16()?;
                        self.strings.push(&record.text(length, None)?);
                    }
                }
                _ => {}
            }
        }
        self.styles = Styles::new(&format_ids, &custom, from_1904);
        Ok(())
    }

    /// A sheet ends before the next begins, so that no record is gone through for two of them.
    fn extent(&self, sheet: usize) -> Range<usize> {
        let start = self.starts[sheet];
        let others =
            self.starts.iter().enumerate().filter(|other| (*other.1, other.0) > (start, sheet));
        start..others.map(|(_, start)| *start).fold(self.stream.len(), usize::min)
    }

    fn value_in(&self, record: &mut Record) -> Result<Stored<'_>> {
        let fields = &mut record.fields;
        let style = fields.u16()?.into();
        let format = self.styles.format(style);
        let value = match record.kind {
            NUMBER => Value::Number(fields.f64()?, format),
            PACKED_NUMBER | PACKED_NUMBERS => Value::Number(fields.packed_number()?, format),
            SHARED_TEXT => Value::Text(self.strings.get(fields.u32()?)?),
            BOOLEAN_OR_ERROR => match fields.array()? {
                [value, 0] => Value::Boolean(value != 0),
                [code, _] => Value::Error(error_text(code)),
            },
            FORMULA => match fields.array::<8>()? {
                [1, _, value, .., 0xFF, 0xFF] => Value::Boolean(value != 0),
                [2, _, code, .., 0xFF, 0xFF] => Value::Error(error_text(code)),
                [3, .., 0xFF, 0xFF] => Value::Text(""),
                [.., 0xFF, 0xFF] => return Ok(Stored::Awaited { style }),
                bytes => Value::Number(f64::from_le_bytes(bytes), format),
            },
            _ => return self.text_in(record, style),
        };
        Ok(Stored::Value(value))
    }

    fn text_in(&self, record: &mut Record, style: usize) -> Result<Stored<'_>> {
        let length = record.fields.u16()?;
        let script = self.scripts.get(style).copied().flatten();
        record.text(length, script.or(self.code_page)).map(Stored::Text)
    }
}

/// Of a font's character set. Fonts say "Western" by default, so that counts for nothing.
fn code_page_of_script(character_set: u8) -> Option<&'static Encoding> {
    codepage::to_encoding(match character_set {
        77 => 10_000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}

enum Stored<'a> {
    Value(Value<'a>),
    Text(String),
    /// A formula's text, which is in a record of its own.
    Awaited {
        style: usize,
    },
}

impl Book for Xls {
    fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    fn scan(&self, sheet: usize, take: Take) -> Result<()> {
        if !self.calculated {
            take(Found::NoCalculation)?;
        }
        let mut cells: Vec<(Position, Stored, bool)> = Vec::new();
        for mut record in records(self.stream.get(self.extent(sheet)).ok_or_else(too_short)?)? {
            let fields = &mut record.fields;
            match record.kind {
                kind if EARLY_CELLS.contains(&kind) => return Err(Error::unusable(EARLY_EXCEL)),
                UNCALCULATED => _ = take(Found::NoCalculation)?,
                ROW => {
                    let [row, _, _, height, _, _, flags] = words(fields)?;
                    let (hidden, has_own_height) = (flags & 0x20 != 0, flags & 0x40 != 0);
                    if hidden || has_own_height && is_flat(height as u16) {
                        take(Found::HiddenRows(row..row + 1))?;
                    }
                }
                MERGES => {
                    for _ in 0..fields.u16()? {
                        let [top, bottom, left, right] = words(fields)?;
                        take(Found::Merge(Area { first: (top, left), last: (bottom, right) }))?;
                    }
                }
                FORMULA_TEXT => {
                    if let Some((_, result, true)) = cells.last_mut() {
                        let style = if let Stored::Awaited { style } = result { *style } else { 0 };
                        *result = self.text_in(&mut record, style)?;
                    }
                }
                PACKED_NUMBERS => {
                    let [row, first] = words(fields)?;
                    for column in (first..).take(fields.0.len() / 6) {
                        cells.push(((row, column), self.value_in(&mut record)?, false));
                    }
                }
                NUMBER | PACKED_NUMBER | SHARED_TEXT | TEXT | RICH_TEXT | BOOLEAN_OR_ERROR
                | FORMULA => {
                    let [row, column] = words(fields)?;
                    cells.push((
                        (row, column),
                        self.value_in(&mut record)?,
                        record.kind == FORMULA,
                    ));
                }
                _ => {}
            }
        }
        // Excel writes them in order, but reads them in any, and some programs rely on that.
        cells.sort_by_key(|(at, ..)| *at);
        for (at, stored, is_formula) in &cells {
            let value = match stored {
                Stored::Value(value) => *value,
                Stored::Text(text) => Value::Text(text),
                Stored::Awaited { .. } => Value::Missing,
            };
            if !take(Found::Cell { at: *at, value, is_formula: *is_formula })? {
                break;
            }
        }
        Ok(())
    }
}

fn words<const N: usize>(fields: &mut Fields) -> Result<[u32; N]> {
    let mut words = [0; N];
    for word in &mut words {
        *word = fields.u16()?.into();
    }
    Ok(words)
}

struct Record<'a> {
    kind: u16,
    fields: Fields<'a>,
    /// The stream after it, where a long record continues.
    rest: &'a [u8],
}

/// From the start of `stream` to the matching end, without the charts that are nested in between.
fn records(mut stream: &[u8]) -> Result<Vec<Record<'_>>> {
    let (mut records, mut depth) = (Vec::new(), 0_usize);
    loop {
        let record = Record::first_of(stream)?;
        stream = record.rest;
        match record.kind {
            BEGIN => depth += 1,
            END if depth <= 1 => return Ok(records),
            END => depth -= 1,
            _ => {}
        }
        if depth == 1 {
            records.push(record);
        }
    }
}

impl<'a> Record<'a> {
    fn first_of(stream: &'a [u8]) -> Result<Self> {
        let mut stream = Fields(stream);
        let (kind, length) = (stream.u16()?, stream.u16()?);
        let kind = if FORMULA_ALIASES.contains(&kind) { FORMULA } else { kind };
        Ok(Self { kind, fields: Fields(stream.bytes(length.into())?), rest: stream.0 })
    }

    /// Moves on to the record's continuation if this piece is used up.
    fn has_more(&mut self) -> bool {
        while self.fields.0.is_empty() {
            match Self::first_of(self.rest) {
                Ok(next) if next.kind == CONTINUE => *self = Self { kind: self.kind, ..next },
                _ => return false,
            }
        }
        true
    }

    fn text(&mut self, length: u16, code_page: Option<&'static Encoding>) -> Result<String> {
        if let Some(encoding) = code_page {
            let bytes = self.fields.bytes(length.into())?;
            return Ok(encoding.decode_without_bom_handling(bytes).0.into_owned());
        }
        if length == 0 && self.fields.0.is_empty() {
            return Ok(String::new());
        }
        let mut flags = self.fields.u8()?;
        let runs = if flags & 8 == 0 { 0 } else { self.fields.u16()? };
        let phonetic_bytes = if flags & 4 == 0 { 0 } else { self.fields.u32()? };
        let mut units = Vec::with_capacity(length.into());
        loop {
            let width = 1 + usize::from(flags & 1);
            let count = (usize::from(length) - units.len()).min(self.fields.0.len() / width);
            match self.fields.bytes(count * width)? {
                bytes if width == 2 => units.extend(utf16_units(bytes)),
                bytes => units.extend(bytes.iter().copied().map(u16::from)),
            }
            if units.len() == usize::from(length) {
                break;
            }
            // Each piece says anew how wide its characters are.
            self.has_more();
            flags = self.fields.u8()?;
        }
        let mut styling = 4 * usize::from(runs) + phonetic_bytes as usize;
        while styling > 0 && self.has_more() {
            styling -= self.fields.bytes(styling.min(self.fields.0.len()))?.len();
        }
        Ok(String::from_utf16_lossy(&units))
    }
}
