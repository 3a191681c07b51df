//! What each column of a file is called and what it becomes.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::ComparedField;
use worktray_engine::{Error, Field, FieldKind, Json, Result, fold};
use worktray_sheets::dates::DateOrder;
use worktray_sheets::numbers::DecimalMark;
use worktray_sheets::{Cell, Row, dates, numbers};

use super::options::{DateCells, EVERY_COLUMN, choice_for, same_name};

/// Starts the name of each column that Worktray adds to a file. Uploads drop those columns.
pub(crate) const OWN_PREFIX: &str = "Worktray: ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRole {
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
const ITEM_FIELDS: [(&str, ColumnRole); 6] = [
    ("Reference", ColumnRole::Reference),
    ("Priority", ColumnRole::Priority),
    ("Deadline", ColumnRole::Deadline),
    ("Postpone", ColumnRole::Postpone),
    ("DueDate", ColumnRole::Deadline),
    ("DeferDate", ColumnRole::Postpone),
];

impl ColumnRole {
    pub(super) fn by_name(name: &str) -> Self {
        let found = ITEM_FIELDS.iter().find(|(field, _)| same_name(field, name));
        found.map_or(Self::Data, |(_, role)| *role)
    }

    pub(super) fn is_item_field(self) -> bool {
        !matches!(self, Self::Data | Self::LeaveOut | Self::Record)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Column {
    /// Its place in the file, from 0.
    pub index: usize,
    /// As the file spells it.
    pub heading: String,
    /// As the items will have it, in the schema's spelling.
    pub name: String,
    /// The name that it would have had. Options and questions call a column by this label, or by
    /// its name if it has none.
    pub renamed_from: Option<String>,
    pub role: ColumnRole,
    /// The type that it is read as: the schema's, or that of a threshold or an amount.
    pub kind: Option<FieldKind>,
    /// Set only where a value depends on it.
    pub date_order: Option<DateOrder>,
    pub date_cells: Option<DateCells>,
    pub decimal_mark: Option<DecimalMark>,
    /// The first currency among its numbers. Any other would be lost, so it is refused.
    pub currency: Option<String>,
    /// What an empty cell becomes. None leaves the field out.
    #[serde(skip)]
    pub(super) blank: Option<Json>,
    /// One of several columns that make the reference.
    #[serde(skip)]
    pub(super) is_part: bool,
    /// Set if it has its type because it is compared, and not from the schema.
    #[serde(skip)]
    pub(super) compared: Option<ComparedField>,
}

/// A column that is likely to be a required field under a new name.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Suggestion {
    pub column: String,
    pub field: String,
}

impl Column {
    pub(super) fn new(index: usize, heading: String, name: String) -> Self {
        Self {
            index,
            heading,
            name,
            renamed_from: None,
            role: ColumnRole::Data,
            kind: None,
            date_order: None,
            date_cells: None,
            decimal_mark: None,
            currency: None,
            blank: None,
            is_part: false,
            compared: None,
        }
    }

    pub fn label(&self) -> &str {
        self.renamed_from.as_ref().unwrap_or(&self.name)
    }

    pub(super) fn is_called(&self, name: &str) -> bool {
        [self.label(), &self.heading].iter().any(|own| same_name(own, name))
    }

    /// Its own choice, under its label or its name, or else the one for every column.
    pub(super) fn choice<T: Copy>(&self, choices: &IndexMap<String, T>) -> Option<T> {
        let own = |name: &str| choices.iter().find(|(key, _)| same_name(key, name)).map(|it| it.1);
        let exact = choices.get(self.label());
        exact
            .or(own(self.label()))
            .or(own(&self.heading))
            .or(choice_for(choices, &self.name))
            .copied()
    }

    pub(super) fn cell_in<'a>(&self, row: &'a Row) -> &'a Cell {
        static BLANK: Cell = Cell::BLANK;
        row.cells.get(self.index).unwrap_or(&BLANK)
    }

    /// A column that sets an item field is data as well if the schema asks for it.
    pub(super) fn is_data(&self) -> bool {
        self.role == ColumnRole::Data
            || self.role.is_item_field() && (self.kind.is_some() || self.is_part)
    }

    pub(crate) fn holds_dates(&self) -> bool {
        matches!(self.role, ColumnRole::Deadline | ColumnRole::Postpone)
            || (self.is_data() || self.role == ColumnRole::Record)
                && matches!(self.kind, Some(FieldKind::Date | FieldKind::DateTime))
    }

    pub(crate) fn holds_numbers(&self) -> bool {
        self.is_data() && matches!(self.kind, Some(FieldKind::Integer | FieldKind::Number))
    }

    /// Text that something will compare or add up is read as a number or date now, while its sender's
    /// notation is known.
    pub(super) fn read_as_compared(&mut self, compared: &[ComparedField]) {
        let may_be_data =
            matches!(self.role, ColumnRole::Data | ColumnRole::Deadline | ColumnRole::Postpone);
        if may_be_data && self.kind.is_none_or(|kind| kind == FieldKind::Text) {
            self.compared = compared
                .iter()
                .find(|it| worktray_engine::same_name(&it.name, &self.name))
                .cloned();
            self.kind = self.compared.as_ref().map(|it| it.kind).or(self.kind);
        }
    }

    pub(super) fn take_rules(&mut self, fields: &[Field]) {
        let field = fields.iter().find(|field| field.name == self.name);
        self.kind = field.map(|field| field.kind);
        self.blank = field.map_or(Some(Json::of("")), |field| field.blank.clone());
    }
}

pub(super) fn is_own(heading: &str) -> bool {
    fold(heading.trim_start()).starts_with(fold(OWN_PREFIX).trim_end())
}

/// Whether a cell is a name that marks its row as the header.
pub(super) fn is_known(heading: &str, fields: &[Field]) -> bool {
    is_own(heading)
        || ColumnRole::by_name(heading).is_item_field()
        || fields.iter().any(|field| same_words(&field.name, heading))
}

/// `Invoice no`, `invoice_no` and `invoiceNo` all name one property of a schema.
fn same_words(one: &str, other: &str) -> bool {
    joined(one) == joined(other)
}

fn joined(name: &str) -> String {
    fold(name).replace(|c: char| c.is_whitespace() || c == '_', "")
}

pub(super) fn name_columns(headings: &[String], fields: &[Field]) -> Vec<Column> {
    let tidy: Vec<&str> = headings.iter().map(|heading| heading.trim()).collect();
    let mut columns: Vec<Column> = Vec::new();
    for (index, heading) in headings.iter().enumerate().filter(|(_, heading)| !is_own(heading)) {
        let is_free = |name: &str| columns.iter().all(|column| column.name != name);
        let written = match tidy[index] {
            "" => format!("Column {}", columns.len() + 1),
            name => name.to_owned(),
        };
        let is_same =
            |field: &&Field| same_words(&field.name, &written) && !tidy.contains(&&*field.name);
        let field =
            fields.iter().find(|field| field.name == written).or(fields.iter().find(is_same));
        let wanted = field.map_or(written, |field| field.name.clone());
        let numbered = (2..).map(|number| format!("{wanted} ({number})"));
        let mut names =
            std::iter::once(wanted.clone()).chain(numbered.filter(|n| !tidy.contains(&&**n)));
        let name = names.find(|name| is_free(name)).unwrap_or_default();
        let mut column = Column::new(index, heading.clone(), name);
        column.take_rules(fields);
        columns.push(column);
    }
    columns
}

/// The place of the column that an option names.
pub(super) fn position_of(columns: &[Column], name: &str, option: &str) -> Result<usize> {
    let find = |is: &dyn Fn(&Column) -> bool| columns.iter().position(is);
    let found = find(&|column| column.label() == name)
        .or(find(&|column| column.is_called(name)))
        .or(find(&|column| same_name(&column.name, name)));
    found.ok_or_else(|| {
        let names: Vec<_> = columns.iter().map(Column::label).collect();
        let message = format!("The file has no column \"{name}\". It has: {}.", names.join(", "));
        Error::invalid(option, message)
    })
}

/// An answer for a misspelt column must not pass unnoticed.
pub(super) fn must_exist<T>(columns: &[Column], choices: &IndexMap<String, T>) -> Result<()> {
    let mut names = choices.keys().filter(|name| *name != EVERY_COLUMN);
    names.try_for_each(|name| position_of(columns, name, "options").map(drop))
}

pub(super) fn rename(column: &mut Column, to: &str, fields: &[Field]) -> Result<()> {
    let to = to.trim();
    if to.is_empty() || is_own(to) {
        let message = format!("\"{}\" cannot be stored as \"{to}\".", column.label());
        return Err(Error::invalid("renames", message));
    }
    let field = fields.iter().find(|field| field.name == to);
    let field = field.or(fields.iter().find(|field| same_words(&field.name, to)));
    let label = column.label().to_owned();
    column.name = field.map_or(to, |field| &field.name).to_owned();
    column.renamed_from = Some(label).filter(|label| *label != column.name);
    column.take_rules(fields);
    Ok(())
}

/// Gives out roles: first those chosen now, then those taken over, then by the columns' names.
/// Returns the places of the reference's columns in order, and of those whose role was taken over.
pub(super) fn assign_roles(
    columns: &mut [Column],
    chosen: &IndexMap<String, ColumnRole>,
    taken_over: &IndexMap<String, ColumnRole>,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let mut roles: IndexMap<usize, ColumnRole> = IndexMap::new();
    let is_taken = |roles: &IndexMap<usize, ColumnRole>, role: ColumnRole| {
        role.is_item_field() && roles.values().any(|given| *given == role)
    };
    for (name, &role) in chosen {
        let place = position_of(columns, name, "roles")?;
        if role != ColumnRole::Reference && is_taken(&roles, role) {
            let message = format!("\"{name}\" was given a role that another column has.");
            return Err(Error::invalid("roles", message));
        }
        roles.insert(place, role);
    }
    let (chosen_now, mut old) = (roles.clone(), Vec::new());
    for (name, &role) in taken_over {
        if let Ok(place) = position_of(columns, name, "roles")
            && !roles.contains_key(&place)
            && !is_taken(&chosen_now, role)
        {
            roles.insert(place, role);
            old.push(place);
        }
    }
    for (name, role) in ITEM_FIELDS {
        let is_named = |place: &usize| same_name(&columns[*place].name, name);
        let place = (0..columns.len()).filter(is_named).find(|place| !roles.contains_key(place));
        roles.extend(place.filter(|_| !is_taken(&roles, role)).map(|place| (place, role)));
    }
    let parts = roles.iter().filter(|(_, role)| **role == ColumnRole::Reference);
    let parts: Vec<usize> = parts.map(|(place, _)| *place).collect();
    for (place, column) in columns.iter_mut().enumerate() {
        column.role = roles.get(&place).copied().unwrap_or(ColumnRole::Data);
        column.is_part = parts.len() > 1 && parts.contains(&place);
    }
    let mut stored = std::collections::HashSet::new();
    if let Some(second) = columns.iter().find(|it| it.is_data() && !stored.insert(&it.name)) {
        let message = format!(
            "Two columns would be stored as \"{}\". Leave one out, or give it another name.",
            second.name
        );
        return Err(Error::invalid("renames", message));
    }
    Ok((parts, old))
}

pub(super) fn missing<'a>(columns: &[Column], fields: &'a [Field]) -> Vec<&'a Field> {
    let is_given = |field: &Field| columns.iter().any(|it| it.is_data() && it.name == field.name);
    fields.iter().filter(|field| field.required && !is_given(field)).collect()
}

/// For each missing field, the likeliest of the columns that neither the schema nor the queue's
/// last file has.
pub(super) fn suggest(
    columns: &[Column],
    missing: &[&Field],
    before: &[Column],
    sample: &[Row],
) -> Vec<Suggestion> {
    const MIN_SIMILARITY: f64 = 0.3;
    let mut pairs = Vec::new();
    for field in missing {
        let could_be = |column: &&Column| {
            let cells = || sample.iter().map(|row| column.cell_in(row)).filter(|it| !it.is_blank());
            let fitting = cells().filter(|cell| has_kind(cell, field.kind)).count();
            column.role == ColumnRole::Data
                && column.kind.is_none()
                && fitting * 2 > cells().count()
        };
        let is_new = |column: &Column| !before.iter().any(|it| it.name == column.name);
        let has_decimals = |column: &Column| {
            field.kind == FieldKind::Number
                && sample.iter().any(|row| column.cell_in(row).text().contains(['.', ',']))
        };
        let mut candidates: Vec<_> =
            columns.iter().filter(could_be).filter(|it| is_new(it)).collect();
        if candidates.iter().any(|column| has_decimals(column)) {
            candidates.retain(|column| {
                has_decimals(column) || similarity(column, field) >= MIN_SIMILARITY
            });
        }
        for column in &candidates {
            let score = similarity(column, field);
            if score >= MIN_SIMILARITY || candidates.len() == 1 {
                pairs.push((score, column.label(), &field.name));
            }
        }
    }
    pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut suggestions: Vec<Suggestion> = Vec::new();
    for (_, column, field) in pairs {
        if suggestions.iter().all(|made| made.column != column && made.field != *field) {
            suggestions.push(Suggestion { column: column.to_owned(), field: field.clone() });
        }
    }
    suggestions
}

fn similarity(column: &Column, field: &Field) -> f64 {
    strsim::sorensen_dice(&joined(&column.name), &joined(&field.name))
}

fn has_kind(cell: &Cell, kind: FieldKind) -> bool {
    match kind {
        FieldKind::Integer | FieldKind::Number => numbers::Written::of(cell.text()).is_some(),
        FieldKind::Date | FieldKind::DateTime => dates::Written::of_date(cell.text()).is_ok(),
        FieldKind::Boolean => super::convert::boolean(cell.text()).is_some(),
        FieldKind::Text | FieldKind::Link | FieldKind::Json => true,
    }
}
