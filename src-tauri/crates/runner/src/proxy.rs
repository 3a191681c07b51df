//! The URLs that are called directly, whatever proxy the system names.

use std::net::IpAddr;

use reqwest::Url;

pub(crate) fn is_bypassed(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = url.host_str().unwrap_or_default();
    is_loopback(host) || !host.contains(['.', ':']) && bypasses_plain_names()
}

/// A proxy would reach its own computer in place of this one, and see the secrets on the way.
fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.rsplit('.').next() == Some("localhost"),
    }
}

/// "Don't use the proxy server for local addresses", which reqwest takes for a host's name.
#[cfg(windows)]
fn bypasses_plain_names() -> bool {
    const SETTINGS: &str = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings";
    let listed = windows_registry::CURRENT_USER.open(SETTINGS).and_then(|settings| {
        let is_on = settings.get_u32("ProxyEnable")? != 0;
        Ok(is_on && settings.get_string("ProxyOverride")?.to_lowercase().contains("<local>"))
    });
    listed.unwrap_or(false)
}

#[cfg(not(windows))]
fn bypasses_plain_names() -> bool {
    false
}

#[test]
fn loopback_is_known_in_every_spelling() {
    let here = [
        "localhost:1",
        "LOCALHOST.",
        "a.localhost",
        "127.9.0.1",
        "127.1",
        "[::1]",
        "[::ffff:127.0.0.1]",
    ];
    for host in here {
        assert!(is_bypassed(&format!("http://{host}/")), "{host}");
    }
    for host in ["localhost.example", "127.0.0.1.example", "192.0.2.1"] {
        assert!(!is_bypassed(&format!("http://{host}/")), "{host}");
    }
}
