//! Converting a field's stored values to a type that it has been given since. Each is read as its
//! upload would have read it, had the field had that type then.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{
    Code, Conversion, Error, ItemQuery, Json, QueueName, Result, Skipped, Status, StoredValue,
    View, same_name,
};
use worktray_sheets::Cell;
use worktray_sheets::dates::{self, DateOrder};
use worktray_sheets::numbers::DecimalMark;

use crate::job::{Job, Stage, wait};
use crate::upload::amounts::{Amount, currency_of};
use crate::upload::columns::Column;
use crate::upload::convert::{self, ColumnStats, TWO_WAYS};
use crate::upload::layout::Layout;
use crate::upload::options::Question;

const ROWS_PER_PAGE: usize = 500;
const EXAMPLES: usize = 10;
const SKIPPED_LISTED: usize = 1_000;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct FieldsConvert {
    pub queue: String,
    pub field: String,
    /// These two are for the values whose upload does not tell.
    pub decimal_mark: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    /// Says what would happen, and changes nothing.
    pub dry_run: Option<bool>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct FieldConverted {
    pub changed: usize,
    /// The first 1,000 of those that keep their text.
    pub skipped: Vec<Unconverted>,
    pub skipped_count: usize,
    /// The first changes.
    pub examples: Vec<ConvertedValue>,
    /// What would let more be converted.
    pub question: Option<Question>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct ConvertedValue {
    pub id: i64,
    pub reference: Option<String>,
    pub before: String,
    /// Null for a blank that is taken out.
    pub after: Option<Json>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Unconverted {
    #[serde(flatten)]
    pub why: Skipped,
    pub reference: Option<String>,
}

/// The values that one sender wrote.
#[derive(Default)]
struct Sender {
    /// The field's place among the upload's columns, and how that column was read.
    column: Option<(usize, Column)>,
    seen: ColumnStats,
}

struct Values<'a> {
    job: &'a Job<'a>,
    /// The type to convert to.
    column: Column,
    ids: Vec<i64>,
    /// By upload. Under None are the values that were added or changed in other ways.
    senders: HashMap<Option<i64>, Sender>,
    has_several_currencies: bool,
}

pub fn fields_convert(job: &Job, request: FieldsConvert) -> Result<FieldConverted> {
    let mut values = Values::open(job, &request)?;
    values.each_page(Stage::Reading, |values, page| {
        for (upload, cell, _) in page {
            let seen = &mut values.senders.entry(upload).or_default().seen;
            seen.see(&values.column, &cell, Amount::of(&cell), 0, false);
        }
        Ok(())
    })?;
    let seen = || values.senders.values().map(|sender| &sender.seen);
    let currencies =
        HashSet::<&String>::from_iter(seen().filter_map(|seen| seen.currency.as_ref()));
    values.has_several_currencies =
        currencies.len() > 1 || seen().any(|seen| seen.mixed_currencies);
    let mut outcome = FieldConverted::default();
    let written = values.each_page(Stage::Writing, |values, page| {
        let mut conversions = Vec::new();
        for (upload, cell, stored) in page {
            let after = values.read(upload, &cell, &request);
            conversions.extend(outcome.judge(&values.column, stored, after));
        }
        if request.dry_run == Some(true) || conversions.is_empty() {
            outcome.changed += conversions.len();
            return Ok(());
        }
        let field = values.column.name.clone();
        let done = wait(job.engine.convert_values(job.actor, field, conversions))?;
        outcome.changed += done.changed;
        done.skipped.into_iter().for_each(|skipped| outcome.skip(skipped, None));
        Ok(())
    });
    match written {
        Err(error)
            if error.code == Code::Cancelled
                && outcome.changed > 0
                && request.dry_run != Some(true) =>
        {
            let message =
                format!("Cancelled. The {} values that were converted stay so.", outcome.changed);
            Err(Error::new(Code::Cancelled, message))
        }
        written => written.map(|()| outcome),
    }
}

type Page = Vec<(Option<i64>, Cell, StoredValue)>;

impl<'a> Values<'a> {
    fn open(job: &'a Job<'a>, FieldsConvert { queue, field, .. }: &FieldsConvert) -> Result<Self> {
        let mut view = job.view()?;
        let all = ItemQuery { queue: Some(queue.clone()), ..ItemQuery::default() };
        let types = wait(view.field_types(&all))?;
        let compared = wait(view.field_list(QueueName { queue: queue.clone() }))?.compared;
        let declared = types.field(field);
        let mut column =
            Column::new(0, String::new(), declared.map_or(field, |it| &it.name).clone());
        column.take_rules(&Vec::from_iter(declared.cloned()));
        column.read_as_compared(&compared);
        if column.compared.is_none() && types.kind_of(field).is_none() {
            let message =
                format!("\"{field}\" has no type to convert to. Give it one under Fields.");
            return Err(Error::invalid("field", message));
        }
        let ids = wait(view.ordered_ids(&all))?;
        Ok(Self { job, column, ids, senders: HashMap::new(), has_several_currencies: false })
    }

    /// Each page has a snapshot of its own, since an open one would make the WAL grow.
    fn each_page(
        &mut self,
        stage: Stage,
        mut take: impl FnMut(&mut Self, Page) -> Result<()>,
    ) -> Result<()> {
        for start in (0..self.ids.len()).step_by(ROWS_PER_PAGE) {
            self.job.progress(stage, start as u32, Some(self.ids.len() as u32))?;
            let mut view = self.job.view()?;
            let ids = &self.ids[start..self.ids.len().min(start + ROWS_PER_PAGE)];
            let mut page = Page::new();
            for stored in wait(view.stored_values(ids, &self.column.name))? {
                let (upload, cell) = self.as_sent(&mut view, &stored)?;
                page.push((upload, cell, stored));
            }
            drop(view);
            take(self, page)?;
        }
        Ok(())
    }

    /// The upload's own cell, while the value is still that. A number cell needs no decimal mark.
    fn as_sent(&mut self, view: &mut View, stored: &StoredValue) -> Result<(Option<i64>, Cell)> {
        let value = stored.converted.as_ref().unwrap_or(&stored.value);
        let text = value.plain();
        match value.text().as_bytes()[0] {
            b'"' => {}
            b'{' | b'[' => return Ok((None, Cell::Json(text))),
            b't' | b'f' => return Ok((None, Cell::Text(text))),
            _ => return Ok((None, Cell::Number(text))),
        }
        let Some((upload, cells)) = stored.upload_id.zip(stored.cells.as_ref()) else {
            return Ok((None, Cell::Text(text)));
        };
        let sender = match self.senders.entry(Some(upload)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let layout: Layout = wait(view.upload_reading(upload))?.decode()?;
                let mut columns = layout.columns.into_iter().enumerate();
                let column = columns.find(|(_, it)| same_name(&it.name, &self.column.name));
                new.insert(Sender { column, ..Sender::default() })
            }
        };
        let cells: Vec<Cell> = cells.decode()?;
        let cell = sender.column.as_ref().and_then(|(place, _)| cells.into_iter().nth(*place));
        Ok(match cell.filter(|cell| cell.text() == text) {
            Some(cell) => (Some(upload), cell),
            None => (None, Cell::Text(text)),
        })
    }

    /// The value's new JSON text, or None to take a blank out.
    fn read(
        &self,
        upload: Option<i64>,
        cell: &Cell,
        answers: &FieldsConvert,
    ) -> convert::Converted<Option<String>> {
        let Sender { column: sent, seen } =
            self.senders.get(&upload).ok_or("was changed meanwhile")?;
        let (mut mark, mut order) = (None, None);
        if let Some((_, sent)) = sent {
            mark = sent.decimal_mark.or_else(|| seen.numbers.notation().ok());
            let shown =
                || seen.dates.notation().ok().filter(|_| seen.may_start_with_year().is_none());
            order = sent.date_order.or_else(shown);
        }
        let (decimal_mark, date_order) =
            (mark.or(answers.decimal_mark), order.or(answers.date_order));
        if date_order.is_none() && self.column.holds_dates() && may_start_with_year(cell.text()) {
            return Err(TWO_WAYS.into());
        }
        if self.has_several_currencies && self.column.holds_numbers() && currency_of(cell).is_some()
        {
            return Err("would lose its currency, and other values are in another".into());
        }
        let column = self.column.clone();
        // A value that only one notation can read is no guess, whatever the others are in.
        convert::value(&Column { decimal_mark, date_order, ..column.clone() }, cell)
            .or_else(|cause| convert::value(&column, cell).map_err(|_| cause))
    }
}

fn may_start_with_year(text: &str) -> bool {
    dates::Written::of_date(text)
        .is_ok_and(|date| date.short.is_some() && date.read(DateOrder::YearFirst).is_some())
}

impl FieldConverted {
    /// Takes note of what a value reads as, and gives the change that is to be made.
    fn judge(
        &mut self,
        column: &Column,
        stored: StoredValue,
        after: convert::Converted<Option<String>>,
    ) -> Option<Conversion> {
        let StoredValue { id, status, reference, value, .. } = stored;
        let shown: String = value.plain().chars().take(60).collect();
        let (code, reason) = match after.map(|text| text.and_then(|text| Json::verbatim(text).ok()))
        {
            Ok(after) if after.as_ref() == Some(&value) => return None,
            Ok(_) if status == Status::InProgress => (Code::Conflict, Conversion::HELD.into()),
            Ok(after) => {
                if self.examples.len() < EXAMPLES {
                    self.examples.push(ConvertedValue {
                        id,
                        reference,
                        before: shown,
                        after: after.clone(),
                    });
                }
                return Some(Conversion { id, before: value, after });
            }
            Err(cause) => {
                if cause == TWO_WAYS {
                    self.question.get_or_insert_with(|| question(column, &shown));
                }
                (Code::Invalid, format!("\"{shown}\" {cause}."))
            }
        };
        self.skip(Skipped { id, code, reason, field: None }, reference);
        None
    }

    fn skip(&mut self, why: Skipped, reference: Option<String>) {
        self.skipped_count += 1;
        self.skipped.extend(
            (self.skipped.len() < SKIPPED_LISTED).then_some(Unconverted { why, reference }),
        );
    }
}

fn question(column: &Column, text: &str) -> Question {
    let asked = match column.holds_dates() {
        true => Question::about_dates(may_start_with_year(text)),
        false => Question::about_numbers(),
    };
    let message = format!("Values such as {text} {TWO_WAYS}. {}", asked.message);
    Question { column: Some(column.name.clone()), message, ..asked }
}
