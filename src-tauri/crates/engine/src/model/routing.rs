//! Which route a successful item meets.

use indexmap::IndexMap;

use crate::base::fields::FieldKind;
use crate::base::prelude::*;
use crate::base::value;
use crate::model::condition::{self, Condition, Op, Operand, Scale};
use crate::model::flow::Route;

/// What the routes look at.
pub(crate) struct Facts<'a> {
    /// The data, with the output laid over it.
    pub values: &'a IndexMap<String, Json>,
    /// The fields that only repeat what this queue reported when the case was here before.
    pub stale: &'a [String],
}

pub(crate) fn check(routes: &mut [Route]) -> Result<()> {
    if routes.len() > limits::ROUTES {
        let message = format!("A queue can have at most {} routes.", limits::ROUTES);
        return Err(Error::invalid("routes", message));
    }
    for (place, Route { when, .. }) in routes.iter_mut().enumerate() {
        when.iter_mut().for_each(|it| it.field = it.field.trim().to_owned());
        let checked =
            condition::check_all(when).and_then(|()| when.iter().try_for_each(check_value));
        checked
            .map_err(|error| Error::invalid("routes", format!("Route {}: {error}", place + 1)))?;
    }
    Ok(())
}

/// As text, 9 is more than "10 thousand", so a threshold is a number or a date.
fn check_value(condition: &Condition) -> Result<()> {
    if condition.operand(None)?.scale == Scale::Text && is_threshold(condition.op) {
        let message = format!(
            "Compare \"{}\" with a number such as 10000.50, or a date such as 2027-03-25.",
            condition.field
        );
        return Err(Error::invalid("value", message));
    }
    Ok(())
}

fn is_threshold(op: Op) -> bool {
    matches!(op, Op::Less | Op::AtMost | Op::More | Op::AtLeast)
}

impl Facts<'_> {
    /// The place of the first route that is met. It refuses to guess at one that might be.
    pub fn first_met(&self, routes: &[Route]) -> Result<Option<usize>> {
        for (place, route) in routes.iter().enumerate() {
            let verdicts: Vec<_> = route.when.iter().map(|it| self.meet(it)).collect();
            if !verdicts.contains(&Ok(false)) {
                return verdicts.into_iter().try_for_each(|it| it.map(drop)).map(|()| Some(place));
            }
        }
        Ok(None)
    }

    fn meet(&self, condition: &Condition) -> Result<bool> {
        let Condition { field, op, .. } = condition;
        let unclear = |why: &str| {
            let message = format!("The routes cannot tell where this goes: \"{field}\" {why}.");
            Err(Error::invalid("output", message))
        };
        let folded = fold(field);
        if self.stale.iter().any(|name| fold(name) == folded) {
            return unclear("is left over from the case's last time here, and was not given again");
        }
        let named = self.values.iter().filter(|(name, _)| fold(name) == folded);
        let mut found = named.map(|(_, value)| value.text());
        let value = found.next().unwrap_or("null");
        if found.any(|other| other != value) {
            return unclear("has two values, under names that differ only in their capitals");
        }
        let kind = matches!(value, "true" | "false").then_some(FieldKind::Boolean);
        let Operand { scale, first, last } =
            condition.operand(kind).or_else(|_| condition.operand(None))?;
        if is_threshold(*op) && scale.compare(value, "null").is_eq() {
            let wanted = if scale == Scale::Moment { "date" } else { "number" };
            return match value::plain(value) {
                None => unclear("is blank"),
                Some(shown) => {
                    unclear(&format!("is \"{}\", not a {wanted}", text::shortened(&shown, 40)))
                }
            };
        }
        let is_below = scale.compare(value, first.text()).is_lt();
        let is_above = scale.compare(value, last.text()).is_gt();
        Ok(match op {
            Op::Equals | Op::Empty => !is_below && !is_above,
            Op::NotEquals => is_below || is_above,
            Op::Less => is_below,
            Op::AtMost => !is_above,
            Op::More => is_above,
            Op::AtLeast => !is_below,
            Op::Contains => value::text(value)
                .zip(value::text(first.text()))
                .is_some_and(|(whole, part)| whole.contains(&part)),
        })
    }
}
