//! The texts that a workbook stores once, and to which its cells refer by number.

use crate::{Error, Result};

/// In one allocation, as there may be millions.
#[derive(Default)]
pub(super) struct SharedStrings {
    text: String,
    ends: Vec<usize>,
}

impl SharedStrings {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: u32) -> Result<&str> {
        let index = index as usize;
        let end =
            self.ends.get(index).ok_or_else(|| Error::damaged("one of its texts is missing"))?;
        Ok(&self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..*end])
    }
}
