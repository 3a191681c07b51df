//! What a notifier has told of one trouble, and what it owes.

use crate::base::time::Timestamp;
use crate::model::alert::{AlertKind, Trouble};

/// An end is told once it has lasted this long, so a trouble that flickers stays one episode.
const STEADY_SECONDS: i64 = 10;
/// The same for a trouble that has come back, which is likely to do so again.
const CALM_SECONDS: i64 = 1_800;
const BACK_WITHIN_SECONDS: i64 = 3_600;

#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub(crate) enum Told {
    Nothing,
    Start,
    End,
}

#[derive(Debug, Clone, PartialEq, sqlx::FromRow)]
pub(crate) struct Entry {
    pub notifier_id: i64,
    pub queue_id: i64,
    pub kind: AlertKind,
    pub count: u32,
    pub raised: Timestamp,
    pub cleared: Option<Timestamp>,
    pub told: Told,
    pub is_back: bool,
}

impl Entry {
    /// For a trouble that holds, where `before` is what the notifier already has on it.
    pub fn holding(
        notifier_id: i64,
        Trouble { queue_id, kind, count }: Trouble,
        raised: Timestamp,
        before: Option<&Self>,
        now: Timestamp,
    ) -> Self {
        if let Some(before) = before.filter(|before| before.told != Told::End) {
            return Self { count, cleared: None, ..before.clone() };
        }
        let last_end = before.and_then(|before| before.cleared);
        let is_back = last_end.is_some_and(|end| seconds_apart(end, now) < BACK_WITHIN_SECONDS);
        let raised = if before.is_some() { now } else { raised };
        let (cleared, told) = (None, Told::Nothing);
        Self { notifier_id, queue_id, kind, count, raised, cleared, told, is_back }
    }

    pub fn is_due(&self, now: Timestamp) -> bool {
        let calm = if self.is_back { CALM_SECONDS } else { STEADY_SECONDS };
        match (self.told, self.cleared) {
            (Told::End, _) | (Told::Start, None) => false,
            (Told::Nothing, None) => true,
            // What has no end is told at once, and its repeats are gathered.
            _ if self.kind.words_when_over().is_none() => {
                !self.is_back || seconds_apart(self.raised, now) >= calm
            }
            (_, Some(cleared)) => seconds_apart(cleared, now) >= calm,
        }
    }

    /// The trouble may have ended or come back while the message about `sent` was on its way.
    pub fn note_told(&mut self, sent: &Self, now: Timestamp) {
        match sent.cleared {
            None => self.told = Told::Start,
            same if same == self.cleared => self.told = Told::End,
            Some(_) => (self.told, self.is_back, self.raised) = (Told::Nothing, true, now),
        }
    }
}

/// Either way round, so that a clock that is set back holds nothing up for long.
fn seconds_apart(one: Timestamp, other: Timestamp) -> i64 {
    (one.0 - other.0).abs() / 1_000
}
