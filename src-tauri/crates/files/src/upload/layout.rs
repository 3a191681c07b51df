//! How a file is laid out, and the answers about that which can be saved for its sender's next one.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_sheets::{Cell, FileKind, Row, Separator};

use super::columns::Column;
use super::options::{ColumnRole, DoubtfulRows, Topic, UploadOptions, same_name};

/// It is stored with the upload, so those of earlier formats lack some parts.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct Layout {
    pub sheet: Option<String>,
    pub encoding: Option<String>,
    pub separator: Option<Separator>,
    /// 0 if the file has none.
    pub header_row: u32,
    /// The header goes on in the next line.
    pub two_row_header: bool,
    /// Lines above the header that hold something, and are left out.
    pub title_lines: Vec<u32>,
    pub columns: Vec<Column>,
    /// The labels of the columns that make the reference, in order.
    pub reference: Vec<String>,
    pub keep_totals: bool,
    pub doubtful_rows: Option<DoubtfulRows>,
    pub add_lines: Vec<u32>,
    /// What the saved layout answers for doubtful lines, by their shape.
    #[ts(skip)]
    #[schemars(skip)]
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub shapes: IndexMap<String, DoubtfulRows>,
    /// So that resuming misses none. Their values are data, which is not kept as long as this is.
    #[ts(skip)]
    #[schemars(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrected_lines: Vec<u32>,
    /// How many columns the table spans, with the empty ones and Worktray's own.
    pub width: usize,
    /// The file is an export of Orchestrator's transactions.
    pub orchestrator: bool,
    /// The columns that the queue's items have had or that it requires, and that the file does not have.
    pub lacking: Vec<String>,
    pub suggestions: Vec<Suggestion>,
    /// The saved layout that it is read with.
    pub saved_as: Option<String>,
    /// For a rejects file, the upload whose reading it keeps.
    pub rejects_of: Option<i64>,
    /// The answers that come from either of those.
    pub taken_over: Vec<TakenOver>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct TakenOver {
    pub topic: Topic,
    /// By its label.
    pub column: Option<String>,
}

/// A column that is likely to be one that the file lacks, under a new name.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Suggestion {
    pub column: String,
    pub field: String,
}

/// What a saved layout holds.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Answers {
    pub options: UploadOptions,
    /// The labels of the columns that they were given for.
    pub columns: Vec<String>,
    /// All the sheets that the workbook had.
    pub sheets: Vec<String>,
    pub shapes: IndexMap<String, DoubtfulRows>,
}

impl Layout {
    /// The last line of the header.
    pub fn header_end(&self) -> u32 {
        self.header_row + u32::from(self.two_row_header)
    }

    fn by_label<T>(&self, choice: impl Fn(&Column) -> Option<T>) -> IndexMap<String, T> {
        self.columns.iter().filter_map(|it| Some((it.label().to_owned(), choice(it)?))).collect()
    }

    /// The options that give this layout again.
    pub(crate) fn as_options(&self) -> UploadOptions {
        let parts = self.reference.iter().map(|label| (label.clone(), ColumnRole::Reference));
        UploadOptions {
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            separator: self.separator,
            header_row: Some(self.header_row),
            roles: parts.chain(self.by_label(|column| Some(column.role))).collect(),
            renames: self
                .by_label(|column| column.renamed_from.as_ref().and(Some(column.name.clone()))),
            date_order: self.by_label(|column| column.date_order),
            date_cells: self.by_label(|column| column.date_cells),
            decimal_mark: self.by_label(|column| column.decimal_mark),
            doubtful_rows: self.doubtful_rows,
            keep_totals: Some(self.keep_totals),
            add_lines: self.add_lines.clone(),
            ..UploadOptions::default()
        }
    }

    /// What holds for the sender's other files too.
    pub(crate) fn answers(&self, sheets: &[String]) -> Answers {
        let all = self.as_options();
        let mut roles = all.roles;
        roles.retain(|label, role| {
            *role != ColumnRole::by_name(label)
                || self.reference.len() > 1 && *role == ColumnRole::Reference
        });
        let options = UploadOptions {
            sheet: all.sheet,
            encoding: all.encoding.filter(|name| !name.starts_with("UTF-8")),
            separator: all.separator,
            header_row: all.header_row,
            roles,
            renames: all.renames,
            date_order: all.date_order,
            decimal_mark: all.decimal_mark,
            ..UploadOptions::default()
        };
        // A column without a heading is there only on the days when it has a value.
        let is_lasting = |it: &&Column| {
            self.header_row == 0
                || !it.heading.trim().is_empty()
                || it.role != ColumnRole::Data
                || it.renamed_from.is_some()
        };
        let columns =
            self.columns.iter().filter(is_lasting).map(|column| column.label().to_owned());
        Answers {
            options,
            columns: columns.collect(),
            sheets: sheets.to_vec(),
            shapes: self.shapes.clone(),
        }
    }

    pub(crate) fn took_over(&mut self, topic: Topic, column: Option<&str>) {
        self.taken_over.push(TakenOver { topic, column: column.map(str::to_owned) });
    }

    /// For a message: where the answers that nobody gave for this file come from.
    pub(crate) fn source_of_answers(&self) -> String {
        match (&self.saved_as, self.rejects_of) {
            (Some(name), _) => format!("the layout \"{name}\""),
            (None, upload) => format!("upload {}", upload.unwrap_or_default()),
        }
    }

    /// A cell for each column, then any that the row has beyond them.
    pub(crate) fn original_cells<'a>(&self, row: &'a Row, fields: usize) -> Vec<&'a Cell> {
        let beyond = row.cells.get(self.width..fields).unwrap_or_default();
        self.columns.iter().map(|column| column.cell_in(row)).chain(beyond).collect()
    }

    /// The reference's columns, each with its place among the columns.
    pub(crate) fn reference_parts(&self) -> Vec<(usize, &Column)> {
        let mut parts: Vec<_> = self.columns.iter().enumerate().collect();
        parts.retain(|(_, column)| column.role == ColumnRole::Reference);
        parts.sort_by_key(|(_, column)| self.reference.iter().position(|it| it == column.label()));
        parts
    }

    pub(crate) fn kind(&self) -> FileKind {
        match (&self.sheet, self.separator) {
            (Some(_), _) => FileKind::Workbook,
            (None, Some(_)) => FileKind::Delimited,
            (None, None) => FileKind::Json,
        }
    }
}

impl Answers {
    pub fn names(&self, heading: &str) -> bool {
        self.columns.iter().any(|label| same_name(label, heading))
    }

    /// In how many columns a file differs from the one that these were given for. None if it lacks over half.
    pub fn distance(&self, columns: &[Column]) -> Option<usize> {
        let shared = columns.iter().filter(|column| self.names(column.label())).count();
        let is_new =
            |column: &&Column| !column.heading.trim().is_empty() && !self.names(column.label());
        let missing = self.columns.len().saturating_sub(shared);
        (missing <= shared).then(|| missing + columns.iter().filter(is_new).count())
    }
}

/// The start of what a line holds, for a message.
pub(crate) fn text_of_line(cells: &[Cell]) -> String {
    const CHARS_QUOTED: usize = 100;
    let mut text = String::new();
    for cell in cells.iter().filter(|cell| !cell.is_blank()) {
        text.extend([if text.is_empty() { "" } else { " | " }]);
        text.extend(cell.text().trim().chars().take(CHARS_QUOTED));
        if let Some((end, _)) = text.char_indices().nth(CHARS_QUOTED) {
            return format!("{}…", &text[..end]);
        }
    }
    text
}
