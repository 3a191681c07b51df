//! Reading a few values of every row that matches a filter, to sort or add them up exactly.
//!
//! They come as one text with a line for each row, since sqlx takes longer to hand over a row than
//! SQLite to find it. JSON text holds no tab or line break.

use crate::queries::filter::{self, ItemQuery};
use crate::store::field_sql::{self, NamedField};
use crate::store::prelude::*;

/// Values are told apart by this many characters, which bounds the memory for a row.
pub(super) const VALUE_CHARS: u32 = 300;

pub(super) enum Part<'a> {
    /// SQL for a number or a word, never null.
    Plain(&'a str),
    /// SQL for any value, which comes as JSON.
    Column(&'a str),
    /// As JSON. Without a field it is `null`.
    Field(Option<&'a NamedField>),
}

pub(super) struct Lines<const N: usize>(String);

impl<const N: usize> Lines<N> {
    pub fn rows(&self) -> impl Iterator<Item = [&str; N]> {
        self.0.lines().map(|line| {
            let mut parts = line.split('\t');
            std::array::from_fn(|_| parts.next().unwrap_or_default())
        })
    }
}

/// `digest` runs on a thread of its own, so that it holds up no other request.
pub(super) async fn scan<const N: usize, T: Send + 'static>(
    view: &mut View,
    query: &ItemQuery,
    parts: [Part<'_>; N],
    digest: impl FnOnce(Lines<N>) -> T + Send + 'static,
) -> Result<T> {
    let mut sql = Sql::new("SELECT coalesce(group_concat(");
    for (place, part) in parts.iter().enumerate() {
        sql.push(if place == 0 { "" } else { " || '\t' || " });
        match part {
            Part::Plain(plain) => sql.push(format_args!("({plain})")),
            Part::Column(column) => {
                sql.push(format_args!("substr(json_quote({column}), 1, {VALUE_CHARS})"))
            }
            Part::Field(None) => sql.push("'null'"),
            Part::Field(Some(field)) => {
                field_sql::push_value(sql.push("substr("), field);
                sql.push(format_args!(", 1, {VALUE_CHARS})"))
            }
        };
    }
    sql.push(", '\n'), '') FROM tries i");
    filter::push_where(view, &mut sql, query).await?;
    read(view, sql, digest).await
}

/// For a query that gives such a text.
pub(super) async fn read<const N: usize, T: Send + 'static>(
    view: &mut View,
    mut sql: Sql,
    digest: impl FnOnce(Lines<N>) -> T + Send + 'static,
) -> Result<T> {
    let lines = Lines(sql.build_query_scalar().fetch_one(view.db().await?).await?);
    tokio::task::spawn_blocking(move || digest(lines)).await.map_err(Error::storage)
}

/// For the parts that SQLite has written as integers.
pub(super) fn integer(part: &str) -> i64 {
    part.parse().unwrap_or_default()
}
