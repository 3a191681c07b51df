//! Pasted text, kept as a file for as long as the page needs one.

use tauri::State;
use worktray_api::{Access, Operation, PickedFile, op, unkept};
use worktray_engine::{Error, Purpose, Result};

use crate::calls::Backend;

const PASTING: Purpose = Purpose { name: "Pasting rows", right: op::upload_preview::RIGHT };

#[tauri::command]
pub async fn keep_text(
    backend: State<'_, Backend>,
    name: String,
    text: String,
) -> Result<PickedFile> {
    let opened = backend.engine().await.zip(backend.files().await);
    let (engine, files) = opened.ok_or_else(|| Error::storage("it is not open"))?;
    let mut actor = backend.actor(&engine).await?;
    actor.purpose = PASTING;
    actor.must_have_right()?;
    let picked = files.reserve(actor.account, Access::Read, &name)?;
    let place = files.locate(actor.account, Access::Read, &picked.id)?;
    tokio::fs::write(&place.path, text).await.map_err(|error| {
        files.discard(&picked.id);
        unkept(&error)
    })?;
    Ok(picked)
}

/// It asks for no sign-in, since locking the window is one of the ways in which a preview closes.
#[tauri::command]
pub async fn discard_text(backend: State<'_, Backend>, id: String) -> Result<()> {
    backend.files().await.inspect(|files| files.discard(&id));
    Ok(())
}
