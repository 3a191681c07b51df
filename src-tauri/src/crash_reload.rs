//! WebKitGTK draws the page in a process of its own, and leaves the window blank if that crashes.

use std::time::Duration;

use tauri::{AppHandle, Manager};
use webkit2gtk::WebViewExt;

/// Keeps a page that crashes at every load from taking a core.
const PAUSE: Duration = Duration::from_secs(1);

pub fn reload_after_a_crash(app: &AppHandle) -> tauri::Result<()> {
    let Some(window) = app.get_webview_window("main") else { return Ok(()) };
    window.clone().with_webview(move |view| {
        view.inner().connect_web_process_terminated(move |_, why| {
            tracing::warn!("The window's page ended ({why:?}), and is loaded again.");
            let window = window.clone();
            tauri::async_runtime::spawn(async move {
                tokio::time::sleep(PAUSE).await;
                window.reload()
            });
        });
    })
}
