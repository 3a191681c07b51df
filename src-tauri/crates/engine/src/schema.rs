//! Checking data against a queue's JSON Schemas.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use futures_util::TryStreamExt;
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, ValidationError, Validator};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Code, Error, Json, Result, View, text};

const CACHED_SCHEMAS: usize = 64;
const MISFITS_SHOWN: usize = 20;
const QUOTED_CHARS: usize = 200;

#[derive(Clone)]
pub struct Schema(Arc<Validator>);

/// One way in which a value breaks a schema.
#[derive(Debug, Clone, PartialEq, Serialize, TS, JsonSchema)]
pub struct Misfit {
    /// The top-level field at fault, if it is one field.
    pub field: Option<String>,
    pub message: String,
}

impl Schema {
    pub fn compile(schema: &Json) -> Result<Self> {
        static COMPILED: LazyLock<Mutex<HashMap<String, Schema>>> = LazyLock::new(Mutex::default);
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = compiled.get(schema.text()) {
            return Ok(known.clone());
        }
        let built = Self::build(schema).map_err(|cause| {
            Error::new(Code::Invalid, format!("This is not a usable JSON Schema: {cause}."))
        })?;
        if compiled.len() == CACHED_SCHEMAS {
            compiled.clear();
        }
        compiled.insert(schema.text().to_owned(), built.clone());
        Ok(built)
    }

    fn build(schema: &Json) -> Result<Self, String> {
        if !schema.is_object() {
            return Err("it must be a JSON object".into());
        }
        let schema: Value = serde_json::from_str(schema.text()).map_err(|e| e.to_string())?;
        let draft = Draft::Draft7.detect(&schema);
        if draft == Draft::Unknown {
            return Err(format!("its $schema, {}, is not a known draft", schema["$schema"]));
        }
        let options = jsonschema::options().with_draft(draft).should_validate_formats(true);
        options.build(&schema).map(|built| Self(Arc::new(built))).map_err(|error| {
            let cause = text::shortened(&error.to_string(), QUOTED_CHARS);
            match (error.kind(), error.instance_path().as_str()) {
                (Kind::Referencing(_), _) => {
                    format!("a $ref may point only at a part of the schema itself ({cause})")
                }
                (_, "") => cause,
                (_, path) => format!("at {path}, {cause}"),
            }
        })
    }

    pub fn misfits(&self, value: &Json) -> Vec<Misfit> {
        match serde_json::from_str::<Value>(value.text()) {
            Ok(value) if self.0.is_valid(&value) => Vec::new(),
            Ok(value) => self.0.iter_errors(&value).take(MISFITS_SHOWN).map(explain).collect(),
            Err(error) => vec![Misfit { field: None, message: error.to_string() }],
        }
    }

    /// Refuses a value that does not fit. `part` is `data`, `output` or `analytics`.
    pub(crate) fn check(&self, part: &str, value: &Json) -> Result<()> {
        let misfits = self.misfits(value);
        let Some(first) = misfits.first() else { return Ok(()) };
        let field = first.field.as_ref().map_or(part.to_owned(), |name| format!("{part}.{name}"));
        let causes: Vec<_> = misfits.iter().map(|misfit| misfit.message.as_str()).collect();
        let message = format!("The {part} does not fit the queue's schema: {}.", causes.join("; "));
        Err(Error::new(Code::SchemaViolation, message).at(&field))
    }
}

/// Checks a value against a schema that the queue may not have.
pub(crate) fn check(schema: &Option<Json>, part: &str, value: &Json) -> Result<()> {
    schema.as_ref().map_or(Ok(()), |schema| Schema::compile(schema)?.check(part, value))
}

fn explain(error: ValidationError<'_>) -> Misfit {
    let steps = error.instance_path().as_str().split('/').skip(1);
    let mut path: Vec<_> = steps.map(|step| step.replace("~1", "/").replace("~0", "~")).collect();
    let value = text::shortened(&error.instance().to_string(), QUOTED_CHARS / 4);
    let cause = match error.kind() {
        Kind::Required { property } => {
            path.push(property.as_str().unwrap_or_default().to_owned());
            "is required".to_owned()
        }
        Kind::AdditionalProperties { unexpected } if unexpected.len() == 1 => {
            path.extend(unexpected.iter().cloned());
            "is not one of the schema's fields".to_owned()
        }
        Kind::MinLength { limit: 1 } => "must not be empty".to_owned(),
        Kind::Minimum { limit } => format!("must be at least {limit}, not {value}"),
        Kind::Maximum { limit } => format!("must be at most {limit}, not {value}"),
        Kind::Pattern { pattern } => {
            format!("must match the pattern {pattern}, and {value} does not")
        }
        Kind::Format { format } => format!("must be a valid {format}, not {value}"),
        _ => {
            let cause = error.masked_with(value).to_string();
            let cause = text::shortened(&cause, QUOTED_CHARS);
            if path.is_empty() { cause } else { format!("is wrong: {cause}") }
        }
    };
    let message = format!("{} {cause}", path.join(".")).trim_start().to_owned();
    Misfit { field: path.into_iter().next(), message }
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FitQuery {
    pub queue: String,
    pub schema: Json,
}

#[derive(Debug, Default, PartialEq, Serialize, TS, JsonSchema)]
pub struct Fit {
    pub waiting: i64,
    pub not_fitting: i64,
    /// Why the first of them does not fit.
    pub example: Option<String>,
}

impl View {
    /// How the waiting items would fare under a schema that has not been saved yet.
    pub async fn schema_fit(&mut self, query: FitQuery) -> Result<Fit> {
        let queue = self.queue_named(&query.queue).await?;
        let schema = Schema::compile(&query.schema)?;
        let sql = "SELECT data FROM items WHERE queue_id = ? AND status = 'new'";
        let mut waiting = sqlx::query_scalar::<_, Json>(sql).bind(queue.id).fetch(self.db().await?);
        let mut fit = Fit::default();
        while let Some(data) = waiting.try_next().await? {
            fit.waiting += 1;
            if let Some(misfit) = schema.misfits(&data).into_iter().next() {
                fit.not_fitting += 1;
                fit.example.get_or_insert(misfit.message);
            }
        }
        Ok(fit)
    }
}
