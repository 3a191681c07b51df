//! Lets the UI have a word before the window closes on an item that a person still holds.

use std::sync::atomic::{AtomicBool, Ordering};

use tauri::{Emitter, Manager, State, Window, WindowEvent};

#[derive(Default)]
pub struct Closing {
    ask_first: AtomicBool,
}

#[tauri::command]
pub fn ask_before_closing(closing: State<'_, Closing>, ask: bool) {
    closing.ask_first.store(ask, Ordering::Relaxed);
}

#[tauri::command]
pub fn close(window: Window, closing: State<'_, Closing>) -> tauri::Result<()> {
    closing.ask_first.store(false, Ordering::Relaxed);
    window.close()
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event
        && window.state::<Closing>().ask_first.load(Ordering::Relaxed)
        && window.emit("close-requested", ()).is_ok()
    {
        api.prevent_close();
    }
}
