//! Workbooks. Each format reports what it finds in a sheet, and the same rules make rows of that.

mod binary;
mod number_format;
mod ods;
mod package;
mod rows;
mod sheet_info;
mod strings;
mod time;
mod value;
mod xls;
mod xlsb;
mod xlsx;
mod xlsx_text;
mod xml;

use std::io::Read;
use std::ops::Range;
use std::sync::OnceLock;

use super::Visit;
use super::budget::ByteBudget;
use crate::{Error, Result};
use package::Package;
use rows::Rows;
use sheet_info::SheetInfo;
use value::Value;

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// Row and column, from 0.
type Position = (u32, u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Area {
    first: Position,
    last: Position,
}

enum Found<'a> {
    Cell {
        at: Position,
        value: Value<'a>,
        is_formula: bool,
    },
    HiddenRows(Range<u32>),
    Merge(Area),
    /// A table whose last row holds its totals. Excel allows no more than one such row.
    TableWithTotals(Area),
    /// Nothing shows that the program which saved the sheet computed its formulas.
    NoCalculation,
}

/// Takes each finding, and says whether to go on.
type Take<'a> = &'a mut dyn FnMut(Found) -> Result<bool>;

struct Sheet {
    name: String,
    /// A worksheet that people can see.
    offered: bool,
}

trait Book: Send + Sync {
    fn sheets(&self) -> &[Sheet];

    /// Reports everything in a sheet, with its cells row by row.
    fn scan(&self, sheet: usize, take: Take) -> Result<()>;

    fn is_empty(&self, sheet: usize) -> bool {
        let mut empty = true;
        let scanned = self.scan(sheet, &mut |found| {
            if let Found::Cell { value, is_formula, .. } = found {
                empty = value.is_empty() && !is_formula;
            }
            Ok(empty)
        });
        // A sheet that cannot be read is still listed, and says why if it is chosen.
        empty && scanned.is_ok()
    }
}

pub(super) struct Workbook {
    book: Box<dyn Book>,
    sheet_infos: Vec<OnceLock<Result<SheetInfo>>>,
    budget: ByteBudget,
}

impl Workbook {
    pub fn starts(start: &[u8]) -> bool {
        start.starts_with(ZIP) || start.starts_with(COMPOUND_FILE)
    }

    pub fn open(mut file: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let budget = ByteBudget::for_rows(bytes.len() as u64);
        let book: Box<dyn Book> = if bytes.starts_with(ZIP) {
            let package = Package::open(bytes)?;
            if package.has(ods::CONTENT) {
                Box::new(ods::Ods::open(package)?)
            } else {
                match package.workbook_part()? {
                    part if xlsb::is_binary(&package, &part)? => {
                        Box::new(xlsb::Xlsb::open(package, &part)?)
                    }
                    part => Box::new(xlsx::Xlsx::open(package, &part)?),
                }
            }
        } else {
            Box::new(xls::Xls::open(bytes)?)
        };
        let sheet_infos = book.sheets().iter().map(|_| OnceLock::new()).collect();
        Ok(Self { book, sheet_infos, budget })
    }

    pub fn sheets(&self) -> Vec<String> {
        (self.book.sheets().iter().enumerate())
            .filter(|(index, sheet)| sheet.offered && !self.book.is_empty(*index))
            .map(|(_, sheet)| sheet.name.clone())
            .collect()
    }

    pub fn read(&self, sheet: &str, visit: Visit) -> Result<()> {
        let names: Vec<_> = self.book.sheets().iter().map(|sheet| sheet.name.as_str()).collect();
        let Some(index) = names.iter().position(|name| *name == sheet) else {
            let names = names.join("\", \"");
            return Err(Error::Unusable(format!("it has no sheet \"{sheet}\", only \"{names}\"")));
        };
        let sheet_info = self.sheet_infos[index]
            .get_or_init(|| SheetInfo::of(&*self.book, index, self.budget))
            .as_ref()
            .map_err(Error::clone)?;
        let mut rows = Rows::new(sheet_info, self.budget, visit);
        let mut wanted = true;
        self.book.scan(index, &mut |found| {
            if let Found::Cell { at, value, .. } = found {
                wanted = rows.put(at, sheet_info.cell(at, value))?;
            }
            Ok(wanted)
        })?;
        if wanted { rows.flush().map(drop) } else { Ok(()) }
    }
}

/// Refuses a list of sheets that would take long to go through.
fn add_sheet(sheets: &mut Vec<Sheet>, name: String, offered: bool) -> Result<()> {
    if sheets.len() == 2_000 {
        return Err(Error::TooLarge("it has more than 2,000 sheets".into()));
    }
    sheets.push(Sheet { name, offered });
    Ok(())
}

fn password() -> Error {
    Error::unusable(
        "it is protected by a password, a sensitivity label or Protect Workbook. Save a copy \
         without that protection",
    )
}

/// A row that is lower than this is less than two pixels high.
fn is_flat(height_points: f64) -> bool {
    height_points < 1.0
}
