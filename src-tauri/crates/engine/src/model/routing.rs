//! Which route a successful item meets.

use indexmap::IndexMap;

use crate::base::fields::{FieldKind, same_name};
use crate::base::prelude::*;
use crate::model::condition::{self, Condition, Verdict};
use crate::model::flow::Route;
use crate::model::value;

/// What the routes look at.
pub(crate) struct Facts<'a> {
    /// The data, with the output laid over it.
    pub values: &'a IndexMap<String, Json>,
    /// The fields that only repeat what this queue reported when the case was here before.
    pub stale: &'a [String],
    pub kind_of: &'a dyn Fn(&str) -> Option<FieldKind>,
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
    if condition.test(None)?.threshold_kind().is_none() && condition.op.is_threshold() {
        let message = format!(
            "Compare \"{}\" with a number such as 10000.50, or a date such as 2027-03-25.",
            condition.field
        );
        return Err(Error::invalid("value", message));
    }
    Ok(())
}

impl Facts<'_> {
    /// The place of the first route that is met. It refuses to guess at one that might be.
    pub fn first_met(&self, routes: &[Route]) -> Result<Option<usize>> {
        for (place, route) in routes.iter().enumerate() {
            let verdicts: Vec<_> = route.when.iter().map(|it| self.meet(it)).collect();
            if !verdicts.contains(&Ok(false)) {
                return match verdicts.into_iter().find_map(Result::err) {
                    Some(why) => Err(Error::invalid(
                        "output",
                        format!("The routes cannot tell where this goes: {why}"),
                    )),
                    None => Ok(Some(place)),
                };
            }
        }
        Ok(None)
    }

    /// The error says why it cannot tell.
    fn meet(&self, condition: &Condition) -> Result<bool, String> {
        let field = &condition.field;
        let unclear = |why: &str| Err(format!("\"{field}\" {why}."));
        if self.stale.iter().any(|name| same_name(name, field)) {
            return unclear("is left over from the case's last time here, and was not given again");
        }
        let named = self.values.iter().filter(|(name, _)| same_name(name, field));
        let mut found = named.map(|(_, value)| value.text());
        let value = found.next().unwrap_or("null");
        if found.any(|other| other != value) {
            return unclear("has two values, under names that differ only in their capitals");
        }
        let test = condition.lenient_test((self.kind_of)(field)).map_err(|error| error.message)?;
        let shown = || text::shortened(&value::plain(value).unwrap_or_default(), 40);
        match test.verdict(value) {
            Verdict::Met => Ok(true),
            Verdict::Unmet => Ok(false),
            Verdict::Blank => unclear("is blank"),
            Verdict::Unread if value::is_ambiguous(&shown()) => {
                unclear(&format!("is \"{}\", which can be read in two ways", shown()))
            }
            Verdict::Unread => unclear(&format!("is \"{}\", not {}", shown(), test.expected())),
        }
    }
}
