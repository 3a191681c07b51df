//! Running a program, and reading its exit as an item's outcome.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdin;
use tokio_util::sync::CancellationToken;
use worktray_engine::{ExceptionKind, Item, Json, limits};

use crate::{Outcome, Ran, launch};

const BUSINESS_EXCEPTION_STATUS: i32 = 65;
const LOG_BYTES: usize = 64 << 10;
/// A helper that the program left running may keep its pipes open for ever.
const PIPE_DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Debug, Default, Clone)]
pub struct Program {
    pub command: OsString,
    pub arguments: Vec<OsString>,
    pub folder: Option<PathBuf>,
    pub environment: Vec<(OsString, OsString)>,
    pub timeout: Option<Duration>,
    /// Started by a trigger. Messages then do not quote its command, into which people type
    /// passwords too.
    pub unattended: bool,
}

pub(crate) struct Exit {
    /// The error says why the program was ended from outside.
    pub status: Result<i32, String>,
    pub log: String,
    pub last_error_line: Option<String>,
}

impl Program {
    pub(crate) async fn run_for(&self, item: &Item, kill: &CancellationToken) -> Ran {
        let attempt = async {
            let folder = tempfile::tempdir()?;
            let output = folder.path().join("output.json");
            let mut program = self.clone();
            program.environment.push(("WORKTRAY_OUTPUT".into(), output.clone().into()));
            let exit = program.run(&(launch::in_ascii(Json::of(item).text()) + "\n"), kill).await?;
            Ok(Ran { outcome: outcome(&exit, &output), log: exit.log })
        };
        attempt.await.unwrap_or_else(|error: io::Error| Ran {
            outcome: Outcome::CannotStart(self.cannot_start(&error)),
            log: String::new(),
        })
    }

    pub(crate) fn cannot_start(&self, error: &io::Error) -> String {
        // The system gives the same error for a missing folder as for a missing program.
        if let Some(folder) = self.folder.as_ref().filter(|folder| !folder.join(".").is_dir()) {
            let folder = folder.display();
            return format!(
                "Cannot start in the Folder \"{folder}\": it is missing or cannot be opened."
            );
        }
        match self.unattended {
            true => format!("Cannot start the process's Program: {error}."),
            false => format!("Cannot start {}: {error}.", self.command.display()),
        }
    }

    /// Fails only if the program never started.
    pub(crate) async fn run(&self, input: &str, kill: &CancellationToken) -> io::Result<Exit> {
        let mut child = self.spawn()?;
        let watchdog = child.id().and_then(watchdog);
        let (stdin, stdout, stderr) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let (log, errors) = (Tail::default(), Tail::default());
        let feed = async {
            // A program is free not to read its input.
            if let Some(mut stdin) = stdin {
                let _ = stdin.write_all(input.as_bytes()).await;
            }
        };
        let pipes =
            async { tokio::join!(feed, keep(stdout, [&log]), keep(stderr, [&log, &errors])) };
        let ending = self.wait(child, kill);
        tokio::pin!(pipes, ending);
        let status = tokio::select! {
            _ = &mut pipes => ending.await,
            status = &mut ending => {
                let _ = tokio::time::timeout(PIPE_DRAIN_TIMEOUT, pipes).await;
                status
            }
        };
        if let Some(mut watchdog) = watchdog {
            let _ = watchdog.write_all(b"\n").await;
        }
        let errors = errors.text();
        let last_error_line = errors.lines().map(str::trim).rfind(|line| !line.is_empty());
        Ok(Exit { status, log: log.text(), last_error_line: last_error_line.map(str::to_owned) })
    }

    /// In a group of its own: Ctrl+C does not reach it, and a kill reaches all that it started.
    fn spawn(&self) -> io::Result<Box<dyn ChildWrapper>> {
        let own_path = self.environment.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        let search_path = own_path.map(|(_, value)| value.clone()).or(std::env::var_os("PATH"));
        let (program, first) =
            launch::command_for(&self.command, self.folder.as_deref(), search_path.as_deref())?;
        let mut command = CommandWrap::with_new(program, |command| {
            // Or Python writes its output and its log in Windows' code page.
            command.env("PYTHONUTF8", "1").envs(self.environment.iter().cloned());
            command.args(first).args(&self.arguments);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            if let Some(folder) = &self.folder {
                command.current_dir(folder);
            }
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            let flags =
                process_wrap::tokio::CreationFlags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
            command.wrap(flags).wrap(process_wrap::tokio::JobObject);
        }
        command.wrap(KillOnDrop).spawn()
    }

    async fn wait(
        &self,
        mut child: Box<dyn ChildWrapper>,
        kill: &CancellationToken,
    ) -> Result<i32, String> {
        let timeout = self.timeout.unwrap_or(Duration::MAX);
        let why = tokio::select! {
            // The wrapper would wait for all that the program started, such as an Excel left open.
            status = child.inner_mut().wait() => {
                #[cfg(windows)]
                tokio::spawn(keep_job_open(child));
                return exit_code(status);
            }
            () = kill.cancelled() => "The program was stopped before it had finished.".to_owned(),
            () = tokio::time::sleep(timeout) => {
                format!("The program was stopped at its time limit of {} seconds.", timeout.as_secs())
            }
        };
        let _ = Box::into_pin(child.kill()).await;
        Err(why)
    }
}

/// Kills a process group if its pipe closes without a line, as it does when Worktray dies. The next
/// Worktray would otherwise start a retry beside the orphan.
#[cfg(unix)]
fn watchdog(group: u32) -> Option<ChildStdin> {
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", "read -r _ || kill -s KILL -- -$0", &group.to_string()]).process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.stdin
}

/// The job object does that.
#[cfg(windows)]
fn watchdog(_: u32) -> Option<ChildStdin> {
    None
}

/// Closing it would kill what the program has left running.
#[cfg(windows)]
async fn keep_job_open(mut job: Box<dyn ChildWrapper>) {
    while let Ok(None) = job.try_wait() {
        tokio::time::sleep(Duration::from_secs(5)).await;
    }
}

fn exit_code(status: io::Result<ExitStatus>) -> Result<i32, String> {
    let status = status.map_err(|error| format!("Worktray lost track of the program: {error}."))?;
    // Windows has no signals. These are its codes for a shutdown, an abort, a breakpoint and a crash,
    // and the last of them is what Stop-Process gives.
    let is_crash = |code: &i32| {
        matches!(code.cast_unsigned(), 0x4001_0004 | 0x4000_0015 | 0x8000_0003 | 0xC000_0000..)
    };
    let code = status.code().filter(|code| !(cfg!(windows) && is_crash(code)));
    code.ok_or_else(|| format!("The program was killed or crashed ({status})."))
}

fn outcome(exit: &Exit, output: &Path) -> Outcome {
    let failure = |kind, status| {
        let reason = exit.last_error_line.clone();
        Outcome::failure(
            kind,
            reason.unwrap_or(format!("The program exited with status {status}.")),
        )
    };
    match &exit.status {
        Err(why) => Outcome::Unknown(why.clone()),
        Ok(0) => read_output(output).map_or_else(
            |cause| {
                Outcome::Unusable(format!(
                    "The program succeeded, but its output is unreadable: {cause}."
                ))
            },
            Outcome::Success,
        ),
        Ok(1) if cfg!(windows) && exit.last_error_line.is_none() => Outcome::Unknown(
            "The program ended with status 1 and no error message, as one does that is ended in Task Manager.".into(),
        ),
        Ok(status @ BUSINESS_EXCEPTION_STATUS) => failure(ExceptionKind::Business, status),
        Ok(status) => failure(ExceptionKind::Application, status),
    }
}

fn read_output(path: &Path) -> io::Result<Option<Json>> {
    let file = match std::fs::File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    // Windows PowerShell writes UTF-16 or UTF-8, each with a byte-order mark.
    let mut bytes = Vec::new();
    file.take(8 * limits::DATA_BYTES as u64).read_to_end(&mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) => Err(io::Error::other("it is not UTF-8")),
        (text, ..) if text.trim().is_empty() => Ok(None),
        (text, ..) => Ok(Some(Json::parse(&text)?)),
    }
}

/// The end of what a program prints, which is where it says what went wrong.
#[derive(Default)]
struct Tail(Mutex<(VecDeque<u8>, usize)>);

impl Tail {
    fn push(&self, bytes: &[u8]) {
        let (kept, dropped) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(bytes);
        *dropped += kept.drain(..kept.len().saturating_sub(LOG_BYTES)).len();
    }

    fn text(&self) -> String {
        let (kept, dropped) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(kept.make_contiguous());
        if *dropped == 0 {
            text.into()
        } else {
            format!("[{dropped} earlier bytes left out]\n{text}")
        }
    }
}

async fn keep<const N: usize>(pipe: Option<impl AsyncRead + Unpin>, tails: [&Tail; N]) {
    let Some(mut pipe) = pipe else { return };
    let mut buffer = vec![0; 8 << 10];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        tails.iter().for_each(|tail| tail.push(&buffer[..count]));
    }
}
