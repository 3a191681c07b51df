//! Writes that wait until something reads the store, or until the commit.
//!
//! A trip to SQLite's thread costs more than a simple statement, and a statement more than one of
//! its rows. So all that waits goes in one trip, and like writes share a statement.

use sqlx::SqliteConnection;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::prelude::*;
use crate::store::batching::increment::{self, Increment};
use crate::store::batching::write::{self, Write};
use crate::store::connection::Sql;

/// Beyond this the writes are sent, so that a large job is not held in memory twice.
const MOST_BYTES: usize = 1 << 20;

enum Step {
    Write(Write),
    Increment(Increment),
    FollowUp(&'static str, String),
    /// The start of an attempt. Most attempts end before it is sent, and never need it.
    Savepoint,
    Statement(&'static str),
}

/// The steps between two statements, which may be sent in any order that keeps each row's own.
#[derive(Default)]
struct Batch {
    writes: Vec<Write>,
    increments: Vec<Increment>,
    follow_ups: BTreeMap<&'static str, BTreeSet<String>>,
}

impl Batch {
    fn push_to(self, script: &mut Sql) {
        write::push_merged(script, self.writes);
        increment::push_merged(script, self.increments);
        for (sql, values) in self.follow_ups {
            script.push("WITH asked AS (SELECT value FROM json_each(").push_bind(text_of(&values));
            script.push(")) ").push(sql).push(";");
        }
    }
}

#[derive(Default)]
pub(crate) struct Pending {
    steps: Vec<Step>,
    bytes: usize,
    /// If not, each write is a statement of its own, sent by the end of its attempt.
    pub merges: bool,
}

impl Pending {
    pub fn push(&mut self, write: Write) {
        self.bytes += write.bytes();
        self.steps.push(Step::Write(write));
    }

    pub fn increment(&mut self, increment: Increment) {
        self.steps.push(Step::Increment(increment));
    }

    /// Runs `sql` after the writes that it is sent with. It runs once for all the values that it was
    /// asked for, which it finds in the table `asked`.
    pub fn follow_up(&mut self, sql: &'static str, value: String) {
        self.steps.push(Step::FollowUp(sql, value));
    }

    pub fn is_full(&self) -> bool {
        !self.merges || self.bytes > MOST_BYTES
    }

    pub fn begin_attempt(&mut self) {
        self.steps.push(Step::Savepoint);
    }

    pub fn keep_attempt(&mut self) {
        match self.unsent_savepoint() {
            Some(index) => drop(self.steps.remove(index)),
            None => self.steps.push(Step::Statement("RELEASE attempt;")),
        }
    }

    pub fn undo_attempt(&mut self) {
        match self.unsent_savepoint() {
            Some(index) => self.steps.truncate(index),
            None => {
                // Inner attempts must still end, or the rollback would stop at one of theirs.
                self.steps.retain(|step| matches!(step, Step::Statement(_)));
                self.steps.push(Step::Statement("ROLLBACK TO attempt; RELEASE attempt;"));
            }
        }
    }

    /// That of the innermost attempt: if it has been sent, so have those around it.
    fn unsent_savepoint(&self) -> Option<usize> {
        self.steps.iter().rposition(|step| matches!(step, Step::Savepoint))
    }

    pub fn commit(&mut self) {
        self.steps.push(Step::Statement("COMMIT"));
    }

    pub async fn send(&mut self, connection: &mut SqliteConnection) -> Result<()> {
        if !self.steps.is_empty() {
            self.take_script().build().execute(connection).await?;
        }
        Ok(())
    }

    pub fn take_script(&mut self) -> Sql {
        let (mut script, mut batch) = (Sql::default(), Batch::default());
        self.bytes = 0;
        for step in std::mem::take(&mut self.steps) {
            let mut statement = None;
            match step {
                Step::Write(write) => batch.writes.push(write),
                Step::Increment(increment) => batch.increments.push(increment),
                Step::FollowUp(sql, value) => {
                    batch.follow_ups.entry(sql).or_default().insert(value);
                }
                Step::Savepoint => statement = Some("SAVEPOINT attempt;"),
                Step::Statement(sql) => statement = Some(sql),
            }
            if statement.is_some() || !self.merges {
                std::mem::take(&mut batch).push_to(&mut script);
                script.push(statement.unwrap_or_default());
            }
        }
        batch.push_to(&mut script);
        script
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use sqlx::Connection;

    use super::*;

    #[tokio::test]
    async fn attempts_nest_and_writes_keep_their_order_whenever_they_are_sent() {
        let mut db = SqliteConnection::connect("sqlite::memory:").await.unwrap();
        sqlx::query("CREATE TABLE t (id INTEGER PRIMARY KEY, n); BEGIN")
            .execute(&mut db)
            .await
            .unwrap();
        let (mut random, mut pending) =
            (StdRng::seed_from_u64(1), Pending { merges: true, ..Pending::default() });
        let (mut rows, mut at_starts) = (Vec::<i64>::new(), Vec::new());
        for step in 0..4_000 {
            match random.random_range(0..12) {
                0..3 => {
                    pending.begin_attempt();
                    at_starts.push(rows.clone());
                }
                3..5 if at_starts.pop().is_some() => pending.keep_attempt(),
                5..7 if !at_starts.is_empty() => {
                    pending.undo_attempt();
                    rows = at_starts.pop().unwrap();
                }
                7 => {
                    pending.send(&mut db).await.unwrap();
                    let stored = sqlx::query_scalar::<_, i64>("SELECT n FROM t ORDER BY id");
                    assert_eq!(stored.fetch_all(&mut db).await.unwrap(), rows, "step {step}");
                }
                8..10 if !rows.is_empty() => {
                    let id = rows.len() as i64 - 1;
                    pending.push(Write::to("t", Some(id)).find("id", id).set("n", step));
                    rows[id as usize] = step;
                }
                _ => {
                    let id = rows.len() as i64;
                    pending.push(Write::to("t", Some(id)).set("id", id).set("n", step));
                    rows.push(step);
                }
            }
        }
    }
}
