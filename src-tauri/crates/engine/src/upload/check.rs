//! Judging the rows of a file, the same way for a preview and for the upload itself.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::queue::QueueRow;
use crate::{Error, Json, NewItem, QueueSettings, Result, View, fold, reference};

/// Why a row is not added.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Problem {
    pub line: u32,
    #[sqlx(rename = "problem_column")]
    pub column: Option<String>,
    #[sqlx(rename = "problem")]
    pub cause: String,
}

/// A row that has passed through a [`RowChecker`].
#[derive(Debug)]
pub struct CheckedRow {
    pub line: u32,
    /// The row as it came.
    pub(super) cells: Json,
    pub(super) verdict: Result<NewItem, Problem>,
    /// Rejected because the queue already has its reference.
    pub duplicate: bool,
}

impl CheckedRow {
    pub fn verdict(&self) -> Result<&NewItem, &Problem> {
        self.verdict.as_ref()
    }
}

/// Applies a queue's rules to one file, away from the writer so that robots are not held up.
pub struct RowChecker {
    settings: QueueSettings,
    reference_column: Option<String>,
    /// By a digest of the reference, which takes less memory than two million texts.
    first_lines: HashMap<[u8; 12], u32>,
}

impl RowChecker {
    pub fn new(settings: QueueSettings, reference_column: Option<String>) -> Self {
        Self { settings, reference_column, first_lines: HashMap::new() }
    }

    /// `read` is the item that the row's cells gave, or why they gave none.
    pub fn check(&mut self, line: u32, cells: Json, read: Result<NewItem, Problem>) -> CheckedRow {
        let verdict =
            read.and_then(|item| self.admit(line, item).map_err(|e| self.problem(line, e)));
        CheckedRow { line, cells, verdict, duplicate: false }
    }

    fn admit(&mut self, line: u32, item: NewItem) -> Result<NewItem> {
        let item = item.checked(&self.settings)?;
        let Some(reference) = item.reference.as_ref().filter(|_| self.settings.unique_reference)
        else {
            return Ok(item);
        };
        let mut digest = [0; 12];
        digest.copy_from_slice(&Sha256::digest(fold(reference))[..12]);
        match self.first_lines.entry(digest) {
            Entry::Vacant(entry) => drop(entry.insert(line)),
            Entry::Occupied(first) => {
                let message =
                    format!("The reference \"{reference}\" is also on line {}.", first.get());
                return Err(Error::invalid("reference", message));
            }
        }
        Ok(item)
    }

    fn problem(&self, line: u32, error: Error) -> Problem {
        let column = match error.field.as_deref() {
            Some("reference") => self.reference_column.clone(),
            field => field.and_then(|field| field.strip_prefix("data.")).map(str::to_owned),
        };
        Problem { line, column, cause: error.message }
    }
}

impl View {
    /// Rejects the rows whose reference the queue already has.
    pub async fn reject_duplicates(&mut self, queue: &str, rows: &mut [CheckedRow]) -> Result<()> {
        let queue = self.queue_named(queue).await?;
        self.reject_taken(&queue, rows).await
    }

    pub(super) async fn reject_taken(
        &mut self,
        queue: &QueueRow,
        rows: &mut [CheckedRow],
    ) -> Result<()> {
        if !queue.settings.unique_reference {
            return Ok(());
        }
        let reference = |row: &CheckedRow| row.verdict.as_ref().ok()?.reference.clone();
        let folded: Vec<_> =
            rows.iter().map(|row| reference(row).map(|text| fold(&text))).collect();
        let holders: Vec<(u32, i64)> = sqlx::query_as(
            "SELECT wanted.key, first_id FROM json_each(?) wanted
             CROSS JOIN taken_references ON queue_id = ? AND reference_folded = wanted.value",
        )
        .bind(Json::of(&folded))
        .bind(queue.id)
        .fetch_all(self.db().await?)
        .await?;
        for (index, holder) in holders {
            let row = &mut rows[index as usize];
            let cause = reference::taken(&reference(row).unwrap_or_default(), holder).message;
            row.verdict = Err(Problem { line: row.line, column: None, cause });
            row.duplicate = true;
        }
        Ok(())
    }
}
