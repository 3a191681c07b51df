//! Opening a file and going through its rows.

mod budget;
mod damage;
mod decode;
mod delimited;
mod foreign;
mod json;
mod one_field;
mod record;
mod sample;
mod trailing;
mod workbook;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::{Error, MAX_BYTES, Result, Row};
use budget::ByteBudget;
pub(crate) use damage::CUT_NOTICE;
use decode::Decoded;
use workbook::Workbook;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    /// CSV, TSV and the like.
    #[default]
    Delimited,
    Workbook,
    /// An array of objects, or one object a line.
    Json,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Separator {
    #[default]
    Comma,
    Semicolon,
    Tab,
    Bar,
}

impl Separator {
    pub const ALL: [Self; 4] = [Self::Comma, Self::Semicolon, Self::Tab, Self::Bar];

    pub fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Bar => b'|',
        }
    }
}

/// How to get rows out of a file. Each kind of file uses the parts that apply to it.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub sheet: Option<String>,
    /// A label such as `windows-1252`. UTF-8 if there is none; a byte-order mark overrules both.
    pub encoding: Option<String>,
    pub separator: Separator,
}

/// Enough of a file's start to tell what it is.
const SAMPLE_BYTES: u64 = 1 << 14;

/// Takes each row, and says whether to go on.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(Row) -> Result<bool>;

/// A private copy of a file, so that every pass sees the same rows even if the file is saved again.
pub struct Source {
    content: Content,
    digest: String,
}

enum Content {
    Delimited(File),
    Json(File),
    Workbook(Workbook),
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let original = File::open(path)?;
        let too_large = || Error::TooLarge("it is larger than 1 GB".into());
        if original.metadata()?.len() > MAX_BYTES {
            return Err(too_large());
        }
        let mut copy = tempfile::tempfile()?;
        if io::copy(&mut original.take(MAX_BYTES + 1), &mut copy)? > MAX_BYTES {
            return Err(too_large());
        }
        let mut hasher = Sha256::new();
        io::copy(&mut BufReader::with_capacity(1 << 16, rewound(&copy)?), &mut hasher)?;

        let mut start = Vec::new();
        rewound(&copy)?.take(SAMPLE_BYTES).read_to_end(&mut start)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (text, ..) = encoding_rs::UTF_8.decode(&start);
        let content = if Workbook::starts(&start) {
            Content::Workbook(Workbook::open(rewound(&copy)?)?)
        } else if ["json", "jsonl", "ndjson"].contains(&&*extension) || json::starts(&text) {
            Content::Json(copy)
        } else if let Some(cause) = foreign::refusal(&start, &text, &extension) {
            return Err(Error::unusable(cause));
        } else {
            Content::Delimited(copy)
        };
        Ok(Self { content, digest: format!("{:x}", hasher.finalize()) })
    }

    pub fn kind(&self) -> FileKind {
        match self.content {
            Content::Delimited(_) => FileKind::Delimited,
            Content::Json(_) => FileKind::Json,
            Content::Workbook(_) => FileKind::Workbook,
        }
    }

    /// Of the file's bytes.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// A workbook's sheets that are visible and hold something.
    pub fn sheets(&self) -> Result<Vec<String>> {
        match &self.content {
            Content::Workbook(workbook) => Ok(workbook.sheets()),
            _ => Ok(Vec::new()),
        }
    }

    /// Visits the rows that are not empty, until `visit` returns false.
    /// A JSON file's first row, on line 0, holds the names of its fields.
    pub fn read(
        &self,
        reading: &Reading,
        visit: &mut dyn FnMut(Row) -> Result<bool>,
    ) -> Result<()> {
        let mut filled = |row: Row| if row.counts() { visit(row) } else { Ok(true) };
        match &self.content {
            Content::Delimited(file) => {
                let (text, separator) = (decoded(file, reading)?, reading.separator);
                let read = |visit: Visit| delimited::read(text, separator, visit);
                let read = |visit: Visit| one_field::split(&[separator], read, visit);
                trailing::without_trailing_separators(separator, read, &mut filled)
            }
            Content::Json(file) => {
                let budget = ByteBudget::for_rows(file.metadata()?.len());
                json::read(&|| decoded(file, reading), budget, &mut filled)
            }
            Content::Workbook(workbook) => {
                let sheet = reading.sheet.as_deref().unwrap_or_default();
                one_field::split(&Separator::ALL, |visit| workbook.read(sheet, visit), &mut filled)
            }
        }
    }

    /// The separator that Excel's `sep=` line names.
    pub(crate) fn declared_separator(&self, reading: &Reading) -> Option<Separator> {
        let Content::Delimited(file) = &self.content else { return None };
        let mut start = Vec::new();
        decoded(file, reading).ok()?.take(16).read_to_end(&mut start).ok()?;
        delimited::declared(&start)
    }

    /// The name of the encoding that a text file is read in.
    pub fn encoding(&self, reading: &Reading) -> Result<Option<&'static str>> {
        let (Content::Delimited(file) | Content::Json(file)) = &self.content else {
            return Ok(None);
        };
        let mut text = decoded(file, reading)?;
        // The first read meets the byte-order mark. An error in it shows when the rows are read.
        let _ = text.read(&mut [0]);
        Ok(Some(text.encoding()))
    }
}

/// By the first bytes of a file.
pub fn is_workbook(start: &[u8]) -> bool {
    Workbook::starts(start)
}

fn rewound(mut file: &File) -> io::Result<&File> {
    file.rewind()?;
    Ok(file)
}

fn decoded<'a>(file: &'a File, reading: &Reading) -> Result<Decoded<&'a File>> {
    Decoded::new(rewound(file)?, reading.encoding.as_deref())
}
