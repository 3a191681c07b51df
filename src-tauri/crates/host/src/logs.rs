//! The log: a file a day in the data folder. It holds no item data and no secret.

use std::path::Path;

use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::fmt::writer::MakeWriterExt;

const FILES_KEPT: usize = 14;

/// Work goes on without a log if its file cannot be made.
pub fn log_to_file(data_folder: &Path) {
    let folder = data_folder.join("logs");
    let files =
        Builder::new().rotation(Rotation::DAILY).filename_prefix("worktray").filename_suffix("log");
    if let Ok(file) = worktray_engine::create_subfolder(&folder)
        .map_err(drop)
        .and_then(|()| files.max_log_files(FILES_KEPT).build(&folder).map_err(drop))
    {
        // Each new day's file would make the data folder again, if that has been deleted.
        let data_folder = data_folder.to_owned();
        let file = file.with_filter(move |_| data_folder.is_dir());
        // On a full disk it would complain to standard error, and panic if that is full too.
        let log = tracing_subscriber::fmt().with_writer(file).log_internal_errors(false);
        let _ = log.with_target(false).try_init();
    }
}
