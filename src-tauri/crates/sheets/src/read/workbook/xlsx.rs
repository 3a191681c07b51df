//! xlsx (ECMA-376). calamine gives the values; the parts are skimmed for what it leaves out, and to
//! make sure that it can hold them.

use std::collections::HashMap;

use calamine::{DataRef, Reader};

use super::number_format::Styles;
use super::package::{Package, SheetList, split};
use super::value::Value;
use super::xml::{Attributes, Node, is_true, parsed};
use super::{Area, Book, Found, Position, Sheet, Take, is_flat};
use crate::read::budget::{ByteBudget, MAX_ROW_BYTES, too_long};
use crate::{Error, Result};

/// What calamine takes in memory for an element beyond its text, roughly.
const STRING_BYTES: usize = 48;
const RECORD_BYTES: usize = 256;

pub(super) struct Xlsx {
    package: Package,
    list: SheetList,
    styles: Styles,
    calculated: bool,
}

impl Xlsx {
    pub fn open(package: Package, workbook: &str) -> Result<Self> {
        let (links, mut held) = (package.links(workbook)?, package.memory_budget());
        let (mut list, mut calculated, mut from_1904) = (SheetList::default(), false, false);
        weigh(&package, workbook, &mut held, &mut |node| {
            match node {
                Node::Open("sheet", attributes) => {
                    let [name, state, id] = attributes.get(["name", "state", "id"]);
                    let visible = state.is_none_or(|state| state == "visible");
                    let link = id.and_then(|id| links.get(&*id));
                    list.add(name.unwrap_or_default().into_owned(), visible, link)?;
                }
                Node::Open("workbookPr", attributes) => {
                    from_1904 |= is_true(&attributes.get(["date1904"])[0]);
                }
                Node::Open("calcPr", attributes) => {
                    let [on_load, on_save] = attributes.get(["fullCalcOnLoad", "calcOnSave"]);
                    calculated = !is_true(&on_load) && (on_save.is_none() || is_true(&on_save));
                }
                _ => {}
            }
            Ok(())
        })?;
        let (folder, _) = split(workbook);
        for part in ["sharedStrings.xml", "theme/theme1.xml"] {
            weigh(&package, &format!("{folder}{part}"), &mut held, &mut |_| Ok(()))?;
        }
        let styles = styles(&package, &format!("{folder}styles.xml"), from_1904, &mut held)?;
        Ok(Self { package, list, styles, calculated })
    }
}

/// Goes through a part, if it is there, that calamine keeps in memory.
fn weigh(
    package: &Package,
    part: &str,
    held: &mut ByteBudget,
    see: &mut dyn FnMut(Node) -> Result<()>,
) -> Result<()> {
    if !package.has(part) {
        return Ok(());
    }
    let mut weighed = 0;
    package.walk(part, &mut |node, end| {
        let element = match node {
            Node::Open("si", _) => STRING_BYTES,
            Node::Open("xf" | "font" | "fill" | "border" | "sheet" | "definedName", _) => {
                RECORD_BYTES
            }
            _ => 0,
        };
        held.spend(element + (end - std::mem::replace(&mut weighed, end)) as usize)?;
        see(node).map(|()| true)
    })
}

fn styles(package: &Package, part: &str, from_1904: bool, held: &mut ByteBudget) -> Result<Styles> {
    let (mut custom, mut format_ids) = (HashMap::new(), Vec::new());
    let (mut in_formats, mut in_cell_styles, mut longest_text) = (false, false, 0);
    weigh(package, part, held, &mut |node| {
        match node {
            Node::Open("numFmts", _) | Node::Close("numFmts") => in_formats = !in_formats,
            Node::Open("cellXfs", _) | Node::Close("cellXfs") => in_cell_styles = !in_cell_styles,
            Node::Open("numFmt" | "name", attributes) => {
                let [id, format, font] = attributes.get(["numFmtId", "formatCode", "val"]);
                let text = format.or(font).unwrap_or_default();
                longest_text = longest_text.max(text.len());
                custom
                    .extend(parsed::<u16>(&id).filter(|_| in_formats).zip(Some(text.into_owned())));
            }
            Node::Open("xf", attributes) if in_cell_styles => {
                format_ids.push(parsed::<u16>(&attributes.get(["numFmtId"])[0]).unwrap_or(0));
            }
            _ => {}
        }
        Ok(())
    })?;
    // calamine copies a format and a font's name into each style.
    held.spend(format_ids.len().saturating_mul(2 * longest_text))?;
    held.spend(custom.len() * Styles::FORMAT_BYTES)?;
    Ok(Styles::new(&format_ids, &custom, from_1904))
}

/// A `c` element, as far as it has been read.
#[derive(Default)]
struct Skimmed {
    style: usize,
    is_number: bool,
    is_text: bool,
    is_formula: bool,
    has_value: bool,
    in_value: bool,
    value: String,
}

impl Skimmed {
    fn value<'a>(&'a self, styles: &'a Styles) -> Value<'a> {
        match self.value.trim().parse() {
            Ok(number) if self.is_number => Value::Number(number, styles.format(self.style)),
            _ if !self.value.is_empty() || self.is_text && self.has_value => {
                Value::Text(&self.value)
            }
            _ => Value::Missing,
        }
    }
}

impl Book for Xlsx {
    fn sheets(&self) -> &[Sheet] {
        &self.list.sheets
    }

    fn skim(&self, sheet: usize, take: Take) -> Result<()> {
        if !self.calculated {
            take(Found::NoCalculation)?;
        }
        let (mut at, mut cell, mut row_start): (Position, _, _) =
            ((0, 0), Skimmed::default(), None);
        self.package.walk(&self.list.parts[sheet], &mut |node, end| {
            if row_start.is_some_and(|start: u64| end - start > MAX_ROW_BYTES as u64) {
                return Err(too_long(at.0.saturating_add(1)));
            }
            match node {
                Node::Open("row", attributes) => {
                    let [line, hidden, height] = attributes.get(["r", "hidden", "ht"]);
                    at = (parsed(&line).map_or(at.0, |line: u32| line.saturating_sub(1)), 0);
                    row_start = Some(end);
                    if is_true(&hidden) || parsed(&height).is_some_and(is_flat) {
                        return take(Found::HiddenRows(at.0..at.0.saturating_add(1)));
                    }
                }
                Node::Close("row") => at = (at.0.saturating_add(1), 0),
                Node::Close("sheetData") => row_start = None,
                Node::Open("c", attributes) => {
                    let [name, style, kind] = attributes.get(["r", "s", "t"]);
                    at = name.and_then(|name| position(&name)).unwrap_or(at);
                    cell = Skimmed {
                        style: parsed(&style).unwrap_or(0),
                        is_number: matches!(kind.as_deref(), None | Some("n")),
                        is_text: matches!(kind.as_deref(), Some("str" | "inlineStr")),
                        ..Skimmed::default()
                    };
                }
                Node::Open("f", _) => cell.is_formula = true,
                Node::Open("v" | "t", _) => (cell.has_value, cell.in_value) = (true, true),
                Node::Close("v" | "t") => cell.in_value = false,
                Node::Text(text) if cell.in_value => cell.value.push_str(text),
                Node::Close("c") => {
                    let (value, is_formula) = (cell.value(&self.styles), cell.is_formula);
                    let found = Found::Cell { at, value, is_formula };
                    at.1 = at.1.saturating_add(1);
                    return take(found);
                }
                Node::Open("mergeCell", attributes) => {
                    return area(&attributes).map_or(Ok(true), |area| take(Found::Merge(area)));
                }
                Node::Open("sheetCalcPr", attributes)
                    if is_true(&attributes.get(["fullCalcOnLoad"])[0]) =>
                {
                    return take(Found::NoCalculation);
                }
                _ => {}
            }
            Ok(true)
        })
    }

    fn cells(&self, sheet: usize, take: Take) -> Result<()> {
        let mut book = calamine::Xlsx::new(self.package.bytes.clone()).map_err(Error::damaged)?;
        let name = &self.list.sheets[sheet].name;
        let mut cells = book.worksheet_cells_reader(name).map_err(Error::damaged)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(Error::damaged)? {
            let error;
            let format = self.styles.format(style);
            let value = match cell.get_value() {
                DataRef::Empty => Value::Missing,
                DataRef::String(text) | DataRef::DurationIso(text) => Value::Text(text),
                DataRef::SharedString(text) => Value::Text(text),
                DataRef::Bool(value) => Value::Boolean(*value),
                DataRef::Int(value) => Value::Number(*value as f64, format),
                DataRef::Float(value) => Value::Number(*value, format),
                DataRef::DateTime(time) => Value::Number(time.as_f64(), format),
                DataRef::DateTimeIso(text) => Value::Date { text, shows_time: false },
                DataRef::Error(kind) => {
                    error = kind.to_string();
                    Value::Error(&error)
                }
            };
            if !take(Found::Cell { at: cell.get_position(), value, is_formula: false })? {
                break;
            }
        }
        Ok(())
    }
}

/// Of a name such as `B12`.
fn position(name: &str) -> Option<Position> {
    let (letters, line) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let column =
        (letters.bytes().filter(u8::is_ascii_alphabetic)).try_fold(0_u32, |column, letter| {
            column.checked_mul(26)?.checked_add(u32::from(letter.to_ascii_uppercase() - b'A') + 1)
        })?;
    Some((line.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

fn area(attributes: &Attributes) -> Option<Area> {
    let [name] = attributes.get(["ref"]);
    let (first, last) = name.as_deref()?.split_once(':')?;
    Some(Area { first: position(first)?, last: position(last)? })
}
