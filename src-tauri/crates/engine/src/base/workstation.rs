//! What the system says about this computer.

/// Who acts at the window and on the command line, unless somebody signs in or gives a name.
pub fn user_name() -> String {
    whoami::fallible::username().unwrap_or_else(|_| "administrator".into())
}

/// In lower case, as certificates have it.
pub fn computer_name() -> String {
    whoami::fallible::hostname().unwrap_or_default().to_lowercase()
}
