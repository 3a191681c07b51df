//! What a spare is kept of.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Small files that change seldom, by name. Every segment carries them all.
pub type Extras = BTreeMap<String, Vec<u8>>;

/// How often the database has been set back on purpose, and a number that rises in between.
pub type Position = (u64, i64);

pub trait Source: Send + Sync + 'static {
    /// It must be in WAL mode.
    fn database(&self) -> PathBuf;
    /// A local folder for the spare's own working files.
    fn workshop(&self) -> PathBuf;
    /// Selects the serial number and name of each file that the database names, after the number `?`.
    fn files_query(&self) -> &'static str;
    /// Where a named file is. Its content never changes.
    fn file(&self, name: &str) -> PathBuf;
    /// A database that is behind its spare is an old copy, and must not be written over it.
    fn position(&self, database: &rusqlite::Connection) -> rusqlite::Result<Position>;
    fn extras(&self) -> std::io::Result<Extras>;
    /// Keeps this process from beginning a write until the guard is dropped. SQLite's own lock has
    /// no queue, so a busy writer would never let go of it for long enough.
    fn pause_writes(&self) -> Box<dyn Any>;
}
