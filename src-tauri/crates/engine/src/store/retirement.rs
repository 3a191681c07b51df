//! A workstation whose spare has been recovered elsewhere does no more work, in any process.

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
        "This workstation has been replaced. {why} So that no case is worked twice, Worktray does no \
         more work here. To move back, recover the spare on this computer."
    );
    Err(Error::new(Code::Storage, message))
}
