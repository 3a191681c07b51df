//! A cell to a value. Text stays text unless the column has a role or a type.

use chrono::{DateTime, FixedOffset, Local, NaiveDate, NaiveTime, SecondsFormat, TimeZone};
use worktray_engine::{
    FieldKind, Json, Problem, Timestamp, fold, is_ambiguous, is_currency_code, text_of,
};
use worktray_sheets::dates::{self, DateOrder};
use worktray_sheets::{Cell, Row, numbers};

use super::evidence::is_placeholder;
use crate::upload::columns::Column;

/// The error continues a sentence that starts with the cell's text.
pub(crate) type Converted<T> = Result<T, String>;

pub(crate) const TWO_WAYS: &str = "can be read in two ways";

const TRUE: [&str; 9] = ["true", "yes", "y", "1", "wahr", "ja", "vrai", "oui", "verdadero"];
const FALSE: [&str; 9] = ["false", "no", "n", "0", "falsch", "nein", "faux", "non", "falso"];

pub(super) fn problem_with(row: &Row, column: &Column, cause: &str) -> Problem {
    let shown: String = column.cell_in(row).text().trim().chars().take(60).collect();
    let cause = format!("\"{shown}\" {cause}.");
    Problem { line: row.line, column: Some(column.name.clone()), cause }
}

/// As JSON text. None leaves the field out.
pub(crate) fn value(column: &Column, cell: &Cell) -> Converted<Option<String>> {
    let kind = column.kind.unwrap_or(FieldKind::Text);
    let json = |text: &str| match Json::parse(text) {
        Ok(json) => Ok(json.text().to_owned()),
        Err(error) => Err(format!("is not usable JSON: {error}")),
    };
    let blank = column.blank.as_ref().map(Json::text);
    let value = match (cell, kind) {
        (Cell::Absent, _) => return Ok(None),
        // A JSON file has already said what type each value is.
        (Cell::Json(text), _) => json(text)?,
        (cell, FieldKind::Text) if blank == Some("\"\"") || !cell.is_blank() => {
            text_of(cell.text())
        }
        (cell, _) if cell.is_blank() => return Ok(blank.map(str::to_owned)),
        (cell, FieldKind::Integer | FieldKind::Number | FieldKind::Date | FieldKind::DateTime)
            if is_placeholder(cell.text()) =>
        {
            return Ok(blank.map(str::to_owned));
        }
        (cell, FieldKind::Integer | FieldKind::Number) => match number(column, cell, kind)? {
            number if !column.compared.as_ref().is_some_and(|it| it.stays_text) => json(&number)?,
            number if is_ambiguous(&number) => format!("\"{number}0\""),
            number => text_of(&number),
        },
        (cell, FieldKind::Link) => text_of(cell.text().trim()),
        (cell, FieldKind::Boolean) => {
            boolean(cell.text()).ok_or("is not true or false")?.to_string()
        }
        (cell, FieldKind::Date) => match written_date(column, cell)? {
            (_, written) if written.time.is_some() && column.compared.is_some() => {
                text_of(&date_time(column, cell)?)
            }
            (day, written) if written.time.is_none_or(|time| time == NaiveTime::MIN) => {
                text_of(&day)
            }
            _ => return Err("has a time of day, and the schema asks for a date alone".into()),
        },
        (cell, FieldKind::DateTime) => text_of(&date_time(column, cell)?),
        (cell, FieldKind::Json | FieldKind::Text) => json(cell.text())?,
    };
    Ok(Some(value))
}

/// A date alone is the start of its day.
pub(super) fn instant(column: &Column, cell: &Cell) -> Converted<Timestamp> {
    Ok(moment(column, cell, NaiveTime::MIN)?.into())
}

pub(crate) fn boolean(text: &str) -> Option<bool> {
    let text = fold(text.trim());
    TRUE.contains(&text.as_str())
        .then_some(true)
        .or(FALSE.contains(&text.as_str()).then_some(false))
}

fn number(column: &Column, cell: &Cell, kind: FieldKind) -> Converted<String> {
    let leading_zero = || match column.compared {
        Some(_) => "has a leading zero, and this field is compared or added up as a number".into(),
        None => {
            "has a leading zero, which a number would lose. If it is a code, make the field text"
                .into()
        }
    };
    let number = match cell {
        Cell::Padded { shown, .. } if matches!(shown.as_bytes(), [b'0', b'0'..=b'9', ..]) => {
            return Err(leading_zero());
        }
        Cell::Number(value) | Cell::Padded { value, .. } => value.clone(),
        cell => {
            let written = written_number(cell.text()).ok_or("is not a number")?;
            if written.has_leading_zero() {
                return Err(leading_zero());
            }
            if let Some((sign, first)) = written.currency.zip(column.currency.as_ref())
                && first != sign
                && column.compared.is_none()
            {
                return Err(format!(
                    "is in another currency than the column's first amount ({first})"
                ));
            }
            if written.has_exponent() && kind == FieldKind::Integer {
                return Err("has been shortened by a spreadsheet, and may have lost digits".into());
            }
            match column.decimal_mark {
                Some(mark) => written
                    .read(mark)
                    .ok_or("does not have the decimal mark that this column is read with")?,
                None => only(written.readings())?,
            }
        }
    };
    match number.split_once('.').filter(|_| kind == FieldKind::Integer) {
        None => Ok(number),
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => {
            Ok(whole.to_owned())
        }
        Some(_) => Err("is not a whole number".into()),
    }
}

fn written_date(column: &Column, cell: &Cell) -> Converted<(NaiveDate, dates::Written)> {
    let written = dates::Written::of_date(cell.text())?;
    let orders =
        column.date_order.map_or([DateOrder::DayFirst, DateOrder::MonthFirst], |order| [order; 2]);
    let days = Vec::from_iter(orders.into_iter().filter_map(|order| written.read(order)));
    if days.is_empty() {
        return Err("does not have its parts in the order that this column is read in".into());
    }
    Ok((only(days)?, written))
}

fn only<T: PartialEq>(mut readings: Vec<T>) -> Converted<T> {
    readings.dedup();
    readings.pop().filter(|_| readings.is_empty()).ok_or_else(|| TWO_WAYS.into())
}

/// "2 MIO" is not 2.
pub(crate) fn written_number(text: &str) -> Option<numbers::Written<'_>> {
    numbers::Written::of(text).filter(|number| number.code().is_none_or(is_currency_code))
}

/// The cell as a spreadsheet's own number or date, if its column holds those and it can be read.
pub(crate) fn typed_cell(column: &Column, cell: &Cell) -> Option<Cell> {
    match cell {
        Cell::Text(_) if column.holds_numbers() => {
            number(column, cell, FieldKind::Number).ok().map(Cell::Number)
        }
        Cell::Text(_) if column.holds_dates() => match written_date(column, cell).ok()? {
            (day, dates::Written { time: None, .. }) => Some(Cell::Date(day.to_string())),
            _ => Some(time_cell(instant(column, cell).ok())).filter(|cell| !cell.is_blank()),
        },
        _ => None,
    }
}

/// RFC 3339 with the clock time as written, never shifted to another zone.
fn date_time(column: &Column, cell: &Cell) -> Converted<String> {
    let text = cell.text().trim();
    if DateTime::parse_from_rfc3339(text).is_ok() && !text.contains(' ') {
        return Ok(text.to_owned());
    }
    Ok(moment(column, cell, NaiveTime::MIN)?.to_rfc3339_opts(SecondsFormat::AutoSi, true))
}

/// In the workstation's zone unless the cell names one. `if_no_time` completes a bare date.
pub(super) fn moment(
    column: &Column,
    cell: &Cell,
    if_no_time: NaiveTime,
) -> Converted<DateTime<FixedOffset>> {
    let (day, written) = written_date(column, cell)?;
    let clock = day.and_time(written.time.unwrap_or(if_no_time));
    let local = |clock| Local.from_local_datetime(&clock).map(|time| time.fixed_offset());
    let moment = match (written.zone, written.time) {
        (Some(zone), _) => zone.from_local_datetime(&clock).single(),
        (None, Some(_)) => local(clock).single(),
        // Some zones change their clocks at midnight, and the day still has a start and an end.
        (None, None) if if_no_time == NaiveTime::MIN => {
            local(clock).earliest().or(local(clock + chrono::TimeDelta::hours(1)).earliest())
        }
        (None, None) => local(clock).latest(),
    };
    Ok(moment
        .ok_or("is skipped or repeated when the clocks change. Add its zone, such as +01:00")?)
}

/// In the workstation's zone, as an upload reads a time without one.
pub fn time_cell(time: Option<Timestamp>) -> Cell {
    let local = |time: Timestamp| time.utc().with_timezone(&Local).format("%Y-%m-%d %H:%M:%S");
    time.map_or(Cell::BLANK, |time| Cell::Date(local(time).to_string()))
}
