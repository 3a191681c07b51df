//! Users' JSON, kept as text so that key order and every digit survive.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use sqlx::Sqlite;
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::sqlite::{SqliteTypeInfo, SqliteValueRef};
use ts_rs::TS;

use crate::base::error::{Code, Error, Result};
use crate::base::limits;
use crate::base::misread;

/// A JSON value on one line, with its numbers spelled as they came.
#[derive(Debug, Clone, Serialize, TS, JsonSchema)]
#[serde(transparent)]
#[ts(type = "{ $json: string }")]
pub struct Json(#[schemars(with = "serde_json::Value")] Arc<RawValue>);

impl Json {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// JSON that Worktray itself has written, taken as it is.
    pub fn verbatim(text: String) -> serde_json::Result<Self> {
        RawValue::from_string(text).map(|raw| Self(raw.into()))
    }

    /// For values of the program's own types, whose serialisation cannot fail.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self(serde_json::value::to_raw_value(value).expect("map keys are strings").into())
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    pub fn is_object(&self) -> bool {
        self.text().starts_with('{')
    }

    /// An object's fields, in order; none for any other value.
    pub fn entries(&self) -> IndexMap<String, Json> {
        let entries: IndexMap<String, Box<RawValue>> =
            serde_json::from_str(self.text()).unwrap_or_default();
        entries.into_iter().map(|(name, value)| (name, Self(value.into()))).collect()
    }

    /// As a person reads it: a string without its quotes, and null as nothing.
    pub fn plain(&self) -> String {
        match serde_json::from_str::<Option<String>>(self.text()) {
            Ok(text) => text.unwrap_or_default(),
            Err(_) => self.text().to_owned(),
        }
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.text()).map_err(Error::storage)
    }

    /// Checks the shape and size that specific data, output and analytics share.
    pub(crate) fn check_as_data(&self, field: &str) -> Result<()> {
        if !self.is_object() {
            let message = format!("The {field} must be a JSON object, such as {{\"Amount\": 10}}.");
            return Err(Error::invalid(field, message));
        }
        let bytes = self.text().len();
        if bytes > limits::DATA_BYTES {
            let message = format!("The {field} takes {bytes} bytes; the most is 1 MB.");
            return Err(Error::new(Code::TooLarge, message).at(field));
        }
        Ok(())
    }
}

/// [`Json::of`] as plain text, which saves reading it back.
pub fn text_of(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("map keys are strings")
}

/// What an enum's variant is called in JSON and in the store.
pub(crate) fn name_of(variant: &impl Serialize) -> &'static str {
    serde_variant::to_variant_name(variant).expect("it is a variant")
}

impl Default for Json {
    fn default() -> Self {
        static EMPTY: LazyLock<Json> = LazyLock::new(|| Json::of(&serde_json::Map::new()));
        EMPTY.clone()
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let text = compact(raw.get()).map_err(de::Error::custom)?;
        RawValue::from_string(text).map(|raw| Self(raw.into())).map_err(de::Error::custom)
    }
}

/// Rewrites valid JSON without spacing and with one spelling for each string. Going through
/// `serde_json::Value` would respell numbers and silently drop one of two equal keys.
fn compact(json: &str) -> Result<String, String> {
    let mut out = String::with_capacity(json.len());
    let mut keys_by_depth: Vec<HashSet<String>> = Vec::new();
    let mut rest = json;
    while let Some(next) = rest.chars().next() {
        if next == '"' {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            let string =
                strings.next().and_then(Result::ok).ok_or("a text is not valid Unicode")?;
            rest = rest[strings.byte_offset()..].trim_start();
            out.push_str(Json::of(&string).text());
            if rest.starts_with(':')
                && let Some(repeated) = keys_by_depth.last_mut().and_then(|k| k.replace(string))
            {
                return Err(format!("the name \"{repeated}\" appears twice in one object"));
            }
            continue;
        }
        match next {
            '{' | '[' if keys_by_depth.len() == limits::JSON_DEPTH => {
                return Err(format!("it nests more than {} levels deep", limits::JSON_DEPTH));
            }
            '{' | '[' => keys_by_depth.push(HashSet::new()),
            '}' | ']' => drop(keys_by_depth.pop()),
            _ => {}
        }
        if !next.is_ascii_whitespace() {
            out.push(next);
        }
        rest = &rest[next.len_utf8()..];
    }
    Ok(out)
}

impl sqlx::Type<Sqlite> for Json {
    fn type_info() -> SqliteTypeInfo {
        <String as sqlx::Type<Sqlite>>::type_info()
    }
}

impl sqlx::Encode<'_, Sqlite> for Json {
    fn encode_by_ref(
        &self,
        buffer: &mut <Sqlite as sqlx::Database>::ArgumentBuffer,
    ) -> Result<IsNull, BoxDynError> {
        <String as sqlx::Encode<Sqlite>>::encode(self.text().to_owned(), buffer)
    }
}

impl sqlx::Decode<'_, Sqlite> for Json {
    fn decode(value: SqliteValueRef<'_>) -> Result<Self, BoxDynError> {
        let text = <String as sqlx::Decode<Sqlite>>::decode(value)?;
        Ok(Self(RawValue::from_string(text)?.into()))
    }
}

/// Refuses a request whose lists are too long, before they are read: an entry of a few bytes may
/// take hundreds in memory. What is not JSON is left for the parser to refuse.
pub fn check_lengths(request: &str) -> Result<()> {
    /// Each entry takes at least two bytes, so no item's data has more.
    const MOST_ENTRIES: usize = limits::DATA_BYTES / 2;
    /// The parser's own limit.
    const MOST_DEPTH: usize = 128;
    if request.len() < limits::BULK_ITEMS {
        return Ok(());
    }
    let too_large = |message| Err(Error::new(Code::TooLarge, message));
    // The opening bracket and the entries so far, of each list or object that is open.
    let mut open: Vec<(u8, usize)> = Vec::new();
    let mut field = "";
    let mut bytes = request.bytes().enumerate();
    while let Some((start, byte)) = bytes.next() {
        match (byte, open.len()) {
            (b'"', depth) => {
                let mut is_escaped = false;
                let end = bytes.find(|&(_, byte)| {
                    let is_end = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    is_end
                });
                if let (1, Some((end, _))) = (depth, end) {
                    field = &request[start + 1..end];
                }
            }
            (b'[' | b'{', MOST_DEPTH) => {
                let message = format!("The request nests more than {MOST_DEPTH} levels deep.");
                return Err(Error::new(Code::Invalid, message));
            }
            (b'[' | b'{', _) => open.push((byte, 1)),
            (b']' | b'}', _) => drop(open.pop()),
            (b',', depth @ 1..) => {
                let (bracket, entries) = &mut open[depth - 1];
                *entries += 1;
                if depth == 1 || (depth, *bracket) == (2, b'[') {
                    limits::check_bulk(field, *entries)?;
                } else if *entries > MOST_ENTRIES {
                    return too_large(format!("A list or object has over {MOST_ENTRIES} entries."));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Reads a request, naming the field at fault when it does not fit.
pub fn parse_request<T: DeserializeOwned>(text: &str) -> Result<T> {
    if !text.trim_start().starts_with('{') {
        return Err(Error::new(Code::Invalid, "The request must be a JSON object."));
    }
    check_lengths(text)?;
    let malformed = |cause| Error::new(Code::Invalid, format!("The request is not JSON: {cause}."));
    let mut reader = serde_json::Deserializer::from_str(text);
    let request = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let field = error.path().to_string();
        let cause = error.into_inner();
        if !cause.is_data() {
            return malformed(cause);
        }
        let cause = cause.to_string();
        misread::explained(&field, cause.rsplit_once(" at line ").map_or(&cause, |(said, _)| said))
    })?;
    reader.end().map_err(malformed)?;
    Ok(request)
}

/// For `Option<Option<T>>` fields: tells a null, which clears, from an absence, which keeps.
pub(crate) fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
