//! The window: a thin door from the bundled UI to the list of operations.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod calls;
mod closing;
#[cfg(target_os = "linux")]
mod crash_reload;
mod links;
mod login;
mod pages;
mod pasted;
mod pickers;
mod presence;
mod restoring;

use tauri::{Manager, RunEvent};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), tauri::Error> {
    let Some(instance) = presence::SingleInstance::claim() else { return Ok(()) };
    worktray_server::set_pages(pages::find);
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(calls::Backend::default())
        .manage(closing::Closing::default())
        .invoke_handler(tauri::generate_handler![
            calls::start,
            calls::upgrade_progress,
            calls::call,
            calls::cancel,
            calls::sign_in,
            closing::ask_before_closing,
            closing::close,
            closing::quit,
            links::open_link,
            pasted::discard_text,
            pasted::keep_text,
            pickers::pick_file,
            pickers::pick_folder,
            pickers::pick_path,
            pickers::pick_save,
            login::start_at_login,
            restoring::cancel_restore,
            restoring::recover,
            restoring::restore,
            restoring::start_fresh,
        ])
        .setup(|app| {
            #[cfg(target_os = "linux")]
            crash_reload::reload_after_a_crash(app.handle())?;
            Ok(presence::set_up(app.handle(), instance)?)
        })
        .on_window_event(closing::on_window_event)
        .on_window_event(pickers::on_window_event)
        .build(tauri::generate_context!())?;
    app.run(|app, event| {
        // Tauri exits without running destructors. After Quit there is nothing left to stop.
        if let RunEvent::Exit = event {
            tauri::async_runtime::block_on(app.state::<calls::Backend>().shut_down(true));
        }
    });
    Ok(())
}
