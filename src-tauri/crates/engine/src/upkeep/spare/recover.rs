//! Making a data folder from a spare: the workstation's successor, or a test copy.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::{Connection, SqliteConnection};
use worktray_spare::{Folder, Key, Rebuilt, rebuild};

use crate::base::time::{Clock, SystemClock};
use crate::base::workstation::computer_name;
use crate::model::settings::Settings;
use crate::store::connection::options;
use crate::store::folder::{STORE_FILE, write_private};
use crate::store::opening::{MIGRATIONS, Unusable, examine, inspect, migrate};
use crate::store::prelude::*;
use crate::store::swap::Stage;
use crate::store::tables::{installation, sessions};
use crate::store::test_copy::{self, TEST_COPY_NOTE};
use crate::store::{attachment_files, retirement};
use crate::upkeep::hold;
use crate::upkeep::restore::{exchange, have_alone};
use crate::upkeep::spare::carried;
use crate::upkeep::spare::setup::{self, Setup, share_a_disk};

/// A workstation that is still running notices within this time that it has been replaced.
const TIME_TO_NOTICE: Duration = Duration::from_secs(2);
/// So that no robot or desk finds a test copy where the real one should be.
const TEST_PORTS_APART: u16 = 10;

#[derive(Debug, Deserialize)]
pub struct Recover {
    pub folder: PathBuf,
    pub key: String,
    pub as_test: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Recovered {
    /// The data is exactly as it was at this moment.
    pub complete_until: Timestamp,
    /// The spare had later changes, which missing or damaged data keeps it from giving.
    pub has_lost_segments: bool,
    /// Attachments that the spare lacks.
    pub missing_attachments: u32,
    /// They are Abandoned now, and their holders' results still count.
    pub in_progress: Vec<WasInProgress>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct WasInProgress {
    pub id: i64,
    pub queue: String,
    pub reference: Option<String>,
    pub agent: Option<String>,
}

impl View {
    /// What the recovery found, until the store is released.
    pub async fn recovered(&mut self) -> Result<Option<Recovered>> {
        let stored: Option<Json> = self.value("SELECT recovered FROM store", ()).await?;
        stored.map(|recovered| recovered.decode()).transpose()
    }
}

/// `open` opens the copy, with every rule in force, before it takes the store's place.
pub(crate) async fn from_spare(
    data: &Path,
    request: Recover,
    actor: &Actor,
    open: impl AsyncFnOnce(PathBuf) -> Result<Engine>,
) -> Result<Recovered> {
    let Recover { folder, key, as_test } = request;
    let mistyped =
        "That is not a recovery key. Compare it with the sheet: it starts with AGE-SECRET-KEY-.";
    let key = Key::parse(&key).ok_or_else(|| Error::invalid("key", mistyped))?;
    let folder =
        std::path::absolute(folder).map_err(|it| Error::invalid("folder", it.to_string()))?;
    let spare = Folder::within(&folder, key.clone());
    let term = on_spare(&spare, Folder::term).await? + 1;
    on_spare(&spare, Folder::must_not_have_moved).await?;
    let _alone = have_alone(data)?;
    must_have_nothing_to_lose(data, as_test).await?;

    let stage = Stage::within(data).map_err(Error::storage)?;
    let staged = stage.workshop().join(STORE_FILE);
    let rebuilt = fetch(&spare, &staged, (!as_test).then_some(term)).await?;
    let restored_over = vec![i64::MAX; rebuilt.position[0] as usize];
    bring_up_to_date(&staged).await?;
    let engine = open(stage.workshop().to_owned()).await?;
    let recovered = set_up(&engine, &spare, rebuilt, data, actor, as_test).await;
    engine.close().await;
    let recovered = recovered?;
    move_whole(&staged, &stage.incoming()).await?;

    // In this order, a kill leaves no other store keeping the spare, and no test copy unmarked.
    let was_test_copy = test_copy::is_in(data);
    setup::forget(data)?;
    if as_test {
        write_private(
            &data.join(TEST_COPY_NOTE),
            b"This folder is a test copy of a Worktray site.\n",
        )
        .map_err(Error::storage)?;
    }
    if let Some(replaced) = exchange(data, stage)?.filter(|_| was_test_copy) {
        // It is real data, which no erasing would reach.
        let _ = std::fs::remove_dir_all(replaced);
    }
    if !as_test {
        let (key, since) = (key.text(), SystemClock.now());
        let is_on_data_disk = share_a_disk(&folder, data);
        Setup { folder, key, term, since, restored_over, is_on_data_disk, has_sheet: true }
            .save(data)?;
        let _ = std::fs::remove_file(data.join(retirement::NOTE));
    }
    Ok(recovered)
}

async fn on_spare<T: Send + 'static>(
    spare: &Folder,
    work: impl FnOnce(&Folder) -> worktray_spare::Result<T> + Send + 'static,
) -> Result<T> {
    let spare = spare.clone();
    let done = tokio::task::spawn_blocking(move || work(&spare)).await.map_err(Error::storage)?;
    done.map_err(|error| {
        let field = if matches!(error, worktray_spare::Error::WrongKey) { "key" } else { "folder" };
        Error::invalid(field, format!("The spare cannot be recovered: {error}."))
    })
}

/// A store that is damaged or retired is kept aside, as after a restore.
async fn must_have_nothing_to_lose(data: &Path, as_test: bool) -> Result<()> {
    let is_free = match examine(data, &MIGRATIONS).await {
        Err(Unusable::ForNow(cause)) => return Err(Error::storage(cause)),
        // A slip while bringing it up to date would stop the real workstation.
        _ if test_copy::is_in(data) && !as_test => {
            return Err(Error::conflict(
                "This data folder is a test copy, and can only be made one again: give --as-test. To \
                 take the workstation's place, use an empty data folder.",
            ));
        }
        _ if test_copy::is_in(data) => true,
        _ if data.join(retirement::NOTE).exists() => !as_test,
        Err(Unusable::File(_)) => !as_test,
        Ok(0) => true,
        Ok(_) if !as_test && is_damaged(&data.join(STORE_FILE)).await => true,
        Ok(_) => {
            let mut store =
                SqliteConnection::connect_with(&options(&data.join(STORE_FILE))).await?;
            let is_unused = sqlx::query_scalar(hold::IS_UNUSED).fetch_one(&mut store).await;
            store.close().await?;
            is_unused?
        }
    };
    is_free.then_some(()).ok_or_else(|| {
        Error::conflict(format!(
            "{} has data, and a spare is recovered only into an empty data folder. Move that folder \
             away, or set WORKTRAY_HOME to another.",
            data.display()
        ))
    })
}

async fn is_damaged(store: &Path) -> bool {
    matches!(inspect(store, true, &MIGRATIONS).await, Err(Unusable::File(_)))
}

/// With a `term`, it takes the spare over, but only once that is known to be of use.
async fn fetch(spare: &Folder, staged: &Path, term: Option<u64>) -> Result<Rebuilt> {
    let rebuild = || {
        let staged = staged.to_owned();
        on_spare(spare, move |spare| rebuild(spare, &staged))
    };
    let newest = on_spare(spare, Folder::newest_segment).await?;
    let rebuilt = rebuild().await?;
    if let Err(Unusable::File(why) | Unusable::ForNow(why)) =
        inspect(staged, false, &MIGRATIONS).await
    {
        return Err(Error::invalid("folder", format!("The spare cannot be recovered: {why}.")));
    }
    let Some(term) = term else { return Ok(rebuilt) };
    if rebuilt.has_fallen_back {
        on_spare(spare, Folder::keep_segments).await?;
    }
    on_spare(spare, move |spare| spare.begin_term(term, &computer_name())).await?;
    if newest == on_spare(spare, Folder::newest_segment).await? {
        return Ok(rebuilt);
    }
    // The old workstation is still at work.
    tokio::time::sleep(TIME_TO_NOTICE).await;
    rebuild().await
}

async fn bring_up_to_date(staged: &Path) -> Result<()> {
    let mut store = SqliteConnection::connect_with(&options(staged)).await?;
    let migrated = migrate(&mut store, &MIGRATIONS).await;
    let frozen = sqlx::query(hold::FREEZE).execute(&mut store).await;
    store.close().await?;
    migrated.map_err(Error::storage).and(frozen.map(drop).map_err(Error::from))
}

async fn set_up(
    engine: &Engine,
    spare: &Folder,
    rebuilt: Rebuilt,
    data: &Path,
    actor: &Actor,
    as_test: bool,
) -> Result<Recovered> {
    let mut view = engine.snapshot(actor).await?;
    let digests = view.values("SELECT DISTINCT digest FROM attachments", ()).await?;
    let before = view.settings().await?;
    drop(view);
    let missing_attachments = fetch_attachments(spare, digests, engine.folder().to_owned()).await?;
    let mut settings = before.clone();
    match as_test {
        true => settings = for_test_copy(settings),
        false => carried::put_back(rebuilt.extras, data, &mut settings)?,
    }
    let (complete_until, has_lost_segments) =
        (Timestamp(rebuilt.complete_until), rebuilt.has_fallen_back);
    let set_up = async move |tx: &mut Tx| {
        let why = "It was in progress when the spare was last written.";
        let held = hold::end_what_was_running(tx, why).await?.into_iter();
        let in_progress = held
            .map(|Item { id, queue, reference, agent, .. }| WasInProgress {
                id,
                queue,
                reference,
                agent,
            })
            .collect();
        let recovered =
            Recovered { complete_until, has_lost_segments, missing_attachments, in_progress };
        installation::save_settings(tx, &before, &settings).await?;
        let change = Change::to(&serde_json::json!({ "complete_until": complete_until }));
        events::record(tx, Action::StoreRecovered, Subject::default(), change, None);
        tx.execute("UPDATE store SET recovered = ?", [Json::of(&recovered)]).await?;
        if as_test {
            sessions::end_all(tx).await?;
            tx.end_hold().await?;
        }
        Ok(recovered)
    };
    engine.write(actor, set_up).await
}

/// Gives how many the spare lacks.
async fn fetch_attachments(spare: &Folder, digests: Vec<String>, data: PathBuf) -> Result<u32> {
    on_spare(spare, move |spare| {
        let mut missing = 0;
        for digest in digests {
            match spare.file(&digest)? {
                Some(content) => attachment_files::write(&data, &digest, &content)?,
                None => missing += 1,
            }
        }
        // A share that has gone away meanwhile looks like missing files.
        spare.term().map(|_| missing)
    })
    .await
}

fn for_test_copy(real: Settings) -> Settings {
    let apart =
        |port: u16| port.checked_add(TEST_PORTS_APART).unwrap_or_else(|| port - TEST_PORTS_APART);
    Settings {
        max_schema_kb: real.max_schema_kb,
        api_port: apart(real.api_port),
        network_port: apart(real.network_port),
        ..Settings::default()
    }
}

/// Leaving WAL mode puts all of a store into its one file.
async fn move_whole(staged: &Path, to: &Path) -> Result<()> {
    let mut store = SqliteConnection::connect_with(&options(staged)).await?;
    sqlx::query("PRAGMA journal_mode = DELETE").execute(&mut store).await?;
    store.close().await?;
    let file = std::fs::File::options().write(true).open(staged);
    file.and_then(|file| file.sync_all())
        .and_then(|()| std::fs::rename(staged, to))
        .map_err(Error::storage)
}
