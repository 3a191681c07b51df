//! Going on with an upload that was stopped. The rest is read just as the first part was, and takes
//! the corrections that were made for it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use std::rc::Rc;

use worktray_engine::{Code, Error, Result, Upload, text_of};
use worktray_sheets::Cell;

use crate::upload::columns::Column;
use crate::upload::layout::{Answers, Layout};
use crate::upload::options::{Correction, UploadOptions, same_name};
use crate::upload::plan::{Plan, Types};
use crate::upload::read::Input;
use crate::upload::table::{Line, Table};
use crate::{Job, Stage};

/// Beside the copy of the upload's file, so that they are removed with it.
fn corrections_file(job: &Job, upload: &Upload) -> PathBuf {
    job.engine.upload_copy(upload).with_extension("corrections")
}

/// Without these, resuming asks for the corrections again, and the rows that a stopped upload never
/// reached cannot be listed. So a failure stops nothing.
pub(crate) fn keep_for_resuming(
    job: &Job,
    upload: &Upload,
    file: &Path,
    corrections: &[Correction],
) {
    let write = |path: &Path, content: &mut dyn Read| {
        path.parent().map_or(Ok(()), worktray_engine::create_subfolder)?;
        // Not `fs::copy`, which would pass on a read-only mark.
        File::create(path).and_then(|mut kept| std::io::copy(content, &mut kept).map(|_| kept))
    };
    let (copy, kept) = (job.engine.upload_copy(upload), corrections_file(job, upload));
    if file.is_file()
        && file != copy
        && File::open(file).and_then(|mut it| write(&copy, &mut it)).is_err()
    {
        let _ = std::fs::remove_file(copy);
    }
    let keep = || write(&kept, &mut text_of(&corrections).as_bytes())?.sync_all();
    if corrections.is_empty() || keep().is_err() {
        let _ = std::fs::remove_file(&kept);
    }
}

fn is_same_cell(one: &Correction, other: &Correction) -> bool {
    one.line == other.line && same_name(&one.column, &other.column)
}

/// Those with which the first part was read.
pub(super) fn answers(
    job: &Job,
    table: &Table,
    upload: &Upload,
) -> Result<(UploadOptions, Answers)> {
    let first: Layout = upload.reading.decode()?;
    if let Some(what) = contradiction(table, &first) {
        let message = format!(
            "This file goes on with upload {}, which had another answer about {what}. Go on \
                 without this one, or withdraw that upload first.",
            upload.id
        );
        return Err(Error::conflict(message).at("options"));
    }
    let mut options = first.as_options();
    let chosen = table.chosen.clone();
    options.doubtful_rows = options.doubtful_rows.or(chosen.doubtful_rows);
    options.date_cells = chosen.date_cells.into_iter().chain(options.date_cells).collect();
    options.corrections = all_corrections(job, upload, &first, chosen.corrections)?;
    Ok((options, Answers { shapes: first.shapes, ..Answers::default() }))
}

/// What was answered for this file, and otherwise for its first part.
fn contradiction(table: &Table, first: &Layout) -> Option<String> {
    fn differ<T: PartialEq>(now: Option<T>, then: Option<T>) -> bool {
        now.zip(then).is_some_and(|(now, then)| now != then)
    }
    let Table { chosen, layout, .. } = table;
    let encoding = chosen.encoding.as_ref().and(layout.encoding.as_ref());
    if differ(encoding, first.encoding.as_ref())
        || differ(chosen.separator, first.separator)
        || differ(chosen.header_row, Some(first.header_row))
    {
        return Some("the file's encoding, separator or header".into());
    }
    if differ(chosen.doubtful_rows, first.doubtful_rows)
        || layout.keep_totals && !first.keep_totals
        || chosen.add_lines.iter().any(|line| !first.add_lines.contains(line))
    {
        return Some("which rows are cases".into());
    }
    let saved = layout.saved_as.as_ref().map(|_| &table.answers.options);
    let differs = |now: &&Column| {
        let Some(then) = first.columns.iter().find(|it| it.label() == now.label()) else {
            return false;
        };
        let answers = || std::iter::once(chosen).chain(saved);
        let rename = answers().find_map(|it| it.renames.iter().find(|(of, _)| now.is_called(of)));
        let role = answers().find_map(|it| now.choice(&it.roles));
        differ(role.filter(|_| !first.orchestrator), Some(then.role))
            || rename.is_some_and(|(_, to)| !same_name(to, &then.name) && now.name != then.name)
            || rename.is_some() && now.renamed_from.is_some() && then.renamed_from.is_none()
            || differ(answers().find_map(|it| now.choice(&it.date_order)), then.date_order)
            || differ(answers().find_map(|it| now.choice(&it.date_cells)), then.date_cells)
            || differ(answers().find_map(|it| now.choice(&it.decimal_mark)), then.decimal_mark)
    };
    layout.columns.iter().find(differs).map(|column| format!("\"{}\"", column.label()))
}

/// Those that were kept, and those that are made now.
fn all_corrections(
    job: &Job,
    upload: &Upload,
    first: &Layout,
    new: Vec<Correction>,
) -> Result<Vec<Correction>> {
    let kept = std::fs::read(corrections_file(job, upload)).unwrap_or_default();
    let mut all: Vec<Correction> = serde_json::from_slice(&kept).unwrap_or_default();
    let is_done = |line: u32| i64::from(line) <= upload.last_line;
    let refused = |message: String| Err(Error::conflict(message).at("corrections"));
    let was_made = |new: &Correction| match &all[..] {
        [] => first.corrected_lines.contains(&new.line),
        kept => kept.iter().any(|it| is_same_cell(it, new) && it.value == new.value),
    };
    if let Some(late) = new.iter().find(|it| is_done(it.line) && !was_made(it)) {
        return refused(format!(
            "Upload {} has dealt with line {} already, so it cannot be corrected here.",
            upload.id, late.line
        ));
    }
    all.retain(|kept| !new.iter().any(|it| is_same_cell(it, kept)));
    all.extend(new);
    let is_lost = |line: &&u32| !is_done(**line) && all.iter().all(|it| it.line != **line);
    match first.corrected_lines.iter().find(is_lost) {
        None => Ok(all),
        Some(line) => refused(format!(
            "Upload {} had a correction for line {line}, which is no longer kept. Make it again, \
             or withdraw that upload first.",
            upload.id
        )),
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
    let Ok(copy) = Input::open(&job.engine.upload_copy(upload)) else { return Ok(false) };
    // Only the table is needed, and the names in the other answers depend on the queue's schema.
    let parts = layout.reference_parts().into_iter().map(|(_, it)| (it.heading.clone(), it.role));
    let roles = parts.filter(|(heading, _)| !heading.trim().is_empty()).collect();
    let (renames, date_order, date_cells, decimal_mark) = Default::default();
    let options = UploadOptions {
        roles,
        renames,
        date_order,
        date_cells,
        decimal_mark,
        ..layout.as_options()
    };
    let answers = Answers { shapes: layout.shapes.clone(), ..Answers::default() };
    let Plan { table, sorted, .. } =
        match Plan::of(job, &Rc::new(copy), &Types::default(), options, Some((None, answers))) {
            Ok(plan) if plan.content.fingerprint == upload.fingerprint => plan,
            Err(error) if error.code == Code::Cancelled => return Err(error),
            _ => return Ok(false),
        };
    table.each_row(job, Stage::Writing, |Line { row, .. }| {
        if i64::from(row.line) > upload.last_line {
            let cells = layout.original_cells(&row, table.fields_in(&row)).into_iter().cloned();
            visit(cells.collect(), sorted.skip_reason(row.line).map(|reason| reason.sentence()))?;
        }
        Ok(true)
    })?;
    Ok(true)
}
