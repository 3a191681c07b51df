//! The lasting authority that desks and robots trust, and the short-lived certificates that it signs.
//!
//! It can vouch only for this workstation's names and for private addresses, so whoever steals its
//! key cannot pose as a bank to the desks.

use std::io::Write;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use rcgen::{
    BasicConstraints, CertificateParams, CidrSubnet, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, GeneralSubtree, IsCa, Issuer, KeyPair, KeyUsagePurpose,
    NameConstraints,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha2::{Digest, Sha256};
use time::{Duration, OffsetDateTime};
use worktray_engine::{AUTHORITIES_FOLDER, DeskCertificate};
use x509_parser::extensions::GeneralName;

use super::Fallible;
use super::identity::{Identity, octets};

const LIFE: Duration = Duration::days(20 * 365);
const CERTIFICATE_LIFE: Duration = Duration::days(30);
/// For desks whose clocks are behind.
const BACKDATED: Duration = Duration::days(2);
const PRIVATE: [&str; 7] = [
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "::1/128",
    "fc00::/7",
];

pub(super) struct Authority {
    pub public: DeskCertificate,
    der: CertificateDer<'static>,
    key: KeyPair,
}

/// Oldest first. Each holds a certificate and then its key.
pub(super) fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map(|number| file(folder, number)).take_while(|file| file.exists())
}

fn file(folder: &Path, number: usize) -> PathBuf {
    folder.join(AUTHORITIES_FOLDER).join(format!("{number}.pem"))
}

/// Writes one more, unless another process has just done so.
pub(super) fn create(folder: &Path, number: usize, names: &[String]) -> Fallible<()> {
    let key = KeyPair::generate()?;
    let mark = hex(&Sha256::digest(key.public_key_raw())[..2], "");
    let mut params = lasting(LIFE, &format!("Worktray on {} ({mark})", names[0]));
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    params.name_constraints = Some(NameConstraints {
        permitted_subtrees: permitted(names),
        excluded_subtrees: Vec::new(),
    });
    let pem = params.self_signed(&key)?.pem() + &key.serialize_pem();

    let file = file(folder, number);
    worktray_engine::create_subfolder(&folder.join(AUTHORITIES_FOLDER))?;
    // Only its user can read a temporary file.
    let mut whole = tempfile::NamedTempFile::new_in(folder.join(AUTHORITIES_FOLDER))?;
    whole.write_all(pem.as_bytes())?;
    whole.as_file().sync_all()?;
    match whole.persist_noclobber(&file) {
        Err(refused) if !file.exists() => Err(refused.error.into()),
        _ => Ok(()),
    }
}

/// With the names that a site is likely to add later: `worktray`, and either in a known domain.
fn permitted(names: &[String]) -> Vec<GeneralSubtree> {
    let mut subnets: Vec<CidrSubnet> = PRIVATE.iter().flat_map(|it| it.parse()).collect();
    let (mut hosts, mut domains) = (vec!["worktray"], vec!["local", "lan", "internal"]);
    let mut dns = indexmap::IndexSet::new();
    for name in names {
        if let Ok(address) = name.parse::<IpAddr>() {
            subnets.push(CidrSubnet::from_addr_prefix(address, 8 * octets(address).len() as u8));
            continue;
        }
        dns.insert(name.clone());
        match name.split_once('.') {
            Some((_, domain)) => domains.push(domain),
            None if name != "localhost" => hosts.push(name),
            None => {}
        }
    }
    for host in hosts {
        dns.insert(host.to_owned());
        dns.extend(domains.iter().map(|domain| format!("{host}.{domain}")));
    }
    let dns = dns.into_iter().map(GeneralSubtree::DnsName);
    dns.chain(subnets.into_iter().map(GeneralSubtree::IpAddress)).collect()
}

fn lasting(life: Duration, name: &str) -> CertificateParams {
    let (mut params, now) = (CertificateParams::default(), OffsetDateTime::now_utc());
    (params.not_before, params.not_after) = (now - BACKDATED, now + life);
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params
}

fn hex(bytes: &[u8], joint: &str) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(joint)
}

impl Authority {
    pub fn read(file: &Path) -> Fallible<Self> {
        let both = std::fs::read_to_string(file)?;
        let key_at = both.find("-----BEGIN PRIVATE KEY").ok_or("its key is missing")?;
        let (pem, key) = both.split_at(key_at);
        let der = CertificateDer::from_pem_slice(pem.as_bytes())?;
        let fingerprint = hex(&Sha256::digest(&der), " ");
        let public = DeskCertificate { pem: pem.to_owned(), fingerprint };
        Ok(Self { public, der, key: KeyPair::from_pem(key)? })
    }

    pub fn permits(&self, name: &str) -> bool {
        let Ok((_, parsed)) = x509_parser::parse_x509_certificate(&self.der) else { return false };
        let constraints = parsed.name_constraints().ok().flatten();
        let subtrees = constraints.and_then(|it| it.value.permitted_subtrees.as_ref());
        let address = name.parse().ok().map(octets);
        subtrees.into_iter().flatten().any(|subtree| match (&subtree.base, &address) {
            (GeneralName::DNSName(base), None) => {
                name == *base || name.ends_with(&format!(".{base}"))
            }
            (GeneralName::IPAddress(subnet), Some(address)) => {
                let (base, mask) = subnet.split_at(subnet.len() / 2);
                address.len() == base.len()
                    && (0..base.len()).all(|at| (address[at] ^ base[at]) & mask[at] == 0)
            }
            _ => false,
        })
    }

    /// For those of the names that it permits.
    pub fn sign(&self, names: &[String]) -> Fallible<Identity> {
        let names: Vec<_> = names.iter().filter(|name| self.permits(name)).cloned().collect();
        let mut params = lasting(CERTIFICATE_LIFE, "Worktray workstation");
        params.subject_alt_names = CertificateParams::new(names)?.subject_alt_names;
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let signed = params.signed_by(&key, &Issuer::from_ca_cert_der(&self.der, &self.key)?)?;
        let key = PrivateKeyDer::try_from(key.serialize_der())?;
        let identity = Identity::new(vec![signed.into(), self.der.clone()], key)?;
        Ok(Identity { authority: Some(self.public.clone()), ..identity })
    }
}
