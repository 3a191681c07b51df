//! What makes two failures the same, so that eighty of them show as four.
//!
//! A reason's pattern has a gap for what varies from case to case: the item's own values, and ids,
//! numbers and dates. An error code is not such a number, since it tells causes apart.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::prelude::*;
use crate::model::item::{Exception, Item};

const GAP: &str = "…";
const PATTERN_CHARS: usize = 300;
/// These bound the time that the writer spends on one failure.
const REASON_CHARS: usize = 1_000;
const MOST_VALUES: usize = 500;
const MOST_DEPTH: u32 = 4;
/// Values that a reason has by chance, and not because they are the item's.
const COMMON_WORDS: [&str; 9] =
    ["yes", "no", "none", "null", "true", "false", "error", "failed", "unknown"];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A word with a digit in it, and the further ones, month names and marks that make it a date or time.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"[\w.:/+@-]*\d(?:[\w.,:/+@-]*\w)?";
    let calendar = r"\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?|(?:mon|tue|wed|thu|fri|sat|sun)(?:(?:s|nes|rs|ur)?day)?|am|pm)\b";
    regex(&format!(r"(?i)(?:{calendar}[,.]? )*{word}(?:[,.]? (?:{word}|{calendar}))*"))
});

/// Each way of writing an error code, with the code in a group.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    let lettered = r"[A-Z]{1,8}[-_]?[0-9]{2,6}[A-Z]?";
    let announced = r"(?i:https?(?:/[0-9.]+)?|status(?:_?code)?|(?:error_?)?code|\w*error|errno|err|exit|sqlstate|hresult|rc|msg|message|fehler|erreur|answered|replied|responded)";
    let phrase = "Bad|Unauthori[sz]ed|Forbidden|Not|Conflict|Gone|Unprocessable|Too|Internal|Service|Gateway|Client|Server|Request|Method";
    let ways = [
        format!(
            r#"\b{announced}(?: with| was| is)?[ :=#("'\[]{{1,4}}(0x[0-9A-Fa-f]{{1,8}}|[A-Z][0-9A-Z] [0-9]{{3}}|{lettered}|[0-9]{{2}}[A-Z][0-9]{{2}}|-?[0-9]{{1,5}})\b"#
        ),
        format!(r"\b(?<phrased>[45][0-9]{{2}})\)?:? \(?(?:{phrase})\b"),
        r"\b(?i:returned|got|received) ([45][0-9]{2})(?:$|[.:;)]| for | from )".into(),
        r"\b((?:ORA|PLS|TNS|SQL|AADSTS|ERR|E)[-_]?[0-9]{2,6}[A-Z]?|0x8[0-9A-Fa-f]{7})\b".into(),
        format!(r"(?:^|: )({lettered}):"),
        format!(r"^\[({lettered})\]"),
    ];
    regex(&ways.join("|"))
});

/// Gaps with only marks between them, so that a list of three is like a list of two.
static GAPS: LazyLock<Regex> =
    LazyLock::new(|| regex(&format!("[€$£¥]?{GAP}(?:[ ,;/€$£¥-]*{GAP})*(?: ?[€$£¥])?")));

impl Item {
    /// Equal for failures of one kind and pattern. Abandoned rows share one.
    pub(crate) fn cause(&self) -> Option<String> {
        let Some(Exception { kind, reason, .. }) = &self.exception else {
            return self.abandoned_reason.as_ref().map(|_| "unknown".into());
        };
        let pattern = if self.internal.has_standard_reason {
            reason.clone()
        } else {
            self.pattern_in(&headline(reason))
        };
        Some(format!("{}: {}", Json::of(kind).plain(), fold(&pattern)))
    }

    fn pattern_in(&self, reason: &str) -> String {
        let mut own = OwnWords::default();
        own.values.extend(self.reference.clone());
        own.gather(&self.data, 0);
        self.output.iter().for_each(|output| own.gather(output, 0));

        let codes = codes_in(reason, &own);
        let with_gaps = |mut gaps: Vec<Range<usize>>| {
            gaps.retain(|gap| {
                !codes.iter().any(|code| code.start <= gap.start && gap.end <= code.end)
            });
            let mut start = 0;
            for code in codes.iter().chain([&(reason.len()..reason.len())]) {
                let numbered = NUMBERED.find_iter(&reason[start..code.start]);
                gaps.extend(numbered.map(|found| start + found.start()..start + found.end()));
                start = code.end;
            }
            without(reason, gaps)
        };
        // A reason that is itself one of the item's values would leave nothing to read.
        let pattern = Some(with_gaps(own.places_in(reason)))
            .filter(|pattern| pattern.contains(char::is_alphabetic))
            .unwrap_or_else(|| with_gaps(Vec::new()));
        text::shortened(&pattern, PATTERN_CHARS)
    }
}

/// The pattern that a cause stands for, with the capitals of one of its reasons.
pub(crate) fn pattern_of(cause: &str, reason: &str) -> String {
    let Some((_, pattern)) = cause.split_once(": ") else {
        return "The work may or may not have been done".into();
    };
    let reason = headline(reason);
    let mut rest = reason.as_str();
    let written = pattern.split(GAP).map(|fixed| match places(rest, fixed).first() {
        Some(place) => {
            let found = &rest[place.clone()];
            rest = &rest[place.end..];
            found
        }
        None => fixed,
    });
    written.collect::<Vec<_>>().join(GAP)
}

/// The reason on one line. A Python traceback says what happened in its last.
fn headline(reason: &str) -> String {
    let told = if reason.starts_with("Traceback (most recent call last)") {
        reason.trim_end().lines().next_back().unwrap_or(reason)
    } else {
        reason
    };
    text::shortened(told, REASON_CHARS).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Where `part` stands in `text`, in any case.
fn places(text: &str, part: &str) -> Vec<Range<usize>> {
    let part = fold(part);
    let (mut folded, mut origins) = (String::new(), Vec::new());
    for (at, letter) in text.char_indices() {
        match letter.is_ascii() {
            true => folded.push(letter.to_ascii_lowercase()),
            false => folded += &fold(letter.encode_utf8(&mut [0; 4])),
        }
        origins.resize(folded.len(), at);
    }
    origins.push(text.len());
    folded.match_indices(&part).map(|(at, _)| origins[at]..origins[at + part.len()]).collect()
}

fn codes_in(reason: &str, own: &OwnWords) -> Vec<Range<usize>> {
    // In "PO 404 Not found", the number may be the item's own.
    let is_own = |code: regex::Match| own.values.iter().any(|value| value == code.as_str());
    let codes = CODE.captures_iter(reason).filter(|it| !it.name("phrased").is_some_and(is_own));
    let codes = codes.filter_map(|found| found.iter().skip(1).flatten().next());
    let codes = codes.filter(|code| {
        // "Error 2027-03-01" and "status 12.50" only begin like codes.
        let mut after = reason[code.end()..].chars();
        let goes_on = after.next().is_some_and(|mark| ".,:/-".contains(mark))
            && after.next().is_some_and(|next| next.is_ascii_digit());
        !goes_on && !own.has_id_like(code.as_str())
    });
    codes.map(|code| code.range()).collect()
}

fn without(reason: &str, mut gaps: Vec<Range<usize>>) -> String {
    gaps.sort_by_key(|gap| gap.start);
    let (mut pattern, mut written) = (String::new(), 0);
    for gap in gaps {
        pattern.extend([&reason[written..gap.start.max(written)], GAP]);
        written = written.max(gap.end);
    }
    GAPS.replace_all(&(pattern + &reason[written..]), GAP).into_owned()
}

/// What an item holds.
#[derive(Default)]
struct OwnWords {
    values: Vec<String>,
    /// The words of its fields' names, folded.
    names: Vec<String>,
}

impl OwnWords {
    fn gather(&mut self, json: &Json, depth: u32) {
        if self.values.len() >= MOST_VALUES || depth > MOST_DEPTH {
            return;
        }
        if json.is_object() {
            for (name, value) in json.entries().into_iter().take(MOST_VALUES) {
                self.names.extend(name.split(|it: char| !it.is_alphabetic()).map(fold));
                self.gather(&value, depth + 1);
            }
        } else if json.text().starts_with('[') {
            let list: Vec<Json> = json.decode().unwrap_or_default();
            list.iter().for_each(|value| self.gather(value, depth + 1));
        } else if json.text().len() <= REASON_CHARS {
            self.values.push(json.plain().split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }

    /// With INV-17 among its values, INV-12 is another invoice.
    fn has_id_like(&self, code: &str) -> bool {
        fn series(id: &str) -> Option<&str> {
            Some(&id[..id.find(|it: char| it.is_ascii_digit())?])
        }
        let wanted = series(code).filter(|series| series.contains(char::is_alphabetic));
        wanted.is_some() && self.values.iter().any(|value| series(value) == wanted)
    }

    /// Where its values stand in a reason, as whole words.
    fn places_in(&self, reason: &str) -> Vec<Range<usize>> {
        // Chinese and Japanese put no space between words.
        let in_a_word = |letter: char| letter.is_alphanumeric() && letter < '\u{2E80}';
        let folded_reason = fold(reason);
        let mut found = Vec::new();
        for value in &self.values {
            let folded = fold(value);
            // Beside a field "Invoice date", the type "Invoice" is just what the team calls its cases.
            if value.chars().nth(1).is_none()
                || !value.contains(char::is_alphanumeric)
                || !folded_reason.contains(&folded)
                || COMMON_WORDS.contains(&folded.as_str()) && *value != value.to_uppercase()
                || self.names.contains(&folded)
            {
                continue;
            }
            found.extend(places(reason, value).into_iter().filter(|place| {
                let written = &reason[place.clone()];
                // The status "Open" is not in "could not open", nor the country "IT" in "It".
                let is_meant = !value.chars().all(char::is_alphabetic)
                    || written == value
                    || written == value.to_uppercase();
                is_meant
                    && !reason[..place.start].ends_with(in_a_word)
                    && !reason[place.end..].starts_with(in_a_word)
            }));
        }
        found
    }
}
