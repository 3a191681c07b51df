//! Replacing the store with a backup or an empty one, also when it no longer opens.

pub(crate) mod changes;
mod kept;
pub(crate) mod notice;
pub(crate) mod resolve;
mod since;

use std::fs::File;
use std::path::{Path, PathBuf};

use sqlx::{Connection, SqliteConnection};

use crate::store::connection::options;
use crate::store::copies::copy_verified;
use crate::store::folder::{IN_USE_LOCK, STORE_FILE, create_folder, try_lock};
use crate::store::opening::{MIGRATIONS, Unusable, examine, inspect, migrate};
use crate::store::prelude::*;
use crate::store::swap::{self, Stage};
use crate::store::tables::sessions;
use crate::store::{backup_contents, retirement, sealing};
use crate::upkeep::restore::kept::Kept;
use crate::upkeep::restore::notice::{Gap, Restored};
use crate::upkeep::spare::setup;
use crate::upkeep::{alerts, backup, check, hold};

/// Whether a file can be restored, which is worth knowing before work is stopped for it.
pub async fn check_backup(folder: &Path, backup: &Path) -> Result<()> {
    retirement::must_not_be_retired(folder)?;
    let is_the_store =
        |path: &Path| folder.join(STORE_FILE).canonicalize().is_ok_and(|own| own == path);
    let why = match backup.canonicalize() {
        Err(error) => error.to_string(),
        Ok(path) if is_the_store(&path) => "it is the store itself".into(),
        Ok(_) => match inspect(backup, true, &MIGRATIONS).await {
            Ok(0) => "it is empty".into(),
            Ok(_) => return Ok(()),
            Err(Unusable::File(cause) | Unusable::ForNow(cause)) => cause,
        },
    };
    let why = why.trim_end_matches('.');
    let message = format!("Cannot restore {}: {why}. Nothing was changed.", backup.display());
    Err(Error::invalid("file", message))
}

/// `open` opens the copy, with every rule in force, before it takes the store's place.
pub(crate) async fn from_backup(
    folder: &Path,
    backup: &Path,
    actor: &Actor,
    is_cancelled: impl Fn() -> bool,
    open: impl AsyncFnOnce(PathBuf) -> Result<Engine>,
) -> Result<(Restored, Option<PathBuf>)> {
    check_backup(folder, backup).await?;
    let _alone = have_alone(folder)?;
    let stage = Stage::within(folder).map_err(Error::storage)?;
    let staged = stage.workshop().join(STORE_FILE);
    copy(backup, &staged).await?;
    sealing::unseal(&staged, folder).await?;
    let (last_change, abandoned) = bring_up_to_date(&staged).await?;
    backup_contents::bring_back(&staged, backup, folder).await?;
    let (mut kept, earlier_gap) = read_present(folder).await;
    let gap = list_changes(folder, &staged).await?;
    if matches!(gap, Some(Gap::Unused | Gap::Unrelated)) {
        kept = kept.without_settings();
    }

    let engine = open(stage.workshop().to_owned()).await?;
    let file = std::path::absolute(backup).map_err(Error::storage)?.display().to_string();
    let restored = engine.write(actor, async move |tx| {
        let (accounts_kept, settings_kept) = kept.put_into(tx).await?;
        hold::end_what_was_running(tx, "It was in progress when the backup was taken.").await?;
        since::withhold(tx).await?;
        sessions::end_all(tx).await?;
        events::record(tx, Action::StoreRestored, Subject::named(&file), Change::default(), None);
        alerts::review_restored(tx).await?;
        let (accounts_without_queue, notifiers_without_queue) =
            notice::left_without_queue(tx).await?;
        let secrets = tx.secrets_to_type_again().await?.into_iter();
        let secrets = secrets
            .map(|what| format!("Type these secrets again, since their key is not here. {what}"));
        let lacking = secrets.chain(check::missing_attachments(tx).await?).collect();
        let restored = Restored {
            at: tx.now,
            file,
            last_change,
            abandoned,
            gap: gap.or(earlier_gap),
            accounts_kept,
            settings_kept,
            accounts_without_queue,
            notifiers_without_queue,
            advice: Vec::new(),
        }
        .with_advice(lacking);
        backup::note(tx, |backups| backups.restored = Some(restored.clone())).await?;
        Ok(restored)
    });
    let restored = restored.await;
    engine.close().await;
    let restored = restored?;
    // A copy of its own has nothing left in a WAL, whatever closing did.
    copy(&staged, &stage.incoming()).await?;
    if is_cancelled() {
        return Err(Error::new(Code::Cancelled, "Cancelled. Nothing was changed."));
    }
    match gap {
        // The spare has later work, which no list would tell of.
        Some(Gap::NoStore | Gap::Damaged) => setup::forget(folder)?,
        _ => setup::note_restore(folder, last_event(folder).await)?,
    }
    Ok((restored, exchange(folder, stage)?))
}

pub(crate) async fn from_nothing(
    folder: &Path,
    open: impl AsyncFnOnce(PathBuf) -> Result<Engine>,
) -> Result<Option<PathBuf>> {
    let _alone = have_alone(folder)?;
    match examine(folder, &MIGRATIONS).await {
        Err(Unusable::File(_)) => {}
        Err(Unusable::ForNow(cause)) => return Err(Error::storage(cause)),
        Ok(_) => {
            let message = "The store opens, so it stays. For a second one, set WORKTRAY_HOME to another folder.";
            return Err(Error::conflict(message));
        }
    }
    let stage = Stage::within(folder).map_err(Error::storage)?;
    open(stage.workshop().to_owned()).await?.close().await;
    copy(&stage.workshop().join(STORE_FILE), &stage.incoming()).await?;
    // The spare may be all that is left of the old store.
    setup::forget(folder)?;
    exchange(folder, stage)
}

pub(super) fn have_alone(folder: &Path) -> Result<File> {
    create_folder(folder).map_err(Error::storage)?;
    let in_use = || {
        Error::conflict(
            "The store is in use. Quit the window, `worktray serve` and any `worktray work` first.",
        )
    };
    let alone = try_lock(&folder.join(IN_USE_LOCK))?.ok_or_else(in_use)?;
    swap::finish_interrupted(folder).map_err(|error| Error::storage(swap::unfinished(&error)))?;
    Ok(alone)
}

async fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut source = SqliteConnection::connect_with(&options(from).read_only(true)).await?;
    let copied = copy_verified(&mut source, to).await;
    source.close().await?;
    copied.map_err(|error| Error { message: format!("Nothing was restored. {error}"), ..error })
}

/// Opening it would first back it up, into the folder that its old settings name. Gives the time
/// of its last change and the number of items in progress, before time changes either.
async fn bring_up_to_date(staged: &Path) -> Result<(Option<Timestamp>, u32)> {
    let mut connection = SqliteConnection::connect_with(&options(staged)).await?;
    let migrated = migrate(&mut connection, &MIGRATIONS).await;
    let last = sqlx::query_as(concatcp!(
        hold::FREEZE,
        "SELECT max(at), (SELECT count(*) FROM tries WHERE status = 'in_progress') FROM events"
    ));
    let last = last.fetch_one(&mut connection).await;
    connection.close().await?;
    migrated.map_err(Error::storage).and(last.map_err(Error::from))
}

async fn open_to_read(folder: &Path) -> Option<SqliteConnection> {
    let store = options(&folder.join(STORE_FILE)).read_only(true);
    // Beside an empty file, SQLite would delete the WAL, which may be all that is left.
    store.get_filename().metadata().ok().filter(|found| found.len() > 0)?;
    SqliteConnection::connect_with(&store).await.ok()
}

async fn last_event(folder: &Path) -> i64 {
    let Some(mut present) = open_to_read(folder).await else { return 0 };
    let last = sqlx::query_scalar("SELECT max(id) FROM events").fetch_one(&mut present).await;
    let _ = present.close().await;
    last.unwrap_or(0)
}

/// As much as can be read of a store that may be damaged or missing: what stays, and what the notice
/// of an earlier restore could not tell.
async fn read_present(folder: &Path) -> (Kept, Option<Gap>) {
    let Some(mut present) = open_to_read(folder).await else { return Default::default() };
    let kept = Kept::read(&mut present).await;
    let gap = sqlx::query_scalar::<_, Json>(
        "SELECT coalesce(restored -> 'gap', '\"earlier_version\"') FROM store WHERE restored NOT NULL",
    );
    let gap = gap.fetch_one(&mut present).await.ok().and_then(|it| it.decode().ok()).flatten();
    let _ = present.close().await;
    (kept, gap)
}

/// The present store's file. One of an earlier format is read through an upgraded copy, beside the
/// staged backup.
async fn in_present_format(folder: &Path, staged: &Path) -> Result<PathBuf, Gap> {
    let (file, upgraded) = (folder.join(STORE_FILE), staged.with_file_name("compared.db"));
    if !file.metadata().is_ok_and(|found| found.len() > 0) {
        return Err(Gap::NoStore);
    }
    match inspect(&file, false, &MIGRATIONS).await {
        Ok(0) => Err(Gap::Unused),
        Ok(had) if had < MIGRATIONS.iter().count() => {
            let upgrade = async {
                copy(&file, &upgraded).await.ok()?;
                let mut store = SqliteConnection::connect_with(&options(&upgraded)).await.ok()?;
                let migrated = migrate(&mut store, &MIGRATIONS).await;
                store.close().await.ok().and(migrated.ok())
            };
            upgrade.await.map(|()| upgraded).ok_or(Gap::Damaged)
        }
        _ => Ok(file),
    }
}

/// Writes into the staged backup what the present store has done since. Gives why it could not.
async fn list_changes(folder: &Path, staged: &Path) -> Result<Option<Gap>> {
    let present = match in_present_format(folder, staged).await {
        Ok(present) => present,
        Err(gap) => return Ok(Some(gap)),
    };
    let mut connection = SqliteConnection::connect_with(&options(staged)).await?;
    let gap = since::write_list(&mut connection, &present).await;
    connection.close().await?;
    gap
}

pub(super) fn exchange(folder: &Path, stage: Stage) -> Result<Option<PathBuf>> {
    let aside = stage.decide(folder).map_err(Error::storage)?;
    swap::finish(folder, &aside).map_err(|error| Error::storage(swap::unfinished(&error)))?;
    Ok(aside.exists().then_some(aside))
}
