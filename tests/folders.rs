//! Watched folders under programs that run, are killed and take over from each other.

use serde_json::{Value, json};

use crate::support::*;

const ROWS: usize = 20_000;

fn watching() -> Home {
    let home = Home::with(json!({}));
    std::fs::create_dir(home.path("in")).unwrap();
    home.run(&["watch", "set", "Q", "in"]).succeeded();
    home
}

fn serve(home: &Home) -> Running {
    Running::quietly(&mut home.command(&["serve", "--port", "0"]))
}

fn uploads(home: &Home) -> Vec<Value> {
    home.api("upload_list", json!({"queue": "Q"}))["uploads"].as_array().unwrap().clone()
}

#[test]
fn files_are_added_once_through_kills_with_two_programs_running() {
    let home = watching();
    home.file("in/large.csv", references(ROWS));
    for number in 0..12 {
        home.file(&format!("in/small{number}.csv"), format!("Reference\nS{number}\n"));
    }
    home.file("in/unclear.csv", "Reference,Deadline\nd,03/04/2037\n");
    let added = || uploads(&home).iter().map(|it| it["added"].as_u64().unwrap()).sum::<u64>();
    let moments: [(&str, &dyn Fn() -> bool); 3] = [
        ("an upload has begun", &|| !home.names("data/stopped-uploads").is_empty() || added() > 0),
        ("rows are added", &|| added() > 6_000),
        ("files are being moved", &|| home.names("in/done").len() > 2),
    ];
    for (what, has_come) in moments {
        let _killed = [serve(&home), serve(&home)];
        until(what, has_come);
    }
    let mut last = serve(&home);
    until("the folder is empty", || home.names("in") == ["done", "problem", "results"]);
    until("the problem is an alert", || {
        home.api("alert_list", json!({})).to_string().contains("file_problem")
    });
    home.run(&["stop"]).succeeded();
    assert_eq!(last.ended(), Some(0));

    assert_eq!(home.queue()["remaining"], ROWS + 12);
    assert_eq!((uploads(&home).len(), home.names("in/done").len()), (13, 13));
    assert_eq!(home.names("in/problem"), ["unclear.csv", "unclear.csv - why.txt"]);
    assert!(home.run(&["watch", "list"]).succeeded().out.contains("unclear.csv: "));
    home.run(&["check"]).succeeded();
}

#[test]
fn a_restore_adds_no_file_from_done_again_and_overwrites_none() {
    let home = watching();
    home.run(&["backup", "before.db"]).succeeded();
    home.file("in/day.csv", references(2));
    let server = serve(&home);
    until("it is added", || home.names("in/done") == ["day.csv"]);
    drop(server);
    home.run(&["restore", "before.db"]).succeeded();
    home.api("restore_dismiss", json!({}));

    home.file("in/day.csv", "Reference\nnext\n");
    let _server = serve(&home);
    until("the next is added", || home.names("in/done").len() == 2);
    assert_eq!(home.column("/reference"), ["next"]);
    assert_eq!(home.text("in/done/day.csv"), references(2));
}

/// A lease makes each `open` of a file wait, as on a share that hangs.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_hangs_holds_up_neither_another_nor_quitting() {
    const HOLD: &str = "
import fcntl, signal, sys
signal.signal(signal.SIGIO, lambda *_: print('waiting', flush=True))
leased = open(sys.argv[1])
fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
print('held', flush=True)
while True: signal.pause()";
    let home = watching();
    home.api("queue_create", json!({"name": "Hung"}));
    std::fs::create_dir(home.path("share")).unwrap();
    home.run(&["watch", "set", "Hung", "share"]).succeeded();
    home.file("share/day.csv", references(1));
    let said = std::fs::File::create(home.path("said")).unwrap();
    let _holder =
        Running::start(home.program("python3").args(["-c", HOLD, "share/day.csv"]).stdout(said));
    until("the file is held", || home.text("said").contains("held"));

    let mut server = serve(&home);
    until("its folder hangs", || home.text("said").contains("waiting"));
    home.file("in/day.csv", references(2));
    until("the other folder's file is added", || home.names("in/done") == ["day.csv"]);
    server.signal("TERM");
    assert_eq!(server.ended(), Some(0));
    assert_eq!(home.names("share/done"), [""; 0]);
}
