//! Making the database again from its segments.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use rusqlite::Connection;

use crate::folder::unless_damaged;
use crate::segment::{self, Head, NO_PAGE};
use crate::{Error, Extras, Folder, Millis, Position, Result};

pub struct Rebuilt {
    /// The database is exactly as it was at this moment.
    pub complete_until: Millis,
    /// The spare has later changes, which damage keeps it from giving.
    pub has_fallen_back: bool,
    pub extras: Extras,
    pub position: Position,
    pub(crate) term: u64,
    /// The oldest segment that it took a page from.
    pub(crate) oldest: u64,
    /// Also if that cost nothing.
    pub(crate) has_met_damage: bool,
}

/// Writes the latest state that the spare can give whole, and that SQLite finds sound. Damage to the
/// database's own disk is copied like any change, so it may have to look for the last state before that.
pub fn rebuild(folder: &Folder, database: &Path) -> Result<Rebuilt> {
    let up_to = |last| latest(folder, database, last, &|| true);
    let newest = up_to(None)?;
    let Some(fault) = fault_in(database)? else { return Ok(newest) };
    let mut places = Vec::new();
    for term in folder.terms()? {
        places.extend(folder.segments(term)?.into_iter().map(|number| (term, number)));
    }
    let (mut low, mut high, mut sound) = (0, places.len(), None);
    while low < high {
        let middle = low.midpoint(high);
        match up_to(Some(places[middle])) {
            Ok(_) if fault_in(database)?.is_some() => high = middle,
            Ok(_) => (low, sound) = (middle + 1, Some(places[middle])),
            Err(Error::Damaged(_)) => low = middle + 1,
            Err(error) => return Err(error),
        }
    }
    let sound = sound.ok_or(Error::Damaged(fault))?;
    Ok(Rebuilt { has_fallen_back: true, ..up_to(Some(sound))? })
}

pub(crate) fn fault_in(database: &Path) -> Result<Option<String>> {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    let check = |it: Connection| it.query_row("PRAGMA quick_check(1)", (), |row| row.get(0));
    let verdict: String = match Connection::open(database).and_then(check) {
        Err(it) if matches!(it.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)) => {
            it.to_string()
        }
        verdict => verdict?,
    };
    let fault = format!("the data in it is damaged ({})", verdict.replace('\n', " "));
    Ok((verdict != "ok").then_some(fault))
}

/// The latest whole state, up to the segment `last` of a term. `goes_on` is asked before each segment.
pub(crate) fn latest(
    folder: &Folder,
    database: &Path,
    last: Option<(u64, u64)>,
    goes_on: &dyn Fn() -> bool,
) -> Result<Rebuilt> {
    let (newest_term, mut has_fallen_back) = (folder.term()?, false);
    for term in folder.terms()?.into_iter().rev() {
        let mut numbers = folder.segments(term)?;
        numbers.retain(|number| last.is_none_or(|last| (term, *number) <= last));
        while let Some(&number) = numbers.last() {
            let mut tried = Attempt { folder, term, goes_on, damaged: None };
            let rebuilt = tried.up_to(&numbers, database)?;
            if let Some(rebuilt) = rebuilt {
                // A share that has gone away meanwhile looks like missing segments.
                folder.must_be_owned_in(newest_term)?;
                let has_met_damage = has_fallen_back || tried.damaged.is_some();
                return Ok(Rebuilt { has_fallen_back, has_met_damage, ..rebuilt });
            }
            has_fallen_back |= tried.damaged.is_some();
            numbers.retain(|older| *older < tried.damaged.unwrap_or(number));
        }
    }
    folder.must_be_owned_in(newest_term)?;
    Err(Error::Damaged(match has_fallen_back {
        true => "too many of its files are missing or damaged".into(),
        false => "its first copy was never finished".into(),
    }))
}

struct Attempt<'a> {
    folder: &'a Folder,
    term: u64,
    goes_on: &'a dyn Fn() -> bool,
    /// The newest segment that was missing or could not be read.
    damaged: Option<u64>,
}

impl Attempt<'_> {
    /// None unless the last of these segments is complete and can be had. It goes from new to old, so
    /// each page is written once, and a damaged segment matters only if one of its pages is still needed.
    fn up_to(&mut self, numbers: &[u64], database: &Path) -> Result<Option<Rebuilt>> {
        let (&newest, term) = (numbers.last().unwrap_or(&0), self.term);
        let Some(head) = self.noting_damage(newest, self.folder.segment(term, newest))? else {
            return Ok(None);
        };
        let Head { is_complete: true, at, page_size, page_count, digest, extras, position, .. } =
            head.head
        else {
            return Ok(None);
        };
        let mut file = File::create(database)?;
        file.set_len(u64::from(page_count) * u64::from(page_size))?;
        let (mut hashes, mut oldest) = (vec![NO_PAGE; page_count as usize], newest);
        let mut lacking = hashes.len();
        while lacking > 0 && oldest >= numbers[0] {
            if !(self.goes_on)() {
                return Err(std::io::Error::from(std::io::ErrorKind::Interrupted).into());
            }
            let pages = self.needed_pages(oldest, &hashes);
            let (places, bytes) = self.noting_damage(oldest, pages)?.unwrap_or_default();
            for (place, page) in places.into_iter().zip(bytes.chunks(page_size as usize)) {
                if let Some(hash) = hashes.get_mut(place as usize).filter(|it| **it == NO_PAGE) {
                    file.seek(SeekFrom::Start(u64::from(place) * u64::from(page_size)))?;
                    file.write_all(page)?;
                    (*hash, lacking) = (segment::hash(page), lacking - 1);
                }
            }
            oldest -= 1;
        }
        if segment::digest(&hashes) != digest {
            // With no other sign, it is the oldest segments that have gone.
            self.damaged.get_or_insert(numbers[0]);
            return Ok(None);
        }
        let (has_fallen_back, has_met_damage, oldest) = (false, false, oldest + 1);
        Ok(Some(Rebuilt {
            complete_until: at,
            position,
            has_fallen_back,
            extras,
            term,
            oldest,
            has_met_damage,
        }))
    }

    /// The places of a segment's pages and their bytes, or nothing if newer ones replace them all.
    fn needed_pages(&self, number: u64, hashes: &[u64]) -> Result<(Vec<u32>, Vec<u8>)> {
        let mut opened = self.folder.segment(self.term, number)?;
        let places = Vec::from_iter(opened.head.pages.iter().map(|(place, _)| *place));
        match places.iter().any(|place| hashes.get(*place as usize) == Some(&NO_PAGE)) {
            true => Ok((places, opened.pages()?)),
            false => Ok(Default::default()),
        }
    }

    fn noting_damage<T>(&mut self, number: u64, read: Result<T>) -> Result<Option<T>> {
        let read = unless_damaged(read)?;
        self.damaged = self.damaged.or(read.is_none().then_some(number));
        Ok(read)
    }
}
