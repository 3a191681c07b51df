//! The TLS port: who is let in there, and which certificate each name gets.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use reqwest::Certificate;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use crate::support::*;

struct Site {
    home: Home,
    port: u16,
    _server: Server,
}

impl Site {
    fn serving(home: Home, mut settings: Value) -> Self {
        let port = free_port();
        settings["network_port"] = port.into();
        home.api("settings_update", settings);
        Self { _server: home.serve(), home, port }
    }

    fn exported(&self) -> String {
        self.home.api("certificate_export", json!({"file": "trusted.pem"}));
        self.home.text("trusted.pem")
    }

    /// Every name leads to loopback.
    fn client(&self, trusted: &str, name: &str) -> Client {
        let trusted = Certificate::from_pem_bundle(trusted.as_bytes()).unwrap();
        let loopback = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), self.port);
        let builder = Client::builder().no_proxy().timeout(PATIENCE).tls_certs_only(trusted);
        builder.resolve(name, loopback).build().unwrap()
    }

    fn get(&self, trusted: &str, name: &str, path: &str) -> Option<String> {
        let request = self.client(trusted, name).get(format!("https://{name}:{}{path}", self.port));
        request.send().ok()?.error_for_status().ok()?.text().ok()
    }

    fn is_trusted(&self, trusted: &str, name: &str) -> bool {
        self.get(trusted, name, "/health").is_some()
    }

    fn add_names(&self, names: &[&str]) {
        self.home.api("settings_update", json!({"host_names": names}));
        until("the names are served", || {
            let trusted = self.exported();
            names.iter().all(|name| self.is_trusted(&trusted, name))
        });
    }

    fn hosting(&self) -> Value {
        until("the host has reported", || {
            self.home.api("hosting_get", json!({}))["alive"].is_string()
        });
        self.home.api("hosting_get", json!({}))
    }
}

fn self_signed(names: &[&str]) -> (String, String) {
    let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    let made = rcgen::generate_simple_self_signed(names).unwrap();
    (made.cert.pem(), made.signing_key.serialize_pem())
}

fn with_a_person() -> Home {
    let home = Home::with(json!({}));
    let ada = json!({"name": "Ada", "role": "admin", "password": "plum ladder orbit 47"});
    home.api("person_add", ada);
    home
}

#[test]
fn adding_a_name_undoes_no_trust_and_the_authority_vouches_for_no_stranger() {
    let site = Site::serving(Home::new(), json!({"network_enabled": true}));
    let first = site.exported();
    assert!(!first.contains("PRIVATE"));
    site.add_names(&["worktray.internal", "127.0.0.2"]);
    assert_eq!(site.exported(), first);

    // The authority cannot vouch for this one, so a second does, for it alone.
    site.add_names(&["queues.example", "worktray.internal"]);
    let names = ["queues.example", "worktray.internal", "localhost", "127.0.0.1"];
    assert_eq!(names.map(|name| site.is_trusted(&first, name)), [false, true, true, true]);

    // Whoever has its key still cannot pose as another site.
    let authority = site.home.text("data/authorities/1.pem");
    let key = rcgen::KeyPair::from_pem(&authority[authority.find("-----BEGIN PRIVATE").unwrap()..]);
    let issuer = rcgen::Issuer::from_ca_cert_pem(&first, key.unwrap()).unwrap();
    for (name, is_trusted) in [("worktray.lan", true), ("bank.example", false)] {
        let key = rcgen::KeyPair::generate().unwrap();
        let signed = rcgen::CertificateParams::new([name.into()]).unwrap().signed_by(&key, &issuer);
        let files = [("pem", signed.unwrap().pem()), ("key", key.serialize_pem())];
        let [certificate, key] =
            files.map(|(end, text)| site.home.file(&format!("{name}.{end}"), &text));
        site.home.api("settings_update", json!({"certificate_file": certificate, "key_file": key}));
        let careless = Client::builder().no_proxy().tls_danger_accept_invalid_certs(true).build();
        let (careless, url) =
            (careless.unwrap(), format!("https://127.0.0.1:{}/health", site.port));
        until("it is served", || {
            let answer = careless.get(&url).header("Host", name).send();
            answer.is_ok_and(|answer| answer.status().is_success())
        });
        assert_eq!(site.is_trusted(&first, name), is_trusted, "{name}");
    }
}

#[test]
fn a_self_signed_certificate_left_in_the_data_folder_gives_way_to_the_authority() {
    let home = Home::with(json!({}));
    let (left, key) = self_signed(&["localhost", "127.0.0.1"]);
    home.file("data/certificate.pem", &left);
    home.file("data/certificate.key", &key);
    let site = Site::serving(home, json!({"network_enabled": true}));
    let exported = site.exported();
    assert!(!exported.contains(&left));
    for name in ["localhost", "127.0.0.1"] {
        assert!(site.is_trusted(&exported, name) && !site.is_trusted(&left, name), "{name}");
    }
}

#[test]
fn the_authority_is_replaced_only_when_the_request_names_it() {
    let site = Site::serving(Home::new(), json!({"network_enabled": true}));
    let first = site.exported();
    site.home.run(&["api", "certificate_replace", "{}"]).failed();
    assert!(site.home.path("data/authorities/1.pem").exists());

    site.home.api("certificate_replace", json!({"authority": true}));
    until("a new authority signs", || {
        !site.is_trusted(&first, "localhost") && site.is_trusted(&site.exported(), "localhost")
    });
}

#[test]
fn the_teams_certificate_is_reloaded_once_its_renewal_is_whole() {
    let home = with_a_person();
    let [(old, old_key), (new, new_key)] = [(); 2].map(|()| self_signed(&["team.example"]));
    let (certificate, key) = (home.file("team.pem", &old), home.file("team.key", &old_key));
    let settings =
        json!({"browser_enabled": true, "certificate_file": certificate, "key_file": key});
    let site = Site::serving(home, settings);
    assert_eq!(site.hosting()["browser_url"], format!("https://team.example:{}", site.port));

    site.home.file("team.pem", &new);
    until("the misfit is reported", || {
        site.hosting()["problem"].as_str().is_some_and(|it| it.contains("the key is not that"))
    });
    assert!(site.is_trusted(&old, "team.example"));
    site.home.file("team.key", &new_key);
    until("the renewal is served", || site.is_trusted(&new, "team.example"));
    until("the problem has gone", || site.hosting()["problem"].is_null());
}

#[test]
fn desks_get_a_guide_and_robots_no_way_in_until_they_are_allowed() {
    let home = with_a_person();
    let token = home.token("robot", "worker", &[]);
    let settings = json!({"browser_enabled": true, "host_names": ["Worktray.LAN.", "10.1.2.3"]});
    let site = Site::serving(home, settings);
    let url = format!("https://worktray.lan:{}", site.port);
    assert_eq!(site.hosting()["browser_url"], url);
    let trusted = site.exported();
    assert_eq!(site.get(&trusted, "worktray.lan", "/worktray.crt").unwrap(), trusted);
    site.home.api("desk_guide_save", json!({"file": "guide.html"}));
    let guide = site.get(&trusted, "worktray.lan", "/trust").unwrap();
    assert!(guide.contains(&format!("href=\"{url}\"")) && guide == site.home.text("guide.html"));
    // A tablet may know no names, and a desk may have an earlier certificate among its downloads.
    assert!(guide.contains(&format!("href=\"https://10.1.2.3:{}\"", site.port)));
    let fingerprint =
        site.hosting()["desk_certificate"]["fingerprint"].as_str().unwrap().to_owned();
    let file = format!("worktray-{}.crt", fingerprint[..11].replace(' ', ""));
    assert_eq!(guide.matches(&file).count(), 2);

    let status = || {
        let request = site.client(&trusted, "worktray.lan").post(format!("{url}/api/v1/whoami"));
        request.bearer_auth(&token).send().ok().map(|answer| answer.status().as_u16())
    };
    assert_eq!(status(), Some(403));
    site.home.api("settings_update", json!({"network_enabled": true}));
    until("robots are let in", || status() == Some(200));
    site.home.api("settings_update", json!({"network_enabled": false, "browser_enabled": false}));
    until("the port is closed", || std::net::TcpStream::connect(("127.0.0.1", site.port)).is_err());

    let request = json!({"host_names": ["https://worktray.lan:8643"]}).to_string();
    let refused = site.home.run(&["api", "settings_update", &request]);
    assert!(refused.failed().err.contains("Leave out https://"));
}

#[test]
fn health_needs_no_token_and_holds_no_data_on_either_kind_of_address() {
    let site = Site::serving(Home::with(json!({})), json!({"network_enabled": true}));
    let (trusted, healthy) = (site.exported(), r#"{"status":"ok"}"#);
    let plain = Agent::at("", "").client.get(format!("{}/health", site._server.url)).send();
    assert_eq!(plain.unwrap().text().unwrap(), healthy);
    assert_eq!(site.get(&trusted, "127.0.0.1", "/health").unwrap(), healthy);
    let has_ipv6 = std::net::TcpListener::bind((IpAddr::from(Ipv6Addr::LOCALHOST), 0)).is_ok();
    assert_eq!(site.is_trusted(&trusted, "[::1]"), has_ipv6);
}
