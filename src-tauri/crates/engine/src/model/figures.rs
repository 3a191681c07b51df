//! What text such as "EUR 60.000,00" may stand for. Only the controls ask, so that nobody gets round
//! one by choosing a reading. No value is ever stored, compared or added up by this.

use std::sync::LazyLock;

use bigdecimal::BigDecimal;
use iso_currency::{Currency, IntoEnumIterator};
use regex::Regex;

use crate::base::fields::same_name;
use crate::base::json::Json;
use crate::model::value::NUMBER_CHARS;

/// Figures with nothing around them but signs and words. ",50" says more.
static PLAIN_AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let around = r"[\s\p{Sc}\p{L}()+−–-]*";
    Regex::new(&format!(r"^{around}[0-9]\P{{L}}*{around}\.?$")).expect("the pattern is valid")
});

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{L}+\p{Sc}?").expect("the pattern is valid"));

/// A day in any order, with any usual mark and perhaps a time; a month of a year; or a range of either.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let day = r"\d{1,2}(?:[./-] ?\d{1,2}){2}(?:\d\d)?|\d{4}(?:[./-] ?\d{1,2}){2}";
    let (year, month) = (r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])");
    let one = format!(r"(?:(?:{day})\.?(?:,?\s[\d\s:.,+-]*)?|{month}/{year}|{year}/{month})");
    Regex::new(&format!(r"^\s*{one}(?:\s*[–-]\s*{one})?\s*$")).expect("the pattern is valid")
});

pub(crate) fn looks_like_a_date(text: &str) -> bool {
    DATE.is_match(text)
}

/// Any other word may multiply the figures, as in "60 TSD" or "TEUR 60". So may a single letter, as in "60K".
fn is_currency(word: &str) -> bool {
    word.chars().count() > 1
        && Currency::iter().any(|it| {
            let symbol = it.symbol().symbol;
            [it.code(), it.name(), symbol.trim_end_matches('.')]
                .iter()
                .any(|it| same_name(it, word))
        })
}

/// Its readings. A later dash or a bracket may or may not make them negative, as in "4'000.-".
pub(crate) fn amounts(value: &Json) -> Vec<BigDecimal> {
    let text = value.plain();
    let is_plain =
        PLAIN_AMOUNT.is_match(&text) && WORD.find_iter(&text).all(|it| is_currency(it.as_str()));
    let signs: &[i8] = match text.find(['-', '−', '–', '(']) {
        None => &[1],
        Some(0) if !text.starts_with('(') => &[-1],
        Some(_) => &[1, -1],
    };
    let readings = if is_plain { readings(value) } else { Vec::new() };
    readings.iter().flat_map(|it| signs.iter().map(move |sign| it * sign)).collect()
}

/// Without their sign. Two if its last mark may part the thousands or the decimals, and none for a date.
fn readings(value: &Json) -> Vec<BigDecimal> {
    let text = value.plain();
    let text = text.trim_matches(|c: char| !c.is_ascii_digit());
    let is_figure = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c);
    if text.len() > NUMBER_CHARS || !text.chars().all(is_figure) {
        return Vec::new();
    }
    let digits = |part: &str| part.replace(|c: char| !c.is_ascii_digit(), "");
    let Some(at) = text.rfind(['.', ',']) else { return Vec::from_iter(digits(text).parse()) };
    let (whole, mark, fraction) = (&text[..at], &text[at..=at], &text[at + 1..]);
    let has_other_mark = whole.replace(mark, "").contains(['.', ',']);
    let parts_thousands = fraction.len() == 3 && !has_other_mark && !whole.starts_with('0');
    let readings = [
        parts_thousands.then(|| digits(text)),
        (!whole.contains(mark)).then(|| format!("{}.{}", digits(whole), digits(fraction))),
    ];
    readings.into_iter().flatten().filter_map(|it| it.parse().ok()).collect()
}

/// Text such as "612.500" or "EUR 60,000".
pub(crate) fn has_two_readings(value: &Json) -> bool {
    value.text().starts_with('"') && readings(value).len() > 1
}
