//! xlsb, Excel's binary workbook ([MS-XLSB]).

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use super::binary::{Fields, error_text, is_flat, too_short, utf16_units};
use super::number_format::Styles;
use super::package::{Package, SheetList, Tables};
use super::strings::SharedStrings;
use super::value::Value;
use super::{Area, Book, Found, Sheet, Take};
use crate::Result;
use crate::read::budget::{MAX_ROW_BYTES, value_too_long};

const ROW: u32 = 0x00;
const BLANK: u32 = 0x01;
const PACKED_NUMBER: u32 = 0x02;
const ERROR: u32 = 0x03;
const BOOLEAN: u32 = 0x04;
const NUMBER: u32 = 0x05;
const TEXT: u32 = 0x06;
const SHARED_TEXT: u32 = 0x07;
const FORMULA_TEXT: u32 = 0x08;
const FORMULA_NUMBER: u32 = 0x09;
const FORMULA_BOOLEAN: u32 = 0x0A;
const FORMULA_ERROR: u32 = 0x0B;
/// `BLANK` to `SHARED_TEXT` again, without a column: each follows the cell before it.
const SHORT_BLANK: u32 = 0x0C;
const SHORT_SHARED_TEXT: u32 = 0x12;
const STRING_ITEM: u32 = 0x13;
const FORMAT: u32 = 0x2C;
const STYLE: u32 = 0x2F;
const RICH_TEXT: u32 = 0x3E;
const BEGIN_BOOK: u32 = 0x83;
const BOOK_PROPERTIES: u32 = 0x99;
const SHEET: u32 = 0x9C;
const MERGE: u32 = 0xB0;
const BEGIN_TABLE: u32 = 0x157;
const BEGIN_CELL_STYLES: u32 = 0x269;
const END_CELL_STYLES: u32 = 0x26A;
const TABLE_PART: u32 = 0x295;

pub(super) struct Xlsb {
    package: Package,
    list: SheetList,
    strings: SharedStrings,
    styles: Styles,
}

pub(super) fn is_binary(package: &Package, workbook: &str) -> Result<bool> {
    package.read(workbook, |mut part| Ok(seven_bit_number(&mut part)? == BEGIN_BOOK))
}

impl Xlsb {
    pub fn open(package: Package, workbook: &str) -> Result<Self> {
        let (links, mut held) = (package.links(workbook)?, package.memory_budget());
        let (mut list, mut strings, mut from_1904) =
            (SheetList::default(), SharedStrings::default(), false);
        let (mut custom, mut format_ids, mut in_cell_styles) = (HashMap::new(), Vec::new(), false);
        let optional = ["sharedStrings", "styles"].map(|kind| package.linked(&links, kind));
        for part in optional.into_iter().flatten().chain([workbook]) {
            records(&package, part, &mut |kind, mut fields| {
                held.spend(2 * (fields.0.len() + size_of::<String>()))?;
                match kind {
                    BOOK_PROPERTIES => from_1904 = fields.u8()? & 1 == 1,
                    SHEET => {
                        let (state, _tab) = (fields.u32()?, fields.u32()?);
                        let link = links.get(&text(&mut fields)?);
                        list.add(text(&mut fields)?, state == 0, link)?;
                    }
                    STRING_ITEM => strings.push(&rich_text(&mut fields)?),
                    FORMAT => {
                        held.spend(Styles::FORMAT_BYTES)?;
                        custom.insert(fields.u16()?, text(&mut fields)?);
                    }
                    BEGIN_CELL_STYLES | END_CELL_STYLES => in_cell_styles = !in_cell_styles,
                    STYLE if in_cell_styles => {
                        let _parent = fields.u16()?;
                        format_ids.push(fields.u16()?);
                    }
                    _ => {}
                }
                Ok(true)
            })?;
        }
        Ok(Self { package, list, strings, styles: Styles::new(&format_ids, &custom, from_1904) })
    }
}

impl Book for Xlsb {
    fn sheets(&self) -> &[Sheet] {
        &self.list.sheets
    }

    fn scan(&self, sheet: usize, take: Take) -> Result<()> {
        let (mut row, mut next_column) = (0, 0);
        let mut tables = Tables::of(&self.package, &self.list.parts[sheet]);
        records(&self.package, &self.list.parts[sheet], &mut |kind, mut fields| {
            let (kind, column) = match kind {
                ROW => {
                    (row, next_column) = (fields.u32()?, 0);
                    let (_style, height, flags) = (fields.u32()?, fields.u16()?, fields.u16()?);
                    let (hidden, has_own_height) = (flags & 0x1000 != 0, flags & 0x2000 != 0);
                    if hidden || has_own_height && is_flat(height) {
                        return take(Found::HiddenRows(row..row.saturating_add(1)));
                    }
                    return Ok(true);
                }
                MERGE => return take(Found::Merge(area(&mut fields)?)),
                TABLE_PART => {
                    if let Some(part) = tables.part(&text(&mut fields)?)? {
                        report_totals(&self.package, &part, take)?;
                    }
                    return Ok(true);
                }
                BLANK..=FORMULA_ERROR | RICH_TEXT => (kind, fields.u32()?),
                SHORT_BLANK..=SHORT_SHARED_TEXT => (kind - SHORT_BLANK + BLANK, next_column),
                _ => return Ok(true),
            };
            next_column = column.saturating_add(1);
            let format = self.styles.format((fields.u32()? & 0xFF_FFFF) as usize);
            let own_text;
            let value = match kind {
                PACKED_NUMBER => Value::Number(fields.packed_number()?, format),
                NUMBER | FORMULA_NUMBER => Value::Number(fields.f64()?, format),
                ERROR | FORMULA_ERROR => Value::Error(error_text(fields.u8()?)),
                BOOLEAN | FORMULA_BOOLEAN => Value::Boolean(fields.u8()? != 0),
                SHARED_TEXT => Value::Text(self.strings.get(fields.u32()?)?),
                TEXT | FORMULA_TEXT | RICH_TEXT => {
                    own_text =
                        if kind == RICH_TEXT { rich_text(&mut fields) } else { text(&mut fields) }?;
                    Value::Text(&own_text)
                }
                _ => Value::Missing,
            };
            let is_formula = (FORMULA_TEXT..=FORMULA_ERROR).contains(&kind);
            take(Found::Cell { at: (row, column), value, is_formula })
        })
    }
}

fn report_totals(package: &Package, table: &str, take: Take) -> Result<()> {
    records(package, table, &mut |kind, mut fields| {
        if kind == BEGIN_TABLE {
            let (area, _type_id_and_headers) = (area(&mut fields)?, fields.bytes(12)?);
            if fields.u32()? > 0 {
                take(Found::TableWithTotals(area))?;
            }
        }
        Ok(false)
    })
}

fn area(fields: &mut Fields) -> Result<Area> {
    let (top, bottom) = (fields.u32()?, fields.u32()?);
    Ok(Area { first: (top, fields.u32()?), last: (bottom, fields.u32()?) })
}

fn records(
    package: &Package,
    part: &str,
    take: &mut dyn FnMut(u32, Fields) -> Result<bool>,
) -> Result<()> {
    package.read(part, |part| {
        let (mut part, mut record) = (BufReader::new(part), Vec::new());
        while !part.fill_buf()?.is_empty() {
            let (kind, length) = (seven_bit_number(&mut part)?, seven_bit_number(&mut part)?);
            if length as usize > MAX_ROW_BYTES {
                return Err(value_too_long());
            }
            record.resize(length as usize, 0);
            part.read_exact(&mut record).map_err(|_| too_short())?;
            if !take(kind, Fields(&record))? {
                break;
            }
        }
        Ok(())
    })
}

/// Up to four bytes, whose top bits say whether another follows.
fn seven_bit_number(part: &mut impl Read) -> Result<u32> {
    let (mut number, mut byte) = (0, [0]);
    for shift in [0, 7, 14, 21] {
        part.read_exact(&mut byte).map_err(|_| too_short())?;
        number |= u32::from(byte[0] & 0x7F) << shift;
        if byte[0] < 0x80 {
            break;
        }
    }
    Ok(number)
}

fn text(fields: &mut Fields) -> Result<String> {
    let units = match fields.u32()? {
        // No text at all.
        u32::MAX => 0,
        units => units as usize,
    };
    let units: Vec<_> = utf16_units(fields.bytes(units.saturating_mul(2))?).collect();
    Ok(String::from_utf16_lossy(&units))
}

fn rich_text(fields: &mut Fields) -> Result<String> {
    let _flags = fields.u8()?;
    text(fields)
}
