//! Following the write-ahead log: which pages have changed, whichever process changed them, and
//! what each held at one commit.
//!
//! SQLite keeps every frame that is newer than an open snapshot, and moves none of those into the
//! database's file. So one snapshot is always open here. It is closed only when the next has begun and
//! the frames up to then have been read.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::{Millis, Result, Source};

/// These five are from SQLite's "Database File Format".
const LOG_HEADER_BYTES: u64 = 32;
const FRAME_HEADER_BYTES: u64 = 24;
const SALT_OFFSET: u64 = 16;
const PAGE_COUNT_OFFSET: usize = 28;
/// The page here is never used, and Windows may refuse to read it.
const LOCK_BYTE_OFFSET: u64 = 1 << 30;

const FRAMES_BETWEEN_RESTARTS: u64 = 3_000;
/// For another process's write. The log can be restarted later too.
const LOCK_PATIENCE: Duration = Duration::from_millis(20);
const READ_PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Log {
    source: Arc<dyn Source>,
    /// The first has the open snapshot.
    readers: [Connection; 2],
    /// Outside any transaction, as a checkpoint must be.
    pub connection: Connection,
    database: Arc<File>,
    file: File,
    pub page_size: u32,
    /// Differs each time that the log starts again from its first frame.
    salt: Option<[u8; 8]>,
    frames_read: u64,
    frames_since_restart: u64,
    /// The latest frame of each page, by the page's place. Places count from 0.
    frames: HashMap<u32, u64>,
    /// The pages that have changed since they were last taken. None if any may have.
    changed: Option<BTreeSet<u32>>,
    /// Every commit before this time has been read.
    pub at: Millis,
    /// When the first of the changes was noticed.
    pub changed_since: Option<Millis>,
}

impl Log {
    /// No page can be read before it has advanced.
    pub fn open(source: Arc<dyn Source>) -> Result<Self> {
        let connect = || -> Result<Connection> {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(source.database(), flags)?;
            connection.busy_timeout(READ_PATIENCE)?;
            // A checkpoint from here must be as safe as the writer's own.
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
            Ok(connection)
        };
        let (readers, connection, at) = ([connect()?, connect()?], connect()?, crate::now());
        begin_snapshot(&readers[0])?;
        let mut path = source.database().into_os_string();
        path.push("-wal");
        Ok(Self {
            page_size: connection.query_row("PRAGMA page_size", (), |row| row.get(0))?,
            database: open_database(&source.database())?,
            file: File::open(path)?,
            source,
            readers,
            connection,
            salt: None,
            frames_read: 0,
            frames_since_restart: 0,
            frames: HashMap::new(),
            changed: None,
            at,
            changed_since: Some(at),
        })
    }

    /// Up to the latest commit. After an error, the log must be opened anew.
    pub fn advance(&mut self) -> Result<()> {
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
        self.read_frames()?;
        self.frames_since_restart = 0;
        self.readers[0].execute_batch("ROLLBACK")?;
        // It fails on a full disk, where the writer has the same trouble and says so.
        let _ = self.connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", (), |_| Ok(()));
        begin_snapshot(&self.readers[0])?;
        Ok(self.readers[1].execute_batch("ROLLBACK")?)
    }

    fn read_frames(&mut self) -> Result<()> {
        self.at = crate::now();
        // Only SQLite knows which frames are committed. The salts show that its count is of this log.
        let (salt, committed) = loop {
            let (salt, count) = (self.read_salt()?, "PRAGMA wal_checkpoint(NOOP)");
            let committed: u32 = self.connection.query_row(count, (), |row| row.get(1))?;
            if salt == self.read_salt()? {
                break (salt, u64::from(committed));
            }
        };
        if std::mem::replace(&mut self.salt, salt) != salt || committed < self.frames_read {
            self.frames_read = 0;
            self.frames.clear();
        }
        for frame in self.frames_read..committed {
            let mut number = [0; 4];
            read_at(&self.file, self.offset_of(frame), &mut number)?;
            let place = u32::from_be_bytes(number).wrapping_sub(1);
            self.frames.insert(place, frame);
            self.changed.as_mut().map(|changed| changed.insert(place));
            self.changed_since.get_or_insert(self.at);
            self.frames_since_restart += 1;
        }
        self.frames_read = committed;
        Ok(())
    }

    fn offset_of(&self, frame: u64) -> u64 {
        LOG_HEADER_BYTES + frame * (FRAME_HEADER_BYTES + u64::from(self.page_size))
    }

    fn read_salt(&self) -> io::Result<Option<[u8; 8]>> {
        let mut salt = [0; 8];
        match read_at(&self.file, SALT_OFFSET, &mut salt) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            read => read.map(|()| Some(salt)),
        }
    }

    /// The number of pages, and those that may have changed since the last taking.
    pub fn take_changed(&mut self) -> Result<(u32, BTreeSet<u32>)> {
        let mut first = vec![0; self.page_size as usize];
        self.read_page(0, &mut first)?;
        let count = u32::from_be_bytes(std::array::from_fn(|at| first[PAGE_COUNT_OFFSET + at]));
        self.changed_since = None;
        Ok((count, self.changed.replace(BTreeSet::new()).unwrap_or_else(|| (0..count).collect())))
    }

    /// As it was at the last commit that has been read.
    pub fn read_page(&self, place: u32, page: &mut [u8]) -> io::Result<()> {
        if let Some(&frame) = self.frames.get(&place) {
            let read = read_at(&self.file, self.offset_of(frame) + FRAME_HEADER_BYTES, page);
            // A log that has started again meanwhile had all its pages in the database.
            if self.read_salt()? == self.salt {
                return read;
            }
        }
        match u64::from(place) * u64::from(self.page_size) {
            LOCK_BYTE_OFFSET => page.fill(0),
            offset => match read_at(&self.database, offset, page) {
                // It was freed before it was ever written.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => page.fill(0),
                read => read?,
            },
        }
        Ok(())
    }
}

fn begin_snapshot(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("BEGIN; PRAGMA schema_version")
}

fn read_at(mut file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(into)
}

/// Closing any handle of a file drops all of the process's locks on it, SQLite's too. So the handle
/// of each database is kept for good.
#[cfg(unix)]
fn open_database(path: &Path) -> io::Result<Arc<File>> {
    use std::os::unix::fs::MetadataExt;
    static KEPT: std::sync::Mutex<Vec<Arc<File>>> = std::sync::Mutex::new(Vec::new());
    let id = |found: std::fs::Metadata| (found.dev(), found.ino());
    let (mut kept, wanted) = (crate::locked(&KEPT), id(path.metadata()?));
    if let Some(file) = kept.iter().find(|file| file.metadata().is_ok_and(|it| id(it) == wanted)) {
        return Ok(file.clone());
    }
    Ok(kept.push_mut(Arc::new(File::open(path)?)).clone())
}

#[cfg(not(unix))]
fn open_database(path: &Path) -> io::Result<Arc<File>> {
    File::open(path).map(Arc::new)
}
