//! A robot whose numbers are floats, as JavaScript's are, rounds the ones that it only repeats.

use bigdecimal::BigDecimal;

use crate::base::json::Json;
use crate::model::value::Number;

/// `given`, with the stored number wherever it has merely that number rounded to a float.
pub(crate) fn restored(stored: &Json, given: &Json) -> Json {
    if stored == given {
        return given.clone();
    }
    match [stored, given].map(|json| json.text().as_bytes()[0]) {
        [b'{', b'{'] => {
            let (stored, mut entries) = (stored.entries(), given.entries());
            for (name, value) in &mut entries {
                if let Some(old) = stored.get(name) {
                    *value = restored(old, value);
                }
            }
            Json::of(&entries)
        }
        [b'[', b'['] => {
            let [stored, mut list] =
                [stored, given].map(|it| it.decode::<Vec<Json>>().unwrap_or_default());
            list.iter_mut().zip(&stored).for_each(|(value, old)| *value = restored(old, value));
            Json::of(&list)
        }
        [b'"', _] | [_, b'"'] => given.clone(),
        _ => match Number::of(stored.text()).zip(Number::of(given.text())) {
            Some((old, new)) if is_rounded(old, new) => stored.clone(),
            _ => given.clone(),
        },
    }
}

/// Programs write a float in its fewest digits, in 17, or in all. Any other number is meant.
fn is_rounded(stored: Number, given: Number) -> bool {
    let float = stored.nearest();
    let spellings = || {
        let rounded = [format!("{float:e}"), format!("{float:.16e}")].map(|it| it.parse().ok());
        rounded.into_iter().chain([BigDecimal::try_from(float).ok()]).flatten()
    };
    float == given.nearest() && (stored == given || spellings().any(|it| it == given.exact()))
}
