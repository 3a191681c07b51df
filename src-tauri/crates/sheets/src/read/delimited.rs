//! CSV and its relatives.
//!
//! The csv crate never fails: it drops stray quotes, and an unclosed one swallows the rest of the
//! file. So each record's own text is kept, to check its quoting and to count its lines.

use std::io::{self, Read};

use super::decode::LineCounter;
use super::{Separator, Visit};
use crate::{Cell, Error, Result, Row};

const MAX_RECORD_BYTES: usize = 16 << 20;
const STRAY_QUOTE: &str = "A value has text after its closing quote. Put the whole value in \
                           quotes, and double the quotes inside it.";

/// Remembers what has been read until it is taken.
struct Tee<R> {
    text: R,
    kept: Vec<u8>,
    taken: usize,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.drain(..std::mem::take(&mut self.taken));
        // Ending the input here makes the oversized record come out, to be refused with its line.
        let count = if self.kept.len() > MAX_RECORD_BYTES { 0 } else { self.text.read(buffer)? };
        self.kept.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}

pub(super) fn declared(start: &[u8]) -> Option<Separator> {
    let line = start.split(is_line_end).next()?.to_ascii_lowercase();
    let named = line.strip_prefix(b"\"").unwrap_or(&line).strip_prefix(b"sep=")?;
    Separator::ALL.into_iter().find(|separator| named.first() == Some(&separator.byte()))
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

pub(super) fn read(text: impl Read, separator: Separator, visit: Visit) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator.byte())
        .has_headers(false)
        .flexible(true)
        .from_reader(Tee { text, kept: Vec::new(), taken: 0 });
    let mut record = csv::StringRecord::new();
    let mut lines = LineCounter::default();
    let mut position = 0;
    while reader.read_record(&mut record).map_err(unwrap_error)? {
        let end = reader.position().byte();
        let tee = reader.get_mut();
        let start = tee.taken;
        tee.taken += (end - std::mem::replace(&mut position, end)) as usize;
        let raw = &tee.kept[start..tee.taken];
        let (gap, raw) = raw.split_at(raw.iter().take_while(|byte| is_line_end(byte)).count());
        lines.pass(gap);
        let line = lines.line();
        lines.pass(raw);
        if line == 1 && declared(raw).is_some() {
            continue;
        }

        let raw = &raw[..raw.len() - raw.iter().rev().take_while(|byte| is_line_end(byte)).count()];
        let row = match quoting(raw, separator.byte()) {
            Quoting::Sound if tee.kept.len() > MAX_RECORD_BYTES => {
                return Err(Error::TooLarge(format!("line {line} is longer than 16 MB")));
            }
            Quoting::Sound => Row::new(line, record.iter().map(Cell::from).collect()),
            Quoting::Stray if !raw.iter().any(is_line_end) => {
                let raw = String::from_utf8_lossy(raw);
                let cells = raw.split(char::from(separator.byte())).map(Cell::from).collect();
                Row { flaw: Some(STRAY_QUOTE), ..Row::new(line, cells) }
            }
            Quoting::Stray | Quoting::Unclosed => {
                return Err(Error::Unusable(format!(
                    "a quote that opens on line {line} is not closed where its value ends"
                )));
            }
        };
        if !visit(row)? {
            break;
        }
    }
    Ok(())
}

fn unwrap_error(error: csv::Error) -> Error {
    let text = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        _ => Error::Unusable(text),
    }
}

enum Quoting {
    Sound,
    Stray,
    Unclosed,
}

fn quoting(record: &[u8], separator: u8) -> Quoting {
    enum At {
        FieldStart,
        Plain,
        Quoted,
        AfterQuote,
    }
    let mut at = At::FieldStart;
    for &byte in record {
        at = match (at, byte) {
            (At::Quoted, b'"') => At::AfterQuote,
            (At::Quoted, _) | (At::FieldStart | At::AfterQuote, b'"') => At::Quoted,
            _ if byte == separator => At::FieldStart,
            (At::AfterQuote, _) => return Quoting::Stray,
            _ => At::Plain,
        };
    }
    if matches!(at, At::Quoted) { Quoting::Unclosed } else { Quoting::Sound }
}
