//! What a number format adds to a number's meaning: that it is a date, a code such as 417 under
//! `00000`, or an amount in some currency. Its decimals only tell noise from a value.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

/// Excel takes no longer format.
const MAX_FORMAT_CHARS: usize = 255;
const GROUP_MARKS: &str = " ,.'’\u{a0}\u{202f}\u{2009}";

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    #[default]
    Number,
    Date {
        shows_time: bool,
        from_1904: bool,
    },
    Duration,
}

#[derive(Debug, Default)]
pub(super) struct NumberFormat {
    pub kind: Kind,
    /// Empty unless one of them makes a code.
    sections: Vec<Section>,
    unit: String,
    unit_leads: bool,
    /// How many it shows, unless it shows another number than the stored one.
    pub decimals: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Place {
    Zero,
    OptionalDigit,
    Point,
    Literal(char),
}

/// One of a format's parts between semicolons.
#[derive(Debug, Default)]
struct Section {
    /// How a number may compare to the bound, as in `[<=9999999]`.
    condition: Option<(Vec<Ordering>, f64)>,
    places: Vec<Place>,
    /// What stands outside quotes and brackets, in lower case.
    bare: String,
    elapsed: bool,
    grouped: bool,
    /// It shows another number than the stored one: a percentage, a fraction, thousands.
    scaled: bool,
}

impl NumberFormat {
    pub fn parse(format: &str, from_1904: bool) -> Self {
        let format: String = format.chars().take(MAX_FORMAT_CHARS).collect();
        let sections = Section::all_in(&format);
        let shows_time = sections.iter().any(|section| section.bare.contains(['h', 's']));
        let kind = match &sections[0] {
            first if first.elapsed => Kind::Duration,
            first if first.is_date() => Kind::Date { shows_time, from_1904 },
            _ => return Self::of_sections(sections),
        };
        Self { kind, ..Self::default() }
    }

    /// The format under which a number gives this text, as far as the text gives it away.
    pub fn that_shows(text: &str, value: f64) -> Self {
        let digits: String = text.chars().filter(char::is_ascii_digit).collect();
        let whole = (value.abs().trunc() as u64).to_string();
        let scaled =
            digits.len() < whole.len() || ["%", "E+", "E-"].iter().any(|s| text.contains(s));
        if scaled || text.len() > MAX_FORMAT_CHARS {
            return Self::default();
        }
        let has_decimals =
            value == 0.0 || value.fract() != 0.0 || digits.parse() != Ok(value.abs());
        let point = text.rfind(['.', ',']).filter(|_| has_decimals);
        let digit = if digits.starts_with('0') { Place::Zero } else { Place::OptionalDigit };
        let places = text.char_indices().filter_map(|(at, c)| match c {
            '-' if at == 0 && value < 0.0 => None,
            '0'..='9' if point.is_some_and(|point| at > point) => Some(Place::Zero),
            '0'..='9' => Some(digit),
            _ if point == Some(at) => Some(Place::Point),
            c => Some(Place::Literal(c)),
        });
        let mut format =
            Self::of_sections(vec![Section { places: places.collect(), ..Section::default() }]);
        let shows_text = |code: String| code.replace(',', ".") == text.trim().replace(',', ".");
        if !format.code(value, &value.to_string()).is_some_and(shows_text) {
            format.sections.clear();
        }
        format
    }

    fn of_sections(mut sections: Vec<Section>) -> Self {
        let first = &sections[0];
        let sign = |place: &Place| match *place {
            Place::Literal(c) if c.is_alphabetic() || is_currency(c) => Some(c),
            _ => None,
        };
        let unit = first.places.iter().filter(|_| !first.scaled).filter_map(sign).collect();
        let unit_leads =
            first.places.iter().take_while(|place| !place.is_digit()).any(|p| sign(p).is_some());
        let decimals =
            first.around_point().1.iter().filter(|place| place.is_digit() && !first.scaled).count();
        if !sections.iter().any(Section::makes_code) {
            sections.clear();
        }
        Self { kind: Kind::Number, sections, unit, unit_leads, decimals }
    }

    pub fn unit(&self) -> Option<&str> {
        Some(self.unit.as_str()).filter(|unit| !unit.is_empty())
    }

    pub fn with_unit(&self, number: &str) -> String {
        let unit = &self.unit;
        match (self.unit_leads, unit.chars().count()) {
            (true, 1) => format!("{unit}{number}"),
            (true, _) => format!("{unit} {number}"),
            (false, _) => format!("{number} {unit}"),
        }
    }

    /// The number as it is shown, if the format makes a code of it and hides none of its digits.
    pub fn code(&self, value: f64, text: &str) -> Option<String> {
        let applies = |section: &&Section| {
            let condition = section.condition.as_ref();
            condition.is_none_or(|(allowed, bound)| allowed.contains(&value.total_cmp(bound)))
        };
        let section = self.sections.iter().find(applies).filter(|section| section.makes_code())?;
        let (sign, text) = text.split_at(usize::from(text.starts_with('-')));
        Some(format!("{sign}{}", section.show(text)?.trim()))
    }
}

fn is_currency(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20a0}'..='\u{20cf}' | '￥')
}

impl Place {
    fn is_digit(&self) -> bool {
        matches!(self, Self::Zero | Self::OptionalDigit)
    }

    fn filled_from(&self, digits: &mut impl Iterator<Item = char>) -> Option<char> {
        match *self {
            Self::Zero => digits.next().or(Some('0')),
            Self::OptionalDigit => digits.next(),
            Self::Point => Some('.'),
            Self::Literal(c) => Some(c),
        }
    }
}

impl Section {
    /// Follows ECMA-376, 18.8.31. There is always at least one.
    fn all_in(format: &str) -> Vec<Self> {
        let (mut sections, mut section) = (Vec::new(), Self::default());
        let mut rest = format.chars();
        while let Some(next) = rest.next() {
            let ahead = rest.as_str().to_ascii_lowercase();
            let after_letter = section.bare.ends_with(char::is_alphabetic);
            section.bare.push(next.to_ascii_lowercase());
            match next.to_ascii_lowercase() {
                ';' => sections.push(std::mem::take(&mut section)),
                '0' => section.places.push(Place::Zero),
                '#' | '?' => section.places.push(Place::OptionalDigit),
                // As in `Rs. 0.00`.
                '.' if after_letter => section.places.push(Place::Literal('.')),
                '.' => section.places.push(Place::Point),
                ',' if ahead.starts_with(['0', '#', '?']) => section.grouped = true,
                ',' | '%' | '/' => section.scaled = true,
                '\\' => section.places.extend(rest.next().map(Place::Literal)),
                '"' => section.add_literal(rest.by_ref().take_while(|c| *c != '"')),
                '[' => {
                    section.add_tag(&rest.by_ref().take_while(|c| *c != ']').collect::<String>())
                }
                // Blank space as wide as the next character, or filled with it.
                '_' | '*' => _ = rest.next(),
                'g' if ahead.starts_with("eneral") => {
                    rest.nth("eneral".len() - 1);
                    section.places.push(Place::Zero);
                }
                'e' if ahead.starts_with(['+', '-']) => section.scaled = true,
                '@' => {}
                _ => section.places.push(Place::Literal(next)),
            }
        }
        sections.push(section);
        sections
    }

    fn add_literal(&mut self, text: impl Iterator<Item = char>) {
        self.places.extend(text.map(Place::Literal));
    }

    /// What stands in square brackets: a currency and locale, a condition, `[h]`, or a colour.
    fn add_tag(&mut self, tag: &str) {
        let (operator, bound) = tag.split_at(tag.find(|c| !"<=>".contains(c)).unwrap_or(0));
        if let Some(currency) = tag.strip_prefix('$') {
            self.add_literal(currency.chars().take_while(|c| *c != '-'));
        } else if let (false, Ok(bound)) = (operator.is_empty(), bound.trim().parse()) {
            let signs = [('<', Ordering::Less), ('=', Ordering::Equal), ('>', Ordering::Greater)];
            let allowed = signs.into_iter().filter(|(sign, _)| operator.contains(*sign));
            self.condition = Some((allowed.map(|(_, order)| order).collect(), bound));
        } else if !tag.is_empty() && tag.chars().all(|c| "hmsHMS".contains(c)) {
            self.elapsed = !self.places.iter().any(Place::is_digit);
        }
    }

    /// Programs leave units such as `EUR` and `kg` unquoted, so a date's letter proves nothing alone.
    fn is_date(&self) -> bool {
        // No unit has these. Zeros beside them are fractions of a second, or a fixed time of day.
        let is_certain =
            ["yy", "dd-mm", "dd/mm", "dd.mm", "mm/dd", ":m", ":s", "ss.0", "ss,0", "am/pm"]
                .iter()
                .any(|code| self.bare.contains(code));
        // An era, `g`, only comes with a year. `aaa` is the weekday in East Asia.
        let is_code = |word: &str| {
            word.starts_with("aaa")
                || word.contains(|c| c != 'g') && word.chars().all(|c| "ymdhsegb".contains(c))
        };
        is_certain
            || !self.places.iter().any(Place::is_digit)
                && self.bare.split(|c: char| !c.is_ascii_alphabetic()).any(is_code)
    }

    fn around_point(&self) -> (&[Place], &[Place]) {
        let point = self.places.iter().position(|place| *place == Place::Point);
        self.places.split_at(point.unwrap_or(self.places.len()))
    }

    /// It puts zeros or a label in front of the digits, or more than thousands marks among them.
    fn makes_code(&self) -> bool {
        let (whole, _) = self.around_point();
        let first = whole.iter().position(Place::is_digit);
        let Some((first, last)) = first.zip(whole.iter().rposition(Place::is_digit)) else {
            return false;
        };
        let is_literal =
            |place: &Place, test: fn(char) -> bool| matches!(place, Place::Literal(c) if test(*c));
        let (before, among) = (&whole[..first], &whole[first..last]);
        let pads = among.contains(&Place::Zero)
            || before.iter().any(|place| is_literal(place, |c| c.is_ascii_digit()));
        let labels = matches!(before, [.., Place::Literal(letter), Place::Literal('-' | '/')] if letter.is_alphabetic());
        let splits = among.iter().any(|place| is_literal(place, |c| !GROUP_MARKS.contains(c)));
        !self.scaled && !self.grouped && (pads || labels || splits)
    }

    fn show(&self, number: &str) -> Option<String> {
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let (before, after) = self.around_point();
        let first = before.iter().position(Place::is_digit)?;
        let mut digits = whole.trim_start_matches('0').chars().rev();
        let mut backwards = Vec::new();
        for (index, place) in before.iter().enumerate().rev() {
            backwards.extend(place.filled_from(&mut digits));
            // Digits beyond the format's places all go to the first one.
            if index == first {
                backwards.extend(&mut digits);
            }
        }
        let mut decimals = fraction.chars();
        let after = after.iter().filter_map(|place| place.filled_from(&mut decimals));
        let shown = backwards.into_iter().rev().chain(after).collect();
        decimals.next().is_none().then_some(shown)
    }
}

/// The number format of each of an Excel workbook's cell styles.
#[derive(Default)]
pub(super) struct Styles {
    formats: Vec<Arc<NumberFormat>>,
    general: NumberFormat,
}

impl Styles {
    /// What a format takes in memory, at most.
    pub const FORMAT_BYTES: usize = 4_096;

    pub fn new(format_ids: &[u16], custom: &HashMap<u16, String>, from_1904: bool) -> Self {
        let mut parsed = HashMap::new();
        let format = |id: &u16| {
            let format = custom.get(id).map_or(built_in(*id), String::as_str);
            let parse = || Arc::new(NumberFormat::parse(format, from_1904));
            Arc::clone(parsed.entry(*id).or_insert_with(parse))
        };
        Self { formats: format_ids.iter().map(format).collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.formats.is_empty()
    }

    pub fn format(&self, style: usize) -> &NumberFormat {
        self.formats.get(style).map_or(&self.general, |format| &**format)
    }
}

/// A format with the same meaning as the built-in one (ECMA-376, 18.8.30).
fn built_in(id: u16) -> &'static str {
    match id {
        2 | 4 | 39 | 40 | 43 => "0.00",
        5 | 6 | 42 => "$0",
        7 | 8 | 44 => "$0.00",
        14..=17 | 27..=31 | 34..=36 | 50..=58 => "yyyy-mm-dd",
        18..=22 | 32 | 33 | 45 | 47 => "hh:mm",
        46 => "[h]:mm:ss",
        _ => "General",
    }
}
