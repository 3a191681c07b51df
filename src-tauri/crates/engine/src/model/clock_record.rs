//! What the store remembers of the clock, to notice when it is set back and to doubt it when it jumps.
//!
//! A jump looks the same as the time that Worktray was off. So either is believed only once Worktray
//! has run for a while without the clock taking it back.

use crate::base::prelude::*;

/// A reader's clock is read a moment before its snapshot, and clocks are nudged by a little.
pub(crate) const NUDGE_SECONDS: i64 = 5;
/// A gap up to this is believed at once.
const SMALL_GAP_MILLIS: i64 = 300_000;
/// A larger one is doubted for this part of its length: a fortnight for 3½ hours, a year for 3½ days.
const DOUBTED_PART: i64 = 100;
const SHORTEST_DOUBT_MILLIS: i64 = 3_600_000;
const SAVED_EVERY_MILLIS: i64 = 60_000;

#[derive(Clone, Copy, sqlx::FromRow)]
pub(crate) struct ClockRecord {
    /// What the clock said.
    pub latest_time: Timestamp,
    /// It is no earlier than this. 0 in a new store.
    pub believed_time: Timestamp,
    /// What will be believed once it has been doubted for long enough.
    pub doubted_time: Timestamp,
    pub doubted_millis: i64,
}

impl ClockRecord {
    pub fn is_set_back(&self, now: Timestamp) -> bool {
        self.latest_time > now.plus_seconds(NUDGE_SECONDS)
    }

    /// `ran_millis` is how long this process has run since it last saved the record. A short command
    /// leaves the saving to those that have time to add.
    pub fn needs_saving(&self, now: Timestamp, ran_millis: i64) -> bool {
        let moved = now.0 - self.latest_time.0;
        moved.min(ran_millis) >= SAVED_EVERY_MILLIS
            || moved > SMALL_GAP_MILLIS
            || self.is_set_back(now)
    }

    pub fn at(&self, now: Timestamp, ran_millis: i64) -> Self {
        // Another process may have counted the time before the last save.
        let ran = ran_millis.min(now.0 - self.latest_time.0).max(0);
        let [mut believed, mut doubted] =
            [self.believed_time, self.doubted_time].map(|time| now.0.min(time.0 + ran));
        let (gap, mut waited) = (doubted - believed, self.doubted_millis + ran);
        if gap <= SMALL_GAP_MILLIS || waited >= SHORTEST_DOUBT_MILLIS.max(gap / DOUBTED_PART) {
            (believed, doubted, waited) = (doubted, now.0, 0);
        }
        if now.0 - believed <= SMALL_GAP_MILLIS || self.believed_time.0 == 0 {
            (believed, doubted, waited) = (now.0, now.0, 0);
        }
        Self {
            latest_time: now,
            believed_time: Timestamp(believed),
            doubted_time: Timestamp(doubted),
            doubted_millis: waited,
        }
    }
}
