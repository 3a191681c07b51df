//! From what the columns' values show to how each column is read, or to the questions that are left.

use indexmap::IndexMap;
use worktray_sheets::{Row, dates};

use super::evidence::{ColumnStats, Evidence};
use crate::upload::columns::Column;
use crate::upload::options::{ColumnRole, Question, Topic};
use crate::upload::table::Table;

/// The notation that a column needs and whether that rests on the layout, or why it is open.
type Resolution<T> = Result<Option<(T, bool)>, String>;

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
            return Ok(None);
        };
        let shown = doubt.map_or_else(|| own.notation(), Err);
        let saved = match (column.choice(self.chosen), self.saved_for(column)) {
            (Some(chosen), _) => return Ok(Some((chosen, false))),
            (_, Some(saved)) if shown != Ok(saved) => saved,
            _ => return shown.map(|notation| Some((notation, false))),
        };
        let alike = (0..columns.len()).filter(|other| {
            self.saved_for(&columns[*other]).is_none_or(|notation| notation == saved)
        });
        let contradiction = std::iter::once(place).chain(alike).find_map(|other| {
            let value = self.evidence[other]?.against(saved)?;
            let (label, source) = (columns[other].label(), table.layout.source_of_answers());
            Some(format!("{value} under \"{label}\" is not written as {source} has it"))
        });
        contradiction.map_or(Ok(Some((saved, true))), Err)
    }
}

pub(crate) fn resolve_notations(table: &mut Table, seen: &[ColumnStats]) {
    resolve_dates(table, seen);
    resolve_numbers(table, seen);
}

/// Takes note of how a column was resolved, and gives its notation unless it has to be asked.
fn conclude<T>(
    table: &mut Table,
    place: usize,
    resolution: Resolution<T>,
    mut question: Question,
) -> Option<T> {
    let label = table.layout.columns[place].label().to_owned();
    match resolution {
        Ok(Some((_, true))) => table.layout.took_over(question.topic, Some(&label)),
        // One program wrote all of an export's dates, so one answer does for them.
        Err(_)
            if table.layout.orchestrator
                && table.questions.iter().any(|it| it.topic == question.topic) => {}
        Err(ref open) => {
            question.message = format!("In the column \"{label}\", {open}. {}", question.message);
            question.column = Some(label).filter(|_| !table.layout.orchestrator);
            table.questions.push(question);
        }
        Ok(_) => {}
    }
    Some(resolution.ok()??.0)
}

fn resolve_dates(table: &mut Table, seen: &[ColumnStats]) {
    let mut pooled = ColumnStats::default().dates;
    seen.iter().for_each(|seen| pooled.join(&seen.dates));
    let (chosen, saved) = (table.chosen.clone(), table.answers.options.date_order.clone());
    let own = seen.iter().map(|seen| if table.layout.orchestrator { &pooled } else { &seen.dates });
    let evidence =
        table.layout.columns.iter().zip(own).map(|(it, own)| it.holds_dates().then_some(own));
    let notations =
        Notations { chosen: &chosen.date_order, saved: &saved, evidence: evidence.collect() };
    for (place, seen) in seen.iter().enumerate() {
        let doubt = seen
            .may_start_with_year()
            .map(|date| format!("the year of {date} could be at either end"));
        let question = Question::about_dates(doubt.is_some());
        let resolution = notations.resolve(table, place, doubt);
        let order = conclude(table, place, resolution, question);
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
        let resolution = seen.half_converted().filter(|_| is_used).map(|(cell, text)| {
            let why = "A spreadsheet leaves such a mix when it takes days for months";
            let choice = column.choice(&chosen.date_cells).map(|choice| (choice, false));
            choice.ok_or_else(|| format!("{cell} is a date cell, but {text} is text. {why}"))
        });
        let request = "Say whether the date cells are right, or have day and month swapped.";
        let question = Question::new(Topic::DateCells, request.into());
        let cells = conclude(table, place, resolution.transpose(), question);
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
            Err(_) if !table.layout.columns[place].holds_numbers() => Ok(None),
            resolution => resolution,
        };
        let mark = conclude(table, place, resolution, Question::about_numbers());
        let column = &mut table.layout.columns[place];
        column.decimal_mark = mark;
        column.currency = column.currency.take().or(seen.currency.clone());
    }
}
