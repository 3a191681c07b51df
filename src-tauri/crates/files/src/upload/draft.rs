//! Suggesting a type for each column of a sheet, which is read just as an upload reads it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Error, FieldKind, Result, fold};
use worktray_sheets::{Cell, FileKind, dates, numbers};

use super::columns::Column;
use super::convert::boolean;
use super::layout::Layout;
use super::lines::LeftOut;
use super::options::{Question, Topic, UploadOptions};
use super::plan::Plan;
use crate::{Job, Stage};

/// Few quantities are this long, and many account numbers are.
const CODE_DIGITS: usize = 9;
/// Whole numbers that all have one length from this on, as postcodes do, are codes.
const EVEN_DIGITS: usize = 4;
/// Spreadsheets keep this many digits, so a longer number is an id.
const QUANTITY_DIGITS: usize = 15;
/// A column of whole numbers whose name ends so is not for counting with.
const CODE_WORDS: &str = "id no nr number nummer code zip postcode plz account konto phone";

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
    let plan = Plan::open(&file)?.read_as(job, &[], options.unwrap_or_default(), None)?;
    if plan.layout.orchestrator {
        let message = "An export of Orchestrator's has no column for each field. Choose the \
                       queue's schema file from Orchestrator instead.";
        return Err(Error::invalid("file", message));
    }
    // Which day a date is makes no difference to its type.
    let matters =
        |question: &&Question| !matches!(question.topic, Topic::DateOrder | Topic::DateCells);
    let question = plan.questions.iter().find(matters).cloned();
    Ok(Draft {
        fields: if question.is_none() { plan.draft_fields(job)? } else { Vec::new() },
        in_doubt: if question.is_some() { plan.rows_in_doubt() } else { Vec::new() },
        question,
        kind: plan.source.kind(),
        sheets: plan.sheets,
        layout: plan.layout,
    })
}

/// What a column's cells have in common.
#[derive(Default, Clone)]
struct Common {
    kind: Option<FieldKind>,
    cells: u32,
    has_blank: bool,
    /// The least and the most characters.
    lengths: Option<(usize, usize)>,
    /// Whether it has a no, and a yes.
    answers: [bool; 2],
    /// Its file says what type its values are.
    is_typed: bool,
}

impl Common {
    fn see(&mut self, cell: &Cell) {
        let Some(kind) = kind_of(cell) else {
            // A damaged cell is no reason to make its field optional.
            self.has_blank |= !matches!(cell, Cell::Broken { .. });
            return;
        };
        let text = cell.text().trim();
        let (least, most) = self.lengths.unwrap_or((usize::MAX, 0));
        self.lengths = Some((least.min(text.len()), most.max(text.len())));
        self.kind = Some(self.kind.map_or(kind, |so_far| covering(so_far, kind)));
        self.cells += 1;
        self.is_typed |= matches!(cell, Cell::Json(_))
            || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
        if kind == FieldKind::Boolean {
            self.answers[usize::from(boolean(text) == Some(true))] = true;
        }
    }

    fn kind(&self, column: &Column) -> FieldKind {
        let (least, most) = self.lengths.unwrap_or_default();
        let name = fold(&column.name);
        let last_word = name.split(|c: char| !c.is_alphabetic()).rfind(|word| !word.is_empty());
        let is_code = most >= CODE_DIGITS
            || least == most && least >= EVEN_DIGITS && self.cells > 1
            || CODE_WORDS.split(' ').any(|word| Some(word) == last_word);
        match self.kind {
            Some(FieldKind::Integer) if is_code && !self.is_typed => FieldKind::Text,
            // The next file's amounts may have cents.
            Some(FieldKind::Integer) => FieldKind::Number,
            Some(kind) if self.is_typed => kind,
            // A column of NO may be Norway.
            Some(FieldKind::Boolean) if self.answers != [true; 2] => FieldKind::Text,
            kind => kind.unwrap_or(FieldKind::Text),
        }
    }
}

impl Plan {
    fn draft_fields(&self, job: &Job) -> Result<Vec<DraftField>> {
        let columns = self.layout.columns.iter().filter(|column| column.is_data());
        let mut columns: Vec<_> = columns.map(|column| (column, Common::default())).collect();
        self.each_row(job, Stage::Checking, |row, _| {
            if self.shape_problem(&row).is_none() && self.survey.skip_reason(row.line).is_none() {
                columns.iter_mut().for_each(|(column, common)| common.see(column.cell_in(&row)));
            }
            Ok(())
        })?;
        let fields = columns.iter().map(|(column, common)| DraftField {
            name: column.name.clone(),
            kind: common.kind(column),
            required: !common.has_blank,
        });
        Ok(fields.collect())
    }
}

fn kind_of(cell: &Cell) -> Option<FieldKind> {
    let text = cell.text().trim();
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_code = text.starts_with('+')
        || digits > QUANTITY_DIGITS
        || text
            .strip_prefix('0')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    Some(match cell {
        _ if text.is_empty() => return None,
        Cell::Broken { .. } => return None,
        Cell::Json(_) if text == "null" => return None,
        Cell::Json(_) if text.starts_with(['{', '[']) => FieldKind::Json,
        Cell::Padded { .. } => FieldKind::Text,
        _ if (!is_code || matches!(cell, Cell::Json(_)))
            && numbers::Written::of(text).is_some() =>
        {
            if !matches!(cell, Cell::Json(_)) && text.contains(['e', 'E']) {
                FieldKind::Text
            } else if text.contains(['.', ',', 'e', 'E']) {
                FieldKind::Number
            } else {
                FieldKind::Integer
            }
        }
        _ if is_link(text) => FieldKind::Link,
        _ if text.len() > 1 && boolean(text).is_some() => FieldKind::Boolean,
        _ => match dates::Written::of(text) {
            Ok(date) if date.time.is_some() => FieldKind::DateTime,
            Ok(_) => FieldKind::Date,
            Err(_) => FieldKind::Text,
        },
    })
}

/// A web address that needs no escaping, as the format `uri` asks.
fn is_link(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._~:/?#@!$&'()*+,;=%".contains(c);
    ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme))
        && text.chars().all(is_allowed)
}

/// The narrowest type that holds values of both.
fn covering(one: FieldKind, other: FieldKind) -> FieldKind {
    use FieldKind::{Date, DateTime, Integer, Number, Text};
    match (one, other) {
        _ if one == other => one,
        (Integer | Number, Integer | Number) => Number,
        (Date | DateTime, Date | DateTime) => DateTime,
        _ => Text,
    }
}
