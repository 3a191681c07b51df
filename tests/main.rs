//! The built programs, driven from outside.

#[cfg(unix)]
mod clients;
mod command_line;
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
