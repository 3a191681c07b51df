//! Applying the rules to a table's lines in order, and what later lines show about earlier ones.

use worktray_engine::FieldKind;
use worktray_sheets::{FileKind, Row};
use xxhash_rust::xxh3::xxh3_64;

use super::reason::SkipReason::{self, *};
use super::rules;
use super::shape::{Features, Shape};
use super::subtotals::Subtotals;
use crate::upload::amounts::Readings;
use crate::upload::table::{HeaderLine, Line, Table};

/// More lines than a footer or a split row has.
const LINES_HELD: usize = 12;

/// A line that is no case, or may not be one.
pub(super) struct Skipped {
    pub line: u32,
    pub reason: SkipReason,
    /// What a layout keeps its answer under.
    pub shape: Option<Box<str>>,
}

#[derive(Default)]
pub(super) struct Sorter {
    subtotals: Subtotals,
    pub last_case: Option<Row>,
    /// Where a line starts that follows a case directly.
    next_line: Option<u32>,
    /// Unless a case has come since.
    last_total: Option<(u32, SkipReason)>,
    /// The last lines, while they may be the start of a split row, their fields, and whether they are short.
    halves: (Vec<Skipped>, usize, bool),
    /// What these lines are if no case follows them.
    tail: Vec<Skipped>,
    skipped: Vec<Skipped>,
    /// The line that closes the table with its sums.
    pub totals: Option<(u32, Vec<Readings>)>,
}

impl Sorter {
    /// Gives what the line is so far. A later one may change that.
    pub fn take(
        &mut self,
        table: &Table,
        shape: &Shape,
        line: &Line,
        amounts: &[Readings],
    ) -> Option<&Skipped> {
        let (row, layout) = (&line.row, &table.layout);
        let mut features = shape.features(row, amounts, self.last_case.as_ref(), &self.subtotals);
        features.is_apart = self.last_case.is_some() && self.next_line != Some(row.line);
        features.is_below_total = self.last_total.is_some();
        features.is_below_sum = self.last_total.is_some_and(|(_, total)| !total.is_doubtful());
        let skip =
            |reason| Skipped { line: row.line, reason, shape: shape_of(row, &features, reason) };
        let judged = match stated_by_file(table, line) {
            _ if layout.add_lines.contains(&row.line) => None,
            Some(stated) => stated,
            None => {
                let judged =
                    rules::judge(&features).filter(|it| !(it.is_total() && layout.keep_totals));
                let judged =
                    self.join_halves(table, shape, row, features.is_short, judged, || skip(Split));
                match judged {
                    Some(Sum | Footer) => judged,
                    _ if row.hidden => Some(Hidden),
                    None if repeats_an_amount(table, shape, row, amounts) => Some(MergedAmount),
                    _ => judged,
                }
            }
        };
        let is_case = matches!(judged, None | Some(BelowTable | Hidden | MergedAmount));
        let in_text = row.cells.iter().filter(|_| layout.separator.is_some());
        let breaks: usize = in_text.map(|cell| cell.text().matches('\n').count()).sum();
        self.next_line =
            (is_case || judged == Some(HeaderAgain)).then_some(row.line + 1 + breaks as u32);
        if judged.is_none_or(SkipReason::is_doubtful) {
            self.subtotals.add(amounts, row.hidden || judged.is_some_and(|it| it != BelowTable));
        }
        match judged {
            Some(total) if total.is_total() => self.close(row.line, amounts, total, &features),
            Some(Footer | BelowTable) if self.tail.len() < LINES_HELD => {
                self.tail.push(skip(judged?));
                return self.tail.last().filter(|it| it.reason == Footer);
            }
            None | Some(Footer | BelowTable) => self.table_goes_on(),
            Some(HeaderAgain) => self.last_total = None,
            Some(_) => {}
        }
        self.skipped.push(skip(judged.filter(|it| *it != BelowTable)?));
        self.skipped.last()
    }

    /// In order. Where a line is there twice, what was found later holds.
    pub fn finish(mut self) -> Vec<Skipped> {
        self.skipped.append(&mut self.tail);
        self.skipped.reverse();
        self.skipped.sort_by_key(|it| it.line);
        self.skipped.dedup_by_key(|it| it.line);
        self.skipped
    }

    fn table_goes_on(&mut self) {
        let remarks = self.tail.drain(..).filter(|it| it.reason == Footer);
        self.skipped.extend(remarks.map(|it| Skipped { reason: OtherShape, ..it }));
        (self.last_total, self.totals) = (None, None);
    }

    fn close(&mut self, line: u32, amounts: &[Readings], total: SkipReason, features: &Features) {
        let sums = &features.sums;
        // Lines between two totals are cases if they have one of their own, unlike the tax above a gross total.
        if self.last_total.is_some_and(|(last, _)| sums.after_line < last) {
            self.skipped.append(&mut self.tail);
        }
        self.table_goes_on();
        if total == Sum && !sums.counts_doubted {
            // It adds up without the lines that only seemed to be sums, so they are.
            let covered = self.skipped.iter_mut().rev().take_while(|it| it.line > sums.after_line);
            covered.filter(|it| it.reason == PerhapsSum).for_each(|it| it.reason = Sum);
        }
        let may_be_case = total == PerhapsSum && features.missing_figures + features.misfits == 0;
        self.last_total = (!may_be_case).then_some((line, total));
        self.totals =
            (sums.after_line == 0 && total != DeclaredTotal).then(|| (line, amounts.to_vec()));
        self.subtotals.close(line, sums);
    }

    /// Lines that are too short make a split row if together they have the header's fields.
    fn join_halves(
        &mut self,
        table: &Table,
        shape: &Shape,
        row: &Row,
        is_short: bool,
        judged: Option<SkipReason>,
        half: impl Fn() -> Skipped,
    ) -> Option<SkipReason> {
        let (width, (mut halves, before, was_short)) =
            (table.header_fields, std::mem::take(&mut self.halves));
        // Saving in a spreadsheet pads the lines. The broken field is in both halves.
        let fields = if is_short { row.cells.len() } else { row.extent() };
        let is_odd =
            is_short == was_short && (judged == Some(OtherShape) || is_short && !shape.is_ragged);
        let goes_on = is_odd
            && !halves.is_empty()
            && halves.len() < LINES_HELD
            && before + fields <= width + 1;
        if goes_on && before + fields == width + 1 {
            self.skipped.append(&mut halves);
            return Some(Split);
        } else if goes_on {
            self.halves = (halves, (before + fields).saturating_sub(1), is_short);
        } else if fields < width && !judged.is_some_and(SkipReason::is_total) {
            self.halves = (Vec::new(), fields, is_short);
        } else {
            return judged;
        }
        self.halves.0.push(half());
        judged
    }
}

/// A line that has all its cells, or is odd only by its place, is like other cases but for its first words.
fn shape_of(row: &Row, features: &Features, reason: SkipReason) -> Option<Box<str>> {
    // A remark is in doubt if a case follows it.
    (reason.is_of_shape() || reason == Footer).then(|| {
        let is_like_cases = reason == BelowTable
            || reason.is_total() && features.missing_figures + features.misfits == 0;
        let words = row.filled().map(|cell| cell.text().replace(|c: char| !c.is_alphabetic(), ""));
        let first = words.filter(|_| is_like_cases).find(|it| !it.is_empty()).unwrap_or_default();
        let pattern = features.pattern.trim_ascii_end().escape_ascii();
        format!("{reason:?} {pattern} {:x}", xxh3_64(first.as_bytes())).into()
    })
}

/// Some where the file itself says what the line is.
fn stated_by_file(table: &Table, Line { row, header, .. }: &Line) -> Option<Option<SkipReason>> {
    let Table { origin, layout, .. } = table;
    Some(match (header, origin.has_outcome(row)) {
        (Some(HeaderLine::Repeated), _) => Some(HeaderAgain),
        (Some(HeaderLine::Changed), _) => Some(SecondHeader),
        _ if row.declared_total => Some(DeclaredTotal),
        // The header of a rejects file has one field more than its rows.
        _ if origin.is_rejected_row(row) && row.cells.len() >= layout.width => {
            row.hidden.then_some(Hidden)
        }
        _ if row.cut_short => Some(CutShort),
        (_, Some(true)) => Some(HasOutcome),
        _ if layout.orchestrator => {
            match (&*table.recorded_word(row, "Status"), &*table.recorded_word(row, "Revision")) {
                ("retried", _) | ("failed" | "abandoned", "retried") => Some(EarlierTry),
                ("deleted", _) => Some(DeletedThere),
                _ => row.hidden.then_some(Hidden),
            }
        }
        (_, None) if layout.kind() != FileKind::Json && table.misalignment(row).is_none() => {
            return None;
        }
        _ => row.hidden.then_some(Hidden),
    })
}

/// A merged name or code holds for each of its rows, but a merged amount may be for all together.
fn repeats_an_amount(table: &Table, shape: &Shape, row: &Row, amounts: &[Readings]) -> bool {
    table.layout.columns.iter().enumerate().any(|(place, column)| {
        row.merged_from_above.contains(&column.index)
            && amounts[place] != [None; 2]
            && shape.may_be_sum(place)
            && column.kind.map_or(!column.is_named_as_code(), |kind| kind != FieldKind::Text)
    })
}
