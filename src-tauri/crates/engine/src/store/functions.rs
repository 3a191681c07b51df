//! The model's rules as SQL functions, so that no query spells them out a second time. No table or
//! index uses them, so any SQLite can still read the store.

use rusqlite::functions::{Context, FunctionFlags};
use sqlx::SqliteConnection;
use sqlx::sqlite::SqlitePoolOptions;

use crate::base::fields::member;
use crate::base::json::text_of;
use crate::model::condition::{self, Test, Verdict};
use crate::model::reference;
use crate::store::attachment_files::digest_of;
use crate::store::connection::Sql;

/// Connections that have the functions.
pub(super) fn pool(connections: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(connections)
        .test_before_acquire(false)
        .after_connect(|connection, _| Box::pin(register(connection)))
}

pub(super) async fn register(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let mut locked = connection.lock_handle().await?;
    // SAFETY: The handle is open, and sqlx's thread leaves it alone while it is locked. rusqlite only
    // borrows it, for less long than the lock lasts, and the functions then belong to SQLite.
    #[expect(unsafe_code, reason = "sqlx has no way to add a function")]
    let borrowed = unsafe { rusqlite::Connection::from_handle(locked.as_raw_handle().as_ptr()) };
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    let registered = borrowed.and_then(|db| {
        db.create_scalar_function("field", 2, flags, |call| {
            Ok(member(text(call, 0), text(call, 1)).to_owned())
        })?;
        db.create_scalar_function("verdict", 2, flags, |call| {
            let read = || serde_json::from_str::<Vec<Test>>(text(call, 1));
            Ok(condition::verdict(&call.get_or_create_aux(1, |_| read())?, text(call, 0)) as u8)
        })?;
        db.create_scalar_function("regex_replace", 3, flags, |call| {
            let pattern = call.get_or_create_aux(1, |_| regex::Regex::new(text(call, 1)))?;
            Ok(pattern.replace_all(text(call, 0), text(call, 2)).into_owned())
        })?;
        db.create_scalar_function("sha256", 1, flags, |call| {
            Ok(digest_of(call.get_raw(0).as_bytes().unwrap_or_default()))
        })?;
        db.create_scalar_function("reference_key", 1, flags, |call| {
            Ok(call.get_raw(0).as_str().ok().map(reference::key))
        })
    });
    registered.map_err(|error| sqlx::Error::Configuration(error.into()))
}

fn text<'a>(call: &'a Context, place: usize) -> &'a str {
    call.get_raw(place).as_str().unwrap_or_default()
}

/// The JSON text of a field of the column `data`, which is `null` if the item lacks it.
pub(crate) fn push_field<'a>(sql: &'a mut Sql, name: &str) -> &'a mut Sql {
    sql.push("field(data, ").push_bind(name).push(")")
}

/// The number of the [`Verdict`] on the column `data`.
pub(crate) fn push_verdict<'a>(sql: &'a mut Sql, tests: &[Test]) -> &'a mut Sql {
    sql.push("verdict(data, ").push_bind(text_of(tests)).push(")")
}

/// Continues a WHERE clause, if there are any tests.
pub(crate) fn push_tests(sql: &mut Sql, tests: &[Test], wanted: Verdict) {
    if !tests.is_empty() {
        push_verdict(sql.push(" AND "), tests).push(format_args!(" = {}", wanted as u8));
    }
}
