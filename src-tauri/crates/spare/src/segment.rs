//! One file of the spare: a head, and then pages, compressed together.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::{Extras, Key, Millis, Position, Result};

/// The first byte. A change to [`Head`] needs a new one, and must go on reading this.
const FORMAT: u8 = 1;

/// Stands for a page that the spare does not have.
pub(crate) const NO_PAGE: u64 = 0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Head {
    pub number: u64,
    /// When its pages were read.
    pub at: Millis,
    pub position: Position,
    pub is_complete: bool,
    pub page_size: u32,
    pub page_count: u32,
    /// Of all pages, as this segment and those before it give them.
    pub digest: u64,
    pub renewal: Renewal,
    /// The place, counted from 0, and the hash of each page that follows.
    pub pages: Vec<(u32, u64)>,
    pub extras: Extras,
}

/// Now and then every page is written again, a few with each segment, so that old segments can go.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Renewal {
    pub began: Millis,
    /// The pages that have been written since.
    pub written: u64,
    /// The first page that is still to be renewed, while it is under way.
    pub next: Option<u32>,
}

pub(crate) fn hash(page: &[u8]) -> u64 {
    xxh3_64(page).max(NO_PAGE + 1)
}

pub(crate) fn digest(hashes: &[u64]) -> u64 {
    let mut digest = Xxh3::new();
    hashes.iter().for_each(|hash| digest.update(&hash.to_le_bytes()));
    digest.digest()
}

pub(crate) fn write(key: &Key, head: &Head, pages: &[u8], into: impl Write) -> io::Result<()> {
    let head = postcard::to_stdvec(head).map_err(io::Error::other)?;
    let (length, pages) = ((head.len() as u32).to_le_bytes(), lz4_flex::block::compress(pages));
    key.encrypt(&[&[FORMAT], &length, &head, &pages], into)
}

/// A segment whose head has been read.
pub(crate) struct Opened {
    pub head: Head,
    rest: Box<dyn Read>,
}

impl Opened {
    pub fn read(key: &Key, number: u64, file: impl Read + 'static) -> Result<Self> {
        let (mut rest, mut start) = (key.decrypt(file)?, [0; 5]);
        rest.read_exact(&mut start)?;
        let [FORMAT, length @ ..] = start else {
            return Err(io::Error::other("a newer version of the program wrote it").into());
        };
        let mut head = vec![0; u32::from_le_bytes(length) as usize];
        rest.read_exact(&mut head)?;
        let head: Head = postcard::from_bytes(&head).map_err(invalid)?;
        if head.number != number {
            return Err(invalid("it has another segment's name").into());
        }
        Ok(Self { head, rest: Box::new(rest) })
    }

    pub fn pages(&mut self) -> io::Result<Vec<u8>> {
        let mut packed = Vec::new();
        self.rest.read_to_end(&mut packed)?;
        let bytes = self.head.pages.len() * self.head.page_size as usize;
        lz4_flex::block::decompress(&packed, bytes).map_err(invalid)
    }
}

fn invalid(why: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why.to_string())
}
