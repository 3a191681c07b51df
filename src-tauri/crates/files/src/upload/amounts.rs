//! A first, quick look at a cell as a number or a date, before its column's notation is known.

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
pub(crate) struct Amount {
    units: i128,
    decimals: u32,
}

/// What a cell is worth under each of [`MARKS`].
pub(crate) type Readings = [Option<Amount>; 2];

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
        match cell {
            Cell::Text(text) => Self::of_text(text),
            Cell::Number(text) | Cell::Json(text) => [Self::of_text(text)[0]; 2],
            _ => [None; 2],
        }
    }

    pub fn of_text(text: &str) -> Readings {
        Written::of(text).map_or([None; 2], |number| MARKS.map(|mark| Self::read(&number, mark)))
    }

    pub fn is_zero(self) -> bool {
        self.units == 0
    }

    /// A spreadsheet's own sums carry the noise of binary fractions.
    pub fn is_close_to(self, other: Self) -> bool {
        (self.units - other.units).abs() < ONE / 1_000_000
    }

    /// Not a round number such as 30 or 3500, which two others add up to by mere chance.
    pub fn is_distinctive(self) -> bool {
        self.units.abs().to_string().trim_end_matches('0').len() >= 3
    }

    /// A whole number under 100.
    pub fn is_count(self) -> bool {
        self.decimals == 0 && self.units.abs() < 100 * ONE
    }

    /// Whichever is further from zero.
    pub fn larger(self, other: Self) -> Self {
        if other.units.abs() > self.units.abs() { other } else { self }
    }

    pub fn has_cents(self) -> bool {
        self.decimals == 2
    }

    /// Otherwise zero, with as many decimals.
    pub fn only_if(self, counts: bool) -> Self {
        Self { units: self.units * i128::from(counts), ..self }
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

/// The currency that a number is written or shown with.
pub(crate) fn currency_of(cell: &Cell) -> Option<String> {
    let Cell::Text(text) = cell else { return None };
    let is_bare = text.bytes().all(|byte| matches!(byte, b','..=b'9'));
    if is_bare { None } else { Written::of(text)?.currency.map(String::from) }
}

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The three numbers of a text that is shaped like a date, without the century, and what follows
/// them. It is asked of most cells of a file, so it takes no pattern and no calendar.
pub(crate) fn date_parts(text: &str) -> Option<([u8; 3], &str)> {
    text.as_bytes().first().filter(|byte| byte.is_ascii_digit())?;
    let (mut parts, mut rest) = ([0; 3], text);
    for (place, part) in parts.iter_mut().enumerate() {
        if place > 0 {
            let [b'-' | b'/' | b'.' | b' ', ..] = rest.as_bytes() else { return None };
            rest = &rest[1..];
        }
        let (value, length) = match *rest.as_bytes() {
            [b'1', b'9', tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..]
            | [b'2', b'0', tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => {
                ((tens - b'0') * 10 + (ones - b'0'), 4)
            }
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => ((tens - b'0') * 10 + (ones - b'0'), 2),
            [ones @ b'0'..=b'9', ..] => (ones - b'0', 1),
            _ if place == 1 => {
                let start = rest.get(..3)?;
                let month = MONTHS.iter().position(|name| name.eq_ignore_ascii_case(start))?;
                (month as u8 + 1, rest.bytes().take_while(u8::is_ascii_alphabetic).count())
            }
            _ => return None,
        };
        (*part, rest) = (value, &rest[length..]);
    }
    let time = if rest.is_empty() { rest } else { rest.strip_prefix(['T', ' '])? };
    Some((parts, time))
}
