//! Closing the window, which may leave Worktray at work in the tray, and quitting.

use std::sync::atomic::{AtomicBool, Ordering};

use tauri::{AppHandle, Emitter, Manager, State, Window, WindowEvent};
use worktray_engine::{Actor, QueueQuery, Result};

use crate::calls::Backend;
use crate::presence;

#[derive(Default)]
pub struct Closing {
    /// A person still holds an item, so the UI has a word first.
    ask_first: AtomicBool,
}

#[tauri::command]
pub fn ask_before_closing(closing: State<'_, Closing>, ask: bool) {
    closing.ask_first.store(ask, Ordering::Relaxed);
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event {
        api.prevent_close();
        request(window.app_handle(), false);
    }
}

/// Closes the window, or quits, unless the UI has asked to be told first.
pub fn request(app: &AppHandle, quitting: bool) {
    // An orderly exit would wait minutes for the store. An upgrade that is cut off changes nothing.
    if app.state::<Backend>().is_upgrading() {
        app.cleanup_before_exit();
        std::process::exit(0);
    }
    if app.state::<Closing>().ask_first.load(Ordering::Relaxed)
        && app.emit("close-requested", quitting).is_ok()
    {
        return presence::show(app);
    }
    tauri::async_runtime::spawn(close(app.clone(), quitting));
}

#[tauri::command]
pub async fn close(app: AppHandle, quitting: bool) {
    if quitting || !works_unattended(&app).await {
        return stop(&app, false).await;
    }
    let told = worktray_host::data_folder().map(|folder| folder.join("told-about-tray"));
    if told.is_ok_and(|told| std::fs::File::create_new(told).is_ok()) {
        // The UI says it and closes again, since a desktop may show neither tray nor notification.
        let _ = app.emit("staying-in-tray", ());
    } else if let Some(window) = app.get_webview_window("main") {
        let _ = window.hide();
    }
}

/// Quit in the menu. With `now`, running items are abandoned instead of waited for.
#[tauri::command]
pub async fn quit(app: AppHandle, now: bool) {
    if now { stop(&app, true).await } else { request(&app, true) }
}

async fn stop(app: &AppHandle, now: bool) {
    let _ = app.emit("quitting", ());
    presence::show(app);
    app.state::<Backend>().shut_down(now).await;
    app.exit(0);
}

/// Whether the server or a trigger is on, or one-off runs are still to come.
pub async fn works_unattended(app: &AppHandle) -> bool {
    let Some(engine) = app.state::<Backend>().engine().await else { return false };
    let asked: Result<bool> = async {
        let mut view = engine.read(&Actor::worktray()).await?;
        let queues = view.queue_list(QueueQuery::default()).await?.queues;
        let has_work = queues.iter().any(|queue| {
            queue.trigger.as_ref().is_some_and(|trigger| trigger.enabled)
                || queue.standard && queue.figures.remaining + queue.figures.in_progress > 0
        });
        Ok(has_work || view.settings().await?.serves_anything())
    }
    .await;
    asked.unwrap_or(false)
}
