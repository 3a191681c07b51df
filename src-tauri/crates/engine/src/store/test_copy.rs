//! A test copy, which touches nothing outside its data folder.

use std::path::Path;

use crate::base::prelude::*;
use crate::store::handle::Engine;
use crate::store::tx::View;

/// It marks the data folder, and so outlasts any restore into that.
pub(crate) const TEST_COPY_NOTE: &str = "test-copy.txt";

pub(crate) fn is_in(folder: &Path) -> bool {
    folder.join(TEST_COPY_NOTE).exists()
}

impl Engine {
    pub fn is_test_copy(&self) -> bool {
        is_in(self.folder())
    }
}

impl View {
    pub(crate) fn is_test_copy(&self) -> bool {
        is_in(&self.shared.folder)
    }

    /// `what` continues the sentence "A test copy".
    pub(crate) fn must_be_real(&self, what: &str) -> Result<()> {
        match self.is_test_copy() {
            true => Err(Error::conflict(format!("A test copy {what}."))),
            false => Ok(()),
        }
    }
}
