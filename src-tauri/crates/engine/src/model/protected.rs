//! Protected fields, and what counts as a change to one.

use indexmap::IndexMap;

use crate::base::prelude::*;
use crate::model::condition::check_field_name;
use crate::model::echo;

/// An edit of a protected field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct FieldChange {
    pub field: String,
    /// Null where the item lacked the field.
    pub before: Option<Json>,
    pub after: Option<Json>,
    pub actor: String,
    pub at: Timestamp,
    /// Null for an edit from before the field was protected.
    pub reason: Option<String>,
}

/// The names of protected fields. Each also covers its other spellings, such as "iban ".
#[derive(Default)]
pub(crate) struct Protected(pub Vec<String>);

impl Protected {
    /// The names as a queue stores them.
    pub fn checked(names: &[String]) -> Result<Vec<String>> {
        if names.len() > limits::PROTECTED_FIELDS {
            let most = limits::PROTECTED_FIELDS;
            let message = format!("A queue can protect at most {most} fields.");
            return Err(Error::invalid("protected_fields", message));
        }
        let mut kept = Self::default();
        for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            check_field_name("protected_fields", name)?;
            if !kept.covers(name) {
                kept.0.push(name.to_owned());
            }
        }
        Ok(kept.0)
    }

    pub fn covers(&self, field: &str) -> bool {
        let field = fold(field.trim());
        self.0.iter().any(|name| fold(name) == field)
    }

    fn values_in(&self, data: &Json) -> IndexMap<String, Json> {
        let mut values = if self.0.is_empty() { IndexMap::new() } else { data.entries() };
        values.retain(|name, _| self.covers(name));
        values
    }

    /// Those that replacing the data would change, add or drop, each with both values.
    pub fn changed(&self, before: &Json, after: &Json) -> Vec<(String, [Option<Json>; 2])> {
        let (before, after) = (self.values_in(before), self.values_in(after));
        let names = before.keys().chain(after.keys().filter(|name| !before.contains_key(*name)));
        names
            .map(|name| (name.clone(), [before.get(name).cloned(), after.get(name).cloned()]))
            .filter(|(_, [before, after])| before != after)
            .collect()
    }

    /// Refuses new data in place of the old.
    pub fn must_stay(&self, before: &Json, after: &Json) -> Result<()> {
        self.changed(before, after).first().map_or(Ok(()), |(name, _)| Err(refusal(name, "data")))
    }

    /// Refuses values, such as an output, that may leave a field out or repeat it, and no more.
    pub fn must_agree(&self, data: &Json, values: &Json, part: &str) -> Result<()> {
        let differing = self.changed(data, values).into_iter().find(|(_, values)| match values {
            [Some(old), Some(new)] => echo::restored(old, new) != *old,
            [_, new] => new.is_some(),
        });
        differing.map_or(Ok(()), |(name, _)| Err(refusal(&name, part)))
    }
}

fn refusal(field: &str, part: &str) -> Error {
    let message = format!(
        "\"{field}\" is protected, so this {part} cannot change it. Only an edit with a reason can."
    );
    Error::invalid(part, message)
}
