//! Reading a few values of every row that matches a filter, to sort or add them up exactly.
//!
//! They come as one text with a line for each row, since sqlx takes longer to hand over a row than
//! SQLite to find it. JSON text holds no tab or line break.

use crate::model::condition::Verdict;
use crate::queries::fields::NamedField;
use crate::queries::filter::{self, ItemQuery};
use crate::store::functions::{push_field, push_verdict};
use crate::store::prelude::*;

/// Values are told apart by this many characters, which bounds the memory for a row.
pub(super) const VALUE_CHARS: u32 = 300;

/// The line for a row whose values the conditions could not read.
const UNREAD: &str = "?";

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
        self.0.lines().filter(|line| *line != UNREAD).map(|line| {
            let mut parts = line.split('\t');
            std::array::from_fn(|_| parts.next().unwrap_or_default())
        })
    }

    /// How many rows the filter's conditions could not read.
    pub fn unread(&self) -> i64 {
        self.0.lines().filter(|line| *line == UNREAD).count() as i64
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
    // Tested here, each row is judged once, for the matches and for the count of those unread.
    let (tests, wanted) = filter::tests(view, query).await?;
    if !tests.is_empty() {
        push_verdict(sql.push("CASE "), &tests).push(format_args!(" WHEN {} THEN ", wanted as u8));
    }
    for (place, part) in parts.iter().enumerate() {
        sql.push(if place == 0 { "" } else { " || '\t' || " });
        match part {
            Part::Plain(plain) => sql.push(format_args!("({plain})")),
            Part::Column(column) => {
                sql.push(format_args!("substr(json_quote({column}), 1, {VALUE_CHARS})"))
            }
            Part::Field(None) => sql.push("'null'"),
            Part::Field(Some(field)) => push_field(sql.push("substr("), &field.name)
                .push(format_args!(", 1, {VALUE_CHARS})")),
        };
    }
    if !tests.is_empty() {
        sql.push(format_args!(" WHEN {} THEN '{UNREAD}' END", Verdict::Unread as u8));
    }
    sql.push(", '\n'), '') FROM tries i");
    filter::push_where_untested(view, &mut sql, query).await?;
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
