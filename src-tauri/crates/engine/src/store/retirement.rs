//! A data folder that its spare has left behind does no more work, in any process.

use std::path::Path;

use crate::base::prelude::*;

/// In the data folder. Its text is the reason.
pub(crate) const NOTE: &str = "retired.txt";

pub(crate) fn retire(folder: &Path, why: &str) -> Result<()> {
    std::fs::write(folder.join(NOTE), why).map_err(Error::storage)
}

pub(crate) fn must_not_be_retired(folder: &Path) -> Result<()> {
    let Ok(why) = std::fs::read_to_string(folder.join(NOTE)) else { return Ok(()) };
    let message = format!(
        "{why} So that no case is worked twice, Worktray does no more work here. To go on with this \
         computer, recover the spare on it."
    );
    Err(Error::new(Code::Storage, message))
}
