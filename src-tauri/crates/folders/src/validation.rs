//! Files that can be read, but that a person who saw their preview would stop.

use worktray_engine::{Actor, Error, Result, WatchedFile};

use crate::context::{Context, wait};
use crate::names;

/// `references` are the first in the file.
pub fn screen(context: &Context, watched: &WatchedFile, references: &[String]) -> Result<()> {
    // Any text reads as a table, also a note that was left for the folder's users.
    if references.is_empty() && context.watch.layout.is_none() && !names::is_sheet(&watched.name) {
        let why = "It is not named as a spreadsheet and has no references, so its lines may not be \
                   cases. If they are, give the folder a layout for such files.";
        return Err(Error::invalid("file", why));
    }
    let mut view = wait(context.engine.read(&Actor::worktray()))?;
    let Some(upload) = wait(view.upload_sent_again(watched, references))? else { return Ok(()) };
    let why = format!(
        "It has references that came in upload {upload}, with other values. It may be that file \
         sent again with corrections, and the cases could be worked twice."
    );
    Err(Error::invalid("file", why))
}
