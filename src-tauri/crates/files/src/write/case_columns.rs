//! The columns of a result sheet that say where each row's case is now, and how it ended.

use super::values::{FieldColumns, ValueCells};
use indexmap::{IndexMap, IndexSet};
use worktray_engine::{CaseEnding, Json, LastStage, Place, RowResult, Status};
use worktray_sheets::Cell;

use super::{own_heading, text_cell, time_cell};

const HEADINGS: [&str; 6] =
    ["Case queue", "Case outcome", "Case decision", "Case reason", "Case agent", "Case finished"];

/// There are none unless some case has left the upload's queue, or ended with a decision.
#[derive(Default)]
pub(super) struct CaseColumns {
    are_needed: bool,
    output: FieldColumns,
}

impl CaseColumns {
    pub fn see(&mut self, row: &RowResult) {
        self.are_needed |= row.case.is_some();
        self.output.see(final_output(row));
    }

    pub fn headings(&self) -> Vec<String> {
        let all =
            HEADINGS.map(own_heading).into_iter().chain(self.output.own_headings("Case output"));
        all.filter(|_| self.are_needed).collect()
    }

    /// `own` is the outcome and the reason of the row's own item, which is in `queue`.
    pub fn cells(
        &self,
        row: &RowResult,
        values: &ValueCells,
        queue: &str,
        own: (&str, Option<&str>),
    ) -> Vec<Cell> {
        let item = row.item.as_ref();
        let cells = match &row.case {
            Some(ending) => cells_of(ending),
            None if self.are_needed && (item.is_some() || row.purged.is_some()) => [
                queue.into(),
                own.0.into(),
                Cell::BLANK,
                text_cell(own.1),
                text_cell(item.and_then(|item| item.agent.as_deref())),
                time_cell(item.and_then(|item| item.ended)),
            ],
            None => return Vec::new(),
        };
        cells.into_iter().chain(self.output.cells(values, final_output(row))).collect()
    }
}

pub(super) fn why_gone(is_erased: bool) -> &'static str {
    if is_erased { "Its data has been erased." } else { "Its data has been removed automatically." }
}

fn final_output(row: &RowResult) -> Option<&Json> {
    match &row.case {
        Some(ending) => ending.last.as_ref()?.output.as_ref(),
        None => row.item.as_ref()?.output.as_ref(),
    }
}

fn cells_of(CaseEnding { places, last }: &CaseEnding) -> [Cell; 6] {
    let last = last.as_ref();
    let items: i64 = places.iter().map(|place| place.cases).sum();
    // "Successful" for one item, and "2 Successful, 1 New" for several.
    let counted = |word: &dyn Fn(&Place) -> Option<String>| {
        let mut counts: IndexMap<String, i64> = IndexMap::new();
        for (word, cases) in places.iter().filter_map(|it| Some((word(it)?, it.cases))) {
            *counts.entry(word).or_default() += cases;
        }
        let each = counts.into_iter().map(|(word, cases)| match items {
            1 => word,
            _ => format!("{cases} {word}"),
        });
        Cell::from(each.collect::<Vec<_>>().join(", "))
    };
    let queues: IndexSet<_> = places.iter().filter_map(|place| place.queue.as_deref()).collect();
    let reason = match last {
        Some(last) if last.removed => Some(why_gone(last.erased).into()),
        Some(last) => last.reason.clone(),
        None => (items > 1).then(|| format!("The case has branched into {items} items.")),
    };
    [
        Vec::from_iter(queues).join(", ").into(),
        counted(&|place| Some(outcome(place, last).into())),
        counted(&|place| place.decision.clone()),
        text_cell(reason.as_deref()),
        text_cell(last.and_then(|last| last.agent.as_deref())),
        time_cell(last.and_then(|last| last.ended)),
    ]
}

fn outcome(place: &Place, last: Option<&LastStage>) -> &'static str {
    match (place.status, last) {
        (None, _) => "Passed on",
        (Some(Status::Successful), Some(LastStage { manual: true, .. })) => "Done by hand",
        (Some(Status::Failed), Some(LastStage { exception_kind: Some(kind), .. })) => kind.label(),
        (Some(status), _) => status.label(),
    }
}
