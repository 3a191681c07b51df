//! Secrets in a backup. Each value that holds one is replaced by a version without it, which runs
//! and sends nothing, and the real ones are kept encrypted in a table that only backups have.

use std::io;
use std::path::Path;

use age::pq::Identity;
use age::secrecy::ExposeSecret;
use sqlx::{Connection, SqliteConnection};

use crate::base::prelude::*;
use crate::model::notifier::Setup;
use crate::model::process::Definition;
use crate::store::connection::options;
use crate::store::folder::write_private;

/// In the data folder, once a backup has had a secret to seal.
pub const SECRETS_KEY: &str = "secrets.key";

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Column {
    Process,
    Notifier,
    EventBefore,
    EventAfter,
}

impl Column {
    const ALL: [Self; 4] = [Self::Process, Self::Notifier, Self::EventBefore, Self::EventAfter];

    fn select(self) -> &'static str {
        const OF_PROCESSES: &str =
            "FROM events WHERE action IN ('process_created', 'process_edited')";
        match self {
            Self::Process => "SELECT id, definition FROM processes",
            Self::Notifier => "SELECT id, setup FROM notifiers",
            Self::EventBefore => {
                concatcp!("SELECT id, before ", OF_PROCESSES, " AND before NOT NULL")
            }
            Self::EventAfter => concatcp!("SELECT id, after ", OF_PROCESSES, " AND after NOT NULL"),
        }
    }

    async fn set(self, db: &mut SqliteConnection, id: i64, value: &str) -> Result<()> {
        let sql = match self {
            Self::Process => "UPDATE processes SET definition = ? WHERE id = ?",
            Self::Notifier => "UPDATE notifiers SET setup = ? WHERE id = ?",
            Self::EventBefore => "UPDATE events SET before = ? WHERE id = ?",
            Self::EventAfter => "UPDATE events SET after = ? WHERE id = ?",
        };
        Ok(sqlx::query(sql).bind(value).bind(id).execute(db).await.map(drop)?)
    }

    /// None if the value holds no secret.
    fn without_secrets(self, value: &Json) -> Result<Option<String>> {
        Ok(match self {
            Self::Process => {
                let process: Definition = value.decode()?;
                let target = process.target.without_secrets();
                (target != process.target).then(|| text_of(&Definition { target, ..process }))
            }
            Self::Notifier => {
                let setup: Setup = value.decode()?;
                let target = setup.target.without_secret();
                (target != setup.target).then(|| text_of(&Setup { target, ..setup }))
            }
            Self::EventBefore | Self::EventAfter => {
                let mut fields = value.entries();
                fields.shift_remove("target").map(|_| text_of(&fields))
            }
        })
    }
}

/// False if the copy has no secret. Otherwise its pages may still have traces, until it is vacuumed.
pub(super) async fn seal(copy: &mut SqliteConnection, data_folder: &Path) -> Result<bool> {
    let mut real = Vec::new();
    for column in Column::ALL {
        let rows: Vec<(i64, Json)> = sqlx::query_as(column.select()).fetch_all(&mut *copy).await?;
        for (id, value) in rows {
            if let Some(harmless) = column.without_secrets(&value)? {
                column.set(copy, id, &harmless).await?;
                real.push((column, id, value.text().to_owned()));
            }
        }
    }
    if real.is_empty() {
        return Ok(false);
    }
    let key = key_or_new(data_folder).map_err(|error| {
        let message = format!("{}: {error}.", data_folder.join(SECRETS_KEY).display());
        Error::new(Code::Storage, message)
    })?;
    let sealed =
        age::encrypt(&key.to_public(), text_of(&real).as_bytes()).map_err(Error::storage)?;
    let sql =
        "DROP TABLE IF EXISTS sealed_secrets; CREATE TABLE sealed_secrets AS SELECT ? AS content";
    sqlx::query(sql).bind(sealed).execute(copy).await?;
    Ok(true)
}

/// Puts the secrets back into a copy of a backup, if the data folder has their key. It comes before
/// any migration, since they have the backup's format.
pub(crate) async fn unseal(staged: &Path, data_folder: &Path) -> Result<()> {
    let mut store = SqliteConnection::connect_with(&options(staged)).await?;
    let unsealed = put_back(&mut store, data_folder).await;
    store.close().await?;
    unsealed
}

async fn put_back(store: &mut SqliteConnection, data_folder: &Path) -> Result<()> {
    let sql = "BEGIN; CREATE TABLE IF NOT EXISTS sealed_secrets (content); SELECT content FROM sealed_secrets";
    let sealed: Vec<Vec<u8>> = sqlx::query_scalar(sql).fetch_all(&mut *store).await?;
    let open = |sealed: &Vec<u8>| age::decrypt(&key(data_folder).ok()?, sealed).ok();
    if let Some(text) = sealed.first().and_then(open) {
        let real: Vec<(Column, i64, String)> =
            serde_json::from_slice(&text).map_err(Error::storage)?;
        for (column, id, value) in real {
            column.set(store, id, &value).await?;
        }
    }
    Ok(sqlx::query("DROP TABLE sealed_secrets; COMMIT").execute(store).await.map(drop)?)
}

fn key(data_folder: &Path) -> io::Result<Identity> {
    let damaged = "it is damaged. Put a copy back, or delete it to have a new key made";
    let text = std::fs::read_to_string(data_folder.join(SECRETS_KEY))?;
    text.trim().parse().map_err(|_| io::Error::other(damaged))
}

/// Only for whoever has the turn to write a backup.
fn key_or_new(data_folder: &Path) -> io::Result<Identity> {
    match key(data_folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        found => return found,
    }
    let key = Identity::generate();
    let text = key.to_string();
    write_private(&data_folder.join(SECRETS_KEY), text.expose_secret().as_bytes()).map(|()| key)
}
