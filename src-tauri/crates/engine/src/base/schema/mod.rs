//! Checking data against a queue's JSON Schemas.

mod explain;
mod meter;
mod routes;
pub(crate) mod weight;

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, mpsc};

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, PatternOptions, Validator};
use serde_json::Value;

use crate::base::error::{Code, Error, Result};
use crate::base::json::Json;
use crate::base::schema::explain::Labels;
pub use crate::base::schema::explain::Misfit;
use crate::base::schema::meter::{Metered, Watched};
use crate::base::schema::weight::Weight;
use crate::base::{limits, text};

const CACHED_SCHEMAS: usize = 64;
const MISFITS_SHOWN: usize = 20;
const MISFITS_COMPARED: usize = 2_000;
const QUOTED_CHARS: usize = 200;

/// The keywords that can say something about an object, which is what data always is.
const RULES: &str = "$dynamicRef $recursiveRef $ref additionalProperties allOf anyOf const \
    dependencies dependentRequired dependentSchemas enum if maxProperties minProperties not oneOf \
    patternProperties properties propertyNames required type unevaluatedProperties";

#[derive(Clone)]
pub struct Schema(Arc<Compiled>);

struct Compiled {
    validator: Validator<Metered>,
    weight: Weight,
    labels: Labels,
    /// Checks that were given up on, and are still running.
    overdue: AtomicUsize,
}

impl Misfit {
    fn of_the_whole(message: impl Into<String>) -> Vec<Self> {
        vec![Self { field: None, message: message.into() }]
    }

    fn too_costly() -> Vec<Self> {
        Self::of_the_whole("checking it takes too long, so the schema must be made simpler")
    }
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Invalid, format!("This is not a usable JSON Schema: {cause}."))
}

impl Schema {
    pub fn compile(schema: &Json) -> Result<Self> {
        static COMPILED: LazyLock<Mutex<HashMap<String, Schema>>> = LazyLock::new(Mutex::default);
        let cache = || COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(schema.text()) {
            return Ok(known.clone());
        }
        let built = Self::build(schema).map_err(unusable)?;
        let mut cache = cache();
        let held: usize = cache.values().chain([&built]).map(|it| it.0.weight.memory()).sum();
        if cache.len() >= CACHED_SCHEMAS || held > 2 * weight::MOST_BYTES {
            cache.clear();
        }
        cache.insert(schema.text().to_owned(), built.clone());
        Ok(built)
    }

    /// For a schema that is being chosen. JSON Schema ignores what it does not know, so an example
    /// of the data would pass as a schema that lets everything through.
    pub fn must_have_rules(schema: &Json) -> Result<()> {
        let keywords = schema.entries();
        if keywords.keys().all(|keyword| keyword.starts_with('$'))
            || RULES.split(' ').any(|rule| keywords.contains_key(rule))
        {
            return Ok(());
        }
        Err(unusable(
            "it has no rule such as \"type\", \"properties\" or \"required\", so it would let \
             everything through. It may be an example of the data",
        ))
    }

    fn build(schema: &Json) -> Result<Self, String> {
        if !schema.is_object() {
            return Err("it must be a JSON object".into());
        }
        let (schema, weight) = Weight::read(schema)?;
        let draft = Draft::Draft7.detect(&schema);
        if draft == Draft::Unknown {
            return Err(format!("its $schema, {}, is not a known draft", schema["$schema"]));
        }
        let room = weight.bytes_for_each_pattern();
        let patterns = PatternOptions::fancy_regex().size_limit(room).dfa_size_limit(room / 5);
        let options = jsonschema::options_for::<Metered>().with_pattern_options(patterns);
        let built = options.with_draft(draft).should_validate_formats(true).build(&schema);
        let validator = built.map_err(|error| {
            let cause = text::shortened(&error.to_string(), QUOTED_CHARS);
            match (error.kind(), error.instance_path().as_str()) {
                (Kind::Referencing(_), _) => {
                    format!("a $ref may point only at a part of the schema itself ({cause})")
                }
                (_, "") => cause,
                (_, path) => format!("at {path}, {cause}"),
            }
        })?;
        let labels = Labels::of(&schema);
        Ok(Self(Arc::new(Compiled { validator, weight, labels, overdue: AtomicUsize::new(0) })))
    }

    /// A value that cannot be checked with reasonable effort does not fit.
    pub fn misfits(&self, value: &Json) -> Vec<Misfit> {
        self.first_misfits(value, MISFITS_SHOWN)
    }

    /// Those that a change is to blame for. Schemas are not retroactive, so a value that did not fit
    /// before, and stays as it is, need not fit now.
    pub fn new_misfits(&self, before: &Json, value: &Json) -> Vec<Misfit> {
        let mut misfits = self.first_misfits(value, MISFITS_COMPARED);
        if !misfits.is_empty() && misfits.len() < MISFITS_COMPARED {
            let known = self.first_misfits(before, MISFITS_COMPARED);
            let (old, new) = (before.entries(), value.entries());
            misfits.retain(|misfit| {
                let is_touched =
                    misfit.field.as_ref().is_some_and(|name| old.get(name) != new.get(name));
                is_touched || !known.contains(misfit)
            });
        }
        misfits.truncate(MISFITS_SHOWN);
        misfits
    }

    fn first_misfits(&self, value: &Json, most: usize) -> Vec<Misfit> {
        let bytes = value.text().len();
        if bytes > limits::DATA_BYTES {
            return Misfit::of_the_whole(format!("it takes {bytes} bytes; the most is 1 MB"));
        }
        match self.0.weight.stack_of_its_own(bytes) {
            Some(stack) => self.misfits_apart(value.clone(), most, stack),
            None => self.misfits_here(value, most, meter::BORROWED_STACK),
        }
    }

    /// Nothing interrupts one match of a pattern, but a thread can be left to finish alone.
    fn misfits_apart(&self, value: Json, most: usize, stack: usize) -> Vec<Misfit> {
        if self.0.overdue.load(Relaxed) > 0 {
            return Misfit::too_costly();
        }
        let (schema, (answer, answered)) = (self.clone(), mpsc::sync_channel(0));
        let started = std::thread::Builder::new().stack_size(stack).spawn(move || {
            if answer.send(schema.misfits_here(&value, most, stack / 2)).is_err() {
                schema.0.overdue.fetch_sub(1, Relaxed);
            }
        });
        match started.map(|_| answered.recv_timeout(meter::PATIENCE)) {
            Ok(Ok(misfits)) => return misfits,
            Ok(Err(mpsc::RecvTimeoutError::Timeout)) => drop(self.0.overdue.fetch_add(1, Relaxed)),
            _ => {}
        }
        Misfit::too_costly()
    }

    fn misfits_here(&self, value: &Json, most: usize, stack: usize) -> Vec<Misfit> {
        let Compiled { validator, weight, labels, .. } = &*self.0;
        let budget = weight.budget(value.text().len(), stack);
        let value: Value = match serde_json::from_str(value.text()) {
            Ok(value) => value,
            Err(error) => return Misfit::of_the_whole(error.to_string()),
        };
        let value = Watched(&value);
        match budget.spend(|| validator.is_valid(value)) {
            Some(true) => return Vec::new(),
            Some(false) => {}
            None => return Misfit::too_costly(),
        }
        // The library gathers every error, and under `anyOf` those of every branch, before it gives any.
        let errors = budget
            .spend(|| validator.iter_errors(value).take(most).collect::<Vec<_>>())
            .or_else(|| budget.spend(|| validator.validate(value).err().into_iter().collect()));
        errors.filter(|errors| !errors.is_empty()).map_or_else(
            || Misfit::of_the_whole("it has none of the forms that the schema allows"),
            |errors| errors.iter().map(|error| labels.explain(error)).collect(),
        )
    }

    /// Refuses a value that does not fit. `part` is `data`, `output` or `analytics`.
    pub(crate) fn check(&self, part: &str, value: &Json) -> Result<()> {
        refuse(part, &self.misfits(value))
    }
}

fn refuse(part: &str, misfits: &[Misfit]) -> Result<()> {
    let Some(first) = misfits.first() else { return Ok(()) };
    let field = first.field.as_ref().map_or(part.to_owned(), |name| format!("{part}.{name}"));
    let causes: Vec<_> = misfits.iter().map(|misfit| misfit.message.as_str()).collect();
    let message = format!("The {part} does not fit the queue's schema: {}.", causes.join("; "));
    Err(Error::new(Code::SchemaViolation, message).at(&field))
}

/// None if it is too large to be one.
pub(crate) fn read(schema: &Json) -> Option<Value> {
    Weight::read(schema).ok().map(|(schema, _)| schema)
}

/// Checks a value against a schema that the queue may not have.
pub(crate) fn check(schema: &Option<Json>, part: &str, value: &Json) -> Result<()> {
    schema.as_ref().map_or(Ok(()), |schema| Schema::compile(schema)?.check(part, value))
}

/// The same for data that takes the place of `before`.
pub(crate) fn check_change(schema: &Option<Json>, before: &Json, data: &Json) -> Result<()> {
    let Some(schema) = schema else { return Ok(()) };
    refuse("data", &Schema::compile(schema)?.new_misfits(before, data))
}
