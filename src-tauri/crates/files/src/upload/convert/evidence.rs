//! What a column's values show about how its dates and numbers are written.

use worktray_sheets::Cell;
use worktray_sheets::dates::{self, DateOrder};
use worktray_sheets::numbers::MARKS;
use worktray_sheets::numbers::{DecimalMark, Written};

use crate::upload::amounts::{Amount, Readings, currency_of};
use crate::upload::columns::{Column, swapped};
use worktray_engine::is_currency_code;

const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];

/// How many values are of one kind, and the first of them.
#[derive(Default, Clone)]
pub(crate) struct Tally {
    pub count: u32,
    text: String,
    line: u32,
}

impl Tally {
    fn see(&mut self, text: &str, line: u32) {
        if self.count == 0 {
            (self.text, self.line) = (text.trim().chars().take(40).collect(), line);
        }
        self.count += 1;
    }

    fn join(&mut self, other: &Self) {
        let count = self.count + other.count;
        if self.count == 0 {
            *self = other.clone();
        }
        self.count = count;
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} on line {}", self.text, self.line)
    }
}

/// What values show about two notations.
#[derive(Clone)]
pub(crate) struct Evidence<T> {
    notations: [T; 2],
    /// Values that only the first notation can read, and only the second.
    only: [Tally; 2],
    /// Values that the two notations read differently.
    either: Tally,
}

impl Default for Evidence<DateOrder> {
    fn default() -> Self {
        Self { notations: ORDERS, only: Default::default(), either: Tally::default() }
    }
}

impl Default for Evidence<DecimalMark> {
    fn default() -> Self {
        Self { notations: MARKS, only: Default::default(), either: Tally::default() }
    }
}

impl<T: Copy + PartialEq> Evidence<T> {
    fn see<V: PartialEq>(&mut self, text: &str, line: u32, readings: [Option<V>; 2]) {
        match readings {
            [first, second] if first == second => {}
            [Some(_), Some(_)] => self.either.see(text, line),
            [Some(_), None] => self.only[0].see(text, line),
            [None, _] => self.only[1].see(text, line),
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.only.iter_mut().zip(&other.only).for_each(|(own, other)| own.join(other));
        self.either.join(&other.either);
    }

    pub fn matters(&self) -> bool {
        self.either.count + self.only[0].count + self.only[1].count > 0
    }

    /// A value that only the other notation can read.
    pub fn against(&self, notation: T) -> Option<&Tally> {
        let other = usize::from(notation == self.notations[0]);
        Some(&self.only[other])
            .filter(|tally| tally.count > 0 && self.notations.contains(&notation))
    }

    /// The notation that the values show, or why they show none.
    pub fn notation(&self) -> Result<T, String> {
        let Self { only: [first, second], either, .. } = self;
        let (notation, proof) = match (first.count, second.count) {
            (0, 0) => return Err(format!("{either} can be read in two ways")),
            (_, 0) => (self.notations[0], first),
            (0, _) => (self.notations[1], second),
            _ => return Err(format!("{first} and {second} are written in different ways")),
        };
        // A slip of the finger must not decide a long column.
        let outweighs = proof.count * if proof.count < 3 { 4 } else { 50 } >= either.count;
        outweighs.then_some(notation).ok_or_else(|| {
            let count = either.count;
            format!(
                "{count} values such as {either} can be read in two ways, and {proof} may be a slip"
            )
        })
    }
}

/// Dates such as `22.02.27`, whose year could be at either end.
#[derive(Default, Clone)]
struct ShortYears {
    seen: Tally,
    /// The least and the most that the first and the last parts reach.
    spans: [(u8, u8); 2],
    dotted: bool,
    /// One of them is no date with the year first, and one none with it last.
    not_first: bool,
    not_last: bool,
}

#[derive(Default, Clone)]
pub(crate) struct ColumnStats {
    pub filled: bool,
    pub dates: Evidence<DateOrder>,
    pub numbers: Evidence<DecimalMark>,
    short_years: ShortYears,
    /// Date cells whose day and month could have been swapped, and dates that are still text.
    swappable: Tally,
    text_dates: Tally,
    pub currency: Option<String>,
    pub mixed_currencies: bool,
    pub sums: [Amount; 2],
    pub has_cents: bool,
    currency_codes: u32,
    /// Cells that are numbers under each mark, and all that are not blank.
    pub read: [u32; 2],
    pub cells: u32,
    pub has_codes: bool,
}

/// What programs write for no number or no date: a dash, perhaps with a currency, or a date of zeros.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    match text.as_bytes() {
        [b'0', b'0', ..] => {
            text.bytes().filter(|byte| *byte == b'0').count() >= 6
                && text.contains(['-', '.', '/'])
                && text.bytes().all(|byte| b"0-./: T".contains(&byte))
        }
        [b'1'..=b'9' | b'A'..=b'z', ..] => false,
        _ => matches!(text.trim_matches([' ', '$', '€', '£']), "-" | "--" | "–" | "—"),
    }
}

impl ColumnStats {
    pub fn see(
        &mut self,
        column: &Column,
        cell: &Cell,
        amount: Readings,
        line: u32,
        in_workbook: bool,
    ) {
        if cell.is_blank() || is_placeholder(cell.text()) {
            return;
        }
        let text = cell.text();
        self.cells += 1;
        self.currency_codes += u32::from(text.len() == 3 && is_currency_code(text));
        if amount != [None; 2] {
            self.see_number(cell, amount, line);
        } else if column.holds_numbers()
            && let Cell::Text(_) = cell
            && let Some(number) = Written::of(text)
        {
            // Too long to add up, or with an exponent.
            self.numbers.see(text, line, MARKS.map(|mark| number.read(mark)));
        }
        let may_be_half_converted = in_workbook
            && self.text_dates.count == 0
            && text.starts_with(|c: char| c.is_ascii_digit());
        match cell {
            Cell::Text(_) if column.holds_dates() || may_be_half_converted => {
                self.see_date(column, text, line, in_workbook)
            }
            Cell::Date(_) if swapped(cell).is_some() => self.swappable.see(text, line),
            _ => {}
        }
    }

    fn see_number(&mut self, cell: &Cell, amount: Readings, line: u32) {
        self.numbers.see(cell.text(), line, amount);
        self.sums = [0, 1].map(|mark| self.sums[mark] + amount[mark].unwrap_or_default());
        self.has_cents |= amount.iter().flatten().any(|it| it.has_cents());
        self.read = [0, 1].map(|mark| self.read[mark] + u32::from(amount[mark].is_some()));
        self.has_codes |= matches!(cell.text().as_bytes(), [b'0', b'0'..=b'9', ..]);
        if let Some(currency) = currency_of(cell) {
            self.mixed_currencies |= *self.currency.get_or_insert(currency.clone()) != currency;
        }
    }

    fn see_date(&mut self, column: &Column, text: &str, line: u32, in_workbook: bool) {
        let Ok(date) = dates::Written::of_date(text) else { return };
        if date.needs_order && in_workbook {
            self.text_dates.see(text, line);
        }
        if !column.holds_dates() {
            return;
        }
        let readings = ORDERS.map(|order| date.read(order));
        self.dates.see(text, line, readings);
        let years = &mut self.short_years;
        years.not_first |= date.read(DateOrder::YearFirst).is_none();
        if let Some(short) = date.short {
            for ((least, most), part) in years.spans.iter_mut().zip([short.first, short.last]) {
                (*least, *most) = if years.seen.count == 0 {
                    (part, part)
                } else {
                    (part.min(*least), part.max(*most))
                };
            }
            years.dotted = short.dotted;
            years.not_last |= readings == [None; 2];
            years.seen.see(text, line);
        }
    }

    /// Though a few of its cells may be mistyped.
    pub fn is_of_numbers(&self) -> bool {
        self.read[0].max(self.read[1]) * 4 >= self.cells * 3
    }

    pub fn is_of_currencies(&self) -> bool {
        self.currency_codes * 2 > self.cells
    }

    pub fn has_short_years(&self) -> bool {
        self.short_years.seen.count > 0
    }

    /// A date whose year may come first. The years of a column lie closer together than its days.
    pub fn may_start_with_year(&self) -> Option<&Tally> {
        let ShortYears { seen, spans, dotted, not_first, not_last } = &self.short_years;
        let [first, last] = spans.map(|(least, most)| most - least);
        let likely = if *dotted { first < last } else { first <= last + 1 };
        Some(seen).filter(|seen| seen.count > 0 && !not_first && (likely || *not_last))
    }

    /// A date cell and a text date, as a spreadsheet leaves them when it takes days for months.
    pub fn half_converted(&self) -> Option<(&Tally, &Tally)> {
        Some((&self.swappable, &self.text_dates))
            .filter(|(cells, texts)| cells.count > 0 && texts.count > 0)
    }
}
