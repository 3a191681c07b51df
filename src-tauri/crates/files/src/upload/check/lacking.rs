//! The columns that a queue expects and a file lacks, and which of the file's may stand for them.

use std::collections::HashSet;

use worktray_engine::{Field, FieldKind, same_name};
use worktray_sheets::layout::has_digit;
use worktray_sheets::{Row, dates, numbers};

use crate::upload::columns::{Column, number_if_nameless, similarity};
use crate::upload::convert::ColumnStats;
use crate::upload::layout::Suggestion;
use crate::upload::options::{ColumnRole, Question, Topic};
use crate::upload::plan::Plan;
use crate::upload::table::Table;

const REFERENCE: &str = "Reference";
const MIN_SIMILARITY: f64 = 0.3;

/// `held` are the columns that the queue's items have had, and `known` all its fields.
pub(super) fn note(
    Plan { table, seen, .. }: &mut Plan,
    held: Vec<String>,
    known: &[Field],
    currency_field: &str,
    is_unique: bool,
) {
    let Table { layout, sample, input, questions, .. } = table;
    let has_currency =
        layout.columns.iter().any(|it| it.compared.is_some() && it.currency.is_some());
    let is_given = |name: &String| match name.as_str() {
        REFERENCE => !layout.reference.is_empty(),
        // One without a heading comes and goes with its values.
        _ if number_if_nameless(name).is_some() => true,
        _ if has_currency && same_name(name, currency_field) => true,
        _ => layout.columns.iter().any(|it| same_name(&it.name, name)),
    };
    let required = known.iter().filter(|field| field.required).map(|field| field.name.clone());
    let mut named = HashSet::new();
    let expected = held.into_iter().chain(required).filter(|name| named.insert(name.clone()));
    layout.lacking = expected.filter(|name| !is_given(name)).collect();

    let is_new = |column: &&Column| !known.iter().any(|field| same_name(&field.name, &column.name));
    let data = || layout.columns.iter().filter(|column| column.role == ColumnRole::Data);
    let mut keys = Vec::from_iter(data().filter(|column| names_each_row(column, sample)));
    let has_digits = |column: &Column| sample.iter().any(|row| has_digit(column.cell_in(row)));
    keys.sort_by_key(|column| (!is_new(column), !column.is_named_as_code(), !has_digits(column)));
    if is_unique && layout.reference.is_empty() {
        let columns = Question::offering(keys.iter().copied().map(Column::label));
        let hint = columns
            .first()
            .map_or("No column differs in every row, so it may take two.".into(), |first| {
                format!("It may be \"{first}\", which differs in each of the first rows.")
            });
        let message = format!(
            "This queue needs a reference for each item, and {} has no such column. {hint}",
            input.name
        );
        questions.push(Question {
            role: Some(ColumnRole::Reference),
            columns,
            ..Question::new(Topic::Roles, message)
        });
        layout.lacking.retain(|name| name != REFERENCE);
    }
    let key = keys.first().filter(|_| layout.lacking.iter().any(|name| name == REFERENCE));
    let mut pairs = Vec::from_iter(key.map(|column| (MIN_SIMILARITY, column.label(), REFERENCE)));
    for field in known.iter().filter(|field| layout.lacking.contains(&field.name)) {
        let is_number = matches!(field.kind, FieldKind::Integer | FieldKind::Number);
        let could_be = |(column, seen): &(&Column, &ColumnStats)| {
            let is_free = field.required || key.is_none_or(|key| key.index != column.index);
            is_new(column)
                && is_free
                && column.role == ColumnRole::Data
                && seen.is_of_numbers() == is_number
        };
        let mut candidates =
            Vec::from_iter(layout.columns.iter().zip(seen.iter()).filter(could_be));
        let score = |column: &Column| similarity(&column.name, &field.name);
        if candidates.iter().any(|(_, seen)| seen.has_cents) {
            candidates.retain(|(column, seen)| seen.has_cents || score(column) >= MIN_SIMILARITY);
        }
        let likely = candidates.iter().map(|(column, _)| column);
        let likely = likely.filter(|it| score(it) >= MIN_SIMILARITY || candidates.len() == 1);
        pairs.extend(likely.map(|column| {
            (score(column) + f64::from(field.required), column.label(), &*field.name)
        }));
    }
    pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (_, column, field) in pairs {
        if layout.suggestions.iter().all(|made| made.column != column && made.field != field) {
            layout.suggestions.push(Suggestion { column: column.into(), field: field.into() });
        }
    }
}

/// Amounts and dates differ in every row too, but name none. The last rows may be totals.
fn names_each_row(column: &Column, sample: &[Row]) -> bool {
    let texts =
        || sample.iter().map(|row| column.cell_in(row).text().trim()).filter(|it| !it.is_empty());
    let is_figure = |text: &str| {
        dates::Written::of(text).is_ok()
            || text.contains(['.', ',']) && numbers::Written::of(text).is_some()
    };
    let count = texts().count();
    count * 2 > sample.len()
        && HashSet::<&str>::from_iter(texts()).len() == count
        && !column.is_named_as_amount()
        && !texts().any(is_figure)
}
