//! What the spare carries besides the store, and putting that back.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use worktray_spare::{Extras, Position, Source};

use crate::base::workstation::computer_name;
use crate::model::settings::Settings;
use crate::store::attachment_files;
use crate::store::folder::{STORE_FILE, create_folder, names_in, write_private};
use crate::store::prelude::*;
use crate::store::sealing::SECRETS_KEY;
use crate::store::shared::Shared;
use crate::upkeep::certificates::{AUTHORITIES_FOLDER, TRUSTED_CERTIFICATES};
use crate::upkeep::spare::setup::{Setup, WORKSHOP};

/// The team's own certificate and key lie wherever IT has put them.
const TEAMS: [&str; 2] = ["team-certificate.pem", "team-key.pem"];
/// Not a file: the name by which desks know the workstation.
const COMPUTER: &str = "computer";

pub(super) struct DataFolder {
    shared: Arc<Shared>,
    restored_over: Vec<i64>,
    pub settings: Mutex<Settings>,
}

impl DataFolder {
    pub fn of(engine: &Engine, setup: &Setup, settings: Settings) -> Self {
        let (shared, restored_over) = (engine.shared.clone(), setup.restored_over.clone());
        Self { shared, restored_over, settings: Mutex::new(settings) }
    }
}

impl Source for DataFolder {
    fn database(&self) -> PathBuf {
        self.shared.folder.join(STORE_FILE)
    }

    fn workshop(&self) -> PathBuf {
        self.shared.folder.join(WORKSHOP)
    }

    fn files_query(&self) -> &'static str {
        "SELECT id, digest FROM attachments WHERE id > ?"
    }

    fn file(&self, digest: &str) -> PathBuf {
        attachment_files::path(&self.shared.folder, digest)
    }

    /// How often a backup has been restored, and the id and time of the last event.
    fn position(&self, store: &rusqlite::Connection) -> rusqlite::Result<Position> {
        let restores = self.restored_over.len() as i64;
        let sql = "SELECT coalesce(max(id), 0), coalesce(at, 0) FROM events";
        store.query_row(sql, (), |row| Ok([restores, row.get(0)?, row.get(1)?]))
    }

    fn has_passed(&self, store: &rusqlite::Connection, spare: Position) -> rusqlite::Result<bool> {
        let [restores, id, at] = spare;
        if let Some(last) = self.restored_over.get(restores as usize) {
            return Ok(id <= *last);
        }
        let sql = "SELECT ?1 = 0 OR EXISTS (SELECT 1 FROM events WHERE id = ?1 AND at = ?2)";
        Ok(restores as usize == self.restored_over.len()
            && store.query_row(sql, (id, at), |row| row.get(0))?)
    }

    fn extras(&self) -> io::Result<Extras> {
        let data = &self.shared.folder;
        let authorities = names_in(&data.join(AUTHORITIES_FOLDER)).into_iter();
        let authorities = authorities.filter(|name| name.ends_with(".pem"));
        let own = authorities.map(|name| format!("{AUTHORITIES_FOLDER}/{name}"));
        let mut extras = Extras::from([(COMPUTER.into(), computer_name().into())]);
        for name in own.chain([SECRETS_KEY, TRUSTED_CERTIFICATES].map(String::from)) {
            match std::fs::read(data.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                content => drop(extras.insert(name, content?)),
            }
        }
        let settings = self.settings.lock().map(|it| it.clone()).unwrap_or_default();
        // Settings reports it if these cannot be read.
        for (name, file) in TEAMS.into_iter().zip([settings.certificate_file, settings.key_file]) {
            extras.extend(file.and_then(|file| Some((name.into(), std::fs::read(file).ok()?))));
        }
        Ok(extras)
    }

    fn pause_writes(&self) -> Box<dyn Any> {
        Box::new(self.shared.write_turn.clone().blocking_lock_owned())
    }
}

/// Writes the files into a data folder, and changes the settings so that desks find what they trust.
pub(super) fn put_back(mut extras: Extras, data: &Path, settings: &mut Settings) -> Result<()> {
    let computer = extras.remove(COMPUTER).and_then(|name| String::from_utf8(name).ok());
    let computer = computer.filter(|name| name.is_ascii() && *name != computer_name());
    if let Some(name) = computer.filter(|it| !settings.host_names.contains(it)) {
        settings.host_names.push(name);
    }
    let _ = std::fs::remove_dir_all(data.join(AUTHORITIES_FOLDER));
    for (name, content) in &extras {
        let file = data.join(name);
        create_folder(file.parent().unwrap_or(data)).map_err(Error::storage)?;
        write_private(&file, content).map_err(Error::storage)?;
    }
    let files = [&mut settings.certificate_file, &mut settings.key_file];
    for (name, file) in TEAMS.into_iter().zip(files) {
        if extras.contains_key(name) && file.as_ref().is_some_and(|it| !Path::new(it).exists()) {
            *file = Some(data.join(name).display().to_string());
        }
    }
    Ok(())
}
