//! The one reading of stored values, by which they compare, sort and add up. Each function takes
//! a value's JSON text. People's notations are read at the door, by the `sheets` crate, never here.

use std::borrow::Cow;
use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use chrono::{DateTime, Local, NaiveDate, NaiveDateTime, TimeZone};
use unicode_normalization::UnicodeNormalization;

use crate::base::text::normalised;

/// Anything longer is text, and so is a number whose exponent has more digits.
pub(super) const NUMBER_CHARS: usize = 100;
const EXPONENT_DIGITS: usize = 3;

/// A string without its quotes or the spaces around it, and None for a blank. The JSON may have
/// been cut short.
pub(crate) fn plain(json: &str) -> Option<Cow<'_, str>> {
    let Some(rest) = json.strip_prefix('"') else {
        return (json != "null").then_some(json.into());
    };
    let decoded = rest.contains('\\').then(|| serde_json::from_str::<String>(json).ok()).flatten();
    let text = match decoded {
        Some(text) => Cow::Owned(text.trim().to_owned()),
        None => Cow::Borrowed(rest.strip_suffix('"').unwrap_or(rest).trim()),
    };
    (!text.is_empty()).then_some(text)
}

/// Texts are equal if these are.
pub(crate) fn text(json: &str) -> Option<String> {
    Some(normalised(&plain(json)?))
}

/// With each accent after its letter, so that Ärzte comes before Bau.
pub(crate) fn alphabetical(text: String) -> String {
    if text.is_ascii() { text } else { text.nfd().collect() }
}

pub(crate) fn boolean(json: &str) -> Option<bool> {
    match text(json)?.as_str() {
        "yes" | "true" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    }
}

/// Text such as "12.500", whose point may as well part the thousands.
pub fn is_ambiguous(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.strip_prefix('-').unwrap_or(text).split_once('.').is_some_and(|(whole, fraction)| {
        matches!(whole.as_bytes(), [b'1'..=b'9', ..])
            && whole.len() <= 3
            && fraction.len() == 3
            && digits(whole)
            && digits(fraction)
    })
}

/// A JSON number, or text such as "-100.50". "007", "+49" and "1e3" are codes, and "12.500" is ambiguous.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Number<'a> {
    digits: &'a str,
    /// Rounding keeps order, so two numbers whose floats differ need no closer look.
    nearest: f64,
}

impl<'a> Number<'a> {
    pub fn of(json: &'a str) -> Option<Self> {
        let all_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let quoted = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let digits = quoted.map_or(json, str::trim);
        let unsigned = digits.strip_prefix('-').unwrap_or(digits);
        let fits = if quoted.is_some() {
            let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
            let is_code = whole != "0" && whole.starts_with('0');
            all_digits(whole) && all_digits(fraction) && !is_code && !is_ambiguous(digits)
        } else {
            let exponent = unsigned.split_once(['e', 'E']).map_or("", |(_, exponent)| exponent);
            exponent.trim_start_matches(['+', '-']).len() <= EXPONENT_DIGITS
        };
        let nearest = (fits && digits.len() <= NUMBER_CHARS).then(|| digits.parse().ok())??;
        Some(Self { digits, nearest })
    }

    pub fn digits(self) -> &'a str {
        self.digits
    }

    pub fn decimals(self) -> u32 {
        let fraction = self.digits.split_once('.').map_or("", |(_, fraction)| fraction);
        fraction.bytes().take_while(u8::is_ascii_digit).count() as u32
    }

    pub fn nearest(self) -> f64 {
        self.nearest
    }

    pub fn exact(self) -> BigDecimal {
        self.digits.parse().expect("its form has been checked")
    }
}

impl Ord for Number<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.nearest.partial_cmp(&other.nearest) {
            Some(order) if order.is_ne() || self.digits == other.digits => order,
            _ => self.exact().cmp(&other.exact()),
        }
    }
}

impl PartialOrd for Number<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number<'_> {}

/// A date, or a date and time, as ISO 8601 writes it. A time without a zone is the workstation's.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub(crate) struct Moment {
    /// In the workstation's zone.
    pub day: NaiveDate,
    pub millis: Option<i64>,
}

impl Moment {
    pub fn of(json: &str) -> Option<Self> {
        let text = json.strip_prefix('"')?.strip_suffix('"')?.trim();
        let (day, time) = text.split_at_checked(10).filter(|_| text.as_bytes()[4] == b'-')?;
        if time.is_empty() {
            return Some(Self { day: day.parse().ok()?, millis: None });
        }
        let local = match DateTime::parse_from_rfc3339(text) {
            Ok(time) => time.with_timezone(&Local),
            Err(_) => {
                let naive = ["%FT%T%.f", "%F %T%.f", "%FT%R", "%F %R"]
                    .iter()
                    .find_map(|form| NaiveDateTime::parse_from_str(text, form).ok())?;
                Local.from_local_datetime(&naive).latest()?
            }
        };
        Some(Self { day: local.date_naive(), millis: Some(local.timestamp_millis()) })
    }
}

/// What a value sorts by.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SortKey<'a> {
    Number(Number<'a>),
    Moment(Moment),
    Text(String),
    Blank,
}

impl<'a> SortKey<'a> {
    /// As what it looks like.
    pub fn of(json: &'a str) -> Self {
        let typed =
            Number::of(json).map(Self::Number).or_else(|| Moment::of(json).map(Self::Moment));
        typed.unwrap_or_else(|| Self::of_text(json))
    }

    pub fn of_text(json: &'a str) -> Self {
        text(json).map(alphabetical).map_or(Self::Blank, Self::Text)
    }

    /// As SQLite sorts the values of a column.
    pub fn of_column(json: &'a str) -> Self {
        let number = Number::of(json).filter(|_| !json.starts_with('"'));
        number.map_or_else(|| Self::Text(plain(json).unwrap_or_default().into()), Self::Number)
    }

    /// In either direction numbers come first, then dates, then text, and blanks last.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Number(_) => 0,
            Self::Moment(_) => 1,
            Self::Text(_) => 2,
            Self::Blank => 3,
        }
    }
}
