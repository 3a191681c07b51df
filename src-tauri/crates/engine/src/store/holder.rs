//! Which process is writing, so that one that is kept waiting can name it. SQLite does not say.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

/// Locked for as long as a commit lasts. Windows lets nobody read a locked file, hence the second.
const LOCK_FILE: &str = "writing.lock";
const NAME_FILE: &str = "writer.lock";
const NAME_BYTES: usize = 120;

pub(super) struct WriterNameFile {
    lock: File,
    name: File,
    own_name: String,
}

impl WriterNameFile {
    pub fn open(folder: &Path) -> std::io::Result<Self> {
        let open = |name| {
            let mut options = File::options();
            options.read(true).write(true).create(true).truncate(false).open(folder.join(name))
        };
        // Only the subcommand: further arguments may hold data.
        let mut words = std::env::args_os().map(|word| Path::new(&word).to_owned());
        let program = words.next().and_then(|path| path.file_stem().map(ToOwned::to_owned));
        let subcommand = words.find(|word| !word.to_string_lossy().starts_with('-'));
        let command = [program.unwrap_or_default(), subcommand.unwrap_or_default().into()];
        let command = command.map(|word| word.to_string_lossy().into_owned()).join(" ");
        let own_name = format!("process {} ({})", std::process::id(), command.trim());
        let own_name = format!("{own_name:NAME_BYTES$}");
        Ok(Self { lock: open(LOCK_FILE)?, name: open(NAME_FILE)?, own_name })
    }

    /// It is only a courtesy, so a commit goes on if it fails.
    pub fn announce(&mut self) {
        let _ = self.lock.try_lock();
        if self.name().as_ref() != Some(&self.own_name) {
            let _ = self.name.rewind().and_then(|()| self.name.write_all(self.own_name.as_bytes()));
        }
    }

    pub fn release(&self) {
        let _ = self.lock.unlock();
    }

    /// Continues the sentence "The store is held by".
    pub fn holder(&mut self) -> String {
        let is_ours = self.lock.try_lock().is_err();
        self.release();
        match self.name().filter(|_| is_ours) {
            Some(name) => name.trim().to_owned(),
            None => "a program other than Worktray".into(),
        }
    }

    fn name(&mut self) -> Option<String> {
        let mut name = [0; NAME_BYTES];
        self.name.rewind().and_then(|()| self.name.read_exact(&mut name)).ok()?;
        Some(String::from_utf8_lossy(&name).into_owned())
    }
}
