//! The type that a person would give a column, by what its cells are and what it is called.

use worktray_engine::FieldKind;
use worktray_sheets::{Cell, dates};

use crate::upload::columns::Column;
use crate::upload::convert::{boolean, is_placeholder, written_number};

/// Few quantities are this long, and many account numbers are.
const CODE_DIGITS: usize = 9;
/// Whole numbers that all have one length from this on, as postcodes do, are codes.
const EVEN_DIGITS: usize = 4;
/// Spreadsheets keep this many digits, so a longer number is an id.
const QUANTITY_DIGITS: usize = 15;
/// How many of a column's cells are of each sort.
#[derive(Default, Clone)]
pub(super) struct Census {
    pub has_blank: bool,
    cells: u32,
    numbers: u32,
    dates: u32,
    /// Cells with no digit, such as "n/a".
    words: u32,
    links: u32,
    objects: u32,
    /// Those that say no, and yes.
    answers: [u32; 2],
    /// Numbers that have decimals or a currency, and those that have a plus.
    moneylike: u32,
    with_plus: u32,
    /// The fewest and the most digits of a number.
    lengths: Option<(usize, usize)>,
    currency: Option<String>,
    /// A number would lose something of a cell: its zeros, its last digits or its currency.
    has_codes: bool,
    has_times: bool,
    /// Its file says what type its values are.
    is_typed: bool,
}

impl Census {
    pub fn see(&mut self, cell: &Cell) {
        let (text, is_json) = (cell.text().trim(), matches!(cell, Cell::Json(_)));
        // A damaged cell is no reason to make its field optional.
        if matches!(cell, Cell::Broken { .. }) {
            return;
        } else if text.is_empty() || is_placeholder(text) || is_json && text == "null" {
            self.has_blank = true;
            return;
        }
        self.cells += 1;
        self.is_typed |=
            is_json || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        self.words += u32::from(digits == 0);
        if matches!(cell, Cell::Padded { .. }) {
            self.has_codes = true;
        } else if is_json && text.starts_with(['{', '[']) {
            self.objects += 1;
        } else if let Some(number) = written_number(text) {
            self.numbers += 1;
            self.moneylike += u32::from(text.contains(['.', ',']) || number.currency.is_some());
            self.with_plus += u32::from(text.starts_with('+'));
            let (least, most) = self.lengths.unwrap_or((digits, digits));
            self.lengths = Some((least.min(digits), most.max(digits)));
            let is_code =
                number.has_leading_zero() || number.has_exponent() || digits > QUANTITY_DIGITS;
            let differs = |sign: &str| self.currency.get_or_insert_with(|| sign.into()) != sign;
            let has_other_currency = number.currency.is_some_and(differs);
            self.has_codes |= is_code && !is_json || has_other_currency;
        } else if is_link(text) {
            self.links += 1;
        } else if let Some(answer) = boolean(text).filter(|_| text.len() > 1) {
            self.answers[usize::from(answer)] += 1;
        } else if let Ok(date) = dates::Written::of(text) {
            self.dates += 1;
            self.has_times |= date.time.is_some();
        }
    }

    pub fn kind(&self, column: &Column) -> FieldKind {
        let all = |count: u32| count > 0 && count == self.cells;
        if self.is_of_numbers(column) {
            // The next file's amounts may have cents.
            FieldKind::Number
        } else if self.are_all_but_placeholders(self.dates) {
            if self.has_times { FieldKind::DateTime } else { FieldKind::Date }
        } else if all(self.objects) {
            FieldKind::Json
        } else if all(self.links) {
            FieldKind::Link
        // A column of NO may be Norway.
        } else if all(self.answers.iter().sum()) && (self.is_typed || !self.answers.contains(&0)) {
            FieldKind::Boolean
        } else {
            FieldKind::Text
        }
    }

    /// A few cells such as "n/a" do not change a type. The upload rejects their rows.
    fn are_all_but_placeholders(&self, count: u32) -> bool {
        count > 0 && count + self.words == self.cells && self.words * 10 <= self.cells
    }

    fn is_of_numbers(&self, column: &Column) -> bool {
        let (least, most) = self.lengths.unwrap_or_default();
        let looks_like_code = most >= CODE_DIGITS
            || least == most && least >= EVEN_DIGITS && self.numbers > 1
            || self.with_plus == self.numbers;
        if self.has_codes || self.numbers == 0 {
            false
        } else if self.is_typed {
            self.are_all_but_placeholders(self.numbers)
        } else if column.is_named_as_code() {
            false
        } else if column.is_named_as_amount() || column.is_named_as_quantity() {
            self.numbers * 2 > self.cells
        } else if self.moneylike > 0 {
            self.numbers * 10 >= self.cells * 9
        } else {
            !looks_like_code && self.are_all_but_placeholders(self.numbers)
        }
    }
}

/// A web address that needs no escaping, as the format `uri` asks.
fn is_link(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._~:/?#@!$&'()*+,;=%".contains(c);
    ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme))
        && text.chars().all(is_allowed)
}
