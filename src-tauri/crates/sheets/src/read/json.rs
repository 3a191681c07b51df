//! JSON arrays and JSON Lines, read as a table whose columns are the records' fields.

use std::cell::Cell as Shared;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use indexmap::IndexSet;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::Visit;
use super::budget::{ByteBudget, MAX_ROW_BYTES, too_long, too_many_columns};
use crate::{Cell, Error, MAX_COLUMNS, Result, Row};

/// An object's fields in order, repeated names included.
struct Record(Vec<(String, Box<RawValue>)>);

/// What stands in a record's place and is not one.
struct Other<'a> {
    text: &'a str,
    cut_short: bool,
}

type Take<'a> = &'a mut dyn FnMut(u32, Result<Record, Other>) -> Result<bool>;

/// Whether a text begins as records do, which no delimited file does.
pub(super) fn starts(text: &str) -> bool {
    let marks: String = text.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    marks.strip_prefix('[').unwrap_or(&marks).starts_with("{\"")
}

pub(super) fn read<R: Read>(
    open: &dyn Fn() -> Result<R>,
    mut budget: ByteBudget,
    visit: Visit,
) -> Result<()> {
    let mut names = IndexSet::new();
    records(open()?, &mut |line, record| {
        let fields = record.map(|record| record.0).unwrap_or_default();
        if fields.len() > MAX_COLUMNS {
            return Err(too_many_columns(line));
        }
        names.extend(fields.into_iter().map(|(name, _)| name));
        if names.len() > MAX_COLUMNS { Err(too_many_columns(line)) } else { Ok(true) }
    })?;
    if names.is_empty()
        || !visit(Row::new(0, names.iter().map(|name| name.as_str().into()).collect()))?
    {
        return Ok(());
    }
    records(open()?, &mut |line, record| {
        let mut row = Row::new(line, vec![Cell::Absent; names.len()]);
        match record {
            Err(Other { text, cut_short }) => {
                (row.cells[0], row.cut_short) = (text.into(), cut_short);
                row.flaw = Some(if cut_short {
                    "The file ends in the middle of this object."
                } else {
                    "This is not a JSON object."
                });
            }
            Ok(Record(fields)) => {
                for (name, value) in fields {
                    let Some(column) = names.get_index_of(&name) else { continue };
                    row.order.push(column);
                    let cell = serde_json::from_str(value.get())
                        .map_or_else(|_| Cell::Json(value.get().to_owned()), Cell::checked);
                    if std::mem::replace(&mut row.cells[column], cell) != Cell::Absent {
                        row.flaw = Some("A name appears twice in this object.");
                    }
                }
            }
        }
        budget.spend_on(&row)?;
        visit(row)
    })
}

/// Ends its text once a record has used up what is `left`.
struct Bounded<'a, R> {
    text: R,
    left: &'a Shared<usize>,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = buffer.len().min(self.left.get());
        let count = self.text.read(&mut buffer[..room])?;
        self.left.set(self.left.get() - count);
        Ok(count)
    }
}

fn records(text: impl Read, take: Take) -> Result<()> {
    let (left, mut done) = (Shared::new(MAX_ROW_BYTES), 0);
    let read = split(Bounded { text, left: &left }, &mut |line, piece| {
        if left.get() == 0 {
            return Ok(false);
        }
        left.set(MAX_ROW_BYTES);
        done = line;
        if piece.text.trim().is_empty() {
            return Ok(true);
        }
        let Piece { text, is_last } = piece;
        let other = |error: serde_json::Error| Other { text, cut_short: is_last && error.is_eof() };
        take(line, serde_json::from_str(text).map_err(other))
    });
    if left.get() == 0 { Err(too_long(done + 1)) } else { read }
}

/// A line, or an array's element.
struct Piece<'a> {
    text: &'a str,
    is_last: bool,
}

type TakePiece<'a> = &'a mut dyn FnMut(u32, Piece) -> Result<bool>;

fn split(text: impl Read, take: TakePiece) -> Result<()> {
    let mut text = BufReader::new(text);
    let start = text.fill_buf()?.trim_ascii_start();
    if start.starts_with(b"[") {
        let mut reader = serde_json::Deserializer::from_reader(text);
        let mut stopped = None;
        let read = reader.deserialize_seq(Elements { take, stopped: &mut stopped });
        return stopped.unwrap_or_else(|| read.and_then(|()| reader.end()).map_err(malformed));
    }
    if start.split(|byte| *byte == b'\n').next().map(<[u8]>::trim_ascii) == Some(b"{") {
        return Err(Error::unusable(
            "it must be a JSON array of objects, or one object on each line",
        ));
    }
    let mut line = String::new();
    for number in 1.. {
        line.clear();
        if text.read_line(&mut line)? == 0 {
            break;
        }
        let is_last = text.fill_buf().is_ok_and(<[u8]>::is_empty);
        if !take(number, Piece { text: line.trim_end_matches(['\r', '\n']), is_last })? {
            break;
        }
    }
    Ok(())
}

fn malformed(error: serde_json::Error) -> Error {
    if error.is_io() {
        return io::Error::from(error).into();
    }
    if error.is_eof() {
        return Error::unusable(
            "it is not valid JSON: it ends too early, and may have been cut off",
        );
    }
    Error::Unusable(format!("it is not valid JSON: {error}"))
}

/// Hands on an array's elements one by one, so that the array is never in memory.
struct Elements<'a, 'b> {
    take: TakePiece<'a>,
    stopped: &'b mut Option<Result<()>>,
}

impl<'de> Visitor<'de> for Elements<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let mut position = 0;
        while let Some(element) = elements.next_element::<Box<RawValue>>()? {
            position += 1;
            let taken = (self.take)(position, Piece { text: element.get(), is_last: false });
            if taken != Ok(true) {
                *self.stopped = Some(taken.map(drop));
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Record(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Record {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_entry()? {
            // One too many is enough to refuse it.
            if self.0.len() <= MAX_COLUMNS {
                self.0.push(field);
            }
        }
        Ok(self)
    }
}
