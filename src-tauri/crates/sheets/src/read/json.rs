//! JSON arrays and JSON Lines, read as a table whose columns are the records' fields.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use indexmap::IndexSet;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Visit, too_many_columns};
use crate::{Cell, Error, MAX_COLUMNS, Result, Row};

/// An object's fields in order, repeated names included.
struct Record(Vec<(String, Box<RawValue>)>);

type Take<'a> = &'a mut dyn FnMut(u32, Result<Record, &str>) -> Result<bool>;

pub(super) fn read<R: Read>(open: &dyn Fn() -> Result<R>, visit: Visit) -> Result<()> {
    let mut names = IndexSet::new();
    records(open()?, &mut |line, record| {
        names.extend(record.into_iter().flat_map(|record| record.0).map(|(name, _)| name));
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
            Err(text) => {
                (row.cells[0], row.flaw) = (text.into(), Some("This is not a JSON object."))
            }
            Ok(Record(fields)) => {
                for (name, value) in fields {
                    let Some(column) = names.get_index_of(&name) else { continue };
                    row.order.push(column);
                    let cell = serde_json::from_str(value.get())
                        .map_or_else(|_| Cell::Json(value.get().to_owned()), Cell::Text);
                    if std::mem::replace(&mut row.cells[column], cell) != Cell::Absent {
                        row.flaw = Some("A name appears twice in this object.");
                    }
                }
            }
        }
        visit(row)
    })
}

fn records(text: impl Read, take: Take) -> Result<()> {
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
    for (number, line) in (1..).zip(text.lines()) {
        let line = line?;
        if !line.trim().is_empty() && !take(number, serde_json::from_str(&line).or(Err(&line)))? {
            break;
        }
    }
    Ok(())
}

fn malformed(error: serde_json::Error) -> Error {
    if error.is_io() {
        return std::io::Error::from(error).into();
    }
    Error::Unusable(format!("it is not valid JSON: {error}"))
}

/// Hands on an array's elements one by one, so that the array is never in memory.
struct Elements<'a, 'b> {
    take: Take<'a>,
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
            let taken =
                (self.take)(position, serde_json::from_str(element.get()).or(Err(element.get())));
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
            self.0.push(field);
        }
        Ok(self)
    }
}
