//! xlsx, xls and ods, read through calamine.

use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use chrono::{NaiveDateTime, NaiveTime, TimeDelta};

use super::{Visit, padding, too_many_columns};
use crate::{Cell, Error, MAX_BYTES, MAX_COLUMNS, Result, Row};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

pub(super) type Bytes = Cursor<Arc<[u8]>>;

enum Flavour {
    Xlsx,
    Xls,
    Ods,
}

pub(super) struct Workbook {
    bytes: Bytes,
    flavour: Flavour,
}

impl Workbook {
    pub fn starts(start: &[u8]) -> bool {
        start.starts_with(ZIP) || start.starts_with(COMPOUND_FILE)
    }

    pub fn open(mut file: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let zipped = bytes.starts_with(ZIP);
        let bytes = Cursor::new(Arc::from(bytes));
        let flavour = if zipped {
            check_archive(bytes.clone())?
        } else if cfb::CompoundFile::open(bytes.clone()).is_ok_and(|f| f.exists("EncryptedPackage"))
        {
            return Err(Error::unusable("it is protected by a password. Save a copy without one"));
        } else {
            Flavour::Xls
        };
        Ok(Self { bytes, flavour })
    }

    fn parsed(&self) -> Result<Sheets<Bytes>> {
        let bytes = self.bytes.clone();
        match self.flavour {
            Flavour::Xlsx => Xlsx::new(bytes).map(Sheets::Xlsx).map_err(Error::damaged),
            Flavour::Xls => Xls::new(bytes).map(Sheets::Xls).map_err(Error::damaged),
            Flavour::Ods => Ods::new(bytes).map(Sheets::Ods).map_err(Error::damaged),
        }
    }

    pub fn sheets(&self) -> Result<Vec<String>> {
        let mut book = self.parsed()?;
        let mut names = Vec::new();
        for sheet in book.sheets_metadata().to_vec() {
            if sheet.visible != SheetVisible::Visible || sheet.typ != SheetType::WorkSheet {
                continue;
            }
            let mut found = false;
            let mut stop_at_first = |_| {
                found = true;
                Ok(false)
            };
            // A sheet that cannot be read is still listed, and says why if it is chosen.
            if self.read_from(&mut book, &sheet.name, &mut stop_at_first).is_err() || found {
                names.push(sheet.name);
            }
        }
        Ok(names)
    }

    pub fn read(&self, sheet: &str, visit: Visit) -> Result<()> {
        self.read_from(&mut self.parsed()?, sheet, visit)
    }

    fn read_from(&self, book: &mut Sheets<Bytes>, sheet: &str, visit: Visit) -> Result<()> {
        let names = book.sheet_names();
        let Some(index) = names.iter().position(|name| name == sheet) else {
            let names = names.join("\", \"");
            return Err(Error::Unusable(format!("it has no sheet \"{sheet}\", only \"{names}\"")));
        };
        let mut rows = Rows { current: Row::new(0, Vec::new()), visit };
        if let Sheets::Xlsx(book) = book {
            return self.stream_xlsx(book, sheet, rows);
        }
        let padded = match self.flavour {
            Flavour::Ods => padding::in_ods(self.bytes.clone(), index)?,
            _ => padding::in_xls(self.bytes.clone(), index).unwrap_or_default(),
        };
        let range = book.worksheet_range(sheet).map_err(Error::damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let position = (top + row as u32, left + column as u32);
            if !rows.put(position, cell(value.clone(), padded.get(&position).map(|f| &**f)))? {
                return Ok(());
            }
        }
        rows.flush().map(drop)
    }

    /// Cell by cell, since a sheet may claim a range far larger than its contents.
    fn stream_xlsx(&self, book: &mut Xlsx<Bytes>, sheet: &str, mut rows: Rows) -> Result<()> {
        let mut cells = book.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
        let formats: HashMap<usize, String> = (cells.styles().iter().enumerate())
            .filter_map(|(id, style)| Some((id, style.number_format.as_ref()?.format_code.clone())))
            .collect();
        let mut unsaved = None;
        while let Some((found, style)) = cells.next_cell_with_style_id().map_err(Error::damaged)? {
            let position = found.get_position();
            let cell = match Data::from(found.get_value().clone()) {
                Data::Empty => {
                    let unsaved = match &mut unsaved {
                        Some(known) => known,
                        none => none.insert(self.unsaved_formulas(sheet)?),
                    };
                    if !unsaved.contains(&position) {
                        continue;
                    }
                    let cause =
                        "is a formula with no saved result. Open the file in Excel and save it";
                    Cell::Broken { shown: "=…".into(), cause: cause.into() }
                }
                value => cell(value, formats.get(&style).map(String::as_str)),
            };
            if !rows.put(position, cell)? {
                return Ok(());
            }
        }
        rows.flush().map(drop)
    }

    /// Programs that write xlsx often leave formulas uncomputed, which must not read as blanks.
    fn unsaved_formulas(&self, sheet: &str) -> Result<HashSet<(u32, u32)>> {
        let mut book = Xlsx::new(self.bytes.clone()).map_err(Error::damaged)?;
        let mut cells = book.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
        let mut unsaved = HashSet::new();
        while let Some(cell) = cells.next_cell_with_formula().map_err(Error::damaged)? {
            if cell.formula.is_some() && cell.value == calamine::DataRef::Empty {
                unsaved.insert(cell.pos);
            }
        }
        Ok(unsaved)
    }
}

/// Refuses an archive that unpacks past the limit, whatever sizes it declares.
fn check_archive(bytes: Bytes) -> Result<Flavour> {
    let mut archive = zip::ZipArchive::new(bytes).map_err(Error::damaged)?;
    let mut left = MAX_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(Error::damaged)?;
        let size = match entry.size() {
            declared if declared > left => declared,
            _ => io::copy(&mut entry.take(left + 1), &mut io::sink()).map_err(Error::damaged)?,
        };
        let too_large = || Error::TooLarge("it unpacks to more than 1 GB".into());
        left = left.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(if archive.index_for_name("content.xml").is_some() { Flavour::Ods } else { Flavour::Xlsx })
}

/// Gathers cells, which come row by row, into rows.
struct Rows<'a> {
    current: Row,
    visit: Visit<'a>,
}

impl Rows<'_> {
    fn put(&mut self, (row, column): (u32, u32), cell: Cell) -> Result<bool> {
        let (line, column) = (row + 1, column as usize);
        if cell.text().is_empty() {
            return Ok(true);
        }
        if column >= MAX_COLUMNS {
            return Err(too_many_columns(line));
        }
        if line < self.current.line {
            return Err(Error::damaged("its rows are out of order"));
        }
        if line > self.current.line && !self.flush()? {
            return Ok(false);
        }
        self.current.line = line;
        let cells = &mut self.current.cells;
        cells.resize(cells.len().max(column + 1), Cell::BLANK);
        cells[column] = cell;
        Ok(true)
    }

    fn flush(&mut self) -> Result<bool> {
        let row = Row::new(self.current.line, std::mem::take(&mut self.current.cells));
        if row.cells.is_empty() { Ok(true) } else { (self.visit)(row) }
    }
}

fn cell(value: Data, format: Option<&str>) -> Cell {
    let broken = |shown: String, cause: &str| Cell::Broken { shown, cause: cause.into() };
    match value {
        Data::Empty => Cell::BLANK,
        Data::String(text) => Cell::Text(text),
        Data::Bool(value) => Cell::Boolean(value),
        Data::Int(value) => number(value as f64, format),
        Data::Float(value) => number(value, format),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            Cell::Text(clock_time(TimeDelta::seconds(
                (time.as_f64() * 86_400.0).round().clamp(-1e12, 1e12) as i64,
            )))
        }
        Data::DateTime(time) => match time.as_datetime() {
            Some(time) => date(time, format.is_some_and(|format| format.contains(':'))),
            None => broken(time.as_f64().to_string(), "is formatted as a date but is not one"),
        },
        Data::DateTimeIso(text) => text.parse().map_or(Cell::Date(text), |time| date(time, false)),
        Data::DurationIso(text) => {
            Cell::Text(text.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":"))
        }
        Data::Error(error) => broken(error.to_string(), "is an error in the spreadsheet"),
    }
}

fn number(value: f64, format: Option<&str>) -> Cell {
    const EXACT_BELOW: f64 = (1_u64 << 53) as f64;
    if !value.is_finite() || value.abs() >= EXACT_BELOW {
        let cause = "has more digits than a number cell keeps. Format the column as text, and enter it again";
        return Cell::Broken { shown: format!("{value:E}"), cause: cause.into() };
    }
    // Excel shows 15 significant digits; any further ones are noise from binary fractions.
    let rounded =
        if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    let value = (rounded + 0.0).to_string();
    match format.and_then(|format| padding::shown(&value, format)) {
        Some(shown) => Cell::Padded { shown, value },
        None => Cell::Number(value),
    }
}

fn date(time: NaiveDateTime, shows_time: bool) -> Cell {
    let format = if shows_time || time.time() != NaiveTime::MIN {
        "%Y-%m-%dT%H:%M:%S%.f"
    } else {
        "%Y-%m-%d"
    };
    Cell::Date(time.format(format).to_string())
}

fn clock_time(span: TimeDelta) -> String {
    let (sign, seconds) =
        (if span < TimeDelta::zero() { "-" } else { "" }, span.num_seconds().abs());
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60)
}
