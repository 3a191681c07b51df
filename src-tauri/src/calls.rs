//! The commands that run operations, and the signal that the store has changed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tauri::async_runtime::JoinHandle;
use tauri::ipc::Channel;
use tauri::{AppHandle, Emitter, Manager, State};
use tokio::sync::{Mutex, watch};
use worktray_api::{Access, Call, PickedFile, PickedFiles, Progress};
use worktray_engine::{Actor, Engine, Error, Result, Upgrade};
use worktray_host::{Host, Stop};

use crate::restoring::Restoring;

/// However fast robots write, the window refreshes at most twice a second.
const REFRESH_PAUSE: Duration = Duration::from_millis(500);
const SERVICE_POLL: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(20);

struct Opened {
    engine: Engine,
    files: Arc<PickedFiles>,
    watching: JoinHandle<()>,
}

#[derive(Default)]
pub struct Backend {
    opened: Mutex<Option<Opened>>,
    /// Set while opening the store upgrades it.
    upgrade: watch::Sender<Option<Upgrade>>,
    /// After a cancelled restore, a new one waits for the old one's running items to end.
    hosts: Mutex<Vec<(Stop, tokio::task::JoinHandle<()>)>>,
    pub restoring: Restoring,
    /// The account of the person at the window. Their rights are looked up for every call.
    signed_in: Mutex<Option<i64>>,
    /// By the id that the UI gave each, so that it can cancel them.
    running: Mutex<HashMap<u32, Call>>,
}

impl Backend {
    pub async fn engine(&self) -> Option<Engine> {
        self.opened.lock().await.as_ref().map(|opened| opened.engine.clone())
    }

    pub fn is_upgrading(&self) -> bool {
        self.upgrade.borrow().is_some()
    }

    pub async fn actor(&self, engine: &Engine) -> Result<Actor> {
        let signed_in = *self.signed_in.lock().await;
        engine.window_actor(signed_in, worktray_host::local_user()).await
    }

    pub async fn files(&self) -> Option<Arc<PickedFiles>> {
        self.opened.lock().await.as_ref().map(|opened| opened.files.clone())
    }

    /// Gives the person at the window an id for a file that they have chosen.
    pub async fn picked(&self, access: Access, path: PathBuf) -> Option<PickedFile> {
        let owner = *self.signed_in.lock().await;
        Some(self.files().await?.register(owner, access, path))
    }

    pub async fn sign_out(&self) {
        *self.signed_in.lock().await = None;
    }

    /// Lets running items finish, or with `now` abandons them, and closes the store.
    pub async fn shut_down(&self, now: bool) {
        self.restoring.cancel().await;
        self.stop_hosting(now).await;
        self.close().await;
    }

    pub async fn start_hosting(&self, engine: Engine) {
        let host = Host::start(engine, None);
        self.hosts.lock().await.push((host.stop.clone(), tokio::spawn(host.finished())));
    }

    /// Starts no more items, and returns when the running ones have ended.
    pub async fn stop_hosting(&self, now: bool) {
        loop {
            let mut hosts = self.hosts.lock().await;
            hosts.retain(|(_, finished)| !finished.is_finished());
            for (stop, _) in hosts.iter() {
                stop.gently.cancel();
                if now {
                    stop.now.cancel();
                }
            }
            if hosts.is_empty() {
                return;
            }
            drop(hosts);
            tokio::time::sleep(POLL).await;
        }
    }

    pub async fn close(&self) {
        self.running.lock().await.values().for_each(|call| call.cancel.cancel());
        while !self.running.lock().await.is_empty() {
            tokio::time::sleep(POLL).await;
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
    is_test_copy: bool,
}

/// Opens the store and starts what runs unattended, unless that has been done.
pub async fn open(app: &AppHandle) -> Result<Engine> {
    let backend = app.state::<Backend>();
    let mut opened = backend.opened.lock().await;
    if let Some(Opened { engine, .. }) = &*opened {
        return engine.must_not_be_retired().map(|()| engine.clone());
    }
    let upgrade = backend.upgrade.clone();
    let on_upgrade = Arc::new(move |now| upgrade.send_modify(|it| *it = Some(now)));
    let engine = Engine::open_reporting(&worktray_host::data_folder()?, on_upgrade).await;
    backend.upgrade.send_replace(None);
    let engine = engine?;
    worktray_host::log_to_file(engine.folder());
    backend.start_hosting(engine.clone()).await;
    let watching = tauri::async_runtime::spawn(watch(app.clone(), engine.clone()));
    let files = PickedFiles::open(engine.folder());
    *opened = Some(Opened { engine: engine.clone(), files, watching });
    Ok(engine)
}

/// The UI asks for this, so that a store that cannot be opened says so in the window.
#[tauri::command]
pub async fn start(app: AppHandle) -> Result<Started> {
    // A page that has been loaded anew shows no restore that is waiting.
    app.state::<Backend>().restoring.cancel().await;
    let engine = open(&app).await?;
    tracing::info!("The window has loaded.");
    Ok(Started {
        folder: engine.folder().display().to_string(),
        version: env!("CARGO_PKG_VERSION"),
        is_test_copy: engine.is_test_copy(),
    })
}

#[derive(Serialize)]
pub struct Upgrading {
    /// None during the backup that comes first.
    percent: Option<u8>,
}

/// The UI asks while it waits for `start`. Events would be lost on a page that is still loading.
#[tauri::command]
pub fn upgrade_progress(backend: State<'_, Backend>) -> Option<Upgrading> {
    backend.upgrade.borrow().map(|upgrade| match upgrade {
        Upgrade::BackingUp => Upgrading { percent: None },
        Upgrade::Converting { percent } => Upgrading { percent: Some(percent) },
    })
}

async fn watch(app: AppHandle, engine: Engine) {
    let mut changes = engine.changes();
    loop {
        let changed = tokio::time::timeout(SERVICE_POLL, changes.changed()).await;
        if engine.must_not_be_retired().is_err() {
            // The page that loads says why.
            app.get_webview_window("main").inspect(|window| drop(window.reload()));
            return crate::presence::show(&app);
        }
        match changed {
            Ok(Ok(())) => {}
            Ok(Err(_closed)) => return,
            Err(_nothing_yet) => continue,
        }
        let _ = app.emit("store-changed", ());
        for alert in engine.alerts_to_announce().await.unwrap_or_default() {
            // The name goes in the title, which notification servers never read as markup.
            let (title, text) = alert.announcement();
            crate::presence::notify(&app, title, &text);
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
    let call = Call { on_progress, files: backend.files().await, ..Call::new(engine, actor) };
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
