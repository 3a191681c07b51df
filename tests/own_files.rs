//! Nothing that a user saves lands on the store's own files or on a backup.

use serde_json::json;

use crate::support::*;

#[test]
fn every_operation_that_saves_a_file_refuses_the_store_and_a_backup() {
    let home = Home::with(json!({}));
    home.fill(1);
    let lease = &home.api("claim", json!({"queue": "Q"}))["lease"];
    home.api("attach", json!({"lease": lease, "name": "a.txt", "content": "YQ=="}));
    home.file("data/certificate.pem", "a certificate");
    home.run(&["backup", "friday"]).succeeded();
    let backup = std::fs::read(home.path("friday")).unwrap();
    let period = json!({"from": "2026-01-01T00:00:00Z", "to": "2026-01-02T00:00:00Z"});
    for (operation, mut request) in [
        ("export", json!({"filter": {"queue": "Q"}, "format": "csv"})),
        ("upload_rejects", json!({"id": 1})),
        ("upload_results", json!({"id": 1})),
        ("chart_save", json!({"chart": {"queue": "Q", "period": "day"}})),
        ("report_save", json!({"report": period})),
        ("attachment_save", json!({"id": 1})),
        ("certificate_export", json!({})),
        ("audit_export", json!({"filter": {}})),
        ("backup", json!({})),
    ] {
        for (file, cause) in [("data/worktray.db", "own files"), ("friday", "is a backup")] {
            request["file"] = json!(file);
            let refused = home.run(&["api", operation, &request.to_string()]).failed();
            assert!(refused.err.contains(cause), "{operation}: {refused:?}");
        }
    }
    assert!(std::fs::read(home.path("friday")).unwrap() == backup);
    assert_eq!(home.column("/reference"), ["R0"]);
}

#[cfg(unix)]
#[test]
fn no_spelling_of_a_path_reaches_them_and_other_files_can_be_replaced() {
    use std::os::unix::fs::symlink;
    let home = Home::with(json!({}));
    home.run(&["backup", "friday.db"]).succeeded();
    std::fs::create_dir(home.path("data/logs")).unwrap();
    symlink("data", home.path("linked")).unwrap();
    symlink("data/worktray.db", home.path("store.csv")).unwrap();
    symlink("friday.db", home.path("backup.csv")).unwrap();
    std::fs::hard_link(home.path("data/worktray.db"), home.path("hard.csv")).unwrap();
    home.file("team.key", "-----BEGIN EC PRIVATE KEY-----\r\nAAAA\r\n");
    let export = |file| home.run(&["export", "Q", "--format", "csv", "--output", file]);
    let refused = "data/logs/../worktray.db data/WorkTray.DB data/worktray.db. data/worktray.db-wal \
        linked/worktray.db-journal data/in-use.lock data/upload-7.lock data/certificate.pem \
        data/backups data/logs/worktray.2027-01-01.log store.csv backup.csv hard.csv friday.db-wal \
        data/secrets.key data/attachments team.key worktray-daily-20270101-000000000Z.db";
    for file in refused.split(' ') {
        assert!(export(file).failed().err.contains("Choose another name"), "{file}");
    }
    for file in ["data/out.csv", "data/out.csv", "worktray-daily-list.csv", "/dev/stdout"] {
        export(file).succeeded();
    }
    home.run(&["check"]).succeeded();
}
