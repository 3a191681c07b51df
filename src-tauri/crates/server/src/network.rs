//! The TLS port, kept in step with the settings, the certificates and the computer's addresses.

use std::sync::Arc;
use std::time::{Duration, Instant};

use worktray_engine::{Engine, Error, Hosting, Result, Settings};

use crate::connections::{Connections, TlsState};
use crate::guard::Hosts;
use crate::port::{Port, PortOptions};
use crate::tls::names::{self, Names};
use crate::tls::{Certificates, Sources};

const NAMES_KEPT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Network {
    /// The names in Settings, and when the others were looked up.
    found: Option<(Vec<String>, Instant, Names)>,
    secured: Option<(Arc<Sources>, Arc<TlsState>)>,
    port: Option<(Port, PortConfig)>,
    problem: Option<String>,
}

/// The port is opened anew when this changes. A new certificate needs no such break.
#[derive(PartialEq)]
struct PortConfig {
    number: u16,
    takes_tokens: bool,
    host_names: Arc<[String]>,
}

impl Network {
    pub async fn follow(
        &mut self,
        engine: &Engine,
        connections: &Arc<Connections>,
        settings: &Settings,
    ) {
        if !settings.serves_network() {
            return std::mem::take(self).close().await;
        }
        // A renewal that is only half written leaves the last certificate in service.
        let renewed = self.renew(engine, settings).await;
        let opened = self.open(engine, connections, settings).await;
        self.problem = opened.and(renewed).err().map(|error| error.message);
    }

    async fn renew(&mut self, engine: &Engine, settings: &Settings) -> Result<()> {
        let found = self.found.take();
        let last = self.secured.as_ref().map(|(sources, _)| sources.clone());
        let (folder, settings) = (engine.folder().to_owned(), settings.clone());
        let refresh = move || {
            let listed = &settings.host_names;
            let found = match found {
                Some(fresh) if fresh.0 == *listed && fresh.1.elapsed() < NAMES_KEPT => fresh,
                stale => {
                    let names = Names::find(listed, stale.map(|(.., names)| names));
                    (listed.clone(), Instant::now(), names)
                }
            };
            let sources = Sources::read(&folder, &settings, found.2.clone());
            let is_new = last.is_none_or(|last| *last != sources);
            (found, is_new.then(|| Certificates::make(&folder, &sources).map(|it| (sources, it))))
        };
        let (found, made) = tokio::task::spawn_blocking(refresh).await.map_err(Error::storage)?;
        self.found = Some(found);
        let Some((sources, certificates)) = made.transpose()? else { return Ok(()) };
        let secure = match self.secured.take() {
            Some((_, secure)) => {
                secure.replace(certificates);
                secure
            }
            None => Arc::new(TlsState::new(certificates)),
        };
        self.secured = Some((Arc::new(sources), secure));
        Ok(())
    }

    async fn open(
        &mut self,
        engine: &Engine,
        connections: &Arc<Connections>,
        settings: &Settings,
    ) -> Result<()> {
        let Some((_, secure)) = &self.secured else { return Ok(()) };
        let config = PortConfig {
            number: settings.network_port,
            takes_tokens: settings.api_enabled && settings.network_enabled,
            host_names: secure.certificates().host_names(),
        };
        if let Some((port, _)) = self.port.take_if(|(_, open)| *open != config) {
            port.close().await;
        }
        if self.port.is_none() {
            let options = PortOptions {
                number: config.number,
                hosts: Hosts::Named(config.host_names.clone()),
                secure: Some(secure.clone()),
                takes_tokens: config.takes_tokens,
            };
            self.port = Some((Port::open(engine, connections, options)?, config));
        }
        Ok(())
    }

    pub fn describe(&self, settings: &Settings) -> Hosting {
        let mut hosting = Hosting { problem: self.problem.clone(), ..Hosting::default() };
        let (Some((port, config)), Some((_, secure)), Some((.., found))) =
            (&self.port, &self.secured, &self.found)
        else {
            return hosting;
        };
        let certificates = secure.certificates();
        let url = |name: &str| names::url(name, port.number);
        hosting.network_url = config.takes_tokens.then(|| url(&found.required[0]));
        if settings.browser_enabled {
            let (names, authority) = certificates.for_desks();
            let mut urls = names.into_iter().map(url);
            hosting.browser_url = urls.next();
            hosting.other_browser_urls = urls.collect();
            hosting.desk_certificate = authority;
        }
        hosting.certificate_expires = certificates.expiry();
        hosting.reached_from_network = secure.was_reached();
        hosting
    }

    pub async fn close(self) {
        if let Some((port, _)) = self.port {
            port.close().await;
        }
    }
}
