//! `worktray import`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use worktray_api::op;
use worktray_engine::{Error, Result, Strategy, UploadState};
use worktray_files::upload::{
    ColumnRole, Correction, DateCells, DoubtfulRows, EVERY_COLUMN, Preview, UploadOptions,
};
use worktray_sheets::Separator;
use worktray_sheets::dates::DateOrder;
use worktray_sheets::numbers::DecimalMark;

use super::{separator, summary, write_rows};
use crate::shell::{Shell, named, request, say};

#[derive(Args)]
pub struct Import {
    queue: String,
    /// CSV, TSV, text, an Excel or OpenDocument workbook, JSON or JSON Lines
    file: PathBuf,
    /// Add nothing unless every row can be added
    #[arg(long)]
    all_or_nothing: bool,
    /// Write the rejected rows to this xlsx or CSV file, to fix and import again
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Say what would happen, and write nothing
    #[arg(long, conflicts_with_all = ["rejects", "save_layout"])]
    dry_run: bool,
    /// First give a queue that has no fields one for each column, none of them required
    #[arg(long, conflicts_with_all = ["dry_run", "layout"])]
    make_fields: bool,
    /// Import the whole file although it has been imported before
    #[arg(long)]
    again: bool,
    /// Where a row's unique reference belongs to a failed item, resubmit that with the row's data
    #[arg(long, conflicts_with = "all_or_nothing")]
    resubmit_failed: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the file")]
struct Reading {
    /// Use the answers that the queue has saved under this name
    #[arg(long, value_name = "NAME")]
    layout: Option<String>,
    /// Save this upload's answers under this name, for the sender's next file
    #[arg(long, value_name = "NAME")]
    save_layout: Option<String>,
    /// The name of a workbook's sheet
    #[arg(long)]
    sheet: Option<String>,
    /// Such as windows-1252, for a file that is not UTF-8
    #[arg(long)]
    encoding: Option<String>,
    /// comma, semicolon, tab or bar
    #[arg(long, value_parser = separator)]
    separator: Option<Separator>,
    /// The line with the columns' names
    #[arg(long, value_name = "LINE")]
    header_row: Option<u32>,
    /// The first line is already a case
    #[arg(long, conflicts_with = "header_row")]
    no_header: bool,
    /// day-first, month-first or year-first, for all columns or for one
    #[arg(long, value_name = "[COLUMN=]ORDER", value_parser = for_column::<DateOrder>)]
    date_order: Vec<(String, DateOrder)>,
    /// as-shown or swapped, for date cells in a column that also has dates as text
    #[arg(long, value_name = "[COLUMN=]HOW", value_parser = for_column::<DateCells>)]
    date_cells: Vec<(String, DateCells)>,
    /// point or comma, for all columns or for one
    #[arg(long, value_name = "[COLUMN=]MARK", value_parser = for_column::<DecimalMark>)]
    decimal_mark: Vec<(String, DecimalMark)>,
    /// Make a column the reference, priority, deadline or postpone, or plain data, or leave-out.
    /// Several references are joined by "/"
    #[arg(long, value_name = "COLUMN=ROLE", value_parser = for_column::<ColumnRole>)]
    column: Vec<(String, ColumnRole)>,
    /// Store a column under another name
    #[arg(long, value_name = "COLUMN=FIELD", value_parser = rename)]
    rename: Vec<(String, String)>,
    /// add or leave-out, for rows that may not be cases, such as hidden ones
    #[arg(long, value_name = "WHAT", value_parser = named::<DoubtfulRows>)]
    doubtful_rows: Option<DoubtfulRows>,
    /// Add rows that look like totals too
    #[arg(long)]
    keep_totals: bool,
    /// Add this line, whatever it looks like
    #[arg(long, value_name = "LINE")]
    add_line: Vec<u32>,
    /// Use this value in place of a cell's. The item's history keeps both
    #[arg(long, value_name = "LINE:COLUMN=VALUE", value_parser = correction)]
    correct: Vec<Correction>,
}

fn for_column<T: DeserializeOwned>(text: &str) -> Result<(String, T), String> {
    let (column, choice) = text.rsplit_once('=').unwrap_or((EVERY_COLUMN, text));
    Ok((column.to_owned(), named(choice)?))
}

fn rename(text: &str) -> Result<(String, String), String> {
    let (column, field) = text.rsplit_once('=').ok_or("write it as COLUMN=FIELD")?;
    Ok((column.to_owned(), field.to_owned()))
}

fn correction(text: &str) -> Result<Correction, String> {
    let parts = || {
        let (line, rest) = text.split_once(':')?;
        let (column, value) = rest.split_once('=')?;
        Some(Correction {
            line: line.parse().ok()?,
            column: column.into(),
            value: value.into(),
            was: None,
        })
    };
    parts().ok_or("write it as LINE:COLUMN=VALUE, such as 7:Priority=High".into())
}

/// The flags that answer a question, by the option that it is about.
fn flags_for(error: &Error) -> Option<&'static str> {
    Some(match error.field.as_deref()? {
        "layout" if error.code == worktray_engine::Code::Invalid => {
            "--rename NEW=OLD for a column's new name, --column OLD=leave-out for one that has gone, \
             or --column COLUMN=ROLE"
        }
        "roles" if error.message.contains("needs a reference") => "--column COLUMN=reference",
        "sheet" => "--sheet NAME",
        "encoding" => "--encoding NAME (Excel's plain CSV is usually windows-1252)",
        "header_row" => "--header-row LINE or --no-header",
        "date_order" if error.message.contains("the year comes first") => {
            "--date-order day-first, --date-order month-first or --date-order year-first"
        }
        "date_order" => "--date-order day-first or --date-order month-first",
        "date_cells" => "--date-cells as-shown or --date-cells swapped",
        "decimal_mark" => "--decimal-mark point or --decimal-mark comma",
        "doubtful_rows" => "--doubtful-rows add or --doubtful-rows leave-out",
        "again" => "--again to upload all of it anyway",
        _ => return None,
    })
}

pub(super) fn with_flags(mut error: Error) -> Error {
    if let Some(flags) = flags_for(&error) {
        error.message = format!("{} Use {flags}.", error.message);
    }
    error
}

impl Import {
    pub async fn run(self, shell: &Shell) -> Result<ExitCode> {
        let Self { queue, file, reading, again, resubmit_failed, .. } = self;
        let options = UploadOptions {
            layout: reading.layout,
            sheet: reading.sheet,
            encoding: reading.encoding,
            separator: reading.separator,
            header_row: reading.header_row.or(reading.no_header.then_some(0)),
            roles: IndexMap::from_iter(reading.column),
            renames: IndexMap::from_iter(reading.rename),
            date_order: IndexMap::from_iter(reading.date_order),
            date_cells: IndexMap::from_iter(reading.date_cells),
            decimal_mark: IndexMap::from_iter(reading.decimal_mark),
            doubtful_rows: reading.doubtful_rows,
            keep_totals: Some(reading.keep_totals),
            add_lines: reading.add_line,
            corrections: reading.correct,
        };
        if self.make_fields {
            let request = request! { queue: queue, file: file.to_string_lossy(), options: options };
            shell.send_long(op::fields_make, request).await.map_err(with_flags)?;
            say("The queue now has fields, so --make-fields is not needed again.");
        }
        let strategy =
            self.all_or_nothing.then_some(Strategy::AllOrNothing).filter(|_| !self.dry_run);
        let request = request! {
            queue: queue, file: file.to_string_lossy(), options: options, again: again, strategy: strategy,
            resubmit_failed: resubmit_failed, save_layout: reading.save_layout,
        };
        let all_good = if self.dry_run {
            let reply = shell.send_long(op::upload_preview, request).await.map_err(with_flags)?;
            let Preview { questions, layouts_offered, .. } = reply.decode()?;
            if let Some(question) = questions.first() {
                return Err(with_flags(question.as_error(&layouts_offered)));
            }
            let render = |preview: &Preview| summary::preview(preview, self.all_or_nothing, again);
            shell.show(&reply, render)?.problems.is_empty()
        } else {
            let reply = shell.send_long(op::upload, request).await.map_err(with_flags)?;
            let upload = shell.show(&reply, summary::uploaded)?.upload;
            if let Some(rejects) = self.rejects {
                write_rows(shell, op::upload_rejects, upload.id, &rejects).await?;
            }
            upload.rejected == 0 && upload.state == UploadState::Complete
        };
        Ok(if all_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
