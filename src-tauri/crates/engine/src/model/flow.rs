//! Where a successful item goes next: routes and decisions.

use std::collections::HashSet;

use crate::base::fields::value_in;
use crate::base::prelude::*;
use crate::model::condition::Condition;
use crate::model::value;

/// The output fields through which a program gives a decision, folded.
const DECISION_FIELD: &str = "decision";
const REASON_FIELD: &str = "reason";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Met when all of these are, by the data with the output laid over it.
    pub when: Vec<Condition>,
    /// A queue's name. Null ends the case.
    pub to: Option<String>,
}

/// A named ending, such as Approve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub name: String,
    /// A queue's name. Null ends the case, unless it is `routed`.
    pub to: Option<String>,
    #[serde(default)]
    pub needs_reason: bool,
    /// It goes by the queue's routes and Next queue.
    #[serde(default)]
    pub routed: bool,
}

/// What a result says about its decision.
#[derive(Default, Serialize)]
pub(crate) struct Choice {
    pub decision: Option<String>,
    pub reason: Option<String>,
    /// The output's fields Decision and Reason stand for these two.
    #[serde(skip)]
    pub in_output: bool,
}

/// A choice that its queue accepts.
pub(crate) struct Decided {
    /// Among the queue's decisions.
    pub place: usize,
    pub name: String,
    pub reason: Option<String>,
    pub routed: bool,
}

impl Choice {
    pub fn is_empty(&self) -> bool {
        self.decision.is_none() && self.reason.is_none()
    }

    /// None in a queue that has no decisions.
    pub fn among(&self, decisions: &[Decision], output: Option<&Json>) -> Result<Option<Decided>> {
        let refuse = |message: String| Err(Error::invalid("decision", message));
        if decisions.is_empty() {
            // Ignored, a Reject would pass on like any other success.
            return match &self.decision {
                Some(_) => refuse("A decision was given, but this queue has none.".into()),
                None => Ok(None),
            };
        }
        let output = output.map(Json::entries).unwrap_or_default();
        let written = |field| Some(value::plain(value_in(&output, field)?.text())?.into_owned());
        let given = |own: &Option<String>, field| {
            own.clone().or_else(|| written(field).filter(|_| self.in_output))
        };
        let place_of =
            |name: &str| decisions.iter().position(|it| fold(&it.name) == fold(name.trim()));
        let offered = text::either(decisions.iter().map(|it| it.name.clone()));
        let Some(name) = given(&self.decision, DECISION_FIELD) else {
            return refuse(format!("This queue needs a decision: {offered}."));
        };
        let Some(place) = place_of(&name) else {
            let name = text::shortened(&name, limits::DECISION_CHARS);
            return refuse(format!("\"{name}\" is not a decision of this queue: {offered}."));
        };
        let Decision { name, needs_reason, routed, .. } = &decisions[place];
        if let Some(other) = written(DECISION_FIELD)
            && place_of(&other).is_some_and(|other| other != place)
        {
            return refuse(format!("The decision is {name}, but the output says {other}."));
        }
        let reason = given(&self.reason, REASON_FIELD);
        if *needs_reason && reason.is_none() {
            return Err(Error::invalid("reason", format!("\"{name}\" needs a reason.")));
        }
        let reason = reason.map(|reason| text::shortened(&reason, limits::REASON_CHARS));
        Ok(Some(Decided { place, name: name.clone(), reason, routed: *routed }))
    }
}

impl Decided {
    /// Whether an output field only states this decision. As data, it would outlast the next one.
    pub fn is_stated_by(&self, field: &str, value: &Json) -> bool {
        let stated = match fold(field).as_str() {
            DECISION_FIELD => Some(&self.name),
            REASON_FIELD => self.reason.as_ref(),
            _ => None,
        };
        stated.is_some_and(|stated| fold(stated) == fold(value.plain().trim()))
    }
}

/// Trims their names, and refuses those that could not be told apart.
pub(crate) fn check_decisions(decisions: &mut [Decision]) -> Result<()> {
    let refuse = |message: String| Err(Error::invalid("decisions", message));
    if decisions.len() > limits::DECISIONS {
        return refuse(format!("A queue can have at most {} decisions.", limits::DECISIONS));
    }
    let mut seen = HashSet::new();
    for Decision { name, to, routed, .. } in decisions {
        *name = text::required("decision's name", name, limits::DECISION_CHARS)
            .map_err(|error| error.at("decisions"))?;
        if *routed && to.is_some() {
            return refuse(format!(
                "\"{name}\" goes by the routes, so it cannot name a queue too."
            ));
        }
        if !seen.insert(fold(name)) {
            return refuse(format!("Two decisions are named \"{name}\"."));
        }
    }
    Ok(())
}

/// A list of routes or of decisions, as history holds it.
pub(super) fn in_words(list: &Json) -> String {
    let destination = |to: Option<String>| to.map_or("ends here".into(), |to| format!("to {to}"));
    let routes = list.decode::<Vec<Route>>().into_iter().flatten().map(|Route { when, to }| {
        let conditions = when.iter().map(|Condition { field, op, value }| {
            let test = Json::of(op).plain().replace('_', " ");
            let value = value.as_ref().map(Json::plain).unwrap_or_default();
            format!("{field} {test} {value}").trim_end().to_owned()
        });
        format!("{}: {}", conditions.collect::<Vec<_>>().join(" and "), destination(to))
    });
    let decisions = list.decode::<Vec<Decision>>().into_iter().flatten().map(|it| {
        let reason = if it.needs_reason { ", with a reason" } else { "" };
        let way = if it.routed { "by the routes".into() } else { destination(it.to) };
        format!("{}: {way}{reason}", it.name)
    });
    routes.chain(decisions).collect::<Vec<_>>().join("; ")
}
