//! Adding up a column exactly, before its decimal mark is known.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_sheets::Cell;
use worktray_sheets::numbers::MARKS;
use worktray_sheets::numbers::{DecimalMark, Written};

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
    fn read(number: &Written, mark: DecimalMark) -> Option<Self> {
        let (whole, fraction) = number.digits(mark).filter(|_| !number.has_exponent())?;
        let append = |units: i128, digit: u8| units * 10 + i128::from(digit - b'0');
        let (decimals, mut whole) = (fraction.len() as u32, whole);
        let scale = 10_i128.pow(DECIMALS.checked_sub(decimals)?);
        let units =
            fraction.bytes().fold(whole.by_ref().take(WHOLE_DIGITS).fold(0, append), append)
                * scale;
        whole
            .next()
            .is_none()
            .then_some(Self { units: if number.negative { -units } else { units }, decimals })
    }

    pub fn of(cell: &Cell) -> Readings {
        let marks = match cell {
            Cell::Text(_) => MARKS,
            Cell::Number(_) | Cell::Json(_) => [DecimalMark::Point; 2],
            _ => return [None; 2],
        };
        Written::of(cell.text())
            .map_or([None; 2], |number| marks.map(|mark| Self::read(&number, mark)))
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
