//! What text such as "EUR 60.000,00" may stand for. Only the controls ask, so that nobody gets round
//! one by choosing a reading. No value is ever stored, compared or added up by this.

use std::sync::LazyLock;

use bigdecimal::BigDecimal;
use regex::Regex;

use crate::base::json::Json;
use crate::model::value::NUMBER_CHARS;

/// Figures with nothing around them but signs and a currency's code. "60k" and ",50" say more.
static PLAIN_AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let around = r"[\s\p{Sc}()+−–-]|[A-Z]{3}";
    Regex::new(&format!(r"^(?:{around})*[0-9]\P{{L}}*(?:{around})*$"))
        .expect("the pattern is valid")
});

/// Day, month and year in any order and with any usual mark, and perhaps a time.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"\d{1,2}(?:[./-] ?\d{1,2}){2}(?:\d\d)?|\d{4}(?:[./-] ?\d{1,2}){2}";
    Regex::new(&format!(r"^\s*(?:{date})\.?(?:,?\s[\d\s:.+-]*)?$")).expect("the pattern is valid")
});

pub(crate) fn looks_like_a_date(text: &str) -> bool {
    DATE.is_match(text)
}

/// Its readings. A dash or a bracket may or may not make them negative, as in "4'000.-".
pub(crate) fn amounts(value: &Json) -> Vec<BigDecimal> {
    let text = value.plain();
    let mut amounts = if PLAIN_AMOUNT.is_match(&text) { readings(value) } else { Vec::new() };
    if text.contains(['-', '−', '–', '(']) {
        amounts.extend(amounts.clone().into_iter().map(|it| -it));
    }
    amounts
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
