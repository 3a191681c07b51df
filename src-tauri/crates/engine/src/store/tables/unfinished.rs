//! Which rows are not finished, as conditions in SQL.

/// The broken queue, as a condition on `tries` or `tallies`.
pub(crate) const NEEDS_ATTENTION: &str =
    "(status IN ('failed', 'abandoned') AND revision <> 'verified')";

/// Waiting, in progress or in the broken queue, spelled as in the index `tries_deadlines`.
pub(crate) const IS_UNFINISHED: &str =
    "((status = 'new' OR status = 'in_progress' OR status = 'failed' OR status = 'abandoned')
          AND revision <> 'verified')";
