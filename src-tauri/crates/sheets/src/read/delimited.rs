//! CSV and its relatives.

use std::io::Read;

use super::budget::{MAX_ROW_BYTES, too_long};
use super::decode::LineCounter;
use super::record::{Quoting, Record, is_line_end};
use super::{Separator, Visit, one_field};
use crate::{Error, Result};

/// With which programs of the DOS era end a file.
const END_OF_FILE_MARK: &str = "\x1A";
/// It starts a later line where two files were joined.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const CHUNK_BYTES: usize = 1 << 16;

pub(super) fn declared(start: &[u8]) -> Option<Separator> {
    let line = start.split(is_line_end).next()?.to_ascii_lowercase();
    let named = line.strip_prefix(b"\"").unwrap_or(&line).strip_prefix(b"sep=")?;
    Separator::ALL.into_iter().find(|separator| named.first() == Some(&separator.byte()))
}

pub(super) fn read(mut source: impl Read, chosen: Separator, visit: Visit) -> Result<()> {
    let separator = chosen.byte();
    let (mut buffer, mut taken, mut is_last) = (Vec::new(), 0, false);
    let (mut record, mut lines) = (Record::default(), LineCounter::default());
    let (mut line_above, mut fields_above, mut spacing) = (0, 0, Spacing::default());
    loop {
        let gap = buffer[taken..].iter().take_while(|byte| is_line_end(byte)).count();
        lines.pass(&buffer[taken..taken + gap]);
        taken += gap;
        let (line, rest) = (lines.line(), &buffer[taken..]);
        if rest.starts_with(BYTE_ORDER_MARK) {
            taken += BYTE_ORDER_MARK.len();
            continue;
        }
        record.find(rest, separator, line)?;
        if record.may_go_on && !is_last && rest.len() <= MAX_ROW_BYTES {
            buffer.drain(..std::mem::take(&mut taken));
            is_last = !read_more(&mut source, &mut buffer)?;
            continue;
        }
        if rest.is_empty() {
            return Ok(());
        }
        let raw = &rest[..record.length];
        let later_lines = || raw.trim_ascii_end().splitn(2, is_line_end).nth(1);
        let may_hold_rows = match record.quoting {
            Quoting::Sound => false,
            Quoting::Stray => later_lines().is_some(),
            Quoting::Unclosed => {
                later_lines().is_some_and(|later| fields_above <= 1 || later.contains(&separator))
            }
        };
        if may_hold_rows {
            return Err(Error::Unusable(format!(
                "a quote that opens on line {line} is not closed where its value ends"
            )));
        }
        if raw.len() > MAX_ROW_BYTES {
            return Err(too_long(line));
        }
        lines.pass(raw);
        taken += raw.len();
        let text = str::from_utf8(raw).map_err(Error::damaged)?;
        if line == 1 && declared(raw).is_some() || text == END_OF_FILE_MARK {
            continue;
        }

        let mut row = record.row(text, separator, line, spacing.is_dropped(&record, text))?;
        let mut width = record.width();
        // Saving lines of CSV from column A, Excel quotes only those that have quotes in them.
        if width == 1
            && record.quoting == Quoting::Sound
            && row.cells[0].text().split(char::from(separator)).any(|part| part.starts_with('"'))
            && let Some(cells) = one_field::fields_in(&row, chosen)
            && fields_above > 1
            && cells.len() == fields_above
        {
            (row.cells, width) = (cells, fields_above);
        }
        // Many whole files lack the last line end, so that alone says nothing.
        row.cut_short |= raw.len() == rest.len() && line == line_above + 1 && width < fields_above;
        (line_above, fields_above) = (lines.line(), width);
        if !visit(row)? {
            return Ok(());
        }
    }
}

/// `Row::is_spaced` cannot see the space before a quote, so a file such as `a, "b", c` loses its
/// spaces here.
#[derive(Default)]
struct Spacing {
    /// The first of the widest records is taken for the header.
    widest: usize,
    header_is_spaced: bool,
    pads_quotes: bool,
}

impl Spacing {
    fn is_dropped(&mut self, record: &Record, text: &str) -> bool {
        let is_spaced = record.is_spaced(text);
        if record.width() > self.widest {
            (self.widest, self.header_is_spaced) = (record.width(), is_spaced);
        }
        self.pads_quotes |= is_spaced && record.has_padded_quote();
        is_spaced && self.header_is_spaced && self.pads_quotes
    }
}

/// Says whether there was more. It doubles the buffer, so that a long record is searched few times.
fn read_more(source: &mut impl Read, buffer: &mut Vec<u8>) -> Result<bool> {
    let before = buffer.len();
    let wanted = before.clamp(CHUNK_BYTES, MAX_ROW_BYTES / 4);
    match source.take(wanted as u64).read_to_end(buffer) {
        // Otherwise the rows before the error come first, and the next read repeats it.
        Err(error) if buffer.len() == before => Err(error.into()),
        _ => Ok(buffer.len() > before),
    }
}
