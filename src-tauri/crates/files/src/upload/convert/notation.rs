//! From what the columns' values show to how each column is read, or to the questions that are left.

use indexmap::IndexMap;
use worktray_sheets::dates::DateOrder;
use worktray_sheets::{Row, dates};

use super::evidence::{ColumnStats, Evidence};
use crate::upload::columns::Column;
use crate::upload::options::{ColumnRole, Question, Topic};
use crate::upload::table::Table;

/// Which notation a column is read in, and how that was found.
enum Resolution<T> {
    NotNeeded,
    Known(T),
    FromLayout(T),
    Ambiguous(String),
}

/// What is known of the notation of dates, or of numbers, in each column.
struct Notations<'a, T> {
    chosen: &'a IndexMap<String, T>,
    saved: &'a IndexMap<String, T>,
    /// For each column. None where it holds other values.
    evidence: Vec<Option<&'a Evidence<T>>>,
}

impl<T: Copy + PartialEq> Notations<'_, T> {
    /// A sender writes all columns alike, unless the saved answers show otherwise.
    fn saved_for(&self, column: &Column) -> Option<T> {
        let first = self.saved.values().next().copied();
        let alike = first.filter(|first| self.saved.values().all(|notation| notation == first));
        column.choice(self.saved).or(alike)
    }

    /// `doubt` is a further reason why the column's values cannot decide it.
    fn resolve(&self, table: &Table, place: usize, doubt: Option<String>) -> Resolution<T> {
        let (columns, column) = (&table.layout.columns, &table.layout.columns[place]);
        let Some(own) = self.evidence[place].filter(|own| own.matters() || doubt.is_some()) else {
            return Resolution::NotNeeded;
        };
        if let Some(notation) = column.choice(self.chosen) {
            return Resolution::Known(notation);
        }
        let shown = doubt.map_or_else(|| own.notation(), Err);
        let saved = match (self.saved_for(column), shown) {
            (None, Ok(notation)) => return Resolution::Known(notation),
            (None, Err(open)) => return Resolution::Ambiguous(open),
            (Some(saved), Ok(notation)) if saved == notation => return Resolution::Known(notation),
            (Some(saved), _) => saved,
        };
        let alike = (0..columns.len()).filter(|other| {
            self.saved_for(&columns[*other]).is_none_or(|notation| notation == saved)
        });
        let contradiction = std::iter::once(place).chain(alike).find_map(|other| {
            let value = self.evidence[other]?.against(saved)?;
            let beside = if other == place {
                String::new()
            } else {
                format!(" under \"{}\"", columns[other].label())
            };
            let source = table.layout.source_of_answers();
            Some(format!("{value}{beside} is not written as {source} has it"))
        });
        contradiction.map_or(Resolution::FromLayout(saved), Resolution::Ambiguous)
    }
}

pub(in crate::upload) fn resolve_notations(table: &mut Table, seen: &[ColumnStats]) {
    resolve_dates(table, seen);
    resolve_numbers(table, seen);
}

/// Takes note of how a column was resolved, and gives its notation unless it has to be asked.
fn conclude<T>(
    table: &mut Table,
    place: usize,
    topic: Topic,
    resolution: Resolution<T>,
    request: &str,
) -> Option<T> {
    let label = table.layout.columns[place].label().to_owned();
    match resolution {
        Resolution::NotNeeded => None,
        Resolution::Known(notation) => Some(notation),
        Resolution::FromLayout(notation) => {
            table.layout.took_over(topic, Some(&label));
            Some(notation)
        }
        // One program wrote all of an export's dates, so one answer does for them.
        Resolution::Ambiguous(open) if table.layout.orchestrator => {
            if table.questions.iter().all(|question| question.topic != topic) {
                table
                    .questions
                    .push(Question::new(topic, format!("In this export, {open}. {request}")));
            }
            None
        }
        Resolution::Ambiguous(open) => {
            let message = format!("In the column \"{label}\", {open}. {request}");
            table.questions.push(Question { column: Some(label), ..Question::new(topic, message) });
            None
        }
    }
}

fn resolve_dates(table: &mut Table, seen: &[ColumnStats]) {
    let mut pooled = ColumnStats::default().dates;
    seen.iter().for_each(|seen| pooled.join(&seen.dates));
    let (chosen, saved) = (table.chosen.clone(), table.answers.options.date_order.clone());
    let evidence = table.layout.columns.iter().zip(seen).map(|(column, seen)| {
        column.holds_dates().then_some(if table.layout.orchestrator {
            &pooled
        } else {
            &seen.dates
        })
    });
    let notations =
        Notations { chosen: &chosen.date_order, saved: &saved, evidence: evidence.collect() };
    for (place, seen) in seen.iter().enumerate() {
        let doubt = seen
            .may_start_with_year()
            .map(|date| format!("the year of {date} could be at either end"));
        let mut orders = vec![DateOrder::DayFirst, DateOrder::MonthFirst];
        orders.extend(doubt.as_ref().map(|_| DateOrder::YearFirst));
        let request = match doubt {
            None => "Say whether the day or the month comes first.",
            Some(_) => "Say whether the day, the month or the year comes first.",
        };
        let asked = table.questions.len();
        let resolution = notations.resolve(table, place, doubt);
        let order = conclude(table, place, Topic::DateOrder, resolution, request);
        table.questions[asked..].iter_mut().for_each(|question| question.orders = orders.clone());
        let column = &table.layout.columns[place];
        // A column that stays text keeps the answer, in case its field is typed later.
        let needs_order = |row: &Row| {
            dates::Written::of_date(column.cell_in(row).text()).is_ok_and(|date| date.needs_order)
        };
        let order = order.or_else(|| match column.holds_dates() {
            true => column.choice(&chosen.date_order).filter(|_| seen.has_short_years()),
            false => (column.choice(&chosen.date_order).or(column.choice(&saved)))
                .filter(|_| table.sample.iter().any(needs_order)),
        });

        let is_used = column.role != ColumnRole::LeaveOut && table.layout.rejects_of.is_none();
        let resolution = match (
            seen.half_converted().filter(|_| is_used),
            column.choice(&chosen.date_cells),
        ) {
            (None, _) => Resolution::NotNeeded,
            (_, Some(choice)) => Resolution::Known(choice),
            (Some((cell, text)), None) => Resolution::Ambiguous(format!(
                "{cell} is a date cell, but {text} is text. A spreadsheet leaves such a mix when it \
                     takes days for months"
            )),
        };
        let request = "Say whether the date cells are right, or have day and month swapped.";
        let cells = conclude(table, place, Topic::DateCells, resolution, request);
        let column = &mut table.layout.columns[place];
        (column.date_order, column.date_cells) = (order, cells);
    }
}

fn resolve_numbers(table: &mut Table, seen: &[ColumnStats]) {
    let (chosen, saved) =
        (table.chosen.decimal_mark.clone(), table.answers.options.decimal_mark.clone());
    let evidence = table.layout.columns.iter().zip(seen).map(|(column, seen)| {
        (column.holds_numbers() || seen.is_of_numbers()).then_some(&seen.numbers)
    });
    let notations = Notations { chosen: &chosen, saved: &saved, evidence: evidence.collect() };
    for (place, seen) in seen.iter().enumerate() {
        let resolution = match notations.resolve(table, place, None) {
            // Its cells stay text, and only its sum depends on the mark.
            Resolution::Ambiguous(_) if !table.layout.columns[place].holds_numbers() => {
                Resolution::NotNeeded
            }
            resolution => resolution,
        };
        let request = "Say whether a point or a comma starts the decimals.";
        let mark = conclude(table, place, Topic::DecimalMark, resolution, request);
        let column = &mut table.layout.columns[place];
        column.decimal_mark = mark;
        column.currency = column.currency.take().or(seen.currency.clone());
    }
}
