//! Writes that wait until something reads the store, or until the commit.
//!
//! A trip to SQLite's thread costs more than a simple statement, and a statement more than one of
//! its rows. So all that waits goes in one trip, and like writes share a statement.

use std::collections::{BTreeMap, HashMap};

use sqlx::SqliteConnection;

use crate::filter::Sql;
use crate::{ExceptionKind, Instant, Json, Priority, Result, Revision, SourceKind, Status};

/// Beyond this the writes are sent, so that a large job is not held in memory twice.
const MOST_BYTES: usize = 1 << 20;

/// A value for a column, as the JSON from which SQLite's `->>` gives it back.
pub(crate) trait Cell {
    fn cell(&self) -> impl serde::Serialize;
}

macro_rules! cells_as_serialized {
    ($($type:ty),*) => {$(
        impl Cell for $type {
            fn cell(&self) -> impl serde::Serialize {
                self
            }
        }
    )*};
}
cells_as_serialized!(i64, u32, bool, str, String);
cells_as_serialized!(Status, Revision, ExceptionKind, SourceKind, crate::Action);

impl Cell for Instant {
    fn cell(&self) -> impl serde::Serialize {
        self.0
    }
}

impl Cell for Priority {
    fn cell(&self) -> impl serde::Serialize {
        *self as i32
    }
}

impl Cell for Json {
    fn cell(&self) -> impl serde::Serialize {
        self.text()
    }
}

impl<T: Cell> Cell for Option<T> {
    fn cell(&self) -> impl serde::Serialize {
        self.as_ref().map(T::cell)
    }
}

impl<T: Cell + ?Sized> Cell for &T {
    fn cell(&self) -> impl serde::Serialize {
        T::cell(self)
    }
}

/// Writes of one shape can share a statement.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    table: &'static str,
    /// How many of the first columns find the row to update. None for an insert.
    keys: usize,
    columns: Vec<&'static str>,
}

/// An insert or update of one row.
pub(crate) struct Write {
    shape: Shape,
    /// Writes to one table for one item keep their order. So do inserts of one shape.
    item_id: Option<i64>,
    /// Each followed by a comma.
    values: Vec<u8>,
}

impl Write {
    pub fn to(table: &'static str, item_id: Option<i64>) -> Self {
        let shape = Shape { table, keys: 0, columns: Vec::with_capacity(16) };
        Self { shape, item_id, values: Vec::with_capacity(256) }
    }

    /// Makes it an update, of the row that has this value. It comes before any [`Self::set`].
    pub fn find(mut self, column: &'static str, value: impl Cell) -> Self {
        self.shape.keys += 1;
        self.set(column, value)
    }

    pub fn set(mut self, column: &'static str, value: impl Cell) -> Self {
        self.shape.columns.push(column);
        serde_json::to_writer(&mut self.values, &value.cell()).expect("a cell is a plain value");
        self.values.push(b',');
        self
    }

    /// For an insert of many columns, most of which are usually null.
    pub fn set_unless_null(self, column: &'static str, value: impl Cell) -> Self {
        let before = self.values.len();
        let mut write = self.set(column, value);
        if write.values[before..] == *b"null," {
            write.values.truncate(before);
            write.shape.columns.pop();
        }
        write
    }
}

impl Shape {
    fn push_statement(&self, script: &mut Sql, rows: String) {
        let Self { table, keys, columns } = self;
        let cell = |index: usize| format!("value ->> {index}");
        let cells = (*keys..columns.len()).map(cell).collect::<Vec<_>>().join(", ");
        let names = columns[*keys..].join(", ");
        if *keys == 0 {
            script.push(format_args!("INSERT INTO {table} ({names}) SELECT {cells}"));
        } else {
            script.push(format_args!("UPDATE {table} SET ({names}) = ({cells})"));
        }
        script.push(" FROM jsonb_each(").push_bind(rows).push(")");
        for (index, key) in columns[..*keys].iter().enumerate() {
            let joint = if index == 0 { "WHERE" } else { "AND" };
            script.push(format_args!(" {joint} {table}.{key} = {}", cell(index)));
        }
        script.push(";");
    }
}

enum Step {
    Write(Write),
    /// The start of an attempt. Most attempts end before it is sent, and never need it.
    Savepoint,
    Statement(&'static str),
}

#[derive(Default)]
pub(crate) struct Pending {
    steps: Vec<Step>,
    bytes: usize,
}

impl Pending {
    pub fn push(&mut self, write: Write) {
        self.bytes += write.values.len();
        self.steps.push(Step::Write(write));
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    pub(super) fn begin_attempt(&mut self) {
        self.steps.push(Step::Savepoint);
    }

    pub(super) fn keep_attempt(&mut self) {
        match self.unsent_savepoint() {
            Some(index) => drop(self.steps.remove(index)),
            None => self.steps.push(Step::Statement("RELEASE attempt;")),
        }
    }

    pub(super) fn undo_attempt(&mut self) {
        match self.unsent_savepoint() {
            Some(index) => self.steps.truncate(index),
            None => self.steps = vec![Step::Statement("ROLLBACK TO attempt; RELEASE attempt;")],
        }
    }

    /// That of the innermost attempt: if it has been sent, so have those around it.
    fn unsent_savepoint(&self) -> Option<usize> {
        self.steps.iter().rposition(|step| matches!(step, Step::Savepoint))
    }

    pub(super) fn commit(&mut self) {
        self.steps.push(Step::Statement("COMMIT"));
    }

    pub(super) async fn send(&mut self, connection: &mut SqliteConnection) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        let (mut script, mut writes) = (Sql::default(), Vec::new());
        for step in std::mem::take(self).steps {
            let statement = match step {
                Step::Write(write) => {
                    writes.push(write);
                    continue;
                }
                Step::Savepoint => "SAVEPOINT attempt;",
                Step::Statement(statement) => statement,
            };
            push_merged(&mut script, std::mem::take(&mut writes));
            script.push(statement);
        }
        push_merged(&mut script, writes);
        Ok(script.build().execute(connection).await.map(drop)?)
    }
}

/// Sorted by shape, so that the same kinds of work give the same script, which is compiled once.
fn push_merged(script: &mut Sql, writes: Vec<Write>) {
    let mut turns = HashMap::new();
    let mut statements = BTreeMap::<_, Vec<u8>>::new();
    for Write { shape, item_id, values } in writes {
        let turn = item_id
            .map_or(0, |id| *turns.entry((shape.table, id)).and_modify(|n| *n += 1).or_insert(0));
        let rows = statements.entry((turn, shape)).or_default();
        rows.extend_from_slice(if rows.is_empty() { b"[[" } else { b",[" });
        rows.extend_from_slice(&values[..values.len() - 1]);
        rows.push(b']');
    }
    for ((_, shape), mut rows) in statements {
        rows.push(b']');
        shape.push_statement(script, String::from_utf8(rows).expect("JSON is UTF-8"));
    }
}
