//! A change to one row, as data, so that like ones can share a statement.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use crate::base::json::name_of;
use crate::base::prelude::*;
use crate::model::backlog::Movement;
use crate::model::case::{Link, Stop};
use crate::model::event::Action;
use crate::model::item::{ExceptionKind, Priority, ReadyState, Revision, SourceKind, Status};
use crate::store::connection::Sql;

/// With this many rows, a value that they all share is sent once. With fewer, the statement stays
/// the same from commit to commit, which matters more.
const MANY_ROWS: usize = 300;

/// A value for a column.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(untagged)]
pub(crate) enum Cell<'a> {
    Null,
    Flag(bool),
    Integer(i64),
    Text(Cow<'a, str>),
    Word(&'static str),
}

macro_rules! cells_from {
    ($($($type:ty),* => |$value:ident| $cell:expr;)*) => {$($(
        impl<'a> From<$type> for Cell<'a> {
            fn from($value: $type) -> Self {
                $cell
            }
        }
    )*)*};
}

cells_from! {
    bool => |flag| Self::Flag(flag);
    i64 => |number| Self::Integer(number);
    u32 => |number| Self::Integer(number.into());
    Timestamp => |time| Self::Integer(time.0);
    Priority => |priority| Self::Integer(priority as i64);
    String, &'a String, &'a str => |text| Self::Text(text.into());
    &'a Json => |json| json.text().into();
    &'a Option<String>, &'a Option<Json> => |value| value.as_ref().into();
    Status, Revision, ExceptionKind, SourceKind, Action, ReadyState, Movement, Link, Stop
        => |variant| Self::Word(name_of(&variant));
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, T::into)
    }
}

impl Cell<'_> {
    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Flag(flag) => Cell::Flag(flag),
            Self::Integer(number) => Cell::Integer(number),
            Self::Text(text) => Cell::Text(text.into_owned().into()),
            Self::Word(word) => Cell::Word(word),
        }
    }

    fn push_bound(&self, script: &mut Sql) {
        match self {
            Self::Null => script.push_bind(None::<i64>),
            Self::Flag(flag) => script.push_bind(flag),
            Self::Integer(number) => script.push_bind(number),
            Self::Text(text) => script.push_bind(&**text),
            Self::Word(word) => script.push_bind(word),
        };
    }
}

/// Writes of one shape can share a statement.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    pub table: &'static str,
    /// How many of the first columns find the row to update. None for an insert.
    pub keys: usize,
    pub columns: Vec<&'static str>,
}

/// An insert or update of one row.
pub(crate) struct Write {
    shape: Shape,
    /// Writes to one table for one row keep their order. So do inserts of one shape.
    row_id: Option<i64>,
    cells: Vec<Cell<'static>>,
}

impl Write {
    pub fn to(table: &'static str, row_id: Option<i64>) -> Self {
        let shape = Shape { table, keys: 0, columns: Vec::with_capacity(24) };
        Self { shape, row_id, cells: Vec::with_capacity(24) }
    }

    /// Makes it an update, of the row that has this value. It comes before any [`Self::set`].
    pub fn find<'a>(mut self, column: &'static str, value: impl Into<Cell<'a>>) -> Self {
        self.shape.keys += 1;
        self.set(column, value)
    }

    pub fn set<'a>(mut self, column: &'static str, value: impl Into<Cell<'a>>) -> Self {
        self.shape.columns.push(column);
        self.cells.push(value.into().into_owned());
        self
    }

    /// For an insert of many columns, most of which keep their default: null, or false for a flag.
    pub fn set_unless_blank<'a>(self, column: &'static str, value: impl Into<Cell<'a>>) -> Self {
        match value.into() {
            Cell::Null | Cell::Flag(false) => self,
            cell => self.set(column, cell),
        }
    }

    /// An update that has been given no value.
    pub fn is_empty(&self) -> bool {
        self.cells.len() == self.shape.keys
    }

    pub(super) fn bytes(&self) -> usize {
        let text = |cell: &Cell| if let Cell::Text(text) = cell { text.len() } else { 0 };
        self.cells.iter().map(|cell| size_of::<Cell>() + text(cell)).sum()
    }
}

impl Shape {
    /// Without its semicolon. Several rows travel as JSON, so that the statement is the same for
    /// any number of them.
    pub(super) fn push_statement(&self, script: &mut Sql, rows: &[Vec<Cell>]) {
        let Self { table, keys, columns } = self;
        let varies = |index: &usize| match rows {
            [_] => false,
            _ => rows.len() < MANY_ROWS || rows.iter().any(|row| row[*index] != rows[0][*index]),
        };
        let varying: Vec<usize> = (0..columns.len()).filter(varies).collect();
        let push_cell = |script: &mut Sql, index: usize| match varying.binary_search(&index) {
            Ok(place) => drop(script.push("value ->> ").push(place)),
            Err(_) => rows[0][index].push_bound(script),
        };
        let names = columns[*keys..].join(", ");
        let close = if *keys == 0 {
            script.push(format_args!("INSERT INTO {table} ({names}) SELECT "));
            ""
        } else {
            script.push(format_args!("UPDATE {table} SET ({names}) = ("));
            ")"
        };
        for index in *keys..columns.len() {
            push_cell(script, index);
            script.push(if index + 1 < columns.len() { ", " } else { close });
        }
        if rows.len() > 1 {
            let sent = rows.iter().map(|row| Vec::from_iter(varying.iter().map(|at| &row[*at])));
            script.push(" FROM jsonb_each(").push_bind(text_of(&Vec::from_iter(sent))).push(")");
        }
        for (index, key) in columns[..*keys].iter().enumerate() {
            let joint = if index == 0 { "WHERE" } else { "AND" };
            push_cell(script.push(format_args!(" {joint} {table}.{key} = ")), index);
        }
    }
}

/// Sorted by shape, so that the same kinds of work give the same script, which is compiled once.
pub(super) fn push_merged(script: &mut Sql, writes: Vec<Write>) {
    let mut turns = HashMap::new();
    let mut statements = BTreeMap::<_, Vec<_>>::new();
    for Write { shape, row_id, cells } in writes {
        let turn = row_id
            .map_or(0, |id| *turns.entry((shape.table, id)).and_modify(|n| *n += 1).or_insert(0));
        statements.entry((turn, shape)).or_default().push(cells);
    }
    for ((_, shape), rows) in statements {
        shape.push_statement(script, &rows);
        script.push(";");
    }
}
