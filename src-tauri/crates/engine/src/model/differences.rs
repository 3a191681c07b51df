//! What an event changed, in the words of the window. The screen and the export both show these.

use std::collections::HashMap;
use std::sync::LazyLock;

use chrono::Local;
use indexmap::IndexMap;

use crate::base::fields::fields_of;
use crate::base::prelude::*;
use crate::base::text::humanised;
use crate::model::flow;
use crate::model::item::{Revision, Status};
use crate::model::process::Pair;

const TIMES: [&str; 8] =
    ["complete_until", "deadline", "postpone", "until", "started", "ended", "deleted", "revoked"];
/// Not worth a line when a thing is created with them.
const UNSET: [&str; 5] = ["null", "false", "0", "\"\"", "[]"];
const USUAL: [(&str, &str); 3] = [("status", "new"), ("priority", "normal"), ("revision", "none")];
const NONE: &str = "(none)";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Difference {
    pub name: String,
    /// "before → after", or just the value if there was none before.
    pub text: String,
}

/// The words for an action, by its name. The window reads the same file.
pub(super) fn action_in_words(name: &str) -> String {
    static WORDS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        serde_json::from_str(include_str!("action_words.json")).expect("the file is valid")
    });
    WORDS.get(name).map_or_else(|| humanised(name), |words| (*words).into())
}

pub(super) fn between(before: Option<&Json>, after: Option<&Json>) -> Vec<Difference> {
    let mut found = Collector::default();
    found.object("", [before, after]);
    found.0
}

/// The same for two versions of an item's data.
pub(crate) fn of_data(before: Option<&Json>, after: Option<&Json>) -> Vec<Difference> {
    let mut found = Collector::default();
    found.users_own("", [before, after]);
    found.0
}

/// An item's data and output, field by field.
pub(crate) fn of_result(data: Option<&Json>, output: Option<&Json>) -> Vec<Difference> {
    let mut found = Collector::default();
    found.users_own("", [None, data]);
    found.users_own("Output ", [None, output]);
    found.0
}

/// Before and after.
type Both<T> = [Option<T>; 2];

/// Calls `each` for the names whose values differ.
fn compare<T: PartialEq>(sides: [IndexMap<String, T>; 2], mut each: impl FnMut(&str, Both<&T>)) {
    let [before, after] = &sides;
    for name in before.keys().chain(after.keys().filter(|name| !before.contains_key(*name))) {
        if before.get(name) != after.get(name) {
            each(name, [before.get(name), after.get(name)]);
        }
    }
}

fn members(values: Both<&Json>) -> [IndexMap<String, Json>; 2] {
    values.map(|json| json.map(Json::entries).unwrap_or_default())
}

#[derive(Default)]
struct Collector(Vec<Difference>);

impl Collector {
    fn push(&mut self, name: String, texts: Both<String>) {
        let text = match texts {
            [None, None] => return,
            [None, Some(after)] => after,
            [Some(before), after] => format!("{before} → {}", after.as_deref().unwrap_or(NONE)),
        };
        self.0.push(Difference { name, text });
    }

    fn object(&mut self, prefix: &str, values: Both<&Json>) {
        compare(members(values), |name, values| self.value(prefix, name, values));
    }

    fn value(&mut self, prefix: &str, name: &str, values: Both<&Json>) {
        match name {
            "data" => self.users_own("", values),
            "output" => self.users_own("Output ", values),
            "analytics" => self.users_own("Analytics ", values),
            "specific_schema" => self.schema("Field", values),
            "output_schema" => self.schema("Output field", values),
            "analytics_schema" => self.schema("Analytics field", values),
            "parameters" => self.schema("Parameter", values),
            "environment" => self.secrets("Variable", values),
            "headers" => self.secrets("Header", values),
            "exception" => self.object("exception_", values),
            _ if name != "lock_by" && values.iter().flatten().any(|json| json.is_object()) => {
                self.object(prefix, values);
            }
            _ => {
                if let [None, Some(first)] = values
                    && (UNSET.contains(&first.text())
                        || USUAL.contains(&(name, first.plain().as_str()))
                        || name == "queue")
                {
                    return;
                }
                let title = name.trim_end_matches("_seconds").trim_end_matches("_minutes");
                let texts = values.map(|json| worded(name, json?));
                self.push(humanised(&format!("{prefix}{title}")), texts);
            }
        }
    }

    /// Field by field, and exactly as it is written.
    fn users_own(&mut self, prefix: &str, values: Both<&Json>) {
        let written = |json: &Json| match json.plain() {
            blank if blank.is_empty() => "(empty)".into(),
            text => text,
        };
        compare(members(values), |name, values| {
            let mut texts = values.map(|json| json.map(written));
            // Only the quotes tell the text "7" from the number 7.
            if texts[0] == texts[1] {
                texts = values.map(|json| json.map(|json| json.text().into()));
            }
            self.push(format!("{prefix}{name}"), texts);
        });
    }

    /// History holds no value of these, only a mark on one that has changed.
    fn secrets(&mut self, kind: &str, values: Both<&Json>) {
        let pairs = values.map(|json| {
            let pairs: Vec<Pair> = json.and_then(|json| json.decode().ok()).unwrap_or_default();
            pairs.into_iter().map(|pair| (pair.name, pair.value)).collect()
        });
        compare(pairs, |name, values| {
            let text = match values {
                [None, _] => "added",
                [_, None] => "removed",
                _ => "value changed",
            };
            self.push(format!("{kind} {name}"), [None, Some(text.into())]);
        });
    }

    fn schema(&mut self, kind: &str, values: Both<&Json>) {
        let schemas = values.map(|json| json.filter(|json| json.is_object()));
        let found = self.0.len();
        compare(schemas.map(described_fields), |name, texts| {
            self.push(format!("{kind} {name}"), texts.map(|text| text.cloned()));
        });
        if self.0.len() == found && schemas != [None, None] {
            self.push(format!("{kind}s"), [None, Some("their order or rules changed".into())]);
        }
    }
}

/// Such as "Number, required, minimum 0".
fn described_fields(schema: Option<&Json>) -> IndexMap<String, String> {
    let properties = schema.and_then(|it| Some(it.entries().get("properties")?.entries()));
    let described = fields_of(schema).into_iter().map(|field| {
        let mut words = vec![match Json::of(&field.kind).plain().as_str() {
            "integer" => "Whole number".into(),
            "boolean" => "Yes or no".into(),
            "date_time" => "Date and time".into(),
            "json" => "List or object".into(),
            other => humanised(other),
        }];
        words.extend(field.required.then(|| "required".into()));
        let own = properties.as_ref().and_then(|all| all.get(&field.name));
        for (rule, value) in own.map(Json::entries).unwrap_or_default() {
            match rule.as_str() {
                "type" | "format" | "properties" | "items" => {}
                "enum" => words.push(format!("one of {}", listed(&value, " / "))),
                _ => words.push(format!("{rule} {}", value.plain())),
            }
        }
        (field.name, words.join(", "))
    });
    described.collect()
}

fn listed(list: &Json, joint: &str) -> String {
    let entries: Vec<Json> = list.decode().unwrap_or_default();
    entries.iter().map(Json::plain).collect::<Vec<_>>().join(joint)
}

/// One of Worktray's own values. None if it is not set.
fn worded(name: &str, json: &Json) -> Option<String> {
    let (plain, number) = (json.plain(), json.text().parse::<i64>());
    Some(match (name, json.text()) {
        (_, "null" | "\"\"" | "[]") => return None,
        (_, "true") => "Yes".into(),
        (_, "false") => "No".into(),
        _ if TIMES.contains(&name) => json.decode().map_or(plain, local_time),
        _ if name.ends_with("_seconds") => number.map_or(plain, span),
        _ if name.ends_with("_minutes") => number.map_or(plain, |minutes| span(minutes * 60)),
        ("status", _) => json.decode().map_or(plain, |status: Status| status.label().into()),
        ("revision", _) => json.decode().map_or(plain, |it: Revision| it.label().into()),
        ("mode", _) if plain != "random" => plain.to_uppercase(),
        ("role", _) if plain == "admin" => "Administrator".into(),
        ("priority" | "mode" | "role" | "state" | "kind", _) => humanised(&plain),
        ("lock_by", _) => json.entries().get("field").map_or(humanised(&plain), Json::plain),
        ("routes" | "decisions", _) => flow::in_words(json),
        ("arguments", _) => listed(json, " "),
        (_, list) if list.starts_with('[') => listed(json, ", "),
        _ => plain,
    })
}

fn local_time(time: Timestamp) -> String {
    time.utc().with_timezone(&Local).format("%-d %b %Y, %H:%M:%S").to_string()
}

fn span(seconds: i64) -> String {
    let parts = [
        (seconds / 86_400, "d"),
        (seconds / 3_600 % 24, "h"),
        (seconds / 60 % 60, "min"),
        (seconds % 60, "s"),
    ];
    let parts = parts.iter().filter(|(count, unit)| *count > 0 || seconds == 0 && *unit == "s");
    parts.map(|(count, unit)| format!("{count} {unit}")).collect::<Vec<_>>().join(" ")
}
