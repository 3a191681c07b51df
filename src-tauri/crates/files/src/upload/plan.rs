//! How a file is read: all that one pass over it can tell, before any row is judged.

use std::rc::Rc;

use worktray_engine::{ComparedField, Error, Field, FileContent, Json, Result};
use worktray_sheets::FileKind;

use super::convert::{ColumnStats, resolve_notations};
use super::digest::Digester;
use super::options::{EVERY_COLUMN, Question, Topic, UploadOptions};
use super::read::Input;
use super::sort::Sorted;
use super::table::{Saved, Table};
use crate::Job;

/// What a queue says about its columns.
#[derive(Default)]
pub(crate) struct Types {
    pub fields: Vec<Field>,
    pub compared: Vec<ComparedField>,
}

pub(crate) struct Plan {
    pub table: Table,
    pub sorted: Sorted,
    /// For each column.
    pub seen: Vec<ColumnStats>,
    pub content: FileContent,
}

impl Plan {
    pub fn of(
        job: &Job,
        input: &Rc<Input>,
        types: &Types,
        chosen: UploadOptions,
        saved: Option<Saved>,
    ) -> Result<Self> {
        let table = Table::unread(input.clone(), chosen, saved);
        let mut plan = Self {
            table,
            sorted: Sorted::default(),
            seen: Vec::new(),
            content: FileContent::default(),
        };
        match plan.work_out(job, types) {
            Err(error) if error.field.as_deref() == Some("encoding") => {
                plan.table.layout.columns.clear();
                plan.table.questions = vec![Question::new(Topic::Encoding, error.message)];
            }
            outcome => outcome?,
        }
        let layout = &plan.table.layout;
        plan.content.fingerprint =
            format!("{}:{}", input.source.digest(), layout.sheet.as_deref().unwrap_or_default());
        plan.content.is_rejects = layout.rejects_of.is_some();
        Ok(plan)
    }

    fn work_out(&mut self, job: &Job, types: &Types) -> Result<()> {
        let unread = self.table.clone();
        self.table.find(&types.fields)?;
        self.table.give_roles(job, &types.fields, &types.compared)?;
        if !self.table.questions.is_empty() {
            return Ok(());
        }
        let (table, columns) = (&self.table, &self.table.layout.columns);
        let (mut seen, mut digester) =
            (vec![ColumnStats::default(); columns.len()], Digester::new(columns));
        let sorted = Sorted::of(job, table, |line, amounts| {
            let cells =
                columns.iter().map(|column| column.cell_in(&line.row)).zip(amounts.iter().copied());
            digester.add(line.row.line, cells.clone(), line.corrected.as_deref());
            // Cells of a row that is out of line may belong to other columns.
            let is_aligned = table.misalignment(&line.row).is_none();
            for ((column, seen), (cell, amount)) in columns.iter().zip(&mut seen).zip(cells) {
                seen.filled = seen.filled || !cell.is_blank();
                // A date that somebody types is no sign that a spreadsheet has misread the others.
                let is_typed =
                    line.corrected.as_ref().is_some_and(|it| it.after.contains_key(&column.name));
                if is_aligned {
                    seen.see(
                        column,
                        cell,
                        amount,
                        line.row.line,
                        table.layout.kind() == FileKind::Workbook && !is_typed,
                    );
                }
            }
        })?;
        if sorted.width > table.layout.width && !table.origin.is_ours() {
            // A column without a heading has its first value far down.
            self.table = unread;
            self.table.layout.width = sorted.width;
            return self.work_out(job, types);
        }
        self.content.digests = digester.finish(|line| sorted.skip_reason(line).is_none());
        let table = &mut self.table;
        table.questions.extend(
            sorted
                .question(&table.input.name, &mismatch(table, &sorted, &seen).unwrap_or_default()),
        );
        if sorted.uses_saved_shapes {
            table.layout.took_over(Topic::DoubtfulRows, None);
        }
        resolve_notations(table, &seen);
        let columns = std::mem::take(&mut table.layout.columns).into_iter().zip(seen);
        (table.layout.columns, self.seen) = columns
            .filter(|(column, seen)| seen.filled || !column.heading.trim().is_empty())
            .unzip();
        table.lines = Some(sorted.lines + table.layout.title_lines.len() as u32);
        self.sorted = sorted;
        if self.table.questions.is_empty() { self.must_have_its_cases() } else { Ok(()) }
    }

    fn must_have_its_cases(&self) -> Result<()> {
        let Self { table, sorted, .. } = self;
        let lines = table.layout.header_end() + 1..=sorted.last_line;
        let is_case = |line: &u32| lines.contains(line) && sorted.skip_reason(*line).is_none();
        if let Some(line) = table.corrections.keys().find(|line| !is_case(line)) {
            let message = format!("Line {line} is no case, so it cannot be corrected.");
            return Err(Error::invalid("corrections", message));
        }
        if sorted.cases == 0 {
            let rows = if sorted.lines == 0 { "rows" } else { "cases" };
            let message = format!("{} has a header and no {rows} below it.", table.input.name);
            return Err(Error::invalid("file", message));
        }
        Ok(())
    }

    /// For a layout.
    pub fn answers_to_save(&self) -> Json {
        let Table { layout, answers: saved, chosen, input, .. } = &self.table;
        let mut answers = layout.answers(&input.sheets);
        answers.shapes.extend(self.sorted.shapes.clone());
        // These hold although no value of this file needed them.
        let is_unneeded = |name: &String| {
            let column = layout.columns.iter().find(|it| it.label() == name);
            column.map_or(name == EVERY_COLUMN, |it| {
                it.date_order.is_none() && it.decimal_mark.is_none()
            })
        };
        for given in [&saved.options, chosen] {
            answers
                .options
                .date_order
                .extend(given.date_order.clone().into_iter().filter(|it| is_unneeded(&it.0)));
            answers
                .options
                .decimal_mark
                .extend(given.decimal_mark.clone().into_iter().filter(|it| is_unneeded(&it.0)));
        }
        Json::of(&answers)
    }
}

/// For a totals line, the last column that does not add up to it.
fn mismatch(table: &Table, sorted: &Sorted, seen: &[ColumnStats]) -> Option<String> {
    let (_, stated) = sorted.totals.as_ref()?;
    table.layout.columns.iter().zip(seen).skip(1).rev().find_map(|(column, seen)| {
        let mark = usize::from(seen.read[1] > seen.read[0]);
        let (sum, stated) = (seen.sums[mark], stated.get(&column.index)?[mark]?);
        (!sum.is_close_to(stated))
            .then(|| format!(" \"{}\" adds up to {sum}, not {stated}.", column.name))
    })
}
