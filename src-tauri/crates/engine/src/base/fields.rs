//! A schema's top-level properties, as forms, lists and uploads need them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::borrow::Cow;
use ts_rs::TS;

use crate::base::json::Json;
use crate::base::schema::{self, weight};
use crate::base::text::fold;

/// Schemas may refer to themselves, so following their parts must stop somewhere.
const PARTS_FOLLOWED: usize = 64;
/// Each field repeats the parts that it refers to. A schema that would take more offers no fields.
const FIELDS_BYTES: usize = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Text,
    Integer,
    Number,
    Boolean,
    Date,
    DateTime,
    /// A web address.
    Link,
    /// An object or a list, written as JSON.
    Json,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Field {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub kind: FieldKind,
    pub required: bool,
    /// The only values allowed, if it is a pick-list.
    pub options: Vec<Json>,
    /// What an empty cell or box stands for. None leaves the field out, so a required one must be filled.
    pub blank: Option<Json>,
    /// If not, the schema allows several types, and `kind` is only what to offer.
    #[serde(skip)]
    pub(crate) is_typed: bool,
    #[serde(skip)]
    pub(crate) has_pattern: bool,
}

impl Field {
    /// One that no schema describes.
    pub(crate) fn plain(name: String, kind: FieldKind) -> Self {
        let (title, description, options, blank) = Default::default();
        Self {
            name,
            title,
            description,
            kind,
            required: false,
            options,
            blank,
            is_typed: false,
            has_pattern: false,
        }
    }
}

/// A field's value among an item's: under this very name, or else under it in another case.
pub fn value_in<'a>(data: &'a IndexMap<String, Json>, name: &str) -> Option<&'a Json> {
    data.get(name).or_else(|| data.iter().find(|(other, _)| same_name(other, name)).map(|it| it.1))
}

pub fn same_name(one: &str, other: &str) -> bool {
    match one.is_ascii() && other.is_ascii() {
        true => one.eq_ignore_ascii_case(other),
        false => fold(one) == fold(other),
    }
}

/// [`value_in`] for JSON text, which it reads no further than it must. A missing field is `null`.
pub(crate) fn member<'a>(data: &'a str, name: &str) -> &'a str {
    searched(data, name).unwrap_or_else(|| parsed(data, name))
}

/// Sums ask for each row, and a search takes a fraction of the time of parsing. In compact JSON,
/// `,"name":` is a key wherever it stands, and a top-level one if no other object opens before it.
fn searched<'a>(data: &'a str, name: &str) -> Option<&'a str> {
    let is_plain = name.starts_with(char::is_alphanumeric) && !name.contains(['"', '\\']);
    let (bytes, name) = (data.as_bytes(), is_plain.then_some(name)?);
    let start = memchr::memmem::find_iter(bytes, name).find(|at| {
        matches!(bytes[..*at], [.., b',' | b'{', b'"'])
            && bytes[at + name.len()..].starts_with(b"\":")
    })?;
    if memchr::memchr(b'{', &bytes[1..start]).is_some() {
        return None;
    }
    let mut rest = serde_json::Deserializer::from_str(&data[start + name.len() + 2..]);
    <&RawValue>::deserialize(&mut rest).ok().map(RawValue::get)
}

fn parsed<'a>(data: &'a str, name: &str) -> &'a str {
    let mut found = None;
    // Leaving an object early is an error to serde.
    let _ = serde_json::Deserializer::from_str(data)
        .deserialize_map(Member { name, found: &mut found });
    found.map_or("null", RawValue::get)
}

struct Member<'a, 'data> {
    name: &'a str,
    found: &'a mut Option<&'data RawValue>,
}

/// Unlike a bare `Cow`, it borrows a name that has no escapes.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'data> Visitor<'data> for Member<'_, 'data> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'data>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some((Key(key), value)) = entries.next_entry()? {
            if key == self.name {
                *self.found = Some(value);
                break;
            } else if self.found.is_none() && same_name(&key, self.name) {
                *self.found = Some(value);
            }
        }
        Ok(())
    }
}

pub fn fields_of(schema: Option<&Json>) -> Vec<Field> {
    let root: Value = schema.and_then(schema::read).unwrap_or_default();
    let mut room = FIELDS_BYTES;
    let mut properties: IndexMap<&str, Vec<&Map<String, Value>>> = IndexMap::new();
    let mut required = Vec::new();
    for part in parts(&root, &root, &["allOf"]) {
        required.extend(listed(part, "required").filter_map(Value::as_str));
        for (name, property) in
            part.get("properties").and_then(Value::as_object).into_iter().flatten()
        {
            let described = parts(property, &root, &["allOf", "anyOf", "oneOf"]);
            let taken = described.iter().map(|part| weight::quoted_bytes(part)).sum();
            let Some(left) = room.checked_sub(taken) else { return Vec::new() };
            room = left;
            properties.entry(name).or_default().extend(described);
        }
    }
    for name in &required {
        properties.entry(name).or_default();
    }
    properties.iter().map(|(name, parts)| field(name, required.contains(name), parts)).collect()
}

/// A schema with the schemas that it takes in through `$ref` and the given keywords.
fn parts<'a>(schema: &'a Value, root: &'a Value, keywords: &[&str]) -> Vec<&'a Map<String, Value>> {
    let mut found: Vec<_> = schema.as_object().into_iter().collect();
    let mut next = 0;
    while let Some(&part) = found.get(next).filter(|_| next < PARTS_FOLLOWED) {
        let target = part.get("$ref").and_then(|to| root.pointer(to.as_str()?.strip_prefix('#')?));
        let nested = keywords.iter().flat_map(|keyword| listed(part, keyword));
        found.extend(target.into_iter().chain(nested).filter_map(Value::as_object));
        next += 1;
    }
    found
}

/// A keyword's values, whether it holds a list or just one.
fn listed<'a>(part: &'a Map<String, Value>, keyword: &str) -> std::slice::Iter<'a, Value> {
    match part.get(keyword) {
        Some(Value::Array(values)) => values.iter(),
        Some(value) => std::slice::from_ref(value).iter(),
        None => [].iter(),
    }
}

fn field(name: &str, required: bool, parts: &[&Map<String, Value>]) -> Field {
    let all = |keyword: &'static str| parts.iter().flat_map(move |part| listed(part, keyword));
    let first_text = |keyword| all(keyword).find_map(Value::as_str);
    let options: Vec<&Value> = all("enum").chain(all("const")).collect();
    let mut types: Vec<&str> = all("type").filter_map(Value::as_str).collect();
    if types.is_empty() {
        types.extend(options.iter().map(|option| match option {
            Value::Number(_) => "number",
            Value::Bool(_) => "boolean",
            Value::Null => "null",
            _ => "string",
        }));
    }
    let allows = |name| types.contains(&name);
    // Text stays text wherever the schema lets it.
    let kind = match first_text("format") {
        Some("date") if types.is_empty() || allows("string") => FieldKind::Date,
        Some("date-time") if types.is_empty() || allows("string") => FieldKind::DateTime,
        Some("uri" | "iri") if types.is_empty() || allows("string") => FieldKind::Link,
        _ if allows("string") => FieldKind::Text,
        _ if allows("number") => FieldKind::Number,
        _ if allows("integer") => FieldKind::Integer,
        _ if allows("boolean") => FieldKind::Boolean,
        _ if allows("object") || allows("array") => FieldKind::Json,
        _ => FieldKind::Text,
    };
    let free_text = kind == FieldKind::Text
        && options.is_empty()
        && all("format").chain(all("pattern")).next().is_none()
        && all("minLength").all(|least| least == 0);
    // An empty text is a value to JSON Schema, but not to somebody who reads "required".
    let blank = match free_text && (!required || allows("null")) {
        true => Some(Json::of("")),
        false => (required && allows("null")).then(|| Json::of(&())),
    };
    Field {
        name: name.to_owned(),
        title: first_text("title").map(str::to_owned),
        description: first_text("description").map(str::to_owned),
        kind,
        required,
        options: options.into_iter().filter(|option| !option.is_null()).map(Json::of).collect(),
        blank,
        has_pattern: all("pattern").next().is_some(),
        is_typed: kind != FieldKind::Text
            || allows("string") && types.iter().all(|name| ["string", "null"].contains(name)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_the_same_however_it_is_found() {
        let values =
            [r#"{"A":1}"#, r#"[{"x":0,"A":2}]"#, r#"",\"A\":3""#, r#""{""#, r#""x,""#, "-4.50"];
        let keys = ["A", "a", "AA", r"\u0041", r#"x,\"A"#, ",", ":"];
        let members =
            Vec::from_iter(keys.iter().flat_map(|key| values.map(|it| format!("\"{key}\":{it}"))));
        for (first, second) in
            members.iter().flat_map(|one| members.iter().map(move |other| (one, other)))
        {
            // A repeated key is refused.
            let Ok(data) = Json::parse(&format!("{{{first},{second}}}")) else { continue };
            for name in ["A", "a", "x", ",", ":", "x,\"A"] {
                let entries = data.entries();
                let expected = value_in(&entries, name).map_or("null", Json::text);
                assert_eq!(member(data.text(), name), expected, "{name} in {}", data.text());
            }
        }
    }
}
