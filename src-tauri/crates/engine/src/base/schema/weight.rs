//! How much a schema takes, and so how much a check against it may.

use serde_json::{Map, Value};

use crate::base::json::Json;
use crate::base::limits;
use crate::base::schema::meter::{BORROWED_STACK, StepBudget};
use crate::base::schema::routes;

/// For the parts of one schema, and as much again for its patterns.
pub(super) const MOST_BYTES: usize = 128 << 20;
/// Roughly what the library keeps for a subschema or an error, besides its paths.
const PART_BYTES: usize = 512;
const VALUE_BYTES: usize = size_of::<Value>();
/// The regex library's own limit.
const PATTERN_BYTES: usize = 10 << 20;
const ERROR_BYTES: usize = 32 << 20;
const MOST_REPEATED_PARTS: usize = 50_000;
const MOST_STEPS: usize = 50_000_000;
/// One match of a pattern against a shorter text is soon over.
const LONG_TEXT_BYTES: usize = 4 << 10;
const STACK_FOR_EACH_PART: usize = 4 << 10;

#[derive(Default)]
pub(super) struct Weight {
    values: usize,
    /// Objects, any of which may be a subschema.
    parts: usize,
    references: usize,
    unevaluated: usize,
    patterns: usize,
    bytes: usize,
    /// The most that one error copies out of the schema.
    quoted_bytes: usize,
}

impl Weight {
    pub fn read(schema: &Json) -> Result<(Value, Self), String> {
        let too_large =
            || Err("it has too many parts, or too many ways between them, to be checked".into());
        let text = schema.text();
        if text.len() > limits::HIGHEST_SCHEMA_KB as usize * 1_024
            || text.matches(',').count() * VALUE_BYTES > MOST_BYTES
        {
            return too_large();
        }
        let schema = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let mut weight = Self::default();
        weight.add(&schema, 0);
        // Each `unevaluated…` keyword follows the references by itself.
        weight.bytes += weight.unevaluated * weight.references * PART_BYTES / 4;
        let most_objects = weight.parts + MOST_REPEATED_PARTS;
        if weight.bytes > MOST_BYTES || !routes::stay_within(&schema, most_objects) {
            return too_large();
        }
        Ok((schema, weight))
    }

    /// Each part keeps its own path, which takes `path_bytes` so far.
    fn add(&mut self, value: &Value, path_bytes: usize) {
        self.values += 1;
        self.bytes += VALUE_BYTES;
        match value {
            Value::Object(members) => {
                self.parts += 1;
                let id = ["$id", "id"].iter().find_map(|name| members.get(*name)?.as_str());
                let path_bytes = path_bytes + id.map_or(0, str::len);
                self.bytes += PART_BYTES + path_bytes * (1 + members.len());
                for (keyword, member) in members {
                    let before = self.bytes;
                    self.add(member, path_bytes + keyword.len());
                    self.note(keyword, member, path_bytes + self.bytes - before);
                }
            }
            Value::Array(entries) => entries.iter().for_each(|entry| self.add(entry, path_bytes)),
            Value::Bool(_) => self.bytes += path_bytes,
            Value::String(text) => self.bytes += text.len(),
            _ => {}
        }
    }

    fn note(&mut self, keyword: &str, member: &Value, bytes: usize) {
        // Each look-around is compiled by itself.
        let compiled =
            |pattern: &str| 1 + pattern.matches("(?").count() - pattern.matches("(?:").count();
        match (keyword, member) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", _) => self.references += 1,
            ("unevaluatedProperties" | "unevaluatedItems", _) => self.unevaluated += 1,
            ("pattern", Value::String(pattern)) => self.patterns += compiled(pattern),
            ("patternProperties", Value::Object(patterns)) => {
                self.patterns += patterns.keys().map(|pattern| compiled(pattern)).sum::<usize>();
            }
            _ => {}
        }
        if !member.is_object() && !keyword.ends_with("Of") || matches!(keyword, "const" | "not") {
            self.quoted_bytes = self.quoted_bytes.max(bytes);
        }
    }

    /// A guess for the cache, in which a pattern is of the usual size.
    pub fn memory(&self) -> usize {
        self.bytes + (self.patterns * PATTERN_BYTES / 8).min(MOST_BYTES)
    }

    pub fn bytes_for_each_pattern(&self) -> usize {
        (MOST_BYTES / self.patterns.max(1)).min(PATTERN_BYTES)
    }

    /// The stack of the thread that a check needs, if it may run long in a pattern, or follow one
    /// `$ref` after another deeper than its caller's stack allows.
    pub fn stack_of_its_own(&self, value_bytes: usize) -> Option<usize> {
        let chain = if self.references == 0 { 0 } else { self.parts * STACK_FOR_EACH_PART };
        let may_run_long = self.patterns > 0 && value_bytes > LONG_TEXT_BYTES;
        (chain > BORROWED_STACK || may_run_long).then_some(2 * (4 * BORROWED_STACK + chain))
    }

    /// Enough to try every part of the schema on every part of the value, several times.
    pub fn budget(&self, value_bytes: usize, stack: usize) -> StepBudget {
        let each_error = PART_BYTES + self.quoted_bytes + value_bytes;
        StepBudget {
            steps: (self.values * 16).saturating_mul(value_bytes + 64).min(MOST_STEPS),
            errors: (200 + 2 * self.values).min(ERROR_BYTES / each_error).max(1),
            stack,
            is_timed: self.patterns > 0,
        }
    }
}

/// What a field takes to repeat one part of a schema.
pub(crate) fn quoted_bytes(part: &Map<String, Value>) -> usize {
    let mut weight = Weight::default();
    let quoted = ["title", "description", "type", "enum", "const"].map(|keyword| part.get(keyword));
    quoted.into_iter().flatten().for_each(|value| weight.add(value, 0));
    VALUE_BYTES + weight.bytes
}
