//! Which references are allowed.

use crate::base::prelude::*;
use crate::model::queue_settings::QueueSettings;
use sha2::{Digest, Sha256};

/// What references are compared by. Those that look the same are the same.
pub(crate) fn key(reference: &str) -> String {
    let normalised = text::normalised(reference);
    if normalised.trim().len() < normalised.len() { normalised.trim().into() } else { normalised }
}

/// The reference as it is stored: trimmed, and none if blank.
pub(crate) fn checked(reference: Option<&str>, queue: &QueueSettings) -> Result<Option<String>> {
    let Some(reference) = reference.map(str::trim).filter(|text| !key(text).is_empty()) else {
        if queue.unique_reference {
            let message = format!("\"{}\" needs a unique reference for every item.", queue.name);
            return Err(Error::invalid("reference", message));
        }
        return Ok(None);
    };
    text::at_most("reference", reference, limits::REFERENCE_CHARS)?;
    if reference.contains('"') {
        return Err(Error::invalid("reference", "A reference cannot contain a double quote."));
    }
    Ok(Some(reference.to_owned()))
}

/// What an erased reference leaves in a unique queue. No reference has a double quote, so none is like it.
pub(crate) fn hashed(key: &str) -> String {
    format!("\"{:x}", Sha256::digest(key))
}

/// `whereabouts` says what has become of the holder's case.
pub(crate) fn taken(reference: &str, holder: i64, whereabouts: &str) -> Error {
    let message =
        format!("The reference \"{reference}\" is already used by item {holder}. {whereabouts}");
    Error::new(Code::DuplicateReference, message).at("reference")
}
