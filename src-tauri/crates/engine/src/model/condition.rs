//! A condition on a field of the specific data, and what it means.

use crate::base::fields::FieldKind;
use crate::base::prelude::*;
use crate::base::value::{self, Moment, Number};

/// A value is compared as its field's type or, where no schema gives one, as what it looks like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Condition {
    /// In any case.
    pub field: String,
    pub op: Op,
    /// A number may be given as text. A date is written 2027-03-25, and stands for the whole day.
    pub value: Option<Json>,
}

/// Text ignores case. A blank meets only `empty`, and `not_equals` with a value that is not blank.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Equals,
    NotEquals,
    Contains,
    Less,
    AtMost,
    More,
    AtLeast,
    Empty,
}

/// An order of values. Blanks, and values of another type, are all alike and come before the rest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    Number,
    Moment,
    Text,
}

impl Scale {
    pub const ALL: [Self; 3] = [Self::Number, Self::Moment, Self::Text];

    pub fn compare(self, one: &str, other: &str) -> std::cmp::Ordering {
        match self {
            Self::Number => Number::of(one).cmp(&Number::of(other)),
            Self::Moment => Moment::of(one).cmp(&Moment::of(other)),
            Self::Text => value::text(one).cmp(&value::text(other)),
        }
    }
}

/// The stretch of a scale that a condition's value stands for. Only a day is more than one point.
pub(crate) struct Operand {
    pub scale: Scale,
    pub first: Json,
    pub last: Json,
}

impl Condition {
    /// `kind` is the field's type, if it has one.
    pub(crate) fn operand(&self, kind: Option<FieldKind>) -> Result<Operand> {
        let field = &self.field;
        let refuse = |message: String| Err(Error::invalid("value", message));
        let point = |scale, value: Json| Ok(Operand { scale, first: value.clone(), last: value });
        let given = match (self.op, &self.value) {
            (Op::Empty, Some(value)) if !["true", "\"\""].contains(&value.text()) => {
                return refuse("`empty` takes no value.".into());
            }
            (Op::Empty, _) => return point(Scale::Text, Json::of("")),
            (_, None) => return refuse(format!("Give a value to compare \"{field}\" with.")),
            (_, Some(value)) if value.text().starts_with(['{', '[']) => {
                return refuse(format!(
                    "Compare \"{field}\" with one value, not a list or object."
                ));
            }
            (_, Some(value)) => value.clone(),
        };
        text::at_most("value", &given.plain(), limits::SEARCH_CHARS)?;
        let is_ordering = matches!(self.op, Op::Less | Op::AtMost | Op::More | Op::AtLeast);
        let Some(typed) = value::text(given.text()) else {
            return match self.op {
                Op::Equals | Op::NotEquals => point(Scale::Text, given),
                _ => refuse(format!("Give a value to compare \"{field}\" with.")),
            };
        };
        let misfit = |expected: &str| {
            let shown = text::shortened(&given.plain(), 40);
            refuse(format!("Cannot compare \"{field}\" with \"{shown}\". Write {expected}."))
        };
        let (number, moment) = (Number::of(given.text()), Moment::of(given.text()));
        match (kind, moment) {
            _ if self.op == Op::Contains => point(Scale::Text, given),
            (None | Some(FieldKind::Integer | FieldKind::Number), _) if number.is_some() => {
                point(Scale::Number, given)
            }
            (Some(FieldKind::Integer | FieldKind::Number), _) => {
                misfit("a number such as 10000.50")
            }
            (None | Some(FieldKind::Date | FieldKind::DateTime), Some(Moment { day, millis })) => {
                let end_of_day = millis.is_none().then(|| Json::of(&format!("{day}T23:59:59.999")));
                let last = end_of_day.unwrap_or(given.clone());
                Ok(Operand { scale: Scale::Moment, first: given, last })
            }
            (Some(FieldKind::Date | FieldKind::DateTime), None) => {
                misfit("a date such as 2027-03-25")
            }
            (Some(FieldKind::Boolean), _) => match typed.as_str() {
                "yes" | "true" => point(Scale::Text, Json::of(&true)),
                "no" | "false" => point(Scale::Text, Json::of(&false)),
                _ => misfit("yes or no"),
            },
            // Compared as text, 9 would be more than "10,000".
            (None, _) if is_ordering && looks_like_figures(&typed) => {
                misfit("a number such as 10000.50, or a date such as 2027-03-25")
            }
            _ => point(Scale::Text, given),
        }
    }
}

/// Figures with marks between them, and no letter.
fn looks_like_figures(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && !text.contains(char::is_alphabetic)
        && text.contains(|c: char| !c.is_ascii_digit() && c != '-' && c != ':')
}

/// Refuses a list that is too long, or that names no field.
pub(crate) fn check_all(conditions: &[Condition]) -> Result<()> {
    if conditions.len() > limits::CONDITIONS {
        let message = format!("A filter can have at most {} conditions.", limits::CONDITIONS);
        return Err(Error::invalid("where", message));
    }
    conditions.iter().enumerate().try_for_each(|(place, condition)| {
        check_field_name(&format!("where[{place}].field"), &condition.field)
    })
}

pub(crate) fn check_field_name(at: &str, name: &str) -> Result<()> {
    text::required("field's name", name, limits::SEARCH_CHARS)
        .map(drop)
        .map_err(|error| error.at(at))
}
