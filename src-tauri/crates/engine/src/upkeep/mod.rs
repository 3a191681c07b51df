//! Looking after the installation: backups, removal, checks, alerts and settings.

pub(crate) mod alerts;
pub(crate) mod backup;
mod backup_folder;
pub(crate) mod calendar;
pub(crate) mod certificates;
pub(crate) mod check;
pub(crate) mod erase;
mod folding;
pub(crate) mod hold;
pub(crate) mod hosting;
pub(crate) mod notifiers;
pub(crate) mod own_files;
pub(crate) mod regroup;
pub(crate) mod restore;
mod retention;
mod sample;
pub(crate) mod settings;
pub(crate) mod spare;
