//! What the spare has: the hash of each page, as its segments give them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::folder::unless_damaged;
use crate::segment::{self, Head, NO_PAGE, Renewal};
use crate::{Extras, Folder, Result};

const CACHE: &str = "pages.cache";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    /// Of the newest segment, or 0.
    pub number: u64,
    pub hashes: Vec<u64>,
    pub is_complete: bool,
    pub renewal: Renewal,
    pub extras: Extras,
}

impl Contents {
    /// From the heads of the segments, as far back as the local cache or the oldest page. If they do
    /// not add up, the spare counts as empty.
    pub fn read(folder: &Folder, term: u64, numbers: &[u64], workshop: &Path) -> Result<Self> {
        let head = |number| unless_damaged(folder.segment(term, number).map(|it| it.head));
        let number = numbers.last().copied().unwrap_or(0);
        let Some(newest) = head(number)? else { return Ok(Self::empty_after(number)) };
        let cache = std::fs::read(workshop.join(CACHE)).unwrap_or_default();
        let cache: Self = postcard::from_bytes(&cache).unwrap_or_default();
        let mut hashes = vec![NO_PAGE; newest.page_count as usize];
        let mut unknown = hashes.len();
        for &older in numbers.iter().rev() {
            if older == cache.number {
                let mut whole = hashes.clone();
                fill(&mut whole, (0..).zip(cache.hashes.iter().copied()));
                if segment::digest(&whole) == newest.digest {
                    return Ok(Self::after(newest, whole));
                }
            }
            unknown -= fill(&mut hashes, head(older)?.into_iter().flat_map(|it| it.pages));
            if unknown == 0 {
                break;
            }
        }
        Ok(match segment::digest(&hashes) == newest.digest {
            true => Self::after(newest, hashes),
            false => Self::empty_after(number),
        })
    }

    /// Copying all of it afresh is a renewal too.
    pub fn empty_after(number: u64) -> Self {
        let renewal = Renewal { began: crate::now(), ..Renewal::default() };
        Self { number, renewal, ..Self::default() }
    }

    pub fn after(head: Head, hashes: Vec<u64>) -> Self {
        let Head { number, is_complete, renewal, extras, .. } = head;
        Self { number, hashes, is_complete, renewal, extras }
    }

    /// It only saves reading many heads at the next start, so a failure or a torn file does no harm.
    pub fn cache(&self, workshop: &Path) {
        let bare = Self { number: self.number, hashes: self.hashes.clone(), ..Self::default() };
        let _ = postcard::to_stdvec(&bare).map(|bytes| std::fs::write(workshop.join(CACHE), bytes));
    }
}

/// Gives how many unknown hashes it has filled in.
fn fill(hashes: &mut [u64], pages: impl Iterator<Item = (u32, u64)>) -> usize {
    let mut filled = 0;
    for (place, hash) in pages {
        if let Some(unknown) = hashes.get_mut(place as usize).filter(|it| **it == NO_PAGE) {
            (*unknown, filled) = (hash, filled + 1);
        }
    }
    filled
}
