//! Going on with an upload that was stopped. The rest is read just as the first part was, and takes
//! the corrections that were made for it.

use std::io::Write;
use std::path::PathBuf;

use worktray_engine::{Error, Result, Upload, text_of};

use super::columns::Column;
use super::layout::Layout;
use super::options::{Correction, UploadOptions, same_name};
use super::plan::Plan;
use crate::Job;

/// Beside the copy of the upload's file, so that they are removed with it.
fn corrections_file(job: &Job, upload: &Upload) -> PathBuf {
    job.engine.upload_copy(upload).with_extension("corrections")
}

/// If this fails, resuming asks for them again.
pub(super) fn keep_corrections(job: &Job, upload: &Upload, corrections: &[Correction]) {
    let path = corrections_file(job, upload);
    let attempt = || {
        path.parent().map_or(Ok(()), worktray_engine::create_subfolder)?;
        let mut file = std::fs::File::create(&path)?;
        file.write_all(text_of(&corrections).as_bytes())?;
        file.sync_all()
    };
    if corrections.is_empty() || attempt().is_err() {
        let _ = std::fs::remove_file(&path);
    }
}

fn is_same_cell(one: &Correction, other: &Correction) -> bool {
    one.line == other.line && same_name(&one.column, &other.column)
}

impl Plan {
    pub(super) fn options_to_resume(&self, job: &Job, upload: &Upload) -> Result<UploadOptions> {
        let first: Layout = upload.reading.decode()?;
        let same_bytes = upload.fingerprint == self.fingerprints().bytes;
        if let Some(what) = self.contradiction(&first, same_bytes) {
            let message = format!(
                "This file goes on with upload {}, which had another answer about {what}. Go on \
                 without this one, or withdraw that upload first.",
                upload.id
            );
            return Err(Error::conflict(message).at("options"));
        }
        let mut options = first.as_options();
        if !same_bytes {
            // The same rows, which may have been saved as another kind of file.
            options.sheet = self.layout.sheet.clone();
            options.encoding = self.reading.encoding.clone();
            options.separator = self.layout.separator;
        }
        let chosen = self.chosen.clone();
        options.doubtful_rows = options.doubtful_rows.or(chosen.doubtful_rows);
        options.date_cells = chosen.date_cells.into_iter().chain(options.date_cells).collect();
        options.corrections = all_corrections(job, upload, &first, chosen.corrections)?;
        Ok(options)
    }

    /// What was answered for this file, and otherwise for its first part.
    fn contradiction(&self, first: &Layout, same_bytes: bool) -> Option<String> {
        fn differ<T: PartialEq>(now: Option<T>, then: Option<T>) -> bool {
            now.zip(then).is_some_and(|(now, then)| now != then)
        }
        let Self { chosen, layout, .. } = self;
        let encoding = chosen.encoding.as_ref().and(layout.encoding.as_ref());
        if same_bytes
            && (differ(encoding, first.encoding.as_ref())
                || differ(chosen.separator, first.separator)
                || differ(chosen.header_row, Some(first.header_row)))
        {
            return Some("the file's encoding, separator or header".into());
        }
        if differ(chosen.doubtful_rows, first.doubtful_rows)
            || layout.keep_totals && !first.keep_totals
            || chosen.add_lines.iter().any(|line| !first.add_lines.contains(line))
        {
            return Some("which rows are cases".into());
        }
        let saved = layout.saved_as.as_ref().map(|_| &self.answers.options);
        let differs = |now: &&Column| {
            let Some(then) = first.columns.iter().find(|it| it.label() == now.label()) else {
                return false;
            };
            let answers = || std::iter::once(chosen).chain(saved);
            let rename =
                answers().find_map(|it| it.renames.iter().find(|(of, _)| now.is_called(of)));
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
