//! Where a file's columns differ from those of its saved layout.

use indexmap::IndexMap;

use crate::upload::columns::{Column, similarity};
use crate::upload::layout::{Answers, Layout};
use crate::upload::options::{ColumnRole, Question, Topic, UploadOptions, choice_for, same_name};

/// Moves the saved answers to the columns that `chosen` names as successors, and asks about the
/// differences that are left.
pub(super) fn adapt(
    layout: &Layout,
    saved: &mut Answers,
    chosen: &mut UploadOptions,
) -> Vec<Question> {
    let has = |label: &str| layout.columns.iter().any(|column| same_name(column.label(), label));
    let is_new = |it: &&Column| !it.heading.trim().is_empty() && !saved.names(it.label());
    let mut new = Vec::from_iter(layout.columns.iter().filter(is_new));
    let missing = Vec::from_iter(saved.columns.iter().filter(|label| !has(label)).cloned());
    let (source, mut open) = (layout.source_of_answers(), Vec::new());
    for old in &missing {
        let UploadOptions { roles, renames, date_order, decimal_mark, .. } = &mut saved.options;
        let role = choice_for(roles, old).copied().unwrap_or(ColumnRole::by_name(old));
        let field = choice_for(renames, old).unwrap_or(old).clone();
        let is_renamed = |to: &String| same_name(to, old) || same_name(to, &field);
        let has_role = |other: &ColumnRole| role.is_item_field() && *other == role;
        let successor = new.iter().position(|column| {
            chosen.renames.iter().any(|(of, to)| column.is_called(of) && is_renamed(to))
                || column.choice(&chosen.roles).is_some_and(|it| has_role(&it))
        });
        if let Some(column) = successor.map(|place| new.remove(place)) {
            let label = column.label();
            if chosen
                .renames
                .extract_if(.., |of, to| column.is_called(of) && is_renamed(to))
                .count()
                > 0
            {
                renames.insert(label.into(), field);
            }
            // The saved roles keep the order of a reference's parts.
            if rename_key(roles, old, label) {
                chosen.roles.retain(|of, role| !(column.is_called(of) && has_role(role)));
            }
            rename_key(date_order, old, label);
            rename_key(decimal_mark, old, label);
            continue;
        }
        let is_gone = |of: &String, role: &mut ColumnRole| {
            *role == ColumnRole::LeaveOut && same_name(of, old)
        };
        let is_answered = chosen.roles.extract_if(.., is_gone).count() > 0
            || chosen.roles.values().any(has_role)
            || chosen.renames.values().any(is_renamed);
        if !is_answered && role != ColumnRole::LeaveOut {
            open.push((old, role.is_item_field() || field != *old));
        }
    }
    // A column that has only been dropped is no question, as long as most are there.
    open.retain(|(_, matters)| {
        *matters || !new.is_empty() || missing.len() * 2 >= saved.columns.len()
    });
    let mut questions = Vec::from_iter(open.into_iter().map(|(old, _)| {
        new.sort_by(|a, b| similarity(&b.name, old).total_cmp(&similarity(&a.name, old)));
        let columns = Question::offering(new.iter().copied().map(Column::label));
        let guess = columns.first().map(|it| format!(" Is \"{it}\" its new name?"));
        let message = format!(
            "This file lacks the column \"{old}\" of {source}.{}",
            guess.unwrap_or_default()
        );
        Question { column: Some(old.clone()), columns, ..Question::new(Topic::Layout, message) }
    }));
    questions.extend(new.iter().filter_map(|column| {
        let (label, role) = (column.label(), ColumnRole::by_name(column.label()));
        let (other, _) = saved.options.roles.iter().find(|(other, it)| **it == role && has(other))?;
        let is_open = column.choice(&chosen.roles).is_none() && !chosen.roles.values().any(|it| *it == role);
        let message = format!("This file has a column \"{label}\", where {source} uses \"{other}\" for that. Choose one.");
        (role.is_item_field() && is_open).then(|| Question {
            role: Some(role),
            columns: vec![label.into(), other.clone()],
            ..Question::new(Topic::Layout, message)
        })
    }));
    questions
}

/// False if there is no choice for that column.
fn rename_key<T>(choices: &mut IndexMap<String, T>, from: &str, to: &str) -> bool {
    let place = choices.keys().position(|key| same_name(key, from));
    place.is_some_and(|place| choices.replace_index(place, to.into()).is_ok())
}
