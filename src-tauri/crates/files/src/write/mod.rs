//! The files that Worktray writes: exports, rejected rows and result sheets.

mod audit;
mod case_columns;
pub mod columns;
mod export;
mod results;
mod undone;
mod values;

use std::io::{BufWriter, Write};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Code, Error, Result};
use worktray_sheets::{Cell, Format, Separator};

pub use audit::{AuditExport, export_audit};
pub use export::{Export, ExportFormat, export};
pub use results::{UploadFile, reference_in, rejects, results};
pub use undone::{UndoneExport, export_undone};
pub use values::ValueCells;

pub(crate) use crate::upload::own_heading;
pub use crate::upload::{name_of, time_cell};

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Written {
    pub rows: u32,
}

/// xlsx if the file's name says so, and otherwise CSV.
pub fn format_by_name(file: &Path, separator: Separator) -> Format {
    let is_xlsx = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"));
    if is_xlsx { Format::Xlsx } else { Format::Csv(separator) }
}

/// Why a file was not written: the store's doing, or the file's.
pub enum Unwritten {
    Engine(Error),
    File(String),
}

impl From<Error> for Unwritten {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<worktray_sheets::Error> for Unwritten {
    fn from(error: worktray_sheets::Error) -> Self {
        Self::File(error.to_string())
    }
}

impl From<std::io::Error> for Unwritten {
    fn from(error: std::io::Error) -> Self {
        Self::File(error.to_string())
    }
}

pub type Out<'a> = &'a mut (dyn Write + Send);

/// Writes a file whole or not at all, so that a failure never spoils one that is already there.
/// `write` returns how many rows it wrote.
pub fn write_whole(
    file: &Path,
    write: impl FnOnce(Out) -> Result<u32, Unwritten>,
) -> Result<Written> {
    worktray_engine::check_destination(file)?;
    let attempt = || {
        // A pipe or a device cannot be replaced.
        if file.metadata().is_ok_and(|found| !found.is_file()) {
            let mut out = BufWriter::new(std::fs::File::create(file)?);
            let rows = write(&mut out)?;
            out.flush()?;
            return Ok(rows);
        }
        must_be_free(file)?;
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut draft = tempfile::Builder::new()
            .make_in(folder.unwrap_or(Path::new(".")), |path| std::fs::File::create_new(path))?;
        let mut out = BufWriter::new(&mut draft);
        let rows = write(&mut out)?;
        out.flush()?;
        drop(out);
        draft
            .persist(file)
            .map_err(|refused| must_be_free(file).err().unwrap_or(refused.error.into()))?;
        Ok(rows)
    };
    attempt().map(|rows| Written { rows }).map_err(|error| match error {
        Unwritten::Engine(error) => error,
        Unwritten::File(cause) => {
            Error::new(Code::Invalid, format!("Cannot write {}: {cause}.", file.display()))
                .at("file")
        }
    })
}

/// Windows lets no file be replaced that a program has open, and says only "access is denied".
fn must_be_free(file: &Path) -> Result<(), Unwritten> {
    const SHARING_VIOLATION: i32 = 32;
    let opened = cfg!(windows).then(|| std::fs::File::options().write(true).open(file));
    let cause = match opened.and_then(Result::err) {
        Some(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
            "it is open in Excel or another program. Close it there, or choose another name"
        }
        Some(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
            "it is read-only. Choose another name"
        }
        _ => return Ok(()),
    };
    Err(Unwritten::File(cause.into()))
}

pub(crate) fn text_cell(text: Option<&str>) -> Cell {
    text.unwrap_or_default().into()
}

pub(crate) fn number_cell(number: impl ToString) -> Cell {
    Cell::Number(number.to_string())
}
