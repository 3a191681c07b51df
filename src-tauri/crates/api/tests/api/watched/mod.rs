//! Watched folders, looked at step by step. `tests/folders.rs` has them under real kills.

mod alerts;
mod completeness;
mod once;
mod screening;
mod setting;

use std::path::PathBuf;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chrono::{Local, TimeZone};
use serde_json::{Value, json};
use worktray_engine::{Clock, Timestamp};
use worktray_folders::{Timings, Watcher};

use crate::support::*;

const AT_ONCE: Timings = Timings {
    quiet: Duration::ZERO,
    quiet_if_unended: Duration::ZERO,
    tray_interval: Duration::ZERO,
    report_held_after: Duration::ZERO,
};
const TWO: &str = "Reference,Note\na,x\nb,y\n";
/// Its dates can be read in two ways.
const UNCLEAR: &str = "Reference,Deadline\nd,03/04/2037\n";
const NONE: [&str; 0] = [];

#[derive(Default)]
struct SetClock(AtomicI64);

impl Clock for SetClock {
    fn now(&self) -> Timestamp {
        Timestamp(self.0.load(SeqCst))
    }
}

impl SetClock {
    /// In January 2027, whose 4th is a Monday.
    fn set(&self, day: u32, hour: u32) {
        let time = Local.with_ymd_and_hms(2027, 1, day, hour, 0, 0).unwrap();
        self.0.store(time.timestamp_millis(), SeqCst);
    }
}

/// The queue Q, which watches the folder `in`.
struct Watched {
    desk: Desk,
    clock: Arc<SetClock>,
    watcher: Arc<Mutex<Watcher>>,
}

impl std::ops::Deref for Watched {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}

async fn watch(desk: &Desk, queue: &str, folder: &str, timings: Timings) -> Arc<Mutex<Watcher>> {
    std::fs::create_dir_all(desk.path(folder)).unwrap();
    let set = desk.ask("watch_set", json!({"queue": queue, "folder": desk.path(folder)})).await;
    let folder = set["watches"][0]["folder"].as_str().unwrap().to_owned();
    Arc::new(Mutex::new(Watcher::new(
        desk.call.engine.clone(),
        folder,
        timings,
        Default::default(),
    )))
}

async fn poll(watcher: &Arc<Mutex<Watcher>>) -> bool {
    let watcher = watcher.clone();
    tokio::task::spawn_blocking(move || watcher.lock().unwrap().poll()).await.unwrap().unwrap()
}

/// Gives a queue a folder with a problem file, both of this name.
pub async fn problem_file(desk: &Desk, queue: &str, name: &str) {
    let watcher = watch(desk, queue, name, AT_ONCE).await;
    desk.file(&format!("{name}/{name}.csv"), UNCLEAR);
    poll(&watcher).await;
}

impl Watched {
    async fn with(settings: Value) -> Self {
        Self::at(AT_ONCE, settings).await
    }

    async fn at(timings: Timings, settings: Value) -> Self {
        let clock = Arc::new(SetClock::default());
        clock.set(4, 7);
        let desk = Desk::with_clock(clock.clone(), settings).await;
        Self { watcher: watch(&desk, "Q", "in", timings).await, desk, clock }
    }

    async fn poll(&self) -> bool {
        poll(&self.watcher).await
    }

    async fn arrives(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.file(&format!("in/{name}"), text);
        self.poll().await;
        path
    }

    /// The files of a tray, or with "" of the folder itself.
    fn files(&self, tray: &str) -> Vec<String> {
        let entries = self.path("in").join(tray).read_dir().unwrap().map(Result::unwrap);
        let files = entries.filter(|entry| !entry.file_type().unwrap().is_dir());
        let mut names: Vec<_> =
            files.map(|it| it.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    fn text(&self, path: &str) -> String {
        std::fs::read_to_string(self.path("in").join(path)).unwrap()
    }

    fn rename(&self, from: &str, to: &str) {
        std::fs::rename(self.path(from), self.path(to)).unwrap();
    }

    async fn state(&self) -> Value {
        self.ask("watch_list", json!({})).await["watches"][0].clone()
    }

    async fn why(&self) -> String {
        self.state().await["problems"][0]["why"].as_str().unwrap().to_owned()
    }

    async fn episodes(&self) -> Vec<Value> {
        self.call.engine.review_alerts().await.unwrap();
        self.ask("alert_list", json!({})).await["alerts"].as_array().unwrap().clone()
    }

    /// The kinds of those that are going on.
    async fn alerts(&self) -> Vec<String> {
        let ongoing = self.episodes().await.into_iter().filter(|it| it["cleared"].is_null());
        ongoing.map(|alert| alert["kind"].as_str().unwrap().to_owned()).collect()
    }
}

#[tokio::test]
async fn a_file_is_added_filed_and_answered_once_its_cases_have_ended_in_every_queue() {
    let site = Watched::with(json!({})).await;
    site.ask("queue_create", json!({"name": "Next"})).await;
    site.ask("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Next"}})).await;
    site.arrives("day.csv", TWO).await;
    assert_eq!(site.references().await, ["a", "b"]);
    assert_eq!((site.files(""), site.text("done/day.csv")), (vec![], TWO.into()));

    site.work("complete", json!({})).await;
    site.work("fail", json!({"exception": "business", "reason": "No such customer"})).await;
    site.poll().await;
    assert_eq!(site.files("results"), NONE);
    let lease = site.ask("claim", json!({"queue": "Next"})).await["lease"].clone();
    site.ask("complete", json!({"lease": lease})).await;
    site.poll().await;
    let sheet = site.text("results/day results.csv");
    assert!(sheet.contains("a,x,Successful") && sheet.contains("No such customer"), "{sheet}");

    std::fs::remove_file(site.path("in/results/day results.csv")).unwrap();
    site.poll().await;
    assert_eq!([site.files("results"), site.files("")], [NONE; 2]);
    assert_eq!(site.alerts().await, NONE);
}

#[tokio::test]
async fn the_same_name_every_day_overwrites_nothing() {
    let site = Watched::with(json!({})).await;
    site.file("in/results/day results.xlsx", "somebody's own");
    for reference in ["a", "b", "c"] {
        site.arrives("day.xlsx", workbook(&["Reference|Note", &format!("{reference}|x")], &[]))
            .await;
        site.work("complete", json!({})).await;
        site.arrives("bad.csv", UNCLEAR).await;
    }
    assert_eq!(site.references().await, ["a", "b", "c"]);
    assert_eq!(["done", "problem", "results"].map(|tray| site.files(tray).len()), [3, 6, 4]);
    assert_eq!(site.text("results/day results.xlsx"), "somebody's own");
}

#[tokio::test]
async fn a_question_a_repeat_and_an_unreadable_file_add_nothing_and_get_a_note() {
    let site = Watched::with(json!({})).await;
    site.arrives("first.csv", TWO).await;
    for (name, text, why) in [
        ("unclear.csv", UNCLEAR, "03/04/2037"),
        ("again.csv", "Note,Reference\ny,b\nx,a\n", "could be worked twice"),
        ("letter.pdf", "%PDF-1.7", "Cannot read letter.pdf: it is a PDF"),
    ] {
        site.arrives(name, text).await;
        assert_eq!(site.text(&format!("problem/{name}")), text);
        let note = site.text(&format!("problem/{name} - why.txt"));
        assert!(note.contains(why) && note.contains(&site.why().await), "{note}");
    }
    assert_eq!(site.references().await, ["a", "b"]);
    assert_eq!(site.alerts().await, ["file_problem"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn names_that_are_very_long_or_no_text_are_taken_too() {
    use std::os::unix::ffi::OsStrExt;
    let site = Watched::with(json!({})).await;
    let long = format!("{}.csv", "é".repeat(125));
    for (name, reference) in
        [(&b"M\xe4rz.csv"[..], "a"), (b"M\xf6rz.csv", "b"), (long.as_bytes(), "c")]
    {
        let path = site.path("in").join(std::ffi::OsStr::from_bytes(name));
        std::fs::write(path, format!("Reference\n{reference}\n")).unwrap();
    }
    site.poll().await;
    site.arrives(&long, UNCLEAR).await;
    for _ in 0..3 {
        site.work("complete", json!({})).await;
    }
    site.poll().await;
    let counts = ["", "done", "problem", "results"].map(|tray| site.files(tray).len());
    assert_eq!(counts, [0, 3, 2, 3]);
}
