//! Getting a schema without writing JSON: from a file, from a sheet, or from a list of fields.

use std::io::Read;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;
use worktray_engine::{
    Code, Error, Field, FieldKind, Json, Misfit, Queue, QueueName, QueueUpdate, Result, Schema,
    fields_of, limits, same_name,
};
use worktray_files::fields::{DraftField, DraftRequest, draft};
use worktray_files::upload::UploadOptions;

use crate::{Call, files};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SchemaFile {
    pub file: PathBuf,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(rename = "GivenSchema")]
#[schemars(rename = "GivenSchema")]
pub struct Given {
    pub schema: Json,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
#[ts(rename = "DescribedSchema")]
#[schemars(rename = "DescribedSchema")]
pub struct Described {
    pub schema: Json,
    pub fields: Vec<Field>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(rename = "SchemaCheck", optional_fields = nullable)]
#[schemars(rename = "SchemaCheck")]
pub struct Check {
    pub schema: Json,
    pub value: Json,
    /// What the value replaces. A part that did not fit then, and is untouched, is passed over.
    pub before: Option<Json>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Misfits {
    pub misfits: Vec<Misfit>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(rename = "SchemaBuild", optional_fields = nullable)]
#[schemars(rename = "SchemaBuild")]
pub struct Build {
    pub fields: Vec<WantedField>,
    /// The schema being adjusted. Fields whose type stays keep their other rules.
    pub base: Option<Json>,
    /// Whose fields they are. One that its items hold keeps its name, and takes a new one as its title.
    pub queue: Option<String>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct WantedField {
    pub name: String,
    pub kind: FieldKind,
    pub required: bool,
    /// Its name in `base`, if it is being renamed.
    pub was: Option<String>,
    /// The label that people see. An empty one is removed. Left out, it stays as it is.
    pub title: Option<String>,
    /// For a text: makes it a pick-list, or with none ends that. Left out, it stays as it is.
    pub options: Option<Vec<String>>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct MakeFields {
    pub queue: String,
    /// Each of its columns becomes a field that is not required.
    pub file: Option<PathBuf>,
    pub options: Option<UploadOptions>,
    /// In place of `file`.
    pub fields: Option<Vec<WantedField>>,
}

pub(crate) async fn make_fields(
    call: &Call,
    MakeFields { queue, file, options, fields }: MakeFields,
) -> Result<Queue> {
    let found = call.read().await?.queue_get(QueueName { queue: queue.clone() }).await?;
    if found.settings.specific_schema.is_some() {
        let name = &found.settings.name;
        return Err(Error::conflict(format!(
            "\"{name}\" already has fields. Change them in its settings."
        )));
    }
    let fields = match (file, fields) {
        (Some(file), None) => drafted(call, &queue, DraftRequest { file, options }).await?,
        (None, Some(fields)) if !fields.is_empty() => fields,
        _ => return Err(Error::invalid("fields", "Give either a file or at least one field.")),
    };
    let Described { schema, .. } =
        build(call, Build { fields, base: None, queue: Some(queue.clone()) }).await?;
    let changes = Json::of(&IndexMap::from([("specific_schema", schema)]));
    call.engine
        .queue_update(&call.actor, QueueUpdate { queue, changes, version: Some(found.version) })
        .await
}

/// What a threshold tests, or is an amount, has that type however its cells look.
async fn drafted(call: &Call, queue: &str, request: DraftRequest) -> Result<Vec<WantedField>> {
    let draft = call.on_files(draft, request).await?;
    if let Some(question) = draft.question {
        return Err(question.as_error(&[]));
    }
    if draft.fields.is_empty() {
        return Err(Error::invalid("file", "The file has no column of data to make a field from."));
    }
    let compared = call.read().await?.compared_fields(QueueName { queue: queue.into() }).await?;
    let fields = draft.fields.into_iter().map(|DraftField { name, kind, .. }| {
        let compared = compared.iter().find(|it| same_name(&it.name, &name) && !it.stays_text);
        let kind = compared.filter(|_| kind == FieldKind::Text).map_or(kind, |it| it.kind);
        WantedField { name, kind, required: false, was: None, title: None, options: None }
    });
    Ok(fields.collect())
}

pub(crate) async fn read(call: &Call, SchemaFile { file }: SchemaFile) -> Result<Described> {
    let name = files::name_of(&file);
    let refuse = |cause: String| Error::invalid("file", format!("Cannot use {name}: {cause}."));
    // Room for the spacing that storing it takes out.
    let most = u64::from(limits::HIGHEST_SCHEMA_KB) * 4_096;
    let mut text = String::new();
    let read =
        std::fs::File::open(&file).and_then(|file| file.take(most).read_to_string(&mut text));
    if read.map_err(|error| refuse(error.to_string()))? as u64 == most {
        return Err(Error::new(Code::TooLarge, format!("{name} is far too large for a schema.")));
    }
    let schema = Json::parse(text.trim_start_matches('\u{feff}'))
        .map_err(|error| refuse(format!("it is not JSON ({error})")))?;
    let described = match Schema::must_have_rules(&schema) {
        Ok(()) => fields(call, Given { schema }).await,
        Err(error) => Err(error),
    };
    described.map_err(|error| Error { message: format!("{name}: {}", error.message), ..error })
}

pub(crate) async fn fields(call: &Call, Given { schema }: Given) -> Result<Described> {
    call.read().await?.settings().await?.check_schema(&schema)?;
    Ok(Described { fields: fields_of(Some(&schema)), schema })
}

pub(crate) async fn check(call: &Call, Check { schema, value, before }: Check) -> Result<Misfits> {
    // The window checks against stored schemas, which may be over a limit that was lowered since.
    if call.actor.remote {
        call.read().await?.settings().await?.check_schema(&schema)?;
    }
    let schema = Schema::compile(&schema)?;
    let misfits =
        before.map_or_else(|| schema.misfits(&value), |before| schema.new_misfits(&before, &value));
    Ok(Misfits { misfits })
}

pub(crate) async fn build(call: &Call, request: Build) -> Result<Described> {
    let Build { fields: mut wanted, base, queue } = request;
    if let Some(queue) = queue {
        keep_held_names(call, &queue, &mut wanted).await?;
    }
    let renames =
        wanted.iter().filter_map(|field| Some((field.was.as_deref()?, field.name.trim())));
    let renames: Renames = renames.collect();
    let base = base.map(|base| renamed(&base, &renames, 0));
    let known = fields_of(base.as_ref());
    let mut schema = base.map(|base| base.entries()).unwrap_or_default();
    let mut kept = schema.get("properties").map(Json::entries).unwrap_or_default();
    let mut properties = IndexMap::new();
    for field in &wanted {
        let name = field.name.trim();
        if name.is_empty() || properties.contains_key(name) {
            return Err(Error::invalid("fields", "Each field needs a name of its own."));
        }
        let before = known.iter().find(|known| known.name == name && known.kind == field.kind);
        let mut property = match before.and_then(|_| kept.shift_remove(name)) {
            Some(property) => property.entries(),
            None => Json::of(&rules_for(field.kind)).entries(),
        };
        // An empty text is a value to JSON Schema, but not to somebody who ticks "required".
        if field.kind == FieldKind::Text
            && before.is_none_or(|before| before.required != field.required)
        {
            if field.required {
                property.entry("minLength".into()).or_insert(Json::of(&1));
            } else if property.get("minLength") == Some(&Json::of(&1)) {
                property.shift_remove("minLength");
            }
        }
        if let Some(options) = &field.options {
            set_options(&mut property, field.kind, options)?;
        }
        match field.title.as_deref().map(str::trim) {
            Some("") => drop(property.shift_remove("title")),
            Some(title) => drop(property.insert("title".into(), Json::of(title))),
            None => {}
        }
        properties.insert(name, property);
    }
    let required = wanted.iter().filter(|field| field.required).map(|field| field.name.trim());
    schema.insert("type".into(), Json::of("object"));
    schema.insert("required".into(), Json::of(&required.collect::<Vec<_>>()));
    schema.insert("properties".into(), Json::of(&properties));
    // Draft 4 does not allow an empty list.
    schema.retain(|keyword, value| keyword != "required" || value.text() != "[]");
    let built = fields(call, Given { schema: Json::of(&schema) }).await?;
    match built.fields.iter().find(|field| !properties.contains_key(field.name.as_str())) {
        None => Ok(built),
        Some(Field { name, .. }) => Err(Error::invalid(
            "fields",
            format!(
                "\"{name}\" comes from a shared part of the schema (allOf or $ref). \
                 Change it in the schema's file, and choose that file again."
            ),
        )),
    }
}

/// Under a new name, sums, views and robots would lose sight of the values that items hold.
async fn keep_held_names(call: &Call, queue: &str, wanted: &mut [WantedField]) -> Result<()> {
    let mut view = call.read().await?;
    for field in wanted {
        let name = field.name.trim();
        let Some(was) = field.was.clone().filter(|was| was != name && !name.is_empty()) else {
            continue;
        };
        if view.holds_field(queue, &was).await? {
            field.title = Some(std::mem::replace(&mut field.name, was));
        }
    }
    Ok(())
}

/// Makes a field a pick-list, or with no options an ordinary one.
fn set_options(
    property: &mut IndexMap<String, Json>,
    kind: FieldKind,
    options: &[String],
) -> Result<()> {
    let options = options.iter().map(|option| option.trim()).filter(|option| !option.is_empty());
    let mut options: Vec<Option<&str>> =
        options.collect::<IndexSet<_>>().into_iter().map(Some).collect();
    if options.is_empty() {
        property.shift_remove("enum");
        // A field that had only its list would otherwise take any type.
        if !property.contains_key("type") && !property.contains_key("$ref") {
            property.extend(Json::of(&rules_for(kind)).entries());
        }
        return Ok(());
    }
    if kind != FieldKind::Text {
        return Err(Error::invalid("fields", "Only a text can be a pick-list."));
    }
    let before = property.get("enum").and_then(|list| list.decode::<Vec<Json>>().ok());
    if before.is_some_and(|list| list.iter().any(|option| option.text() == "null")) {
        options.push(None);
    }
    property.insert("enum".into(), Json::of(&options));
    Ok(())
}

/// From each field's old name to its new one.
type Renames<'a> = IndexMap<&'a str, &'a str>;

/// Parts of a schema are followed this deep.
const DEEPEST_PART: usize = 16;

/// The schema with its fields renamed in every rule that is about the object itself.
fn renamed(schema: &Json, renames: &Renames, depth: usize) -> Json {
    // A field that is dropped makes way for the one that takes its name.
    let new_name = |old: &str| match renames.get(old) {
        Some(new) => Some((*new).to_owned()),
        None => (!renames.values().any(|new| *new == old)).then(|| old.to_owned()),
    };
    // A part, or a list of parts or of names.
    let within = |value: &Json| renamed(value, renames, depth + 1);
    if depth > DEEPEST_PART {
        return schema.clone();
    }
    if let Ok(names) = schema.decode::<Vec<String>>() {
        return Json::of(&names.iter().filter_map(|name| new_name(name)).collect::<Vec<_>>());
    }
    if let Ok(parts) = schema.decode::<Vec<Json>>() {
        return Json::of(&parts.iter().map(within).collect::<Vec<_>>());
    }
    if !schema.is_object() {
        return schema.clone();
    }
    let by_field = |value: &Json, rule: &dyn Fn(&str, &str, &Json) -> Json| {
        let entries = value.entries();
        let entries = entries.iter().filter_map(|(old, value)| {
            let new = new_name(old)?;
            let value = rule(old, &new, value);
            Some((new, value))
        });
        Json::of(&entries.collect::<IndexMap<_, _>>())
    };
    let mut keywords = schema.entries();
    for (keyword, value) in &mut keywords {
        *value = match keyword.as_str() {
            "required" | "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
                within(value)
            }
            "properties" => by_field(value, &retitled),
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                by_field(value, &|_, _, rule| within(rule))
            }
            _ => continue,
        };
    }
    Json::of(&keywords)
}

/// Forms show a field's title, so one that only repeats the name follows it.
fn retitled(old: &str, new: &str, property: &Json) -> Json {
    let mut keywords = property.entries();
    match keywords.get_mut("title") {
        Some(title) if title.plain() == old => *title = Json::of(new),
        _ => return property.clone(),
    }
    Json::of(&keywords)
}

fn rules_for(kind: FieldKind) -> serde_json::Value {
    match kind {
        FieldKind::Text => json!({ "type": "string" }),
        FieldKind::Integer => json!({ "type": "integer" }),
        FieldKind::Number => json!({ "type": "number" }),
        FieldKind::Boolean => json!({ "type": "boolean" }),
        FieldKind::Date => json!({ "type": "string", "format": "date" }),
        FieldKind::DateTime => json!({ "type": "string", "format": "date-time" }),
        FieldKind::Link => json!({ "type": "string", "format": "uri" }),
        FieldKind::Json => json!({ "type": ["object", "array"] }),
    }
}
