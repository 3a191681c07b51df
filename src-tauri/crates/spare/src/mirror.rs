//! Keeping a spare up to date, on three threads: one follows the log, one ships, and one proves.
//! Only the last two touch the spare's folder, and nothing waits for them without a limit.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::log::Log;
use crate::proof::{self, Damage};
use crate::shipper::Shipper;
use crate::{Error, Folder, Millis, Result, Source, locked};

/// A checkpoint that empties the log waits for two of these.
const TICK: Duration = Duration::from_millis(50);
const BETWEEN_SEGMENTS: Duration = Duration::from_secs(1);
/// Each new start compares pages, which a share that stays full must not cause without a break.
const AFTER_FAILED_ROUND: Duration = Duration::from_secs(3);
const LONGEST_ROUND: Duration = Duration::from_secs(30);
/// Proofs take at most this share of the time, within the two bounds.
const PROVING_SHARE: Millis = 2_000;
const BETWEEN_PROOFS: [Millis; 2] = [600_000, 86_400_000];
/// A proof that took less is repeated at every start.
const QUICK_PROOF: Millis = 1_000;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    /// The time of the newest state that the spare has whole. None until the first copy is finished.
    pub complete_until: Option<Millis>,
    /// When the oldest change that it lacks was made.
    pub behind_since: Option<Millis>,
    /// While it catches up: how much is still to be compared or copied.
    pub bytes_owed: u64,
    /// Why nothing can be written.
    pub problem: Option<String>,
    pub proved: Option<Millis>,
    /// Why the last proof failed.
    pub proof_problem: Option<String>,
    /// When the last proof ended, and how long it took. None if one is wanted at once.
    last_proof: Option<(Millis, Millis)>,
}

impl Status {
    fn is_proof_due(&self) -> bool {
        let [least, most] = BETWEEN_PROOFS;
        self.last_proof.is_none_or(|(at, took)| {
            let pause = if self.proof_problem.is_some() { least } else { took * PROVING_SHARE };
            !(at..at + pause.clamp(least, most)).contains(&crate::now())
        })
    }
}

#[derive(Default)]
struct State {
    status: Status,
    /// What a proof has found, until the shipper takes it.
    damage: Option<Damage>,
    /// The shipper's last round left nothing owed.
    is_caught_up: bool,
    last_round: Option<Instant>,
    refusal: Option<Error>,
}

enum Reading {
    NotYet,
    Open(Box<Log>),
    Stopped,
}

pub(crate) struct Shared {
    pub folder: Folder,
    pub term: u64,
    pub source: Arc<dyn Source>,
    log: Mutex<Reading>,
    state: Mutex<State>,
    is_stopping: AtomicBool,
}

impl Shared {
    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }

    /// After a failure the log is opened anew, and every page is compared.
    pub fn with_log<T>(&self, work: impl FnOnce(&mut Log) -> Result<T>) -> Result<T> {
        let mut reading = locked(&self.log);
        let mut log = match std::mem::replace(&mut *reading, Reading::NotYet) {
            Reading::Open(log) => log,
            Reading::NotYet => Box::new(Log::open(self.source.clone())?),
            Reading::Stopped => {
                *reading = Reading::Stopped;
                return Err(std::io::Error::from(std::io::ErrorKind::Interrupted).into());
            }
        };
        let done = work(&mut log)?;
        *reading = Reading::Open(log);
        Ok(done)
    }
}

pub struct Mirror {
    shared: Arc<Shared>,
    shipping: JoinHandle<()>,
    started: Instant,
}

impl Mirror {
    /// `status` is as the last mirror of this spare left it. Only one may run at a time.
    pub fn start(folder: Folder, term: u64, source: Arc<dyn Source>, mut status: Status) -> Self {
        status.last_proof.take_if(|(_, took)| *took < QUICK_PROOF);
        (status.behind_since, status.problem) = (Some(crate::now()), None);
        let shared = Arc::new(Shared {
            folder,
            term,
            source,
            log: Mutex::new(Reading::NotYet),
            state: Mutex::new(State { status, ..State::default() }),
            is_stopping: AtomicBool::new(false),
        });
        let spawn = |work: fn(&Shared)| {
            let shared = shared.clone();
            thread::spawn(move || work(&shared))
        };
        let [_, _, shipping] = [follow, keep_proving, keep_shipping].map(spawn);
        Self { shared, shipping, started: Instant::now() }
    }

    pub fn status(&self) -> Status {
        let state = locked(&self.shared.state);
        let is_silent = state.last_round.unwrap_or(self.started).elapsed() > LONGEST_ROUND;
        let silence = is_silent.then(|| "its disk or share does not answer".into());
        Status { problem: silence.or(state.status.problem.clone()), ..state.status.clone() }
    }

    /// Some, once, if the spare is not this database's to write. Nothing more is then written to it.
    pub fn take_refusal(&self) -> Option<Error> {
        locked(&self.shared.state).refusal.take()
    }

    /// Ships what is left, for at most `patience`, and lets go of the database.
    pub fn stop(self, patience: Duration) -> Status {
        self.shared.is_stopping.store(true, Relaxed);
        let started = Instant::now();
        while !self.shipping.is_finished() && started.elapsed() < patience {
            thread::sleep(TICK / 10);
        }
        self.status()
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.shared.is_stopping.store(true, Relaxed);
        *locked(&self.shared.log) = Reading::Stopped;
    }
}

fn follow(shared: &Shared) {
    while !shared.is_stopping() {
        // The shipper meets the same failure, and reports it.
        let _ = shared.with_log(|log| {
            log.advance().and_then(|()| log.restart_if_long())?;
            let behind_since = &mut locked(&shared.state).status.behind_since;
            *behind_since = behind_since.or(log.changed_since);
            Ok(())
        });
        thread::sleep(TICK);
    }
}

fn keep_shipping(shared: &Shared) {
    let mut shipper = None;
    loop {
        let (started, is_last, mut pause) =
            (Instant::now(), shared.is_stopping(), BETWEEN_SEGMENTS);
        let shipped = ship(shared, &mut shipper);
        locked(&shared.state).last_round = Some(Instant::now());
        match shipped {
            Ok(false) => continue,
            Ok(true) => {}
            Err(error) => {
                if shipper.take().is_some() {
                    pause = AFTER_FAILED_ROUND;
                }
                let mut state = locked(&shared.state);
                (state.status.problem, state.is_caught_up) = (Some(error.to_string()), false);
                if let Error::TakenOver(_) | Error::Ahead = error {
                    state.refusal = Some(error);
                    return;
                }
            }
        }
        if is_last {
            return shipper.as_ref().map_or((), Shipper::cache);
        }
        while started.elapsed() < pause && !shared.is_stopping() {
            thread::sleep(TICK);
        }
    }
}

/// One round. True if the spare has caught up.
fn ship<'a>(shared: &'a Shared, shipper: &mut Option<Shipper<'a>>) -> Result<bool> {
    let damage = locked(&shared.state).damage;
    let shipper = match shipper {
        Some(shipper) if damage != Some(Damage::Files) => shipper,
        _ => {
            let (connected, has_gap) = Shipper::connect(shared)?;
            locked(&shared.state).status.last_proof.take_if(|_| has_gap);
            shipper.insert(connected)
        }
    };
    if damage == Some(Damage::Pages) {
        shipper.start_over();
    }
    let round = shipper.round()?;
    // Under the log's lock, so that no change is noticed in between.
    shared.with_log(|log| {
        let mut state = locked(&shared.state);
        state.damage.take_if(|_| damage.is_some());
        state.is_caught_up = round.complete_until.is_some();
        let status = &mut state.status;
        (status.problem, status.bytes_owed) = (None, round.bytes_owed);
        status.last_proof.take_if(|_| round.has_renewed);
        match round.complete_until {
            Some(at) if status.behind_since.is_some() => {
                (status.complete_until, status.behind_since) = (Some(at), log.changed_since);
            }
            Some(_) => {}
            None => drop(status.behind_since.get_or_insert(log.at)),
        }
        Ok(state.is_caught_up)
    })
}

fn keep_proving(shared: &Shared) {
    while !shared.is_stopping() {
        thread::sleep(TICK * 4);
        let state = locked(&shared.state);
        if !(state.is_caught_up && state.damage.is_none() && state.status.is_proof_due()) {
            continue;
        }
        drop(state);
        let started = Instant::now();
        let found = proof::prove(shared);
        let mut state = locked(&shared.state);
        let State { status, damage, .. } = &mut *state;
        let had_failed = status.proof_problem.is_some();
        match &found {
            // The shipper reports these, and the proof follows when they are over.
            Err(_) if shared.is_stopping() => continue,
            Err(Error::Absent | Error::TakenOver(_)) => continue,
            Err(error) => status.proof_problem = Some(error.to_string()),
            Ok(None) => (status.proved, status.proof_problem) = (Some(crate::now()), None),
            Ok(found) => {
                let problem =
                    "some of its files were missing or damaged, and are being written again";
                (*damage, status.proof_problem) = (*found, Some(problem.into()));
            }
        }
        // A repair is proved at once, but a disk that keeps failing is not written over and over.
        let is_first_repair = damage.is_some() && !had_failed;
        let took = started.elapsed().as_millis() as Millis;
        status.last_proof = (!is_first_repair).then(|| (crate::now(), took));
    }
}
