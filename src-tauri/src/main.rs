//! The window: a thin door from the bundled UI to the list of operations.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod calls;
mod closing;
mod pickers;

use tauri::{Manager, RunEvent};

fn main() -> Result<(), tauri::Error> {
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(calls::Backend::default())
        .manage(closing::Closing::default())
        .invoke_handler(tauri::generate_handler![
            calls::start,
            calls::call,
            calls::cancel,
            closing::ask_before_closing,
            closing::close,
            pickers::pick_file,
            pickers::pick_save,
        ])
        .on_window_event(closing::on_window_event)
        .build(tauri::generate_context!())?;
    app.run(|app, event| {
        // Tauri exits without running destructors.
        if let RunEvent::Exit = event {
            tauri::async_runtime::block_on(app.state::<calls::Backend>().shut_down());
        }
    });
    Ok(())
}
