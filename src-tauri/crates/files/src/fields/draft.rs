//! Suggesting a type for each column of a sheet, which is read just as an upload reads it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Error, FieldKind, Result};

use super::census::Census;
use crate::upload::layout::Layout;
use crate::upload::options::{Question, Topic, UploadOptions};
use crate::upload::plan::{Plan, Types};
use crate::upload::read::Input;
use crate::upload::sort::LeftOut;
use crate::upload::table::Line;
use crate::{Job, Stage};
use worktray_sheets::FileKind;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct DraftRequest {
    pub file: PathBuf,
    pub options: Option<UploadOptions>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Draft {
    pub fields: Vec<DraftField>,
    /// What must be answered before the file can be read. There are no fields until then.
    pub question: Option<Question>,
    pub kind: FileKind,
    pub sheets: Vec<String>,
    pub layout: Layout,
    /// The first of the rows that the question is about.
    pub in_doubt: Vec<LeftOut>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DraftField {
    pub name: String,
    pub kind: FieldKind,
    pub required: bool,
}

pub fn draft(job: &Job, DraftRequest { file, options }: DraftRequest) -> Result<Draft> {
    let plan = Plan::of(
        job,
        &Input::open(&file)?.into(),
        &Types::default(),
        options.unwrap_or_default(),
        None,
    )?;
    let table = &plan.table;
    if table.layout.orchestrator {
        let message = "An export of Orchestrator's has no column for each field. Choose the \
                       queue's schema file from Orchestrator instead.";
        return Err(Error::invalid("file", message));
    }
    // Which day a date is makes no difference to its type.
    let matters =
        |question: &&Question| !matches!(question.topic, Topic::DateOrder | Topic::DateCells);
    let question = table.questions.iter().find(matters).cloned();
    Ok(Draft {
        fields: if question.is_none() { draft_fields(job, &plan)? } else { Vec::new() },
        in_doubt: plan.sorted.lines_in_doubt(job, table)?,
        question,
        kind: table.input.source.kind(),
        sheets: table.input.sheets.clone(),
        layout: table.layout.clone(),
    })
}

fn draft_fields(job: &Job, Plan { table, sorted, .. }: &Plan) -> Result<Vec<DraftField>> {
    let columns = table.layout.columns.iter().filter(|column| column.is_data());
    let mut columns: Vec<_> = columns.map(|column| (column, Census::default())).collect();
    table.each_row(job, Stage::Checking, |Line { row, .. }| {
        if table.misalignment(&row).is_none() && sorted.skip_reason(row.line).is_none() {
            columns.iter_mut().for_each(|(column, census)| census.see(column.cell_in(&row)));
        }
        Ok(true)
    })?;
    let fields = columns.iter().map(|(column, census)| DraftField {
        name: column.name.clone(),
        kind: census.kind(column),
        required: !census.has_blank,
    });
    Ok(fields.collect())
}
