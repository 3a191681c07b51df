//! The built programs, driven from outside.

mod backups;
#[cfg(unix)]
mod clients;
mod command_line;
#[cfg(target_os = "linux")]
mod crashes;
mod http;
mod orchestrator;
#[cfg(unix)]
mod processes;
mod rights;
mod support;
#[cfg(target_os = "linux")]
mod window;
#[cfg(unix)]
mod work;
