//! ods, the OpenDocument spreadsheet. A cell holds both its value and the text that it shows.

use std::collections::HashSet;
use std::ops::Range;

use super::number_format::NumberFormat;
use super::package::{Package, not_a_spreadsheet};
use super::value::Value;
use super::xml::{Attributes, Node, parsed};
use super::{Area, Book, Found, Sheet, Take, add_sheet, is_flat, password};
use crate::read::budget::{MAX_ROW_BYTES, too_long};
use crate::{Error, Result};

pub(super) const CONTENT: &str = "content.xml";

pub(super) struct Ods {
    package: Package,
    sheets: Vec<Sheet>,
    filled: Vec<bool>,
    /// The styles that hide a sheet, and those that leave a row no height.
    hiding_styles: HashSet<String>,
    calculated: bool,
}

impl Ods {
    pub fn open(package: Package) -> Result<Self> {
        if mentions(&package, "META-INF/manifest.xml", "encryption-data", "")? {
            return Err(password());
        }
        // LibreOffice, OpenOffice, Microsoft Office and Google Sheets all sign so.
        let calculated = mentions(&package, "meta.xml", "generator", "Office")?;
        let (mut sheets, mut filled, mut hiding_styles) = (Vec::new(), Vec::new(), HashSet::new());
        let (mut style, mut is_spreadsheet, mut depth) = (String::new(), false, 0);
        let mut held = package.memory_budget();
        package.walk(CONTENT, &mut |node, _| {
            match node {
                Node::Open("spreadsheet", _) => is_spreadsheet = true,
                Node::Open("style", attributes) => style = owned(&attributes, "name"),
                Node::Open("table-properties" | "table-row-properties", attributes) => {
                    let [display, height] = attributes.get(["display", "row-height"]);
                    let flat = height.and_then(|height| points(&height)).is_some_and(is_flat);
                    if flat || display.as_deref() == Some("false") {
                        held.spend(size_of::<String>() + style.len())?;
                        hiding_styles.insert(style.clone());
                    }
                }
                Node::Open("table", attributes) => {
                    depth += 1;
                    // A table without a name only keeps the data of a link to another program.
                    let name = owned(&attributes, "name");
                    let hidden = hiding_styles.contains(&owned(&attributes, "style-name"));
                    let offered = depth == 1 && !hidden && !name.is_empty();
                    add_sheet(&mut sheets, name, offered)?;
                    filled.push(false);
                }
                Node::Close("table") => depth -= 1,
                Node::Open(name @ ("table-cell" | "p"), attributes) if depth == 1 => {
                    let content = attributes.get(["value-type", "formula"]);
                    if let Some(filled) = filled.last_mut() {
                        *filled |= name == "p" || content.iter().any(Option::is_some);
                    }
                }
                _ => {}
            }
            Ok(true)
        })?;
        let book = Self { package, sheets, filled, hiding_styles, calculated };
        if is_spreadsheet { Ok(book) } else { Err(not_a_spreadsheet()) }
    }
}

/// Whether a part has this element, with these words in its text.
fn mentions(package: &Package, part: &str, element: &str, words: &str) -> Result<bool> {
    let (mut inside, mut found) = (false, false);
    if package.has(part) {
        package.walk(part, &mut |node, _| {
            found = match node {
                Node::Open(name, _) => {
                    inside = name == element;
                    inside && words.is_empty()
                }
                Node::Text(text) => inside && text.contains(words),
                Node::Close(_) => false,
            };
            Ok(!found)
        })?;
    }
    Ok(found)
}

fn owned(attributes: &Attributes, name: &str) -> String {
    let [value] = attributes.get([name]);
    value.unwrap_or_default().into_owned()
}

fn points(length: &str) -> Option<f64> {
    let units =
        [("pt", 1.0), ("px", 0.75), ("pc", 12.0), ("in", 72.0), ("cm", 28.35), ("mm", 2.835)];
    let (number, size) =
        units.iter().find_map(|(unit, size)| length.strip_suffix(unit).zip(Some(size)))?;
    Some(number.parse::<f64>().ok()? * size)
}

impl Book for Ods {
    fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    fn is_empty(&self, sheet: usize) -> bool {
        !self.filled[sheet]
    }

    fn scan(&self, sheet: usize, take: Take) -> Result<()> {
        if !self.calculated {
            take(Found::NoCalculation)?;
        }
        let (mut tables_to_go, mut table) = (sheet + 1, Table::default());
        self.package.walk(CONTENT, &mut |node, end| match node {
            Node::Open("table", _) if tables_to_go > 0 => {
                (tables_to_go, table.row_start) = (tables_to_go - 1, end);
                Ok(true)
            }
            _ if tables_to_go > 0 => Ok(true),
            node => table.read(node, end, &self.hiding_styles, take),
        })
    }
}

/// A table, as far as it has been read.
#[derive(Default)]
struct Table {
    /// The rows that the current row element stands for.
    rows: Range<u32>,
    row_start: u64,
    spaces_in_row: u64,
    /// The current row's cell elements that hold something.
    cells: Vec<Element>,
    cell: Element,
    /// Whether each of the row groups around the current row is folded away.
    groups: Vec<bool>,
    in_paragraph: bool,
    /// How deep it is inside a comment or a drawing, whose text is no part of a cell.
    aside_depth: u32,
}

#[derive(Default)]
struct Element {
    columns: Range<u32>,
    /// How many more rows and columns it is merged with.
    span: (u32, u32),
    kind: String,
    value: Option<String>,
    is_formula: bool,
    shown: Option<String>,
}

impl Table {
    fn read(&mut self, node: Node, end: u64, hiding: &HashSet<String>, take: Take) -> Result<bool> {
        if end - self.row_start + self.spaces_in_row > MAX_ROW_BYTES as u64 {
            return Err(too_long(self.rows.start.saturating_add(1)));
        }
        match node {
            Node::Open(..) if self.aside_depth > 0 => self.aside_depth += 1,
            Node::Close(_) if self.aside_depth > 0 => self.aside_depth -= 1,
            _ if self.aside_depth > 0 => {}
            Node::Open("annotation" | "ruby-text" | "frame", _) => self.aside_depth = 1,
            Node::Open("table-row-group", attributes) => {
                self.groups.push(owned(&attributes, "display") == "false");
            }
            Node::Close("table-row-group") => _ = self.groups.pop(),
            Node::Open("table-row", attributes) => {
                let [count, visibility, style] =
                    attributes.get(["number-rows-repeated", "visibility", "style-name"]);
                self.rows = following(&self.rows, parsed(&count));
                (self.row_start, self.spaces_in_row, self.cell) = (end, 0, Element::default());
                if matches!(visibility.as_deref(), Some("collapse" | "filter"))
                    || style.is_some_and(|style| hiding.contains(&*style))
                    || self.groups.contains(&true)
                {
                    return take(Found::HiddenRows(self.rows.clone()));
                }
            }
            Node::Close("table-row") => return self.report_rows(take),
            Node::Open("table-cell" | "covered-table-cell", attributes) => {
                self.cell = Element::after(&self.cell.columns, &attributes);
            }
            Node::Close("table-cell" | "covered-table-cell") => self.keep_cell()?,
            Node::Open("p" | "h", _) => {
                self.in_paragraph = true;
                match &mut self.cell.shown {
                    Some(earlier) => earlier.push('\n'),
                    none => *none = Some(String::new()),
                }
            }
            Node::Close("p" | "h") => self.in_paragraph = false,
            Node::Open("s", attributes) => {
                let count = parsed(&attributes.get(["c"])[0]).unwrap_or(1).min(MAX_ROW_BYTES);
                self.spaces_in_row += count as u64;
                self.add_text(&" ".repeat(count));
            }
            Node::Open("tab", _) => self.add_text("\t"),
            Node::Open("line-break", _) => self.add_text("\n"),
            Node::Text(text) => self.add_text(text),
            Node::Close("table") => return Ok(false),
            Node::Open("table-rows" | "table-header-rows", _) => {}
            Node::Open(..) if !self.in_paragraph => self.aside_depth = 1,
            Node::Open(..) | Node::Close(_) => {}
        }
        Ok(true)
    }

    fn add_text(&mut self, text: &str) {
        if let Some(shown) = self.cell.shown.as_mut().filter(|_| self.in_paragraph) {
            shown.push_str(text);
        }
    }

    fn keep_cell(&mut self) -> Result<()> {
        const SHEET_COLUMNS: usize = 1 << 14;
        let next = Element { columns: self.cell.columns.clone(), ..Element::default() };
        let cell = std::mem::replace(&mut self.cell, next);
        let has_text = cell.shown.as_ref().is_some_and(|shown| !shown.is_empty());
        if has_text || cell.value.is_some() || cell.is_formula || cell.span != (0, 0) {
            self.cells.push(cell);
        }
        if self.cells.len() > SHEET_COLUMNS {
            return Err(Error::damaged("a row has more cells than a sheet has columns"));
        }
        Ok(())
    }

    fn report_rows(&mut self, take: Take) -> Result<bool> {
        let cells = std::mem::take(&mut self.cells);
        let formats: Vec<_> = cells.iter().map(Element::format).collect();
        let rows = if cells.is_empty() { 0..0 } else { self.rows.clone() };
        for row in rows {
            for (cell, format) in cells.iter().zip(&formats) {
                let (value, is_formula) = (cell.value(format), cell.is_formula);
                for column in cell.columns.clone() {
                    let last =
                        (row.saturating_add(cell.span.0), column.saturating_add(cell.span.1));
                    let at = (row, column);
                    if last != at {
                        take(Found::Merge(Area { first: at, last }))?;
                    }
                    if !take(Found::Cell { at, value, is_formula })? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }
}

fn following(before: &Range<u32>, count: Option<u32>) -> Range<u32> {
    before.end..before.end.saturating_add(count.unwrap_or(1))
}

impl Element {
    fn after(before: &Range<u32>, attributes: &Attributes) -> Self {
        let [count, rows, columns, formula, kind, values @ ..] = attributes.get([
            "number-columns-repeated",
            "number-rows-spanned",
            "number-columns-spanned",
            "formula",
            // LibreOffice repeats this in a namespace of its own, where it can also be "error".
            "value-type",
            "value",
            "date-value",
            "time-value",
            "boolean-value",
            "string-value",
        ]);
        let more = |count| parsed(count).unwrap_or(1_u32).saturating_sub(1);
        let kind = kind.unwrap_or_default().into_owned();
        let [number, date, time, boolean, text] = values;
        let value = match kind.as_str() {
            "float" | "currency" | "percentage" => number,
            "date" => date,
            "time" => time,
            "boolean" => boolean,
            _ => text,
        };
        Self {
            columns: following(before, parsed(&count).map(|count: u32| count.max(1))),
            span: (more(&rows), more(&columns)),
            kind,
            value: value.map(String::from).filter(|value| !value.is_empty()),
            is_formula: formula.is_some(),
            shown: None,
        }
    }

    fn number(&self) -> Option<f64> {
        let is_number = ["float", "currency", "percentage"].contains(&self.kind.as_str());
        self.value.as_ref().filter(|_| is_number)?.trim().parse().ok()
    }

    fn format(&self) -> NumberFormat {
        match (self.number(), &self.shown) {
            (Some(value), Some(shown)) if self.shown != self.value => {
                NumberFormat::that_shows(shown, value)
            }
            _ => NumberFormat::default(),
        }
    }

    fn value<'a>(&'a self, format: &'a NumberFormat) -> Value<'a> {
        let shown = self.shown.as_deref();
        let error = shown.filter(|text| text.starts_with('#') || text.starts_with("Err:"));
        match (self.number(), self.kind.as_str(), self.value.as_deref()) {
            // OpenOffice stores 0 for a formula that fails.
            (Some(0.0), ..) if let Some(error) = error.filter(|_| self.is_formula) => {
                Value::Error(error)
            }
            (Some(number), ..) if matches!(shown, Some("TRUE" | "FALSE")) => {
                Value::Boolean(number != 0.0)
            }
            (Some(number), ..) => Value::Number(number, format),
            (_, "error", _) => {
                Value::Error(shown.filter(|text| !text.is_empty()).unwrap_or("#VALUE!"))
            }
            (_, "boolean", Some(value)) => {
                Value::Boolean(value.eq_ignore_ascii_case("true") || value == "1")
            }
            (_, "date" | "time", Some(text)) => Value::Iso(text, shown.and_then(shows_time)),
            (_, "string", value) => Value::Text(value.or(shown).unwrap_or_default()),
            (_, _, value) => value.or(shown).map_or(Value::Missing, Value::Text),
        }
    }
}

/// None if the text does not tell: `25.3.2027 14.30` has more numbers than a date needs.
fn shows_time(shown: &str) -> Option<bool> {
    let numbers = shown.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
    if shown.contains(':') { Some(true) } else { (1..=3).contains(&numbers).then_some(false) }
}
