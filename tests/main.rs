//! The built programs, driven from outside.

mod adjusting_fields;
#[cfg(unix)]
mod assigning;
mod backups;
mod browser_door;
mod case_commands;
#[cfg(unix)]
mod clients;
mod command_line;
#[cfg(target_os = "linux")]
mod crashes;
#[cfg(unix)]
mod decisions;
mod folders;
mod http;
#[cfg(unix)]
mod manual;
mod network;
#[cfg(unix)]
mod notifiers;
mod orchestrator;
#[cfg(target_os = "linux")]
mod overload;
mod own_files;
mod processes;
mod restore_notice;
mod restore_replay;
mod restoring;
mod rights;
#[cfg(unix)]
mod spare;
#[cfg(target_os = "linux")]
mod staying_awake;
mod support;
mod upgrades;
#[cfg(target_os = "linux")]
mod window;
#[cfg(windows)]
mod windows;
mod work;
