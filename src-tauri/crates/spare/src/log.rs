//! Learning from the write-ahead log which pages have changed, whichever process changed them.
//!
//! SQLite keeps every frame that is newer than an open snapshot. So there is always one open here,
//! and it is closed only when the next has begun and the frames between the two have been read.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::{Millis, Result, Source};

/// See "The Write-Ahead Log" in SQLite's description of its file format.
const LOG_HEADER_BYTES: u64 = 32;
const FRAME_HEADER_BYTES: u64 = 24;
const SALT_OFFSET: u64 = 16;

const FRAMES_BETWEEN_RESTARTS: u64 = 3_000;
/// For another process's write. The log can be restarted later too.
const LOCK_PATIENCE: Duration = Duration::from_millis(20);
const READ_PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Log {
    source: Arc<dyn Source>,
    /// The first has the open snapshot.
    readers: [Connection; 2],
    /// Outside any transaction, as a checkpoint must be.
    control: Connection,
    /// Never the database's own file: closing that would drop this process's locks.
    file: File,
    pub page_size: u32,
    /// Differs each time that the log starts again from its first frame.
    salt: Option<[u8; 8]>,
    frames_read: u64,
    frames_since_restart: u64,
    /// The places of the pages that have changed since they were last taken.
    changed: BTreeSet<u32>,
    /// Those of them whose last change may be newer than the snapshot.
    newest: Vec<u32>,
    /// Nothing is known of what changed before it was opened.
    is_new: bool,
    /// When the snapshot began.
    pub at: Millis,
    /// When the first of the changes was noticed.
    pub changed_since: Option<Millis>,
}

impl Log {
    pub fn open(source: Arc<dyn Source>) -> Result<Self> {
        let connect = || -> Result<Connection> {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(source.database(), flags)?;
            connection.busy_timeout(READ_PATIENCE)?;
            // A checkpoint from here must be as safe as the writer's own.
            connection.execute_batch(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = 64",
            )?;
            Ok(connection)
        };
        let (readers, control, at) = ([connect()?, connect()?], connect()?, crate::now());
        begin_snapshot(&readers[0])?;
        let mut path = source.database().into_os_string();
        path.push("-wal");
        Ok(Self {
            page_size: control.query_row("PRAGMA page_size", (), |row| row.get(0))?,
            file: File::open(path)?,
            source,
            readers,
            control,
            salt: None,
            frames_read: 0,
            frames_since_restart: 0,
            changed: BTreeSet::new(),
            newest: Vec::new(),
            is_new: true,
            at,
            changed_since: Some(at),
        })
    }

    /// Moves the snapshot up to now. After an error, the log must be opened anew.
    pub fn advance(&mut self) -> Result<()> {
        self.at = crate::now();
        begin_snapshot(&self.readers[1])?;
        self.read_frames()?;
        self.readers[0].execute_batch("ROLLBACK")?;
        self.readers.swap(0, 1);
        Ok(())
    }

    /// The log starts again only once all of it is in the database and no snapshot needs it, which
    /// never comes about by itself under a steady writer.
    pub fn restart_if_long(&mut self) -> Result<()> {
        if self.frames_since_restart < FRAMES_BETWEEN_RESTARTS {
            return Ok(());
        }
        let _paused = self.source.pause_writes();
        self.readers[1].busy_timeout(LOCK_PATIENCE)?;
        let is_locked = self.readers[1].execute_batch("BEGIN IMMEDIATE").is_ok();
        self.readers[1].busy_timeout(READ_PATIENCE)?;
        if !is_locked {
            return Ok(());
        }
        self.at = crate::now();
        self.read_frames()?;
        self.frames_since_restart = 0;
        self.readers[0].execute_batch("ROLLBACK")?;
        // It fails on a full disk, where the writer has the same trouble and says so.
        let _ = self.control.query_row("PRAGMA wal_checkpoint(PASSIVE)", (), |_| Ok(()));
        begin_snapshot(&self.readers[0])?;
        Ok(self.readers[1].execute_batch("ROLLBACK")?)
    }

    fn read_frames(&mut self) -> Result<()> {
        // Only SQLite knows which frames are committed. The salts show that its count is of this log.
        let (salt, committed) = loop {
            let salt = self.read_salt()?;
            let mut count = self.control.prepare_cached("PRAGMA wal_checkpoint(NOOP)")?;
            let committed: u32 = count.query_row((), |row| row.get(1))?;
            drop(count);
            if salt == self.read_salt()? {
                break (salt, u64::from(committed));
            }
        };
        let is_restarted = std::mem::replace(&mut self.salt, salt) != salt;
        let first = if is_restarted { 0 } else { self.frames_read.min(committed) };
        self.newest.clear();
        for frame in first..committed {
            let offset = frame * (FRAME_HEADER_BYTES + u64::from(self.page_size));
            self.newest.push(u32::from_be_bytes(self.bytes_at(LOG_HEADER_BYTES + offset)?) - 1);
        }
        self.frames_read = committed;
        self.frames_since_restart += committed - first;
        if !self.newest.is_empty() {
            self.changed.extend(&self.newest);
            self.changed_since.get_or_insert(self.at);
        }
        Ok(())
    }

    fn read_salt(&self) -> Result<Option<[u8; 8]>> {
        match self.bytes_at(SALT_OFFSET) {
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Ok(None),
            salt => Ok(Some(salt?)),
        }
    }

    fn bytes_at<const N: usize>(&self, offset: u64) -> std::io::Result<[u8; N]> {
        let (mut file, mut bytes) = (&self.file, [0; N]);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }

    /// The pages that may differ between this snapshot and the one at the last taking.
    pub fn take_changed(&mut self) -> Result<BTreeSet<u32>> {
        let mut changed = std::mem::take(&mut self.changed);
        if std::mem::take(&mut self.is_new) {
            changed.extend(0..self.page_count()?);
        }
        self.changed.extend(&self.newest);
        self.changed_since = (!self.changed.is_empty()).then_some(self.at);
        Ok(changed)
    }

    pub fn snapshot(&self) -> &Connection {
        &self.readers[0]
    }

    pub fn page_count(&self) -> Result<u32> {
        Ok(self.snapshot().query_row("PRAGMA page_count", (), |row| row.get(0))?)
    }

    pub fn with_page<T>(&self, place: u32, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let sql = "SELECT data FROM sqlite_dbpage WHERE pgno = ?";
        let mut select = self.snapshot().prepare_cached(sql)?;
        Ok(select.query_row([place + 1], |row| Ok(read(row.get_ref(0)?.as_blob()?)))?)
    }
}

fn begin_snapshot(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("BEGIN; PRAGMA schema_version")
}
