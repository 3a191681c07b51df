//! A condition on a field of the specific data, and what it means to routes, lists, claims and sums.

use std::cmp::Ordering;

use crate::base::fields::{FieldKind, member};
use crate::base::prelude::*;
use crate::base::{limits, text};
use crate::model::value::{self, Moment, Number};

/// A value is compared as its field's type or, where no schema gives one, as what it looks like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Condition {
    /// In any case.
    pub field: String,
    pub op: Op,
    /// A number may be given as text, unless that is ambiguous, as "12.500" is.
    /// A date is written 2027-03-25, and stands for the whole day.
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
    /// Filled, but with something that a sum leaves out.
    NotANumber,
}

impl Op {
    pub(crate) fn is_threshold(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::More | Self::AtLeast)
    }

    fn is_met_by(self, order: Ordering) -> bool {
        match self {
            Self::NotEquals => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::More => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            _ => order.is_eq(),
        }
    }
}

/// How a value stands to a condition. Of several conditions, the least counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Unmet,
    /// A threshold has nothing to compare.
    Blank,
    /// Only a guess could tell.
    Unread,
    Met,
}

impl From<bool> for Verdict {
    fn from(is_met: bool) -> Self {
        if is_met { Self::Met } else { Self::Unmet }
    }
}

/// A condition's value, which decides how the field's values are read.
#[derive(Debug, Clone, Serialize, Deserialize)]
enum Operand {
    Blank,
    Number(Json),
    Moment(Moment),
    Boolean(bool),
    Text(String),
}

/// A condition whose value suits its field.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Test {
    field: String,
    op: Op,
    operand: Operand,
    /// The field has a type, so any figures in it are meant as that.
    is_typed: bool,
}

impl Condition {
    /// `kind` is the field's type, if it has one.
    pub(crate) fn test(&self, kind: Option<FieldKind>) -> Result<Test> {
        let operand = self.operand(kind)?;
        Ok(Test { field: self.field.clone(), op: self.op, operand, is_typed: kind.is_some() })
    }

    /// For where a value that does not suit the field's type is no reason to refuse.
    pub(crate) fn lenient_test(&self, kind: Option<FieldKind>) -> Result<Test> {
        self.test(kind).or_else(|_| self.test(None))
    }

    fn operand(&self, kind: Option<FieldKind>) -> Result<Operand> {
        let (field, is_threshold) = (&self.field, self.op.is_threshold());
        let refuse = |message: String| Err(Error::invalid("value", message));
        let given = match (self.op, &self.value) {
            (Op::Empty | Op::NotANumber, Some(value))
                if !["true", "\"\""].contains(&value.text()) =>
            {
                return refuse(format!("`{}` takes no value.", Json::of(&self.op).plain()));
            }
            (Op::Empty | Op::NotANumber, _) => return Ok(Operand::Blank),
            (_, None) => return refuse(format!("Give a value to compare \"{field}\" with.")),
            (_, Some(value)) if value.text().starts_with(['{', '[']) => {
                return refuse(format!(
                    "Compare \"{field}\" with one value, not a list or object."
                ));
            }
            (_, Some(value)) => value,
        };
        text::at_most("value", &given.plain(), limits::SEARCH_CHARS)?;
        let json = given.text();
        let Some(typed) = value::text(json) else {
            return match self.op {
                Op::Equals | Op::NotEquals => Ok(Operand::Blank),
                _ => refuse(format!("Give a value to compare \"{field}\" with.")),
            };
        };
        let misfit = |expected: &str| {
            let shown = text::shortened(&given.plain(), 40);
            refuse(match value::is_ambiguous(&typed) && Number::of(json).is_none() {
                true => format!(
                    "\"{shown}\" can be read in two ways. Compare \"{field}\" with {} or with {typed}0.",
                    typed.replace('.', "")
                ),
                false => format!("Cannot compare \"{field}\" with \"{shown}\". Write {expected}."),
            })
        };
        let number = Number::of(json).map(|_| Operand::Number(given.clone()));
        let moment = Moment::of(json).map(Operand::Moment);
        let boolean = value::boolean(json).map(Operand::Boolean);
        match kind {
            _ if self.op == Op::Contains => Ok(Operand::Text(typed)),
            Some(FieldKind::Integer | FieldKind::Number) => {
                number.map_or_else(|| misfit("a number such as 10000.50"), Ok)
            }
            Some(FieldKind::Date | FieldKind::DateTime) => {
                moment.map_or_else(|| misfit("a date such as 2027-03-25"), Ok)
            }
            Some(FieldKind::Boolean) => boolean.map_or_else(|| misfit("yes or no"), Ok),
            // Compared as text, 600 would be more than 5000, and 9 more than "10,000".
            _ if is_threshold => match number.or(moment) {
                Some(operand) => Ok(operand),
                None if looks_like_figures(&typed) => {
                    misfit("a number such as 10000.50, or a date such as 2027-03-25")
                }
                None => Ok(Operand::Text(typed)),
            },
            Some(_) => Ok(Operand::Text(typed)),
            None => Ok(number.or(moment).or(boolean).unwrap_or(Operand::Text(typed))),
        }
    }
}

impl Test {
    /// For a threshold, whether it is a number or a date.
    pub fn threshold_kind(&self) -> Option<FieldKind> {
        match self.operand {
            Operand::Number(_) if self.op.is_threshold() => Some(FieldKind::Number),
            Operand::Moment(_) if self.op.is_threshold() => Some(FieldKind::Date),
            _ => None,
        }
    }

    /// What an unread value is not.
    pub fn expected(&self) -> &'static str {
        match self.operand {
            Operand::Moment(_) => "a date",
            Operand::Boolean(_) => "yes or no",
            _ => "a number",
        }
    }

    /// `json` is the field's value.
    pub fn verdict(&self, json: &str) -> Verdict {
        let Self { op, operand, .. } = self;
        let Some(plain) = value::plain(json) else {
            return match (op, operand) {
                (Op::Equals | Op::Empty, Operand::Blank) => Verdict::Met,
                (Op::NotEquals, Operand::Blank) => Verdict::Unmet,
                _ if op.is_threshold() => Verdict::Blank,
                _ => (*op == Op::NotEquals).into(),
            };
        };
        let order = match operand {
            Operand::Blank if *op == Op::NotANumber => return Number::of(json).is_none().into(),
            Operand::Blank => Some(Ordering::Greater),
            Operand::Text(part) if *op == Op::Contains => {
                return text::normalised(&plain).contains(part).into();
            }
            Operand::Text(given) => {
                let [own, given] =
                    [text::normalised(&plain), given.clone()].map(value::alphabetical);
                Some(own.cmp(&given))
            }
            Operand::Number(given) => {
                Number::of(json).map(|own| Some(own).cmp(&Number::of(given.text())))
            }
            Operand::Moment(Moment { day, millis: None }) => {
                Moment::of(json).map(|own| own.day.cmp(day))
            }
            Operand::Moment(given) => Moment::of(json).map(|own| own.cmp(given)),
            Operand::Boolean(given) => value::boolean(json).map(|own| own.cmp(given)),
        };
        match order {
            Some(Ordering::Equal) => op.is_met_by(Ordering::Equal).into(),
            _ if !op.is_threshold() && self.may_equal(json, &plain) => Verdict::Unread,
            Some(order) => op.is_met_by(order).into(),
            None if op.is_threshold() => Verdict::Unread,
            None => (*op == Op::NotEquals).into(),
        }
    }

    /// Whether a value may be the operand in another notation, as "12.500" may be 12500.
    fn may_equal(&self, json: &str, text: &str) -> bool {
        let has_digits_of = |given: &str| {
            let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
            digits(text).trim_matches('0') == digits(given).trim_matches('0')
        };
        let is_figures = || {
            looks_like_figures(text) || self.is_typed && text.contains(|c: char| c.is_ascii_digit())
        };
        match &self.operand {
            Operand::Blank => false,
            Operand::Number(given) => {
                Number::of(json).is_none() && is_figures() && has_digits_of(given.text())
            }
            Operand::Moment(_) => Moment::of(json).is_none() && is_figures(),
            Operand::Boolean(_) => self.is_typed && value::boolean(json).is_none(),
            Operand::Text(given) => {
                !self.is_typed
                    && looks_like_figures(given)
                    && Number::of(json).is_some()
                    && has_digits_of(given)
            }
        }
    }
}

/// How an item's data, as JSON text, stands to all the tests.
pub(crate) fn verdict(tests: &[Test], data: &str) -> Verdict {
    let mut least = Verdict::Met;
    for test in tests {
        least = least.min(test.verdict(member(data, &test.field)));
        if least == Verdict::Unmet {
            break;
        }
    }
    least
}

/// Figures with marks between them, and no letter.
pub(crate) fn looks_like_figures(text: &str) -> bool {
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
