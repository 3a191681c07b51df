//! Opening a file and going through its rows.

mod decode;
mod delimited;
mod json;
mod padding;
mod workbook;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::{Error, MAX_BYTES, MAX_COLUMNS, Result, Row};
use decode::Decoded;
use workbook::Workbook;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    /// CSV, TSV and the like.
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
        rewound(&copy)?.take(64).read_to_end(&mut start)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let content = if Workbook::starts(&start) {
            Content::Workbook(Workbook::open(rewound(&copy)?)?)
        } else if ["json", "jsonl", "ndjson"].iter().any(|name| extension == *name) {
            Content::Json(copy)
        } else if ["%pdf", "<?xml", "<html", "<!doctype", "<table"]
            .iter()
            .any(|mark| start.trim_ascii_start().to_ascii_lowercase().starts_with(mark.as_bytes()))
        {
            return Err(Error::unusable(
                "it is a PDF, web page or XML file. Save it as xlsx or CSV",
            ));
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
            Content::Workbook(workbook) => workbook.sheets(),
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
        let mut checked = |row: Row| match row.extent() {
            0 if row.flaw.is_none() => Ok(true),
            0..=MAX_COLUMNS => visit(row),
            _ => Err(too_many_columns(row.line)),
        };
        match &self.content {
            Content::Delimited(file) => {
                delimited::read(decoded(file, reading)?, reading.separator, &mut checked)
            }
            Content::Json(file) => json::read(&|| decoded(file, reading), &mut checked),
            Content::Workbook(workbook) => {
                workbook.read(reading.sheet.as_deref().unwrap_or_default(), &mut checked)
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

fn too_many_columns(line: u32) -> Error {
    Error::TooLarge(format!("line {line} has more than 1,000 columns"))
}

fn rewound(mut file: &File) -> io::Result<&File> {
    file.rewind()?;
    Ok(file)
}

fn decoded<'a>(file: &'a File, reading: &Reading) -> Result<Decoded<&'a File>> {
    Decoded::new(rewound(file)?, reading.encoding.as_deref())
}
