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

const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '₹', '₽', '₺'];
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Text with the shape of a number, before its column has decided the decimal mark.
#[derive(Debug, Clone, Copy)]
pub struct Written<'a> {
    negative: bool,
    digits: &'a str,
    exponent: &'a str,
    pub currency: Option<char>,
}

pub(crate) fn is_digits_and_marks(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || ".,".contains(c) || GROUP_MARKS.contains(&c))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Written<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let start = text.find(|c: char| c.is_ascii_digit() || c == '.' || c == ',')?;
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let body = text.get(start..end)?;
        let around =
            || text[..start].chars().chain(text[end..].chars()).filter(|c| !c.is_whitespace());
        let mut currencies = around().filter(|c| CURRENCIES.contains(c));
        let currency = currencies.next();
        let negative =
            match around().filter(|c| !CURRENCIES.contains(c)).collect::<String>().as_str() {
                "" | "+" => false,
                "-" | "−" => true,
                "()" if text[..start].contains('(') && text[end..].contains(')') => true,
                _ => return None,
            };
        let (digits, exponent) = body.split_at(body.find(['e', 'E']).unwrap_or(body.len()));
        let power = exponent.get(1..).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
        let written = Self { negative, digits, exponent, currency };
        let plausible = currencies.next().is_none()
            && is_digits_and_marks(digits)
            && power.is_none_or(|power| is_digits(power) && power.len() <= 2);
        let readable =
            || [DecimalMark::Point, DecimalMark::Comma].iter().any(|m| written.read(*m).is_some());
        (plausible && readable()).then_some(written)
    }

    /// As in `02134`, which is a code rather than a quantity.
    pub fn has_leading_zero(&self) -> bool {
        matches!(self.digits.as_bytes(), [b'0', b'0'..=b'9', ..])
    }

    pub fn has_exponent(&self) -> bool {
        !self.exponent.is_empty()
    }

    /// The number in JSON's spelling, if it is well formed under this mark.
    pub fn read(&self, mark: DecimalMark) -> Option<String> {
        let (decimal, thousands) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = self.digits.split_once(decimal).unwrap_or((self.digits, ""));
        let groups: Vec<_> = whole.split(|c| c == thousands || GROUP_MARKS.contains(&c)).collect();
        let well_grouped = match groups.as_slice() {
            [only] => only.is_empty() || is_digits(only),
            // Indian usage groups by two above the thousands.
            [first, middle @ .., last] => {
                groups.iter().all(|group| is_digits(group))
                    && first.len() <= 3
                    && !first.starts_with('0')
                    && [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size))
                    && last.len() == 3
                    && !self.has_exponent()
            }
            [] => false,
        };
        if !well_grouped || !(fraction.is_empty() || is_digits(fraction)) {
            return None;
        }
        let whole = groups.concat();
        let whole =
            Some(whole.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0");
        let sign = if self.negative { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        Some(format!("{sign}{whole}{point}{fraction}{}", self.exponent))
    }
}
