//! What runs unattended: the HTTP API, triggers, timers and the spare.
//!
//! Several processes may have the store open. A file lock picks the one that runs triggers and
//! timers, and another takes over when that one ends.

use std::fs::File;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};
use worktray_engine::{Actor, Engine, Hosting, Result, Settings, Timestamp};
use worktray_runner::{Stop, run_triggers};
use worktray_server::Server;

use crate::awake::stay_awake_for_work;
use crate::spare::keeping_spare;

const TICK: Duration = Duration::from_secs(2);
const DEBOUNCE: Duration = Duration::from_millis(250);
const HEARTBEAT_SECONDS: i64 = 60;

pub struct Host {
    pub stop: Stop,
    task: JoinHandle<()>,
}

impl Host {
    /// With a `server` and the port that it was asked for, robots are served there whatever the
    /// settings say. Without, the settings decide.
    pub fn start(engine: Engine, server: Option<(Server, u16)>) -> Self {
        let (server, fixed_port) = server.unzip();
        let stop = Stop::default();
        let host_loop = HostLoop {
            engine: engine.clone(),
            stop: stop.clone(),
            fixed_port,
            api: watch::Sender::new(server.as_ref().and_then(|server| server.describe().url)),
            server,
            sleep_problem: watch::Sender::new(None),
            problem: None,
            lock: None,
            workers: JoinSet::new(),
            is_acting: false,
            published: Hosting::default(),
        };
        let stopper = stop.clone();
        let task =
            tokio::spawn(async move { keeping_spare(&engine, &stopper, host_loop.run()).await });
        Self { stop, task }
    }

    /// Returns once it has been stopped and its running items have ended.
    pub async fn finished(self) {
        let _ = self.task.await;
    }
}

struct HostLoop {
    engine: Engine,
    stop: Stop,
    fixed_port: Option<u16>,
    server: Option<Server>,
    sleep_problem: watch::Sender<Option<String>>,
    problem: Option<String>,
    api: watch::Sender<Option<String>>,
    lock: Option<File>,
    workers: JoinSet<()>,
    /// What a hold keeps back has been started. Only closing the store can bring a hold again.
    is_acting: bool,
    published: Hosting,
}

impl HostLoop {
    async fn run(mut self) {
        let mut changes = self.engine.changes();
        while !self.stop.gently.is_cancelled() {
            if let Err(error) = self.tick().await {
                tracing::error!("{error}");
            }
            let pause = async {
                tokio::time::sleep(DEBOUNCE).await;
                let _ = tokio::time::timeout(TICK, changes.changed()).await;
            };
            self.stop.gently.run_until_cancelled(pause).await;
        }
        // The server outlasts the runs, whose robots still have results to report.
        while self.workers.join_next().await.is_some() {}
        if let Some(server) = self.server.take() {
            server.stop().await;
        }
        if self.lock.is_some()
            && let Err(error) = self.publish(Hosting::default()).await
        {
            tracing::error!("{error}");
        }
    }

    async fn tick(&mut self) -> Result<()> {
        if self.lock.is_none()
            && let Some(lock) = self.engine.try_become_host()?
        {
            self.take_over().await?;
            self.lock = Some(lock);
        }
        let mut view = self.engine.read_briefly(&Actor::worktray()).await?;
        let (settings, now) = (view.settings().await?, view.now());
        let may_act = view.may_act_unattended();
        drop(view);
        match self.fixed_port {
            Some(api_port) => {
                self.follow(Settings { api_enabled: true, api_port, ..settings }).await
            }
            None if self.lock.is_some() => self.follow(settings).await,
            None => {}
        }
        if self.lock.is_none() {
            return Ok(());
        }

        self.report(now).await?;
        // Only now, since alerts about robots go by what has been reported of the API.
        let (engine, stop) = (&self.engine, &self.stop);
        if self.workers.is_empty() {
            let awake = stay_awake_for_work(engine.clone(), self.sleep_problem.clone());
            let awake = stop.gently.clone().run_until_cancelled_owned(awake);
            self.workers.spawn(async { awake.await.unwrap_or_default() });
            self.workers.spawn(crate::timers::run(engine.clone(), stop.gently.clone()));
        }
        if may_act && !std::mem::replace(&mut self.is_acting, true) {
            self.workers.spawn(run_triggers(engine.clone(), self.api.subscribe(), stop.clone()));
            self.workers.spawn(worktray_folders::run(engine.clone(), stop.gently.clone()));
            self.workers.spawn(crate::timers::act(engine.clone(), stop.gently.clone()));
        }
        Ok(())
    }

    async fn take_over(&mut self) -> Result<()> {
        let orphaned = self
            .engine
            .write(&Actor::worktray(), async |tx| {
                tx.note_outage().await?;
                tx.end_orphaned_runs().await
            })
            .await?;
        tracing::info!("Running triggers and timers. Runs left unfinished last time: {orphaned}.");
        Ok(())
    }

    /// Starts, stops or restarts the server. One that could not start is tried again each time.
    async fn follow(&mut self, settings: Settings) {
        let is_wanted = settings.serves_anything();
        if let Some(server) = self.server.take_if(|it| !is_wanted || !it.can_follow(&settings)) {
            server.stop().await;
        }
        self.problem = None;
        match &mut self.server {
            Some(server) => server.follow(settings).await,
            None if is_wanted => match Server::start(&self.engine, settings).await {
                Ok(server) => self.server = Some(server),
                Err(error) => self.problem = Some(error.message),
            },
            None => {}
        }
        let url = self.server.as_ref().and_then(|server| server.describe().url);
        self.api.send_if_modified(|told| std::mem::replace(told, url.clone()) != url);
    }

    async fn report(&mut self, now: Timestamp) -> Result<()> {
        let served = self.server.as_ref().map(Server::describe).unwrap_or_default();
        let recent =
            self.published.alive.filter(|alive| alive.plus_seconds(HEARTBEAT_SECONDS) > now);
        let hosting = Hosting {
            problem: self.problem.clone().or(served.problem.clone()),
            sleep_problem: self.sleep_problem.borrow().clone(),
            alive: recent.or(Some(now)),
            ..served
        };
        if let (None, Some(why)) = (&self.published.sleep_problem, &hosting.sleep_problem) {
            tracing::warn!("{why}");
        }
        if let Some(problem) =
            hosting.problem.as_ref().filter(|_| hosting.problem != self.published.problem)
        {
            tracing::warn!("{problem}");
        }
        if hosting == self.published { Ok(()) } else { self.publish(hosting).await }
    }

    async fn publish(&mut self, hosting: Hosting) -> Result<()> {
        let stored = hosting.clone();
        self.engine.write(&Actor::worktray(), async |tx| tx.set_hosting(stored).await).await?;
        self.published = hosting;
        Ok(())
    }
}
