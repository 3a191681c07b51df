//! Replacing the store from the window: waiting for running items first, unless that is cancelled.

use std::path::{Path, PathBuf};

use tauri::{AppHandle, Manager, State};
use tokio::sync::{Mutex, watch};
use worktray_engine::{Actor, Code, Error, Recover, Result, Role};
use worktray_host::data_folder;

use crate::calls::{Backend, open};

#[derive(Default)]
pub struct Restoring {
    under_way: Mutex<()>,
    cancelled: watch::Sender<()>,
}

impl Restoring {
    /// Returns once no restore is under way. One that had gone too far is finished.
    pub async fn cancel(&self) {
        self.cancelled.send_replace(());
        drop(self.under_way.lock().await);
    }
}

/// A store that does not open cannot say who is who.
async fn administrator(backend: &Backend) -> Result<Actor> {
    let actor = match backend.engine().await.filter(|it| it.must_not_be_retired().is_ok()) {
        Some(engine) => backend.actor(&engine).await?,
        None => worktray_host::local_user(),
    };
    actor.must_have_right()?;
    if actor.role < Role::Admin {
        return Err(Error::new(Code::Forbidden, "Only an administrator may do this."));
    }
    Ok(actor)
}

/// Closes the store, replaces it with a backup, and opens it again.
#[tauri::command]
pub async fn restore(app: AppHandle, file: PathBuf) -> Result<()> {
    let backend = app.state::<Backend>();
    let cancelled = backend.restoring.cancelled.subscribe();
    let busy = |_| Error::conflict("A restore is under way.");
    let _under_way = backend.restoring.under_way.try_lock().map_err(busy)?;
    let (actor, folder) = (administrator(&backend).await?, data_folder()?);
    worktray_engine::check_backup(&folder, &file).await?;
    wait_for_running_items(&backend, cancelled.clone()).await?;
    backend.close().await;
    let restored = replace(&backend, &folder, &file, &actor, cancelled).await;
    restored.and(open(&app).await.map(drop))
}

async fn wait_for_running_items(
    backend: &Backend,
    mut cancelled: watch::Receiver<()>,
) -> Result<()> {
    tokio::select! {
        () = backend.stop_hosting(false) => return Ok(()),
        _ = cancelled.changed() => {}
    }
    if let Some(engine) = backend.engine().await {
        backend.start_hosting(engine).await;
    }
    Err(Error::new(Code::Cancelled, "Cancelled. Nothing was changed."))
}

async fn replace(
    backend: &Backend,
    folder: &Path,
    file: &Path,
    actor: &Actor,
    cancelled: watch::Receiver<()>,
) -> Result<()> {
    let is_cancelled = || cancelled.has_changed().unwrap_or(true);
    let (restored, _) = worktray_engine::restore(folder, file, actor, is_cancelled).await?;
    if !restored.accounts_kept {
        // The backup has its own accounts, under its own ids.
        backend.sign_out().await;
    }
    Ok(())
}

/// The same with a spare, in place of a store that is unused, unusable or retired.
#[tauri::command]
pub async fn recover(app: AppHandle, request: Recover) -> Result<()> {
    let backend = app.state::<Backend>();
    let busy = |_| Error::conflict("A restore is under way.");
    let _under_way = backend.restoring.under_way.try_lock().map_err(busy)?;
    let (actor, folder) = (administrator(&backend).await?, data_folder()?);
    backend.stop_hosting(false).await;
    backend.close().await;
    let recovered = worktray_engine::recover(&folder, request, &actor).await;
    if recovered.is_ok() {
        backend.sign_out().await;
    }
    recovered.and(open(&app).await.map(drop))
}

#[tauri::command]
pub async fn cancel_restore(backend: State<'_, Backend>) -> Result<()> {
    backend.restoring.cancel().await;
    Ok(())
}

#[tauri::command]
pub async fn start_fresh() -> Result<()> {
    worktray_engine::start_fresh(&data_folder()?).await.map(drop)
}
