//! The commands that run operations, and the signal that the store has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Emitter, Manager, State};
use tokio::sync::Mutex;
use worktray_api::{Call, Progress};
use worktray_engine::{Actor, Code, Engine, Error, Result, Role};
use worktray_host::{Host, Stop};

/// However fast robots write, the window refreshes at most twice a second.
const REFRESH_PAUSE: Duration = Duration::from_millis(500);

struct Opened {
    engine: Engine,
    stop: Stop,
    watching: tauri::async_runtime::JoinHandle<()>,
}

#[derive(Default)]
pub struct Backend {
    opened: Mutex<Option<Opened>>,
    host: Mutex<Option<Host>>,
    /// The account of the person at the window. Their rights are looked up for every call.
    signed_in: Mutex<Option<i64>>,
    /// By the id that the UI gave each, so that it can cancel them.
    running: Mutex<HashMap<u32, Call>>,
}

impl Backend {
    pub async fn engine(&self) -> Option<Engine> {
        self.opened.lock().await.as_ref().map(|opened| opened.engine.clone())
    }

    async fn actor(&self, engine: &Engine) -> Result<Actor> {
        let signed_in = *self.signed_in.lock().await;
        engine.window_actor(signed_in, worktray_host::local_user()).await
    }

    /// Lets running items finish, or with `now` abandons them, and closes the store.
    pub async fn shut_down(&self, now: bool) {
        let Some(stop) = self.opened.lock().await.as_ref().map(|opened| opened.stop.clone()) else {
            return;
        };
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
        if let Some(Opened { engine, watching, .. }) = self.opened.lock().await.take() {
            watching.abort();
            engine.close().await;
        }
    }
}

#[derive(Serialize)]
pub struct Started {
    folder: String,
    version: &'static str,
}

/// Opens the store and starts what runs unattended, unless that has been done.
pub async fn open(app: &AppHandle) -> Result<Engine> {
    let backend = app.state::<Backend>();
    let mut opened = backend.opened.lock().await;
    if let Some(opened) = &*opened {
        return Ok(opened.engine.clone());
    }
    let engine = worktray_host::open_store().await?;
    worktray_host::log_to_file(engine.folder());
    let host = Host::start(engine.clone(), None);
    let watching = tauri::async_runtime::spawn(watch(app.clone(), engine.clone()));
    *opened = Some(Opened { engine: engine.clone(), stop: host.stop.clone(), watching });
    *backend.host.lock().await = Some(host);
    Ok(engine)
}

/// The UI asks for this, so that a store that cannot be opened says so in the window.
#[tauri::command]
pub async fn start(app: AppHandle) -> Result<Started> {
    let engine = open(&app).await?;
    tracing::info!("The window has loaded.");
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
    let engine = backend.engine().await.ok_or_else(|| Error::storage("it is not open"))?;
    let on_progress = Arc::new(move |now| drop(progress.send(now)));
    let actor = backend.actor(&engine).await?;
    let call = Call { on_progress, ..Call::new(engine, actor) };
    backend.running.lock().await.insert(id, call.clone());
    // A task of its own, so that even a panic is answered and does not hold up quitting.
    let reply = tokio::spawn(async move {
        call.dispatch(&operation, &request).await.map(|reply| reply.json_for_javascript())
    })
    .await;
    backend.running.lock().await.remove(&id);
    reply.map_err(Error::storage)?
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

/// Closes the store, replaces it with a backup, and opens it again. Gives the old one's folder.
#[tauri::command]
pub async fn restore(app: AppHandle, file: std::path::PathBuf) -> Result<String> {
    let backend = app.state::<Backend>();
    // A store that does not open cannot say who is who.
    let actor = match backend.engine().await {
        Some(engine) => backend.actor(&engine).await?,
        None => worktray_host::local_user(),
    };
    if actor.role < Role::Admin {
        return Err(Error::new(Code::Forbidden, "Only an administrator may restore a backup."));
    }
    backend.shut_down(false).await;
    let restored = worktray_engine::restore(&worktray_host::data_folder()?, &file, &actor).await;
    if restored.is_ok() {
        // The backup has its own accounts, under its own ids.
        *backend.signed_in.lock().await = None;
    }
    let reopened = open(&app).await;
    restored.and_then(|aside| reopened.map(|_| aside.display().to_string()))
}
