//! A data folder of its own for each test, and the command line on it.

mod programs;
mod server;
mod session;

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use programs::{WORKTRAY, puppet, worktray};
pub use server::{Agent, Server};
pub use session::{PASSWORD, Session, status_and_reply};

/// Long enough for a busy machine. No test passes by being quick.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one queue, named Q.
    pub fn with(mut settings: Value) -> Self {
        let home = Self::new();
        settings["name"] = json!("Q");
        home.api("queue_create", settings);
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// What a folder holds, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let files = self.path(folder).read_dir().into_iter().flatten();
        let mut names: Vec<_> =
            files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for name in ["WORKTRAY_URL", "WORKTRAY_TOKEN", "WORKTRAY_AGENT"] {
            command.env_remove(name);
        }
        command
            .env("WORKTRAY_HOME", self.path("data"))
            // No test may keep this computer awake.
            .env("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=no-bus")
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(WORKTRAY);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::from(self.command(arguments).output().unwrap())
    }

    pub fn api(&self, operation: &str, request: Value) -> Value {
        self.run(&["api", operation, &request.to_string()]).succeeded().json()
    }

    /// Adds items R0, R1 and so on to Q.
    pub fn fill(&self, count: usize) {
        self.file("fill.csv", references(count));
        self.run(&["import", "Q", "fill.csv", "--again"]).succeeded();
    }

    pub fn queue(&self) -> Value {
        self.api("queue_get", json!({"queue": "Q"}))
    }

    pub fn items(&self) -> Vec<Value> {
        let export = self.run(&["export", "Q", "--format", "jsonl"]).succeeded();
        export.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One field of each item of Q.
    pub fn column(&self, pointer: &str) -> Vec<Value> {
        self.items().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
    }
}

pub fn references(count: usize) -> String {
    (0..count).fold("Reference\n".to_owned(), |text, number| text + &format!("R{number}\n"))
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{self:?}");
        self
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        assert_eq!(self.status, Some(1), "{self:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// A process that ends with its test.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }

    pub fn quietly(command: &mut Command) -> Self {
        Self::start(command.stdout(Stdio::null()).stderr(Stdio::null()))
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let send = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &send]).status().unwrap().success());
    }

    #[track_caller]
    pub fn ended(&mut self) -> Option<i32> {
        until("the process ends", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// For a test that needs one date from here to its end.
#[cfg(unix)]
pub fn keep_clear_of_midnight() {
    let today = chrono::Local::now().date_naive();
    let soon = chrono::Local::now() + chrono::TimeDelta::minutes(1);
    while soon.date_naive() != today && chrono::Local::now().date_naive() == today {
        std::thread::sleep(Duration::from_secs(1));
    }
}

/// Below the ports that the system gives out, one of which another test could get meanwhile.
pub fn free_port() -> u16 {
    static TAKEN: std::sync::atomic::AtomicU16 = std::sync::atomic::AtomicU16::new(0);
    let first = 20_000 + (std::process::id() % 50) as u16 * 200;
    std::iter::repeat_with(|| first + TAKEN.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
        .find(|port| std::net::TcpListener::bind(("0.0.0.0", *port)).is_ok())
        .unwrap()
}
