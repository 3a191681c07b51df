//! What an operation runs on: a [`View`] to read, or a [`Tx`] to write.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use sqlx::pool::PoolConnection;
use sqlx::{Sqlite, SqliteConnection};
use tokio::task::JoinHandle;

use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::model::calendar::Calendar;
use crate::model::control::ControlList;
use crate::model::queue::QueueRow;
use crate::store::batching::pending::Pending;
use crate::store::batching::read_ahead::ReadAhead;
use crate::store::shared::Shared;

/// A consistent snapshot of the store. Drop it soon: an open one makes the WAL grow.
pub struct View {
    connection: Connection,
    pub(crate) shared: Arc<Shared>,
    pub(crate) actor: Actor,
    pub(crate) now: Timestamp,
    pub(crate) calendar: Arc<Calendar>,
    /// Since a restore or a recovery, nobody has said that the items are what they seem.
    pub(crate) is_on_hold: bool,
    /// The queues that have been read, which nearly every operation needs.
    pub(super) known_queues: KnownQueues,
    /// These two stay empty outside a [`Tx`].
    pub(super) pending: Pending,
    pub(super) read_ahead: ReadAhead,
}

/// One of the two is set: the connection is lent to a task while that sends writes.
struct Connection {
    idle: Option<PoolConnection<Sqlite>>,
    sending: Option<JoinHandle<(PoolConnection<Sqlite>, sqlx::Result<()>)>>,
}

impl Connection {
    async fn ready(&mut self) -> Result<&mut PoolConnection<Sqlite>> {
        if let Some(sending) = self.sending.take() {
            let (connection, sent) = sending.await.map_err(Error::storage)?;
            self.idle = Some(connection);
            sent?;
        }
        self.idle.as_mut().ok_or_else(|| Error::storage("the connection was lost"))
    }
}

#[derive(Default)]
pub(super) struct KnownQueues {
    pub rows: Vec<QueueRow>,
    /// They include all that are not deleted.
    pub is_complete: bool,
    pub controls: Option<Arc<ControlList>>,
}

impl KnownQueues {
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

impl View {
    pub(super) fn on(
        connection: PoolConnection<Sqlite>,
        shared: Arc<Shared>,
        actor: Actor,
    ) -> Self {
        let now = shared.clock.now();
        let (calendar, is_on_hold, known_queues, pending, read_ahead) = Default::default();
        Self {
            connection: Connection { idle: Some(connection), sending: None },
            shared,
            actor,
            now,
            calendar,
            is_on_hold,
            known_queues,
            pending,
            read_ahead,
        }
    }

    /// The connection, with every write so far applied.
    pub(crate) async fn db(&mut self) -> Result<&mut SqliteConnection> {
        self.read_ahead = Default::default();
        self.db_keeping_read_ahead().await
    }

    /// The same for a statement that changes no item or queue, so what was read ahead still holds.
    pub(super) async fn db_keeping_read_ahead(&mut self) -> Result<&mut SqliteConnection> {
        let connection = self.connection.ready().await?;
        self.pending.send(connection).await?;
        Ok(connection)
    }

    /// Has SQLite work on the writes so far while the caller prepares the next. A failure shows at
    /// the next use of the connection, as that of any pending write does.
    pub(crate) async fn send_meanwhile(&mut self) -> Result<()> {
        let mut script = self.pending.take_script();
        self.connection.ready().await?;
        self.connection.sending = self.connection.idle.take().map(|mut connection| {
            tokio::spawn(async move {
                let sent = script.build().execute(&mut *connection).await.map(drop);
                (connection, sent)
            })
        });
        // The writer has one thread, so the task starts only if it is let to.
        tokio::task::yield_now().await;
        Ok(())
    }

    /// Rolls back whatever state a failure has left.
    pub(super) async fn close(mut self) {
        let _ = self.connection.ready().await;
        if let Some(connection) = self.connection.idle {
            let _ = connection.close().await;
        }
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }
}

/// A write in progress. It can read as a [`View`] does, and sees its own changes.
pub struct Tx {
    pub(super) view: View,
    pub(crate) next_number: i64,
    /// So many postponements, lock timeouts or deadlines are due that they are being applied in steps.
    pub(crate) is_behind: bool,
    /// For whatever destroys data by its age. After a jump of the clock it stays behind for a while.
    pub(crate) believed_now: Timestamp,
    /// There is a list of what a restore undid.
    pub(crate) has_undone: bool,
    /// The digests of the attachments that this commit has added or deleted.
    pub(super) changed_files: HashSet<String>,
}

impl Tx {
    /// The next item id or arrival number.
    pub(crate) fn take_number(&mut self) -> i64 {
        self.next_number += 1;
        self.next_number - 1
    }

    /// For a change that history must not put down to the caller.
    pub(crate) async fn acting_as<T>(
        &mut self,
        actor: Actor,
        work: impl AsyncFnOnce(&mut Tx) -> T,
    ) -> T {
        let caller = std::mem::replace(&mut self.actor, actor);
        let outcome = work(self).await;
        self.actor = caller;
        outcome
    }

    /// Runs a step that is undone, alone, if it is refused. The outer error is the store failing,
    /// after which SQLite may have rolled everything back.
    pub(crate) async fn attempt<T>(
        &mut self,
        step: impl AsyncFnOnce(&mut Tx) -> Result<T>,
    ) -> Result<Result<T>> {
        self.pending.begin_attempt();
        let next_number = self.next_number;
        let outcome = step(self).await;
        match &outcome {
            Ok(_) => self.pending.keep_attempt(),
            Err(error) if error.code == Code::Storage => return Err(error.clone()),
            Err(_) => {
                self.pending.undo_attempt();
                self.next_number = next_number;
                self.known_queues.clear();
                self.read_ahead.forget_lines();
            }
        }
        if self.pending.is_full() {
            self.db_keeping_read_ahead().await?;
        }
        Ok(outcome)
    }
}

impl Deref for Tx {
    type Target = View;

    fn deref(&self) -> &View {
        &self.view
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut View {
        &mut self.view
    }
}
