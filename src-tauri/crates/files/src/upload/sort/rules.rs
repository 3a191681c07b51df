//! The rules by which a line is a case, is left out, or is asked about. `docs/uploads.md` has their table.

use worktray_engine::FieldKind;
use worktray_sheets::{Cell, FileKind, Row, Separator};

use super::reason::SkipReason::{self, *};
use super::shape::{Features, Label, Shape};
use super::subtotals::{Subtotals, Sums};
use crate::upload::amounts::{Readings, date_parts};
use crate::upload::options::ColumnRole;
use crate::upload::table::{HeaderLine, Line, Table};

/// More lines than a footer has. Beyond these, the table has not ended.
const LINES_BELOW_TABLE: usize = 50;

/// A line that is no case, or may not be one.
#[derive(Clone)]
pub(super) struct Skipped {
    pub line: u32,
    pub reason: SkipReason,
    /// See [`Features::pattern`].
    pub pattern: Box<str>,
}

/// Takes a table's lines in order.
pub(super) struct Sorter<'a> {
    table: &'a Table,
    shape: Shape<'a>,
    features: Features,
    subtotals: Subtotals,
    above: Option<Row>,
    /// The line after the last one, and whether that one was skipped or is in `tail`.
    next_line: u32,
    is_after_skip: bool,
    /// Unless a case has come since.
    last_total: Option<u32>,
    has_short_lines: bool,
    /// The last lines, while they may be the start of a split row, how many fields they have, and whether they are short.
    halves: (Vec<Skipped>, usize, bool),
    /// What these lines are if no case follows them.
    tail: Vec<Skipped>,
    skipped: Vec<Skipped>,
    /// The last line with sums, and the first total that does not add up, in words.
    pub totals: Option<(u32, Vec<Readings>)>,
    pub mismatch: Option<String>,
}

impl<'a> Sorter<'a> {
    pub fn new(table: &'a Table, shape: Shape<'a>) -> Self {
        Self {
            table,
            shape,
            features: Features::default(),
            subtotals: Subtotals::new(table.layout.columns.len()),
            above: None,
            next_line: u32::MAX,
            is_after_skip: false,
            last_total: None,
            has_short_lines: false,
            halves: Default::default(),
            tail: Vec::new(),
            skipped: Vec::new(),
            totals: None,
            mismatch: None,
        }
    }

    /// Gives what the line is so far. A later one may change that.
    pub fn take(&mut self, line: &Line, amounts: &[Readings]) -> Option<&Skipped> {
        let (row, layout) = (&line.row, &self.table.layout);
        self.shape.compare(row, amounts, self.above.as_ref(), &mut self.features);
        let is_added = layout.add_lines.contains(&row.line);
        let (mut sums, mut at_the_end) = (Sums::default(), None);
        let reason = match self.by_origin(line) {
            _ if is_added => None,
            Some(known) => known,
            None => {
                let label = self.shape.label(row, amounts);
                // Few rows lack anything, and fewer tables have no codes.
                if label.is_some() || !self.features.has_code || self.features.missing > 0 {
                    sums = self.subtotals.sums_in(amounts, |place| self.shape.may_be_sum(place));
                }
                at_the_end = self.as_last_line(row, amounts, label.as_ref());
                let total = self.as_total(row, amounts, &sums, label.as_ref());
                self.as_damage(row).or(total).or_else(|| self.as_other_shape(row))
            }
        };
        let reason = reason.filter(|reason| !(reason.is_total() && layout.keep_totals));
        self.note(row, amounts, reason, &sums);
        let unclear = match reason {
            _ if is_added || reason.is_some_and(|reason| !reason.is_doubtful()) => None,
            _ if row.hidden => Some(Hidden),
            None => self.repeats_an_amount(row, amounts).then_some(MergedAmount),
            Some(_) => None,
        };
        if !matches!(reason, Some(Sum | DeclaredTotal)) {
            self.subtotals.add(amounts, row.hidden || unclear.or(reason).is_some());
        }
        if reason.is_some_and(SkipReason::is_total) {
            self.subtotals.close(row.line, &sums);
        }
        let is_case = reason.is_none() && at_the_end.is_none();
        if reason.is_some_and(SkipReason::is_total) {
            // Lines between two totals are cases if they have one of their own, unlike the tax above a gross total.
            let tail = std::mem::take(&mut self.tail);
            if self.last_total.is_some_and(|line| sums.after_line < line) {
                self.skipped.extend(tail);
            }
            let may_be_case = reason == Some(PerhapsSum)
                && self.features.missing_figures + self.features.misfits == 0;
            self.last_total = (!may_be_case).then_some(row.line);
        } else if is_case || self.tail.len() == LINES_BELOW_TABLE {
            self.tail.clear();
            self.last_total = None;
        }
        self.is_after_skip = !is_case;
        let reason = unclear.or(reason);
        let at_the_end =
            at_the_end.filter(|it| reason.is_none() || *it == Footer && reason == Some(OtherShape));
        self.tail.extend(at_the_end.map(|it| self.skip(row, it)));
        self.skipped.push(self.skip(row, reason?));
        self.skipped.last()
    }

    /// The next lines are compared with this one.
    pub fn keep_case(&mut self, row: Row) {
        self.above = Some(row);
    }

    /// In order. Where a line is there twice, what was found later holds.
    pub fn finish(mut self) -> Vec<Skipped> {
        self.skipped.append(&mut self.tail);
        self.skipped.reverse();
        self.skipped.sort_by_key(|it| it.line);
        self.skipped.dedup_by_key(|it| it.line);
        self.skipped
    }

    fn skip(&self, row: &Row, reason: SkipReason) -> Skipped {
        let pattern =
            if reason.is_of_shape() { self.features.pattern.trim_end_matches('-') } else { "" };
        Skipped { line: row.line, reason, pattern: pattern.into() }
    }

    /// Some where the file itself says what the line is.
    fn by_origin(&self, line: &Line) -> Option<Option<SkipReason>> {
        let (table, row) = (self.table, &line.row);
        Some(match line.header {
            Some(HeaderLine::Repeated) => Some(HeaderAgain),
            Some(HeaderLine::Changed) => Some(SecondHeader),
            None if row.declared_total => Some(DeclaredTotal),
            // The header of a rejects file has one field more than its rows.
            None if table.origin.is_rejected_row(row) && row.cells.len() >= table.layout.width => {
                None
            }
            None if row.cut_short => Some(CutShort),
            None if table.origin.has_outcome(row).is_some() => {
                table.origin.has_outcome(row)?.then_some(HasOutcome)
            }
            None if table.layout.orchestrator => match ["Status", "Revision"]
                .map(|name| table.recorded_word(row, name))
                .each_ref()
                .map(String::as_str)
            {
                ["retried", _] | ["failed" | "abandoned", "retried"] => Some(EarlierTry),
                ["deleted", _] => Some(DeletedThere),
                _ => None,
            },
            None if table.layout.kind() == FileKind::Json || table.misalignment(row).is_some() => {
                None
            }
            None => return None,
        })
    }

    fn as_total(
        &self,
        row: &Row,
        amounts: &[Readings],
        sums: &Sums,
        label: Option<&Label>,
    ) -> Option<SkipReason> {
        let Features { has_code, missing, missing_figures, misfits, .. } = self.features;
        // A supplier may be called Total.
        let label = label.filter(|_| !has_code || missing_figures > 0);
        if sums.columns.is_empty() {
            let label = label.filter(|_| amounts.iter().any(|amount| *amount != [None; 2]))?;
            let is_first = self.features.pattern.find(['x', '!']) == Some(label.place);
            return (missing > 0 || label.is_certain && is_first).then_some(WrongSum);
        }
        let is_sum_or_label =
            |place| sums.columns.contains(&place) || label.is_some_and(|it| it.place == place);
        let own_cells = |above| self.shape.own_cells(row, above, is_sum_or_label);
        let (is_several, has_nothing_new) = (sums.terms > 1, own_cells(self.above.as_ref()) == 0);
        let cannot_be_case = match label {
            Some(label) => {
                !has_code
                    && (label.is_among_figures && missing + misfits > 0
                        || label.is_certain && has_nothing_new)
            }
            None => is_several && !sums.largest.is_zero() && own_cells(None) == 0,
        };
        // Counts and round amounts add up to one another by chance.
        let is_unlikely_case = match is_several {
            false => has_nothing_new && missing_figures > 0,
            true if sums.largest.is_count() => misfits > 0 || has_nothing_new && missing > 0,
            true if has_code => missing_figures > 0,
            true => missing + misfits > 0 || sums.largest.is_distinctive() || sums.terms > 3,
        };
        if cannot_be_case {
            Some(Sum)
        } else {
            (is_unlikely_case || label.is_some()).then_some(PerhapsSum)
        }
    }

    fn as_other_shape(&self, row: &Row) -> Option<SkipReason> {
        let Features { has_code, filled, present, missing, misfits, .. } = self.features;
        let is_after_gap = row.line > self.next_line;
        let differs = filled == 1 && !has_code && self.is_short(row)
            || missing > present
            || misfits > 0 && (misfits + missing > 1 || is_after_gap);
        (differs && !(has_code && filled > 1)).then_some(OtherShape)
    }

    fn as_last_line(
        &self,
        row: &Row,
        amounts: &[Readings],
        label: Option<&Label>,
    ) -> Option<SkipReason> {
        let Features { has_code, filled, missing, misfits, .. } = self.features;
        let is_after_gap = row.line > self.next_line;
        let is_remark = || {
            let words = || row.filled().flat_map(|cell| cell.text().split_whitespace());
            words().count() > 2 && (misfits > 0 || words().any(|word| date_parts(word).is_some()))
        };
        let has_only_numbers =
            || amounts.iter().filter(|amount| **amount != [None; 2]).count() == filled;
        if filled == 1 && missing > 0 && (is_after_gap || self.is_after_skip) && is_remark() {
            Some(Footer)
        } else if self.is_short(row)
            && !is_after_gap
            && !self.has_short_lines
            && self.above.is_some()
            && row.cells.len() + 1 < self.table.layout.width
        {
            Some(CutShort)
        } else {
            let is_apart =
                self.last_total.is_some() || missing > 0 && (is_after_gap || has_only_numbers());
            let is_labelled =
                label.is_some_and(|label| label.is_certain) && !self.table.layout.keep_totals;
            (is_apart && !has_code
                || is_labelled
                    && self
                        .shape
                        .own_cells(row, self.above.as_ref(), |place| amounts[place] != [None; 2])
                        == 1)
                .then_some(BelowTable)
        }
    }

    fn is_short(&self, row: &Row) -> bool {
        self.table.layout.separator.is_some() && row.cells.len() < self.table.header_fields()
    }

    /// Marks the lines above too, if this one ends a row that they began.
    fn as_damage(&mut self, row: &Row) -> Option<SkipReason> {
        let (width, is_short) = (self.table.header_fields(), self.is_short(row));
        let fields = if is_short { row.cells.len() } else { row.extent() };
        let goes_on = !self.features.has_code && (is_short || self.as_other_shape(row).is_some());
        let (mut halves, before, was_short) = std::mem::take(&mut self.halves);
        // The broken field is in both halves. Saving in a spreadsheet pads both.
        let (goes_on, joined) = (
            goes_on && !halves.is_empty() && is_short == was_short,
            (before + fields).saturating_sub(1),
        );
        if goes_on && joined == width {
            self.skipped.append(&mut halves);
            return Some(Split);
        }
        self.halves = match goes_on && joined < width && halves.len() < LINES_BELOW_TABLE {
            true => (halves, joined, is_short),
            false => (Vec::new(), fields, is_short),
        };
        let half = (self.halves.1 < width).then(|| self.skip(row, Split));
        self.halves.0.extend(half);
        let separators =
            self.table.layout.separator.as_ref().map_or(&Separator::ALL[..], std::slice::from_ref);
        let holds_rows = |(index, cell): (usize, &Cell)| {
            let Some((first, rest)) = cell.text().split_once('\n') else { return false };
            separators.iter().any(|separator| {
                // In prose, a space follows a comma.
                let count = |line: &str| {
                    line.split(char::from(separator.byte()))
                        .skip(1)
                        .filter(|it| !it.starts_with(' '))
                        .count()
                };
                let (first, next) = (count(first), rest.lines().next().map_or(0, count));
                index + first + 1 == width && next >= index && first + next > 0
            })
        };
        row.cells.iter().enumerate().any(holds_rows).then_some(Swallowed)
    }

    fn note(&mut self, row: &Row, amounts: &[Readings], reason: Option<SkipReason>, sums: &Sums) {
        let breaks = |cell: &Cell| cell.text().bytes().filter(|byte| *byte == b'\n').count() as u32;
        let in_text = self.table.layout.separator.is_some();
        self.next_line =
            row.line + 1 + row.cells.iter().filter(|_| in_text).map(breaks).sum::<u32>();
        self.has_short_lines |= reason.is_none() && self.is_short(row);
        if !reason.is_some_and(SkipReason::is_total) {
            return;
        }
        self.halves.0.clear();
        let is_of_all = sums.after_line == 0 && reason != Some(DeclaredTotal);
        self.totals = is_of_all.then(|| (row.line, amounts.to_vec()));
        if reason == Some(Sum) && !sums.counts_doubted {
            // It adds up without the lines that only seemed to be sums, so they are.
            let covered = self.skipped.iter_mut().rev().take_while(|it| it.line > sums.after_line);
            covered.filter(|it| it.reason == PerhapsSum).for_each(|it| it.reason = Sum);
        } else if reason == Some(WrongSum) && self.mismatch.is_none() {
            let columns = self.table.layout.columns.iter().enumerate().rev();
            self.mismatch = columns.filter(|(place, _)| self.shape.may_be_sum(*place)).find_map(
                |(place, column)| {
                    let (sum, stated) = self.subtotals.against(place, amounts[place])?;
                    Some(format!(" \"{}\" adds up to {sum}, not {stated}.", column.name))
                },
            );
        }
    }

    /// A merged name or code holds for each of its rows, but a merged amount may be for all together.
    fn repeats_an_amount(&self, row: &Row, amounts: &[Readings]) -> bool {
        let mut columns = self.table.layout.columns.iter().enumerate();
        !row.merged_from_above.is_empty()
            && columns.any(|(place, column)| {
                row.merged_from_above.contains(&column.index)
                    && amounts[place] != [None; 2]
                    && self.shape.may_be_sum(place)
                    && column.role == ColumnRole::Data
                    && column
                        .kind
                        .map_or(!column.is_named_as_code(), |kind| kind != FieldKind::Text)
            })
    }
}
