//! Keeps text such as `=1+1` from running as a formula when a spreadsheet opens a CSV file.

use std::borrow::Cow;

use crate::numbers;

/// Text that already starts with apostrophes is guarded too, so that [`unguard`] is exact.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let signed_number = text.strip_prefix(['-', '+']).is_some_and(numbers::is_digits_and_marks);
    !signed_number
        && (text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']))
}

pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The original of a cell in a CSV file that Worktray wrote.
pub fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}
