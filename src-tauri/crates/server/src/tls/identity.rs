//! A certificate with its key, and the names that it is good for.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use worktray_engine::{DeskCertificate, Timestamp};
use x509_parser::extensions::GeneralName;

use super::Fallible;

pub(super) struct Identity {
    pub key: Arc<CertifiedKey>,
    pub names: Vec<String>,
    pub expires: Timestamp,
    /// What a desk must trust, if Worktray's own authority signed it.
    pub authority: Option<DeskCertificate>,
}

impl Identity {
    pub fn new(chain: Vec<CertificateDer<'static>>, key: PrivateKeyDer<'static>) -> Fallible<Self> {
        let own = chain.first().ok_or("the file holds no certificate in PEM form")?;
        let (_, parsed) = x509_parser::parse_x509_certificate(own)?;
        let listed = parsed.subject_alternative_name()?;
        let names = listed.iter().flat_map(|it| &it.value.general_names).filter_map(name_of);
        let names = names.collect();
        let expires = Timestamp(parsed.validity().not_after.timestamp() * 1_000);
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        let key = CertifiedKey::from_der(chain, key, &provider).map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => "the key is not that of this certificate".into(),
            error => error.to_string(),
        })?;
        Ok(Self { key: Arc::new(key), names, expires, authority: None })
    }

    pub fn read(certificate: &Path, key: &Path) -> Fallible<Self> {
        let chain = CertificateDer::pem_file_iter(certificate)?;
        Self::new(chain.collect::<Result<_, _>>()?, PrivateKeyDer::from_pem_file(key)?)
    }

    pub fn covers(&self, name: &str) -> bool {
        let wildcard = name.split_once('.').map(|(_, domain)| format!("*.{domain}"));
        self.names.iter().any(|own| own == name || Some(own) == wildcard.as_ref())
    }
}

fn name_of(name: &GeneralName) -> Option<String> {
    match *name {
        GeneralName::DNSName(name) => Some(name.to_lowercase()),
        GeneralName::IPAddress(bytes) => {
            let short = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            Some(short.or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?.to_string())
        }
        _ => None,
    }
}

pub(super) fn octets(address: IpAddr) -> Vec<u8> {
    match address {
        IpAddr::V4(address) => address.octets().into(),
        IpAddr::V6(address) => address.octets().into(),
    }
}
