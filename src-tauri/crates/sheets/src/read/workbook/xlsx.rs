//! xlsx (ECMA-376).

use std::borrow::Cow;
use std::collections::HashMap;

use super::number_format::{Kind, Styles};
use super::package::{Package, SheetList, Tables, not_a_spreadsheet};
use super::strings::SharedStrings;
use super::value::Value;
use super::xlsx_text::Text;
use super::xml::{Node, is_true, parsed};
use super::{Area, Book, Found, Position, Sheet, Take, is_flat};
use crate::read::budget::{ByteBudget, MAX_ROW_BYTES, too_long};
use crate::{Error, Result};

pub(super) struct Xlsx {
    package: Package,
    list: SheetList,
    strings: SharedStrings,
    styles: Styles,
    calculated: bool,
}

impl Xlsx {
    pub fn open(package: Package, workbook: &str) -> Result<Self> {
        let (links, mut held) = (package.links(workbook)?, package.memory_budget());
        let (mut list, mut calculated, mut from_1904) = (SheetList::default(), false, false);
        let mut is_workbook = false;
        package.walk(workbook, &mut |node, _| {
            match node {
                Node::Open("workbook", _) => is_workbook = true,
                Node::Open(..) if !is_workbook => return Err(not_a_spreadsheet()),
                Node::Open("sheet", attributes) => {
                    let [name, state, id] = attributes.get(["name", "state", "id"]);
                    let name = name.unwrap_or_default().into_owned();
                    held.spend(name.len())?;
                    let visible = state.is_none_or(|state| state == "visible");
                    list.add(name, visible, id.and_then(|id| links.get(&*id)))?;
                }
                Node::Open("workbookPr", attributes) => {
                    from_1904 |= is_true(&attributes.get(["date1904"])[0]);
                }
                Node::Open("calcPr", attributes) => {
                    let [on_load, mode, on_save] =
                        attributes.get(["fullCalcOnLoad", "calcMode", "calcOnSave"]);
                    let is_manual = mode.is_some_and(|mode| mode == "manual");
                    let is_skipped = is_manual && on_save.is_some() && !is_true(&on_save);
                    calculated = !is_true(&on_load) && !is_skipped;
                }
                _ => {}
            }
            Ok(true)
        })?;
        let strings = match package.linked(&links, "sharedStrings") {
            Some(part) => strings(&package, part, &mut held)?,
            None => SharedStrings::default(),
        };
        let styles = match package.linked(&links, "styles") {
            Some(part) => styles(&package, part, from_1904, held)?,
            None => Styles::default(),
        };
        Ok(Self { package, list, strings, styles, calculated })
    }

    fn value<'a>(&'a self, cell: &Element, text: &'a str) -> Result<Value<'a>> {
        let bare = text.trim_ascii();
        let unreadable = || Error::damaged("a cell's value is not of its type");
        Ok(match cell.kind {
            Type::Text if cell.has_value => Value::Text(text),
            _ if bare.is_empty() => Value::Missing,
            Type::Shared => Value::Text(self.strings.get(bare.parse().map_err(|_| unreadable())?)?),
            Type::Boolean => match &*bare.to_ascii_lowercase() {
                "1" | "true" => Value::Boolean(true),
                "0" | "false" => Value::Boolean(false),
                _ => return Err(unreadable()),
            },
            Type::Error => Value::Error(bare),
            Type::Date => match self.styles.format(cell.style).kind {
                Kind::Date { shows_time, .. } => Value::Iso(bare, Some(shows_time)),
                Kind::Number | Kind::Duration => Value::Iso(bare, None),
            },
            Type::Number if let Ok(number) = bare.parse() => {
                // Without them, a date would pass for a number.
                if cell.style > 0 && self.styles.is_empty() {
                    return Err(Error::damaged("its number formats are missing"));
                }
                Value::Number(number, self.styles.format(cell.style))
            }
            Type::Number | Type::Text => Value::Text(text),
        })
    }
}

fn strings(package: &Package, part: &str, held: &mut ByteBudget) -> Result<SharedStrings> {
    let (mut strings, mut item) = (SharedStrings::default(), Text::default());
    package.walk(part, &mut |node, _| {
        if let Node::Close("si") = node {
            held.spend(size_of::<usize>() + item.text.len())?;
            strings.push(&item.text);
            item.text.clear();
        }
        item.read(&node).map(|()| true)
    })?;
    Ok(strings)
}

fn styles(package: &Package, part: &str, from_1904: bool, mut held: ByteBudget) -> Result<Styles> {
    let (mut custom, mut format_ids) = (HashMap::new(), Vec::new());
    let (mut in_formats, mut in_cell_styles) = (false, false);
    package.walk(part, &mut |node, _| {
        match node {
            Node::Open("numFmts", _) | Node::Close("numFmts") => in_formats = !in_formats,
            Node::Open("cellXfs", _) | Node::Close("cellXfs") => in_cell_styles = !in_cell_styles,
            Node::Open("numFmt", attributes) if in_formats => {
                let [id, format] = attributes.get(["numFmtId", "formatCode"]);
                let format = format.unwrap_or_default().into_owned();
                held.spend(Styles::FORMAT_BYTES + format.len())?;
                custom.extend(parsed::<u16>(&id).zip(Some(format)));
            }
            Node::Open("xf", attributes) if in_cell_styles => {
                held.spend(2 * size_of::<usize>())?;
                format_ids.push(parsed::<u16>(&attributes.get(["numFmtId"])[0]).unwrap_or(0));
            }
            _ => {}
        }
        Ok(true)
    })?;
    Ok(Styles::new(&format_ids, &custom, from_1904))
}

#[derive(Default, Clone, Copy)]
enum Type {
    #[default]
    Number,
    Shared,
    Text,
    Boolean,
    Error,
    Date,
}

/// A `c` element, as far as it has been read.
#[derive(Default)]
struct Element {
    style: usize,
    kind: Type,
    is_formula: bool,
    has_value: bool,
}

impl Book for Xlsx {
    fn sheets(&self) -> &[Sheet] {
        &self.list.sheets
    }

    fn scan(&self, sheet: usize, take: Take) -> Result<()> {
        if !self.calculated {
            take(Found::NoCalculation)?;
        }
        let (mut at, mut row_start): (Position, _) = ((0, 0), None);
        let (mut cell, mut content) = (Element::default(), Text::default());
        let mut tables = Tables::of(&self.package, &self.list.parts[sheet]);
        self.package.walk(&self.list.parts[sheet], &mut |node, end| {
            if row_start.is_some_and(|start: u64| end - start > MAX_ROW_BYTES as u64) {
                return Err(too_long(at.0.saturating_add(1)));
            }
            content.read(&node)?;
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
                    if let Some(name) = name.filter(|name| !name.is_empty()) {
                        at =
                            position(&name).ok_or_else(|| Error::damaged("a cell has no place"))?;
                    }
                    let kind = match kind.as_deref() {
                        None | Some("n" | "") => Type::Number,
                        Some("s") => Type::Shared,
                        Some("str" | "inlineStr") => Type::Text,
                        Some("b") => Type::Boolean,
                        Some("e") => Type::Error,
                        Some("d") => Type::Date,
                        Some(_) => return Err(Error::damaged("a cell's type is not known")),
                    };
                    cell =
                        Element { style: parsed(&style).unwrap_or(0), kind, ..Element::default() };
                    content.text.clear();
                }
                Node::Open("f", _) => cell.is_formula = true,
                Node::Open("v", _) => cell.has_value = true,
                Node::Open("is", _) => (cell.kind, cell.has_value) = (Type::Text, true),
                Node::Close("c") => {
                    let value = self.value(&cell, &content.text)?;
                    let found = Found::Cell { at, value, is_formula: cell.is_formula };
                    at.1 = at.1.saturating_add(1);
                    return take(found);
                }
                Node::Open("mergeCell", attributes) => {
                    let merged = area(&attributes.get(["ref"])[0]);
                    return merged.map_or(Ok(true), |area| take(Found::Merge(area)));
                }
                Node::Open("tablePart", attributes) => {
                    let [id] = attributes.get(["id"]);
                    if let Some(part) = tables.part(&id.unwrap_or_default())? {
                        report_totals(&self.package, &part, take)?;
                    }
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
}

fn report_totals(package: &Package, table: &str, take: Take) -> Result<()> {
    package.walk(table, &mut |node, _| {
        let Node::Open(_, attributes) = node else { return Ok(true) };
        let [name, totals] = attributes.get(["ref", "totalsRowCount"]);
        if let (Some(area), Some(1_u32..)) = (area(&name), parsed(&totals)) {
            take(Found::TableWithTotals(area))?;
        }
        Ok(false)
    })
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

fn area(name: &Option<Cow<str>>) -> Option<Area> {
    let (first, last) = name.as_deref()?.split_once(':')?;
    Some(Area { first: position(first)?, last: position(last)? })
}
