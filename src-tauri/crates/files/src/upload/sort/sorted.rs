//! A table's lines, sorted, and the file's one question about those in doubt.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::Result;
use worktray_sheets::{Cell, FileKind};

use super::reason::SkipReason;
use super::shape::Shape;
use super::sorter::{Skipped, Sorter};
use crate::upload::amounts::{Amount, Readings};
use crate::upload::layout::{Layout, text_of_line};
use crate::upload::options::{DoubtfulRows, Question, Topic};
use crate::upload::table::{Line, Table};
use crate::{Job, Stage};

/// Of each sort, in a preview or a reply.
pub(crate) const LINES_LISTED: usize = 100;
const LINES_NAMED: usize = 5;
/// The table's shape is that of its first rows, up to this many or this much text.
const ROWS_SAMPLED: usize = 1_000;
const BYTES_SAMPLED: usize = 4 << 20;

/// A line that is no case.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct LeftOut {
    pub line: u32,
    pub reason: String,
    /// The start of what it holds.
    pub text: String,
}

#[derive(Default)]
pub(crate) struct Sorted {
    /// The lines below the header, and those of them that are cases.
    pub lines: u32,
    pub cases: u32,
    pub last_line: u32,
    /// These three are in order. The first includes the second.
    left_out: Vec<(u32, SkipReason)>,
    in_doubt: Vec<(u32, SkipReason)>,
    /// A layout may spare a question, but must not lose a case unnoticed: these are rejected.
    damaged: Vec<(u32, SkipReason)>,
    /// What was answered for each shape of line, and whether a layout did so for any.
    pub shapes: IndexMap<String, DoubtfulRows>,
    pub uses_saved_shapes: bool,
    /// The line that closes the table with its sums, by the columns' places in the file.
    pub totals: Option<(u32, IndexMap<usize, Readings>)>,
    /// How many columns the widest row of a workbook spans.
    pub width: usize,
}

/// None for a line that a later one has proved to be no case.
fn shape_in_doubt(skipped: &Skipped) -> Option<&str> {
    skipped.shape.as_deref().filter(|_| skipped.reason.is_doubtful())
}

fn saved_answer(layout: &Layout, skipped: &Skipped) -> Option<DoubtfulRows> {
    layout.shapes.get(shape_in_doubt(skipped)?).copied()
}

/// None while it is to be asked.
fn answer(layout: &Layout, skipped: &Skipped) -> Option<DoubtfulRows> {
    match skipped.reason.is_doubtful() {
        _ if layout.add_lines.contains(&skipped.line) => Some(DoubtfulRows::Add),
        true => saved_answer(layout, skipped).or(layout.doubtful_rows),
        false => Some(DoubtfulRows::LeaveOut),
    }
}

fn find(lines: &[(u32, SkipReason)], line: u32) -> Option<SkipReason> {
    Some(lines[lines.binary_search_by_key(&line, |(line, _)| *line).ok()?].1)
}

impl Sorted {
    /// Shows each line that seems to be a case to `see`, with what its cells are worth as numbers.
    pub fn of(job: &Job, table: &Table, mut see: impl FnMut(&Line, &[Readings])) -> Result<Self> {
        let (layout, mut sample, mut bytes) = (&table.layout, Vec::new(), 0);
        table.each_row(job, Stage::Reading, |Line { row, header, .. }| {
            bytes +=
                row.cells.iter().map(|cell| size_of::<Cell>() + cell.text().len()).sum::<usize>();
            sample.extend((header.is_none() && !row.declared_total).then_some(row));
            Ok(sample.len() < ROWS_SAMPLED && bytes < BYTES_SAMPLED)
        })?;
        let shape = Shape::of(table, &sample);
        let (mut sorted, mut sorter, mut amounts) =
            (Self::default(), Sorter::default(), Vec::new());
        table.each_row(job, Stage::Reading, |line| {
            amounts.clear();
            amounts
                .extend(layout.columns.iter().map(|column| Amount::of(column.cell_in(&line.row))));
            (sorted.lines, sorted.last_line) = (sorted.lines + 1, line.row.line);
            if layout.kind() == FileKind::Workbook
                && line.row.flaw.is_none()
                && line.header.is_none()
            {
                sorted.width = sorted.width.max(line.row.extent());
            }
            let skipped = sorter.take(table, &shape, &line, &amounts);
            if skipped.is_none_or(|it| answer(layout, it) == Some(DoubtfulRows::Add)) {
                see(&line, &amounts);
            }
            if skipped
                .is_none_or(|it| matches!(it.reason, SkipReason::Hidden | SkipReason::MergedAmount))
            {
                sorter.last_case = Some(line.row);
            }
            Ok(true)
        })?;
        let indexes = || layout.columns.iter().map(|column| column.index);
        let totals = sorter.totals.take().map(|(line, sums)| (line, indexes().zip(sums).collect()));
        sorter.finish().iter().for_each(|skipped| sorted.record(layout, skipped));
        sorted.cases = sorted.lines - sorted.left_out.len() as u32;
        sorted.totals = totals.filter(|(line, _)| sorted.skip_reason(*line).is_some());
        Ok(sorted)
    }

    fn record(&mut self, layout: &Layout, skipped: &Skipped) {
        let (line, answer) = ((skipped.line, skipped.reason), answer(layout, skipped));
        let is_saved = saved_answer(layout, skipped).is_some();
        self.uses_saved_shapes |= is_saved;
        // A line that was added by hand may have had the shape of those that are left out.
        let shape = shape_in_doubt(skipped);
        self.shapes
            .extend(shape.map(String::from).zip(answer).filter(|_| layout.add_lines.is_empty()));
        self.in_doubt.extend(answer.is_none().then_some(line));
        match answer {
            Some(DoubtfulRows::Add) => {}
            _ if is_saved && skipped.reason.is_damage() => self.damaged.push(line),
            _ => self.left_out.push(line),
        }
    }

    pub fn skip_reason(&self, line: u32) -> Option<SkipReason> {
        find(&self.left_out, line)
    }

    pub fn damage(&self, line: u32) -> Option<SkipReason> {
        find(&self.damaged, line)
    }

    pub fn question(&self, file: &str, mismatch: &str) -> Option<Question> {
        let (mut message, them) = match self.in_doubt.len() {
            0 => return None,
            1 => (format!("A row of {file} may not be a case."), "it"),
            count => (format!("{count} rows of {file} may not be cases."), "them"),
        };
        let mut groups = IndexMap::<SkipReason, Vec<u32>>::new();
        self.in_doubt
            .iter()
            .for_each(|(line, reason)| groups.entry(*reason).or_default().push(*line));
        for (reason, lines) in &groups {
            let named = Vec::from_iter(lines.iter().take(LINES_NAMED).map(u32::to_string));
            let (named, sentence) = (named.join(", "), reason.sentence());
            message += &match lines.len() {
                1 => format!(" Line {named}: {sentence}"),
                ..=LINES_NAMED => format!(" Each of lines {named}: {sentence}"),
                all => format!(" Each of lines {named} and {} more: {sentence}", all - LINES_NAMED),
            };
        }
        let mismatch =
            if matches!(self.in_doubt[..], [(_, SkipReason::WrongSum)]) { mismatch } else { "" };
        message += &format!("{mismatch} Say whether to add {them} or leave {them} out.");
        Some(Question::new(Topic::DoubtfulRows, message))
    }

    /// The first of the lines that the question is about.
    pub fn lines_in_doubt(&self, job: &Job, table: &Table) -> Result<Vec<LeftOut>> {
        let (wanted, mut listed) = (self.in_doubt.len().min(LINES_LISTED), Vec::new());
        if wanted > 0 {
            table.each_row(job, Stage::Checking, |Line { row, .. }| {
                listed.extend(find(&self.in_doubt, row.line).map(|reason| LeftOut {
                    line: row.line,
                    reason: reason.sentence().into(),
                    text: text_of_line(&row.cells),
                }));
                Ok(listed.len() < wanted)
            })?;
        }
        Ok(listed)
    }
}
