//! A parsed filter as logic over comparisons, each of one property with one value.

use std::cmp::Ordering as Compared;

use worktray_engine::Test;

use super::parse::{Expression, Literal};
use super::{Refusal, invalid};

/// A comparison with the property on the left: its name, whether it is lowered, the test, the value.
pub type Comparison<'a> = (&'a str, bool, Test, &'a Literal);

/// A filter's logic, over comparisons that have been resolved.
pub enum Logic<T> {
    Leaf(T),
    Not(Box<Logic<T>>),
    All(Vec<Logic<T>>),
    Any(Vec<Logic<T>>),
}

pub fn unsupported(what: &str, name: &str) -> Refusal {
    invalid(format!("The {what} {name} is not supported."))
}

pub fn resolve<T>(
    expression: &Expression,
    leaf: &dyn Fn(Comparison) -> Result<T, Refusal>,
) -> Result<Logic<T>, Refusal> {
    use Expression::{All, Any, Call, Compare, Literal as Value, Not, Property};
    let each = |parts: &[Expression]| {
        parts.iter().map(|part| resolve(part, leaf)).collect::<Result<_, _>>()
    };
    let (left, test, right) = match expression {
        All(parts) => return Ok(Logic::All(each(parts)?)),
        Any(parts) => return Ok(Logic::Any(each(parts)?)),
        Not(inner) => return Ok(Logic::Not(Box::new(resolve(inner, leaf)?))),
        Value(Literal::Boolean(holds)) => {
            return Ok(if *holds { Logic::All(vec![]) } else { Logic::Any(vec![]) });
        }
        Property(name) => {
            return Ok(Logic::Leaf(leaf((name, false, Test::Eq, &Literal::Boolean(true)))?));
        }
        Value(_) => return Err(invalid("$filter must be a condition, not a value.")),
        Call(name, arguments) => match (name.to_lowercase().as_str(), &arguments[..]) {
            ("contains", [left, right @ Value(_)]) => (left, Test::Contains, right),
            ("startswith", [left, right @ Value(_)]) => (left, Test::StartsWith, right),
            ("endswith", [left, right @ Value(_)]) => (left, Test::EndsWith, right),
            ("contains" | "startswith" | "endswith", [left, right @ Call(..)])
                if constant(right).is_some() =>
            {
                return resolve(
                    &Call(
                        name.clone(),
                        vec![left.clone(), Value(constant(right).unwrap_or(Literal::Null))],
                    ),
                    leaf,
                );
            }
            _ => return Err(unsupported("function", &format!("{name}, used so,"))),
        },
        Compare(left, test, right) if constant(left).is_some() => {
            let mirrored = [
                (Test::Gt, Test::Lt),
                (Test::Lt, Test::Gt),
                (Test::Ge, Test::Le),
                (Test::Le, Test::Ge),
            ];
            (
                &**right,
                mirrored.iter().find(|pair| pair.0 == *test).map_or(*test, |pair| pair.1),
                &**left,
            )
        }
        Compare(left, test, right) => (&**left, *test, &**right),
    };
    let value = constant(right).ok_or_else(|| match right {
        Call(name, _) => unsupported("function", name),
        _ => invalid("$filter can only compare a property with a value."),
    })?;
    match (left, test, &value) {
        (Property(name), ..) => Ok(Logic::Leaf(leaf((name, false, test, &value))?)),
        (Call(name, arguments), ..)
            if name.eq_ignore_ascii_case("tolower")
                && let [Property(name)] = &arguments[..] =>
        {
            Ok(Logic::Leaf(leaf((name, true, test, &value))?))
        }
        (Value(_), ..) => Err(invalid("$filter can only compare a property with a value.")),
        (condition, Test::Eq | Test::Ne, Literal::Boolean(holds)) => {
            let inner = resolve(condition, leaf)?;
            Ok(if *holds == (test == Test::Eq) { inner } else { Logic::Not(Box::new(inner)) })
        }
        (Call(name, _), ..) => Err(unsupported("function", name)),
        _ => Err(invalid("$filter compares a condition with something other than true or false.")),
    }
}

fn constant(expression: &Expression) -> Option<Literal> {
    match expression {
        Expression::Literal(value) => Some(value.clone()),
        Expression::Call(name, arguments) if name.eq_ignore_ascii_case("tolower") => {
            match &arguments[..] {
                [Expression::Literal(Literal::Text(text))] => {
                    Some(Literal::Text(text.to_lowercase()))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

pub fn meets(compared: Option<Compared>, test: Test) -> bool {
    match test {
        Test::Ne => compared != Some(Compared::Equal),
        Test::Gt => compared.is_some_and(Compared::is_gt),
        Test::Ge => compared.is_some_and(Compared::is_ge),
        Test::Lt => compared.is_some_and(Compared::is_lt),
        Test::Le => compared.is_some_and(Compared::is_le),
        _ => compared.is_some_and(Compared::is_eq),
    }
}

pub fn is_text_test(test: Test) -> bool {
    matches!(test, Test::Contains | Test::StartsWith | Test::EndsWith)
}
