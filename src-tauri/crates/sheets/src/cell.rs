use serde::{Deserialize, Serialize};

/// A cell's value as text, with what its file knows about its type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    /// In JSON's spelling.
    Number(String),
    /// A number that its sheet shows as a code, with leading zeros for example.
    Padded {
        shown: String,
        value: String,
    },
    Boolean(bool),
    /// `2027-03-25` or `2027-03-25T14:30:00`, with no zone. A writer also takes a space for the T.
    Date(String),
    /// A value of a JSON file that is not a string.
    Json(String),
    /// A value that must not be used, and why.
    Broken {
        shown: String,
        cause: String,
    },
    #[serde(untagged)]
    Text(String),
    /// A field that this record of a JSON file does not have.
    #[serde(untagged)]
    Absent,
}

impl Cell {
    pub const BLANK: Self = Self::Text(String::new());

    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Number(text) | Self::Date(text) | Self::Json(text) => text,
            Self::Padded { shown, .. } | Self::Broken { shown, .. } => shown,
            Self::Boolean(true) => "TRUE",
            Self::Boolean(false) => "FALSE",
            Self::Absent => "",
        }
    }

    pub fn is_blank(&self) -> bool {
        // An upload asks this of every cell many times, and the first byte mostly tells.
        let text = self.text();
        !matches!(text.as_bytes(), [b'!'..=b'~', ..]) && text.trim().is_empty()
    }

    /// Whether it reads as a number or a date, which a column's name seldom does.
    pub fn is_figure(&self) -> bool {
        // "2027 YTD" is a name.
        crate::numbers::Written::of(self.text()).is_some_and(|number| number.code().is_none())
            || crate::dates::Written::of(self.text()).is_ok()
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Text such as `#N/A` gives a broken cell.
impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::checked(text)
    }
}

/// A row with at least one value. Readers leave out empty ones.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The line or sheet row on which it starts, from 1. In a JSON array, its position.
    pub line: u32,
    pub cells: Vec<Cell>,
    /// Why its cells cannot be trusted.
    pub flaw: Option<&'static str>,
    /// In a JSON file, the columns in the order that this record has them.
    pub order: Vec<usize>,
    /// Its sheet does not show it: it is hidden, filtered out, collapsed or of no height.
    pub hidden: bool,
    /// The file ends inside it: in an open quote or object, or before its last fields.
    pub cut_short: bool,
    /// The columns whose value it has from a merged cell that starts in a row above.
    pub merged_from_above: Vec<usize>,
    /// Its workbook declares it to be a table's totals row, and it holds nothing beside the table.
    pub declared_total: bool,
}

impl Row {
    pub fn new(line: u32, cells: Vec<Cell>) -> Self {
        let (flaw, order, hidden, cut_short, merged_from_above, declared_total) =
            Default::default();
        Self { line, cells, flaw, order, hidden, cut_short, merged_from_above, declared_total }
    }

    /// Whether it is more than an empty line.
    pub(crate) fn counts(&self) -> bool {
        self.extent() > 0 || self.flaw.is_some() || self.cut_short
    }

    pub fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.is_blank())
    }

    /// Whether a space follows every separator, as in `a, b, c`.
    pub fn is_spaced(&self) -> bool {
        let later = self.cells.get(1..self.extent()).unwrap_or_default();
        !later.is_empty() && later.iter().all(|cell| cell.text().starts_with(' '))
    }

    /// Takes out those spaces.
    pub fn drop_spacing(&mut self) {
        for cell in self.cells.iter_mut().skip(1) {
            *cell = Cell::of_field(cell.text().strip_prefix(' ').unwrap_or(cell.text()));
        }
    }

    /// How many columns it spans, without the blank ones at its end.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1)
    }
}
