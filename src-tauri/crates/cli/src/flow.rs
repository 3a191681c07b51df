//! Routes, decisions and an item's controls, as the command line writes them.

use worktray_engine::{Controls, Decision, Error, FieldChange, Json, Result, Route, Sent};

use crate::filter;

/// In place of a queue, for a decision that goes by the routes.
const BY_ROUTES: &str = "(routes)";

/// Each text's part before its arrow, and the queue after it. Blank texts are left out.
fn with_destinations(texts: &[String]) -> impl Iterator<Item = (&str, Option<String>)> {
    texts.iter().filter(|text| !text.trim().is_empty()).map(|text| match text.split_once("->") {
        Some((start, queue)) => (start.trim(), Some(queue.trim().to_owned())),
        None => (text.trim(), None),
    })
}

pub fn routes(texts: &[String]) -> Result<Vec<Route>> {
    let routes = with_destinations(texts).map(|(conditions, to)| {
        let when = conditions.split(" and ").map(filter::condition).collect::<Result<_, _>>();
        let unreadable = |how| Error::invalid("routes", format!("In \"{conditions}\", {how}."));
        Ok(Route { when: when.map_err(unreadable)?, to })
    });
    routes.collect()
}

pub fn decisions(texts: &[String]) -> Vec<Decision> {
    let decisions = with_destinations(texts).map(|(name, mut to)| Decision {
        name: name.trim_end_matches('*').to_owned(),
        routed: to.take_if(|to| to == BY_ROUTES).is_some(),
        to,
        needs_reason: name.ends_with('*'),
    });
    decisions.collect()
}

pub fn controls(controls: &Controls) -> String {
    let Controls { barred, protected_fields, guarded_fields, changes, entered, sent, owes, .. } =
        controls;
    let why = |reason: &Option<String>| reason.as_ref().map_or(".".into(), |it| format!(": {it}"));
    let shown = |value: &Option<Json>| value.as_ref().map_or("(none)".into(), Json::plain);
    let mut lines: Vec<String> = barred.iter().cloned().collect();
    lines.extend(entered.iter().map(|it| format!("{} entered the case.", it.actor)));
    lines.extend(owes.iter().map(|control| format!("It owes a decision in \"{control}\".")));
    lines.extend(sent.iter().map(|Sent { decision, reason, actor, .. }| {
        format!("{actor} decided {decision}{}", why(reason))
    }));
    lines.push(match protected_fields.is_empty() {
        true => "No field is protected.".into(),
        false => format!("Protected: {}.", protected_fields.join(", ")),
    });
    if !guarded_fields.is_empty() {
        lines.push(format!("Guarded: {}.", guarded_fields.join(", ")));
    }
    lines.extend(changes.iter().map(
        |FieldChange { field, before, after, actor, reason, by_output, .. }| {
            let actor = if *by_output { &format!("{actor}'s output") } else { actor };
            format!(
                "{actor} changed {field} from {} to {}{}",
                shown(before),
                shown(after),
                why(reason)
            )
        },
    ));
    lines.join("\n")
}
