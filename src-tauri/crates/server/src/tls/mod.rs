//! The certificates for the site's network: the team's own, or those of Worktray's authority.
//!
//! Each name gets the oldest certificate that covers it, so that adding a name undoes no trust.

mod authority;
mod identity;
pub(crate) mod names;

use std::io::Write;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use rustls::ServerConfig;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use worktray_engine::{
    Code, DeskCertificate, Error, Result, Settings, TRUSTED_CERTIFICATES, Timestamp,
};

use authority::Authority;
use identity::Identity;
use names::{Names, is_address, is_loopback};

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// All that certificates are made from. They are made anew when it changes.
#[derive(PartialEq)]
pub(crate) struct Sources {
    names: Names,
    team: Option<(PathBuf, PathBuf)>,
    contents: Vec<Option<Vec<u8>>>,
    day: time::Date,
}

impl Sources {
    pub fn read(folder: &Path, settings: &Settings, names: Names) -> Self {
        let team = settings.certificate_file.as_ref().zip(settings.key_file.as_ref());
        let team = team.map(|(certificate, key)| (certificate.into(), key.into()));
        let files: Vec<PathBuf> = match team.clone() {
            Some(pair) => <[PathBuf; 2]>::from(pair).into(),
            None => authority::files(folder).collect(),
        };
        let contents = files.iter().map(|file| std::fs::read(file).ok()).collect();
        Self { names, team, contents, day: time::OffsetDateTime::now_utc().date() }
    }
}

pub(crate) struct Certificates {
    /// Oldest first, and never empty.
    identities: Vec<Identity>,
    names: Names,
}

impl Certificates {
    pub fn make(folder: &Path, sources: &Sources) -> Result<Self> {
        let names = sources.names.clone();
        let made = match &sources.team {
            Some((certificate, key)) => {
                Identity::read(certificate, key).map(|own| Self { identities: vec![own], names })
            }
            None => Self::generated(folder, names),
        };
        made.map_err(|error| {
            Error::new(
                Code::Invalid,
                format!("The certificate or its key cannot be used: {error}."),
            )
        })
    }

    fn generated(folder: &Path, names: Names) -> Fallible<Self> {
        let read = || -> Fallible<Vec<Authority>> {
            authority::files(folder).map(|file| Authority::read(&file)).collect()
        };
        let mut authorities = read()?;
        if !names.required.iter().all(|name| authorities.iter().any(|it| it.permits(name))) {
            authority::create(folder, authorities.len() + 1, &names.all)?;
            authorities = read()?;
        }
        let (mut identities, mut bundle) = (Vec::new(), String::new());
        for authority in authorities {
            identities.push(authority.sign(&names.all)?);
            bundle += &authority.public.pem;
        }
        let trusted = folder.join(TRUSTED_CERTIFICATES);
        if bundle != std::fs::read_to_string(&trusted).unwrap_or_default() {
            let mut whole = tempfile::NamedTempFile::new_in(folder)?;
            whole.write_all(bundle.as_bytes())?;
            whole.as_file().sync_all()?;
            whole.persist(trusted)?;
        }
        Ok(Self { identities, names })
    }

    fn index_for(&self, name: &str) -> Option<usize> {
        self.identities.iter().position(|it| it.covers(name))
    }

    /// A client that calls an address does not say which. It is the socket's, unless a router
    /// passes on one that is listed in Settings.
    fn index_for_address(&self, local: &str) -> Option<usize> {
        let mut listed = self.names.required.iter().filter(|it| is_address(it) && !is_loopback(it));
        self.index_for(local).or_else(|| listed.find_map(|it| self.index_for(it)))
    }

    fn served_at(&self, name: &str) -> Option<&Identity> {
        let index =
            if is_address(name) { self.index_for_address(name) } else { self.index_for(name) };
        index.map(|index| &self.identities[index]).filter(|it| it.covers(name))
    }

    /// The names that a request's Host may have, besides any address.
    pub fn host_names(&self) -> Arc<[String]> {
        let certified = self.identities.iter().flat_map(|it| &it.names);
        let names = self.names.all.iter().chain(certified).filter(|name| !is_address(name));
        names.cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Where desks can go, the best first, and what they must trust unless it is the team's own.
    pub fn for_desks(&self) -> (Vec<&str>, Option<DeskCertificate>) {
        let candidates = self.names.all.iter().chain(&self.identities[0].names);
        let candidates = candidates.filter(|name| !is_loopback(name) && !name.starts_with('*'));
        let served: indexmap::IndexMap<&str, &Identity> =
            candidates.filter_map(|name| Some((name.as_str(), self.served_at(name)?))).collect();
        let authority = served.first().and_then(|(_, best)| best.authority.clone());
        let alike = served.into_iter().filter(|(_, identity)| identity.authority == authority);
        (alike.map(|(name, _)| name).collect(), authority.clone())
    }

    /// Of the team's own certificate. Worktray renews the others.
    pub fn expiry(&self) -> Option<Timestamp> {
        let first = &self.identities[0];
        first.authority.is_none().then_some(first.expires)
    }

    /// For a connection that came in at this address.
    pub fn acceptor(self: Arc<Self>, local: IpAddr) -> Fallible<RustlsAcceptor> {
        let resolver = Resolver { certificates: self, local: local.to_canonical().to_string() };
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        let versions = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?;
        let mut config = versions.with_no_client_auth().with_cert_resolver(Arc::new(resolver));
        // One request at a time on a connection is what lets a stall be timed.
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        // Nothing outlives the connection to resume from.
        config.send_tls13_tickets = 0;
        Ok(RustlsAcceptor::new(RustlsConfig::from_config(config.into())))
    }
}

struct Resolver {
    certificates: Arc<Certificates>,
    local: String,
}

impl std::fmt::Debug for Resolver {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "certificates at {}", self.local)
    }
}

impl ResolvesServerCert for Resolver {
    fn resolve(&self, hello: ClientHello) -> Option<Arc<CertifiedKey>> {
        let index = match hello.server_name() {
            Some(name) => self.certificates.index_for(&name.to_lowercase()),
            None => self.certificates.index_for_address(&self.local),
        };
        Some(self.certificates.identities[index.unwrap_or(0)].key.clone())
    }
}
