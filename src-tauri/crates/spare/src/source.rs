//! What a spare is kept of.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Small files that change seldom, by name. Every segment carries them all.
pub type Extras = BTreeMap<String, Vec<u8>>;

/// Where a database stands in its history, in numbers that only its source understands.
pub type Position = [i64; 3];

pub trait Source: Send + Sync + 'static {
    /// It must be in WAL mode.
    fn database(&self) -> PathBuf;
    /// A local folder for the spare's own working files.
    fn workshop(&self) -> PathBuf;
    /// Selects the serial number and name of each file that the database names, after the number `?`.
    fn files_query(&self) -> &'static str;
    /// Where a named file is. Its content never changes.
    fn file(&self, name: &str) -> PathBuf;
    fn position(&self, database: &rusqlite::Connection) -> rusqlite::Result<Position>;
    /// A database that has not been where its spare is must not be written over it: it is an old copy.
    fn has_passed(
        &self,
        database: &rusqlite::Connection,
        spare: Position,
    ) -> rusqlite::Result<bool>;
    fn extras(&self) -> std::io::Result<Extras>;
    /// Keeps this process from beginning a write until the guard is dropped. SQLite's own lock has
    /// no queue, so a busy writer would never let go of it for long enough.
    fn pause_writes(&self) -> Box<dyn Any>;
}
