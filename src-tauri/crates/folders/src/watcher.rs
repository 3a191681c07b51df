//! One folder, polled again and again.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;
use worktray_engine::{Actor, Engine, FolderStatus, Result};

use crate::context::{Context, Failure, Heartbeat, Outcome, wait};
use crate::disk::Stamp;
use crate::inbox::{self, Inbox, ListedFile, Readiness};
use crate::{adding, filing, results};

/// After this long, the folder is listed afresh before more files are taken.
const LONGEST_POLL: Duration = Duration::from_secs(2);
const HELD_LISTED: usize = 20;
/// The error itself may hold a path.
const OWN_FAILURE: &str = "Its files cannot be dealt with just now. Worktray's log says why.";

#[derive(Clone, Copy)]
pub struct Timings {
    /// For so long a file must be unchanged to be complete, and a trouble last to be reported.
    pub quiet: Duration,
    /// The same for a text file that ends without a line end, as a stalled copy does.
    pub quiet_if_unended: Duration,
    /// Between checks of the trays, and for result sheets that are due.
    pub tray_interval: Duration,
    /// A file that is left alone for longer is reported.
    pub report_held_after: Duration,
}

impl Default for Timings {
    fn default() -> Self {
        let [quiet, quiet_if_unended, tray_interval, report_held_after] =
            [7, 120, 3, 600].map(Duration::from_secs);
        Self { quiet, quiet_if_unended, tray_interval, report_held_after }
    }
}

pub struct Watcher {
    engine: Engine,
    folder: String,
    stop: CancellationToken,
    pub(crate) heartbeat: Heartbeat,
    verified: RefCell<HashMap<i64, Stamp>>,
    state: PollState,
}

#[derive(Default)]
struct PollState {
    timings: Timings,
    inbox: Inbox,
    trays_checked: Option<Instant>,
    /// What the last check of the trays found.
    tray_trouble: Option<String>,
    troubled_since: Option<Instant>,
}

/// What one poll has found.
#[derive(Default)]
struct PollFindings {
    trouble: Option<String>,
    held: Vec<String>,
    /// A file is about to be taken.
    awaits_file: bool,
}

impl PollFindings {
    /// For a poll that came to nothing, after which the files that were left alone still are.
    fn only(context: &Context, trouble: Option<String>) -> Self {
        Self { trouble, held: context.watch.status.held.clone(), awaits_file: false }
    }

    /// Keeps the folder's first trouble and goes on, so that one file holds up no other.
    fn absorb<T>(&mut self, outcome: Outcome<T>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(Failure::Store(error)) => Err(error),
            Err(Failure::Folder(why)) => {
                self.trouble.get_or_insert(why);
                Ok(None)
            }
        }
    }
}

impl Watcher {
    /// Only one may work in a folder at a time, which the host's lock sees to.
    pub fn new(engine: Engine, folder: String, timings: Timings, stop: CancellationToken) -> Self {
        let (heartbeat, verified) = Default::default();
        Self {
            engine,
            folder,
            stop,
            heartbeat,
            verified,
            state: PollState { timings, ..PollState::default() },
        }
    }

    /// Does what is due. False if no queue watches the folder any more. It blocks, inside a runtime.
    pub fn poll(&mut self) -> Result<bool> {
        let Self { engine, folder, stop, heartbeat, verified, state } = self;
        let watches = wait(async { engine.read(&Actor::worktray()).await?.watch_rows().await })?;
        let Some(watch) = watches.iter().find(|it| it.folder == *folder) else { return Ok(false) };
        let context = Context { engine, watch, stop, heartbeat, verified };
        heartbeat.beat();
        let polled = match state.work(&context) {
            Ok(findings) => state.report(&context, findings),
            Err(error) => {
                // A store that has just failed may not take this either.
                let _ =
                    state.report(&context, PollFindings::only(&context, Some(OWN_FAILURE.into())));
                Err(error)
            }
        };
        heartbeat.rest();
        polled.map(|()| true)
    }
}

impl PollState {
    fn work(&mut self, context: &Context) -> Result<PollFindings> {
        let mut findings = PollFindings::default();
        let Some(files) = findings.absorb(self.inbox.list(context))? else {
            return Ok(PollFindings::only(context, findings.trouble));
        };
        let readiness =
            inbox::readiness(context, self.timings.quiet, self.timings.quiet_if_unended);
        let unfiled = wait(context.view()?.watched_files_unfiled(&context.watch.folder))?;
        for watched in &unfiled {
            findings.absorb(adding::resume(context, watched.clone(), &files))?;
        }
        let began = Instant::now();
        let mut has_taken = false;
        for file in files.iter().filter(|file| unfiled.iter().all(|it| it.name != file.name)) {
            match readiness(file) {
                Readiness::Held(why) => self.note_held(context, &mut findings, file, why),
                Readiness::Fresh if file.has_changed_for(self.timings.report_held_after) => {
                    self.note_held(context, &mut findings, file, "is still being written");
                }
                Readiness::Fresh => findings.awaits_file = true,
                Readiness::Complete if has_taken && began.elapsed() > LONGEST_POLL => {}
                Readiness::Complete => {
                    if findings.absorb(adding::take(context, file))? == Some(true) {
                        has_taken = true;
                        self.inbox.forget(file);
                    }
                }
            }
        }
        if self.trays_checked.is_none_or(|last| last.elapsed() >= self.timings.tray_interval) {
            self.tray_trouble = check_trays(context)?;
            self.trays_checked = Some(Instant::now());
        }
        findings.trouble = findings.trouble.or(self.tray_trouble.clone());
        Ok(findings)
    }

    /// One that was reported before a restart still is.
    fn note_held(
        &self,
        context: &Context,
        findings: &mut PollFindings,
        file: &ListedFile,
        why: &str,
    ) {
        let sentence = format!("{} {why}.", file.name);
        if file.first_seen.elapsed() >= self.timings.report_held_after
            || context.watch.status.held.contains(&sentence)
        {
            findings.held.push(sentence);
        }
    }

    fn report(
        &mut self,
        context: &Context,
        PollFindings { trouble, mut held, awaits_file }: PollFindings,
    ) -> Result<()> {
        let before = &context.watch.status;
        self.troubled_since = trouble.as_ref().and(self.troubled_since.or(Some(Instant::now())));
        let has_lasted =
            self.troubled_since.is_some_and(|since| since.elapsed() >= self.timings.quiet);
        held.truncate(HELD_LISTED);
        let is_overdue = wait(context.view()?.watch_is_overdue(context.watch))?;
        let status = FolderStatus {
            trouble: trouble.filter(|_| has_lasted || before.trouble.is_some()),
            held,
            // A file that came while Worktray was off is not late for being taken only now.
            overdue: is_overdue && (before.overdue || !awaits_file),
        };
        if status == *before {
            return Ok(());
        }
        let watch = context.watch.clone();
        wait(
            context
                .engine
                .write(&Actor::worktray(), async move |tx| tx.watch_saw(watch, status).await),
        )
    }
}

/// Gives the first trouble that it found.
fn check_trays(context: &Context) -> Result<Option<String>> {
    let mut findings = PollFindings::default();
    let in_trays = wait(context.view()?.watched_files_to_tend(context.watch))?;
    let unfiled = wait(context.view()?.watched_files_unfiled(&context.watch.folder))?;
    let matters = |id: &i64| in_trays.iter().chain(&unfiled).any(|watched| watched.id == *id);
    context.verified.borrow_mut().retain(|id, _| matters(id));
    for watched in &in_trays {
        findings.absorb(filing::reconcile(context, watched))?;
    }
    let due = wait(context.view()?.watched_files_to_answer(context.watch))?;
    for (watched, upload) in &due {
        findings.absorb(results::answer(context, watched, upload))?;
    }
    Ok(findings.trouble)
}
