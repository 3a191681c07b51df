//! The commands that run operations, and the signal that the store has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Emitter, Manager, State};
use tokio::sync::{Mutex, OnceCell};
use worktray_api::{Call, Progress};
use worktray_engine::{Engine, Error, Result};
use worktray_host::{Host, Stop};

/// However fast robots write, the window refreshes at most twice a second.
const REFRESH_PAUSE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Backend {
    opened: OnceCell<(Engine, Stop)>,
    host: Mutex<Option<Host>>,
    /// The account of the person at the window. Their rights are looked up for every call.
    signed_in: Mutex<Option<i64>>,
    /// By the id that the UI gave each, so that it can cancel them.
    running: Mutex<HashMap<u32, Call>>,
}

impl Backend {
    pub fn engine(&self) -> Option<Engine> {
        self.opened.get().map(|(engine, _)| engine.clone())
    }

    /// Lets running items finish, or with `now` abandons them, and closes the store.
    pub async fn shut_down(&self, now: bool) {
        let Some((engine, stop)) = self.opened.get() else { return };
        stop.gently.cancel();
        if now {
            stop.now.cancel();
        }
        let mut host = self.host.lock().await;
        if let Some(host) = host.take() {
            host.finished().await;
        }
        self.running.lock().await.values().for_each(|call| call.cancel.cancel());
        while !self.running.lock().await.is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        engine.close().await;
    }
}

#[derive(Serialize)]
pub struct Started {
    folder: String,
    version: &'static str,
}

/// Opens the store and starts what runs unattended, the first time that it is called.
pub async fn open(app: &AppHandle) -> Result<Engine> {
    let backend = app.state::<Backend>();
    let open = async || {
        let engine = worktray_host::open_store().await?;
        worktray_host::log_to_file(engine.folder());
        let host = Host::start(engine.clone(), None);
        let stop = host.stop.clone();
        *backend.host.lock().await = Some(host);
        tauri::async_runtime::spawn(watch(app.clone(), engine.clone()));
        Ok::<_, Error>((engine, stop))
    };
    Ok(backend.opened.get_or_try_init(open).await?.0.clone())
}

/// The UI asks for this, so that a store that cannot be opened says so in the window.
#[tauri::command]
pub async fn start(app: AppHandle) -> Result<Started> {
    let engine = open(&app).await?;
    Ok(Started {
        folder: engine.folder().display().to_string(),
        version: env!("CARGO_PKG_VERSION"),
    })
}

async fn watch(app: AppHandle, engine: Engine) {
    let mut changes = engine.changes();
    while changes.changed().await.is_ok() {
        let _ = app.emit("store-changed", ());
        for alert in engine.alerts_to_announce().await.unwrap_or_default() {
            // The name goes in the title, which notification servers never read as markup.
            crate::presence::notify(
                &app,
                &alert.queue,
                &format!("This queue {}.", alert.kind.words()),
            );
        }
        tokio::time::sleep(REFRESH_PAUSE).await;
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
    let engine = backend.engine().ok_or_else(|| Error::storage("it is not open"))?;
    let on_progress = Arc::new(move |now| drop(progress.send(now)));
    let signed_in = *backend.signed_in.lock().await;
    let actor = engine.window_actor(signed_in, worktray_host::local_user()).await?;
    let call = Call { on_progress, ..Call::new(engine, actor) };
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

/// Without credentials, it locks the window.
#[tauri::command]
pub async fn sign_in(
    app: AppHandle,
    credentials: Option<worktray_engine::Credentials>,
) -> Result<()> {
    let account = match credentials {
        Some(credentials) => Some(open(&app).await?.sign_in(credentials).await?),
        None => None,
    };
    *app.state::<Backend>().signed_in.lock().await = account;
    Ok(())
}
