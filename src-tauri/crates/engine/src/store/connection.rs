//! How every connection is set up.

use std::path::Path;
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{QueryBuilder, Sqlite};

/// How long opening and reading wait for other processes before they give up.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) type Sql = QueryBuilder<Sqlite>;

pub(crate) fn options(file: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(file)
        .synchronous(SqliteSynchronous::Full)
        .pragma("fullfsync", "ON")
        // Erased data is overwritten, not just unlinked.
        .pragma("secure_delete", "ON")
        .busy_timeout(PATIENCE)
        .with_regexp()
}
