//! `worktray serve`, and `worktray stop`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde_json::json;
use worktray_engine::{Engine, Error, Hosting, Json, Result, Settings, lock_file};
use worktray_host::{Host, Server, Stop};

use crate::shell::{Interrupts, open_store, print, say};
use crate::work::stop_on_interrupts;

/// Each `serve` shares this lock for as long as it runs.
const SERVING: &str = "serve.lock";
/// `stop` holds this one while it waits. Unlike a file, a lock cannot be left behind.
const STOPPING: &str = "stop.lock";
const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct Serve {
    /// In place of the port in Settings. With 0, any free one
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    home: Home,
}

#[derive(Args)]
pub struct Home {
    /// The data folder, in place of WORKTRAY_HOME
    #[arg(long, value_name = "FOLDER")]
    home: Option<PathBuf>,
}

impl Home {
    pub fn folder(&self, command: &str) -> Result<PathBuf> {
        match &self.home {
            Some(given) => std::path::absolute(given).map_err(Error::storage),
            None => crate::maintenance::own_folder(command),
        }
    }
}

impl Serve {
    pub async fn run(self, as_json: bool) -> Result<()> {
        let folder = self.home.folder("serve")?;
        worktray_engine::create_folder(&folder).map_err(Error::storage)?;
        let [serving, stopping] = locks(&folder)?;
        serving.lock_shared().map_err(Error::storage)?;
        let engine = open_store(&folder).await?;
        let served = self.serve(&engine, stopping, as_json).await;
        engine.close().await;
        served
    }

    async fn serve(self, engine: &Engine, stopping: File, as_json: bool) -> Result<()> {
        worktray_host::log_to_file(engine.folder());
        let interrupts = Interrupts::listen()?;
        let mut view = engine.read(&worktray_host::local_user()).await?;
        let (settings, site) = (view.settings().await?, view.site().await?);
        drop(view);
        let api_port = self.port.unwrap_or(settings.api_port);
        let settings = Settings { api_enabled: true, api_port, ..settings };
        let server = Server::start(engine, settings).await?;
        let Hosting { url, network_url, browser_url, problem, .. } = server.describe();
        for url in [&url, &network_url].into_iter().flatten() {
            say(&format!("Serving {url}"));
        }
        browser_url.as_ref().inspect(|url| say(&format!("People open {url} in a browser.")));
        problem.as_deref().inspect(|problem| say(problem));
        let notes = [
            (site.is_test_copy, "This is a test copy."),
            (
                site.is_on_hold,
                "Worktray is on hold. Release it with `worktray api restore_dismiss`.",
            ),
            (site.is_on_one_disk, crate::spare::ON_ONE_DISK),
        ];
        notes.into_iter().filter(|(holds, _)| *holds).for_each(|(_, note)| say(note));
        if as_json {
            let urls = json!({"url": url, "network_url": network_url, "browser_url": browser_url});
            print(Json::of(&urls).text());
        }
        let host = Host::start(engine.clone(), Some((server, api_port)));
        tokio::spawn(stop_on_interrupts(interrupts, host.stop.clone()));
        tokio::spawn(stop_when_asked(stopping, host.stop.clone()));
        host.finished().await;
        engine.must_not_be_retired()?;
        let spare = engine.read(&worktray_host::local_user()).await?.spare().await?;
        spare
            .and_then(|it| it.problem)
            .inspect(|why| say(&format!("The spare is not in order. {why}")));
        Ok(())
    }
}

fn locks(folder: &Path) -> Result<[File; 2]> {
    let open = |name| lock_file(&folder.join(name)).map_err(Error::storage);
    Ok([open(SERVING)?, open(STOPPING)?])
}

async fn stop_when_asked(stopping: File, stop: Stop) {
    while !matches!(stopping.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock)) {
        let _ = stopping.unlock();
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    stop.gently.cancel();
    say("Asked to stop. Letting running items finish.");
}

/// Returns once every `serve` on the data folder has ended.
pub fn stop(home: Home) -> Result<()> {
    let folder = home.folder("stop")?;
    let held = folder.exists().then(|| locks(&folder)).transpose()?;
    let Some([serving, stopping]) = held.filter(|[serving, _]| serving.try_lock().is_err()) else {
        print("`worktray serve` is not running.");
        return Ok(());
    };
    say("Waiting for running items to finish.");
    stopping.lock().and_then(|()| serving.lock()).map_err(Error::storage)?;
    print("Stopped.");
    Ok(())
}
