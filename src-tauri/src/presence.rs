//! Being there with the window closed: the tray, and a second launch.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use tauri::menu::MenuBuilder;
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, Manager};

use tauri_plugin_notification::NotificationExt;

use crate::login::AT_LOGIN;

const SHOW_REQUEST_POLL: Duration = Duration::from_millis(400);

/// One window for each data folder. Tauri's own plugin knows one for each computer, and on Linux
/// only with a session bus.
pub struct SingleInstance {
    _lock: Option<File>,
    /// A later launch leaves this file to ask for the window.
    show_request: Option<PathBuf>,
}

impl SingleInstance {
    /// None if another launch has the window, which is then asked to show itself.
    pub fn claim() -> Option<Self> {
        // If the folder is unusable, the window opens to say so.
        let usable = worktray_host::data_folder()
            .ok()
            .filter(|folder| worktray_engine::create_folder(folder).is_ok());
        let Some(folder) = usable else { return Some(Self { _lock: None, show_request: None }) };
        let show_request = folder.join("window.knock");
        match worktray_engine::try_lock(&folder.join("window.lock")) {
            Ok(None) => {
                let _ = std::fs::write(show_request, "");
                None
            }
            lock => Some(Self { _lock: lock.ok().flatten(), show_request: Some(show_request) }),
        }
    }
}

pub fn set_up(app: &AppHandle, instance: SingleInstance) -> tauri::Result<()> {
    let menu = MenuBuilder::new(app).text("open", "Open Worktray").text("quit", "Quit").build()?;
    let mut tray =
        TrayIconBuilder::new().tooltip("Worktray").menu(&menu).on_menu_event(|app, event| {
            if event.id() == "quit" { crate::closing::request(app, true) } else { show(app) }
        });
    if let Some(icon) = app.default_window_icon() {
        tray = tray.icon(icon.clone());
    }
    // Some desktops have no tray. A second launch brings the window back there.
    if let Err(error) = tray.build(app) {
        tracing::warn!("There is no tray icon: {error}");
    }

    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        let opened = crate::calls::open(&app).await.is_ok();
        if opened
            && std::env::args().any(|argument| argument == AT_LOGIN)
            && crate::closing::works_unattended(&app).await
        {
            app.get_webview_window("main").inspect(|window| drop(window.hide()));
        }
        let instance = instance;
        while let Some(show_request) = &instance.show_request {
            if std::fs::remove_file(show_request).is_ok() {
                show(&app);
            }
            tokio::time::sleep(SHOW_REQUEST_POLL).await;
        }
    });
    Ok(())
}

pub fn show(app: &AppHandle) {
    if let Some(window) = app.get_webview_window("main") {
        let _ = window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus());
    }
}

pub fn notify(app: &AppHandle, title: &str, body: &str) {
    if let Err(error) = app.notification().builder().title(title).body(body).show() {
        tracing::warn!("Could not show a notification: {error}");
    }
}
