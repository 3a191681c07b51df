//! Which lock key an item has.

use crate::base::prelude::*;
use crate::model::item::Item;
use crate::model::queue_settings::QueueSettings;

pub(crate) fn checked(key: Option<&str>) -> Result<Option<String>> {
    let key = key.map(str::trim).filter(|key| !key.is_empty());
    text::at_most("lock_key", key.unwrap_or_default(), limits::REFERENCE_CHARS)?;
    Ok(key.map(str::to_owned))
}

impl Item {
    /// To call whenever its data or queue changes. Its own key beats the queue's.
    pub(crate) fn relock(&mut self, queue: &QueueSettings) {
        if !self.internal.lock_is_own {
            self.lock_key = queue.lock_key(self.reference.as_deref(), &self.data);
        }
    }
}
