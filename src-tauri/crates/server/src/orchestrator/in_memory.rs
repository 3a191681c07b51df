//! Comparisons on the short lists: queues and folders.

use std::cmp::Ordering as Compared;

use serde_json::Value;
use worktray_engine::{Test, fold};

use super::logic::{Comparison, Logic, is_text_test, meets, unsupported};
use super::parse::{self, Literal};
use super::query::Row;
use super::{Refusal, invalid};

impl Logic<bool> {
    pub fn holds(&self) -> bool {
        match self {
            Self::Leaf(holds) => *holds,
            Self::Not(inner) => !inner.holds(),
            Self::All(parts) => parts.iter().all(Self::holds),
            Self::Any(parts) => parts.iter().any(Self::holds),
        }
    }
}

/// A property of a row that is already in memory, in a form that compares.
pub fn value_in(row: &Row, name: &str) -> Result<Literal, Refusal> {
    let (name, json) = row
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .ok_or_else(|| unsupported("property", name))?;
    Ok(match json.decode().unwrap_or_default() {
        Value::Bool(holds) => Literal::Boolean(holds),
        Value::Number(number) => Literal::Number(number.as_i64().unwrap_or_default()),
        Value::String(text) if name.ends_with("Time") || *name == "LastProcessed" => {
            parse::time(&text).map_or(Literal::Null, Literal::Time)
        }
        Value::String(text) => Literal::Text(text),
        _ => Literal::Null,
    })
}

pub fn compared(one: &Literal, other: &Literal) -> Option<Compared> {
    match (one, other) {
        (Literal::Null, Literal::Null) => Some(Compared::Equal),
        (Literal::Boolean(one), Literal::Boolean(other)) => Some(one.cmp(other)),
        (Literal::Number(one), Literal::Number(other)) => Some(one.cmp(other)),
        (Literal::Time(one), Literal::Time(other)) => Some(one.cmp(other)),
        // These rows are queues and folders, whose names ignore case.
        (Literal::Text(one), Literal::Text(other)) => Some(fold(one).cmp(&fold(other))),
        _ => None,
    }
}

pub fn row_meets(row: &Row, (name, _, test, wanted): Comparison) -> Result<bool, Refusal> {
    let found = value_in(row, name)?;
    Ok(match (test, &found, wanted) {
        (Test::Contains, Literal::Text(text), Literal::Text(part)) => {
            fold(text).contains(&fold(part))
        }
        (Test::StartsWith, Literal::Text(text), Literal::Text(part)) => {
            fold(text).starts_with(&fold(part))
        }
        (Test::EndsWith, Literal::Text(text), Literal::Text(part)) => {
            fold(text).ends_with(&fold(part))
        }
        (_, Literal::Null, _) | (_, _, Literal::Null) => {
            !is_text_test(test) && meets(compared(&found, wanted), test)
        }
        _ => match compared(&found, wanted).filter(|_| !is_text_test(test)) {
            None => {
                return Err(invalid(format!(
                    "{name} cannot be tested against that value in $filter."
                )));
            }
            order => meets(order, test),
        },
    })
}
