//! What can go wrong. Each text is a clause, for the caller to build a sentence around.

use std::io;

use crate::Owner;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no spare in the folder, or its disk or share is not connected")]
    Absent,
    #[error("the spare in the folder has another key")]
    WrongKey,
    /// With the new owner, if its record can be read.
    #[error("the spare has been recovered on another computer")]
    TakenOver(Option<Owner>),
    #[error("it was moved to {to}, which has later work. If that is lost, delete {} and try again", note.display())]
    Moved { to: String, note: std::path::PathBuf },
    #[error("the spare has later data")]
    Ahead,
    #[error("{0}")]
    Damaged(String),
    #[error("the database cannot be read ({0})")]
    Database(#[from] rusqlite::Error),
    #[error("{0}")]
    Io(#[from] io::Error),
}
