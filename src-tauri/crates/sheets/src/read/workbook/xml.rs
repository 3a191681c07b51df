//! Going through an XML part of a workbook in bounded memory.

use std::borrow::Cow;
use std::io::{BufReader, Read};
use std::str::FromStr;

use quick_xml::encoding::DecodingReader;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use crate::read::budget::{MAX_ROW_BYTES, value_too_long};
use crate::{Error, Result};

const MAX_DEPTH: u32 = 256;

pub(super) enum Node<'a> {
    /// With its name, less any prefix.
    Open(&'a str, Attributes<'a>),
    Close(&'a str),
    Text(&'a str),
}

/// Passes each node, with the position at which it ends, until `take` returns false.
pub(super) fn walk(part: impl Read, take: &mut dyn FnMut(Node, u64) -> Result<bool>) -> Result<()> {
    // A part may be in UTF-16.
    let text = DecodingReader::new(BufReader::with_capacity(1 << 16, part));
    let mut reader = Reader::from_reader(text.take(0));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth) = (Vec::new(), 0);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ROW_BYTES as u64);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(value_too_long());
        }
        let end = reader.buffer_position();
        let wanted = match event.map_err(Error::damaged)? {
            Event::Start(_) if depth == MAX_DEPTH => {
                return Err(Error::damaged("it nests too deep"));
            }
            Event::Start(tag) => {
                depth += 1;
                take(Node::Open(tag.local_name().into_inner(), Attributes(&tag)), end)?
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                take(Node::Close(tag.local_name().into_inner()), end)?
            }
            Event::Text(text) => take(Node::Text(&text.xml10_content()), end)?,
            Event::CData(text) => take(Node::Text(&text.xml10_content()), end)?,
            Event::GeneralRef(name) => take(Node::Text(&resolved(&name)?), end)?,
            Event::Eof if depth > 0 => return Err(Error::damaged("a part of it ends too early")),
            Event::Eof => false,
            _ => true,
        };
        if !wanted {
            return Ok(());
        }
    }
}

fn resolved(name: &BytesRef) -> Result<String> {
    let reference = format!("&{};", name.xml10_content());
    Ok(escape::unescape(&reference).map_err(Error::damaged)?.into_owned())
}

pub(super) struct Attributes<'a>(&'a BytesStart<'a>);

impl Attributes<'_> {
    /// The values under these names, whatever their prefix.
    pub fn get<const N: usize>(&self, names: [&str; N]) -> [Option<Cow<'_, str>>; N] {
        let mut values = [const { None }; N];
        for attribute in self.0.attributes().with_checks(false).map_while(Result::ok) {
            let name = attribute.key.local_name().into_inner();
            if let Some(index) = names.iter().position(|wanted| *wanted == name) {
                values[index] = attribute.normalized_value(XmlVersion::Implicit1_0).ok();
            }
        }
        values
    }
}

pub(super) fn parsed<T: FromStr>(value: &Option<Cow<str>>) -> Option<T> {
    value.as_deref()?.trim().parse().ok()
}

pub(super) fn is_true(value: &Option<Cow<str>>) -> bool {
    matches!(value.as_deref(), Some("1" | "true"))
}
