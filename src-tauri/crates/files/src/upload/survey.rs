//! The first pass over a file. It finds the cases among the lines, and lets each column show how it
//! is written.

use worktray_engine::Result;
use worktray_sheets::{FileKind, Row};

use super::amounts::{Amount, Readings};
use super::classify::{Classification, Line, RowClassifier, SkipReason};
use super::digest::{Digests, RowDigest};
use super::evidence::ColumnStats;
use super::lines::{LINES_LISTED, text_of_line};
use super::options::DoubtfulRows;
use super::plan::Plan;
use crate::{Job, Stage};

/// More lines than a footer has. Beyond these, the table has not ended.
const LINES_HELD_BACK: usize = 50;

#[derive(Default)]
pub(super) struct Survey {
    /// The rows that are cases.
    pub rows: u32,
    pub last_line: u32,
    /// The lines that are not, in order.
    pub left_out: Vec<(u32, SkipReason)>,
    /// The first of those that are in doubt, with their text.
    pub in_doubt: Vec<(u32, String)>,
    /// For each column.
    pub seen: Vec<ColumnStats>,
    /// The line that closes the table with its sums.
    pub totals: Option<(u32, Vec<Readings>)>,
    pub digests: Digests,
}

struct Surveyor<'a> {
    plan: &'a Plan,
    survey: Survey,
    classifier: RowClassifier<'a>,
    /// Rows that depend on whether the table has ended, with their digests.
    held_back: Vec<(Line, Classification, RowDigest)>,
    /// Some case has fewer fields than the header, so the last one may too.
    ragged: bool,
    /// Lines that are taken for cases, in order.
    cases: &'a [u32],
}

impl Survey {
    pub fn skip_reason(&self, line: u32) -> Option<SkipReason> {
        let place = self.left_out.binary_search_by_key(&line, |(line, _)| *line).ok()?;
        Some(self.left_out[place].1)
    }

    /// What the line that closes the table was found to be.
    fn closing(&self) -> Option<SkipReason> {
        self.skip_reason(self.totals.as_ref()?.0)
    }

    /// Proved sums confirm those that only add up. Where the file's question is asked anyway, it
    /// must name them too, as its answer holds for them.
    fn confirm_sums(&mut self) {
        let has_sum = self.left_out.iter().any(|(_, skip)| *skip == SkipReason::Sum);
        let has_total = self.closing() == Some(SkipReason::Sum);
        let is_confirmed = |skip: SkipReason| {
            skip == SkipReason::PerhapsSum && has_sum || skip == SkipReason::SumOrName && has_total
        };
        if self.left_out.iter().all(|(_, skip)| !skip.is_doubtful() || is_confirmed(*skip)) {
            let doubted = self.left_out.iter_mut().filter(|(_, skip)| skip.is_doubtful());
            doubted.for_each(|(_, skip)| *skip = SkipReason::Sum);
        }
    }
}

impl Plan {
    pub(super) fn take_survey(&self, job: &Job) -> Result<Survey> {
        let survey = self.survey_with(job, &[])?;
        let named = survey.left_out.iter().filter(|(_, skip)| *skip == SkipReason::SumOrName);
        let named: Vec<_> = named.map(|(line, _)| *line).collect();
        if named.is_empty() || survey.closing() != Some(SkipReason::WrongSum) {
            return Ok(survey);
        }
        // They are cases if the file's total counts them.
        let counted = self.survey_with(job, &named)?;
        Ok(if counted.closing() == Some(SkipReason::Sum) { counted } else { survey })
    }

    fn survey_with(&self, job: &Job, cases: &[u32]) -> Result<Survey> {
        let columns = &self.layout.columns;
        let (seen, digests) = (vec![ColumnStats::default(); columns.len()], Digests::new(columns));
        let mut surveyor = Surveyor {
            plan: self,
            survey: Survey { seen, digests, ..Survey::default() },
            classifier: RowClassifier::new(columns, &self.sample),
            held_back: Vec::new(),
            ragged: false,
            cases,
        };
        self.each_row(job, Stage::Reading, |row, _| surveyor.take(row))?;
        Ok(surveyor.finish())
    }
}

impl Surveyor<'_> {
    fn line_of(&self, row: Row) -> Line {
        let columns = self.plan.layout.columns.iter();
        Line { amounts: columns.map(|column| Amount::of(column.cell_in(&row))).collect(), row }
    }

    fn take(&mut self, row: Row) -> Result<()> {
        self.survey.last_line = row.line;
        let mut line = self.line_of(row);
        // The same file is a repeat, whatever was corrected the first time.
        let digest = self.survey.digests.of(&self.plan.layout.columns, &line);
        if self.plan.correct(&mut line.row)?.is_some() {
            line = self.line_of(line.row);
        }
        let class = self.classify(&line);
        self.classifier.pass(&line, class);
        // A sum takes in the rows above it as cases, so the table had not ended with them.
        let is_sum = class.in_the_middle.is_some_and(SkipReason::is_totals);
        if class.at_the_end.is_none() || is_sum || self.held_back.len() == LINES_HELD_BACK {
            for (line, class, digest) in std::mem::take(&mut self.held_back) {
                self.record(line, class.in_the_middle, digest);
            }
        }
        if class.at_the_end == Some(SkipReason::AfterTotal) && class.in_the_middle.is_none() {
            // It may start the next group, whose subtotal is named after it.
            self.classifier.keep_case(line.clone());
        }
        match class.at_the_end {
            None => self.record(line, None, digest),
            Some(_) => self.held_back.push((line, class, digest)),
        }
        Ok(())
    }

    fn classify(&mut self, line: &Line) -> Classification {
        let Self { plan, classifier, cases, .. } = self;
        let (row, layout) = (&line.row, &plan.layout);
        let is_short = layout.kind() == FileKind::Delimited && row.cells.len() + 1 < layout.width;
        let class =
            if layout.add_lines.contains(&row.line) || cases.binary_search(&row.line).is_ok() {
                return Classification::CASE;
            } else if plan.repeats_header(row) {
                Classification::anywhere(SkipReason::HeaderAgain)
            } else if let Some(is_open) = plan.is_open_in_result_sheet(row) {
                if is_open {
                    Classification::CASE
                } else {
                    Classification::anywhere(SkipReason::HasOutcome)
                }
            } else if layout.orchestrator {
                plan.orchestrator_skip_reason(row)
                    .map_or(Classification::CASE, Classification::anywhere)
            } else if layout.kind() == FileKind::Json
                || plan.is_rejected_row(row)
                || plan.shape_problem(row).is_some()
            {
                Classification::CASE
            } else {
                classifier.classify(line)
            };
        let class = match class.at_the_end {
            Some(skip) if skip.is_totals() && layout.keep_totals => Classification::CASE,
            // The header of a rejects file has one field more than its rows.
            None if plan.is_rejected_row(row) && row.cells.len() >= layout.width => class,
            None if row.cut_short => Classification::anywhere(SkipReason::CutShort),
            None if is_short
                && !self.ragged
                && self.survey.rows > 0
                && self.held_back.is_empty() =>
            {
                Classification { at_the_end: Some(SkipReason::CutShort), ..Classification::CASE }
            }
            _ => class,
        };
        self.ragged |= is_short;
        class
    }

    fn record(&mut self, line: Line, skip: Option<SkipReason>, digest: RowDigest) {
        let (layout, number) = (&self.plan.layout, line.row.line);
        let unclear = match line.row.hidden {
            true => Some(SkipReason::Hidden),
            false => self.classifier.repeats_an_amount(&line).then_some(SkipReason::MergedAmount),
        };
        // A footer tells when the file was printed, which makes it no other file.
        let has_shape_of_case = skip.is_none();
        let skip = skip.or(unclear.filter(|_| !layout.add_lines.contains(&number)));
        if has_shape_of_case {
            self.survey.digests.add(digest, number);
        }
        let is_added = |skip: &SkipReason| {
            skip.is_doubtful() && layout.doubtful_rows == Some(DoubtfulRows::Add)
        };
        let left_out = skip.filter(|skip| !is_added(skip));
        self.survey.left_out.extend(left_out.map(|skip| (number, skip)));
        if left_out.is_some_and(SkipReason::is_doubtful)
            && self.survey.in_doubt.len() < LINES_LISTED
        {
            self.survey.in_doubt.push((number, text_of_line(&line.row.cells)));
        }
        // Cells of a row that is out of line may belong to other columns.
        let counts = left_out.is_none() && self.plan.shape_problem(&line.row).is_none();
        let in_workbook = layout.kind() == FileKind::Workbook;
        for ((column, seen), amount) in
            layout.columns.iter().zip(&mut self.survey.seen).zip(&line.amounts)
        {
            let cell = column.cell_in(&line.row);
            seen.filled = seen.filled || left_out.is_none() && !cell.is_blank();
            if counts {
                seen.see(column, cell, *amount, number, in_workbook);
            }
        }
        self.survey.rows += u32::from(left_out.is_none());
        if has_shape_of_case {
            self.classifier.keep_case(line);
        }
    }

    fn finish(mut self) -> Survey {
        let is_doubtful = |(_, class, _): &(Line, Classification, _)| {
            class.at_the_end.is_some_and(SkipReason::is_doubtful)
        };
        let last_in_doubt = self.held_back.iter().rposition(is_doubtful);
        for (place, (line, class, digest)) in
            std::mem::take(&mut self.held_back).into_iter().enumerate()
        {
            if class.is_total {
                self.survey.totals = Some((line.row.line, line.amounts.clone()));
            }
            // With what may be a case below it, it may not be the last line after all.
            let is_open =
                class.in_the_middle == Some(SkipReason::SumOrName) && last_in_doubt > Some(place);
            self.record(line, if is_open { class.in_the_middle } else { class.at_the_end }, digest);
        }
        let totals = self.survey.totals.take();
        self.survey.totals = totals.filter(|(line, _)| self.survey.skip_reason(*line).is_some());
        self.survey.confirm_sums();
        self.survey
    }
}
