//! Files from and to a browser, and the long calls on them.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

/// Sends a request whose head promises `length` bytes, and leaves the connection to the caller.
fn begin(session: &Session, path: &str, kind: &str, length: usize, body: &str) -> TcpStream {
    let (url, host) = (&session.url, session.url.trim_start_matches("http://"));
    let mut stream = TcpStream::connect(host).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let request = format!(
        "POST {path} HTTP/1.1\r\nHost: {host}\r\nOrigin: {url}\r\nCookie: {}\r\n\
         Content-Type: application/{kind}\r\nContent-Length: {length}\r\n\r\n{body}",
        session.cookie
    );
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

#[test]
fn files_come_and_go_by_id_and_belong_to_one_person() {
    let (home, server) = serving();
    home.person("Bo", "editor");
    let (ada, bo) = (server.session("Ada"), server.session("Bo"));
    let sent = ada.send_file("März 100%.jsonl", r#"{"Reference": "R1", "Amount": 100.50}"#);
    let upload = json!({"queue": "Q", "file": sent});
    assert_eq!(bo.try_call("upload", upload.clone()).0, 404);
    let (mut events, others) = (ada.events(), bo.events());
    let named = ada.json("/app/call/upload", &upload).header("worktray-call", "call-1");
    assert_eq!(status_and_reply(named.send().unwrap()).1["file_name"], "März 100%.jsonl");
    assert_eq!(events.find(|(name, _)| name == "progress").unwrap().1["id"], "call-1");
    let as_text = ada.json("/app/call/item_list", &json!({})).header("worktray-json", "text");
    let listed = status_and_reply(as_text.send().unwrap()).1;
    assert_eq!(listed["items"][0]["data"], json!({"$json": r#"{"Amount":100.50}"#}));

    let export = |file: &str| json!({"filter": {"queue": "Q"}, "format": "csv", "file": file});
    let id = ada.download_id("../a\"\r\n<é>.html");
    assert_eq!(ada.download(&id).status(), 404);
    assert_eq!(bo.try_call("export", export(&id)).0, 404);
    assert_eq!(ada.try_call("export", export(&sent)).0, 404);
    ada.call("export", export(&id));
    assert_eq!(bo.download(&id).status(), 404);
    assert_eq!(ada.download(&sent).status(), 404);
    let discard = |who: &Session| {
        who.request(reqwest::Method::DELETE, &format!("/app/files/{sent}")).send().unwrap().status()
    };
    assert_eq!([&bo, &ada, &ada].map(discard), [404, 200, 404]);
    let download = ada.download(&id);
    let header = |name| download.headers()[name].to_str().unwrap();
    assert_eq!(header("content-type"), "application/octet-stream");
    assert_eq!(header("x-content-type-options"), "nosniff");
    let disposition = header("content-disposition");
    assert!(
        disposition.starts_with(r#"attachment; filename=".._a______.html"; "#),
        "{disposition}"
    );
    assert!(disposition.contains("%C3%A9"), "{disposition}");
    assert!(download.text().unwrap().contains("100.50"));

    home.api("person_remove", json!({"name": "Bo"}));
    assert_eq!(others.filter(|(name, _)| name == "progress").count(), 0);

    let long = ada.try_send_file(&format!("{}.csv", "é".repeat(300)), "").1;
    assert!(long["name"].as_str().unwrap().ends_with("éé.csv"), "{long}");
    assert_eq!(ada.try_send_file("..", "").1["name"], "_");
}

#[test]
fn a_browser_names_no_path_and_is_shown_none() {
    let (home, server) = serving();
    let ada = server.session("Ada");
    let (secret, out) = (home.file("secret.csv", "Reference\nhidden\n"), home.path("out.csv"));
    assert_eq!(ada.try_call("upload_preview", json!({"queue": "Q", "file": secret})).0, 404);
    assert_eq!(ada.try_call("audit_export", json!({"filter": {}, "file": out})).0, 404);
    assert!(!out.exists());
    let (id, path) = (ada.send_file("own.csv", "Reference\nown\n"), json!(secret));
    for fields in [
        format!(r#""\u0066ile": {path}"#),
        format!(r#""file": "{id}", "file": {path}"#),
        format!(r#""file": {path}, "file": "{id}""#),
    ] {
        let request = ada.json("/app/call/upload_preview", &json!({}));
        let reply = request.body(format!(r#"{{"queue": "Q", {fields}}}"#)).send().unwrap();
        assert!(!reply.text().unwrap().contains("hidden"), "{fields}");
    }

    // A name that is kept for backups is refused in words that would hold the path.
    let backup = home.api("backup", json!({}))["file"].as_str().unwrap().to_owned();
    let name = backup.rsplit(['/', '\\']).next().unwrap();
    let refused =
        ada.try_call("audit_export", json!({"filter": {}, "file": ada.download_id(name)})).1;
    let message = refused["error"]["message"].as_str().unwrap();
    assert!(message.starts_with(&format!("Cannot write {name}:")), "{message}");

    let program = json!({"kind": "program", "command": home.path("tucked-away")});
    home.api("process_create", json!({"name": "P", "target": program}));
    home.api("settings_update", json!({"backup_folder": home.path("tucked-away")}));
    for operation in ["process_list", "audit_list"] {
        assert!(home.api(operation, json!({})).to_string().contains("tucked-away"));
        assert!(!ada.call(operation, json!({})).to_string().contains("tucked-away"));
    }
}

#[test]
fn an_upload_whose_session_ends_can_be_finished_with_no_row_twice() {
    let (home, server) = serving();
    let ada = server.session("Ada");
    let upload = json!({"queue": "Q", "file": ada.send_file("a.csv", references(5_000))});
    let (uploading, request) = (ada.clone(), upload.clone());
    let uploading = std::thread::spawn(move || uploading.try_call("upload", request).0);
    until("the upload begins", || {
        ada.call("upload_list", json!({"queue": "Q"}))["uploads"] != json!([])
    });
    ada.request(Method::DELETE, "/app/session").send().unwrap();
    // On a slow machine it may have been through by then.
    if uploading.join().unwrap() != 200 {
        let ada = server.session("Ada");
        let state =
            || ada.call("upload_list", json!({"queue": "Q"}))["uploads"][0]["state"].clone();
        until("the upload is recovered", || state() != "running");
        if state() == "interrupted" {
            ada.call("upload", upload);
        }
    }
    assert_eq!(home.queue()["remaining"], 5_000);
}

#[test]
fn a_file_that_is_too_large_or_cut_off_leaves_nothing() {
    let (home, server) = serving();
    let ada = server.session("Ada");
    let mut answer = [0; 12];
    let mut huge = begin(&ada, "/app/files?name=a.csv", "octet-stream", (1 << 30) + 1, "");
    huge.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"HTTP/1.1 413");
    let half = begin(&ada, "/app/files?name=a.csv", "octet-stream", 100, "Reference\n");
    until("the file has a place", || home.names("data/transfers").len() == 1);
    drop(half);
    until("the file is gone", || home.names("data/transfers").is_empty());
}

#[test]
fn hanging_up_stops_no_upload_and_cancelling_stops_only_ones_own_call() {
    let (home, server) = serving();
    let (ada, other) = (server.session("Ada"), server.session("Ada"));
    let upload =
        json!({"queue": "Q", "file": ada.send_file("a.csv", references(5_000))}).to_string();
    let connection = begin(&ada, "/app/call/upload", "json", upload.len(), &upload);
    let state = || other.call("upload_list", json!({"queue": "Q"}))["uploads"][0]["state"].clone();
    until("the upload begins", || !state().is_null());
    drop(connection);
    until("the upload ends", || state() != "running");
    assert_eq!(state(), "complete");

    home.api("queue_create", json!({"name": "Empty"}));
    let claim = ada.json("/app/call/claim", &json!({"queue": "Empty", "wait_seconds": 600}));
    let claim = std::thread::spawn(|| claim.header("worktray-call", "c").send().unwrap().status());
    let cancel =
        |session: &Session| session.json("/app/cancel", &json!({"id": "c"})).send().unwrap();
    (0..20).for_each(|_| assert_eq!(cancel(&other).status(), 200));
    assert!(!claim.is_finished());
    until("the claim is cancelled", || cancel(&ada).status() == 200 && claim.is_finished());
    assert_eq!(claim.join().unwrap(), 200);
}
