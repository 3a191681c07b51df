//! The text of an xlsx cell or shared string: its `v`, or its runs without their phonetic guides.

use std::borrow::Cow;

use super::xml::Node;
use crate::Result;
use crate::read::budget::{MAX_ROW_BYTES, value_too_long};

#[derive(Default)]
pub(super) struct Text {
    pub text: String,
    /// The open `v` or `t`.
    piece: String,
    in_piece: bool,
    keeps_space: bool,
    in_guide: bool,
}

impl Text {
    pub fn read(&mut self, node: &Node) -> Result<()> {
        match node {
            Node::Open("rPh", _) | Node::Close("rPh") => self.in_guide = !self.in_guide,
            _ if self.in_guide => {}
            // Some programs write both, with the same text.
            Node::Open("is", _) => self.text.clear(),
            Node::Open("v", _) => (self.in_piece, self.keeps_space) = (self.text.is_empty(), true),
            Node::Open("t", attributes) => {
                self.in_piece = true;
                self.keeps_space = attributes.get(["space"])[0].as_deref() == Some("preserve");
            }
            Node::Text(text) if self.in_piece => {
                self.piece.push_str(text);
                if self.text.len() + self.piece.len() > MAX_ROW_BYTES {
                    return Err(value_too_long());
                }
            }
            Node::Close("v" | "t") => {
                let piece = if self.keeps_space { &self.piece } else { self.piece.trim_ascii() };
                self.text.push_str(&unescaped(piece));
                self.piece.clear();
                self.in_piece = false;
            }
            _ => {}
        }
        Ok(())
    }
}

/// `_x000D_` stands for a UTF-16 unit that XML cannot hold (ECMA-376, 22.9.2.19).
fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.as_bytes().contains(&b'_') {
        return text.into();
    }
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        units.extend(before.encode_utf16());
        let is_escape = |hex: &&str| {
            hex.bytes().all(|byte| byte.is_ascii_hexdigit()) && after[4..].starts_with('_')
        };
        match after.get(..4).filter(is_escape) {
            Some(hex) => {
                units.extend(u16::from_str_radix(hex, 16));
                rest = &after[5..];
            }
            None => {
                units.extend("_x".encode_utf16());
                rest = after;
            }
        }
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}
