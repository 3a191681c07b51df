//! A file, ready to go into a queue.

use std::path::Path;
use worktray_engine::USUAL_CURRENCY;

use worktray_engine::{
    CheckedRow, Code, Earlier, Error, Field, FileRow, OnClash, QueueName, QueueSettings, Result,
    RowChecker, SavedLayouts, Upload, Verdict, fields_of, text_of,
};
use worktray_sheets::{Cell, Row};

use super::columns;
use super::convert::Converter;
use super::layout::Layout;
use super::lines::ABOVE_THE_HEADER;
use super::options::UploadOptions;
use super::plan::Plan;
use crate::job::wait;
use crate::{Job, Stage};

/// Small enough that a robot's write waits only a moment behind one batch.
const BATCH_ROWS: usize = 6_000;
/// Each resubmitted item takes statements of its own.
const RESUBMITTING_BATCH_ROWS: usize = 200;
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct Prepared {
    pub queue: QueueSettings,
    pub fields: Vec<Field>,
    layouts: SavedLayouts,
    pub plan: Plan,
    pub earlier: Option<Earlier>,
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
        let layouts = wait(job.view()?.layout_list(QueueName { queue: queue.clone() }))?;
        let compared = wait(job.view()?.compared_fields(QueueName { queue: queue.clone() }))?;
        let queue = wait(job.view()?.queue_get(QueueName { queue }))?.settings;
        let fields = fields_of(queue.specific_schema.as_ref());
        let saved = options.layout.as_ref().map(|name| layouts.named(name)).transpose()?;
        let saved = saved.map(|it| it.answers.decode().map(|answers| (it.name.clone(), answers)));
        let currency_field = queue.currency_field.clone().unwrap_or(USUAL_CURRENCY.into());
        let mut plan = Plan { compared, currency_field, ..Plan::open(file)? }.read_as(
            job,
            &fields,
            options,
            saved.transpose()?,
        )?;
        let earlier = wait(job.view()?.earlier_upload(&queue.name, &plan.fingerprints()))?;
        let mut resume_after = 0;
        if let Some(Earlier::Resumable(upload)) = earlier.as_ref().filter(|_| !on_clash.again) {
            let options = plan.options_to_resume(job, upload)?;
            plan = plan.read_as(job, &fields, options, None)?;
            resume_after = upload.last_line as u32;
        }
        let missing = columns::missing(&plan.layout.columns, &fields);
        if !missing.is_empty() && !plan.layout.orchestrator {
            let uploads =
                wait(job.view()?.upload_list(QueueName { queue: queue.name.clone() }))?.uploads;
            let last = uploads
                .iter()
                .find(|upload| upload.added > 0)
                .map(|it| it.reading.decode::<Layout>());
            let before = last.transpose()?.unwrap_or_default().columns;
            plan.layout.suggestions =
                columns::suggest(&plan.layout.columns, &missing, &before, &plan.sample);
        }
        let batch_rows =
            if on_clash.resubmit_failed { RESUBMITTING_BATCH_ROWS } else { BATCH_ROWS };
        Ok(Self { queue, fields, layouts, plan, earlier, resume_after, batch_rows })
    }

    pub fn layouts_offered(&self) -> Vec<String> {
        let Layout { saved_as, rejects_of, .. } = &self.plan.layout;
        let is_open = saved_as.is_none() && rejects_of.is_none() && self.resume_after == 0;
        let fitting = self.layouts.layouts.iter().filter(|saved| {
            let fits =
                |answers| self.plan.is_fitted_by(&self.fields, (saved.name.clone(), answers));
            is_open && saved.answers.decode().is_ok_and(fits)
        });
        fitting.map(|saved| saved.name.clone()).collect()
    }

    /// Those of the items in its first batch.
    pub fn first_references(&self, job: &Job) -> Result<Vec<String>> {
        let mut found: Option<Vec<String>> = None;
        let read = self.each_batch(job, Stage::Checking, |rows, _| {
            let references = rows.iter().filter_map(|row| row.verdict.item()?.reference.clone());
            found = Some(references.collect());
            Err(Error::new(Code::Cancelled, "One batch is enough."))
        });
        found.map_or_else(|| read.map(|()| Vec::new()), Ok)
    }

    /// Hands on the lines that are still to do, judged by the queue's rules. A preview also gets
    /// their cells.
    pub fn each_batch(
        &self,
        job: &Job,
        stage: Stage,
        mut take: impl FnMut(Vec<CheckedRow>, Vec<Row>) -> Result<()>,
    ) -> Result<()> {
        let plan = &self.plan;
        let reference =
            plan.layout.reference_parts().first().map(|(_, column)| column.name.clone());
        let mut checker = RowChecker::new(self.queue.clone(), reference);
        if plan.layout.orchestrator && self.queue.unique_reference {
            plan.give_out_references(job, &mut checker)?;
        }
        let rejected_before =
            wait(job.view()?.lines_rejected_before(&self.queue.name, &plan.fingerprints()))?;
        let converter = Converter::new(plan);
        let (mut batch, mut rows, mut bytes) = (Vec::new(), Vec::new(), 0);
        plan.each_line(job, stage, |mut row, fixes| {
            let fixes = fixes.or_else(|| {
                let place = rejected_before.binary_search_by_key(&row.line, |(line, _)| *line);
                Some((rejected_before[place.ok()?].1, row.line))
            });
            plan.swap_dates_back(&mut row);
            let corrected = plan.correct(&mut row)?;
            let (cells, verdict) = if row.line < plan.layout.header_row {
                (text_of(&row.cells), Verdict::LeftOut(ABOVE_THE_HEADER))
            } else {
                let left_out =
                    plan.survey.skip_reason(row.line).map(|skip| Verdict::LeftOut(skip.reason()));
                let cells = text_of(&plan.layout.original_cells(&row, plan.fields_in(&row)));
                (cells, left_out.unwrap_or_else(|| converter.verdict(&row)))
            };
            bytes += cells.len();
            // Rows that are done are checked too: a later one may repeat their reference.
            let checked =
                checker.check(FileRow { line: row.line, cells, verdict, corrected, fixes });
            if row.line > self.resume_after {
                batch.push(checked);
                rows.extend((stage == Stage::Checking).then_some(row));
            }
            if !batch.is_empty() && (batch.len() == self.batch_rows || bytes > BATCH_BYTES) {
                bytes = 0;
                take(std::mem::take(&mut batch), std::mem::take(&mut rows))?;
            }
            Ok(())
        })?;
        if batch.is_empty() { Ok(()) } else { take(batch, rows) }
    }
}

/// Goes through the lines below the header that a stopped upload never reached, each with its cells
/// and the reason if it is no case. False if the copy of its file is gone.
pub(crate) fn each_unreached(
    job: &Job,
    upload: &Upload,
    mut visit: impl FnMut(Vec<Cell>, Option<&'static str>) -> Result<()>,
) -> Result<bool> {
    let layout: Layout = upload.reading.decode()?;
    let Ok(copy) = Plan::open(&job.engine.upload_copy(upload)) else { return Ok(false) };
    // Only the table is needed, and the names in the other answers depend on the queue's schema.
    let UploadOptions {
        sheet,
        encoding,
        separator,
        header_row,
        doubtful_rows,
        keep_totals,
        add_lines,
        ..
    } = layout.as_options();
    let parts = layout.reference_parts().into_iter().map(|(_, it)| (it.heading.clone(), it.role));
    let roles = parts.filter(|(heading, _)| !heading.trim().is_empty()).collect();
    let options = UploadOptions {
        sheet,
        encoding,
        separator,
        header_row,
        doubtful_rows,
        keep_totals,
        add_lines,
        roles,
        ..UploadOptions::default()
    };
    let plan = match copy.read_as(job, &[], options, None) {
        Ok(plan) if plan.fingerprints().have_the_lines_of(upload) => plan,
        Err(error) if error.code == Code::Cancelled => return Err(error),
        _ => return Ok(false),
    };
    plan.each_row(job, Stage::Writing, |row, _| {
        if i64::from(row.line) <= upload.last_line {
            return Ok(());
        }
        let cells = layout.original_cells(&row, plan.fields_in(&row)).into_iter().cloned();
        visit(cells.collect(), plan.survey.skip_reason(row.line).map(|skip| skip.reason()))
    })?;
    Ok(true)
}
