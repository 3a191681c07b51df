//! Writing to the spare what it lacks, a segment at a time.
//!
//! Pages are read into memory first, so that a slow share keeps no snapshot open. After any error
//! the shipper is dropped, and the next one starts from what the spare really has.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::contents::Contents;
use crate::log::Log;
use crate::mirror::Shared;
use crate::segment::{self, Head, NO_PAGE, Renewal};
use crate::{Error, Millis, Result};

const PAGES_PER_SEGMENT: usize = 8_192;
/// Comparing more in one go would keep the snapshot open for long.
const PAGES_COMPARED: usize = 32_768;
const PAGES_RENEWED: u32 = 2_048;
/// A renewal begins once this many times the database's pages have been written, so it adds a third.
const RENEWAL_FACTOR: u64 = 3;
const LEAST_PAGES_BETWEEN_RENEWALS: u64 = 8_192;
/// Each segment counts as at least this many pages, which bounds the number of files.
const LEAST_SEGMENT_PAGES: u64 = 16;
/// Bounds how long erased data stays in old segments.
const LONGEST_BETWEEN_RENEWALS: Millis = 7 * 86_400_000;
const FILE_TIME_PER_ROUND: Duration = Duration::from_millis(500);
const SEGMENTS_BETWEEN_CACHES: u64 = 256;
/// Looking for files that are no longer named takes at most this share of the time.
const TIDYING_SHARE: u32 = 200;

pub(crate) struct Shipper<'a> {
    shared: &'a Shared,
    contents: Contents,
    /// The pages that may differ from the spare's.
    unchecked: BTreeSet<u32>,
    /// What the spare calls the files that it has, or is owed.
    aliases: HashSet<String>,
    owed_files: VecDeque<String>,
    missed: HashSet<String>,
    last_serial: i64,
    next_tidying: Instant,
}

/// What a round has come to.
pub(crate) struct Round {
    /// The spare is complete up to this time.
    pub complete_until: Option<Millis>,
    pub bytes_owed: u64,
    /// The old segments are no longer needed.
    pub has_renewed: bool,
}

impl<'a> Shipper<'a> {
    /// Also says whether a segment is missing.
    pub fn connect(shared: &'a Shared) -> Result<(Self, bool)> {
        let Shared { folder, term, source, .. } = shared;
        folder.must_be_owned_in(*term).and_then(|()| folder.term())?;
        if let Some(position) = folder.position(*term)?
            && !shared.with_log(|log| Ok(source.has_passed(&log.connection, position)?))?
        {
            return Err(Error::Ahead);
        }
        let numbers = folder.segments(*term)?;
        let contents = Contents::read(folder, *term, &numbers, &source.workshop())?;
        let shipper = Self {
            shared,
            unchecked: (0..contents.hashes.len() as u32).collect(),
            contents,
            aliases: folder.aliases()?,
            owed_files: VecDeque::new(),
            missed: HashSet::new(),
            last_serial: 0,
            next_tidying: Instant::now(),
        };
        Ok((shipper, numbers.windows(2).any(|pair| pair[0] + 1 != pair[1])))
    }

    /// Writes every page again, for a spare that has been found damaged.
    pub fn start_over(&mut self) {
        self.contents = Contents::empty_after(self.contents.number);
    }

    pub fn cache(&self) {
        self.contents.cache(&self.shared.source.workshop());
    }

    pub fn round(&mut self) -> Result<Round> {
        let Shared { folder, term, source, .. } = self.shared;
        folder.must_be_owned_in(*term)?;
        let extras = source.extras()?;
        let (mut head, pages, named) = self.shared.with_log(|log| {
            log.advance()?;
            let named = self.read_names(&log.connection)?;
            self.read_pages(log).map(|(head, pages)| (head, pages, named))
        })?;
        head.is_complete = self.send_files()? && self.unchecked.is_empty();
        head.extras = extras;
        let (at, was) = (head.at, &self.contents);
        let was_renewing = was.renewal.next.is_some() || was.renewal.began != head.renewal.began;
        let has_renewed = was_renewing && head.renewal.next.is_none();
        let bytes_owed = self.unchecked.len() as u64 * u64::from(head.page_size);
        let is_complete = head.is_complete;
        if !head.pages.is_empty() || is_complete && (!was.is_complete || head.extras != was.extras)
        {
            self.send_segment(head, &pages)?;
        }
        if let Some(named) = named.filter(|_| is_complete) {
            for alias in self.aliases.extract_if(|alias| !named.contains(alias)) {
                folder.delete_file(&alias)?;
            }
        }
        Ok(Round { complete_until: is_complete.then_some(at), bytes_owed, has_renewed })
    }

    /// Those that differ from the spare's, and the next of a renewal.
    fn read_pages(&mut self, log: &mut Log) -> Result<(Head, Vec<u8>)> {
        let ((page_count, changed), hashes) = (log.take_changed()?, &mut self.contents.hashes);
        self.unchecked.extend(changed);
        self.unchecked.extend(hashes.len() as u32..page_count);
        self.unchecked.split_off(&page_count);
        hashes.resize(page_count as usize, NO_PAGE);

        let mut renewal = self.contents.renewal;
        let most = (RENEWAL_FACTOR * u64::from(page_count)).max(LEAST_PAGES_BETWEEN_RENEWALS);
        let is_due =
            renewal.written > most || (log.at - renewal.began).abs() > LONGEST_BETWEEN_RENEWALS;
        if is_due && renewal.next.is_none() {
            renewal = Renewal { began: log.at, written: 0, next: Some(0) };
        }
        let renewed = renewal.next.map_or(0..0, |next| next..page_count.min(next + PAGES_RENEWED));
        renewal.next = renewal.next.and(Some(renewed.end)).filter(|next| *next < page_count);

        let (mut pages, mut bytes) = (Vec::new(), Vec::new());
        let mut page = vec![0; log.page_size as usize];
        let mut take = |place: u32, is_renewed: bool| {
            log.read_page(place, &mut page).map(|()| {
                let hash = segment::hash(&page);
                if std::mem::replace(&mut hashes[place as usize], hash) != hash || is_renewed {
                    pages.push((place, hash));
                    bytes.extend_from_slice(&page);
                }
                pages.len()
            })
        };
        for place in renewed {
            take(place, true)?;
        }
        for _ in 0..PAGES_COMPARED {
            let Some(place) = self.unchecked.pop_first() else { break };
            if take(place, false)? >= PAGES_PER_SEGMENT {
                break;
            }
        }
        renewal.written += LEAST_SEGMENT_PAGES.max(pages.len() as u64);
        let head = Head {
            number: self.contents.number + 1,
            at: log.at,
            position: self.shared.source.position(&log.connection)?,
            is_complete: false,
            page_size: log.page_size,
            page_count,
            digest: 0,
            renewal,
            pages,
            extras: Default::default(),
        };
        Ok((head, bytes))
    }

    fn send_segment(&mut self, mut head: Head, pages: &[u8]) -> Result<()> {
        head.digest = segment::digest(&self.contents.hashes);
        self.shared.folder.add_segment(self.shared.term, &head, pages)?;
        self.contents = Contents::after(head, std::mem::take(&mut self.contents.hashes));
        if self.contents.number.is_multiple_of(SEGMENTS_BETWEEN_CACHES) {
            self.cache();
        }
        Ok(())
    }

    /// Notes the new files as owed. Now and then it reads all names, and gives their aliases.
    fn read_names(&mut self, database: &Connection) -> Result<Option<HashSet<String>>> {
        let started = Instant::now();
        let is_tidying = self.unchecked.is_empty() && started >= self.next_tidying;
        let mut select = database.prepare(self.shared.source.files_query())?;
        let mut rows = select.query([if is_tidying { 0 } else { self.last_serial }])?;
        let mut named = HashSet::new();
        while let Some(row) = rows.next()? {
            let name: String = row.get(1)?;
            let alias = self.shared.folder.alias(&name);
            self.last_serial = self.last_serial.max(row.get(0)?);
            if self.aliases.insert(alias.clone()) {
                self.owed_files.push_back(name);
            }
            named.insert(alias);
        }
        if is_tidying {
            self.next_tidying = started + started.elapsed() * TIDYING_SHARE;
        }
        Ok(is_tidying.then_some(named))
    }

    /// False unless the spare now has every file that the snapshot names.
    fn send_files(&mut self) -> Result<bool> {
        let (Shared { folder, source, .. }, started) = (self.shared, Instant::now());
        let mut has_all = true;
        while started.elapsed() < FILE_TIME_PER_ROUND
            && let Some(name) = self.owed_files.pop_front()
        {
            let alias = folder.alias(&name);
            match std::fs::read(source.file(&name)) {
                // Deleted since the snapshot, so only a later one is whole. A file that is lost here
                // too is missed again and again, and must not hold up the rest.
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    self.aliases.remove(&alias);
                    has_all &= !self.missed.insert(alias);
                }
                content => folder.add_file(&alias, &content?)?,
            }
        }
        Ok(has_all && self.owed_files.is_empty())
    }
}
