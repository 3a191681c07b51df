//! What a person can decide about reading a file, and what is asked when the file cannot tell.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Error, Json, fold};
use worktray_sheets::Separator;
use worktray_sheets::dates::DateOrder;
use worktray_sheets::numbers::DecimalMark;

/// In place of a column's name, for a choice that holds for all of them.
pub const EVERY_COLUMN: &str = "*";

/// Whatever is left out is worked out from the file.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct UploadOptions {
    /// The name of a saved layout, which answers what these options do not.
    pub layout: Option<String>,
    pub sheet: Option<String>,
    pub encoding: Option<String>,
    pub separator: Option<Separator>,
    /// The line with the columns' names, or 0 if there is none.
    pub header_row: Option<u32>,
    /// Several references are joined by "/", in this order. To leave out a column of the layout says
    /// that the file does not have it.
    #[ts(optional, as = "Option<std::collections::HashMap<String, ColumnRole>>")]
    pub roles: IndexMap<String, ColumnRole>,
    /// The field that a column is stored as, or the column of the layout that it stands for.
    #[ts(optional, as = "Option<std::collections::HashMap<String, String>>")]
    pub renames: IndexMap<String, String>,
    #[ts(optional, as = "Option<std::collections::HashMap<String, DateOrder>>")]
    pub date_order: IndexMap<String, DateOrder>,
    #[ts(optional, as = "Option<std::collections::HashMap<String, DateCells>>")]
    pub date_cells: IndexMap<String, DateCells>,
    #[ts(optional, as = "Option<std::collections::HashMap<String, DecimalMark>>")]
    pub decimal_mark: IndexMap<String, DecimalMark>,
    /// For those that the layout has no answer for.
    pub doubtful_rows: Option<DoubtfulRows>,
    /// Adds rows that look like totals as items too.
    pub keep_totals: Option<bool>,
    /// Lines below the header that are cases, whatever they look like.
    #[ts(optional, as = "Option<Vec<u32>>")]
    pub add_lines: Vec<u32>,
    #[ts(optional, as = "Option<Vec<Correction>>")]
    pub corrections: Vec<Correction>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRole {
    #[default]
    Data,
    Reference,
    Priority,
    Deadline,
    Postpone,
    LeaveOut,
    /// In an export of Orchestrator's, a part of the transaction's own record.
    Record,
}

/// In order of precedence, for a file that has two names for one field.
pub(crate) const ITEM_FIELDS: [(&str, ColumnRole); 6] = [
    ("Reference", ColumnRole::Reference),
    ("Priority", ColumnRole::Priority),
    ("Deadline", ColumnRole::Deadline),
    ("Postpone", ColumnRole::Postpone),
    ("DueDate", ColumnRole::Deadline),
    ("DeferDate", ColumnRole::Postpone),
];

impl ColumnRole {
    pub(crate) fn by_name(name: &str) -> Self {
        let found = ITEM_FIELDS.iter().find(|(field, _)| same_name(field, name));
        found.map_or(Self::Data, |(_, role)| *role)
    }

    pub(crate) fn is_item_field(self) -> bool {
        !matches!(self, Self::Data | Self::LeaveOut | Self::Record)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DoubtfulRows {
    Add,
    LeaveOut,
}

/// What to make of the date cells in a column that also has dates as text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateCells {
    AsShown,
    /// The spreadsheet took their days for months, so they are swapped back.
    Swapped,
}

/// A cell that is typed over. The file itself is never changed.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Correction {
    pub line: u32,
    pub column: String,
    pub value: String,
    /// What the cell must hold, so that a correction never lands on another row.
    pub was: Option<String>,
}

/// The choice for one column: its own, or else the one for every column.
pub(crate) fn choice_for<'a, T>(choices: &'a IndexMap<String, T>, column: &str) -> Option<&'a T> {
    let own = choices.iter().find(|(name, _)| same_name(name, column));
    choices.get(column).or(own.map(|(_, choice)| choice)).or(choices.get(EVERY_COLUMN))
}

/// Equal apart from case and stray spaces.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    fold(one).split_whitespace().eq(fold(other).split_whitespace())
}

/// Each is named after the option that answers it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Layout,
    Sheet,
    Encoding,
    Separator,
    HeaderRow,
    Roles,
    Renames,
    DateOrder,
    DateCells,
    DecimalMark,
    DoubtfulRows,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Question {
    pub topic: Topic,
    /// By its label. None if one answer is for the whole file.
    pub column: Option<String>,
    pub message: String,
    /// For a question about the sheet, those to choose from.
    pub sheets: Vec<String>,
    /// For one about the header, the lines to choose from.
    pub lines: Vec<u32>,
    /// For one about dates, the orders to choose from.
    pub orders: Vec<DateOrder>,
    /// The columns to choose from, likeliest first: for this role, or else to stand for `column`.
    pub columns: Vec<String>,
    pub role: Option<ColumnRole>,
}

impl Question {
    pub(crate) fn new(topic: Topic, message: String) -> Self {
        let (sheets, lines, orders, columns) = Default::default();
        Self { topic, column: None, message, sheets, lines, orders, columns, role: None }
    }

    pub(crate) fn about_dates(may_start_with_year: bool) -> Self {
        let mut orders = vec![DateOrder::DayFirst, DateOrder::MonthFirst];
        orders.extend(may_start_with_year.then_some(DateOrder::YearFirst));
        let parts = if may_start_with_year { ", the month or the year" } else { " or the month" };
        Self {
            orders,
            ..Self::new(Topic::DateOrder, format!("Say whether the day{parts} comes first."))
        }
    }

    pub(crate) fn about_numbers() -> Self {
        Self::new(Topic::DecimalMark, "Say whether a point or a comma starts the decimals.".into())
    }

    pub(crate) fn offering<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<String> {
        labels.take(5).map(str::to_owned).collect()
    }

    pub fn as_error(&self, layouts_offered: &[String]) -> Error {
        let offers = layouts_offered
            .iter()
            .map(|name| format!(" The layout \"{name}\" is the nearest to these columns."));
        Error::invalid(
            &Json::of(&self.topic).plain(),
            self.message.clone() + &offers.collect::<String>(),
        )
    }
}
