//! Numbers as people write them. Digits are moved, never computed, so none is lost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

pub const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '₹', '₽', '₺'];
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Text with the shape of a number, before its column has decided the decimal mark.
#[derive(Debug, Clone, Copy)]
pub struct Written<'a> {
    pub negative: bool,
    digits: &'a str,
    exponent: &'a str,
    /// A sign such as €, or three capitals.
    pub currency: Option<&'a str>,
    /// Under each of [`MARKS`] that suits it, the whole part and the decimals.
    parts: [Option<(&'a str, &'a str)>; 2],
}

pub(crate) fn is_digits_and_marks(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || c == '.' || c == ',' || GROUP_MARKS.contains(&c))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Takes the code off `350 EUR` or `CHF 12.50`. `INV 350` has no decimals, and stays whole.
fn split_code(text: &str) -> (&str, Option<&str>) {
    let is_code = |code: &[u8]| code.iter().all(u8::is_ascii_uppercase);
    match text.as_bytes() {
        [.., b'0'..=b'9', b' ', a, b, c] if is_code(&[*a, *b, *c]) => {
            (&text[..text.len() - 4], Some(&text[text.len() - 3..]))
        }
        [a, b, c, b' ', .., b'.' | b',', _, _] if is_code(&[*a, *b, *c]) => {
            (&text[4..], Some(&text[..3]))
        }
        _ => (text, None),
    }
}

/// The whole part, with its group marks, and the decimals.
fn split(digits: &str, mark: DecimalMark) -> Option<(&str, &str)> {
    let (decimal, thousands) = if mark == DecimalMark::Point { (b'.', ',') } else { (b',', '.') };
    let point = digits.bytes().position(|byte| byte == decimal);
    let (whole, fraction) = point.map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
    let is_grouped = || {
        let groups = || whole.split(|c| c == thousands || GROUP_MARKS.contains(&c));
        let mut middle = groups();
        let (first, last) =
            (middle.next().unwrap_or_default(), middle.next_back().unwrap_or_default());
        last.len() == 3
            && (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups().all(is_digits)
            // Indian usage groups by two above the thousands.
            && [2, 3].iter().any(|size| middle.clone().all(|group| group.len() == *size))
    };
    (is_digits(fraction) && (is_digits(whole) || is_grouped())).then_some((whole, fraction))
}

impl<'a> Written<'a> {
    /// An upload asks this of every cell, so it allocates nothing and gives up early.
    pub fn of(text: &'a str) -> Option<Self> {
        let (text, code) = split_code(text.trim());
        let is_ornament =
            |c: char| c.is_whitespace() || "+-−()".contains(c) || CURRENCIES.contains(&c);
        let rest = text.trim_start_matches(|c: char| !c.is_ascii_digit() && is_ornament(c));
        let body = rest.trim_end_matches(|c: char| !c.is_ascii_digit() && is_ornament(c));
        let (before, after) = (&text[..text.len() - rest.len()], &rest[body.len()..]);
        let (digits, exponent) = body.split_at(
            body.bytes().position(|byte| byte.is_ascii_alphabetic()).unwrap_or(body.len()),
        );
        let power =
            exponent.strip_prefix(['e', 'E']).map(|it| it.strip_prefix(['+', '-']).unwrap_or(it));
        let is_power = |power: &str| (1..=2).contains(&power.len()) && is_digits(power);
        if !is_digits_and_marks(digits) || !(exponent.is_empty() || power.is_some_and(is_power)) {
            return None;
        }
        let mut currencies = before.matches(CURRENCIES).chain(after.matches(CURRENCIES));
        let currency = code.or(currencies.next());
        let mut signs = before.chars().chain(after.chars()).filter(|c| "+-−()".contains(*c));
        let negative = match [signs.next(), signs.next(), signs.next()] {
            [None | Some('+'), None, _] => false,
            [Some('-' | '−'), None, _] => true,
            [Some('('), Some(')'), None] if before.contains('(') && after.contains(')') => true,
            _ => return None,
        };
        let parts = MARKS.map(|mark| {
            split(digits, mark).filter(|(whole, _)| exponent.is_empty() || is_digits(whole))
        });
        let is_number = currencies.next().is_none() && parts != [None; 2];
        is_number.then_some(Self { negative, digits, exponent, currency, parts })
    }

    /// As in `02134`, which is a code rather than a quantity.
    pub fn has_leading_zero(&self) -> bool {
        matches!(self.digits.as_bytes(), [b'0', b'0'..=b'9', ..])
    }

    pub fn has_exponent(&self) -> bool {
        !self.exponent.is_empty()
    }

    /// The three capitals in `350 EUR`, which may as well be a unit.
    pub fn code(&self) -> Option<&'a str> {
        self.currency.filter(|text| text.starts_with(|c: char| c.is_ascii_uppercase()))
    }

    /// The digits before the mark, without leading zeros, and those after it.
    pub fn digits(&self, mark: DecimalMark) -> Option<(impl Iterator<Item = u8>, &'a str)> {
        let (whole, fraction) = self.parts[mark as usize]?;
        Some((whole.trim_start_matches('0').bytes().filter(u8::is_ascii_digit), fraction))
    }

    /// The number in JSON's spelling, if it is well formed under this mark.
    pub fn read(&self, mark: DecimalMark) -> Option<String> {
        let (whole, fraction) = self.digits(mark)?;
        let mut whole = whole.map(char::from);
        let mut number = String::from(if self.negative { "-" } else { "" });
        number.push(whole.next().unwrap_or('0'));
        number.extend(whole);
        number.extend([if fraction.is_empty() { "" } else { "." }, fraction, self.exponent]);
        Some(number)
    }

    /// The one or two numbers that it can be, in the order of [`MARKS`].
    pub fn readings(&self) -> Vec<String> {
        let mut readings = Vec::from_iter(MARKS.iter().filter_map(|mark| self.read(*mark)));
        readings.dedup();
        readings
    }
}
