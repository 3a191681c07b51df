//! Keeping the spare while the window or `serve` runs, and stopping for good if it has been recovered elsewhere.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use worktray_spare::{Error as Refusal, Mirror, Owner, Source};

use crate::store::prelude::*;
use crate::store::retirement;
use crate::upkeep::spare::carried::DataFolder;
use crate::upkeep::spare::setup::{Setup, within};
use crate::upkeep::spare::status::{Published, try_become_keeper};

const TICK: Duration = Duration::from_millis(250);
/// For the last changes, when Worktray quits.
const TIME_TO_FINISH: Duration = Duration::from_secs(5);
/// A share that does not answer delays a start by this much.
const TIME_TO_ASK: Duration = Duration::from_secs(2);

struct Keeper {
    mirror: Mirror,
    source: Arc<DataFolder>,
    published: Published,
    _lock: File,
}

impl Engine {
    /// Fails, with the reason, once the spare has been recovered on another computer.
    pub fn must_not_be_retired(&self) -> Result<()> {
        retirement::must_not_be_retired(self.folder())
    }

    /// Keeps whichever spare is set, unless another process does, until `stop` has finished.
    pub async fn keep_spare(&self, stop: impl Future<Output = ()>) {
        let (mut keeper, mut stop, mut failure) = (None, std::pin::pin!(stop), None);
        loop {
            let failed = follow(self, &mut keeper).await.err();
            if let Some(error) = failed.as_ref().filter(|_| failed != failure) {
                tracing::error!("Could not keep the spare: {error}");
            }
            failure = failed;
            if tokio::time::timeout(TICK, &mut stop).await.is_ok() {
                return finish(self, keeper, TIME_TO_FINISH).await;
            }
        }
    }
}

async fn follow(engine: &Engine, keeper: &mut Option<Keeper>) -> Result<()> {
    let data = engine.folder();
    // Whatever has taken the store's place must not get into its spare.
    let setup = Setup::read(data)?.filter(|_| engine.must_be_in_service().is_ok());
    let place = setup.as_ref().map(Setup::place);
    let outdated = keeper.take_if(|it| Some(&it.published.place) != place.as_ref());
    finish(engine, outdated, Duration::ZERO).await;
    let Some(setup) = setup else { return Ok(()) };
    let settings = engine.quick_snapshot(&Actor::worktray()).await?.settings().await?;
    let Some(Keeper { mirror, source, published, .. }) = keeper else {
        let Some(_lock) = try_become_keeper(data)? else { return Ok(()) };
        let source = Arc::new(DataFolder::of(engine, &setup, settings));
        let status = Published::read(data, &setup);
        let mirror = Mirror::start(setup.spare()?, setup.term, source.clone(), status);
        let published = Published { place: setup.place(), status: mirror.status() };
        let saved = published.save(data).map_err(Error::storage);
        *keeper = Some(Keeper { mirror, source, published, _lock });
        return saved;
    };
    let _ = source.settings.lock().map(|mut known| *known = settings);
    if let Some(refusal) = mirror.take_refusal() {
        return retire(data, refusal);
    }
    let status = mirror.status();
    if status == published.status {
        return Ok(());
    }
    if let (None, Some(why)) = (&published.status.problem, &status.problem) {
        tracing::warn!("The spare cannot be written to: {why}.");
    }
    let next = Published { place: setup.place(), status };
    next.save(data).map(|()| *published = next).map_err(Error::storage)
}

async fn finish(engine: &Engine, keeper: Option<Keeper>, patience: Duration) {
    let Some(Keeper { mirror, mut published, _lock, .. }) = keeper else { return };
    if let Ok(status) = tokio::task::spawn_blocking(move || mirror.stop(patience)).await {
        if status.behind_since.is_some() && !patience.is_zero() {
            tracing::warn!("The spare lacks the last changes, and gets them at the next start.");
        }
        published.status = status;
        let _ = published.save(engine.folder());
    }
}

/// Before any work. A keeper asks every second, so other processes then need not.
pub(crate) async fn ask_whether_replaced(engine: &Engine) -> Result<()> {
    let data = engine.folder();
    let Some(setup) = Setup::read(data)? else { return Ok(()) };
    if try_become_keeper(data)?.is_none() {
        return Ok(());
    }
    let (spare, term) = (setup.spare()?, setup.term);
    let ask = move || spare.must_be_owned_in(term).and_then(|()| spare.position(term));
    match within(TIME_TO_ASK, ask).await {
        Some(Err(refusal @ Refusal::TakenOver(_))) => retire(data, refusal)?,
        Some(Ok(Some(position))) => {
            let source = DataFolder::of(engine, &setup, Default::default());
            let store = rusqlite::Connection::open(source.database());
            if !store.and_then(|it| source.has_passed(&it, position)).map_err(Error::storage)? {
                retire(data, Refusal::Ahead)?;
            }
        }
        _ => {}
    }
    engine.must_not_be_retired()
}

fn retire(data: &Path, refusal: Refusal) -> Result<()> {
    let why = match refusal {
        Refusal::TakenOver(Some(Owner { computer, since })) => {
            let since = Timestamp(since).utc().with_timezone(&chrono::Local);
            let since = since.format("%Y-%m-%d at %H:%M");
            format!(
                "This workstation has been replaced. Its spare was recovered on the computer \
                 \"{computer}\", on {since}."
            )
        }
        Refusal::Ahead => {
            "This data folder is an old or second copy, such as from a disk image: its spare has work that it lacks."
                .into()
        }
        _ => "This workstation has been replaced. Its spare was recovered on another computer."
            .into(),
    };
    retirement::retire(data, &why)
}
