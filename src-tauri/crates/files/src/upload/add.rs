//! The upload itself, and its record.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{
    Code, Error, FileContent, Json, NewUpload, OnClash, Problem, Result, Strategy, Upload,
    UploadId, UploadState,
};
use worktray_sheets::Cell;

use super::check::{Prepared, keep_for_resuming};
use super::layout::{Layout, Suggestion, text_of_line};
use super::options::UploadOptions;
use super::plan::Plan;
use super::sort::{LINES_LISTED, LeftOut};
use crate::job::wait;
use crate::{Job, Stage};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct UploadRequest {
    pub queue: String,
    pub file: PathBuf,
    pub options: Option<UploadOptions>,
    pub strategy: Option<Strategy>,
    /// Uploads the whole file, even if it has been uploaded before.
    pub again: Option<bool>,
    /// A row whose reference belongs to a failed item corrects and resubmits that item.
    pub resubmit_failed: Option<bool>,
    /// Saves the answers for this file under this name, in place of any layout that has it.
    pub save_layout: Option<String>,
    /// The preview's `digest`.
    pub previewed: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Uploaded {
    #[serde(flatten)]
    pub upload: Upload,
    /// The first of the rejected rows.
    pub problems: Vec<Problem>,
    /// The first of the lines that were left out.
    pub left_out_lines: Vec<LeftOut>,
    /// Those above the header.
    pub title_lines: Vec<u32>,
    pub lacking: Vec<String>,
    pub suggestions: Vec<Suggestion>,
    /// Its finished rows came in as history.
    pub from_orchestrator: bool,
}

pub fn upload(job: &Job, request: UploadRequest) -> Result<Uploaded> {
    upload_if(job, request, |_| Ok(()))
}

/// For a file whose preview nobody sees. It stops where the preview would only have said something.
pub fn upload_unseen(
    job: &Job,
    request: UploadRequest,
    is_named_as_sheet: bool,
) -> Result<Uploaded> {
    upload_if(job, request, |prepared| {
        let Plan { table, content, .. } = &prepared.plan;
        let Layout { reference, saved_as, lacking, orchestrator, .. } = &table.layout;
        // Any text reads as a table, also a note that was left for a folder's users.
        if reference.is_empty()
            && saved_as.is_none()
            && !orchestrator
            && !is_named_as_sheet
            && prepared.resume_after == 0
        {
            let why = "It is not named as a spreadsheet and has no references, so its lines may not be \
                       cases. If they are, give the folder a layout for such files.";
            return Err(Error::invalid("file", why));
        }
        if lacking.is_empty()
            || wait(job.view()?.has_had_columns(&prepared.queue.name, &content.digests))?
        {
            return Ok(());
        }
        Err(Error::invalid("file", lacking_in_words(lacking)))
    })
}

fn upload_if(
    job: &Job,
    request: UploadRequest,
    allows: impl Fn(&Prepared) -> Result<()>,
) -> Result<Uploaded> {
    let UploadRequest { queue, file, options, strategy, save_layout, previewed, .. } = request;
    let [again, resubmit_failed] =
        [request.again, request.resubmit_failed].map(|it| it == Some(true));
    let on_clash = OnClash { again, resubmit_failed };
    let mut prepared = Prepared::new(job, queue, &file, options.unwrap_or_default(), on_clash)?;
    let table = &prepared.plan.table;
    if previewed.is_some_and(|digest| digest != table.input.source.digest()) {
        let message =
            format!("{} has changed since its preview, so nothing was uploaded.", table.input.name);
        return Err(Error::conflict(message).at("previewed"));
    }
    if let Some(question) = table.questions.first() {
        return Err(question.as_error(&prepared.layouts_offered()));
    }
    allows(&prepared)?;
    let plan = &mut prepared.plan;
    let (rows, strategy) = (plan.sorted.cases, strategy.unwrap_or_default());
    let digests = std::mem::take(&mut plan.content.digests);
    let new = NewUpload {
        queue: prepared.queue.name.clone(),
        file_name: plan.table.input.name.clone(),
        content: FileContent { digests, ..plan.content.clone() },
        strategy,
        rows,
        reading: Json::of(&plan.table.layout),
        save_layout: save_layout.map(|name| (name, plan.answers_to_save())),
        on_clash,
    };
    let mut running = wait(job.engine.begin_upload(job.actor, new))?;
    let id = running.upload().id;
    keep_for_resuming(job, running.upload(), &file, &plan.table.chosen.corrections);
    // Another process may have resumed it further since the file was prepared.
    prepared.resume_after = running.upload().last_line as u32;
    let written = prepared.each_batch(job, Stage::Adding, |rows, _| wait(running.push(rows)));
    let written = wait(running.flush()).and(written);
    let last_chance = || job.progress(Stage::Finishing, rows, Some(rows));
    let read_to_end =
        written.is_ok() && (last_chance().is_ok() || strategy == Strategy::Independent);
    let ended = wait(running.end(read_to_end));
    match written.err().filter(|error| error.code != Code::Cancelled).or(ended.err()) {
        Some(error) => Err(with_what_happened(job, id, error)),
        None => get(job, UploadId { id }),
    }
}

pub fn lacking_in_words(lacking: &[String]) -> String {
    let columns = if lacking.len() == 1 { "column" } else { "columns" };
    format!(
        "The file lacks the {columns} \"{}\", which this queue expects.",
        lacking.join("\", \"")
    )
}

/// An upload is many commits, so "Nothing was changed" is true only of the one that failed.
fn with_what_happened(job: &Job, id: i64, error: Error) -> Error {
    let cause = error.message.split("Nothing was changed").next().unwrap_or_default();
    let cause = cause.trim_end_matches([' ', '.']);
    let found = job.view().and_then(|mut view| wait(view.upload_get(UploadId { id })));
    let happened = match found {
        Err(_) => format!(
            "Upload {id} may have added some items. Look at it before you upload the file again."
        ),
        Ok(Upload { releasing: true, added, rows, .. }) => format!(
            "Upload {id} was accepted, so do not upload the file again. {added} of its {rows} items \
             are in the queue. Once that is put right, the rest follow by themselves \
             whenever Worktray runs."
        ),
        Ok(Upload { state: UploadState::Complete, added, .. }) => {
            format!("Upload {id} is complete all the same, with {added} added.")
        }
        Ok(
            Upload { strategy: Strategy::AllOrNothing, .. }
            | Upload { added: 0, resubmitted: 0, .. },
        ) => "No item was added, and none will be. Once that is put right, upload the file again."
            .into(),
        Ok(Upload { added, rows, .. }) => format!(
            "Upload {id} added {added} of its {rows} rows, and those items stay. Once that is put \
             right, upload the same file to go on from there."
        ),
    };
    Error { message: format!("{cause}. {happened}"), ..error }
}

pub fn get(job: &Job, request: UploadId) -> Result<Uploaded> {
    let mut view = job.view()?;
    let upload = wait(view.upload_get(request))?;
    let problems = wait(view.upload_problems(&upload, 2 * LINES_LISTED as u32))?;
    let mut left_out_lines = Vec::new();
    for row in wait(view.upload_left_out(&upload, LINES_LISTED as u32))? {
        let text = text_of_line(&row.cells.decode::<Vec<Cell>>()?);
        left_out_lines.push(LeftOut {
            line: row.line,
            reason: row.left_out.unwrap_or_default(),
            text,
        });
    }
    let Layout { title_lines, lacking, suggestions, orchestrator, .. } = upload.reading.decode()?;
    Ok(Uploaded {
        upload,
        problems,
        left_out_lines,
        title_lines,
        lacking,
        suggestions,
        from_orchestrator: orchestrator,
    })
}
