//! The commands that run operations, and the signal that the store has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Emitter, State};
use tokio::sync::{Mutex, OnceCell};
use worktray_api::{Call, Progress};
use worktray_engine::{Engine, Error, Result};

/// However fast robots write, the window refreshes at most twice a second.
const REFRESH_PAUSE: Duration = Duration::from_millis(500);
const RECOVERY_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Backend {
    engine: OnceCell<Engine>,
    /// By the id that the UI gave each, so that it can cancel them.
    running: Mutex<HashMap<u32, Call>>,
}

impl Backend {
    pub async fn shut_down(&self) {
        self.running.lock().await.values().for_each(|call| call.cancel.cancel());
        while !self.running.lock().await.is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        if let Some(engine) = self.engine.get() {
            engine.close().await;
        }
    }
}

#[derive(Serialize)]
pub struct Started {
    user: String,
    folder: String,
    version: &'static str,
}

/// Opens the store. The UI asks for this, so that a failure shows in the window.
#[tauri::command]
pub async fn start(app: AppHandle, backend: State<'_, Backend>) -> Result<Started> {
    let open = async || {
        let engine = worktray_host::open_store().await?;
        tauri::async_runtime::spawn(watch(app, engine.clone()));
        Ok::<_, Error>(engine)
    };
    let engine = backend.engine.get_or_try_init(open).await?;
    Ok(Started {
        user: worktray_host::local_user().name,
        folder: engine.folder().display().to_string(),
        version: env!("CARGO_PKG_VERSION"),
    })
}

async fn watch(app: AppHandle, engine: Engine) {
    let mut changes = engine.changes();
    loop {
        if tokio::time::timeout(RECOVERY_PAUSE, changes.changed()).await.is_ok() {
            let _ = app.emit("store-changed", ());
            tokio::time::sleep(REFRESH_PAUSE).await;
        } else {
            let _ = engine.recover_uploads().await;
        }
    }
}

#[tauri::command]
pub async fn call(
    backend: State<'_, Backend>,
    id: u32,
    operation: String,
    request: String,
    progress: Channel<Progress>,
) -> Result<String> {
    let engine = backend.engine.get().ok_or_else(|| Error::storage("it is not open"))?;
    let on_progress = Arc::new(move |now| drop(progress.send(now)));
    let call = Call { on_progress, ..Call::new(engine.clone(), worktray_host::local_user()) };
    backend.running.lock().await.insert(id, call.clone());
    let reply = call.dispatch(&operation, &request).await.map(|reply| reply.json_for_javascript());
    backend.running.lock().await.remove(&id);
    reply
}

#[tauri::command]
pub async fn cancel(backend: State<'_, Backend>, id: u32) -> Result<()> {
    backend.running.lock().await.get(&id).inspect(|call| call.cancel.cancel());
    Ok(())
}
