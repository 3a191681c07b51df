//! Protected and guarded fields, and what counts as a change to one.

use indexmap::IndexMap;

use crate::base::prelude::*;
use crate::model::condition::{check_field_name, looks_like_figures};
use crate::model::value::{self, Number};
use crate::model::{echo, figures};

/// A change of a protected or guarded field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct FieldChange {
    pub field: String,
    /// Null where the item lacked the field.
    pub before: Option<Json>,
    pub after: Option<Json>,
    pub actor: String,
    pub at: Timestamp,
    pub reason: Option<String>,
    /// Output replaced the value. Otherwise it was edited or converted.
    #[serde(default)]
    pub by_output: bool,
}

/// Names of fields. Each also covers its other spellings, such as "iban ".
#[derive(Debug, Default, Clone)]
pub(crate) struct Names(pub Vec<String>);

pub(crate) fn is_same_field(one: &str, other: &str) -> bool {
    crate::base::fields::same_name(one.trim(), other.trim())
}

impl Names {
    /// As a queue stores its protected fields.
    pub fn checked(names: &[String]) -> Result<Vec<String>> {
        if names.len() > limits::PROTECTED_FIELDS {
            let most = limits::PROTECTED_FIELDS;
            let message = format!("A queue can protect at most {most} fields.");
            return Err(Error::invalid("protected_fields", message));
        }
        let mut kept = Self::default();
        kept.add(names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()));
        kept.0.iter().try_for_each(|name| check_field_name("protected_fields", name))?;
        Ok(kept.0)
    }

    pub fn covers(&self, field: &str) -> bool {
        self.0.iter().any(|name| is_same_field(name, field))
    }

    pub fn add(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        for name in names {
            if !self.covers(name.as_ref()) {
                self.0.push(name.as_ref().to_owned());
            }
        }
    }
}

/// The fields whose changes count.
#[derive(Debug, Default, Clone)]
pub(crate) struct Guarded {
    /// Any difference counts, even filling in a blank.
    pub protected: Names,
    /// Another value counts.
    pub named: Names,
    /// So does a first value in these.
    pub even_blank: Names,
    /// And a first value in any named field, unless output gives it.
    pub edits_of_blanks: bool,
    /// Every field with a number counts as named.
    pub numbers: bool,
}

impl Guarded {
    pub fn add(&mut self, other: &Self) {
        self.protected.add(&other.protected.0);
        self.named.add(&other.named.0);
        self.even_blank.add(&other.even_blank.0);
        self.edits_of_blanks |= other.edits_of_blanks;
        self.numbers |= other.numbers;
    }

    pub fn is_empty(&self) -> bool {
        self.protected.0.is_empty() && self.named.0.is_empty() && !self.numbers
    }

    /// Whether a field that is not protected must keep this value.
    pub fn keeps(&self, field: &str, value: &Json) -> bool {
        self.even_blank.covers(field)
            || !is_blank(Some(value))
                && (self.named.covers(field) || self.numbers && has_number(value))
    }

    /// Those that replacing the data would change, each with both values.
    pub fn changed(&self, before: &Json, after: &Json) -> Vec<(String, [Option<Json>; 2])> {
        if self.is_empty() || before == after {
            return Vec::new();
        }
        let (before, after) = (before.entries(), after.entries());
        let names = before.keys().chain(after.keys().filter(|name| !before.contains_key(*name)));
        names
            .filter(|name| before.get(*name) != after.get(*name))
            .filter(|name| self.counts(name, &before, after.get(*name)))
            .map(|name| (name.clone(), [before.get(name).cloned(), after.get(name).cloned()]))
            .collect()
    }

    fn counts(&self, field: &str, before: &IndexMap<String, Json>, new: Option<&Json>) -> bool {
        if self.protected.covers(field) {
            return true;
        }
        let spellings = before.iter().filter(|(name, _)| is_same_field(name, field));
        let mut held =
            spellings.map(|(_, value)| value).filter(|it| !is_blank(Some(it))).peekable();
        if held.peek().is_none() {
            let counts = |new| {
                self.even_blank.covers(field) || self.edits_of_blanks && self.keeps(field, new)
            };
            return !is_blank(new) && new.is_some_and(counts);
        }
        let becomes_number = self.numbers && new.is_some_and(has_number);
        held.any(|old| {
            (becomes_number || self.keeps(field, old)) && !new.is_some_and(|new| reads_as(old, new))
        })
    }

    /// The first that values such as an output would change. They may leave a field out or repeat it.
    pub fn overwritten(&self, data: &Json, values: &Json) -> Option<String> {
        let by_output = Self { edits_of_blanks: false, ..self.clone() };
        by_output.changed(data, &laid_over(data, values)).into_iter().next().map(|(name, _)| name)
    }

    /// For a request's `part`, which would change the field.
    pub fn refusal(&self, field: &str, part: &str) -> Error {
        let (kept, only) = (self.in_words(field), "Only an edit with a reason can.");
        Error::invalid(part, format!("{kept}, so this {part} cannot change it. {only}"))
    }

    pub fn in_words(&self, field: &str) -> String {
        let how = if self.protected.covers(field) { "protected" } else { "guarded for approval" };
        format!("\"{field}\" is {how}")
    }
}

/// The data as it is passed on with this output.
pub(crate) fn laid_over(data: &Json, output: &Json) -> Json {
    let mut entries = data.entries();
    entries.extend(echo::restored(data, output).entries());
    Json::of(&entries)
}

pub(crate) fn is_blank(value: Option<&Json>) -> bool {
    value.is_none_or(|value| value::plain(value.text()).is_none())
}

/// 8400, 8400.0 and "8400.00" are one amount.
fn reads_as(old: &Json, new: &Json) -> bool {
    old == new || Number::of(old.text()).is_some_and(|old| Number::of(new.text()) == Some(old))
}

/// At any depth, and in any notation.
fn has_number(value: &Json) -> bool {
    match value.text().as_bytes()[0] {
        b'{' => value.entries().values().any(has_number),
        b'[' => value.decode::<Vec<Json>>().unwrap_or_default().iter().any(has_number),
        b'"' => {
            Number::of(value.text()).is_some()
                || looks_like_figures(&value.plain()) && !figures::looks_like_a_date(&value.plain())
        }
        first => first == b'-' || first.is_ascii_digit(),
    }
}
