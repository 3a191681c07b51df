//! A row's cells to an item.

use chrono::{Datelike, NaiveTime};
use worktray_engine::{
    Json, NewItem, Priority, Problem, RowChecker, Timestamp, Verdict, fold, text_of,
};
use worktray_sheets::{Cell, Row};

use super::currency::Currencies;
use super::evidence::is_placeholder;
use super::orchestrator;
use super::values::{Converted, moment, problem_with, value};
use crate::upload::columns::Column;
use crate::upload::options::ColumnRole;
use crate::upload::sort::Sorted;
use crate::upload::table::{Line, Table};
use crate::{Job, Stage};

/// Programs write years such as 1753, 1900 and 9999 for no date, and people mistype 0237 for 2037.
const FIRST_YEAR: i32 = 2000;
const LAST_YEAR: i32 = 2199;

pub(crate) struct Converter<'a> {
    table: &'a Table,
    /// The columns that are read, each with the start of its field in JSON if it is data.
    columns: Vec<(&'a Column, Option<String>)>,
    reference: Vec<(usize, &'a Column)>,
    currencies: Currencies<'a>,
}

fn is_null(cell: &Cell) -> bool {
    cell.is_blank() || matches!(cell, Cell::Json(text) if text == "null")
}

impl<'a> Converter<'a> {
    pub fn new(table: &'a Table, currency_field: &'a str) -> Self {
        let read = table.layout.columns.iter().filter(|it| it.is_data() || it.role.is_item_field());
        let columns = read.map(|it| (it, it.is_data().then(|| text_of(&it.name) + ":"))).collect();
        let currencies = Currencies::new(&table.layout.columns, currency_field);
        Self { table, columns, reference: table.layout.reference_parts(), currencies }
    }

    pub fn verdict(&self, row: &Row) -> Verdict {
        let verdict = self.item(row).and_then(|item| match self.table.layout.orchestrator {
            true => orchestrator::transaction(self.table, row, item),
            false => Ok(Verdict::New(item)),
        });
        verdict.unwrap_or_else(Verdict::Wrong)
    }

    /// Of the rows of an export that share a unique reference, the one that stands for its item gets it.
    pub fn give_out_references(
        &self,
        job: &Job,
        sorted: &Sorted,
        checker: &mut RowChecker,
    ) -> worktray_engine::Result<()> {
        let mut ranks = Vec::new();
        self.table.each_row(job, Stage::Reading, |Line { row, .. }| {
            if let (None, Ok(Some(reference))) =
                (sorted.skip_reason(row.line), self.reference(&row))
            {
                let rank = orchestrator::rank(self.table, &row);
                ranks.resize(row.line as usize, 0);
                ranks.push(rank);
                checker.reserve(&reference, row.line, |other| rank > ranks[other as usize]);
            }
            Ok(true)
        })
    }

    fn item(&self, row: &Row) -> Result<NewItem, Problem> {
        let whole_row = |cause: String| Problem { line: row.line, column: None, cause };
        if let Some(cause) = self.table.misalignment(row) {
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

    fn reference(&self, row: &Row) -> Result<Option<String>, Problem> {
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
            ColumnRole::Deadline if !is_null(cell) && !is_placeholder(cell.text()) => {
                let deadline =
                    moment(column, cell, NaiveTime::from_hms_opt(23, 59, 59).unwrap_or_default())?;
                if deadline.year() < FIRST_YEAR {
                    return Err(
                        "is too long ago to be a deadline. Correct it, or leave it empty".into()
                    );
                }
                self.deadline = (deadline.year() <= LAST_YEAR).then(|| deadline.into());
            }
            ColumnRole::Postpone if !is_null(cell) && !is_placeholder(cell.text()) => {
                let until = moment(column, cell, NaiveTime::MIN)?;
                if until.year() > LAST_YEAR {
                    return Err("is so far ahead that the item would never be worked".into());
                }
                self.postpone = Some(until.into());
            }
            _ => {}
        }
        Ok(())
    }
}
