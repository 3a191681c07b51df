//! Telling the cases from the other lines below a header: sums, footers, and rows in doubt.
//!
//! The first rows show what a case looks like. A row with a code of its own, such as the next
//! invoice number, is never left out unasked. Any other row is judged by what it lacks, and by
//! whether it adds up the rows above. Words such as "Total" only ever add to that evidence.

mod coded;
mod skip_reason;
mod words;

use worktray_engine::FieldKind;
use worktray_sheets::layout::has_digit;
use worktray_sheets::{Cell, Row};

pub(super) use self::skip_reason::SkipReason;
use self::words::{has_totals_word, is_only_a_label};
use super::amounts::{Amount, Readings};
use super::columns::{Column, ColumnRole};
use super::digest::date_parts;
use super::subtotals::{Subtotals, Summed};

/// A row, and what each column's cell is worth as a number.
#[derive(Clone)]
pub(super) struct Line {
    pub row: Row,
    pub amounts: Vec<Readings>,
}

impl Line {
    fn first_text(&self) -> &str {
        self.row.filled().next().map_or("", Cell::text).trim()
    }

    fn has_amount(&self) -> bool {
        self.amounts.iter().any(|amount| *amount != [None; 2])
    }
}

/// What a column holds in the fullest of the first rows.
struct ColumnProfile {
    filled: bool,
    /// Codes, dates or numbers.
    digits: bool,
    numbers: bool,
    fractions: bool,
    spaces: bool,
}

/// How a row differs from a case, apart from its sums.
#[derive(Default)]
struct RowFeatures {
    /// Cells that are empty, and those of them that would hold a code, date or number.
    missing: usize,
    missing_digits: usize,
    missing_reference: bool,
    missing_first: bool,
    /// Words where a code, date or number belongs.
    foreign: usize,
    /// A word such as "Total", or the group's name with something added.
    labelled: bool,
    totals_word: bool,
    extends: bool,
    /// Values that the row above does not have.
    new_words: bool,
    new_reference: bool,
    new_numbers: bool,
}

impl RowFeatures {
    fn lacks_its_name(&self) -> bool {
        self.missing_first || self.missing_reference
    }
}

pub(super) struct RowClassifier<'a> {
    columns: &'a [Column],
    profile: Vec<ColumnProfile>,
    /// The places of the first column and of those with codes, dates or numbers, if cases fill them.
    keys: Vec<usize>,
    /// How many cells a case fills.
    width: usize,
    subtotals: Subtotals,
    cases: u32,
    last_case: Option<Line>,
    /// The line after the row before, and whether that row closed the table.
    next_line: u32,
    closed: bool,
    /// That row is proved to be no case.
    surely_closed: bool,
    /// No other sum, and no case with a code, has come since a proved total.
    totalled: bool,
}

/// What a row is, if no case follows it and if one does.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Classification {
    pub at_the_end: Option<SkipReason>,
    pub in_the_middle: Option<SkipReason>,
    /// It adds up all the rows above it, or should.
    pub is_total: bool,
}

impl Classification {
    pub const CASE: Self = Self { at_the_end: None, in_the_middle: None, is_total: false };

    pub fn anywhere(skip: SkipReason) -> Self {
        Self { at_the_end: Some(skip), in_the_middle: Some(skip), is_total: false }
    }

    fn at_the_end(skip: SkipReason) -> Self {
        Self { at_the_end: Some(skip), ..Self::CASE }
    }
}

fn has_space(cell: &Cell) -> bool {
    cell.text().trim().contains(' ')
}

impl<'a> RowClassifier<'a> {
    pub fn new(columns: &'a [Column], sample: &[Row]) -> Self {
        let filled = |row: &Row| columns.iter().filter(|it| !it.cell_in(row).is_blank()).count();
        let mut widths: Vec<_> = sample.iter().map(filled).collect();
        widths.sort_unstable();
        let width = widths.get(widths.len() * 3 / 4).copied().unwrap_or(0);
        let cases: Vec<_> = sample.iter().filter(|row| filled(row) >= width).collect();
        let profile = columns.iter().map(|column| {
            let count =
                |is: fn(&Cell) -> bool| cases.iter().filter(|row| is(column.cell_in(row))).count();
            ColumnProfile {
                filled: count(Cell::is_blank) == 0,
                digits: count(has_digit) * 2 > cases.len(),
                numbers: count(|cell| Amount::of(cell) != [None; 2]) * 2 > cases.len(),
                fractions: count(|cell| cell.text().contains(['.', ','])) > 0,
                spaces: count(|cell| has_digit(cell) && has_space(cell)) * 2 > cases.len(),
            }
        });
        let profile: Vec<_> = profile.collect();
        let is_key =
            |place: &usize| profile[*place].filled && (*place == 0 || profile[*place].digits);
        Self {
            columns,
            keys: (0..columns.len()).filter(is_key).collect(),
            profile,
            width,
            subtotals: Subtotals::new(columns.len()),
            cases: 0,
            last_case: None,
            next_line: u32::MAX,
            closed: false,
            surely_closed: false,
            totalled: false,
        }
    }

    /// Rows must come in order, each followed by [`Self::pass`].
    pub fn classify(&mut self, line: &Line) -> Classification {
        let after_gap = line.row.line > self.next_line || self.closed;
        let class = if self.has_own_code(line, |_, _| true) {
            self.as_coded(line, after_gap)
        } else {
            let summed = self.summed(line);
            let features = self.features(line, &summed);
            let as_sum = self.as_sum(line, &summed, &features);
            as_sum.unwrap_or_else(|| self.as_text(line, &features, after_gap))
        };
        if class.in_the_middle.is_some_and(SkipReason::is_totals) {
            self.subtotals.close(&self.summed(line));
        }
        class
    }

    fn summed(&self, line: &Line) -> Summed {
        let may_be_sum = |place: usize| self.columns[place].role != ColumnRole::Reference;
        self.subtotals.summed(&line.amounts, may_be_sum)
    }

    /// A merged name or code holds for each of its rows, but a merged amount may be for all together.
    pub fn repeats_an_amount(&self, line: &Line) -> bool {
        line.row.merged_from_above.iter().any(|index| {
            let Some(place) = self.columns.iter().position(|it| it.index == *index) else {
                return false;
            };
            let is_last = place > 0 && self.profile[place + 1..].iter().all(|it| !it.numbers);
            let column = &self.columns[place];
            let holds_amounts =
                column.kind.map_or(self.profile[place].fractions || is_last, |kind| {
                    kind == FieldKind::Number || kind == FieldKind::Integer && is_last
                });
            column.role == ColumnRole::Data && holds_amounts && line.amounts[place] != [None; 2]
        })
    }

    /// Takes note of a row, once it is judged.
    pub fn pass(&mut self, line: &Line, class: Classification) {
        let texts = line.row.cells.iter().map(Cell::text).filter(|text| text.contains('\n'));
        let breaks = texts.map(|text| text.matches('\n').count());
        self.next_line = line.row.line + 1 + breaks.sum::<usize>() as u32;
        let is_footer = class.at_the_end == Some(SkipReason::Footer);
        let is_total = class.is_total && class.at_the_end == Some(SkipReason::Sum);
        let is_proved = is_total && class.in_the_middle == Some(SkipReason::Sum);
        self.closed = is_footer || is_total || class.in_the_middle == Some(SkipReason::AfterTotal);
        self.surely_closed = is_footer || is_proved;
        let is_sum = class.in_the_middle.is_some_and(SkipReason::is_totals);
        self.totalled = is_proved || self.totalled && class.at_the_end.is_some() && !is_sum;
        if class.in_the_middle.is_some() {
            return;
        }
        self.cases += 1;
        self.subtotals.add(&line.amounts, line.row.hidden || self.repeats_an_amount(line));
    }

    /// The next rows are compared with this one.
    pub fn keep_case(&mut self, line: Line) {
        self.last_case = Some(line);
    }

    fn cell_above(&self, column: &Column) -> Option<&Cell> {
        self.last_case.as_ref().map(|above| column.cell_in(&above.row))
    }

    /// Shaped like the codes, dates or numbers that its column holds.
    fn fits(profile: &ColumnProfile, cell: &Cell) -> bool {
        has_digit(cell)
            && (!has_space(cell)
                || cell.is_figure()
                || profile.spaces && !has_totals_word(cell.text()))
    }

    fn features(&self, line: &Line, summed: &Summed) -> RowFeatures {
        let mut features = RowFeatures::default();
        let mut is_first = true;
        for (place, (column, profile)) in self.columns.iter().zip(&self.profile).enumerate() {
            let (cell, is_reference) =
                (column.cell_in(&line.row), column.role == ColumnRole::Reference);
            let (text, above) =
                (cell.text().trim(), self.cell_above(column).map_or("", Cell::text).trim());
            if text.is_empty() {
                features.missing += usize::from(profile.filled);
                features.missing_digits += usize::from(profile.filled && profile.digits);
                features.missing_reference |= profile.filled && is_reference;
                features.missing_first |= profile.filled && place == 0;
                continue;
            }
            let is_label = std::mem::take(&mut is_first);
            if summed.columns.contains(&place)
                || text == above
                || matches!(cell, Cell::Broken { .. })
            {
                continue;
            }
            if line.amounts[place] != [None; 2] {
                features.new_numbers = true;
                continue;
            }
            let totals_word = is_label && has_totals_word(text);
            let extends = !above.is_empty()
                && (text.starts_with(&format!("{above} ")) || text.ends_with(&format!(" {above}")));
            features.totals_word |= totals_word;
            features.extends |= extends;
            features.labelled |= totals_word || extends;
            if profile.numbers || profile.digits && !Self::fits(profile, cell) {
                features.foreign += 1;
            } else if !totals_word && !extends {
                features.new_words = true;
                features.new_reference |= is_reference;
            }
        }
        features
    }

    fn as_sum(
        &self,
        line: &Line,
        summed: &Summed,
        features: &RowFeatures,
    ) -> Option<Classification> {
        let amounts = || summed.amounts(&line.amounts);
        // Zero is the sum of any empty column, so it proves nothing by itself.
        let adds_up = amounts().any(|amount| !amount.is_zero())
            || features.totals_word && amounts().next().is_some();
        let lacks = features.missing > 0;
        let has_amount = line.has_amount()
            || line.row.cells.iter().any(|cell| matches!(cell, Cell::Broken { .. }));
        let skip = if adds_up {
            let several = summed.terms > 1;
            // Small and round numbers add up to one another by chance.
            let distinctive = several && amounts().any(Amount::is_distinctive);
            let striking = distinctive || summed.terms > 2 && amounts().any(Amount::is_large);
            let nameless = !features.new_words && !features.new_numbers;
            let by_its_label = features.totals_word && (!features.new_words || lacks)
                || !features.new_words
                    && (features.foreign > 0 && several || features.labelled && lacks);
            let by_its_gaps =
                several && nameless && (features.missing_digits > 0 || features.missing_first)
                    || lacks
                        && !features.new_numbers
                        && !features.new_reference
                        && (striking || several && features.missing_reference);
            let has_a_name = match features.totals_word {
                false => features.new_words,
                true => {
                    (features.new_words || !several)
                        && !features.extends
                        && features.foreign == 0
                        && !is_only_a_label(line.first_text())
                }
            };
            if (by_its_label || by_its_gaps) && has_a_name {
                // Only as the last line, and the sum of all, is it more than a case that adds up.
                let is_total = summed.is_from_the_top();
                let at_the_end =
                    if is_total && several { SkipReason::Sum } else { SkipReason::SumOrName };
                let in_the_middle = Some(SkipReason::SumOrName);
                return Some(Classification {
                    at_the_end: Some(at_the_end),
                    in_the_middle,
                    is_total,
                });
            } else if by_its_label || by_its_gaps {
                SkipReason::Sum
            } else if features.totals_word
                || nameless && (features.missing_digits > 0 || features.missing_first)
                || features.foreign > 0 && (lacks && (several || !features.new_numbers) || striking)
                || several
                    && lacks
                    && (striking
                        || features.missing_digits > 0
                            && !features.new_reference
                            && !features.new_numbers)
            {
                if has_a_name { SkipReason::SumOrName } else { SkipReason::PerhapsSum }
            } else if (striking || features.missing > 1)
                && summed.is_from_the_top()
                && !features.new_numbers
                && !features.new_reference
            {
                return Some(Classification {
                    is_total: true,
                    ..Classification::at_the_end(SkipReason::SumOrName)
                });
            } else {
                return None;
            }
        } else if has_amount
            && features.totals_word
            && !features.new_words
            && (lacks || features.foreign > 0 || is_only_a_label(line.first_text()))
        {
            SkipReason::WrongSum
        } else if has_amount
            && lacks
            && !features.new_words
            && self.cases > 1
            && !self.follows_the_total(line, features)
            && self.names_nothing(line, features)
        {
            return Some(Classification {
                is_total: true,
                ..Classification::at_the_end(SkipReason::WrongSum)
            });
        } else {
            return None;
        };
        Some(Classification {
            is_total: !adds_up || summed.is_from_the_top(),
            ..Classification::anywhere(skip)
        })
    }

    /// Such as the tax below a net total.
    fn follows_the_total(&self, line: &Line, features: &RowFeatures) -> bool {
        self.closed && line.has_amount() && (features.lacks_its_name() || features.foreign > 0)
    }

    /// Nothing in it says whose case it would be.
    fn names_nothing(&self, line: &Line, features: &RowFeatures) -> bool {
        let first = self.profile.iter().position(|profile| profile.filled).unwrap_or(0);
        let (cell, profile) = (self.columns[first].cell_in(&line.row), &self.profile[first]);
        let numbers = line.amounts.iter().filter(|amount| **amount != [None; 2]).count();
        if cell.is_blank() {
            line.row.filled().count() == numbers
        } else {
            features.foreign > 0 && profile.digits && !Self::fits(profile, cell)
        }
    }

    /// A line of text around the table, such as "Page 1 of 1".
    fn as_text(&self, line: &Line, features: &RowFeatures, after_gap: bool) -> Classification {
        let filled = line.row.filled().count();
        let thin = filled * 2 <= self.width && features.missing > 0;
        let has_digits = line.row.cells.iter().any(has_digit);
        let first = line.first_text();
        let is_phrase = first.split_whitespace().count() > 2 || first.ends_with(':');
        let is_alien = features.foreign > 0 && features.foreign + features.missing > 1;
        // A name may have many words too, but it has no date.
        let is_remark = || {
            let has_date = first.split_whitespace().any(|word| date_parts(word).is_some());
            filled == 1 && (self.surely_closed || first.ends_with(':') || is_phrase && has_date)
        };
        let at_the_end = match (after_gap, thin) {
            (true, true) if features.foreign > 0 || is_remark() => Some(SkipReason::Footer),
            _ if self.follows_the_total(line, features) => {
                return Classification::anywhere(SkipReason::AfterTotal);
            }
            (true, _)
                if thin
                    || is_phrase && filled == 1
                    || features.foreign > 0 && (is_alien || is_phrase) =>
            {
                Some(SkipReason::Lone)
            }
            (false, true) if is_alien || filled == 1 && features.missing > 1 => {
                Some(SkipReason::Lone)
            }
            _ => self.totalled.then_some(SkipReason::AfterTotal),
        };
        if self.cases == 0 && features.foreign > 1 && !has_digits {
            return Classification::anywhere(SkipReason::SecondHeader);
        }
        let in_the_middle = (filled == 1 && is_alien && self.width > 2).then_some(SkipReason::Lone);
        Classification { at_the_end: at_the_end.or(in_the_middle), in_the_middle, is_total: false }
    }
}
