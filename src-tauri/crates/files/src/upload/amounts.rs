//! Adding up a column exactly, before its decimal mark is known.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_sheets::Cell;
use worktray_sheets::numbers::{DecimalMark, Written};

pub(super) const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
/// A spreadsheet keeps 15 digits. With as many decimals, sums up to 10^23 are exact.
const DECIMALS: u32 = 15;
const ONE: i128 = 10_i128.pow(DECIMALS);
/// Two million of these still add up without overflow.
const WHOLE_DIGITS: usize = 16;

/// A decimal number with a fixed point, and how many decimals it was written with.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Amount {
    units: i128,
    decimals: u32,
}

/// What a cell is worth under each of [`MARKS`].
pub(super) type Readings = [Option<Amount>; 2];

impl Amount {
    /// Digits with at most one `mark`, and perhaps a minus.
    fn plain(text: &str, mark: u8) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let (mut units, mut point) = (0_i128, None);
        if digits.is_empty() || digits.len() > WHOLE_DIGITS + 1 + DECIMALS as usize {
            return None;
        }
        for (place, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => units = units * 10 + i128::from(byte - b'0'),
                _ if byte == mark && point.is_none() && place + 1 < digits.len() => {
                    point = Some(place)
                }
                _ => return None,
            }
        }
        let decimals = point.map_or(0, |point| digits.len() - point - 1) as u32;
        if point.unwrap_or(digits.len()) > WHOLE_DIGITS {
            return None;
        }
        let units = units * 10_i128.pow(DECIMALS.checked_sub(decimals)?);
        Some(Self { units: if text.starts_with('-') { -units } else { units }, decimals })
    }

    pub fn of(cell: &Cell) -> Readings {
        let text = match cell {
            Cell::Text(text) => split_currency_code(text.trim()).0,
            Cell::Number(number) | Cell::Json(number) => return [Self::plain(number, b'.'); 2],
            _ => return [None; 2],
        };
        // Most cells are words, plain numbers or dates, and this runs for each of them.
        if text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return [None; 2];
        }
        let plain = [Self::plain(text, b'.'), Self::plain(text, b',')];
        if plain.iter().flatten().any(|amount| amount.decimals != 3) {
            return plain;
        }
        if matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', ..]) {
            return [None; 2];
        }
        let Some(written) = Written::of(text) else { return [None; 2] };
        MARKS.map(|mark| Self::plain(&written.read(mark)?, b'.'))
    }

    pub fn is_zero(self) -> bool {
        self.units == 0
    }

    /// A spreadsheet's own sums carry the noise of binary fractions.
    pub fn is_close_to(self, other: Self) -> bool {
        (self.units - other.units).abs() < ONE / 1_000_000
    }

    pub fn follows(self, other: Self) -> bool {
        self.units == other.units + ONE
    }

    /// Not a round number such as 30 or 3500, which two others add up to by mere chance.
    pub fn is_distinctive(self) -> bool {
        self.units.abs().to_string().trim_end_matches('0').len() >= 3
    }

    pub fn is_large(self) -> bool {
        self.units.abs() >= 100 * ONE
    }

    /// With as many decimals as the sum that it is a part of.
    pub fn written_like(self, whole: &str) -> String {
        let decimals = whole.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
        Self { decimals: decimals.max(self.decimals), ..self }.to_string()
    }

    /// Equal for 100.5 and 100.50.
    pub fn to_bytes(self) -> [u8; 16] {
        self.units.to_le_bytes()
    }
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.units == other.units
    }
}

impl std::ops::Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { units: self.units + other.units, decimals: self.decimals.max(other.decimals) }
    }
}

impl std::fmt::Display for Amount {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (sign, units) = (if self.units < 0 { "-" } else { "" }, self.units.abs());
        let fraction = format!(".{:015}", units % ONE);
        let shown = if self.decimals == 0 { 0 } else { self.decimals as usize + 1 };
        write!(out, "{sign}{}{}", units / ONE, &fraction[..shown])
    }
}

/// Takes the code off `350 EUR` or `CHF 12.50`. `INV 350` has no decimals, and stays whole.
pub(super) fn split_currency_code(text: &str) -> (&str, Option<&str>) {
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

/// Adds a cell to a sum under each mark.
pub(super) fn add_to(sums: &mut [Amount; 2], readings: Readings) {
    for (sum, amount) in sums.iter_mut().zip(readings) {
        *sum = *sum + amount.unwrap_or_default();
    }
}

/// The sum of a column, to check against the sender's. Each figure is an exact decimal.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct ColumnSum {
    /// By its name.
    pub column: String,
    /// Over all the file's cases, the rejected ones too.
    pub sum: String,
    /// Over those that would be added or resubmitted.
    pub added: String,
    /// How many cells are not in it, as they are no numbers.
    pub unread: u32,
    /// What the file's own totals line says.
    pub stated: Option<StatedSum>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct StatedSum {
    pub line: u32,
    pub sum: String,
    pub agrees: bool,
}
