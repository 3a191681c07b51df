//! A workbook's stored value, and the cell that it means under its format.

use chrono::{DateTime, NaiveDateTime, NaiveTime};

use super::number_format::{Kind, NumberFormat};
use crate::Cell;

const DAY_MS: i64 = 86_400_000;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Missing,
    Text(&'a str),
    Number(f64, &'a NumberFormat),
    Boolean(bool),
    /// As ISO 8601 spells it.
    Date {
        text: &'a str,
        shows_time: bool,
    },
    Error(&'a str),
}

impl Value<'_> {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Missing | Self::Text(""))
    }

    pub fn unit(&self) -> Option<&str> {
        if let Self::Number(_, format) = self { format.unit() } else { None }
    }

    /// `keep_unit` is for a column in which a bare number would not say what it counts.
    pub fn cell(self, keep_unit: bool) -> Cell {
        match self {
            Self::Missing => Cell::BLANK,
            Self::Text(text) => Cell::checked(text.to_owned()),
            Self::Boolean(value) => Cell::Boolean(value),
            Self::Error(shown) => Cell::error(shown.to_owned()),
            Self::Date { text, shows_time } => {
                text.parse().map_or_else(|_| Cell::Date(text.into()), |time| date(time, shows_time))
            }
            Self::Number(value, _) if !value.is_finite() => Cell::error("#NUM!".into()),
            Self::Number(value, format) => match format.kind {
                Kind::Number => number(value, format, keep_unit),
                Kind::Duration => clock_time(value),
                Kind::Date { .. } if (0.0..1.0).contains(&value) => clock_time(value),
                Kind::Date { shows_time, from_1904 } => day(value, shows_time, from_1904),
            },
        }
    }
}

fn number(value: f64, format: &NumberFormat, keep_unit: bool) -> Cell {
    // Excel keeps 15 digits, and turns any that are typed after them into zeros.
    if value.abs() >= 1e15 {
        let cause = "has more digits than a number cell keeps. Format the column as text, and \
                     enter it again";
        let shown = format!("{value:.14E}").replace('E', "E+");
        return Cell::Broken { shown, cause: cause.into() };
    }
    let rounded = without_noise(value, format.decimals);
    let value = (rounded + 0.0).to_string();
    match format.code(rounded, &value) {
        Some(shown) => Cell::Padded { shown, value },
        None if keep_unit && format.unit().is_some() => Cell::Text(format.with_unit(&value)),
        None => Cell::Number(value),
    }
}

/// Binary fractions leave noise after the 15th digit, and a subtraction moves it further up: 70000.10
/// less 65000.10 is 5000.000000000007. A long number that is within a hair of what its cell shows is that.
fn without_noise(value: f64, decimals: usize) -> f64 {
    /// More than anybody types of a number that the cell then rounds.
    const LONG_DIGITS: usize = 13;
    /// The format General shows this many.
    const GENERAL_DIGITS: usize = 10;
    if value.fract() == 0.0 {
        return value;
    }
    let rounded = |text: String| text.parse().unwrap_or(value);
    let kept = rounded(format!("{value:.14e}"));
    if format!("{:e}", value.abs()).find('e') <= Some(LONG_DIGITS) {
        return kept;
    }
    let general = GENERAL_DIGITS.saturating_sub((value.abs() as u64).to_string().len());
    let is_noise = |shown: &f64| {
        let decimals_shown =
            shown.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let hair = 1e-4 * 0.1_f64.powi(decimals_shown.max(decimals).max(2) as i32);
        // General shows a tiny number with an exponent, and not as zero.
        (value - shown).abs() < hair && (*shown != 0.0 || decimals > 0)
    };
    let shown =
        [decimals, general.max(decimals)].map(|places| rounded(format!("{value:.places$}")));
    shown.into_iter().find(is_noise).unwrap_or(kept)
}

fn day(serial: f64, shows_time: bool, from_1904: bool) -> Cell {
    const YEAR_10000: f64 = 2_958_466.0;
    // The serial of 1 January 1970. Counting from 1900, Excel has a 29 February that never was.
    let epoch = match from_1904 {
        true => 24_107,
        false if serial < 60.0 => 25_568,
        false => 25_569,
    };
    let time =
        Some(serial).filter(|serial| (0.0..YEAR_10000).contains(serial)).and_then(|serial| {
            DateTime::from_timestamp_millis(
                (serial * DAY_MS as f64).round() as i64 - epoch * DAY_MS,
            )
        });
    match time {
        Some(time) => date(time.naive_utc(), shows_time),
        None => Cell::Broken {
            shown: serial.to_string(),
            cause: "is formatted as a date but is not one".into(),
        },
    }
}

fn date(time: NaiveDateTime, shows_time: bool) -> Cell {
    let format = if shows_time || time.time() != NaiveTime::MIN {
        "%Y-%m-%dT%H:%M:%S%.f"
    } else {
        "%Y-%m-%d"
    };
    Cell::Date(time.format(format).to_string())
}

fn clock_time(days: f64) -> Cell {
    let seconds = (days.abs() * 86_400.0).round().min(1e12) as u64;
    let sign = if days < 0.0 && seconds > 0 { "-" } else { "" };
    Cell::Text(format!("{sign}{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60))
}
