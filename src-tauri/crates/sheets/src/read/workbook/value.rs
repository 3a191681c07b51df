//! A workbook's stored value, and the cell that it means under its format.

use super::number_format::{Kind, NumberFormat};
use super::time::{clock_time, day, iso};
use crate::Cell;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Missing,
    Text(&'a str),
    Number(f64, &'a NumberFormat),
    Boolean(bool),
    /// A date, time or duration as ISO 8601 spells it, and whether its cell is known to show a time.
    Iso(&'a str, Option<bool>),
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
            Self::Iso(text, shows_time) => iso(text, shows_time),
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
