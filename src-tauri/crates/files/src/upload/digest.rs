//! Knowing rows again. Only their values count, each under its heading: saving a file again may
//! change its spaces, its zeros, the spelling of its dates and the order of its columns.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use worktray_engine::{ROWS_SAMPLED, fold};

use super::classify::Line;
use super::columns::Column;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[derive(Clone, Copy)]
pub(super) struct RowDigest {
    values: u128,
    /// Of the order of its dates' parts.
    spelling: u128,
}

#[derive(Default)]
pub(super) struct Digests {
    /// The sum of the rows' digests, so that their order does not count.
    pub rows: u128,
    /// Also of their lines, and of the order of columns and of dates' parts, as resuming needs.
    pub lines: u128,
    /// The least digests, each with its line. Files that share rows share these.
    pub sample: BTreeMap<i64, u32>,
    /// No greater digest gets into the sample.
    bound: i64,
    /// The places of the columns in the order of their headings, each with a mark for its heading.
    order: Vec<(usize, [u8; 3])>,
    bytes: Vec<u8>,
}

fn digest_of(bytes: &[u8]) -> u128 {
    let mut start = [0; 16];
    start.copy_from_slice(&Sha256::digest(bytes)[..16]);
    u128::from_le_bytes(start)
}

/// The three numbers of a text that is shaped like a date, without the century, and what follows
/// them. It is asked of most cells of a file, so it takes no pattern and no calendar.
pub(super) fn date_parts(text: &str) -> Option<([u8; 3], &str)> {
    text.as_bytes().first().filter(|byte| byte.is_ascii_digit())?;
    let (mut parts, mut rest) = ([0; 3], text);
    for (place, part) in parts.iter_mut().enumerate() {
        if place > 0 {
            let [b'-' | b'/' | b'.' | b' ', ..] = rest.as_bytes() else { return None };
            rest = &rest[1..];
        }
        let (value, length) = match *rest.as_bytes() {
            [b'1', b'9', tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..]
            | [b'2', b'0', tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => {
                ((tens - b'0') * 10 + (ones - b'0'), 4)
            }
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => ((tens - b'0') * 10 + (ones - b'0'), 2),
            [ones @ b'0'..=b'9', ..] => (ones - b'0', 1),
            _ if place == 1 => {
                let start = rest.get(..3)?;
                let month = MONTHS.iter().position(|name| name.eq_ignore_ascii_case(start))?;
                (month as u8 + 1, rest.bytes().take_while(u8::is_ascii_alphabetic).count())
            }
            _ => return None,
        };
        (*part, rest) = (value, &rest[length..]);
    }
    let time = if rest.is_empty() { rest } else { rest.strip_prefix(['T', ' '])? };
    Some((parts, time))
}

impl Digests {
    pub fn new(columns: &[Column]) -> Self {
        let headings: Vec<_> = columns.iter().map(|column| fold(column.heading.trim())).collect();
        let mut places: Vec<_> = (0..columns.len()).collect();
        places.sort_by_key(|place| &headings[*place]);
        let marked = places.into_iter().map(|place| {
            let [first, second, ..] = digest_of(headings[place].as_bytes()).to_le_bytes();
            (place, [0xFF, first, second])
        });
        let named = headings.iter().filter(|heading| !heading.is_empty());
        let lines = digest_of(named.cloned().collect::<Vec<_>>().join("\n").as_bytes());
        Self { order: marked.collect(), lines, bound: i64::MAX, ..Self::default() }
    }

    pub fn of(&mut self, columns: &[Column], Line { row, amounts }: &Line) -> RowDigest {
        self.bytes.clear();
        let mut spelling = 0_u128;
        for (place, mark) in &self.order {
            let text = columns[*place].cell_in(row).text().trim();
            if let Some(amount) = amounts[*place][0].or(amounts[*place][1]) {
                self.bytes.extend_from_slice(&amount.to_bytes());
            } else if let Some((mut parts, time)) = date_parts(text) {
                spelling =
                    spelling.rotate_left(16) ^ u128::from(parts[0]) << 8 ^ u128::from(parts[1]);
                parts.sort_unstable();
                self.bytes.extend_from_slice(&parts);
                if !time.is_empty() {
                    let time = time.trim_end_matches(":00").trim_start_matches('0');
                    self.bytes.extend_from_slice(time.as_bytes());
                }
            } else if text.is_empty() {
                continue;
            } else {
                self.bytes.extend_from_slice(text.as_bytes());
            }
            self.bytes.extend_from_slice(mark);
        }
        RowDigest { values: digest_of(&self.bytes), spelling }
    }

    pub fn add(&mut self, RowDigest { values, spelling }: RowDigest, line: u32) {
        self.rows = self.rows.wrapping_add(values);
        let placed = (values ^ spelling).wrapping_mul(u128::from(line) * 2 + 1);
        self.lines = self.lines.wrapping_add(placed);
        let short = (values >> 80) as i64;
        if short < self.bound {
            self.sample.entry(short).or_insert(line);
            if self.sample.len() > ROWS_SAMPLED {
                self.bound = self.sample.pop_last().map_or(self.bound, |(digest, _)| digest);
            }
        }
    }
}
