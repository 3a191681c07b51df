//! What each column of a file is called and what it becomes.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::ComparedField;
use worktray_engine::{Error, Field, FieldKind, Json, Result, fold, is_currency_code};
use worktray_sheets::dates::DateOrder;
use worktray_sheets::numbers::DecimalMark;
use worktray_sheets::{Cell, Row};

use super::options::{ColumnRole, DateCells, EVERY_COLUMN, ITEM_FIELDS, choice_for, same_name};

/// Starts the name of each column that Worktray adds to a file. Uploads drop those columns.
const OWN_PREFIX: &str = "Worktray: ";
/// A column of whole numbers whose name ends so is not for counting with.
const CODE_WORDS: &str =
    "id no nr number nummer ref reference key code zip postcode plz account konto phone year jahr";
/// A column is of amounts if its name has one of these, also as the end of a word such as Rechnungsbetrag.
const AMOUNT_WORDS: &str = "amount betrag summe saldo preis montant importe importo bedrag kwota";
/// These count only as its last word, since a cost center or a tax office is a code.
const LAST_AMOUNT_WORDS: &str = "amt total sum price cost costs balance fee tax gross net value debit \
    credit netto brutto wert prix precio valor";

#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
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
    pub(crate) blank: Option<Json>,
    /// One of several columns that make the reference.
    #[serde(skip)]
    pub(crate) is_part: bool,
    /// Set if it has its type because it is compared, and not from the schema.
    #[serde(skip)]
    pub(crate) compared: Option<ComparedField>,
}

impl Column {
    pub(crate) fn new(index: usize, heading: String, name: String) -> Self {
        Self { index, heading, name, ..Self::default() }
    }

    pub fn label(&self) -> &str {
        self.renamed_from.as_ref().unwrap_or(&self.name)
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        [self.label(), &self.heading].iter().any(|own| same_name(own, name))
    }

    /// Its own choice, under its label or its name, or else the one for every column.
    pub(crate) fn choice<T: Copy>(&self, choices: &IndexMap<String, T>) -> Option<T> {
        let own = |name: &str| choices.iter().find(|(key, _)| same_name(key, name)).map(|it| it.1);
        let exact = choices.get(self.label());
        exact
            .or(own(self.label()))
            .or(own(&self.heading))
            .or(choice_for(choices, &self.name))
            .copied()
    }

    pub(crate) fn cell_in<'a>(&self, row: &'a Row) -> &'a Cell {
        static BLANK: Cell = Cell::BLANK;
        row.cells.get(self.index).unwrap_or(&BLANK)
    }

    /// A column that sets an item field is data as well if the schema asks for it.
    pub(crate) fn is_data(&self) -> bool {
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

    pub(crate) fn is_named_as_code(&self) -> bool {
        ends_in(&words_of(&self.name), CODE_WORDS)
    }

    pub(crate) fn is_named_as_amount(&self) -> bool {
        let words = words_of(&self.name);
        ends_in(&words, LAST_AMOUNT_WORDS)
            || words.iter().any(|word| AMOUNT_WORDS.split(' ').any(|known| word.ends_with(known)))
    }

    pub(crate) fn is_named_as_quantity(&self) -> bool {
        ends_in(&words_of(&self.name), "quantity qty menge")
    }

    /// Whether it is this column of an export of Orchestrator's. "Specific Data (JSON)" is "Specific Data".
    pub(crate) fn is_orchestrators(&self, name: &str) -> bool {
        let parts = self.heading.trim().split_at_checked(name.len());
        parts.is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(name)
                && (rest.is_empty() || rest.trim_start().eq_ignore_ascii_case("(JSON)"))
        })
    }

    /// Text that something will compare or add up is read as a number or date now, while its sender's
    /// notation is known.
    pub(crate) fn read_as_compared(&mut self, compared: &[ComparedField]) {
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

    pub(crate) fn take_rules(&mut self, fields: &[Field]) {
        let field = fields.iter().find(|field| field.name == self.name);
        self.kind = field.map(|field| field.kind);
        self.blank = field.map_or(Some(Json::of("")), |field| field.blank.clone());
    }
}

fn ends_in(words: &[String], known: &str) -> bool {
    known.split(' ').any(|it| words.last().is_some_and(|last| last == it))
}

pub(crate) fn own_heading(name: &str) -> String {
    format!("{OWN_PREFIX}{name}")
}

/// The 4 of "Column 4", as [`name_columns`] calls one without a heading.
pub(crate) fn number_if_nameless(name: &str) -> Option<usize> {
    name.strip_prefix("Column ")?.parse().ok()
}

pub(crate) fn is_own(heading: &str) -> bool {
    fold(heading.trim_start()).starts_with(fold(OWN_PREFIX).trim_end())
}

/// Whether a cell is a name that marks its row as the header.
pub(crate) fn is_known(heading: &str, fields: &[Field]) -> bool {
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

pub(crate) fn name_columns(headings: &[String], fields: &[Field]) -> Vec<Column> {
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
pub(crate) fn position_of(columns: &[Column], name: &str, option: &str) -> Result<usize> {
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
pub(crate) fn must_exist<T>(columns: &[Column], choices: &IndexMap<String, T>) -> Result<()> {
    let mut names = choices.keys().filter(|name| *name != EVERY_COLUMN);
    names.try_for_each(|name| position_of(columns, name, "options").map(drop))
}

pub(crate) fn rename(column: &mut Column, to: &str, fields: &[Field]) -> Result<()> {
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
pub(crate) fn assign_roles(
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

pub(crate) fn similarity(one: &str, other: &str) -> f64 {
    strsim::sorensen_dice(&joined(one), &joined(other))
}

/// The same date cell with day and month changed over, if that gives another day.
pub(crate) fn swapped(cell: &Cell) -> Option<Cell> {
    let Cell::Date(date) = cell else { return None };
    let (year, month, day, time) =
        (date.get(..4)?, date.get(5..7)?, date.get(8..10)?, date.get(10..)?);
    (day <= "12" && day != month).then(|| Cell::Date(format!("{year}-{day}-{month}{time}")))
}

/// Folded, and without a currency or a remark in brackets: `NetAmountEUR (2027)` has net and amount.
fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in name.chars().take_while(|letter| *letter != '(') {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
        before = letter;
    }
    let words = spaced.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| !word.is_empty() && !is_currency_code(word)).map(fold).collect()
}
