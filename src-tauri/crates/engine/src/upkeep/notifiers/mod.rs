//! Notifiers: which messages go out, to whom and when. The crate `notify` carries them.

pub(crate) mod edit;
pub(crate) mod kept;
pub(crate) mod messages;
pub(crate) mod outbox;
pub(crate) mod rows;
mod wording;
