//! What a notifier is told to send, and when it may send next.

use chrono::{NaiveDate, TimeDelta, TimeZone};

use crate::base::prelude::*;
use crate::model::alert::{AlertKind, NO_QUEUE};
use crate::model::calendar::{Calendar, TimeOfDay, date_of};
use crate::model::notifier_target::NotifierTarget;

const FIRST_PAUSE_SECONDS: u32 = 5;
const LONGEST_PAUSE_SECONDS: u32 = 900;
const LONGEST_ASKED_SECONDS: u32 = 86_400;
/// After this many messages in quick succession, alerts are gathered and sent at the pace.
const BURST: i64 = 6;
const PACE_SECONDS: i64 = 120;
/// How far back a summary that was missed is looked for.
const SUMMARY_DAYS_BACK: usize = 31;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub name: String,
    pub target: NotifierTarget,
    /// None for every queue. A deleted queue keeps its place.
    pub queue_ids: Option<Vec<i64>>,
    pub kinds: Option<Vec<AlertKind>>,
    pub summary: Option<DailySummary>,
}

impl Setup {
    pub fn covers(&self, queue_id: i64) -> bool {
        self.queue_ids.as_ref().is_none_or(|ids| ids.contains(&queue_id))
    }

    /// One that is narrowed to queues hears of the installation only if it names the kind.
    pub fn wants(&self, queue_id: i64, kind: AlertKind) -> bool {
        match &self.kinds {
            _ if kind == AlertKind::NotifierFailing => false,
            Some(kinds) => kinds.contains(&kind) && (queue_id == NO_QUEUE || self.covers(queue_id)),
            None => self.covers(queue_id),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DailySummary {
    pub at: TimeOfDay,
    /// Only on the working days of the site's calendar.
    #[serde(default)]
    pub working_days_only: bool,
}

impl DailySummary {
    /// The last date on which its time has come.
    pub(crate) fn latest_day(self, now: Timestamp, zone: &impl TimeZone) -> NaiveDate {
        let today = date_of(now, zone);
        today - TimeDelta::days((self.at.on(today, zone) > now).into())
    }

    /// The date of the summary to send now, if one is owed since that of `sent`.
    pub(crate) fn owed(
        self,
        sent: NaiveDate,
        calendar: &Calendar,
        now: Timestamp,
        zone: &impl TimeZone,
    ) -> Option<NaiveDate> {
        // A date far ahead came from a clock that was wrong, and must not end the summaries.
        let is_believed = sent <= date_of(now, zone) + TimeDelta::days(1);
        std::iter::successors(Some(self.latest_day(now, zone)), NaiveDate::pred_opt)
            .take(SUMMARY_DAYS_BACK)
            .take_while(|day| *day > sent || !is_believed)
            .find(|day| !self.working_days_only || calendar.is_working_day(*day))
    }
}

/// Why a message was not taken. It holds no secret, and nothing that the receiver wrote.
#[derive(Debug, Clone, PartialEq)]
pub struct Undelivered {
    pub why: String,
    pub retry_after_seconds: Option<u32>,
}

impl From<String> for Undelivered {
    fn from(why: String) -> Self {
        Self { why, retry_after_seconds: None }
    }
}

/// Tries that have failed in a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct FailedSending {
    pub since: Timestamp,
    pub tries: u32,
    pub why: String,
    pub last_try: Timestamp,
    pub next_try: Timestamp,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sending {
    pub last_sent: Option<Timestamp>,
    pub failure: Option<FailedSending>,
    /// When the alerts sent so far would have been sent at the pace.
    pub paced_until: Timestamp,
    /// No summary is owed for this date or an earlier one.
    pub summary_day: NaiveDate,
    /// Where the last summary's period ended.
    pub summary_until: Option<Timestamp>,
}

impl Sending {
    /// A clock that is set back does not lengthen the pause.
    pub fn is_pausing(&self, now: Timestamp) -> bool {
        self.failure.as_ref().is_some_and(|it| (it.last_try..it.next_try).contains(&now))
    }

    /// More than a hiccup.
    pub fn keeps_failing(&self) -> bool {
        self.failure.as_ref().is_some_and(|it| it.next_try >= it.since.plus_seconds(30))
    }

    pub fn note_failure(&mut self, undelivered: Undelivered, now: Timestamp) {
        let Undelivered { why, retry_after_seconds } = undelivered;
        let (since, failed) = self.failure.take().map_or((now, 0), |it| (it.since, it.tries));
        let pause = (FIRST_PAUSE_SECONDS << failed.min(10)).min(LONGEST_PAUSE_SECONDS);
        let asked = retry_after_seconds.unwrap_or(0).min(LONGEST_ASKED_SECONDS);
        let (since, next_try) = (since.min(now), now.plus_seconds(pause.max(asked)));
        self.failure =
            Some(FailedSending { since, tries: failed + 1, why, last_try: now, next_try });
    }

    pub fn is_gathering(&self, now: Timestamp) -> bool {
        self.paced(now) > now.plus_seconds((BURST - 1) * PACE_SECONDS)
    }

    pub fn note_alerts_sent(&mut self, now: Timestamp) {
        self.paced_until = self.paced(now).plus_seconds(PACE_SECONDS);
    }

    /// It can lie beyond a whole burst only if the clock has been set back.
    fn paced(&self, now: Timestamp) -> Timestamp {
        let believed = now..=now.plus_seconds(BURST * PACE_SECONDS);
        if believed.contains(&self.paced_until) { self.paced_until } else { now }
    }
}

#[cfg(test)]
mod tests {
    use chrono_tz::Europe::Berlin;

    use super::*;

    #[test]
    fn a_summary_is_owed_once_on_the_days_that_the_clocks_change() {
        let at = TimeOfDay::try_from("02:30".to_owned()).unwrap();
        let summary = DailySummary { at, working_days_only: false };
        for (month, day, expected) in
            [(3, 27, ["28 03:00 +02", "29 02:30 +02"]), (10, 30, ["31 02:30 +02", "01 02:30 +01"])]
        {
            let noon = Berlin.with_ymd_and_hms(2027, month, day, 12, 0, 0).unwrap();
            let (mut sent, mut times) = (noon.date_naive(), Vec::new());
            for now in (0..48 * 6).map(|step| noon + TimeDelta::minutes(10 * step)) {
                if let Some(day) = summary.owed(sent, &Calendar::default(), now.into(), &Berlin) {
                    sent = day;
                    times.push(now.format("%d %H:%M %:::z").to_string());
                }
            }
            assert_eq!(times, expected);
        }
    }
}
