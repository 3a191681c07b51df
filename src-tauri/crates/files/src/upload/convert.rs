//! A row's cells to an item. Text stays text unless the column has a role or a type.

use super::currency::Currencies;
use crate::write::time_cell;
use chrono::{DateTime, FixedOffset, Local, NaiveDate, NaiveTime, SecondsFormat, TimeZone};
use worktray_engine::{
    FieldKind, Json, NewItem, Priority, Problem, Timestamp, Verdict, fold, text_of,
};
use worktray_engine::{is_ambiguous, is_currency_code};
use worktray_sheets::dates::{self, DateOrder};
use worktray_sheets::numbers;
use worktray_sheets::{Cell, Row};

use super::columns::{Column, ColumnRole};
use super::plan::Plan;

/// The error continues a sentence that starts with the cell's text.
pub(super) type Converted<T> = Result<T, String>;

pub(super) const TWO_WAYS: &str = "can be read in two ways";

const TRUE: [&str; 9] = ["true", "yes", "y", "1", "wahr", "ja", "vrai", "oui", "verdadero"];
const FALSE: [&str; 9] = ["false", "no", "n", "0", "falsch", "nein", "faux", "non", "falso"];

pub(super) struct Converter<'a> {
    plan: &'a Plan,
    /// The columns that are read, each with the start of its field in JSON if it is data.
    columns: Vec<(&'a Column, Option<String>)>,
    reference: Vec<(usize, &'a Column)>,
    currencies: Currencies<'a>,
}

pub(super) fn problem_with(row: &Row, column: &Column, cause: &str) -> Problem {
    let shown: String = column.cell_in(row).text().trim().chars().take(60).collect();
    let cause = format!("\"{shown}\" {cause}.");
    Problem { line: row.line, column: Some(column.name.clone()), cause }
}

fn is_null(cell: &Cell) -> bool {
    cell.is_blank() || matches!(cell, Cell::Json(text) if text == "null")
}

impl<'a> Converter<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let read = plan.layout.columns.iter().filter(|it| it.is_data() || it.role.is_item_field());
        let columns = read.map(|it| (it, it.is_data().then(|| text_of(&it.name) + ":"))).collect();
        let currencies = Currencies::new(&plan.layout.columns, &plan.currency_field);
        Self { plan, columns, reference: plan.layout.reference_parts(), currencies }
    }

    pub fn verdict(&self, row: &Row) -> Verdict {
        let verdict = self.item(row).and_then(|item| match self.plan.layout.orchestrator {
            true => self.plan.transaction(row, item),
            false => Ok(Verdict::New(item)),
        });
        verdict.unwrap_or_else(Verdict::Wrong)
    }

    fn item(&self, row: &Row) -> Result<NewItem, Problem> {
        let whole_row = |cause: String| Problem { line: row.line, column: None, cause };
        if let Some(cause) = self.plan.shape_problem(row) {
            return Err(whole_row(cause));
        }
        let mut columns: Vec<_> = self.columns.iter().collect();
        if !row.order.is_empty() {
            let place = |column: &Column| row.order.iter().position(|index| *index == column.index);
            columns.sort_by_cached_key(|(column, _)| place(column).unwrap_or(usize::MAX));
        }
        let (mut fields, mut data) = (ItemFields::default(), String::with_capacity(128));
        for (column, start) in columns {
            let cell = column.cell_in(row);
            let mut take = || {
                if let Cell::Broken { cause, .. } = cell {
                    return Err(cause.clone());
                }
                if let Some(start) = start
                    && let Some(value) = value(column, cell)?
                {
                    data.extend([if data.is_empty() { "{" } else { "," }, start, &value]);
                }
                fields.set(column, cell)
            };
            take().map_err(|cause| problem_with(row, column, &cause))?;
        }
        if let Some(currency) = self.currencies.to_add(row)? {
            data.extend([",", &text_of(self.currencies.field), ":", &text_of(&currency)]);
        }
        data.push_str(if data.is_empty() { "{}" } else { "}" });
        let data = Json::verbatim(data).map_err(|error| whole_row(format!("{error}.")))?;
        let ItemFields { priority, deadline, postpone } = fields;
        Ok(NewItem { reference: self.reference(row)?, priority, deadline, postpone, data })
    }

    pub fn reference(&self, row: &Row) -> Result<Option<String>, Problem> {
        let parts = || self.reference.iter().map(|(_, column)| (column, column.cell_in(row)));
        match parts().find(|(_, cell)| is_null(cell)) {
            _ if parts().all(|(_, cell)| is_null(cell)) => Ok(None),
            Some((column, _)) => Err(Problem {
                line: row.line,
                column: Some(column.name.clone()),
                cause: "It is empty, and is a part of the reference.".into(),
            }),
            None => Ok(Some(joined_reference(parts().map(|(_, cell)| cell)))),
        }
    }
}

pub(crate) fn joined_reference<'a>(parts: impl Iterator<Item = &'a Cell>) -> String {
    parts.map(|cell| cell.text().trim()).collect::<Vec<_>>().join("/")
}

/// As JSON text. None leaves the field out.
pub(super) fn value(column: &Column, cell: &Cell) -> Converted<Option<String>> {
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

#[derive(Default)]
struct ItemFields {
    priority: Priority,
    deadline: Option<Timestamp>,
    postpone: Option<Timestamp>,
}

impl ItemFields {
    fn set(&mut self, column: &Column, cell: &Cell) -> Converted<()> {
        match column.role {
            ColumnRole::Priority if !is_null(cell) => {
                self.priority = match fold(cell.text().trim()).as_str() {
                    "low" | "1" => Priority::Low,
                    "normal" | "2" => Priority::Normal,
                    "high" | "3" => Priority::High,
                    _ => {
                        return Err(
                            "is not a priority. Use Low, Normal or High, or 1, 2 or 3".into()
                        );
                    }
                }
            }
            ColumnRole::Deadline if !is_null(cell) => {
                let end_of_day = NaiveTime::from_hms_opt(23, 59, 59).unwrap_or_default();
                self.deadline = Some(Timestamp::from(moment(column, cell, end_of_day)?));
            }
            ColumnRole::Postpone if !is_null(cell) => self.postpone = Some(instant(column, cell)?),
            _ => {}
        }
        Ok(())
    }
}

/// A date alone is the start of its day.
pub(super) fn instant(column: &Column, cell: &Cell) -> Converted<Timestamp> {
    Ok(moment(column, cell, NaiveTime::MIN)?.into())
}

pub(super) fn boolean(text: &str) -> Option<bool> {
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
pub(super) fn written_number(text: &str) -> Option<numbers::Written<'_>> {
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
fn moment(column: &Column, cell: &Cell, if_no_time: NaiveTime) -> Converted<DateTime<FixedOffset>> {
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
