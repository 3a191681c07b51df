//! The HTTP doors: plain on this workstation, and over TLS for the site's network.

mod app;
mod connections;
mod guard;
mod network;
mod open_pages;
mod orchestrator;
mod port;
mod stall_timer;
mod tls;
mod v1;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use worktray_engine::{Engine, Hosting, Result, Settings};

pub use app::{Page, set_pages};
use connections::Connections;
use guard::Hosts;
use network::Network;
use port::{Port, PortOptions};

/// What every request handler of one port has.
struct Shared {
    engine: Engine,
    /// Ends the claims that are waiting.
    stopping: CancellationToken,
    desks: app::Desks,
}

impl Shared {
    fn new(engine: Engine, stopping: CancellationToken) -> Arc<Self> {
        Arc::new(Self { desks: app::Desks::open(&engine), engine, stopping })
    }
}

pub struct Server {
    engine: Engine,
    settings: Settings,
    connections: Arc<Connections>,
    loopback: Port,
    network: Network,
}

impl Server {
    /// Fails only if the port on this workstation cannot be had.
    pub async fn start(engine: &Engine, settings: Settings) -> Result<Self> {
        let connections = Connections::new();
        let options = PortOptions {
            number: settings.api_port,
            hosts: Hosts::Loopback,
            secure: None,
            takes_tokens: settings.api_enabled,
        };
        let mut server = Self {
            engine: engine.clone(),
            settings: settings.clone(),
            loopback: Port::open(engine, &connections, options)?,
            connections,
            network: Network::default(),
        };
        server.follow(settings).await;
        Ok(server)
    }

    /// Whether [`Self::follow`] is enough for these settings, or it must be started anew.
    pub fn can_follow(&self, settings: &Settings) -> bool {
        let loopback = |it: &Settings| (it.api_enabled, it.api_port);
        loopback(settings) == loopback(&self.settings)
    }

    /// Call it every few seconds: it also renews certificates, and tries a busy port again.
    pub async fn follow(&mut self, settings: Settings) {
        self.network.follow(&self.engine, &self.connections, &settings).await;
        self.settings = settings;
    }

    pub fn describe(&self) -> Hosting {
        let url = format!("http://127.0.0.1:{}", self.loopback.number);
        Hosting {
            url: self.settings.api_enabled.then(|| url.clone()),
            local_browser_url: self.settings.browser_enabled.then_some(url),
            ..self.network.describe(&self.settings)
        }
    }

    /// Answers the requests in hand, and frees the ports.
    pub async fn stop(self) {
        tokio::join!(self.loopback.close(), self.network.close());
    }
}
