//! The cells for items' own values.

use worktray_engine::{FieldTypes, Json, TypedValue};
use worktray_sheets::numbers::DecimalMark;
use worktray_sheets::{Cell, Format};

use super::own_heading;

/// Makes cells for one file. By default they have the stored text.
#[derive(Default)]
pub struct ValueCells {
    types: FieldTypes,
    is_workbook: bool,
    has_decimal_comma: bool,
}

impl ValueCells {
    pub(super) fn new(types: FieldTypes, format: Format, mark: Option<DecimalMark>) -> Self {
        let is_workbook = format == Format::Xlsx;
        Self {
            types,
            is_workbook,
            has_decimal_comma: !is_workbook && mark == Some(DecimalMark::Comma),
        }
    }

    /// For output and analytics, which the queue's fields do not describe.
    pub(super) fn untyped(&self) -> Self {
        Self { types: FieldTypes::default(), ..*self }
    }

    pub(super) fn cell(&self, name: &str, value: Option<&Json>) -> Cell {
        let Some(value) = value else { return Cell::BLANK };
        let typed =
            (self.is_workbook || self.has_decimal_comma).then(|| self.types.read(name, value));
        match typed.flatten() {
            Some(TypedValue::Number(number)) if self.is_workbook => Cell::Number(number.into()),
            Some(TypedValue::Number(number)) => Cell::Text(number.replace('.', ",")),
            Some(TypedValue::Day(day)) if self.is_workbook => Cell::Date(day.to_string()),
            Some(TypedValue::Time(time)) if self.is_workbook => Cell::Date(time.to_string()),
            _ if value.text().starts_with('"') || value.text() == "null" => value.plain().into(),
            _ => Cell::Json(value.text().to_owned()),
        }
    }
}

/// The names that a kind of JSON object has had, in order of first appearance.
#[derive(Default)]
pub(super) struct FieldColumns(pub indexmap::IndexSet<String>);

impl FieldColumns {
    pub fn see(&mut self, object: Option<&Json>) {
        self.0.extend(object.map(Json::entries).unwrap_or_default().into_keys());
    }

    pub fn own_headings(&self, part: &str) -> impl Iterator<Item = String> {
        self.0.iter().map(move |name| own_heading(&format!("{part}.{name}")))
    }

    pub fn cells(&self, values: &ValueCells, object: Option<&Json>) -> impl Iterator<Item = Cell> {
        let entries = object.map(Json::entries).unwrap_or_default();
        self.0.iter().map(move |name| values.cell(name, entries.get(name)))
    }
}
