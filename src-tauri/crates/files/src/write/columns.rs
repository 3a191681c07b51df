//! The headings and cells of a list's columns.

use super::values::ValueCells;
use worktray_engine::{Item, ListColumn, PlainValue, SystemColumn, value_in};
use worktray_sheets::Cell;

use super::{number_cell, own_heading, time_cell};

/// An upload reads these, so they have its names for them and an export can be uploaded again.
pub(super) const UPLOADED: [SystemColumn; 4] = [
    SystemColumn::Reference,
    SystemColumn::Priority,
    SystemColumn::Deadline,
    SystemColumn::Postpone,
];

pub fn heading(column: &ListColumn) -> String {
    column.system.map_or_else(|| column.field.clone().unwrap_or_default(), system_heading)
}

pub(super) fn system_heading(column: SystemColumn) -> String {
    let label = column.spec().label;
    if UPLOADED.contains(&column) { label.into() } else { own_heading(label) }
}

pub(super) fn system_cell(column: SystemColumn, item: &Item) -> Cell {
    match (column.spec().value)(item) {
        PlainValue::Text(text) => text.unwrap_or_default().into(),
        PlainValue::Time(time) => time_cell(time),
        PlainValue::Number(number) => number_cell(number),
    }
}

pub fn cells(columns: &[ListColumn], values: &ValueCells, item: &Item) -> Vec<Cell> {
    let data = item.data.entries();
    let cell = |column: &ListColumn| match column.system {
        Some(system) => system_cell(system, item),
        None => column
            .field
            .as_ref()
            .map_or(Cell::BLANK, |name| values.cell(name, value_in(&data, name))),
    };
    columns.iter().map(cell).collect()
}
