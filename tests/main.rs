//! The built programs, driven from outside.

mod command_line;
mod http;
#[cfg(unix)]
mod processes;
mod rights;
mod support;
#[cfg(target_os = "linux")]
mod window;
#[cfg(unix)]
mod work;
