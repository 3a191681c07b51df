//! Judging the rows of a file, the same way for a preview and for the upload itself.

use std::collections::HashMap;

use indexmap::IndexMap;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::items::admit::NewItem;
use crate::model::item::{Exception, Revision};
use crate::model::{reference, value};
use crate::store::prelude::*;

/// In place of the reason why a line was left out, for a row that is [`Verdict::Unchanged`].
pub const UNCHANGED: &str = "The queue has this row already, unchanged.";

/// Why a row is not added.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Problem {
    pub line: u32,
    #[sqlx(rename = "problem_column")]
    pub column: Option<String>,
    #[sqlx(rename = "problem")]
    pub cause: String,
}

/// What a line of a file comes to.
#[derive(Debug)]
pub enum Verdict {
    New(NewItem),
    /// It was worked in another system, and comes in as history.
    Finished(NewItem, Box<Past>),
    /// Its data corrects the failed item that has its reference.
    Resubmits {
        item: NewItem,
        failed: Holder,
    },
    Wrong(Problem),
    /// The queue has this case already. `failed` if this row could correct and resubmit it.
    AlreadyHere {
        problem: Problem,
        failed: bool,
    },
    /// A unique queue has this very row already, as when a daily list repeats it.
    Unchanged {
        failed: bool,
    },
    /// It is no case, for this reason.
    LeftOut(&'static str),
}

/// The latest try of the item that a row clashes with.
#[derive(Debug, Clone, Copy)]
pub struct Holder {
    pub(super) id: i64,
    pub(super) item_id: i64,
}

/// How an item ended in another system.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Past {
    pub status: Status,
    pub revision: Revision,
    pub created: Option<Timestamp>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub agent: Option<String>,
    pub retry_number: u32,
    pub exception: Option<Exception>,
    pub abandoned_reason: Option<String>,
    pub output: Option<Json>,
}

/// Cells that a person typed over before the upload, by their columns' names.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Corrected {
    pub before: IndexMap<String, String>,
    pub after: IndexMap<String, String>,
}

#[derive(Debug)]
pub struct FileRow {
    pub line: u32,
    /// A JSON list, which is kept for the rejects file and the result sheet.
    pub cells: String,
    pub verdict: Verdict,
    pub corrected: Option<Box<Corrected>>,
    /// The upload and line of the rejected row that this is a second go at.
    pub fixes: Option<(i64, u32)>,
}

/// A row that has passed through a [`RowChecker`], in a unique queue with its [`digest_as_stored`].
#[derive(Debug)]
pub struct CheckedRow(pub(super) FileRow, pub(super) Option<i64>);

impl std::ops::Deref for CheckedRow {
    type Target = FileRow;

    fn deref(&self) -> &FileRow {
        &self.0
    }
}

impl Verdict {
    /// The item that it adds.
    pub fn item(&self) -> Option<&NewItem> {
        match self {
            Self::New(item) | Self::Finished(item, _) => Some(item),
            _ => None,
        }
    }

    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Wrong(problem) | Self::AlreadyHere { problem, .. } => Some(problem),
            _ => None,
        }
    }
}

/// Applies a queue's rules to one file, away from the writer so that robots are not held up.
pub struct RowChecker {
    settings: QueueSettings,
    reference_column: Option<String>,
    /// By a digest of the reference, which takes less memory than two million texts.
    first_lines: HashMap<[u8; 12], u32>,
}

fn digest_of(reference: &str) -> [u8; 12] {
    let mut digest = [0; 12];
    digest.copy_from_slice(&Sha256::digest(reference::key(reference))[..12]);
    digest
}

/// Of all that a row gives its item. The order of fields, empty ones and a number's last zeros do not count.
pub(super) fn digest_as_stored(
    NewItem { reference, priority, deadline, postpone, data }: &NewItem,
) -> i64 {
    let fields = data.entries().into_iter().filter_map(|(name, json)| {
        let (text, mut value) = (json.text(), value::plain(json.text())?.into_owned());
        if text.contains('.') && text.bytes().all(|byte| b"-.0123456789".contains(&byte)) {
            value.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
        }
        Some(xxh3_64_with_seed(value.as_bytes(), xxh3_64(fold(&name).as_bytes())))
    });
    let own = xxh3_64(text_of(&(reference, priority, deadline, postpone)).as_bytes());
    fields.fold(own, u64::wrapping_add) as i64
}

impl RowChecker {
    pub fn new(settings: QueueSettings, reference_column: Option<String>) -> Self {
        Self { settings, reference_column, first_lines: HashMap::new() }
    }

    /// Before any row is checked, gives a unique reference to a line, unless it has gone to one
    /// that this does not outrank.
    pub fn reserve(&mut self, reference: &str, line: u32, outranks: impl FnOnce(u32) -> bool) {
        let holder = self.first_lines.entry(digest_of(reference)).or_insert(line);
        if outranks(*holder) {
            *holder = line;
        }
    }

    pub fn check(&mut self, row: FileRow) -> CheckedRow {
        let line = row.line;
        let checked = match row.verdict {
            Verdict::New(item) => item.checked(&self.settings).map(Verdict::New),
            Verdict::Finished(item, past) => self.checked_history(item, past),
            verdict => Ok(verdict),
        };
        let verdict = checked.and_then(|verdict| self.first_of_its_reference(line, verdict));
        let verdict = verdict.unwrap_or_else(|error| Verdict::Wrong(self.problem(line, error)));
        let digest =
            verdict.item().filter(|_| self.settings.unique_reference).map(digest_as_stored);
        // An export that shows a case as finished has changed, even if its data has not.
        let past =
            if let Verdict::Finished(_, past) = &verdict { past.status as i64 + 1 } else { 0 };
        CheckedRow(FileRow { verdict, ..row }, digest.map(|digest| digest ^ past))
    }

    /// Schemas are not retroactive, and a rejected success would leave its reference free.
    fn checked_history(&self, mut item: NewItem, past: Box<Past>) -> Result<Verdict> {
        item.reference = reference::checked(item.reference.as_deref(), &self.settings)?;
        item.data.check_as_data("data")?;
        past.output.iter().try_for_each(|output| output.check_as_data("output"))?;
        Ok(Verdict::Finished(item, past))
    }

    fn first_of_its_reference(&mut self, line: u32, verdict: Verdict) -> Result<Verdict> {
        let reference = verdict.item().and_then(|item| item.reference.as_ref());
        let Some(reference) = reference.filter(|_| self.settings.unique_reference) else {
            return Ok(verdict);
        };
        let first = *self.first_lines.entry(digest_of(reference)).or_insert(line);
        if first != line {
            let message = format!("The reference \"{reference}\" is also on line {first}.");
            return Err(Error::invalid("reference", message));
        }
        Ok(verdict)
    }

    fn problem(&self, line: u32, error: Error) -> Problem {
        let column = match error.field.as_deref() {
            Some("reference") => self.reference_column.clone(),
            field => field.and_then(|field| field.strip_prefix("data.")).map(str::to_owned),
        };
        Problem { line, column, cause: error.message }
    }
}
