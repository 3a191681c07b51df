//! Checks and comparisons of what people type.

use crate::base::error::{Error, Result};
use caseless::Caseless;
use regex::Regex;
use std::ops::RangeInclusive;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// The form in which two texts are equal "ignoring case", in any alphabet.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { caseless::default_case_fold_str(text) }
}

/// The form in which texts that look the same are equal, in any case: without invisible characters,
/// with one kind of space and of hyphen, and with each accent joined to its letter.
pub(crate) fn normalised(text: &str) -> String {
    static INVISIBLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\p{Default_Ignorable_Code_Point}").expect("it is valid"));
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let visible = INVISIBLE.replace_all(text, "");
    let plain = visible.nfd().default_case_fold().nfc().map(|letter| match letter {
        '\u{2010}' | '\u{2011}' => '-',
        _ if !letter.is_ascii() && letter.is_whitespace() => ' ',
        _ => letter,
    });
    plain.collect()
}

pub(crate) fn at_most(field: &str, text: &str, chars: usize) -> Result<()> {
    let length = text.chars().count();
    if length > chars {
        let message = format!("The {field} has {length} characters; the most is {chars}.");
        return Err(Error::invalid(field, message));
    }
    Ok(())
}

/// The text without surrounding spaces, which must leave something.
pub(crate) fn required(field: &str, text: &str, chars: usize) -> Result<String> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Error::invalid(field, format!("A {field} is required.")));
    }
    at_most(field, text, chars)?;
    Ok(text.to_owned())
}

/// An optional text without surrounding spaces, cut short if need be. A blank one is none.
pub(crate) fn filled(text: Option<&str>, chars: usize) -> Option<String> {
    text.map(str::trim).filter(|text| !text.is_empty()).map(|text| shortened(text, chars))
}

/// The start of a text, for quoting in a message.
pub(crate) fn shortened(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// One of the program's own names as words: `api_port` is "API port".
pub(crate) fn humanised(name: &str) -> String {
    let words = name.split('_').map(|word| match word {
        "api" | "sla" | "url" | "kb" => word.to_uppercase(),
        _ => word.to_owned(),
    });
    let words = words.collect::<Vec<_>>().join(" ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// "a, b or c".
pub(crate) fn either(choices: impl Iterator<Item = String>) -> String {
    let mut choices: Vec<_> = choices.collect();
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}

/// A pattern for REGEXP, which is used because LIKE ignores case only in ASCII.
pub(crate) fn ignoring_case(text: &str) -> String {
    format!("(?i:{})", regex::escape(text))
}

const ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';

fn without_accents(letter: char) -> char {
    match Vec::from_iter(letter.nfd())[..] {
        [base, accent, ..] if ACCENTS.contains(&accent) => base,
        _ => letter,
    }
}

/// As [`ignoring_case`], with any accents on its letters, whether they are joined to them or follow them.
pub(crate) fn ignoring_accents(text: &str) -> String {
    static ACCENTED: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
        let letters = ('\u{c0}'..'\u{530}').chain('\u{1e00}'..'\u{2000}');
        letters
            .map(|it| (without_accents(it), it))
            .filter(|(base, letter)| base != letter)
            .collect()
    });
    let letters = text.char_indices().filter(|(place, it)| *place == 0 || !ACCENTS.contains(it));
    let parts = letters.map(|(_, letter)| match without_accents(letter) {
        base if base.is_alphabetic() => {
            let others =
                String::from_iter(ACCENTED.iter().filter(|it| it.0 == base).map(|it| it.1));
            format!("[{base}{letter}{others}][{}-{}]*", ACCENTS.start(), ACCENTS.end())
        }
        _ => regex::escape(&letter.to_string()),
    });
    format!("(?i:{})", String::from_iter(parts))
}
