//! A file, ready to go into a queue.

use std::path::Path;
use std::rc::Rc;

use worktray_engine::{
    Actor, CheckedRow, Earlier, FieldList, FileRow, OnClash, Problem, QueueName, QueueSettings,
    Result, RowChecker, SavedLayouts, USUAL_CURRENCY, UploadId, Verdict, fields_of, text_of,
};
use worktray_sheets::{Cell, Row};

use super::{lacking, resume};
use crate::job::wait;
use crate::upload::amounts::Amount;
use crate::upload::convert::Converter;
use crate::upload::digest::Digester;
use crate::upload::layout::{Answers, Layout};
use crate::upload::options::UploadOptions;
use crate::upload::plan::{Plan, Types};
use crate::upload::read::Input;
use crate::upload::sort::SkipReason;
use crate::upload::table::{Line, Table};
use crate::{Job, Stage};

/// Small enough that a robot's write waits only a moment behind one batch.
const BATCH_ROWS: usize = 6_000;
/// Each resubmitted item takes statements of its own.
const RESUBMITTING_BATCH_ROWS: usize = 200;
const BATCH_BYTES: usize = 1 << 20;

pub(crate) struct Prepared {
    pub queue: QueueSettings,
    pub types: Types,
    /// Those that the queue's items show, too.
    pub all_fields: FieldList,
    layouts: SavedLayouts,
    pub plan: Plan,
    /// Lines up to this one were dealt with before the upload was interrupted.
    pub resume_after: u32,
    batch_rows: usize,
}

impl Prepared {
    pub fn new(
        job: &Job,
        queue: String,
        file: &Path,
        options: UploadOptions,
        on_clash: OnClash,
    ) -> Result<Self> {
        wait(job.engine.recover_uploads())?;
        let (name, mut view) = (|| QueueName { queue: queue.clone() }, job.view()?);
        let (layouts, compared) =
            (wait(view.layout_list(name()))?, wait(view.compared_fields(name()))?);
        let (all_fields, held) = (wait(view.field_list(name()))?, wait(view.columns_held(&queue))?);
        let queue = wait(view.queue_get(name()))?.settings;
        drop(view);
        if !queue.unique_reference {
            make_up_digests(job, &queue.name)?;
        }

        let types = Types { fields: fields_of(queue.specific_schema.as_ref()), compared };
        let saved = options.layout.as_ref().map(|name| layouts.named(name)).transpose()?;
        let saved =
            saved.map(|it| it.answers.decode().map(|answers| (Some(it.name.clone()), answers)));
        let input = Rc::new(Input::open(file)?);
        let mut plan = Plan::of(job, &input, &types, options, saved.transpose()?)?;
        let mut resume_after = 0;
        let earlier = wait(job.view()?.same_file(&queue.name, &plan.content))?;
        if let Some(Earlier::Resumable(upload)) = earlier.filter(|_| !on_clash.again) {
            let (options, answers) = resume::answers(job, &plan.table, &upload)?;
            drop(plan);
            plan = Plan::of(job, &input, &types, options, Some((None, answers)))?;
            resume_after = upload.last_line as u32;
        }
        let batch_rows =
            if on_clash.resubmit_failed { RESUBMITTING_BATCH_ROWS } else { BATCH_ROWS };
        let Layout { orchestrator, rejects_of, .. } = plan.table.layout;
        if plan.table.lines.is_some() && !orchestrator && rejects_of.is_none() && resume_after == 0
        {
            let currency = queue.currency_field.as_deref().unwrap_or(USUAL_CURRENCY);
            lacking::note(&mut plan, held, &all_fields.fields, currency, queue.unique_reference);
        }
        Ok(Self { queue, types, all_fields, layouts, plan, resume_after, batch_rows })
    }

    /// The saved layouts whose columns differ least from the file's, if it has half of theirs.
    pub fn layouts_offered(&self) -> Vec<String> {
        let Table { input, chosen, layout, .. } = &self.plan.table;
        if layout.saved_as.is_some() || layout.rejects_of.is_some() || self.resume_after > 0 {
            return Vec::new();
        }
        let distances = self.layouts.layouts.iter().filter_map(|saved| {
            let answers: Answers = saved.answers.decode().ok()?;
            let mut trial = Table::unread(
                input.clone(),
                chosen.clone(),
                Some((Some(saved.name.clone()), answers)),
            );
            trial.find(&self.types.fields).ok().filter(|()| trial.questions.is_empty())?;
            Some((trial.answers.distance(&trial.layout.columns)?, saved.name.clone()))
        });
        let distances = Vec::from_iter(distances);
        let least = distances.iter().map(|(distance, _)| *distance).min();
        distances.into_iter().filter(|it| Some(it.0) == least).map(|(_, name)| name).collect()
    }

    /// Hands on the lines that are still to do, judged by the queue's rules. A preview also gets
    /// their cells.
    pub fn each_batch(
        &self,
        job: &Job,
        stage: Stage,
        mut take: impl FnMut(Vec<CheckedRow>, Vec<Row>) -> Result<()>,
    ) -> Result<()> {
        let Plan { table, sorted, content, .. } = &self.plan;
        let reference =
            table.layout.reference_parts().first().map(|(_, column)| column.name.clone());
        let mut checker = RowChecker::new(self.queue.clone(), reference);
        let converter =
            Converter::new(table, self.queue.currency_field.as_deref().unwrap_or(USUAL_CURRENCY));
        if table.layout.orchestrator && self.queue.unique_reference {
            converter.give_out_references(job, sorted, &mut checker)?;
        }
        let rejected_before =
            wait(job.view()?.lines_rejected_before(&self.queue.name, &content.fingerprint))?;
        let (mut batch, mut rows, mut bytes) = (Vec::new(), Vec::new(), 0);
        table.each_line(job, stage, |Line { row, corrected, fixes, .. }| {
            let line = row.line;
            let fixes = fixes.or_else(|| {
                let place = rejected_before.binary_search_by_key(&line, |(line, _)| *line);
                Some((rejected_before[place.ok()?].1, line))
            });
            let (cells, left_out) = match line < table.layout.header_row {
                true => (text_of(&row.cells), Some(SkipReason::AboveHeader)),
                false => (
                    text_of(&table.layout.original_cells(&row, table.fields_in(&row))),
                    sorted.skip_reason(line),
                ),
            };
            let verdict = match (left_out, sorted.damage(line)) {
                (Some(reason), _) => Verdict::LeftOut(reason.sentence()),
                (_, Some(damage)) => {
                    Verdict::Wrong(Problem { line, column: None, cause: damage.sentence().into() })
                }
                _ => converter.verdict(&row),
            };
            bytes += cells.len();
            // Rows that are done are checked too: a later one may repeat their reference.
            let checked = checker.check(FileRow { line, cells, verdict, corrected, fixes });
            if line > self.resume_after {
                batch.push(checked);
                rows.extend((stage == Stage::Checking).then_some(row));
            }
            if !batch.is_empty() && (batch.len() == self.batch_rows || bytes > BATCH_BYTES) {
                bytes = 0;
                take(std::mem::take(&mut batch), std::mem::take(&mut rows))?;
            }
            Ok(true)
        })?;
        if batch.is_empty() { Ok(()) } else { take(batch, rows) }
    }
}

/// Uploads of store formats 1 and 2 have only their cells, which the migration cannot read. So have
/// those that were made while the queue had unique references.
fn make_up_digests(job: &Job, queue: &str) -> Result<()> {
    for id in wait(job.view()?.uploads_without_digests(queue))? {
        let upload = wait(job.view()?.upload_get(UploadId { id }))?;
        let columns = upload.reading.decode::<Layout>()?.columns;
        let (mut digester, mut line) = (Digester::new(&columns), 0);
        loop {
            job.progress(Stage::Reading, line, None)?;
            let rows = wait(job.view()?.upload_rows(&upload, line, false, BATCH_ROWS as u32))?;
            let Some(last) = rows.last() else { break };
            line = last.line;
            for row in rows.iter().filter(|row| row.is_added() || row.resubmitted_id.is_some()) {
                let cells: Vec<Cell> = row.cells.decode()?;
                digester.add(row.line, cells.iter().map(|cell| (cell, Amount::of(cell))), None);
            }
        }
        let digests = digester.finish(|_| true);
        wait(
            job.engine
                .write(&Actor::worktray(), async move |tx| tx.keep_digests(id, digests).await),
        )?;
    }
    Ok(())
}
